//! The formulas that must be valid for a word-level claim to hold.
//!
//! A witness circuit has the five obligations of a circuit's, and the letters are the same: `m` is
//! the model and `w` the witness, in the states `s` and `t`. R: states equal their `init`. F: states
//! follow their `next`. C: the constraints hold. P: no bad state holds. K: the mapped states.
//! A hypothesis R or F is not asserted but built in: the state is bound to its term.

use vouch_circuits::{Lit, Section};
use vouch_prover::Options;
use vouch_words::{Kind, Model, Operand, Operator, Variable};

use crate::formula::{Exhausted, Shape};
use crate::simulation::Simulation;
use crate::steps::{Step, Steps};

/// What a goal says. A state is given by its line's id, and a condition by its index.
#[derive(Clone, Copy)]
pub enum Goal {
    WitnessInit(u64),
    WitnessNext(u64),
    WitnessConstraint(usize),
    WitnessBad(usize),
    /// Among those that are checked, and in this step.
    ModelBad(usize, usize),
    NoInitialState,
}

/// The claim that the hypotheses together imply every goal.
pub struct Obligation<'a> {
    steps: Steps<'a>,
    hypotheses: Vec<Lit>,
    goals: Vec<(Goal, Lit)>,
}

/// A goal that does not follow, if there is one.
pub type Answer = Result<Option<Goal>, Exhausted>;

impl<'a> Obligation<'a> {
    pub fn new(options: &'a Options) -> Self {
        Obligation {
            steps: Steps::new(options),
            hypotheses: Vec::new(),
            goals: Vec::new(),
        }
    }

    /// R[K] ∧ C → R′[K] ∧ C′
    pub fn reset(mut self, simulation: &Simulation<'a>) -> Answer {
        let m = self.initial(simulation.model, simulation.pairs.iter().map(|it| it[1]));
        let w = self.alongside(simulation, m);
        for [own, _] in &simulation.pairs {
            if let Some(init) = own.init {
                let holds = self.steps.equals((w, own.node()), (w, init))?;
                self.goals.push((Goal::WitnessInit(own.id), holds));
            }
        }
        self.show(w, constraints(simulation.witness), Goal::WitnessConstraint)?;
        self.assume(m, constraints(simulation.model))?;
        self.decide(Shape::Comparison)
    }

    /// Fst[K] ∧ Cs ∧ Ct ∧ C′s → F′st[K] ∧ C′t
    pub fn transition(mut self, simulation: &Simulation<'a>) -> Answer {
        let Simulation {
            model,
            witness,
            pairs,
            ..
        } = simulation;
        let m_s = self.steps.add(model);
        let m_t = self.successor(model, m_s, pairs.iter().map(|it| it[1]));
        let [w_s, w_t] = [m_s, m_t].map(|m| self.alongside(simulation, m));
        for [own, _] in pairs {
            if let Some(next) = own.next {
                let holds = self.steps.equals((w_t, own.node()), (w_s, next))?;
                self.goals.push((Goal::WitnessNext(own.id), holds));
            }
        }
        self.show(w_t, constraints(witness), Goal::WitnessConstraint)?;
        self.assume(m_s, constraints(model))?;
        self.assume(m_t, constraints(model))?;
        self.assume(w_s, constraints(witness))?;
        self.decide(Shape::Comparison)
    }

    /// C ∧ C′ ∧ P′ → P, in the run of the witness whose prophecies come true in this step.
    pub fn safety(mut self, simulation: &Simulation<'a>, bads: &[Operand]) -> Answer {
        let m = self.steps.add(simulation.model);
        let w = self.alongside(simulation, m);
        for &[state, instance] in &simulation.prophecies {
            self.steps.bind(w, state, (w, instance));
        }
        self.show(m, bads.iter().map(|&bad| !bad).collect(), |at| {
            Goal::ModelBad(at, 0)
        })?;
        self.assume(m, constraints(simulation.model))?;
        self.assume(w, constraints(simulation.witness))?;
        self.assume(w, property(simulation.witness))?;
        self.decide(Shape::Comparison)
    }

    /// R′ ∧ C′ → P′
    pub fn base(mut self, witness: &'a Model) -> Answer {
        let w = self.initial(witness, &witness.states);
        self.show(w, property(witness), Goal::WitnessBad)?;
        self.assume(w, constraints(witness))?;
        self.decide(Shape::Plain)
    }

    /// F′st ∧ C′s ∧ C′t ∧ P′s → P′t, where in s each frozen state has its initial value.
    pub fn inductive(mut self, simulation: &Simulation<'a>) -> Answer {
        let witness = simulation.witness;
        let w_s = self.steps.add(witness);
        // What P′s says that a state equals may as well take its place.
        let definitions = property(witness)
            .into_iter()
            .filter_map(|it| definition(witness, it));
        for (state, term) in simulation.frozen().chain(definitions) {
            self.steps.bind(w_s, state, (w_s, term));
        }
        let w_t = self.successor(witness, w_s, &witness.states);
        self.assume(w_s, constraints(witness))?;
        self.assume(w_s, property(witness))?;
        self.assume(w_t, constraints(witness))?;
        self.show(w_t, property(witness), Goal::WitnessBad)?;
        self.decide(Shape::Plain)
    }

    /// For each step n up to the last: R(s0) ∧ F(s0, s1) ∧ … ∧ F(sn-1, sn) ∧ C(s0) ∧ … ∧ C(sn) → P(sn)
    pub fn bound(mut self, model: &'a Model, bads: &[Operand], last_step: u32) -> Answer {
        let (mut m, mut is_run) = (self.initial(model, &model.states), Lit::TRUE);
        for step in 0..=last_step as usize {
            self.steps
                .formula
                .logic
                .make_room((step * model.node_count()) as u64)?;
            if step > 0 {
                m = self.successor(model, m, &model.states);
            }
            for constraint in constraints(model) {
                let holds = self.steps.holds(m, constraint)?;
                is_run = self.steps.formula.logic.gates.and(is_run, holds);
            }
            for (at, &bad) in bads.iter().enumerate() {
                let fails = self.steps.holds(m, bad)?;
                let is_reached = self.steps.formula.logic.gates.and(is_run, fails);
                self.goals.push((Goal::ModelBad(at, step), !is_reached));
            }
        }
        self.decide(Shape::Plain)
    }

    /// R ∧ C → false, which makes any proof vacuous.
    pub fn vacuity(mut self, model: &'a Model) -> Answer {
        let m = self.initial(model, &model.states);
        self.assume(m, constraints(model))?;
        self.goals.push((Goal::NoInitialState, Lit::FALSE));
        self.decide(Shape::Plain)
    }

    /// A step in which these variables have their initial values, if they have any.
    fn initial(
        &mut self,
        of: &'a Model,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) -> Step {
        let step = self.steps.add(of);
        for variable in variables {
            if let Some(init) = variable.init {
                self.steps.bind(step, variable.node(), (step, init));
            }
        }
        step
    }

    /// A step in which they have their next values from the one `before`, if they have any.
    fn successor(
        &mut self,
        of: &'a Model,
        before: Step,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) -> Step {
        let step = self.steps.add(of);
        for variable in variables {
            if let Some(next) = variable.next {
                self.steps.bind(step, variable.node(), (before, next));
            }
        }
        step
    }

    /// A step of the witness that agrees with one of the model on what they share.
    fn alongside(&mut self, simulation: &Simulation<'a>, m: Step) -> Step {
        let w = self.steps.add(simulation.witness);
        for [own, other] in &simulation.pairs {
            self.steps.bind(w, own.node(), (m, other.node()));
        }
        w
    }

    fn assume(&mut self, step: Step, bits: Vec<Operand>) -> Result<(), Exhausted> {
        for bit in bits {
            self.hypotheses.push(self.steps.holds(step, bit)?);
        }
        Ok(())
    }

    fn show(
        &mut self,
        step: Step,
        bits: Vec<Operand>,
        goal: fn(usize) -> Goal,
    ) -> Result<(), Exhausted> {
        for (at, bit) in bits.into_iter().enumerate() {
            self.goals.push((goal(at), self.steps.holds(step, bit)?));
        }
        Ok(())
    }

    fn decide(self, shape: Shape) -> Answer {
        let (goals, lits): (Vec<_>, Vec<_>) = self.goals.into_iter().unzip();
        let broken = self.steps.formula.refute(shape, &self.hypotheses, &lits)?;
        Ok(broken.map(|at| goals[at]))
    }
}

fn constraints(of: &Model) -> Vec<Operand> {
    of.bits(Section::Constraint)
}

fn property(of: &Model) -> Vec<Operand> {
    of.bits(Section::Bad).into_iter().map(|bad| !bad).collect()
}

/// The state and the term, if this bit says that the two are equal.
fn definition(witness: &Model, bit: Operand) -> Option<(Operand, Operand)> {
    let says_equal = match witness.kind(bit) {
        Kind::Apply(Operator::Eq) => !bit.is_negated(),
        Kind::Apply(Operator::Neq) => bit.is_negated(),
        _ => false,
    };
    match *witness.operands(bit) {
        [state, term] if says_equal && !state.is_negated() && witness.variable(state).is_some() => {
            Some((state, term))
        }
        _ => None,
    }
}
