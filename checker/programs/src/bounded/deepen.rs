//! Unrollings of growing size. Each starts afresh, and is a few times as large as the last.

use vouch_evidence::programs::{Bounds, Counterexample};
use vouch_programs::{LocationId, Operator, Sign, Sort, Target, Violation};

use super::bounds::Bounder;
use super::growth::Growth;
use super::machine::{AtLoopHeads, Choice, Code, Machine, Transcript};
use super::sample::LARGEST_SIZE;
use super::solve::{Effort, Solver};
use super::words::{TRUE, Word, Words};
use super::{Halt, Spend};
use crate::search::Search;

// What the certifier, whose solver is slower than ours, can be expected to check.
const MOST_PROOF_CLAUSES: u64 = 3_000_000;
const MOST_PROOF_CONFLICTS: u64 = 1_000_000;
/// For a better counterexample than the one in hand, which is never necessary.
const EFFORT_PER_PREFERENCE: Effort = Effort::Conflicts(2_000);
/// Asking for small inputs is of use only while a person would read them.
const MOST_SHRUNK_INPUTS: usize = 1_000;
/// Inputs that are easy to read.
const SMALL_INPUTS: (i64, i64) = (-128, 127);
/// An allocation that is easy to read about. A compiled program can make one of [`LARGEST_SIZE`].
const SMALL_SIZE: i64 = 1 << 10;
const UNDECIDED: &str = "the solver could not decide an unrolling";

pub enum Ending {
    Failure(Counterexample),
    Proof(Bounds),
    /// No run fails, but one reaches what is not modelled, or the proof is too large.
    Exhausted,
    /// Some runs are beyond every unrolling, for this reason.
    OutOfReach(&'static str),
}

pub struct Deepening<'a> {
    code: Code<'a>,
    search: Search<'a>,
    spend: Spend<'a>,
    growth: Growth,
    /// What each [`Bounder`] leaves to the next.
    reached: Vec<u64>,
    /// A location that some run reaches, and that rules out a proof.
    pub unmodelled: Option<LocationId>,
}

impl<'a> Deepening<'a> {
    pub fn new(search: Search<'a>, spend: Spend<'a>) -> Self {
        let code = Code::new(search.program, AtLoopHeads::GoOn);
        Deepening {
            reached: vec![0; code.heads.len() + 1],
            code,
            search,
            spend,
            growth: Growth::default(),
            unmodelled: None,
        }
    }

    /// Tells `note` before each unrolling whether the program has shown a long loop.
    pub fn run(&mut self, note: &dyn Fn(bool)) -> Result<Ending, Halt> {
        loop {
            note(self.growth.has_long_loop());
            if let Some(ending) = self.unroll()? {
                return Ok(ending);
            }
        }
    }

    /// If that does not end the search, it raises the limits.
    fn unroll(&mut self) -> Result<Option<Ending>, Halt> {
        let (code, program) = (&self.code, self.code.program);
        let mut solver = match program.variables.iter().any(|it| it.sort == Sort::Integer) {
            true => Solver::for_integers(self.search.solver(), self.spend),
            false => Solver::for_bits(self.spend),
        };
        let mut bounder = Bounder::new(code, self.growth.limits, &mut self.reached);
        let (mut machine, start) = Machine::new(code, self.spend);
        let mut admits = |words: &mut Words, lap| bounder.admits(words, &mut solver, lap);
        machine.run(code.entry(program.start), start, &mut admits)?;
        let (bounds, cuts) = (bounder.bounds(), bounder.cuts);
        let (work, size) = (machine.words.work, machine.words.terms.count());

        let (violations, unmodelled): (Vec<_>, Vec<_>) = (machine.targets.iter().copied())
            .partition(|it| matches!(program.location(it.1).target, Some(Target::Violation(_))));
        let words = &mut machine.words;
        let mut can_reach =
            |words: &mut Words, goal| solver.check(words, &[goal], Effort::Unlimited);
        let fails = words.any(violations.iter().map(|target| target.0));
        match can_reach(words, fails)? {
            Some(true) => {
                let counterexample = failure(&mut machine, &mut solver, fails);
                return Ok(Some(Ending::Failure(counterexample)));
            }
            Some(false) => {}
            None => return Ok(Some(Ending::OutOfReach(UNDECIDED))),
        }
        let goes_on = words.any(cuts.guards.iter().copied());
        let is_complete = cuts.guards.is_empty()
            || (cuts.has_undecided_lap && can_reach(words, goes_on)? == Some(false));
        if self.unmodelled.is_none() {
            let strays = words.any(unmodelled.iter().map(|target| target.0));
            match can_reach(words, strays)? {
                Some(true) => {
                    let mut valuation = solver.valuation(words);
                    let reached = unmodelled.iter().find(|it| valuation.holds(words, it.0));
                    self.unmodelled = reached.or(unmodelled.first()).map(|target| target.1);
                    (self.unmodelled.iter())
                        .for_each(|&at| self.search.record.note_unmodelled(program, at));
                }
                Some(false) => {}
                None => return Ok(Some(Ending::OutOfReach(UNDECIDED))),
            }
        }
        if is_complete {
            let (clauses, conflicts) = solver.clauses_and_conflicts();
            let is_small = clauses <= MOST_PROOF_CLAUSES && conflicts <= MOST_PROOF_CONFLICTS;
            return Ok(Some(match self.unmodelled {
                None if is_small => Ending::Proof(Bounds {
                    by_arithmetic: solver.by_arithmetic(),
                    ..bounds
                }),
                _ => Ending::Exhausted,
            }));
        }
        let too_long = Ending::OutOfReach("some runs are too long for bounded search");
        (self.search.pace.monitor).reach_depth(self.growth.limits.forks as usize);
        Ok((!self.growth.raise(&cuts, work, size)).then_some(too_long))
    }
}

/// The solver has just found that some run fails. This looks for one that a compiled program can
/// repeat, and that is easy to read. Undefined behaviour matters more than a leak.
fn failure(machine: &mut Machine, solver: &mut Solver, fails: Word) -> Counterexample {
    let mut valuation = solver.valuation(&machine.words);
    let mut required = vec![fails];
    for preference in preferences(machine, fails) {
        let words = &mut machine.words;
        required.push(preference);
        if !valuation.holds(words, preference) {
            match solver.check(words, &required, EFFORT_PER_PREFERENCE) {
                Ok(Some(true)) => valuation = solver.valuation(words),
                Ok(_) => required.truncate(required.len() - 1),
                Err(_) => break,
            }
        }
    }
    Transcript::begin(machine, &mut valuation).counterexample
}

/// What a counterexample should satisfy if it can, the most important first.
fn preferences(machine: &mut Machine, fails: Word) -> Vec<Word> {
    let (mut sizes, mut inputs) = (Vec::new(), Vec::new());
    let (program, words) = (machine.code.program, &mut machine.words);
    let leak = Some(Target::Violation(Violation::Leak));
    let leaks = machine
        .targets
        .iter()
        .filter(|it| program.location(it.1).target == leak);
    let leaks = words.any(leaks.map(|target| target.0));
    for &(guard, ref choice) in &machine.choices {
        match *choice {
            Choice::Allocation(_, size) if size.as_known().is_none() => sizes.push((guard, size)),
            Choice::Input(variable, _) if program.variable(variable).holds_float => {}
            Choice::Input(_, input) if (9..=64).contains(&words.width(input)) => {
                inputs.push((guard, input));
            }
            _ => {}
        }
    }
    inputs.truncate(MOST_SHRUNK_INPUTS);
    let is_defined = !words.depends_on_uninitialised(fails);
    let mut within = |values: &[_], range| all_within(words, values, range);
    vec![
        !leaks,
        within(&sizes, (0, LARGEST_SIZE as i64)),
        is_defined,
        within(&sizes, (0, SMALL_SIZE)),
        within(&inputs, SMALL_INPUTS),
    ]
}

/// That each value is in the range on the runs of its guard.
fn all_within(words: &mut Words, values: &[(Word, Word)], (least, most): (i64, i64)) -> Word {
    values.iter().fold(TRUE, |all, &(guard, value)| {
        let constant = |number: i64| Word::known(words.width(value), number as u64);
        let (least, span) = (constant(least), constant(most - least));
        let above_least = words.apply(Operator::Subtract, value, least);
        let is_outside = words.apply(Operator::Less(Sign::Unsigned), span, above_least);
        let is_broken = words.and(guard, is_outside);
        words.and(all, !is_broken)
    })
}
