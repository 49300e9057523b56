//! Each written operator in terms of the basic ones (F.3.4).

use crate::obligation::{Exists, Forall, Obligation, Quantifier};
use crate::sequence::Sequence;
use crate::syntax::{self, PropertyOperator, Range, SequenceOperator};
use crate::{Bindings, Clock, Error, MAX_STATES, Result, Value};

/// What `Error::TooLarge` blames if no operator is more likely.
const BOUNDS: &str = "the bound of a delay or a repetition";

pub struct Rewriter<'a> {
    bindings: &'a Bindings,
    /// The strength of a sequence that is written without one.
    is_strong: bool,
    /// The operator most likely to make a monitor explode, after its rank.
    costliest: (u8, &'static str),
}

impl<'a> Rewriter<'a> {
    pub fn new(bindings: &'a Bindings, is_strong: bool) -> Rewriter<'a> {
        Rewriter {
            bindings,
            is_strong,
            costliest: (0, BOUNDS),
        }
    }

    /// What to say if the monitor of a term of this size has too many states.
    pub fn blame(&self, size: usize) -> Error {
        Error::TooLarge(if size > MAX_STATES {
            BOUNDS
        } else {
            self.costliest.1
        })
    }

    fn note(&mut self, rank: u8, operator: &'static str) {
        self.costliest = self.costliest.max((rank, operator));
    }

    pub fn sequence(&mut self, of: &syntax::Sequence) -> Result<Sequence> {
        use syntax::Sequence::*;
        let Bindings { values, clocks, .. } = self.bindings;
        let boolean = |value: Value, clock: usize| Sequence::Boolean(value, clocks[clock]);
        let waiting =
            |value: usize, clock| boolean(values[value].negated(), clock).repeat(Range::ANY);
        // b[->m:n] = (!b[*0:$] ##1 b)[*m:n]
        let goto = |value, clock, range| {
            waiting(value, clock)
                .concat(boolean(values[value], clock))
                .repeat(range)
        };
        Ok(match *of {
            Boolean { value, clock } => boolean(values[value], clock),
            // ##[m:n] r = 1[*m:n] ##1 r
            Delay {
                before: None,
                range,
                clock,
                ref after,
            } => Sequence::ticks(clocks[clock], range).concat(self.sequence(after)?),
            Delay {
                before: Some(ref before),
                range,
                ref after,
                ..
            } => {
                let clock = clocks[before.last_clock()];
                delay(self.sequence(before)?, range, clock, self.sequence(after)?)
            }
            Repeat { ref body, range } => self.sequence(body)?.repeat(range),
            Goto {
                value,
                clock,
                range,
            } => goto(value, clock, range),
            // b[=m:n] = b[->m:n] ##1 !b[*0:$]
            Nonconsecutive {
                value,
                clock,
                range,
            } => goto(value, clock, range).concat(waiting(value, clock)),
            Binary {
                op,
                ref left,
                ref right,
            } => {
                let clock = clocks[left.first_clock()];
                let (left, right) = (self.sequence(left)?, self.sequence(right)?);
                self.binary(op, left, right, clock)?
            }
            // b throughout r = b[*0:$] intersect r
            Throughout { value, ref body } => {
                let holding = boolean(values[value], body.first_clock()).repeat(Range::ANY);
                let body = self.sequence(body)?;
                refuse_shared_locals(&holding, &body)?;
                holding.intersect(body)
            }
            FirstMatch { ref body } => {
                self.note(4, "`first_match`");
                self.sequence(body)?.first_match()
            }
            // (r, v = e) = r ##0 (1, v = e)
            Assign {
                ref body,
                local,
                value,
            } => {
                let assignment = self.assignment(local, value, body.last_clock());
                self.sequence(body)?.fuse(assignment)
            }
            // (t v = e; r) = ((1, v = e) ##0 r) or (r intersect 1[*0])
            Declare {
                local,
                value,
                ref body,
            } => {
                let assignment = self.assignment(local, value, body.first_clock());
                let body = self.sequence(body)?;
                Sequence::any_of([
                    assignment.fuse(body.clone()),
                    body.intersect(Sequence::Empty),
                ])
            }
        })
    }

    fn binary(
        &mut self,
        op: SequenceOperator,
        left: Sequence,
        right: Sequence,
        clock: Clock,
    ) -> Result<Sequence> {
        if op != SequenceOperator::Or {
            refuse_shared_locals(&left, &right)?;
        }
        Ok(match op {
            SequenceOperator::Or => Sequence::any_of([left, right]),
            SequenceOperator::And => {
                self.note(2, "`and` of sequences");
                left.and(right)
            }
            SequenceOperator::Intersect => {
                self.note(3, "`intersect`");
                left.intersect(right)
            }
            // r within s = (1[*0:$] ##1 r ##1 1[*0:$]) intersect s
            SequenceOperator::Within => {
                self.note(3, "`within`");
                let padding = Sequence::ticks(clock, Range::ANY);
                padding
                    .clone()
                    .concat(left.concat(padding))
                    .intersect(right)
            }
        })
    }

    fn assignment(&mut self, local: usize, value: usize, clock: usize) -> Sequence {
        self.note(5, "a local variable that has many values at once");
        Sequence::Assign(
            local,
            self.bindings.values[value],
            self.bindings.clocks[clock],
        )
    }

    pub fn property(&mut self, of: &syntax::Property) -> Result<Obligation> {
        use syntax::Property::*;
        let Bindings { values, clocks, .. } = self.bindings;
        let implication = |antecedent, then| Obligation::matches(Forall, antecedent, then, false);
        let done = Obligation::Constant(true);
        Ok(match *of {
            True => done,
            Sequence {
                ref sequence,
                is_strong,
            } => {
                let is_strong = is_strong.unwrap_or(self.is_strong);
                Obligation::matches(Exists, self.sequence(sequence)?, done, is_strong)
            }
            Not { ref body } => self.property(body)?.negated(),
            Binary {
                op,
                ref left,
                ref right,
            } => {
                let (left, right) = (self.property(left)?, self.property(right)?);
                let implies = |p: &Obligation, q: &Obligation| {
                    Obligation::both(Exists, p.negated(), q.clone())
                };
                match op {
                    PropertyOperator::And => Obligation::both(Forall, left, right),
                    PropertyOperator::Or => Obligation::both(Exists, left, right),
                    PropertyOperator::Implies => implies(&left, &right),
                    PropertyOperator::Iff => {
                        let both = Obligation::both(
                            Forall,
                            implies(&left, &right),
                            implies(&right, &left),
                        );
                        bounded(both, "`iff`")?
                    }
                }
            }
            Implication {
                ref antecedent,
                is_overlapped,
                ref consequent,
            } => self.suffix(Forall, antecedent, is_overlapped, consequent)?,
            // r #-# p = not (r |-> not p)
            FollowedBy {
                ref antecedent,
                is_overlapped,
                ref consequent,
            } => self.suffix(Exists, antecedent, is_overlapped, consequent)?,
            // if (b) p else q = (b |-> p) and (!b |-> q)
            If {
                value,
                clock,
                ref then,
                ref otherwise,
            } => {
                let test = |value| self::Sequence::Boolean(value, clocks[clock]);
                let then = implication(test(values[value]), self.property(then)?);
                let otherwise = otherwise
                    .as_ref()
                    .map_or(Ok(done), |it| self.property(it))?;
                Obligation::both(
                    Forall,
                    then,
                    implication(test(values[value].negated()), otherwise),
                )
            }
            // always [m:n] p = 1[*m+1:n+1] |-> p
            Always {
                range,
                is_strong,
                clock,
                ref body,
            } => {
                let ticks = self::Sequence::ticks(clocks[clock], range.shifted(1));
                Obligation::matches(Forall, ticks, self.property(body)?, is_strong)
            }
            // s_eventually [m:n] p = 1[*m+1:n+1] #-# p
            Eventually {
                range,
                is_strong,
                clock,
                ref body,
            } => {
                let ticks = self::Sequence::ticks(clocks[clock], range.shifted(1));
                Obligation::matches(Exists, ticks, self.property(body)?, is_strong)
            }
            // p until_with q = p until (p and q)
            Until {
                ref left,
                ref right,
                is_strong,
                is_inclusive,
                clock,
            } => {
                let (hold, mut goal) = (self.property(left)?, self.property(right)?);
                if is_inclusive {
                    goal = Obligation::both(Forall, hold.clone(), goal);
                }
                bounded(
                    Obligation::until(hold, goal, clocks[clock], is_strong),
                    "`until`",
                )?
            }
            Abort {
                accepts,
                value,
                clock,
                ref body,
            } => {
                let clock = clock.map_or(Clock::EACH_STEP, |it| clocks[it]);
                self.property(body)?.abort(accepts, values[value], clock)
            }
            // (t v = e; p) = (1, v = e) |-> p
            Declare {
                local,
                value,
                ref body,
            } => match body.leading_clocks().first() {
                Some(&clock) => {
                    implication(self.assignment(local, value, clock), self.property(body)?)
                }
                None => self.property(body)?,
            },
        })
    }

    /// `r |=> p` is `r ##1 1 |-> p`. If `p` starts on another clock, that `1` is the very next step.
    fn suffix(
        &mut self,
        quantifier: Quantifier,
        antecedent: &syntax::Sequence,
        is_overlapped: bool,
        consequent: &syntax::Property,
    ) -> Result<Obligation> {
        let (mut sequence, then) = (self.sequence(antecedent)?, self.property(consequent)?);
        if !is_overlapped {
            let own = self.bindings.clocks[antecedent.last_clock()];
            let mut leading = consequent.leading_clocks().into_iter();
            let stays = leading.all(|it| self.bindings.clocks[it] == own);
            let clock = if stays { own } else { Clock::EACH_STEP };
            sequence = sequence.concat(Sequence::Boolean(Value::TRUE, clock));
        }
        Ok(Obligation::matches(
            quantifier,
            sequence,
            then,
            quantifier == Exists,
        ))
    }
}

/// `r ##[m:n] s` is `r ##1 1[*m-1:n-1] ##1 s`, or else `r ##0 s` if `m` is 0.
fn delay(before: Sequence, range: Range, clock: Clock, after: Sequence) -> Sequence {
    let later = Sequence::ticks(clock, range.shifted(-1)).concat(after.clone());
    if range.min > 0 {
        return before.concat(later);
    }
    // The same, written so that `r` comes only once.
    let from_empty = (before.admits_empty() && range.max != Some(0)).then_some(later);
    let fused = before.fuse(Sequence::ticks(clock, range).concat(after));
    Sequence::any_of(from_empty.into_iter().chain([fused]))
}

/// Operands that run side by side share one set of values here, so they must not disturb each other.
fn refuse_shared_locals(left: &Sequence, right: &Sequence) -> Result<()> {
    let (left, right) = (left.uses(), right.uses());
    match (left.writes & right.locals()) | (right.writes & left.locals()) {
        0 => Ok(()),
        _ => Err(Error::Unsupported(
            "a local variable is assigned on one side of `and`, `intersect`, `within` or `throughout`, \
             and used on the other; give each side its own",
        )),
    }
}

/// These operators copy an operand, as they stand or when negated, so nesting them doubles the size.
fn bounded(term: Obligation, operator: &'static str) -> Result<Obligation> {
    let mut parts = 0;
    term.negated().visit(&mut |_| parts += 1);
    (parts <= MAX_STATES)
        .then_some(term)
        .ok_or(Error::TooLarge(operator))
}
