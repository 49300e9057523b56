//! Assertions, assumptions and covers that need no monitor (clause 16).

use std::mem;

use super::{Executed, Executor, Result, Skipped};
use crate::Verb;
use crate::graph::FALSE;
use crate::tree::{Check, Part, Statement, Step, Title};

impl Executor<'_> {
    pub(super) fn check(&mut self, title: &Title, check: &Check) -> Result<()> {
        let is_sampled = self.context.is_sampled || check.is_concurrent;
        let was_sampled = mem::replace(&mut self.context.is_sampled, is_sampled);
        let holds = self.truth(&check.condition)?;
        self.context.is_sampled = was_sampled;
        self.effects.checks.push(Executed {
            title: title.clone(),
            place: self.place,
            is_reached: self.path.guard,
            holds,
            is_eventual: check.is_eventual,
            is_sampled,
            temporal: None,
        });

        let matters = |part: Part| {
            !part.targets().is_empty()
                || matches!(
                    part.step(),
                    Some(
                        Step::Check { .. }
                            | Step::Concurrent { .. }
                            | Step::Unchecked { .. }
                            | Step::Jump { .. }
                            | Step::Return { .. }
                    )
                )
        };
        let mut actions = check.actions.iter().flatten();
        if !actions.any(|it| {
            Part::Statement(it)
                .all_called(self.tree)
                .into_iter()
                .any(matters)
        }) {
            return Ok(());
        } else if check.is_concurrent {
            return self.refuse("what this action block reports changes the design");
        }
        let arm = |this: &mut Self, holds: bool| match &check.actions[usize::from(!holds)] {
            Some(action) if holds || title.verb != Verb::Cover => this.statement(action),
            _ => Ok(()),
        };
        self.fork(holds, arm).map(drop)
    }

    /// `$error` and `$fatal` count as `assert (0)`.
    pub(super) fn fail(&mut self) {
        let (verb, label) = (Verb::Assert, None);
        self.effects.checks.push(Executed {
            title: Title { verb, label },
            place: self.place,
            is_reached: self.path.guard,
            holds: FALSE,
            is_eventual: false,
            is_sampled: self.context.is_sampled,
            temporal: None,
        });
    }

    /// Runs what can never be reached, and keeps nothing of it but that its checks are not.
    pub(super) fn list_unreachable(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) {
        let (place, path, context) = (self.place, self.path.clone(), self.context.clone());
        let (jumped, effects) = (mem::take(&mut self.jumped), mem::take(&mut self.effects));
        self.effects.waits.clone_from(&effects.waits);
        // What is not modelled does no harm here.
        let _ = body(self);
        (self.place, self.path, self.context, self.jumped) = (place, path, context, jumped);
        for check in mem::replace(&mut self.effects, effects).checks {
            let (is_reached, holds) = (FALSE, FALSE);
            self.effects.checks.push(Executed {
                is_reached,
                holds,
                temporal: None,
                ..check
            });
        }
    }

    pub(super) fn skip(&mut self, title: &Title, reason: &str) {
        self.effects.skipped.push(Skipped {
            title: title.clone(),
            place: self.place,
            reason: reason.to_owned(),
        });
    }

    /// Lists all those within a statement as unchecked.
    pub(super) fn skip_checks(&mut self, within: &Statement, reason: &str) {
        for part in Part::Statement(within).all_called(self.tree) {
            if let Part::Statement(statement) = part
                && let Step::Check { title, .. }
                | Step::Concurrent { title, .. }
                | Step::Unchecked { title, .. } = &statement.step
            {
                self.place = statement.place;
                self.skip(title, reason);
            }
        }
    }
}
