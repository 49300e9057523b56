//! The operators, with the sorts that they take and give.

use super::Sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Not,
    Inc,
    Dec,
    Neg,
    Redand,
    Redor,
    Redxor,
    Uext,
    Sext,
    /// From this bit upwards.
    Slice(usize),
    Implies,
    Eq,
    Neq,
    Ugt,
    Ugte,
    Ult,
    Ulte,
    Sgt,
    Sgte,
    Slt,
    Slte,
    And,
    Nand,
    Nor,
    Or,
    Xnor,
    Xor,
    Rol,
    Ror,
    Sll,
    Sra,
    Srl,
    Add,
    Sub,
    Mul,
    Udiv,
    Urem,
    Sdiv,
    Srem,
    Smod,
    Uaddo,
    Saddo,
    Usubo,
    Ssubo,
    Umulo,
    Smulo,
    Udivo,
    Sdivo,
    Concat,
    Ite,
    Read,
    Write,
}

impl Operator {
    /// Whether it multiplies or divides, and so takes gates in the square of its width.
    pub fn is_quadratic(self) -> bool {
        use Operator::*;
        matches!(self, Mul | Udiv | Urem | Sdiv | Srem | Smod | Umulo | Smulo)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Signature {
    Unary,
    Reduction,
    Extension,
    Slice,
    Logical,
    Equality,
    Predicate,
    Binary,
    Concat,
    Ite,
    Read,
    Write,
}

pub(super) fn by_keyword(keyword: &[u8]) -> Option<(Operator, Signature)> {
    use Operator::*;
    use Signature::{Binary, Equality, Extension, Logical, Predicate, Reduction, Unary};
    Some(match keyword {
        b"not" => (Not, Unary),
        b"inc" => (Inc, Unary),
        b"dec" => (Dec, Unary),
        b"neg" => (Neg, Unary),
        b"redand" => (Redand, Reduction),
        b"redor" => (Redor, Reduction),
        b"redxor" => (Redxor, Reduction),
        b"uext" => (Uext, Extension),
        b"sext" => (Sext, Extension),
        b"slice" => (Slice(0), Signature::Slice),
        b"iff" => (Xnor, Logical),
        b"implies" => (Implies, Logical),
        b"eq" => (Eq, Equality),
        b"neq" => (Neq, Equality),
        b"ugt" => (Ugt, Predicate),
        b"ugte" => (Ugte, Predicate),
        b"ult" => (Ult, Predicate),
        b"ulte" => (Ulte, Predicate),
        b"sgt" => (Sgt, Predicate),
        b"sgte" => (Sgte, Predicate),
        b"slt" => (Slt, Predicate),
        b"slte" => (Slte, Predicate),
        b"and" => (And, Binary),
        b"nand" => (Nand, Binary),
        b"nor" => (Nor, Binary),
        b"or" => (Or, Binary),
        b"xnor" => (Xnor, Binary),
        b"xor" => (Xor, Binary),
        b"rol" => (Rol, Binary),
        b"ror" => (Ror, Binary),
        b"sll" => (Sll, Binary),
        b"sra" => (Sra, Binary),
        b"srl" => (Srl, Binary),
        b"add" => (Add, Binary),
        b"sub" => (Sub, Binary),
        b"mul" => (Mul, Binary),
        b"udiv" => (Udiv, Binary),
        b"urem" => (Urem, Binary),
        b"sdiv" => (Sdiv, Binary),
        b"srem" => (Srem, Binary),
        b"smod" => (Smod, Binary),
        b"uaddo" => (Uaddo, Predicate),
        b"saddo" => (Saddo, Predicate),
        b"usubo" => (Usubo, Predicate),
        b"ssubo" => (Ssubo, Predicate),
        b"umulo" => (Umulo, Predicate),
        b"smulo" => (Smulo, Predicate),
        b"udivo" => (Udivo, Predicate),
        b"sdivo" => (Sdivo, Predicate),
        b"concat" => (Concat, Signature::Concat),
        b"ite" => (Ite, Signature::Ite),
        b"read" => (Read, Signature::Read),
        b"write" => (Write, Signature::Write),
        _ => return None,
    })
}

impl Signature {
    /// How many operands there are, and how many plain numbers after them.
    pub fn arity(self) -> (usize, usize) {
        match self {
            Signature::Unary | Signature::Reduction => (1, 0),
            Signature::Extension => (1, 1),
            Signature::Slice => (1, 2),
            Signature::Ite | Signature::Write => (3, 0),
            _ => (2, 0),
        }
    }

    /// The sort of the result. The error says what the operands should have been.
    pub fn result(self, operands: &[Sort], numbers: &[usize]) -> Result<Sort, &'static str> {
        let are_words = !operands.iter().any(|sort| sort.is_array());
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let element = Sort::word(first.width);
        let is_addressed = || first.is_array() && operands[1] == Sort::word(first.address);
        let (fits, result, needs) = match self {
            Signature::Unary => (are_words, first, "a bit-vector"),
            Signature::Reduction => (are_words, Sort::BOOLEAN, "a bit-vector"),
            Signature::Extension => (
                are_words,
                Sort::word(first.width.saturating_add(numbers[0])),
                "a bit-vector",
            ),
            Signature::Slice => (
                are_words && first.width > numbers[0] && numbers[0] >= numbers[1],
                Sort::word(numbers[0].saturating_sub(numbers[1]).saturating_add(1)),
                "a bit-vector, then an upper and a lower bit within it",
            ),
            Signature::Logical => (
                operands == [Sort::BOOLEAN; 2],
                Sort::BOOLEAN,
                "two single bits",
            ),
            Signature::Equality => (first == last, Sort::BOOLEAN, "two values of one sort"),
            Signature::Predicate => (
                are_words && first == last,
                Sort::BOOLEAN,
                "two bit-vectors of one width",
            ),
            Signature::Binary => (
                are_words && first == last,
                first,
                "two bit-vectors of one width",
            ),
            Signature::Concat => (
                are_words,
                Sort::word(first.width + last.width),
                "two bit-vectors",
            ),
            Signature::Ite => (
                first == Sort::BOOLEAN && operands[1] == last,
                last,
                "a single bit and two values of one sort",
            ),
            Signature::Read => (is_addressed(), element, "an array and an address of it"),
            Signature::Write => (
                is_addressed() && last == element,
                first,
                "an array, an address of it and an element",
            ),
        };
        if fits { Ok(result) } else { Err(needs) }
    }
}
