//! Runs a monitor on a lasso, with every choice of its own inputs. None means too many of those.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuits::{Circuit, Lit, Node};

use crate::{Lasso, STEPS};

const MOST_EVALUATIONS: usize = 2000;

/// The cone of one bit of a circuit. A signal is a place in `nodes`, and whether it is negated.
pub struct Machine {
    nodes: Vec<Part>,
    nexts: Vec<Signal>,
    start: State,
    bit: Signal,
}

type Signal = (usize, bool);
type State = Vec<bool>;

enum Part {
    False,
    Letter(usize),
    Choice,
    Latch(usize),
    And(Signal, Signal),
}

/// From a position and a state to the next, with the bit in that step.
struct Edge {
    from: usize,
    to: usize,
    bit: bool,
}

impl Machine {
    /// `letter` has the index of the input for each bit of a letter.
    pub fn new(circuit: &Circuit, bit: Lit, letter: &[usize]) -> Machine {
        let cone = circuit.cone(vec![bit]);
        let signal = |lit: Lit| (cone.binary_search(&lit.var()).unwrap(), lit.is_negated());
        let (mut nexts, mut start) = (Vec::new(), Vec::new());
        let part = |&var: &usize| match circuit.node(var) {
            Node::False => Part::False,
            Node::Input(index) => letter
                .iter()
                .position(|&it| it == index)
                .map_or(Part::Choice, Part::Letter),
            Node::And(a, b) => Part::And(signal(a), signal(b)),
            Node::Latch(index) => {
                let latch = circuit.latches[index];
                assert_eq!(latch.reset.var(), 0, "a monitor starts in one state");
                start.push(latch.reset.is_negated());
                nexts.push(signal(latch.next));
                Part::Latch(nexts.len() - 1)
            }
        };
        let nodes = cone.iter().map(part).collect();
        Machine {
            nodes,
            nexts,
            start,
            bit: signal(bit),
        }
    }

    /// Each bit and next state that can follow. Only those choices are tried that matter.
    fn successors(
        &self,
        state: &State,
        letter: u8,
        left: &mut usize,
    ) -> Option<FxHashSet<(bool, State)>> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![Vec::<(usize, bool)>::new()]);
        let mut values = Vec::<Result<bool, usize>>::with_capacity(self.nodes.len());
        while let Some(chosen) = pending.pop() {
            *left = left.checked_sub(1)?;
            values.clear();
            let read = |values: &[Result<bool, usize>], (at, is_negated): Signal| {
                values[at].map(|it| it != is_negated)
            };
            for (at, part) in self.nodes.iter().enumerate() {
                values.push(match *part {
                    Part::False => Ok(false),
                    Part::Letter(bit) => Ok(letter >> bit & 1 == 1),
                    Part::Choice => chosen.iter().find(|it| it.0 == at).map(|it| it.1).ok_or(at),
                    Part::Latch(index) => Ok(state[index]),
                    Part::And(a, b) => match (read(&values, a), read(&values, b)) {
                        (Ok(false), _) | (_, Ok(false)) => Ok(false),
                        (a, b) => a.and(b),
                    },
                });
            }
            let next: Result<State, usize> =
                self.nexts.iter().map(|&it| read(&values, it)).collect();
            match read(&values, self.bit).and_then(|bit| Ok((bit, next?))) {
                Ok(successor) => drop(found.insert(successor)),
                Err(choice) => {
                    pending.extend([false, true].map(|it| [&chosen[..], &[(choice, it)]].concat()))
                }
            }
        }
        Some(found)
    }

    /// The first step that `ends` says so of, given the bits that can come in it. Only runs go on
    /// in which the bit was `goes_on`.
    fn first(
        &self,
        lasso: &Lasso,
        goes_on: bool,
        ends: fn(&[bool]) -> bool,
    ) -> Option<Option<usize>> {
        let (mut states, mut position, mut left) = (
            FxHashSet::from_iter([self.start.clone()]),
            0,
            MOST_EVALUATIONS,
        );
        for step in 0..STEPS {
            let mut all = Vec::new();
            for state in &states {
                all.extend(self.successors(state, lasso.letters[position], &mut left)?);
            }
            if ends(&Vec::from_iter(all.iter().map(|it| it.0))) {
                return Some(Some(step));
            }
            states = all
                .into_iter()
                .filter(|it| it.0 == goes_on)
                .map(|it| it.1)
                .collect();
            position = lasso.after(position);
        }
        Some(None)
    }

    /// The bit in each of the first steps, if it has no choices.
    pub fn bits(&self, lasso: &Lasso) -> Vec<bool> {
        let (mut state, mut position) = (self.start.clone(), 0);
        let step = |_| {
            let only = self.successors(&state, lasso.letters[position], &mut 1);
            let (bit, next) = only
                .into_iter()
                .flatten()
                .next()
                .expect("it has no choices");
            (state, position) = (next, lasso.after(position));
            bit
        };
        (0..STEPS).map(step).collect()
    }

    pub fn first_possible(&self, lasso: &Lasso) -> Option<Option<usize>> {
        self.first(lasso, false, |bits| bits.contains(&true))
    }

    pub fn first_impossible(&self, lasso: &Lasso) -> Option<Option<usize>> {
        self.first(lasso, true, |bits| !bits.contains(&true))
    }

    fn edges(&self, lasso: &Lasso, needs_bit: bool) -> Option<Vec<Edge>> {
        let mut nodes = vec![(0, self.start.clone())];
        let mut numbers = FxHashMap::from_iter([(nodes[0].clone(), 0)]);
        let (mut edges, mut from, mut left) = (Vec::new(), 0, MOST_EVALUATIONS);
        while let Some((position, state)) = nodes.get(from).cloned() {
            for (bit, next) in self.successors(&state, lasso.letters[position], &mut left)? {
                if bit || !needs_bit {
                    let to = *numbers
                        .entry((lasso.after(position), next))
                        .or_insert_with_key(|node| {
                            nodes.push(node.clone());
                            nodes.len() - 1
                        });
                    edges.push(Edge { from, to, bit });
                }
            }
            from += 1;
        }
        Some(edges)
    }

    pub fn can_hold(&self, lasso: &Lasso) -> Option<bool> {
        Some(self.edges(lasso, false)?.iter().any(|edge| edge.bit))
    }

    /// Whether it can hold in every step.
    pub fn can_last(&self, lasso: &Lasso) -> Option<bool> {
        self.edges(lasso, true).map(recurs)
    }

    /// Whether it can hold again and again.
    pub fn can_recur(&self, lasso: &Lasso) -> Option<bool> {
        self.edges(lasso, false).map(recurs)
    }
}

/// Drops the edges after which the bit cannot come, until none is left to drop.
fn recurs(mut edges: Vec<Edge>) -> bool {
    loop {
        let mut live = FxHashSet::from_iter(edges.iter().filter(|it| it.bit).map(|it| it.from));
        let mut known = 0;
        while std::mem::replace(&mut known, live.len()) < live.len() {
            for edge in edges.iter().rev() {
                if live.contains(&edge.to) {
                    live.insert(edge.from);
                }
            }
        }
        let count = edges.len();
        edges.retain(|edge| live.contains(&edge.to));
        if edges.len() == count {
            return count > 0;
        }
    }
}
