//! Cutting a large obligation into groups of goals, each with the hypotheses near it.
//!
//! A query costs varisat time in proportion to its whole formula, however little of it matters.
//! Leaving hypotheses out never makes a goal easier to prove, so any choice here is sound.

use vouch_circuits::Lit;

use crate::graph::Graph;

/// Below this many nodes, a new solver costs more than the smaller formula saves.
const SMALLEST_GROUP: usize = 4000;
/// Each group takes a pass over the graph, so there are only about this many.
const MOST_GROUPS: usize = 32;
/// Groups overlap. They pay only if together they are at most this many times the whole.
const MOST_OVERLAP: usize = 2;
/// Fewer groups than this save too little.
const FEWEST_GROUPS: usize = 4;

pub struct Group {
    pub hypotheses: Vec<Lit>,
    pub goals: Vec<Lit>,
}

/// The groups with at least `fewest_goals`; `None` if the obligation is best kept whole.
pub fn split(
    graph: &Graph,
    hypotheses: &[Lit],
    goals: &[Lit],
    fewest_goals: usize,
) -> Option<Vec<Group>> {
    let readers = graph.readers(hypotheses.iter().chain(goals).copied());
    let size = readers.iter().filter(|&&count| count > 0).count();
    let target = SMALLEST_GROUP.max(size / MOST_GROUPS);
    if size < FEWEST_GROUPS * target || goals.len() < FEWEST_GROUPS * fewest_goals {
        return None;
    }
    let mut budget = MOST_OVERLAP * size;
    let mut groups = Vec::new();
    let mut goals = goals.to_vec();
    sort_by_locality(graph, &mut goals);
    let mut rest = &goals[..];
    while !rest.is_empty() {
        let mut cone = vec![false; graph.node_count()];
        let (mut count, mut nodes) = (0, 0);
        while count < rest.len() && nodes < target {
            nodes += mark(graph, rest[count], &mut cone);
            count += 1;
        }
        let mut members = rest.split_off(..count)?.to_vec();
        budget = budget.checked_sub(nodes)?;
        if count < fewest_goals {
            continue;
        }
        members.sort_unstable();
        let mut touches = cone.clone();
        for node in 0..graph.node_count() {
            touches[node] |= graph
                .gate(node)
                .operands()
                .iter()
                .any(|lit| touches[lit.var()]);
        }
        let near: Vec<Lit> = hypotheses
            .iter()
            .copied()
            .filter(|lit| touches[lit.var()])
            .collect();
        budget = budget.checked_sub(near.iter().map(|&lit| mark(graph, lit, &mut cone)).sum())?;
        groups.push(Group {
            hypotheses: near,
            goals: members,
        });
    }
    Some(groups).filter(|groups| groups.len() >= FEWEST_GROUPS)
}

/// Tools number a design's latches module by module, so goals with the same last variable are close.
fn sort_by_locality(graph: &Graph, goals: &mut [Lit]) {
    let mut last_variable = vec![0; graph.node_count()];
    for node in 0..graph.node_count() {
        let below = graph
            .gate(node)
            .operands()
            .iter()
            .map(|lit| last_variable[lit.var()])
            .max();
        last_variable[node] = below.unwrap_or(node);
    }
    goals.sort_by_key(|goal| last_variable[goal.var()]);
}

/// Adds what `root` depends on to the cone, and counts the new nodes.
fn mark(graph: &Graph, root: Lit, cone: &mut [bool]) -> usize {
    let (mut pending, mut added) = (vec![root], 0);
    while let Some(lit) = pending.pop() {
        if !std::mem::replace(&mut cone[lit.var()], true) {
            pending.extend(graph.gate(lit.var()).operands());
            added += 1;
        }
    }
    added
}
