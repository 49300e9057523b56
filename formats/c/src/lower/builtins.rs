//! The functions that have a meaning without a definition.

use vouch_programs::{Origin, Role, Statement, Target, Violation};

use super::calls::Call;
use super::{Lowered, Lowering, Specification, Typed};
use crate::types::{Integer, Length, Rank, Type};

impl Lowering<'_> {
    /// Such a function's definition, if any, is not looked at.
    pub(super) fn is_error_function(&self, name: &str) -> bool {
        match self.specification {
            Specification::UnreachCall(function) => name == function,
            // Where the call is no violation, the file's own function may return.
            _ if !self.asks_about(Violation::Error) && self.definitions.contains_key(name) => false,
            _ => matches!(name, "reach_error" | "__VERIFIER_error"),
        }
    }

    pub(super) fn asks_about_branches(&self) -> bool {
        matches!(self.specification, Specification::Unreachable(_))
    }

    pub(super) fn reach_error(&mut self, call: &Call) -> Typed {
        self.fail(Violation::Error, call.role.clone());
        self.zero(call.result.unwrap_or(Type::INT))
    }

    /// A failure that the specification does not ask about aborts.
    pub(super) fn fail(&mut self, violation: Violation, role: Role) {
        match self.asks_about(violation) {
            true => self.stop(Some(Target::Violation(violation)), role),
            false => self.end_run(role),
        }
    }

    fn end_run(&mut self, role: Role) {
        self.emit(Statement::Skip, role);
        self.check_leaks();
        self.stop(None, Role::Hidden);
    }

    /// `None` if it is no such function, or has other arguments.
    pub(super) fn builtin(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let role = call.role.clone();
        match (name, call.arguments) {
            ("abort" | "trap" | "__VERIFIER_error", []) | ("exit" | "_exit" | "_Exit", [_]) => {
                self.end_run(role)
            }
            ("__assert_fail", _) => self.fail(Violation::Assertion, role),
            ("__VERIFIER_assume", &[condition]) => {
                self.unless(condition, role, |this| {
                    this.name_location(this.cursor, crate::ASSUMPTION);
                    this.end_run(Role::Hidden)
                })?;
            }
            ("assert", &[condition]) => {
                self.unless(condition, role, |this| {
                    this.fail(Violation::Assertion, Role::Hidden)
                })?;
            }
            ("__VERIFIER_assert", &[condition])
                if self.asks_about(Violation::Assertion) || self.asks_about_branches() =>
            {
                self.unless(condition, role, |this| {
                    this.fail(Violation::Assertion, Role::Hidden)
                })?;
            }
            ("expect", &[value, _]) if call.result.is_none() => {
                let long = Type::Integer(self.types.integer(Rank::Long, true));
                return self.convert(value, long).map(Some);
            }
            (_, []) if name.starts_with("__VERIFIER_nondet_") => return Ok(self.input(name, call)),
            _ => return self.memory_function(name, call),
        }
        Ok(Some(self.zero(call.result.unwrap_or(Type::INT))))
    }

    fn unless(&mut self, condition: Typed, role: Role, end: impl FnOnce(&mut Self)) -> Lowered {
        let text = match role {
            Role::Step(call) => call
                .split_once('(')
                .map(|(_, rest)| rest.strip_suffix(')').unwrap_or(rest).to_owned()),
            _ => None,
        };
        let condition = self.truth(condition)?;
        let [holds, fails] = self.fork(condition, text);
        self.cursor = fails;
        end(self);
        self.cursor = holds;
        Ok(())
    }

    /// It has the declared type, unless the function's name promises a narrower one.
    fn input(&mut self, name: &str, call: &Call) -> Option<Typed> {
        let declared = call.result.unwrap_or(Type::INT);
        let integer = |rank, signed| Type::Integer(self.types.integer(rank, signed));
        let promised = match name.trim_start_matches("__VERIFIER_nondet_") {
            "bool" | "_Bool" => Type::Bool,
            "char" => Type::Integer(Integer::CHAR),
            "uchar" => integer(Rank::Char, false),
            "short" => integer(Rank::Short, true),
            "ushort" => integer(Rank::Short, false),
            _ => declared,
        };
        let ty = match (self.types.size(promised), self.types.size(declared)) {
            _ if !declared.is_scalar() || matches!(declared, Type::Opaque { .. }) => return None,
            _ if !declared.is_integer() => declared,
            (Length::Fixed(narrow), Length::Fixed(wide))
                if narrow < wide || promised == Type::Bool =>
            {
                promised
            }
            _ => declared,
        };
        self.facts.forges_pointer |= matches!(ty, Type::Pointer(_));
        let variable = self.temporary(ty, self.types.sort(ty));
        self.emit(
            Statement::Havoc(variable, Origin::Input(name.to_owned())),
            call.role.clone(),
        );
        let term = self.read_variable(variable);
        Some(Typed { ty, term })
    }
}
