//! Between BTOR2 counterexamples and traces of the bit-blasted circuit.

use std::io::{self, BufWriter, Write};

use num_bigint::BigUint;
use vouch_circuits::PropertyId;
use vouch_source::{Error, MAX_FILE_BYTES, Place};
use vouch_words::{Assignment, Home, Layout, Model, Run, Variable};

use super::Counterexample;
use crate::circuits::Trace;

/// Writes a trace of [`Model::to_circuit`] in BTOR2's witness format, with 0 for each `x`.
/// It lists the values that the model leaves open, and none that `init` or `next` fix.
pub fn write_trace(model: &Model, trace: &Trace, out: impl Write) -> io::Result<()> {
    write_words(model, trace, false, out)
}

/// As [`write_trace`], less each word with no 1 in it. What a counterexample omits is 0.
pub fn write_sparse_trace(model: &Model, trace: &Trace, out: impl Write) -> io::Result<()> {
    write_words(model, trace, true, out)
}

fn write_words(model: &Model, trace: &Trace, is_sparse: bool, out: impl Write) -> io::Result<()> {
    let layout = model.layout().map_err(io::Error::other)?;
    let fits = |vector: &Vec<_>| vector.len() == layout.input_count;
    if trace.initial.len() != layout.latch_count
        || trace.inputs.is_empty()
        || !trace.inputs.iter().all(fits)
    {
        let cause = "the trace is not one of this BTOR2 model";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let mut out = BufWriter::new(out);
    let properties: Vec<String> = trace.properties.iter().map(PropertyId::to_string).collect();
    writeln!(out, "sat\n{}", properties.join(" "))?;
    let has_free_state = model.states.iter().any(|state| state.next.is_none());
    for (step, vector) in trace.inputs.iter().enumerate() {
        if step == 0 || has_free_state {
            let heading = format!("#{step}");
            writeln!(out, "{heading}")?;
            for (position, (state, home)) in model.states.iter().zip(&layout.states).enumerate() {
                if let Some((vector, bits)) =
                    place(home, step).filter(|_| step > 0 || state.init.is_none())
                {
                    let vector = vector.map_or(&trace.initial, |step| &trace.inputs[step]);
                    let words = listed_words(model, state, &vector[bits], is_sparse);
                    write_value(model, &mut out, position, state, words, &heading)?;
                }
            }
        }
        let heading = format!("@{step}");
        writeln!(out, "{heading}")?;
        for (position, (input, bits)) in model.inputs.iter().zip(&layout.inputs).enumerate() {
            let words = listed_words(model, input, &vector[bits.clone()], is_sparse);
            write_value(model, &mut out, position, input, words, &heading)?;
        }
    }
    writeln!(out, ".")?;
    out.flush()
}

/// The words of a variable that are written, each with its address.
fn listed_words<'a>(
    model: &Model,
    variable: &Variable,
    bits: &'a [Option<bool>],
    is_sparse: bool,
) -> impl Iterator<Item = (usize, &'a [Option<bool>])> {
    let sort = model.sort_of(variable);
    (bits.chunks(sort.width).enumerate()).filter(move |(_, word)| match is_sparse {
        true => word.contains(&Some(true)),
        false => !sort.is_array() || word.iter().any(Option::is_some),
    })
}

fn write_value<'a>(
    model: &Model,
    out: &mut impl Write,
    position: usize,
    variable: &Variable,
    words: impl Iterator<Item = (usize, &'a [Option<bool>])>,
    heading: &str,
) -> io::Result<()> {
    let sort = model.sort_of(variable);
    for (address, word) in words {
        write!(out, "{position} ")?;
        if sort.is_array() {
            write!(out, "[{address:0digits$b}] ", digits = sort.address)?;
        }
        let digit = |&bit: &Option<bool>| b'0' + u8::from(bit == Some(true));
        out.write_all(&word.iter().rev().map(digit).collect::<Vec<u8>>())?;
        match &variable.name {
            Some(name) => writeln!(out, " {name}{heading}")?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}

/// Reads the first counterexample of a file in BTOR2's witness format, as a trace of
/// [`Model::to_circuit`]. What the file omits is `x`. The trace need not be valid.
pub fn read_trace(model: &Model, bytes: &[u8]) -> Result<Trace, Error> {
    let layout = model.layout()?;
    let given = Counterexample::parse(bytes)?.swap_remove(0);
    model.check_shape(&given.frames)?;
    // A step that the file leaves empty still takes a whole vector.
    let (steps, width) = (given.frames.len(), layout.input_count);
    if steps.saturating_mul(width) as u64 > MAX_FILE_BYTES {
        let cause = format!(
            "{steps} steps of {width} input bits exceed the limit of {MAX_FILE_BYTES} values"
        );
        return Err(Error::new(Place::Whole, cause));
    }
    let mut trace = Trace {
        properties: given.properties.clone(),
        initial: vec![None; layout.latch_count],
        inputs: vec![vec![None; width]; steps],
    };
    for (step, frame) in given.frames.iter().enumerate() {
        for assignment in whole_arrays_first(&frame.states) {
            if let Some((vector, bits)) = place(&layout.states[assignment.position], step) {
                let vector = vector.map_or(&mut trace.initial, |step| &mut trace.inputs[step]);
                assign(&mut vector[bits], assignment);
            }
        }
        for assignment in whole_arrays_first(&frame.inputs) {
            let bits = layout.inputs[assignment.position].clone();
            assign(&mut trace.inputs[step][bits], assignment);
        }
    }
    if (given.properties.iter()).any(|property| matches!(property, PropertyId::Justice(_))) {
        close_lasso(model, &given, &layout, &mut trace.inputs[steps - 1])?;
    }
    Ok(trace)
}

/// The latches of a state with no `next` return to the loop's start only if the last inputs
/// send them there, and a BTOR2 counterexample has no place for those.
fn close_lasso(
    model: &Model,
    given: &Counterexample,
    layout: &Layout,
    last_inputs: &mut [Option<bool>],
) -> Result<(), Error> {
    let mut run = Run::start(model, &given.frames)?;
    while run.advance() {}
    let end = run.successor();
    let mut run = Run::start(model, &given.frames)?;
    while !run.is_in(&end) && run.advance() {}
    for (position, home) in layout.states.iter().enumerate() {
        if let (Some(_), Some(inputs)) = (&home.latches, &home.inputs) {
            let width = model.sort_of(&model.states[position]).width;
            for (address, word) in last_inputs[inputs.clone()].chunks_mut(width).enumerate() {
                fill(word, run.element(position, address));
            }
        }
    }
    Ok(())
}

/// Where a trace has this state's value in a step, if anywhere: the step of the input vector,
/// or `None` for the initial latches, and the bits of it.
fn place(home: &Home, step: usize) -> Option<(Option<usize>, std::ops::Range<usize>)> {
    match (home.latches.clone(), home.inputs.clone()) {
        (Some(latches), _) if step == 0 => Some((None, latches)),
        (Some(_), inputs) => Some((Some(step - 1), inputs?)),
        (None, inputs) => Some((Some(step), inputs?)),
    }
}

fn whole_arrays_first(assignments: &[Assignment]) -> Vec<&Assignment> {
    let mut sorted: Vec<_> = assignments.iter().collect();
    sorted.sort_by_key(|assignment| assignment.address.is_some());
    sorted
}

fn assign(bits: &mut [Option<bool>], Assignment { address, value, .. }: &Assignment) {
    let mut words = bits.chunks_mut(value.count);
    match address {
        None => words.for_each(|word| fill(word, &value.number)),
        Some(address) => {
            let word = usize::try_from(&address.number)
                .ok()
                .and_then(|address| words.nth(address));
            fill(
                word.expect("the address has the array's width"),
                &value.number,
            );
        }
    }
}

fn fill(word: &mut [Option<bool>], number: &BigUint) {
    for (index, bit) in word.iter_mut().enumerate() {
        *bit = Some(number.bit(index as u64));
    }
}
