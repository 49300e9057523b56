//! Every order of evaluation that can matter, and changes that no order is given for.
//!
//! The [steps](crate::order) of an expression that conflict are evaluated first, into temporaries.
//! Each order of those with effects has code of its own. A read is offered before each effect that
//! it conflicts with, and a flag says whether it has been taken.

use rustc_hash::FxHashMap;
use vouch_programs::{Role, Sort, Statement, TermId, VariableId, Violation};

use super::places::{Place, Site};
use super::{Lowered, Lowering, Typed};
use crate::Check;
use crate::order::Step;
use crate::tree::{Expression, Id};
use crate::types::Type;

/// The most copies of the steps with effects. Four that all conflict take as many.
const MOST_COPIES: usize = 64;
const MOST_STEPS: usize = 64;

#[derive(Default)]
pub struct State {
    /// The steps that have their values.
    evaluated: FxHashMap<Id, Typed>,
    /// For each read or write in a race, whether it has happened, and where.
    racers: FxHashMap<Id, [VariableId; 2]>,
}

/// One region's steps, with where each has its value, and each read its flag.
struct Schedule<'s, 'a> {
    steps: &'s [Step<'a>],
    results: Vec<Place>,
    flags: Vec<Option<VariableId>>,
}

/// A bit for each step with effects that is done.
type Done = u64;

fn effects_left<'s>(steps: &'s [Step], done: Done) -> impl Iterator<Item = usize> + 's {
    (0..steps.len()).filter(move |&it| !steps[it].is_pure && done >> it & 1 == 0)
}

fn is_ready(steps: &[Step], done: Done, index: usize) -> bool {
    effects_left(steps, done).all(|it| !(steps[index].first_within..index).contains(&it))
}

/// The steps with effects that may come next. One is enough if it conflicts with none of the others.
fn next_effects(steps: &[Step], done: Done) -> Vec<usize> {
    let ready = Vec::from_iter(effects_left(steps, done).filter(|&it| is_ready(steps, done, it)));
    let is_free = |&index: &usize| {
        let within = steps[index].first_within..=index;
        let mut rivals = steps[within].iter().flat_map(|it| &it.conflicts);
        rivals.all(|&it| {
            if steps[it].is_pure {
                steps[index].first_within == index
                    && is_ready(steps, done, it)
                    && steps[it].conflicts == [index]
            } else {
                done >> it & 1 == 1
            }
        })
    };
    ready
        .iter()
        .copied()
        .find(is_free)
        .map_or(ready, |free| vec![free])
}

/// Whether the copies that follow from here fit the budget.
fn fits(steps: &[Step], done: Done, budget: &mut usize) -> bool {
    next_effects(steps, done).into_iter().all(|index| {
        let has_room = *budget > 0;
        *budget = budget.saturating_sub(1);
        has_room && fits(steps, done | 1 << index, budget)
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn evaluated(&self, expression: &Expression) -> Option<Typed> {
        self.sequencing.evaluated.get(&expression.id).copied()
    }

    /// Lowers the expression or list with this id.
    pub(super) fn in_any_order<T>(
        &mut self,
        id: Id,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let Some(region) = self.orders.regions.get(&id) else {
            return lower(self);
        };
        if region.has_unchecked_races && self.asks_about(Violation::Unsequenced) {
            self.doubt("an expression with too many changes that may not be sequenced");
        }
        for &racer in &region.racers {
            self.begin_race(racer);
        }
        let steps = &region.steps[..];
        if steps.is_empty() || !self.allows(Check::EvaluationOrder) {
            return lower(self);
        } else if steps.len() > MOST_STEPS
            || steps.iter().any(|it| it.has_label)
            || !fits(steps, 0, &mut { MOST_COPIES })
        {
            self.doubt("an expression with too many orders of evaluation that can differ");
            return lower(self);
        }
        let schedule = self.schedule(steps)?;
        self.run_from(&schedule, 0)?;
        let result = lower(self)?;
        for step in steps {
            self.sequencing.evaluated.remove(&step.expression.id);
        }
        Ok(result)
    }

    fn schedule<'s>(&mut self, steps: &'s [Step<'a>]) -> Lowered<Schedule<'s, 'a>> {
        let (mut results, mut flags) = (Vec::new(), Vec::new());
        for step in steps {
            let ty = step.expression.ty;
            results.push(match ty {
                Type::Record(_) => {
                    let pointer = self.temporary_object(ty)?;
                    self.object(ty, pointer)
                }
                _ => {
                    let name = self.local_name(&format!("$step{}", self.at.line));
                    let variable = self.add_variable(name, None, ty, Some(self.frame.procedure));
                    self.frame
                        .declare(super::scopes::Local::Temporary(variable));
                    Place::new(ty, Site::Variable(variable))
                }
            });
            let flag = step.is_pure.then(|| self.temporary(Type::Bool, Sort::Bool));
            let no = self.boolean(false);
            flag.into_iter()
                .for_each(|flag| self.hide(Statement::Assign(flag, no)));
            flags.push(flag);
        }
        Ok(Schedule {
            steps,
            results,
            flags,
        })
    }

    fn run_from(&mut self, schedule: &Schedule<'_, 'a>, done: Done) -> Lowered {
        let (steps, next) = (schedule.steps, next_effects(schedule.steps, done));
        if next.is_empty() {
            return (0..steps.len()).try_for_each(|read| self.offer(schedule, read, true));
        }
        let end = self.location();
        for (number, &effect) in (1..).zip(&next) {
            let is_chosen = if number < next.len() {
                self.choice("$order", Type::Bool)
            } else {
                self.boolean(true)
            };
            let [chosen, other] = self.fork(is_chosen, None);
            self.cursor = chosen;
            for read in (0..steps.len()).filter(|&it| is_ready(steps, done, it)) {
                let is_needed = (steps[effect].first_within..effect).contains(&read);
                // A read that another depends on is offered too.
                let around = (read..steps.len()).filter(|&it| steps[it].first_within <= read);
                if is_needed
                    || around
                        .into_iter()
                        .any(|it| steps[it].conflicts.contains(&effect))
                {
                    self.offer(schedule, read, is_needed)?;
                }
            }
            self.run_step(schedule, effect, done == 0)?;
            self.run_from(schedule, done | 1 << effect)?;
            self.link(end);
            self.cursor = other;
        }
        self.cursor = end;
        Ok(())
    }

    /// Evaluates a read that has not been, if it `is_needed`, or else if it can be and a run so chooses.
    fn offer(&mut self, schedule: &Schedule<'_, 'a>, read: usize, is_needed: bool) -> Lowered {
        let Some(flag) = schedule.flags[read] else {
            return Ok(());
        };
        let is_taken = self.read_variable(flag);
        let mut takes = self.not(is_taken);
        if !is_needed {
            let within = schedule.flags[schedule.steps[read].first_within..read]
                .iter()
                .flatten();
            let mut all = Vec::from_iter(within.map(|&it| self.read_variable(it)));
            all.push(self.choice("$order", Type::Bool));
            takes = all.into_iter().fold(takes, |all, it| self.and(all, it));
        }
        let ([yes, end], taken) = (self.fork(takes, None), self.boolean(true));
        self.cursor = yes;
        self.run_step(schedule, read, !is_needed)?;
        self.hide(Statement::Assign(flag, taken));
        self.link(end);
        Ok(())
    }

    fn run_step(&mut self, schedule: &Schedule<'_, 'a>, index: usize, is_shown: bool) -> Lowered {
        let (expression, result) = (schedule.steps[index].expression, &schedule.results[index]);
        if let Some(text) = self.show(expression.span).filter(|_| is_shown) {
            self.emit(
                Statement::Skip,
                Role::Step(format!("a compiler may evaluate {text} here")),
            );
        }
        self.sequencing.evaluated.remove(&expression.id);
        let value = self.value_if(expression, result.ty != Type::Void)?;
        let value = self.store(result, value, false, Role::Hidden)?;
        let value = match &result.site {
            Site::Memory(address) => Typed::new(result.ty, address.pointer),
            _ => value,
        };
        self.sequencing.evaluated.insert(expression.id, value);
        Ok(())
    }

    fn begin_race(&mut self, racer: Id) {
        if self.asks_about(Violation::Unsequenced) {
            let pointer = self.types.pointer_to(Type::Void);
            let known = self.sequencing.racers.get(&racer).copied();
            let variables = known.unwrap_or_else(|| {
                [Type::Bool, pointer].map(|ty| self.temporary(ty, self.types.sort(ty)))
            });
            self.sequencing.racers.insert(racer, variables);
            let no = self.boolean(false);
            self.hide(Statement::Assign(variables[0], no));
        }
    }

    /// Checks that no rival of a read or a write has touched the same bytes.
    pub(super) fn note_touch(&mut self, expression: &Expression, place: &Place) {
        let Some(&[has_happened, at]) = self.sequencing.racers.get(&expression.id) else {
            return;
        };
        let pointer = match &place.site {
            // Variables are given places of their own, where no object is.
            Site::Variable(variable) => {
                let null = self.null();
                self.advance_by(null, 16 * u64::from(variable.0))
            }
            Site::Memory(address) if address.bits.is_none() => address.pointer,
            _ => return,
        };
        for rival in &self.orders.rivals[&expression.id] {
            if let Some(variables) = self.sequencing.racers.get(&rival.id).copied() {
                let [has_happened, at] = variables.map(|it| self.read_variable(it));
                let lengths = [expression, rival]
                    .map(|it| self.word(self.types.fixed_size(it.ty).unwrap_or(0)));
                let overlap = self.overlap([pointer, at], lengths);
                let clashes = self.and(has_happened, overlap);
                let is_sequenced = self.not(clashes);
                self.forbid_unless(is_sequenced, Violation::Unsequenced);
            }
        }
        let yes = self.boolean(true);
        self.hide(Statement::Assign(has_happened, yes));
        self.hide(Statement::Assign(at, pointer));
    }

    /// Whether two runs of bytes have one in common.
    pub(super) fn overlap(&mut self, [a, b]: [TermId; 2], [first, second]: [TermId; 2]) -> TermId {
        let mut overlaps = self.same_object(a, b);
        let [a, b] = [a, b].map(|pointer| self.offset(pointer));
        for (start, length, other) in [(a, first, b), (b, second, a)] {
            let end = self.add(start, length);
            let reaches = self.below(other, end);
            overlaps = self.and(overlaps, reaches);
        }
        overlaps
    }
}
