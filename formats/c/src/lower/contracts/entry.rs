//! The start and the end of a function, and the copies that `\old` reads.

use std::collections::BTreeMap;
use std::mem;

use vouch_acsl::Kind;
use vouch_programs::{LocationId, Node, Operator, Statement, TermId, VariableId};

use super::{Formal, Lowered, Lowering, Variant};
use crate::types::Type;

/// The name of the parameter that [says so](Lowering::is_told_of_root).
pub const FROM_ROOT: &str = "$from-root";

/// The code before a function's body. It grows as the function's clauses are lowered.
pub struct Entry {
    end: LocationId,
    body: LocationId,
    /// By variable, its value at the start.
    values: BTreeMap<VariableId, TermId>,
    /// By pointer at the start, a copy of its object.
    objects: BTreeMap<TermId, TermId>,
}

impl Lowering<'_> {
    pub fn begin_function(&mut self) -> Lowered {
        if self.is_annotated() && !self.is_in_library() {
            // What the caller of a root has assumed would only be harder to prove again.
            let is_assumed = self.root_parameter().map(|it| self.read_variable(it));
            let ways = is_assumed.map(|it| self.fork(it, None));
            self.cursor = ways.map_or(self.cursor, |it| it[1]);
            self.check_contract(Kind::Precondition)?;
            ways.into_iter().for_each(|it| self.link(it[0]));
            self.check_contract(Kind::Assertion)?;
            self.watch_assigns()?;
            self.open_entry();
        }
        Ok(())
    }

    /// Whether a procedure of the outline has a parameter for whether a root calls it.
    pub fn is_told_of_root(&self, key: &str) -> bool {
        self.contracts.outlines && self.contracts.parts.contains_key(key)
    }

    fn root_parameter(&self) -> Option<VariableId> {
        let mut parameters = self
            .program
            .procedure(self.frame.procedure)
            .parameters
            .iter();
        parameters
            .find(|&&it| self.program.variable(it).name.ends_with(FROM_ROOT))
            .copied()
    }

    pub(super) fn open_entry(&mut self) {
        let (end, body) = (self.cursor, self.location());
        self.cursor = body;
        self.contracts.entry = Some(Entry {
            end,
            body,
            values: BTreeMap::new(),
            objects: BTreeMap::new(),
        });
    }

    pub fn end_function(&mut self) -> Lowered {
        self.stop_watching();
        self.check_contract(Kind::Postcondition)?;
        self.close_entry();
        Ok(())
    }

    pub(super) fn close_entry(&mut self) {
        if let Some(entry) = self.contracts.entry.take() {
            for copy in entry.objects.into_values() {
                self.hide(Statement::Release(copy));
            }
            let end = mem::replace(&mut self.cursor, entry.end);
            self.link(entry.body);
            self.cursor = end;
        }
    }

    /// The parameters of the function that is being lowered.
    pub(super) fn formals(&self) -> Vec<Formal> {
        let variables = &self.program.procedure(self.frame.procedure).parameters;
        let definition = self.tree.functions.get(Variant::of(&self.frame.function).0);
        let types = definition.iter().flat_map(|it| &it.signature.parameters);
        let formal = |(&variable, &ty)| Formal { variable, ty };
        variables.iter().zip(types).map(formal).collect()
    }

    /// A new variable, which `set` gives its value before the body.
    fn remember(&mut self, ty: Type, set: impl FnOnce(&mut Self, VariableId)) -> Option<TermId> {
        let end = self.contracts.entry.as_ref()?.end;
        let outer = mem::replace(&mut self.cursor, end);
        let variable = self.hidden_variable(ty);
        set(self, variable);
        self.contracts.entry.as_mut()?.end = mem::replace(&mut self.cursor, outer);
        Some(self.read_variable(variable))
    }

    /// The value that a parameter or a global had at the start.
    pub(super) fn old_value(&mut self, variable: VariableId) -> Option<TermId> {
        if let Some(&known) = self.contracts.entry.as_ref()?.values.get(&variable) {
            return Some(known);
        }
        let original = self.program.variable(variable).clone();
        let old = self.remember(Type::Bool, |this, old| {
            let copy = &mut this.program.variables[old.index()];
            (copy.sort, copy.signed) = (original.sort, original.signed);
            copy.source_name = original.source_name.map(|name| format!("\\old({name})"));
            let value = this.read_variable(variable);
            this.hide(Statement::Assign(old, value));
        })?;
        self.contracts.entry.as_mut()?.values.insert(variable, old);
        Some(old)
    }

    /// The same place as `pointer`, in a copy of its object as it was at the start. `None` unless
    /// it is made from a static object, a parameter, a global, or what those pointed at then.
    pub(super) fn in_old_object(&mut self, pointer: TermId) -> Option<TermId> {
        let (base, _) = self.base(pointer);
        let entry = self.contracts.entry.as_ref()?;
        let parameters = &self.program.procedure(self.frame.procedure).parameters;
        let original = match *self.program.terms.node(base) {
            Node::Constant(_) => base,
            _ if entry.values.values().any(|&old| old == base) => base,
            Node::Variable(id, _)
                if parameters.contains(&id) || self.program.variable(id).procedure.is_none() =>
            {
                self.old_value(id)?
            }
            _ if self.is_known_at_entry(base) => base,
            _ => return None,
        };
        let copy = match self.contracts.entry.as_ref()?.objects.get(&original) {
            Some(&copy) => copy,
            None => self.copy_object(original)?,
        };
        let is_same = self.same_object(base, original);
        self.require(
            is_same,
            "the old contents of an object that no argument pointed at",
        );
        let offset = self.offset(pointer);
        Some(self.advance(copy, offset))
    }

    /// Whether the term is the same at the start as later, since it reads only what was remembered there.
    fn is_known_at_entry(&self, term: TermId) -> bool {
        let (Some(entry), terms) = (&self.contracts.entry, &self.program.terms) else {
            return false;
        };
        let is_copy = |pointer: TermId| {
            let base = match self.operator(pointer) {
                Some((Operator::Advance, &[base, _])) => base,
                _ => pointer,
            };
            entry.objects.values().any(|&it| it == base)
        };
        terms
            .cone([term])
            .into_iter()
            .all(|part| match terms.node(part) {
                Node::Apply(operator, operands) if operator.reads_memory() => is_copy(operands[0]),
                Node::Variable(..) => is_copy(part) || entry.values.values().any(|&it| it == part),
                _ => true,
            })
    }

    fn copy_object(&mut self, original: TermId) -> Option<TermId> {
        let ty = self.types.pointer_to(Type::Void);
        let copy = self.remember(ty, |this, copy| {
            let [is_live, size] =
                [Operator::IsLive, Operator::Size].map(|it| this.of_object(it, original));
            let (zero, offset) = (this.word(0), this.offset(original));
            let (length, back) = (
                this.choose(is_live, size, zero),
                this.subtract(zero, offset),
            );
            let (from, to) = (this.advance(original, back), this.read_variable(copy));
            this.hide(Statement::Allocate {
                pointer: copy,
                size: length,
                on_heap: false,
                zeroed: this.contracts.outlines,
            });
            // A proof is shorter if no read has to ask whether it straddles the end of the copy.
            let half = 1 << (this.program.pointer_bits - 1);
            let length = if this.contracts.outlines {
                this.word(half)
            } else {
                length
            };
            this.hide(Statement::Copy { to, from, length });
        })?;
        let entry = self.contracts.entry.as_mut()?;
        entry.objects.insert(original, copy);
        Some(copy)
    }
}
