//! Notices a proof that holds only because the constraints allow no run at all.

use vouch_circuits::{Answer, Engine, Monitor, Passes, Settings};
use vouch_formats::{Circuit, Lit};

/// Whether no initial state satisfies the constraints: then even a bad signal that is always
/// true is never seen.
pub fn excludes_every_run(model: &Circuit, monitor: &Monitor) -> bool {
    if model.constraints.is_empty() {
        return false;
    }
    let mut first_step = Circuit::default();
    first_step.inputs = model.inputs;
    first_step.latches = model.latches.clone();
    first_step.gates = model.gates.clone();
    first_step.constraints = model.constraints.clone();
    first_step.bads = vec![Lit::TRUE];
    // Later steps cannot matter, and holding the latches keeps their logic out of the solver.
    for (index, latch) in first_step.latches.iter_mut().enumerate() {
        latch.next = model.latch_lit(index);
    }
    let settings = Settings {
        engine: Engine::Ic3,
        passes: Passes {
            constants: false,
            equivalences: false,
            elimination: false,
            trimming: false,
            recall: false,
            sharing: false,
        },
        ..Settings::default()
    };
    let answer = vouch_circuits::check(&first_step, &settings, monitor);
    matches!(answer, Answer::Safe(_))
}
