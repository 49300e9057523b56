//! A design's waveform.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use vouch_circuits::{Annotations, Circuit, PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_slang::{Bits, Design};
use vouch_words::Run;

use crate::dump::{Declaration, Half, Variables};
use crate::replay::Replay;
use crate::ternary::Ternary;
use crate::words::Words;

/// Where a variable's values come from.
enum Source {
    /// By its signal, and its place among that signal's words.
    Word(usize, usize),
    Condition(Section, usize),
}

/// Writes a trace of `bits.circuit` as a value change dump: every named signal at every level, the
/// words of memories that the run reads or writes, and the properties.
///
/// What the trace leaves as `x` is 0, or a register's initial value.
pub fn write_waveform(
    design: &Design,
    bits: &Bits,
    trace: &Trace,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (replay, steps) = (Replay::new(design, bits, trace)?, trace.inputs.len());
    let words = replay.words(steps)?;
    let loop_start = loop_start(&bits.circuit, trace);
    let mut dump = variables(design, &bits.circuit, &words).start(loop_start, out)?;
    replay.each_step(steps, |run| {
        let sections = design.properties.iter().map(|property| property.section);
        let mut conditions = BTreeMap::new();
        for section in sections {
            (conditions.entry(section)).or_insert_with(|| run.conditions(section));
        }
        let mut show = |half, run: &Run| {
            let digits = Vec::from_iter(words.iter().map(|words| words.digits(run)));
            dump.show(run.step(), half, |source| match *source {
                Source::Word(signal, word) => digits[signal][word].clone(),
                Source::Condition(section, at) => u8::from(conditions[&section][at][0]).to_string(),
            })
        };
        match replay.after_edge(run) {
            Some(early) => show(Half::First, &early).and_then(|()| show(Half::Second, run)),
            None => show(Half::First, run),
        }
    })?;
    dump.finish(steps)
}

fn variables(design: &Design, circuit: &Circuit, words: &[Words]) -> Variables<Source> {
    // A state that holds only the upper bits of a signal is named like `count+4`.
    let states = design.model.states.iter().flat_map(|state| &state.name);
    let registers: HashSet<&str> = states.filter_map(|name| name.split('+').next()).collect();
    let mut variables = Variables::default();
    for (signal, words) in words.iter().enumerate() {
        let declaration = Declaration {
            range: words.range(),
            is_register: registers.contains(&words.signal.name[..]),
        };
        for (word, name) in words.names().enumerate() {
            variables.add_signal(&name, declaration, Source::Word(signal, word));
        }
    }
    let (annotations, mut counts) = (Annotations::of(circuit), BTreeMap::new());
    for property in &design.properties {
        let (section, name) = (property.section, Some(&property.name[..]));
        let count = counts.entry(section).or_insert(0);
        let source = Source::Condition(section, *count);
        variables.add_property(&annotations, (section, *count), name, source);
        *count += 1;
    }
    variables
}

/// For a lasso, the first step whose state follows the last step too. The circuit's state counts,
/// since a signal that no property reads need not repeat.
fn loop_start(circuit: &Circuit, trace: &Trace) -> Option<usize> {
    (trace.properties.iter()).find(|property| matches!(property, PropertyId::Justice(_)))?;
    let mut last = Ternary::start(circuit, trace);
    while last.advance() {}
    let target = last.next_state();
    Ternary::start(circuit, trace).seek(|run| run.state() == target)
}
