//! Other tools' ways to call a model checker, as variations of `vouch check`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use vouch_checker::Engine;
use vouch_formats::printable;

use crate::arguments::{CheckArguments, Resources, one_of};
use crate::exit::Status;
use crate::report::Report;

/// rIC3's names, which SymbiYosys and its users pass.
const SBY_ENGINES: &[(&str, Engine)] = &[
    ("portfolio", Engine::Portfolio),
    ("ic3", Engine::Ic3),
    ("kind", Engine::Induction),
    ("bmc", Engine::Bmc),
];

#[derive(Clone, Default)]
pub enum Protocol {
    #[default]
    Vouch,
    Sby,
    /// The proof goes where `-o` would put it, and a counterexample here.
    Hwmcc(PathBuf),
}

#[derive(Args)]
pub struct SbyArguments {
    /// The circuit that SymbiYosys made
    model: PathBuf,

    /// How to search
    #[arg(short, value_name = "ENGINE", default_value = "portfolio", value_parser = one_of(SBY_ENGINES))]
    engine: Engine,

    /// The last step of a bounded check
    #[arg(long, alias = "bmc-max-k", value_name = "N")]
    end: Option<u32>,

    /// Give no PASS that comes with a warning. SymbiYosys does not show them
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    resources: Resources,

    // SymbiYosys passes these two. The trace is always printed, and nothing else is.
    #[arg(long = "witness", hide = true)]
    _witness: bool,
    #[arg(short = 'v', hide = true)]
    _verbosity: Option<u32>,
}

impl From<SbyArguments> for CheckArguments {
    fn from(sby: SbyArguments) -> CheckArguments {
        CheckArguments {
            files: vec![sby.model],
            certify: true,
            depth: sby.end,
            deny_warnings: sby.deny_warnings,
            engine: sby.engine,
            resources: sby.resources,
            protocol: Protocol::Sby,
            ..CheckArguments::default()
        }
    }
}

#[derive(Args)]
pub struct HwmccArguments {
    /// AIGER or BTOR2
    model: PathBuf,

    /// Where a counterexample goes
    #[arg(value_name = "TRACE_OUT")]
    trace: PathBuf,

    /// Where a proof goes; ASCII if named *.aag
    #[arg(value_name = "PROOF_OUT")]
    proof: PathBuf,

    /// Answer only once vouch-certify has accepted the evidence
    #[arg(long)]
    certify: bool,

    #[command(flatten)]
    resources: Resources,
}

impl From<HwmccArguments> for CheckArguments {
    fn from(hwmcc: HwmccArguments) -> CheckArguments {
        CheckArguments {
            files: vec![hwmcc.model],
            output: Some(hwmcc.proof),
            certify: hwmcc.certify,
            resources: hwmcc.resources,
            protocol: Protocol::Hwmcc(hwmcc.trace),
            ..CheckArguments::default()
        }
    }
}

/// SymbiYosys takes the first line that is `0`, `1` or `2` for the status, and any before it that
/// starts with `u` for a depth. After `1`, all is trace.
pub fn answer_sby(report: &Report, arguments: &CheckArguments) -> ! {
    let mut text = remarks(report).into_bytes();
    match (report.status, &report.evidence, arguments.depth) {
        (Status::Safe, ..) => text.extend(b"0\n"),
        (Status::Unsafe, Some(trace), _) => text.extend(trace),
        (Status::Unknown, _, None) => text.extend(b"2\n"),
        // In a bounded check 2 means PASS, so every other ending must give no status at all.
        (Status::Unknown, ..) if report.is_bounded_pass => text.extend(b"2\n"),
        _ => {}
    }
    report.status.exit_saying(&text, io::stdout())
}

/// Either answer is a success.
pub fn answer_hwmcc(report: &Report) -> ! {
    let _ = io::Write::write_all(&mut io::stderr(), remarks(report).as_bytes());
    let (status, word) = match report.status {
        Status::Safe => (Status::Safe, "unsat\n"),
        Status::Unsafe => (Status::Safe, "sat\n"),
        other => (other, "unknown\n"),
    };
    status.exit_saying(word.as_bytes(), io::stdout())
}

fn remarks(report: &Report) -> String {
    let warnings = (report.warnings.iter()).map(|warning| format!("warning: {warning}"));
    let remarks: Vec<String> = warnings.chain(report.reason.clone()).collect();
    let lines = remarks.iter().flat_map(|remark| remark.lines());
    lines
        .map(|line| format!("vouch: {}\n", printable(line)))
        .collect()
}
