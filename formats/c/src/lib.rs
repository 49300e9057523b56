//! The C front end. The certifier trusts it, so whatever it does not model leads to
//! [`Target::Unmodelled`](vouch_programs::Target::Unmodelled).
//!
//! | Step | Where |
//! |---|---|
//! | The program's own compiler preprocesses each file | `compiler`, `preprocess`, `text` |
//! | clang checks and types it, which gives the typed tree | `clang`, `tree`, `types` |
//! | Names are resolved among the files and the C library's models | `link`, `library` |
//! | What depends on the order of evaluation is found | `effects`, `order` |
//! | The tree becomes an automaton with checks | `lower` |

#![allow(missing_docs)]

mod branches;
mod cbmc_contracts;
mod checks;
mod clang;
mod compiler;
mod effects;
mod idle_assertions;
mod limits;
mod link;
mod lower;
mod options;
mod order;
mod preprocess;
mod quantifiers;
mod questions;
mod reader;
mod specification;
mod text;
mod tree;
mod types;

use std::path::{Path, PathBuf};

pub use branches::Branch;
pub use checks::{Check, Checks};
pub use options::{DataModel, Dialect, Options, Registers};
pub use reader::{files_of, read, read_plain, read_whole};
pub use specification::Specification;
use vouch_acsl::Contracts;
use vouch_programs::{Location, Position, Program};
use vouch_source::Source;

/// The cause at the guard that every load has, in a program that stores pointers.
pub const POINTER_READ_AS_NUMBER: &str = "the bytes of a pointer, read as a number";

/// A C program, lowered.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Its first file is the one that was read. The C library's functions have no position.
    pub program: Program,
    /// The files with all that they include, and their targets. It does not depend on where they are.
    pub preprocessed: Vec<u8>,
    /// The user's other files that were read: headers, and the compile commands with what they list.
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
    /// Each assertion and call of the error function with its function, even if no edge leads there,
    /// but for assertions of a true constant.
    pub assertions: Vec<(String, Position)>,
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
