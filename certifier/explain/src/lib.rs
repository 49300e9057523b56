//! Puts a rejection in the design's own names, and exports obligations for other solvers.
//!
//! This crate is not trusted: it is called through [`Explain`], which cannot make evidence valid.

#![forbid(unsafe_code)]

mod dimacs;
mod names;
mod obligation;
mod trace;

use std::collections::BTreeMap;
use std::path::Path;

use vouch_certify_circuits::{BrokenObligation, Explain, Failure, Fault, Obligation};
use vouch_circuits::Circuit;
use vouch_prover::Graph;
use vouch_source::Error;

/// The certifier's explanations.
pub struct Explainer<'a> {
    /// The folder for DIMACS files, if they are wanted.
    pub dimacs: Option<&'a Path>,
}

impl Explain for Explainer<'_> {
    fn export(&self, graph: &Graph, obligations: &[Obligation]) -> Result<(), Error> {
        (self.dimacs).map_or(Ok(()), |folder| dimacs::export(graph, obligations, folder))
    }

    fn broken_obligation(&self, broken: &BrokenObligation) -> Failure {
        obligation::explain(broken)
    }

    fn broken_trace(
        &self,
        model: &Circuit,
        fault: Fault,
        step: usize,
        values: &BTreeMap<usize, bool>,
    ) -> Failure {
        trace::explain(model, fault, step, values)
    }
}
