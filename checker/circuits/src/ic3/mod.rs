//! IC3, also known as property-directed reachability (Bradley; Eén, Mishchenko and Brayton).
//!
//! It keeps frames F₀, F₁, … F_top, sets of states such that
//!
//! - F₀ is the initial states, and each frame is contained in the next;
//! - a step within the constraints leads from each frame into the next; and
//! - no frame below the top has a bad state.
//!
//! So when two consecutive frames are equal, they are an inductive invariant. Debug builds check
//! the lemmas, frames and obligations as they are made.
//!
//! | Textbook step | Here |
//! |---|---|
//! | is a cube initial | [`TransitionSystem::is_initial`] |
//! | get a bad cube | [`Ic3::get_bad_cube`] |
//! | search a path to the initial states | [`Ic3::search_path_to_initial`] |
//! | get a predecessor | [`Ic3::relative_induction`], then [`Ic3::get_predecessor`] |
//! | generalise | [`Ic3::generalize`] |
//! | block a cube at a frame | [`Ic3::block_cube_at_frame`] |
//! | open a new frame | [`Frames::open_new_frame`] |
//! | propagate | [`Ic3::propagate`] |
//! | detect two equal frames | [`Frames::equals_next`] |

mod abstraction;
mod activity;
mod analogy;
mod backend;
mod exchange;
mod frames;
mod generalize;
mod lift;
mod obligations;
mod propagate;
mod queries;
mod reference;
mod transitions;
mod trim;

use std::rc::Rc;

use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query};
use vouch_smt::Smt;

use crate::run::{Evidence, Run};
use crate::settings::Settings;
use crate::system::TransitionSystem;
use abstraction::Abstraction;
use activity::Activity;
use analogy::Recent;
use backend::FrameSolver;
pub use exchange::{Board, Exchange, Hint};
use frames::Frames;
use generalize::Effort;
use lift::Lifter;
use obligations::{Obligation, Queue};
use queries::Relative;
use reference::ReferenceSolver;
use transitions::Transitions;

const WORK_PER_OBLIGATION: u64 = 40;
const WORK_PER_SIGNAL: u64 = 10;

/// What sets one IC3 worker apart from another.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub localize: bool,
    /// Whether to generalise with full effort even for easy obligations.
    pub eager: bool,
    pub draws_analogies: bool,
    /// Whether to drop the lemmas that the property does not need.
    pub trim: bool,
    pub seed: u64,
    pub solver: Option<Smt>,
}

impl Variant {
    pub fn plain(settings: &Settings) -> Variant {
        Variant {
            localize: false,
            eager: false,
            draws_analogies: false,
            trim: true,
            seed: settings.seed,
            solver: settings.ic3_solver,
        }
    }
}

/// What the top frame says about bad states.
enum Bad {
    Cube(Obligation),
    NotInTopFrame,
    /// Even the infinite frame has none.
    Never,
}

enum Ending {
    /// This frame is an inductive invariant.
    Fixpoint(Level),
    Counterexample(Run),
}

struct Ic3<'a, S> {
    system: &'a TransitionSystem<'a>,
    solver: S,
    pace: &'a Pace<'a>,
    frames: Frames,
    obligations: Queue,
    abstraction: Abstraction,
    activity: Activity,
    lifter: Lifter,
    recent: Recent,
    exchange: Option<Exchange<'a>>,
    variant: Variant,
    transitions: Transitions<'a>,
    /// Scratch space for a query's assumptions and clause.
    primed: Vec<Lit>,
    negated: Vec<Lit>,
}

/// Decides whether the system can reach a bad state.
pub fn prove<'a>(
    system: &'a TransitionSystem<'a>,
    variant: Variant,
    exchange: Option<Exchange<'a>>,
    pace: &'a Pace<'a>,
) -> Result<Evidence, Stopped> {
    match variant.solver {
        None => prove_on(Ic3::new(
            system,
            backend::load(system),
            variant,
            exchange,
            pace,
        )),
        Some(smt) => {
            let solver = ReferenceSolver::load(system, smt);
            prove_on(Ic3::new(system, solver, variant, exchange, pace))
        }
    }
}

fn prove_on(mut ic3: Ic3<impl FrameSolver>) -> Result<Evidence, Stopped> {
    let (system, variant, pace) = (ic3.system, ic3.variant, ic3.pace);
    let ending = ic3.run();
    if let Some(exchange) = ic3.exchange.as_ref().filter(|_| system.signals.is_empty()) {
        let lemmas = ic3.frames.lemmas.iter();
        let lemmas = lemmas.filter_map(|lemma| Some((lemma.cube.clone(), lemma.level?)));
        exchange.leave(lemmas, ic3.frames.top());
    }
    let fixpoint = match ending? {
        Ending::Fixpoint(fixpoint) => fixpoint,
        Ending::Counterexample(run) => return Ok(Evidence::Failure(run)),
    };
    let mut cubes: Vec<_> = ic3.frames.cubes(fixpoint).map(<[Lit]>::to_vec).collect();
    drop(ic3);
    if variant.trim {
        pace.keep_turn();
        cubes = trim::trim(system, cubes, pace.spent() / 2, pace)?;
    }
    let negate = |cube: &Vec<Lit>| cube.iter().map(|&lit| !system.origin(lit)).collect();
    Ok(Evidence::Proof(Invariant {
        clauses: cubes.iter().map(negate).collect(),
        ..Invariant::default()
    }))
}

impl<'a, S: FrameSolver> Ic3<'a, S> {
    fn new(
        system: &'a TransitionSystem<'a>,
        solver: S,
        variant: Variant,
        exchange: Option<Exchange<'a>>,
        pace: &'a Pace<'a>,
    ) -> Self {
        let state_vars = system
            .signals
            .iter()
            .max()
            .map_or(system.latches.end, |last| last + 1);
        let mut ic3 = Ic3 {
            system,
            solver,
            pace,
            frames: Frames::new(state_vars),
            obligations: Queue::default(),
            abstraction: Abstraction::new(system, variant.localize),
            activity: Activity::new(state_vars, variant.seed),
            lifter: Lifter::new(&system.netlist),
            transitions: Transitions::new(system, variant.seed),
            recent: Recent::default(),
            exchange,
            variant,
            primed: Vec::new(),
            negated: Vec::new(),
        };
        ic3.justify_visible_constraints();
        // Lifting may ignore the lemmas, since no run leaves them.
        for &lemma in system.lemmas.iter().filter(|_| !variant.localize) {
            ic3.solver.justify_constraint(lemma);
        }
        ic3
    }

    fn run(&mut self) -> Result<Ending, Stopped> {
        loop {
            if let Some(start) = self.search_path_to_initial()? {
                match self.abstraction.confirm_or_refine(self.system, &start) {
                    Some(run) => return Ok(Ending::Counterexample(run)),
                    None => self.resume_after_refinement(&start)?,
                }
            }
            self.import_lemmas(false)?;
            match self.get_bad_cube()? {
                Bad::Cube(bad) => self.add_obligation(bad, self.frames.top()),
                Bad::Never => return Ok(Ending::Fixpoint(Level::INFINITE)),
                Bad::NotInTopFrame => {
                    self.pace.monitor.reach_depth(self.frames.top().index() + 1);
                    self.frames.open_new_frame();
                    if let Some(exchange) = &self.exchange {
                        exchange.reach_frame(self.frames.top());
                    }
                    if cfg!(debug_assertions) {
                        self.frames.audit();
                    }
                    if let Some(fixpoint) = self.propagate()? {
                        return Ok(Ending::Fixpoint(fixpoint));
                    }
                    self.import_lemmas(true)?;
                    self.hide_unused_latches();
                }
            }
        }
    }

    /// A refinement reveals more than it must. What no lemma has come to use is hidden again.
    fn hide_unused_latches(&mut self) {
        if self.abstraction.is_sparing && self.abstraction.hide_all_but(self.frames.cubes(Level(1)))
        {
            self.obligations = Queue::default();
            self.transitions.clear();
        }
    }

    /// Obligations and transitions may be of the old abstraction only; lemmas stay.
    fn resume_after_refinement(&mut self, spurious: &Obligation) -> Result<(), Stopped> {
        self.obligations = Queue::default();
        self.transitions.clear();
        self.justify_visible_constraints();
        let replayed_steps = u64::from(spurious.distance + 1);
        self.pace
            .spend(replayed_steps * self.system.circuit.var_count() as u64)
    }

    fn justify_visible_constraints(&mut self) {
        for &constraint in &self.abstraction.constraints {
            self.solver.justify_constraint(constraint);
        }
    }

    fn get_bad_cube(&mut self) -> Result<Bad, Stopped> {
        let bad = [self.system.bad];
        let query = Query::new(self.frames.top(), &bad);
        Ok(match self.solver.query(query, self.pace)? {
            Outcome::Unsatisfiable(Level::INFINITE) => Bad::Never,
            Outcome::Unsatisfiable(_) => Bad::NotInTopFrame,
            _ => Bad::Cube(self.lift(bad.into_iter())),
        })
    }

    /// Works off the obligations. Returns one that contains an initial state, or `None` when all
    /// are blocked up to the top frame.
    fn search_path_to_initial(&mut self) -> Result<Option<Rc<Obligation>>, Stopped> {
        let top = self.frames.top();
        while let Some((obligation, level)) = self.obligations.pop() {
            if self.system.is_initial(&obligation.cube) {
                return Ok(Some(obligation));
            }
            debug_assert!(
                Level::INITIAL < level && level <= top,
                "an obligation is for a frame that can gain lemmas"
            );
            let mut cube = self.with_implied_signals(&obligation.cube);
            self.frames.work += WORK_PER_OBLIGATION;
            if let Some(lemma) = self.frames.find_excluding(&cube, level) {
                self.defer(obligation, lemma);
                continue;
            }
            if !obligation.attempt(top) {
                continue;
            }
            self.sort_most_wanted_first(&mut cube);
            match self.relative_induction(&cube, level)? {
                Relative::Blocked(core, holds) => {
                    let successors = obligation.path().skip(1).take(3);
                    let attempts = successors.map(|successor| successor.recent_attempts(top));
                    let effort = Effort::after(attempts.fold(0.0, f32::max), self.variant.eager);
                    let lemma = self.learn(core, level, holds, effort)?;
                    debug_assert!(
                        self.frames.lemmas[lemma].level >= Some(level),
                        "a lemma blocks its obligation"
                    );
                    self.defer(obligation, lemma);
                }
                Relative::Reachable(_) => {
                    let mut predecessor = self.get_predecessor(&obligation.cube);
                    predecessor.distance = obligation.distance + 1;
                    predecessor.successor = Some(Rc::clone(&obligation));
                    self.obligations.push(obligation, level);
                    self.add_obligation(predecessor, level.previous());
                }
            }
        }
        Ok(None)
    }

    fn add_obligation(&mut self, obligation: Obligation, level: Level) {
        if cfg!(debug_assertions) {
            obligation.audit(self.system, &self.abstraction.constraints);
        }
        self.obligations.push(Rc::new(obligation), level);
    }

    /// Retries an obligation in the first frame that the lemma does not cover, which finds
    /// counterexamples longer than the frames.
    fn defer(&mut self, obligation: Rc<Obligation>, lemma: usize) {
        match self.frames.lemmas[lemma].level {
            Some(level) if level < self.frames.top() => {
                self.obligations.push(obligation, level.next())
            }
            Some(Level::INFINITE) | None => {}
            Some(_) => self.obligations.park(obligation, lemma),
        }
    }

    /// Cores favour early literals. A signal says more than a latch, since it covers more states.
    fn sort_most_wanted_first(&self, cube: &mut [Lit]) {
        self.activity.sort_most_active_first(cube);
        if !self.system.signals.is_empty() {
            let is_equality = |var| self.system.probes.iter().any(|probe| probe.var() == var);
            let is_gate = |var| self.system.netlist.is_gate(var);
            cube.sort_by_cached_key(|lit| (!is_equality(lit.var()), !is_gate(lit.var())));
        }
    }

    /// The cube with the internal signals that it implies, which describes the same states.
    fn with_implied_signals(&mut self, cube: &[Lit]) -> Vec<Lit> {
        let mut cube = cube.to_vec();
        self.system.add_implied_signals(&mut cube);
        self.frames.work += WORK_PER_SIGNAL * self.system.signals.len() as u64;
        cube
    }

    /// Returns the lemma's identifier.
    fn block_cube_at_frame(&mut self, cube: &[Lit], level: Level) -> usize {
        debug_assert!(
            !self.system.is_initial(cube),
            "a lemma excludes no initial state"
        );
        let level = match level {
            Level::INFINITE => level,
            _ => level.min(self.frames.top()),
        };
        let id = self
            .frames
            .add(cube, level, |subsumed| self.solver.forget(subsumed));
        self.solver.exclude(id, cube, level);
        self.transitions.exclude(cube, level);
        id
    }
}
