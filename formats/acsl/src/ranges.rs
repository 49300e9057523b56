//! The values of a quantified variable that matter, as the conditions on it show them.

use super::{Binary, Cell, Formula, Node};

/// A type with no more bits needs no bounds.
const FEW_BITS: u32 = 8;

/// Two numbers such that `body` is true below the first, and from the second on.
pub fn range(variable: usize, domain: Option<Cell>, body: &Formula) -> Option<[Formula; 2]> {
    let mut conditions = Conditions {
        orders: Vec::new(),
        variables: vec![variable],
    };
    conditions.collect(&body.negated());
    let bound = |is_upper: bool| {
        conditions
            .bound(variable, is_upper, &mut vec![variable])
            .or_else(|| {
                let ends = domain.filter(|it| it.bits <= FEW_BITS || !it.signed && !is_upper)?;
                Some(Formula::number(
                    ends.limits()[usize::from(is_upper)].clone(),
                ))
            })
    };
    Some([bound(false)?, bound(true)?.plus(1)])
}

/// What holds wherever the body is false.
struct Conditions {
    /// The first is at most the second.
    orders: Vec<[Formula; 2]>,
    /// Those of the quantifier and of the ones within it, which no bound can mention.
    variables: Vec<usize>,
}

impl Conditions {
    fn collect(&mut self, formula: &Formula) {
        for conjunct in formula.conjuncts() {
            match conjunct.node() {
                Node::Binary(Binary::Less, a, b) => self.orders.push([a.plus(1), b.clone()]),
                Node::Binary(Binary::LessOrEqual, a, b) => self.orders.push([a.clone(), b.clone()]),
                Node::Not(inner) => {
                    if let Node::ForAll(quantifier) = inner.node() {
                        self.variables.push(quantifier.variable);
                        self.collect(&quantifier.body.negated());
                    }
                }
                _ => {}
            }
        }
    }

    /// In `0 <= i < j < n`, the upper bound of `i` comes from that of `j`.
    fn bound(&self, variable: usize, is_upper: bool, seen: &mut Vec<usize>) -> Option<Formula> {
        self.orders.iter().find_map(|order| {
            let (own, added) = order[usize::from(!is_upper)].split();
            if *own.node() != Node::Bound(variable) {
                return None;
            }
            let limit = order[usize::from(is_upper)].plus(-added);
            if !self.variables.iter().any(|&it| limit.mentions(it)) {
                return Some(limit);
            }
            let (other, added) = limit.split();
            match *other.node() {
                Node::Bound(other) if !seen.contains(&other) => {
                    seen.push(other);
                    Some(self.bound(other, is_upper, seen)?.plus(added))
                }
                _ => None,
            }
        })
    }
}
