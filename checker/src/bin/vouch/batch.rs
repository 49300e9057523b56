//! `vouch batch`: its flags, and the progress that it shows.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use vouch_batch::{Executor, Expectation, Observer, Options};
use vouch_checker::DataModel;
use vouch_system::{flag, parse_seconds};

use crate::arguments::{CheckArguments, MOST_THREADS, data_models, one_of};
use crate::exit;

const EXECUTORS: &[(&str, Executor)] = &[("local", Executor::Local), ("slurm", Executor::Slurm)];
const EXPECTATIONS: &[(&str, Expectation)] = &[
    ("safe", Expectation::Safe),
    ("unsafe", Expectation::Unsafe),
    ("any", Expectation::Any),
];
const BAR: &str = "{elapsed_precise} [{bar:30}] {pos}/{len} {wide_msg}";
/// Keeps the clock in the bar running while no job ends.
const TICK: Duration = Duration::from_millis(500);
const DEFAULTS: &str = "For each job, unless its manifest says otherwise";

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 every job passed, 1 a verdict is not the expected one, 2 bad input \
                  or usage, 3 a job has no verdict, 4 vouch-certify rejected fresh evidence."
)]
pub struct Arguments {
    /// Models, job files (*.sby), folders to search for both, and manifests (*.json)
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Where the results, reports, evidence and logs go
    #[arg(short, long, value_name = "FOLDER", default_value = "vouch-results")]
    output: PathBuf,

    /// How many jobs run at once [default: as many as fit the cores; on Slurm, no limit]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    /// Threads for each job
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    threads: u16,

    /// Where evidence is cached; batches may share it [default: `cache` in the output folder]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,

    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,

    /// Do not resume an unfinished batch
    #[arg(long)]
    restart: bool,

    /// Where the jobs run
    #[arg(long, value_name = "NAME", default_value = "local", value_parser = one_of(EXECUTORS))]
    executor: Executor,

    /// Pass this to sbatch, as in --sbatch=--partition=long; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,

    /// Wall-clock time
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = parse_seconds, help_heading = DEFAULTS)]
    timeout: Duration,

    /// Resident memory [default: no limit]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..), help_heading = DEFAULTS)]
    memory: Option<u32>,

    /// The verdict that passes
    #[arg(long, value_name = "VERDICT", default_value = "safe", value_parser = one_of(EXPECTATIONS), help_heading = DEFAULTS)]
    expect: Expectation,

    /// Give no SAFE that comes with a warning.
    #[arg(long, help_heading = DEFAULTS)]
    deny_warnings: bool,

    /// Run the Python in .sby files, which can do whatever you can
    #[arg(long)]
    run_python: bool,

    /// What a C program must satisfy, as an SV-COMP property file
    #[arg(long, value_name = "FILE.prp", help_heading = DEFAULTS)]
    spec: Option<PathBuf>,

    /// The widths of a C program's types
    #[arg(long, value_name = "NAME", value_parser = data_models(), ignore_case = true, help_heading = DEFAULTS)]
    data_model: Option<DataModel>,

    /// Read C as this tool does: gnu or cbmc
    #[arg(long, value_name = "NAME", help_heading = DEFAULTS)]
    dialect: Option<String>,

    /// Leave out these checks of a C program
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', conflicts_with = "spec", help_heading = DEFAULTS)]
    skip: Vec<String>,

    /// Internal: be a task of the Slurm array whose folder is the input
    #[arg(long, hide = true)]
    array_task: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    if arguments.array_task {
        return vouch_batch::run_task(&arguments.inputs[0]);
    }
    let mut words = vec![OsString::from("check"), "program.c".into()];
    words.extend(arguments.dialect.iter().map(|it| flag("dialect", it)));
    words.extend(arguments.skip.iter().map(|it| flag("skip", it)));
    check_words(&words)?;
    let cache = (arguments.cache).unwrap_or(arguments.output.join(vouch_batch::CACHE));
    let options = Options {
        inputs: arguments.inputs,
        output: arguments.output,
        jobs: arguments.jobs,
        threads: arguments.threads,
        cache: (!arguments.no_cache).then_some(cache),
        restart: arguments.restart,
        executor: arguments.executor,
        sbatch: arguments.sbatch,
        timeout: arguments.timeout,
        memory: arguments.memory,
        expect: arguments.expect,
        deny_warnings: arguments.deny_warnings,
        run_python: arguments.run_python,
        spec: arguments.spec,
        data_model: arguments.data_model,
        dialect: arguments.dialect,
        skip: arguments.skip,
        check_words,
    };
    let style = ProgressStyle::with_template(BAR)?.progress_chars("=> ");
    let progress = Progress(ProgressBar::no_length().with_style(style));
    let ending = vouch_batch::run(&options, &progress);
    progress.0.finish_and_clear();
    let (status, text) = ending?;
    exit::saying(status, text, false)
}

fn check_words(words: &[OsString]) -> anyhow::Result<()> {
    let check = CheckArguments::augment_args(clap::Command::new("check"));
    check
        .try_get_matches_from(words)
        .map(drop)
        .map_err(|error| {
            let text = error.to_string();
            // Clap's text is `error:`, the cause, a blank line and the usage.
            let cause = text.split("\n\n").next().unwrap_or_default();
            anyhow!(Vec::from_iter(cause.split_whitespace().skip(1)).join(" "))
        })
}

/// The bar is hidden unless standard error is a terminal.
struct Progress(ProgressBar);

impl Observer for Progress {
    fn start(&self, done: usize, total: usize, stop: &Arc<AtomicBool>) -> anyhow::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, stop.clone()).context("cannot handle signals")?;
        }
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
        self.0.enable_steady_tick(TICK);
        Ok(())
    }

    fn finish(&self, name: &str, has_passed: bool, line: &str) {
        if self.0.is_hidden() || !has_passed {
            self.say(line);
        }
        self.0.inc(1);
        self.0.set_message(name.to_owned());
    }

    /// A reader that has gone away is no reason to stop.
    fn say(&self, line: &str) {
        let _ = (self.0).suspend(|| io::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}
