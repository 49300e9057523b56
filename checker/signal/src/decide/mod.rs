//! Whether a cycle of the graph can be active, and whether a run gets there.

mod encode;
mod replay;
mod vacuity;

use vouch_program_engines::Record;
use vouch_program_engines::solver::{Outcome, Solver};
use vouch_programs::Terms;
use vouch_runtime::{Monitor, Pace, Reason};
use vouch_smt::Smt;

use self::encode::{Encoder, Start};
use crate::{Finding, Graph, Program, Unreached, Verdict, Witness};

/// The longest run that is searched for.
const MOST_INSTANTS: usize = 64;
/// Longer runs of large programs would fill the memory.
const MOST_UNROLLED_SIGNALS: usize = 200_000;
/// For each query that only refines a verdict: some seconds.
const REFINEMENT_WORK: u64 = 5_000_000_000;
const GAVE_UP: &str = "Z3 could not decide the clock conditions";

/// Once the monitor is stopped, it soon returns what it knows by then.
pub fn decide(program: &Program, smt: Option<Smt>, monitor: &Monitor) -> Finding {
    let finding = (smt.ok_or(Reason::NeedsZ3))
        .and_then(|smt| smt.in_new_context(monitor, || search(program, smt, monitor)));
    finding.unwrap_or_else(|reason| Verdict::Unknown(reason).into())
}

fn search(program: &Program, smt: Smt, monitor: &Monitor) -> Finding {
    let (graph, record) = (Graph::of(program), Record::default());
    let pace = Pace::new(monitor);
    let mut search = Search {
        encoder: Encoder::new(program, &graph),
        solver: Solver::new(Some(smt), 0, &pace, &record),
        monitor,
    };
    // Along a ring of comparisons, that would take two thirds of the time.
    search.solver.skip_bound_propagation();
    let verdict = match search.run(Start::Anywhere, 1, u64::MAX) {
        Ok(None) => return vacuity::check(&mut search),
        Ok(Some(witness)) if witness.assumed.is_empty() => Verdict::Deadlock(witness),
        Ok(Some(witness)) => search.reach(witness),
        Err(reason) => Verdict::Unknown(reason),
    };
    verdict.into()
}

struct Search<'a> {
    encoder: Encoder<'a>,
    solver: Solver<'a>,
    monitor: &'a Monitor,
}

impl Search<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.encoder.terms
    }

    /// Looks for a deadlock within so many instants. All signals may be absent in an instant,
    /// so it is enough to look in the last.
    fn run(&mut self, start: Start, instants: usize, work: u64) -> Result<Option<Witness>, Reason> {
        if !self.encoder.has_cycles() {
            return Ok(None);
        }
        let run = self.encoder.deadlocking_run(start, instants);
        let terms = &self.encoder.terms;
        let found = match self.solver.check(terms, &run.conjuncts, work) {
            Outcome::Unsatisfiable => return Ok(None),
            Outcome::Unknown => Err(GAVE_UP.to_owned()),
            Outcome::Satisfiable => {
                let (program, graph) = (self.encoder.program, self.encoder.graph);
                let mut model = |term| self.solver.value(terms, term);
                replay::replay(program, graph, &run, &mut model)
                    .map_err(|fault| format!("Z3's deadlock does not replay: {fault}"))
            }
        };
        found
            .map(Some)
            .map_err(|why| match self.monitor.is_stopped() {
                true => Reason::Stopped,
                false => Reason::GaveUp(why),
            })
    }

    /// Looks for a shortest run from the initial values, by doubling and then halving its length.
    fn reach(&mut self, possible: Witness) -> Verdict {
        let signals = self.encoder.program.signals.len();
        let most = (MOST_UNROLLED_SIGNALS / signals).clamp(1, MOST_INSTANTS);
        let (mut so_far, mut found) = (Unreached::default(), None::<Witness>);
        while so_far.obstacle.is_none() {
            let instants = match &found {
                Some(witness) => (so_far.cleared + witness.instants.len()) / 2,
                None => (2 * so_far.cleared).clamp(1, most),
            };
            if instants <= so_far.cleared {
                break;
            }
            match self.run(Start::Initially, instants, REFINEMENT_WORK) {
                Ok(Some(witness)) => found = Some(witness),
                Ok(None) => so_far.cleared = instants,
                Err(reason) => so_far.obstacle = Some(reason),
            }
        }
        found.map_or(Verdict::Possible(possible, so_far), Verdict::Deadlock)
    }
}
