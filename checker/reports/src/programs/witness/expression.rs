//! Terms as C expressions without undefined behaviour: whatever can wrap is computed unsigned.

use vouch_programs::{Node, Operator, Sign, Sort, TermId, Terms, Value, VariableId};

use crate::programs::harness::literal;

/// A term that is larger as a tree is left out, which also bounds the recursion.
const MOST_NODES: usize = 200;

/// `None` if the term reads memory, or a variable for which `variable` gives no name and sign.
pub fn condition(
    terms: &Terms,
    term: TermId,
    variable: &dyn Fn(VariableId) -> Option<(String, Sign)>,
) -> Option<String> {
    let mut writer = Writer {
        terms,
        variable,
        nodes_left: MOST_NODES,
    };
    writer.truth(term)
}

struct Writer<'a> {
    terms: &'a Terms,
    variable: &'a dyn Fn(VariableId) -> Option<(String, Sign)>,
    nodes_left: usize,
}

impl Writer<'_> {
    fn truth(&mut self, term: TermId) -> Option<String> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let (operator, operands) = match self.terms.node(term) {
            Node::Constant(value) => return Some(literal(value, false)),
            Node::Variable(id, _) => return Some(format!("({} != 0)", (self.variable)(*id)?.0)),
            Node::Old(..) => return None,
            Node::Apply(operator, operands) => (*operator, &operands[..]),
        };
        let (symbol, sign) = match (operator, operands) {
            (Operator::Not, &[a]) => return Some(format!("!{}", self.truth(a)?)),
            (Operator::IfThenElse, &[condition, a, b]) => {
                let [condition, a, b] = [condition, a, b].map(|term| self.truth(term));
                return Some(format!("({} ? {} : {})", condition?, a?, b?));
            }
            (Operator::And, _) => ("&&", None),
            (Operator::Or, _) => ("||", None),
            (Operator::Equal, &[a, _]) if self.terms.sort(a) == Sort::Bool => ("==", None),
            (Operator::Equal, &[a, b]) => ("==", Some(self.natural_sign([a, b]))),
            (Operator::Less(sign), _) => ("<", Some(sign)),
            (Operator::LessOrEqual(sign), _) => ("<=", Some(sign)),
            _ => return None,
        };
        let [a, b] = [operands[0], operands[1]].map(|operand| match sign {
            Some(sign) => self.number(operand, sign),
            None => self.truth(operand),
        });
        Some(format!("({} {symbol} {})", a?, b?))
    }

    /// The reading that needs the fewest casts.
    fn natural_sign(&self, operands: [TermId; 2]) -> Sign {
        let sign = |term| match self.terms.node(term) {
            Node::Variable(id, _) => Some((self.variable)(*id)?.1),
            Node::Apply(..) => Some(Sign::Unsigned),
            _ => None,
        };
        (operands.into_iter().find_map(sign)).unwrap_or(Sign::Unsigned)
    }

    /// An expression with the term's value when its bits are read this way.
    fn number(&mut self, term: TermId, sign: Sign) -> Option<String> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let Sort::Bits(width) = self.terms.sort(term) else {
            return None;
        };
        let cast = cast(width, sign)?;
        let (text, has) = match self.terms.node(term) {
            // Without a suffix, a long constant might be shifted or multiplied as a short one.
            Node::Constant(value) if width == 64 => (literal(value, sign == Sign::Signed), None),
            Node::Constant(value) if width == 32 => {
                (literal(value, sign == Sign::Signed), Some(sign))
            }
            Node::Constant(value) => (literal(value, true), None),
            Node::Variable(id, _) => (self.variable)(*id).map(|(name, own)| (name, Some(own)))?,
            Node::Old(..) => return None,
            Node::Apply(operator, operands) => self.compute(*operator, operands, width, sign)?,
        };
        Some(if has == Some(sign) {
            text
        } else {
            format!("{cast}{text}")
        })
    }

    /// The text, and the sign of its type if that has the right width.
    fn compute(
        &mut self,
        operator: Operator,
        operands: &[TermId],
        width: u32,
        wanted: Sign,
    ) -> Option<(String, Option<Sign>)> {
        use {Operator::*, Sign::Unsigned};
        let constant = (operands.last()).and_then(|&last| self.terms.as_constant(last));
        let (symbol, sign) = match (operator, constant.and_then(Value::as_signed)) {
            (Extend(sign, _), _) => return Some((self.number(operands[0], sign)?, None)),
            (Extract { low: 0, .. }, _) => {
                return Some((self.number(operands[0], Unsigned)?, None));
            }
            (IfThenElse, _) => {
                let condition = self.truth(operands[0])?;
                let [a, b] = [operands[1], operands[2]].map(|term| self.number(term, wanted));
                return Some((format!("({condition} ? {} : {})", a?, b?), Some(wanted)));
            }
            // C would compute these as signed integers.
            _ if width < 32 => return None,
            (Add, _) => ("+", Unsigned),
            (Subtract, _) => ("-", Unsigned),
            (Multiply, _) => ("*", Unsigned),
            (BitAnd, _) => ("&", Unsigned),
            (BitOr, _) => ("|", Unsigned),
            (BitXor, _) => ("^", Unsigned),
            (Divide(sign), Some(1..)) => ("/", sign),
            (Remainder(sign), Some(1..)) => ("%", sign),
            (ShiftLeft, Some(by @ 0..)) if by < width.into() => ("<<", Unsigned),
            (ShiftRight(sign), Some(by @ 0..)) if by < width.into() => (">>", sign),
            _ => return None,
        };
        let [a, b] = [operands[0], operands[1]].map(|operand| self.number(operand, sign));
        Some((format!("({} {symbol} {})", a?, b?), Some(sign)))
    }
}

fn cast(width: u32, sign: Sign) -> Option<&'static str> {
    let [signed, unsigned] = match width {
        8 => ["(signed char)", "(unsigned char)"],
        16 => ["(short)", "(unsigned short)"],
        32 => ["(int)", "(unsigned)"],
        64 => ["(long long)", "(unsigned long long)"],
        _ => return None,
    };
    Some(if sign == Sign::Signed {
        signed
    } else {
        unsigned
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const WIDTHS: [u32; 4] = [8, 16, 32, 64];

    /// Builds random terms, each twice: over variables, and over their values.
    struct Generator {
        random: fastrand::Rng,
        terms: Terms,
        /// Two of each width: a signed one, then an unsigned one.
        values: Vec<Value>,
    }

    impl Generator {
        fn value(&mut self, width: u32) -> Value {
            let edge = [0, 1, 3, u128::MAX, 1 << (width - 1), self.random.u128(..)];
            Value::bits(width, edge[self.random.usize(..edge.len())])
        }

        fn apply(&mut self, operator: Operator, operands: &[[TermId; 2]]) -> [TermId; 2] {
            [0, 1].map(|twin| {
                let operands: Vec<TermId> = operands.iter().map(|pair| pair[twin]).collect();
                self.terms.apply(operator, &operands)
            })
        }

        fn truth(&mut self, depth: u32) -> [TermId; 2] {
            let (size, sign) = (self.random.usize(..4), sign_of(self.random.u32(..2)));
            let comparisons = [
                Operator::Equal,
                Operator::Less(sign),
                Operator::LessOrEqual(sign),
            ];
            let operands = [self.number(size, depth), self.number(size, depth)];
            let operator = comparisons[self.random.usize(..3)];
            let comparison = self.apply(operator, &operands);
            match self.random.bool() {
                true => comparison,
                false => self.apply(Operator::Not, &[comparison]),
            }
        }

        fn number(&mut self, size: usize, depth: u32) -> [TermId; 2] {
            use Operator::*;
            let (width, other) = (WIDTHS[size], self.random.usize(..4));
            let sign = sign_of(self.random.u32(..2));
            match self.random.u8(..if depth == 0 { 2 } else { 7 }) {
                0 => {
                    let value = self.value(width);
                    [self.terms.constant(value); 2]
                }
                1 => {
                    let index = 2 * size + self.random.usize(..2);
                    let variable = self
                        .terms
                        .variable(VariableId(index as u32), Sort::Bits(width));
                    [variable, self.terms.constant(self.values[index].clone())]
                }
                2 => {
                    let operands = [
                        self.truth(0),
                        self.number(size, depth - 1),
                        self.number(size, 0),
                    ];
                    self.apply(IfThenElse, &operands)
                }
                3 if other != size => {
                    let operator = match other < size {
                        true => Extend(sign, width),
                        false => Extract { low: 0, width },
                    };
                    let operand = self.number(other, depth - 1);
                    self.apply(operator, &[operand])
                }
                _ => {
                    let operators = [Add, Subtract, Multiply, BitAnd, BitOr, BitXor, ShiftLeft];
                    let signed = [Divide(sign), Remainder(sign), ShiftRight(sign)];
                    let all = [&operators[..], &signed].concat();
                    let operator = all[self.random.usize(..all.len())];
                    let operands = [self.number(size, depth - 1), self.number(size, 0)];
                    self.apply(operator, &operands)
                }
            }
        }
    }

    fn sign_of(index: u32) -> Sign {
        [Sign::Signed, Sign::Unsigned][index as usize % 2]
    }

    #[test]
    fn gcc_gives_each_expression_the_value_of_its_term_without_undefined_behaviour() {
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(1),
            terms: Terms::default(),
            values: Vec::new(),
        };
        let (mut program, mut written) = ("#include <assert.h>\nint main(void) {\n".to_owned(), 0);
        for _ in 0..20 {
            generator.values = (0..8)
                .map(|index| generator.value(WIDTHS[index / 2]))
                .collect();
            program += "{\n";
            for (index, value) in (0..).zip(&generator.values) {
                let cast = cast(WIDTHS[index as usize / 2], sign_of(index)).unwrap();
                let (name, value) = (cast.trim_matches(['(', ')']), literal(value, true));
                program += &format!("{name} v{index} = {value};\n");
            }
            for _ in 0..60 {
                let [term, value] = generator.truth(2);
                let variable = |id: VariableId| Some((format!("v{}", id.0), sign_of(id.0)));
                if let Some(text) = condition(&generator.terms, term, &variable) {
                    let value = literal(generator.terms.as_constant(value).unwrap(), false);
                    program += &format!("assert({text} == {value});\n");
                    written += 1;
                }
            }
            program += "}\n";
        }
        assert!(written > 300, "only {written} terms were written");
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("all.c"), program + "}\n").unwrap();
        let script =
            "gcc -w -fsanitize=undefined -fsanitize-undefined-trap-on-error all.c && ./a.out";
        let mut shell = Command::new("sh");
        let ran = shell
            .args(["-c", script])
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            ran.status.success(),
            "{}",
            String::from_utf8_lossy(&ran.stderr)
        );
    }
}
