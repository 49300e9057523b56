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
use vouch_runtime::{Monitor, Reason, Stopped};
use vouch_smt::Smt;
use vouch_smt::text::Instantiation;

use crate::record::Record;
use crate::settings::Settings;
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

/// Puts goals to the solver.
struct Prover<'a> {
    smt: Smt,
    seed: u64,
    monitor: &'a Monitor,
    record: &'a Record,
}

/// Proves that no run reaches a target, or names the first obligation that it cannot prove.
pub fn prove(
    contracts: &Contracts,
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
) -> Result<(), Reason> {
    deduce(contracts, settings, monitor, record, |deduction, prover| {
        for (goal, Position { file, line, column }, failure) in &deduction.obligations {
            if !prover.proves(deduction, goal, PROOF_EFFORT)? {
                let file = &contracts.outline.files[*file as usize];
                return Err(Reason::GaveUp(format!("{file}:{line}:{column}: {failure}")));
            }
        }
        Ok(())
    })
}

/// Those among these indices in [`Contracts::checked`] whose preconditions are proved contradictory.
pub fn contradictory(
    contracts: &Contracts,
    among: &[usize],
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
) -> Vec<usize> {
    let outcome = deduce(contracts, settings, monitor, record, |deduction, prover| {
        let proved = (deduction.contradictions.iter()).filter(|(index, goal)| {
            among.contains(index)
                && prover.proves(deduction, goal, CONTRADICTION_EFFORT) == Ok(true)
        });
        Ok(proved.map(|&(index, _)| index).collect())
    });
    outcome.unwrap_or_default()
}

/// Collects the obligations, on a thread of its own, and lets `conclude` prove some of them.
fn deduce<T: Send>(
    contracts: &Contracts,
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
    conclude: impl FnOnce(&Deduction, &Prover) -> Result<T, Reason> + Send,
) -> Result<T, Reason> {
    let prover = Prover {
        smt: settings.smt.ok_or(Reason::NeedsZ3)?,
        seed: settings.seed,
        monitor,
        record,
    };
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
        conclude(&deduction, &prover)
    };
    prover.smt.in_new_context(monitor, work)?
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
}

impl Prover<'_> {
    fn proves(&self, deduction: &Deduction, goal: &Goal, effort: u32) -> Result<bool, Stopped> {
        let axiom =
            |object: usize, array: &str, zeroed| deduction.objects[object].axiom(array, zeroed);
        let query = deduction.script.query(goal, axiom);
        for instantiation in [Instantiation::Patterns, Instantiation::Models] {
            if self.monitor.is_stopped() {
                break;
            }
            self.monitor.add_queries(1);
            if let Some(log) = &self.record.query_log {
                log.record(&query);
            }
            let is_proved = self.smt.refutes(&query, instantiation, effort, self.seed);
            if is_proved && !self.monitor.is_stopped() {
                return Ok(true);
            }
        }
        match self.monitor.is_stopped() {
            true => Err(Stopped),
            false => Ok(false),
        }
    }
}
