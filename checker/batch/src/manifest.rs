//! A list of jobs, each with options of its own.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Deserializer, de};
use vouch_c as c;
use vouch_sby::is_job;
use vouch_source::Source;
use vouch_source::text::shown;
use vouch_system::{flag, parse_seconds};
use vouch_systemverilog::usual_python;

use crate::job::Job;
use crate::{Expectation, Options};

const FORMAT_VERSION: u32 = 1;

/// What is read first, so that a newer file gets an error about its version.
#[derive(Deserialize)]
#[serde(expecting = "an object with format_version and jobs")]
struct Envelope {
    format_version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "format_version")]
    _version: u32,
    jobs: Vec<Entry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a job with a model")]
pub struct Entry {
    #[serde(deserialize_with = "one_or_many")]
    model: Vec<PathBuf>,
    name: Option<String>,
    expect: Option<Expectation>,
    #[serde(deserialize_with = "time")]
    timeout: Option<Duration>,
    memory: Option<NonZeroU32>,
    deny_warnings: Option<bool>,
    engine: Option<String>,
    property: Option<String>,
    keep_going: bool,
    cover: Vec<String>,
    spec: Option<PathBuf>,
    data_model: Option<String>,
    ignore_contracts: bool,
    compile_commands: Option<PathBuf>,
    function: Option<String>,
    dialect: Option<String>,
    skip: Option<Vec<String>>,
    registers: Vec<String>,
    top: Option<String>,
    define: Vec<String>,
    include: Vec<PathBuf>,
    file_list: Vec<PathBuf>,
    parameter: Vec<String>,
    bound: Option<u32>,
    assume: Option<String>,
    clock: Vec<String>,
    reset: Option<String>,
    reset_cycles: Option<u16>,
    cut: Vec<String>,
    black_box: Vec<String>,
    task: Option<String>,
}

pub fn read(path: &Path, options: &Options) -> anyhow::Result<Vec<Job>> {
    let source = Source::load(path)?;
    let bytes = source.bytes.strip_prefix("\u{feff}".as_bytes());
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(bytes.unwrap_or(&source.bytes), folder, options).with_context(|| shown(path))
}

fn parse(bytes: &[u8], folder: &Path, options: &Options) -> anyhow::Result<Vec<Job>> {
    let text = str::from_utf8(bytes).context("a manifest must be saved as UTF-8")?;
    let Envelope { format_version } = serde_json::from_str(text).context("not a manifest")?;
    ensure!(
        format_version == FORMAT_VERSION,
        "format_version {format_version} is not supported; this program reads version {FORMAT_VERSION}"
    );
    let Manifest { jobs, .. } = serde_json::from_str(text)?;
    ensure!(!jobs.is_empty(), "no job is listed");
    let convert = |(entry, number): (Entry, usize)| {
        ensure!(!entry.model.is_empty(), "job {number} has no model");
        let jobs = entry.into_jobs(folder, options);
        // A slip is found now, and not when the job's turn comes.
        (options.check_words)(&jobs[0].words(Path::new("evidence"), None))
            .with_context(|| format!("job {number}"))?;
        Ok(jobs)
    };
    let jobs = jobs.into_iter().zip(1..).map(convert);
    Ok(jobs.collect::<anyhow::Result<Vec<_>>>()?.concat())
}

impl Entry {
    pub fn of(model: PathBuf) -> Entry {
        Entry {
            model: vec![model],
            ..Entry::default()
        }
    }

    /// One job, or one for each default task of a job file. Its paths start from `folder`. The
    /// command line supplies what it leaves out.
    pub fn into_jobs(self, folder: &Path, defaults: &Options) -> Vec<Job> {
        let path = folder.join(&self.model[0]);
        let python = || defaults.run_python.then(usual_python);
        let list = || vouch_sby::File::load(&path, python()).ok()?.tasks().ok();
        // A file that cannot be listed is one job, which then says why.
        let tasks = (self.task.is_none() && is_job(&path) && path.is_file()).then(list);
        let Some(tasks) = tasks.flatten().filter(|it| !it.defaults.is_empty()) else {
            return vec![self.into_job(folder, defaults)];
        };
        let of_task = |task: String| Entry {
            name: self.name.as_ref().map(|name| format!("{name} ({task})")),
            task: Some(task),
            ..self.clone()
        };
        let entries = tasks.defaults.into_iter().map(of_task);
        entries.map(|it| it.into_job(folder, defaults)).collect()
    }

    fn into_job(self, folder: &Path, defaults: &Options) -> Job {
        let locate = |path: &PathBuf| match folder.join(path) {
            // That name would mean standard input.
            path if path == Path::new("-") => OsString::from("./-"),
            path => path.into_os_string(),
        };
        let is_c = c::is_c(&self.model[0]);
        let default_model = defaults.data_model.filter(|_| is_c).map(c::DataModel::name);
        let data_model = self.data_model.or(default_model.map(str::to_owned));
        let default_spec = defaults.spec.clone().filter(|_| is_c).map(Into::into);
        let spec = self.spec.as_ref().map(locate).or(default_spec);
        let dialect = self.dialect.or(defaults.dialect.clone().filter(|_| is_c));
        // A property file says by itself what is checked.
        let default_skip = (is_c && spec.is_none()).then(|| defaults.skip.clone());
        let skip = self.skip.or(default_skip).unwrap_or_default();
        let bound = self.bound.map(|it| it.to_string());
        let reset_cycles = self.reset_cycles.map(|it| it.to_string());

        let mut flags = Vec::new();
        for (name, values) in [
            ("engine", self.engine.as_slice()),
            ("property", self.property.as_slice()),
            ("cover", &self.cover),
            ("data-model", data_model.as_slice()),
            ("top", self.top.as_slice()),
            ("define", &self.define),
            ("parameter", &self.parameter),
            ("bound", bound.as_slice()),
            ("assume", self.assume.as_slice()),
            ("clock", &self.clock),
            ("reset", self.reset.as_slice()),
            ("reset-cycles", reset_cycles.as_slice()),
            ("cut", &self.cut),
            ("black-box", &self.black_box),
            ("task", self.task.as_slice()),
            ("function", self.function.as_slice()),
            ("dialect", dialect.as_slice()),
            ("skip", &skip),
            ("registers", &self.registers),
        ] {
            flags.extend(values.iter().map(|value| flag(name, value)));
        }
        flags.extend((self.include.iter()).map(|path| flag("include", locate(path))));
        flags.extend((self.file_list.iter()).map(|path| flag("file-list", locate(path))));
        flags.extend((self.compile_commands.iter()).map(|it| flag("compile-commands", locate(it))));
        flags.extend(self.keep_going.then(|| "--keep-going".into()));
        flags.extend(self.ignore_contracts.then(|| "--ignore-contracts".into()));
        let runs_python = defaults.run_python && is_job(&self.model[0]);
        flags.extend(runs_python.then(|| "--run-python".into()));

        let file = self.model[0].to_string_lossy();
        let name = self.name.unwrap_or(
            match self.task.or(self.property).or(self.top).or(self.function) {
                Some(part) => format!("{file} ({part})"),
                None => file.into_owned(),
            },
        );
        let job = Job {
            id: String::new(),
            name,
            models: self.model.iter().map(locate).collect(),
            spec,
            flags,
            deny_warnings: self.deny_warnings.unwrap_or(defaults.deny_warnings),
            expect: self.expect.unwrap_or(defaults.expect),
            timeout: self.timeout.unwrap_or(defaults.timeout),
            memory: self.memory.map(NonZeroU32::get).or(defaults.memory),
            threads: defaults.threads,
        };
        job.identified()
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a file name, or a list of them")]
    enum Files {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    Ok(match Files::deserialize(input)? {
        Files::One(file) => vec![file],
        Files::Many(files) => files,
    })
}

fn time<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    let number = Option::<f64>::deserialize(input)?;
    let time = number.map(|number| parse_seconds(&number.to_string()));
    time.transpose().map_err(de::Error::custom)
}
