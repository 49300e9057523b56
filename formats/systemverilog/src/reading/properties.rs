//! Turns each formal cell into one entry of the circuit, with its name and source.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use vouch_circuits::{Lit, Section};
use vouch_source::printable;

use super::graph::{Graph, Root};
use super::logic::{Clock, Logic};
use super::names::{self, Name};
use super::netlist::{Cell, Netlist, Position};
use super::statements::Statements;

/// The properties and assumptions, in the order of their sources.
pub fn lower(
    netlist: &Netlist,
    statements: &Statements,
    clock: Option<&Clock>,
    logic: &mut Logic,
) -> anyhow::Result<Vec<Root>> {
    let mut found = Vec::new();
    for (id, cell) in &netlist.cells {
        if let Some(flavour) = cell.flavour() {
            let span = cell
                .span()
                .with_context(|| format!("Yosys gives no source for {id}"))?;
            let position = statements.locate(&span).clone();
            // Copies from a loop differ only in the number that ends their cell's name.
            let serial = id
                .rsplit('$')
                .next()
                .and_then(|digits| digits.parse::<u64>().ok());
            let name = name(id, flavour, &position);
            found.push(((position, name, serial), flavour, cell));
        }
    }
    found.sort_by(|left, right| left.0.cmp(&right.0));
    let mut names: Vec<String> = found
        .iter()
        .map(|((_, name, _), ..)| name.clone())
        .collect();
    names::number_copies(&mut names);

    let registers = netlist
        .cells
        .values()
        .filter(|cell| !cell.port("CLK").is_empty());
    let blocks: BTreeSet<_> = registers.filter_map(Cell::span).collect();
    let mut roots = Vec::new();
    for (((position, ..), flavour, cell), name) in found.into_iter().zip(names) {
        let (mut enabled, holds) = (enable(cell, logic)?, logic.signal(cell, "A")?);
        if cell.port("TRG").len() > 1 {
            enabled = outside_reset(cell, enabled, clock, &blocks, logic)
                .with_context(|| position.to_string())?;
        }
        let graph = &mut logic.graph;
        let (section, signal) = match flavour {
            "assert" => (Section::Bad, graph.and(enabled, !holds)),
            "cover" => (Section::Bad, graph.and(enabled, holds)),
            "assume" => (Section::Constraint, graph.or(!enabled, holds)),
            "live" => (
                Section::Justice,
                waits_forever(graph, &name, enabled, holds),
            ),
            "fair" => (Section::Fairness, !waits(graph, &name, enabled, holds)),
            _ => bail!("{position}: a statement of the kind \"{flavour}\" is not modelled"),
        };
        roots.push(Root {
            section,
            signal,
            name,
            source: Some(position.to_string()),
            is_cover: flavour == "cover",
        });
    }
    Ok(roots)
}

/// The label with its instance path, or else like `core.assert@alu.sv:42`.
fn name(id: &str, flavour: &str, position: &Position) -> String {
    let Some((path, _)) = names::split_generated(id) else {
        return id.to_owned();
    };
    let keyword = match flavour {
        "live" => "assert",
        "fair" => "assume",
        other => other,
    };
    let file = Path::new(&position.file).file_name().unwrap_or_default();
    printable(&format!(
        "{path}{keyword}@{}:{}",
        file.display(),
        position.line
    ))
}

/// The steps in which the statement is executed.
fn enable(cell: &Cell, logic: &mut Logic) -> anyhow::Result<Lit> {
    let enabled = logic.signal(cell, "EN")?;
    let is_initial = cell.parameter("TRG_ENABLE").contains('1') && cell.port("TRG").is_empty();
    let when = if is_initial {
        logic.first_step()
    } else {
        Lit::TRUE
    };
    Ok(logic.graph.and(enabled, when))
}

/// In a block with an asynchronous reset, newer versions of Yosys give a statement's condition as
/// if the reset were off. That can be mended for the branch that runs when it is off, and only in
/// one of the `blocks` that have registers, since in others the condition may be intact.
fn outside_reset(
    cell: &Cell,
    enabled: Lit,
    clock: Option<&Clock>,
    blocks: &BTreeSet<(Position, Position)>,
    logic: &mut Logic,
) -> anyhow::Result<Lit> {
    let (clocks, resets): (Vec<Lit>, Vec<Lit>) = (logic.triggers(cell)?.into_iter())
        .partition(|&edge| clock.is_some_and(|clock| clock.edge == edge));
    let has_registers = cell
        .span()
        .is_some_and(|(_, end)| (blocks.iter()).any(|(first, last)| *first <= end && end <= *last));
    let is_in_else = enabled != Lit::FALSE && cell.attributes.vouch_unconditional.is_none();
    ensure!(
        clocks.len() == 1 && has_registers && is_in_else,
        "this version of Yosys loses the reset condition of this statement; move it to a block \
         that waits for the clock alone"
    );
    Ok((resets.into_iter()).fold(enabled, |enabled, reset| logic.graph.and(enabled, !reset)))
}

/// Whether some `request` up to now has had no `response` since.
fn waits(graph: &mut Graph, name: &str, request: Lit, response: Lit) -> Lit {
    let waited = graph.latch(Some(Name::scalar(format!("{name}$waiting"))), Some(false));
    let is_due = graph.or(waited, request);
    let waits = graph.and(is_due, !response);
    graph.set_next(waited, waits);
    waits
}

/// A signal that can hold infinitely often exactly if some `request` is never followed by a
/// `response`. A free input picks that request, and a response spoils the run for good.
fn waits_forever(graph: &mut Graph, name: &str, request: Lit, response: Lit) -> Lit {
    let pick = graph.free(Some(Name::scalar(format!("{name}$pick"))));
    let [picked, served] = ["picked", "served"]
        .map(|part| graph.latch(Some(Name::scalar(format!("{name}${part}"))), Some(false)));
    let picks = graph.and(pick, request);
    let is_picked = graph.or(picked, picks);
    let serves = graph.and(is_picked, response);
    let is_served = graph.or(served, serves);
    graph.set_next(picked, is_picked);
    graph.set_next(served, is_served);
    graph.and(is_picked, !is_served)
}
