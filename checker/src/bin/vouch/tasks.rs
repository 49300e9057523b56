//! `vouch check JOB.sby` with no `--task`: each default task in turn, in a process of its own.

use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use vouch_checker::Verdict;
use vouch_reports::tool_json;
use vouch_runtime::Status;
use vouch_source::printable;
use vouch_source::text::shown;
use vouch_system::{Finished, Scratch, flag, is_stdout};
use vouch_systemverilog::usual_python;

use crate::arguments::CheckArguments;
use crate::{check, exit};

/// Set for a task that is one of several, whose `-o` is then a folder within the one that is named.
const ONE_OF_SEVERAL: &str = "VOUCH_ONE_OF_SEVERAL_TASKS";
/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;
/// The first of these that any task has is that of all.
const GRAVEST_FIRST: [Status; 5] = [
    Status::Rejected,
    Status::Unsafe,
    Status::BadInput,
    Status::Unknown,
    Status::Safe,
];

struct Ending {
    task: String,
    status: Status,
    /// What it printed.
    report: String,
    error: Option<String>,
}

pub fn run(mut arguments: CheckArguments) -> anyhow::Result<()> {
    let tasks = match (&arguments.files[..], &arguments.design.task) {
        ([job], None) if vouch_sby::is_job(job) => {
            let python = arguments.design.run_python.then(usual_python);
            vouch_sby::File::load(job, python)?.tasks()?.defaults
        }
        (_, Some(task)) if env::var_os(ONE_OF_SEVERAL).is_some() => {
            let name = task.replace('%', "%25").replace('/', "%2F");
            arguments.output = arguments.output.map(|folder| folder.join(name));
            Vec::new()
        }
        _ => Vec::new(),
    };
    if tasks.len() < 2 {
        check::run(&arguments)
    }
    let is_shared = |&(flag, path): &(&str, _)| flag != "-o" || is_stdout(path);
    ensure!(
        !arguments.outputs().iter().any(is_shared),
        "{}: several tasks cannot write one file; choose one with --task: {}",
        shown(arguments.model()),
        printable(&tasks.join(", "))
    );
    if let Some(folder) = &arguments.output {
        fs::create_dir_all(folder).with_context(|| format!("{}: cannot write", shown(folder)))?;
    }
    let endings = tasks.into_iter().map(Ending::of);
    let endings = endings.collect::<anyhow::Result<Vec<_>>>()?;
    let is_found = |status: &Status| endings.iter().any(|it| it.status == *status);
    let status = GRAVEST_FIRST.into_iter().find(is_found);
    let status = status.expect("there are tasks");
    let text = match arguments.json {
        true => json_report(status, &endings),
        false => text_report(status, &endings),
    };
    exit::saying(status, text, false)
}

impl Ending {
    fn of(task: String) -> anyhow::Result<Ending> {
        let mut command = Command::new(env::current_exe().context("cannot find vouch itself")?);
        command.arg("check").arg(flag("task", &task));
        command.args(env::args_os().skip(2)).env(ONE_OF_SEVERAL, "");
        let finished = Scratch::new().and_then(|it| it.run(&mut command, |_| None::<()>));
        let Finished {
            status,
            stdout,
            stderr,
            elapsed,
            ..
        } = finished.context("cannot run a task")?;
        let code = status.ok().and_then(|it| it.code());
        let status = GRAVEST_FIRST
            .into_iter()
            .find(|&it| code == Some(it as i32));
        let task = printable(&task);
        // The report repeats the results that came on the way.
        for line in stderr.lines().filter(|line| !line.starts_with('[')) {
            let _ = writeln!(io::stderr(), "{task}: {line}");
        }
        let _ = writeln!(
            io::stderr(),
            "[{:.2} s] task {task} has ended",
            elapsed.as_secs_f64()
        );
        let error = stderr.lines().find_map(|line| line.strip_prefix("error: "));
        let error = error.or(status.is_none().then_some("it ended without an answer"));
        Ok(Ending {
            task,
            status: status.unwrap_or(Status::Unknown),
            report: stdout,
            error: error.map(String::from),
        })
    }
}

fn verdict(status: Status, is_bounded: bool) -> Verdict {
    match status {
        Status::Safe if is_bounded => Verdict::Bounded,
        Status::Safe => Verdict::Safe,
        Status::Unsafe => Verdict::Unsafe,
        _ => Verdict::Unknown,
    }
}

/// Names the tasks that keep the whole from passing.
fn reason(status: Status, endings: &[Ending]) -> String {
    let alike = endings.iter().filter(|it| it.status == status);
    let names = Vec::from_iter(alike.map(|it| it.task.as_str()));
    format!(
        "see the task{} {}",
        if names.len() > 1 { "s" } else { "" },
        names.join(", ")
    )
}

fn text_report(status: Status, endings: &[Ending]) -> String {
    let is_bounded = endings.iter().any(|it| it.report.starts_with("BOUNDED"));
    let mut text = match verdict(status, is_bounded) {
        Verdict::Bounded => "BOUNDED".to_owned(),
        _ => status.headline(&reason(status, endings)).concat(),
    };
    for Ending {
        task,
        report,
        error,
        ..
    } in endings
    {
        let report = error
            .as_ref()
            .map_or(report.trim_end().to_owned(), |it| format!("error: {it}"));
        text += &format!("\n\ntask {task}: {report}");
    }
    text + "\n"
}

fn json_report(status: Status, endings: &[Ending]) -> String {
    let of_task = |Ending {
                       task,
                       report,
                       error,
                       ..
                   }: &Ending| {
        let report = serde_json::from_str::<Value>(report).ok();
        json!({ "task": task, "report": report, "error": error })
    };
    let tasks = Vec::from_iter(endings.iter().map(of_task));
    let verdict = verdict(
        status,
        tasks.iter().any(|it| it["report"]["verdict"] == "bounded"),
    );
    let report = json!({
        "format_version": FORMAT_VERSION,
        "tool": tool_json(),
        "verdict": verdict.name(),
        "reason": (verdict == Verdict::Unknown).then(|| reason(status, endings)),
        "certified": tasks.iter().all(|it| it["report"]["certified"] == true),
        "tasks": tasks,
    });
    format!("{report}\n")
}
