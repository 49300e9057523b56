//! Re-checks a model checker's proofs and counterexamples, trusting nothing that they say.
//!
//! ```
//! use vouch_certifier::{Claim, Options, Verdict, certify};
//! use vouch_formats::{Circuit, Evidence};
//!
//! // The latch `late` copies `early`, which stays 0.
//! let model = Circuit::parse(b"aag 2 0 2 0 0 1\n2 2\n4 2\n4\nl0 early\nl1 late\n")?;
//! let evidence = Evidence::parse(b"vouch-invariant 1\nclause !early\n", &model)?;
//! let outcome = certify(&model, &evidence, &Options::default())?;
//! assert_eq!((outcome.verdict, outcome.claim), (Verdict::Valid, Some(Claim::Safe)));
//! # Ok::<(), vouch_formats::Error>(())
//! ```

#![forbid(unsafe_code)]

use vouch_certify_explain::Explainer;
use vouch_circuits::Circuit;
use vouch_evidence::circuits::Evidence;
use vouch_evidence::words::Counterexample;
use vouch_source::Error;
use vouch_words::Model;

pub use vouch_certify_programs as program;
pub use vouch_prover::{Assignment, Checked, Claim, Options, Outcome, Verdict};
pub use vouch_system::Limits;

/// Checks that the evidence proves its claim about the model.
///
/// The error is for a property that the model lacks, or a DIMACS file that cannot be written.
pub fn certify(model: &Circuit, evidence: &Evidence, options: &Options) -> Result<Outcome, Error> {
    let dimacs = options.dimacs.as_deref();
    vouch_certify_circuits::Prepared::new(model).certify(evidence, options, &Explainer { dimacs })
}

/// Checks that a word-level witness circuit proves a BTOR2 model's bad states unreachable, without
/// expanding its arrays.
///
/// The error is for a property that the model lacks.
pub fn certify_btor2_witness(
    model: &Model,
    witness: &Model,
    options: &Options,
) -> Result<Outcome, Error> {
    vouch_certify_words::Prepared::new(model).certify_witness(witness, options)
}

/// Checks BTOR2 counterexamples at word level, without bit-blasting. For AIGER's evidence about
/// a BTOR2 model, give its [circuit](Model::to_circuit) to [`certify`].
///
/// The error is for a property that the model lacks.
pub fn certify_btor2(
    model: &Model,
    traces: &[Counterexample],
    options: &Options,
) -> Result<Outcome, Error> {
    vouch_certify_words::Prepared::new(model).certify(traces, options)
}
