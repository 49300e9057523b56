//! How a design is to be read. The values go into Yosys's script, so each is checked for its form.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};

use crate::reading::is_word_character;

/// How a design is to be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The top module; if `None`, the only one that no other instantiates.
    pub top: Option<String>,
    /// Macros, each with its text. `FORMAL` is always defined.
    pub defines: Vec<(String, String)>,
    /// Further folders to look for included files in.
    pub includes: Vec<PathBuf>,
    /// Parameters of the top module, each with a number such as `8` or `4'b1010`.
    pub parameters: Vec<(String, String)>,
}

impl Options {
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        ensure!(
            self.top.is_some() || self.parameters.is_empty(),
            "setting a parameter needs the name of the top module"
        );
        let names = self.defines.iter().chain(&self.parameters);
        for name in names.map(|(name, _)| name).chain(&self.top) {
            identifier(name).map_err(|cause| anyhow!("{name:?}: {cause}"))?;
        }
        for (name, text) in &self.defines {
            definition(&format!("{name}={text}")).map_err(|cause| anyhow!("{name}: {cause}"))?;
        }
        for (name, text) in &self.parameters {
            parameter(&format!("{name}={text}")).map_err(|cause| anyhow!("{name}: {cause}"))?;
        }
        Ok(())
    }
}

pub fn identifier(text: &str) -> Result<String, &'static str> {
    let starts_well = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && text.chars().all(is_word_character) {
        Ok(text.to_owned())
    } else {
        Err("expected a name of letters, digits, _ and $")
    }
}

pub fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if value.contains(['\n', '\r']) {
        return Err("a definition must fit on one line");
    }
    Ok((identifier(name)?, value.to_owned()))
}

pub fn parameter(text: &str) -> Result<(String, String), &'static str> {
    const FORM: &str = "expected NAME=NUMBER, such as DEPTH=8 or MASK=4'b1010";
    let (name, value) = text.split_once('=').ok_or(FORM)?;
    let is_number = |digits: &str, radix| {
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    let is_sized = |(width, rest): (&str, &str)| {
        let mut bases = [('b', 2), ('o', 8), ('d', 10), ('h', 16)].into_iter();
        let fits = |(base, radix)| {
            rest.strip_prefix(base)
                .is_some_and(|digits| is_number(digits, radix))
        };
        is_number(width, 10) && bases.any(fits)
    };
    let is_plain = is_number(value, 10) && value.parse::<u32>().is_ok();
    if is_plain || value.split_once('\'').is_some_and(is_sized) {
        Ok((identifier(name)?, value.to_owned()))
    } else {
        Err(FORM)
    }
}
