//! What the binary operators of a clause mean.

use vouch_acsl::syntax::Expression;
use vouch_acsl::{Binary, Formula, Node};

use super::Lowered;
use super::meaning::{Meaning, Reader};

impl<'a> Reader<'_, 'a> {
    pub fn binary(
        &mut self,
        operator: &str,
        left: &'a Expression,
        right: &'a Expression,
    ) -> Lowered<Meaning> {
        use Meaning::{Number, Pointer, Truth};
        if operator == ".." {
            return self.refuse("a range is only supported as in \\valid(a + (0..n-1))");
        }
        let (a, b) = match (operator, self.value(left)?, self.value(right)?) {
            ("&&" | "||" | "==>" | "<==>" | "^^", a, b) => {
                let (a, b) = (self.as_truth(a), self.as_truth(b));
                return Ok(Truth(match operator {
                    "&&" => a.and(&b),
                    "||" => a.or(&b),
                    "==>" => a.implies(&b),
                    "<==>" => a.with(Binary::Iff, &b),
                    _ => a.with(Binary::Iff, &b).negated(),
                }));
            }
            ("==", a, b) => return self.equal(a, b).map(Truth),
            ("!=", a, b) => return Ok(Truth(self.equal(a, b)?.negated())),
            ("+", Pointer(a, ty), Number(b)) | ("+", Number(b), Pointer(a, ty)) => {
                return Ok(Pointer(a.advance(&b, self.size(ty)?), ty));
            }
            ("-", Pointer(a, ty), Number(b)) => {
                return Ok(Pointer(a.advance(&b.minus(), self.size(ty)?), ty));
            }
            ("-", Pointer(a, ty), Pointer(b, _)) => {
                let size = Formula::number(self.size(ty)?);
                return Ok(Number(distance(&a, &b).with(Binary::Divide, &size)));
            }
            ("<" | "<=" | ">" | ">=", Pointer(a, _), Pointer(b, _)) => {
                (distance(&a, &b), Formula::number(0))
            }
            (_, a, b) => (self.as_number(a)?, self.as_number(b)?),
        };
        Ok(match operator {
            "<" => Truth(a.with(Binary::Less, &b)),
            ">" => Truth(b.with(Binary::Less, &a)),
            "<=" => Truth(a.with(Binary::LessOrEqual, &b)),
            ">=" => Truth(b.with(Binary::LessOrEqual, &a)),
            "+" => Number(a.with(Binary::Add, &b)),
            "-" => Number(a.with(Binary::Subtract, &b)),
            "*" => Number(a.with(Binary::Multiply, &b)),
            "/" => Number(a.with(Binary::Divide, &b)),
            "%" => Number(a.with(Binary::Remainder, &b)),
            "&" => Number(a.with(Binary::BitAnd, &b)),
            "|" => Number(a.with(Binary::BitOr, &b)),
            "^" => Number(a.with(Binary::BitXor, &b)),
            _ => Number(self.shift(operator == "<<", &a, &b)?),
        })
    }

    fn equal(&mut self, a: Meaning, b: Meaning) -> Lowered<Formula> {
        use Meaning::{Number, Pointer, Truth};
        Ok(match (a, b) {
            (Pointer(a, _), b) | (b, Pointer(a, _)) => match b {
                Pointer(b, _) => equal_pointers(&a, &b),
                Number(zero) if zero == Formula::number(0) => equal_pointers(&a, &self.null()),
                _ => return self.refuse("a pointer is compared with a number"),
            },
            // ACSL converts the number to a truth value, and C the other way round.
            (Truth(a), b) | (b, Truth(a)) => a.with(Binary::Iff, &self.as_truth(b)),
            (a, b) => a.formula().with(Binary::Equal, b.formula()),
        })
    }

    fn shift(&self, is_left: bool, value: &Formula, count: &Formula) -> Lowered<Formula> {
        let factor = match count.node() {
            Node::Number(count) => u8::try_from(count).ok().filter(|&count| count <= 64),
            _ => None,
        };
        let Some(factor) = factor.map(|count| Formula::number(1u128 << count)) else {
            return self.refuse("a shift must be by a constant from 0 to 64");
        };
        if is_left {
            return Ok(value.with(Binary::Multiply, &factor));
        }
        let rounded_down = value
            .complement()
            .with(Binary::Divide, &factor)
            .complement();
        let is_negative = value.with(Binary::Less, &Formula::number(0));
        Ok(is_negative.choose(rounded_down, value.with(Binary::Divide, &factor)))
    }
}

pub fn same_object(a: &Formula, b: &Formula) -> Formula {
    a.route().0.with(Binary::SameObject, b.route().0)
}

/// In bytes, from `b` to `a`.
pub fn distance(a: &Formula, b: &Formula) -> Formula {
    let mut sum = a.route().0.with(Binary::Distance, b.route().0);
    for (pointer, operator) in [(a, Binary::Add), (b, Binary::Subtract)] {
        for (index, bytes) in pointer.route().1 {
            sum = sum.with(
                operator,
                &index.with(Binary::Multiply, &Formula::number(bytes)),
            );
        }
    }
    sum
}

pub fn equal_pointers(a: &Formula, b: &Formula) -> Formula {
    same_object(a, b).and(&distance(a, b).with(Binary::Equal, &Formula::number(0)))
}
