//! From SystemVerilog to AIGER, through Yosys.
//!
//! Yosys elaborates the design into a netlist in which every assertion is still a cell of its own,
//! with its name and source. The circuit is built from that here, so no property is matched to its
//! name by position.

mod arguments;
mod graph;
mod invocation;
mod log;
mod logic;
mod names;
mod netlist;
mod properties;
mod statements;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, bail};
use tempfile::TempDir;
use vouch_formats::{Circuit, printable};

pub use self::arguments::RtlArguments;
use self::graph::Root;
use self::invocation::Invocation;
use self::log::Log;
use self::logic::Logic;
use self::netlist::Netlist;
use self::statements::Statements;

const LOG: &str = "yosys.log";

/// A design as one binary AIGER file, which names its signals and properties and their sources.
pub struct Design {
    pub aiger: Vec<u8>,
    pub warnings: Vec<String>,
}

/// A run of Yosys, with the folder that holds its files.
pub struct Elaboration {
    invocation: Invocation,
    log: File,
    folder: TempDir,
}

pub fn is_rtl(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| extension == "sv" || extension == "v")
}

/// For the subcommands that have no report: the warnings go straight to standard error.
pub fn elaborate(files: &[PathBuf], arguments: &RtlArguments) -> anyhow::Result<Design> {
    let elaboration = prepare(files, arguments)?;
    let status = elaboration.command().status().context("cannot run Yosys")?;
    let mut design = elaboration.finish(status)?;
    for warning in design.warnings.drain(..) {
        eprintln!("warning: {warning}");
    }
    Ok(design)
}

pub fn prepare(files: &[PathBuf], arguments: &RtlArguments) -> anyhow::Result<Elaboration> {
    let folder = TempDir::with_prefix("vouch-").context("cannot make a temporary folder")?;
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
        command.stdin(Stdio::null()).stdout(log()).stderr(log());
        command
    }

    pub fn finish(self, status: ExitStatus) -> anyhow::Result<Design> {
        let log = fs::read(self.folder.path().join(LOG))?;
        let log = Log::split(&self.invocation.as_given(&String::from_utf8_lossy(&log)));
        let statements = Statements::scan(&log.code)?;
        log.check(status)?;
        let netlist = fs::read(&self.invocation.netlist).context("Yosys wrote no netlist")?;
        let netlist = Netlist::parse(&netlist, |text| self.invocation.as_given(text))?;

        let mut warnings = log.warnings();
        let left_out = statements.missing_from(&netlist, &log.used_modules());
        warnings.extend(left_out.iter().map(|statement| {
            format!(
                "{}: this `{}` is in a branch that is never taken, so it is left out",
                statement.position, statement.keyword
            )
        }));
        let mut aiger = Vec::new();
        build(&netlist, &statements, &mut warnings)?.write_binary(&mut aiger)?;
        let warnings = warnings.iter().map(|warning| printable(warning)).collect();
        Ok(Design { aiger, warnings })
    }
}

fn build(
    netlist: &Netlist,
    statements: &Statements,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Circuit> {
    let mut logic = Logic::new(netlist)?;
    let clock = logic.clock()?;
    let mut roots = properties::lower(netlist, statements, clock.as_ref(), &mut logic)?;
    if let Some(clock) = &clock
        && logic.graph.cone(&roots)[clock.edge.var()]
    {
        bail!(
            "the clock {} is also used as data, but a step is a whole cycle of it",
            clock.name
        );
    }
    // In a file with no property, AIGER's outputs would stand for bad states.
    if roots.iter().any(Root::is_property) {
        roots.extend(logic.outputs()?);
    } else {
        warnings.push("the design has no assertion or cover, so its outputs are left out".into());
    }
    warnings.extend(
        logic
            .undriven(&roots)
            .into_iter()
            .map(|wire| format!("nothing drives {wire}, so it takes any value in each step")),
    );
    Ok(logic
        .graph
        .into_circuit(&roots, clock.map(|clock| clock.edge)))
}
