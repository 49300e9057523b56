//! Proof by deduction.
//!
//! The outline of the program has no loops once it is cut, so one execution covers all its runs. A binder
//! is an unknown in it. The evidence adds true formulas about binders, for the targets that need some.

mod binders;
mod steps;

use std::collections::{BTreeMap, BTreeSet};

use vouch_acsl::Contracts;
use vouch_acsl::cut::Cut;
use vouch_evidence::programs::{Deduction, Step};
use vouch_programs::{LocationId, Node, Program, Sort, TermId, VariableId};
use vouch_prover::Options;

use crate::evaluator::Evaluator;
use crate::formula::{FALSE, Word};
use crate::lookup::{check_terms, with_ghosts};
use crate::progress::{Failure, Ledger, Result};
use crate::symbolic::{Datum, Goal, Layout, Machine, State};

struct Proof<'a, 'b> {
    cut: &'a Cut,
    deduction: &'a Deduction,
    machine: Machine<'a, 'b>,
    /// With a word for each bound variable.
    start: State,
    /// Steps' terms are evaluated here. Only the ghosts are set, so they mention no bound variable.
    ghosts: State,
    first_ghost: usize,
    /// By location, the values of its statement's binders.
    binders: BTreeMap<LocationId, Vec<Word>>,
}

fn invalid<T>(cause: &str) -> Result<T> {
    Err(Failure::Invalid(cause.into()))
}

pub fn check(
    contracts: &Contracts,
    deduction: &Deduction,
    options: &Options,
    ledger: &mut Ledger,
) -> Result<()> {
    let Ok(outline) = contracts.expanded(&deduction.by_contract) else {
        return invalid("a contract stands in for a function that it does not cover");
    };
    let mut program = with_ghosts(&outline, &deduction.ghosts).into_owned();
    program.terms = deduction.terms.clone();
    let binders = outline.terms.binders(outline.used_terms());
    let bound = BTreeSet::from_iter(binders.iter().map(|&it| outline.terms.operands(it)[0]));
    ledger.record("Scope", || {
        check_scope(&outline, &program, deduction, &bound)
    })?;
    let cut = &Cut::new(program, &deduction.changes);
    let layout = Layout::new(&cut.program);
    let mut evaluator = Evaluator::new(&cut.program.terms, Datum::plain(FALSE));
    let (mut machine, ghosts) = Machine::new(&layout, &mut evaluator, &options.limits)?;
    let mut start = ghosts.clone();
    for &variable in &bound {
        let &Node::Variable(id, _) = outline.terms.node(variable) else {
            unreachable!("a binder starts with its variable");
        };
        machine.forget(&mut start, id);
    }
    let mut proof = Proof {
        cut,
        deduction,
        machine,
        start,
        ghosts,
        first_ghost: outline.variables.len(),
        binders: BTreeMap::new(),
    };
    proof.execute(&layout)?;
    proof.prove(options, ledger)
}

/// The evidence's own terms must have no binder and no bound variable.
fn check_scope(
    outline: &Program,
    program: &Program,
    deduction: &Deduction,
    bound: &BTreeSet<TermId>,
) -> Result<()> {
    let (terms, bits) = (&program.terms, program.pointer_bits);
    check_terms(outline, terms)?;
    let ranges = || deduction.changes.values().flatten();
    let values = deduction.values.iter();
    if ranges()
        .any(|range| range.map(|it| terms.sort(it)) != [Sort::Pointer(bits), Sort::Bits(bits)])
        || values
            .clone()
            .any(|&(ghost, _, term)| deduction.ghosts[ghost] != terms.sort(term))
    {
        return invalid("a range or a value has the wrong sort");
    }
    for term in terms.cone(ranges().flatten().copied().chain(values.map(|it| it.2))) {
        let is_allowed = match *terms.node(term) {
            Node::Variable(id, sort) => program.variable(id).sort == sort && !bound.contains(&term),
            Node::Old(..) => false,
            Node::Apply(operator, _) => !operator.binds(),
            Node::Constant(_) => true,
        };
        if !is_allowed {
            return invalid("a range or a value mentions what is no variable there");
        }
    }
    Ok(())
}

impl Proof<'_, '_> {
    fn execute(&mut self, layout: &Layout) -> Result<()> {
        let (program, mut values) = (&self.cut.program, BTreeMap::<_, Vec<_>>::new());
        for &(ghost, place, term) in &self.deduction.values {
            values
                .entry(self.cut.location(place))
                .or_default()
                .push((ghost, term));
        }
        let entry = program.procedure(program.start).entry;
        self.machine
            .schedule(layout.first[entry.index()], self.start.clone());
        while let Some((turn, state)) = self.machine.take_turn()? {
            let at = layout.turns[turn].location;
            assert!(!layout.turns[turn].is_repeat, "all loops have been cut");
            for &(ghost, term) in values.get(&Some(at)).into_iter().flatten() {
                let value = self.machine.evaluate_all(&[term], &state, &state)?[0];
                self.set_ghost(ghost, value.value);
            }
            let roots = program
                .location(at)
                .edges
                .iter()
                .flat_map(|it| it.statement.terms());
            let binders = program.terms.binders(roots);
            self.machine.paths.decides = binders.is_empty();
            let binders = self.machine.evaluate_all(&binders, &state, &state)?;
            self.binders
                .insert(at, binders.iter().map(|it| it.value).collect());
            let call = self.machine.step(at, state)?;
            assert!(call.is_none(), "no call is left");
        }
        Ok(())
    }

    fn set_ghost(&mut self, index: usize, value: Word) {
        (self.ghosts).set(
            VariableId((self.first_ghost + index) as u32),
            Datum::plain(value),
        );
    }

    /// Goals are proved in their order, each from those before it. One with steps or for arithmetic is proved
    /// by itself, so that its formulas do not burden the others.
    fn prove(&mut self, options: &Options, ledger: &mut Ledger) -> Result<()> {
        let by_arithmetic = BTreeSet::from_iter(
            self.deduction
                .by_arithmetic
                .iter()
                .map(|&it| self.cut.location(it)),
        );
        let mut formulas = BTreeMap::from_iter(by_arithmetic.iter().map(|&at| (at, Vec::new())));
        for (target, steps) in &self.deduction.proofs {
            let own = steps
                .iter()
                .map(|step: &Step| self.formula(step))
                .collect::<Result<Vec<_>>>()?;
            formulas
                .entry(self.cut.location(*target))
                .or_default()
                .extend(own);
        }
        let target = |goal: Goal| match goal {
            Goal::Safety(at) => Some(at),
            _ => unreachable!("no loop or call is left"),
        };
        let own = |goal: Goal| formulas.get(&target(goal));
        let (goals, mut done) = (std::mem::take(&mut self.machine.goals), 0);
        for group in goals.chunk_by(|a, b| own(a.0).or(own(b.0)).is_none()) {
            // Those about other runs are of no use.
            let paths = &mut self.machine.paths;
            let near = (goals[..done].iter())
                .filter(|it| group.iter().any(|own| paths.relative(it.2, own.2) != FALSE));
            let hypotheses = Vec::from_iter(
                near.map(|it| it.1)
                    .chain(own(group[0].0).into_iter().flatten().copied()),
            );
            self.machine.goals = group.to_vec();
            if by_arithmetic.contains(&target(group[0].0)) {
                self.machine.try_arithmetic(&hypotheses, options);
            }
            self.machine
                .prove(&hypotheses, None, &["Safety"], options, ledger)?;
            done += group.len();
        }
        Ok(())
    }
}
