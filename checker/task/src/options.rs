//! How a C program is built, and what is claimed of it.

use std::ffi::OsString;
use std::path::PathBuf;

use vouch_c::{self as c, Checks, DataModel, Dialect, Registers, Specification};
use vouch_source::{Error, Place, Source};
use vouch_system::flag;

/// How a C program is built, and what is claimed of it. Start from [`Options::default`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// An SV-COMP property file; if `None`, every check and the contracts.
    pub spec: Option<PathBuf>,
    /// The widths of the types; if `None`, those of the build.
    pub data_model: Option<DataModel>,
    /// Read ACSL annotations as comments.
    pub ignore_contracts: bool,
    /// As the compiler's `-I`.
    pub includes: Vec<PathBuf>,
    /// As the compiler's `-D`: each name with its text.
    pub defines: Vec<(String, String)>,
    /// A `compile_commands.json`, which says how each file is compiled.
    pub compile_commands: Option<PathBuf>,
    /// Where runs start, if not in `main`.
    pub function: Option<String>,
    /// Whether CBMC's harnesses are understood.
    pub dialect: Dialect,
    /// The checks to leave out.
    pub skip: Checks,
    /// The addresses of devices.
    pub registers: Vec<Registers>,
}

impl Options {
    /// The front end's.
    #[doc(hidden)]
    pub fn for_reading(&self) -> Result<c::Options, Error> {
        if self.spec.is_some() && !self.skip.is_empty() {
            let cause =
                "a property file says what is checked, so --skip cannot be used with --spec";
            return Err(Error::new(Place::Whole, cause));
        }
        Ok(c::Options {
            specification: match &self.spec {
                Some(spec) => Source::load(spec)?.parse(Specification::parse)?,
                None if self.ignore_contracts => Specification::WithoutContracts,
                None => Specification::Default,
            },
            data_model: self.data_model,
            includes: self.includes.clone(),
            defines: self.defines.clone(),
            compile_commands: self.compile_commands.clone(),
            function: self.function.clone(),
            dialect: self.dialect,
            skip: self.skip.clone(),
            registers: self.registers.clone(),
            is_version_1: false,
        })
    }

    /// The same, as flags of `vouch-certify`.
    #[doc(hidden)]
    pub fn as_flags(&self) -> Vec<OsString> {
        let mut flags = Vec::from_iter(self.spec.iter().map(|path| flag("spec", path)));
        flags.extend(self.data_model.map(|it| flag("data-model", it.name())));
        flags.extend(self.ignore_contracts.then(|| "--ignore-contracts".into()));
        flags.extend(self.includes.iter().map(|path| flag("include", path)));
        flags.extend(self.definitions().map(|text| flag("define", text)));
        flags.extend(
            self.compile_commands
                .iter()
                .map(|path| flag("compile-commands", path)),
        );
        flags.extend(self.function.iter().map(|name| flag("function", name)));
        flags.extend(self.dialect_name().map(|name| flag("dialect", name)));
        flags.extend(self.skip.iter().map(|check| flag("skip", check.name())));
        flags.extend(
            self.registers
                .iter()
                .map(|it| flag("registers", it.to_string())),
        );
        flags
    }

    /// Each as `NAME=TEXT`.
    #[doc(hidden)]
    pub fn definitions(&self) -> impl Iterator<Item = String> {
        (self.defines.iter()).map(|(name, text)| format!("{name}={text}"))
    }

    /// `None` for the compiler's own.
    #[doc(hidden)]
    pub fn dialect_name(&self) -> Option<&'static str> {
        (self.dialect == Dialect::Cbmc).then_some("cbmc")
    }

    /// For a model that is not C, an error if any is set.
    #[doc(hidden)]
    pub fn refuse(&self, model: &str) -> Result<(), Error> {
        let cause = match self.as_flags().first() {
            None => return Ok(()),
            _ if self.spec.is_some() || self.data_model.is_some() => {
                "--spec and --data-model are for C programs, whose names end in .c or .i".to_owned()
            }
            Some(flag) => {
                let flag = flag.to_string_lossy();
                format!(
                    "{} is for C programs",
                    flag.split('=').next().unwrap_or_default()
                )
            }
        };
        Err(Error::new(Place::Whole, cause).in_file(model))
    }
}
