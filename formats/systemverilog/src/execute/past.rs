//! The sampled value functions (16.9.3).
//!
//! Before the first tick, a variable has the value of its declaration, or else that of its type,
//! and a net is `x` (16.5.1). So in a concurrent assertion, an input has `$changed` at the first tick.
//! Elsewhere, and wherever that value is not certain, the past starts with any value.

use std::mem;
use std::ops::Range;

use vouch_words::{Operand, Sort};

use super::{Executor, Past, Result};
use crate::design::Label;
use crate::graph::{FALSE, Origin, TRUE};
use crate::tree::{Expression, Function, Kind, SignalId, Step, Storage, Unary};

/// The furthest that `$past` looks back.
const MAX_TICKS: usize = 1 << 16;

impl Executor<'_> {
    pub(super) fn sampled_function(
        &mut self,
        function: Function,
        arguments: &[Expression],
        line: usize,
    ) -> Result<Operand> {
        use Function::*;
        let was_sampled = mem::replace(&mut self.context.is_sampled, true);
        let values = self.values(arguments)?;
        self.context.is_sampled = was_sampled;
        let Some((&plain, rest)) = values.split_first() else {
            return self.refuse("this system function has the wrong number of arguments");
        };
        if self.context.is_before_start {
            return Ok(if matches!(function, Past | Sampled) {
                plain
            } else {
                self.graph.unknown(1)
            });
        }
        let now = if was_sampled || function == Past {
            plain
        } else {
            self.shielded(plain, line)
        };
        if function == Sampled {
            return Ok(now);
        }
        let start = self.default_sample(&arguments[0])?;
        if function == Past {
            let ticks = rest
                .first()
                .map_or(Some(1), |&it| self.graph.value(it)?.try_into().ok());
            let Some(ticks @ 0..=MAX_TICKS) = ticks else {
                return self.refuse(format!(
                    "$past looks back a fixed number of cycles, up to {MAX_TICKS}"
                ));
            };
            let enable = rest.get(1).map_or(TRUE, |&gate| self.graph.any(gate));
            return (0..ticks).try_fold(plain, |value, _| self.past(value, enable, start, line));
        }
        let was_unknown = self.was_unknown(&arguments[0], plain, line)?;
        if matches!(function, Stable | Changed) {
            let before = self.past(plain, TRUE, start, line)?;
            let is_same = self.graph.equal(now, before);
            return Ok(self
                .graph
                .and(is_same, !was_unknown)
                .negated_if(function == Changed));
        }
        let [now, plain] = [now, plain].map(|it| self.graph.slice(it, 0, 1));
        let start = start.map(|it| self.graph.slice(it, 0, 1));
        let before = self.past(plain, TRUE, start, line)?;
        let was_other = self
            .graph
            .or(before.negated_if(function == Rose), was_unknown);
        Ok(self.graph.and(now.negated_if(function == Fell), was_other))
    }

    /// The value before the first tick, if that is a constant.
    fn default_sample(&mut self, of: &Expression) -> Result<Option<Operand>> {
        if !self.context.has_default_past || of.has_effects() {
            return Ok(None);
        }
        self.context.is_before_start = true;
        let value = self.value(of);
        self.context.is_before_start = false;
        Ok(Some(value?).filter(|&it| self.graph.is_constant(it)))
    }

    /// The same for some bits of a signal, with an `x` for what is not known.
    pub(super) fn default_bits(&mut self, signal: SignalId, bits: Range<usize>) -> Operand {
        let (declared, ty) = (&self.tree.signals[signal], self.tree.type_of(signal));
        let declaration = self.signals.all[signal].declaration;
        let whole = match declaration.map(|process| &self.tree.processes[process].body.step) {
            _ if declared.is_cut || declared.role.is_some() => self.graph.unknown(ty.width),
            Some(Step::Assign {
                value:
                    Expression {
                        kind: Kind::Constant { digits },
                        ..
                    },
                ..
            }) => self.constant(digits, ty.width),
            None if declared.storage == Storage::Static => self.default_value(signal),
            _ => self.graph.unknown(ty.width),
        };
        self.graph.slice(whole, bits.start, bits.len())
    }

    /// Whether this is the first tick, before which the value was `x`, as it cannot be now.
    fn was_unknown(&mut self, of: &Expression, value: Operand, line: usize) -> Result<Operand> {
        if !self.context.has_default_past || !self.starts_unknown(of) {
            return Ok(FALSE);
        }
        let is_first = self.past(FALSE, TRUE, Some(TRUE), line)?;
        let is_known = self.graph.choice(self.generated_name("known", line));
        self.graph.known_tests.push((is_known, value));
        Ok(self.graph.and(is_first, is_known))
    }

    /// Whether all its bits are plainly `x` before the first tick.
    fn starts_unknown(&self, of: &Expression) -> bool {
        match &of.kind {
            &Kind::Signal { signal } => {
                let wired = &self.signals.all[signal];
                self.tree[of.ty].is_four_state && wired.declaration.is_none() && !wired.is_temporary
            }
            Kind::Select { value, .. } | Kind::Member { value, .. } => {
                self.tree[of.ty].is_four_state && self.starts_unknown(value)
            }
            Kind::Unary {
                op: Unary::BitwiseNot | Unary::LogicalNot,
                operand,
            } => self.starts_unknown(operand),
            Kind::Concat { parts } => parts.iter().all(|part| self.starts_unknown(part)),
            _ => false,
        }
    }

    fn past(
        &mut self,
        value: Operand,
        enable: Operand,
        start: Option<Operand>,
        line: usize,
    ) -> Result<Operand> {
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
            start,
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
}
