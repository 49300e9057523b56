//! The values that a node can take, where they are few.

use std::collections::BTreeSet;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Builder, all_ones};
use crate::{Operand, Operator};

/// A word of this many bits has few enough values to list them all.
const MAX_BITS: usize = 8;
/// The most combinations of operands that are tried for one node.
const MAX_COMBINATIONS: usize = 1 << 10;

type Set = Rc<BTreeSet<BigUint>>;

/// For each node, a set with all its values and maybe more: operands count as independent.
#[derive(Debug, Default)]
pub struct ValueSets(FxHashMap<Operand, Option<Set>>);

impl ValueSets {
    /// The same node, or a constant if it has only one value. This recurses through its operands.
    pub fn settle(&mut self, builder: &mut Builder, word: Operand) -> Operand {
        match self.of(builder, word).filter(|set| set.len() == 1) {
            Some(set) => builder.constant(set.iter().sum::<BigUint>(), builder.width(word)),
            None => word,
        }
    }

    fn of(&mut self, builder: &Builder, node: Operand) -> Option<Set> {
        if let Some(value) = builder.value(node) {
            return Some(Rc::new([value].into()));
        } else if let Some(known) = self.0.get(&node) {
            return known.clone();
        }
        let sort = builder.sort(node);
        let every = || (0..1_u32 << sort.width).map(BigUint::from).collect();
        let set = (self.computed(builder, node))
            .or_else(|| (!sort.is_array() && sort.width <= MAX_BITS).then(every))
            .map(Rc::new);
        self.0.insert(node, set.clone());
        set
    }

    fn computed(&mut self, builder: &Builder, node: Operand) -> Option<BTreeSet<BigUint>> {
        let width = builder.width(node);
        if node.negated {
            let plain = self.of(builder, !node)?;
            return Some(plain.iter().map(|value| value ^ all_ones(width)).collect());
        }
        let (operator, operands) = builder.application(node)?;
        if operator == Operator::Ite {
            let [then, otherwise] = [1, 2].map(|arm| self.of(builder, operands[arm]));
            return Some(&*then? | &*otherwise?).filter(|set| set.len() <= MAX_COMBINATIONS);
        }
        // What is left has one operand or two, since an array has no set.
        let firsts = self.of(builder, operands[0])?;
        let seconds = match operands.get(1) {
            Some(&second) => self.of(builder, second)?,
            None => Rc::new([BigUint::ZERO].into()),
        };
        let pairs = (firsts.iter()).flat_map(|a| seconds.iter().map(move |b| [a, b]));
        let results =
            pairs.map(|pair| builder.compute(operator, operands, pair.into_iter().cloned(), width));
        (firsts.len() * seconds.len() <= MAX_COMBINATIONS).then(|| results.collect())
    }
}
