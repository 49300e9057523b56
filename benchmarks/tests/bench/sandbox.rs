//! A folder to run in, with mock tools and no others on PATH.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts the exit code, and that each text was printed: to stderr on exit 2, else to stdout.
    #[track_caller]
    pub fn shows(&self, code: i32, texts: &[&str]) -> &Output {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, Some(code), "{all}");
        let stream = if code == 2 {
            &self.stderr
        } else {
            &self.stdout
        };
        for text in texts {
            assert!(stream.contains(text), "no `{text}` in:\n{all}");
        }
        self
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        fs::create_dir(sandbox.path("bin")).unwrap();
        sandbox
    }

    /// Puts these mocks on PATH; `mock.sh` says how they behave.
    pub fn with(self, tools: &[&str]) -> Sandbox {
        let mock = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/mock.sh");
        for tool in tools {
            symlink(&mock, self.path("bin").join(tool)).unwrap();
        }
        self
    }

    pub fn with_reference(self) -> Sandbox {
        self.with(&["certifaiger", "aigsplit", "aigtocnf", "kissat", "aigsim"])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The lines of `results.jsonl`.
    pub fn records(&self) -> Vec<Value> {
        self.read("results.jsonl")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vouch-bench"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.path(""))
            .env("PATH", self.path("bin"))
            .env("SYSTEM_PATH", std::env::var_os("PATH").unwrap())
            .env("SANDBOX", self.path(""));
        command
    }

    pub fn bench(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        Output {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
