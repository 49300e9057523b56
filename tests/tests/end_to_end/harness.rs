//! Builds the two programs, and runs them from a shell in a scratch folder.

use std::ffi::OsString;
use std::fmt::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder with both programs and `vouch-bench`. Cargo builds another package's binaries only when asked.
pub static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project());
    // With a test among the targets, dependencies get the features that they were just built with.
    cargo.args(["build", "--workspace", "--bins", "--test=end_to_end"]);
    cargo.arg("--message-format=json");
    if cfg!(feature = "z3") {
        cargo.arg("--all-features");
    }
    let built = cargo.output().unwrap();
    let log = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success(), "{log}");
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let mut programs = messages.filter_map(|message| {
        let message = message.unwrap();
        message["executable"].as_str().map(PathBuf::from)
    });
    let vouch = programs.find(|program| program.ends_with("vouch"));
    vouch.unwrap().parent().unwrap().to_owned()
});

/// A scratch folder, with links to `examples` and `data` and a `tmp` for temporary files.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        symlink(project().join("examples"), sandbox.path("examples")).unwrap();
        symlink(project().join("tests/data"), sandbox.path("data")).unwrap();
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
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

    /// Starts a shell script with the programs on its PATH and all three streams piped.
    pub fn spawn(&self, script: &str) -> Child {
        let mut path = OsString::from(PROGRAMS.as_os_str());
        path.push(":/usr/bin:/bin");
        Command::new("sh")
            .args(["-c", script])
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("TMPDIR", self.path("tmp"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn run(&self, script: &str) -> Run {
        Run::finish(script, self.spawn(script))
    }
}

/// Runs a script in a sandbox of its own.
pub fn run(script: &str) -> Run {
    Sandbox::new().run(script)
}

#[derive(Debug)]
pub struct Run {
    pub script: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn finish(script: &str, child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        Run {
            script: script.to_owned(),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Asserts the first words of stdout, and the exit status that goes with them.
    #[track_caller]
    pub fn answers(&self, words: &str) -> &Run {
        let code = match words.split_whitespace().next().unwrap() {
            "SAFE" | "VALID" => 0,
            "UNSAFE" | "INVALID" => 1,
            "UNKNOWN" | "UNCHECKED" => 3,
            "ERROR" => 4,
            other => panic!("{other} is no verdict"),
        };
        let (script, stdout, stderr) = (&self.script, &self.stdout, &self.stderr);
        assert!(
            self.code == Some(code) && stdout.starts_with(words),
            "`{script}` should say {words}, but exited with {:?}:\n{stdout}{stderr}",
            self.code
        );
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Run {
        assert!(self.stdout.contains(text), "no {text:?} in {self:#?}");
        self
    }

    /// Asserts exit status 2, no verdict, and an error that mentions `text`.
    #[track_caller]
    pub fn refuses(&self, text: &str) -> &Run {
        let refused = self.code == Some(2) && self.stdout.is_empty();
        assert!(
            refused && self.stderr.contains(text),
            "no refusal with {text:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}

/// The rows of a tab-separated file, without its header.
pub fn table(path: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(path).unwrap();
    let split = |line: &str| line.split('\t').map(str::to_owned).collect();
    let rows: Vec<_> = text.lines().skip(1).map(split).collect();
    assert!(!rows.is_empty(), "{} is empty", path.display());
    rows
}

/// A 64-bit counter that is bad when it overflows. It has no proof, and no trace that fits in
/// any memory, so a search ends only when it is stopped.
pub fn endless_model() -> String {
    const BITS: u32 = 64;
    let (mut latches, mut gates) = (String::new(), String::new());
    let mut carry = 2;
    for bit in 0..BITS {
        let latch = 2 * (2 + bit);
        let [both, neither, sum] = [0, 1, 2].map(|gate| 2 * (2 + BITS + 3 * bit + gate));
        writeln!(latches, "{latch} {sum}").unwrap();
        writeln!(gates, "{both} {latch} {carry}").unwrap();
        writeln!(gates, "{neither} {} {}", latch + 1, carry + 1).unwrap();
        writeln!(gates, "{sum} {} {}", both + 1, neither + 1).unwrap();
        carry = both;
    }
    let header = format!("aag {} 1 {BITS} 0 {} 1", 1 + 4 * BITS, 3 * BITS);
    format!("{header}\n2\n{latches}{carry}\n{gates}")
}
