//! `vouch simulate`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use vouch_circuits::{Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_source::printable;

use super::table::Table;
use super::{files, shorten, signals, simulation, write_vcd};
use crate::naming::shown;
use crate::outputs::{destination, is_model, is_stdout};
use crate::rtl::RtlArguments;
use crate::{exit, input};

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2 or SystemVerilog files; the trace may follow them
    #[arg(required = true, value_name = "MODEL")]
    files: Vec<PathBuf>,

    /// Run this trace: AIGER's, or a BTOR2 witness
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Run these steps: vectors like `10,11,0x`, or settings like `push=1 data=0110,pop=1`
    #[arg(
        long,
        value_name = "STEP,...",
        value_delimiter = ',',
        conflicts_with = "trace"
    )]
    inputs: Vec<String>,

    /// With --inputs, the latches in step 0, written like one step [default: their resets, or 0]
    #[arg(long, value_name = "STATE", requires = "inputs")]
    initial: Option<String>,

    /// Print only these columns of the table
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    show: Vec<String>,

    /// Write a waveform here; `-` for stdout, in place of the table
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,

    /// Shorten the counterexample first, and write it here; `-` for stdout, in place of the table
    #[arg(long, value_name = "FILE")]
    shorten: Option<PathBuf>,

    #[command(flatten)]
    rtl: RtlArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (models, trace_path) = files::split_last(&arguments.files, arguments.trace.as_deref());
    ensure!(
        trace_path.is_some() == arguments.inputs.is_empty(),
        "give either a trace or --inputs"
    );
    let outputs: Vec<&PathBuf> = arguments.vcd.iter().chain(&arguments.shorten).collect();
    for output in &outputs {
        files::protect_inputs(output, models, trace_path)?;
    }
    if let [vcd, short] = outputs[..] {
        let is_same = destination(vcd) == destination(short) || is_model(vcd, short);
        ensure!(!is_same, "--vcd and --shorten both name {}", shown(vcd));
    }

    let input = input::load(models, &arguments.rtl)?;
    let circuit = &input.circuit;
    let table = Table::new(circuit, &arguments.show)?;
    let mut trace = match trace_path {
        Some(path) => files::read_trace(&input, path)?,
        None => given_trace(circuit, arguments)?,
    };
    let is_counterexample =
        simulation::is_lasso(&trace) || simulation::failures(circuit, &trace).is_some();
    if let Some(path) = &arguments.shorten {
        ensure!(
            is_counterexample,
            "nothing to shorten: {}",
            shortfall(circuit, &trace)
        );
        trace = shorten(circuit, &trace);
        files::write(path, |out| trace.write(out))?;
    }
    if let Some(path) = &arguments.vcd {
        files::write(path, |out| write_vcd(circuit, &trace, out))?;
    }
    if !outputs.iter().any(|path| is_stdout(path)) {
        files::write(Path::new(files::STDOUT), |out| table.write(&trace, out))?;
    }
    if !is_counterexample && (trace_path.is_some() || broken_constraint(circuit, &trace).is_some())
    {
        exit::warn(&shortfall(circuit, &trace));
    }
    Ok(())
}

/// Why the run is no counterexample.
fn shortfall(circuit: &Circuit, trace: &Trace) -> String {
    let claimed: Vec<String> = trace.properties.iter().map(ToString::to_string).collect();
    match broken_constraint(circuit, trace) {
        Some((time, index)) => {
            let name = circuit.name(Section::Constraint, index);
            let name = name.map_or(String::new(), |name| format!(" ({})", printable(name)));
            format!("step {time} breaks the constraint c{index}{name}")
        }
        None if claimed.is_empty() => "the run reaches no bad state".to_owned(),
        None => format!(
            "the trace claims {}, which it does not reach",
            claimed.join(" and ")
        ),
    }
}

/// The first step that breaks a constraint, and that constraint.
fn broken_constraint(circuit: &Circuit, trace: &Trace) -> Option<(usize, usize)> {
    let check = |step: &simulation::Step| {
        step.broken_constraint()
            .map_or(Ok(()), |index| Err((step.time, index)))
    };
    simulation::each_step(circuit, trace, check).err()
}

fn given_trace(circuit: &Circuit, arguments: &Arguments) -> anyhow::Result<Trace> {
    let initial = arguments.initial.as_deref().unwrap_or_default();
    let unset = vec![None; circuit.latches.len()];
    let initial = parse_step(initial, &signals::buses(circuit, Section::Latch), unset)
        .context("--initial")?;
    let buses = signals::buses(circuit, Section::Input);
    let step = |(time, text): (usize, &String)| {
        parse_step(text, &buses, vec![Some(false); circuit.inputs])
            .with_context(|| format!("--inputs: step {time}"))
    };
    let inputs = arguments
        .inputs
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
