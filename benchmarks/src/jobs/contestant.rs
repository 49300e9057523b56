//! Running one contestant on one job.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::Result;

use super::Job;
use crate::process::{Finished, Folder};
use crate::results::{Outcome, Verdict};

/// A run that only waits ends after this many times the limit, and some seconds.
const WALL_FACTOR: u32 = 6;
const WALL_GRACE: Duration = Duration::from_secs(10);
const STARVED: &str = "it hung, or the machine is too busy to measure";
/// SymbiYosys gives each solver a process group of its own, which only such a limit is sure to end.
const LIMITED: &str = r#"ulimit -c 0 && ulimit -t "$1" && cd "$2" && shift 2 && exec "$@""#;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Contestant {
    /// `vouch check --certify`, on one thread.
    Vouch,
    /// SymbiYosys with `smtbmc yices`.
    SbyYices,
    /// SymbiYosys with `abc pdr`, or with `abc bmc3` in mode `bmc`.
    SbyAbc,
}

/// How a run ended. A pass is `Safe`, bounded or not.
pub struct Attempt {
    pub outcome: Outcome,
    pub cpu_seconds: f64,
    /// What it said, if it has no verdict.
    pub words: String,
}

impl Attempt {
    pub fn verdict(&self) -> Option<Verdict> {
        match self.outcome {
            Outcome::Answer(verdict) => Some(verdict),
            _ => None,
        }
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.outcome {
            Outcome::Answer(Verdict::Safe) => write!(f, "pass in {:.2} s", self.cpu_seconds),
            Outcome::Answer(Verdict::Unsafe) => write!(f, "fail in {:.2} s", self.cpu_seconds),
            Outcome::Timeout => f.write_str("timeout"),
            Outcome::Unknown | Outcome::Crash(_) => write!(f, "no verdict: {}", self.words),
        }
    }
}

impl fmt::Display for Contestant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Contestant::Vouch => "vouch",
            Contestant::SbyYices => "sby-yices",
            Contestant::SbyAbc => "sby-abc",
        })
    }
}

impl Contestant {
    pub fn attempt(self, program: &Path, job: &Job, limit: Duration) -> Result<Attempt> {
        let (folder, wall_limit) = (
            Folder::new()?,
            limit.saturating_mul(WALL_FACTOR).saturating_add(WALL_GRACE),
        );
        let limited = || {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", LIMITED, "sh", &(limit.as_secs() + 1).to_string()]);
            command.args([job.file.parent().expect("it is a file"), program]);
            command
        };
        let mut command = limited();
        if self == Contestant::Vouch {
            command
                .arg("check")
                .arg(&job.file)
                .args(job.task.iter().map(|task| format!("--task={task}")));
            command.args(["--run-python", "--certify", "--jobs=1"]);
        } else {
            // This expands the task's tags and Python. It is not timed.
            let task = folder.run(
                limited().arg("--dumpcfg").arg(&job.file).args(&job.task),
                wall_limit,
            )?;
            let file = folder.path().join("job.sby");
            fs::write(&file, self.with_engine(&task.stdout))?;
            command.arg("-d").arg(folder.path().join("work")).arg(file);
        }
        let run = folder.run(&mut command, wall_limit)?;
        let (outcome, words) = match self {
            _ if run.cpu_seconds > limit.as_secs_f64() => (Outcome::Timeout, String::new()),
            _ if run.timed_out => (Outcome::Unknown, STARVED.to_owned()),
            Contestant::Vouch => vouch_outcome(&run),
            Contestant::SbyYices | Contestant::SbyAbc => sby_outcome(&run),
        };
        Ok(Attempt {
            outcome,
            cpu_seconds: run.cpu_seconds,
            words,
        })
    }

    /// The task with this contestant's engine in place of its own.
    fn with_engine(self, task: &str) -> String {
        let is_bounded = task
            .lines()
            .any(|line| line.split_whitespace().eq(["mode", "bmc"]));
        let engine = match self {
            Contestant::SbyAbc if is_bounded => "abc bmc3",
            Contestant::SbyAbc => "abc pdr",
            _ => "smtbmc yices",
        };
        let (mut text, mut is_engine) = (format!("[engines]\n{engine}\n"), false);
        for line in task.lines() {
            if line.starts_with('[') {
                is_engine = line.starts_with("[engines");
            }
            if !is_engine {
                text += &format!("{line}\n");
            }
        }
        text
    }
}

fn vouch_outcome(run: &Finished) -> (Outcome, String) {
    let first_line = || {
        run.stdout
            .lines()
            .chain(run.stderr.lines())
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    match run.status.code() {
        Some(0) => (Outcome::Answer(Verdict::Safe), String::new()),
        Some(1) => (Outcome::Answer(Verdict::Unsafe), String::new()),
        Some(2 | 3) if !run.stdout.contains("internal error") => (Outcome::Unknown, first_line()),
        _ => (
            Outcome::Crash(run.last_words()),
            format!("{}: {}", run.status, first_line()),
        ),
    }
}

/// Its exit status only says whether the job's `expect` line was met.
fn sby_outcome(run: &Finished) -> (Outcome, String) {
    let result = run
        .stdout
        .rsplit_once("DONE (")
        .and_then(|(_, rest)| rest.split(',').next());
    let error = run
        .stdout
        .lines()
        .find_map(|line| Some(line.split_once("ERROR: ")?.1));
    match result {
        Some("PASS") => (Outcome::Answer(Verdict::Safe), String::new()),
        Some("FAIL") => (Outcome::Answer(Verdict::Unsafe), String::new()),
        _ => (
            Outcome::Unknown,
            error
                .or(result)
                .map_or_else(|| run.last_words(), str::to_owned),
        ),
    }
}
