//! Symbolic execution with state merging.
//!
//! The state at the lowest address always goes next. So all states that will come to an address in
//! this lap of its loops are there when its turn comes, and go on as one. Their guards exclude each
//! other, which makes each valuation of the symbols one run.

mod choices;
mod code;
mod control;
mod guards;
mod statements;

use std::collections::{BTreeMap, BinaryHeap};

use vouch_programs::{LocationId, VariableId};

use super::memory::{Memory, Objects};
use super::words::{Word, Words};
use super::{Halt, Spend};
pub use choices::{Choice, Transcript};
pub use code::{Action, Address, AtLoopHeads, Code};
use guards::{Guard, Guards};

/// By the estimate in [`Machine::report`].
const MOST_BYTES: usize = 1 << 30;
const WORK_PER_REPORT: u64 = 100_000;
const WORK_PER_MERGE: u64 = 300;
const WORK_PER_MERGED_VARIABLE: u64 = 3;

#[derive(Clone)]
pub struct State {
    pub guard: Guard,
    /// See [`Code::slots`].
    pub variables: Vec<Word>,
    pub objects: Objects,
}

/// A *lap*: a run is about to go round a loop again, or to open one more call.
#[derive(Clone, Copy)]
pub struct Lap {
    /// An index into [`Code::heads`], or `None` for a call.
    pub repeated: Option<usize>,
    /// How often it will then have returned to the head, or how many calls will be open.
    pub count: u64,
    /// How many of those laps were *forks*: some runs took them and others did not. Every lap of
    /// `while (any())` is one, but of `for (i = 0; i < 9; i++)` only the first, which always
    /// counts.
    pub forks: u64,
    pub guard: Word,
}

impl Lap {
    fn after(earlier: Option<Lap>, repeated: Option<usize>, guard: Word) -> Lap {
        let (count, forks) = earlier.map_or((1, 1), |lap| {
            (lap.count + 1, lap.forks + u64::from(lap.guard != guard))
        });
        Lap {
            repeated,
            count,
            forks,
            guard,
        }
    }
}

/// Says whether a lap is taken.
pub type Gatekeeper<'a> = &'a mut dyn FnMut(&mut Words, Lap) -> Result<bool, Halt>;

/// An activation.
#[derive(Default)]
struct Frame {
    waiting: BTreeMap<Address, Vec<State>>,
    /// The last lap of each loop that runs may be in, by the address of its head.
    laps: Vec<(Address, Lap)>,
    caller: Option<Caller>,
}

struct Caller {
    lap: Lap,
    /// Where its locals begin in [`Machine::saved`].
    locals: usize,
    result: Option<VariableId>,
    next: Address,
}

pub struct Machine<'c> {
    pub code: &'c Code<'c>,
    pub words: Words,
    pub guards: Guards,
    pub memory: Memory,
    /// Each with the guard of the runs that make it.
    pub choices: Vec<(Word, Choice)>,
    pub targets: Vec<(Word, LocationId)>,
    pub paused: Vec<(LocationId, State)>,
    pub spend: Spend<'c>,
    reported: u64,
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The callers' locals, which no callee can change.
    saved: Vec<Word>,
    waiting_variables: usize,
    /// What the operations of the current step gave.
    results: Vec<Word>,
}

impl<'c> Machine<'c> {
    /// With the state in which the program starts.
    pub fn new(code: &'c Code<'c>, spend: Spend<'c>) -> (Self, State) {
        let (memory, objects) = Memory::new(code.program);
        let locals = &code.locals[code.program.start.index()];
        let state = State {
            guard: Guard::default(),
            variables: [&code.globals[..], locals].concat(),
            objects,
        };
        let machine = Machine {
            code,
            words: code.words.clone(),
            guards: Guards::default(),
            memory,
            choices: Vec::new(),
            targets: Vec::new(),
            paused: Vec::new(),
            spend,
            reported: 0,
            frame: Frame::default(),
            outer_frames: Vec::new(),
            saved: Vec::new(),
            waiting_variables: 0,
            results: Vec::new(),
        };
        (machine, state)
    }

    /// Follows all runs from an address in the start procedure until each has ended, paused or
    /// been refused a lap.
    pub fn run(&mut self, from: Address, state: State, gatekeeper: Gatekeeper) -> Result<(), Halt> {
        self.postpone(from, state);
        while let Some((mut at, mut state)) = self.resume()? {
            while let Some(next) = self.step(at, &mut state, gatekeeper)? {
                if (self.frame.waiting.first_key_value()).is_some_and(|(&first, _)| first <= next) {
                    self.postpone(next, state);
                    break;
                }
                at = next;
            }
        }
        self.report()
    }

    /// One state for the runs of all, of which there is at least one.
    pub fn merge(&mut self, states: Vec<State>) -> Result<State, Halt> {
        // The deepest guards have parted last, so their merged guard is the simplest.
        let depths = states.iter().map(|state| self.guards.depth(state.guard));
        let mut deepest: BinaryHeap<(u32, usize)> = depths.zip(0..).collect();
        let mut states: Vec<Option<State>> = states.into_iter().map(Some).collect();
        loop {
            let mut pop = || {
                deepest
                    .pop()
                    .and_then(|(_, at)| Some((at, states[at].take()?)))
            };
            let (_, mut state) = pop().expect("there is a state");
            let Some((at, other)) = pop() else {
                return Ok(state);
            };
            let words = &mut self.words;
            let (guard, is_other) = self.guards.merge(words, other.guard, state.guard);
            state.guard = guard;
            for (own, theirs) in state.variables.iter_mut().zip(other.variables) {
                if *own != theirs {
                    *own = words.choose(is_other, theirs, *own);
                }
            }
            words.work += WORK_PER_MERGE + WORK_PER_MERGED_VARIABLE * state.variables.len() as u64;
            (self.memory).merge(words, is_other, &other.objects, &mut state.objects);
            deepest.push((self.guards.depth(guard), at));
            states[at] = Some(state);
            self.account()?;
        }
    }

    fn resume(&mut self) -> Result<Option<(Address, State)>, Halt> {
        loop {
            if let Some((at, states)) = self.frame.waiting.pop_first() {
                self.waiting_variables -= states.len() * states[0].variables.len();
                return Ok(Some((at, self.merge(states)?)));
            }
            let Some(caller) = self.leave() else {
                return Ok(None);
            };
            self.saved.truncate(caller.locals);
        }
    }

    fn postpone(&mut self, at: Address, state: State) {
        if !self.ends(at, state.guard) {
            self.waiting_variables += state.variables.len();
            self.frame.waiting.entry(at).or_default().push(state);
        }
    }

    /// Whether runs end at the address. Notes a target.
    fn ends(&mut self, at: Address, guard: Guard) -> bool {
        let action = &self.code.steps[at as usize].action;
        if let Action::Target(location) = *action {
            self.targets.push((self.guards.word(guard), location));
        }
        matches!(action, Action::Target(_) | Action::End)
    }

    fn leave(&mut self) -> Option<Caller> {
        std::mem::replace(&mut self.frame, self.outer_frames.pop()?).caller
    }

    fn record(&mut self, state: &State, choice: Choice) {
        self.choices.push((self.guards.word(state.guard), choice));
    }

    #[inline]
    fn account(&mut self) -> Result<(), Halt> {
        match self.words.work - self.reported > WORK_PER_REPORT {
            true => self.report(),
            false => Ok(()),
        }
    }

    /// Passes on the work done, unless the memory in use is too much.
    fn report(&mut self) -> Result<(), Halt> {
        let bytes = self.words.bytes()
            + self.guards.bytes()
            + self.memory.bytes()
            + size_of_val(&self.choices[..])
            + size_of_val(&self.outer_frames[..])
            + (self.saved.len() + self.waiting_variables) * size_of::<Word>();
        if bytes > MOST_BYTES {
            return Err(Halt::TooLarge);
        }
        (self.spend)(self.words.work - std::mem::replace(&mut self.reported, self.words.work))
    }
}
