//! Reading a model in any form, for the subcommands that only look at it.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use vouch_c as c;
use vouch_checker::Model;
use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;
use vouch_source::{Source, printable};
use vouch_words as btor2;

use crate::naming::shown;
use crate::rtl::{self, RtlArguments};

pub struct Input {
    pub circuit: Circuit,
    words: Option<btor2::Model>,
}

/// Whether the files are a design for Yosys, rather than one model.
pub fn is_design(files: &[PathBuf], rtl: &RtlArguments) -> anyhow::Result<bool> {
    match files.iter().find(|file| !rtl::is_rtl(file)) {
        None => Ok(true),
        Some(_) if files.len() == 1 && !rtl.is_given() => Ok(false),
        Some(other) if files.len() == 1 && c::is_c(other) => bail!(
            "{}: --top, -D and -I are for designs in .sv and .v files; for C, define macros in a \
             file that includes this one",
            shown(other)
        ),
        Some(other) => bail!(
            "{}: several files, and flags such as --top, -D and -I, are for designs in .sv and .v files",
            shown(other)
        ),
    }
}

pub fn load(files: &[PathBuf], rtl: &RtlArguments) -> anyhow::Result<Input> {
    let model = if is_design(files, rtl)? {
        Model::parse(&rtl::elaborate(files, rtl)?.aiger)?
    } else {
        parse(&Source::load(&files[0])?)?
    };
    let (circuit, words) = model.into_parts();
    Ok(Input { circuit, words })
}

pub fn parse(source: &Source) -> anyhow::Result<Model> {
    let name = printable(&source.name);
    Model::parse(&source.bytes).with_context(|| match other_kind(Path::new(&source.name)) {
        Some(kind) => format!("{name} is no circuit, but seems to be {kind}"),
        None => name,
    })
}

fn other_kind(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "sig" => Some("for `vouch deadlock`"),
        "smt2" | "cnf" => Some("for `vouch solve`"),
        "c" | "i" | "cfa" => Some("a program"),
        _ => None,
    }
}

impl Input {
    /// The first trace in the file: AIGER's, or a BTOR2 witness if the model is BTOR2.
    pub fn read_trace(&self, path: &Path) -> anyhow::Result<Trace> {
        let source = Source::load(path)?;
        if let Some(words) = &self.words
            && vouch_evidence::words::Counterexample::recognises(&source.bytes)
        {
            return Ok(source.parse(|bytes| vouch_evidence::words::read_trace(words, bytes))?);
        }
        let traces = source.parse(|bytes| Trace::parse(bytes, &self.circuit))?;
        let missing = || format!("{}: the file holds no trace", shown(path));
        traces.into_iter().next().with_context(missing)
    }
}
