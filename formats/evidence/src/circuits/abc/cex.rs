//! The forms of `write_cex`: one line, a line per step (`-a`), or named values (`-n`).

use vouch_circuits::{Circuit, Node};
use vouch_source::text::{Lines, excerpt, number, words};
use vouch_source::{Error, Place};

use super::{free_latches, numbered};
use crate::circuits::invariant::names::signals_by_name;
use crate::circuits::trace::{Trace, parse_vector};

/// How many places to try for the end of the latch bits in the one-line form.
const MAX_SPLITS: usize = 8;
/// The most values that the named form may stand for; it can leave out any of them.
const MAX_VALUES: usize = 1 << 28;

type Vector = Vec<Option<bool>>;

pub fn parse_trace(bytes: &[u8], model: &Circuit) -> Result<Vec<Trace>, Error> {
    let free = free_latches(model);
    let mut widths = vec![model.inputs + free.len(), model.inputs];
    widths.dedup();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(Lines::new(bytes)) {
        let before_comment = line.split(|&byte| byte == b'#').next().unwrap_or(line);
        lines.push((Place::Line(number), before_comment.trim_ascii()));
    }
    let mut readings = Vec::new();
    if lines.iter().any(|(_, line)| line.contains(&b'@')) {
        readings.push(named_steps(&lines, model, &free)?);
    } else {
        let mut vectors = Vec::new();
        for (place, line) in lines.iter().filter(|(_, line)| !line.is_empty()) {
            vectors.push(parse_vector(line).map_err(|cause| Error::new(*place, cause))?);
        }
        for width in widths {
            // ABC's latch bits come first and say nothing; there are none if it has no latch.
            let steps = [vectors.get(1..).unwrap_or_default(), &vectors];
            let fitting = steps
                .into_iter()
                .filter(|steps| !steps.is_empty() && steps.iter().all(|step| step.len() == width));
            readings.extend(fitting.map(<[Vector]>::to_vec));
            if width == 0 && vectors.len() <= 1 {
                readings.push(vec![Vec::new(); lines.len()]);
            } else if let [bits] = &vectors[..] {
                readings.extend(split_line(bits, width, model.latches.len()));
            }
        }
    }
    if readings.is_empty() {
        return Err(Error::new(
            Place::Whole,
            format!(
                "ABC's counterexample does not fit the model's {} inputs and {} uninitialised latches; \
             write it with \"read MODEL; logic; undc; strash; zero; fold; pdr; write_cex -a FILE\"",
                model.inputs,
                free.len()
            ),
        ));
    }
    Ok(readings
        .into_iter()
        .map(|steps| to_trace(steps, model, &free))
        .collect())
}

/// In step 0, the columns after the model's inputs are the free latches' initial values.
fn to_trace(mut inputs: Vec<Vector>, model: &Circuit, free: &[usize]) -> Trace {
    let mut initial = vec![None; model.latches.len()];
    for (&latch, &value) in free.iter().zip(
        inputs
            .iter()
            .take(1)
            .flat_map(|first| &first[model.inputs..]),
    ) {
        initial[latch] = value;
    }
    inputs
        .iter_mut()
        .for_each(|step| step.truncate(model.inputs));
    Trace {
        properties: Vec::new(),
        initial,
        inputs,
    }
}

/// The steps follow an unknown number of zeros, one for each of ABC's latches.
fn split_line(bits: &[Option<bool>], width: usize, latches: usize) -> Vec<Vec<Vector>> {
    let zeros = bits.iter().take_while(|&&bit| bit == Some(false)).count();
    // `undc` and `fold` each add a latch.
    let starts = (0..=zeros.min(latches + 2)).rev();
    let starts =
        starts.filter(|&start| start < bits.len() && (bits.len() - start).is_multiple_of(width));
    starts
        .take(MAX_SPLITS)
        .map(|start| bits[start..].chunks(width).map(<[_]>::to_vec).collect())
        .collect()
}

/// Reads words such as `pi3@7=1`.
fn named_steps(
    lines: &[(Place, &[u8])],
    model: &Circuit,
    free: &[usize],
) -> Result<Vec<Vector>, Error> {
    let by_name = signals_by_name(model);
    let width = model.inputs + free.len();
    let mut steps: Vec<Vector> = Vec::new();
    let node_named = |name: &str| Some(model.node((*by_name.get(name)?)?.var()));
    let column_of = |name: &str| match (node_named(name), name.strip_suffix("_pi")) {
        (Some(Node::Input(index)), _) => Some(index),
        (Some(_), _) => None,
        (None, None) => numbered(name, "pi"),
        // `undc` names the input that it adds for a latch `NAMEL_pi`, or `l3_pi`.
        (None, Some(stem)) => {
            let latch = match stem.strip_suffix('L').and_then(node_named) {
                Some(Node::Latch(index)) => index,
                _ => numbered(stem, "l")?,
            };
            Some(model.inputs + free.binary_search(&latch).ok()?)
        }
    };
    for &(place, line) in lines {
        // A name may hold spaces, so a word ends only after its value.
        let mut name = Vec::new();
        for word in words(line) {
            let Some((last, step, value)) = assignment(word) else {
                name.push(word);
                continue;
            };
            name.push(last);
            let name = String::from_utf8_lossy(&std::mem::take(&mut name).join(&b' ')).into_owned();
            let column = column_of(&name).filter(|&column| column < width);
            if step >= MAX_VALUES / (width + size_of::<Vector>()) {
                return Err(Error::new(
                    place,
                    format!(
                        "step {step} makes the trace too long to hold: the limit is {} MiB",
                        MAX_VALUES >> 20
                    ),
                ));
            }
            steps.resize_with(steps.len().max(step + 1), || vec![None; width]);
            if let Some(column) = column {
                steps[step][column] = value;
            }
        }
        if !name.is_empty() {
            return Err(Error::new(
                place,
                format!(
                    "expected NAME@STEP=VALUE, found {}",
                    excerpt(&name.join(&b' '))
                ),
            ));
        }
    }
    Ok(steps)
}

fn assignment(word: &[u8]) -> Option<(&[u8], usize, Option<bool>)> {
    let [start @ .., b'=', value] = word else {
        return None;
    };
    let at = start.iter().rposition(|&byte| byte == b'@')?;
    let step = number(&start[at + 1..])?.try_into().ok()?;
    Some((&start[..at], step, parse_vector(&[*value]).ok()?[0]))
}
