//! A trace from values that a person has typed.

use anyhow::{Context, bail, ensure};
use vouch_circuits::{Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_source::printable;

use super::{signals, simulation};

/// The initial state and each step are a vector such as `10x`, or settings such as `data=0110`.
pub fn parse(circuit: &Circuit, initial: &str, steps: &[String]) -> anyhow::Result<Trace> {
    let unset = vec![None; circuit.latches.len()];
    let initial = parse_step(initial, &signals::buses(circuit, Section::Latch), unset)
        .context("--initial")?;
    let buses = signals::buses(circuit, Section::Input);
    let step = |(time, text): (usize, &String)| {
        parse_step(text, &buses, vec![Some(false); circuit.inputs])
            .with_context(|| format!("--inputs: step {time}"))
    };
    let inputs = steps
        .iter()
        .enumerate()
        .map(step)
        .collect::<Result<_, _>>()?;
    let trace = Trace {
        properties: Vec::new(),
        initial,
        inputs,
    };
    simulation::check_fit(circuit, &trace)?;
    Ok(trace)
}

/// Reads a whole vector, or settings like `data=0110` that change `values`.
fn parse_step(
    text: &str,
    buses: &[signals::Bus],
    mut values: Vec<Option<bool>>,
) -> anyhow::Result<Vec<Option<bool>>> {
    if !text.contains('=') && !text.trim().is_empty() {
        return parse_digits(text.trim());
    }
    for setting in text.split_whitespace() {
        let (name, digits) = setting.rsplit_once('=').unwrap_or((setting, ""));
        let unknown = || format!("nothing is called \"{}\"", printable(name));
        let bus = buses
            .iter()
            .find(|bus| bus.name == name)
            .with_context(unknown)?;
        let (digits, width) = (parse_digits(digits)?, bus.bits.len());
        ensure!(
            digits.len() == width,
            "{} needs {width} binary digits",
            printable(name)
        );
        for (bit, digit) in bus.bits.iter().zip(digits) {
            values[bit.index] = digit;
        }
    }
    Ok(values)
}

fn parse_digits(text: &str) -> anyhow::Result<Vec<Option<bool>>> {
    let value = |digit| match digit {
        '0' | '1' => Ok(Some(digit == '1')),
        'x' | 'X' => Ok(None),
        _ => bail!("expected 0, 1 or x, found {digit:?}"),
    };
    text.chars().map(value).collect()
}
