//! The functions that have a meaning without a definition. Those that start with `__vouch_` serve
//! our headers and the library's models.

use vouch_programs::{Operator, Origin, Role, Statement, Target, Violation};

use super::calls::Call;
use super::{Lowered, Lowering, Typed};
use crate::tree::Access;
use crate::types::{Rank, Type};
use crate::{Dialect, Specification};

/// The [`Origin::Input`] of what the library reads from outside the program.
const LIBRARY_INPUT: &str = "$library";

impl Lowering<'_> {
    /// Such a function's definition, if any, is not looked at.
    pub(super) fn is_error_function(&self, key: &str) -> bool {
        let name = self.tree.functions.get(key).map_or(key, |it| &it.name);
        match self.specification {
            Specification::UnreachCall(function) => name == function,
            // Where the call is no violation, the file's own function may return.
            _ if !self.asks_about(Violation::Error) && self.library_name(key).is_none() => false,
            _ => matches!(name, "reach_error" | "__VERIFIER_error"),
        }
    }

    pub(super) fn is_input_function(&self, name: &str) -> bool {
        name.starts_with("__VERIFIER_nondet_")
            || name.starts_with("__vouch_any_")
            || name.starts_with("nondet_") && self.task.options.dialect == Dialect::Cbmc
    }

    /// A failure that is not asked about ends the run.
    pub(super) fn fail(&mut self, violation: Violation, role: Role) {
        if !self.asks_about(violation) {
            return self.end_run(role);
        } else if violation != Violation::Abort {
            self.assertions.push((self.frame.function.clone(), self.at));
        }
        self.stop(Some(Target::Violation(violation)), role);
    }

    fn end_run(&mut self, role: Role) {
        self.emit(Statement::Skip, role);
        self.check_end();
        self.stop(None, Role::Hidden);
    }

    /// `None` if it is no such function, or has other arguments.
    pub(super) fn builtin(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let (role, is_new) = (call.role.clone(), !self.task.options.is_version_1);
        let fail = |this: &mut Self| this.fail(Violation::Assertion, Role::Hidden);
        if name.starts_with("__vouch_")
            && let Some(value) = self.contract_builtin(name, call)?
        {
            return Ok(Some(value));
        }
        match (name, call.arguments) {
            ("abort" | "trap", []) => self.fail(Violation::Abort, role),
            ("__VERIFIER_error", []) | ("exit" | "_exit" | "_Exit", [_]) => {
                call.arguments
                    .iter()
                    .for_each(|&status| self.consume(status));
                self.end_run(role);
            }
            ("__vouch_assertion_fails", []) => fail(self),
            ("__assert_fail" | "__assert_func" | "__assert_rtn", _) => {
                self.fail(Violation::Assertion, role)
            }
            ("__vouch_compiled_out", [])
                if self.is_strict() && self.asks_about(Violation::Assertion) =>
            {
                self.doubt("an assertion that NDEBUG compiles out");
            }
            ("__vouch_compiled_out" | "prefetch" | "va_end", _) => {}
            ("__VERIFIER_assume" | "__CPROVER_assume", &[condition]) => {
                self.unless(condition, role, |this| {
                    this.name_location(this.cursor, crate::ASSUMPTION);
                    // The runs that an assumption rules out do not exist, so they lose nothing.
                    if this.is_strict() || this.asks_about(Violation::Unfreed) {
                        this.stop(None, Role::Hidden)
                    } else {
                        this.end_run(Role::Hidden)
                    }
                })?
            }
            ("assert", &[condition]) => self.unless(condition, role, fail)?,
            ("__VERIFIER_assert", &[condition])
                if self.asks_about(Violation::Assertion)
                    || self.asks_about_branches()
                    || self.is_strict() =>
            {
                self.unless(condition, role, fail)?;
            }
            ("unreachable" | "assume", [] | [_]) if is_new => {
                let holds = call
                    .arguments
                    .first()
                    .map(|&it| self.truth(it))
                    .transpose()?;
                let holds = holds.unwrap_or_else(|| self.boolean(false));
                self.guard(
                    holds,
                    Violation::Abort,
                    "a promise to the compiler is broken",
                );
            }
            ("__vouch_require", &[condition]) => {
                let holds = self.truth(condition)?;
                self.guard(
                    holds,
                    Violation::Arguments,
                    "a library function's arguments",
                );
            }
            ("__vouch_non_null", &[pointer]) if self.task.options.dialect != Dialect::Cbmc => {
                self.require_non_null(pointer.term)
            }
            ("__vouch_non_null", _) => {}
            ("__vouch_touch", &[block, length]) => {
                let length = self.bits(length);
                let (is_valid, is_inside) = (
                    self.is_valid(block.term, length),
                    self.is_within_bounds(block.term, length, block.within),
                );
                self.guard_access(is_valid);
                self.forbid_unless(is_inside, Violation::Bounds);
            }
            ("expect" | "expect_with_probability" | "assume_aligned", &[value, _, ..]) => {
                return Ok(Some(value));
            }
            ("va_start" | "c23_va_start", &[list]) => self.start_arguments(list)?,
            ("va_copy", &[to, from]) => self.copy_arguments(to, from)?,
            (_, []) if name.starts_with("__vouch_choose_") => {
                return Ok(Some(Typed::new(
                    call.result,
                    self.choice("$choice", call.result),
                )));
            }
            (_, []) if self.is_input_function(name) => return self.input(name, call),
            _ if name.starts_with("__CPROVER_") => return self.cbmc_builtin(name, call),
            (_, &[a, b, result]) if name.contains("_overflow") && is_new => {
                return self.checked_arithmetic(name, [a, b], result, role);
            }
            _ => {
                return match self.float_builtin(name, call.arguments)? {
                    None => self.memory_function(name, call),
                    value => Ok(value),
                };
            }
        }
        Ok(Some(self.zero(call.result)))
    }

    /// As `__builtin_add_overflow`, `__builtin_umull_overflow` and `__builtin_sub_overflow_p`.
    fn checked_arithmetic(
        &mut self,
        name: &str,
        operands: [Typed; 2],
        result: Typed,
        role: Role,
    ) -> Lowered<Option<Typed>> {
        let operators = [
            ("add", Operator::Add),
            ("sub", Operator::Subtract),
            ("mul", Operator::Multiply),
        ];
        let is_named =
            |it: &(&str, Operator)| name.starts_with(it.0) || name[1..].starts_with(it.0);
        let ty = self.types.pointee(result.ty).unwrap_or(result.ty);
        let are_integers = operands.iter().all(|it| it.ty.is_integer()) && ty.is_integer();
        let Some((_, operator)) = operators
            .into_iter()
            .find(is_named)
            .filter(|_| are_integers)
        else {
            return Ok(None);
        };
        let [value, mut overflows] = self.overflowing(operator, operands, ty)?;
        if result.ty.is_pointer() {
            overflows = self.save(overflows)?;
            let place = self.pointed_at(ty, result, Access::PLAIN);
            self.store(&place, value, false, role)?;
        }
        Ok(Some(overflows))
    }

    fn unless(&mut self, condition: Typed, role: Role, end: impl FnOnce(&mut Self)) -> Lowered {
        let text = match role {
            Role::Step(call) => (call.split_once('('))
                .map(|(_, rest)| rest.strip_suffix(')').unwrap_or(rest).to_owned()),
            _ => None,
        };
        let condition = self.truth(condition)?;
        let [holds, fails] = self.fork(condition, text);
        self.cursor = fails;
        let listed = self.assertions.len();
        end(self);
        self.unlist_assertions_if_true(condition, listed);
        self.cursor = holds;
        Ok(())
    }

    /// It has the declared type, unless the function's name promises a narrower one.
    fn input(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let declared = call.result;
        let integer = |rank, signed| Type::Integer(self.types.integer(rank, signed));
        let promised = match name.trim_start_matches("__VERIFIER_nondet_") {
            "bool" | "_Bool" | "nondet_bool" => Type::Bool,
            "char" => integer(Rank::PlainChar, self.types.char_is_signed),
            "uchar" => integer(Rank::Char, false),
            "short" => integer(Rank::Short, true),
            "ushort" => integer(Rank::Short, false),
            _ => declared,
        };
        let is_narrower = self.types.fixed_size(promised) < self.types.fixed_size(declared)
            || promised == Type::Bool;
        let ty = match declared {
            Type::Record(_) if self.is_strict() => {
                return Ok(Some(Typed::new(declared, self.any_record(declared)?)));
            }
            Type::Bool | Type::Integer(_) if is_narrower => promised,
            Type::Bool | Type::Integer(_) | Type::Float(_) | Type::Pointer(_) => declared,
            _ => return Ok(None),
        };
        self.facts.forges_pointer |= ty.is_pointer();
        let variable = self.temporary(ty, self.types.sort(ty));
        let name = if name.starts_with("__vouch") {
            LIBRARY_INPUT
        } else {
            name
        };
        self.emit(
            Statement::Havoc(variable, Origin::Input(name.to_owned())),
            call.role.clone(),
        );
        Ok(Some(Typed::new(ty, self.read_variable(variable))))
    }
}
