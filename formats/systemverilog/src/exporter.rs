//! Running the exporter, which hands over slang's tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};
use vouch_system::Scratch;

use crate::tree::Tree;
use crate::{Error, Original, ParameterDefault, Reading, Script, Selection};

const MODULES: [(&str, &str); 13] = [
    ("assertions.py", include_str!("../exporter/assertions.py")),
    ("clocking.py", include_str!("../exporter/clocking.py")),
    ("controls.py", include_str!("../exporter/controls.py")),
    ("dialect.py", include_str!("../exporter/dialect.py")),
    ("export.py", include_str!("../exporter/export.py")),
    ("expressions.py", include_str!("../exporter/expressions.py")),
    ("hierarchy.py", include_str!("../exporter/hierarchy.py")),
    ("nodes.py", include_str!("../exporter/nodes.py")),
    ("repairs.py", include_str!("../exporter/repairs.py")),
    ("script.py", include_str!("../exporter/script.py")),
    ("sources.py", include_str!("../exporter/sources.py")),
    ("statements.py", include_str!("../exporter/statements.py")),
    ("tables.py", include_str!("../exporter/tables.py")),
];

#[derive(Serialize)]
pub struct Request<'a> {
    pub files: Vec<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<(String, String)>,
    pub parameters: &'a [(String, String)],
    pub top: Option<&'a str>,
    pub reset: Option<&'a str>,
    pub cuts: Vec<Selection>,
    pub script: Option<ScriptRequest<'a>>,
}

/// The part of a script that the exporter follows.
#[derive(Serialize)]
pub struct ScriptRequest<'a> {
    folder: &'a Path,
    readings: &'a [Reading],
    originals: &'a BTreeMap<PathBuf, Original>,
    defaults: &'a [ParameterDefault],
    cuts_black_boxes: bool,
    covers_assertions: bool,
}

impl<'a> From<&'a Script> for ScriptRequest<'a> {
    fn from(script: &'a Script) -> ScriptRequest<'a> {
        ScriptRequest {
            folder: &script.folder,
            readings: &script.readings,
            originals: &script.originals,
            defaults: &script.defaults,
            cuts_black_boxes: script.cuts_black_boxes,
            covers_assertions: script.covers_assertions,
        }
    }
}

#[derive(Deserialize)]
enum Reply {
    Tree(Box<Tree>),
    Refused(String),
    /// With the version that is there, if any.
    WrongSlang(Option<String>),
}

/// The exporter's reply, still as text.
pub struct Export {
    text: Vec<u8>,
    python: PathBuf,
}

impl Export {
    pub fn run(
        request: &Request,
        python: Option<&Path>,
        mut watch: impl FnMut(u32) -> bool,
    ) -> Result<Export, Error> {
        let python = python.map_or_else(usual_python, Path::to_owned);
        let request = serde_json::to_vec(request)
            .map_err(|_| Error::Refused("the name of a source or folder is not UTF-8".into()))?;
        let scratch = Scratch::new()?;
        for (name, text) in MODULES {
            fs::write(scratch.path().join(name), text)?;
        }
        let files = ["export.py", "request.json", "reply.json"].map(|it| scratch.path().join(it));
        fs::write(&files[1], request)?;
        // Python looks for modules beside the script, and so never among the user's files.
        let mut command = Command::new(&python);
        command.arg("-B").args(&files).env_remove("PYTHONSAFEPATH");
        let finished = (scratch.run(&mut command, |pid| watch(pid).then_some(()))).map_err(
            |error| match error.kind() {
                io::ErrorKind::NotFound => {
                    Error::NotInstalled(format!("there is no program {}", python.display()))
                }
                _ => error.into(),
            },
        )?;
        let status = finished.status.map_err(|()| Error::Stopped)?;
        match fs::read(&files[2]) {
            Ok(text) if status.success() => Ok(Export { text, python }),
            _ => {
                let last_lines: Vec<_> = finished.stderr.lines().rev().take(3).collect();
                let last_lines: Vec<_> = last_lines.into_iter().rev().map(str::trim).collect();
                Err(Error::Failed(format!(
                    "{} ({status})",
                    last_lines.join("; ")
                )))
            }
        }
    }

    /// This recurses as deep as the tree is.
    pub fn tree(self) -> Result<Tree, Error> {
        let mut text = serde_json::Deserializer::from_slice(&self.text);
        text.disable_recursion_limit();
        let reply = Reply::deserialize(&mut text)
            .map_err(|error| Error::Failed(format!("its tree cannot be read: {error}")))?;
        match reply {
            Reply::Tree(tree) => Ok(*tree),
            Reply::Refused(cause) => Err(Error::Refused(cause)),
            Reply::WrongSlang(version) => {
                let found = version.map_or("none".into(), |it| format!("version {it}"));
                let python = self.python.display();
                Err(Error::NotInstalled(format!("{python} has {found}")))
            }
        }
    }
}

/// The Python that runs where [`Options::python`](crate::Options::python) names none.
pub fn usual_python() -> PathBuf {
    let chosen = env::var_os("VOUCH_PYTHON").filter(|name| !name.is_empty());
    let beside = || Some(env::current_exe().ok()?.with_file_name("python3"));
    (chosen.map(PathBuf::from))
        .or_else(|| beside().filter(|path| path.is_file()))
        .unwrap_or_else(|| "python3".into())
}
