//! The tree of all path conditions so far, and its *turns*: the sides of branches that no run has
//! taken. A run with `x > 0` and `y > 0` leaves the turns `x ≤ 0` and `x > 0 ∧ y ≤ 0`.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Way;
use super::supply::Plan;
use crate::bounded::words::{TRUE, Word};

pub const ROOT: usize = 0;
// Estimates, with the share of the tables that hold them.
const BYTES_PER_NODE: usize = 150;
const BYTES_PER_VALUE: usize = 80;

struct Node {
    parent: usize,
    condition: Word,
    is_visited: bool,
}

/// A branch to negate.
pub struct Turn {
    pub node: usize,
    /// A run that came as far as the node's parent.
    pub passer: Rc<Plan>,
    /// How often the solver could not tell.
    pub tries: u32,
}

/// The turns that lead along one edge.
#[derive(Default)]
pub struct Queue {
    pub turns: VecDeque<Turn>,
    pub work: u64,
    /// How many of its turns could not be taken.
    pub failures: u64,
}

pub struct Paths {
    nodes: Vec<Node>,
    children: FxHashMap<(usize, Word), usize>,
    /// The value that a word had when a run first needed it to be concrete at a node.
    pub first_values: FxHashMap<(usize, Word), Word>,
    pub queues: BTreeMap<Way, Queue>,
    /// The turns that the current run has passed, and no earlier one.
    passed: Vec<(usize, Way)>,
    values: usize,
}

impl Default for Paths {
    fn default() -> Paths {
        Paths {
            nodes: vec![Node {
                parent: ROOT,
                condition: TRUE,
                is_visited: true,
            }],
            children: FxHashMap::default(),
            first_values: FxHashMap::default(),
            queues: BTreeMap::new(),
            passed: Vec::new(),
            values: 0,
        }
    }
}

impl Paths {
    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * BYTES_PER_NODE + self.values * BYTES_PER_VALUE
    }

    fn child(&mut self, parent: usize, condition: Word) -> usize {
        *self.children.entry((parent, condition)).or_insert_with(|| {
            self.nodes.push(Node {
                parent,
                condition,
                is_visited: false,
            });
            self.nodes.len() - 1
        })
    }

    pub fn visit(&mut self, parent: usize, condition: Word) -> usize {
        let node = self.child(parent, condition);
        self.nodes[node].is_visited = true;
        node
    }

    pub fn is_visited(&self, node: usize) -> bool {
        self.nodes[node].is_visited
    }

    /// Notes that the run would have gone this way under this condition.
    pub fn pass(&mut self, parent: usize, condition: Word, way: Way) {
        let next = self.nodes.len();
        if self.child(parent, condition) == next {
            self.passed.push((next, way));
        }
    }

    pub fn end_run(&mut self, passer: &Rc<Plan>) {
        if !self.passed.is_empty() {
            self.values += passer.values.len() + 1;
        }
        for (node, way) in self.passed.drain(..) {
            let passer = Rc::clone(passer);
            let queue = self.queues.entry(way).or_default();
            queue.turns.push_back(Turn {
                node,
                passer,
                tries: 0,
            });
        }
    }

    /// The conditions that lead to a node, its own first.
    pub fn conditions(&self, mut node: usize) -> Vec<Word> {
        let mut conditions = Vec::new();
        while node != ROOT {
            conditions.push(self.nodes[node].condition);
            node = self.nodes[node].parent;
        }
        conditions
    }

    /// Of the wanted edges that have turns, the one that has had the least work.
    pub fn neediest(&self, is_wanted: impl Fn(Way) -> bool) -> Option<Way> {
        (self.queues.iter())
            .filter(|&(&way, queue)| !queue.turns.is_empty() && is_wanted(way))
            .min_by_key(|(_, queue)| queue.work)
            .map(|(&way, _)| way)
    }

    /// The oldest, the newest or any: breadth, depth and chance each find what the others miss.
    pub fn take(&mut self, way: Way, random: &mut Rng) -> Option<Turn> {
        let turns = &mut self.queues.get_mut(&way)?.turns;
        loop {
            let turn = match random.u8(..3) {
                _ if turns.is_empty() => None,
                0 => turns.pop_front(),
                1 => turns.pop_back(),
                _ => turns.swap_remove_back(random.usize(..turns.len())),
            }?;
            if !self.nodes[turn.node].is_visited {
                return Some(turn);
            }
        }
    }
}
