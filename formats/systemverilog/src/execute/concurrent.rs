//! The values and the clocks of concurrent assertions. `lower` makes their monitors.

use std::mem;

use vouch_sva::MAX_LOCALS;
use vouch_sva::syntax::Sequence;
use vouch_words::{Operand, Sort};

use super::effects::{EndPoint, Future, Sampled, Temporal};
use super::{Executed, Executor, Layer, Result, Wait};
use crate::Verb;
use crate::design::Label;
use crate::graph::{Origin, TRUE};
use crate::tree::{Clock, Concurrent, Edge, Event, Expression, Part, Sampling, Title};

const KEPT: &str = "each attempt would keep the value of an automatic variable or of `const'`, which \
                    is modelled only for constants; assign it to a local variable";

impl Executor<'_> {
    pub(super) fn concurrent(&mut self, title: &Title, of: &Concurrent) -> Result<()> {
        let place = self.place;
        for action in &of.actions {
            self.skip_checks(
                action,
                "it is in the action block of a concurrent assertion",
            );
        }
        self.place = place;
        let (path, context, jumps) = (self.path.clone(), self.context.clone(), self.jumped.len());
        self.context.has_default_past = of.has_default_past;
        self.context.is_assumed = title.verb == Verb::Assume;
        self.context.futures = Some(Vec::new());
        let sampled = self
            .refuse_kept_variables(&of.sampling)
            .and_then(|()| self.sample(&of.sampling));
        let futures = self.context.futures.take().unwrap_or_default();
        let laps = self.context.laps;
        (self.path, self.context, self.place) = (path, context, place);
        self.context.laps = laps;
        self.jumped.truncate(jumps);
        match sampled {
            // An assertion changes nothing, so the rest of the design can do without it.
            Err(refusal) => self.skip(title, &refusal.cause),
            Ok(sampled) => self.effects.checks.push(Executed {
                title: title.clone(),
                place,
                is_reached: self.path.guard,
                holds: TRUE,
                is_eventual: false,
                is_sampled: true,
                temporal: Some(Temporal {
                    assertion: of.assertion.clone(),
                    sampled: Sampled { futures, ..sampled },
                }),
            }),
        }
        Ok(())
    }

    /// `sequence.triggered`.
    pub(super) fn end_point(
        &mut self,
        sequence: &Sequence,
        sampling: &Sampling,
    ) -> Result<Operand> {
        if self.context.is_before_start {
            return Ok(self.graph.unknown(1));
        }
        let (sampled, place) = (self.sample(sampling)?, self.place);
        let name = self.generated_name("triggered", place.line);
        let wire = self.graph.choice(name.clone());
        (self.effects.end_points).push(EndPoint {
            wire,
            name,
            place,
            sequence: sequence.clone(),
            sampled,
        });
        Ok(wire)
    }

    /// `const'(e)` is the value when the statement is reached, which an attempt keeps (16.14.6.1).
    pub(super) fn captured(&mut self, of: &Expression) -> Result<Operand> {
        let was_sampled = mem::replace(&mut self.context.is_sampled, false);
        let value = self.value(of)?;
        self.context.is_sampled = was_sampled;
        match self.context.futures.is_some() && !self.graph.is_constant(value) {
            true => self.refuse(KEPT),
            false => Ok(value),
        }
    }

    /// So is an automatic variable.
    fn refuse_kept_variables(&mut self, of: &Sampling) -> Result<()> {
        for signal in of
            .expressions()
            .flat_map(|it| Part::Expression(it).signals())
        {
            if self.path.store.contains_key(&(signal, Layer::Blocking))
                && self.signals.is_temporary(signal)
            {
                let value = self.read(signal, 0..self.tree.type_of(signal).width);
                if !self.graph.is_constant(value) {
                    return self.refuse(KEPT);
                }
            }
        }
        Ok(())
    }

    pub(super) fn future(&mut self, clock: &Clock, of: &Expression) -> Result<Operand> {
        let (value, clock) = (self.value(of)?, self.clock(clock)?);
        // Only the assertion's monitor knows what to put in its place.
        let misuse = self
            .place
            .refuse("only a concurrent assertion with a clock can look ahead, and only by itself");
        let leaf = self
            .graph
            .leaf(self.graph.sort(value), Origin::Fault(misuse));
        if let Some(futures) = &mut self.context.futures {
            futures.push(Future { leaf, value, clock });
        }
        Ok(leaf)
    }

    /// An expression whose past is that of this clock.
    pub(super) fn on_clock(&mut self, clock: &Clock, of: &Expression) -> Result<Operand> {
        let clock = self.clock(clock)?;
        let outer = mem::replace(&mut self.context.clock, clock);
        let value = self.value(of);
        self.context.clock = outer;
        value
    }

    fn sample(&mut self, of: &Sampling) -> Result<Sampled> {
        if of.locals.len() > MAX_LOCALS {
            return self.refuse(format!("it has over {MAX_LOCALS} local variables"));
        }
        let was_sampled = mem::replace(&mut self.context.is_sampled, true);
        let locals = Vec::from_iter(of.locals.iter().map(|&signal| {
            let (name, width) = (
                &self.tree.signals[signal].name,
                self.tree.type_of(signal).width,
            );
            self.graph
                .leaf(Sort::word(width), Origin::Known(Label::new(name, width)))
        }));
        let mut values = Vec::new();
        for sample in &of.values {
            for (&signal, &leaf) in of.locals.iter().zip(&locals) {
                self.set(signal, leaf);
            }
            let value = self.on_clock(&of.clocks[sample.clock], &sample.expression)?;
            values.push(match sample.local {
                Some(local) => self.read(of.locals[local], 0..self.graph.width(locals[local])),
                None => self.graph.any(value),
            });
        }
        let clocks = of
            .clocks
            .iter()
            .map(|clock| self.clock(clock))
            .collect::<Result<_>>()?;
        self.context.is_sampled = was_sampled;
        let lacks_clock = of.clocks.contains(&Clock::Missing);
        Ok(Sampled {
            values,
            clocks,
            locals,
            lacks_clock,
            futures: Vec::new(),
        })
    }

    /// None for that of the process.
    fn clock(&mut self, of: &Clock) -> Result<Option<Wait>> {
        let events = match of {
            Clock::Events(events) => events,
            Clock::Process if self.process.is_clocked() => return Ok(None),
            Clock::Process => return self.refuse("no clock can be inferred for this; name one"),
            Clock::Missing => {
                return Ok(Some(Wait {
                    levels: vec![self.signals.global_clock],
                    gate: TRUE,
                }));
            }
        };
        let waits = events
            .iter()
            .map(|event| self.edges(event))
            .collect::<Result<Vec<_>>>()?;
        if waits.iter().any(|it| it.gate != waits[0].gate) {
            return self.refuse("the edges of one clock must have the same `iff`");
        }
        let levels = waits.iter().flat_map(|it| it.levels.clone()).collect();
        Ok(Some(Wait {
            levels,
            gate: waits[0].gate,
        }))
    }

    fn edges(&mut self, event: &Event) -> Result<Wait> {
        let mut wait = self.wait(event)?;
        if event.edge == Edge::Change && !event.is_clocking() {
            match wait.levels[..] {
                [level] if self.graph.width(level) == 1 => wait.levels.push(!level),
                _ => return self.refuse("a clock must be an edge, or a change of one bit"),
            }
        }
        Ok(wait)
    }
}
