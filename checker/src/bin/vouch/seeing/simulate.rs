//! `vouch simulate`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use vouch_reports::circuits::simulation::{self, broken_constraint, shortfall};
use vouch_reports::circuits::{Table, shorten, stimulus};
use vouch_system::is_stdout;

use super::files;
use crate::arguments::read_options;
use crate::design_arguments::DesignArguments;
use crate::exit;

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2 or SystemVerilog files; the trace may follow them
    #[arg(required_unless_present = "file_list", value_name = "MODEL")]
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
    design: DesignArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (models, trace_path) = files::split_last(&arguments.files, arguments.trace.as_deref());
    ensure!(
        trace_path.is_some() == arguments.inputs.is_empty(),
        "give either a trace or --inputs"
    );
    let model = files::read_model(
        models,
        &read_options(&arguments.design, &Default::default()),
    )?;
    let outputs = [("--vcd", &arguments.vcd), ("--shorten", &arguments.shorten)];
    let outputs = Vec::from_iter(
        outputs
            .iter()
            .filter_map(|(flag, path)| Some((*flag, path.as_deref()?))),
    );
    files::protect(&outputs, model.files(), trace_path)?;
    let circuit = model.circuit()?;
    let table = Table::new(circuit, &arguments.show)?;
    let mut trace = match trace_path {
        Some(path) => files::read_trace(&model, path)?,
        None => stimulus::parse(
            circuit,
            arguments.initial.as_deref().unwrap_or_default(),
            &arguments.inputs,
        )?,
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
        files::write(path, |out| model.write_waveform(&trace, out))?;
    }
    if !outputs.iter().any(|(_, path)| is_stdout(path)) {
        files::write(Path::new(files::STDOUT), |out| table.write(&trace, out))?;
    }
    if !is_counterexample && (trace_path.is_some() || broken_constraint(circuit, &trace).is_some())
    {
        exit::warn(&shortfall(circuit, &trace));
    }
    Ok(())
}
