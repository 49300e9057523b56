//! Counterexamples, and AIGER's format for them.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_source::text::{Lines, check_plain_text, excerpt, words};
use vouch_source::{Error, MAX_FILE_BYTES, Place};

use super::sparse::SparseTrace;

/// A run of a circuit. `None` is AIGER's `x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The properties that the run claims to break.
    pub properties: Vec<PropertyId>,
    /// Each latch's value in step 0.
    pub initial: Vec<Option<bool>>,
    /// Each step's input vector.
    pub inputs: Vec<Vec<Option<bool>>>,
}

impl Trace {
    /// Reads every trace in a file. Blocks with status `0` or `2` hold no trace and are skipped,
    /// as is a tool's log before the first block and after the last.
    ///
    /// The model only tells whether a blank line is an empty vector; widths are not checked.
    /// A [sparse](SparseTrace) file is read too, and filled in to the model's widths.
    pub fn parse(bytes: &[u8], model: &Circuit) -> Result<Vec<Trace>, Error> {
        if SparseTrace::recognises(bytes) {
            return fill_in(&SparseTrace::parse(bytes)?, model);
        }
        check_plain_text(bytes)?;
        let mut lines = Lines::new(bytes);
        let mut traces = Vec::new();
        let mut has_status = false;
        while let Some(line) = lines.next_filled() {
            match line {
                b"1" => traces.push(read_block(&mut lines, model)?),
                b"0" | b"2" => {}
                _ => continue,
            }
            has_status = true;
        }
        if !has_status {
            let wanted = "a trace, which starts with the line \"1\"";
            return Err(Lines::not_of_kind(bytes, wanted));
        }
        Ok(traces)
    }

    /// Writes the trace in AIGER's format.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let properties: Vec<String> = self.properties.iter().map(PropertyId::to_string).collect();
        writeln!(out, "1\n{}", properties.join(" "))?;
        for vector in std::iter::once(&self.initial).chain(&self.inputs) {
            for value in vector {
                out.write_all(&[value.map_or(b'x', |bit| b'0' + u8::from(bit))])?;
            }
            writeln!(out)?;
        }
        writeln!(out, ".")?;
        out.flush()
    }

    /// Makes `x` of all that neither its bad states nor the constraints depend on. A lasso stays
    /// as it is, since all of its state must repeat.
    pub fn forget_outside_cone(&mut self, model: &Circuit) {
        let mut signals = model.constraints.clone();
        for &property in &self.properties {
            let PropertyId::Bad(index) = property else {
                return;
            };
            signals.push(model.bads[index]);
        }
        let cone = model.cone(signals);
        let keep = |vector: &mut Vec<Option<bool>>, first_var: usize| {
            let all = std::mem::take(vector);
            vector.resize(all.len(), None);
            let indices = cone.iter().filter_map(|var| var.checked_sub(first_var));
            indices
                .take_while(|&at| at < all.len())
                .for_each(|at| vector[at] = all[at]);
        };
        self.inputs.iter_mut().for_each(|step| keep(step, 1));
        keep(&mut self.initial, 1 + model.inputs);
    }

    /// Writes the same run as a [`SparseTrace`]. Which values were `x` is lost.
    pub fn write_sparse(&self, model: &Circuit, out: impl Write) -> io::Result<()> {
        let listed = |vector: &[Option<bool>], default: &dyn Fn(usize) -> Option<bool>| {
            let values = vector.iter().enumerate();
            (values.filter_map(|(index, &value)| Some((index, value?))))
                .filter(|&(index, value)| default(index) != Some(value))
                .collect()
        };
        let sparse = SparseTrace {
            properties: self.properties.clone(),
            initial: listed(&self.initial, &|index| default_start(model, index)),
            inputs: Vec::from_iter(
                self.inputs
                    .iter()
                    .map(|step| listed(step, &|_| Some(false))),
            ),
        };
        sparse.write(out)
    }
}

/// How a latch starts if a sparse trace does not list it, unless that depends on other signals.
fn default_start(model: &Circuit, index: usize) -> Option<bool> {
    match model.latches.get(index)?.reset {
        Lit::TRUE => Some(true),
        reset => (reset == Lit::FALSE || reset == model.latch_lit(index)).then_some(false),
    }
}

fn fill_in(traces: &[SparseTrace], model: &Circuit) -> Result<Vec<Trace>, Error> {
    let size = |trace: &SparseTrace| {
        model.latches.len() as u128 + trace.inputs.len() as u128 * model.inputs as u128
    };
    if traces.iter().map(size).sum::<u128>() > MAX_FILE_BYTES.into() {
        let cause = format!("written out in full, it exceeds the limit of {MAX_FILE_BYTES} values");
        return Err(Error::new(Place::Whole, cause));
    }
    let fill = |mut vector: Vec<Option<bool>>, listed: &BTreeMap<usize, bool>, kind: &str| {
        for (&index, &value) in listed {
            let missing = || Error::new(Place::Whole, format!("the model has no {kind}{index}"));
            *vector.get_mut(index).ok_or_else(missing)? = Some(value);
        }
        Ok(vector)
    };
    let dense = |trace: &SparseTrace| {
        let starts = (0..model.latches.len()).map(|index| default_start(model, index));
        let step = |listed| fill(vec![Some(false); model.inputs], listed, "input i");
        Ok(Trace {
            properties: trace.properties.clone(),
            initial: fill(starts.collect(), &trace.initial, "latch l")?,
            inputs: trace
                .inputs
                .iter()
                .map(step)
                .collect::<Result<_, Error>>()?,
        })
    };
    traces.iter().map(dense).collect()
}

/// Reads from the line after the status to the closing dot.
fn read_block(lines: &mut Lines, model: &Circuit) -> Result<Trace, Error> {
    let properties = read_line(lines, false)?;
    let properties = parse_properties(properties).ok_or_else(|| {
        lines.error(format!(
            "expected properties such as \"b0\" or \"j1\", found {}",
            excerpt(properties)
        ))
    })?;
    let mut vectors = Vec::new();
    if model.latches.is_empty() && model.inputs > 0 {
        vectors.push(Vec::new());
    }
    loop {
        let width = if vectors.is_empty() {
            model.latches.len()
        } else {
            model.inputs
        };
        match read_line(lines, width == 0)? {
            b"." if vectors.is_empty() => {
                return Err(lines.error("the trace ends before its initial state"));
            }
            b"." => break,
            line => vectors.push(parse_vector(line).map_err(|cause| lines.error(cause))?),
        }
    }
    let initial = vectors.remove(0);
    Ok(Trace {
        properties,
        initial,
        inputs: vectors,
    })
}

/// The next line that is not a comment.
fn read_line<'a>(lines: &mut Lines<'a>, blank_counts: bool) -> Result<&'a [u8], Error> {
    let counts = |line: &&[u8]| {
        line.first()
            .map_or(blank_counts, |first| !b"c#".contains(first))
    };
    let line = lines.map(<[u8]>::trim_ascii).find(counts);
    line.ok_or_else(|| lines.error_at_end("the trace is cut short: its closing \".\" is missing"))
}

/// Tools write both `b0 b3` and `b0b3`.
pub(crate) fn parse_properties(line: &[u8]) -> Option<Vec<PropertyId>> {
    (words(line).flat_map(|word| word.chunk_by(|_, next| next.is_ascii_digit())))
        .map(PropertyId::parse)
        .collect()
}

pub(crate) fn parse_vector(line: &[u8]) -> Result<Vec<Option<bool>>, String> {
    let value = |(column, byte): (usize, &u8)| match byte {
        b'0' | b'1' => Ok(Some(*byte == b'1')),
        b'x' | b'X' => Ok(None),
        _ => Err(format!(
            "expected 0, 1 or x in column {}, found {}",
            column + 1,
            excerpt(&line[column..])
        )),
    };
    line.iter().enumerate().map(value).collect()
}
