//! One step of a sequence (F.5.2, F.5.5) and of an obligation (F.5.3, F.5.6).

use std::collections::BTreeMap;

use vouch_words::Operand;

use crate::logic::Formula::{self, Later, Now};
use crate::logic::{Context, Logic, Thread, constant};
use crate::obligation::{Exists, Forall, Obligation};
use crate::sequence::Sequence;
use crate::{Clock, Error, FALSE, Locals, Result, TRUE, Value};

/// A step in which it is known which clocks tick.
pub struct Step<'a, 'b> {
    pub logic: &'a mut Logic<'b>,
    pub locals: &'a [Operand],
    /// The ticks that come, but for a constant one.
    pub ticks: &'a [Operand],
}

/// One way for a sequence to take a step: if `guard` holds, `rest` is left to match.
#[derive(Clone)]
pub struct Branch {
    pub guard: Operand,
    pub rest: Sequence,
    pub context: Context,
}

impl Step<'_, '_> {
    fn has_tick(&self, clock: Clock) -> bool {
        clock.tick == TRUE || self.ticks.contains(&clock.tick)
    }

    fn value(&mut self, value: Value, context: &Context) -> Result<Operand> {
        if value.reads == 0 {
            return Ok(value.node);
        }
        let read = (0..self.locals.len()).filter(|&local| has(value.reads, local));
        let pairs: Option<Vec<_>> = read
            .map(|it| Some((self.locals[it], context[it]?)))
            .collect();
        let pairs = pairs.ok_or(Error::Unsupported(
            "a local variable may be read before it is assigned",
        ))?;
        Ok(self.logic.netlist.substitute(value.node, &pairs))
    }

    /// All the ways in which a match that is not empty can start with this step.
    pub fn branches(&mut self, of: &Sequence, context: &Context) -> Result<Vec<Branch>> {
        let only = |guard, rest, context| {
            vec![Branch {
                guard,
                rest,
                context,
            }]
        };
        let found = match of {
            Sequence::Never | Sequence::Empty => Vec::new(),
            Sequence::Boolean(_, clock) | Sequence::Assign(.., clock) if !self.has_tick(*clock) => {
                only(TRUE, of.clone(), context.clone())
            }
            Sequence::Boolean(value, _) => only(
                self.value(*value, context)?,
                Sequence::Empty,
                context.clone(),
            ),
            Sequence::Assign(local, value, _) => {
                let mut changed = context.clone();
                changed[*local] = Some(self.value(*value, context)?);
                only(TRUE, Sequence::Empty, changed)
            }
            Sequence::Concat(left, right) => {
                let mut found = followed(self.branches(left, context)?, |rest| {
                    rest.concat(Sequence::clone(right))
                });
                if left.admits_empty() {
                    found.extend(self.branches(right, context)?);
                }
                found
            }
            Sequence::Fuse(left, right) => {
                let (first, mut found) = (self.branches(left, context)?, Vec::new());
                for ending in first.iter().filter(|it| it.rest.admits_empty()) {
                    found.extend(self.beside(ending, right, |_, rest| rest)?);
                }
                found.extend(followed(first, |rest| rest.fuse(Sequence::clone(right))));
                found
            }
            Sequence::Or(all) => {
                let each = all.iter().map(|it| self.branches(it, context));
                each.collect::<Result<Vec<_>>>()?.concat()
            }
            Sequence::Intersect(left, right) => {
                self.pairs(left, right, context, Sequence::intersect)?
            }
            // It ends with the later of the two.
            Sequence::And(left, right) => {
                let mut found = self.pairs(left, right, context, Sequence::and)?;
                for (ended, other) in [(left, right), (right, left)] {
                    if ended.admits_empty() {
                        found.extend(self.branches(other, context)?);
                    }
                }
                found
            }
            Sequence::FirstMatch(body) => {
                let all = self.branches(body, context)?;
                self.first_matches(TRUE, all)?
            }
            Sequence::Repeat(body, range) => {
                let others = Sequence::clone(body).repeat(range.shifted(-1));
                followed(self.branches(body, context)?, |rest| {
                    rest.concat(others.clone())
                })
            }
        };
        self.logic.spend(1 + found.len())?;
        let mut merged = BTreeMap::new();
        for branch in found {
            if branch.guard != FALSE && branch.rest != Sequence::Never {
                let guard = merged.entry((branch.rest, branch.context)).or_insert(FALSE);
                *guard = self.logic.or(*guard, branch.guard);
            }
        }
        Ok(Vec::from_iter(merged.into_iter().map(
            |((rest, context), guard)| Branch {
                guard,
                rest,
                context,
            },
        )))
    }

    /// The branches of `other` that start in the same step as `first`.
    fn beside(
        &mut self,
        first: &Branch,
        other: &Sequence,
        join: fn(Sequence, Sequence) -> Sequence,
    ) -> Result<Vec<Branch>> {
        let mut found = followed(self.branches(other, &first.context)?, |rest| {
            join(first.rest.clone(), rest)
        });
        for branch in &mut found {
            branch.guard = self.logic.and(first.guard, branch.guard);
        }
        Ok(found)
    }

    fn pairs(
        &mut self,
        left: &Sequence,
        right: &Sequence,
        context: &Context,
        join: fn(Sequence, Sequence) -> Sequence,
    ) -> Result<Vec<Branch>> {
        let mut found = Vec::new();
        for first in self.branches(left, context)? {
            found.extend(self.beside(&first, right, join)?);
        }
        Ok(found)
    }

    /// A match ends all the other branches. So they go on together, in each case of their guards.
    fn first_matches(&mut self, case: Operand, mut all: Vec<Branch>) -> Result<Vec<Branch>> {
        all.retain(|it| it.guard != FALSE);
        if all
            .iter()
            .any(|it| it.guard == TRUE && it.rest.admits_empty())
        {
            all.retain(|it| it.rest.admits_empty());
            for branch in &mut all {
                (branch.guard, branch.rest) = (self.logic.and(case, branch.guard), Sequence::Empty);
            }
            return Ok(all);
        }
        if let Some(atom) = all.iter().find_map(|it| self.logic.atom(it.guard)) {
            let mut found = Vec::new();
            for literal in [atom, !atom] {
                let (case, mut all) = (self.logic.and(case, literal), all.clone());
                for branch in &mut all {
                    branch.guard = self.logic.given(branch.guard, literal)?;
                }
                found.extend(self.first_matches(case, all)?);
            }
            return Ok(found);
        }
        let Some(context) = all.first().map(|it| it.context.clone()) else {
            return Ok(all);
        };
        if all.iter().any(|it| it.context != context) {
            return Err(Error::Unsupported(
                "within `first_match`, a local variable may have several values at once; assign it outside",
            ));
        }
        let rest = Sequence::any_of(all.into_iter().map(|it| it.rest)).first_match();
        Ok(vec![Branch {
            guard: case,
            rest,
            context,
        }])
    }

    /// What must hold, now and from the next step on, for the obligation to hold from this step.
    pub fn formula(&mut self, of: &Obligation, context: &Context) -> Result<Formula> {
        self.logic.spend(1)?;
        Ok(match of {
            Obligation::Constant(value) => Now(constant(*value)),
            Obligation::Matches { sequence, .. }
                if !sequence.uses().clocks.iter().any(|&it| self.has_tick(it)) =>
            {
                later(of.clone(), context)
            }
            &Obligation::Matches {
                quantifier,
                ref sequence,
                ref then,
                is_strong,
            } => {
                let mut ways = Vec::new();
                for Branch {
                    guard,
                    rest,
                    context,
                } in self.branches(sequence, context)?
                {
                    let ends = rest
                        .admits_empty()
                        .then(|| self.formula(then, &context))
                        .transpose()?;
                    let goes_on =
                        Obligation::matches(quantifier, rest, Obligation::clone(then), is_strong);
                    let way = self.logic.join(
                        quantifier,
                        ends.into_iter().chain([later(goes_on, &context)]),
                    );
                    let guard = Now(guard.negated_if(quantifier == Forall));
                    ways.push(self.logic.join(quantifier.dual(), [guard, way]));
                }
                self.logic.join(quantifier, ways)
            }
            Obligation::Both(quantifier, left, right) => {
                let both = [self.formula(left, context)?, self.formula(right, context)?];
                self.logic.join(*quantifier, both)
            }
            Obligation::Until { clock, .. } if !self.has_tick(*clock) => later(of.clone(), context),
            Obligation::Until { hold, goal, .. } => {
                let (hold, goal) = (self.formula(hold, context)?, self.formula(goal, context)?);
                let waits = self.logic.join(Forall, [hold, later(of.clone(), context)]);
                self.logic.join(Exists, [goal, waits])
            }
            &Obligation::Abort {
                result,
                condition,
                clock,
                ref body,
            } => {
                let body = self.formula(body, context)?;
                let body = self.logic.map(body, &mut |_, part| match part {
                    Later(thread) => {
                        let obligation = thread.obligation.abort(result, condition, clock);
                        Ok(Later(Thread {
                            obligation,
                            ..thread
                        }))
                    }
                    other => Ok(other),
                })?;
                let aborts = if self.has_tick(clock) {
                    self.value(condition, context)?
                } else {
                    FALSE
                };
                match result {
                    true => self.logic.join(Exists, [Now(aborts), body]),
                    false => self.logic.join(Forall, [Now(!aborts), body]),
                }
            }
        })
    }
}

fn followed(
    mut branches: Vec<Branch>,
    mut extend: impl FnMut(Sequence) -> Sequence,
) -> Vec<Branch> {
    for branch in &mut branches {
        branch.rest = extend(branch.rest.clone());
    }
    branches
}

/// A thread forgets the local variables that it will not read.
fn later(obligation: Obligation, context: &Context) -> Formula {
    if let Obligation::Constant(value) = obligation {
        return Now(constant(value));
    }
    let reads = if context.is_empty() {
        0
    } else {
        obligation.uses().reads
    };
    let kept = context
        .iter()
        .enumerate()
        .map(|(local, it)| it.filter(|_| has(reads, local)));
    Later(Thread {
        obligation,
        context: kept.collect(),
        owes: false,
    })
}

fn has(locals: Locals, local: usize) -> bool {
    locals >> local & 1 == 1
}
