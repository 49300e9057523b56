//! CBMC's predicates on memory. `include/prelude.h` declares them, and has the rest of its builtins.

use vouch_programs::{Operator, TermId};

use super::calls::Call;
use super::{Lowered, Lowering, Typed};
use crate::tree::LIBRARY;
use crate::types::Type;

impl Lowering<'_> {
    /// `None` if it is no such function, or has other arguments.
    pub(super) fn cbmc_builtin(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let name = name.trim_start_matches("__CPROVER_");
        if name.starts_with("uninterpreted_") {
            return self.uninterpreted(name, call);
        }
        let (Some(first), rest) = (
            call.arguments.first().filter(|it| it.ty.is_pointer()),
            call.arguments.get(1..),
        ) else {
            return Ok(None);
        };
        let (pointer, word) = (first.term, self.types.word(false));
        for argument in call
            .arguments
            .iter()
            .filter(|it| it.ty.is_pointer() && name != "is_fresh")
        {
            self.refuse_stray(argument.term);
        }
        self.facts.measures_objects |= matches!(
            name,
            "r_ok"
                | "w_ok"
                | "DYNAMIC_OBJECT"
                | "OBJECT_SIZE"
                | "POINTER_OFFSET"
                | "POINTER_OBJECT"
                | "havoc_object"
        );
        let (ty, term) = match (name, rest.unwrap_or_default()) {
            ("r_ok" | "w_ok", &[length]) => {
                let length = self.as_word(length).0;
                let is_valid = self.is_valid(pointer, length);
                let is_allowed = if name == "w_ok" {
                    self.is_writable(pointer)
                } else {
                    self.boolean(true)
                };
                (Type::Bool, self.and(is_valid, is_allowed))
            }
            ("is_fresh", &[length]) => {
                let length = self.as_word(length).0;
                (Type::Bool, self.is_fresh(pointer, length))
            }
            ("pointer_in_range", &[within, last]) => {
                let [first, own, end] = [pointer, within.term, last.term].map(|it| self.offset(it));
                let parts = [
                    self.same_object(pointer, within.term),
                    self.same_object(pointer, last.term),
                    self.at_most(first, own),
                ];
                let is_before = self.at_most(own, end);
                (
                    Type::Bool,
                    parts
                        .into_iter()
                        .fold(is_before, |all, it| self.and(all, it)),
                )
            }
            ("same_object", [other]) if other.ty.is_pointer() => {
                (Type::Bool, self.same_object(pointer, other.term))
            }
            ("DYNAMIC_OBJECT", []) => (Type::Bool, self.of_object(Operator::IsOnHeap, pointer)),
            ("LIVE_OBJECT", []) => (Type::Bool, self.of_object(Operator::IsLive, pointer)),
            ("OBJECT_SIZE" | "assigned_size", []) => {
                (word, self.of_object(Operator::Size, pointer))
            }
            ("POINTER_OFFSET" | "assigned_offset", []) => (word, self.offset(pointer)),
            // The object's address stands for its number.
            ("POINTER_OBJECT", []) => (word, self.start_of(pointer)),
            ("havoc_object", []) => {
                let (start, size) = (
                    self.start_of(pointer),
                    self.of_object(Operator::Size, pointer),
                );
                return self.havoc_bytes(start, size);
            }
            ("havoc_slice", &[length]) => {
                let length = self.as_word(length).0;
                return self.havoc_bytes(pointer, length);
            }
            _ => return Ok(None),
        };
        Ok(Some(Typed::new(ty, term)))
    }

    /// Equal arguments give equal results. The model takes two, each a pointer or a word.
    fn uninterpreted(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let (pointer, word) = (self.types.pointer_to(Type::Void), self.types.word(false));
        let fits = |it: &Typed| {
            it.ty.is_pointer()
                || it.ty.is_integer() && self.types.fixed_size(it.ty) <= self.types.fixed_size(word)
        };
        if call.arguments.len() > 2 || !call.arguments.iter().all(fits) || !call.result.is_integer()
        {
            return Ok(None);
        }
        let mut all = vec![Typed::new(pointer, self.static_object(name, None))];
        for index in 0..2 {
            let argument = call
                .arguments
                .get(index)
                .copied()
                .unwrap_or_else(|| self.zero(pointer));
            all.push(Typed::new(pointer, self.as_pointer(argument)));
        }
        self.call_definition(&format!("{LIBRARY}__vouch_uninterpreted"), &all, true)
            .map(Some)
    }

    fn start_of(&mut self, pointer: TermId) -> TermId {
        let (base, _) = self.base(pointer);
        let (zero, offset) = (self.word(0), self.offset(base));
        let back = self.subtract(zero, offset);
        self.advance(base, back)
    }

    fn havoc_bytes(&mut self, pointer: TermId, length: TermId) -> Lowered<Option<Typed>> {
        let (is_valid, is_empty) = (self.is_valid(pointer, length), self.equals_zero(length));
        self.guard_bytes(is_valid, Some((pointer, length)), is_empty);
        self.forget_types(pointer, length);
        self.make_arbitrary(pointer, length, false);
        Ok(Some(self.zero(Type::Void)))
    }
}
