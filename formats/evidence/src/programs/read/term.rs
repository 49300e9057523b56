//! Reading terms, and checking their sorts.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use vouch_programs::{Operator, Sign, Sort, TermId, Value};
use vouch_source::Error;

use super::Reader;
use crate::programs::syntax::{OPERATORS, is_plain_name};

/// The reader recurses. Definitions give any depth without nesting.
const MOST_NESTING: usize = 200;
/// Constants are computed as they are read, and a few squarings would fill the memory.
const MOST_INTEGER_BITS: u64 = 1 << 16;

impl Reader<'_> {
    pub(super) fn term(&mut self, depth: usize) -> Result<TermId, Error> {
        let value = match self.word("a term")? {
            "(" if depth == MOST_NESTING => {
                let cause = format!("terms nest deeper than the limit of {MOST_NESTING}");
                return Err(self.lines.error(cause));
            }
            "(" => {
                let term = self.form(depth + 1)?;
                return match self.word("\")\"")? {
                    ")" => Ok(term),
                    other => Err(self.unexpected("\")\"", other)),
                };
            }
            ")" => return Err(self.unexpected("a term", ")")),
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "null" => Value::pointer(self.program.pointer_bits, 0, 0),
            name if is_plain_name(name) => {
                let id = self.variable_named(name)?;
                return Ok(self.terms.variable(id, self.program.variable(id).sort));
            }
            name if name.starts_with('$') => {
                let term = self.definitions.get(name).copied();
                return term.ok_or_else(|| self.unexpected("a name that is defined above", name));
            }
            word => numeral(word).ok_or_else(|| self.unexpected("a number that fits", word))?,
        };
        Ok(self.terms.constant(value))
    }

    /// What stands between parentheses.
    fn form(&mut self, depth: usize) -> Result<TermId, Error> {
        let head = self.word("an operator")?;
        let sign = match head.ends_with('u') {
            true => Sign::Unsigned,
            false => Sign::Signed,
        };
        let operator = match head {
            "old" | "variable" => {
                let id = self.variable()?;
                let sort = self.program.variable(id).sort;
                return Ok(match head {
                    "old" => self.terms.old(id, sort),
                    _ => self.terms.variable(id, sort),
                });
            }
            "address" => {
                let name = self.word("a static object")?;
                let object = self.statics.get(name).copied();
                let object = object.ok_or_else(|| self.missing("static object", name))?;
                let pointer = Value::pointer(self.program.pointer_bits, object, 0);
                return Ok(self.terms.constant(pointer));
            }
            "extract" => Operator::Extract {
                low: self.number("the lowest bit")?,
                width: self.number("a width")?,
            },
            "extend" | "extend-u" => Operator::Extend(sign, self.number("a width")?),
            "convert" | "convert-u" => Operator::Convert(sign, self.sort()?),
            "load" => Operator::Load(self.sort()?),
            "holds-pointer" => Operator::HoldsPointer(self.number("a count")?),
            "!=" => Operator::Equal,
            "=>" => Operator::Or,
            ">" | ">u" => Operator::Less(sign),
            ">=" | ">=u" => Operator::LessOrEqual(sign),
            _ => match OPERATORS.iter().find(|entry| entry.0 == head) {
                Some(&(_, operator)) => operator,
                None => return Err(self.unexpected("an operator", head)),
            },
        };
        let mut operands = Vec::new();
        while self.peek().is_some_and(|word| word != b")") {
            if operands.len() == 2 && matches!(head, "and" | "or" | "+" | "*") {
                operands = vec![self.apply(head, operator, operands)?];
            }
            operands.push(self.term(depth)?);
        }
        match (head, &mut operands[..]) {
            (">" | ">u" | ">=" | ">=u", operands) => operands.reverse(),
            ("=>", [premise, _]) => *premise = self.apply(head, Operator::Not, vec![*premise])?,
            _ => {}
        }
        let term = self.apply(head, operator, operands)?;
        match head {
            "!=" => self.apply(head, Operator::Not, vec![term]),
            _ => Ok(term),
        }
    }

    fn apply(
        &mut self,
        head: &str,
        operator: Operator,
        mut operands: Vec<TermId>,
    ) -> Result<TermId, Error> {
        // A bare number takes the width of the operand beside it.
        let width = (operands.iter()).find_map(|&operand| match self.terms.sort(operand) {
            Sort::Bits(width) | Sort::Pointer(width) => Some(width),
            _ => None,
        });
        for operand in &mut operands {
            if let Some(Value::Integer(number)) = self.terms.as_constant(*operand)
                && let Some(width) = width.filter(|_| operator != Operator::Concatenate)
            {
                let too_wide = || (self.lines).error(format!("a number exceeds {width} bits"));
                *operand = self
                    .terms
                    .constant(bits(number, width).ok_or_else(too_wide)?);
            }
        }
        let Some(term) = self.terms.try_apply(operator, &operands) else {
            let shown = operands.iter().take(4);
            let sorts: Vec<Sort> = shown.map(|&term| self.terms.sort(term)).collect();
            return Err((self.lines).error(format!("{head} does not apply to {sorts:?}")));
        };
        match self.terms.as_constant(term) {
            Some(Value::Integer(number)) if number.bits() > MOST_INTEGER_BITS => {
                Err(self.lines.error(format!(
                    "a number exceeds the limit of {MOST_INTEGER_BITS} bits"
                )))
            }
            _ => Ok(term),
        }
    }

    fn sort(&mut self) -> Result<Sort, Error> {
        let expected = "a width, f32, f64 or pointer";
        match self.word(expected)? {
            "pointer" => Ok(Sort::Pointer(self.program.pointer_bits)),
            word => sort_named(word).ok_or_else(|| self.unexpected(expected, word)),
        }
    }
}

fn sort_named(word: &str) -> Option<Sort> {
    let sort = match word.strip_prefix('f') {
        Some(width) => Sort::Float(width.parse().ok()?),
        None => Sort::Bits(word.parse().ok()?),
    };
    sort.is_valid().then_some(sort)
}

/// `-5`, `0xff:8`, or a float's bits as in `0x3f800000:f32`.
fn numeral(word: &str) -> Option<Value> {
    let (digits, sort) = match word.split_once(':') {
        Some((digits, sort)) => (digits, sort_named(sort)?),
        None => (word, Sort::Integer),
    };
    if digits.len() as u64 > MOST_INTEGER_BITS / 3 {
        return None;
    }
    let number = match digits.strip_prefix("0x") {
        Some(digits) => BigInt::parse_bytes(digits.as_bytes(), 16)?,
        None => digits.parse().ok()?,
    };
    match sort {
        Sort::Bits(width) => bits(&number, width),
        Sort::Float(width) => {
            let bits = number.to_u64().filter(|_| number.bits() <= width.into())?;
            Some(Value::Float { width, bits })
        }
        _ => Some(Value::Integer(number)),
    }
}

/// The number, if it fits as signed or as unsigned.
fn bits(number: &BigInt, width: u32) -> Option<Value> {
    if let Some(bits) = number.to_u128() {
        return (number.bits() <= width.into()).then(|| Value::bits(width, bits));
    }
    let negative = number.to_i128()?;
    Some(Value::bits(width, negative as u128)).filter(|value| value.as_signed() == Some(negative))
}
