//! Showing a run of either level, through a circuit and a trace of it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_evidence::words::Counterexample;
use vouch_reports::circuits::write_vcd;
use vouch_systemverilog::Bits;
use vouch_waveforms::{Prospect, without_resets};
use vouch_word_engines::{ModelBit, View};

use super::Hardware;
use crate::Error;

/// A run.
#[derive(Clone, Copy, Debug)]
pub enum Behaviour<'a> {
    /// Of [`Hardware::circuit`].
    Bits(&'a Trace),
    /// Of [`Hardware::words`].
    Words(&'a Counterexample),
}

/// A run with a circuit that it is a trace of.
#[derive(Clone, Debug)]
pub struct Picture<'a> {
    subject: Subject<'a>,
    pub trace: Cow<'a, Trace>,
    /// If the circuit was made for this run, what each of its latches stands for.
    pub latches: Vec<Option<ModelBit>>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Subject<'a> {
    Design(Arc<Bits>),
    Circuit(Cow<'a, Circuit>),
}

impl Picture<'_> {
    pub fn circuit(&self) -> &Circuit {
        match &self.subject {
            Subject::Design(bits) => &bits.circuit,
            Subject::Circuit(circuit) => circuit,
        }
    }
}

impl Hardware {
    /// With `starts_anywhere`, the run gives every state its first value.
    pub fn picture<'a>(
        &'a self,
        run: Behaviour<'a>,
        starts_anywhere: bool,
    ) -> Result<Picture<'a>, Error> {
        match run {
            Behaviour::Words(run) => self.picture_of_words(run, starts_anywhere),
            Behaviour::Bits(trace) => Ok(Picture {
                subject: match self.bits()? {
                    Some(bits) => Subject::Design(bits.clone()),
                    None => Subject::Circuit(Cow::Borrowed(self.circuit()?)),
                },
                trace: Cow::Borrowed(trace),
                latches: Vec::new(),
            }),
        }
    }

    fn picture_of_words(
        &self,
        run: &Counterexample,
        starts_anywhere: bool,
    ) -> Result<Picture<'static>, Error> {
        let words = self.words.as_ref().expect("the run is about them");
        let anywhere = starts_anywhere.then(|| words.starting_anywhere());
        let all_inputs = || Vec::from_iter(0..words.inputs.len());
        let inputs = self.design().map_or_else(all_inputs, |it| it.ports());
        let view = View::new(anywhere.as_ref().unwrap_or(words), &run.frames, &inputs);
        let View {
            mut circuit,
            mut trace,
            mut leaves,
        } = view.ok_or(Error::new("the run is too large to be shown bit by bit"))?;
        trace.properties.clone_from(&run.properties);
        let input_count = circuit.inputs;
        let subject = if let Some(design) = self.design() {
            let place = |leaf: &Option<ModelBit>| {
                let ModelBit {
                    is_state,
                    position,
                    address,
                    bit,
                } = leaf.as_ref()?;
                let variable = &[&words.inputs, &words.states][usize::from(*is_state)][*position];
                let first = usize::try_from(address * words.sort_of(variable).width).ok()?;
                Some((*is_state, *position, first + bit))
            };
            let places = Vec::from_iter(leaves.iter().map(place));
            Subject::Design(Arc::new(design.bits_of(circuit, &places)))
        } else {
            circuit.symbols.clone_from(&self.outline().symbols);
            let entries = ((0..input_count).map(|at| (Section::Input, at)))
                .chain((0..).map(|at| (Section::Latch, at)));
            for (leaf, entry) in leaves.iter().zip(entries) {
                (circuit.symbols).extend(leaf.as_ref().map(|leaf| (entry, leaf.name(words))));
            }
            Subject::Circuit(Cow::Owned(circuit))
        };
        Ok(Picture {
            subject,
            trace: Cow::Owned(trace),
            latches: leaves.split_off(input_count),
        })
    }

    /// Why a run may be none of the user's whole design, if so.
    pub fn doubt_of(&self, run: Behaviour) -> Option<String> {
        self.design().filter(|design| design.has_cuts())?;
        let name = match self.picture(run, false) {
            Ok(Picture {
                subject: Subject::Design(bits),
                trace,
                ..
            }) => vouch_waveforms::cut_behind(&bits, &trace)?.to_owned(),
            _ => return Some("it may depend on a cut".to_owned()),
        };
        Some(format!("it depends on the cut at {name}"))
    }

    /// The step in which the attempt of a concurrent assertion began that a run is about.
    pub fn attempt_start(&self, run: Behaviour, property: PropertyId) -> Option<u64> {
        let design = self
            .design()
            .filter(|it| it.properties.iter().any(|it| !it.moves.is_empty()))?;
        let picture = self.picture(run, false).ok()?;
        let Subject::Design(bits) = &picture.subject else {
            return None;
        };
        Some(vouch_waveforms::attempt_start(design, bits, &picture.trace, property)? as u64)
    }

    /// Writes a run as a value change dump. A design's has every signal in it.
    pub fn write_waveform(&self, run: Behaviour, out: impl Write) -> io::Result<()> {
        self.write_waveform_from(run, false, out)
    }

    /// The same for a run that may start in any state.
    pub fn write_waveform_from(
        &self,
        run: Behaviour,
        starts_anywhere: bool,
        out: impl Write,
    ) -> io::Result<()> {
        let picture = self
            .picture(run, starts_anywhere)
            .map_err(io::Error::other)?;
        let (trace, out) = (&*picture.trace, &mut io::BufWriter::new(out));
        match (self.design(), &picture.subject) {
            (Some(design), Subject::Design(bits)) if starts_anywhere => {
                vouch_waveforms::write_waveform_from_any_state(design, bits, trace, out)?
            }
            (Some(design), Subject::Design(bits)) => {
                vouch_waveforms::write_waveform(design, bits, trace, out)?
            }
            _ if starts_anywhere => write_vcd(&without_resets(picture.circuit()), trace, out)?,
            _ => write_vcd(picture.circuit(), trace, out)?,
        }
        out.flush()
    }

    /// `None` unless this is a design, and the run names a property.
    pub fn write_testbench(
        &self,
        run: Behaviour,
        path: &Path,
        mut out: impl Write,
    ) -> Option<io::Result<Prospect>> {
        let (design, picture) = match (self.design()?, self.picture(run, false)) {
            (design, Ok(picture)) => (design, picture),
            (_, Err(error)) => return Some(Err(io::Error::other(error))),
        };
        let (Subject::Design(bits), trace) = (&picture.subject, &*picture.trace) else {
            return None;
        };
        let property = *trace.properties.first()?;
        Some(vouch_waveforms::write_testbench(
            design, bits, trace, property, path, &mut out,
        ))
    }
}
