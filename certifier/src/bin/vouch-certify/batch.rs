//! Certifying many pairs, each in a process of its own, so that none can end the run.

use std::process::{self, Command, Output, Stdio};
use std::time::Instant;
use std::{env, fmt, io};

use serde::{Deserialize, Serialize};
use vouch_c::is_c;
use vouch_certifier::{Outcome, Verdict};
use vouch_source::printable;

use crate::manifest::Pair;
use crate::program::ProgramArguments;
use crate::report::{FORMAT_VERSION, Report, Tool, claim_word, count};
use crate::{Arguments, EXIT_BAD_INPUT};

/// Tells the process for a pair which process waits for it.
const PARENT: &str = "VOUCH_CERTIFY_PARENT";

#[derive(Serialize, Deserialize)]
pub struct Batch {
    format_version: u32,
    tool: Tool,
    verdict: Verdict,
    seconds: f64,
    pub results: Vec<Report>,
}

pub fn certify_all(pairs: &[Pair], arguments: &Arguments) -> Batch {
    let start = Instant::now();
    let results: Vec<Report> = pairs
        .iter()
        .map(|pair| certify_one(pair, arguments))
        .collect();
    let verdict = [Verdict::Invalid, Verdict::Unchecked]
        .into_iter()
        .find(|&verdict| count(&results, verdict) > 0)
        .unwrap_or(Verdict::Valid);
    Batch {
        format_version: FORMAT_VERSION,
        tool: Tool::this(),
        verdict,
        seconds: start.elapsed().as_secs_f64(),
        results,
    }
}

fn certify_one(pair: &Pair, arguments: &Arguments) -> Report {
    let start = Instant::now();
    let program = ProgramArguments {
        spec: pair.spec.clone(),
        data_model: pair.data_model.clone(),
        ignore_contracts: pair.ignore_contracts
            || arguments.program.ignore_contracts && is_c(&pair.model),
    };
    let (property, expect) = (pair.property.clone(), arguments.expect.or(pair.expect));
    let mut report = Report::new(&pair.model, &pair.evidence, property, program, expect);
    let reason = match run_child(pair, &report, arguments) {
        Ok(output) => match serde_json::from_slice::<Report>(&output.stdout) {
            Ok(child) if output.status.code() == Some(child.exit_code().into()) => {
                return compare_hashes(child, pair);
            }
            _ if output.status.code() == Some(EXIT_BAD_INPUT.into()) => {
                report.unreadable = true;
                String::from_utf8_lossy(&output.stderr)
                    .trim()
                    .trim_start_matches("error: ")
                    .to_owned()
            }
            _ => format!("the certifier ended with {}", output.status),
        },
        Err(error) => format!("cannot start the certifier: {error}"),
    };
    report.conclude(Outcome::unchecked(reason), start.elapsed());
    report
}

fn run_child(pair: &Pair, report: &Report, arguments: &Arguments) -> io::Result<Output> {
    let flags = [
        (report.expect).map(|claim| format!("--expect={}", claim_word(claim))),
        (pair.property.as_ref()).map(|id| format!("--property={id}")),
        (pair.data_model.as_ref()).map(|name| format!("--data-model={name}")),
        (report.program.ignore_contracts).then(|| "--ignore-contracts".into()),
        arguments.jobs.map(|jobs| format!("--jobs={jobs}")),
        (arguments.timeout).map(|time| format!("--timeout={}", time.as_secs_f64())),
        (arguments.memory).map(|mebibytes| format!("--memory={mebibytes}")),
        arguments.check_solver.then(|| "--check-solver".into()),
    ];
    let mut command = Command::new(env::current_exe()?);
    if let Some(spec) = &pair.spec {
        command.arg("--spec").arg(spec);
    }
    command
        .args(flags.iter().flatten())
        .args(["--json", "--"])
        .args([&pair.model, &pair.evidence]);
    command.env(PARENT, process::id().to_string());
    command.stdin(Stdio::null()).output()
}

/// Whether this process is for a pair of a batch that has been killed. It then has another parent.
pub fn has_ended() -> bool {
    #[cfg(unix)]
    if let Ok(parent) = env::var(PARENT) {
        return parent != std::os::unix::process::parent_id().to_string();
    }
    false
}

/// The child hashed the very bytes that it certified.
fn compare_hashes(mut report: Report, pair: &Pair) -> Report {
    let now = [&report.model, &report.evidence];
    let change =
        now.iter()
            .zip(pair.recorded.iter().flatten())
            .find_map(|(file, recorded)| match (&file.sha256, recorded) {
                (Some(now), Some(then)) if now != then => Some(format!(
                    "{} has changed: its SHA-256 was {then}, and is {now}",
                    file.path
                )),
                (Some(_), None) => Some(format!("the report has no SHA-256 for {}", file.path)),
                _ => None,
            });
    if let Some(change) = change {
        report.reject(change);
        report.outcome.state.clear();
    }
    report
}

impl Batch {
    /// The gravest result decides: INVALID, then unreadable, then UNCHECKED.
    pub fn exit_code(&self) -> u8 {
        self.results
            .iter()
            .map(Report::exit_code)
            .filter(|&code| code != 0)
            .min()
            .unwrap_or(0)
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [valid, invalid, unchecked] = [Verdict::Valid, Verdict::Invalid, Verdict::Unchecked]
            .map(|verdict| count(&self.results, verdict));
        let verdict = format!("{:?}", self.verdict).to_uppercase();
        writeln!(
            f,
            "{verdict} ({valid} valid, {invalid} invalid, {unchecked} unchecked)"
        )?;
        for report in &self.results {
            writeln!(f, "{}: {}", report.title(), report.headline())?;
            for warning in &report.outcome.warnings {
                writeln!(f, "  warning: {}", printable(warning))?;
            }
        }
        Ok(())
    }
}
