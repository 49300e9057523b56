//! Proofs and counterexamples, in terms of the user's model.

use std::io::{self, Write};

use vouch_formats::{Circuit, Invariant, Trace};

/// The two forms of an AIGER circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `aag`.
    Ascii,
    /// `aig`.
    Binary,
}

/// What lets another program confirm a verdict.
#[derive(Clone, Debug)]
pub struct Evidence<'a>(pub(crate) Kind<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Kind<'a> {
    Proof(&'a Invariant, &'a Circuit),
    Counterexample(Trace),
}

impl Evidence<'_> {
    /// Writes a proof as a witness circuit, or a counterexample as a trace, which is always text.
    pub fn write(&self, encoding: Encoding, out: impl Write) -> io::Result<()> {
        match &self.0 {
            Kind::Proof(invariant, model) => match encoding {
                Encoding::Ascii => invariant.to_witness(model).write_ascii(out),
                Encoding::Binary => invariant.to_witness(model).write_binary(out),
            },
            Kind::Counterexample(trace) => trace.write(out),
        }
    }

    /// Writes a proof as readable clauses. A counterexample has none, which is an error.
    pub fn write_invariant(&self, out: impl Write) -> io::Result<()> {
        match self.0 {
            Kind::Proof(invariant, model) => invariant.write(model, out),
            Kind::Counterexample(_) => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a counterexample has no invariant",
            )),
        }
    }
}
