//! The invariant of `pdr -d`: a PLA whose rows are the cubes that it excludes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Latch, Lit, Node};
use vouch_source::Error;
use vouch_source::text::{Lines, excerpt, number, words};

use super::{free_latches, numbered};
use crate::circuits::invariant::names::signals_by_name;
use crate::circuits::invariant::{Invariant, Lemmas};

#[derive(Default)]
struct Table<'a> {
    /// The `.ilb` line, split at spaces.
    labels: Vec<String>,
    columns: usize,
    /// Each cube with its line.
    rows: Vec<(usize, &'a [u8])>,
}

/// The ways to read it, likeliest first, and whether there may be others.
pub fn parse_invariant(bytes: &[u8], model: &Circuit) -> Result<(Vec<Lemmas>, bool), Error> {
    let table = read_table(bytes)?;
    let mut numberings = vec![(0..model.latches.len()).collect()];
    if !model.constraints.is_empty() {
        numberings.insert(0, observed_latches(model));
    }
    let mut readings: Vec<Lemmas> = numberings
        .iter()
        .filter_map(|kept| reading(&table, model, kept))
        .collect();
    readings.dedup();
    let ambiguous =
        readings.is_empty() || !model.constraints.is_empty() || !free_latches(model).is_empty();
    Ok((readings, ambiguous))
}

fn read_table(bytes: &[u8]) -> Result<Table<'_>, Error> {
    let mut table = Table::default();
    let mut lines = Lines::new(bytes);
    while let Some(line) = lines.next_filled() {
        match words(line).collect::<Vec<_>>()[..] {
            [b".e" | b".end"] => return Ok(table),
            [b".i", count] if table.rows.is_empty() && number(count).is_some() => {
                table.columns = number(count).unwrap_or_default() as usize;
            }
            [b".ilb", ref labels @ ..] => {
                table.labels = labels
                    .iter()
                    .map(|label| String::from_utf8_lossy(label).into_owned())
                    .collect();
            }
            [[b'#', ..] | b".o" | b".p" | b".ob" | b".type", ..] => {}
            [cube, b"1"]
                if cube.len() == table.columns && cube.iter().all(|byte| b"01-".contains(byte)) =>
            {
                table.rows.push((lines.number, cube));
            }
            _ => {
                let (columns, found) = (table.columns, excerpt(line));
                return Err(lines.error(format!(
                    "expected {columns} of 0, 1 and -, then \" 1\"; found {found}"
                )));
            }
        }
    }
    Err(lines.error_at_end("the invariant is cut short: its closing \".e\" is missing"))
}

/// The latches that `fold` keeps: those that a property or a constraint depends on.
fn observed_latches(model: &Circuit) -> Vec<usize> {
    let mut seen = vec![false; model.var_count()];
    let mut pending = [&model.outputs[..], &model.bads, &model.constraints].concat();
    while let Some(lit) = pending.pop() {
        if !std::mem::replace(&mut seen[lit.var()], true) {
            match model.node(lit.var()) {
                Node::And(left, right) => pending.extend([left, right]),
                Node::Latch(index) => pending.push(model.latches[index].next),
                Node::False | Node::Input(_) => {}
            }
        }
    }
    (0..model.latches.len())
        .filter(|&index| seen[model.latch_lit(index).var()])
        .collect()
}

/// The invariant, if ABC's latches are the model's `kept`, then those that `undc` and `fold` add.
fn reading(table: &Table, model: &Circuit, kept: &[usize]) -> Option<Lemmas> {
    let mut invariant = Invariant::default();
    let started = Lit::positive(model.var_count());
    // What ABC's copy of each latch holds. After `undc`, a free latch holds 0 until `started`.
    let mut stored: Vec<Lit> = (0..model.latches.len())
        .map(|index| model.latch_lit(index) ^ (model.latches[index].reset == Lit::TRUE))
        .collect();
    let free = free_latches(model);
    for (gate, &index) in free.iter().enumerate() {
        invariant.gates.push([stored[index], started]);
        stored[index] = Lit::positive(started.var() + 1 + gate);
    }
    let mut by_number: Vec<Lit> = kept.iter().map(|&index| stored[index]).collect();
    if !free.is_empty() {
        invariant.latches.push(Latch {
            next: Lit::TRUE,
            reset: Lit::FALSE,
        });
    }
    if free.iter().any(|index| kept.binary_search(index).is_ok()) {
        by_number.push(started);
    }
    // `fold`'s latch says that a constraint was broken, which our runs never do.
    by_number.extend(model.constraints.first().map(|_| Lit::FALSE));

    let latch_of = |(name, lit): (_, Option<Lit>)| match model.node(lit?.var()) {
        Node::Latch(index) => Some((name, stored[index])),
        _ => None,
    };
    let by_name: FxHashMap<&str, Lit> = signals_by_name(model)
        .into_iter()
        .filter_map(latch_of)
        .collect();
    let word_counts: BTreeSet<usize> = by_name.keys().map(|name| name.split(' ').count()).collect();
    // `zero` names an inverted latch after the last of its three objects. They follow the constant,
    // the inputs and the outputs.
    let outputs = model.outputs.len() + model.bads.len() + model.constraints.len();
    let inverted = |label: &str| {
        let object = numbered(label.strip_suffix("_inv")?, "n")?;
        let index = object.checked_sub(model.inputs + free.len() + outputs + 3)? / 3;
        stored.get(index).copied().filter(|lit| lit.is_negated())
    };
    let mut columns = Vec::new();
    let mut labels = &table.labels[..];
    while let Some(label) = labels.first() {
        // A name may hold spaces, so take the longest run of words that is one.
        let named = |&length| Some((length, *by_name.get(labels[..length].join(" ").as_str())?));
        let made_up = || match numbered(label, "lo") {
            Some(index) => by_number.get(index).copied(),
            None if label.ends_with("_lo") && !free.is_empty() => Some(started),
            None => inverted(label),
        };
        let (length, lit) = (word_counts.range(..=labels.len()))
            .rev()
            .find_map(named)
            .or_else(|| Some((1, made_up()?)))?;
        columns.push(lit);
        labels = &labels[length..];
    }
    if columns.len() != table.columns && !table.rows.is_empty() {
        return None;
    }
    for (_, cube) in &table.rows {
        let fixed = cube
            .iter()
            .zip(&columns)
            .filter(|&(&value, _)| value != b'-');
        invariant
            .clauses
            .push(fixed.map(|(&value, &lit)| lit ^ (value == b'1')).collect());
    }
    Some(Lemmas {
        invariant,
        lines: table.rows.iter().map(|&(line, _)| line).collect(),
    })
}
