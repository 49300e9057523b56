//! Reads of memory, which are unknowns until a model needs two of them to agree.

use std::collections::BTreeSet;

use vouch_programs::{Node, Operator, Sign, TermId, Value};

use super::{Spent, Translation};
use crate::solver::linear::elimination::Row;
use crate::solver::linear::polynomial::{Polynomial, Range};

impl Translation<'_> {
    /// Adds to the definitions that one more read in these rows agrees with the earlier ones if their addresses
    /// do. A goal is about the latest.
    pub fn tie_reads(&mut self, rows: &[Row]) -> Spent<()> {
        let columns = rows.iter().flat_map(|row| &row.terms);
        let reads = BTreeSet::from_iter(columns.filter_map(|it| self.reads.get(&it.0).copied()));
        for (a, b) in reads
            .iter()
            .rev()
            .flat_map(|&a| reads.range(..a).map(move |&b| (a, b)))
        {
            if reads.first() == Some(&b) && !self.definitions.is_empty() {
                break;
            } else if self.terms.sort(a) != self.terms.sort(b) || !self.tied.insert([a, b]) {
                continue;
            }
            let ((base, near), (other, far)) = (self.address(a)?, self.address(b)?);
            if base == other {
                let is_same = self.is_within(&near.plus(-1, &far), &Range::default())?;
                let difference = self
                    .exact(a, self.sign(a))?
                    .plus(-1, &self.exact(b, self.sign(a))?);
                let agree = self.is_within(&difference, &Range::default())?;
                self.definitions.push(self.gates.or(!is_same, agree));
            }
        }
        Ok(())
    }

    /// What a read's pointer is advanced from, and how far.
    fn address(&mut self, read: TermId) -> Spent<(Node, Polynomial)> {
        let pointer = self.terms.operands(read)[0];
        Ok(match *self.terms.node(pointer) {
            Node::Apply(Operator::Advance, ref operands) => (
                self.terms.node(operands[0]).clone(),
                self.exact(operands[1], Sign::Unsigned)?,
            ),
            Node::Constant(Value::Pointer {
                width,
                object,
                offset,
            }) => (
                Node::Constant(Value::pointer(width, object, 0)),
                Polynomial::constant(offset),
            ),
            ref other => (other.clone(), Polynomial::default()),
        })
    }
}
