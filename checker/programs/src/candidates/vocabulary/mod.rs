//! What the program suggests that an invariant at a location may speak of.

mod conditions;
mod numbers;

use std::collections::BTreeMap;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_formats::program::{LocationId, Sign, Sort, TermId};

use crate::solver::is_predicate;
use crate::symbolic::{Block, Calls, Machine, Prover, Scope, State, Stopped};
pub use numbers::is_product;
use numbers::thresholds;

/// In nodes, as a tree.
const MAX_TERM_SIZE: usize = 40;
const MAX_POINTERS: usize = 10;
const MAX_PREDICATES: usize = 48;
/// How many of the nearest locations and blocks lend their terms.
const NEARBY_LOCATIONS: usize = 600;
const NEARBY_BLOCKS: usize = 6;

/// A number, of at least 32 bits.
#[derive(Clone, Copy, PartialEq)]
pub struct Quantity {
    pub term: TermId,
    pub sign: Sign,
    /// Whether the block from the location may change it before it comes back.
    pub varies: bool,
}

pub struct Vocabulary {
    pub scope: Scope,
    /// Variables, offsets, sizes and values in memory.
    pub quantities: Vec<Quantity>,
    /// What the program computes from those and compares or assigns.
    pub expressions: Vec<Quantity>,

    /// Either they or their negations may hold.
    pub predicates: Vec<TermId>,
    /// Sorted.
    pub thresholds: Vec<BigInt>,
    /// Conditions under which different facts may hold, the likeliest first.
    pub guards: Vec<TermId>,
    pub multiplies: bool,
    /// The variables and the reads of memory in all of these, which make a sample of a state.
    pub leaves: Vec<TermId>,
}

pub fn collect(prover: &mut Prover) -> Result<BTreeMap<LocationId, Vocabulary>, Stopped> {
    let mut vocabularies = BTreeMap::new();
    for at in prover.machine.flow.points.clone() {
        if at != prover.machine.start() {
            vocabularies.insert(at, Collector::new(&mut prover.machine, at).collect());
            prover.spend(NEARBY_LOCATIONS as u64 * 1000)?;
        }
    }
    Ok(vocabularies)
}

struct Collector<'m, 'p> {
    machine: &'m mut Machine<'p>,
    at: LocationId,
    scope: Scope,
    /// The symbols that the loop at this location changes.
    changed: FxHashSet<TermId>,
}

impl<'m, 'p> Collector<'m, 'p> {
    fn new(machine: &'m mut Machine<'p>, at: LocationId) -> Self {
        let (scope, block) = (machine.scope(at), machine.block(at, Calls::Summarised));
        let changes = block
            .arrivals
            .iter()
            .flat_map(|arrival| &arrival.state.values);
        let changed = changes
            .filter(|(symbol, value)| symbol != value)
            .map(|(&symbol, _)| symbol);
        Collector {
            machine,
            at,
            scope,
            changed: changed.collect(),
        }
    }

    fn collect(mut self) -> Vocabulary {
        let sources = self.sources();
        let algebra = &self.machine.algebra;
        let in_scope = sources
            .iter()
            .flat_map(|roots| self.scope.subterms(algebra, roots, MAX_TERM_SIZE));
        let terms = distinct(
            self.scope.symbols.iter().copied().chain(in_scope),
            usize::MAX,
        );
        let everything = distinct(
            sources
                .iter()
                .flat_map(|roots| algebra.terms.cone(roots.clone())),
            usize::MAX,
        );

        let is_pointer = |&term: &TermId| {
            algebra.is_leaf(term) && matches!(algebra.terms.sort(term), Sort::Pointer(_))
        };
        let pointers = distinct(terms.iter().copied().filter(is_pointer), MAX_POINTERS);
        let conditions = terms
            .iter()
            .copied()
            .filter(|&term| is_predicate(&algebra.terms, term));
        let conditions = distinct(conditions, MAX_PREDICATES);
        let multiplies = everything.iter().any(|&term| is_product(algebra, term));
        let thresholds = thresholds(algebra, &everything);

        let quantities = self.quantities(&terms, &pointers);
        let expressions = self.expressions(&terms, &quantities);
        let guards = self.guards(&conditions, &quantities, &everything);
        let mut predicates = self.pointer_predicates(&pointers, &everything);
        predicates.extend(conditions);
        predicates.extend(self.safety_conditions());

        let algebra = &self.machine.algebra;
        let numbers = quantities
            .iter()
            .chain(&expressions)
            .map(|quantity| quantity.term);
        let roots = numbers.chain(
            [&self.scope.symbols, &predicates, &pointers]
                .into_iter()
                .flatten()
                .copied(),
        );
        let mut leaves = algebra.terms.cone(roots);
        leaves.retain(|&term| algebra.is_leaf(term));
        Vocabulary {
            scope: self.scope,
            quantities,
            expressions,
            predicates,
            thresholds,
            guards,
            multiplies,
            leaves,
        }
    }

    /// Lists of terms, the most telling first: the location's own block, then nearby blocks, then
    /// nearby statements as they are written.
    fn sources(&mut self) -> Vec<Vec<TermId>> {
        let (program, machine) = (self.machine.program, &mut *self.machine);
        let (ranks, procedure) = (&machine.flow.ranks, program.location(self.at).procedure);
        let distance = |&other: &LocationId| {
            let is_foreign = program.location(other).procedure != procedure;
            (
                is_foreign,
                ranks[other.index()].abs_diff(ranks[self.at.index()]),
            )
        };
        let mut points = machine.flow.points.clone();
        points.sort_by_key(distance);
        points.truncate(NEARBY_BLOCKS);
        let mut locations: Vec<LocationId> = (0..ranks.len() as u32).map(LocationId).collect();
        locations.retain(|at| machine.flow.matters[at.index()]);
        locations.sort_by_key(distance);
        locations.truncate(NEARBY_LOCATIONS);

        let mut sources = Vec::new();
        for from in points {
            let block = machine.block(from, Calls::Summarised);
            sources.push(
                block
                    .arrivals
                    .iter()
                    .map(|arrival| arrival.guard)
                    .chain(values(&block))
                    .collect(),
            );
            sources.push(block.failures.iter().map(|&(_, guard)| guard).collect());
        }
        let edges = locations.iter().flat_map(|&at| &program.location(at).edges);
        let written: Vec<TermId> = edges.flat_map(|edge| edge.statement.terms()).collect();
        sources.push(machine.evaluate_all(&State::default(), &written));
        // What a procedure asks of its parameters is what its summary says of their old values.
        let mut olds: FxHashMap<TermId, TermId> = machine.olds(procedure).into_iter().collect();
        if !olds.is_empty() {
            for roots in sources.clone() {
                let aged = roots
                    .into_iter()
                    .map(|root| machine.algebra.substitute(root, &mut olds));
                sources.push(aged.collect());
            }
        }
        sources
    }
}

fn values(block: &Block) -> impl Iterator<Item = TermId> {
    block
        .arrivals
        .iter()
        .flat_map(|arrival| arrival.state.values.values().copied())
}

pub fn distinct<T: Clone + Eq + std::hash::Hash>(
    items: impl Iterator<Item = T>,
    most: usize,
) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items
        .filter(|item| seen.insert(item.clone()))
        .take(most)
        .collect()
}
