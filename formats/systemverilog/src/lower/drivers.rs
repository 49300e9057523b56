//! Defines each signal's wire by what drives it (6.5).
//!
//! A signal is cut into *segments*, all of whose bits have the same drivers and conditions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use vouch_words::{Operand, Sort};

use super::initial::Initial;
use super::nets::{self, Drive, Rivals};
use super::registers::Register;
use super::runs::Run;
use crate::execute::Layer;
use crate::graph::{Graph, Origin, Piece, Pieces, Signals, TRUE};
use crate::tree::{Direction, Net, Refusal, Role, SignalId, Storage, Tree, Trigger};

/// What is left to do once the combinational wires are defined.
#[derive(Default)]
pub struct Wiring {
    pub registers: Vec<Register>,
    /// The wire of each latch, with its definition.
    pub latches: Vec<(Operand, Operand)>,
    /// The leaves of the top module's inputs.
    pub ports: Vec<Operand>,
    pub rivals: Vec<Rivals>,
    /// The wires that combinational logic assigns with `<=`, and that so change after registers do.
    pub late: Vec<Operand>,
}

/// What one run assigns to a segment.
type Driver = BTreeMap<Layer, Piece>;

struct Segment {
    signal: SignalId,
    bits: Range<usize>,
    /// By the index of their runs.
    drivers: BTreeMap<usize, Driver>,
}

struct Wirer<'a> {
    tree: &'a Tree,
    signals: &'a Signals,
    graph: &'a mut Graph,
    runs: &'a [Run<'a>],
    initial: Initial,
    /// By run and signal, what a combinational process reads of the bits that it is yet to assign.
    stale: BTreeMap<(usize, SignalId), Pieces>,
    wiring: Wiring,
}

impl Wiring {
    pub fn new(
        tree: &Tree,
        signals: &Signals,
        graph: &mut Graph,
        runs: &[Run],
    ) -> Result<Wiring, Refusal> {
        let mut wirer = Wirer {
            initial: Initial::new(graph, runs),
            tree,
            signals,
            graph,
            runs,
            stale: BTreeMap::new(),
            wiring: Wiring::default(),
        };
        let mut outside = wirer.ports();
        let mut assigned = vec![Vec::new(); tree.signals.len()];
        for (index, run) in runs
            .iter()
            .enumerate()
            .filter(|(_, run)| !run.process.is_initial())
        {
            for (&(signal, layer), pieces) in &run.effects.store {
                assigned[signal].push((index, layer, &**pieces));
            }
        }
        for (signal, assigned) in assigned.iter().enumerate() {
            if signals.all[signal].is_memory {
                let memory = Register::memory(tree, signals, wirer.graph, runs, signal);
                wirer.wiring.registers.push(memory);
            } else if !signals.is_temporary(signal) {
                wirer.signal(signal, assigned, outside.remove(&signal))?;
            }
        }
        for (index, run) in runs.iter().enumerate() {
            for (&signal, &earlier) in &run.effects.earlier {
                let (own, wire) = (
                    wirer.stale.remove(&(index, signal)),
                    signals.all[signal].wire,
                );
                let others = |graph: &mut Graph, bits: Range<usize>| {
                    graph.slice(wire, bits.start, bits.len())
                };
                let value = own.unwrap_or_default().read(
                    wirer.graph,
                    0..tree.type_of(signal).width,
                    others,
                );
                wirer.graph.connect(earlier, value);
            }
        }
        Ok(wirer.wiring)
    }
}

impl Wirer<'_> {
    /// What drives each input of the top module.
    fn ports(&mut self) -> BTreeMap<SignalId, (Operand, Direction)> {
        let mut outside = BTreeMap::new();
        for port in &self.tree.ports {
            let is_plain = matches!(
                self.tree.signals[port.signal].role,
                None | Some(Role::AnySeq)
            );
            if port.direction != Direction::Out && is_plain {
                let sort = self.graph.sort(self.signals.all[port.signal].wire);
                let leaf = self
                    .graph
                    .leaf(sort, Origin::Port(self.signals.label(port.signal, 0)));
                self.wiring.ports.push(leaf);
                outside.insert(port.signal, (leaf, port.direction));
            }
        }
        outside
    }

    fn signal(
        &mut self,
        signal: SignalId,
        assigned: &[(usize, Layer, &Pieces)],
        outside: Option<(Operand, Direction)>,
    ) -> Result<(), Refusal> {
        let (declared, wired) = (&self.tree.signals[signal], &self.signals.all[signal]);
        let (sort, origin) = (
            self.graph.sort(wired.wire),
            Origin::Known(wired.label.clone()),
        );
        let free = match (outside, declared.role) {
            (Some((port, Direction::In)), _) => Some(port),
            (Some(_), _) | (None, None) => None,
            (None, Some(Role::AnySeq)) => Some(self.graph.leaf(sort, origin)),
            (None, Some(Role::AnyConst)) => Some(self.graph.state(sort, origin)),
            (None, Some(Role::GlobalClock)) => Some(self.graph.resize(
                self.signals.global_clock,
                sort.width,
                false,
            )),
        };
        let mut drives = Vec::new();
        if declared.is_cut && !matches!(outside, Some((_, Direction::In))) {
            drives.push(Drive {
                value: self.graph.leaf(sort, Origin::Cut(wired.label.clone())),
                floats: self.graph.zeros(sort.width),
            });
        } else if let Some(value) = free {
            // The global clock has no level, so its initial value means nothing.
            let is_started = self.initial.has(signal) && declared.role != Some(Role::GlobalClock);
            if !assigned.is_empty() || is_started {
                return Err(declared.place.refuse(format!(
                    "{} is an input or is marked as free, but is assigned too; use `assume` to constrain it",
                    declared.name
                )));
            }
            drives.push(Drive {
                value,
                floats: self.graph.zeros(sort.width),
            });
        } else {
            for segment in self.segments(signal, assigned).into_iter().rev() {
                let port = outside.map(|(port, _)| {
                    self.graph
                        .slice(port, segment.bits.start, segment.bits.len())
                });
                drives.push(self.segment(&segment, port)?);
            }
        }
        let value = self
            .graph
            .concat(&Vec::from_iter(drives.iter().map(|it| it.value)));
        self.graph.connect(wired.wire, value);
        if let Some(wire) = wired.floats {
            let floats = self
                .graph
                .concat(&Vec::from_iter(drives.iter().map(|it| it.floats)));
            self.graph.connect(wire, floats);
        }
        Ok(())
    }

    fn segments(&mut self, signal: SignalId, assigned: &[(usize, Layer, &Pieces)]) -> Vec<Segment> {
        let ranges = assigned.iter().flat_map(|(.., pieces)| pieces.iter());
        let mut seams = BTreeSet::from([0, self.tree.type_of(signal).width]);
        seams.extend(ranges.flat_map(|(range, _)| [range.start, range.end]));
        let seams = Vec::from_iter(seams);
        let segment = |ends: &[usize]| Segment {
            signal,
            bits: ends[0]..ends[1],
            drivers: BTreeMap::new(),
        };
        let mut segments = Vec::from_iter(seams.windows(2).map(segment));
        for &(run, layer, pieces) in assigned {
            for (range, piece) in pieces.iter() {
                let [first, end] =
                    [range.start, range.end].map(|seam| seams.partition_point(|&it| it < seam));
                for Segment { bits, drivers, .. } in &mut segments[first..end] {
                    let value = self
                        .graph
                        .slice(piece.value, bits.start - range.start, bits.len());
                    drivers
                        .entry(run)
                        .or_default()
                        .insert(layer, Piece { value, ..piece });
                }
            }
        }
        segments
    }

    /// `port` is what drives an `inout` of the top module while the design lets go of it.
    fn segment(&mut self, segment: &Segment, port: Option<Operand>) -> Result<Drive, Refusal> {
        let Segment {
            signal,
            bits,
            drivers,
        } = segment;
        let is_continuous = |(&run, driver): (&usize, &Driver)| {
            matches!(self.runs[run].process.trigger, Trigger::Continuous)
                && driver
                    .get(&Layer::Blocking)
                    .is_some_and(|it| it.is_assigned == TRUE)
        };
        let continuous = drivers.iter().filter(|&it| is_continuous(it)).count();
        let declared = &self.tree.signals[*signal];
        if continuous > 0 && self.initial.assigns(self.graph, *signal, bits.clone()) {
            return Err(declared.place.refuse(format!(
                "{} has an initial value and a continuous driver too; leave the initial value out",
                declared.name
            )));
        }
        let value = match (declared.storage, drivers.len()) {
            (Storage::Net(net), _) => return Ok(self.net(segment, net, port)),
            (_, 0) => self.unassigned(*signal, bits.clone()),
            (_, all) if continuous == all => return Ok(self.net(segment, Net::Wire, port)),
            (_, 1) => self.assigned(segment),
            _ if continuous > 0 => return Err(self.several_drivers(segment)),
            // Processes may share a loop's counter, as long as each sets it before it reads it.
            _ => {
                let fault = Origin::Fault(self.several_drivers(segment));
                self.graph.leaf(Sort::word(bits.len()), fault)
            }
        };
        Ok(Drive {
            value,
            floats: self.graph.zeros(bits.len()),
        })
    }

    fn several_drivers(&self, segment: &Segment) -> Refusal {
        let mut places = segment
            .drivers
            .keys()
            .map(|&run| self.runs[run].process.place);
        let declared = &self.tree.signals[segment.signal];
        let first = places.next().unwrap_or(declared.place);
        places.next().unwrap_or(first).refuse(format!(
            "{} has more than one driver, another being at {}; assign it in one place",
            declared.name,
            self.tree.source(first)
        ))
    }

    fn net(&mut self, segment: &Segment, net: Net, port: Option<Operand>) -> Drive {
        let (width, mut resolved) = (segment.bits.len(), None);
        let none = self.graph.zeros(width);
        for driver in segment.drivers.values() {
            let floats = driver.get(&Layer::Floating).map_or(none, |it| it.value);
            let drive = Drive {
                value: driver[&Layer::Blocking].value,
                floats,
            };
            if let (Some(other), false) = (resolved, matches!(net, Net::And | Net::Or)) {
                let (drives, refusal) = ([other, drive], self.several_drivers(segment));
                self.wiring.rivals.push(Rivals { drives, refusal });
            }
            resolved =
                Some(resolved.map_or(drive, |other| nets::resolve(self.graph, net, other, drive)));
        }
        let drive = resolved.unwrap_or_else(|| {
            let origin = Origin::Undriven(self.signals.label(segment.signal, segment.bits.start));
            Drive {
                value: self.graph.leaf(Sort::word(width), origin),
                floats: !none,
            }
        });
        match port {
            Some(port) => Drive {
                value: self.graph.blend(drive.floats, port, drive.value),
                floats: none,
            },
            None => nets::pull(self.graph, net, drive),
        }
    }

    /// Bits of a variable that keep their initial values.
    fn unassigned(&mut self, signal: SignalId, bits: Range<usize>) -> Operand {
        let (wired, ty) = (&self.signals.all[signal], self.tree.type_of(signal));
        if !(wired.is_assigned || self.initial.has(signal) || ty.element.is_some()) {
            let origin = Origin::Undriven(self.signals.label(signal, bits.start));
            return self.graph.leaf(Sort::word(bits.len()), origin);
        }
        let mut parts = Vec::new();
        for (part, _) in self
            .initial
            .within(self.graph, signal, bits)
            .into_iter()
            .rev()
        {
            let register = self.register(signal, part);
            parts.push(
                match register.init.filter(|&init| self.graph.is_constant(init)) {
                    Some(constant) => constant,
                    None => self.add(register),
                },
            );
        }
        self.graph.concat(&parts)
    }

    /// Bits that one process assigns: a register, a latch, or combinational logic.
    fn assigned(&mut self, segment: &Segment) -> Operand {
        let Segment {
            signal,
            bits,
            drivers,
        } = segment;
        let (&index, driver) = drivers.first_key_value().expect("it has one driver");
        let run = &self.runs[index];
        let mut register = self.register(*signal, bits.clone());
        if run.clock.is_some() {
            for (&layer, &piece) in driver {
                register.assign(self.graph, index, run, layer, piece);
            }
            return self.add(register);
        }
        let is_assigned = self.graph.any_of(driver.values().map(|it| it.is_assigned));
        let (wire, label) = (register.wire, register.label);
        let held = (is_assigned != TRUE).then(|| {
            let held = self
                .graph
                .state(Sort::word(bits.len()), Origin::Stored(label.clone()));
            self.graph.define(held, register.init, Some(wire));
            held
        });
        if run.effects.earlier.contains_key(signal) {
            // Before its assignment, simulation sees an old value and silicon the new one.
            let origin = Origin::Unknown(Some(label.with_suffix("stale")));
            let stale = self.graph.leaf(Sort::word(bits.len()), origin);
            let stale = held.map_or(stale, |held| self.graph.ite(is_assigned, stale, held));
            let pieces = self.stale.entry((index, *signal)).or_default();
            pieces.write(self.graph, bits.start, stale, TRUE);
        }
        let value = driver.values().fold(held, |earlier, piece| {
            Some(earlier.map_or(piece.value, |it| {
                self.graph.ite(piece.is_assigned, piece.value, it)
            }))
        });
        let value = value.expect("a driver has a piece");
        if held.is_none() {
            let is_late = driver.contains_key(&Layer::Nonblocking);
            (self.wiring.late).extend(is_late.then_some(self.signals.all[*signal].wire));
            return value;
        }
        self.wiring.latches.push((wire, value));
        wire
    }

    fn register(&mut self, signal: SignalId, bits: Range<usize>) -> Register {
        let wire = self
            .graph
            .leaf(Sort::word(bits.len()), Origin::Wire(signal));
        let label = self.signals.label(signal, bits.start);
        Register::new(
            wire,
            label,
            self.initial.value(self.tree, self.graph, signal, bits),
        )
    }

    fn add(&mut self, register: Register) -> Operand {
        let wire = register.wire;
        self.wiring.registers.push(register);
        wire
    }
}
