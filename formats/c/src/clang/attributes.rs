//! The GNU attributes that change what a program does. clang has applied those that change layouts.

use clang::{Entity, EntityKind, EntityVisitResult};

use super::{Builder, anchor, span};
use crate::tree::Origin;

/// These change a program without being reached.
const REFUSED: [&str; 7] = [
    "constructor",
    "destructor",
    "weakref",
    "ifunc",
    "scalar_storage_order",
    "ms_struct",
    "transparent_union",
];
/// The most that an attribute is taken to align to, where it does not give a plain number.
const DEFAULT_ALIGN: u64 = 16;

impl<'tu> Builder<'tu> {
    /// Each name, with what stands in its brackets.
    fn attributes(&self, entity: Entity<'tu>) -> Vec<(&str, &str)> {
        let mut all = Vec::new();
        if entity.has_attributes() {
            // They come before the other children.
            entity.visit_children(|child, _| {
                if !child.is_attribute() {
                    return EntityVisitResult::Break;
                }
                let start = span(child).start;
                let name = self.word(start);
                let rest = self.after(start + name.len()).strip_prefix('(');
                let inside = rest.and_then(|rest| rest.split(')').next());
                all.push((name.trim_matches('_'), inside.unwrap_or_default().trim()));
                EntityVisitResult::Continue
            });
        }
        all
    }

    pub(super) fn attribute(&self, entity: Entity<'tu>, name: &str) -> Option<&str> {
        let mut all = self.attributes(entity).into_iter();
        all.find(|it| it.0 == name).map(|it| it.1)
    }

    pub(super) fn refuse_attributes(&mut self, entity: Entity<'tu>) {
        let (unit, offset) = (self.unit, anchor(entity));
        let runs = |section: &str| {
            ["init_array", "fini_array", "ctors", "dtors"]
                .iter()
                .any(|it| section.contains(it))
        };
        let mut all = self.attributes(entity).into_iter();
        let refused = all.find(|it| REFUSED.contains(&it.0) || it.0 == "section" && runs(it.1));
        if let Some(reason) = refused.map(|it| format!("the attribute {}", it.0))
            && !self.text().is_in_system_header(offset)
        {
            self.tree.refusals.push((Origin { unit, offset }, reason));
        }
    }

    /// The name that `asm("name")` gives a declaration for the linker.
    pub(super) fn link_name(&self, entity: Entity<'tu>) -> Option<String> {
        let first = entity.has_attributes().then(|| entity.get_children())?;
        let label = first
            .iter()
            .find(|it| it.get_kind() == EntityKind::AsmLabelAttr)?;
        // glibc's choose among variants that have one model.
        label
            .get_name()
            .filter(|_| !self.text().is_in_system_header(span(*label).start))
    }

    pub(super) fn alignment(&self, variable: Entity<'tu>) -> u64 {
        let natural = variable.get_type().and_then(|ty| {
            let mut levels = std::iter::successors(Some(ty), |it| it.get_element_type());
            levels.find_map(|it| it.get_alignof().ok())
        });
        let all = self.attributes(variable).into_iter();
        let asked = all.filter(|it| matches!(it.0, "aligned" | "Alignas" | "alignas"));
        let asked = asked.map(|it| {
            it.1.trim_matches(|it| "(uUlL ".contains(it))
                .parse()
                .unwrap_or(DEFAULT_ALIGN)
        });
        asked.fold(natural.unwrap_or(1) as u64, u64::max)
    }

    /// clang makes GNU's attribute a part of the type.
    pub(super) fn is_no_return(&self, function: Entity<'tu>) -> bool {
        let spelling = function.get_type().map(|it| it.get_display_name());
        self.attribute(function, "Noreturn").is_some()
            || spelling.is_some_and(|it| it.ends_with("((noreturn))"))
    }

    /// The indices of a function's arguments that must not be null, if they are pointers.
    pub(super) fn non_null(&self, function: Entity<'tu>) -> Vec<usize> {
        let parameters = function.get_arguments().unwrap_or_default();
        let has_own = |index: &usize| self.attribute(parameters[*index], "nonnull").is_some();
        let mut indices = Vec::from_iter((0..parameters.len()).filter(has_own));
        for (_, list) in self
            .attributes(function)
            .into_iter()
            .filter(|it| it.0 == "nonnull")
        {
            let listed = list
                .split(',')
                .filter_map(|it| it.trim().parse::<usize>().ok()?.checked_sub(1));
            indices.extend(listed.chain((0..parameters.len()).filter(|_| list.is_empty())));
        }
        indices
    }
}
