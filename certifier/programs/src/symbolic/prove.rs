//! Handing the goals of an execution to the prover.

use vouch_programs::{LocationId, Program, Value};
use vouch_prover::Options;

use super::goals::Goal;
use super::machine::Machine;
use super::state::State;
use crate::formula::{Prover, Word};
use crate::lookup::describe;
use crate::progress::{Failure, Ledger, Result};

/// The most variables whose values a message gives.
const VALUES_SHOWN: usize = 12;

impl Machine<'_, '_> {
    /// Takes off the goals that linear arithmetic proves, and gives their formulas.
    pub fn try_arithmetic(&mut self, hypotheses: &[Word], options: &Options) -> Vec<Word> {
        let all = Vec::from_iter(self.goals.iter().map(|it| it.1));
        let proved =
            Prover::new(&mut self.paths.words, options).by_arithmetic(hypotheses, all.clone());
        // The gates may stay within a limit that this has passed.
        let proved = proved.unwrap_or_default();
        self.goals.retain(|it| !proved.contains(&it.1));
        proved
    }

    /// Proves all goals from the hypotheses. `start` says where the execution began, for messages.
    pub fn prove(
        &mut self,
        hypotheses: &[Word],
        start: Option<(LocationId, &State)>,
        obligations: &[&str],
        options: &Options,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let program = self.layout.program;
        assert!(
            self.goals
                .iter()
                .all(|(goal, ..)| obligations.contains(&goal.obligation()))
        );
        let mut prover = Prover::new(&mut self.paths.words, options);
        for &hypothesis in hypotheses.iter().filter(|_| !self.goals.is_empty()) {
            prover.assume(hypothesis)?;
        }
        for &obligation in obligations {
            let own = self
                .goals
                .iter()
                .filter(|(goal, ..)| goal.obligation() == obligation);
            let (goals, words): (Vec<Goal>, Vec<Word>) = own.map(|it| (it.0, it.1)).unzip();
            ledger.record(obligation, || {
                let Some(index) = prover.find_failure(&words)? else {
                    return Ok(());
                };
                let mut reason = goals[index].failure(program);
                if let Some((at, state)) = start {
                    reason += &format!(", coming from {}", describe(program, at));
                    reason += &values(program, state, &prover);
                }
                Err(if prover.is_nonlinear() {
                    Failure::Unchecked(format!(
                        "arithmetic that is not linear is not decided: {reason}"
                    ))
                } else if self.has_guessed_leak {
                    Failure::Unchecked(format!(
                        "invariants cannot show that nothing leaks: {reason}"
                    ))
                } else {
                    Failure::Invalid(reason)
                })
            })?;
        }
        Ok(())
    }
}

/// The source's variables that the failure involves.
fn values(program: &Program, state: &State, prover: &Prover) -> String {
    let mut shown = Vec::new();
    for (variable, datum) in program.variables.iter().zip(state.values()) {
        if shown.len() < VALUES_SHOWN
            && variable.source_name.is_some()
            && let Some(value) = prover
                .value(datum.value)
                .filter(|it| it.sort() == variable.sort)
            && let (Some(signed), Value::Bits { bits, .. }) = (value.as_signed(), value)
        {
            let number = if variable.signed {
                signed.to_string()
            } else {
                bits.to_string()
            };
            shown.push(format!("{} = {number}", variable.name));
        }
    }
    match shown.is_empty() {
        true => String::new(),
        false => format!(" with {}", shown.join(", ")),
    }
}
