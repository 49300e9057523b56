//! Loops in which a run is caught, as it is by `if (!ok) for (;;);` in place of an assertion.
//!
//! Firmware's main loop never ends either. It differs in that no test chooses it, or in that it has
//! work to do.

use std::collections::HashSet;

use vouch_claims::is_lap_counter;
use vouch_programs::{Edge, LocationId, Node, Origin, Role, Statement, Target, Violation};

use super::flow::{Flow, Loop};

/// A run that takes one of these edges, each given by its two ends, stays in the loop at `head`.
pub struct Hang {
    pub head: LocationId,
    pub edges: Vec<(LocationId, LocationId)>,
}

pub fn hangs(flow: &Flow) -> Vec<Hang> {
    let hang = |own: &Loop| {
        let members: HashSet<_> = own.members.iter().copied().collect();
        let is_caught = match own.exits.is_empty() {
            true => is_idle(flow, own) && is_chosen(flow, own, &members),
            false => changes_nothing(flow, own),
        };
        // Without an exit it is enough to enter the loop. With one, it takes a lap.
        let sources = flow.sources[own.head.index()].iter();
        let sources = sources.filter(|from| members.contains(from) != own.exits.is_empty());
        is_caught.then(|| Hang {
            head: own.head,
            edges: sources.map(|&from| (from, own.head)).collect(),
        })
    };
    flow.loops.iter().filter_map(hang).collect()
}

/// Whether a lap leaves the state as it was, so that the next goes the same way.
fn changes_nothing(flow: &Flow, own: &Loop) -> bool {
    let (mut read, mut assigned) = (HashSet::new(), HashSet::new());
    let (terms, mut polls, mut reads_outside) = (&flow.program.terms, false, false);
    for edge in own.members.iter().flat_map(|&at| flow.edges(at)) {
        let variable = match edge.statement {
            Statement::Skip | Statement::Assume(_) => None,
            Statement::Assign(variable, _) => Some(variable),
            Statement::Havoc(variable, Origin::Uninitialised) => {
                polls = true;
                Some(variable)
            }
            _ => return false,
        };
        for term in terms.cone(edge.statement.terms()) {
            reads_outside |= match *terms.node(term) {
                Node::Variable(id, _) => flow.program.variable(id).procedure.is_none(),
                Node::Apply(operator, _) => operator.reads_memory(),
                _ => false,
            };
            if let &Node::Variable(id, _) = terms.node(term)
                && (!assigned.contains(&id) || variable == Some(id))
            {
                read.insert(id);
            }
        }
        assigned.extend(variable);
    }
    // Only a debugger changes the local in `volatile int go = 0; while (!go);`.
    let is_waiting = polls && (reads_outside || !read.iter().any(|id| !assigned.contains(id)));
    !is_waiting
        && (read.intersection(&assigned)).all(|&id| is_lap_counter(flow.program.variable(id)))
}

/// Whether it takes no input, asserts nothing, and decides nothing but when an inner loop ends.
fn is_idle(flow: &Flow, own: &Loop) -> bool {
    let is_assertion = |edge: &Edge| {
        let target = &flow.program.location(edge.to).target;
        matches!(
            target,
            Some(Target::Violation(Violation::Assertion | Violation::Error))
        )
    };
    let inner_exits: HashSet<_> = flow.loops.iter().flat_map(|it| &it.exits).collect();
    own.members.iter().map(|&at| flow.edges(at)).all(|edges| {
        let decides = edges.len() > 1 && edges.iter().all(|edge| !inner_exits.contains(&edge.to));
        edges
            .iter()
            .all(|edge| match (&edge.statement, &edge.role) {
                (Statement::Havoc(_, Origin::Input(_)), _) => false,
                (_, Role::Branch(..)) => !decides,
                _ => !is_assertion(edge),
            })
    })
}

/// Whether a test leads into the loop, where the program would otherwise have gone on.
fn is_chosen(flow: &Flow, own: &Loop, members: &HashSet<LocationId>) -> bool {
    // A loop around the test goes on too, unless its own condition leads here.
    let others = flow
        .loops
        .iter()
        .filter(|it| !members.contains(&it.head) && !it.has_condition);
    let escapes = flow.leading_to(others.map(|it| it.head).chain(flow.ends.clone()), |_| true);
    let is_doomed = flow.leading_to([own.head], |at| !escapes[at.index()]);
    let tests = (0..)
        .map(LocationId)
        .zip(&escapes)
        .filter(|(_, escapes)| **escapes);
    let by_test = tests.map(|(at, _)| flow.edges(at)).any(|edges| {
        let Some(inward) = edges.iter().find(|edge| is_doomed[edge.to.index()]) else {
            return false;
        };
        let mut others = edges.iter().filter(|edge| escapes[edge.to.index()]);
        others.any(|other| !leaves_early(flow, other, inward))
    });
    by_test || has_constant_test(flow, own, members)
}

/// Whether `other` is like the first way in `if (failed) return 1; for (;;);`: all that it does stands
/// before what follows `inward`.
fn leaves_early(flow: &Flow, other: &Edge, inward: &Edge) -> bool {
    let is_shown = |edge: &&Edge| edge.role != Role::Hidden && edge.position.line > 0;
    let steps = || flow.straight(inward).skip(1);
    let last = steps().last().unwrap_or(inward);
    let start = steps()
        .find(is_shown)
        .map_or(flow.program.location(last.to).position, |edge| {
            edge.position
        });
    let (mut pending, mut seen, mut does_something) = (vec![(other.to, 0)], HashSet::new(), false);
    while let Some((at, depth)) = pending.pop() {
        for edge in flow
            .edges(at)
            .iter()
            .filter(|edge| seen.insert((at, edge.to)))
        {
            let depth_after = match edge.role {
                Role::Leave(_) if depth == 0 => return false,
                Role::Leave(_) => depth - 1,
                Role::Enter(_) if !matches!(edge.statement, Statement::Call { .. }) => depth + 1,
                _ => depth,
            };
            if depth == 0 && is_shown(&edge) {
                if edge.position >= start {
                    return false;
                }
                does_something = true;
            }
            pending.push((edge.to, depth_after));
        }
    }
    does_something
}

/// A test that the compiler can decide has one edge, as in `ASSERT(SIZE == 8)`. It counts if it is on the
/// line of the loop or of the call that leads there, and compares something.
fn has_constant_test(flow: &Flow, own: &Loop, members: &HashSet<LocationId>) -> bool {
    let compares = |edge: &Edge| matches!(&edge.role, Role::Branch(text, _) if text.contains(['=', '<', '>', '!']));
    if matches!(flow.edges(own.head), [only] if compares(only)) {
        return true;
    }
    let (mut at, mut place) = (own.head, flow.program.location(own.head).position);
    loop {
        let sources = Vec::from_iter(
            flow.sources[at.index()]
                .iter()
                .filter(|from| !members.contains(from)),
        );
        let [&from] = sources[..] else {
            return false;
        };
        let [edge] = flow.edges(from) else {
            return false;
        };
        match edge.role {
            Role::Enter(_) => place = edge.position,
            _ if compares(edge)
                && (edge.position.file, edge.position.line) == (place.file, place.line) =>
            {
                return true;
            }
            _ => {}
        }
        at = from;
    }
}
