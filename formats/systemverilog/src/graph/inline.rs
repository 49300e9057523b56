//! Replacing wires by their definitions.
//!
//! A word may depend on itself though none of its bits does, as in `assign c[4:1] = g | c[3:0]`.
//! So the nodes on a cycle are taken again, this time by just the bits that are needed. If the very
//! same bits come up again, the loop is real.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_words::{Operand, Operator, Sort};

use super::{FALSE, Graph, Origin, TRUE};
use crate::tree::Tree;

/// Some bits of a node that is not inverted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bits {
    node: Operand,
    lowest: usize,
    width: usize,
}

/// It remembers its results, so a wire that is defined later stays a leaf to it.
pub struct Inliner<'a> {
    tree: &'a Tree,
    done: FxHashMap<Bits, Operand>,
    on_cycles: FxHashSet<Operand>,
}

impl<'a> Inliner<'a> {
    pub fn new(tree: &'a Tree) -> Inliner<'a> {
        Inliner {
            tree,
            done: FxHashMap::default(),
            on_cycles: FxHashSet::default(),
        }
    }

    /// The same value with no defined wire in it. A real loop is cut by an [`Origin::Fault`].
    pub fn inline(&mut self, graph: &mut Graph, root: Operand) -> Operand {
        let (mut path, mut on_path) = (Vec::<Bits>::new(), FxHashSet::default());
        loop {
            let attempt = match path.last() {
                Some(&bits) => self.compute(graph, bits),
                None => self.whole(graph, root),
            };
            match attempt {
                Ok(value) => {
                    let Some(bits) = path.pop() else { return value };
                    on_path.remove(&bits);
                    self.done.insert(bits, value);
                }
                Err(needed) if on_path.insert(needed) => path.push(needed),
                Err(needed) => {
                    let cycle = path.split_off(path.iter().take_while(|&&it| it != needed).count());
                    let known = self.on_cycles.len();
                    for bits in &cycle {
                        on_path.remove(bits);
                        self.on_cycles.insert(bits.node);
                    }
                    if self.on_cycles.len() == known {
                        self.cut(graph, &cycle);
                    }
                }
            }
        }
    }

    fn cut(&mut self, graph: &mut Graph, cycle: &[Bits]) {
        let signal = |bits: &Bits| match graph.origin(bits.node)? {
            Origin::Wire(signal) => Some((*bits, &self.tree.signals[*signal])),
            _ => None,
        };
        let (bits, signal) = cycle
            .iter()
            .find_map(signal)
            .expect("only wires close cycles");
        let refusal = signal.place.refuse(format!(
            "a combinational loop runs through {}; break it with a register that `<=` writes",
            signal.name
        ));
        let sort = Sort {
            width: bits.width,
            ..graph.sort(bits.node)
        };
        self.done
            .insert(bits, graph.leaf(sort, Origin::Fault(refusal)));
    }

    fn whole(&self, graph: &mut Graph, node: Operand) -> Result<Operand, Bits> {
        self.part(graph, node, 0, graph.width(node))
    }

    /// Some bits of a node, or else what must be computed first.
    fn part(
        &self,
        graph: &mut Graph,
        of: Operand,
        lowest: usize,
        width: usize,
    ) -> Result<Operand, Bits> {
        let node = of.plain();
        let known = |lowest, width| {
            let bits = Bits {
                node,
                lowest,
                width,
            };
            self.done.get(&bits).copied().ok_or(bits)
        };
        let value = match self.on_cycles.contains(&node) {
            true => known(lowest, width)?,
            false => {
                let whole = known(0, graph.width(node))?;
                graph.slice(whole, lowest, width)
            }
        };
        Ok(value.negated_if(of.is_negated()))
    }

    fn compute(&self, graph: &mut Graph, bits: Bits) -> Result<Operand, Bits> {
        let Bits {
            node,
            lowest,
            width,
        } = bits;
        if let Some(&definition) = graph.definitions.get(&node) {
            return self.part(graph, definition, lowest, width);
        }
        let Some((operator, operands)) = graph.application(node) else {
            return Ok(graph.slice(node, lowest, width));
        };
        let operands = operands.to_vec();
        match (operator, &operands[..]) {
            (Operator::Slice(below), &[word]) => self.part(graph, word, below + lowest, width),
            (Operator::Concat, &[high, low]) => {
                let (seam, end) = (graph.width(low), lowest + width);
                let mut parts = Vec::new();
                if end > seam {
                    let start = lowest.max(seam);
                    parts.push(self.part(graph, high, start - seam, end - start)?);
                }
                if lowest < seam {
                    parts.push(self.part(graph, low, lowest, end.min(seam) - lowest)?);
                }
                Ok(graph.concat(&parts))
            }
            (Operator::Ite, &[select, then, otherwise]) => match self.whole(graph, select)? {
                TRUE => self.part(graph, then, lowest, width),
                FALSE => self.part(graph, otherwise, lowest, width),
                select => {
                    let then = self.part(graph, then, lowest, width)?;
                    let otherwise = self.part(graph, otherwise, lowest, width)?;
                    Ok(graph.ite(select, then, otherwise))
                }
            },
            (Operator::And | Operator::Xor, &[a, b]) => {
                let a = self.part(graph, a, lowest, width)?;
                let b = self.part(graph, b, lowest, width)?;
                Ok(graph.binary(operator, a, b))
            }
            _ => {
                let operands = operands.iter().map(|&operand| self.whole(graph, operand));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                let all = graph.width(node);
                let whole = graph.apply(operator, &operands, all);
                Ok(graph.slice(whole, lowest, width))
            }
        }
    }
}
