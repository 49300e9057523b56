//! Expressions. The operands of an operator have the width and sign that clause 11.6 gives them.

use num_bigint::BigUint;
use serde::Deserialize;
use vouch_sva::syntax::Sequence;

use super::{Clock, Matching, Sampling, SignalId, TypeId};

#[derive(Deserialize, PartialEq)]
pub struct Expression {
    pub ty: TypeId,
    pub kind: Kind,
}

#[derive(Deserialize, PartialEq)]
pub enum Kind {
    Constant {
        digits: Constant,
    },
    Signal {
        signal: SignalId,
    },
    /// Cuts or extends the operand to this type.
    Convert {
        operand: Box<Expression>,
        is_signed: bool,
    },
    Unary {
        op: Unary,
        operand: Box<Expression>,
    },
    Binary {
        op: Binary,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    Conditional {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Box<Expression>,
    },
    /// As many elements as this type holds. The least of their indices is `index - below`.
    Select {
        value: Box<Expression>,
        index: Box<Expression>,
        below: i64,
    },
    Member {
        value: Box<Expression>,
        offset: usize,
    },
    Concat {
        parts: Vec<Expression>,
    },
    /// As often as this type holds.
    Replicate {
        operand: Box<Expression>,
    },
    /// `{<< block {operand}}`.
    Reverse {
        operand: Box<Expression>,
        block: usize,
    },
    Inside {
        value: Box<Expression>,
        items: Vec<Item>,
        matching: Matching,
    },
    /// A blocking assignment, `++` or `--`.
    Assign {
        target: Box<Expression>,
        value: Box<Expression>,
        gives_old: bool,
    },
    Call {
        subroutine: usize,
        /// Each argument that is copied in, with its value.
        inputs: Vec<(SignalId, Expression)>,
        /// Each target that is copied to at the end, with its value.
        outputs: Vec<(Expression, Expression)>,
    },
    System {
        function: Function,
        arguments: Vec<Expression>,
        line: usize,
    },
    /// A sampled value function with a clock of its own.
    Clocked {
        clock: Clock,
        operand: Box<Expression>,
    },
    /// `const'(operand)`.
    Captured {
        operand: Box<Expression>,
    },
    /// `$future_gclk`, with the global clock.
    Future {
        clock: Clock,
        operand: Box<Expression>,
    },
    /// `sequence.triggered`.
    EndPoint {
        sequence: Box<Sequence>,
        sampling: Box<Sampling>,
    },
    Unsupported {
        cause: String,
    },
}

/// The bits that are 1, those that are `x`, and those that are `z`.
#[derive(Deserialize, PartialEq)]
#[serde(from = "String")]
pub struct Constant {
    pub ones: BigUint,
    pub x: BigUint,
    pub z: BigUint,
}

/// One of a case's, or of `inside`.
#[derive(Deserialize, PartialEq)]
pub enum Item {
    Value {
        value: Expression,
    },
    /// An end that is `$` is left out.
    Range {
        low: Option<Expression>,
        high: Option<Expression>,
    },
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub enum Unary {
    Plus,
    Minus,
    BitwiseNot,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
    BitwiseNand,
    BitwiseNor,
    BitwiseXnor,
    LogicalNot,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "these are slang's names")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Mod,
    Power,
    BinaryAnd,
    BinaryOr,
    BinaryXor,
    BinaryXnor,
    Equality,
    Inequality,
    CaseEquality,
    CaseInequality,
    WildcardEquality,
    WildcardInequality,
    GreaterThanEqual,
    GreaterThan,
    LessThanEqual,
    LessThan,
    LogicalAnd,
    LogicalOr,
    LogicalImplication,
    LogicalEquivalence,
    LogicalShiftLeft,
    LogicalShiftRight,
    ArithmeticShiftLeft,
    ArithmeticShiftRight,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub enum Function {
    AnyConst,
    AnySeq,
    Changed,
    Clog2,
    CountBits,
    CountOnes,
    Fell,
    GlobalClock,
    InitState,
    IsUnknown,
    OneHot,
    OneHot0,
    Past,
    Rose,
    Sampled,
    Stable,
}

impl From<String> for Constant {
    fn from(digits: String) -> Constant {
        let [ones, x, z] = [b'1', b'x', b'z'].map(|wanted| {
            let bits: Vec<u8> = digits.bytes().map(|it| u8::from(it == wanted)).collect();
            BigUint::from_radix_be(&bits, 2).unwrap_or_default()
        });
        Constant { ones, x, z }
    }
}

impl Expression {
    /// The signal that this is, or is a part of.
    pub fn root(&self) -> Option<SignalId> {
        match &self.kind {
            Kind::Signal { signal } => Some(*signal),
            Kind::Select { value, .. } | Kind::Member { value, .. } => value.root(),
            _ => None,
        }
    }

    /// The signals that an assignment to this writes.
    pub fn targets(&self) -> Vec<SignalId> {
        match &self.kind {
            Kind::Signal { signal } => vec![*signal],
            Kind::Select { value, .. } | Kind::Member { value, .. } => value.targets(),
            Kind::Convert { operand, .. } => operand.targets(),
            Kind::Concat { parts } => parts.iter().flat_map(Expression::targets).collect(),
            _ => Vec::new(),
        }
    }
}
