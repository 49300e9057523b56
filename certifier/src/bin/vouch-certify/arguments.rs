//! The command line.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Parser};
use serde::{Deserialize, Serialize};
use vouch_certifier::Claim;
use vouch_system::parse_seconds;

use crate::build::Build;

/// Checks a model checker's proof or counterexample against the model.
#[derive(Parser)]
#[command(
    name = "vouch-certify",
    version,
    override_usage = "vouch-certify [OPTIONS] <MODEL>... <EVIDENCE>\n       vouch-certify [OPTIONS] --manifest <FILE> | --recheck <REPORT>",
    arg_required_else_help = true,
    group(ArgGroup::new("batch").conflicts_with_all(["files", "Build", "property", "assume", "bound", "dimacs", "spec", "data_model"])),
    after_help = "Exit status: 0 VALID, 1 INVALID, 2 unreadable input or usage, 3 UNCHECKED.\n\
                  A valid counterexample is VALID too: in CI, pass --expect safe."
)]
pub struct Arguments {
    /// The model and then the evidence, one of which may be - for standard input. The model is an AIGER
    /// circuit, a BTOR2 model, an automaton or the files of a C program. The evidence is a witness
    /// circuit, a trace, an invariant or ABC's output
    #[arg(required_unless_present = "batch", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Reject valid evidence for the other verdict
    #[arg(long, value_name = "safe|bounded|unsafe", value_parser = parse_claim)]
    pub expect: Option<Claim>,
    /// Check only these properties: positions such as b3, names, or patterns with * and ?
    #[arg(long, value_name = "GLOB,...")]
    pub property: Vec<String>,
    /// Let a proof assume these assertions
    #[arg(long, value_name = "GLOB,...")]
    pub assume: Vec<String>,
    /// Reject a bounded proof that ends before this step, or this many laps of a loop
    #[arg(long, value_name = "N")]
    pub bound: Option<u32>,
    /// What a C program must satisfy, as an SV-COMP property file [default: every check]
    #[arg(long, value_name = "FILE.prp")]
    pub spec: Option<PathBuf>,
    /// The widths of a C program's types [default: the build's]
    #[arg(long, value_name = "ILP32|LP64", value_parser = ["ILP32", "LP64"], ignore_case = true, hide_possible_values = true)]
    pub data_model: Option<String>,
    /// Read a C program's ACSL annotations as comments
    #[arg(long)]
    pub ignore_contracts: bool,
    #[command(flatten)]
    pub settings: Settings,
    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,
    /// Certify every pair that FILE lists
    #[arg(long, value_name = "FILE", group = "batch")]
    pub manifest: Option<PathBuf>,
    /// Confirm the SHA-256 of the files in an earlier JSON report, and certify them again
    #[arg(long, value_name = "REPORT", group = "batch")]
    pub recheck: Option<PathBuf>,
    /// Also write the JSON report to FILE
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Also write a JUnit XML report to FILE
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// How a batch starts its worker: the file with the pairs, and how many of them are done.
    #[arg(long, hide = true, group = "batch", requires = "done")]
    pub worker: Option<PathBuf>,
    #[arg(long, hide = true, requires = "worker")]
    pub done: Option<usize>,
    #[command(flatten)]
    pub build: Build,
}

// How every pair is certified. A doc comment here would replace the program's in `--help`.
#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Settings {
    /// Threads to use [default: all cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Answer UNCHECKED after this long, for each pair
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Answer UNCHECKED above this much memory, for each pair
    #[arg(long, value_name = "MIB")]
    pub memory: Option<NonZeroU64>,
    /// Have varisat's proof checker verify every answer of the solver
    #[arg(long)]
    pub check_solver: bool,
    /// Also write each obligation to DIR/NAME.cnf
    #[arg(long, value_name = "DIR")]
    pub dimacs: Option<PathBuf>,
}

fn parse_claim(word: &str) -> Result<Claim, String> {
    match word {
        "safe" => Ok(Claim::Safe),
        "unsafe" => Ok(Claim::Unsafe),
        "bounded" => Ok(Claim::Bounded),
        _ => Err("expected safe, bounded or unsafe".into()),
    }
}
