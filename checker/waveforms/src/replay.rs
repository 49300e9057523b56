//! A trace of a design's circuit, run on the word-level model, which has every named signal.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;

use vouch_circuits::{Annotations, Clock};
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::{Bits, Design};
use vouch_words::{Frame, Model, Run};

use crate::words::Words;

pub struct Replay<'a> {
    design: &'a Design,
    model: Cow<'a, Model>,
    /// If a step is a cycle, the clock has the level from which its active edge starts.
    frames: Vec<Frame>,
    /// The same with the clock just after that edge, if a step is a cycle of one.
    after_edge: Option<Vec<Frame>>,
}

impl<'a> Replay<'a> {
    pub fn new(design: &'a Design, bits: &Bits, trace: &Trace) -> io::Result<Replay<'a>> {
        Replay::of(
            design,
            Cow::Borrowed(&design.model),
            bits,
            trace,
            Bits::frames,
        )
    }

    /// Every register starts as the trace says, whatever its initial value.
    pub fn from_any_state(
        design: &'a Design,
        bits: &Bits,
        trace: &Trace,
    ) -> io::Result<Replay<'a>> {
        let model = design.model.starting_anywhere();
        Replay::of(
            design,
            Cow::Owned(model),
            bits,
            trace,
            Bits::frames_from_any_state,
        )
    }

    fn of(
        design: &'a Design,
        model: Cow<'a, Model>,
        bits: &Bits,
        trace: &Trace,
        to_frames: impl Fn(&Bits, &[bool], &[Vec<bool>]) -> Vec<Frame>,
    ) -> io::Result<Replay<'a>> {
        let circuit = &bits.circuit;
        let fits = trace.initial.len() == circuit.latches.len()
            && !trace.inputs.is_empty()
            && trace.inputs.iter().all(|it| it.len() == circuit.inputs);
        if !fits {
            return Err(io::Error::other("the trace is not one of this design"));
        }
        let known = |values: &Vec<_>| Vec::from_iter(values.iter().map(|&it| it == Some(true)));
        let clock = Annotations::of(circuit).clock;
        let frames = |is_active: bool| {
            let mut steps = Vec::from_iter(trace.inputs.iter().map(known));
            if let Some(Clock { input, rises }) = clock {
                (steps.iter_mut()).for_each(|step| step[input] = rises == is_active);
            }
            to_frames(bits, &known(&trace.initial), &steps)
        };
        Ok(Replay {
            design,
            model,
            frames: frames(false),
            after_edge: clock.map(|_| frames(true)),
        })
    }

    /// Visits the first so many steps, and at least one.
    pub fn each_step(
        &self,
        count: usize,
        mut visit: impl FnMut(&Run) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut run =
            Run::start(&self.model, &self.frames).map_err(|error| io::Error::other(error.cause))?;
        visit(&run)?;
        while run.step() + 1 < count && run.advance() {
            visit(&run)?;
        }
        Ok(())
    }

    /// The same step just after the clock's edge, if a step is a cycle of one.
    pub fn after_edge<'r>(&'r self, run: &Run<'r>) -> Option<Run<'r>> {
        Some(run.with_inputs_of(self.after_edge.as_ref()?))
    }

    /// Every signal's words. Those of a memory are the ones that the first so many steps touch.
    pub fn words(&self, steps: usize) -> io::Result<Vec<Words<'a>>> {
        let signals = &self.design.signals;
        let memories = Vec::from_iter(signals.iter().filter(|it| it.is_memory).map(|it| it.node));
        let mut touched = vec![BTreeSet::new(); memories.len()];
        if !memories.is_empty() {
            self.each_step(steps, |run| {
                let of_step = touched.iter_mut().zip(run.accesses(&memories));
                of_step.for_each(|(all, addresses)| all.extend(addresses));
                Ok(())
            })?;
        }
        let mut touched = touched.into_iter();
        let words = signals.iter().map(|signal| match signal.is_memory {
            true => Words::of_memory(signal, touched.next().unwrap_or_default()),
            false => Words::all(signal),
        });
        Ok(words.collect())
    }
}
