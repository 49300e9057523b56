//! The formulas that must be valid for a witness circuit to prove the model safe.
//!
//! `m` is the model and `w` the witness, whose predicates are primed in the formulas; `s`, `t`
//! and `u` are states with their inputs. R: latches equal their resets. F: latches follow their
//! next-state functions. C: the constraints hold. P: no bad signal holds. K: the shared latches.
//! A hypothesis R or F is not asserted but built in: the latch is replaced by its function.
//!
//! `docs/certifier.md` shows why these formulas imply the claim.

use vouch_circuits::{Circuit, Lit};
use vouch_prover::Graph;

use crate::frame::Frame;
use crate::simulation::{Side, Simulation};

/// The claim that the hypotheses together imply every goal.
pub struct Obligation {
    /// Such as `Inductive`.
    pub name: &'static str,
    /// What is assumed.
    pub hypotheses: Vec<Lit>,
    /// What must follow.
    pub goals: Vec<(Goal, Lit)>,
    /// Only for explaining a failure: the model's leaves in s, t and u, as far as they occur.
    pub model_states: Vec<Vec<Lit>>,
    /// The same for the witness.
    pub witness_states: Vec<Vec<Lit>>,
}

/// What a goal says, by the index of its subject.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Goal {
    WitnessReset(usize),
    WitnessNext(usize),
    WitnessConstraint(usize),
    WitnessBad(usize),
    ModelBad(usize),
    /// Among the model's fairness and justice literals, in that order.
    ModelSignal(usize),
    ModelJustice(usize),
    WitnessSignal(usize),
    WitnessJustice(usize),
}

impl Obligation {
    fn new(name: &'static str, hypotheses: &[Vec<Lit>], goals: Vec<(Goal, Lit)>) -> Obligation {
        Obligation {
            name,
            hypotheses: hypotheses.concat(),
            goals,
            model_states: Vec::new(),
            witness_states: Vec::new(),
        }
    }

    fn about(mut self, model: &[&Frame], witness: &[&Frame]) -> Obligation {
        self.model_states = model.iter().map(|frame| frame.leaves()).collect();
        self.witness_states = witness.iter().map(|frame| frame.leaves()).collect();
        self
    }
}

fn each(goal: fn(usize) -> Goal, lits: Vec<Lit>) -> Vec<(Goal, Lit)> {
    (0..).map(goal).zip(lits).collect()
}

/// A frame of `side` that agrees with `other` on what they share, and is free elsewhere.
fn alongside<'a>(g: &mut Graph, side: &Side<'a>, other: &mut Frame) -> Frame<'a> {
    let mut frame = Frame::free(g, side.circuit);
    for (var, counterpart) in side.counterparts.iter().enumerate() {
        if let Some(counterpart) = *counterpart {
            frame.define(Lit::positive(var), other.signal(g, counterpart));
        }
    }
    frame
}

pub fn obligations(g: &mut Graph, simulation: &Simulation) -> Vec<Obligation> {
    let Simulation { model, witness, .. } = simulation;
    let m_s = &mut Frame::free(g, model.circuit);
    let w_s = &mut alongside(g, witness, m_s);
    let mut all = vec![
        reset(g, model, witness),
        transition(g, model, witness, m_s, w_s),
        safety(g, m_s, w_s),
        base(g, witness),
        inductive(g, witness, w_s),
    ];
    if !model.circuit.justice.is_empty() {
        all.extend(liveness(g, simulation, m_s, w_s));
    }
    all
}

/// R[K] ∧ C → R′[K] ∧ C′
fn reset(g: &mut Graph, model: &Side, witness: &Side) -> Obligation {
    let m = &mut Frame::initial(g, model.circuit, model.shared_latches());
    let w = &mut alongside(g, witness, m);
    let mut goals = Vec::new();
    for index in witness.shared_latches() {
        let latch = w.signal(g, witness.circuit.latch_lit(index));
        let reset = w.signal(g, witness.circuit.latches[index].reset);
        goals.push((Goal::WitnessReset(index), g.equal(latch, reset)));
    }
    goals.extend(each(Goal::WitnessConstraint, w.constraints(g)));
    Obligation::new("Reset", &[m.constraints(g)], goals).about(&[m], &[w])
}

/// Fst[K] ∧ Cs ∧ Ct ∧ C′s → F′st[K] ∧ C′t
fn transition(
    g: &mut Graph,
    model: &Side,
    witness: &Side,
    m_s: &mut Frame,
    w_s: &mut Frame,
) -> Obligation {
    let m_t = &mut m_s.successor(g, model.shared_latches());
    let w_t = &mut alongside(g, witness, m_t);
    let mut goals = Vec::new();
    for index in witness.shared_latches() {
        let latch = w_t.signal(g, witness.circuit.latch_lit(index));
        let next = w_s.signal(g, witness.circuit.latches[index].next);
        goals.push((Goal::WitnessNext(index), g.equal(latch, next)));
    }
    goals.extend(each(Goal::WitnessConstraint, w_t.constraints(g)));
    let hypotheses = [m_s.constraints(g), m_t.constraints(g), w_s.constraints(g)];
    Obligation::new("Transition", &hypotheses, goals).about(&[m_s, m_t], &[w_s, w_t])
}

/// C ∧ C′ ∧ P′ → P
fn safety(g: &mut Graph, m: &mut Frame, w: &mut Frame) -> Obligation {
    let hypotheses = [m.constraints(g), w.constraints(g), w.property(g)];
    Obligation::new("Safety", &hypotheses, each(Goal::ModelBad, m.property(g))).about(&[m], &[w])
}

/// R′ ∧ C′ → P′
fn base(g: &mut Graph, witness: &Side) -> Obligation {
    let w = &mut Frame::initial(g, witness.circuit, witness.latches.iter().copied());
    Obligation::new(
        "Base",
        &[w.constraints(g)],
        each(Goal::WitnessBad, w.property(g)),
    )
    .about(&[], &[w])
}

/// F′st ∧ C′s ∧ C′t ∧ P′s → P′t
fn inductive(g: &mut Graph, witness: &Side, w_s: &mut Frame) -> Obligation {
    let w_t = &mut w_s.successor(g, witness.latches.iter().copied());
    let hypotheses = [w_s.constraints(g), w_t.constraints(g), w_s.property(g)];
    Obligation::new(
        "Inductive",
        &hypotheses,
        each(Goal::WitnessBad, w_t.property(g)),
    )
    .about(&[], &[w_s, w_t])
}

/// The five obligations for justice. G stands for C′ ∧ P′ in every state mentioned.
fn liveness<'a>(
    g: &mut Graph,
    simulation: &Simulation<'a>,
    m_s: &mut Frame,
    w_s: &mut Frame<'a>,
) -> [Obligation; 5] {
    let Simulation {
        model,
        witness,
        interventions,
    } = simulation;
    let w_t = &mut w_s.successor(g, witness.latches.iter().copied());
    let w_u = &mut w_t.successor(g, witness.latches.iter().copied());
    let w_any = &mut Frame::free(g, witness.circuit);
    let m_t = &mut alongside(g, model, w_t);
    let [g_s, g_t, g_u, g_any] =
        [&mut *w_s, w_t, w_u, w_any].map(|w| [w.constraints(g), w.property(g)].concat());
    let g_st = [g_s, g_t].concat();

    // q′xy: the signals in x, with each stand-in replaced by its signal's value in y.
    let mut between = |x: &Frame, y: &mut Frame| {
        let mut frame = x.fork();
        for &[signal, stand_in] in interventions {
            frame.define(stand_in, y.signal(g, signal));
        }
        Signals::of(g, &mut frame)
    };
    let (st, ts, tu) = (between(w_s, w_t), between(w_t, w_s), between(w_t, w_u));
    let (s_any, t_any) = (between(w_s, w_any), between(w_t, w_any));
    let in_model = Signals::of(g, m_s);
    let counterparts = st.shaped_like(model.circuit);
    [
        // G ∧ Cs ∧ Ct ∧ F′st → ⋀(q′st → qs)
        Obligation::new(
            "Liveness",
            &[g_st.clone(), m_s.constraints(g), m_t.constraints(g)],
            each(Goal::ModelSignal, counterparts.each_implies(g, &in_model)),
        )
        .about(&[m_s, m_t], &[w_s, w_t]),
        // G ∧ F′st → Q′ts
        Obligation::new(
            "Decrease",
            std::slice::from_ref(&g_st),
            each(Goal::WitnessJustice, ts.some_per_property(g)),
        )
        .about(&[], &[w_s, w_t]),
        // G ∧ F′st ∧ Q′su → Q′tu
        Obligation::new(
            "Closure",
            &[g_st.clone(), g_any, s_any.some_per_property(g)],
            each(Goal::WitnessJustice, t_any.some_per_property(g)),
        )
        .about(&[], &[w_s, w_t, w_any]),
        // G ∧ F′st ∧ F′tu ∧ Q′st ∧ Q′tu → ⋀(q′st → q′tu)
        Obligation::new(
            "Consistent",
            &[
                g_st.clone(),
                g_u,
                st.some_per_property(g),
                tu.some_per_property(g),
            ],
            each(Goal::WitnessSignal, st.each_implies(g, &tu)),
        )
        .about(&[], &[w_s, w_t, w_u]),
        // G ∧ F′st ∧ Q′st → for each of the model's properties, some q′st that has a counterpart
        Obligation::new(
            "Coverage",
            &[g_st, st.some_per_property(g)],
            each(Goal::ModelJustice, counterparts.some_per_property(g)),
        )
        .about(&[], &[w_s, w_t]),
    ]
}

/// The signals q: the negated fairness and justice literals.
struct Signals {
    fairness: Vec<Lit>,
    justice: Vec<Vec<Lit>>,
}

impl Signals {
    fn of(g: &mut Graph, frame: &mut Frame) -> Signals {
        let circuit = frame.circuit;
        let mut negated = |lits: &Vec<Lit>| lits.iter().map(|&lit| frame.signal(g, !lit)).collect();
        Signals {
            fairness: negated(&circuit.fairness),
            justice: circuit.justice.iter().map(negated).collect(),
        }
    }

    /// One signal for each of the model's, by position. A missing one is true.
    fn shaped_like(&self, model: &Circuit) -> Signals {
        let fitted = |own: Option<&Vec<Lit>>, wanted: &Vec<Lit>| {
            let mut signals = own.cloned().unwrap_or_default();
            signals.resize(wanted.len(), Lit::TRUE);
            signals
        };
        Signals {
            fairness: fitted(Some(&self.fairness), &model.fairness),
            justice: (0..)
                .zip(&model.justice)
                .map(|(index, wanted)| fitted(self.justice.get(index), wanted))
                .collect(),
        }
    }

    /// Q: for each property, some signal of its own or of fairness holds.
    fn some_per_property(&self, g: &mut Graph) -> Vec<Lit> {
        let unfair = g.any(self.fairness.iter().copied());
        self.justice
            .iter()
            .map(|own| g.any(own.iter().copied().chain([unfair])))
            .collect()
    }

    /// `other` has the same shape.
    fn each_implies(&self, g: &mut Graph, other: &Signals) -> Vec<Lit> {
        self.all()
            .zip(other.all())
            .map(|(premise, conclusion)| g.or(!premise, conclusion))
            .collect()
    }

    fn all(&self) -> impl Iterator<Item = Lit> {
        self.fairness
            .iter()
            .chain(self.justice.iter().flatten())
            .copied()
    }
}
