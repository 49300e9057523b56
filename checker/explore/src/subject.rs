//! The program under test, read once to be run and once as the certifier reads it.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, ensure};
use vouch_c::{self as c, Specification};
use vouch_programs::Program;
use vouch_source::Source;
use vouch_source::text::shown;
use vouch_system::{Scratch, refuse_streams};
use vouch_task::{CTask, Task};

use crate::outline::Outline;
use crate::{Options, driver};

/// Test-Comp's goal of covering every branch, which is what exploring does anyway.
const COVER_BRANCHES: &str = "COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )";
/// The rest of a time limit is left for proofs.
const SEARCH_SHARE: f64 = 0.85;

pub struct Subject {
    /// The user's file.
    pub(crate) source: Source,
    /// That file, what it includes and the property file, which nothing may overwrite.
    pub(crate) files: Vec<PathBuf>,
    /// Whether a driver that includes that file is compiled and certified in its place.
    pub(crate) has_driver: bool,
    /// With the whole program.
    pub(crate) task: Task,
    /// What counterexamples are about, and what the certifier is told of it.
    pub(crate) verified: Program,
    pub(crate) claim: vouch_task::Options,
    /// What the tests are for, in Test-Comp's words.
    pub(crate) goal: String,
    pub(crate) outline: Outline,
    pub(crate) scratch: Scratch,
    /// Whether the search has had its time.
    pub(crate) is_late: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Subject {
    pub fn read(options: &Options) -> anyhow::Result<Subject> {
        let (file, limits) = (&options.file, options.limits);
        let mut files = [
            std::slice::from_ref(file),
            &options.other_files,
            options.task.spec.as_slice(),
        ]
        .concat();
        refuse_streams(&files)?;
        let source = Source::load(file)?;
        ensure!(
            c::is_c(file),
            "{}: the name of a C program ends in .c or .i",
            shown(file)
        );
        let goal = options.task.spec.as_deref().map(Source::load).transpose()?;
        let goal = goal.map(|it| {
            String::from_utf8_lossy(&it.bytes)
                .trim_start_matches('\u{feff}')
                .trim()
                .to_owned()
        });
        let packed = |text: &str| String::from_iter(text.split_whitespace());
        let is_claim = goal
            .as_deref()
            .is_some_and(|goal| packed(goal) != packed(COVER_BRANCHES));
        let mut claim = vouch_task::Options {
            spec: options.task.spec.clone().filter(|_| is_claim),
            ignore_contracts: !is_claim,
            ..options.task.clone()
        };
        // A test must do the same when it is compiled, which the later checks do not promise.
        claim
            .skip
            .extend(c::Check::after_version_1().filter(|_| !is_claim));
        let scratch = Scratch::new()?;
        let others = (options.other_files.iter())
            .map(|path| anyhow::Ok((path.clone(), Source::load(path)?)));
        let others = others.collect::<Result<Vec<_>, _>>()?;
        let function = options.function.as_deref().filter(|&name| name != "main");
        let (path, compiled) = match function {
            Some(function) => {
                let path = scratch.path().join(driver::FILE);
                let driver = save_driver(&path, file, function, &claim)?;
                (path, driver)
            }
            None => (file.clone(), source.clone()),
        };
        let mut task = Task::read_c([vec![(path.clone(), compiled)], others].concat(), &claim)?;
        files.extend(task.c.iter().flat_map(|c| c.other_files.clone()));
        let verified = task.program.for_verification();
        let read = task.c.as_ref().expect("it is C");
        let specification = &read.reading.specification;
        task.program = c::read_whole(&read.inputs(), &read.reading)?.program;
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
            task,
            verified,
            claim,
            goal: goal
                .filter(|it| it.starts_with("COVER"))
                .unwrap_or(COVER_BRANCHES.to_owned()),
            files,
            scratch,
            is_late: Box::new(move || {
                limits
                    .time()
                    .is_some_and(|time| limits.elapsed() >= time.mul_f64(SEARCH_SHARE))
            }),
        })
    }

    pub(crate) fn c(&self) -> &CTask {
        self.task.c.as_ref().expect("it is C")
    }
}

fn save_driver(
    path: &Path,
    file: &Path,
    function: &str,
    claim: &vouch_task::Options,
) -> anyhow::Result<Source> {
    let save = |text: &str| {
        fs::write(path, text).context("cannot write a temporary file")?;
        anyhow::Ok(Source::load(path)?)
    };
    let options = c::Options {
        specification: Specification::WithoutContracts,
        ..claim.for_reading()?
    };
    let lower = |draft: &str| {
        let source = &save(draft)?;
        Ok(c::read_whole(&[c::File { path, source }], &options)?.program)
    };
    save(&driver::write(file, function, lower)?)
}
