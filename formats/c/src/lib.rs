//! The C front end. The certifier trusts it, so whatever it does not model leads to
//! [`Target::Unmodelled`](vouch_programs::Target::Unmodelled).
//!
//! The system's preprocessor comes first, then `lang_c`'s parser, then [`lower`].

#![allow(missing_docs)]

mod branches;
mod checks;
mod layout;
mod limits;
mod literals;
mod lower;
mod options;
mod preprocess;
mod repair;
mod specification;
mod text;
mod types;

use std::path::{Path, PathBuf};
use std::{panic, thread};

pub use branches::Branch;
pub use checks::{Check, Checks};
pub use options::{DataModel, Dialect, Options, Registers};
pub use specification::Specification;
use vouch_acsl::Contracts;
use vouch_programs::{Location, Program};
use vouch_source::{Error, Source};

/// A C file, lowered.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Its first file is the one that was read. The C library's functions have no position.
    pub program: Program,
    /// The file with all that it includes. It does not depend on where the file is.
    pub preprocessed: Vec<u8>,
    /// The user's files that it includes, directly or not.
    pub included: Vec<PathBuf>,
    /// The functions that the file uses and leaves to a harness, by name.
    pub undefined: Vec<Undefined>,
    /// `None` if the file has no annotations, or the specification is not about them.
    pub contracts: Option<Contracts>,
    /// Whether [`read`] has passed over annotations for [`Specification::WithoutContracts`].
    pub ignores_contracts: bool,
    /// What the program is safe against, if no run reaches a target.
    pub checks: Checks,
    pub data_model: DataModel,
    /// What reading it has to say, each with its place.
    pub warnings: Vec<String>,
}

/// One of a program's files. What it includes in quotes is looked for beside `path`.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub path: &'a Path,
    pub source: &'a Source,
}

/// In the name of each location where runs end because an assumption is false.
const ASSUMPTION: &str = "$assumption";

/// Whether the runs that end here are those that an assumption rules out.
pub fn is_false_assumption(location: &Location) -> bool {
    (location.name.as_ref()).is_some_and(|name| name.contains(ASSUMPTION))
}

/// A `__VERIFIER_` function, `reach_error`, `assert` or the error function, with no definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undefined {
    pub name: String,
    /// What it returns, as C spells it without typedefs: `unsigned long`, `void *`, `void`.
    pub result: String,
}

/// Whether the file's name ends in `.c` or `.i`, perhaps before `.gz`.
pub fn is_c(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
    let name = name.strip_suffix(b".gz").unwrap_or(&name);
    name.ends_with(b".c") || name.ends_with(b".i")
}

/// Reads the files as their compiler would, links them, and lowers what can run.
pub fn read(files: &[File], options: &Options) -> Result<Unit, Error> {
    let model = options.data_model.unwrap_or(DataModel::Lp64);
    let File { path, source } = files[0];
    read_as(path, source, &options.specification, model, false)
}

/// The same for measuring coverage, not for the engines: functions that nothing calls are kept, and
/// `&&`, `||` and `?:` always branch.
pub fn read_whole(files: &[File], options: &Options) -> Result<Unit, Error> {
    let model = options.data_model.unwrap_or(DataModel::Lp64);
    let File { path, source } = files[0];
    read_as(path, source, &options.specification, model, true)
}

fn read_as(
    path: &Path,
    source: &Source,
    specification: &Specification,
    model: DataModel,
    is_whole: bool,
) -> Result<Unit, Error> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut ignores_contracts = false;
    let mut unit = lower_text(folder, &source.name, specification, model, is_whole, || {
        let mut preprocessed = preprocess::run(folder, source, model)?;
        match specification {
            _ if is_whole => {}
            Specification::Default => preprocessed.keep_annotations(folder, &source.name, model)?,
            Specification::WithoutContracts => {
                // Only a file with annotations can make this fail.
                let annotated = preprocessed.with_annotations(folder, &source.name, model);
                ignores_contracts = !matches!(annotated, Ok(None));
            }
            _ => {}
        }
        Ok(preprocessed)
    })?;
    unit.ignores_contracts = ignores_contracts;
    Ok(unit)
}

/// As [`read`], for text that needs no preprocessor. Fuzzing uses it.
pub fn read_plain(bytes: &[u8], options: &Options) -> Result<Unit, Error> {
    let model = options.data_model.unwrap_or(DataModel::Lp64);
    let specification = &options.specification;
    let preprocess = || preprocess::skip(bytes, *specification == Specification::Default);
    lower_text(
        Path::new(""),
        "plain.i",
        specification,
        model,
        false,
        preprocess,
    )
}

fn lower_text(
    folder: &Path,
    name: &str,
    specification: &Specification,
    model: DataModel,
    is_whole: bool,
    preprocess: impl FnOnce() -> Result<preprocess::Preprocessed, Error> + Send,
) -> Result<Unit, Error> {
    let read = || {
        let preprocessed = preprocess()?;
        let text = text::Text::new(&preprocessed, folder, name)?;
        let (program, undefined, contracts) = lower::lower(&text, specification, model, is_whole)?;
        program.check_loop_nesting()?;
        Ok(Unit {
            program,
            included: Vec::from_iter(
                preprocess::headers(&preprocessed.output)
                    .iter()
                    .map(|name| folder.join(name)),
            ),
            preprocessed: preprocessed.output,
            undefined,
            contracts,
            ignores_contracts: false,
            checks: specification.checks(),
            data_model: model,
            warnings: Vec::new(),
        })
    };
    // Parsing and lowering recurse, so they get a stack that is known to suffice.
    let unit: Result<Unit, Error> = thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(limits::STACK_BYTES);
        let reader = (reader.spawn_scoped(scope, read))
            .map_err(|error| Error::exhaustion(format!("cannot start a thread: {error}")))?;
        reader.join().unwrap_or_else(|e| panic::resume_unwind(e))
    });
    unit.map_err(|error| match error.file {
        Some(_) => error,
        None => error.in_file(name),
    })
}
