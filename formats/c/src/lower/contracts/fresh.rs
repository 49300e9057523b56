//! CBMC's `is_fresh`, and the arguments that it describes.
//!
//! `is_fresh(p, n)` holds if `n` bytes at `p` are valid, in an object that no earlier one in the same
//! clauses has *claimed*. A root makes each pointer null, the start of an object of its own, or a *stray*
//! that stands for all else. Whatever could tell a stray from the pointers that it stands for is not modelled.

use vouch_programs::{Operator, Statement, TermId, Value, VariableId};

use super::arguments::role;
use super::{Formal, Lowered, Lowering};
use crate::types::Type;

const MOST_CLAIMS: usize = 8;
/// While a root's preconditions are evaluated.
const IS_ASSUMING: &str = "$assuming";
const STRAY: u64 = 64;

impl Lowering<'_> {
    fn stray(&mut self) -> TermId {
        self.program
            .terms
            .constant(Value::pointer(self.program.pointer_bits, 0, STRAY))
    }

    pub(super) fn any_fresh_arguments(&mut self, formals: &[Formal]) -> Lowered {
        for &Formal { variable, ty } in formals {
            let pointee = self.types.pointee(ty);
            // A pointer in any other place is arbitrary bytes, which `is_fresh` declines.
            let (inside, mut object) = (pointee.unwrap_or(ty), self.read_variable(variable));
            let slots = self.slots(inside).unwrap_or_default();
            match pointee {
                Some(_) => object = self.any_fresh_pointer(variable),
                None => self.any_value(variable, ty)?,
            }
            if !slots.is_empty() {
                let mut holder = self.holder(variable, inside, slots);
                holder.pointer = object;
                (holder.slots.iter()).for_each(|slot| _ = self.any_fresh_pointer(slot.1));
                self.fill_slots(&holder, true)?;
            }
        }
        Ok(())
    }

    /// Gives its own object.
    fn any_fresh_pointer(&mut self, variable: VariableId) -> TermId {
        let (object, null, stray) = (self.any_object(), self.null(), self.stray());
        let (is_number, is_stray) = (self.any(Type::Bool), self.any(Type::Bool));
        let number = self.choose(is_stray, stray, null);
        let pointer = self.choose(is_number, number, object);
        self.emit(Statement::Assign(variable, pointer), role());
        object
    }

    fn claim(&mut self, index: usize) -> (VariableId, TermId) {
        let ty = self.types.pointer_to(Type::Void);
        self.hidden_global(&format!("$claim{index}"), ty)
    }

    pub(super) fn begin_claims(&mut self, is_assuming: bool) {
        self.set_flag(IS_ASSUMING, is_assuming);
        for index in 0..MOST_CLAIMS {
            let ((variable, _), null) = (self.claim(index), self.null());
            self.hide(Statement::Assign(variable, null));
        }
    }

    pub fn is_fresh(&mut self, pointer: TermId, length: TermId) -> TermId {
        let (is_assuming, stray) = (self.hidden_global(IS_ASSUMING, Type::Bool).1, self.stray());
        let (offset, is_checking) = (self.offset(pointer), self.not(is_assuming));
        let (is_start, is_stray) = (self.equals_zero(offset), self.equal(pointer, stray));
        let is_made = self.or(is_start, is_stray);
        let is_covered = self.or(is_checking, is_made);
        self.require(
            is_covered,
            "is_fresh of a pointer that is neither an argument nor in what one points at",
        );

        // More memory around it could only make fewer runs fail.
        let size = self.of_object(Operator::Size, pointer);
        let (is_exact, is_valid) = (self.equal(size, length), self.is_valid(pointer, length));
        let is_wanted = self.or(is_checking, is_exact);
        let mut holds = self.and(is_valid, is_wanted);
        let claims = Vec::from_iter((0..MOST_CLAIMS).map(|index| self.claim(index)));
        for &(_, claimed) in &claims {
            let is_same = self.same_object(pointer, claimed);
            let is_other = self.not(is_same);
            holds = self.and(holds, is_other);
        }
        let (holds, has_room) = (self.keep(holds), self.is_number(claims[MOST_CLAIMS - 1].1));
        self.require(
            has_room,
            &format!("more than {MOST_CLAIMS} uses of is_fresh in one contract"),
        );
        for pair in claims.windows(2).rev() {
            self.hide(Statement::Assign(pair[1].0, pair[0].1));
        }
        let null = self.null();
        let claimed = self.choose(holds, pointer, null);
        self.hide(Statement::Assign(claims[0].0, claimed));
        holds
    }

    /// For the pointers that CBMC's other predicates are given.
    pub fn refuse_stray(&mut self, pointer: TermId) {
        if !self.contracts.wrappers.is_empty() {
            let (is_assuming, is_number) = (
                self.hidden_global(IS_ASSUMING, Type::Bool).1,
                self.is_number(pointer),
            );
            let (is_null, is_checking) = (self.equals_zero(pointer), self.not(is_assuming));
            let (has_object, is_known) = (self.not(is_number), self.or(is_checking, is_null));
            let is_known = self.or(is_known, has_object);
            self.require(
                is_known,
                "a precondition on a pointer that is_fresh has not described",
            );
        }
    }
}
