//! From SystemVerilog to AIGER, through Yosys.
//!
//! Yosys elaborates the design into a netlist in which every assertion is still a cell of its own,
//! with its name and source. The circuit is built from that here, so no property is matched to its
//! name by position.

#![allow(missing_docs)]

mod invocation;
mod options;
pub mod reading;

use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use vouch_system::Scratch;

use invocation::{Invocation, check_source};
pub use options::{Options, definition, identifier, parameter};
pub use reading::Design;
use reading::Log;

/// Whether the file's name ends in `.sv` or `.v`.
pub fn is_design(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("sv") || extension.eq_ignore_ascii_case("v")
}

/// Runs the program in `$YOSYS`, or else `yosys`.
pub fn read(files: &[PathBuf], options: &Options) -> anyhow::Result<Design> {
    options.check()?;
    let folder = Scratch::new().context("cannot make a temporary folder")?;
    let invocation = Invocation::new(files, options, folder.path())?;
    let yosys = folder.run(&mut invocation.command(), |_| None::<Infallible>);
    let yosys = yosys.context("cannot run Yosys")?;
    let log = Log::split(&invocation.as_given(&(yosys.stdout + &yosys.stderr)));
    // Only now are the included files known.
    let mut sources = Vec::from_iter(log.files().into_iter().map(PathBuf::from));
    sources.retain(|file| file.is_file());
    sources.iter().try_for_each(|file| check_source(file))?;
    let netlist = || fs::read(&invocation.netlist).context("Yosys wrote no netlist");
    let design = Design::read(&log, yosys.status?, netlist, |text| {
        invocation.as_given(text)
    })?;
    Ok(Design { sources, ..design })
}
