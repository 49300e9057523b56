//! What a clause means: a formula over unbounded integers, with its names and definitions resolved.

use std::sync::Arc;

use num_bigint::BigInt;
use vouch_programs::Position;

/// A number, a truth value or a pointer. Where it stands tells which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula(Arc<(Node, usize)>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Number(BigInt),
    Truth(bool),
    /// The clause's argument of this index.
    Integer(usize, Cell),
    /// Likewise. The next argument is whether its object may be written.
    Pointer(usize),
    /// The variable of a quantifier or a sum, or a function's parameter.
    Bound(usize),
    Not(Formula),
    Binary(Binary, Formula, Formula),
    IfThenElse([Formula; 3]),
    /// What is left of a number in a C type.
    Wrap(Formula, Cell),
    /// A pointer, moved by a number of elements of this many bytes.
    Advance(Formula, Formula, u64),
    Load(Formula, Cell, Time),
    LoadPointer(Formula, Time),
    /// Whether there are no elements, or all lie in a live object.
    Valid {
        start: Formula,
        count: Formula,
        bytes: u64,
        writes: bool,
    },
    ForAll(Quantifier),
    /// Over a variable, from the first number up to but without the second, of the third.
    Sum(usize, [Formula; 3]),
    /// Of the recursive [`Function`] with this number, which reads memory at this time.
    Call(usize, Vec<Formula>, Time),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// It truncates, and is undefined for 0.
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Equal,
    /// The second operand need not be defined if the first is false.
    And,
    Iff,
    SameObject,
    /// In bytes, from the second pointer to the first. It is undefined between objects.
    Distance,
}

/// An integer type of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// When the C function was called.
    Entry,
    Now,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantifier {
    pub variable: usize,
    pub name: String,
    /// `None` for all integers.
    pub domain: Option<Cell>,
    /// The body is true below the first number, and from the second on.
    pub range: Option<[Formula; 2]>,
    pub body: Formula,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub position: Position,
    /// Each one's variable, and what it points at if it is no number.
    pub parameters: Vec<(usize, Option<Cell>)>,
    pub is_predicate: bool,
    /// It has no arguments, and reads memory only through the parameters.
    pub body: Formula,
}

impl Cell {
    /// The least and the greatest value.
    pub fn limits(self) -> [BigInt; 2] {
        let count = BigInt::from(1) << self.bits;
        let least = if self.signed {
            -(&count >> 1u8)
        } else {
            BigInt::ZERO
        };
        [least.clone(), least + count - 1]
    }

    /// Whether it has all of the other's values.
    pub fn covers(self, other: Cell) -> bool {
        let ([least, most], [low, high]) = (self.limits(), other.limits());
        least <= low && high <= most
    }
}

impl Quantifier {
    /// The body, for all integers.
    pub fn guarded(&self) -> Formula {
        let Some([least, most]) = self.domain.map(|it| it.limits().map(Formula::number)) else {
            return self.body.clone();
        };
        let variable = Formula::new(Node::Bound(self.variable));
        let above = least.with(Binary::LessOrEqual, &variable);
        let below = variable.with(Binary::LessOrEqual, &most);
        above.and(&below).implies(&self.body)
    }
}

impl Node {
    pub fn operands(&self) -> Vec<&Formula> {
        use Node::*;
        match self {
            Number(_) | Truth(_) | Integer(..) | Pointer(_) | Bound(_) => Vec::new(),
            Not(a) | Wrap(a, _) | Load(a, ..) | LoadPointer(a, _) => vec![a],
            Binary(_, a, b) | Advance(a, b, _) => vec![a, b],
            Valid { start, count, .. } => vec![start, count],
            IfThenElse(all) | Sum(_, all) => all.iter().collect(),
            ForAll(it) => (it.range.iter().flatten().chain([&it.body])).collect(),
            Call(_, all, _) => all.iter().collect(),
        }
    }
}

impl Formula {
    pub fn new(node: Node) -> Formula {
        let sizes = node.operands().into_iter().map(Formula::size);
        let size = sizes.fold(1, usize::saturating_add);
        Formula(Arc::new((node, size)))
    }

    pub fn number(value: impl Into<BigInt>) -> Formula {
        Formula::new(Node::Number(value.into()))
    }

    pub fn truth(value: bool) -> Formula {
        Formula::new(Node::Truth(value))
    }

    pub fn node(&self) -> &Node {
        &self.0.0
    }

    /// Its nodes, counted once for each use.
    pub fn size(&self) -> usize {
        self.0.1
    }

    /// Whether this is true of one of its nodes.
    pub fn any(&self, test: &mut impl FnMut(&Node) -> bool) -> bool {
        test(self.node()) || (self.node().operands().iter()).any(|operand| operand.any(test))
    }

    pub fn mentions(&self, variable: usize) -> bool {
        self.any(&mut |node| *node == Node::Bound(variable))
    }

    pub fn negated(&self) -> Formula {
        match self.node() {
            Node::Truth(value) => Formula::truth(!value),
            Node::Not(inner) => inner.clone(),
            Node::Binary(Binary::Less, a, b) => b.with(Binary::LessOrEqual, a),
            Node::Binary(Binary::LessOrEqual, a, b) => b.with(Binary::Less, a),
            _ => Formula::new(Node::Not(self.clone())),
        }
    }

    pub fn and(&self, other: &Formula) -> Formula {
        match (self.node(), other.node()) {
            (Node::Truth(false), _) | (_, Node::Truth(true)) => self.clone(),
            (Node::Truth(true), _) => other.clone(),
            _ => Formula::new(Node::Binary(Binary::And, self.clone(), other.clone())),
        }
    }

    pub fn implies(&self, other: &Formula) -> Formula {
        self.and(&other.negated()).negated()
    }

    pub fn or(&self, other: &Formula) -> Formula {
        self.negated().implies(other)
    }

    pub fn choose(&self, then: Formula, otherwise: Formula) -> Formula {
        Formula::new(Node::IfThenElse([self.clone(), then, otherwise]))
    }

    /// A truth value, as a number.
    pub fn one_or_zero(&self) -> Formula {
        self.choose(Formula::number(1), Formula::number(0))
    }

    pub fn is_nonzero(&self) -> Formula {
        self.with(Binary::Equal, &Formula::number(0)).negated()
    }

    pub fn minus(&self) -> Formula {
        Formula::number(0).with(Binary::Subtract, self)
    }

    /// With every bit flipped.
    pub fn complement(&self) -> Formula {
        Formula::number(-1).with(Binary::Subtract, self)
    }

    pub fn with(&self, operator: Binary, other: &Formula) -> Formula {
        match (operator, self.node(), other.node()) {
            (Binary::Add, _, Node::Number(b)) => self.plus(b.clone()),
            (Binary::Subtract, _, Node::Number(b)) => self.plus(-b),
            (Binary::Add, Node::Number(a), _) => other.plus(a.clone()),
            (Binary::Multiply, Node::Number(a), Node::Number(b)) if a.bits() + b.bits() < 128 => {
                Formula::number(a * b)
            }
            _ => Formula::new(Node::Binary(operator, self.clone(), other.clone())),
        }
    }

    pub fn plus(&self, number: impl Into<BigInt>) -> Formula {
        let (base, added) = self.split();
        match (base.node(), added + number.into()) {
            (Node::Number(base), added) => Formula::number(base + added),
            (_, added) if added == BigInt::ZERO => base.clone(),
            (_, added) => Formula::new(Node::Binary(
                Binary::Add,
                base.clone(),
                Formula::number(added),
            )),
        }
    }

    /// A formula, and the number that is added to it.
    pub fn split(&self) -> (&Formula, BigInt) {
        if let Node::Binary(Binary::Add, base, added) = self.node()
            && let Node::Number(added) = added.node()
        {
            return (base, added.clone());
        }
        (self, BigInt::ZERO)
    }

    pub fn advance(&self, index: &Formula, bytes: u64) -> Formula {
        match index.node() {
            Node::Number(zero) if *zero == BigInt::ZERO => self.clone(),
            _ => Formula::new(Node::Advance(self.clone(), index.clone(), bytes)),
        }
    }

    /// The pointer that this one is made from, and each number of elements with their size.
    pub fn route(&self) -> (&Formula, Vec<(&Formula, u64)>) {
        let (mut root, mut steps) = (self, Vec::new());
        while let Node::Advance(from, index, bytes) = root.node() {
            steps.push((index, *bytes));
            root = from;
        }
        steps.reverse();
        (root, steps)
    }

    pub fn conjuncts(&self) -> Vec<&Formula> {
        match self.node() {
            Node::Binary(Binary::And, a, b) => [a.conjuncts(), b.conjuncts()].concat(),
            _ => vec![self],
        }
    }
}
