//! System functions (20.8, 20.9), and those that formal tools add.

use std::mem;

use num_bigint::BigUint;
use vouch_words::{Operand, Operator, Sort};

use super::{Executor, Result};
use crate::design::Label;
use crate::graph::{FALSE, Origin};
use crate::tree::{Expression, Function, Kind};

impl Executor<'_> {
    pub(super) fn system(
        &mut self,
        function: Function,
        arguments: &[Expression],
        width: usize,
        line: usize,
    ) -> Result<Operand> {
        use Function::*;
        if matches!(function, Changed | Fell | Past | Rose | Sampled | Stable) {
            return self.sampled_function(function, arguments, line);
        }
        let values = self.values(arguments)?;
        let known = |what| Origin::Known(Label::new(self.generated_name(what, line), width));
        Ok(match (function, &values[..]) {
            (AnyConst, _) => self.graph.state(Sort::word(width), known("anyconst")),
            (AnySeq, _) => self.graph.leaf(Sort::word(width), known("anyseq")),
            (GlobalClock, _) => self.signals.global_clock,
            (InitState, _) => self.graph.first_step(),
            (OneHot | OneHot0, &[value]) => {
                let bits = self.each_bit(value);
                let (one, two) = self.count_to_two(bits.into_iter());
                if function == OneHot {
                    self.graph.and(one, !two)
                } else {
                    !two
                }
            }
            (CountOnes, &[value]) => self.count_ones(value, width),
            (CountBits, &[value, ref controls @ ..]) => {
                let is_unknown = |it: &Expression| matches!(&it.kind, Kind::Constant { digits } if (&digits.x | &digits.z).bit(0));
                if arguments[1..].iter().any(is_unknown) {
                    let test = self
                        .graph
                        .leaf(Sort::BOOLEAN, Origin::UnknownTest(self.place));
                    return Ok(self.graph.resize(test, width, false));
                }
                let mut counted = self.graph.constant_like(0_u8, value);
                for &control in controls {
                    let control = self.graph.slice(control, 0, 1);
                    let alike = self.graph.ite(control, value, !value);
                    counted = self.graph.or(counted, alike);
                }
                self.count_ones(counted, width)
            }
            (Clog2, &[value]) => {
                let mut result = self.graph.zeros(width);
                for bit in 0..self.graph.width(value) {
                    let power = self.graph.constant_like(BigUint::from(1_u8) << bit, value);
                    let (exceeds, more) = (
                        self.graph.less(power, value, false),
                        self.graph.constant(bit + 1, width),
                    );
                    result = self.graph.ite(exceeds, more, result);
                }
                result
            }
            // To a job, an assumption is about silicon, which has no `x`.
            (IsUnknown, _) if self.context.is_assumed && self.graph.is_silicon => FALSE,
            (IsUnknown, &[value]) if self.context.is_assumed || self.graph.is_silicon => {
                self.is_unknown(vec![value])
            }
            // Even an input may be `x` in simulation, and that is what such a property is about.
            (IsUnknown, _) if self.tree[arguments[0].ty].is_four_state => self
                .graph
                .leaf(Sort::BOOLEAN, Origin::UnknownTest(self.place)),
            (IsUnknown, _) => FALSE,
            _ => return self.refuse("this system function has the wrong number of arguments"),
        })
    }

    fn each_bit(&mut self, value: Operand) -> Vec<Operand> {
        let bits = 0..self.graph.width(value);
        bits.map(|bit| self.graph.slice(value, bit, 1)).collect()
    }

    /// A tree of adders, each just wide enough.
    fn count_ones(&mut self, value: Operand, width: usize) -> Operand {
        let mut counts = self.each_bit(value);
        while counts.len() > 1 {
            let wider = self.graph.width(counts[0]) + 1;
            for pair in mem::take(&mut counts).chunks(2) {
                let pair =
                    Vec::from_iter(pair.iter().map(|&it| self.graph.resize(it, wider, false)));
                counts.extend(
                    pair.into_iter()
                        .reduce(|a, b| self.graph.binary(Operator::Add, a, b)),
                );
            }
        }
        self.graph.resize(counts[0], width, false)
    }
}
