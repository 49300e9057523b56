//! Proofs and counterexamples, in terms of the user's model.

use std::borrow::Cow;
use std::io::{self, Write};

use vouch_circuit_engines::liveness::{self, Ranking};
use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::{Invariant, Trace};

use crate::Model;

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
pub struct Evidence<'a> {
    pub(crate) model: &'a Model,
    pub(crate) content: Content<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content<'a> {
    Proof {
        /// All of the model's if `None`.
        properties: Option<Vec<PropertyId>>,
        invariant: Cow<'a, Invariant>,
        rankings: Cow<'a, [Ranking]>,
    },
    Counterexample(Trace),
}

impl Evidence<'_> {
    /// Writes a proof as a witness circuit, or a counterexample as text: an AIGER trace, or a
    /// BTOR2 witness for such a model.
    pub fn write(&self, encoding: Encoding, out: impl Write) -> io::Result<()> {
        let (properties, invariant, rankings) = match (&self.content, &self.model.words) {
            (Content::Counterexample(trace), None) => return trace.write(out),
            (Content::Counterexample(trace), Some(words)) => {
                return vouch_evidence::words::write_trace(words, trace, out);
            }
            (
                Content::Proof {
                    properties,
                    invariant,
                    rankings,
                },
                _,
            ) => (properties, invariant, rankings),
        };
        let selected = properties.as_ref().map(|ids| self.circuit().select(ids));
        let proved = selected.as_ref().unwrap_or(self.circuit());
        let witness = match rankings.len() {
            0 => invariant.to_witness(proved),
            _ => liveness::witness(proved, invariant, &Vec::from_iter(rankings.iter())),
        };
        match encoding {
            Encoding::Ascii => witness.write_ascii(out),
            Encoding::Binary => witness.write_binary(out),
        }
    }

    /// Writes a proof as readable clauses. Without [an invariant](Evidence::has_invariant), that
    /// is an error.
    pub fn write_invariant(&self, out: impl Write) -> io::Result<()> {
        let invariant = self.invariant().ok_or_else(|| {
            let cause = "a counterexample has no invariant, and no invariant proves justice";
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })?;
        invariant.write(self.circuit(), out)
    }

    /// Whether it is a proof, and not of justice.
    pub fn has_invariant(&self) -> bool {
        self.invariant().is_some()
    }

    #[doc(hidden)]
    pub fn circuit(&self) -> &Circuit {
        &self.model.circuit
    }

    #[doc(hidden)]
    pub fn trace_mut(&mut self) -> Option<(&Circuit, &mut Trace)> {
        match &mut self.content {
            Content::Counterexample(trace) => Some((&self.model.circuit, trace)),
            Content::Proof { .. } => None,
        }
    }

    /// Adds the clauses of this proof, if it has an invariant, to those of others.
    #[doc(hidden)]
    pub fn add_invariant_to(&self, others: &mut Option<Invariant>) {
        if let Some(own) = self.invariant() {
            let earlier = others.take().unwrap_or_default();
            *others = Some(vouch_circuit_engines::conjoin(
                self.circuit(),
                earlier,
                own.clone(),
            ));
        }
    }

    fn invariant(&self) -> Option<&Invariant> {
        match &self.content {
            Content::Proof {
                invariant,
                rankings,
                ..
            } if rankings.is_empty() => Some(invariant),
            _ => None,
        }
    }
}
