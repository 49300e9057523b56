//! The `vouch` program: parses its arguments, calls the library and prints.

#![forbid(unsafe_code)]

mod arguments;
mod batch;
mod check;
mod deadlock;
mod design_arguments;
mod equiv;
mod exit;
mod explore;
mod manual;
mod progress_line;
mod protocols;
mod report;
mod seeing;
mod solve;
mod supervisor;
mod tasks;

use clap::{CommandFactory, Parser};

use crate::arguments::CheckArguments;
use crate::protocols::{HwmccArguments, SbyArguments, SvcompArguments};

/// A model checker that writes evidence for every verdict
#[derive(Parser)]
#[command(name = "vouch", version)]
enum Command {
    /// Prove that a circuit's or a program's properties hold, or find a run that breaks one
    #[command(
        after_help = "Exit status: 0 SAFE, 1 UNSAFE, 2 bad input or usage, 3 UNKNOWN, \
                            4 ERROR (--certify rejected the evidence)."
    )]
    Check(Box<CheckArguments>),

    /// Check and certify many models, each in a process of its own
    Batch(Box<batch::Arguments>),

    /// Prove that two designs or circuits behave alike, or find a run that tells them apart
    Equiv(Box<equiv::Arguments>),

    /// Generate tests for a C program, to find faults and cover its branches
    Explore(explore::Arguments),

    /// Find out whether a Signal program can deadlock
    Deadlock(deadlock::Arguments),

    /// Find values that satisfy an SMT-LIB or DIMACS file
    Solve(solve::Arguments),

    #[command(flatten)]
    Seeing(seeing::Command),

    /// Serve as an engine of SymbiYosys: set RIC3="vouch sby" and choose `aiger rIC3`
    Sby(SbyArguments),

    /// Follow the protocol of the Hardware Model Checking Competition
    Hwmcc(HwmccArguments),

    /// Follow the protocol of the Competition on Software Verification, as Ultimate Kojak does
    Svcomp(SvcompArguments),

    /// Write the man pages and shell completions. Unstable: for the release script
    #[command(hide = true)]
    Manual(manual::Arguments),
}

fn main() {
    let command = Command::parse();
    exit::report_file_size_limit();
    let result = match command {
        Command::Check(arguments) => tasks::run(*arguments),
        Command::Sby(arguments) => check::run(&arguments.into()),
        Command::Hwmcc(arguments) => check::run(&arguments.into()),
        Command::Svcomp(arguments) => check::run(&arguments.into()),
        Command::Equiv(arguments) => equiv::run(&arguments),
        Command::Explore(arguments) => explore::run(arguments),
        Command::Deadlock(arguments) => deadlock::run(arguments),
        Command::Solve(arguments) => solve::run(arguments),
        Command::Batch(arguments) => batch::run(*arguments),
        Command::Seeing(command) => seeing::run(command),
        Command::Manual(arguments) => manual::run(arguments, &Command::command()),
    };
    result.unwrap_or_else(|error| exit::fail(&error))
}
