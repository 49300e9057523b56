//! Proofs and counterexamples, in terms of the user's model.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use vouch_circuit_engines::liveness::{self, Ranking};
use vouch_circuits::{Circuit, PropertyId};
use vouch_claims::{Scope, Selection};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_evidence::words::Counterexample;
use vouch_evidence::{programs, words};
use vouch_reports::programs::witness::Witness;
use vouch_reports::programs::{ErrorPath, MOST_NOTES, harness};
use vouch_waveforms::Prospect;

use crate::hardware::{Behaviour, Hardware};
use crate::{Encoding, Model};

/// What lets another program confirm a verdict.
#[derive(Clone, Debug)]
pub struct Evidence(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    model: Arc<Model>,
    content: Arc<Content>,
    /// What its first lines say that it claims.
    scope: Scope,
    /// The bytes that were certified, so that the very same are written.
    certified: OnceLock<(Encoding, Vec<u8>)>,
}

#[derive(Debug)]
pub(crate) enum Content {
    Proof {
        /// All of the model's if `None`.
        properties: Option<Vec<PropertyId>>,
        invariant: Invariant,
        rankings: Vec<Ranking>,
    },
    /// Only the claim that nothing fails within the bound, which the certifier proves for itself.
    Bound,
    /// A proof about a circuit, as an earlier run wrote it.
    StoredProof(Vec<u8>),
    Trace {
        trace: Trace,
        /// Whether it is written without the values that do not matter.
        is_sparse: bool,
    },
    /// A word-level witness circuit.
    Witness(Box<vouch_words::Model>),
    /// A word-level run, and the same as a trace of the circuit once that is asked for.
    Run(Counterexample, OnceLock<Option<Trace>>),
    /// A counterexample comes with its path.
    Program(programs::Evidence, Option<Box<ErrorPath>>),
}

impl Evidence {
    pub(crate) fn new(model: &Arc<Model>, content: Content) -> Evidence {
        Evidence(Arc::new(Shared {
            model: model.clone(),
            content: Arc::new(content),
            scope: Scope::default(),
            certified: OnceLock::new(),
        }))
    }

    /// The same, for this claim.
    pub(crate) fn claiming(&self, scope: Scope) -> Evidence {
        Evidence(Arc::new(Shared {
            model: self.0.model.clone(),
            content: self.0.content.clone(),
            scope,
            certified: OnceLock::new(),
        }))
    }

    /// Writes it as `vouch-certify` reads it. A circuit's proof is a witness circuit in this
    /// encoding, after some lines of text if its claim has a bound or assumptions. All else is text: a
    /// word-level witness circuit, an AIGER trace, a BTOR2 counterexample, or evidence about a program.
    pub fn write(&self, encoding: Encoding, mut out: impl Write) -> io::Result<()> {
        if let Some((_, bytes)) = self.0.certified.get().filter(|(own, _)| *own == encoding) {
            return out.write_all(bytes);
        }
        match &*self.0.content {
            Content::Bound => self.0.scope.write_for_circuit(false, out),
            Content::StoredProof(bytes) => out.write_all(bytes),
            Content::Witness(witness) => {
                let mut out = io::BufWriter::new(out);
                self.0.scope.write_for_circuit(true, &mut out)?;
                witness.write_btor2(&mut out)?;
                out.flush()
            }
            Content::Run(run, _) => run.write(
                self.hardware()?.words.as_ref().expect("it is about them"),
                out,
            ),
            Content::Program(evidence, _) => {
                let task = self.0.model.task().expect("it is about a program");
                task.write_evidence(evidence, &task.program, &self.0.scope, &mut out)
            }
            Content::Trace { trace, is_sparse } => match (&self.hardware()?.words, is_sparse) {
                (Some(model), false) => words::write_trace(model, trace, out),
                (Some(model), true) => words::write_sparse_trace(model, trace, out),
                (None, false) => trace.write(out),
                (None, true) => trace.write_sparse(self.circuit()?, out),
            },
            Content::Proof {
                properties,
                invariant,
                rankings,
            } => {
                let circuit = self.circuit()?;
                let assume = self.0.scope.assume.as_deref();
                let mut selection = Selection::new(circuit, None, assume).map_err(misuse)?;
                selection.checked = properties.clone().unwrap_or(selection.checked);
                let is_whole = properties.is_none() && assume.is_none();
                let selected = (!is_whole).then(|| selection.apply(circuit));
                self.0.scope.write_for_circuit(true, &mut out)?;
                let proved = selected.as_ref().unwrap_or(circuit);
                let witness = match rankings.len() {
                    0 => invariant.to_witness(proved),
                    _ => liveness::witness(proved, invariant, &Vec::from_iter(rankings)),
                };
                match encoding {
                    Encoding::Ascii => witness.write_ascii(out),
                    Encoding::Binary => witness.write_binary(out),
                }
            }
        }
    }

    /// The list of properties that its first lines say it is about, if they say so.
    pub fn properties(&self) -> Option<&str> {
        self.0.scope.property.as_deref()
    }

    /// How a file's name usually ends, for what [`Evidence::write`] gives in binary.
    pub fn extension(&self) -> &'static str {
        match *self.0.content {
            Content::Program(..) | Content::Bound => "evidence",
            _ if self.0.scope != Scope::default() => "evidence",
            Content::Witness(_) => "btor2",
            Content::StoredProof(ref bytes) if vouch_words::recognises(bytes) => "btor2",
            Content::Proof { .. } | Content::StoredProof(_) => "aig",
            Content::Run(..) => "wit",
            _ if self.hardware().is_ok_and(|it| it.words.is_some()) => "wit",
            Content::Trace {
                is_sparse: true, ..
            } => "trace",
            Content::Trace { .. } => "aiw",
        }
    }

    /// Whether it is a proof by an invariant. A proof of justice is not, nor is one at word level, nor
    /// a bound on every run of a program.
    pub fn has_invariant(&self) -> bool {
        self.clauses().is_some() || self.facts().is_some()
    }

    /// Writes a proof as a readable invariant. Without [one](Evidence::has_invariant), that is an error.
    pub fn write_invariant(&self, out: impl Write) -> io::Result<()> {
        Evidence::write_joint_invariant(std::slice::from_ref(self), out)
    }

    /// Writes the invariants of several proofs about one circuit as one.
    pub fn write_joint_invariant(proofs: &[Evidence], mut out: impl Write) -> io::Result<()> {
        let lack = || misuse("only a proof of safety has an invariant");
        if let [only] = proofs
            && only.facts().is_some()
        {
            return only.write(Encoding::Binary, out);
        }
        let circuit = proofs.first().ok_or_else(lack)?.circuit()?;
        let all: Option<Vec<_>> = proofs
            .iter()
            .map(|proof| proof.clauses().cloned())
            .collect();
        let conjoin = |earlier, own| vouch_circuit_engines::conjoin(circuit, earlier, own);
        let joint = all.and_then(|all| all.into_iter().reduce(conjoin));
        let joint = joint.ok_or_else(lack)?;
        let lists = proofs.iter().map(|proof| proof.0.scope.property.as_deref());
        let scope = Scope {
            property: lists.collect::<Option<Vec<_>>>().map(|all| all.join(",")),
            ..proofs[0].0.scope.clone()
        };
        scope.write_for_circuit(true, &mut out)?;
        joint.write(circuit, out)
    }

    /// Whether it is a counterexample for a circuit or a design.
    pub fn has_waveform(&self) -> bool {
        self.behaviour().is_some()
    }

    /// [That run](Evidence::has_waveform) as a trace of [the circuit](Model::circuit), if there is one.
    pub fn trace(&self) -> Option<&Trace> {
        let expand = || {
            let mut bytes = Vec::new();
            self.write(Encoding::Ascii, &mut bytes).ok()?;
            self.0.model.parse_trace(&bytes).ok()
        };
        match &*self.0.content {
            Content::Trace { trace, .. } => Some(trace),
            Content::Run(_, trace) => trace.get_or_init(expand).as_ref(),
            _ => None,
        }
    }

    /// Writes [that run](Evidence::has_waveform) as a value change dump. Without one, that is an error.
    pub fn write_waveform(&self, out: impl Write) -> io::Result<()> {
        let lack = || misuse("only a circuit's counterexample has a waveform");
        (self.hardware()?).write_waveform(self.behaviour().ok_or_else(lack)?, out)
    }

    /// Writes a design's counterexample as a testbench for Icarus Verilog or Verilator, and says
    /// whether they can be expected to show the failure. Its first lines have the commands that
    /// run it, in which it is called `path`.
    pub fn write_testbench(&self, path: &Path, out: impl Write) -> io::Result<Prospect> {
        let lack = || misuse("only a design's counterexample has a testbench");
        let run = self.behaviour().ok_or_else(lack)?;
        (self.hardware()?.write_testbench(run, path, out)).ok_or_else(lack)?
    }

    /// The run, if this is a counterexample for a program.
    pub fn error_path(&self) -> Option<&ErrorPath> {
        match &*self.0.content {
            Content::Program(_, path) => path.as_deref(),
            _ => None,
        }
    }

    /// [That run](Evidence::error_path) in lines like a compiler's, the fault last; else no lines.
    pub fn explain(&self) -> Vec<String> {
        let both = self.error_path().zip(self.0.model.task());
        both.map_or(Vec::new(), |(path, task)| {
            path.diagnostics(task, MOST_NOTES)
        })
    }

    /// C that makes the program fail when gcc compiles the two together, if that can be done.
    pub fn harness(&self) -> Option<String> {
        let path = self.error_path().filter(|path| path.can_be_compiled)?;
        Some(harness::for_path(self.0.model.task()?.c.as_ref()?, path))
    }

    /// The witness for SV-COMP, if the model is C.
    pub fn svcomp_witness(&self) -> Option<Witness<'_>> {
        Witness::new(self.0.model.task()?, self.error_path(), self.facts())
    }

    /// The bytes to certify, which [`Evidence::write`] then repeats.
    pub(crate) fn to_certify(&self, encoding: Encoding) -> io::Result<&[u8]> {
        let mut bytes = Vec::new();
        if self.0.certified.get().is_none() {
            self.write(encoding, &mut bytes)?;
        }
        Ok(&self.0.certified.get_or_init(|| (encoding, bytes)).1)
    }

    fn hardware(&self) -> io::Result<&Hardware> {
        self.0.model.hardware().map_err(misuse)
    }

    fn circuit(&self) -> io::Result<&Circuit> {
        self.0.model.circuit().map_err(misuse)
    }

    fn behaviour(&self) -> Option<Behaviour<'_>> {
        match &*self.0.content {
            Content::Trace { trace, .. } => Some(Behaviour::Bits(trace)),
            Content::Run(run, _) => Some(Behaviour::Words(run)),
            _ => None,
        }
    }

    fn clauses(&self) -> Option<&Invariant> {
        match &*self.0.content {
            Content::Proof {
                invariant,
                rankings,
                ..
            } if rankings.is_empty() => Some(invariant),
            _ => None,
        }
    }

    fn facts(&self) -> Option<&programs::Invariants> {
        match &*self.0.content {
            Content::Program(programs::Evidence::Invariants(facts), _) => Some(facts),
            _ => None,
        }
    }
}

fn misuse(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause.to_string())
}
