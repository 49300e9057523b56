//! `vouch batch`

mod browser;
mod cache;
mod inputs;
mod resuming;
mod slurm;
mod verdicts;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use vouch_test_kit::{Sandbox, program};

/// A latch that stays low, and one that toggles. Each is bad when high.
const SAFE: &str = "aag 1 0 1 0 0 1\n2 2\n2\n";
const UNSAFE: &str = "aag 1 0 1 0 0 1\n2 3\n2\n";

/// A sandbox with these files in its folder `in`.
fn with_models(models: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in models {
        sandbox.write(&format!("in/{name}"), text);
    }
    sandbox
}

/// A model that means the same, but has a digest and a word of its own.
fn marked(model: &str, word: &str) -> String {
    format!("{model}c\n{word}\n")
}

fn write_manifest(sandbox: &Sandbox, name: &str, jobs: Value) {
    sandbox.write(name, json!({"format_version": 1, "jobs": jobs}).to_string());
}

/// The start of a script whose `./vouch` runs `mock` before the real certifier, on the models that
/// are marked `odd`. There `$TOP` is the script's process, and `$PPID` the checker.
fn mocking(sandbox: &Sandbox, mock: &str) -> String {
    let _ = fs::hard_link(program("vouch"), sandbox.path("vouch"));
    sandbox.write("mock", format!("grep -qx odd \"$1\" && {{ {mock}\n}}\n"));
    let real = program("vouch-certify");
    format!(
        "export TOP=$$ PATH=\"$PWD/data/mock:$PATH\" MOCK_CERTIFIER='. ./mock; exec \"{}\" \"$@\"';",
        real.display()
    )
}

fn records(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    sandbox.json_lines(&format!("{folder}/results.jsonl"))
}

/// One field of each record in the folder `out`, with blanks between them.
fn column(sandbox: &Sandbox, field: &str) -> String {
    let word = |record: &Value| match &record[field] {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let words: Vec<String> = records(sandbox, "out").iter().map(word).collect();
    words.join(" ")
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}
