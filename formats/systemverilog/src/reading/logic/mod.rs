//! Turns the netlist's gates and registers into a graph. A step is one cycle of the one clock.

mod cells;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, bail, ensure};
use vouch_circuits::{Lit, Section};
use vouch_source::printable;

use super::graph::{Graph, Root};
use super::names::{self, Name};
use super::netlist::{Bit, Cell, Netlist};

/// A literal over nets rather than the graph's variables. Net 0 is the constant.
type Net = Lit;

#[derive(Clone, Copy)]
enum Driver {
    Nothing,
    /// Select, then, otherwise. Every gate is one of these.
    Mux([Net; 3]),
    /// A multiplexer whose operands are being built.
    Open([Net; 3]),
    Built(Lit),
}

pub struct Clock {
    /// The port, negated if its falling edge counts.
    pub edge: Lit,
    pub name: String,
}

pub struct Logic<'a> {
    pub graph: Graph,
    netlist: &'a Netlist,
    drivers: Vec<Driver>,
    names: HashMap<usize, Name>,
    initial: HashMap<usize, bool>,
    /// Each latch, with the net of its next value.
    latches: Vec<(Lit, Net)>,
    /// Each clocked cell, with the net whose rising edge it waits for.
    clocked: Vec<(Net, &'a Cell)>,
    undriven: Vec<(Lit, String)>,
    first_step: Option<Lit>,
}

impl<'a> Logic<'a> {
    pub fn new(netlist: &'a Netlist) -> anyhow::Result<Logic<'a>> {
        let mut logic = Logic {
            graph: Graph::new(),
            netlist,
            drivers: vec![Driver::Nothing; netlist.net_count()],
            names: names::of_nets(netlist),
            initial: netlist.initial_values(),
            latches: Vec::new(),
            clocked: Vec::new(),
            undriven: Vec::new(),
            first_step: None,
        };
        logic.drivers[0] = Driver::Built(Lit::FALSE);
        for (name, bit) in netlist.port_bits(true) {
            let port = logic.graph.port(name);
            logic.drive(bit, Driver::Built(port))?;
        }
        for cell in netlist.cells.values() {
            logic.add_cell(cell)?;
        }
        for (latch, next) in std::mem::take(&mut logic.latches) {
            let next = logic.build(next)?;
            logic.graph.set_next(latch, next);
        }
        Ok(logic)
    }

    /// The signal at a cell's one-bit port.
    pub fn signal(&mut self, cell: &Cell, port: &str) -> anyhow::Result<Lit> {
        let net = self.input(cell, port, 0)?;
        self.build(net)
    }

    /// The signals whose rising edges a formal statement's block waits for.
    pub fn triggers(&mut self, cell: &Cell) -> anyhow::Result<Vec<Lit>> {
        let trigger = |(bit, polarity): (usize, u8)| {
            let net = self.input(cell, "TRG", bit)? ^ (polarity == b'0');
            self.build(net)
        };
        let polarities = cell.parameter("TRG_POLARITY").bytes().rev();
        polarities
            .take(cell.port("TRG").len())
            .enumerate()
            .map(trigger)
            .collect()
    }

    /// The signal that is 1 in step 0 only.
    pub fn first_step(&mut self) -> Lit {
        *self.first_step.get_or_insert_with(|| {
            let latch = self
                .graph
                .latch(Some(Name::scalar("$initstate")), Some(true));
            self.graph.set_next(latch, Lit::FALSE);
            latch
        })
    }

    pub fn outputs(&mut self) -> anyhow::Result<Vec<Root>> {
        let bits = self.netlist.port_bits(false);
        let output = |(name, bit): (Name, Bit)| {
            let net = self.net(bit);
            Ok(Root {
                section: Section::Output,
                signal: self.build(net)?,
                name: name.to_string(),
                source: None,
                is_cover: false,
            })
        };
        bits.into_iter().map(output).collect()
    }

    /// The wires that are read but not driven.
    pub fn undriven(&self, roots: &[Root]) -> BTreeSet<String> {
        let is_read = self.graph.cone(roots);
        let read = self
            .undriven
            .iter()
            .filter(|(signal, _)| is_read[signal.var()]);
        read.map(|(_, wire)| wire.clone()).collect()
    }

    /// Fails unless everything waits for the same edge of the same input.
    pub fn clock(&mut self) -> anyhow::Result<Option<Clock>> {
        let mut first: Option<(Clock, String)> = None;
        for (net, cell) in std::mem::take(&mut self.clocked) {
            let edge = self.build(net)?;
            if first.as_ref().is_some_and(|(clock, _)| clock.edge == edge) {
                continue;
            }
            let name = self.graph.port_name(edge).with_context(|| {
                format!(
                    "the clock{} is not an input of the top module; gated, divided and constant \
                     clocks are not modelled, so use an enable",
                    cell.at()
                )
            })?;
            let name = printable(&name.to_string());
            let direction = if edge.is_negated() {
                "negedge"
            } else {
                "posedge"
            };
            let event = format!("{direction} {name}{}", cell.at());
            if let Some((_, other)) = &first {
                bail!("only one clock edge is modelled, but the design has {other} and {event}");
            }
            first = Some((Clock { edge, name }, event));
        }
        Ok(first.map(|(clock, _)| clock))
    }

    fn name(&self, bit: Bit) -> Option<Name> {
        self.names.get(&bit.net()?).cloned()
    }

    fn new_net(&mut self, driver: Driver) -> Net {
        self.drivers.push(driver);
        Lit::positive(self.drivers.len() - 1)
    }

    fn net(&mut self, bit: Bit) -> Net {
        match bit {
            Bit::Net(net) => Lit::positive(net),
            Bit::Constant('0') => Lit::FALSE,
            Bit::Constant('1') => Lit::TRUE,
            Bit::Constant(_) => self.new_net(Driver::Nothing),
        }
    }

    fn input(&mut self, cell: &Cell, port: &str, bit: usize) -> anyhow::Result<Net> {
        let connected = cell.port(port).get(bit);
        let missing = || format!("Yosys's cell {} has no port {port}", cell.kind);
        Ok(self.net(*connected.with_context(missing)?))
    }

    fn drive(&mut self, bit: Bit, driver: Driver) -> anyhow::Result<()> {
        let net = bit.net().unwrap_or(0);
        ensure!(
            matches!(self.drivers[net], Driver::Nothing),
            "{} has more than one driver",
            self.describe(&[net])
        );
        self.drivers[net] = driver;
        Ok(())
    }

    fn build(&mut self, root: Net) -> anyhow::Result<Lit> {
        let mut path = vec![root.var()];
        loop {
            if let Some(signal) = self.built(root) {
                return Ok(signal);
            }
            let net = path[path.len() - 1];
            let signal = match self.drivers[net] {
                Driver::Built(signal) => signal,
                Driver::Nothing => {
                    let name = self.name(Bit::Net(net));
                    let signal = self.graph.free(name.clone());
                    self.undriven.extend(name.map(|name| (signal, name.wire)));
                    signal
                }
                Driver::Mux(operands) | Driver::Open(operands) => {
                    self.drivers[net] = Driver::Open(operands);
                    let signals = operands.map(|operand| self.built(operand).ok_or(operand.var()));
                    match signals {
                        [Ok(select), Ok(then), Ok(otherwise)] => {
                            self.graph.mux(select, then, otherwise)
                        }
                        [Err(operand), ..] | [_, Err(operand), _] | [.., Err(operand)] => {
                            if matches!(self.drivers[operand], Driver::Open(_)) {
                                let start = path.iter().position(|&net| net == operand);
                                let cycle = &path[start.unwrap_or(0)..];
                                bail!("a combinational loop runs through {}", self.describe(cycle));
                            }
                            path.push(operand);
                            continue;
                        }
                    }
                }
            };
            self.drivers[net] = Driver::Built(signal);
            path.pop();
        }
    }

    fn built(&self, net: Net) -> Option<Lit> {
        match self.drivers[net.var()] {
            Driver::Built(signal) => Some(signal ^ net.is_negated()),
            _ => None,
        }
    }

    /// The first name among some nets, for a message.
    fn describe(&self, nets: &[usize]) -> String {
        let name = nets.iter().find_map(|net| self.names.get(net));
        name.map_or("a wire".to_owned(), |name| printable(&name.to_string()))
    }
}
