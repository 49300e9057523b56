//! The program under test, read once to be run and once as the certifier reads it.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::Context;
use vouch_c::{self as c, DataModel, Specification};
use vouch_checker::Verdict;
use vouch_programs::Program;
use vouch_source::Source;

use super::outline::Outline;
use super::{Arguments, driver};
use crate::arguments::program::TaskArguments;
use crate::certifier::Claim;
use crate::program::task::{CTask, Task};
use crate::program::{load_c, refuse_streams};

pub struct Subject {
    /// The user's file.
    pub source: Source,
    /// What is compiled and certified: that file, or a driver that includes it.
    pub path: PathBuf,
    pub has_driver: bool,
    /// With the whole program.
    pub task: Task,
    /// What counterexamples are about, and what the certifier is told of it.
    pub verified: Program,
    pub flags: TaskArguments,
    pub outline: Outline,
    /// A temporary folder.
    pub scratch: PathBuf,
}

impl Subject {
    pub fn read(arguments: &Arguments, scratch: PathBuf) -> anyhow::Result<Subject> {
        let file = &arguments.file;
        refuse_streams(&arguments.task, file)?;
        let source = load_c(file)?;
        let flags = TaskArguments {
            spec: arguments.task.spec.clone(),
            data_model: arguments.task.data_model,
            ignore_contracts: arguments.task.spec.is_none(),
        };
        let model = flags.data_model.unwrap_or(DataModel::Lp64);
        let function = arguments.function.as_deref().filter(|&name| name != "main");
        let (path, compiled) = match function {
            Some(function) => {
                let path = scratch.join(driver::FILE);
                let driver = save_driver(&path, file, function, model)?;
                (path, driver)
            }
            None => (file.clone(), source.clone()),
        };
        let mut task = Task::read(&path, compiled, &flags)?;
        let verified = task.program.for_verification();
        let specification = &task.c.as_ref().expect("it is C").specification;
        task.program = c::read_whole(&path, &task.source, specification, model)?.program;
        if function.is_some() {
            // Reports name the two files as the user knows them.
            let (included, names) = (path::absolute(file)?, &mut task.program.files);
            for name in names.iter_mut().filter(|name| Path::new(name) == included) {
                name.clone_from(&source.name);
            }
            names[0] = driver::FILE.to_owned();
        }
        Ok(Subject {
            outline: Outline::of(&task.program, specification, function.is_some()),
            has_driver: function.is_some(),
            source,
            path,
            task,
            verified,
            flags,
            scratch,
        })
    }

    pub fn c(&self) -> &CTask {
        self.task.c.as_ref().expect("it is C")
    }

    pub fn claim<'a>(
        &'a self,
        evidence: &'a [u8],
        verdict: Verdict,
        flags: Vec<OsString>,
    ) -> Claim<'a> {
        Claim {
            model: &self.task.source.bytes,
            in_place: Some(&self.path),
            evidence,
            verdict,
            flags,
        }
    }
}

fn save_driver(
    path: &Path,
    file: &Path,
    function: &str,
    model: DataModel,
) -> anyhow::Result<Source> {
    let save = |text: &str| {
        fs::write(path, text).context("cannot write a temporary file")?;
        anyhow::Ok(Source::load(path)?)
    };
    let specification = Specification::WithoutContracts;
    let lower =
        |draft: &str| Ok(c::read_whole(path, &save(draft)?, &specification, model)?.program);
    save(&driver::write(file, function, lower)?)
}
