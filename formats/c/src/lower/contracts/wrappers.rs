//! CBMC's contracts, once they have been [turned into C](crate::cbmc_contracts).
//!
//! A function's contract has become a *wrapper* that calls it. That is lowered as each [`Variant`] but
//! the plain one, and the builtins in it mean what the variant needs.

use std::collections::BTreeMap;
use std::mem;

use vouch_acsl::{CALLER, Kind};
use vouch_programs::{Role, Statement, TermId, Violation};

use super::assigns::Listed;
use super::{Lowered, Lowering, Variant};
use crate::cbmc_contracts::WRAPPER;
use crate::effects::Node;
use crate::lower::Typed;
use crate::lower::calls::Call;
use crate::tree::{self, Declaration, Initialiser, Key, StatementKind, Tree};
use crate::types::Type;
use crate::{Check, Dialect, Options};

/// While this global is true, a read outside every object gives any value. A clause that is assumed may
/// read through a pointer beside an `is_fresh` that has failed.
const IS_EXCUSED: &str = "$excused";
/// While a contract's preconditions are evaluated.
const IS_IN_CONTRACT: &str = "$in-contract";

#[derive(Default)]
pub struct State {
    listed: Listed,
    /// Whether the next call is that of the wrapper's own function.
    is_due: bool,
}

/// By the function that it is for.
pub fn wrappers(tree: &Tree) -> Lowered<BTreeMap<Key, Key>> {
    let mut all = BTreeMap::<Key, Key>::new();
    let place = |key: &Key| {
        let origin = tree.functions[key].origin;
        (&tree.units[origin.unit].text, origin.offset)
    };
    for (key, function) in &tree.functions {
        let (Some(name), Some(body)) = (function.name.strip_prefix(WRAPPER), &function.body) else {
            continue;
        };
        let mut own = None;
        Node::Statement(&body.block).walk(&mut |node| {
            if let Node::Expression(tree::Expression {
                kind: tree::Kind::Call(call),
                ..
            }) = node
            {
                own = call
                    .function()
                    .filter(|it| tree.functions[*it].name == name)
                    .or(own);
            }
        });
        // Several files may include one header.
        let first = own.map(|own| all.entry(own.clone()).or_insert(key.clone()));
        let (text, at) = place(key);
        let first = first.map(|it| place(it));
        if first.is_none_or(|(other, there)| other.line(there) != text.line(at)) {
            return Err(text.error(
                text.position(at),
                format!("{name} has another contract, or is replaced by a stub"),
            ));
        }
    }
    Ok(all)
}

/// Where runs start, and the function whose callees are the only ones to be checked. A function with a
/// contract is not started in, but called with all that its preconditions allow.
pub fn first_function(
    tree: &Tree,
    entry: Option<Key>,
    options: &Options,
) -> Lowered<[Option<Key>; 2]> {
    let Some(entry) = entry else {
        return Ok([None, None]);
    };
    let wrappers = wrappers(tree)?;
    let mut prototypes = tree.units.iter().flat_map(|it| &it.prototypes);
    let has_contract = wrappers.contains_key(&entry) || prototypes.any(|it| it.function == entry);
    let enforced = enforced_by(tree, &entry)
        .filter(|it| wrappers.contains_key(*it) && tree.functions[*it].body.is_some());
    Ok(
        match enforced.filter(|_| options.dialect == Dialect::Cbmc) {
            Some(function) => [None, Some(function.clone())],
            None if has_contract && &*entry != "main" => [None, Some(entry)],
            None if &*entry != "main" || options.dialect == Dialect::Cbmc => {
                [Some(entry.clone()), Some(entry)]
            }
            None => [Some(entry), None],
        },
    )
}

/// A harness that only passes variables that it has not set is how CBMC is asked to check a contract.
fn enforced_by<'t>(tree: &'t Tree, harness: &str) -> Option<&'t Key> {
    let StatementKind::Block(items) = &tree.functions[harness].body.as_ref()?.block.kind else {
        return None;
    };
    let (last, declarations) = items.split_last()?;
    let is_unset =
        |it: &Declaration| matches!(it, Declaration::Automatic(it) if it.initialiser.is_none());
    let only_declares = (declarations.iter())
        .all(|it| matches!(&it.kind, StatementKind::Declarations(all) if all.iter().all(is_unset)));
    let is_local = |it: &tree::Expression| matches!(it.kind, tree::Kind::Local(..));
    let expression = match &last.kind {
        StatementKind::Expression(expression) => match &expression.kind {
            tree::Kind::Assign(None, sides) if is_local(&sides[0]) => &sides[1],
            _ => expression,
        },
        StatementKind::Declarations(all) => match &all[..] {
            [Declaration::Automatic(only)] => match only.initialiser.as_ref()? {
                Initialiser::Value(expression) => expression,
                Initialiser::List(_) => return None,
            },
            _ => return None,
        },
        _ => return None,
    };
    let tree::Kind::Call(call) = &expression.unconverted().kind else {
        return None;
    };
    let is_variable = |it: &tree::Expression| matches!(&it.unconverted().kind, tree::Kind::Read(place) if is_local(place) && place.ty.is_scalar());
    call.function()
        .filter(|_| only_declares && call.arguments.iter().all(is_variable))
}

/// The argument of a builtin, as the source has it.
fn written<'c>(call: &'c Call) -> &'c str {
    let shown = match &call.role {
        Role::Step(text) => text.split_once('(').map_or("", |it| it.1),
        _ => "",
    };
    shown.strip_suffix(')').unwrap_or(shown).trim()
}

impl Lowering<'_> {
    /// `None` if it is no builtin of contracts.
    pub fn contract_builtin(&mut self, name: &str, call: &Call) -> Lowered<Option<Typed>> {
        let function = self.frame.function.clone();
        let (key, variant) = Variant::of(&function);
        match (name, call.arguments, variant) {
            ("__vouch_begin", [], _) => {
                let is_nested = self.hidden_global(IS_IN_CONTRACT, Type::Bool).1;
                let is_first = self.not(is_nested);
                self.require(
                    is_first,
                    "a precondition that calls a function with a contract",
                );
                self.set_flag(IS_IN_CONTRACT, true);
                self.set_flag(IS_EXCUSED, variant == Variant::Assumed);
                self.begin_claims(variant == Variant::Assumed);
                if variant == Variant::StandIn {
                    self.refuse_dangling_arguments(key);
                }
            }
            ("__vouch_requires", &[condition], Variant::Assumed) => {
                let holds = self.truth(condition)?;
                self.hide(Statement::Assume(holds));
            }
            ("__vouch_requires", &[condition], _) => {
                self.check_c(Kind::Precondition, condition, call)?
            }
            ("__vouch_entered", [], _) => {
                if variant == Variant::Assumed {
                    self.note_allowed(&format!("{key}{CALLER}"));
                }
                self.set_flag(IS_IN_CONTRACT, false);
                self.set_flag(IS_EXCUSED, true);
                self.begin_claims(false);
            }
            ("__vouch_assigns", &[condition, start, length], _) => {
                self.list_c(condition, start, length)?
            }
            ("__vouch_call", [], _) => {
                self.set_flag(IS_EXCUSED, false);
                self.contracts.wrapper.is_due = true;
            }
            ("__vouch_ensures", &[condition], Variant::StandIn) => {
                let holds = self.truth(condition)?;
                self.assume_promise(holds);
            }
            ("__vouch_ensures", &[condition], _) => {
                self.check_c(Kind::Postcondition, condition, call)?
            }
            ("__vouch_end", [], _) => self.set_flag(IS_EXCUSED, false),
            ("__vouch_invariant", &[condition], _) => {
                self.check_c(Kind::Invariant, condition, call)?
            }
            ("__vouch_initially", &[condition], _) => {
                self.note_clause(Kind::Invariant, written(call));
                return Ok(Some(condition));
            }
            ("__vouch_holds", [], _) => self.end_invariants(),
            ("__vouch_changes", &[start, length], _) if self.contracts.outlines => {
                self.hint_at_range([start.term, length.term]);
            }
            ("__vouch_changes", ..) => {}
            _ => return Ok(None),
        }
        Ok(Some(self.zero(call.result)))
    }

    pub(super) fn set_flag(&mut self, name: &str, value: bool) {
        let ((variable, _), value) = (self.hidden_global(name, Type::Bool), self.boolean(value));
        self.hide(Statement::Assign(variable, value));
    }

    /// Those that a call sets and clears again.
    pub(super) fn clause_flags(&mut self) -> Vec<TermId> {
        let count = if self.contracts.wrappers.is_empty() {
            0
        } else {
            2
        };
        Vec::from_iter(
            [IS_IN_CONTRACT, IS_EXCUSED][..count]
                .iter()
                .map(|it| self.hidden_global(it, Type::Bool).1),
        )
    }

    pub fn is_excused(&mut self) -> TermId {
        match self.contracts.wrappers.is_empty() {
            true => self.boolean(false),
            false => self.hidden_global(IS_EXCUSED, Type::Bool).1,
        }
    }

    fn check_c(&mut self, kind: Kind, condition: Typed, call: &Call) -> Lowered {
        let (text, holds) = (written(call), self.truth(condition)?);
        self.note_clause(kind, text);
        self.fail_unless(holds, text.to_owned());
        Ok(())
    }

    fn list_c(&mut self, condition: Typed, start: Typed, length: Typed) -> Lowered {
        let Some(ty) = self.types.pointee(start.ty) else {
            return self.invalid("what a contract assigns must be an object");
        };
        let (applies, zero) = (self.truth(condition)?, self.word(0));
        let (length, null) = (self.as_word(length).0, self.null());
        let range = [(start.term, null), (length, zero)].map(|(listed, nothing)| {
            let value = self.choose(applies, listed, nothing);
            self.keep(value)
        });
        let ty = if self.types.fixed_size(ty).is_some() {
            ty
        } else {
            Type::BYTE
        };
        self.contracts.wrapper.listed.ranges.push((range, ty));
        Ok(())
    }

    /// `None` unless it is a wrapper's call of its own function.
    pub(super) fn call_from_wrapper(&mut self, key: &str, call: &Call) -> Lowered<Option<Typed>> {
        if !mem::take(&mut self.contracts.wrapper.is_due) {
            return Ok(None);
        }
        let (listed, ty) = (
            mem::take(&mut self.contracts.wrapper.listed),
            self.tree.functions[key].signature.result,
        );
        let value = if Variant::of(&self.frame.function).1 == Variant::StandIn {
            self.make_listed_arbitrary(listed, true)?;
            let result = (ty != Type::Void).then(|| self.temporary(ty, self.types.sort(ty)));
            if let (Type::Record(_), Some(result)) = (ty, result) {
                let object = self.temporary_object(ty)?;
                self.hide(Statement::Assign(result, object));
            }
            self.any_result(ty, result, true)?;
            self.set_flag(IS_EXCUSED, true);
            let nothing = self.zero(ty);
            result.map_or(nothing, |it| Typed::new(ty, self.read_variable(it)))
        } else {
            if self.allows(Check::Absent(Violation::Assigns)) {
                self.watch(|this| Ok(this.boolean(true)), |_| Ok(listed))?;
            }
            self.call_definition(key, call.arguments, call.is_used)?
        };
        self.begin_claims(false);
        Ok(Some(value))
    }
}
