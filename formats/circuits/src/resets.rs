//! The order in which a circuit's first step can be computed.

use crate::{Circuit, Node};

impl Circuit {
    /// Every variable, each after those that its value in step 0 depends on: a gate's operands
    /// and a latch's reset function. The circuit is *stratified* if this order exists.
    ///
    /// The error lists the indices of the latches on one cycle.
    pub fn reset_order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let dependencies = |var| match self.node(var) {
            Node::And(left, right) => [Some(left.var()), Some(right.var())],
            Node::Latch(index) if self.latches[index].reset != self.latch_lit(index) => {
                [Some(self.latches[index].reset.var()), None]
            }
            _ => [None, None],
        };
        let latch_index = |var| match self.node(var) {
            Node::Latch(index) => Some(index),
            _ => None,
        };
        topological_order(self.var_count(), dependencies)
            .map_err(|cycle| cycle.into_iter().filter_map(latch_index).collect())
    }
}

/// Orders `0..count` so that each follows its dependencies, or finds a cycle.
pub fn topological_order<const N: usize>(
    count: usize,
    dependencies: impl Fn(usize) -> [Option<usize>; N],
) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Done,
    }
    let mut marks = vec![Mark::New; count];
    let mut order = Vec::with_capacity(count);
    let mut path = Vec::new();
    for root in 0..count {
        if marks[root] == Mark::New {
            path.push(root);
        }
        while let Some(&node) = path.last() {
            marks[node] = Mark::OnPath;
            let mut needed = dependencies(node).into_iter().flatten();
            match needed.find(|&other| marks[other] != Mark::Done) {
                Some(other) if marks[other] == Mark::OnPath => {
                    return Err(path.into_iter().skip_while(|&step| step != other).collect());
                }
                Some(other) => path.push(other),
                None => {
                    marks[node] = Mark::Done;
                    order.push(node);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
