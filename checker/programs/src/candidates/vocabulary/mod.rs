//! What the program suggests that an invariant at a location may speak of.

mod conditions;
mod numbers;

use std::collections::BTreeMap;
use std::hash::Hash;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Sign, Sort, Target, TermId, Violation};
use vouch_runtime::Stopped;

use crate::symbolic::{Calls, Machine, Prover, Scope, State};
use crate::terms::{is_predicate, is_product};
use numbers::thresholds;

/// In nodes, as a tree.
const MAX_TERM_SIZE: usize = 40;
/// They are compared pair by pair.
const MAX_POINTERS: usize = 10;
/// Each is a candidate, and so is its negation.
const MAX_PREDICATES: usize = 48;
/// How many of the nearest locations and blocks lend their terms.
const NEARBY_LOCATIONS: usize = 600;
const NEARBY_BLOCKS: usize = 6;
const WORK_PER_VOCABULARY: u64 = 1_000 * NEARBY_LOCATIONS as u64;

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
    /// Whether the program is checked for overflow.
    pub may_overflow: bool,
    /// The variables and the reads of memory in all of these, which make a sample of a state.
    pub leaves: Vec<TermId>,
}

pub fn collect(prover: &mut Prover) -> Result<BTreeMap<LocationId, Vocabulary>, Stopped> {
    let mut vocabularies = BTreeMap::new();
    for at in prover.machine.flow.points.clone() {
        if at != prover.machine.start() {
            vocabularies.insert(at, Collector::new(&mut prover.machine, at).collect());
            prover.spend(WORK_PER_VOCABULARY)?;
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
        let symbols = self.scope.symbols.iter().copied();
        let terms: Vec<TermId> = distinct(symbols.chain(in_scope)).collect();
        let cone = |roots: &Vec<TermId>| algebra.terms.cone(roots.iter().copied());
        let everything: Vec<TermId> = distinct(sources.iter().flat_map(cone)).collect();

        let is_pointer = |&term: &TermId| {
            algebra.is_leaf(term) && matches!(algebra.terms.sort(term), Sort::Pointer(_))
        };
        let pointers = terms.iter().copied().filter(is_pointer);
        let pointers: Vec<TermId> = pointers.take(MAX_POINTERS).collect();
        let is_condition = |&term: &TermId| is_predicate(&algebra.terms, term);
        let conditions = terms.iter().copied().filter(is_condition);
        let conditions: Vec<TermId> = conditions.take(MAX_PREDICATES).collect();
        let multiplies = everything
            .iter()
            .any(|&term| is_product(&algebra.terms, term));
        let thresholds = thresholds(algebra, &everything);

        let quantities = self.quantities(&terms, &pointers);
        let expressions = self.expressions(&terms, &quantities);
        let guards = self.guards(&conditions, &quantities, &everything);
        let mut predicates = self.pointer_predicates(&pointers, &everything);
        predicates.extend(conditions);
        predicates.extend(self.safety_conditions());

        let algebra = &self.machine.algebra;
        let numbers = quantities.iter().chain(&expressions).map(|it| it.term);
        let others = [&self.scope.symbols[..], &predicates, &pointers].concat();
        let mut leaves = algebra.terms.cone(numbers.chain(others));
        leaves.retain(|&term| algebra.is_leaf(term));
        let overflow = Some(Target::Violation(Violation::Overflow));
        let mut locations = self.machine.program.locations.iter();
        Vocabulary {
            may_overflow: locations.any(|at| at.target == overflow),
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
            let guards = block.arrivals.iter().map(|arrival| arrival.guard);
            let states = block.arrivals.iter().map(|arrival| &arrival.state);
            let values = states.flat_map(|state| state.values.values().copied());
            sources.push(guards.chain(values).collect());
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

/// The first of each item, in order.
pub fn distinct<T: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(move |it| seen.insert(it.clone()))
}
