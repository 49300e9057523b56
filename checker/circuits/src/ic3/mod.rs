//! IC3, also known as property-directed reachability (Bradley; Eén, Mishchenko and Brayton).
//!
//! It keeps frames F₀, F₁, … F_top, sets of states such that
//!
//! - F₀ is the initial states, and each frame is contained in the next;
//! - a step within the constraints leads from each frame into the next; and
//! - no frame below the top has a bad state.
//!
//! So when two consecutive frames are equal, they are an inductive invariant.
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
mod backend;
mod exchange;
mod frames;
mod generalize;
mod lift;
mod obligations;
mod transitions;
mod trim;
#[cfg(feature = "z3")]
mod z3;

use std::cell::Cell;
use std::rc::Rc;

use vouch_formats::Invariant;
use vouch_sat::{Level, Lit, Outcome, Query, tune};

#[cfg(feature = "z3")]
pub use self::z3::Z3Solver;
use crate::Evidence;
use crate::pace::{Pace, Stopped};
use crate::run::Run;
use crate::system::TransitionSystem;
use abstraction::Abstraction;
use activity::Activity;
pub use backend::FrameSolver;
pub use exchange::{Board, Exchange};
use frames::Frames;
use generalize::Effort;
use lift::Lifter;
use obligations::{Obligation, Queue};
use transitions::{Transition, Transitions};

/// What sets one IC3 worker apart from another.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub localize: bool,
    /// Whether to block counterexamples to generalisation even for easy obligations.
    pub eager: bool,
    pub trim: bool,
    pub seed: u64,
}

/// Whether a cube can be entered in one step from outside it, within some frame.
enum Relative {
    /// No: this subcube, in the same order, can be blocked at this level.
    Blocked(Vec<Lit>, Level),
    /// Yes, by this known step, or else by the one that the solver holds.
    Reachable(Option<Transition>),
}

struct Ic3<'a, 'p, S> {
    system: &'a TransitionSystem<'a>,
    solver: S,
    pace: &'a mut Pace<'p>,
    frames: Frames,
    obligations: Queue,
    abstraction: Abstraction,
    activity: Activity,
    lifter: Lifter,
    exchange: Exchange<'a>,
    variant: Variant,
    transitions: Transitions<'a>,
    /// Scratch space for a query's assumptions and clause.
    primed: Vec<Lit>,
    negated: Vec<Lit>,
    stats: [u64; 8],
}

/// Decides whether the system can reach a bad state.
pub fn prove<'a, S: FrameSolver<'a>>(
    system: &'a TransitionSystem<'a>,
    variant: Variant,
    exchange: Exchange<'a>,
    pace: &'a mut Pace,
) -> Result<Evidence, Stopped> {
    let mut ic3 = Ic3::<S>::new(system, variant, exchange, pace);
    let result = ic3.run();
    if tune!("V", 0) > 0.0 { eprintln!("ic3 {variant:?} vars {} latches {} top {:?} lemmas {}/{} work {} sat,unsat,ob,oblen,pushq,pushskip {:?} {}", system.netlist.var_count(), system.latches.len(), ic3.frames.top(), ic3.frames.cubes(Level(0)).count(), ic3.frames.lemmas.len(), ic3.pace.spent(), ic3.stats, ic3.solver.stats()); }
    let fixpoint = match result? {
        Ok(fixpoint) => fixpoint,
        Err(run) => return Ok(Evidence::Failure(run)),
    };
    let mut cubes: Vec<_> = ic3.frames.cubes(fixpoint).map(<[Lit]>::to_vec).collect();
    let Ic3 { pace, solver, .. } = ic3;
    drop(solver);
    if variant.trim {
        let before = (cubes.len(), pace.spent());
        cubes = trim::trim(system, cubes, pace.spent() / 2, pace)?;
        if tune!("V", 0) > 0.0 { eprintln!("trim {before:?} -> {} {}", cubes.len(), pace.spent()); }
    }
    let negate = |cube: &Vec<Lit>| cube.iter().map(|&lit| !system.origin(lit)).collect();
    Ok(Evidence::Proof(Invariant {
        clauses: cubes.iter().map(negate).collect(),
        ..Invariant::default()
    }))
}

impl<'a, 'p, S: FrameSolver<'a>> Ic3<'a, 'p, S> {
    fn new(system: &'a TransitionSystem<'a>, variant: Variant, exchange: Exchange<'a>, pace: &'a mut Pace<'p>) -> Self {
        let state_vars = system.signals.iter().max().map_or(system.latches.end, |last| last + 1);
        let mut ic3 = Ic3 {
            system,
            solver: S::load(system),
            pace,
            frames: Frames::new(state_vars),
            obligations: Queue::default(),
            abstraction: Abstraction::new(system, variant.localize),
            activity: Activity::new(state_vars, variant.seed),
            lifter: Lifter::new(&system.netlist),
            transitions: Transitions::new(system, variant.seed),
            exchange,
            variant,
            primed: Vec::new(),
            negated: Vec::new(),
            stats: [0; 8],
        };
        ic3.justify_visible_constraints();
        ic3
    }

    /// Ends with the frame that is an inductive invariant, or else with a counterexample.
    fn run(&mut self) -> Result<Result<Level, Run>, Stopped> {
        loop {
            loop {
                while let Some(start) = self.search_path_to_initial()? {
                    if let Some(run) = self.abstraction.confirm_or_refine(self.system, &start) {
                        return Ok(Err(run));
                    }
                    self.frames.work += u64::from(start.distance + 1) * self.system.circuit.var_count() as u64;
                    self.obligations = Queue::default();
                    self.transitions.clear();
                    self.justify_visible_constraints();
                }
                self.import_lemmas(false)?;
                match self.get_bad_cube()? {
                    Ok(bad) => self.obligations.push(Rc::new(bad), self.frames.top()),
                    Err(Level::INFINITE) => return Ok(Ok(Level::INFINITE)),
                    Err(_) => break,
                }
            }
            self.pace.monitor.reach_depth(self.frames.top().index() + 1);
            self.frames.open_new_frame();
            if let Some(fixpoint) = self.propagate()? {
                return Ok(Ok(fixpoint));
            }
            self.import_lemmas(true)?;
        }
    }

    fn justify_visible_constraints(&mut self) {
        for &constraint in &self.abstraction.constraints {
            self.solver.justify_constraint(constraint);
        }
    }

    /// Adopts those of the other workers' lemmas that are news and hold here too.
    fn import_lemmas(&mut self, is_new_frame: bool) -> Result<(), Stopped> {
        let top = self.frames.top();
        if top == Level::INITIAL || tune!("IMPORT", 3) as u32 & (1 << u32::from(self.variant.localize)) == 0 {
            return Ok(());
        }
        for offer in self.exchange.take(top, is_new_frame) {
            let (cube, level) = (&*offer.cube, offer.level.min(top));
            if cube.iter().all(|lit| self.abstraction.is_visible(lit.var()))
                && self.frames.find_excluding(cube, level).is_none()
                && let Relative::Blocked(core, holds) = self.recall_or_ask(cube, level)?
            {
                self.stats[7] += 1;
                self.block_cube_at_frame(&core, holds);
            }
        }
        Ok(())
    }

    /// A cube of bad states in the top frame, or else the level up to which there is none.
    fn get_bad_cube(&mut self) -> Result<Result<Obligation, Level>, Stopped> {
        let bad = [self.system.bad];
        let query = Query::new(self.frames.top(), &bad);
        Ok(match self.solver.query(query, self.pace)? {
            Outcome::Unsatisfiable(level) => Err(level),
            _ => Ok(self.lift(bad.into_iter())),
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
            let mut cube = self.with_implied_signals(&obligation.cube);
            self.frames.work += 40;
            if let Some(lemma) = self.frames.find_excluding(&cube, level) {
                self.defer(obligation, lemma);
                continue;
            }
            let attempts = |obligation: &Obligation| {
                let (attempts, then) = obligation.attempts.get();
                attempts * (tune!("ODECAY", 0.6) as f32).powi((top.0 - then.0) as i32)
            };
            obligation.attempts.set((attempts(&obligation) + 1.0, top));
            if attempts(&obligation) > tune!("DROP", 20) as f32 {
                continue;
            }
            self.sort_most_wanted_first(&mut cube);
            self.stats[2] += 1; self.stats[3] += cube.len() as u64;
            match self.relative_induction(&cube, level)? {
                Relative::Blocked(core, holds) => {
                    let successors = obligation.path().skip(1).take(3);
                    let effort = Effort::after(successors.map(attempts).fold(0.0, f32::max), self.variant.eager);
                    let lemma = self.learn(core, level, holds, effort)?;
                    self.defer(obligation, lemma);
                }
                Relative::Reachable(_) => {
                    let mut predecessor = self.get_predecessor(&obligation.cube);
                    predecessor.distance = obligation.distance + 1;
                    predecessor.successor = Some(Rc::clone(&obligation));
                    self.obligations.push(obligation, level);
                    self.obligations.push(Rc::new(predecessor), level.previous());
                }
            }
        }
        Ok(None)
    }

    /// Retries an obligation in the first frame that the lemma does not cover, which finds
    /// counterexamples longer than the frames.
    fn defer(&mut self, obligation: Rc<Obligation>, lemma: usize) {
        match self.frames.lemmas[lemma].level {
            Some(level) if level < self.frames.top() => self.obligations.push(obligation, level.next()),
            Some(Level::INFINITE) | None => {}
            _ if tune!("REQUEUE", 1) == 0.0 => {}
            Some(_) => self.obligations.park(obligation, lemma),
        }
    }

    /// Asks whether the cube, which has no initial state, can be blocked at `level`.
    fn relative_induction(&mut self, cube: &[Lit], level: Level) -> Result<Relative, Stopped> {
        let system = self.system;
        self.primed.clear();
        self.primed.extend(cube.iter().map(|&lit| system.prime(lit)));
        self.negated.clear();
        self.negated.extend(cube.iter().map(|&lit| !lit));
        let mut query = Query::new(level.previous(), &self.primed);
        query.clause = &self.negated;
        self.pace.spend(std::mem::take(&mut self.frames.work) + std::mem::take(&mut self.lifter.work) + std::mem::take(&mut self.transitions.work) + 10 * cube.len() as u64)?;
        let Outcome::Unsatisfiable(holds) = self.solver.query(query, self.pace)? else {
            self.stats[0] += 1;
            if tune!("CACHE", 1) > 0.0 {
            let model_has = |lit| self.solver.model_has(lit);
            self.transitions.record(model_has, level.previous(), self.pace.spent());
            }
            return Ok(Relative::Reachable(None));
        };
        self.stats[1] += 1;
        let in_core = |lit: Lit| self.solver.core_has(system.prime(lit));
        // The core must exclude the initial states as well.
        let outside_initial = cube.iter().copied().filter(|&lit| system.is_never_initial(lit));
        let anchor = outside_initial.min_by_key(|&lit| !in_core(lit));
        let core = cube.iter().copied().filter(|&lit| in_core(lit) || Some(lit) == anchor);
        Ok(Relative::Blocked(core.collect(), holds.next()))
    }

    /// The same question, answered by a known step if there is one.
    fn recall_or_ask(&mut self, cube: &[Lit], level: Level) -> Result<Relative, Stopped> {
        match self.transitions.find_entering(cube, level.previous(), false) {
            Some(step) => { self.stats[6] += 1; Ok(Relative::Reachable(Some(step))) },
            None => self.relative_induction(cube, level),
        }
    }

    /// The states that step into the cube as the solver's model does.
    fn get_predecessor(&mut self, cube: &[Lit]) -> Obligation {
        let system = self.system;
        self.lift(cube.iter().map(|&lit| system.prime(lit)))
    }

    fn lift(&mut self, targets: impl Iterator<Item = Lit> + Clone) -> Obligation {
        let (system, abstraction) = (self.system, &self.abstraction);
        let leaf_cost = |var: usize| match var {
            _ if abstraction.is_visible(var) => 1.0 / (1.0 + tune!("LIFTACT", 10) as f32 * self.activity.share(var)),
            _ if system.latches.contains(&var) => tune!("HIDDEN", 3) as f32,
            _ => 0.0,
        };
        let targets = targets.chain(abstraction.constraints.iter().copied());
        let model_has = |lit| self.solver.model_has(lit);
        let leaves = self.lifter.lift(&system.netlist, targets, model_has, leaf_cost);
        let (mut cube, inputs): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|lit| abstraction.is_visible(lit.var()));
        self.activity.sort_most_active_first(&mut cube);
        Obligation {
            cube: cube.into(),
            inputs: inputs.into(),
            successor: None,
            distance: 0,
            attempts: Cell::new((0.0, Level::INITIAL)),
        }
    }

    /// Cores favour early literals. A signal says more than a latch, since it covers more states.
    fn sort_most_wanted_first(&self, cube: &mut [Lit]) {
        self.activity.sort_most_active_first(cube);
        if !self.system.signals.is_empty() {
            cube.sort_by_key(|lit| !self.system.netlist.is_gate(lit.var()));
        }
    }

    /// The cube with the internal signals that it implies, which describes the same states.
    fn with_implied_signals(&mut self, cube: &[Lit]) -> Vec<Lit> {
        let mut cube = cube.to_vec();
        self.system.add_implied_signals(&mut cube);
        self.frames.work += 10 * self.system.signals.len() as u64;
        cube
    }

    /// Returns the lemma's identifier.
    fn block_cube_at_frame(&mut self, cube: &[Lit], level: Level) -> usize {
        let level = match level {
            Level::INFINITE => level,
            _ => level.min(self.frames.top()),
        };
        let id = self.frames.add(cube, level, |subsumed| self.solver.forget(subsumed));
        self.solver.exclude(id, cube, level);
        self.transitions.exclude(cube, level);
        id
    }

    /// Moves each lemma as high as it holds. Returns a frame that then equals its successor.
    fn propagate(&mut self) -> Result<Option<Level>, Stopped> {
        let system = self.system;
        for level in (1..self.frames.top().0).map(Level) {
            let mut members = self.frames.members(level);
            members.sort_by_key(|&id| self.frames.lemmas[id].cube.len());
            self.frames.work += 20 * members.len() as u64;
            for id in members {
                let is_reset = |lit: Lit| system.is_never_initial(!lit);
                if self.frames.lemmas[id].level != Some(level) || self.frames.is_still_blocked(id, level, is_reset) {
                    self.stats[5] += 1;
                    continue;
                }
                self.stats[4] += 1;
                let cube = self.frames.lemmas[id].cube.to_vec();
                match self.recall_or_ask(&cube, level.next())? {
                    Relative::Blocked(core, holds) => _ = self.block_cube_at_frame(&core, holds),
                    Relative::Reachable(step) => {
                        let state = self.changed_state(step);
                        self.frames.set_blocker(id, level, state);
                    }
                }
            }
            if self.frames.equals_next(level) {
                return Ok(Some(level));
            }
        }
        let (frames, top) = (&self.frames, self.frames.top());
        self.obligations.release(top, |lemma| frames.lemmas[lemma].level < Some(top));
        Ok(None)
    }

    /// Whether the state before a step that [`Relative::Reachable`] gave has this literal.
    fn starts_with(&self, step: Option<Transition>, lit: Lit) -> bool {
        match step {
            Some(step) => self.transitions.starts_with(step, lit),
            None if self.system.is_never_initial(!lit) => !self.solver.model_has(!lit),
            None => self.solver.model_has(lit),
        }
    }

    /// The state before the step, as far as it differs from the reset state.
    fn changed_state(&mut self, step: Option<Transition>) -> Box<[Lit]> {
        let system = self.system;
        let vars = system.state_vars();
        self.frames.work += system.latches.len() as u64;
        let lits = vars.map(Lit::positive).map(|lit| lit ^ !self.starts_with(step, lit));
        lits.filter(|&lit| self.starts_with(step, lit) && !system.is_never_initial(!lit)).collect()
    }
}
