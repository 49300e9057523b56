//! A run as a table, with a row for each step and buses in binary.

use std::io::{self, Write};

use anyhow::bail;
use vouch_circuits::{Annotations, Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_source::printable;

use super::signals::{self, Bus};
use super::simulation;

pub struct Table<'a> {
    circuit: &'a Circuit,
    /// Each with the word above its name.
    columns: Vec<(&'static str, Bus<'a>)>,
}

impl<'a> Table<'a> {
    /// Every signal but the clock, or only those with these `names`.
    pub fn new(circuit: &'a Circuit, names: &[String]) -> anyhow::Result<Table<'a>> {
        let clock = Annotations::of(circuit)
            .clock
            .map(|clock| circuit.input_lit(clock.input));
        let mut columns = Vec::new();
        for (kind, section) in [
            ("input", Section::Input),
            ("latch", Section::Latch),
            ("next", Section::Latch),
            ("output", Section::Output),
            ("bad", Section::Bad),
            ("constraint", Section::Constraint),
            ("justice", Section::Justice),
            ("fairness", Section::Fairness),
        ] {
            for mut bus in signals::buses(circuit, section) {
                if kind == "next" {
                    (bus.bits.iter_mut()).for_each(|bit| bit.lit = circuit.latches[bit.index].next);
                }
                if kind != "input" || bus.bits.iter().any(|bit| Some(bit.lit) != clock) {
                    columns.push((kind, bus));
                }
            }
        }
        let is_unknown = |name: &&String| columns.iter().all(|(_, bus)| bus.name != **name);
        if let Some(name) = names.iter().find(is_unknown) {
            bail!("--show: the table has no column \"{}\"", printable(name));
        }
        columns.retain(|(_, bus)| names.is_empty() || names.contains(&bus.name));
        Ok(Table { circuit, columns })
    }

    pub fn write(&self, trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
        let (mut kinds, mut names) = (vec![String::new()], vec!["time".to_owned()]);
        let mut widths = vec![names[0].len().max(trace.inputs.len().to_string().len())];
        for (kind, bus) in &self.columns {
            let name = printable(&bus.name);
            widths.push(name.chars().count().max(kind.len()).max(bus.bits.len()));
            kinds.push((*kind).to_owned());
            names.push(name);
        }
        write_row(out, kinds, &widths)?;
        write_row(out, names, &widths)?;
        simulation::each_step(self.circuit, trace, |step| {
            let value =
                |(_, bus): &(_, Bus)| bus.bits.iter().map(|bit| step.digit(trace, bit)).collect();
            let cells = [step.time.to_string()]
                .into_iter()
                .chain(self.columns.iter().map(value));
            write_row(out, cells, &widths)
        })?;
        match simulation::loop_start(self.circuit, trace) {
            Some(start) => writeln!(out, "the run repeats from step {start}"),
            None => Ok(()),
        }
    }
}

fn write_row(
    out: &mut dyn Write,
    cells: impl IntoIterator<Item = String>,
    widths: &[usize],
) -> io::Result<()> {
    let mut row = String::new();
    for (cell, width) in cells.into_iter().zip(widths) {
        row.push_str(&cell);
        row.push_str(&" ".repeat(width + 2 - cell.chars().count()));
    }
    writeln!(out, "{}", row.trim_end())
}
