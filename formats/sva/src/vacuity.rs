//! When an attempt gets past the antecedents of its implications (16.14.8).

use crate::syntax::Property::{self, *};
use crate::syntax::{PropertyOperator, Range};

impl Property {
    /// For each innermost implication that is not negated, a property that passes when its
    /// consequent comes to be evaluated.
    pub(crate) fn triggers(&self) -> Vec<Property> {
        let within = |body: &Property, wrap: &dyn Fn(Box<Property>) -> Property| {
            Vec::from_iter(body.triggers().into_iter().map(|it| wrap(it.into())))
        };
        let sometime = |range, clock| {
            move |body| Eventually {
                range,
                is_strong: true,
                clock,
                body,
            }
        };
        match *self {
            True
            | Sequence { .. }
            | Not { .. }
            | Binary {
                op: PropertyOperator::Iff,
                ..
            } => Vec::new(),
            Implication {
                ref antecedent,
                is_overlapped,
                ref consequent,
            }
            | FollowedBy {
                ref antecedent,
                is_overlapped,
                ref consequent,
            } => {
                let after = |consequent| FollowedBy {
                    antecedent: antecedent.clone(),
                    is_overlapped,
                    consequent,
                };
                match within(consequent, &after) {
                    none if none.is_empty() && matches!(self, Implication { .. }) => {
                        vec![after(True.into())]
                    }
                    inner => inner,
                }
            }
            // Only a sequence is sure to pass in some step, if it holds.
            Binary {
                op: PropertyOperator::Implies,
                ref left,
                ref right,
            } => match (&**left, right.triggers()) {
                (
                    Sequence {
                        is_strong: None | Some(true),
                        ..
                    },
                    inner,
                ) if inner.is_empty() => vec![*left.clone()],
                (_, inner) => inner,
            },
            Binary {
                ref left,
                ref right,
                ..
            } => [left.triggers(), right.triggers()].concat(),
            If {
                value,
                clock,
                ref then,
                ref otherwise,
            } => {
                let branch = |then, otherwise| If {
                    value,
                    clock,
                    then,
                    otherwise: Some(otherwise),
                };
                let others = otherwise
                    .iter()
                    .flat_map(|body| within(body, &|it| branch(never(), it)));
                others
                    .chain(within(then, &|it| branch(it, never())))
                    .collect()
            }
            Always {
                range,
                clock,
                ref body,
                ..
            }
            | Eventually {
                range,
                clock,
                ref body,
                ..
            } => within(body, &sometime(range, clock)),
            Until {
                ref left,
                ref right,
                clock,
                ..
            } => [left, right]
                .map(|body| within(body, &sometime(Range::ANY, clock)))
                .concat(),
            Abort {
                value,
                clock,
                ref body,
                ..
            } => within(body, &|body| Abort {
                accepts: false,
                value,
                clock,
                body,
            }),
            Declare {
                local,
                value,
                ref body,
            } => within(body, &|body| Declare { local, value, body }),
        }
    }

    /// This, for the attempts that do not hold merely because an antecedent has no match.
    pub(crate) fn nonvacuous(&self) -> Property {
        match self.engaged() {
            True => self.clone(),
            engaged => Binary {
                op: PropertyOperator::And,
                left: self.clone().into(),
                right: engaged.into(),
            },
        }
    }

    fn engaged(&self) -> Property {
        match *self {
            Implication {
                ref antecedent,
                is_overlapped,
                ref consequent,
            } => FollowedBy {
                antecedent: antecedent.clone(),
                is_overlapped,
                consequent: consequent.engaged().into(),
            },
            Binary {
                op: PropertyOperator::Implies,
                ref left,
                ..
            } => *left.clone(),
            Binary {
                op: PropertyOperator::And | PropertyOperator::Or,
                ref left,
                ref right,
            } => match [left.engaged(), right.engaged()] {
                [True, _] | [_, True] => True,
                [left, right] => Binary {
                    op: PropertyOperator::Or,
                    left: left.into(),
                    right: right.into(),
                },
            },
            If {
                value,
                clock,
                ref then,
                ref otherwise,
            } => If {
                value,
                clock,
                then: then.engaged().into(),
                otherwise: Some(
                    otherwise
                        .as_ref()
                        .map_or_else(never, |it| it.engaged().into()),
                ),
            },
            Declare {
                local,
                value,
                ref body,
            } => match body.engaged() {
                True => True,
                body => Declare {
                    local,
                    value,
                    body: body.into(),
                },
            },
            _ => True,
        }
    }
}

fn never() -> Box<Property> {
    Not { body: True.into() }.into()
}
