//! From one type to another.

use vouch_programs::{Operator, Sign, Sort, TermId, VariableId};

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn convert(&mut self, value: Typed, ty: Type) -> Lowered<Typed> {
        use Type::*;
        self.check_live(
            value.term,
            value.ty.is_pointer() && matches!(ty, Integer(_)),
        );
        let term = match (value.ty, ty) {
            (_, Void) => return Ok(self.zero(Void)),
            (Record(_), Record(_)) if self.types.agree(value.ty, ty) => value.term,
            (from @ Opaque { .. }, to) if from == to => value.term,
            (Pointer(_), Float(_)) | (Float(_), Pointer(_)) => return self.mismatch(value.ty, ty),
            (from, to) if !from.is_scalar() || !to.is_scalar() => return self.mismatch(from, to),
            (Opaque { name, .. }, _) | (_, Opaque { name, .. }) => {
                return Ok(self.unmodelled(&format!("the type {name}"), ty));
            }
            (_, Bool) => self.truth(value)?,
            (Float(from), Float(to)) if from == to => value.term,
            (Float(_), _) => {
                let convert = Operator::Convert(ty.sign(), self.types.sort(ty));
                self.check_float_fits(value.term, ty);
                self.apply(convert, &[value.term])
            }
            (from, Float(width)) => {
                let bits = self.bits(value);
                self.apply(Operator::Convert(from.sign(), Sort::Float(width)), &[bits])
            }
            (from, Integer(to)) => match self.sort(value.term) {
                Sort::Bool if to.bits > 1 => value.term,
                Sort::Pointer(width)
                    if width == to.bits && self.known_object(value.term) != Some(0) =>
                {
                    value.term
                }
                _ => {
                    // gcc extends a pointer as if it were signed.
                    let sign = if matches!(from, Pointer(_)) {
                        Sign::Signed
                    } else {
                        from.sign()
                    };
                    let bits = self.bits(value);
                    self.resize(bits, sign, to.bits)
                }
            },
            _ => self.as_pointer(value),
        };
        let is_record = matches!(self.types.pointee(ty), Some(Record(_)));
        let within = (value.within).filter(|_| ty == value.ty || ty.is_pointer() && !is_record);
        Ok(Typed { ty, term, within })
    }

    fn mismatch<T>(&self, from: Type, to: Type) -> Lowered<T> {
        let [from, to] = [from, to].map(|ty| match ty {
            Type::Pointer(_) => "a pointer".to_owned(),
            _ => self.types.spelling(ty),
        });
        self.invalid(format!("cannot convert from {from} to {to}"))
    }

    /// An integer or a pointer, as a pointer.
    pub(super) fn as_pointer(&mut self, value: Typed) -> TermId {
        if self.is_pointer(value.term) {
            return value.term;
        }
        let (null, (offset, ..)) = (self.null(), self.as_word(value));
        self.facts.forges_pointer |= self.as_constant(offset).is_none();
        self.advance(null, offset)
    }

    pub(super) fn truth(&mut self, value: Typed) -> Lowered<TermId> {
        if self.sort(value.term) == Sort::Bool {
            return Ok(value.term);
        }
        self.check_live(value.term, value.ty.is_pointer());
        let term = match value.ty.is_integer() && self.facts.exposes_address {
            true => self.bits(value),
            false => value.term,
        };
        let is_zero = self.equals_zero(term);
        Ok(self.not(is_zero))
    }

    /// An integer or a pointer, as bits of its type's width.
    pub(super) fn bits(&mut self, value: Typed) -> TermId {
        match self.sort(value.term) {
            Sort::Bool => {
                let width = match value.ty {
                    Type::Integer(integer) => integer.bits,
                    _ => 8,
                };
                let [one, zero] = [1, 0].map(|bit| self.number(width, bit));
                self.choose(value.term, one, zero)
            }
            Sort::Pointer(_) => self.address_number(value.term),
            _ => value.term,
        }
    }

    /// The term in the sort that its type usually has.
    pub(super) fn plain(&mut self, value: Typed) -> TermId {
        match value.ty {
            Type::Integer(_) => self.bits(value),
            _ => value.term,
        }
    }

    /// The term to assign to a variable of the value's type.
    pub(super) fn fit(&mut self, variable: VariableId, value: Typed) -> TermId {
        let (sort, variable) = (
            self.sort(value.term),
            &mut self.program.variables[variable.index()],
        );
        if matches!(variable.sort, Sort::Pointer(_)) {
            return self.as_pointer(value);
        }
        if matches!(sort, Sort::Pointer(_)) && self.learns_carriers {
            // This walk will not be the last, so it may as well learn what follows from here.
            self.facts.carriers.insert(variable.name.clone());
            variable.sort = sort;
            return value.term;
        }
        self.plain(value)
    }
}
