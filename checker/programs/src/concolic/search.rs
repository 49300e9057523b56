//! What to run next. The tactics share the work evenly.

use std::rc::Rc;

use super::paths::{Paths, Turn};
use super::run::Run;
use super::solve::Solution;
use super::supply::{Plan, SHORT_RUN};
use super::symbols::Symbols;
use super::{Ending, Explorer, WORK_PER_STEP, Way};
use crate::execute::End;

const LONG_RUN: u64 = 8 * SHORT_RUN;
/// Until then, inputs that no condition is about are zero, so that small programs get plain tests.
const PLAIN_RUNS: u64 = 50;
/// Beyond this, the tree is dropped and grown anew.
const MOST_BYTES: usize = 400 << 20;
/// With no branch left to negate and no run to prolong, only random runs are left. The search then
/// ends after this fraction of the usual work without news.
const RANDOM_ONLY_DIVISOR: u64 = 16;
/// Solving is partly chance, which is worth taking again for an edge that no run has taken.
const RETRIES: u32 = 8;
/// One random run in this many has random values for what is uninitialised too.
const UNINITIALISED_ODDS: u8 = 4;
/// Choosing what to do next looks at every queue.
const WORK_PER_QUEUE: u64 = 30;

#[derive(Clone, Copy)]
enum Tactic {
    /// Negate a branch towards an edge that no run has taken.
    Uncovered(Way),
    Negate(Way),
    Random,
    /// Give a run more steps than others had when they were cut off.
    Prolong,
}

pub struct Schedule {
    patience: u64,
    /// By tactic.
    work: [u64; 4],
    /// Whether any run has read an input or something uninitialised.
    has_choices: bool,
    /// The last run that was cut off.
    cut: Option<Rc<Plan>>,
    /// The limit of the next long run, and how many there have been.
    long_run: u64,
    long_runs: u64,
}

impl Schedule {
    pub fn new(patience: u64) -> Schedule {
        Schedule {
            patience,
            work: [0; 4],
            has_choices: false,
            cut: None,
            long_run: LONG_RUN,
            long_runs: 0,
        }
    }
}

impl<'p> Explorer<'p> {
    /// Does a little more, unless it is done.
    pub fn advance(&mut self) -> Option<Ending> {
        if self.symbols.words.bytes() + self.paths.bytes() > MOST_BYTES {
            (self.symbols, self.paths) = (Symbols::default(), Paths::default());
            self.is_exact = false;
        }
        if self.statistics.runs == 0 {
            self.start(Plan {
                limit: SHORT_RUN,
                ..Plan::default()
            });
            return None;
        }
        let (index, tactic) = match self.choose() {
            Ok(choice) => choice,
            Err(ending) => return Some(ending),
        };
        let before = self.work;
        self.work += WORK_PER_QUEUE * (1 + self.paths.queues.len() as u64);
        match tactic {
            Tactic::Uncovered(way) | Tactic::Negate(way) => {
                self.negate(way);
                self.paths.queues.entry(way).or_default().work += self.work - before;
            }
            Tactic::Random => {
                let plan = self.random_plan(SHORT_RUN);
                self.start(plan);
            }
            Tactic::Prolong => self.prolong(),
        }
        self.schedule.work[index] += self.work - before;
        None
    }

    fn choose(&self) -> Result<(usize, Tactic), Ending> {
        let (schedule, any) = (&self.schedule, self.paths.neediest(|_| true));
        let patience = match (any, &schedule.cut) {
            (None, None) if self.is_exact => return Err(Ending::EveryPath),
            _ if self.tested.len() == self.edges => return Err(Ending::EveryEdge),
            (None, None) => schedule.patience / RANDOM_ONLY_DIVISOR,
            _ => schedule.patience,
        };
        if self.work - self.last_news > patience {
            return Err(Ending::NothingNew);
        }
        let is_stuck = any.is_none() || self.statistics.runs > PLAIN_RUNS;
        let tactics = [
            (self.paths.neediest(|way| !self.seen.contains(&way))).map(Tactic::Uncovered),
            any.map(Tactic::Negate),
            (schedule.has_choices && is_stuck).then_some(Tactic::Random),
            schedule.cut.as_ref().map(|_| Tactic::Prolong),
        ];
        let work_so_far = |&(index, tactic): &(usize, Tactic)| match tactic {
            Tactic::Uncovered(_) if self.statistics.runs < PLAIN_RUNS => 0,
            // A long run waits until the other tactics have done enough work to match it, and its
            // own work counts half.
            Tactic::Prolong => (schedule.work[index] + WORK_PER_STEP * schedule.long_run / 2) / 2,
            _ => schedule.work[index],
        };
        (tactics.into_iter().enumerate())
            .filter_map(|(index, tactic)| Some((index, tactic?)))
            .min_by_key(work_so_far)
            .ok_or(Ending::NothingNew)
    }

    fn start(&mut self, plan: Plan) -> Run<'p> {
        let run = self.attempt(&plan);
        let schedule = &mut self.schedule;
        schedule.has_choices |= !run.test.inputs.is_empty() || run.test.uninitialised.is_some();
        if run.end == End::Limit {
            schedule.cut = Some(Rc::clone(&run.plan));
        }
        run
    }

    fn random_plan(&mut self, limit: u64) -> Plan {
        Plan {
            seed: Some(self.random.u64(..)),
            draws_uninitialised: self.random.u8(..UNINITIALISED_ODDS) == 0,
            limit,
            ..Plan::default()
        }
    }

    fn negate(&mut self, way: Way) {
        let Some(turn) = self.paths.take(way, &mut self.random) else {
            return;
        };
        let (conditions, start) = (self.paths.conditions(turn.node), &turn.passer.values);
        let solution = self.solve(&conditions, start);
        let is_impossible = matches!(solution, Solution::Impossible);
        if matches!(solution, Solution::Unknown)
            && turn.tries < RETRIES
            && !self.seen.contains(&way)
        {
            let (tries, passer) = (turn.tries + 1, Rc::clone(&turn.passer));
            let queue = self.paths.queues.entry(way).or_default();
            queue.turns.push_back(Turn {
                tries,
                passer,
                ..turn
            });
        }
        let values = solution.found().or_else(|| {
            // The conditions that make a turn impossible are often irrelevant to it, like the count
            // of an earlier loop.
            let failures = &mut self.paths.queues.entry(way).or_default().failures;
            *failures += 1;
            let is_due = failures.is_power_of_two() && !self.seen.contains(&way);
            is_due.then(|| self.solve(&conditions[..1], start).found())?
        });
        if let Some(values) = values {
            let mut plan = Plan::clone(&turn.passer);
            plan.values.extend(values);
            if self.statistics.runs > PLAIN_RUNS && plan.limit == SHORT_RUN && self.random.bool() {
                plan.seed = Some(self.random.u64(..));
            }
            self.start(plan);
        }
        self.is_exact &= is_impossible || self.paths.is_visited(turn.node);
    }

    fn prolong(&mut self) {
        let Schedule {
            patience, long_run, ..
        } = self.schedule;
        let (longest, is_determined) = (patience / WORK_PER_STEP, !self.schedule.has_choices);
        // There is only one run so far, and nothing is gained by starting it often.
        let limit = if is_determined { 2 * longest } else { long_run };
        let plan = match self.schedule.cut.clone() {
            Some(cut) if is_determined || self.random.bool() => Plan {
                limit,
                ..Plan::clone(&cut)
            },
            _ => self.random_plan(limit),
        };
        let run = self.start(plan);
        let (is_cut, is_complete, steps) = (run.end == End::Limit, run.is_complete, run.steps);
        if !self.schedule.has_choices {
            (self.schedule.cut, self.is_exact) = (None, is_complete);
        } else if 2 * self.statistics.cut_runs <= self.statistics.runs {
            // The inputs decide how long a run is, so each length gets the same work.
            self.schedule.long_runs += 1;
            let level = self.schedule.long_runs.trailing_zeros() / 2;
            self.schedule.long_run = (LONG_RUN << (2 * level)).min(longest);
        } else if is_cut || steps > long_run {
            self.schedule.long_run = (4 * steps).clamp(long_run, longest.max(long_run));
        }
    }
}
