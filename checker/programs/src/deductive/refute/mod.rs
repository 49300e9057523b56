//! Excluding one target. Each model is held against the binders that it rests on, and the steps that it
//! breaks are added. The likeliest kinds of step come first.

mod sums;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Node, Operator, Sign, Sort, TermId};
use vouch_runtime::Stopped;

use super::execution::Execution;
use crate::solver::Outcome;

const MOST_ROUNDS: usize = 48;
const MOST_STEPS_IN_A_ROUND: usize = 16;
/// An instance reads further cells, which call for further instances. This ends that.
const LAST_GENERATION: u32 = 4;

/// As in the evidence, but with atoms and values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Instance(TermId, TermId),
    Witness(TermId, TermId),
    Difference {
        sums: Vec<TermId>,
        points: Vec<TermId>,
        witness: TermId,
    },
    Count(TermId, [TermId; 2], TermId),
    Unfolding(TermId, TermId),
}

/// What a model rests on.
#[derive(Default)]
struct Support {
    atoms: Vec<TermId>,
    reads: Vec<TermId>,
}

struct Refutation<'r, 'a> {
    execution: &'r mut Execution<'a>,
    guard: TermId,
    /// Each with its formula.
    steps: Vec<(Step, TermId)>,
    witnesses: Vec<TermId>,
    /// By term of the query, how many instances have led to it.
    generations: FxHashMap<TermId, u32>,
    /// What ties the query's unknowns to their sites, and calls of a function to each other.
    ties: Vec<TermId>,
    calls: Vec<TermId>,
}

impl Execution<'_> {
    /// The steps that it takes to show that no run satisfies the guard. Each query has this limit.
    pub fn refute(&mut self, guard: TermId, limit: u64) -> Result<Option<Vec<Step>>, Stopped> {
        let mut refutation = Refutation {
            execution: self,
            guard,
            steps: Vec::new(),
            witnesses: Vec::new(),
            generations: FxHashMap::default(),
            ties: Vec::new(),
            calls: Vec::new(),
        };
        refutation.take_in(guard, 0);
        for _ in 0..MOST_ROUNDS {
            let (given, formulas) = (
                [&refutation.ties[..], &[guard]].concat(),
                refutation.formulas(),
            );
            match refutation.execution.prover.ask(given, &formulas, limit)? {
                Outcome::Unsatisfiable => return Ok(Some(refutation.needed())),
                Outcome::Satisfiable if refutation.answer_model() => {}
                _ => break,
            }
        }
        Ok(None)
    }
}

impl Step {
    fn witness(&self) -> Option<TermId> {
        match *self {
            Step::Witness(_, witness)
            | Step::Count(.., witness)
            | Step::Difference { witness, .. } => Some(witness),
            _ => None,
        }
    }
}

impl Refutation<'_, '_> {
    fn formulas(&self) -> Vec<TermId> {
        self.steps.iter().map(|it| it.1).collect()
    }

    /// Notes the terms of a formula that the query gets, and ties up what is new among them.
    fn take_in(&mut self, formula: TermId, generation: u32) {
        let terms = &self.execution.prover.machine.algebra.terms;
        for term in terms.cone_within([formula], |it| !self.generations.contains_key(&it)) {
            self.generations.insert(term, generation);
            if let Some(&value) = self.execution.definitions.get(&term) {
                self.ties.push(self.execution.algebra().equal(term, value));
                self.take_in(value, generation);
            } else if let Some(argument) =
                self.execution.binders.get(&term).and_then(|it| it.argument)
            {
                self.take_in(argument, generation);
                self.tie_call(term, argument);
            }
        }
    }

    /// Equal arguments give equal results, which the certifier knows by itself.
    fn tie_call(&mut self, call: TermId, argument: TermId) {
        let body = self.execution.patterns(call).body;
        for &other in &self.calls {
            if let (true, Some(earlier)) = (
                self.execution.patterns(other).body == body,
                self.execution.binders[&other].argument,
            ) {
                let algebra = self.execution.algebra();
                let (is_same, agree) =
                    (algebra.equal(argument, earlier), algebra.equal(call, other));
                self.ties.push(algebra.implies(is_same, agree));
            }
        }
        self.calls.push(call);
    }

    /// Those in the core, and those whose witnesses they mention.
    fn needed(&self) -> Vec<Step> {
        let (execution, mut needed, mut mentioned) =
            (&*self.execution, Vec::new(), FxHashSet::default());
        for (step, formula) in self.steps.iter().rev() {
            if !execution.prover.needed().contains(formula)
                && !step.witness().is_some_and(|it| mentioned.contains(&it))
            {
                continue;
            }
            let (atoms, values) = match step {
                &Step::Instance(atom, value) | &Step::Unfolding(atom, value) => {
                    (vec![atom], vec![value])
                }
                &Step::Witness(atom, _) => (vec![atom], Vec::new()),
                &Step::Count(atom, range, _) => (vec![atom], range.to_vec()),
                Step::Difference { sums, points, .. } => (sums.clone(), points.clone()),
            };
            let around = atoms
                .iter()
                .flat_map(|atom| &execution.binders[atom].around)
                .map(|it| it.1);
            mentioned.extend(
                execution
                    .prover
                    .machine
                    .algebra
                    .terms
                    .cone(around.chain(values)),
            );
            needed.push(step.clone());
        }
        needed.reverse();
        needed
    }

    /// The atoms and reads that give these formulas their values in the model.
    fn support(&mut self, formulas: &[TermId]) -> Support {
        let (mut support, mut seen, mut pending) =
            (Support::default(), FxHashSet::default(), formulas.to_vec());
        let Execution {
            prover,
            definitions,
            binders,
            ..
        } = &mut *self.execution;
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            pending.extend(definitions.get(&term));
            if let Some(binder) = binders.get(&term) {
                support.atoms.push(term);
                pending.extend(binder.argument);
            }
            let Node::Apply(operator, operands) = prover.machine.algebra.terms.node(term).clone()
            else {
                continue;
            };
            let deciding = match operator {
                Operator::And | Operator::Or => operands
                    .iter()
                    .find(|&&it| prover.holds(it) == (operator == Operator::Or)),
                _ => None,
            };
            match (operator, deciding) {
                (_, Some(&operand)) => pending.push(operand),
                (Operator::IfThenElse, _) => pending.extend([
                    operands[0],
                    operands[2 - usize::from(prover.holds(operands[0]))],
                ]),
                _ => pending.extend(operands),
            }
            support
                .reads
                .extend(matches!(operator, Operator::Load(_)).then_some(term));
        }
        support.atoms.sort_unstable();
        support.reads.sort_unstable();
        support
    }

    /// Returns whether it has found a step to add.
    fn answer_model(&mut self) -> bool {
        let (support, before) = (
            self.support(&[&[self.guard], &self.formulas()[..]].concat()),
            self.steps.len(),
        );
        let of_kind = |kind| {
            Vec::from_iter(
                support
                    .atoms
                    .iter()
                    .copied()
                    .filter(|&it| self.execution.kind(it) == Some(kind)),
            )
        };
        let [quantifiers, sums, calls] =
            [Operator::ForAll, Operator::Sum, Operator::Recursion].map(of_kind);
        let (hold, fail): (Vec<_>, Vec<_>) = quantifiers
            .iter()
            .partition(|&&it| self.execution.prover.holds(it));
        // A quantifier over sums, as for a permutation, reads nothing that could be matched.
        let is_over_sums = |atom: &&TermId| self.execution.is_over_sums(**atom);
        let over_sums = Vec::from_iter(hold.iter().filter(is_over_sums).copied());
        let witnesses = fail.iter().filter(is_over_sums);
        let witnesses =
            Vec::from_iter(witnesses.filter_map(|it| self.execution.witnesses.get(it).copied()));
        let ways: [&dyn Fn(&mut Self); 8] = [
            &|this| fail.iter().for_each(|&atom| this.add_witness(atom)),
            &|this| {
                this.add_instances(&over_sums, |this, atom| this.alike(atom, witnesses.clone()))
            },
            &|this| this.compare_sums(&sums),
            &|this| this.add_instances(&hold, |this, atom| this.matching(atom, &support.reads)),
            &|this| calls.iter().for_each(|&atom| this.unfold(atom)),
            &|this| {
                this.add_instances(&hold, |this, atom| this.alike(atom, this.witnesses.clone()))
            },
            &|this| sums.iter().for_each(|&sum| this.limit_count(sum)),
            &|this| this.add_instances(&hold, Self::guesses),
        ];
        ways.iter().any(|way| {
            way(self);
            self.steps.len() > before
        })
    }

    fn add(&mut self, step: Step, formula: TermId, generation: u32) {
        if self.steps.iter().all(|it| it.0 != step) {
            self.witnesses.extend(step.witness());
            self.steps.push((step, formula));
            self.take_in(formula, generation);
        }
    }

    fn generation(&self, term: TermId) -> u32 {
        self.generations.get(&term).copied().unwrap_or(0)
    }

    fn new_value(&mut self, atom: TermId) -> TermId {
        let (variable, algebra) = (
            self.execution.variable(atom),
            &mut self.execution.prover.machine.algebra,
        );
        algebra.unknown(algebra.terms.sort(variable))
    }

    fn is_named(&self, value: TermId) -> bool {
        (self.execution.names).covers(
            &self.execution.prover.machine.algebra,
            value,
            &self.witnesses,
        )
    }

    fn add_witness(&mut self, atom: TermId) {
        let witness = self
            .execution
            .witnesses
            .get(&atom)
            .copied()
            .unwrap_or_else(|| self.new_value(atom));
        self.execution.witnesses.insert(atom, witness);
        let (body, algebra) = (self.execution.body(atom, witness), self.execution.algebra());
        let fails = algebra.not(body);
        let formula = algebra.or(atom, fails);
        self.add(Step::Witness(atom, witness), formula, self.generation(atom));
    }

    /// Of the values with their generations, those of the earliest that the model does not satisfy.
    fn add_instances(
        &mut self,
        atoms: &[TermId],
        values: impl Fn(&mut Self, TermId) -> Vec<(u32, TermId)>,
    ) {
        let mut by_generation = BTreeMap::<u32, Vec<_>>::new();
        for &atom in atoms {
            for (generation, value) in values(self, atom) {
                let size = self.execution.algebra().terms.cone([value]).len();
                by_generation
                    .entry(generation.max(self.generation(atom)))
                    .or_default()
                    .push((size, atom, value));
            }
        }
        let before = self.steps.len();
        for (generation, mut all) in by_generation
            .into_iter()
            .filter(|it| it.0 < LAST_GENERATION)
        {
            all.sort_unstable();
            // Two values that are equal in the model would mend it in the same way.
            let mut tried = FxHashSet::default();
            for (_, atom, value) in all {
                let is_new = self.steps.len() < before + MOST_STEPS_IN_A_ROUND
                    && self.is_named(value)
                    && tried.insert((atom, self.execution.prover.value(value)));
                let body = is_new.then(|| self.execution.body(atom, value));
                if let Some(body) = body.filter(|&it| !self.is_satisfied(it)) {
                    let formula = self.execution.algebra().implies(atom, body);
                    self.add(Step::Instance(atom, value), formula, generation + 1);
                }
            }
            if self.steps.len() > before {
                return;
            }
        }
    }

    /// The model says nothing of an atom that the query does not have.
    fn is_satisfied(&mut self, formula: TermId) -> bool {
        self.execution.prover.holds(formula)
            && self
                .support(&[formula])
                .atoms
                .iter()
                .all(|it| self.generations.contains_key(it))
    }

    fn matching(&mut self, atom: TermId, reads: &[TermId]) -> Vec<(u32, TermId)> {
        let mut values = Vec::new();
        for &read in reads {
            let generation = self.generation(read);
            values.extend(
                self.execution
                    .matches(atom, read)
                    .into_iter()
                    .map(|it| (generation, it)),
            );
        }
        values
    }

    /// These values, in the width of the atom's variable.
    fn alike(&mut self, atom: TermId, values: Vec<TermId>) -> Vec<(u32, TermId)> {
        let (variable, algebra) = (
            self.execution.variable(atom),
            &mut self.execution.prover.machine.algebra,
        );
        let Sort::Bits(width) = algebra.terms.sort(variable) else {
            unreachable!("a bound variable is a number");
        };
        let resized = |value: TermId| {
            let operator = match algebra.terms.sort(value) {
                Sort::Bits(own) if own < width => Operator::Extend(Sign::Signed, width),
                _ => Operator::Extract { low: 0, width },
            };
            (
                self.generations.get(&value).copied().unwrap_or(0),
                algebra.apply(operator, &[value]),
            )
        };
        values.into_iter().map(resized).collect()
    }

    /// The values of the source's variables that the query has, and the edges of the body.
    fn guesses(&mut self, atom: TermId) -> Vec<(u32, TermId)> {
        let Execution {
            prover,
            prepared,
            states,
            binders,
            ..
        } = &*self.execution;
        let (terms, program) = (&prover.machine.algebra.terms, &prepared.cut.program);
        let is_shown = |symbol: TermId| matches!(*terms.node(symbol), Node::Variable(id, Sort::Bits(_)) if program.variable(id).source_name.is_some());
        let variables = states[&binders[&atom].site]
            .values
            .iter()
            .filter(|it| is_shown(*it.0));
        let mut values = Vec::from_iter(variables.map(|it| *it.1));
        values.extend(self.generations.keys().filter(|&&it| {
            prover.machine.algebra.is_unknown(it)
                && matches!(terms.sort(it), Sort::Bits(_))
                && self.is_named(it)
        }));
        values.extend(self.execution.patterns(atom).edges);
        self.alike(atom, values)
    }

    fn unfold(&mut self, call: TermId) {
        let (argument, generation) = (
            self.execution.binders[&call].argument,
            self.generation(call),
        );
        if let Some(argument) =
            argument.filter(|&it| generation < LAST_GENERATION && self.is_named(it))
        {
            let body = self.execution.body(call, argument);
            let formula = self.execution.algebra().equal(call, body);
            self.add(Step::Unfolding(call, argument), formula, generation + 1);
        }
    }
}
