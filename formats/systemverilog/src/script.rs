//! A design as a script for Yosys sets it up.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::Verb;

/// What a script says beyond the [`Options`](crate::Options).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// Where it runs. Included files and memories' contents are looked for here first.
    pub folder: PathBuf,
    /// In order. No macro is defined but by these and the options, not even `FORMAL`.
    pub readings: Vec<Reading>,
    /// For each file in the folder, by its full path, what it is a copy of.
    pub originals: BTreeMap<PathBuf, Original>,
    /// Parameters of modules, each with a new default.
    pub defaults: Vec<ParameterDefault>,
    /// What is cut.
    pub cuts: Vec<Selection>,
    /// Whether the modules that are marked `blackbox`, or are empty, are cut.
    pub cuts_black_boxes: bool,
    /// Whether each concurrent assertion is also a cover.
    pub covers_assertions: bool,
    /// Whether to assert that no two drivers of a net drive it at once.
    pub checks_contention: bool,
    /// Whether a memory has only as many bits of address as it needs, so that indices wrap.
    pub narrows_addresses: bool,
    /// Whether every clock is an ordinary signal. If not, each step is a cycle of all of them.
    pub is_multiclock: bool,
    /// Applied in order.
    pub rules: Vec<Rule>,
}

/// One thing that the preprocessor is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Reading {
    /// A macro with its text, for all later sources.
    Define(String, String),
    /// The end of one.
    Undefine(String),
    /// A source.
    Source(PathBuf, Flags),
}

/// What holds for one source alone, with the files that it includes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Flags {
    /// Macros with their texts. One that is defined already stays as it is.
    pub macros: Vec<(String, String)>,
    /// What `assert` asks for. None leaves the statement out.
    pub assert: Option<Verb>,
    /// The same for `assume`.
    pub assume: Option<Verb>,
    /// The same for `restrict`.
    pub restrict: Option<Verb>,
}

impl Flags {
    /// These macros, and statements that mean what they say.
    pub fn of(macros: Vec<(String, String)>) -> Flags {
        Flags {
            macros,
            assert: Some(Verb::Assert),
            assume: Some(Verb::Assume),
            restrict: Some(Verb::Assume),
        }
    }
}

/// Where the user keeps some text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Original {
    /// The file.
    pub path: PathBuf,
    /// If the text is only a part of it: the number that each of its lines has there.
    pub lines: Option<Vec<usize>>,
}

/// What `chparam -set NAME VALUE MODULE` says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct ParameterDefault {
    /// With the wildcards `*` and `?`.
    pub module: String,
    pub name: String,
    pub value: String,
}

/// Some part of a design. Both names may have the wildcards `*` and `?`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Selection {
    /// The modules. None is the top one.
    pub module: Option<String>,
    /// A path within each. None is the whole of it.
    pub name: Option<String>,
}

/// A kind of statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Assert,
    Assume,
    Cover,
    /// An assertion, as far as it is about endless runs.
    Live,
    /// The same for an assumption.
    Fair,
}

/// A change to some statements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Their kinds, after the rules before this one.
    pub classes: Vec<Class>,
    /// Where they are, or what their labels are. None is everywhere.
    pub within: Option<Vec<Selection>>,
    /// What becomes of them.
    pub change: Change,
}

/// What a [`Rule`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// They are left out.
    Remove,
    /// They ask for something else.
    Become(Verb),
    /// They count in every step, whatever their clocks do.
    Early,
    /// An edge that ends a step counts as part of the next one, as it does to SymbiYosys.
    Late,
    /// They are not executed before this step.
    StartIn(usize),
    /// What they find before this step is passed over.
    CountFrom(usize),
}

impl Class {
    /// Every one.
    pub const ALL: [Class; 5] = [
        Class::Assert,
        Class::Assume,
        Class::Cover,
        Class::Live,
        Class::Fair,
    ];

    pub(crate) fn of(verb: Verb, is_eventual: bool) -> Class {
        match (verb, is_eventual) {
            (Verb::Assert, false) => Class::Assert,
            (Verb::Assert, true) => Class::Live,
            (Verb::Assume, false) => Class::Assume,
            (Verb::Assume, true) => Class::Fair,
            (Verb::Cover, _) => Class::Cover,
        }
    }
}
