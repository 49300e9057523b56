//! Re-checks evidence about programs. `docs/program-evidence.md` gives the argument.
//!
//! A counterexample is run by `replay`. Proofs are executed by `symbolic`, which
//! leaves goals for `formula` to prove.

#![forbid(unsafe_code)]

mod deduction;
mod evaluator;
mod formula;
mod induction;
mod lookup;
mod progress;
mod replay;
mod shapes;
mod symbolic;
mod unrolling;

use vouch_acsl::Contracts;
use vouch_evidence::programs::Evidence;
use vouch_programs::Program;
use vouch_prover::{Claim, Options, Outcome, Verdict, catch_panic};

use crate::progress::{Failure, Ledger};

/// Checks that the evidence proves its claim about the program.
pub fn certify(program: &Program, evidence: &Evidence, options: &Options) -> Outcome {
    certify_with(program, None, evidence, options)
}

/// The same for a program that may have contracts, which a deduction needs.
pub fn certify_with(
    program: &Program,
    contracts: Option<&Contracts>,
    evidence: &Evidence,
    options: &Options,
) -> Outcome {
    let mut ledger = Ledger::default();
    let check = || match evidence {
        Evidence::Counterexample(choices) => {
            ledger.record("Replay", || replay::run(program, choices, options))
        }
        Evidence::Invariants(invariants) => {
            induction::check(program, invariants, options, &mut ledger)
        }
        Evidence::Unrolling(bounds) => unrolling::check(program, bounds, options, &mut ledger),
        Evidence::Shapes(shapes) => shapes::check(program, shapes, &options.limits, &mut ledger),
        Evidence::Deduction(proof) => match contracts {
            Some(contracts) => deduction::check(contracts, proof, options, &mut ledger),
            None => Err(Failure::Invalid("the program has no contracts".into())),
        },
    };
    let result = catch_panic(check, Failure::Unchecked);
    let mut outcome = Outcome::unchecked("");
    (outcome.verdict, outcome.reason) = match result {
        Ok(()) => (Verdict::Valid, None),
        Err(Failure::Invalid(reason)) => (Verdict::Invalid, Some(reason)),
        Err(Failure::Unchecked(reason)) => (Verdict::Unchecked, Some(reason)),
    };
    outcome.claim = Some(match evidence {
        Evidence::Counterexample(_) => Claim::Unsafe,
        _ => Claim::Safe,
    });
    outcome.obligations = ledger.0;
    if options.dimacs.is_some() {
        let warning = "--dimacs writes nothing for a program";
        outcome.warnings.push(warning.into());
    }
    if outcome.verdict == Verdict::Unchecked {
        // An obligation has a part for each block, and some were not looked at.
        (outcome.obligations.iter_mut()).for_each(|checked| checked.result = Verdict::Unchecked);
    }
    outcome
}
