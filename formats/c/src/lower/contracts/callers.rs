//! For each function with a contract, a procedure that calls it in any state that the
//! preconditions allow. A run takes one of them, or else `main`.

use rustc_hash::FxHashSet;
use vouch_acsl::{ALLOWED, CALLER, Checked, Kind, MAIN, Node};
use vouch_programs::{Position, ProcedureId, Role, Statement, TermId};

use super::holders::Holder;
use super::{Condition, Formal, Lowered, Lowering, Variant};
use crate::lower::Typed;
use crate::types::Type;

impl Lowering<'_> {
    /// Those with a contract, and those with annotations that nothing calls. With a focus, it must lead
    /// to them.
    fn roots(&mut self) -> Vec<String> {
        let focus = self.task.focus.as_ref().map(|key| self.root_procedure(key));
        let in_focus = focus.map(|it| self.callees(it));
        let name =
            |&procedure: &ProcedureId| Variant::of(&self.program.procedure(procedure).name).0;
        let in_focus = in_focus.map(|all| FxHashSet::from_iter(all.iter().map(name)));
        let edges = self.program.locations.iter().flat_map(|it| &it.edges);
        let called = edges.filter_map(|edge| match edge.statement {
            Statement::Call { procedure, .. } => Some(&self.program.procedure(procedure).name),
            _ => None,
        });
        let called: FxHashSet<&String> = called.collect();
        let mut roots: Vec<(Position, String)> = (self.tree.functions.keys())
            .filter(|&key| self.task.entry.as_ref() != Some(key))
            .map(|key| key.to_string())
            .filter(|name| {
                let is_alone = self.contracts.annotated.contains(name) && !called.contains(name);
                is_alone
                    || self.contracts.parts.contains_key(name)
                    || self.contracts.wrappers.contains_key(&name[..])
            })
            .filter(|name| in_focus.as_ref().is_none_or(|all| all.contains(&name[..])))
            .filter_map(|name| Some((self.position_of(&name)?, name)))
            .collect();
        roots.sort_unstable();
        roots.into_iter().map(|root| root.1).collect()
    }

    /// What a root calls.
    pub fn root_procedure(&mut self, key: &str) -> ProcedureId {
        let is_wrapped = self.contracts.wrappers.contains_key(key);
        self.procedure_of(
            &if is_wrapped {
                Variant::Assumed
            } else {
                Variant::Plain
            }
            .name(key),
        )
    }

    /// At the start of a run. What follows is the way to `main`.
    pub fn choose_function(&mut self) -> Lowered {
        let (roots, has_main) = (self.roots(), self.task.entry.is_some());
        self.at = Position::default();
        if roots.is_empty() && !has_main {
            return self.invalid("there is no function main, and none with a contract");
        }
        let mut calls = Vec::new();
        for name in &roots {
            let (procedure, cases) = self.caller(name)?;
            calls.extend(cases.into_iter().map(|arguments| Statement::Call {
                procedure,
                arguments,
                result: None,
            }));
        }
        let count = calls.len();
        for (number, call) in (1..).zip(calls) {
            let is_chosen = match has_main || number < count {
                true => self.any(Type::Bool),
                false => self.boolean(true),
            };
            let [chosen, other] = self.fork(is_chosen, None);
            self.cursor = chosen;
            self.hide(call);
            self.cursor = other;
        }
        let main = self.location();
        self.name_location(main, MAIN);
        self.link(main);
        Ok(())
    }

    /// With the arguments of each call that it needs.
    fn caller(&mut self, name: &str) -> Lowered<(ProcedureId, Vec<Vec<TermId>>)> {
        let position = self.position_of(name).expect("a root is defined");
        self.contracts.checked.push(Checked {
            name: name.to_owned(),
            position,
            arrays: Vec::new(),
        });
        self.own_procedure(&format!("{name}{CALLER}"), position, |this, id| {
            let text = format!("any call of {name} that its preconditions allow");
            this.emit(Statement::Skip, Role::Step(text));
            let formals = this.copy_parameters(name);
            let hosts = this.any_globals(name)?;
            if this.contracts.wrappers.contains_key(name) {
                this.any_fresh_arguments(&formals)?;
                this.call_with(&Variant::Assumed.name(name), &formals)?;
                return Ok((id, vec![Vec::new()]));
            }
            let conditions = this.contract(name, Kind::Precondition, &formals)?;
            let (listed, cases) = this.few_values(&formals, &conditions).unzip();
            let mut others = formals.clone();
            others.retain(|it| Some(it.variable) != listed);
            let holders = this.any_arguments(&others, &conditions, &hosts)?;
            this.assume_all(&conditions, &holders)?;
            this.at = position;
            this.note_allowed(&format!("{name}{CALLER}"));
            this.call_with(name, &formals)?;
            Ok((id, cases.unwrap_or_else(|| vec![Vec::new()])))
        })
    }

    /// The caller's own variables for the function's parameters.
    fn copy_parameters(&mut self, name: &str) -> Vec<Formal> {
        let callee = self.procedure_of(name);
        let parameters = self.program.procedure(callee).parameters.clone();
        let signature = self.tree.functions[name].signature.clone();
        let copy = |(parameter, &ty)| {
            let source_name = self.program.variable(parameter).source_name.clone();
            let key = self.local_name(source_name.as_deref().unwrap_or_default());
            let owner = Some(self.frame.procedure);
            let variable = self.add_variable(key, source_name.as_deref(), ty, owner);
            Formal { variable, ty }
        };
        (parameters.into_iter().zip(&signature.parameters).map(copy)).collect()
    }

    fn assume_all(&mut self, conditions: &[Condition], holders: &[Holder]) -> Lowered {
        let mut conjuncts = Vec::new();
        for condition in conditions {
            conjuncts.extend(
                condition
                    .formula
                    .conjuncts()
                    .into_iter()
                    .map(|part| (part, condition)),
            );
        }
        // What says that memory can be read may stand after what reads it.
        let reads = &mut |node: &Node| {
            matches!(
                node,
                Node::Load(..) | Node::LoadPointer(..) | Node::Call(..)
            )
        };
        conjuncts.sort_by_cached_key(|(part, _)| part.any(reads));
        for (conjunct, condition) in conjuncts {
            self.at = condition.written.at;
            let holds = self.evaluate_truth(conjunct, &condition.arguments, false)?;
            self.hide(Statement::Assume(holds));
            self.keep_out_of_slots(conjunct, &condition.arguments, holders)?;
        }
        Ok(())
    }

    /// Marks where the arguments that this caller has made are known to satisfy the preconditions.
    pub(super) fn note_allowed(&mut self, caller: &str) {
        let (allowed, own) = (
            self.location(),
            std::mem::replace(&mut self.frame.function, caller.to_owned()),
        );
        self.name_location(allowed, ALLOWED);
        self.frame.function = own;
        self.link(allowed);
    }

    fn call_with(&mut self, name: &str, formals: &[Formal]) -> Lowered {
        let read = |&Formal { variable, ty }: &Formal| Typed::new(ty, self.read_variable(variable));
        let arguments: Vec<Typed> = formals.iter().map(read).collect();
        self.full_expression(|this| {
            this.call_definition(name, &arguments, true)?;
            this.check_leaks();
            Ok(())
        })
    }
}
