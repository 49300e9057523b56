//! What identifiers stand for, and what variables are called in evidence.

use rustc_hash::FxHashMap;
use vouch_programs::{ProcedureId, Sort, Variable, VariableId};

use super::places::Place;
use super::specifiers::Qualified;
use super::{Lowering, Typed};
use crate::types::Type;

#[derive(Clone)]
pub enum Binding {
    Local(Place),
    /// A key of [`Lowering::globals`].
    Global(String),
    Function(Type),
    Enumerator(Typed),
    Typedef(Qualified),
    /// Bound to the tag with a blank before it.
    Tag(Type),
}

#[derive(Default)]
pub struct Names {
    /// Each meaning that a name has had at file scope, with its `order`.
    file: FxHashMap<String, Vec<(usize, Binding)>>,
    blocks: Vec<FxHashMap<String, Binding>>,
    /// Counts the file's declarations. Later ones are out of sight.
    pub order: usize,
}

impl Names {
    pub fn enter(&mut self) {
        self.blocks.push(FxHashMap::default());
    }

    pub fn leave(&mut self) {
        self.blocks.pop();
    }

    pub fn is_file_scope(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        let local = self.blocks.iter().rev().find_map(|block| block.get(name));
        local.or_else(|| self.at_file_scope(name))
    }

    pub fn get_innermost(&self, name: &str) -> Option<&Binding> {
        match self.blocks.last() {
            Some(block) => block.get(name),
            None => self.at_file_scope(name),
        }
    }

    /// Whether it is bound in a function's outermost block and in no other.
    pub fn is_parameter(&self, name: &str) -> bool {
        self.blocks.iter().rposition(|it| it.contains_key(name)) == Some(0)
    }

    pub fn at_file_scope(&self, name: &str) -> Option<&Binding> {
        let meanings = self.file.get(name)?;
        let visible = meanings.partition_point(|(order, _)| *order <= self.order);
        Some(&meanings[..visible].last()?.1)
    }

    pub fn insert(&mut self, name: &str, binding: Binding) {
        match self.blocks.last_mut() {
            Some(block) => drop(block.insert(name.to_owned(), binding)),
            None => (self.file.entry(name.to_owned()).or_default()).push((self.order, binding)),
        }
    }
}

impl Lowering<'_> {
    /// Binds a name, which only a declaration of the same thing may have bound in this scope.
    pub(super) fn bind(&mut self, name: &str, binding: Binding) -> super::Lowered {
        match (self.names.get_innermost(name), &binding) {
            (Some(Binding::Global(old)), Binding::Global(new)) if old == new => {}
            (None, _)
            | (Some(Binding::Function(_)), Binding::Function(_))
            | (Some(Binding::Typedef(_)), Binding::Typedef(_)) => {}
            _ => return self.invalid(format!("{} is declared twice", name.trim_start())),
        }
        self.names.insert(name, binding);
        Ok(())
    }

    /// The name itself the first time, then `name~2` and so on.
    pub(super) fn unique(&mut self, name: String) -> String {
        let count = self.taken_names.entry(name.clone()).or_default();
        *count += 1;
        match *count {
            1 => name,
            count => format!("{name}~{count}"),
        }
    }

    pub(super) fn local_name(&mut self, name: &str) -> String {
        self.unique(format!("{}::{name}", self.frame.function))
    }

    /// A variable of this unique name. An integer that is assigned an address is kept as a pointer.
    pub(super) fn add_variable(
        &mut self,
        name: String,
        source_name: Option<&str>,
        ty: Type,
        procedure: Option<ProcedureId>,
    ) -> VariableId {
        let sort = match self.facts.carriers.contains(&name) {
            true => Sort::Pointer(self.program.pointer_bits),
            false => self.types.sort(ty),
        };
        self.program.variables.push(Variable {
            name,
            source_name: source_name.map(str::to_owned),
            sort,
            signed: ty.is_signed(),
            procedure,
        });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    /// Whether what is declared with this unique name can be a variable instead of an object.
    pub(super) fn is_variable(&self, name: &str, ty: Type) -> bool {
        ty.is_scalar() && !matches!(ty, Type::Opaque { .. }) && !self.facts.addressed.contains(name)
    }
}
