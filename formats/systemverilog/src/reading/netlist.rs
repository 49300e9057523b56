//! The flat netlist that Yosys's `write_json` gives.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use anyhow::{Context, bail};
use serde::Deserialize;
use vouch_source::printable;

use super::names::Name;

#[derive(Deserialize)]
struct File {
    /// Like `Yosys 0.23 (git sha1 7ce5011c24b)`.
    #[serde(default)]
    creator: String,
    modules: BTreeMap<String, Netlist>,
}

#[derive(Deserialize)]
pub struct Netlist {
    /// Of the Yosys that wrote it, major and minor.
    #[serde(skip)]
    pub version: (u32, u32),
    attributes: Attributes,
    ports: BTreeMap<String, Port>,
    pub cells: BTreeMap<String, Cell>,
    #[serde(rename = "netnames")]
    pub wires: BTreeMap<String, Wire>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
pub enum Bit {
    /// Nets are numbered from 2, in the order of the ports.
    Net(usize),
    /// `0`, `1`, `x` or `z`.
    Constant(char),
}

#[derive(Deserialize)]
struct Port {
    direction: String,
}

#[derive(Deserialize)]
pub struct Wire {
    /// The least significant comes first.
    pub bits: Vec<Bit>,
    #[serde(default)]
    offset: i32,
    #[serde(default)]
    upto: u8,
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    parameters: BTreeMap<String, String>,
    pub attributes: Attributes,
    connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub struct Attributes {
    top: Option<String>,
    src: Option<String>,
    /// The most significant bit comes first.
    init: Option<String>,
    /// Set by our script on the wire that a register was declared as.
    pub vouch_register: Option<String>,
    /// Set by our script on a register that only delays a formal statement.
    pub vouch_sample: Option<String>,
    /// Set by our script on a formal statement that is outside every `if` and `case` of its block.
    pub vouch_unconditional: Option<String>,
}

/// A place in a source file. It displays as `file:line`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Netlist {
    /// Reads the top module, passing the sources of its cells through `as_given`.
    pub fn parse(json: &[u8], as_given: impl Fn(&str) -> String) -> anyhow::Result<Netlist> {
        let file: File = serde_json::from_slice(json).context("cannot read Yosys's netlist")?;
        let mut modules = file.modules.into_values();
        let top = modules.find(|module| module.attributes.top.is_some());
        let mut top = top.context("the files hold no module")?;
        for source in (top.cells.values_mut()).filter_map(|cell| cell.attributes.src.as_mut()) {
            *source = as_given(&repair_utf8(source));
        }
        let numbers = file
            .creator
            .split(|character: char| !character.is_ascii_digit());
        let mut numbers = numbers.filter_map(|digits| digits.parse().ok());
        top.version = numbers.next().zip(numbers.next()).unwrap_or_default();
        top.check_nets()?;
        Ok(top)
    }

    /// More than the number of any net, since every net is a bit of some wire.
    pub fn net_count(&self) -> usize {
        2 + self
            .wires
            .values()
            .map(|wire| wire.bits.len())
            .sum::<usize>()
    }

    fn check_nets(&self) -> anyhow::Result<()> {
        let of_wires = self.wires.values().map(|wire| &wire.bits);
        let of_cells = (self.cells.values()).flat_map(|cell| cell.connections.values());
        let nets = of_wires.chain(of_cells).flatten();
        match nets.filter_map(|bit| bit.net()).max() {
            Some(net) if net >= self.net_count() => {
                bail!("cannot read Yosys's netlist: it has too few wires for a net {net}")
            }
            _ => Ok(()),
        }
    }

    /// The bits of the inputs, or else of the other ports.
    pub fn port_bits(&self, inputs: bool) -> Vec<(Name, Bit)> {
        let mut ports: Vec<_> = (self.ports.iter())
            .filter(|(_, port)| (port.direction == "input") == inputs)
            .filter_map(|(name, _)| self.wires.get_key_value(name))
            .collect();
        ports.sort_by_key(|(_, wire)| wire.bits.first());
        let bits = ports.into_iter().flat_map(|(name, wire)| {
            let named = move |(index, &bit)| (Name::of(name, wire, index), bit);
            wire.bits.iter().enumerate().map(named)
        });
        bits.collect()
    }

    /// The value in step 0 of each net that has one.
    pub fn initial_values(&self) -> HashMap<usize, bool> {
        let pairs = self.wires.values().flat_map(|wire| {
            let digits = wire.attributes.init.as_deref().unwrap_or_default();
            wire.bits.iter().zip(digits.chars().rev())
        });
        let known = pairs.filter_map(|(bit, digit)| Some((bit.net()?, digit.to_digit(2)? == 1)));
        known.collect()
    }
}

impl Bit {
    pub fn net(self) -> Option<usize> {
        match self {
            Bit::Net(net) => Some(net),
            Bit::Constant(_) => None,
        }
    }
}

impl Wire {
    /// The index that the design has for one of `bits`; none for a scalar.
    pub fn index(&self, bit: usize) -> Option<i64> {
        let is_vector = self.bits.len() > 1 || self.offset != 0;
        let steps = if self.upto == 0 {
            bit
        } else {
            self.bits.len() - 1 - bit
        };
        is_vector.then_some(i64::from(self.offset) + steps as i64)
    }
}

impl Cell {
    /// What a port is connected to; nothing if the cell has no such port.
    pub fn port(&self, name: &str) -> &[Bit] {
        self.connections.get(name).map_or(&[], Vec::as_slice)
    }

    /// A parameter's text, or its bits with the most significant first.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    /// For a formal statement: `assert`, `assume`, `cover`, `live` or `fair`.
    pub fn flavour(&self) -> Option<&str> {
        match self.kind.as_str() {
            "$check" => Some(self.parameter("FLAVOR")),
            kind @ ("$assert" | "$assume" | "$cover" | "$live" | "$fair") => Some(&kind[1..]),
            _ => None,
        }
    }

    /// Where its source starts and ends, from text like `fifo.sv:3.5-4.20`.
    pub fn span(&self) -> Option<(Position, Position)> {
        let (file, range) = self.attributes.src.as_ref()?.rsplit_once(':')?;
        let position = |text: &str| {
            let (line, column) = text.split_once('.')?;
            Some(Position::new(
                file,
                line.parse().ok()?,
                column.parse().ok()?,
            ))
        };
        let (start, end) = range.split_once('-')?;
        Some((position(start)?, position(end)?))
    }

    /// ` at file:line` if that is known, for a message.
    pub fn at(&self) -> String {
        let known = self.span().filter(|(start, _)| start.line > 0);
        known.map_or(String::new(), |(start, _)| format!(" at {start}"))
    }
}

impl Position {
    pub fn new(file: &str, line: usize, column: usize) -> Position {
        let file = file.to_owned();
        Position { file, line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file), self.line)
    }
}

/// Yosys writes the byte C3 as `\uFFFFFFC3`.
fn repair_utf8(text: &str) -> String {
    let mut parts = text.split("\u{ffff}FF");
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
