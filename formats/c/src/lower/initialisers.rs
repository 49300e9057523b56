//! Giving an object its first value.

use vouch_programs::{Role, Statement, TermId};

use super::{Lowered, Lowering};
use crate::tree::{Initialiser, List, Part};
use crate::types::{Member, Type};

impl<'a> Lowering<'a> {
    pub(super) fn initialise(
        &mut self,
        pointer: TermId,
        ty: Type,
        initialiser: &'a Initialiser,
        role: Role,
    ) -> Lowered {
        match initialiser {
            Initialiser::Value(expression) => {
                let value = self.value(expression)?;
                let value = self.convert(value, ty)?;
                self.write(pointer, value, None, role)
            }
            Initialiser::List(list) => {
                let (written, fragment) = self.aside(|this| {
                    this.in_any_order(list.id, |this| this.write_parts(pointer, list, &role))
                })?;
                if self.frame.is_code && written != list.size {
                    let (byte, length) = (self.number(8, 0), self.word(list.size));
                    self.fill(pointer, byte, length, role);
                }
                self.splice(fragment);
                Ok(())
            }
        }
    }

    /// Gives how many different bytes it has written, at least.
    fn write_parts(&mut self, start: TermId, list: &'a List, role: &Role) -> Lowered<u64> {
        // Nothing has been written from bit `end` on.
        let (mut end, mut written) = (0, 0);
        let mut is_told = false;
        for (target, part) in &list.parts {
            self.check_size()?;
            let (pointer, (first, last)) = (
                self.advance_by(start, target.offset),
                self.bit_range(*target),
            );
            let length = self.word((last - first) / 8);
            match part {
                Part::Value(expression) => {
                    let value = self.value(expression)?;
                    let value = self.convert(value, target.ty)?;
                    if first >= end && target.ty.is_scalar() && self.is_zero(value.term) {
                        continue;
                    } else if first >= end && target.bits.is_none() {
                        written += (last - first) / 8;
                    }
                    // An error path would have a line for each constant of a table.
                    let is_constant = self.as_constant(value.term).is_some();
                    let role = if is_constant && is_told {
                        Role::Hidden
                    } else {
                        role.clone()
                    };
                    is_told = true;
                    self.located(expression.span, |this| {
                        this.write(pointer, value, target.bits, role)
                    })?;
                }
                Part::Bytes(bytes) => self.write_bytes(pointer, bytes, role)?,
                Part::Zero if first >= end => continue,
                Part::Zero => {
                    let byte = self.number(8, 0);
                    self.hide(Statement::Fill {
                        pointer,
                        byte,
                        length,
                    });
                }
                Part::Copy(offset) => {
                    let from = self.advance_by(start, *offset);
                    self.copy(pointer, from, length, role.clone());
                }
            }
            end = end.max(last);
        }
        Ok(written)
    }

    fn bit_range(&self, target: Member) -> (u64, u64) {
        let start = 8 * target.offset + target.bits.map_or(0, |bits| bits.low.into());
        let size = 8 * self.types.fixed_size(target.ty).unwrap_or(0);
        (
            start,
            start + target.bits.map_or(size, |bits| bits.width.into()),
        )
    }
}
