//! The basic properties, with every negation moved inwards.
//!
//! One that is *strong* must come to an end. A weak one also holds if it waits for ever.

use std::rc::Rc;

use crate::sequence::{Sequence, Uses};
use crate::{Clock, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obligation {
    Constant(bool),
    /// `then` holds from the last step of some match, or of each. Empty matches do not count.
    Matches {
        quantifier: Quantifier,
        sequence: Sequence,
        then: Rc<Obligation>,
        is_strong: bool,
    },
    /// `and` is for each of the two, and `or` for some.
    Both(Quantifier, Rc<Obligation>, Rc<Obligation>),
    /// `hold` holds from each tick before the first from which `goal` does.
    Until {
        hold: Rc<Obligation>,
        goal: Rc<Obligation>,
        clock: Clock,
        is_strong: bool,
    },
    /// At a tick with `condition`, all that is left of `body` becomes `result`.
    Abort {
        result: bool,
        condition: Value,
        clock: Clock,
        body: Rc<Obligation>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantifier {
    Exists,
    Forall,
}

use Obligation::*;
pub use Quantifier::*;

impl Quantifier {
    pub fn dual(self) -> Quantifier {
        if self == Exists { Forall } else { Exists }
    }

    /// What it makes of no operands.
    pub fn neutral(self) -> bool {
        self == Forall
    }
}

impl Obligation {
    pub fn matches(
        quantifier: Quantifier,
        sequence: Sequence,
        then: Obligation,
        is_strong: bool,
    ) -> Obligation {
        let neutral = Constant(quantifier.neutral());
        let is_idle = then == neutral && is_strong != quantifier.neutral();
        if is_idle || matches!(sequence, Sequence::Never | Sequence::Empty) {
            return neutral;
        }
        Matches {
            quantifier,
            sequence,
            then: then.into(),
            is_strong,
        }
    }

    pub fn both(quantifier: Quantifier, left: Obligation, right: Obligation) -> Obligation {
        match (left, right) {
            (Constant(value), other) | (other, Constant(value)) => {
                match value == quantifier.neutral() {
                    true => other,
                    false => Constant(value),
                }
            }
            (left, right) => Both(quantifier, left.into(), right.into()),
        }
    }

    pub fn until(hold: Obligation, goal: Obligation, clock: Clock, is_strong: bool) -> Obligation {
        Until {
            hold: hold.into(),
            goal: goal.into(),
            clock,
            is_strong,
        }
    }

    pub fn abort(self, result: bool, condition: Value, clock: Clock) -> Obligation {
        match self {
            Constant(_) => self,
            body => Abort {
                result,
                condition,
                clock,
                body: body.into(),
            },
        }
    }

    pub fn negated(&self) -> Obligation {
        match self {
            Constant(value) => Constant(!value),
            Matches {
                quantifier,
                sequence,
                then,
                is_strong,
            } => Obligation::matches(
                quantifier.dual(),
                sequence.clone(),
                then.negated(),
                !is_strong,
            ),
            Both(quantifier, left, right) => {
                Obligation::both(quantifier.dual(), left.negated(), right.negated())
            }
            // not (p until q) = (not q) s_until (not p and not q)
            Until {
                hold,
                goal,
                clock,
                is_strong,
            } => {
                let missed = goal.negated();
                let broken = Obligation::both(Forall, hold.negated(), missed.clone());
                Obligation::until(missed, broken, *clock, !is_strong)
            }
            Abort {
                result,
                condition,
                clock,
                body,
            } => body.negated().abort(!result, *condition, *clock),
        }
    }

    /// Whether it fails by waiting for ever, and can do so.
    pub fn may_starve(&self) -> bool {
        match self {
            Matches {
                sequence,
                is_strong: true,
                ..
            } => {
                let uses = sequence.uses();
                uses.has_loop || uses.clocks.iter().any(|clock| !clock.is_fair)
            }
            Until { is_strong, .. } => *is_strong,
            Abort { body, .. } => body.may_starve(),
            _ => false,
        }
    }

    /// Calls `each` on this and all that is within it.
    pub fn visit(&self, each: &mut impl FnMut(&Obligation)) {
        each(self);
        match self {
            Constant(_) => {}
            Matches { then: body, .. } | Abort { body, .. } => body.visit(each),
            Both(_, a, b)
            | Until {
                hold: a, goal: b, ..
            } => {
                a.visit(each);
                b.visit(each);
            }
        }
    }

    /// Whether it may fail in an endless run without failing in any step.
    pub fn has_liveness(&self) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= part.may_starve());
        found
    }

    /// How many operators and Booleans it has once its repetitions are written out.
    pub fn size(&self) -> usize {
        let mut size = 0_usize;
        self.visit(&mut |part| match part {
            Matches { sequence, .. } => size = size.saturating_add(sequence.size()),
            _ => size = size.saturating_add(1),
        });
        size
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        self.visit(&mut |part| match part {
            Matches { sequence, .. } => {
                let own = sequence.uses();
                uses.reads |= own.reads;
                uses.writes |= own.writes;
                uses.clocks.extend(own.clocks);
            }
            Until { clock, .. } => uses.add(Value::TRUE, *clock),
            Abort {
                condition, clock, ..
            } => uses.add(*condition, *clock),
            Constant(_) | Both(..) => {}
        });
        uses
    }
}
