//! From Yosys's log and netlist to a circuit. Nothing here touches a file or a process.

mod graph;
mod log;
mod logic;
mod misreadings;
mod names;
mod netlist;
mod outline;
mod properties;
mod statements;
mod tokens;

use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::bail;
use vouch_circuits::Circuit;
use vouch_source::printable;

use self::graph::Root;
pub use self::log::Log;
use self::logic::Logic;
use self::netlist::Netlist;
use self::outline::Outline;
use self::statements::Statements;

/// A design as one binary AIGER file, which names its signals and properties and their sources.
pub struct Design {
    pub aiger: Vec<u8>,
    pub warnings: Vec<String>,
    /// The files that were read, included ones too.
    pub sources: Vec<PathBuf>,
}

impl Design {
    /// `as_given` turns the names that Yosys has for the sources into the user's.
    pub fn read(
        log: &Log,
        status: ExitStatus,
        netlist: impl FnOnce() -> anyhow::Result<Vec<u8>>,
        as_given: impl Fn(&str) -> String,
    ) -> anyhow::Result<Design> {
        let mut tokens = tokens::split(&log.code)?;
        let statements = Statements::among(&tokens);
        log.check(status)?;
        let netlist = Netlist::parse(&netlist()?, as_given)?;

        let modules = log.used_modules();
        tokens.retain(|token| !token.is_translated_off);
        let mut warnings = log.warnings();
        warnings.extend(misreadings::check(
            &Outline::new(&tokens, &modules),
            netlist.version,
        )?);
        let left_out = statements.missing_from(&netlist, &modules);
        warnings.extend(left_out.iter().map(|statement| statement.why_left_out()));
        let mut aiger = Vec::new();
        build(&netlist, &statements, &mut warnings)?.write_binary(&mut aiger)?;
        let warnings = warnings.iter().map(|warning| printable(warning)).collect();
        Ok(Design {
            aiger,
            warnings,
            sources: Vec::new(),
        })
    }
}

/// Whether a character can be part of a plain identifier.
pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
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
