//! What an edge and the rest of a path mean as formulas.

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, TermId};

use super::graph::{ErrorPath, Graph, Letter, NodeId, Way};
use crate::symbolic::{Calls, Event, Facts, Machine, State};

pub struct Steps {
    pub seeds: Facts,
    /// By call, the callee's state at its exit.
    exits: FxHashMap<LocationId, State>,
}

/// The rest of an error path, from an arbitrary state of one of its nodes.
#[derive(Default)]
pub struct Suffix {
    /// They hold if the run follows the path to a target.
    pub formulas: Vec<TermId>,
    pub events: Vec<(TermId, Event)>,
    /// The targets at the end, each with its guard.
    pub failures: Vec<(LocationId, TermId)>,
}

impl Steps {
    pub fn new(seeds: Facts) -> Steps {
        let exits = FxHashMap::default();
        Steps { seeds, exits }
    }

    fn known_at(&self, graph: &Graph, id: NodeId) -> Vec<TermId> {
        let node = graph.node(id);
        let seeds = self.seeds.get(&node.location).into_iter().flatten();
        seeds.chain(&node.formula).copied().collect()
    }

    /// What holds when a run takes an edge, and its state afterwards.
    pub fn transition(
        &mut self,
        machine: &mut Machine,
        graph: &Graph,
        from: NodeId,
        way: Way,
    ) -> (Vec<TermId>, State) {
        let (at, mut formulas) = (graph.node(from).location, self.known_at(graph, from));
        let state = machine.state_at(at);
        let after = match way {
            Way::Block(to) => {
                let block = machine.block(at, Calls::Cut);
                let arrival = block.arrival(to);
                let arrival = arrival.expect("the edge was made for it");
                formulas.push(arrival.guard);
                arrival.state.clone()
            }
            Way::Enter => machine.enter(at, &state),
            Way::Return(node) => {
                let summary = self.known_at(graph, node);
                let exit = self.exits.entry(at).or_insert_with(|| {
                    let entry = machine.enter(at, &state);
                    machine.skip_body(at, &entry)
                });
                formulas.extend(machine.evaluate_all(exit, &summary));
                machine.resume(at, state, exit)
            }
        };
        (formulas, after)
    }

    /// Of the steps before `start` it knows only the formulas of its first node and of the callers
    /// that it returns to.
    pub fn suffix(
        &self,
        machine: &mut Machine,
        graph: &Graph,
        path: &ErrorPath,
        start: usize,
    ) -> Suffix {
        let location = |position: usize| graph.node(path.node(position)).location;
        let mut suffix = Suffix {
            formulas: self.known_at(graph, path.node(start)),
            ..Suffix::default()
        };
        let mut state = machine.state_at(location(start));
        let (mut callers, known) = self.earlier_callers(machine, graph, path, start, &state);
        suffix.formulas.extend(known);
        for position in start..=path.steps.len() {
            let at = location(position);
            state = match path.steps.get(position).map(|step| step.letter) {
                Some(Letter::Enter) => machine.enter(at, &state),
                Some(Letter::Call) => {
                    let entry = machine.enter(at, &state);
                    callers.push(state);
                    entry
                }
                Some(Letter::Return(call)) => {
                    let caller = callers.pop().expect("a return has a call");
                    machine.resume(location(call), caller, &state)
                }
                letter => {
                    // Counted from the end, so that paths that end alike share their queries.
                    let number = (path.steps.len() + 1 - position) as u32;
                    let mut block = machine.run(at, state, Calls::Cut, number);
                    suffix.events.append(&mut block.events);
                    if letter.is_none() {
                        suffix.failures = block.failures;
                        suffix.failures.retain(|(at, _)| path.targets.contains(at));
                        break;
                    }
                    let to = location(position + 1);
                    let Some(arrival) = block.arrivals.into_iter().find(|it| it.to == to) else {
                        break;
                    };
                    suffix.formulas.push(arrival.guard);
                    arrival.state
                }
            };
        }
        let guards: Vec<TermId> = suffix.failures.iter().map(|&(_, guard)| guard).collect();
        suffix.formulas.push(machine.algebra.any(&guards));
        suffix
    }

    /// For the calls before `start` that return after it, the callers' states with the innermost
    /// last, and what is known of them.
    fn earlier_callers(
        &self,
        machine: &mut Machine,
        graph: &Graph,
        path: &ErrorPath,
        start: usize,
        state: &State,
    ) -> (Vec<State>, Vec<TermId>) {
        let (mut callers, mut formulas) = (Vec::new(), Vec::new());
        for step in &path.steps[start..] {
            if let Letter::Return(call) = step.letter
                && call < start
            {
                let (node, callee) = (path.node(call), callers.last().unwrap_or(state));
                let (caller, ties) = machine.caller_of(graph.node(node).location, callee);
                formulas.extend(machine.evaluate_all(&caller, &self.known_at(graph, node)));
                formulas.extend(ties);
                callers.push(caller);
            }
        }
        callers.reverse();
        (callers, formulas)
    }
}
