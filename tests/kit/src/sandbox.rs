//! Running the programs from a shell in a scratch folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::paths::{program, programs, project, scratch};
use crate::run::Run;

const PROGRAMS: [&str; 3] = ["vouch", "vouch-certify", "vouch-bench"];

/// A scratch folder, with links to `examples` and `data` and a `tmp` for temporary files.
pub struct Sandbox(TempDir);

impl Sandbox {
    /// A sandbox with no files of its own.
    #[expect(clippy::new_without_default, reason = "it makes a folder")]
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(TempDir::new_in(scratch()).unwrap());
        symlink(project().join("examples"), sandbox.path("examples")).unwrap();
        symlink(project().join("tests/data"), sandbox.path("data")).unwrap();
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    /// A sandbox with these files, each a name and its text.
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// The full path of a file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and makes its folders.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// A file's bytes.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    /// A file's text.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).expect(name)
    }

    /// A file's JSON.
    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).expect(name)
    }

    /// The JSON on each line of a file.
    #[track_caller]
    pub fn json_lines(&self, name: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).expect(name);
        self.text(name).lines().map(parse).collect()
    }

    /// Puts a program here, away from the others: `./vouch` then finds no certifier beside it.
    pub fn link(&self, name: &str) {
        fs::hard_link(program(name), self.path(name)).unwrap();
    }

    /// The files that the test or the programs made, temporary ones included.
    pub fn files(&self) -> Vec<String> {
        let entries = [".", "tmp"].map(|folder| fs::read_dir(self.path(folder)).unwrap());
        let mut names: Vec<String> = (entries.into_iter().flatten())
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .filter(|name| !["examples", "data", "tmp"].contains(&name.as_str()))
            .collect();
        names.sort();
        names
    }

    /// A shell script, to be run here with the programs on its PATH and all three streams piped.
    /// After `exec`, the program has the shell's process ID.
    pub fn command(&self, script: &str) -> Command {
        for word in script.split_whitespace() {
            if PROGRAMS.contains(&word) {
                program(word);
            }
        }
        let mut command = Command::new("sh");
        command
            .args(["-c", script])
            .current_dir(self.0.path())
            .env(
                "PATH",
                format!(
                    "{}:{}",
                    programs().display(),
                    std::env::var("PATH").unwrap()
                ),
            )
            .env("TMPDIR", self.path("tmp"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Starts a script.
    pub fn spawn(&self, script: &str) -> Child {
        self.command(script).spawn().unwrap()
    }

    /// Runs a script to its end.
    pub fn run(&self, script: &str) -> Run {
        Run::finish(script, self.spawn(script))
    }

    /// Runs a script that must end with this exit status.
    #[track_caller]
    pub fn expect(&self, code: i32, script: &str) -> Run {
        let run = self.run(script);
        run.exits(code);
        run
    }
}

/// Runs a script in a sandbox of its own.
pub fn run(script: &str) -> Run {
    Sandbox::new().run(script)
}
