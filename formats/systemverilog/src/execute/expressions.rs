//! Expressions (clause 11).

use vouch_words::Operand;

use super::{Executor, Layer, Result};
use crate::graph::{FALSE, TRUE};
use crate::tree::{Constant, Expression, Kind};

impl Executor<'_> {
    pub(super) fn value(&mut self, of: &Expression) -> Result<Operand> {
        let width = self.tree[of.ty].width;
        Ok(match &of.kind {
            Kind::Constant { digits } => self.constant(digits, width),
            Kind::Signal { .. } | Kind::Select { .. } | Kind::Member { .. } => {
                self.bits(of, 0..width)?
            }
            Kind::Convert { operand, is_signed } => {
                let operand = self.value(operand)?;
                self.graph.resize(operand, width, *is_signed)
            }
            Kind::Unary { op, operand } => {
                let operand = self.value(operand)?;
                self.unary(*op, operand)
            }
            Kind::Binary { op, left, right } => {
                let value = self.binary(*op, left, right)?;
                self.graph.resize(value, width, false)
            }
            Kind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.truth(condition)?;
                self.either(condition, [then, otherwise], |this, holds| {
                    this.value(if holds { then } else { otherwise })
                })?
            }
            Kind::Concat { parts } => {
                let parts = self.values(parts)?;
                self.graph.concat(&parts)
            }
            Kind::Replicate { operand } => {
                let operand = self.value(operand)?;
                self.replicate(operand, width)
            }
            Kind::Reverse { operand, block } => {
                // Blocks are cut from the right, and laid out from the left (11.4.14.2).
                let operand = self.value(operand)?;
                let cut = |lowest: usize| {
                    self.graph
                        .slice(operand, lowest, (width - lowest).min(*block))
                };
                let blocks: Vec<_> = (0..width).step_by(*block).map(cut).collect();
                self.graph.concat(&blocks)
            }
            Kind::Inside {
                value,
                items,
                matching,
            } => {
                let (subject, is_signed) = (self.four_state(value)?, self.tree[value.ty].is_signed);
                self.matches_any(*matching, subject, is_signed, items)?
            }
            Kind::Assign {
                target,
                value,
                gives_old,
            } => {
                let old = gives_old.then(|| self.value(target)).transpose()?;
                let new = self.value(value)?;
                self.assign(target, new, Layer::Blocking)?;
                old.unwrap_or(new)
            }
            Kind::Call {
                subroutine,
                inputs,
                outputs,
            } => self.call(*subroutine, inputs, outputs)?,
            Kind::System {
                function,
                arguments,
                line,
            } => self.system(*function, arguments, width, *line)?,
            Kind::Clocked { clock, operand } => self.on_clock(clock, operand)?,
            Kind::Captured { operand } => self.captured(operand)?,
            Kind::Future { clock, operand } => self.future(clock, operand)?,
            Kind::EndPoint { sequence, sampling } => self.end_point(sequence, sampling)?,
            Kind::Unsupported { cause } => return self.refuse(cause),
        })
    }

    pub(super) fn values<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expression>,
    ) -> Result<Vec<Operand>> {
        all.into_iter().map(|each| self.value(each)).collect()
    }

    /// Each `x` and `z` is free, anew each time that it is evaluated.
    pub(super) fn constant(&mut self, digits: &Constant, width: usize) -> Operand {
        let ones = self.graph.constant(digits.ones.clone(), width);
        let unknown = self.graph.constant(&digits.x | &digits.z, width);
        self.graph.unknown_under(unknown, ones)
    }

    /// Whether it is not 0.
    pub(super) fn truth(&mut self, of: &Expression) -> Result<Operand> {
        let value = self.value(of)?;
        Ok(self.graph.any(value))
    }

    pub(super) fn replicate(&mut self, once: Operand, width: usize) -> Operand {
        match self.graph.width(once) {
            1 => self.graph.resize(once, width, true),
            own => self.graph.concat(&vec![once; width / own]),
        }
    }

    /// The value of one of two arms, which evaluate `operands`. Only that arm has effects (11.3.5).
    pub(super) fn either<const N: usize>(
        &mut self,
        condition: Operand,
        operands: [&Expression; N],
        mut arm: impl FnMut(&mut Self, bool) -> Result<Operand>,
    ) -> Result<Operand> {
        let arms = match condition {
            TRUE | FALSE => return arm(self, condition == TRUE),
            _ if operands.iter().any(|it| it.has_effects()) => self.fork(condition, arm)?,
            _ => [Some(arm(self, true)?), Some(arm(self, false)?)],
        };
        Ok(match arms {
            [Some(then), Some(otherwise)] => self.graph.ite(condition, then, otherwise),
            [then, otherwise] => then.or(otherwise).expect("a fork runs an arm"),
        })
    }
}
