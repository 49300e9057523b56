//! Variables and objects that the source does not name.

use vouch_programs::{Node, Origin, Role, Sort, Statement, TermId, VariableId};

use super::objects::Storage;
use super::scopes::{Frame, Local};
use super::{Lowered, Lowering, Typed};
use crate::types::Type;

impl Lowering<'_> {
    /// A variable that lives as long as its function's activation.
    pub(super) fn hidden_variable(&mut self, ty: Type) -> VariableId {
        let name = self.local_name(&format!("${}", self.at.line));
        self.add_variable(name, None, ty, Some(self.frame.procedure))
    }

    pub(super) fn temporary(&mut self, ty: Type, sort: Sort) -> VariableId {
        let variable = self.hidden_variable(ty);
        self.program.variables[variable.index()].sort = sort;
        if matches!(sort, Sort::Pointer(_)) {
            self.frame.declare(Local::Temporary(variable));
        }
        variable
    }

    /// An arbitrary value that is no input. Its variable is named after what is chosen.
    pub(super) fn choice(&mut self, what: &str, ty: Type) -> TermId {
        self.shown_choice(what, ty, None)
    }

    /// The same, which an error path shows as the value of this text.
    pub(super) fn shown_choice(&mut self, what: &str, ty: Type, text: Option<String>) -> TermId {
        let name = self.local_name(&format!("{what}{}", self.at.line));
        let variable = self.add_variable(name, text.as_deref(), ty, Some(self.frame.procedure));
        let role = text.map_or(Role::Hidden, |text| Role::Step(format!("reading {text}")));
        self.emit(Statement::Havoc(variable, Origin::Uninitialised), role);
        self.read_variable(variable)
    }

    /// An object that lives as long as the scope that `declare` puts it in.
    pub(super) fn new_object(
        &mut self,
        pointer: VariableId,
        storage: Storage,
        declare: fn(&mut Frame, Local),
    ) -> Lowered<TermId> {
        let Some(size) = self.types.fixed_size(storage.ty) else {
            return self.invalid("a value has an incomplete type");
        };
        declare(&mut self.frame, Local::Object { pointer, size });
        let (pointer, size) = (self.read_variable(pointer), self.word(size));
        self.extents.insert(pointer, size);
        self.storages.insert(pointer, storage);
        Ok(pointer)
    }

    pub(super) fn temporary_object(&mut self, ty: Type) -> Lowered<TermId> {
        let (pointer, align) = (self.hidden_variable(ty), self.natural_align(ty));
        self.new_object(pointer, Storage::plain(ty, align), Frame::declare)
    }

    /// A struct whose bytes are set, but to anything.
    pub(super) fn any_record(&mut self, ty: Type) -> Lowered<TermId> {
        let (record, size) = (self.temporary_object(ty)?, self.size_term(ty)?);
        self.make_arbitrary(record, size, false);
        Ok(record)
    }

    /// A copy that lasts until the end of the full expression.
    pub(super) fn save(&mut self, mut value: Typed) -> Lowered<Typed> {
        if let Type::Record(_) = value.ty {
            let copy = self.temporary_object(value.ty)?;
            self.write(copy, value, None, Role::Hidden)?;
            value.term = copy;
        } else if self.as_constant(value.term).is_none() {
            let copy = self.temporary(value.ty, self.sort(value.term));
            self.hide(Statement::Assign(copy, value.term));
            value.term = self.read_variable(copy);
        }
        for end in value.within.iter_mut().flatten() {
            *end = self.save(Typed::new(self.types.word(false), *end))?.term;
        }
        Ok(value)
    }

    /// The value, saved if a store or a call could change it.
    pub(super) fn hold(&mut self, value: Typed) -> Lowered<Typed> {
        let terms = &self.program.terms;
        let can_change = |term| match terms.node(term) {
            Node::Variable(variable, _) => self.program.variable(*variable).procedure.is_none(),
            Node::Apply(operator, _) => operator.reads_memory(),
            _ => false,
        };
        match matches!(value.ty, Type::Record(_))
            || terms
                .cone(value.within.into_iter().flatten().chain([value.term]))
                .into_iter()
                .any(can_change)
        {
            true => self.save(value),
            false => Ok(value),
        }
    }
}
