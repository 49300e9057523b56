//! A circuit's named signals, and the buses that their names form.

use std::collections::{HashMap, HashSet};

use vouch_circuits::{Circuit, Lit, Section};

/// The sections that only read the circuit.
pub const ROOTS: [Section; 5] = [
    Section::Output,
    Section::Bad,
    Section::Constraint,
    Section::Justice,
    Section::Fairness,
];

/// An entry of a section. A justice property gives one for each of its literals.
#[derive(Clone, Copy)]
pub struct Signal<'a> {
    pub section: Section,
    pub index: usize,
    pub lit: Lit,
    pub name: Option<&'a str>,
}

/// The signals `count[0]` to `count[3]`, or one that stands alone.
pub struct Bus<'a> {
    pub name: String,
    /// The highest and the lowest subscript.
    pub range: Option<(i64, i64)>,
    /// The most significant comes first.
    pub bits: Vec<Signal<'a>>,
}

/// `I0`, `L0` and `O0` by convention; otherwise as `--property` has it.
pub fn position(section: Section, index: usize) -> String {
    let letter = match section {
        Section::Input | Section::Latch | Section::Output => section.letter().to_ascii_uppercase(),
        _ => section.letter(),
    };
    format!("{letter}{index}")
}

pub fn of(circuit: &Circuit, section: Section) -> Vec<Signal<'_>> {
    let numbered = |lits: &[Lit]| lits.iter().copied().enumerate().collect();
    let entries: Vec<(usize, Lit)> = match section {
        Section::Input => (0..circuit.inputs)
            .map(|index| (index, circuit.input_lit(index)))
            .collect(),
        Section::Latch => (0..circuit.latches.len())
            .map(|index| (index, circuit.latch_lit(index)))
            .collect(),
        Section::Output => numbered(&circuit.outputs),
        Section::Bad => numbered(&circuit.bads),
        Section::Constraint => numbered(&circuit.constraints),
        Section::Fairness => numbered(&circuit.fairness),
        Section::Justice => (circuit.justice.iter().enumerate())
            .flat_map(|(index, lits)| lits.iter().map(move |&lit| (index, lit)))
            .collect(),
    };
    let signal = |(index, lit)| Signal {
        section,
        index,
        lit,
        name: circuit.name(section, index),
    };
    entries.into_iter().map(signal).collect()
}

/// A section's signals. Those named alike form a bus if their subscripts have no gap or repeat.
pub fn buses(circuit: &Circuit, section: Section) -> Vec<Bus<'_>> {
    let is_data = matches!(section, Section::Input | Section::Latch | Section::Output);
    let mut groups: Vec<Vec<(Option<i64>, Signal)>> = Vec::new();
    let mut by_stem = HashMap::new();
    for signal in of(circuit, section) {
        let split = signal.name.filter(|_| is_data).and_then(split_subscript);
        let group = split.map_or(groups.len(), |(stem, _)| {
            *by_stem.entry(stem).or_insert(groups.len())
        });
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push((split.map(|(_, subscript)| subscript), signal));
    }
    let mut buses = Vec::new();
    for mut group in groups {
        group.sort_by_key(|&(subscript, _)| std::cmp::Reverse(subscript));
        let is_dense = group
            .windows(2)
            .all(|pair| pair[0].0 == pair[1].0.map(|low| low + 1));
        let top = group[0].1.name.and_then(split_subscript);
        let bits = group.iter().map(|&(_, signal)| signal);
        match top.filter(|_| is_dense && group.len() > 1) {
            Some((stem, high)) => buses.push(Bus {
                name: stem.to_owned(),
                range: Some((high, high + 1 - group.len() as i64)),
                bits: bits.collect(),
            }),
            None => buses.extend(bits.rev().map(|signal| {
                Bus {
                    name: signal
                        .name
                        .map_or_else(|| position(section, signal.index), str::to_owned),
                    range: None,
                    bits: vec![signal],
                }
            })),
        }
    }
    buses
}

/// The name and value, such as `5'h13`, of each register that has one of these latches. The design's
/// own come before those that a front end made, such as for `$past`.
pub fn register_values(
    circuit: &Circuit,
    state: &[Option<bool>],
    latches: &[usize],
) -> Vec<(String, String)> {
    let wanted: HashSet<usize> = latches.iter().copied().collect();
    let mut registers = buses(circuit, Section::Latch);
    registers.retain(|bus| bus.bits.iter().any(|bit| wanted.contains(&bit.index)));
    registers.sort_by_key(|bus| bus.name.contains('$'));
    let number = |bits: &[Signal]| {
        let ones = bits
            .iter()
            .map(|bit| u8::from(state[bit.index] == Some(true)));
        ones.fold(0, |higher, bit| 2 * higher + bit)
    };
    let value = |bits: &[Signal]| {
        let digits = bits
            .rchunks(4)
            .rev()
            .map(|bits| format!("{:x}", number(bits)));
        match bits.len() {
            1 => digits.collect(),
            width => format!("{width}'h{}", String::from_iter(digits)),
        }
    };
    Vec::from_iter(
        registers
            .into_iter()
            .map(|bus| (bus.name, value(&bus.bits))),
    )
}

fn split_subscript(name: &str) -> Option<(&str, i64)> {
    let (stem, subscript) = name.strip_suffix(']')?.rsplit_once('[')?;
    let subscript: i32 = subscript.parse().ok()?;
    (!stem.is_empty()).then_some((stem, subscript.into()))
}
