//! Statements (clauses 9, 10 and 12).

use std::mem;

use super::{Executor, Layer, Result};
use crate::graph::TRUE;
use crate::tree::{Expression, Jump, Kind, Statement, Step, Trigger};

impl Executor<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) -> Result<()> {
        if !self.path.is_dead() {
            let outer = mem::replace(&mut self.place, statement.place);
            self.step(&statement.step)?;
            self.place = outer;
        }
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Block { body, label } => {
                let run = |this: &mut Self| body.iter().try_for_each(|it| this.statement(it));
                match label {
                    Some(label) => self.landing(Jump::EndOf(*label), run),
                    None => run(self),
                }
            }
            Step::Assign {
                target,
                value,
                is_blocking,
            } => self.assignment(target, value, *is_blocking),
            Step::Evaluate { value } => self.value(value).map(drop),
            Step::Declare { signal, value } => {
                let value = match value {
                    Some(value) => self.value(value)?,
                    None => self.default_value(*signal),
                };
                self.set(*signal, value);
                Ok(())
            }
            Step::If {
                branches,
                otherwise,
                promise,
            } => self.if_chain(branches, otherwise.as_deref(), *promise),
            Step::Case {
                matching,
                value,
                branches,
                otherwise,
                promise,
            } => self.case(*matching, value, branches, otherwise.as_deref(), *promise),
            Step::Loop {
                condition,
                body,
                steps,
                tests_first,
            } => self.general_loop(condition.as_ref(), body, steps, *tests_first),
            Step::Repeat { count, body } => self.repeat(count, body),
            Step::Foreach { indices, body } => {
                self.landing(Jump::Break, |this| this.foreach(indices, body))
            }
            Step::Jump { to } => self.jump(*to),
            Step::Return { value } => self.give_back(value.as_ref()),
            Step::Check { title, check } => self.check(title, check),
            Step::Concurrent { title, concurrent } => self.concurrent(title, concurrent),
            Step::Unchecked { title, reason } => {
                self.skip(title, reason);
                Ok(())
            }
            Step::ReadMemory {
                file,
                memory,
                radix,
                bounds,
            } => self.load(file, memory, *radix, bounds),
            Step::SimulationOnly { body } => {
                let is_simulation = self.graph.is_simulation();
                self.when(is_simulation, |this| this.statement(body))
            }
            // This is how Verilog rejects a parameter's value.
            Step::Error { task } if self.process.is_initial() && self.path.guard == TRUE => self
                .refuse(format!(
                    "the design stops itself with {task}; see to its parameters"
                )),
            Step::Error { .. } => {
                self.fail();
                Ok(())
            }
            Step::Unsupported { cause } => self.refuse(cause),
        }
    }

    fn assignment(
        &mut self,
        target: &Expression,
        value: &Expression,
        is_blocking: bool,
    ) -> Result<()> {
        let is_continuous = matches!(self.process.trigger, Trigger::Continuous);
        if is_continuous && self.context.calls.is_empty() {
            return self.drive(target, value);
        }
        let layer = if is_blocking {
            Layer::Blocking
        } else {
            Layer::Nonblocking
        };
        // `q = q` and `q = enable ? d : q` spell out a latch, and read no stale value.
        let is_unclocked = !(is_continuous || self.process.is_clocked());
        let is_first = |root| is_blocking || !self.path.store.contains_key(&(root, layer));
        if is_unclocked && target.root().is_some_and(is_first) && !target.has_effects() {
            if target == value {
                return Ok(());
            } else if let Kind::Conditional {
                condition,
                then,
                otherwise,
            } = &value.kind
                && (**then == *target || **otherwise == *target)
            {
                let condition = self.truth(condition)?;
                let arm = |this: &mut Self, holds| {
                    this.assignment(target, if holds { then } else { otherwise }, is_blocking)
                };
                return self.fork(condition, arm).map(drop);
            }
        }
        let value = self.value(value)?;
        self.assign(target, value, layer)
    }

    /// A continuous assignment, which alone can leave a net floating.
    fn drive(&mut self, target: &Expression, value: &Expression) -> Result<()> {
        let floats = |signal: &usize| self.signals.all[*signal].floats.is_some();
        if target.targets().iter().any(floats) {
            let bits = self.four_state(value)?;
            self.assign(target, bits.z, Layer::Floating)?;
            return self.assign(target, bits.value, Layer::Blocking);
        }
        let value = self.value(value)?;
        self.assign(target, value, Layer::Blocking)
    }
}
