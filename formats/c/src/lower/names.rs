//! What identifiers stand for, and what variables are called in evidence.

use rustc_hash::FxHashMap;
use vouch_programs::{ProcedureId, Sort, TermId, Variable, VariableId};

use super::Lowering;
use super::places::Place;
use crate::tree::{self, Named};
use crate::types::Type;

#[derive(Clone)]
pub enum Binding {
    Local(Place),
    /// A key of [`Lowering::globals`].
    Global(String),
    Function,
    Enumerator(Type, u128),
    /// A tag's name has a blank before it.
    Type(Type),
}

/// What annotations see of the blocks around them. The tree has resolved the code's own names.
#[derive(Default)]
pub struct Names {
    blocks: Vec<FxHashMap<String, Binding>>,
}

impl From<&Named> for Binding {
    fn from(named: &Named) -> Binding {
        match *named {
            Named::Global(ref key) => Binding::Global(key.to_string()),
            Named::Function => Binding::Function,
            Named::Enumerator(ty, value) => Binding::Enumerator(ty, value),
            Named::Type(ty) => Binding::Type(ty),
        }
    }
}

impl Names {
    pub fn enter(&mut self) {
        self.blocks.push(FxHashMap::default());
    }

    pub fn leave(&mut self) {
        self.blocks.pop();
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.blocks.iter().rev().find_map(|block| block.get(name))
    }

    /// Whether it is bound in a function's outermost block and in no other.
    pub fn is_parameter(&self, name: &str) -> bool {
        self.blocks.iter().rposition(|it| it.contains_key(name)) == Some(0)
    }

    pub fn insert(&mut self, name: &str, binding: Binding) {
        if let Some(block) = self.blocks.last_mut() {
            block.insert(name.to_owned(), binding);
        }
    }
}

impl Lowering<'_> {
    pub(super) fn bind(&mut self, variable: &tree::Variable, binding: Binding) {
        if self.text.annotations.is_some() {
            self.names.insert(&variable.name, binding.clone());
        }
        self.locals.insert(variable.id, binding);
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
            holds_float: false,
            procedure,
        });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    /// A variable that lives as long as another, and says more about it.
    pub(super) fn companion(&mut self, of: VariableId, suffix: &str, ty: Type) -> VariableId {
        let Variable {
            name, procedure, ..
        } = self.program.variable(of);
        self.add_variable(format!("{name}${suffix}"), None, ty, *procedure)
    }

    pub(super) fn is_result(&self, variable: VariableId) -> bool {
        let owner = self.program.variable(variable).procedure;
        owner.is_some_and(|it| self.program.procedure(it).result == Some(variable))
    }

    /// A global that the source does not have, with its value.
    pub(super) fn hidden_global(&mut self, name: &str, ty: Type) -> (VariableId, TermId) {
        let variable = self.hidden_globals.get(name).copied().unwrap_or_else(|| {
            let variable = self.add_variable(name.to_owned(), None, ty, None);
            self.hidden_globals.insert(name.to_owned(), variable);
            variable
        });
        (variable, self.read_variable(variable))
    }

    /// Whether what is declared with this unique name can be a variable instead of an object.
    pub(super) fn is_variable(&self, name: &str, ty: Type) -> bool {
        ty.is_scalar() && !matches!(ty, Type::Opaque { .. }) && !self.facts.addressed.contains(name)
    }
}
