//! The values of the program's terms.

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashMap;
use vouch_acsl::Cell;
use vouch_programs::{Node, Operator, Sign, Sort, TermId};

use super::memory::{accessed, contents};
use super::state::{LOST, Pointer, State, Value};
use super::words::{Int, Word, divide};
use super::{Deduction, Modelled};

pub type Values = FxHashMap<TermId, Value>;

fn cell(sign: Sign, bits: u32) -> Cell {
    Cell {
        bits,
        signed: sign == Sign::Signed,
    }
}

pub fn constant(value: &vouch_programs::Value) -> Modelled<Value> {
    let word = |value: &vouch_programs::Value| {
        value
            .as_signed()
            .map(Word::constant)
            .ok_or("floating-point numbers")
    };
    Ok(match *value {
        vouch_programs::Value::Bool(truth) => Value::Truth(truth.to_string()),
        vouch_programs::Value::Pointer {
            width,
            object,
            offset,
        } => Value::Pointer(Pointer::to(
            object as usize,
            word(&vouch_programs::Value::bits(width, offset.into()))?,
        )),
        _ => Value::Word(word(value)?),
    })
}

impl Deduction<'_> {
    /// The values of these terms and of their parts.
    pub(super) fn evaluate(&mut self, state: &State, roots: Vec<TermId>) -> Modelled<Values> {
        let (terms, mut values) = (&self.program.terms, Values::default());
        for term in terms.cone(roots) {
            self.steps += 1;
            let value = match terms.node(term) {
                Node::Constant(value) => constant(value)?,
                Node::Variable(id, _) | Node::Old(id, _) => {
                    state.variables.get(id).ok_or(LOST)?.clone()
                }
                Node::Apply(Operator::Load(Sort::Bits(bits)), operands) => {
                    let (pointer, index) = self.access(&values, operands[0], *bits)?;
                    let cells = self.cells(&state.memory, &pointer, *bits)?;
                    let limits = cell(Sign::Signed, *bits).limits();
                    Value::Word(Int::new(format!("(select {cells} {index})"), limits).into())
                }
                Node::Apply(operator, operands) => {
                    let bits = match operands.first().map(|&it| terms.sort(it)) {
                        Some(Sort::Bits(bits)) => bits,
                        _ => self.program.pointer_bits,
                    };
                    let operands: Vec<&Value> = operands.iter().map(|it| &values[it]).collect();
                    self.apply(state, *operator, &operands, bits)?
                }
            };
            values.insert(term, self.named(value));
        }
        Ok(values)
    }

    /// The pointer that an address is made from, and the index in its object.
    pub(super) fn access(
        &self,
        values: &Values,
        address: TermId,
        bits: u32,
    ) -> Modelled<(Pointer, String)> {
        let (from, distance) = match self.program.terms.node(address) {
            Node::Apply(Operator::Advance, parts) => {
                (&values[&parts[0]], values[&parts[1]].clone())
            }
            _ => (&values[&address], Value::Word(Word::constant(0))),
        };
        let (Value::Pointer(from), Value::Word(distance)) = (from, &distance) else {
            unreachable!("an address is a pointer");
        };
        Ok((accessed(from.clone()), self.place(from, distance, bits)?))
    }

    /// `bits` is the width of the first operand.
    fn apply(
        &self,
        state: &State,
        operator: Operator,
        operands: &[&Value],
        bits: u32,
    ) -> Modelled<Value> {
        use {Operator::*, Value::*};
        Ok(match (operator, operands) {
            (Not, [Truth(a)]) => Truth(match &a[..] {
                "true" | "false" => (a == "false").to_string(),
                _ => format!("(not {a})"),
            }),
            (And, [Truth(a), Truth(b)]) => Truth(format!("(and {a} {b})")),
            (Or, [Truth(a), Truth(b)]) => Truth(format!("(or {a} {b})")),
            (Equal, [Truth(a), Truth(b)]) => Truth(format!("(= {a} {b})")),
            (IfThenElse, [Truth(condition), a, b]) => Value::choose(condition, a, b),
            (Equal, [Word(a), Word(b)]) => Truth(a.equals(b, bits)),
            (Equal, [Pointer(a), Pointer(b)]) => Truth(format!(
                "(and {} {})",
                a.same_object(b),
                a.offset.equals(&b.offset, bits)
            )),
            (Less(sign) | LessOrEqual(sign), [Word(a), Word(b)]) => {
                let [a, b] = [a, b].map(|word| word.read(cell(sign, bits)).text);
                Truth(format!(
                    "({} {a} {b})",
                    if operator == Less(sign) { "<" } else { "<=" }
                ))
            }
            (Extend(sign, _), [Word(a)]) => Word(a.reduce(cell(sign, bits))),
            (Extract { low: 0, .. }, [Word(a)]) => Word(a.clone()),
            (Extract { low, .. }, [Word(a)]) => Word(a.unit_at(0).shift_right(low).into()),
            (_, [Word(a), Word(b)]) => Word(arithmetic(operator, a, b, bits)?),
            (Offset, [Pointer(a)]) => Word(a.offset.clone()),
            (Advance, [Pointer(a), Word(distance)]) => Pointer(super::state::Pointer {
                offset: a.offset.add(distance).reduce(self.offset_cell()),
                ..a.clone()
            }),
            (SameObject, [Pointer(a), Pointer(b)]) => Truth(a.same_object(b)),
            (Size, [Pointer(a)]) => Word(self.size(a)),
            (IsLive, [Pointer(a)]) => {
                Truth(a.select(|it| Ok(contents(&state.memory, it)?.is_live.clone()))?)
            }
            (Load(Sort::Pointer(_)) | HoldsPointer(_), _) => return Err("pointers in memory"),
            (IsOnHeap | Leaked, _) => return Err("the heap"),
            _ => return Err("floating-point numbers"),
        })
    }
}

/// The number of bits of a mask of low bits.
pub fn mask_bits(mask: &BigInt) -> Option<u32> {
    let above = mask + 1u8;
    (mask.is_positive() && above.magnitude().count_ones() == 1).then(|| mask.bits() as u32)
}

fn arithmetic(operator: Operator, a: &Word, b: &Word, bits: u32) -> Modelled<Word> {
    use Operator::*;
    let minus_one = Word::constant(-1);
    let [left, right] = [a, b].map(|word| word.read(cell(Sign::Unsigned, bits)).value().cloned());
    let count = right
        .as_ref()
        .and_then(|it| u32::try_from(it).ok())
        .filter(|&it| it < bits);
    let masks = [&left, &right].map(|it| it.as_ref().and_then(mask_bits));
    Ok(match (operator, count, masks) {
        (Add, ..) => a.add(b),
        (Subtract, ..) => a.add(&b.multiply(&minus_one)),
        (Multiply, ..) => a.multiply(b),
        // The front end has checked the divisor.
        (Divide(sign) | Remainder(sign), ..) => {
            let [a, b] = [a, b].map(|word| word.read(cell(sign, bits)));
            let most = a.low.abs().max(a.high.abs());
            let least = if a.low.is_negative() || b.low.is_negative() {
                -&most
            } else {
                BigInt::ZERO
            };
            Int::new(
                divide(&a.text, &b.text, operator == Remainder(sign)),
                [least, most],
            )
            .into()
        }
        (ShiftLeft, Some(count), _) => a.multiply(&Word::constant(BigInt::from(1) << count)),
        (ShiftRight(sign), Some(count), _) => a.read(cell(sign, bits)).shift_right(count).into(),
        (BitAnd, _, [_, Some(low)]) => a.reduce(cell(Sign::Unsigned, low)),
        (BitAnd, _, [Some(low), _]) => b.reduce(cell(Sign::Unsigned, low)),
        (BitXor, _, [Some(all), _]) if all == bits => minus_one.add(&b.multiply(&minus_one)),
        _ => return Err("this operation on bits"),
    })
}
