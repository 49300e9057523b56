//! The compiler and the flags with which each file is built.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use serde::Deserialize;
use vouch_programs::Violation;
use vouch_source::text::excerpt;
use vouch_source::{Error, Place, Source};

use crate::{Check, DataModel, Dialect, Options};

/// Flags that are followed by a folder or a file, or joined to one.
const WITH_PATH: [&str; 8] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "-isysroot",
    "--sysroot",
];
/// Flags that change types, or how the text is parsed. clang gets them too.
const OF_LANGUAGE: [&str; 12] = [
    "-std=",
    "-ansi",
    "-m32",
    "-mx32",
    "-malign-double",
    "-funsigned-char",
    "-fsigned-char",
    "-fshort-enums",
    "-fno-short-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-fms-extensions",
];
/// Flags that only select macros and headers.
const OF_MACROS: [&str; 14] = [
    "-m",
    "-O",
    "-nostdinc",
    "-pthread",
    "-ffreestanding",
    "-ffast-math",
    "-ffinite-math-only",
    "-funsafe-math-optimizations",
    "-fassociative-math",
    "-freciprocal-math",
    "-fno-signed-zeros",
    "-fPI",
    "-fpi",
    "--target=",
];
/// Flags that change what a program means in a way that is not modelled.
const REFUSED: [&str; 7] = [
    "@",
    "-fopenmp",
    "-funsigned-bitfields",
    "-mms-bitfields",
    "-fexec-charset",
    "-fsso-struct",
    "-fplan9-extensions",
];
/// Flags whose next word is of no concern.
const WITH_OTHER: [&str; 7] = [
    "-o",
    "-MF",
    "-MT",
    "-MQ",
    "-mllvm",
    "-Xlinker",
    "-Xassembler",
];

#[derive(Clone, Debug)]
pub struct Compiler {
    /// A name to look for on `PATH`. A database never says where it is, since the certifier may be
    /// given a stranger's.
    pub program: String,
    /// For the preprocessor alone.
    pub of_macros: Vec<OsString>,
    /// For the preprocessor and for clang.
    pub of_language: Vec<String>,
    /// What its flags define that C leaves undefined.
    pub waived: Vec<Check>,
}

/// An entry of `compile_commands.json`.
#[derive(Deserialize)]
pub struct Command {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub struct Database {
    name: String,
    commands: Vec<Command>,
}

impl Database {
    pub fn load(path: &Path) -> Result<Database, Error> {
        let source = Source::load(path)?;
        let mut commands: Vec<Command> = source.parse(|bytes| {
            let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            serde_json::from_slice(bytes).map_err(|error| Error::new(Place::Whole, error))
        })?;
        for command in &mut commands {
            command.directory = path.with_file_name("").join(&command.directory);
            command.file = command.directory.join(&command.file);
        }
        let name = source.name;
        Ok(Database { name, commands })
    }

    /// Each C file once.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut seen = rustc_hash::FxHashSet::default();
        let files = self.commands.iter().map(|command| command.file.clone());
        Vec::from_iter(files.filter(|file| crate::is_c(file) && seen.insert(real(file))))
    }

    /// A file that it does not list, such as a harness, is built like the first `listed` one.
    pub fn compiler(&self, file: &Path, listed: &[&Path]) -> Result<Compiler, Error> {
        let refuse = |cause| Error::new(Place::Whole, cause).in_file(&self.name);
        let command = [file].iter().chain(listed).find_map(|file| {
            let file = real(file);
            let has_name = |it: &&Command| it.file.file_name() == file.file_name();
            (self.commands.iter().filter(has_name)).find(|it| real(&it.file) == file)
        });
        let command =
            command.ok_or_else(|| refuse(format!("it has no command for {}", file.display())))?;
        let words = (command.arguments.clone()).or_else(|| shlex::split(command.command.as_ref()?));
        let in_command = |cause| refuse(format!("the command for {} {cause}", file.display()));
        let words = words.ok_or_else(|| in_command("is missing, or has an open quote".into()))?;
        Compiler::of_command(&words, &command.directory).map_err(in_command)
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn absolute(path: &Path) -> OsString {
    path::absolute(path).unwrap_or_else(|_| path.into()).into()
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler {
            program: "cc".to_owned(),
            of_macros: Vec::new(),
            of_language: Vec::new(),
            waived: Vec::new(),
        }
    }
}

impl Compiler {
    fn of_command(words: &[String], directory: &Path) -> Result<Compiler, String> {
        let name = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
        let words = (words.iter()).skip_while(|word| name(word).ends_with("cache"));
        let mut words = words.flat_map(|word| match word.strip_prefix("-Wp,") {
            Some(list) => list.split(',').collect(),
            None => vec![&word[..]],
        });
        let mut compiler = Compiler {
            program: name(words.next().unwrap_or_default()),
            ..Compiler::default()
        };
        let plain = (compiler.program).trim_end_matches(|it: char| "-.0123456789".contains(it));
        if !matches!(plain.rsplit('-').next(), Some("cc" | "gcc" | "clang")) {
            let program = excerpt(compiler.program.as_bytes());
            return Err(format!("runs {program}, which is neither gcc nor clang"));
        }
        while let Some(word) = words.next() {
            let starts =
                |flags: &[&'static str]| flags.iter().copied().find(|it| word.starts_with(it));
            let mut value = |flag: &str| match &word[flag.len()..] {
                "" => words.next().unwrap_or_default(),
                joined => joined,
            };
            if starts(&REFUSED).is_some() {
                return Err(format!(
                    "has {}, which is not supported",
                    excerpt(word.as_bytes())
                ));
            } else if WITH_OTHER.contains(&word) {
                value(word);
            } else if let Some(flag) = starts(&["-D", "-U"]) {
                compiler
                    .of_macros
                    .push(format!("{flag}{}", value(flag)).into());
            } else if word == "-target" {
                compiler
                    .of_macros
                    .push(format!("--target={}", value(word)).into());
            } else if let Some(flag) = starts(&WITH_PATH) {
                let given = value(flag).trim_start_matches('=');
                let path = directory.join(given);
                // What `-include` names may be in any folder of headers.
                let path = if path.exists() || flag != "-include" {
                    absolute(&path)
                } else {
                    given.into()
                };
                compiler.of_macros.extend([flag.into(), path]);
            } else if starts(&OF_LANGUAGE).is_some() {
                compiler.of_language.push(word.to_owned());
            } else if starts(&OF_MACROS).is_some() {
                compiler.of_macros.push(word.into());
            } else if matches!(word, "-fwrapv" | "-fno-strict-overflow") {
                compiler.waived.push(Check::Absent(Violation::Overflow));
            } else if let Some(mode) = word.strip_prefix("-ffp-contract=") {
                let flag = if mode == "off" { "-D" } else { "-U" };
                (compiler.of_macros).push(format!("{flag}__VOUCH_NO_CONTRACTION").into());
            } else if word == "-fsingle-precision-constant" {
                compiler.of_macros.push("-D__VOUCH_SINGLE_CONSTANTS".into());
            } else if word == "-fno-strict-aliasing" {
                compiler.waived.push(Check::Absent(Violation::Aliasing));
            }
        }
        Ok(compiler)
    }

    /// The user's own flags come first among the folders, and last among the macros.
    pub fn with(mut self, options: &Options) -> Compiler {
        let folders = options.includes.iter();
        let folders = folders.flat_map(|folder| ["-I".into(), absolute(folder)]);
        self.of_macros.splice(..0, folders);
        if options.dialect == Dialect::Cbmc {
            self.of_macros.push("-D__CPROVER__".into());
        }
        for (name, text) in &options.defines {
            self.of_macros.push(format!("-D{name}={text}").into());
        }
        if let Some(model) = options.data_model {
            // `-m32` is how we get ILP32. It does not make the user's target an x87.
            if !self.of_language.iter().any(|flag| flag == "-m32") {
                self.of_macros.push("-D__VOUCH_ONLY_A_DATA_MODEL".into());
            }
            self.of_language.retain(|flag| flag != "-m32");
            self.of_language
                .extend((model == DataModel::Ilp32).then(|| "-m32".to_owned()));
        }
        // Newer compilers default to a standard that older clangs do not read.
        self.of_language.insert(0, "-std=gnu11".to_owned());
        self
    }

    pub fn is_clang(&self) -> bool {
        self.program.contains("clang")
    }
}
