//! Which part of an object an initialiser is for.

use lang_c::ast::Designator;

use super::initialisers::Filling;
use super::{Lowered, Lowering};
use crate::layout::Member;
use crate::types::{Length, Type};

/// An array, struct or union, and the index of its next part.
pub struct Level {
    pub whole: Member,
    pub next: u64,
}

pub fn part(ty: Type, offset: u64) -> Member {
    Member {
        ty,
        offset,
        bits: None,
        is_named: true,
    }
}

impl Lowering<'_> {
    /// Moves to the part, and gives the number of those after it that a range includes.
    pub(super) fn designate(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        designator: &Designator,
    ) -> Lowered<u64> {
        let ends = match designator {
            Designator::Index(index) => [self.constant_integer(index)?; 2],
            Designator::Range(range) => [
                self.constant_integer(&range.node.from)?,
                self.constant_integer(&range.node.to)?,
            ],
            Designator::Member(name) => loop {
                let level = levels.last_mut().expect("the whole is a level");
                let layout = self.types.layout(level.whole.ty);
                let Some((layout, &index)) =
                    layout.and_then(|it| Some((it, it.names.get(&name.node.name)?)))
                else {
                    return self.invalid(format!("there is no member named {}", name.node.name));
                };
                level.next = index as u64;
                if layout.members[index].is_named {
                    return Ok(0);
                }
                self.descend(filling, levels)?;
            },
        };
        let level = levels.last_mut().expect("the whole is a level");
        match (ends.map(u64::try_from), level.whole.ty) {
            ([Ok(first), Ok(last)], Type::Array(_)) if first <= last => {
                level.next = first;
                Ok(last - first)
            }
            _ => self.invalid("the designator is outside the object"),
        }
    }

    pub(super) fn next_part(&self, level: &Level) -> Option<Member> {
        let mut next = match self.types.as_array(level.whole.ty) {
            Some(array) => {
                let Length::Fixed(size) = self.types.size(array.element) else {
                    return None;
                };
                let length = match array.length {
                    Length::Fixed(length) => length,
                    _ => self.types.max_size() / size.max(1),
                };
                (level.next < length).then(|| part(array.element, level.next * size))?
            }
            None => *(self.types.layout(level.whole.ty)?.members)
                .get(usize::try_from(level.next).ok()?)?,
        };
        next.offset += level.whole.offset;
        Some(next)
    }

    pub(super) fn take(&mut self, filling: &mut Filling, levels: &mut [Level]) -> Lowered<Member> {
        let level = levels.last_mut().expect("the whole is a level");
        let Some(next) = self.next_part(level) else {
            return self.invalid("the initialiser is outside the object");
        };
        if self.types.size(next.ty) == Length::Unknown {
            return self.invalid("an initialiser for a flexible array member is not supported");
        }
        let Level { whole, next: index } = *level;
        level.next += 1;
        if matches!(whole.ty, Type::Record(record) if self.types.records[record].is_union) {
            level.next = u64::MAX;
            let before = filling.unions.insert((whole.offset, whole.ty), index);
            if before.is_some_and(|before| before != index) {
                self.clear(filling, whole)?;
            }
        }
        Ok(next)
    }

    pub(super) fn descend(&mut self, filling: &mut Filling, levels: &mut Vec<Level>) -> Lowered {
        let whole = self.take(filling, levels)?;
        levels.push(Level { whole, next: 0 });
        Ok(())
    }
}
