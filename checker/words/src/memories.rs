//! Which arrays are the same memory at different times, and which memories are worth hiding.

use std::collections::BTreeSet;

use vouch_words::{Kind, Model, Operand, Operator, Sort};

/// A read of a table that never changes folds to little logic.
const MOST_EXPANDED_TABLE_BITS: usize = 1 << 20;

/// The arrays that writes, choices, comparisons and time lead from one to another, named by one of them.
pub type Memory = Operand;

#[derive(Debug)]
pub struct Memories {
    /// By node, its memory if it is an array.
    memories: Vec<Memory>,
    /// By node: whether it has one value in every step of every run.
    is_constant: Vec<bool>,
}

impl Memories {
    pub fn of(model: &Model) -> Memories {
        let mut nodes = Vec::from_iter(model.nodes());
        let mut is_constant = vec![false; nodes.len()];
        for &node in &nodes {
            let is_known = |other: &Operand| is_constant[other.index()];
            is_constant[node.index()] = match model.variable(node) {
                Some(it) => it.next == Some(node) && it.init.as_ref().is_some_and(is_known),
                None => model.operands(node).iter().all(is_known),
            };
        }
        nodes.sort_unstable();
        let mut memories = nodes.clone();
        for &node in &nodes {
            let values = (model.variable(node).into_iter()).flat_map(|it| [it.init, it.next]);
            let related =
                (model.operands(node).iter().copied().chain([node])).chain(values.flatten());
            let arrays = Vec::from_iter(related.filter(|&it| model.sort(it).is_array()));
            for pair in arrays.windows(2) {
                let [a, b] = [pair[0], pair[1]].map(|array| find(&mut memories, array));
                memories[a.max(b).index()] = a.min(b);
            }
        }
        nodes.iter().for_each(|&node| _ = find(&mut memories, node));
        Memories {
            memories,
            is_constant,
        }
    }

    pub fn of_array(&self, array: Operand) -> Memory {
        self.memories[array.index()]
    }

    /// Whether a node is an array state that always has its initial value.
    pub fn is_table(&self, model: &Model, node: Operand) -> bool {
        matches!(model.kind(node), Kind::State(_))
            && model.sort(node).is_array()
            && self.is_constant[node.index()]
    }

    /// The memories that are too large for a latch for each bit, among the nodes that `counts`.
    pub fn large(&self, model: &Model, counts: impl Fn(Operand) -> bool) -> BTreeSet<Memory> {
        let mut writes = vec![0_usize; model.node_count()];
        for node in model
            .nodes()
            .filter(|&node| counts(node) && !self.is_constant[node.index()])
        {
            let is_write = matches!(model.kind(node), Kind::Apply(Operator::Write));
            writes[self.of_array(node).index()] += usize::from(is_write);
        }
        let is_large = |&array: &Operand| match model.sort(array) {
            sort if !sort.is_array() || !counts(array) => false,
            sort if self.is_constant[array.index()] => sort.bits() > MOST_EXPANDED_TABLE_BITS,
            sort if writes[self.of_array(array).index()] > 1 && is_register_file(sort) => false,
            sort => sort.is_large(),
        };
        BTreeSet::from_iter(model.nodes().filter(is_large).map(|it| self.of_array(it)))
    }

    /// Each read and write, as its memory and its address.
    pub fn accesses<'a>(
        &'a self,
        model: &'a Model,
    ) -> impl Iterator<Item = (Memory, Operand)> + 'a {
        model
            .nodes()
            .filter_map(|node| match (model.kind(node), model.operands(node)) {
                (Kind::Apply(Operator::Read | Operator::Write), &[array, address, ..]) => {
                    Some((self.of_array(array), address))
                }
                _ => None,
            })
    }
}

/// With several write ports, following each read back through them all costs more than its latches do.
fn is_register_file(sort: Sort) -> bool {
    sort.address <= 6 && sort.width <= 64
}

/// Union-find. Afterwards the node points straight at its root.
fn find(parents: &mut [Operand], node: Operand) -> Operand {
    let mut root = node;
    while parents[root.index()] != root {
        let grandparent = parents[parents[root.index()].index()];
        parents[root.index()] = grandparent;
        root = grandparent;
    }
    parents[node.index()] = root;
    root
}
