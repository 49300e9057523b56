//! Whether a cycle of the graph can be active, and whether a run gets there.

mod encode;
mod replay;
mod vacuity;

use vouch_program_engines::Monitor;
use vouch_program_engines::solver::{Outcome, Solver};
use vouch_programs::Terms;

use self::encode::{Encoder, Start};
use crate::{Finding, Graph, Program, Verdict, Witness};

/// The longest run that is searched for.
const MOST_INSTANTS: usize = 64;
/// Longer runs of large programs would fill the memory.
const MOST_UNROLLED_SIGNALS: usize = 200_000;
/// For each query that only refines a verdict: some seconds.
const REFINEMENT_WORK: u64 = 5_000_000_000;
const GAVE_UP: &str = "Z3 could not decide the clock conditions";

/// `so_far` is told what to answer if the search is cut short from then on.
pub fn decide(program: &Program, monitor: &Monitor, so_far: &dyn Fn(Finding)) -> Finding {
    let graph = Graph::of(program);
    let mut search = Search {
        encoder: Encoder::new(program, &graph),
        solver: Solver::new(monitor),
    };
    // Along a ring of comparisons, that would take two thirds of the time.
    search.solver.skip_bound_propagation();
    let verdict = match search.run(Start::Anywhere, 1, u64::MAX) {
        Reply::None => return vacuity::check(&mut search, so_far),
        Reply::Found(witness) if witness.assumed.is_empty() => Verdict::Deadlock(witness),
        Reply::Found(witness) => search.reach(witness, so_far),
        Reply::Unknown(reason) => Verdict::Unknown(reason),
    };
    verdict.into()
}

struct Search<'a> {
    encoder: Encoder<'a>,
    solver: Solver<'a>,
}

enum Reply {
    Found(Witness),
    None,
    Unknown(String),
}

impl Search<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.encoder.terms
    }

    /// Looks for a deadlock within so many instants. All signals may be absent in an instant,
    /// so it is enough to look in the last.
    fn run(&mut self, start: Start, instants: usize, work: u64) -> Reply {
        if !self.encoder.has_cycles() {
            return Reply::None;
        }
        let run = self.encoder.deadlocking_run(start, instants);
        let terms = &self.encoder.terms;
        match self.solver.check(terms, &run.conjuncts, work) {
            Outcome::Unsatisfiable => Reply::None,
            Outcome::Unknown => Reply::Unknown(GAVE_UP.to_owned()),
            Outcome::Satisfiable => {
                let (program, graph) = (self.encoder.program, self.encoder.graph);
                let mut model = |term| self.solver.value(terms, term);
                match replay::replay(program, graph, &run, &mut model) {
                    Ok(witness) => Reply::Found(witness),
                    Err(fault) => Reply::Unknown(format!("Z3's deadlock does not replay: {fault}")),
                }
            }
        }
    }

    /// Looks for a shortest run from the initial values, by doubling and then halving its length.
    fn reach(&mut self, possible: Witness, so_far: &dyn Fn(Finding)) -> Verdict {
        let signals = self.encoder.program.signals.len();
        let most = (MOST_UNROLLED_SIGNALS / signals).clamp(1, MOST_INSTANTS);
        let (mut cleared, mut found) = (0, None::<Witness>);
        let mut obstacle = String::new();
        loop {
            let verdict = match &found {
                Some(witness) => Verdict::Deadlock(witness.clone()),
                None => Verdict::Possible(possible.clone(), unreached(cleared) + &obstacle),
            };
            let instants = match &found {
                Some(witness) => (cleared + witness.instants.len()) / 2,
                None => (2 * cleared).clamp(1, most),
            };
            if instants <= cleared || !obstacle.is_empty() {
                return verdict;
            }
            so_far(verdict.into());
            match self.run(Start::Initially, instants, REFINEMENT_WORK) {
                Reply::Found(witness) => found = Some(witness),
                Reply::None => cleared = instants,
                Reply::Unknown(reason) => obstacle = format!("; after that, {reason}"),
            }
        }
    }
}

fn unreached(cleared: usize) -> String {
    let searched = match cleared {
        0 => String::new(),
        _ => format!("; no run deadlocks up to instant {cleared}"),
    };
    format!("it depends on delayed values not shown reachable{searched}")
}
