//! All that waits for a clock, in one place.

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use super::registers::Register;
use super::rules::Treatment;
use super::runs::Run;
use super::timing::{Tick, Write};
use crate::design::Label;
use crate::execute::Layer;
use crate::graph::{Graph, Inliner};
use crate::tree::{Place, Title, Tree};

pub struct Sequential<'a> {
    pub registers: Vec<Register>,
    pub checks: Vec<Obligation<'a>>,
    /// The wires of the outputs, if they are compared.
    pub compared: Vec<Operand>,
}

/// One execution of an assertion, an assumption or a cover.
pub struct Obligation<'a> {
    pub title: &'a Title,
    pub instance: &'a str,
    pub place: Place,
    /// None if it is checked in every step.
    pub tick: Option<Tick>,
    pub is_reached: Operand,
    pub holds: Operand,
    pub is_eventual: bool,
    pub treatment: Treatment,
}

impl<'a> Sequential<'a> {
    pub fn new(
        tree: &Tree,
        graph: &mut Graph,
        runs: &'a [Run],
        mut registers: Vec<Register>,
    ) -> Sequential<'a> {
        registers.extend(past_registers(tree, graph, runs));
        let mut checks = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            for check in &run.effects.checks {
                let clock = check.clock.as_ref().or(run.clock.as_ref());
                let (mut is_reached, mut holds) = (check.is_reached, check.holds);
                if let Some(clock) = clock {
                    is_reached = graph.and(is_reached, clock.gate);
                    holds = graph.and(holds, clock.gate);
                } else if run.process.is_initial() {
                    let is_first = graph.first_step();
                    is_reached = graph.and(is_reached, is_first);
                }
                checks.push(Obligation {
                    title: &check.title,
                    instance: &run.process.instance,
                    place: check.place,
                    tick: clock
                        .map(|it| Tick::new(it, (!check.is_sampled).then_some(index), check.place)),
                    is_reached,
                    holds,
                    is_eventual: check.is_eventual,
                    treatment: Treatment::of(check.title.verb),
                });
            }
        }
        Sequential {
            registers,
            checks,
            compared: Vec::new(),
        }
    }

    /// Each tick, with the values that it samples.
    pub fn samples(&mut self) -> impl Iterator<Item = (&mut Tick, Vec<&mut Operand>)> {
        let writes = self
            .registers
            .iter_mut()
            .flat_map(|register| &mut register.writes);
        let of_writes = writes.map(
            |Write {
                 tick,
                 enable,
                 address,
                 value,
                 ..
             }| { (tick, [enable, value].into_iter().chain(address).collect()) },
        );
        let of_checks = (self.checks.iter_mut())
            .filter_map(|it| Some((it.tick.as_mut()?, vec![&mut it.is_reached, &mut it.holds])));
        of_writes.chain(of_checks)
    }

    pub fn ticks(&self) -> impl Iterator<Item = &Tick> {
        let writes = self.registers.iter().flat_map(|register| &register.writes);
        (writes.map(|write| &write.tick)).chain(self.checks.iter().flat_map(|check| &check.tick))
    }

    pub fn inline(&mut self, graph: &mut Graph, inliner: &mut Inliner) {
        for (tick, values) in self.samples() {
            for node in values.into_iter().chain(&mut tick.levels) {
                *node = inliner.inline(graph, *node);
            }
            tick.levels.retain(|&level| !graph.is_constant(level));
        }
        let resets = self
            .registers
            .iter_mut()
            .flat_map(|register| &mut register.resets);
        let unclocked = self.checks.iter_mut().filter(|check| check.tick.is_none());
        let of_resets = resets.flat_map(|it| [&mut it.is_active, &mut it.value]);
        for node in of_resets.chain(unclocked.flat_map(|it| [&mut it.is_reached, &mut it.holds])) {
            *node = inliner.inline(graph, *node);
        }
    }
}

/// One register serves every `$past` of one value on one clock. It starts with any value.
fn past_registers(tree: &Tree, graph: &mut Graph, runs: &[Run]) -> Vec<Register> {
    let (mut registers, mut known) = (Vec::new(), FxHashMap::default());
    let mut inliner = Inliner::new(tree);
    for run in runs {
        for past in &run.effects.pasts {
            let clock = (past.clock.as_ref().or(run.clock.as_ref())).expect("the past has a clock");
            let enable = graph.and(past.enable, clock.gate);
            let key = [past.value, enable].into_iter().chain(clock.levels.clone());
            let key = Vec::from_iter(key.map(|node| inliner.inline(graph, node)));
            let first = *known.entry(key).or_insert(past.wire);
            if first != past.wire {
                graph.connect(past.wire, first);
                continue;
            }
            let label = Label::new(&past.name, graph.width(past.value));
            let mut register = Register::new(past.wire, label, None);
            register.writes.push(Write {
                tick: Tick::new(clock, None, run.process.place),
                layer: Layer::Nonblocking,
                enable,
                address: None,
                lowest: 0,
                value: past.value,
            });
            registers.push(register);
        }
    }
    registers
}
