//! The conditions of a concurrent assertion (16.14).
//!
//! One for what fails in a step, one for what fails only in an endless run, and a cover for each
//! trigger of an implication.

use vouch_circuits::Section;
use vouch_sva::syntax::{Assertion, Property, Sequence};
use vouch_sva::{Bindings, Error, Monitor, Statement};
use vouch_words::{Operand, Sort};

use super::clocks::Clocks;
use super::properties::Part;
use super::rules::Treatment;
use super::sampling::{EndPoints, Named, Sampler};
use super::ticks::Obligation;
use crate::design::Label;
use crate::graph::{FALSE, Graph, Origin, TRUE};
use crate::{Verb, names};

pub struct Temporal<'a> {
    pub assertion: &'a Assertion,
    pub sampler: Sampler,
    pub start: Start,
    /// What the rules make of it as a statement about steps, and as one about endless runs.
    pub treatments: [Option<Treatment>; 2],
}

/// When an attempt starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// At each tick of its leading clock at which it is reached.
    AtTick,
    /// At the first tick after it is reached, which is on another clock or in `initial` (16.14.6).
    Queued,
}

pub struct Monitors<'a> {
    pub graph: &'a mut Graph,
    pub clocks: &'a mut Clocks,
    pub end_points: &'a EndPoints,
    /// Whether the design is being reset.
    pub resets: Operand,
    pub has_triggers: bool,
    pub warnings: Vec<String>,
}

impl Monitors<'_> {
    pub fn parts(
        &mut self,
        name: &str,
        check: &Obligation,
        of: &Temporal,
    ) -> Result<Vec<Part>, Error> {
        let is_boolean = matches!(
            of.assertion.property,
            Property::Sequence {
                sequence: Sequence::Boolean { .. },
                ..
            }
        );
        if of.sampler.lacks_clock && !self.clocks.steps_are_cycles && !is_boolean {
            return Err(Error::Unsupported(
                "it names no clock, and the design has several",
            ));
        }
        if let Some(obstacle) = of.sampler.obstacle(self.clocks) {
            return Err(Error::Unsupported(obstacle));
        }
        let bindings = &of.sampler.bind(self.graph, self.clocks, self.end_points);
        let statement = match of.treatments[0].map(|it| it.verb) {
            Some(Verb::Cover) => Statement::cover(of.assertion, bindings)?,
            _ => Statement::new(of.assertion, bindings)?,
        };
        let (mut parts, mut asserted) = (Vec::new(), None);
        let is_live =
            statement.has_liveness() && of.treatments[0].is_none_or(|it| it.verb != Verb::Cover);
        if let Some(treatment) = of.treatments[0] {
            let start = self.start(name, check, of, &statement, treatment);
            let netlist = &mut Named(self.graph, name);
            let Monitor { bit, moves } = match treatment.verb {
                Verb::Assume => unmarked(!statement.constraint(netlist, start)?),
                _ => statement.failure(netlist, start)?,
            };
            if bit != FALSE || !is_live {
                asserted = (treatment.verb == Verb::Assert).then_some(start);
                let is_late =
                    treatment.is_late() && !of.sampler.lags(self.clocks) && !of.sampler.lacks_clock;
                parts.push(Part {
                    moves,
                    ..Part::of_step(self.graph, name, bit, treatment, is_late)
                });
            }
        }
        match of.treatments[1].filter(|it| it.verb != Verb::Cover) {
            Some(treatment) if is_live => {
                let start = self.start(name, check, of, &statement, treatment);
                let name = if parts.is_empty() {
                    name.to_owned()
                } else {
                    names::of_liveness(name)
                };
                let netlist = &mut Named(self.graph, &name);
                let (section, Monitor { bit, moves }) = match treatment.verb {
                    Verb::Assume => (
                        Section::Fairness,
                        unmarked(statement.fairness(netlist, start)?),
                    ),
                    _ => (Section::Justice, statement.justice(netlist, start)?),
                };
                asserted = asserted.or((treatment.verb == Verb::Assert).then_some(start));
                parts.push(Part {
                    moves,
                    ..Part::new(&name, treatment.verb, section, bit)
                });
            }
            None if is_live && asserted.is_some() => {
                (self.warnings).push(format!(
                    "{name} can also fail in an endless run, which this job does not check"
                ));
            }
            _ => {}
        }
        let looks_ahead = of.sampler.lags(self.clocks) && !of.sampler.waits_for_edges(self.clocks);
        parts.iter_mut().for_each(|it| it.looks_ahead = looks_ahead);
        if let Some(start) = asserted.filter(|_| self.has_triggers) {
            parts.extend(self.triggers(name, of.assertion, bindings, start)?);
        }
        Ok(parts)
    }

    fn triggers(
        &mut self,
        name: &str,
        of: &Assertion,
        bindings: &Bindings,
        start: Operand,
    ) -> Result<Vec<Part>, Error> {
        let triggers = Statement::triggers(of, bindings)?;
        let part = |(index, trigger): (usize, &Statement)| {
            let name = names::of_trigger(name, (triggers.len() > 1).then_some(index + 1));
            let fires = trigger.failure(&mut Named(self.graph, &name), start)?;
            Ok(Part::new(&name, Verb::Cover, Section::Bad, fires.bit))
        };
        triggers.iter().enumerate().map(part).collect()
    }

    /// Whether an attempt starts in this step.
    fn start(
        &mut self,
        name: &str,
        check: &Obligation,
        of: &Temporal,
        statement: &Statement,
        treatment: Treatment,
    ) -> Operand {
        let Monitors {
            graph,
            clocks,
            end_points,
            resets,
            ..
        } = self;
        let mut may_start = graph.has_come_to(treatment.starts_in);
        if treatment.verb != Verb::Assume {
            may_start = graph.and(may_start, !*resets);
        }
        if of.start == Start::AtTick {
            may_start = graph.and(may_start, check.is_reached);
        }
        let may_start = of.sampler.see(graph, clocks, end_points, may_start).node;
        let ticks = graph.any_of(statement.leading().iter().copied());
        let is_due = graph.and(ticks, may_start);
        if of.start == Start::AtTick {
            return is_due;
        }
        let queues = match &check.tick {
            Some(tick) if of.sampler.lags(clocks) && clocks.ends_each_step(tick) => {
                clocks.delay(graph, check.is_reached, Some(FALSE))
            }
            Some(tick) => clocks.at_edge(graph, tick, check.is_reached),
            None => check.is_reached,
        };
        if is_due == TRUE {
            return queues;
        }
        let was_queued = graph.state(
            Sort::BOOLEAN,
            Origin::Known(Label::new(format!("{name}$queued"), 1)),
        );
        let is_queued = graph.or(was_queued, queues);
        let stays = graph.and(is_queued, !is_due);
        graph.define(was_queued, Some(FALSE), Some(stays));
        graph.and(is_queued, is_due)
    }
}

fn unmarked(bit: Operand) -> Monitor {
    Monitor {
        bit,
        moves: Vec::new(),
    }
}
