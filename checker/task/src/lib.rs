//! A program that has been read, with what it must satisfy.

#![allow(missing_docs)]

mod options;
mod rules;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use options::Options;
pub use rules::{Rule, names};
use vouch_acsl::Contracts;
use vouch_c::{self as c, Checks, DataModel, Undefined};
use vouch_claims::{Scope, within_bound};
use vouch_evidence::programs::Evidence;
use vouch_programs::{Position, Program, Target, blade};
use vouch_source::{Error, Place, Source};

#[derive(Clone, Debug)]
pub struct Task {
    /// The first file, or the compile commands if no file is named.
    pub source: Source,
    pub program: Program,
    /// `None` for an automaton.
    pub c: Option<CTask>,
}

#[derive(Clone, Debug)]
pub struct CTask {
    /// The files that were named.
    pub files: Vec<(PathBuf, Source)>,
    pub options: Options,
    /// What the front end was told.
    pub reading: c::Options,
    pub data_model: DataModel,
    /// What is claimed.
    pub checks: Checks,
    /// Whether runs start in a function other than `main` that has parameters.
    pub takes_arguments: bool,
    pub undefined: Vec<Undefined>,
    pub contracts: Option<Contracts>,
    /// The files that were read beside those: headers, compile commands and the property file.
    pub other_files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// What is not modelled, but is not to blame for a timeout: only the C library's own code has
    /// it, as `printf` has `%n`, or every load is guarded against it.
    pub seldom_reached: HashSet<String>,
    /// Each assertion, even if no edge leads there, with the text of the function that it is in.
    pub assertions: Vec<(Position, RangeInclusive<Position>)>,
}

/// C is known by the file's name, and an automaton by that or by its first word.
pub fn is_program(path: &Path, source: &Source) -> bool {
    c::is_c(path) || path.extension() == Some("cfa".as_ref()) || blade::recognises(&source.bytes)
}

impl Task {
    /// An automaton, or C in one file.
    pub fn read(path: &Path, source: Source, options: &Options) -> Result<Task, Error> {
        if c::is_c(path) {
            return Task::read_c(vec![(path.to_owned(), source)], options);
        }
        options.refuse(&source.name)?;
        let program = blade::parse(&source.bytes, &source.name)?;
        Ok(Task {
            source,
            program,
            c: None,
        })
    }

    /// With no files, it is all those of the compile commands.
    pub fn read_c(files: Vec<(PathBuf, Source)>, options: &Options) -> Result<Task, Error> {
        if let Some((_, other)) = files.iter().find(|(path, _)| !c::is_c(path)) {
            let cause = "the name of a C program ends in .c or .i";
            return Err(Error::new(Place::Whole, cause).in_file(&other.name));
        }
        let source = match (files.first(), &options.compile_commands) {
            (Some((_, source)), _) => source.clone(),
            (None, Some(commands)) => Source::load(commands)?,
            (None, None) => return Err(Error::new(Place::Whole, "no file is named")),
        };
        Task::lower(source, files, options, options.for_reading()?)
    }

    /// The same program as evidence of version 1 knows it, which has fewer checks.
    pub fn as_version_1(&self) -> Result<Task, Error> {
        let Some(c) = &self.c else {
            return Ok(self.clone());
        };
        let reading = c::Options {
            is_version_1: true,
            ..c.reading.clone()
        };
        Task::lower(self.source.clone(), c.files.clone(), &c.options, reading)
    }

    fn lower(
        source: Source,
        files: Vec<(PathBuf, Source)>,
        options: &Options,
        reading: c::Options,
    ) -> Result<Task, Error> {
        let unit = c::read(&borrowed(&files), &reading)?;
        let place = |at| unit.program.location(at).position;
        let procedures = unit.program.procedures.iter();
        let texts: HashMap<_, _> = procedures
            .map(|it| (&it.name, place(it.entry)..=place(it.exit)))
            .collect();
        let unmodelled = |is_own: bool| {
            let locations = unit
                .program
                .locations
                .iter()
                .filter(|it| (it.position.line > 0) == is_own);
            HashSet::<String>::from_iter(locations.filter_map(|it| match &it.target {
                Some(Target::Unmodelled(cause)) => Some(cause.clone()),
                _ => None,
            }))
        };
        let mut seldom_reached = &unmodelled(false) - &unmodelled(true);
        seldom_reached.insert(c::POINTER_READ_AS_NUMBER.to_owned());
        let entry = options.function.as_ref().filter(|name| *name != "main");
        let takes_arguments = (unit.program.procedures.iter())
            .any(|it| Some(&it.name) == entry && !it.parameters.is_empty());
        let assertions = unit.assertions.iter().filter(|(_, at)| at.line > 0);
        let assertions = Vec::from_iter(
            assertions.filter_map(|(function, at)| Some((*at, texts.get(function)?.clone()))),
        );
        Ok(Task {
            source,
            program: unit.program,
            c: Some(CTask {
                files,
                options: options.clone(),
                reading,
                data_model: unit.data_model,
                checks: unit.checks,
                undefined: unit.undefined,
                contracts: unit.contracts,
                other_files: [&unit.included, options.spec.as_slice()].concat(),
                warnings: unit.warnings,
                seldom_reached,
                assertions,
                takes_arguments,
            }),
        })
    }

    /// The program that engines and evidence are about.
    pub fn program_to_verify(&self, bound: Option<u32>) -> Program {
        match bound {
            Some(bound) => within_bound(&self.program, bound).for_verification(),
            None => self.program.for_verification(),
        }
    }

    /// What its evidence says that it claims, if that is about all runs and all sites.
    pub fn scope(&self) -> Scope {
        self.c.as_ref().map_or(Scope::default(), |c| Scope {
            function: c.options.function.clone(),
            dialect: c.options.dialect_name().map(str::to_owned),
            checks: Some(names(&c.checks).join(",")),
            ..Scope::default()
        })
    }

    /// Writes evidence about `program`, which is made from this one's.
    pub fn write_evidence(
        &self,
        evidence: &Evidence,
        program: &Program,
        scope: &Scope,
        mut out: impl Write,
    ) -> io::Result<()> {
        let states_claim = match &self.c {
            Some(c) => !c.reading.is_version_1,
            None => *scope != Scope::default(),
        };
        if !states_claim {
            return evidence.write(program, out);
        }
        scope.write_for_program(&mut out)?;
        evidence.write_body(program, self.contracts(), out)
    }

    pub fn contracts(&self) -> Option<&Contracts> {
        self.c.as_ref()?.contracts.as_ref()
    }

    pub fn file(&self, position: Position) -> &str {
        &self.program.files[position.file as usize]
    }

    /// `file:line:column`
    pub fn place(&self, position: Position) -> String {
        let (file, Position { line, column, .. }) = (self.file(position), position);
        format!("{file}:{}:{}", line.max(1), column.max(1))
    }
}

impl CTask {
    /// The files, as the front end takes them.
    pub fn inputs(&self) -> Vec<c::File<'_>> {
        borrowed(&self.files)
    }

    /// The paths that `vouch-certify` is to be given before the evidence.
    pub fn paths(&self) -> Vec<&Path> {
        Vec::from_iter(self.files.iter().map(|(path, _)| &**path))
    }
}

fn borrowed(files: &[(PathBuf, Source)]) -> Vec<c::File<'_>> {
    Vec::from_iter(files.iter().map(|(path, source)| c::File { path, source }))
}
