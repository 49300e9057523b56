//! Which part of an object each item of an initialiser is for. clang shows the list as it is
//! written, with its designators and without the braces that were left out.

use clang::{Entity, EntityKind, TypeKind};
use rustc_hash::FxHashMap;

use super::{Builder, Built, name, span};
use crate::tree::{Expression, Initialiser, List, Part};
use crate::types::{Length, Member, Type};

/// An array, struct or union, and the index of its next part.
struct Level {
    whole: Member,
    next: u64,
}

struct Filling {
    parts: Vec<(Member, Part)>,
    /// Nothing has been written from this byte on.
    end: u64,
    /// The member that each union, by offset and type, was last given.
    unions: FxHashMap<(u64, Type), u64>,
}

/// The literal, if that is all there is.
fn as_string(mut entity: Entity) -> Option<Entity> {
    while let (EntityKind::ParenExpr | EntityKind::UnexposedExpr, &[inner]) =
        (entity.get_kind(), &entity.get_children()[..])
    {
        entity = inner;
    }
    (entity.get_kind() == EntityKind::StringLiteral).then_some(entity)
}

impl<'tu> Builder<'tu> {
    pub(super) fn initialiser(&mut self, ty: Type, entity: Entity<'tu>) -> Built<Initialiser> {
        let is_list = entity.get_kind() == EntityKind::InitListExpr;
        if !is_list && !matches!(ty, Type::Array(_)) {
            return self.item_value(entity).map(Initialiser::Value);
        }
        let mut filling = Filling {
            parts: Vec::new(),
            end: 0,
            unions: FxHashMap::default(),
        };
        match is_list {
            true => self.list(&mut filling, Member::at(ty, 0), entity)?,
            false => self.list_of(&mut filling, Member::at(ty, 0), &[entity])?,
        }
        if ty.is_scalar()
            && let Some((_, Part::Value(value))) = filling.parts.pop()
        {
            return Ok(Initialiser::Value(value));
        }
        Ok(Initialiser::List(List {
            id: self.new_id(span(entity).start)?,
            size: filling.end.max(self.tree.types.fixed_size(ty).unwrap_or(0)),
            parts: filling.parts,
        }))
    }

    fn item_value(&mut self, entity: Entity<'tu>) -> Built<Expression> {
        match self.is_static {
            true => self.constant(entity),
            false => self.value(entity),
        }
    }

    fn list(&mut self, filling: &mut Filling, whole: Member, list: Entity<'tu>) -> Built {
        self.list_of(filling, whole, &list.get_children())
    }

    fn list_of(&mut self, filling: &mut Filling, whole: Member, items: &[Entity<'tu>]) -> Built {
        self.clear(filling, whole);
        if let (true, Some(&first)) = (whole.ty.is_scalar(), items.first()) {
            return match first.get_kind() {
                EntityKind::InitListExpr => self.list(filling, whole, first),
                _ => self
                    .item_value(first)
                    .map(|value| self.put(filling, whole, Part::Value(value))),
            };
        } else if let &[item] = items
            && self.put_string(filling, whole, item)?
        {
            return Ok(());
        }
        let mut levels = vec![Level { whole, next: 0 }];
        items
            .iter()
            .try_for_each(|&item| self.item(filling, &mut levels, item))
    }

    fn item(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        mut item: Entity<'tu>,
    ) -> Built {
        let mut copies = 0;
        let is_designated = item.get_kind() == EntityKind::UnexposedExpr
            && item
                .get_type()
                .is_some_and(|it| it.get_kind() == TypeKind::Void);
        if is_designated {
            let mut designators = item.get_children();
            item = designators.pop().unwrap_or(item);
            levels.truncate(1);
            copies = self.designate(filling, levels, &designators)?;
        }
        while self.next_part(&levels[levels.len() - 1]).is_none() {
            if levels.len() == 1 {
                // A compiler drops what is too much.
                return Ok(());
            }
            levels.pop();
        }
        let depth = levels.len();
        let first = self.initialise_next(filling, levels, item)?;
        if copies > 0 && (levels.len() > depth || copies > 1 << 20) {
            return self.unexpected(item);
        }
        for _ in 0..copies {
            self.new_id(span(item).start)?;
            let copy = self.take(filling, levels, item)?;
            self.put(filling, copy, Part::Copy(first.offset));
        }
        Ok(())
    }

    /// Moves to the part, and gives the number of those after it that a range includes.
    fn designate(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        designators: &[Entity<'tu>],
    ) -> Built<u64> {
        let (mut rest, mut copies, mut is_first) = (designators.iter(), 0, true);
        while let Some(&designator) = rest.next() {
            let member = (!designator.is_expression()).then(|| name(designator));
            if member
                .as_ref()
                .is_some_and(|it| it.is_empty() || it.contains('('))
            {
                continue;
            } else if copies > 0 {
                return self.refuse(
                    span(designator).start,
                    "a range is only supported as the last designator",
                );
            } else if !std::mem::take(&mut is_first) {
                self.descend(filling, levels, designator)?;
            }
            let next = match member {
                Some(name) => self.find_member(filling, levels, &name, designator)?,
                None => self.index(designator)?,
            };
            levels.last_mut().expect("the whole is a level").next = next;
            if designator.is_expression() && self.after(span(designator).end).starts_with("...") {
                let last = rest.next().map_or(Ok(next), |&it| self.index(it))?;
                copies = last.saturating_sub(next);
            }
        }
        Ok(copies)
    }

    /// Goes into the unnamed structs that have it inside.
    fn find_member(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        name: &str,
        at: Entity<'tu>,
    ) -> Built<u64> {
        loop {
            let level = levels.last_mut().expect("the whole is a level");
            let layout = self.tree.types.layout(level.whole.ty);
            let Some((layout, &index)) = layout.and_then(|it| Some((it, it.names.get(name)?)))
            else {
                return self.unexpected(at);
            };
            level.next = index as u64;
            if layout.members[index].is_named {
                return Ok(level.next);
            }
            self.descend(filling, levels, at)?;
        }
    }

    /// Goes into the next part as deeply as the item calls for, and gives what it has set.
    fn initialise_next(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        item: Entity<'tu>,
    ) -> Built<Member> {
        let mut target = self.take(filling, levels, item)?;
        if item.get_kind() == EntityKind::InitListExpr {
            return self.list(filling, target, item).map(|()| target);
        }
        let ty = self.type_of(item)?;
        while !target.ty.is_scalar() && (target.ty != ty || matches!(ty, Type::Array(_))) {
            if self.put_string(filling, target, item)? {
                return Ok(target);
            }
            levels.push(Level {
                whole: target,
                next: 0,
            });
            target = self.take(filling, levels, item)?;
        }
        let value = self.item_value(item)?;
        self.put(filling, target, Part::Value(value));
        Ok(target)
    }

    fn next_part(&self, level: &Level) -> Option<Member> {
        let types = &self.tree.types;
        let mut next = match types.as_array(level.whole.ty) {
            Some(array) => {
                let size = types.fixed_size(array.element)?;
                let length = match array.length {
                    Length::Fixed(length) => length,
                    _ => types.max_size() / size.max(1),
                };
                (level.next < length).then(|| Member::at(array.element, level.next * size))?
            }
            None => {
                *(types.layout(level.whole.ty)?.members).get(usize::try_from(level.next).ok()?)?
            }
        };
        next.offset += level.whole.offset;
        Some(next)
    }

    fn take(
        &mut self,
        filling: &mut Filling,
        levels: &mut [Level],
        item: Entity<'tu>,
    ) -> Built<Member> {
        let level = levels.last_mut().expect("the whole is a level");
        let Some(next) = self.next_part(level) else {
            return self.refuse(span(item).start, "the initialiser is outside the object");
        };
        let Level { whole, next: index } = *level;
        level.next += 1;
        if self
            .tree
            .types
            .layout(whole.ty)
            .is_some_and(|it| it.is_union)
        {
            level.next = u64::MAX;
            let before = filling.unions.insert((whole.offset, whole.ty), index);
            if before.is_some_and(|before| before != index) {
                self.clear(filling, whole);
            }
        }
        Ok(next)
    }

    fn descend(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        at: Entity<'tu>,
    ) -> Built {
        let whole = self.take(filling, levels, at)?;
        levels.push(Level { whole, next: 0 });
        Ok(())
    }

    fn clear(&self, filling: &mut Filling, target: Member) {
        if target.offset < filling.end
            && target.bits.is_none()
            && self.tree.types.fixed_size(target.ty).is_some()
        {
            filling.parts.push((target, Part::Zero));
        }
    }

    fn put(&self, filling: &mut Filling, target: Member, part: Part) {
        let size = match (&part, target.bits) {
            (_, Some(bits)) => (bits.low + bits.width).div_ceil(8).into(),
            (Part::Bytes(bytes), _) => self
                .tree
                .types
                .fixed_size(target.ty)
                .unwrap_or(bytes.len() as u64),
            _ => self.tree.types.fixed_size(target.ty).unwrap_or(0),
        };
        filling.end = filling.end.max(target.offset + size);
        filling.parts.push((target, part));
    }

    /// Whether the item is a literal that fills the array.
    fn put_string(
        &mut self,
        filling: &mut Filling,
        target: Member,
        item: Entity<'tu>,
    ) -> Built<bool> {
        let element = self
            .tree
            .types
            .as_array(target.ty)
            .map(|array| array.element);
        let (Some(Type::Integer(_)), Some(literal)) = (element, as_string(item)) else {
            return Ok(false);
        };
        let (own, types) = (self.type_of(literal)?, &self.tree.types);
        if types.size(types.innermost(own)) != types.size(types.innermost(target.ty)) {
            return Ok(false);
        }
        let mut bytes = self.string(literal)?;
        bytes.truncate(
            self.tree
                .types
                .fixed_size(target.ty)
                .map_or(usize::MAX, |it| it as usize),
        );
        self.clear(filling, target);
        self.put(filling, target, Part::Bytes(bytes));
        Ok(true)
    }
}
