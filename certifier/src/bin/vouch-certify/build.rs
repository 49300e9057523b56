//! How a C program is built and what is claimed of it, beyond its property file and data model.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vouch_c::{self as c, Check, Checks, Dialect};
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

const HEADING: &str = "C programs";

// Flags, and fields of a manifest's pair and of a report. A doc comment would show in `--help`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    /// The C files after the first.
    #[arg(skip)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<PathBuf>,
    /// Look for included files here too
    #[arg(short = 'I', long, value_name = "FOLDER", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', long, value_name = "NAME[=TEXT]", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub define: Vec<String>,
    /// Compile each file as this compile_commands.json says; with no MODEL, take all its files
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_commands: Option<PathBuf>,
    /// Start runs in this function [default: main]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// Read the program as this tool does
    #[arg(long, value_name = "NAME", value_parser = ["gnu", "cbmc"], help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
    /// Let a proof leave out these checks
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<String>,
    /// These addresses, such as 0x40011000-0x400113ff, are a device's registers
    #[arg(long, value_name = "FIRST-LAST", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub registers: Vec<String>,
}

impl Build {
    /// The same, with its paths taken as relative to `folder`.
    pub fn within(&self, folder: &Path) -> Build {
        let join = |path: &PathBuf| folder.join(path);
        Build {
            sources: self.sources.iter().map(join).collect(),
            include: self.include.iter().map(join).collect(),
            compile_commands: self.compile_commands.as_ref().map(join),
            ..self.clone()
        }
    }

    /// The files that it names.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        self.sources
            .clone()
            .into_iter()
            .chain(self.compile_commands.clone())
    }

    pub fn options(&self) -> Result<c::Options, Error> {
        let define = |text: &String| {
            let (name, text) = text.split_once('=').unwrap_or((text, "1"));
            (name.to_owned(), text.to_owned())
        };
        let registers = |text: &String| text.parse().map_err(|cause| refuse(text, cause));
        Ok(c::Options {
            includes: self.include.clone(),
            defines: self.define.iter().map(define).collect(),
            compile_commands: self.compile_commands.clone(),
            function: self.function.clone(),
            dialect: dialect(self.dialect.as_deref())?,
            skip: checks(self.skip.iter().map(String::as_str))?,
            registers: self
                .registers
                .iter()
                .map(registers)
                .collect::<Result<_, _>>()?,
            ..c::Options::default()
        })
    }
}

pub fn dialect(name: Option<&str>) -> Result<Dialect, Error> {
    match name {
        None | Some("gnu") => Ok(Dialect::Gnu),
        Some("cbmc") => Ok(Dialect::Cbmc),
        Some(other) => Err(refuse(other, "the dialects are gnu and cbmc")),
    }
}

pub fn checks<'a>(names: impl Iterator<Item = &'a str>) -> Result<Checks, Error> {
    let parse = |name: &str| {
        name.trim()
            .parse()
            .map_err(|cause: String| refuse(name, &cause))
    };
    names.filter(|name| !name.is_empty()).map(parse).collect()
}

/// In the order in which checks are reported.
pub fn names(checks: &Checks) -> Vec<String> {
    let listed = Check::known().filter(|check| checks.contains(check));
    listed.map(|check| check.name().to_owned()).collect()
}

fn refuse(text: &str, cause: &str) -> Error {
    Error::new(
        Place::Whole,
        format!("{}: {cause}", excerpt(text.as_bytes())),
    )
}
