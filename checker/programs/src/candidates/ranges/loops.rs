//! A program's loops, with what is known to be constant at each head put in.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Node, Operator, Sort, TermId};

use super::cells::{indices, read_by};
use crate::candidates::vocabulary::distinct;
use crate::symbolic::{Algebra, Block, Calls, Facts, Prover};

/// In nodes of a graph.
const LARGEST_GUESS: usize = 120;
const MOST_INSTANCES: usize = 6;

pub struct Loops<'l, 'a> {
    pub prover: &'l mut Prover<'a>,
    pub known: &'l Facts,
    /// By rank.
    pub heads: Vec<LocationId>,
    blocks: BTreeMap<LocationId, Rc<Block>>,
    /// By head, terms with the simpler ones that they are known to equal.
    settled: BTreeMap<LocationId, Vec<(TermId, TermId)>>,
}

/// The terms that a block computes with.
pub fn terms_of(block: &Block) -> Vec<TermId> {
    let mut terms = Vec::from_iter(block.failures.iter().map(|it| it.1));
    terms.extend(block.stores.iter().flat_map(|it| [it.0, it.1]));
    for arrival in &block.arrivals {
        terms.extend(arrival.state.values.values().chain([&arrival.guard]));
    }
    terms
}

/// What the facts settle: variables and offsets that are constant, questions about objects, and pointers that equal an earlier one.
fn settled_by(algebra: &mut Algebra, facts: &[TermId]) -> Vec<(TermId, TermId)> {
    let is_plain =
        |algebra: &Algebra, it| matches!(algebra.operator(it), None | Some(Operator::Offset));
    let (mut pairs, mut in_one_object) = (Vec::new(), Vec::new());
    for &fact in facts {
        let (predicate, holds) = algebra.literal(fact);
        if algebra.operator(predicate) == Some(Operator::SameObject) {
            in_one_object.extend(holds.then(|| algebra.terms.operands(predicate).to_vec()));
            pairs.push((predicate, algebra.truth(holds)));
        }
        let solution = algebra.solve(fact, &is_plain);
        pairs.extend(solution.filter(|it| algebra.terms.as_constant(it.1).is_some()));
    }
    let offsets = FxHashMap::from_iter(pairs.clone());
    for mut both in in_one_object {
        both.sort_by_key(|&it| (algebra.terms.as_constant(it).is_none(), it));
        let [first, second] = [both[0], both[1]].map(|it| {
            let offset = algebra.offset(it);
            offsets.get(&offset).copied().unwrap_or(offset)
        });
        let is_open = algebra.operator(both[1]).is_none() && pairs.iter().all(|it| it.0 != both[1]);
        pairs.extend((first == second && is_open).then_some((both[1], both[0])));
    }
    pairs
}

impl<'l, 'a> Loops<'l, 'a> {
    pub fn new(prover: &'l mut Prover<'a>, known: &'l Facts) -> Self {
        let machine = &mut prover.machine;
        let mut heads = machine.flow.points.clone();
        heads.retain(|at| machine.flow.is_head[at.index()]);
        let (mut blocks, mut settled) = (BTreeMap::new(), BTreeMap::new());
        // A counter's last value would hide from an earlier loop that a fact is about that counter.
        let mut changing = FxHashSet::default();
        for &at in &heads {
            let block = machine.block(at, Calls::Summarised);
            let values = block
                .arrival(at)
                .into_iter()
                .flat_map(|it| &it.state.values);
            changing.extend(values.filter(|it| it.0 != it.1).map(|it| *it.0));
        }
        for &at in &heads {
            let mut own = settled_by(
                &mut machine.algebra,
                known.get(&at).map_or(&[], Vec::as_slice),
            );
            own.retain(|it| !changing.contains(&it.0));
            let mut state = machine.state_at(at);
            let terms = &machine.algebra.terms;
            let is_variable = |it: &(TermId, _)| matches!(terms.node(it.0), Node::Variable(..));
            state.values.extend(own.iter().copied().filter(is_variable));
            blocks.insert(at, Rc::new(machine.run(at, state, Calls::Summarised, 0)));
            settled.insert(at, own);
        }
        Loops {
            prover,
            known,
            heads,
            blocks,
            settled,
        }
    }

    pub fn block(&self, at: LocationId) -> Rc<Block> {
        self.blocks[&at].clone()
    }

    pub fn replace(
        &mut self,
        term: TermId,
        pairs: impl IntoIterator<Item = (TermId, TermId)>,
    ) -> TermId {
        (self.prover.algebra()).substitute(term, &mut FxHashMap::from_iter(pairs))
    }

    /// That drops, for instance, the cases in which arrays overlap that are known not to.
    pub fn simplified(&mut self, at: LocationId, term: TermId) -> TermId {
        self.replace(term, self.settled[&at].clone())
    }

    /// Whether it speaks only of the location's state and of ghosts.
    pub fn is_admitted(&mut self, at: LocationId, term: TermId) -> bool {
        let scope = self.prover.machine.scope(at).with(&self.prover.ghosts);
        let algebra = &self.prover.machine.algebra;
        algebra.terms.cone([term]).len() <= LARGEST_GUESS && scope.admits(algebra, term)
    }

    /// The variables that each lap of a loop changes by a constant, with that.
    pub fn counters(&self, at: LocationId) -> Vec<(TermId, BigInt)> {
        self.steps(at, at)
    }

    /// The same for the way from one head to another.
    pub fn steps(&self, from: LocationId, to: LocationId) -> Vec<(TermId, BigInt)> {
        let algebra = &self.prover.machine.algebra;
        let values = self.blocks[&from].arrival(to).into_iter();
        let values = values.flat_map(|it| &it.state.values);
        let numbers = values.filter(|(it, _)| matches!(algebra.terms.sort(**it), Sort::Bits(_)));
        let steps = numbers.map(|(&symbol, &next)| (symbol, algebra.difference(next, symbol)));
        let steps =
            steps.filter(|(_, step)| step.parts.is_empty() && step.constant != BigInt::ZERO);
        let mut counters = Vec::from_iter(steps.map(|(symbol, step)| (symbol, step.constant)));
        counters.sort();
        counters
    }

    /// The head of the loop whose lap ends with this loop.
    pub fn outer(&self, at: LocationId) -> Option<LocationId> {
        let mut earlier = self.heads.iter().copied().take_while(|&it| it != at);
        earlier.find(|&it| self.blocks[&at].arrival(it).is_some())
    }

    /// Gives the prover the ghosts' values at which the guesses say something of what a block reads.
    pub fn instantiate(&mut self, guesses: &Facts) {
        for (&at, guesses) in guesses {
            let instances = self.instances(at, guesses);
            self.prover.instances.insert(at, instances);
        }
    }

    fn instances(&mut self, at: LocationId, guesses: &[TermId]) -> Vec<(TermId, TermId)> {
        let terms = terms_of(&self.blocks[&at]);
        let (ghosts, counters) = (self.prover.ghosts.clone(), self.counters(at));
        let (algebra, mut instances) = (self.prover.algebra(), Vec::new());
        let is_ghost = |_: &_, part| ghosts.contains(&part);
        for accessed in distinct(read_by(algebra, &terms)) {
            for own in distinct(read_by(algebra, guesses)) {
                if let Some([own, accessed]) = indices(algebra, [own, accessed]) {
                    let is_same = algebra.equal(own, accessed);
                    instances.extend(algebra.solve(is_same, &is_ghost));
                }
            }
        }
        for &ghost in &ghosts {
            let alike = counters
                .iter()
                .filter(|it| algebra.terms.sort(it.0) == algebra.terms.sort(ghost));
            instances.extend(alike.map(|it| (ghost, it.0)));
        }
        instances.retain(|&(_, value)| self.is_admitted(at, value));
        distinct(instances).take(MOST_INSTANCES).collect()
    }
}
