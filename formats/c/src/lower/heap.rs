//! Allocation, and the functions on blocks of bytes.

use std::mem;

use vouch_programs::{Operator, Role, Statement, TermId, VariableId, Violation};

use super::calls::Call;
use super::{Lowered, Lowering, START, Typed};
use crate::types::{Integer, Type};

impl Lowering<'_> {
    pub(super) fn memory_function(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let (pointer, size) = (
            self.types.pointer_to(Type::Void),
            Type::Integer(self.types.word(false)),
        );
        let parameters = match name {
            "malloc" | "alloca" => &[size][..],
            "calloc" => &[size, size],
            "realloc" => &[pointer, size],
            "free" => &[pointer],
            "memcpy" | "memmove" => &[pointer, pointer, size],
            "memset" => &[pointer, Type::Integer(Integer::CHAR), size],
            _ => return Ok(None),
        };
        if parameters.len() != call.arguments.len() {
            return Ok(None);
        }
        let mut terms = Vec::new();
        for (&argument, &ty) in call.arguments.iter().zip(parameters) {
            let argument = self.convert(argument, ty)?;
            terms.push(self.plain(argument));
        }
        let role = call.role.clone();
        let mut result = Typed {
            ty: pointer,
            term: terms[0],
        };
        match (name, &terms[..]) {
            ("malloc", &[size]) => result.term = self.allocate(size, true, false, role),
            ("alloca", &[size]) => result.term = self.alloca(size, role),
            ("calloc", &[count, size]) => {
                let fits = self.product_fits(count, size);
                self.require(fits, "calloc of more bytes than size_t can count");
                let size = self.multiply(count, size);
                result.term = self.allocate(size, true, true, role);
            }
            ("realloc", &[old, size]) => result.term = self.reallocate(old, size, role),
            ("free", &[block]) => {
                self.guard_free(block);
                self.emit(Statement::Release(block), role);
                result = self.zero(Type::Void);
            }
            _ => {
                if call.is_used {
                    result = self.hold(result)?;
                }
                self.change_bytes(name, [terms[0], terms[1], terms[2]], role);
            }
        }
        Ok(Some(result))
    }

    fn allocate(&mut self, size: TermId, on_heap: bool, zeroed: bool, role: Role) -> TermId {
        let pointer = self.allocate_into(size, on_heap, zeroed, role);
        self.read_variable(pointer)
    }

    fn allocate_into(
        &mut self,
        size: TermId,
        on_heap: bool,
        zeroed: bool,
        role: Role,
    ) -> VariableId {
        self.facts.uses_heap |= on_heap;
        let ty = self.types.pointer_to(Type::Void);
        let pointer = self.temporary(ty, self.types.sort(ty));
        self.emit(
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            },
            role,
        );
        pointer
    }

    fn guard_free(&mut self, block: TermId) {
        let [is_live, is_on_heap] =
            [Operator::IsLive, Operator::IsOnHeap].map(|it| self.of_object(it, block));
        let offset = self.offset(block);
        let (is_block, is_start) = (self.and(is_live, is_on_heap), self.equals_zero(offset));
        let (is_null, is_owned) = (self.equals_zero(block), self.and(is_block, is_start));
        let is_valid = self.or(is_null, is_owned);
        self.guard(is_valid, Violation::InvalidFree, "an invalid free");
    }

    /// It always moves the block. As in glibc, a size of 0 frees it and gives null.
    fn reallocate(&mut self, old: TermId, size: TermId, role: Role) -> TermId {
        self.guard_free(old);
        let (is_null, is_empty) = (self.equals_zero(old), self.equals_zero(size));
        let (has_bytes, end) = (self.not(is_empty), self.location());
        let allocates = self.or(has_bytes, is_null);
        let [moves, frees] = self.fork(allocates, None);
        self.cursor = moves;
        let variable = self.allocate_into(size, true, false, role.clone());
        let new = self.read_variable(variable);
        let old_size = self.of_object(Operator::Size, old);
        let shrinks = self.below(size, old_size);
        let length = self.choose(shrinks, size, old_size);
        self.hide(Statement::Copy {
            to: new,
            from: old,
            length,
        });
        self.link(end);
        let null = self.null();
        self.edge(frees, Statement::Assign(variable, null), role, end);
        self.hide(Statement::Release(old));
        new
    }

    /// The block lives until its function returns.
    fn alloca(&mut self, size: TermId, role: Role) -> TermId {
        let block = self.allocate(size, false, false, role);
        if self.frame.procedure == START && !self.tracks_leaks() {
            return block;
        }
        let ty = self.types.pointer_to(Type::Void);
        let (keeper, may_repeat) = (
            self.hidden_variable(ty),
            self.frame.open_loops + self.frame.labels_passed > 0,
        );
        self.frame.allocas.push((keeper, may_repeat));
        let mut kept = block;
        if may_repeat {
            // Each link of a list holds the next link and a block.
            let word = u64::from(self.program.pointer_bits / 8);
            let (size, next) = (self.word(2 * word), self.read_variable(keeper));
            kept = self.allocate(size, false, false, Role::Hidden);
            for (offset, value) in [(0, next), (word, block)] {
                let pointer = self.advance_by(kept, offset);
                self.hide(Statement::Store { pointer, value });
            }
        }
        self.hide(Statement::Assign(keeper, kept));
        block
    }

    pub(super) fn release_allocas(&mut self) {
        let ty = self.types.pointer_to(Type::Void);
        let load = Operator::Load(self.types.sort(ty));
        for (keeper, is_list) in mem::take(&mut self.frame.allocas) {
            let kept = self.read_variable(keeper);
            if !is_list {
                self.hide(Statement::Release(kept));
                continue;
            }
            let (head, is_empty) = (self.location(), self.equals_zero(kept));
            self.name_location(head, "$alloca");
            self.link(head);
            let [done, more] = self.fork(is_empty, None);
            self.cursor = more;
            let second = self.advance_by(kept, (self.program.pointer_bits / 8).into());
            let [next, block] = [kept, second].map(|pointer| self.apply(load, &[pointer]));
            self.hide(Statement::Release(block));
            self.hide(Statement::Release(kept));
            self.hide(Statement::Assign(keeper, next));
            self.link(head);
            self.cursor = done;
        }
    }

    /// `memset`, `memcpy` or `memmove`. With a length of 0, any pointers will do.
    fn change_bytes(&mut self, name: &str, [to, source, length]: [TermId; 3], role: Role) {
        let mut is_valid = self.is_valid(to, length);
        if name != "memset" {
            let is_readable = self.is_valid(source, length);
            is_valid = self.and(is_valid, is_readable);
        }
        let (is_valid, is_empty) = (self.and_writable(is_valid, to), self.equals_zero(length));
        let is_valid = self.or(is_empty, is_valid);
        self.guard_access(is_valid);
        if name == "memset" {
            return self.emit(
                Statement::Fill {
                    pointer: to,
                    byte: source,
                    length,
                },
                role,
            );
        } else if name == "memcpy" {
            let [a, b] = [to, source].map(|pointer| self.offset(pointer));
            let mut overlaps = self.same_object(to, source);
            for (start, other) in [(a, b), (b, a)] {
                let end = self.add(start, length);
                let reaches = self.below(other, end);
                overlaps = self.and(overlaps, reaches);
            }
            let is_apart = self.not(overlaps);
            self.require(
                is_apart,
                "undefined behaviour: memcpy between bytes that overlap",
            );
        }
        self.emit(
            Statement::Copy {
                to,
                from: source,
                length,
            },
            role,
        );
    }
}
