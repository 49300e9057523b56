//! Allocation, leaks, and the functions on blocks of bytes.

use vouch_programs::{Operator, Role, Sign, Statement, Target, TermId, VariableId, Violation};

use super::calls::Call;
use super::objects::Storage;
use super::{Lowered, Lowering, Typed};
use crate::Check;
use crate::types::Type;

/// Counts the live blocks. A proof can speak of that, but not of what is within reach.
const BLOCKS: &str = "$blocks";

/// What is asked of the heap.
#[derive(Clone, Copy)]
struct Request {
    size: TermId,
    /// Whether that is the true size, which has not wrapped.
    is_exact: TermId,
    zeroed: bool,
    storage: Storage,
}

impl Lowering<'_> {
    pub(super) fn is_allocator(&self, key: &str) -> bool {
        matches!(
            self.library_name(key),
            Some("malloc" | "calloc" | "realloc" | "alloca")
        )
    }

    pub(super) fn memory_function(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let (pointer, size) = (self.types.pointer_to(Type::Void), self.types.word(false));
        let parameters = match name {
            "malloc" | "alloca" => &[size][..],
            "calloc" => &[size, size],
            "aligned_alloc" if self.is_strict() => &[size, size],
            "realloc" => &[pointer, size],
            "free" => &[pointer],
            "memcpy" | "memmove" => &[pointer, pointer, size],
            "memset" => &[pointer, Type::BYTE, size],
            _ => return Ok(None),
        };
        if parameters.len() != call.arguments.len() {
            return Ok(None);
        }
        let mut values = Vec::new();
        for (&argument, &ty) in call.arguments.iter().zip(parameters) {
            let argument = self.convert(argument, ty)?;
            values.push(Typed {
                term: self.plain(argument),
                ..argument
            });
        }
        let (role, first, last) = (
            call.role.clone(),
            values[0].term,
            values[values.len() - 1].term,
        );
        let mut request = Request {
            size: last,
            is_exact: self.boolean(true),
            zeroed: name == "calloc",
            storage: Storage::BLOCK,
        };
        let block = match (name, self.as_number(first)) {
            ("alloca", _) => self.alloca(last, role),
            ("realloc", _) => self.reallocate(first, request, role),
            ("malloc", _) => self.allocate_block(request, role, |_, _| {}),
            ("calloc", _) => {
                (request.is_exact, request.size) =
                    (self.product_fits(first, last), self.multiply(first, last));
                self.allocate_block(request, role, |_, _| {})
            }
            ("aligned_alloc", Some(align)) if align.is_power_of_two() => {
                request.storage.align = request.storage.align.max(align as u64);
                self.allocate_block(request, role, |_, _| {})
            }
            ("aligned_alloc", _) => {
                self.unmodelled("an alignment that is no constant power of two", pointer)
                    .term
            }
            ("free", _) => {
                self.guard_free(first);
                self.free(first, role);
                return Ok(Some(self.zero(Type::Void)));
            }
            _ => {
                let result = if call.is_used {
                    self.hold(values[0])?
                } else {
                    values[0]
                };
                self.change_bytes(name, [values[0], values[1]], last, role);
                return Ok(Some(result));
            }
        };
        Ok(Some(Typed::new(pointer, block)))
    }

    pub(super) fn pointer_temporary(&mut self) -> VariableId {
        let ty = self.types.pointer_to(Type::Void);
        self.temporary(ty, self.types.sort(ty))
    }

    /// `then` is given the block, if there is one.
    fn allocate_block(
        &mut self,
        request: Request,
        role: Role,
        then: impl FnOnce(&mut Self, TermId),
    ) -> TermId {
        let pointer = self.pointer_temporary();
        self.allocate_into(pointer, request, role, then);
        self.read_variable(pointer)
    }

    fn allocate_into(
        &mut self,
        pointer: VariableId,
        request: Request,
        role: Role,
        then: impl FnOnce(&mut Self, TermId),
    ) {
        let Request {
            size,
            is_exact,
            zeroed,
            storage,
        } = request;
        self.facts.uses_heap = true;
        self.facts.unset_escapes |= !zeroed && self.asks_about(Violation::Uninitialised);
        let (fits, mut end) = (self.leaves_room_for_shadows(size), None);
        if self.allows(Check::AllocationFailure) {
            // As in glibc, no block fills half of the address space.
            let (fails, zero) = (self.choice("$fails", Type::Bool), self.word(0));
            let (is_granted, mut is_possible) = (
                self.not(fails),
                self.apply(Operator::LessOrEqual(Sign::Signed), &[zero, size]),
            );
            match fits {
                Some(fits) if self.program.pointer_bits == 64 || !self.has_several_shadows() => {
                    is_possible = fits
                }
                _ => {}
            }
            let is_possible = self.and(is_exact, is_possible);
            let (succeeds, join, null) = (
                self.and(is_possible, is_granted),
                self.location(),
                self.null(),
            );
            let [yes, no] = self.fork(succeeds, None);
            let failure = match &role {
                Role::Step(call) => Role::Step(format!("{call} fails")),
                _ => Role::Step("the allocation fails".to_owned()),
            };
            self.edge(no, Statement::Assign(pointer, null), failure, join);
            (self.cursor, end) = (yes, Some(join));
        } else {
            self.require(is_exact, "calloc of more bytes than size_t can count");
        }
        match fits {
            Some(fits) if self.program.pointer_bits == 32 && self.has_several_shadows() => {
                self.require(fits, "a block that takes a quarter of the address space")
            }
            Some(fits) if end.is_none() => self.hide(Statement::Assume(fits)),
            _ => {}
        }
        let on_heap = true;
        self.emit(
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            },
            role,
        );
        let block = self.read_variable(pointer);
        self.furnish(block, size, storage, on_heap);
        let one = self.word(1);
        self.count_blocks(Operator::Add, one);
        then(self, block);
        end.into_iter().for_each(|end| self.link(end));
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

    fn free(&mut self, block: TermId, role: Role) {
        self.facts.frees |= self.is_strict();
        let (is_null, zero, one) = (self.equals_zero(block), self.word(0), self.word(1));
        let count = self.choose(is_null, zero, one);
        self.count_blocks(Operator::Subtract, count);
        self.emit(Statement::Release(block), role);
    }

    /// It always moves the block. As in glibc, a size of 0 frees it and gives null.
    fn reallocate(&mut self, old: TermId, request: Request, role: Role) -> TermId {
        self.guard_free(old);
        let (is_null, is_empty) = (self.equals_zero(old), self.equals_zero(request.size));
        let (has_bytes, end, null) = (self.not(is_empty), self.location(), self.null());
        let (allocates, variable) = (self.or(has_bytes, is_null), self.pointer_temporary());
        let [moves, frees] = self.fork(allocates, None);
        self.cursor = moves;
        self.allocate_into(variable, request, role.clone(), |this, new| {
            let old_size = this.of_object(Operator::Size, old);
            let shrinks = this.below(request.size, old_size);
            let length = this.choose(shrinks, request.size, old_size);
            this.forget_types(new, length);
            // What is unset in the old block is so in the new, and nowhere else.
            let copies_unset = this.facts.copies_unset;
            this.copy(new, old, length, Role::Hidden);
            this.facts.copies_unset = copies_unset;
            this.free(old, Role::Hidden);
        });
        self.link(end);
        self.cursor = frees;
        self.emit(Statement::Assign(variable, null), role);
        self.free(old, Role::Hidden);
        self.link(end);
        self.read_variable(variable)
    }

    pub(super) fn tracks_leaks(&self) -> bool {
        self.facts.uses_heap && self.asks_about(Violation::Leak)
    }

    fn blocks(&mut self) -> Option<(VariableId, TermId)> {
        let must_free = self.facts.uses_heap && self.asks_about(Violation::Unfreed);
        (must_free || self.tracks_leaks() && self.is_strict())
            .then(|| self.hidden_global(BLOCKS, self.types.word(false)))
    }

    fn count_blocks(&mut self, operator: Operator, change: TermId) {
        if let Some((variable, count)) = self.blocks() {
            let count = self.apply(operator, &[count, change]);
            self.hide(Statement::Assign(variable, count));
        }
    }

    /// What must hold of the heap when the program ends.
    pub(super) fn check_end(&mut self) {
        self.check_leaks();
        if let Some((_, count)) = self.blocks() {
            let is_empty = self.equals_zero(count);
            // The two agree. Invariants can speak of the count, and shapes of the blocks.
            let has_count = self.not(is_empty);
            self.only_if(has_count, |this| {
                let has_blocks = this.apply(Operator::HasBlocks, &[]);
                let is_empty = this.not(has_blocks);
                this.forbid_unless(is_empty, Violation::Unfreed);
            });
        }
    }

    /// A lost block stays lost, so it is enough to look on cycles and at every end.
    pub(super) fn check_leaks(&mut self) {
        if self.tracks_leaks() {
            let is_empty = self.blocks().map(|(_, count)| self.equals_zero(count));
            let is_empty = is_empty.unwrap_or_else(|| self.boolean(false));
            let has_blocks = self.not(is_empty);
            self.only_if(has_blocks, |this| {
                let leaked = this.apply(Operator::Leaked, &[]);
                let is_tracked = this.not(leaked);
                this.check(is_tracked, Target::Violation(Violation::Leak));
            });
        }
    }

    /// `memset`, `memcpy` or `memmove`.
    fn change_bytes(&mut self, name: &str, [to, source]: [Typed; 2], length: TermId, role: Role) {
        let blocks = if name == "memset" {
            &[to][..]
        } else {
            &[to, source]
        };
        let (is_empty, mut is_valid, mut is_inside) = (
            self.equals_zero(length),
            self.boolean(true),
            self.boolean(true),
        );
        for block in blocks {
            let (exists, is_within) = (
                self.is_valid(block.term, length),
                self.is_within_bounds(block.term, length, block.within),
            );
            (is_valid, is_inside) = (self.and(is_valid, exists), self.and(is_inside, is_within));
        }
        self.guard_bytes(is_valid, Some((to.term, length)), is_empty);
        let is_inside = self.or(is_empty, is_inside);
        self.forbid_unless(is_inside, Violation::Bounds);
        if self.as_bool(is_empty) != Some(false)
            && self.task.options.dialect != crate::Dialect::Cbmc
        {
            blocks
                .iter()
                .for_each(|block| self.require_non_null(block.term));
        }
        if name == "memcpy" {
            let overlaps = self.overlap([to.term, source.term], [length; 2]);
            let is_apart = self.not(overlaps);
            self.guard(
                is_apart,
                Violation::Arguments,
                "memcpy between bytes that overlap",
            );
        }
        self.facts.views_bytes |=
            name == "memset" && !self.is_zero(source.term) && self.is_strict();
        self.forget_types(to.term, length);
        match name {
            "memset" => self.fill(to.term, source.term, length, role),
            _ => self.copy(to.term, source.term, length, role),
        }
    }
}
