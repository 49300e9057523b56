//! The builtins on floats, and whether one fits an integer type.

use vouch_programs::{Operator, Sign, TermId, Value, Violation};

use super::{Lowered, Lowering, Typed};
use crate::Specification;
use crate::tree::Binary;
use crate::types::Type;

impl Lowering<'_> {
    /// Tests run on the processor's floats.
    pub(super) fn models_floats(&self) -> bool {
        self.task.models_floats && !self.task.is_whole
    }

    fn float(&mut self, width: u32, number: f64) -> TermId {
        self.program.terms.constant(Value::float(width, number))
    }

    fn float_compare(&mut self, operator: fn(Sign) -> Operator, operands: [TermId; 2]) -> TermId {
        self.apply(operator(Sign::Signed), &operands)
    }

    /// Its whole part must be a value of the type.
    pub(super) fn check_float_fits(&mut self, float: TermId, ty: Type) {
        let Type::Integer(integer) = ty else {
            return;
        };
        let (width, value_bits) = (self.width(float), integer.bits - u32::from(integer.signed));
        let end = 2f64.powi(value_bits as i32);
        let least = if integer.signed { -end } else { 0.0 };
        // One less than the least may round to the least, and then no float is between them.
        let [least, before, end] = [least, least - 1.0, end].map(|it| self.float(width, it));
        let low = match before == least {
            true => self.float_compare(Operator::LessOrEqual, [least, float]),
            false => self.float_compare(Operator::Less, [before, float]),
        };
        let high = self.float_compare(Operator::Less, [float, end]);
        let (fits, what) = (
            self.and(low, high),
            "a float that its integer type cannot hold",
        );
        match self.specification {
            _ if !self.models_floats() && self.as_bool(fits).is_none() => {}
            _ if !self.models_floats() => self.forbid_unless(fits, Violation::Overflow),
            // For SV-COMP, no conversion is an overflow.
            Specification::NoOverflow => {
                self.require(fits, &format!("undefined behaviour: {what}"))
            }
            _ => self.guard(fits, Violation::Overflow, what),
        }
    }

    /// `None` if it is no such function.
    pub(super) fn float_builtin(
        &mut self,
        name: &str,
        arguments: &[Typed],
    ) -> Lowered<Option<Typed>> {
        let is_float = |value: &Typed| matches!(value.ty, Type::Float(_));
        Ok(match (name, arguments) {
            _ if !self.models_floats() => None,
            ("__vouch_double", &[bits]) => {
                let bits = self.bits(bits);
                Some(Typed::new(
                    Type::Float(64),
                    self.apply(Operator::Reinterpret, &[bits]),
                ))
            }
            ("__vouch_bits", &[x]) => {
                let ty = Type::Integer(self.types.integer(crate::types::Rank::LongLong, false));
                Some(Typed::new(ty, self.apply(Operator::Reinterpret, &[x.term])))
            }
            ("__vouch_root" | "__vouch_rootf", &[x]) => Some(Typed::new(
                x.ty,
                self.apply(Operator::SquareRoot, &[x.term]),
            )),
            ("fabs" | "fabsf", &[x]) if is_float(&x) => {
                let zero = self.zero(x.ty);
                Some(self.with_sign_of(x, zero))
            }
            ("copysign" | "copysignf", &[x, sign]) if is_float(&x) && x.ty == sign.ty => {
                Some(self.with_sign_of(x, sign))
            }
            ("fpclassify", &[nan, infinite, normal, subnormal, zero, x]) if is_float(&x) => {
                let classes = [nan, infinite, normal, subnormal, zero].map(|it| self.bits(it));
                Some(self.classify(x, classes))
            }
            (_, &[x]) if is_float(&x) => self.float_test(name, x),
            (_, &[a, b]) if a.ty.is_arithmetic() && b.ty.is_arithmetic() => {
                self.quiet_comparison(name, a, b)?
            }
            _ => None,
        })
    }

    /// Unlike a subtraction, this changes the sign of a NaN too.
    pub(super) fn negate_float(&mut self, x: Typed) -> Typed {
        let (width, bits) = (
            self.width(x.term),
            self.apply(Operator::Reinterpret, &[x.term]),
        );
        let sign = self.number(width, 1 << (width - 1));
        let bits = self.apply(Operator::BitXor, &[bits, sign]);
        Typed::new(x.ty, self.apply(Operator::Reinterpret, &[bits]))
    }

    fn with_sign_of(&mut self, x: Typed, sign: Typed) -> Typed {
        let width = self.width(x.term);
        let [bits, sign] = [x, sign].map(|it| self.apply(Operator::Reinterpret, &[it.term]));
        let parts = [
            self.extract(sign, width - 1, 1),
            self.extract(bits, 0, width - 1),
        ];
        let bits = self.apply(Operator::Concatenate, &parts);
        Typed::new(x.ty, self.apply(Operator::Reinterpret, &[bits]))
    }

    /// The `int` for its class, of those for NaN, infinite, normal, subnormal and zero.
    fn classify(&mut self, x: Typed, classes: [TermId; 5]) -> Typed {
        let (width, zero) = (self.width(x.term), self.zero(x.ty));
        let least_normal = if width == 32 {
            f32::MIN_POSITIVE.into()
        } else {
            f64::MIN_POSITIVE
        };
        let magnitude = self.with_sign_of(x, zero).term;
        let magnitude = self.apply(Operator::Reinterpret, &[magnitude]);
        let [infinity, least_normal] = [f64::INFINITY, least_normal].map(|number| {
            let float = self.float(width, number);
            self.apply(Operator::Reinterpret, &[float])
        });
        let tests = [
            self.below(infinity, magnitude),
            self.equal(infinity, magnitude),
            self.at_most(least_normal, magnitude),
            self.truth_of_bits(magnitude),
        ];
        let cases = tests.into_iter().zip(classes).rev();
        Typed::new(
            Type::INT,
            cases.fold(classes[4], |rest, (test, class)| {
                self.choose(test, class, rest)
            }),
        )
    }

    fn truth_of_bits(&mut self, bits: TermId) -> TermId {
        let is_zero = self.equals_zero(bits);
        self.not(is_zero)
    }

    /// gcc's builtins, and the functions behind glibc's macros.
    fn float_test(&mut self, name: &str, x: Typed) -> Option<Typed> {
        let bits = self.apply(Operator::Reinterpret, &[x.term]);
        let is_negative = self.is_negative(bits);
        let [zero, one, two, three, four, minus_one] =
            [0, 1, 2, 3, 4, u128::MAX].map(|it| self.number(32, it));
        let classes = match name.trim_start_matches("__") {
            "signbit" | "signbitf" => return Some(Typed::new(Type::INT, is_negative)),
            "isnan" | "isnanf" => [one, zero, zero, zero, zero],
            "isinf" | "isinff" | "isinf_sign" => [
                zero,
                self.choose(is_negative, minus_one, one),
                zero,
                zero,
                zero,
            ],
            "isfinite" | "finite" | "finitef" => [zero, zero, one, one, one],
            "isnormal" => [zero, zero, one, zero, zero],
            "fpclassify" | "fpclassifyf" => [zero, one, four, three, two],
            _ => return None,
        };
        Some(self.classify(x, classes))
    }

    fn quiet_comparison(&mut self, name: &str, a: Typed, b: Typed) -> Lowered<Option<Typed>> {
        let (either, is_negated): (&[Binary], _) = match name {
            "isgreater" => (&[Binary::Greater], false),
            "isgreaterequal" => (&[Binary::GreaterOrEqual], false),
            "isless" => (&[Binary::Less], false),
            "islessequal" => (&[Binary::LessOrEqual], false),
            "islessgreater" => (&[Binary::Less, Binary::Greater], false),
            "isunordered" => (&[Binary::Less, Binary::GreaterOrEqual], true),
            _ => return Ok(None),
        };
        let mut any = self.boolean(false);
        for &operator in either {
            let holds = self.binary(operator, a, b)?;
            let holds = self.truth(holds)?;
            any = self.or(any, holds);
        }
        Ok(Some(Typed::new(
            Type::INT,
            if is_negated { self.not(any) } else { any },
        )))
    }
}
