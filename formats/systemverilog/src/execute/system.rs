//! System functions (16.9.3, 20.8, 20.9), and those that formal tools add.

use std::mem;

use num_bigint::BigUint;
use vouch_words::{Operand, Operator, Sort};

use super::{Executor, Past, Result};
use crate::design::Label;
use crate::graph::{FALSE, Origin, TRUE};
use crate::tree::{Expression, Function, Kind};

/// The furthest that `$past` looks back.
const MAX_TICKS: usize = 1 << 16;

impl Executor<'_> {
    pub(super) fn system(
        &mut self,
        function: Function,
        arguments: &[Expression],
        width: usize,
        line: usize,
    ) -> Result<Operand> {
        use Function::*;
        let is_sampled = matches!(function, Changed | Fell | Past | Rose | Sampled | Stable);
        let was_sampled = self.context.is_sampled;
        self.context.is_sampled |= is_sampled;
        let plain = self.values(arguments)?;
        let mut values = plain.clone();
        self.context.is_sampled = was_sampled;
        if is_sampled && !was_sampled && function != Past {
            values
                .iter_mut()
                .for_each(|value| *value = self.shielded(*value, line));
        }
        let known = |what| Origin::Known(Label::new(self.generated_name(what, line), width));
        Ok(match (function, &values[..]) {
            (AnyConst, _) => self.graph.state(Sort::word(width), known("anyconst")),
            (AnySeq, _) => self.graph.leaf(Sort::word(width), known("anyseq")),
            (GlobalClock, _) => self.signals.global_clock,
            (InitState, _) => self.graph.first_step(),
            (Sampled, &[now]) => now,
            (Past, &[mut value, ref rest @ ..]) => {
                let ticks = rest
                    .first()
                    .map_or(Some(1), |&it| self.graph.value(it)?.try_into().ok());
                let Some(ticks @ 0..=MAX_TICKS) = ticks else {
                    return self.refuse(format!(
                        "$past looks back a fixed number of cycles, up to {MAX_TICKS}"
                    ));
                };
                let enable = rest.get(1).map_or(TRUE, |&gate| self.graph.any(gate));
                for _ in 0..ticks {
                    value = self.past(value, enable, line)?;
                }
                value
            }
            (Stable | Changed, &[now]) => {
                let before = self.past(plain[0], TRUE, line)?;
                self.graph
                    .equal(now, before)
                    .negated_if(function == Changed)
            }
            (Rose | Fell, &[now]) => {
                let [now, plain] = [now, plain[0]].map(|it| self.graph.slice(it, 0, 1));
                let before = self.past(plain, TRUE, line)?;
                let (high, low) = if function == Rose {
                    (now, before)
                } else {
                    (before, now)
                };
                self.graph.and(high, !low)
            }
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
            // Even an input may be `x` in simulation, and that is what such a property is about.
            (IsUnknown, _) if self.tree[arguments[0].ty].is_four_state => self
                .graph
                .leaf(Sort::BOOLEAN, Origin::UnknownTest(self.place)),
            (IsUnknown, _) => FALSE,
            _ => return self.refuse("this system function has the wrong number of arguments"),
        })
    }

    fn past(&mut self, value: Operand, enable: Operand, line: usize) -> Result<Operand> {
        if !self.process.is_clocked() && self.context.clock.is_none() {
            return self.refuse("the past needs a clock; put this under `always @(posedge clk)`");
        }
        let name = self.generated_name("past", line);
        let origin = Origin::Known(Label::new(&name, self.graph.width(value)));
        let wire = self.graph.leaf(self.graph.sort(value), origin);
        let clock = self.context.clock.clone();
        self.effects.pasts.push(Past {
            wire,
            name,
            value,
            enable,
            clock,
        });
        Ok(wire)
    }

    /// The same value, on a wire that no race can reach.
    fn shielded(&mut self, value: Operand, line: usize) -> Operand {
        if !self.process.is_clocked() {
            return value;
        }
        let label = Label::new(
            self.generated_name("sampled", line),
            self.graph.width(value),
        );
        let wire = self
            .graph
            .leaf(Sort::word(label.shape.word.count()), Origin::Known(label));
        self.effects.sampled.push((wire, value));
        wire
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
