//! How a program is built, and what is claimed of it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::{Check, Checks, Specification};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub specification: Specification,
    /// If `None`, that of the compile commands, or else the compiler's own.
    pub data_model: Option<DataModel>,
    /// As the compiler's `-I`.
    pub includes: Vec<PathBuf>,
    /// As the compiler's `-D`: each name with its text.
    pub defines: Vec<(String, String)>,
    /// A `compile_commands.json`, which says how each file is compiled.
    pub compile_commands: Option<PathBuf>,
    /// Where runs start, if not in `main`.
    pub function: Option<String>,
    pub dialect: Dialect,
    pub skip: Checks,
    pub registers: Vec<Registers>,
    /// Build the automaton that evidence of version 1 is about. It has only that version's checks,
    /// its places are named by the lines of the file itself, and every function bears on its names.
    pub is_version_1: bool,
}

/// The widths of `int`, `long` and pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataModel {
    Ilp32,
    Lp64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Gnu,
    /// With CBMC's builtins, and its meaning of uninitialised variables.
    Cbmc,
}

/// Addresses of a device, which `volatile` accesses may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    pub first: u64,
    pub last: u64,
}

impl Options {
    /// The checks that these options ask for. A compile command may still define what one of them
    /// forbids, as `-fwrapv` does: see [`Unit::checks`](crate::Unit::checks).
    pub fn checks(&self) -> Checks {
        let mut checks = self.specification.checks();
        let later = Check::after_version_1().filter(|_| self.is_version_1);
        let foreign = Check::foreign_to_cbmc().into_iter();
        let foreign = foreign.filter(|_| self.dialect == Dialect::Cbmc);
        for check in later.chain(foreign).chain(self.skip.iter().copied()) {
            checks.remove(&check);
        }
        checks
    }
}

impl DataModel {
    pub fn name(self) -> &'static str {
        match self {
            DataModel::Ilp32 => "ILP32",
            DataModel::Lp64 => "LP64",
        }
    }

    pub fn pointer_bits(self) -> u32 {
        match self {
            DataModel::Ilp32 => 32,
            DataModel::Lp64 => 64,
        }
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:#x}-{:#x}", self.first, self.last)
    }
}

impl FromStr for Registers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Registers, &'static str> {
        let address = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        let range = text.split_once('-').and_then(|(first, last)| {
            let (first, last) = (address(first)?, address(last)?);
            (first <= last).then_some(Registers { first, last })
        });
        range.ok_or("expected the first and the last address, such as 0x40011000-0x400113ff")
    }
}
