//! Terms, with the simplifications that keep them close to the source and checks out of sight.

use vouch_programs::{Node, Operator, Sign, Sort, TermId, Value, VariableId};

use super::{Lowering, Typed};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        self.program.terms.apply(operator, operands)
    }

    pub(super) fn sort(&self, term: TermId) -> Sort {
        self.program.terms.sort(term)
    }

    pub(super) fn is_pointer(&self, term: TermId) -> bool {
        matches!(self.sort(term), Sort::Pointer(_))
    }

    pub(super) fn width(&self, term: TermId) -> u32 {
        match self.sort(term) {
            Sort::Bits(width) | Sort::Float(width) | Sort::Pointer(width) => width,
            Sort::Bool | Sort::Integer => 1,
        }
    }

    pub(super) fn operator(&self, term: TermId) -> Option<(Operator, &[TermId])> {
        match self.program.terms.node(term) {
            Node::Apply(operator, operands) => Some((*operator, operands)),
            _ => None,
        }
    }

    pub(super) fn read_variable(&mut self, variable: VariableId) -> TermId {
        let sort = self.program.variable(variable).sort;
        self.program.terms.variable(variable, sort)
    }

    pub(super) fn as_constant(&self, term: TermId) -> Option<&Value> {
        self.program.terms.as_constant(term)
    }

    pub(super) fn as_bool(&self, term: TermId) -> Option<bool> {
        match self.as_constant(term)? {
            Value::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub(super) fn as_number(&self, term: TermId) -> Option<u128> {
        match self.as_constant(term)? {
            Value::Bits { bits, .. } => Some(*bits),
            _ => None,
        }
    }

    pub(super) fn is_zero(&self, term: TermId) -> bool {
        self.as_constant(term) == Some(&Value::zero(self.sort(term)))
    }

    pub(super) fn boolean(&mut self, value: bool) -> TermId {
        self.program.terms.constant(Value::Bool(value))
    }

    pub(super) fn number(&mut self, width: u32, bits: u128) -> TermId {
        self.program.terms.constant(Value::bits(width, bits))
    }

    /// A `size_t`.
    pub(super) fn word(&mut self, value: u64) -> TermId {
        self.number(self.program.pointer_bits, value.into())
    }

    pub(super) fn zero_of(&mut self, sort: Sort) -> TermId {
        self.program.terms.constant(Value::zero(sort))
    }

    pub(super) fn zero(&mut self, ty: Type) -> Typed {
        let term = self.zero_of(self.types.sort(ty));
        Typed::new(ty, term)
    }

    pub(super) fn null(&mut self) -> TermId {
        self.zero_of(Sort::Pointer(self.program.pointer_bits))
    }

    pub(super) fn not(&mut self, term: TermId) -> TermId {
        match self.operator(term) {
            Some((Operator::Not, &[inner])) => inner,
            _ => self.apply(Operator::Not, &[term]),
        }
    }

    pub(super) fn and(&mut self, a: TermId, b: TermId) -> TermId {
        match (self.as_bool(a), self.as_bool(b)) {
            (Some(false), _) | (_, Some(true)) => a,
            (Some(true), _) | (_, Some(false)) => b,
            _ => self.apply(Operator::And, &[a, b]),
        }
    }

    pub(super) fn or(&mut self, a: TermId, b: TermId) -> TermId {
        match (self.as_bool(a), self.as_bool(b)) {
            (Some(true), _) | (_, Some(false)) => a,
            (Some(false), _) | (_, Some(true)) => b,
            _ => self.apply(Operator::Or, &[a, b]),
        }
    }

    pub(super) fn choose(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.as_bool(condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None => self.apply(Operator::IfThenElse, &[condition, then, otherwise]),
        }
    }

    pub(super) fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        self.apply(Operator::Equal, &[a, b])
    }

    pub(super) fn equals_zero(&mut self, term: TermId) -> TermId {
        let zero = self.zero_of(self.sort(term));
        self.equal(term, zero)
    }

    /// Unsigned.
    pub(super) fn below(&mut self, a: TermId, b: TermId) -> TermId {
        self.apply(Operator::Less(Sign::Unsigned), &[a, b])
    }

    /// Unsigned.
    pub(super) fn at_most(&mut self, a: TermId, b: TermId) -> TermId {
        match self.is_zero(a) || a == b {
            true => self.boolean(true),
            false => self.apply(Operator::LessOrEqual(Sign::Unsigned), &[a, b]),
        }
    }

    pub(super) fn is_negative(&mut self, term: TermId) -> TermId {
        let zero = self.zero_of(self.sort(term));
        self.apply(Operator::Less(Sign::Signed), &[term, zero])
    }

    pub(super) fn add(&mut self, a: TermId, b: TermId) -> TermId {
        match (self.is_zero(a), self.is_zero(b)) {
            (true, _) => b,
            (_, true) => a,
            _ => self.apply(Operator::Add, &[a, b]),
        }
    }

    pub(super) fn subtract(&mut self, a: TermId, b: TermId) -> TermId {
        match self.is_zero(b) {
            true => a,
            false => self.apply(Operator::Subtract, &[a, b]),
        }
    }

    pub(super) fn multiply(&mut self, a: TermId, b: TermId) -> TermId {
        match (self.as_number(a), self.as_number(b)) {
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ => self.apply(Operator::Multiply, &[a, b]),
        }
    }

    /// Whether the product of two `size_t` is one too.
    pub(super) fn product_fits(&mut self, a: TermId, b: TermId) -> TermId {
        let most = u64::MAX >> (64 - self.program.pointer_bits);
        let (factor, other) = match (self.as_number(a), self.as_number(b)) {
            (Some(factor), _) => (factor, b),
            (_, Some(factor)) => (factor, a),
            _ => {
                let wide = 2 * self.program.pointer_bits;
                let factors = [a, b].map(|factor| self.resize(factor, Sign::Unsigned, wide));
                let product = self.apply(Operator::Multiply, &factors);
                let most = self.number(wide, most.into());
                return self.at_most(product, most);
            }
        };
        if factor <= 1 {
            return self.boolean(true);
        }
        let most = self.word(most / factor as u64);
        self.at_most(other, most)
    }

    /// Cuts bits off, or extends them as `sign` says.
    pub(super) fn resize(&mut self, term: TermId, sign: Sign, width: u32) -> TermId {
        let from = self.width(term);
        match self.operator(term) {
            _ if width == from => term,
            Some((Operator::Extend(first, _), &[inner]))
                if width < from || first == sign || first == Sign::Unsigned =>
            {
                self.resize(inner, first, width)
            }
            _ if width > from => self.apply(Operator::Extend(sign, width), &[term]),
            _ => self.extract(term, 0, width),
        }
    }

    pub(super) fn extract(&mut self, term: TermId, low: u32, width: u32) -> TermId {
        match width == self.width(term) {
            true => term,
            false => self.apply(Operator::Extract { low, width }, &[term]),
        }
    }

    /// The width that a term was extended from, or else its own.
    pub(super) fn significant_bits(&self, term: TermId) -> u32 {
        match self.operator(term) {
            Some((Operator::Extend(..), &[inner])) => self.width(inner),
            _ => self.width(term),
        }
    }
}
