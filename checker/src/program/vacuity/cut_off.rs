//! Assertions that are not in the automaton at all, because they stand behind `while (1)` or `assume(0)`.

use std::collections::{BTreeMap, HashSet};

use vouch_programs::{Edge, LocationId, Position, Role};
use vouch_task::CTask;

use super::flow::Flow;

/// A run that gets to `before` never comes to the assertion that is next in the text.
pub struct CutOff {
    pub before: LocationId,
    /// A false assumption, or the head of an endless loop.
    pub cause: LocationId,
}

pub fn cut_offs(flow: &Flow, task: &CTask) -> Vec<CutOff> {
    let mut edges: BTreeMap<Position, Vec<(LocationId, &Edge)>> = BTreeMap::new();
    for (from, location) in (0..).map(LocationId).zip(&flow.program.locations) {
        (location.edges.iter())
            .for_each(|edge| edges.entry(edge.position).or_default().push((from, edge)));
    }
    let leads_to_end = flow.leading_to(flow.ends.clone(), |_| true);
    let targets = flow
        .program
        .locations
        .iter()
        .filter(|it| it.target.is_some());
    let targets: HashSet<Position> = targets.map(|it| it.position).collect();
    let mut found = Vec::new();
    for (assertion, function) in task
        .assertions
        .iter()
        .filter(|(at, _)| !targets.contains(at))
    {
        let Some((&last, steps)) = edges
            .range(..=assertion)
            .next_back()
            .filter(|it| function.contains(it.0))
        else {
            continue;
        };
        for &(from, edge) in steps.iter().filter(|it| !leads_to_end[it.1.to.index()]) {
            let behind = flow.behind([edge.to], |_| true);
            let is_later = |it: &Edge| it.position > last && function.contains(&it.position);
            if behind.iter().any(|&at| flow.edges(at).iter().any(is_later)) {
                continue;
            }
            let endless = flow
                .loops
                .iter()
                .find(|it| it.exits.is_empty() && behind.contains(&it.head));
            let is_assumption =
                |at: &LocationId| vouch_c::is_false_assumption(flow.program.location(*at));
            found.extend(match endless {
                // As with `if (DEBUG) assert(ok);` at the end of a main loop.
                Some(_) if is_constant_test(flow, from) => None,
                Some(it) if it.members.contains(&from) => Some(CutOff {
                    before: it.head,
                    cause: it.head,
                }),
                Some(it) => Some(CutOff {
                    before: edge.to,
                    cause: it.head,
                }),
                None => {
                    (flow.straight(edge).map(|it| it.to).find(is_assumption)).map(|cause| CutOff {
                        before: edge.to,
                        cause,
                    })
                }
            });
        }
    }
    found
}

/// Other than that of `while (1)`.
fn is_constant_test(flow: &Flow, at: LocationId) -> bool {
    let [test] = flow.edges(at) else {
        return false;
    };
    let head = flow.loops.iter().any(|it| it.head == at);
    matches!(test.role, Role::Branch(..)) && !head
}
