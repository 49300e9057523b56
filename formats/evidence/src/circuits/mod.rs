//! Evidence about circuits, whose kinds are told apart by their content.

mod abc;
mod invariant;
mod sparse;
pub(crate) mod trace;
mod witness;

use vouch_circuits::Circuit;
use vouch_source::Error;
use vouch_source::text::{Lines, check_plain_text, words};

pub use invariant::Invariant;
use invariant::MAGIC;
pub use sparse::SparseTrace;
pub use trace::Trace;
pub use witness::Witness;

/// An invariant as a file gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lemmas {
    /// The invariant.
    pub invariant: Invariant,
    /// The line that each clause came from.
    pub lines: Vec<usize>,
}

/// What a model checker offers in support of its verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// A witness circuit.
    Witness(Box<Witness>),
    /// Readable clauses.
    Invariant(Lemmas),
    /// AIGER traces.
    Traces(Vec<Trace>),
    /// Traces that list only some values.
    SparseTraces(Vec<SparseTrace>),
    /// ABC's `pdr -d` invariant, which is about ABC's own version of the circuit.
    AbcInvariant {
        /// The ways to read it on the model, likeliest first.
        readings: Vec<Lemmas>,
        /// Whether ABC may have renumbered the latches in yet another way.
        ambiguous: bool,
    },
    /// The ways to read ABC's `write_cex` output, likeliest first. They name no property.
    AbcTrace(Vec<Trace>),
    /// A verdict, or a failed attempt, with nothing to check.
    BareClaim,
}

impl Evidence {
    /// Reads any kind of evidence about `model`.
    pub fn parse(bytes: &[u8], model: &Circuit) -> Result<Evidence, Error> {
        check_plain_text(bytes)?;
        if SparseTrace::recognises(bytes) {
            return SparseTrace::parse(bytes).map(Evidence::SparseTraces);
        }
        let lines = || Lines::new(bytes).map(<[u8]>::trim_ascii);
        let first = lines().find(|line| !matches!(line, [] | [b'#', ..]));
        match first.and_then(|line| words(line).next()) {
            Some(b"aag" | b"aig") => {
                return Ok(Evidence::Witness(Box::new(Witness::parse(bytes)?)));
            }
            Some(b".i") => return abc::parse_invariant(bytes, model),
            Some(word) if word == MAGIC.as_bytes() => {
                return Invariant::parse_with_lines(bytes, model).map(Evidence::Invariant);
            }
            _ => {}
        }
        if bytes.trim_ascii_end().ends_with(b"# DONE") && !lines().any(|line| line == b".") {
            return abc::parse_trace(bytes, model).map(Evidence::AbcTrace);
        }
        if lines().any(|line| line == b"1") {
            return Trace::parse(bytes, model).map(Evidence::Traces);
        }
        let is_verdict = |line: &[u8]| {
            let verdicts = ["0", "2", "sat", "unsat", "safe", "unsafe", "unknown"];
            let word = line.strip_prefix(b"RESULT: ").unwrap_or(line);
            verdicts
                .iter()
                .any(|verdict| word.eq_ignore_ascii_case(verdict.as_bytes()))
        };
        if lines().any(is_verdict) {
            return Ok(Evidence::BareClaim);
        }
        let wanted =
            format!("a witness circuit, an AIGER trace, a \"{MAGIC}\" file or ABC's output");
        Err(Lines::not_of_kind(bytes, &wanted))
    }
}
