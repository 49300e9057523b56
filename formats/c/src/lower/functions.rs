//! Function definitions, which become procedures.

use std::mem;
use std::rc::Rc;

use lang_c::ast::{Declaration, DerivedDeclarator, FunctionDefinition, ParameterDeclaration};
use lang_c::span::{Node, Span};
use vouch_programs::{
    LocationId, Operator, Origin, Position, Procedure, ProcedureId, Role, Sign, Statement,
    VariableId,
};

use super::declarators::flatten;
use super::names::Binding;
use super::places::{Place, Site};
use super::scopes::Frame;
use super::{Lowered, Lowering, START, Typed};
use crate::types::{Signature, Type};

#[derive(Clone)]
pub struct Definition<'a> {
    syntax: &'a Node<FunctionDefinition>,
    name: &'a str,
    pub signature: Rc<Signature>,
    /// Their names, and their declarations unless the definition is in the old style.
    parameters: Rc<[(&'a str, Option<&'a ParameterDeclaration>)]>,
    order: usize,
    in_library: bool,
    procedure: Option<ProcedureId>,
}

impl Definition<'_> {
    pub(super) fn position(&self, lowering: &Lowering) -> Position {
        lowering.position(self.syntax.node.declarator.span)
    }
}

/// The key in [`Lowering::definitions`] of a function of the C library.
pub fn library_key(name: &str) -> String {
    format!("libc.{name}")
}

impl<'a> Lowering<'a> {
    pub(super) fn declare_function(&mut self, name: &str, mut ty: Type) -> Lowered {
        let is_prototype = |ty| self.types.signature(ty).is_some_and(|it| it.is_prototype);
        if let (false, Some(&Binding::Function(earlier))) = (is_prototype(ty), self.names.get(name))
        {
            ty = earlier;
        }
        if !self.in_library {
            self.declared.insert(name.to_owned(), ty);
        }
        if self.facts.pointed_to.contains(name) {
            self.callees.clear();
        }
        self.bind(name, Binding::Function(ty))
    }

    pub(super) fn define_function(&mut self, syntax: &'a Node<FunctionDefinition>) -> Lowered {
        let specified = self.specifiers(&syntax.node.specifiers, false)?;
        let declarator = Some(&syntax.node.declarator);
        let (ty, flat) = (
            self.declarator(&specified, declarator)?.qualified.ty,
            flatten(declarator),
        );
        let (Some(name), Some(mut signature)) = (flat.name, self.types.signature(ty)) else {
            return self.invalid("only a function can have a body");
        };
        let parameters = match flat.derivations.last() {
            Some(DerivedDeclarator::Function(function)) => {
                let declarations = function
                    .node
                    .parameters
                    .iter()
                    .take(signature.parameters.len());
                let name = |it: &'a ParameterDeclaration| flatten(it.declarator.as_ref()).name;
                (declarations.map(|it| (name(&it.node).unwrap_or_default(), Some(&it.node))))
                    .collect()
            }
            Some(DerivedDeclarator::KRFunction(names)) => {
                let names: Vec<&str> = names.iter().map(|name| &name.node.name[..]).collect();
                let parameters = self.old_parameters(&names, &syntax.node.declarations)?;
                signature = Rc::new(Signature {
                    parameters,
                    ..*signature
                });
                names.into_iter().map(|name| (name, None)).collect()
            }
            _ => return self.invalid("a function's definition must list its parameters"),
        };
        self.declare_function(name, ty)?;
        let definition = Definition {
            syntax,
            name,
            signature,
            parameters,
            order: self.names.order,
            in_library: self.in_library,
            procedure: None,
        };
        let key = if self.in_library {
            library_key(name)
        } else {
            name.to_owned()
        };
        match self.definitions.insert(key, definition) {
            Some(_) => self.invalid(format!("{name} is defined twice")),
            None => Ok(()),
        }
    }

    fn old_parameters(
        &mut self,
        names: &[&str],
        declarations: &[Node<Declaration>],
    ) -> Lowered<Vec<Type>> {
        self.prototype(|this| {
            for Node { node, .. } in declarations {
                let specified = this.specifiers(&node.specifiers, false)?;
                for declarator in &node.declarators {
                    let declared = this.parameter(&specified, Some(&declarator.node.declarator))?;
                    this.bind_in_prototype(&declared)?;
                }
            }
            let type_of = |name: &&str| match this.names.get_innermost(name) {
                Some(Binding::Local(place)) => place.ty,
                _ => Type::INT,
            };
            Ok(names.iter().map(type_of).collect())
        })
    }

    pub(super) fn add_procedure(&mut self, name: &str) -> ProcedureId {
        let id = ProcedureId(self.program.procedures.len() as u32);
        let caller = mem::replace(&mut self.frame, Frame::new(id, name));
        let [entry, exit] = [(); 2].map(|()| self.location());
        self.name_location(entry, "$entry");
        self.name_location(exit, "$exit");
        self.frame = caller;
        self.program.procedures.push(Procedure {
            name: name.to_owned(),
            parameters: Vec::new(),
            result: None,
            entry,
            exit,
        });
        id
    }

    /// A struct is passed as a pointer to its bytes, and returned through a last parameter.
    pub(super) fn procedure_of(&mut self, key: &str) -> ProcedureId {
        let definition = self.definitions[key].clone();
        if let Some(procedure) = definition.procedure {
            return procedure;
        }
        let is_start = key == "main" && !self.facts.calls_main;
        let id = if is_start {
            START
        } else {
            self.add_procedure(key)
        };
        self.definitions
            .entry(key.to_owned())
            .and_modify(|it| it.procedure = Some(id));
        self.pending.push_back(key.to_owned());
        let mut variable = |name: &str, source_name, ty| {
            let name = self.unique(format!("{key}::{name}"));
            self.add_variable(name, source_name, ty, Some(id))
        };
        let signature = &definition.signature;
        let mut parameters: Vec<VariableId> =
            (definition.parameters.iter().zip(&signature.parameters))
                .map(|(&(name, _), &ty)| variable(name, Some(name), ty))
                .collect();
        let mut result = None;
        match signature.result {
            _ if is_start => {}
            Type::Void => {}
            ty @ Type::Record(_) => parameters.push(variable("$result", None, ty)),
            ty => result = Some(variable("$result", None, ty)),
        }
        let procedure = &mut self.program.procedures[id.index()];
        (procedure.parameters, procedure.result) = (parameters, result);
        id
    }

    pub(super) fn lower_functions(&mut self) -> Lowered {
        self.at = Position::default();
        let has_main = self.definitions.contains_key("main");
        if !has_main && self.text.annotations.is_none() {
            return self.invalid("there is no function main");
        }
        let own = self
            .definitions
            .iter()
            .filter(|(_, definition)| !definition.in_library);
        let mut own: Vec<_> = own
            .map(|(key, definition)| (definition.order, key.clone()))
            .collect();
        own.sort_unstable();
        for (_, key) in own {
            self.procedure_of(&key);
        }
        let begin = self.location();
        while let Some(key) = self.pending.pop_front() {
            match self.definitions[&key].in_library {
                true => self.within_library(|this| this.function(&key, begin))?,
                false => self.function(&key, begin)?,
            }
        }
        self.check_placement()?;
        if has_main && self.procedure_of("main") != START {
            (self.frame, self.cursor) = (Frame::new(START, "$start"), begin);
            self.at = self.position(self.definitions["main"].syntax.span);
            self.call_definition("main", &[], false)?;
            self.check_leaks();
            self.link(self.program.procedure(START).exit);
        }
        (self.frame, self.cursor) = (Frame::startup(""), self.program.procedure(START).entry);
        for fragment in mem::take(&mut self.startup) {
            self.splice(Some(fragment));
        }
        if self.text.annotations.is_some() {
            self.frame.function = self.program.procedure(START).name.clone();
            self.choose_function()?;
        }
        self.link(begin);
        Ok(())
    }

    /// `begin` is where the start procedure goes on when the statics are initialised.
    fn function(&mut self, key: &str, begin: LocationId) -> Lowered {
        let (definition, id) = (self.definitions[key].clone(), self.procedure_of(key));
        let Procedure { entry, exit, .. } = *self.program.procedure(id);
        let body = &definition.syntax.node.statement;
        let first = definition.position(self);
        let last = self.position(Span::span(body.span.end - 1, body.span.end));
        self.program.locations[entry.index()].position = first;
        self.program.locations[exit.index()].position = last;
        (self.names.order, self.at) = (definition.order, first);
        self.frame = Frame::new(id, key);
        self.frame.result = definition.signature.result;
        self.frame.return_to = self.destination();
        self.cursor = if id == START { begin } else { entry };
        if self.facts.recursive.contains(key) {
            self.check_leaks();
        }
        self.begin_function()?;
        self.block(|this| {
            this.bind_parameters(&definition)?;
            this.statement(body)?;
            this.at = last;
            if let Some(result) = this.program.procedure(id).result {
                this.hide(Statement::Havoc(result, Origin::Uninitialised));
            }
            this.jump(this.frame.return_to);
            Ok(())
        })?;
        self.cursor = self.frame.return_to;
        self.release_allocas();
        self.end_function()?;
        if id == START {
            self.check_leaks();
        }
        self.link(exit);
        for (label, (location, at)) in mem::take(&mut self.frame.labels) {
            if !self.frame.is_placed(location) {
                self.at = at;
                return self.invalid(format!("there is no label {label} in {}", definition.name));
            }
        }
        self.resolve_jumps()
    }

    fn bind_parameters(&mut self, definition: &Definition<'a>) -> Lowered {
        let is_start = self.frame.procedure == START;
        let variables = &mut self.program.procedures[self.frame.procedure.index()].parameters;
        let variables = if is_start {
            mem::take(variables)
        } else {
            variables.clone()
        };
        for (index, &(name, declaration)) in definition.parameters.iter().enumerate() {
            let (variable, mut ty) = (variables[index], definition.signature.parameters[index]);
            // Only now do the lengths in `int (*rows)[n]` have values.
            if let (Some(declaration), Type::Pointer(_)) = (declaration, ty) {
                ty = self.declared_parameter(declaration)?.qualified.ty;
            }
            if name.is_empty() {
                continue;
            } else if is_start && (index > 0 || ty != Type::INT) {
                let site = Site::Unmodelled("the arguments of main".into());
                self.bind(name, Binding::Local(Place { ty, site }))?;
                continue;
            } else if is_start {
                self.choose_argument_count(variable);
            }
            self.bind_parameter(name, variable, ty)?;
        }
        Ok(())
    }

    fn choose_argument_count(&mut self, variable: VariableId) {
        self.hide(Statement::Havoc(variable, Origin::Uninitialised));
        let (ty, term) = (Type::INT, self.read_variable(variable));
        let (zero, count) = (self.zero(ty).term, self.bits(Typed { ty, term }));
        let is_positive = self.apply(Operator::Less(Sign::Signed), &[zero, count]);
        self.hide(Statement::Assume(is_positive));
    }

    fn bind_parameter(&mut self, name: &str, variable: VariableId, ty: Type) -> Lowered {
        let key = self.program.variable(variable).name.clone();
        if self.is_variable(&key, ty) {
            return self.bind_variable(name, variable, ty).map(drop);
        }
        let pointer = self.pointer_variable(&key, name);
        let object = self.new_object(pointer, ty, Frame::declare)?;
        let term = self.read_variable(variable);
        if !matches!(ty, Type::Opaque { .. }) {
            self.write(object, Typed { ty, term }, None, Role::Hidden)?;
        }
        if self.tracks_leaks() && self.is_pointer(term) {
            let null = self.null();
            self.hide(Statement::Assign(variable, null));
        }
        let place = self.object(ty, object);
        self.bind(name, Binding::Local(place))
    }

    pub(super) fn return_value(&mut self, value: Option<Typed>, role: Role) -> Lowered {
        let (ty, procedure) = (
            self.frame.result,
            self.program.procedure(self.frame.procedure),
        );
        match (
            value,
            procedure.result,
            procedure.parameters.last().copied(),
        ) {
            (Some(value), Some(result), _) => {
                let site = Site::Variable(result);
                self.store(&Place { ty, site }, value, false, role)?;
            }
            (None, Some(result), _) => {
                self.emit(Statement::Havoc(result, Origin::Uninitialised), role)
            }
            (Some(value), None, Some(result)) if matches!(ty, Type::Record(_)) => {
                let (result, value) = (self.read_variable(result), self.convert(value, ty)?);
                self.write(result, value, None, role)?;
            }
            _ => self.emit(Statement::Skip, role),
        }
        self.jump(self.frame.return_to);
        Ok(())
    }
}
