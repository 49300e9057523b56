//! Function definitions, which become procedures.

use std::mem;

use vouch_programs::{
    LocationId, Operator, Origin, Position, Procedure, ProcedureId, Role, Sign, Statement,
    VariableId, Violation,
};

use super::contracts::{FROM_ROOT, Variant};
use super::names::Binding;
use super::objects::Storage;
use super::places::{Place, Site};
use super::scopes::Frame;
use super::{Lowered, Lowering, Pending, START, Typed};
use crate::cbmc_contracts::WRAPPER;
use crate::tree::{Body, Function, Key, LIBRARY, Variable};
use crate::types::Type;

/// The [`Origin::Input`] of an argument of `--function`.
const ARGUMENT: &str = "$argument";

impl<'a> Lowering<'a> {
    /// Where a function is defined, if it is.
    pub(super) fn position_of(&self, key: &str) -> Option<Position> {
        let Function { origin, .. } = self
            .tree
            .functions
            .get(key)
            .filter(|it| it.body.is_some())?;
        Some(self.tree.units[origin.unit].text.position(origin.offset))
    }

    /// The function that a procedure of this name is made of: a wrapper, or else its own.
    fn source_of(&self, name: &str) -> (&'a Key, &'a Function) {
        let (key, variant) = Variant::of(name);
        let wrapper = self
            .contracts
            .wrappers
            .get(key)
            .filter(|_| variant != Variant::Plain);
        let found = self
            .tree
            .functions
            .get_key_value(wrapper.map_or(key, |it| it));
        found.expect("it is declared")
    }

    fn body_of(&self, key: &str) -> &'a Body {
        self.source_of(key).1.body.as_ref().expect("it is defined")
    }

    pub(super) fn takes_variable_arguments(&self, key: &str) -> bool {
        let is_plain = Variant::of(key).1 == Variant::Plain && !self.task.options.is_version_1;
        is_plain && self.body_of(key).uses_variable_arguments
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

    /// After the declared parameters come their bounds, and the variable arguments. A struct is
    /// passed as a pointer to its bytes, and returned through a last parameter.
    pub(super) fn procedure_of(&mut self, key: &str) -> ProcedureId {
        if let Some(&procedure) = self.procedures.get(key) {
            return procedure;
        }
        let is_start = self.task.entry.as_deref() == Some(key) && !self.facts.calls_entry;
        let id = if is_start {
            START
        } else {
            self.add_procedure(key)
        };
        self.procedures.insert(key.into(), id);
        self.pending.push_back(Pending::Function(key.into()));
        let variable = |this: &mut Self, name: &str, source_name, ty| {
            let name = this.unique(format!("{key}::{name}"));
            this.add_variable(name, source_name, ty, Some(id))
        };
        let (_, source) = self.source_of(key);
        let mut parameters = Vec::from_iter(source.signature.parameters.iter().enumerate().map(
            |(index, &ty)| {
                let name = source
                    .body
                    .as_ref()
                    .map(|it| &it.parameters[index].name[..]);
                variable(self, name.unwrap_or("$parameter"), name, ty)
            },
        ));
        let bounds = Vec::from_iter(
            parameters
                .iter()
                .filter_map(|&it| self.bounds_of(it))
                .flatten(),
        );
        parameters.extend(bounds);
        if self.takes_variable_arguments(key) {
            let ty = self.types.pointer_to(Type::Void);
            parameters.push(variable(self, "$arguments", None, ty));
        }
        if self.is_told_of_root(key) && !is_start {
            parameters.push(variable(self, FROM_ROOT, None, Type::Bool));
        }
        let mut result = None;
        match source.signature.result {
            _ if is_start => {}
            Type::Void => {}
            ty @ Type::Record(_) => parameters.push(variable(self, "$result", None, ty)),
            ty => result = Some(variable(self, "$result", None, ty)),
        }
        let procedure = &mut self.program.procedures[id.index()];
        (procedure.parameters, procedure.result) = (parameters, result);
        id
    }

    pub(super) fn lower_functions(&mut self) -> Lowered {
        self.at = Position::default();
        let is_own = |(key, it): &(&'a Key, &'a Function)| {
            let is_system = self.tree.units[it.origin.unit]
                .text
                .is_in_system_header(it.origin.offset);
            self.task.lowers_all
                && it.body.is_some()
                && !key.starts_with(LIBRARY)
                && !is_system
                && !it.name.starts_with(WRAPPER)
        };
        let mut own = Vec::from_iter(self.tree.functions.iter().filter(is_own));
        own.sort_by_key(|it| it.1.origin);
        for key in own.into_iter().map(|it| it.0).chain(&self.task.entry) {
            self.procedure_of(key);
            self.root_procedure(key);
        }
        let begin = self.location();
        self.lower_pending(begin)?;
        self.check_placement()?;
        if let Some(entry) = self
            .task
            .entry
            .as_ref()
            .filter(|it| self.procedures[*it] != START)
        {
            (self.frame, self.cursor) = (Frame::new(START, "$start"), begin);
            self.at = self.position_of(entry).unwrap_or_default();
            self.call_entry(entry)?;
            self.check_end();
            self.link(self.program.procedure(START).exit);
        }
        (self.frame, self.cursor) = (Frame::startup(""), self.location());
        self.frame.function = self.program.procedure(START).name.clone();
        let chooser = self.cursor;
        if self.is_annotated() {
            self.choose_function()?;
        }
        self.link(begin);
        self.lower_pending(begin)?;
        (self.frame, self.cursor) = (Frame::startup(""), self.program.procedure(START).entry);
        self.at = Position::default();
        self.furnish_statics();
        for fragment in mem::take(&mut self.startup) {
            self.splice(Some(fragment));
        }
        self.link(chooser);
        Ok(())
    }

    fn lower_pending(&mut self, begin: LocationId) -> Lowered {
        while let Some(next) = self.pending.pop_front() {
            match next {
                Pending::Initialiser(key) => self.initialise_global(&key)?,
                Pending::Function(name) => {
                    let (key, source) = self.source_of(&name);
                    self.in_unit(source.origin.unit, |this| match Variant::of(&name) {
                        (own, Variant::StandIn) if own == &**key => {
                            this.stand_in(&name, this.procedures[&name])
                        }
                        _ => this.function(&name, begin),
                    })?
                }
            }
        }
        Ok(())
    }

    /// For an entry that the program calls too, or that has a contract.
    fn call_entry(&mut self, key: &str) -> Lowered {
        let mut arguments = Vec::new();
        for parameter in &self.body_of(key).parameters {
            let name = self.local_name(&parameter.name);
            let variable =
                self.add_variable(name, Some(&parameter.name), parameter.ty, Some(START));
            if !self.choose_argument(key, arguments.len(), variable, parameter.ty) {
                self.unmodelled(&format!("the arguments of {key}"), Type::Void);
            }
            arguments.push(Typed::new(parameter.ty, self.read_variable(variable)));
        }
        self.full_expression(|this| this.call_definition(key, &arguments, false))?;
        self.resolve_jumps()
    }

    /// `begin` is where the start procedure goes on when the statics are initialised.
    fn function(&mut self, key: &str, begin: LocationId) -> Lowered {
        let (body, id) = (self.body_of(key), self.procedure_of(key));
        let Procedure {
            entry,
            exit,
            result,
            ..
        } = *self.program.procedure(id);
        let (source, function) = self.source_of(key);
        let first = self.position_of(source).unwrap_or_default();
        let last = self.text.position(body.block.span.end - 1);
        self.program.locations[entry.index()].position = first;
        self.program.locations[exit.index()].position = last;
        (self.frame, self.at) = (Frame::new(id, key), first);
        self.frame.result = function.signature.result;
        self.frame.return_to = self.destination();
        self.cursor = if id == START { begin } else { entry };
        let allocates = self
            .footprints
            .of_function(source)
            .is_some_and(|it| it.allocates);
        if self.facts.recursive.contains(key) && (allocates || !self.is_strict()) {
            self.check_leaks();
        }
        self.begin_function()?;
        self.block(|this| {
            this.bind_parameters(key, body)?;
            this.statement(&body.block)?;
            this.at = last;
            result
                .into_iter()
                .for_each(|result| this.leave_without(key, result));
            this.leave_record_unset()?;
            this.jump(this.frame.return_to);
            Ok(())
        })?;
        self.cursor = self.frame.return_to;
        let may_return = self.boolean(!body.is_no_return);
        self.forbid_unless(may_return, Violation::Abort);
        self.release_allocas();
        self.end_function()?;
        if id == START {
            self.check_end();
        }
        self.link(exit);
        self.resolve_jumps()
    }

    /// At the closing brace of a function with a result.
    fn leave_without(&mut self, key: &str, result: VariableId) {
        if key == "main" && self.is_strict() {
            let zero = self.zero_of(self.program.variable(result).sort);
            return self.hide(Statement::Assign(result, zero));
        }
        self.leave_unset(result, Role::Hidden);
    }

    fn bind_parameters(&mut self, key: &str, body: &'a Body) -> Lowered {
        let is_start = self.frame.procedure == START;
        let variables = &mut self.program.procedures[self.frame.procedure.index()].parameters;
        let variables = if is_start {
            mem::take(variables)
        } else {
            variables.clone()
        };
        let is_list = |it: &&VariableId| self.program.variable(**it).name.ends_with("::$arguments");
        self.frame.variable_arguments = variables.iter().find(is_list).copied();
        for (index, (parameter, &variable)) in body.parameters.iter().zip(&variables).enumerate() {
            self.measure(&parameter.lengths)?;
            if parameter.name.is_empty() {
                continue;
            } else if is_start && !self.choose_argument(key, index, variable, parameter.ty) {
                let site = Site::Unmodelled(format!("the arguments of {key}").into());
                self.bind(parameter, Binding::Local(Place::new(parameter.ty, site)));
                continue;
            }
            self.bind_parameter(parameter, variable)?;
        }
        Ok(())
    }

    /// Gives the entry any number, or `main` any count. A pointer needs a harness or a contract.
    fn choose_argument(&mut self, key: &str, index: usize, variable: VariableId, ty: Type) -> bool {
        if key != "main" && ty.is_integer() {
            let havoc = Statement::Havoc(variable, Origin::Input(ARGUMENT.to_owned()));
            self.emit(havoc, Role::Step("an argument".to_owned()));
            return true;
        } else if index > 0 || ty != Type::INT {
            return false;
        }
        self.hide(Statement::Havoc(variable, Origin::Uninitialised));
        let count = Typed::new(ty, self.read_variable(variable));
        let (zero, count) = (self.zero(ty).term, self.bits(count));
        let is_positive = self.apply(Operator::Less(Sign::Signed), &[zero, count]);
        self.hide(Statement::Assume(is_positive));
        true
    }

    fn bind_parameter(&mut self, parameter: &Variable, variable: VariableId) -> Lowered {
        let (key, ty) = (self.program.variable(variable).name.clone(), parameter.ty);
        if self.is_variable(&key, ty) {
            self.bind_variable(parameter, variable);
            return Ok(());
        }
        let pointer = self.pointer_variable(&key, &parameter.name);
        let object = self.new_object(pointer, Storage::of(parameter), Frame::declare)?;
        let term = self.read_variable(variable);
        if !matches!(ty, Type::Opaque { .. }) {
            self.write(object, Typed::new(ty, term), None, Role::Hidden)?;
        }
        if self.tracks_leaks() && self.is_pointer(term) {
            let null = self.null();
            self.hide(Statement::Assign(variable, null));
        }
        let place = self.object(ty, object);
        self.bind(parameter, Binding::Local(place));
        Ok(())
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
                self.check_live(value.term, self.facts.frees && ty.is_pointer());
                let place = Place::new(ty, Site::Variable(result));
                self.store(&place, value, false, role)?;
            }
            (None, Some(result), _) => self.leave_unset(result, role),
            (Some(value), None, Some(result)) if matches!(ty, Type::Record(_)) => {
                let (result, value) = (self.read_variable(result), self.convert(value, ty)?);
                self.write(result, value, None, role)?;
            }
            _ => {
                value.into_iter().for_each(|value| self.consume(value));
                self.emit(Statement::Skip, role);
            }
        }
        self.jump(self.frame.return_to);
        Ok(())
    }
}
