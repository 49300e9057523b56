//! Calls, by name or through a pointer.

use vouch_acsl::CALLER;
use vouch_programs::{Role, Statement, TermId, Violation};

use super::contracts::Variant;
use super::expressions::as_written;
use super::{Lowered, Lowering, START, Typed};
use crate::Specification;
use crate::tree::{self, Expression, Key, LIBRARY};
use crate::types::{Signature, Type};

/// These treat what they are given as bytes, and keep no pointer to it.
const ON_BYTES: [&str; 10] = [
    "__vouch_touch",
    "__vouch_non_null",
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "free",
    "realloc",
    "fwrite",
    "fread",
];

/// What a call expects of its function.
pub struct Call<'c> {
    pub arguments: &'c [Typed],
    pub result: Type,
    pub is_used: bool,
    pub role: Role,
}

impl<'a> Lowering<'a> {
    /// What the C library or the compiler calls a function, unless the user defines it.
    pub(super) fn library_name(&self, key: &str) -> Option<&'a str> {
        let function = self.tree.functions.get(key)?;
        let name = function
            .name
            .strip_prefix("__builtin_")
            .unwrap_or(&function.name);
        (function.body.is_none() || key.starts_with(LIBRARY)).then_some(name)
    }

    pub(super) fn call(
        &mut self,
        syntax: &'a tree::Call,
        whole: &Expression,
        is_used: bool,
    ) -> Lowered<Typed> {
        let call = Call {
            arguments: &[],
            result: whole.ty,
            is_used,
            role: self.step(whole.span),
        };
        let Some(key) = syntax.function() else {
            let pointer = self.value(&syntax.callee)?;
            let mut values = self.arguments(vec![pointer], &syntax.arguments, false)?;
            let pointer = values.pop().expect("it was put there").term;
            return self.dispatch(
                pointer,
                &Call {
                    arguments: &values,
                    ..call
                },
            );
        };
        let name = self.library_name(key).unwrap_or_default();
        if !self.is_error_function(key) && self.report(name, &syntax.arguments, &call)? {
            return Ok(self.zero(call.result));
        } else if let ("memcpy" | "memmove", [to, from, _]) = (name, &syntax.arguments[..]) {
            self.note_copy(as_written(to).ty, as_written(from).ty);
        }
        let values = self.arguments(Vec::new(), &syntax.arguments, ON_BYTES.contains(&name))?;
        // A null block is a bad dereference, which says more, unless there is no byte to access.
        let is_block = |name: &str| ON_BYTES.contains(&name) || name.starts_with("str");
        for value in syntax
            .non_null
            .iter()
            .filter_map(|&it| values.get(it))
            .filter(|it| it.ty.is_pointer() && !is_block(name))
        {
            self.require_non_null(value.term);
        }
        self.invoke(
            key,
            &Call {
                arguments: &values,
                ..call
            },
        )
    }

    pub(super) fn require_non_null(&mut self, pointer: TermId) {
        if self.asks_about(Violation::Arguments) && self.known_size(pointer).is_none() {
            let is_null = self.equals_zero(pointer);
            let is_allowed = self.not(is_null);
            self.forbid_unless(is_allowed, Violation::Arguments);
        }
    }

    /// Evaluates from right to left. The values that were `held` come last.
    fn arguments(
        &mut self,
        mut held: Vec<Typed>,
        arguments: &'a [Expression],
        are_bytes: bool,
    ) -> Lowered<Vec<Typed>> {
        // A number or a pointer that has been saved once needs no second look.
        let mut safe = 0;
        for argument in arguments.iter().rev() {
            let effects = self.effects;
            let value = self.after(&mut held[safe..], |this| match as_written(argument) {
                // That is no cast which could confuse types.
                written if are_bytes && written.ty.is_pointer() && argument.ty.is_pointer() => {
                    let value = this.value(written)?;
                    this.convert(value, argument.ty)
                }
                _ => this.value(argument),
            })?;
            if self.effects != effects {
                safe += held[safe..]
                    .iter()
                    .take_while(|it| it.ty.is_scalar())
                    .count();
            }
            held.push(value);
        }
        held.reverse();
        Ok(held)
    }

    /// A function's address is a static object without bytes.
    pub(super) fn function_pointer(&mut self, key: &Key) -> TermId {
        let Some(function) = self
            .tree
            .functions
            .get(key)
            .filter(|it| it.body.is_some() || !it.is_weak)
        else {
            return self.null();
        };
        if self.facts.pointed_to.insert(key.clone()) {
            self.callees.clear();
        }
        self.note_undefined(key, function.signature.result);
        self.function_object(key)
    }

    fn function_object(&mut self, key: &str) -> TermId {
        self.static_object(
            self.library_name(key)
                .filter(|_| !self.is_in_library())
                .unwrap_or(key),
            None,
        )
    }

    fn note_undefined(&mut self, key: &str, result: Type) {
        let is_asked =
            matches!(self.specification, Specification::UnreachCall(error) if error == key);
        let is_open = is_asked
            || key.starts_with("__VERIFIER_")
            || self.is_input_function(key)
            || matches!(key, "reach_error" | "assert");
        let name = key
            .strip_prefix(LIBRARY)
            .filter(|it| it.starts_with("__VERIFIER_"));
        if let Some(name) = name.or(self
            .library_name(key)
            .filter(|it| is_open && !it.starts_with("__vouch")))
        {
            let result = self.types.spelling(result);
            self.undefined.entry(name.to_owned()).or_insert(result);
        }
    }

    fn dispatch(&mut self, pointer: TermId, call: &Call) -> Lowered<Typed> {
        let (ty, sort) = (call.result, self.types.sort(call.result));
        let result = (call.is_used && ty != Type::Void).then(|| self.temporary(ty, sort));
        let (is_number, end) = (self.is_number(pointer), self.location());
        let has_object = self.not(is_number);
        self.guard_access(has_object);
        for key in self.possible_callees(ty, call.arguments) {
            self.check_size()?;
            let function = self.function_object(&key);
            let is_this = self.equal(pointer, function);
            let [this, other] = self.fork(is_this, None);
            self.cursor = this;
            let value = self.invoke(&key, call)?;
            if let Some(result) = result {
                let term = self.plain(value);
                self.hide(Statement::Assign(result, term));
            }
            self.link(end);
            self.cursor = other;
        }
        let no = self.boolean(false);
        self.guard(
            no,
            Violation::Arguments,
            "a call through a pointer to no function of its type",
        );
        self.cursor = end;
        let nothing = self.zero(ty);
        Ok(result.map_or(nothing, |result| Typed::new(ty, self.read_variable(result))))
    }

    /// The functions whose address is taken and whose types fit such a call.
    fn possible_callees(&mut self, result: Type, arguments: &[Typed]) -> Vec<Key> {
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty).chain([result]));
        if let Some(known) = self.callees.get(&types) {
            return known.clone();
        }
        let fits = |key: &&Key| {
            let signature = &self.tree.functions[*key].signature;
            self.takes(signature, arguments) && self.passes_for(signature.result, result)
        };
        let keys = Vec::from_iter(self.facts.pointed_to.iter().filter(fits).cloned());
        self.callees.insert(types, keys.clone());
        keys
    }

    /// Whether a value arrives unharmed where one of the other type is expected.
    fn passes_for(&self, given: Type, expected: Type) -> bool {
        let is_word = |ty: Type| ty.is_integer() || ty.is_pointer();
        match (given.promoted(), expected.promoted()) {
            (a, b) if is_word(a) && is_word(b) => self.types.size(a) == self.types.size(b),
            (a, b) => self.types.agree(a, b),
        }
    }

    /// Further arguments do no harm on x86.
    fn takes(&self, signature: &Signature, arguments: &[Typed]) -> bool {
        let fits = |(argument, &parameter): (&Typed, &Type)| match parameter {
            Type::Float(32) if !signature.is_prototype => matches!(argument.ty, Type::Float(_)),
            _ => self.passes_for(argument.ty, parameter),
        };
        arguments.len() >= signature.parameters.len()
            && arguments.iter().zip(&signature.parameters).all(fits)
    }

    fn invoke(&mut self, key: &Key, call: &Call) -> Lowered<Typed> {
        self.note_undefined(key, call.result);
        let Some(function) = self.tree.functions.get(key) else {
            return Ok(self.unmodelled(
                &format!("undefined behaviour: {key} is no function"),
                call.result,
            ));
        };
        let value = if self.is_error_function(key) {
            self.fail(Violation::Error, call.role.clone());
            self.zero(call.result)
        } else if key.starts_with(LIBRARY)
            && function.body.is_some()
            && call.arguments.len() >= function.signature.parameters.len()
        {
            // gcc knows these functions' prototypes, however they are declared.
            let mut arguments = call.arguments.to_vec();
            for (argument, &ty) in arguments.iter_mut().zip(&function.signature.parameters) {
                *argument = self.convert(*argument, ty)?;
            }
            self.call_definition(key, &arguments, call.is_used)?
        } else if function.body.is_some() {
            self.call_defined(key, call)?
        } else if let Some(value) = self.builtin(self.library_name(key).unwrap_or(key), call)? {
            value
        } else if let Some(value) = self.call_undefined(key, call)? {
            value
        } else if function.is_weak {
            let no = self.boolean(false);
            self.guard_access(no);
            self.zero(call.result)
        } else {
            self.call_external(&function.name, call)
        };
        let is_word = |ty: Type| ty.is_integer() || ty.is_pointer();
        match call.result {
            ty if !call.is_used || ty == Type::Void => Ok(self.zero(ty)),
            ty if self.types.agree(ty, value.ty) || is_word(ty) && is_word(value.ty) => {
                self.convert(value, ty)
            }
            ty => Ok(self.unmodelled(
                &format!("undefined behaviour: {key} returns another type than is declared"),
                ty,
            )),
        }
    }

    pub(super) fn call_definition(
        &mut self,
        key: &str,
        arguments: &[Typed],
        is_used: bool,
    ) -> Lowered<Typed> {
        let (own, variant) = Variant::of(key);
        let function = &self.tree.functions[own];
        let (signature, ty) = (&function.signature, function.signature.result);
        let procedure = self.procedure_of(key);
        if procedure == START {
            // This walk has taken the entry for the start, and the next will not.
            self.facts.calls_entry = true;
            return Ok(self.zero(ty));
        } else if !self.takes(signature, arguments) {
            let no = self.boolean(false);
            self.guard(
                no,
                Violation::Arguments,
                &format!("a call of {key} with arguments that it does not take"),
            );
            return Ok(self.zero(ty));
        }
        let callee = self.program.procedure(procedure).clone();
        let (mut terms, mut bounds) = (Vec::new(), Vec::new());
        for ((&argument, &ty), &parameter) in arguments
            .iter()
            .zip(&signature.parameters)
            .zip(&callee.parameters)
        {
            self.check_live(
                argument.term,
                self.facts.frees && ty.is_pointer() && !key.starts_with(LIBRARY),
            );
            let argument = self.convert(argument, ty)?;
            if let Type::Record(_) = ty {
                self.note_escape(argument.term);
            }
            terms.push(self.fit(parameter, argument));
            bounds.extend(self.passed_bounds(parameter, argument));
        }
        // A parameter that has just been found to need bounds has them from the next walk on.
        terms.extend(
            bounds
                .into_iter()
                .filter(|it| callee.parameters.contains(&it.0))
                .map(|it| it.1),
        );
        if self.takes_variable_arguments(key) {
            terms.push(self.pack_arguments(&arguments[signature.parameters.len()..])?);
        }
        if self.is_told_of_root(key) {
            terms.push(self.boolean(self.frame.function.ends_with(CALLER)));
        }
        let mut value = self.zero(ty);
        if let Type::Record(_) = ty {
            value.term = self.temporary_object(ty)?;
            self.note_escape(value.term);
            terms.push(value.term);
        }
        let result = (callee.result.filter(|_| is_used))
            .map(|it| self.temporary(ty, self.program.variable(it).sort));
        let role = match self.is_in_library() || variant == Variant::Assumed {
            true => Role::Hidden,
            false => Role::Enter(function.name.replace("__vouch_", "__builtin_")),
        };
        self.emit(
            Statement::Call {
                procedure,
                arguments: terms,
                result,
            },
            role,
        );
        if let (Some(own), Some(result)) = (callee.result, result) {
            let is_set = self.is_variable_set(own);
            self.forbid_unless(is_set, Violation::Uninitialised);
            value.term = self.read_variable(result);
            value.within = self.returned_bounds(own)?;
        }
        Ok(value)
    }

    fn call_external(&mut self, name: &str, call: &Call) -> Typed {
        let ty = call.result;
        let mut types = call
            .arguments
            .iter()
            .map(|argument| argument.ty)
            .chain([ty]);
        if types.any(|ty| matches!(ty, Type::Record(_) | Type::Opaque { .. })) {
            return self.unmodelled(
                &format!("a call of {name}, which the program does not define"),
                ty,
            );
        }
        let arguments = call
            .arguments
            .iter()
            .map(|&argument| self.plain(argument))
            .collect();
        let result =
            (call.is_used && ty != Type::Void).then(|| self.temporary(ty, self.types.sort(ty)));
        let function = name.to_owned();
        self.emit(
            Statement::External {
                function,
                arguments,
                result,
            },
            call.role.clone(),
        );
        let nothing = self.zero(ty);
        result.map_or(nothing, |result| Typed::new(ty, self.read_variable(result)))
    }
}
