//! Running the Python between `--pycode-begin--` and `--pycode-end--`.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use vouch_system::Scratch;

use crate::{Line, Refusal};

/// The lines, or else where in the block it failed, and why.
type Reply = Result<Vec<String>, (usize, String)>;

#[derive(Debug)]
pub struct Python {
    program: PathBuf,
    folder: PathBuf,
}

impl Python {
    pub fn new(program: PathBuf, folder: &Path) -> Python {
        let program = match program.components().count() {
            1 => program,
            // It must still be found from the job's folder.
            _ => path::absolute(&program).unwrap_or(program),
        };
        let folder = Path::new(".").join(folder);
        Python { program, folder }
    }

    /// The lines that the block gives to `output`.
    pub fn run(
        &self,
        code: &Line,
        task: Option<&str>,
        tags: &BTreeSet<String>,
    ) -> Result<Vec<String>, Refusal> {
        let request = serde_json::json!({ "code": code.text, "task": task, "tags": tags });
        let program = self.program.display();
        let reply = (self.ask(&request))
            .map_err(|error| code.refuse(format!("cannot run this with {program}: {error}")))?;
        reply.map_err(|(line, cause)| Refusal {
            line: Some(code.number + line),
            cause,
        })
    }

    fn ask(&self, request: &serde_json::Value) -> io::Result<Reply> {
        let scratch = Scratch::new()?;
        let folder = path::absolute(scratch.path())?;
        let files = ["block.py", "request.json", "reply.json"].map(|it| folder.join(it));
        fs::write(&files[0], include_str!("block.py"))?;
        fs::write(&files[1], request.to_string())?;
        let mut command = Command::new(&self.program);
        command.arg("-B").args(&files).current_dir(&self.folder);
        let finished = scratch.run(&mut command, |_| None::<()>)?;
        let reply = fs::read(&files[2]).map_err(|_| {
            io::Error::other(finished.stderr.lines().last().unwrap_or("it exits early"))
        })?;
        Ok(serde_json::from_slice(&reply)?)
    }
}
