//! Walking a model's nodes.

use vouch_circuits::Section;

use crate::{Kind, Model, Operand, Sort, Variable};

impl Operand {
    /// The number of its node, below [`Model::node_count`]. A node's operands have lower ones.
    pub fn index(self) -> usize {
        self.node
    }
}

impl Variable {
    /// Its value.
    pub fn node(&self) -> Operand {
        Operand::of(self.node)
    }
}

impl Model {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, after its operands. A state comes after its initial value.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Operand> {
        self.order.iter().copied().map(Operand::of)
    }

    pub fn kind(&self, node: Operand) -> &Kind {
        &self.nodes[node.node].kind
    }

    pub fn operands(&self, node: Operand) -> &[Operand] {
        &self.nodes[node.node].operands
    }

    pub fn sort(&self, node: Operand) -> Sort {
        self.nodes[node.node].sort
    }

    /// The input or state that a node is, if it is one.
    pub fn variable(&self, node: Operand) -> Option<&Variable> {
        match *self.kind(node) {
            Kind::Input(position) => Some(&self.inputs[position]),
            Kind::State(position) => Some(&self.states[position]),
            _ => None,
        }
    }

    /// The operands of each line of a section, such as each `justice` line.
    pub fn conditions(&self, section: Section) -> impl Iterator<Item = &[Operand]> {
        let lines = self.conditions.iter();
        lines.filter_map(move |line| (line.section == section).then_some(&line.operands[..]))
    }

    /// The same in one list, such as each bad state's bit.
    pub fn bits(&self, section: Section) -> Vec<Operand> {
        self.conditions(section).flatten().copied().collect()
    }

    /// The model with runs that start in any state, except that an array which never changes keeps
    /// its initial value.
    pub fn starting_anywhere(&self) -> Model {
        let mut model = self.clone();
        for state in &mut model.states {
            let is_table = self.sort_of(state).is_array() && state.next == Some(state.node());
            state.init = state.init.filter(|_| is_table);
        }
        model
    }

    /// Whether some variable is a [large](Sort::is_large) array.
    pub fn has_large_array(&self) -> bool {
        (self.inputs.iter().chain(&self.states)).any(|it| self.sort_of(it).is_large())
    }

    /// By node: whether the roots depend on it, in this step or an earlier one.
    pub fn cone(&self, roots: impl IntoIterator<Item = Operand>) -> Vec<bool> {
        let (mut is_read, mut pending) = (vec![false; self.nodes.len()], Vec::from_iter(roots));
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_read[node.node], true) {
                pending.extend(self.operands(node));
                let variable = self.variable(node).into_iter();
                pending.extend(variable.flat_map(|it| it.init.into_iter().chain(it.next)));
            }
        }
        is_read
    }
}
