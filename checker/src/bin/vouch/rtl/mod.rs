//! From SystemVerilog to AIGER, through Yosys.
//!
//! Yosys elaborates the design into a netlist in which every assertion is still a cell of its own,
//! with its name and source. The circuit is built from that here, so no property is matched to its
//! name by position.

mod arguments;
mod invocation;
mod reading;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::Context;
use vouch_system::Scratch;

pub use self::arguments::RtlArguments;
use self::invocation::{Invocation, check_source};
use self::reading::{Design, Log};

const LOG: &str = "yosys.log";

/// A run of Yosys, with the folder that holds its files.
pub struct Elaboration {
    invocation: Invocation,
    log: File,
    folder: Scratch,
}

pub fn is_rtl(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("sv") || extension.eq_ignore_ascii_case("v")
}

/// For the subcommands that have no report: the warnings go straight to standard error.
pub fn elaborate(files: &[PathBuf], arguments: &RtlArguments) -> anyhow::Result<Design> {
    let elaboration = prepare(files, arguments)?;
    let status = elaboration.command().status().context("cannot run Yosys")?;
    let mut design = elaboration.finish(status)?;
    for warning in design.warnings.drain(..) {
        crate::exit::warn(&warning);
    }
    Ok(design)
}

pub fn prepare(files: &[PathBuf], arguments: &RtlArguments) -> anyhow::Result<Elaboration> {
    let folder = Scratch::new().context("cannot make a temporary folder")?;
    Ok(Elaboration {
        invocation: Invocation::new(files, arguments, folder.path())?,
        log: File::create(folder.path().join(LOG))?,
        folder,
    })
}

impl Elaboration {
    pub fn command(&self) -> Command {
        let log = || (self.log.try_clone()).map_or_else(|_| Stdio::null(), Stdio::from);
        let mut command = self.invocation.command();
        self.folder.adopt(&mut command);
        command.stdin(Stdio::null()).stdout(log()).stderr(log());
        command
    }

    pub fn finish(self, status: ExitStatus) -> anyhow::Result<Design> {
        let log = fs::read(self.folder.path().join(LOG))?;
        let log = Log::split(&self.invocation.as_given(&String::from_utf8_lossy(&log)));
        // Only now are the included files known.
        for file in log.files().into_iter().map(Path::new) {
            if file.is_file() {
                check_source(file)?;
            }
        }
        let netlist = || fs::read(&self.invocation.netlist).context("Yosys wrote no netlist");
        Design::read(&log, status, netlist, |text| self.invocation.as_given(text))
    }
}
