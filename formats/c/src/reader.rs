//! Takes files through the steps, on the one thread that may use clang.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};
use std::thread;

use clang::Clang;
use vouch_programs::Violation;
use vouch_source::{Error, Place, Source};

use crate::clang::Linked;
use crate::compiler::{Compiler, Database};
use crate::preprocess::{Preprocessed, Preprocessor};
use crate::text::{Files, Text};
use crate::{Check, Checks, DataModel, File, Options, Specification, Unit, limits, lower};

/// The models of the C library and of gcc's builtins.
const LIBRARY: &str = concat!(
    include_str!("library/prelude.c"),
    include_str!("library/string.c"),
    include_str!("library/ctype.c"),
    include_str!("library/stdlib.c"),
    include_str!("library/format.c"),
    include_str!("library/bits.c"),
    include_str!("library/cbmc.c"),
);

/// Those that reach outside the program, and `math.h`. A test has stubs in their place, which it can
/// replay, or calls the real ones.
const SURROUNDINGS: &str = concat!(
    include_str!("library/stdio.c"),
    include_str!("library/outside.c"),
    include_str!("library/math.c"),
);

type Job = Box<dyn FnOnce(&Result<Clang, String>) + Send>;

/// Reads the files as their compiler would, links them, and lowers what can run. With no files,
/// those of the compile commands are read.
pub fn read(files: &[File], options: &Options) -> Result<Unit, Error> {
    read_as(files, options, false)
}

/// The same for measuring coverage, not for the engines: functions that nothing calls are kept, and
/// `&&`, `||` and `?:` always branch. The library's input and output stay external calls.
pub fn read_whole(files: &[File], options: &Options) -> Result<Unit, Error> {
    read_as(files, options, true)
}

/// As [`read`], for text that needs no preprocessor. Fuzzing uses it.
pub fn read_plain(bytes: &[u8], options: &Options) -> Result<Unit, Error> {
    let (name, has_contracts) = ("plain.i", options.specification == Specification::Default);
    let mut file =
        Preprocessed::plain(name, bytes, has_contracts).map_err(|it| it.in_file(name))?;
    file.flags
        .extend((options.data_model == Some(DataModel::Ilp32)).then(|| "-m32".to_owned()));
    translate(vec![file], options, options.checks(), false)
}

/// The C files that a `compile_commands.json` lists.
pub fn files_of(compile_commands: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(Database::load(compile_commands)?.files())
}

fn read_as(files: &[File], options: &Options, is_whole: bool) -> Result<Unit, Error> {
    // clang loads while the preprocessor runs.
    worker()?;
    let database = options
        .compile_commands
        .as_deref()
        .map(Database::load)
        .transpose()?;
    let mut included = Vec::from_iter(options.compile_commands.clone());
    let listed = database
        .iter()
        .filter(|_| files.is_empty())
        .flat_map(Database::files);
    let listed: Vec<_> = listed
        .map(|path| Ok((Source::load(&path)?, path)))
        .collect::<Result<_, Error>>()?;
    included.extend(listed.iter().map(|it| it.1.clone()));
    let listed = listed.iter().map(|(source, path)| File { path, source });
    let files = Vec::from_iter(files.iter().copied().chain(listed));
    if files.is_empty() {
        return Err(Error::new(
            Place::Whole,
            "no C file is named, nor listed in the compile commands",
        ));
    }
    let paths = Vec::from_iter(files.iter().map(|file| file.path));
    let (mut all, mut ignores_contracts, mut waived) = (Vec::new(), false, None::<Checks>);
    for file in &files {
        let compiler = match &database {
            Some(database) => database.compiler(file.path, &paths)?,
            None => Compiler::default(),
        };
        let compiler = compiler.with(options);
        // A check stays unless every file is built without it.
        let own = Checks::from_iter(compiler.waived.iter().copied());
        waived = Some(waived.map_or(own.clone(), |it| &it & &own));
        let mut preprocess = || {
            let mut preprocessor = Preprocessor::run(file.path, file.source, &compiler, options)?;
            if !options.is_version_1
                && !is_whole
                && options
                    .checks()
                    .contains(&Check::Absent(Violation::Assertion))
            {
                preprocessor.mark_idle_assertions()?;
            }
            match options.specification {
                _ if is_whole => {}
                Specification::Default => preprocessor.keep_annotations()?,
                // Only a file with annotations can make this fail.
                Specification::WithoutContracts => {
                    ignores_contracts |= !matches!(preprocessor.with_annotations(), Ok(None))
                }
                _ => {}
            }
            Ok(preprocessor.file)
        };
        all.push(preprocess().map_err(|error| in_file(error, &file.source.name))?);
    }
    included.extend(
        all.iter()
            .flat_map(Preprocessed::headers)
            .collect::<std::collections::BTreeSet<_>>(),
    );
    let checks = &options.checks() - &waived.unwrap_or_default();
    let unit = translate(all, options, checks, is_whole)?;
    Ok(Unit {
        included,
        ignores_contracts: ignores_contracts || unit.ignores_contracts,
        ..unit
    })
}

fn in_file(error: Error, name: &str) -> Error {
    match error.file {
        Some(_) => error,
        None => error.in_file(name),
    }
}

fn translate(
    all: Vec<Preprocessed>,
    options: &Options,
    checks: Checks,
    is_whole: bool,
) -> Result<Unit, Error> {
    let (first, options) = (all[0].name.clone(), options.clone());
    let (sender, receiver) = mpsc::channel();
    let job: Job = Box::new(move |clang| {
        let run = || match clang {
            Ok(clang) => translate_with(clang, &all, &options, checks, is_whole),
            Err(cause) => Err(Error::new(
                Place::Whole,
                format!("reading C needs libclang, as in Debian's package libclang1: {cause}"),
            )),
        };
        drop(sender.send(panic::catch_unwind(AssertUnwindSafe(run))));
    });
    worker()?.send(job).expect("the thread never ends");
    let outcome = receiver.recv().expect("every job answers");
    (outcome.unwrap_or_else(|_| {
        Err(Error::new(
            Place::Whole,
            "an internal fault stopped the reading",
        ))
    }))
    .map_err(|it| in_file(it, &first))
}

/// A process can hold clang only once. Converting and lowering recurse, so the thread has a stack
/// that is known to suffice.
fn worker() -> Result<&'static mpsc::Sender<Job>, Error> {
    static WORKER: OnceLock<std::io::Result<mpsc::Sender<Job>>> = OnceLock::new();
    let worker = WORKER.get_or_init(|| {
        let (sender, jobs) = mpsc::channel::<Job>();
        let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
        builder.spawn(|| {
            let clang = match cfg!(target_feature = "crt-static") {
                true => Err("a static program cannot load it; use the archive's".to_owned()),
                false => Clang::new(),
            };
            jobs.into_iter().for_each(|job| job(&clang));
        })?;
        Ok(sender)
    });
    (worker.as_ref()).map_err(|error| Error::exhaustion(format!("cannot start a thread: {error}")))
}

fn translate_with(
    clang: &Clang,
    all: &[Preprocessed],
    options: &Options,
    checks: Checks,
    is_whole: bool,
) -> Result<Unit, Error> {
    let (mut files, names) = (
        Files::default(),
        Vec::from_iter(all.iter().map(|it| it.name.clone())),
    );
    let keeps_contracts = options.specification == Specification::Default && !is_whole;
    let texts: Vec<Text> = all
        .iter()
        .map(|it| Text::new(it, &mut files, keeps_contracts))
        .collect::<Result<_, _>>()?;
    let mut preprocessed = Vec::new();
    for (file, text) in all.iter().zip(&texts) {
        preprocessed.extend([&file.output, text.flags.join(" ").as_bytes(), b"\n"].concat());
    }
    let is_annotated = texts.iter().any(|it| it.annotations.is_some());
    let wants_all = is_whole
        || is_annotated
        || options.is_version_1
        || matches!(options.specification, Specification::Unreachable(_));
    let are_floats_exact =
        options.specification.is_given() || !texts.iter().any(|it| it.has_loose_floats);
    let ignores_contracts = options.specification == Specification::WithoutContracts
        && texts.iter().any(|it| it.has_cbmc_contracts);
    let library = Text::verbatim([LIBRARY, if is_whole { "" } else { SURROUNDINGS }].concat());
    let Linked {
        mut tree,
        entry,
        warnings,
    } = crate::clang::build(clang, texts, library, &names, options, wants_all)?;
    tree.files = files.names;
    let data_model = if tree.types.pointer_bits == 32 {
        DataModel::Ilp32
    } else {
        DataModel::Lp64
    };
    if options.data_model.is_some_and(|asked| asked != data_model) {
        let cause = format!(
            "the compiler's target has the data model {}",
            data_model.name()
        );
        return Err(Error::new(Place::Whole, cause));
    } else if entry.is_none() && (!is_annotated || options.function.is_some()) {
        let cause = match &options.function {
            Some(name) => format!("there is no function {}", vouch_source::printable(name)),
            None => "there is no function main; --function names another to start in".to_owned(),
        };
        return Err(Error::new(Place::Whole, cause));
    }
    let [entry, focus] = lower::first_function(&tree, entry, options)?;
    let task = lower::Task {
        tree: &tree,
        entry,
        focus,
        options,
        checks: &checks,
        is_whole,
        lowers_all: wants_all,
        models_floats: are_floats_exact && !options.is_version_1,
    };
    let lowered = lower::lower(&task)?;
    lowered.program.check_loop_nesting()?;
    Ok(Unit {
        program: lowered.program,
        preprocessed,
        included: Vec::new(),
        undefined: lowered.undefined,
        contracts: lowered.contracts,
        ignores_contracts,
        assertions: lowered.assertions,
        checks,
        data_model,
        warnings,
    })
}
