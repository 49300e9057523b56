//! Deduction: proves a program's contracts from its loop invariants, with Z3's quantifiers.
//!
//! It executes the outline of the program once, with each loop cut at its invariants, and collects
//! an obligation for each clause and each target. Numbers are integers, which wrap where the
//! program's bits do, and each object is an array of integers of one width. A step that this does
//! not model becomes the obligation that no run takes it. The certifier cannot check the result.
//!
//! | File | Job |
//! |---|---|
//! | `script`, `words` | SMT-LIB text, and bit-vectors as integers |
//! | `state`, `terms`, `memory`, `statements`, `paths`, `loops` | Executing the program |
//! | `formulas`, `definedness`, `sums`, `functions` | What its clauses say |

mod definedness;
mod formulas;
mod functions;
mod loops;
mod memory;
mod paths;
mod script;
mod state;
mod statements;
mod sums;
mod terms;
mod words;

use vouch_acsl::Contracts;
use vouch_programs::{Position, ProcedureId, Program};

use crate::{Monitor, STACK_BYTES, Settings};
use memory::Object;
use script::{Goal, Script};
use state::State;

/// In Z3's units, of which it gets through some millions in a second.
const PROOF_EFFORT: u32 = 3_000_000;
const CONTRADICTION_EFFORT: u32 = 300_000;

/// Why a step is not modelled.
type Modelled<T> = Result<T, &'static str>;

struct Deduction<'c> {
    contracts: &'c Contracts,
    program: &'c Program,
    script: Script,
    objects: Vec<Object>,
    /// The procedures that have been entered and not left.
    calls: Vec<ProcedureId>,
    steps: usize,
    /// Each with what to say if it cannot be proved.
    obligations: Vec<(Goal, Position, String)>,
    /// By index in [`Contracts::checked`], that the function's preconditions allow nothing.
    contradictions: Vec<(usize, Goal)>,
}

/// Proves that no run reaches a target, or names the first obligation that it cannot prove.
pub fn prove(contracts: &Contracts, settings: &Settings, monitor: &Monitor) -> Result<(), String> {
    let outcome = deduce(contracts, monitor, |deduction| {
        let is_open =
            |(goal, ..): &&(Goal, _, _)| !deduction.proves(goal, PROOF_EFFORT, settings, monitor);
        match deduction.obligations.iter().find(is_open) {
            None => Ok(()),
            Some((_, Position { file, line, column }, failure)) => {
                let file = &contracts.outline.files[*file as usize];
                Err(format!("{file}:{line}:{column}: {failure}"))
            }
        }
    });
    outcome.unwrap_or_else(|| Err("internal error: deduction failed".to_owned()))
}

/// Those among these indices in [`Contracts::checked`] whose preconditions are proved contradictory.
pub fn contradictory(
    contracts: &Contracts,
    among: &[usize],
    settings: &Settings,
    monitor: &Monitor,
) -> Vec<usize> {
    let outcome = deduce(contracts, monitor, |deduction| {
        let proved = (deduction.contradictions.iter()).filter(|(index, goal)| {
            among.contains(index) && deduction.proves(goal, CONTRADICTION_EFFORT, settings, monitor)
        });
        proved.map(|&(index, _)| index).collect()
    });
    outcome.unwrap_or_default()
}

fn deduce<T: Send>(
    contracts: &Contracts,
    monitor: &Monitor,
    conclude: impl FnOnce(&Deduction) -> T + Send,
) -> Option<T> {
    let work = || {
        let mut deduction = Deduction {
            contracts,
            program: &contracts.outline,
            script: Script::default(),
            objects: Vec::new(),
            calls: Vec::new(),
            steps: 0,
            obligations: Vec::new(),
            contradictions: Vec::new(),
        };
        let start = deduction.first_state();
        deduction.run(contracts.outline.start, start);
        crate::solver::interruptibly(monitor, || conclude(&deduction))
    };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, work).ok()?.join().ok()
    })
}

impl Deduction<'_> {
    fn oblige(&mut self, state: &State, claim: String, at: Position, failure: String) {
        if claim != "true" {
            let goal = self.script.goal(&state.facts, claim);
            self.obligations.push((goal, at, failure));
        }
    }

    fn decline(&mut self, state: &State, at: Position, what: &str) {
        let failure = format!("deduction does not model {what}");
        self.oblige(state, "false".to_owned(), at, failure);
    }

    /// Patterns alone find most proofs, and give up soon. Guessing instances from models finds others.
    fn proves(&self, goal: &Goal, effort: u32, settings: &Settings, monitor: &Monitor) -> bool {
        let query = self.script.query(goal, &self.objects);
        [false, true].into_iter().any(|uses_models| {
            monitor.state().statistics.queries += 1;
            if let Some(log) = &settings.query_log {
                log.record(&format!("(push 1)\n{query}(check-sat)\n(pop 1)\n"));
            }
            let (solver, mut params) = (z3::Tactic::new("smt").solver(), z3::Params::new());
            params.set_u32("rlimit", effort);
            params.set_bool("auto_config", false);
            params.set_bool("mbqi", uses_models);
            params.set_bool("ctrl_c", false);
            solver.set_params(&params);
            // If Z3 refused a line, it would have fewer assertions, which proves no more.
            solver.from_string(query.as_str());
            !monitor.is_over() && solver.check() == z3::SatResult::Unsat && !monitor.is_over()
        })
    }
}
