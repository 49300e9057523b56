//! Fuzzing targets for the readers of Vouch.
//!
//! `tests/fuzz/run` drives one of them with libFuzzer, and `tests/differential/mutants.rs`
//! all of them without it.

mod circuits;
mod constraints;
mod evidence;
mod mutate;
mod programs;
mod refusal;
mod yosys;

use std::fs;
use std::path::{Path, PathBuf};

use vouch_test_kit::project;
use walkdir::{DirEntry, WalkDir};

pub use mutate::mutate;

pub struct Target {
    pub name: &'static str,
    /// Panics at a fault, and otherwise says whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Those of the examples and test data that are seeds, beside all files in `seeds/NAME`.
    extensions: &'static [&'static str],
}

const fn target(
    name: &'static str,
    run: fn(&[u8]) -> bool,
    extensions: &'static [&'static str],
) -> Target {
    Target {
        name,
        run,
        extensions,
    }
}

pub const TARGETS: &[Target] = &[
    target("aiger", circuits::aiger, &["aag", "aig"]),
    target("aiger-evidence", evidence::judge, &[]),
    target("abc", evidence::judge, &[]),
    target("btor2", circuits::btor2, &["btor2"]),
    target("btor2-evidence", evidence::judge, &[]),
    target("blade", programs::blade, &["cfa"]),
    target("c", programs::c, &["c"]),
    target("acsl", programs::c, &[]),
    target("property", programs::property, &["prp"]),
    target("program-evidence", evidence::judge, &[]),
    target("signal", constraints::signal, &["sig"]),
    target("dimacs", constraints::problem, &["cnf"]),
    target("smtlib", constraints::problem, &["smt2"]),
    target("yosys", yosys::output, &[]),
];

impl Target {
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let mut files = [files_below("examples"), files_below("tests/data")].concat();
        files.retain(|file| {
            (self.extensions.iter()).any(|&it| file.extension() == Some(it.as_ref()))
        });
        files.extend(files_below(Path::new("tests/fuzz/seeds").join(self.name)));
        files.iter().map(|file| fs::read(file).unwrap()).collect()
    }
}

fn files_below(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = WalkDir::new(project().join(folder)).sort_by_file_name();
    let paths = entries.into_iter().flatten().map(DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}
