//! A design's waveform.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::iter::successors;

use vouch_circuits::{Annotations, Circuit, Lit, PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::{Bits, Design, names};
use vouch_words::Run;

use crate::attempts;
use crate::dump::{Declaration, Half, Variables};
use crate::replay::Replay;
use crate::ternary::Ternary;
use crate::words::{Words, split_subscript};

/// Where a variable's values come from.
enum Source {
    /// By its signal, and its place among that signal's words.
    Word(usize, usize),
    /// Literals of the circuit, the most significant first.
    Circuit(Vec<Lit>),
    /// A bit that is 1 from this step on.
    From(usize),
}

/// Writes a trace of `bits.circuit` as a value change dump: every named signal at every level, the
/// words of memories that the run reads or writes, the properties, and when the attempt began.
///
/// What the trace leaves as `x` is 0, or a register's initial value.
pub fn write_waveform(
    design: &Design,
    bits: &Bits,
    trace: &Trace,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (replay, mut attempts) = (Replay::new(design, bits, trace)?, Vec::new());
    for &id in &trace.properties {
        if let Some(property) = attempts::find(design, id).filter(|it| !it.moves.is_empty()) {
            let start = attempts::start_in(&replay, property, trace.inputs.len())?;
            attempts.extend(start.map(|step| (id, step)));
        }
    }
    write(design, &bits.circuit, &replay, trace, &attempts, out)
}

/// The same for a trace that starts in any state, as a counterexample to induction does. A register
/// that no property or output depends on starts at 0.
pub fn write_waveform_from_any_state(
    design: &Design,
    bits: &Bits,
    trace: &Trace,
    out: &mut dyn Write,
) -> io::Result<()> {
    let replay = Replay::from_any_state(design, bits, trace)?;
    write(
        design,
        &without_resets(&bits.circuit),
        &replay,
        trace,
        &[],
        out,
    )
}

/// The circuit with every latch uninitialised.
pub fn without_resets(circuit: &Circuit) -> Circuit {
    let mut free = circuit.clone();
    for (at, latch) in free.latches.iter_mut().enumerate() {
        latch.reset = circuit.latch_lit(at);
    }
    free
}

fn write(
    design: &Design,
    circuit: &Circuit,
    replay: &Replay,
    trace: &Trace,
    attempts: &[(PropertyId, usize)],
    out: &mut dyn Write,
) -> io::Result<()> {
    let steps = trace.inputs.len();
    let words = replay.words(steps)?;
    let loop_start = loop_start(circuit, trace);
    let mut variables = variables(design, circuit, &words);
    for &(id, step) in attempts {
        variables.add_in(
            "attempt",
            id.entry(),
            circuit.property_name(id),
            Source::From(step),
        );
    }
    let mut dump = variables.start(loop_start, out)?;
    let mut circuit = Ternary::start(circuit, trace);
    replay.each_step(steps, |run| {
        circuit.seek(|circuit| circuit.step == run.step());
        let digit = |&lit: &Lit| if circuit.holds(lit) { '1' } else { '0' };
        let mut show = |half, run: &Run| {
            let digits = Vec::from_iter(words.iter().map(|words| words.digits(run)));
            dump.show(run.step(), half, |source| match source {
                &Source::Word(signal, word) => digits[signal][word].clone(),
                &Source::From(step) => u8::from(run.step() >= step).to_string(),
                Source::Circuit(lits) => lits.iter().map(digit).collect(),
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
    add_generated(&mut variables, design, circuit);
    let (annotations, justice) = (Annotations::of(circuit), circuit.justice.concat());
    // A design's justice property has one literal.
    for (section, lits) in [
        (Section::Bad, &circuit.bads),
        (Section::Constraint, &circuit.constraints),
        (Section::Justice, &justice),
        (Section::Fairness, &circuit.fairness),
    ] {
        for (index, &lit) in lits.iter().enumerate() {
            let (name, source) = (circuit.name(section, index), Source::Circuit(vec![lit]));
            variables.add_property(&annotations, (section, index), name, source);
        }
    }
    variables
}

/// Adds the circuit's inputs and latches that are no signals, such as `$x` and those of `$past`.
fn add_generated(variables: &mut Variables<Source>, design: &Design, circuit: &Circuit) {
    let signals: HashSet<&str> = design.signals.iter().map(|it| &it.name[..]).collect();
    let is_signal = |name: &str| {
        let mut stems = successors(Some(name), |name| Some(split_subscript(name)?.0));
        stems.any(|stem| signals.contains(stem))
    };
    let mut buses = BTreeMap::<_, BTreeMap<i64, Lit>>::new();
    for (&(section, index), name) in &circuit.symbols {
        let lit = match section {
            Section::Input => circuit.input_lit(index),
            Section::Latch => circuit.latch_lit(index),
            _ => continue,
        };
        let (stem, bit) = split_subscript(name).unwrap_or((name, 0));
        // `$before` only repeats the step before, and a monitor's states tell a reader nothing.
        let is_idle = stem.starts_with("$before") || names::is_of_monitor(stem);
        if stem.contains('$') && !is_idle && !is_signal(stem) {
            buses.entry((stem, section)).or_default().insert(bit, lit);
        }
    }
    for ((stem, section), bits) in buses {
        let bits = Vec::from_iter(bits.into_iter().rev());
        for run in bits.chunk_by(|high, low| high.0 == low.0 + 1) {
            let declaration = Declaration {
                range: Some((run[0].0, run[run.len() - 1].0)).filter(|&range| range != (0, 0)),
                is_register: section == Section::Latch,
            };
            let lits = run.iter().map(|&(_, lit)| lit).collect();
            variables.add_signal(stem, declaration, Source::Circuit(lits));
        }
    }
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
