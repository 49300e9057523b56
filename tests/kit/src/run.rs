//! Assertions on a finished script.

use std::process::Child;

use serde_json::Value;

/// What a finished script printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    /// What was run.
    pub script: String,
    /// The exit status, or `None` after a signal.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Run {
    /// Waits for a child that [`Sandbox::spawn`](crate::Sandbox::spawn) started.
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
            "SAFE" | "BOUNDED" | "VALID" | "SAT" | "DEADLOCK-FREE" => 0,
            "UNSAFE" | "INVALID" | "UNSAT" | "DEADLOCK" => 1,
            "UNKNOWN" | "UNCHECKED" | "POSSIBLE" => 3,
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

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Run {
        assert!(self.code == Some(code), "no exit {code} in {self:#?}");
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn warns(&self, text: &str) -> &Run {
        assert!(self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }

    /// Asserts that stdout holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Run {
        assert!(self.stdout.contains(text), "no {text:?} in {self:#?}");
        self
    }

    /// Asserts exit status 2, no verdict, and an error that mentions `text`.
    #[track_caller]
    pub fn refuses(&self, text: &str) -> &Run {
        assert!(self.stdout.is_empty(), "no refusal in {self:#?}");
        self.exits(2).warns(text)
    }

    /// Stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
