//! The model checkers: how to call each one and how to read its answer.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::keep_going;
use crate::process::{Finished, Folder, find_ours};
use crate::results::{FORMAT_VERSION, Outcome, Record, Tool, Verdict};

pub const VOUCH: &str = "vouch";
pub const VOUCH_Z3: &str = "vouch-z3";
pub const RIC3: &str = "ric3";
pub const RIC3_BMC: &str = "ric3-bmc";
pub const RIC3_ABSTRACTION: &str = "ric3-abs";
pub const RIC3_ENGINES: [&str; 3] = [RIC3, RIC3_BMC, RIC3_ABSTRACTION];
pub const ABC: &str = "abc";

const EVIDENCE: &str = "evidence";
/// Where `--keep-going` leaves it.
pub const MANIFEST: &str = "evidence/manifest.json";
const ABC_INVARIANT: &str = "invariant.pla";
/// Without `undc` ABC takes free latches as 0; without `fold`, constraints as properties.
const ABC_PREPARATION: &str = "logic; undc; strash; zero; fold";

/// A program with fixed arguments, under a label.
pub struct Contestant {
    pub label: String,
    pub tool: Tool,
    pub threads: usize,
    program: PathBuf,
    arguments: Vec<String>,
    /// SHA-256 of the program and its arguments.
    pub fingerprint: String,
    /// If it is to decide every property, the time after which it must stop by itself.
    keeps_going: Option<Duration>,
}

impl Contestant {
    /// One of the contestants that have a name of their own.
    pub fn named(name: &str, vouch: Option<&Path>) -> Result<Contestant> {
        let (tool, arguments) = match name {
            VOUCH => (Tool::Vouch, vec![]),
            VOUCH_Z3 => (Tool::Vouch, vec!["--solver", "z3"]),
            RIC3 => (Tool::Ric3, vec!["-e", "ic3"]),
            RIC3_BMC => (Tool::Ric3, vec!["-e", "bmc"]),
            RIC3_ABSTRACTION => (
                Tool::Ric3,
                vec!["-e", "ic3", "--ic3-abs-cst", "--ic3-abs-trans"],
            ),
            ABC => (Tool::Abc, vec![]),
            _ => match name.strip_prefix("vouch-") {
                Some(jobs) if jobs.parse::<usize>().is_ok() => (Tool::Vouch, vec!["--jobs", jobs]),
                _ => bail!(
                    "no contestant is named `{name}`; choose from vouch, vouch-N (N threads), \
                     vouch-z3, ric3, ric3-bmc, ric3-abs and abc"
                ),
            },
        };
        let program = match tool {
            Tool::Vouch => find_ours(VOUCH, vouch)?,
            Tool::Ric3 => which::which("rIC3").context("rIC3 is not on PATH")?,
            Tool::Abc => ["berkeley-abc", "abc", "yosys-abc"]
                .iter()
                .find_map(|name| which::which(name).ok())
                .context("none of berkeley-abc, abc and yosys-abc is on PATH")?,
        };
        Contestant::new(
            name,
            tool,
            program,
            arguments.into_iter().map(String::from).collect(),
        )
    }

    /// Some build of Vouch with some arguments, from `LABEL=PROGRAM ARGUMENTS`.
    pub fn variant(text: &str, vouch: Option<&Path>) -> Result<Contestant> {
        let usage = || format!("--variant {text}: expected LABEL=PROGRAM ARGUMENTS");
        let (label, command) = text.split_once('=').with_context(usage)?;
        ensure!(!label.is_empty(), usage());
        ensure!(
            label != ABC && !RIC3_ENGINES.contains(&label),
            "the label `{label}` is a peer's"
        );
        let words = shlex::split(command).with_context(usage)?;
        let (program, arguments) = words.split_first().with_context(usage)?;
        let given = if program == VOUCH {
            vouch
        } else {
            Some(Path::new(program))
        };
        Contestant::new(
            label,
            Tool::Vouch,
            find_ours(VOUCH, given)?,
            arguments.to_vec(),
        )
    }

    fn new(label: &str, tool: Tool, program: PathBuf, mut arguments: Vec<String>) -> Result<Self> {
        let mut words = arguments
            .iter()
            .flat_map(|argument| argument.splitn(2, '='));
        let threads = if words.any(|word| word == "--jobs" || word == "-j") {
            let count = words.next().and_then(|count| count.parse().ok());
            count
                .filter(|&count| count > 0)
                .with_context(|| format!("{label}: the number of threads must be 1 or more"))?
        } else {
            if tool == Tool::Vouch {
                arguments.extend(["--jobs", "1"].map(String::from));
            }
            1
        };
        let mut hash = Sha256::new();
        File::open(&program)
            .and_then(|mut file| io::copy(&mut file, &mut hash))
            .with_context(|| program.display().to_string())?;
        hash.update(arguments.join("\0"));
        let fingerprint = format!("{:x}", hash.finalize());
        Ok(Contestant {
            label: label.to_owned(),
            tool,
            threads,
            program,
            arguments,
            fingerprint,
            keeps_going: None,
        })
    }

    /// Has it go on after a failure, and stop by itself at the limit.
    pub fn keep_going(&mut self, limit: Duration) -> Result<()> {
        ensure!(
            self.tool != Tool::Ric3,
            "{} gives no verdict for each property; race vouch and abc with --keep-going",
            self.label
        );
        self.keeps_going = Some(limit);
        self.fingerprint += "+keep-going";
        Ok(())
    }

    /// The command that checks a model, given its name from [`Folder::link`].
    pub fn command(&self, model: &str, property: Option<&str>) -> Command {
        let mut command = Command::new(&self.program);
        let limit = self.keeps_going.map(|limit| limit.as_secs_f64());
        match self.tool {
            Tool::Vouch => {
                command.args(["check", model, "-o", EVIDENCE, "--json"]);
                command.args(&self.arguments);
                command.args(property.map(|id| format!("--property={id}")));
                if let Some(limit) = limit {
                    command.args(["--keep-going", "--timeout", &limit.to_string()]);
                }
            }
            Tool::Ric3 => _ = command.args(&self.arguments).args([model, EVIDENCE]),
            Tool::Abc => {
                let search = match limit {
                    Some(limit) => format!("pdr -a -T {}; print_status -s", limit.ceil()),
                    None => format!("pdr -d -I {ABC_INVARIANT}; write_cex -a {EVIDENCE}"),
                };
                command.args(["-c", &format!("read {model}; {ABC_PREPARATION}; {search}")]);
            }
        }
        command
    }

    /// Where the command leaves the evidence for a verdict.
    pub fn evidence(&self, verdict: Verdict) -> &'static str {
        match (self.tool, verdict) {
            (Tool::Abc, Verdict::Safe) => ABC_INVARIANT,
            _ => EVIDENCE,
        }
    }

    /// Runs one of its commands. Nobody has yet checked the answer in the record.
    pub fn run(
        &self,
        folder: &Folder,
        command: &mut Command,
        name: &str,
        expected: Option<Verdict>,
        limit: Duration,
    ) -> Result<(Record, Finished)> {
        let grace = self
            .keeps_going
            .map_or(Duration::ZERO, |_| keep_going::GRACE);
        let run = folder.run(command, limit.saturating_add(grace))?;
        let (mut outcome, queries) = match self.tool {
            _ if run.timed_out => (Some(Outcome::Timeout), None),
            Tool::Vouch => read_vouch(&run),
            Tool::Ric3 => read_ric3(&run),
            Tool::Abc => (read_abc(&run), None),
        };
        let properties = match self.tool {
            _ if self.keeps_going.is_none() => None,
            Tool::Abc => {
                let all = keep_going::read_abc(&run.stdout);
                if !run.timed_out {
                    outcome = (!all.is_empty()).then(|| keep_going::outcome(&all));
                }
                Some(all)
            }
            _ => {
                let all = keep_going::read_vouch(&run.stdout);
                outcome = outcome.filter(|_| all.is_some() || run.timed_out);
                Some(all.filter(|_| outcome.is_some()).unwrap_or_default())
            }
        };
        let record = Record {
            format_version: FORMAT_VERSION,
            circuit: name.to_owned(),
            expected,
            contestant: self.label.clone(),
            tool: self.tool,
            fingerprint: self.fingerprint.clone(),
            limit_seconds: limit.as_secs_f64(),
            outcome: outcome.unwrap_or_else(|| Outcome::Crash(run.last_words())),
            seconds: run.seconds,
            cpu_seconds: run.cpu_seconds,
            peak_mib: run.peak_mib,
            queries,
            check: None,
            reference_check: None,
            word_level: None,
            same_model_as: None,
            properties,
        };
        Ok((record, run))
    }
}

fn read_vouch(run: &Finished) -> (Option<Outcome>, Option<u64>) {
    #[derive(Default, Deserialize)]
    struct Report {
        verdict: String,
        #[serde(default)]
        statistics: serde_json::Value,
    }
    let report: Report = serde_json::from_str(&run.stdout).unwrap_or_default();
    let outcome = match (run.status.code(), report.verdict.as_str()) {
        (Some(0), "safe") => Some(Outcome::Answer(Verdict::Safe)),
        (Some(1), "unsafe") => Some(Outcome::Answer(Verdict::Unsafe)),
        (Some(3), "unknown") => Some(Outcome::Unknown),
        _ => None,
    };
    (outcome, report.statistics["queries"].as_u64())
}

fn read_ric3(run: &Finished) -> (Option<Outcome>, Option<u64>) {
    let outcome = match run.status.code() {
        Some(20) => Some(Outcome::Answer(Verdict::Safe)),
        Some(10) => Some(Outcome::Answer(Verdict::Unsafe)),
        Some(30) => Some(Outcome::Unknown),
        _ => None,
    };
    let queries = run.stderr.lines().find_map(|line| {
        let count = line.trim().strip_prefix("num_solve: ")?;
        count.trim_end_matches(',').parse().ok()
    });
    (outcome, queries)
}

/// ABC exits with 0 whatever happened.
fn read_abc(run: &Finished) -> Option<Outcome> {
    [
        ("Property proved", Outcome::Answer(Verdict::Safe)),
        ("was asserted in frame", Outcome::Answer(Verdict::Unsafe)),
        ("Property UNDECIDED", Outcome::Unknown),
    ]
    .into_iter()
    .find_map(|(words, outcome)| run.stdout.contains(words).then_some(outcome))
}
