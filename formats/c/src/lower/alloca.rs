//! Blocks from `alloca`.

use std::mem;

use vouch_programs::{Operator, Role, Statement, TermId, Violation};

use super::objects::Storage;
use super::{Lowering, START};
use crate::types::Type;

impl Lowering<'_> {
    fn allocate_on_stack(&mut self, size: TermId, role: Role) -> TermId {
        let (pointer, on_heap, zeroed) = (self.pointer_temporary(), false, false);
        self.emit(
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            },
            role,
        );
        self.read_variable(pointer)
    }

    /// The block lives until its function returns.
    pub(super) fn alloca(&mut self, size: TermId, role: Role) -> TermId {
        self.require_room(size);
        let block = self.allocate_on_stack(size, role);
        self.furnish(block, size, Storage::BLOCK, false);
        self.facts.local_escapes |= self.is_strict();
        self.facts.unset_escapes |= self.asks_about(Violation::Uninitialised);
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
            kept = self.allocate_on_stack(size, Role::Hidden);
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
}
