//! Proof obligations: cubes that reach a bad state, and so must be shown unreachable.

use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use vouch_sat::{Level, Lit};

use crate::graph::{Signal, advance, evaluate, value};
use crate::system::TransitionSystem;

const MOST_ATTEMPTS: f32 = 20.0;
const DECAY_PER_FRAME: f32 = 0.6;
/// In a larger circuit, simulating each obligation would take longer than finding it.
const MOST_AUDITED_SIGNALS: usize = 2_000;

/// With `inputs`, every state of `cube` meets the constraints and steps into the successor's
/// cube, or is bad if there is no successor.
#[derive(Debug)]
pub struct Obligation {
    pub cube: Box<[Lit]>,
    /// Under abstraction, hidden latches too.
    pub inputs: Box<[Lit]>,
    pub successor: Option<Rc<Obligation>>,
    /// Steps to the bad state.
    pub distance: u32,
    /// How often it was tried lately, and the top frame at the last attempt.
    attempts: Cell<(f32, Level)>,
}

impl Obligation {
    /// One with no successor.
    pub fn new(cube: Vec<Lit>, inputs: Vec<Lit>) -> Obligation {
        Obligation {
            cube: cube.into(),
            inputs: inputs.into(),
            successor: None,
            distance: 0,
            attempts: Cell::new((0.0, Level::INITIAL)),
        }
    }

    /// How often blocking it was attempted; attempts count less with each new frame.
    pub fn recent_attempts(&self, top: Level) -> f32 {
        let (attempts, then) = self.attempts.get();
        attempts * DECAY_PER_FRAME.powi((top.0 - then.0) as i32)
    }

    /// Counts an attempt, and returns whether the obligation is still worth one. If it matters it
    /// will be found again, perhaps as a better cube.
    pub fn attempt(&self, top: Level) -> bool {
        let attempts = self.recent_attempts(top) + 1.0;
        self.attempts.set((attempts, top));
        attempts <= MOST_ATTEMPTS
    }

    /// This obligation and its successors.
    pub fn path(&self) -> impl Iterator<Item = &Obligation> {
        std::iter::successors(Some(self), |step| step.successor.as_deref())
    }

    /// Checks the lifting that made it, by simulating 64 of its states on the circuit itself.
    pub fn audit(&self, system: &TransitionSystem, visible_constraints: &[Lit]) {
        let circuit = system.circuit;
        if circuit.var_count() > MOST_AUDITED_SIGNALS {
            return;
        }
        let mut rng = fastrand::Rng::with_seed(self.distance.into());
        let mut values = vec![0; circuit.var_count()];
        values[1..system.latches.end].fill_with(|| rng.u64(..));
        for lit in self.cube.iter().chain(&self.inputs) {
            values[lit.var()] = u64::MAX.negated_if(lit.is_negated());
        }
        evaluate(&circuit.gates, &mut values);
        for (&lit, constraint) in circuit.constraints.iter().zip(&system.constraints) {
            let is_met =
                value(&values, lit) == u64::MAX || !visible_constraints.contains(constraint);
            assert!(is_met, "a lifted state breaks a constraint");
        }
        let targets = match &self.successor {
            None => vec![circuit.bads[0]],
            Some(successor) => {
                advance(circuit, &mut values);
                successor
                    .cube
                    .iter()
                    .map(|&lit| system.origin(lit))
                    .collect()
            }
        };
        let arrives = targets.iter().all(|&lit| value(&values, lit) == u64::MAX);
        assert!(arrives, "a lifted state misses its target");
    }
}

/// Paths can be too long to drop recursively.
impl Drop for Obligation {
    fn drop(&mut self) {
        let mut next = self.successor.take();
        while let Some(mut last_use) = next.and_then(Rc::into_inner) {
            next = last_use.successor.take();
        }
    }
}

#[derive(Debug)]
struct Entry {
    /// Lowest frame, then furthest from the bad state, then shortest cube, then latest.
    priority: (Reverse<Level>, u32, Reverse<usize>, u64),
    obligation: Rc<Obligation>,
}

impl Ord for Entry {
    fn cmp(&self, other: &Entry) -> Ordering {
        self.priority.cmp(&other.priority)
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.priority == other.priority
    }
}

impl Eq for Entry {}

#[derive(Debug, Default)]
pub struct Queue {
    entries: BinaryHeap<Entry>,
    pushes: u64,
    /// Obligations by the lemma that excludes them from the top frame.
    parked: BTreeMap<usize, Vec<Rc<Obligation>>>,
}

impl Queue {
    /// Asks for the cube to be blocked at this level.
    pub fn push(&mut self, obligation: Rc<Obligation>, level: Level) {
        self.pushes += 1;
        let length = Reverse(obligation.cube.len());
        self.entries.push(Entry {
            priority: (Reverse(level), obligation.distance, length, self.pushes),
            obligation,
        });
    }

    /// The most urgent obligation.
    pub fn pop(&mut self) -> Option<(Rc<Obligation>, Level)> {
        let entry = self.entries.pop()?;
        Some((entry.obligation, entry.priority.0.0))
    }

    /// Sets an obligation aside for as long as the lemma keeps up with the top frame.
    pub fn park(&mut self, obligation: Rc<Obligation>, lemma: usize) {
        self.parked.entry(lemma).or_default().push(obligation);
    }

    /// Queues the obligations whose lemma has fallen behind.
    pub fn release(&mut self, top: Level, is_behind: impl Fn(usize) -> bool) {
        let lemmas: Vec<usize> = self
            .parked
            .keys()
            .copied()
            .filter(|&lemma| is_behind(lemma))
            .collect();
        for lemma in lemmas {
            for obligation in self.parked.remove(&lemma).unwrap_or_default() {
                self.push(obligation, top);
            }
        }
    }
}
