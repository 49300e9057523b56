//! What is checked.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;
use vouch_sby::{Job, is_job};
use vouch_source::text::shown;
use vouch_source::{Source, printable};
use vouch_systemverilog::{Design, is_design, usual_python};
use vouch_task::Task;

use crate::hardware::{Behaviour, Hardware};
use crate::{Error, Options};

/// How a model is to be read. Start from [`ReadOptions::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// For SystemVerilog.
    pub design: vouch_systemverilog::Options,
    /// For a job file of SymbiYosys, which also takes those for SystemVerilog.
    pub job: vouch_sby::Options,
    /// For C.
    pub program: vouch_task::Options,
    /// For BTOR2 and designs: make gates and latches of everything, large memories included. Proofs
    /// are then about a circuit, and so have [an invariant](crate::Evidence::has_invariant).
    pub bit_level: bool,
}

/// A circuit, a design or a program, with its properties.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) form: Form,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) sha256: String,
    pub(crate) job: Option<Job>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Circuit(Box<Hardware>),
    Program(Box<Task>),
}

impl Model {
    /// Reads one file. SystemVerilog (`.sv`, `.v`), jobs (`.sby`) and C (`.c`, `.i`) are known by
    /// the name. AIGER, BTOR2 and automata are known by their content, and may be gzipped; `-` is
    /// standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Model, Error> {
        Model::read_with(&[path], &ReadOptions::default())
    }

    /// The same with options. A design or a C program may have several files, or none beside its file
    /// lists or its compile commands.
    pub fn read_with(files: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Model, Error> {
        let files = Vec::from_iter(files.iter().map(|file| file.as_ref().to_owned()));
        let first = files
            .iter()
            .chain(&options.design.file_lists)
            .chain(&options.program.compile_commands)
            .next()
            .ok_or(Error::new("no file is named"))?;
        if files.iter().any(|file| is_job(file)) {
            return Model::read_job(&files, options);
        } else if options.job != Default::default() {
            let cause = "--task and --run-python are for job files, whose names end in .sby";
            return Err(Error::new(format!("{}: {cause}", shown(first))));
        }
        if vouch_c::is_c(first) || files.is_empty() && options.design.file_lists.is_empty() {
            let load = |path: PathBuf| Source::load(&path).map(|source| (path, source));
            return Model::of_c(
                files.into_iter().map(load).collect::<Result<_, _>>()?,
                options,
            );
        }
        let other = files.iter().find(|file| !is_design(file));
        if let Some(other) = other.filter(|_| files.len() > 1) {
            return Err(not_a_design(other));
        }
        let source = Source::load(first)?;
        if other.is_some() {
            return Model::from_source(first, source, options);
        }
        options.program.refuse(&source.name).map_err(Error::new)?;
        let design =
            vouch_systemverilog::read(&files, &options.design, |_| false).map_err(Error::new)?;
        Model::of_design(first, source.sha256, design, options)
    }

    fn of_c(files: Vec<(PathBuf, Source)>, options: &ReadOptions) -> Result<Model, Error> {
        let (mut design, mut program) = (options.design.clone(), options.program.clone());
        // These two mean the same for both languages.
        program.includes.append(&mut design.includes);
        program.defines.append(&mut design.defines);
        let mut paths = Vec::from_iter(files.iter().map(|(path, _)| path.clone()));
        paths.extend(program.compile_commands.clone());
        if design != Default::default() {
            let cause =
                "flags such as --top, --parameter and -f are for designs in .sv and .v files";
            return Err(Error::new(format!("{}: {cause}", shown(&paths[0]))));
        }
        let task = Task::read_c(files, &program)?;
        paths.extend(task.c.iter().flat_map(|c| c.other_files.clone()));
        Ok(Model {
            sha256: task.source.sha256.clone(),
            form: Form::Program(Box::new(task)),
            files: paths,
            job: None,
        })
    }

    fn read_job(files: &[PathBuf], options: &ReadOptions) -> Result<Model, Error> {
        let [path] = files else {
            return Err(Error::new(
                "a job file is checked alone; `vouch batch` takes several",
            ));
        };
        options.program.refuse(&shown(path)).map_err(Error::new)?;
        let python = || options.design.python.clone().unwrap_or_else(usual_python);
        let file = vouch_sby::File::load(path, options.job.runs_python.then(python));
        let file = file.map_err(Error::new)?;
        let (job, design) =
            (file.read(options.job.task.as_deref(), &options.design)).map_err(Error::new)?;
        Ok(Model {
            job: Some(job),
            ..Model::of_design(path, file.sha256, design, options)?
        })
    }

    fn of_design(
        first: &Path,
        sha256: String,
        design: Design,
        options: &ReadOptions,
    ) -> Result<Model, Error> {
        let files = [&[first.to_owned()], &design.files[..]].concat();
        Ok(Model {
            form: Form::Circuit(Box::new(Hardware::of_design(design, options.bit_level)?)),
            files,
            sha256,
            job: None,
        })
    }

    /// Reads a circuit or a program that has been loaded from `path` already.
    pub fn from_source(path: &Path, source: Source, options: &ReadOptions) -> Result<Model, Error> {
        if vouch_c::is_c(path) {
            return Model::of_c(vec![(path.to_owned(), source)], options);
        } else if options.design != Default::default() {
            return Err(not_a_design(path));
        }
        let (files, sha256) = (vec![path.to_owned()], source.sha256.clone());
        let form = if vouch_task::is_program(path, &source) {
            let task = Task::read(path, source, &options.program)?;
            Form::Program(Box::new(task))
        } else {
            options.program.refuse(&source.name).map_err(Error::new)?;
            let hint = match path.extension().and_then(|end| end.to_str()) {
                Some("sig") => " is no circuit, but seems to be for `vouch deadlock`",
                Some("smt2" | "cnf") => " is no circuit, but seems to be for `vouch solve`",
                _ => "",
            };
            let name = printable(&source.name);
            let hardware = Hardware::parse(source.bytes, options.bit_level).map(Box::new);
            Form::Circuit(hardware.map_err(|error| Error::new(format!("{name}{hint}: {error}")))?)
        };
        Ok(Model {
            form,
            files,
            sha256,
            job: None,
        })
    }

    /// Parses AIGER, ASCII or binary, or BTOR2.
    pub fn parse(bytes: &[u8]) -> Result<Model, Error> {
        let hardware = Hardware::parse(bytes.to_vec(), false).map_err(Error::new)?;
        Ok(Model {
            form: Form::Circuit(Box::new(hardware)),
            files: Vec::new(),
            sha256: vouch_reports::sha256(bytes),
            job: None,
        })
    }

    /// Every file that was read: those that were named, then what they include, and a property file.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The SHA-256 of the first file, as it is stored.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// What reading it has to say. Every [`Outcome`](crate::Outcome) repeats these.
    pub fn warnings(&self) -> &[String] {
        match self.task().and_then(|task| task.c.as_ref()) {
            Some(c) => &c.warnings,
            None => self.design().map_or(&[], |design| &design.warnings),
        }
    }

    /// What its options and its job take for granted, each in words that can follow "assuming".
    pub fn assumptions(&self) -> Vec<String> {
        (self.design()).map_or(Vec::new(), |design| design.assumptions.clone())
    }

    /// Why a run of the circuit may be none of the user's whole design, if so.
    pub fn doubt_of(&self, trace: &Trace) -> Option<String> {
        self.hardware().ok()?.doubt_of(Behaviour::Bits(trace))
    }

    /// The options, with a job's depth and time limit where they say nothing of their own. Fails if
    /// their bound ends before anything is checked.
    pub fn complete(&self, options: &Options) -> Result<Options, Error> {
        let mut options = options.clone();
        if let Some(job) = &self.job {
            options.limits = options.limits.or_time(job.timeout);
            if options.bound.is_none() && options.depth.is_none() {
                options.bound = job.last_step;
            }
        }
        let first = self.design().map_or(0, |design| design.first_checked_step);
        match options.bound.filter(|&bound| bound < first) {
            Some(bound) => Err(Error::new(format!(
                "{}: the bound is step {bound}, but nothing is checked before step {first}",
                shown(&self.files[0])
            ))),
            None => Ok(options),
        }
    }

    /// Whether it is a job that asks for its covers alone.
    pub(crate) fn is_cover_job(&self) -> bool {
        (self.job.as_ref()).is_some_and(|job| job.mode == vouch_sby::Mode::Cover)
    }

    /// Whether it was read from SystemVerilog.
    pub fn is_design(&self) -> bool {
        self.design().is_some()
    }

    /// The model as a circuit. One that is searched at word level may be too large for that. For a
    /// program, it is an error too.
    pub fn circuit(&self) -> Result<&Circuit, Error> {
        self.hardware()?.circuit()
    }

    /// A circuit with the model's properties and assumptions, which need not have their logic. For a
    /// program, that is an error.
    pub fn outline(&self) -> Result<&Circuit, Error> {
        Ok(self.hardware()?.outline())
    }

    /// The AIGER or BTOR2 file that evidence is about. Keep it beside a design's evidence, since
    /// `vouch-certify` reads no SystemVerilog. For a program, that is an error.
    pub fn circuit_file(&self) -> Result<&[u8], Error> {
        Ok(&self.hardware()?.bytes)
    }

    /// The program with what it must satisfy, if the model is one.
    pub fn task(&self) -> Option<&Task> {
        match &self.form {
            Form::Program(task) => Some(task),
            Form::Circuit(_) => None,
        }
    }

    /// Reads the first trace in a file: AIGER's, or a BTOR2 witness if the model is BTOR2.
    pub fn parse_trace(&self, bytes: &[u8]) -> Result<Trace, Error> {
        self.hardware()?.parse_trace(bytes)
    }

    /// Writes a run of the circuit as a value change dump. A design's has every signal in it.
    pub fn write_waveform(&self, trace: &Trace, out: impl Write) -> io::Result<()> {
        let hardware = self.hardware().map_err(io::Error::other)?;
        hardware.write_waveform(Behaviour::Bits(trace), out)
    }

    /// The names, places and word-level system of a design.
    pub fn design(&self) -> Option<&Design> {
        self.hardware().ok()?.design()
    }

    pub(crate) fn hardware(&self) -> Result<&Hardware, Error> {
        match &self.form {
            Form::Circuit(hardware) => Ok(hardware),
            Form::Program(task) => {
                let name = printable(&task.source.name);
                Err(Error::new(format!(
                    "{name} is no circuit, but seems to be a program"
                )))
            }
        }
    }
}

fn not_a_design(file: &Path) -> Error {
    Error::new(format!(
        "{}: several files, and flags such as --top, -D and -I, are for designs in .sv and .v files, or for C alone",
        shown(file)
    ))
}
