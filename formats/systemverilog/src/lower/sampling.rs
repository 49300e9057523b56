//! What the monitors of concurrent assertions see of the design.
//!
//! Where an edge shows within a step, it samples the values of the step before. A monitor then sees
//! all values one step late, even those that `disable iff` watches between its ticks. So does one
//! that looks ahead, to which `$future_gclk` is then the value in this step.

use rustc_hash::FxHashMap;
use vouch_sva::{Bindings, Clock, Locals, Netlist, Value};
use vouch_words::{Builder, Operand, Sort};

use super::clocks::Clocks;
use super::timing::Tick;
use crate::design::Label;
use crate::execute::{EndPoint, Sampled, Wait};
use crate::graph::{Graph, Origin, TRUE};
use crate::tree::Place;

/// What one assertion or one `.triggered` samples.
pub struct Sampler {
    /// These three lists end with an entry for each of the futures.
    pub values: Vec<Operand>,
    pub ticks: Vec<Tick>,
    /// What follows the `iff` of each.
    pub gates: Vec<Operand>,
    locals: Vec<Operand>,
    /// The leaf of each `$future_gclk`.
    futures: Vec<Operand>,
    pub lacks_clock: bool,
}

/// The graph, as a monitor with this name adds to it.
pub struct Named<'a>(pub &'a mut Graph, pub &'a str);

/// By its wire, each `.triggered` that is known only in the step of its edge.
#[derive(Default)]
pub struct EndPoints(FxHashMap<Operand, Operand>);

impl Sampler {
    pub fn new(of: &Sampled, process: Option<&Wait>, place: Place) -> Sampler {
        let clocks = of
            .clocks
            .iter()
            .chain(of.futures.iter().map(|it| &it.clock))
            .map(|it| it.as_ref().or(process).expect("the process has a clock"));
        Sampler {
            values: (of
                .values
                .iter()
                .copied()
                .chain(of.futures.iter().map(|it| it.value)))
            .collect(),
            futures: of.futures.iter().map(|it| it.leaf).collect(),
            ticks: clocks
                .clone()
                .map(|it| Tick::new(it, None, place))
                .collect(),
            gates: clocks.map(|it| it.gate).collect(),
            locals: of.locals.clone(),
            lacks_clock: of.lacks_clock,
        }
    }

    /// Why it can have no monitor, if so.
    pub fn obstacle(&self, clocks: &Clocks) -> Option<&'static str> {
        let mut ahead = self
            .ticks
            .iter()
            .zip(&self.gates)
            .rev()
            .take(self.futures.len());
        (ahead.any(|(tick, &gate)| gate != TRUE || !clocks.ends_each_step(tick)))
            .then_some("it looks ahead on a global clock that does not tick in each step")
    }

    /// Whether it sees values one step late.
    pub fn lags(&self, clocks: &Clocks) -> bool {
        !self.futures.is_empty() || self.waits_for_edges(clocks)
    }

    pub fn waits_for_edges(&self, clocks: &Clocks) -> bool {
        self.ticks
            .iter()
            .any(|tick| !tick.levels.is_empty() && !clocks.ends_each_step(tick))
    }

    pub fn bind(&self, graph: &mut Graph, clocks: &mut Clocks, end_points: &EndPoints) -> Bindings {
        let lags = self.lags(clocks);
        let mut bindings = Bindings {
            locals: self.locals.clone(),
            ..Bindings::default()
        };
        for &value in &self.values {
            bindings
                .values
                .push(self.see(graph, clocks, end_points, value));
        }
        for (tick, &gate) in self.ticks.iter().zip(&self.gates) {
            let comes = match lags && clocks.ends_each_step(tick) {
                true => !graph.first_step(),
                false => clocks.fires(graph, tick),
            };
            let is_open = self.see(graph, clocks, end_points, gate).node;
            let is_fair = gate == TRUE && clocks.goes_on(tick);
            bindings.clocks.push(Clock {
                tick: graph.and(comes, is_open),
                is_fair,
            });
        }
        bindings
    }

    /// Samples each largest part of a value that has no local variable, end point or future in it.
    pub fn see(
        &self,
        graph: &mut Graph,
        clocks: &mut Clocks,
        end_points: &EndPoints,
        root: Operand,
    ) -> Value {
        let lags = self.lags(clocks);
        let mut reads = FxHashMap::<Operand, Locals>::default();
        reads.extend(
            self.locals
                .iter()
                .enumerate()
                .map(|(index, &leaf)| (leaf, 1 << index)),
        );
        let mut timely = if lags {
            end_points.0.clone()
        } else {
            FxHashMap::default()
        };
        timely.extend(
            self.futures
                .iter()
                .rev()
                .copied()
                .zip(self.values.iter().rev().copied()),
        );
        reads.extend(timely.keys().map(|&wire| (wire, 0)));
        let mut cone = if reads.is_empty() {
            Vec::new()
        } else {
            graph.cone([root])
        };
        cone.sort_unstable(); // Operands come first.
        for node in cone {
            let operands = graph
                .application(node)
                .map_or(&[][..], |(_, operands)| operands);
            let own = operands
                .iter()
                .filter_map(|it| reads.get(&it.plain()).copied());
            if let Some(all) = own.reduce(|a, b| a | b) {
                reads.insert(node, all);
            }
        }
        let own = reads.get(&root.plain()).copied().unwrap_or(0);
        let node = graph.substitute(root, &mut FxHashMap::default(), |graph, node| {
            if reads.contains_key(&node) {
                return timely.get(&node).copied();
            }
            let value = if lags {
                clocks.delay(graph, node, None)
            } else {
                node
            };
            if own == 0 || graph.application(value).is_none() {
                return Some(value);
            }
            // Each state copies what reads a local variable. A wire keeps the design out of that.
            let wire = graph.leaf(graph.sort(value), Origin::Unknown(None));
            graph.connect(wire, value);
            Some(wire)
        });
        Value { node, reads: own }
    }
}

impl EndPoints {
    /// Defines the wire of each. They come after those that they read.
    pub fn new(graph: &mut Graph, clocks: &mut Clocks, all: &[(&EndPoint, Sampler)]) -> EndPoints {
        let mut known = EndPoints::default();
        for (end_point, sampler) in all {
            let bindings = sampler.bind(graph, clocks, &known);
            let netlist = &mut Named(graph, &end_point.name);
            let cause = match vouch_sva::end_points(netlist, &end_point.sequence, &bindings) {
                Err(error) => error.to_string(),
                Ok(_) if sampler.lacks_clock && !clocks.steps_are_cycles => {
                    "this sequence needs a clock".to_owned()
                }
                Ok(ends) if sampler.lags(clocks) => {
                    known.0.insert(end_point.wire, ends);
                    "with several clocks, only a clocked assertion can use `.triggered`, and not its past".to_owned()
                }
                Ok(ends) => {
                    graph.connect(end_point.wire, ends);
                    continue;
                }
            };
            let fault = graph.leaf(Sort::BOOLEAN, Origin::Fault(end_point.place.refuse(cause)));
            graph.connect(end_point.wire, fault);
        }
        known
    }
}

impl Netlist for Named<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.0
    }

    fn register(&mut self, role: &str, width: usize) -> Operand {
        let label = Label::new(format!("{}${role}", self.1), width);
        self.0.state(Sort::word(width), Origin::Known(label))
    }

    fn choice(&mut self, role: &str) -> Operand {
        self.0.choice(format!("{}${role}", self.1))
    }

    fn substitute(&mut self, root: Operand, pairs: &[(Operand, Operand)]) -> Operand {
        (self.0).substitute(root, &mut pairs.iter().copied().collect(), |_, _| None)
    }
}
