//! Calls, by name or through a pointer.

use lang_c::ast::{CallExpression, Expression};
use lang_c::span::Node;
use vouch_programs::{Role, Statement, TermId};

use super::functions::library_key;
use super::names::Binding;
use super::{Lowered, Lowering, START, Specification, Typed};
use crate::types::{Length, Signature, Type};

/// What a call expects of its function.
pub struct Call<'c> {
    pub arguments: &'c [Typed],
    /// `None` if the function is not declared.
    pub result: Option<Type>,
    pub is_used: bool,
    pub role: Role,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, syntax: &Node<CallExpression>, is_used: bool) -> Lowered<Typed> {
        let CallExpression { callee, arguments } = &syntax.node;
        let named = match &callee.node {
            Expression::Identifier(identifier) => match self.names.get(&identifier.node.name) {
                Some(&Binding::Function(ty)) => {
                    Some((&identifier.node.name, self.types.signature(ty)))
                }
                None => Some((&identifier.node.name, None)),
                Some(_) => None,
            },
            _ => None,
        };
        let mut call = Call {
            arguments: &[],
            result: None,
            is_used,
            role: self.step(syntax.span),
        };
        if let Some((name, signature)) = named {
            call.result = signature.as_ref().map(|signature| signature.result);
            if !self.is_own(name)
                && !self.is_error_function(name)
                && self.report(name, arguments, &call)?
            {
                return Ok(self.zero(call.result.unwrap_or(Type::INT)));
            }
            let values = self.arguments(Vec::new(), arguments, signature.as_deref())?;
            return self.invoke(
                name,
                &Call {
                    arguments: &values,
                    ..call
                },
            );
        }
        let pointer = self.value(callee)?;
        let Some(signature) = self
            .types
            .pointee(pointer.ty)
            .and_then(|ty| self.types.signature(ty))
        else {
            return self.invalid("only a function can be called");
        };
        let mut values = self.arguments(vec![pointer], arguments, Some(&signature))?;
        let pointer = values.pop().expect("it was put there").term;
        call.result = Some(signature.result);
        self.dispatch(
            pointer,
            signature.result,
            &Call {
                arguments: &values,
                ..call
            },
        )
    }

    /// Evaluates from right to left. The values that were `held` come last.
    fn arguments(
        &mut self,
        mut held: Vec<Typed>,
        arguments: &[Node<Expression>],
        signature: Option<&Signature>,
    ) -> Lowered<Vec<Typed>> {
        let prototype = signature.filter(|signature| signature.is_prototype);
        let parameters = prototype.map_or(&[][..], |prototype| &prototype.parameters);
        let (given, needed) = (arguments.len(), parameters.len());
        if given < needed || given > needed && prototype.is_some_and(|it| !it.is_variadic) {
            return self.invalid(format!(
                "the call has {given} arguments, and the function takes {needed}"
            ));
        }
        // A number or a pointer that has been saved once needs no second look.
        let mut safe = 0;
        for (index, argument) in arguments.iter().enumerate().rev() {
            let effects = self.effects;
            let value = self.after(&mut held[safe..], |this| {
                let value = this.value(argument)?;
                match (parameters.get(index), value.ty) {
                    (Some(&ty), _) => this.convert(value, ty),
                    (None, Type::Void) => this.invalid("an argument has no value"),
                    (None, Type::Float(_)) => this.convert(value, Type::Float(64)),
                    (None, ty) => this.convert(value, ty.promoted()),
                }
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

    /// Whether the user's file defines the function that this name means here.
    fn is_own(&self, name: &str) -> bool {
        !self.in_library && self.definitions.contains_key(name)
    }

    /// A function's address is a static object without bytes.
    pub(super) fn function_pointer(&mut self, name: &str) -> TermId {
        if self.facts.pointed_to.insert(name.to_owned()) {
            self.callees.clear();
        }
        self.note_undefined(name, self.declared_result(name));
        self.static_object(name, Length::Unknown)
    }

    fn declared_result(&self, name: &str) -> Option<Type> {
        Some(self.types.signature(*self.declared.get(name)?)?.result)
    }

    fn note_undefined(&mut self, name: &str, result: Option<Type>) {
        let is_asked =
            matches!(self.specification, Specification::UnreachCall(error) if error == name);
        if is_asked || name.starts_with("__VERIFIER_") || matches!(name, "reach_error" | "assert") {
            let result = self.types.spelling(result.unwrap_or(Type::INT));
            self.undefined.entry(name.to_owned()).or_insert(result);
        }
    }

    fn dispatch(&mut self, pointer: TermId, ty: Type, call: &Call) -> Lowered<Typed> {
        let sort = self.types.sort(ty);
        let result = (call.is_used && ty != Type::Void).then(|| self.temporary(ty, sort));
        let (is_number, end) = (self.is_number(pointer), self.location());
        let has_object = self.not(is_number);
        self.guard_access(has_object);
        for name in self.possible_callees(ty, call.arguments) {
            self.check_size()?;
            let function = self.static_object(&name, Length::Unknown);
            let is_this = self.equal(pointer, function);
            let [this, other] = self.fork(is_this, None);
            self.cursor = this;
            let value = self.invoke(&name, call)?;
            if let Some(result) = result {
                let term = self.plain(value);
                self.hide(Statement::Assign(result, term));
            }
            self.link(end);
            self.cursor = other;
        }
        let nothing = self.unmodelled(
            "undefined behaviour: a call through a pointer to no function of its type",
            ty,
        );
        self.cursor = end;
        let term = result.map_or(nothing.term, |result| self.read_variable(result));
        Ok(Typed { ty, term })
    }

    /// The functions whose address is taken and whose types fit such a call.
    fn possible_callees(&mut self, result: Type, arguments: &[Typed]) -> Vec<String> {
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty).chain([result]));
        if let Some(known) = self.callees.get(&types) {
            return known.clone();
        }
        let fits = |name: &&String| {
            let signature = match self.definitions.get(*name) {
                Some(definition) => Some(definition.signature.clone()),
                None => (self.declared.get(*name)).and_then(|&ty| self.types.signature(ty)),
            };
            signature
                .is_some_and(|it| self.takes(&it, arguments) && self.passes_for(it.result, result))
        };
        let names = Vec::from_iter(self.facts.pointed_to.iter().filter(fits).cloned());
        self.callees.insert(types, names.clone());
        names
    }

    /// Whether a value arrives unharmed where one of the other type is expected.
    fn passes_for(&self, given: Type, expected: Type) -> bool {
        let is_word = |ty: Type| ty.is_integer() || matches!(ty, Type::Pointer(_));
        match (given.promoted(), expected.promoted()) {
            (a, b) if is_word(a) && is_word(b) => self.types.size(a) == self.types.size(b),
            (a, b) => a == b,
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

    fn invoke(&mut self, name: &str, call: &Call) -> Lowered<Typed> {
        self.note_undefined(name, call.result);
        let plain = name.strip_prefix("__builtin_").unwrap_or(name);
        let value = if self.is_error_function(name) {
            self.reach_error(call)
        } else if self.is_own(name) {
            self.call_definition(name, call.arguments, call.is_used)?
        } else if let Some(value) = self.builtin(plain, call)? {
            value
        } else if let Some(definition) = self.definitions.get(&library_key(plain)) {
            // gcc knows these functions' prototypes, whether or not they are declared.
            let signature = definition.signature.clone();
            let mut arguments = call.arguments.to_vec();
            for (argument, &ty) in arguments.iter_mut().zip(&signature.parameters) {
                *argument = self.convert(*argument, ty)?;
            }
            self.call_definition(&library_key(plain), &arguments, call.is_used)?
        } else {
            self.call_external(name, call)
        };
        let is_float = |ty| matches!(ty, Type::Float(_));
        match call.result.unwrap_or(value.ty) {
            ty if !call.is_used || ty == Type::Void => Ok(self.zero(ty)),
            ty if ty == value.ty
                || ty.is_scalar()
                    && value.ty.is_scalar()
                    && !is_float(ty)
                    && !is_float(value.ty) =>
            {
                self.convert(value, ty)
            }
            ty => Ok(self.unmodelled(
                &format!("undefined behaviour: {name} returns another type than is declared"),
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
        let signature = self.definitions[key].signature.clone();
        let ty = signature.result;
        let procedure = self.procedure_of(key);
        if procedure == START {
            // This walk has taken main for the start, and the next will not.
            self.facts.calls_main = true;
            return Ok(self.zero(ty));
        } else if !self.takes(&signature, arguments) {
            return Ok(self.unmodelled(
                &format!("a call of {key} with arguments that it does not take"),
                ty,
            ));
        }
        let callee = self.program.procedure(procedure).clone();
        let mut terms = Vec::new();
        for (index, &parameter) in signature.parameters.iter().enumerate() {
            let argument = self.convert(arguments[index], parameter)?;
            terms.push(self.fit(callee.parameters[index], argument));
        }
        let mut value = self.zero(ty);
        if let Type::Record(_) = ty {
            value.term = self.temporary_object(ty)?;
            terms.push(value.term);
        }
        let result = (callee.result.filter(|_| is_used))
            .map(|it| self.temporary(ty, self.program.variable(it).sort));
        let role = Role::Enter(key.rsplit('.').next().unwrap_or(key).to_owned());
        self.emit(
            Statement::Call {
                procedure,
                arguments: terms,
                result,
            },
            role,
        );
        value.term = result.map_or(value.term, |result| self.read_variable(result));
        Ok(value)
    }

    fn call_external(&mut self, name: &str, call: &Call) -> Typed {
        let ty = call.result.unwrap_or(Type::INT);
        let mut types = call
            .arguments
            .iter()
            .map(|argument| argument.ty)
            .chain([ty]);
        if types.any(|ty| matches!(ty, Type::Record(_) | Type::Opaque { .. })) {
            return self.unmodelled(
                &format!("a call of {name}, which the file does not define"),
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
        let term = result.map_or(nothing.term, |result| self.read_variable(result));
        Typed { ty, term }
    }
}
