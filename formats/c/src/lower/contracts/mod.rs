//! Contracts, loop invariants and assertions.
//!
//! | File | Job |
//! |---|---|
//! | `meaning`, `names`, `operators`, `logic`, `definitions` | From a clause's syntax to its formula |
//! | `evaluate`, `numbers`, `quantifiers` | From a formula to the code that computes it |
//! | `outline`, `binders` | From a formula to a term, which the outline has in place of that code |
//! | `entry` | What is remembered from the start of a call |
//! | `assigns` | What a call may write |
//! | `callers`, `arguments`, `holders`, `globals` | Calling a function with all that its preconditions allow |
//! | `stand_ins` | A contract in the place of its function |
//! | `warnings` | What the annotations say, and nothing checks |
//! | `wrappers`, `fresh`, `searches` | CBMC's contracts, its `is_fresh`, and its quantifiers |

mod arguments;
mod assigns;
mod binders;
mod callers;
mod definitions;
mod entry;
mod evaluate;
mod fresh;
mod globals;
mod holders;
mod logic;
mod meaning;
mod names;
mod numbers;
mod operators;
mod outline;
mod quantifiers;
mod searches;
mod stand_ins;
mod warnings;
mod wrappers;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_acsl::clauses::Written;
use vouch_acsl::{Checked, Clause, Contracts, Formula, Function, HOLDS, Kind};
use vouch_programs::{Position, ProcedureId, Role, Target, TermId, VariableId, Violation};

use super::scopes::Frame;
use super::{Lowered, Lowering};
use crate::tree::{Key, Prototype};
use crate::types::Type;
use entry::Entry;
pub use entry::FROM_ROOT;
pub use stand_ins::Variant;
pub use wrappers::{first_function, wrappers};

#[derive(Default)]
pub struct State<'a> {
    /// Whether this walk makes [`Contracts::outline`].
    pub outlines: bool,
    /// While a term is made that has no code, whether it is defined so far.
    pub is_defined: Option<TermId>,
    /// For each open loop, some globals, each with its value as the loop began.
    pub before_loops: Vec<Vec<[TermId; 2]>>,
    /// By function, the one that its contract in CBMC's syntax has become.
    pub wrappers: BTreeMap<Key, Key>,
    wrapper: wrappers::State,
    searches: Vec<searches::Search>,
    /// The defined functions at whose calls the outline may take the contract.
    stood_in_for: BTreeSet<String>,
    /// Variables that point at arguments which must not be written.
    pub read_only: Vec<VariableId>,
    /// By function, from its prototypes and its definition.
    parts: BTreeMap<String, Vec<Part<'a>>>,
    /// The units and offsets of the annotations that have found their place.
    placed: FxHashSet<(usize, usize)>,
    /// The functions with annotations in their bodies.
    annotated: BTreeSet<String>,
    entry: Option<Entry>,
    clauses: Vec<Clause>,
    functions: Vec<Function>,
    /// The indices of `functions`, by where they are defined.
    function_indices: FxHashMap<Position, usize>,
    procedures: FxHashMap<usize, ProcedureId>,
    checked: Vec<Checked>,
    mentions: FxHashMap<ProcedureId, globals::Mentions>,
    /// How many bound variables there are.
    variables: usize,
}

#[derive(Clone)]
struct Part<'a> {
    clauses: &'a [Written],
    parameters: Vec<&'a str>,
    unit: usize,
}

/// A clause's formula, with the terms of its arguments.
struct Condition<'a> {
    written: &'a Written,
    formula: Formula,
    arguments: Vec<TermId>,
}

/// A function's parameter or result.
#[derive(Clone, Copy)]
struct Formal {
    variable: VariableId,
    ty: Type,
}

impl<'a> Lowering<'a> {
    /// The clauses that stand before this offset.
    fn clauses_before(&mut self, offset: usize) -> &'a [Written] {
        let annotations = self.text.annotations.as_ref();
        let Some(clauses) = annotations.and_then(|it| it.clauses.get(&offset)) else {
            return &[];
        };
        self.contracts.placed.insert((self.unit, offset));
        clauses
    }

    fn misplaced<T>(&self, clause: &Written) -> Lowered<T> {
        let cause = match clause.kind {
            Kind::Precondition | Kind::Postcondition => "a contract must stand before one function",
            Kind::Invariant => "a loop annotation must stand before a loop",
            Kind::Assertion => "an assertion must stand among statements",
        };
        Err(self.text.annotation_error(clause.at, cause))
    }

    pub fn note_contracts(&mut self) -> Lowered {
        self.contracts.wrappers = wrappers(self.tree)?;
        for index in 0..self.facts.read_only_arguments {
            let ty = self.types.pointer_to(Type::Void);
            let variable = self.add_variable(format!("$constant{index}"), None, ty, None);
            self.contracts.read_only.push(variable);
        }
        for (index, unit) in self.tree.units.iter().enumerate() {
            self.in_unit(index, |this| {
                unit.prototypes
                    .iter()
                    .try_for_each(|it| this.note_contract(it))
            })?;
        }
        Ok(())
    }

    fn note_contract(&mut self, prototype: &'a Prototype) -> Lowered {
        let clauses = self.clauses_before(prototype.start);
        if let Some(clause) = clauses.iter().find(|it| it.kind == Kind::Invariant) {
            return self.misplaced(clause);
        }
        // Only then does it have a result.
        self.facts.calls_entry |= self.task.entry.as_ref() == Some(&prototype.function);
        let parts = self
            .contracts
            .parts
            .entry(prototype.function.to_string())
            .or_default();
        // Several files may include one header.
        if parts.iter().all(|it| it.clauses[0].at != clauses[0].at) {
            parts.push(Part {
                clauses,
                parameters: prototype.parameters.iter().map(String::as_str).collect(),
                unit: self.unit,
            });
        }
        Ok(())
    }

    /// The assertions before a statement, or else before a declaration or a closing brace.
    pub fn check_assertions(&mut self, offset: usize, is_loop: bool) -> Lowered {
        let fits =
            |it: &&Written| it.kind == Kind::Assertion || is_loop && it.kind == Kind::Invariant;
        match self.clauses_before(offset).iter().find(|it| !fits(it)) {
            Some(clause) => self.misplaced(clause),
            None => self.check_in_code(offset, Kind::Assertion),
        }
    }

    /// The invariants of the loop that starts at this offset.
    pub fn check_invariants(&mut self, offset: usize) -> Lowered {
        self.check_in_code(offset, Kind::Invariant)?;
        if self
            .clauses_before(offset)
            .iter()
            .any(|it| it.kind == Kind::Invariant)
        {
            self.end_invariants();
        }
        Ok(())
    }

    /// A call in a loop changes our own globals and restores them, which only an invariant can tell deduction.
    pub fn begin_loop(&mut self, offset: usize) {
        if self.contracts.outlines {
            let globals = [self.clause_flags(), self.watch_state()].concat();
            let kept = Vec::from_iter(globals.into_iter().map(|it| [it, self.keep(it)]));
            self.contracts.before_loops.push(kept);
        }
        self.hint_at_changes(offset);
    }

    fn end_invariants(&mut self) {
        if self.contracts.outlines {
            for [now, before] in self
                .contracts
                .before_loops
                .last()
                .cloned()
                .into_iter()
                .flatten()
            {
                let is_same = self.equal(now, before);
                self.require(
                    is_same,
                    "a loop that ends an iteration within a contract's call",
                );
            }
            let holds = self.location();
            self.name_location(holds, HOLDS);
            self.link(holds);
        }
    }

    fn check_in_code(&mut self, offset: usize, kind: Kind) -> Lowered {
        for written in self
            .clauses_before(offset)
            .iter()
            .filter(|it| it.kind == kind)
        {
            self.contracts.annotated.insert(self.frame.function.clone());
            if let Some(condition) = self.condition(written, None)? {
                self.check_clause(&condition)?;
            }
        }
        Ok(())
    }

    /// The clauses of one kind in a function's contract, with these variables as its parameters.
    fn contract(
        &mut self,
        key: &str,
        kind: Kind,
        formals: &[Formal],
    ) -> Lowered<Vec<Condition<'a>>> {
        let mut conditions = Vec::new();
        for part in self.contracts.parts.get(key).cloned().unwrap_or_default() {
            let named: Vec<_> = part.parameters.into_iter().zip(formals.to_vec()).collect();
            for written in part.clauses.iter().filter(|it| it.kind == kind) {
                conditions
                    .extend(self.in_unit(part.unit, |this| this.condition(written, Some(&named)))?);
            }
        }
        Ok(conditions)
    }

    fn check_contract(&mut self, kind: Kind) -> Lowered {
        let (key, formals) = (self.frame.function.clone(), self.formals());
        let mut conditions = self.contract(&key, kind, &formals)?.into_iter();
        conditions.try_for_each(|condition| self.check_clause(&condition))
    }

    fn check_clause(&mut self, condition: &Condition) -> Lowered {
        let outer = mem::replace(&mut self.at, condition.written.at);
        self.note_clause(condition.written.kind, &condition.written.text);
        for conjunct in condition.formula.conjuncts() {
            let holds = self.evaluate_truth(conjunct, &condition.arguments, true)?;
            self.fail_unless(holds, condition.written.text.clone());
        }
        self.at = outer;
        Ok(())
    }

    fn fail_unless(&mut self, holds: TermId, text: String) {
        let from = self.cursor;
        let [yes, no] = self.fork(holds, Some(text));
        let edges = &mut self.program.locations[from.index()].edges;
        // Only the failure is worth showing.
        (edges.iter_mut().filter(|it| it.to == yes)).for_each(|it| it.role = Role::Hidden);
        self.program.locations[no.index()].target = Some(Target::Violation(Violation::Assertion));
        self.cursor = yes;
    }

    /// The clause is at the current position.
    fn note_clause(&mut self, kind: Kind, text: &str) {
        let (position, text) = (self.at, text.to_owned());
        self.contracts.clauses.push(Clause {
            kind,
            position,
            text,
        });
    }

    /// Makes a procedure that the source does not have.
    fn own_procedure<T>(
        &mut self,
        name: &str,
        position: Position,
        body: impl FnOnce(&mut Self, ProcedureId) -> Lowered<T>,
    ) -> Lowered<T> {
        let at = mem::replace(&mut self.at, position);
        let id = self.add_procedure(name);
        let frame = mem::replace(&mut self.frame, Frame::new(id, name));
        let cursor = mem::replace(&mut self.cursor, self.program.procedure(id).entry);
        let result = body(self, id)?;
        self.link(self.program.procedure(id).exit);
        self.resolve_jumps()?;
        (self.frame, self.cursor, self.at) = (frame, cursor, at);
        Ok(result)
    }

    /// No annotation may be passed over in silence.
    pub fn check_placement(&mut self) -> Lowered {
        for (index, unit) in self.tree.units.iter().enumerate() {
            let mut all = unit.text.annotations.iter().flat_map(|it| &it.clauses);
            let is_lost = |offset| {
                !self.contracts.placed.contains(&(index, offset))
                    && !unit.text.is_in_system_header(offset)
            };
            if let Some((_, clauses)) = all.find(|it| is_lost(*it.0)) {
                return self.in_unit(index, |this| this.misplaced(&clauses[0]));
            }
        }
        Ok(())
    }

    pub fn into_contracts(mut self) -> Contracts {
        self.summarise_searches();
        let (replaceable, gaps) = (self.replaceable(), self.gaps());
        let state = mem::take(&mut self.contracts);
        let (outline, _) = self.finish();
        Contracts {
            warnings: gaps.warnings(&outline, &state.checked),
            clauses: state.clauses,
            replaceable,
            checked: state.checked,
            outline,
        }
    }
}
