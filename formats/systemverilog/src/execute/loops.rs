//! Loops (12.7), which are unrolled until they can be seen to have ended on every path.

use vouch_words::Operand;

use super::{Executor, Result};
use crate::Bounds;
use crate::graph::TRUE;
use crate::tree::{Expression, Jump, Part, SignalId, Statement};

/// The most laps and calls in one process.
const MAX_LAPS: usize = 1 << 21;
/// The most laps of one loop after which it may or may not have ended.
const MAX_OPEN_LAPS: usize = 1 << 12;

impl Executor<'_> {
    pub(super) fn general_loop(
        &mut self,
        condition: Option<&Expression>,
        body: &Statement,
        steps: &[Expression],
        tests_first: bool,
    ) -> Result<()> {
        let outer = self.context.counters.len();
        let counters = condition
            .into_iter()
            .flat_map(|it| Part::Expression(it).signals());
        self.context.counters.extend(counters);
        self.unroll(body, steps, |this, lap| match condition {
            Some(condition) if tests_first || lap > 0 => this.truth(condition),
            _ => Ok(TRUE),
        })?;
        self.context.counters.truncate(outer);
        Ok(())
    }

    pub(super) fn repeat(&mut self, count: &Expression, body: &Statement) -> Result<()> {
        let count = self.index(count)?;
        self.unroll(body, &[], |this, lap| {
            let lap = this.graph.constant_like(lap, count);
            Ok(this.graph.less(lap, count, true))
        })
    }

    pub(super) fn foreach(
        &mut self,
        indices: &[(SignalId, Bounds)],
        body: &Statement,
    ) -> Result<()> {
        let Some((&(signal, bounds), inner)) = indices.split_first() else {
            self.count_lap()?;
            return self.landing(Jump::Continue, |this| this.statement(body));
        };
        for position in (0..bounds.count() as i64).rev() {
            let width = self.tree.type_of(signal).width;
            let index = self.graph.integer(bounds.index(position), width);
            self.set(signal, index);
            self.foreach(inner, body)?;
        }
        Ok(())
    }

    pub(super) fn count_lap(&mut self) -> Result<()> {
        self.context.laps += 1;
        if self.context.laps > MAX_LAPS {
            return self.refuse(format!(
                "the loops and calls here have not ended after {MAX_LAPS} laps"
            ));
        }
        Ok(())
    }

    fn unroll(
        &mut self,
        body: &Statement,
        steps: &[Expression],
        mut goes_on: impl FnMut(&mut Self, usize) -> Result<Operand>,
    ) -> Result<()> {
        self.landing(Jump::Break, |this| {
            let jumps = this.jumped.len();
            for lap in 0.. {
                this.count_lap()?;
                let goes_on = goes_on(this, lap)?;
                let goes_on = this.graph.settle(goes_on);
                this.when(!goes_on, |this| this.jump(Jump::Break))?;
                this.landing(Jump::Continue, |this| this.statement(body))?;
                if this.path.is_dead() {
                    break;
                } else if this.jumped.len() - jumps > MAX_OPEN_LAPS {
                    return this
                        .refuse("this loop cannot be seen to end; give it a constant bound");
                }
                steps
                    .iter()
                    .try_for_each(|step| this.value(step).map(drop))?;
            }
            Ok(())
        })
    }
}
