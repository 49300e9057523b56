//! Large-block encoding: all loop-free paths from one location to the next cut points, at once.

mod statements;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, Node, Sort, Statement, TermId, VariableId};

use super::{Algebra, Machine, State};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Calls {
    /// A block goes on past a call, of which it knows only the summary.
    Summarised,
    /// A block ends before a call.
    Cut,
}

/// Each guard says that the run gets that far.
#[derive(Default)]
pub struct Block {
    /// At cut points, and at the entries of summarised calls.
    pub arrivals: Vec<Arrival>,
    /// The targets, each with a guard.
    pub failures: Vec<(LocationId, TermId)>,
    pub calls: Vec<Call>,
    /// The address of each write, and its value or where that is copied from.
    pub stores: Vec<(TermId, TermId)>,
    /// With their guards, in the order of any run.
    pub events: Vec<(TermId, Event)>,
    /// At the [watched](Machine::watched) locations, in that order too.
    pub visits: Vec<(LocationId, State)>,
}

impl Block {
    pub fn arrival(&self, to: LocationId) -> Option<&Arrival> {
        self.arrivals.iter().find(|arrival| arrival.to == to)
    }

    /// That the block reaches a target.
    pub fn fails(&self, algebra: &mut Algebra) -> TermId {
        let guards: Vec<TermId> = self.failures.iter().map(|&(_, guard)| guard).collect();
        algebra.any(&guards)
    }
}

pub struct Arrival {
    pub to: LocationId,
    pub guard: TermId,
    pub state: State,
    /// How many of the block's calls may have returned by then.
    pub calls: usize,
}

pub struct Call {
    pub guard: TermId,
    pub exit: LocationId,
    /// At the callee's exit.
    pub state: State,
}

/// What a counterexample has to record.
#[derive(Clone)]
pub enum Event {
    Input(TermId),
    Uninitialised(VariableId, TermId),
    Allocation {
        pointer: TermId,
        zeroed: bool,
    },
    /// The edge taken, and all edges with their conditions.
    Branch(LocationId, Vec<(LocationId, TermId)>),
}

#[derive(Clone)]
struct Path {
    /// Each condition passed, with the conjunction of all up to it.
    conditions: Vec<(TermId, TermId)>,
    state: State,
}

/// One execution of a block. Paths wait at each location until all that lead there have come.
struct Run<'m, 'p> {
    machine: &'m mut Machine<'p>,
    number: u32,
    calls: Calls,
    block: Block,
    /// By whether the block ends there, then by rank.
    waiting: BTreeMap<(bool, u32), (LocationId, Vec<Path>)>,
}

impl Machine<'_> {
    /// The block from an arbitrary state.
    pub fn block(&mut self, from: LocationId, calls: Calls) -> Rc<Block> {
        if let Some(block) = self.blocks.get(&(from, calls)) {
            return block.clone();
        }
        let state = self.state_at(from);
        let block = Rc::new(self.run(from, state, calls, 0));
        self.blocks.insert((from, calls), block.clone());
        block
    }

    /// Runs that occur in one query need different numbers.
    pub fn run(&mut self, from: LocationId, state: State, calls: Calls, number: u32) -> Block {
        let mut run = Run {
            machine: self,
            number,
            calls,
            block: Block::default(),
            waiting: BTreeMap::new(),
        };
        let conditions = Vec::new();
        run.leave(from, Path { conditions, state });
        while let Some(((ends, _), (at, paths))) = run.waiting.pop_first() {
            let path = run.merge(at, paths);
            match ends {
                true => run.arrive(at, path),
                false => run.leave(at, path),
            }
        }
        run.block
    }
}

impl Run<'_, '_> {
    fn guard(&mut self, path: &Path) -> TermId {
        let last = path.conditions.last().map(|&(_, all)| all);
        last.unwrap_or_else(|| self.machine.algebra.truth(true))
    }

    fn assume(&mut self, path: &mut Path, condition: TermId) {
        if self.machine.algebra.as_truth(condition) != Some(true) {
            let before = self.guard(path);
            (path.conditions).push((condition, self.machine.algebra.and(before, condition)));
        }
    }

    fn arrive(&mut self, to: LocationId, path: Path) {
        let arrival = Arrival {
            to,
            guard: self.guard(&path),
            state: path.state,
            calls: self.block.calls.len(),
        };
        self.block.arrivals.push(arrival);
    }

    fn go(&mut self, to: LocationId, path: Path) {
        let (machine, at) = (&self.machine, to.index());
        let ends = machine.flow.is_head[at]
            || machine.returns(to)
            || self.calls == Calls::Cut && machine.callee(to).is_some();
        if machine.flow.matters[at] {
            let waiting = self.waiting.entry((ends, machine.flow.ranks[at]));
            waiting.or_insert((to, Vec::new())).1.push(path);
        }
    }

    fn leave(&mut self, at: LocationId, mut path: Path) {
        self.machine.steps += 1;
        if self.machine.watched.contains(&at) {
            self.block.visits.push((at, path.state.clone()));
        }
        let (location, guard) = (self.machine.program.location(at), self.guard(&path));
        match location.edges.first() {
            None if location.target.is_some() => self.block.failures.push((at, guard)),
            None => {}
            Some(edge) if matches!(edge.statement, Statement::Assume(_)) => self.branch(at, path),
            Some(edge) => {
                self.execute(at, &edge.statement, &mut path);
                self.go(edge.to, path);
            }
        }
    }

    /// Unknowns choose among edges whose conditions may overlap, so paths exclude each other.
    fn branch(&mut self, at: LocationId, path: Path) {
        let program = self.machine.program;
        let edges = &program.location(at).edges;
        let conditions = edges.iter().flat_map(|edge| edge.statement.terms());
        let conditions: Vec<TermId> = conditions.collect();
        let conditions = self.machine.evaluate_all(&path.state, &conditions);
        let mut ways: Vec<(LocationId, TermId)> =
            edges.iter().map(|edge| edge.to).zip(conditions).collect();
        ways.retain(|&(_, condition)| self.machine.algebra.as_truth(condition) != Some(false));
        let overlap = match ways[..] {
            [] | [_] => false,
            [(_, first), (_, second)] => self.machine.algebra.not(first) != second,
            _ => true,
        };
        let (before, mut onward) = (self.guard(&path), Vec::new());
        let mut undecided = self.machine.algebra.truth(true);
        for (index, &(to, condition)) in ways.iter().enumerate() {
            let mut taken = self.machine.algebra.and(undecided, condition);
            if overlap && index + 1 < ways.len() {
                let chosen = self.unknown(at, index, Sort::Bool);
                let algebra = &mut self.machine.algebra;
                let passed = algebra.not(chosen);
                (taken, undecided) = (algebra.and(taken, chosen), algebra.and(undecided, passed));
            }
            let guard = self.machine.algebra.and(before, taken);
            if overlap {
                let event = Event::Branch(to, ways.clone());
                self.block.events.push((guard, event));
            }
            if program.location(to).target.is_some() {
                self.block.failures.push((to, guard));
            } else if self.machine.flow.matters[to.index()] {
                onward.push((to, taken));
            }
        }
        let copies = std::iter::repeat_n(path, onward.len());
        for ((to, taken), mut path) in onward.into_iter().zip(copies) {
            self.assume(&mut path, taken);
            if self.machine.settles_flags {
                self.settle_flags(&mut path.state, taken);
            }
            self.go(to, path);
        }
    }

    /// Puts in the values that a condition gives to unknown truth values. Those choose, for instance,
    /// whether an argument is null, and would stay in every address that is computed from it.
    fn settle_flags(&mut self, state: &mut State, condition: TermId) {
        let (algebra, mut done) = (&mut self.machine.algebra, FxHashMap::default());
        for conjunct in algebra.conjuncts(&[condition]) {
            let (flag, truth) = algebra.literal(conjunct);
            if algebra.is_unknown(flag) {
                done.insert(flag, algebra.truth(truth));
            }
        }
        if !done.is_empty() {
            (state.values.values_mut())
                .for_each(|value| *value = algebra.substitute(*value, &mut done));
        }
    }

    fn unknown(&mut self, at: LocationId, edge: usize, sort: Sort) -> TermId {
        let known = self.machine.choices.entry((self.number, at, edge));
        *known.or_insert_with(|| self.machine.algebra.unknown(sort))
    }

    /// Joins the paths that parted last first, so that their conditions cancel.
    fn merge(&mut self, at: LocationId, mut paths: Vec<Path>) -> Path {
        paths.sort_by(|a, b| {
            (a.conditions.len(), &a.conditions).cmp(&(b.conditions.len(), &b.conditions))
        });
        let joined = paths.into_iter().rev().reduce(|a, b| self.join(at, a, b));
        joined.expect("a location waits for a path")
    }

    fn join(&mut self, at: LocationId, mut a: Path, mut b: Path) -> Path {
        let (algebra, flow) = (&mut self.machine.algebra, &self.machine.flow);
        let pairs = a.conditions.iter().zip(&b.conditions);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        let [in_b, in_a] = [&mut b, &mut a].map(|path| {
            let own = path.conditions.drain(shared..).map(|(own, _)| own);
            algebra.all(&own.collect::<Vec<_>>())
        });
        let memories = &mut self.machine.memories;
        let mut state = State {
            memory: memories.merge(in_b, b.state.memory, a.state.memory),
            ..State::default()
        };
        for &symbol in a.state.values.keys().chain(b.state.values.keys()) {
            let node = algebra.terms.node(symbol);
            let is_dead = matches!(*node, Node::Variable(id, _) if !flow.tracks(at, id));
            if !is_dead {
                let choose = || algebra.choose(in_b, b.state.get(symbol), a.state.get(symbol));
                state.values.entry(symbol).or_insert_with(choose);
            }
        }
        let either = algebra.or(in_b, in_a);
        a.state = state;
        self.assume(&mut a, either);
        a
    }
}
