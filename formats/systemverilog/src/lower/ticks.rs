//! All that waits for a clock, in one place.

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use super::monitors::{Start, Temporal};
use super::registers::Register;
use super::rules::Treatment;
use super::runs::Run;
use super::sampling::Sampler;
use super::timing::{Tick, Write};
use crate::design::Label;
use crate::execute::{EndPoint, Layer};
use crate::graph::{Graph, Inliner};
use crate::tree::{Place, Title, Tree};

pub struct Sequential<'a> {
    pub registers: Vec<Register>,
    pub checks: Vec<Obligation<'a>>,
    pub end_points: Vec<(&'a EndPoint, Sampler)>,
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
    /// If it needs a monitor. Its tick is then that of its process.
    pub temporal: Option<Temporal<'a>>,
}

impl<'a> Sequential<'a> {
    pub fn new(
        tree: &Tree,
        graph: &mut Graph,
        runs: &'a [Run],
        mut registers: Vec<Register>,
    ) -> Sequential<'a> {
        registers.extend(past_registers(tree, graph, runs));
        let (mut checks, mut end_points) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let clock = run.clock.as_ref();
            end_points.extend(
                run.effects
                    .end_points
                    .iter()
                    .map(|it| (it, Sampler::new(&it.sampled, clock, it.place))),
            );
            for check in &run.effects.checks {
                let temporal = check.temporal.as_ref().map(|it| {
                    let is_foreign = |&own: &usize| {
                        clock.is_some()
                            && it.sampled.clocks[own]
                                .as_ref()
                                .is_some_and(|it| Some(it) != clock)
                    };
                    let is_queued = run.process.is_initial()
                        || it
                            .assertion
                            .property
                            .leading_clocks()
                            .iter()
                            .any(is_foreign);
                    Temporal {
                        assertion: &it.assertion,
                        sampler: Sampler::new(&it.sampled, clock, check.place),
                        start: if is_queued {
                            Start::Queued
                        } else {
                            Start::AtTick
                        },
                        treatments: [Some(Treatment::of(check.title.verb)); 2],
                    }
                });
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
                    temporal,
                });
            }
        }
        Sequential {
            registers,
            checks,
            end_points,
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
        let of_checks = self.checks.iter_mut().flat_map(|it| {
            let own = it
                .tick
                .as_mut()
                .map(|tick| (tick, vec![&mut it.is_reached, &mut it.holds]));
            let others = it.temporal.iter_mut().flat_map(|it| &mut it.sampler.ticks);
            own.into_iter().chain(others.map(|tick| (tick, Vec::new())))
        });
        let of_end_points = self.end_points.iter_mut().flat_map(|(_, it)| &mut it.ticks);
        of_writes
            .chain(of_checks)
            .chain(of_end_points.map(|tick| (tick, Vec::new())))
    }

    pub fn ticks(&self) -> impl Iterator<Item = &Tick> {
        let writes = self.registers.iter().flat_map(|register| &register.writes);
        (writes.map(|write| &write.tick))
            .chain(self.checks.iter().flat_map(|check| &check.tick))
            .chain(self.samplers().flat_map(|it| &it.ticks))
    }

    pub fn samplers(&self) -> impl Iterator<Item = &Sampler> {
        let of_checks = self
            .checks
            .iter()
            .flat_map(|it| &it.temporal)
            .map(|it| &it.sampler);
        of_checks.chain(self.end_points.iter().map(|(_, sampler)| sampler))
    }

    pub fn inline(&mut self, graph: &mut Graph, inliner: &mut Inliner) {
        for (tick, values) in self.samples() {
            for node in values.into_iter().chain(&mut tick.levels) {
                *node = inliner.inline(graph, *node);
            }
            tick.levels.retain(|&level| !graph.is_constant(level));
        }
        let of_checks = self
            .checks
            .iter_mut()
            .flat_map(|it| &mut it.temporal)
            .map(|it| &mut it.sampler);
        for sampler in of_checks.chain(self.end_points.iter_mut().map(|(_, it)| it)) {
            for node in sampler.values.iter_mut().chain(&mut sampler.gates) {
                *node = inliner.inline(graph, *node);
            }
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

/// One register serves every `$past` of one value on one clock, with one start.
fn past_registers(tree: &Tree, graph: &mut Graph, runs: &[Run]) -> Vec<Register> {
    let (mut registers, mut known) = (Vec::new(), FxHashMap::default());
    let mut inliner = Inliner::new(tree);
    for run in runs {
        for past in &run.effects.pasts {
            let clock = (past.clock.as_ref().or(run.clock.as_ref())).expect("the past has a clock");
            let enable = graph.and(past.enable, clock.gate);
            let key = [past.value, enable].into_iter().chain(clock.levels.clone());
            let key = Vec::from_iter(key.map(|node| inliner.inline(graph, node)));
            let first = *known.entry((key, past.start)).or_insert(past.wire);
            if first != past.wire {
                graph.connect(past.wire, first);
                continue;
            }
            let label = Label::new(&past.name, graph.width(past.value));
            let mut register = Register::new(past.wire, label, past.start);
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
