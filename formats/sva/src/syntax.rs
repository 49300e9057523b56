//! Assertions as they are written, once named sequences and properties are expanded and each
//! operator has the clock that flows to it (16.13.3).
//!
//! A `value`, a `clock` and a `local` are indices into the [`Bindings`](crate::Bindings).

#![allow(missing_docs)]

use serde::Deserialize;

/// `[disable iff (disable)] property`.
#[derive(Clone, Debug, Deserialize)]
pub struct Assertion {
    pub disable: Option<usize>,
    pub property: Property,
}

/// `[min:max]`, where None is `$`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub min: u32,
    pub max: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub enum Sequence {
    Boolean {
        value: usize,
        clock: usize,
    },
    /// `before ##[range] after`. It counts ticks of `clock` if nothing comes before.
    Delay {
        before: Option<Box<Sequence>>,
        range: Range,
        clock: usize,
        after: Box<Sequence>,
    },
    /// `body[*range]`.
    Repeat {
        body: Box<Sequence>,
        range: Range,
    },
    /// `value[->range]`.
    Goto {
        value: usize,
        clock: usize,
        range: Range,
    },
    /// `value[=range]`.
    Nonconsecutive {
        value: usize,
        clock: usize,
        range: Range,
    },
    Binary {
        op: SequenceOperator,
        left: Box<Sequence>,
        right: Box<Sequence>,
    },
    /// `value throughout body`.
    Throughout {
        value: usize,
        body: Box<Sequence>,
    },
    FirstMatch {
        body: Box<Sequence>,
    },
    /// `(body, local = value)`.
    Assign {
        body: Box<Sequence>,
        local: usize,
        value: usize,
    },
    /// A local variable that is declared with a value.
    Declare {
        local: usize,
        value: usize,
        body: Box<Sequence>,
    },
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum SequenceOperator {
    And,
    Or,
    Intersect,
    Within,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub enum Property {
    /// Holds at once. It is never written, but ends a trigger.
    True,
    /// Without `strong` or `weak`, the statement decides (16.12.2).
    Sequence {
        sequence: Sequence,
        is_strong: Option<bool>,
    },
    Not {
        body: Box<Property>,
    },
    Binary {
        op: PropertyOperator,
        left: Box<Property>,
        right: Box<Property>,
    },
    /// `|->` if it is overlapped, and else `|=>`.
    Implication {
        antecedent: Sequence,
        is_overlapped: bool,
        consequent: Box<Property>,
    },
    /// `#-#` if it is overlapped, and else `#=#`.
    FollowedBy {
        antecedent: Sequence,
        is_overlapped: bool,
        consequent: Box<Property>,
    },
    /// `case` is a chain of these.
    If {
        value: usize,
        clock: usize,
        then: Box<Property>,
        otherwise: Option<Box<Property>>,
    },
    /// `nexttime [n]` is this with the range `[n:n]`.
    Always {
        range: Range,
        is_strong: bool,
        clock: usize,
        body: Box<Property>,
    },
    Eventually {
        range: Range,
        is_strong: bool,
        clock: usize,
        body: Box<Property>,
    },
    /// `until_with` is the inclusive one.
    Until {
        left: Box<Property>,
        right: Box<Property>,
        is_strong: bool,
        is_inclusive: bool,
        clock: usize,
    },
    /// `accept_on` or `reject_on`. With a clock, their `sync_` forms.
    Abort {
        accepts: bool,
        value: usize,
        clock: Option<usize>,
        body: Box<Property>,
    },
    /// A local variable that is declared with a value.
    Declare {
        local: usize,
        value: usize,
        body: Box<Property>,
    },
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum PropertyOperator {
    And,
    Or,
    Implies,
    Iff,
}

impl Range {
    /// `[0:$]`.
    pub const ANY: Range = Range { min: 0, max: None };

    /// `[count:count]`.
    pub fn exactly(count: u32) -> Range {
        Range {
            min: count,
            max: Some(count),
        }
    }

    /// Both ends moved, as far as 0 allows.
    pub(crate) fn shifted(self, by: i32) -> Range {
        let shift = |end: u32| end.saturating_add_signed(by);
        Range {
            min: shift(self.min),
            max: self.max.map(shift),
        }
    }
}

impl Sequence {
    /// The clock that it starts on.
    pub fn first_clock(&self) -> usize {
        use Sequence::*;
        match self {
            Delay {
                before: Some(body), ..
            }
            | Binary { left: body, .. }
            | Repeat { body, .. }
            | Throughout { body, .. }
            | FirstMatch { body }
            | Assign { body, .. }
            | Declare { body, .. } => body.first_clock(),
            Boolean { clock, .. }
            | Delay { clock, .. }
            | Goto { clock, .. }
            | Nonconsecutive { clock, .. } => *clock,
        }
    }

    fn leading_clocks(&self) -> Vec<usize> {
        match self {
            Sequence::Binary { left, right, .. } => {
                [left.leading_clocks(), right.leading_clocks()].concat()
            }
            _ => vec![self.first_clock()],
        }
    }

    /// The clock that it ends on.
    pub(crate) fn last_clock(&self) -> usize {
        use Sequence::*;
        match self {
            Delay { after: body, .. }
            | Binary { right: body, .. }
            | Repeat { body, .. }
            | Throughout { body, .. }
            | FirstMatch { body }
            | Assign { body, .. }
            | Declare { body, .. } => body.last_clock(),
            Boolean { clock, .. } | Goto { clock, .. } | Nonconsecutive { clock, .. } => *clock,
        }
    }
}

impl Property {
    /// The clocks at whose ticks its attempts start (16.16.1).
    pub fn leading_clocks(&self) -> Vec<usize> {
        use Property::*;
        match self {
            True => Vec::new(),
            Sequence { sequence, .. }
            | Implication {
                antecedent: sequence,
                ..
            }
            | FollowedBy {
                antecedent: sequence,
                ..
            } => sequence.leading_clocks(),
            Not { body }
            | Abort {
                clock: None, body, ..
            }
            | Declare { body, .. } => body.leading_clocks(),
            Binary { left, right, .. } => [left.leading_clocks(), right.leading_clocks()].concat(),
            If { clock, .. }
            | Always { clock, .. }
            | Eventually { clock, .. }
            | Until { clock, .. }
            | Abort {
                clock: Some(clock), ..
            } => vec![*clock],
        }
    }
}
