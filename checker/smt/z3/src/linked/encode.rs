//! Terms as Z3's expressions. A pointer is its object's number above its offset, and memory is
//! five arrays: bytes and tags by address; size, life and kind by object.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use vouch_programs::{BottomUp, Node, Operator, Sign, Sort, TermId, Terms, Value};
use vouch_smt::terms::{FIRST_UNKNOWN, OBJECT_BITS};
use z3::Model;
use z3::ast::{Array, Ast, BV, Bool, Dynamic, Int};

#[derive(Default)]
pub struct Encoder {
    encoded: FxHashMap<TermId, Dynamic>,
}

impl Encoder {
    pub fn formula(&mut self, terms: &Terms, term: TermId) -> Bool {
        boolean(&self.encode(terms, term))
    }

    pub fn value(&mut self, terms: &Terms, model: &Model, term: TermId) -> Option<Value> {
        if let Sort::Float(_) = terms.sort(term) {
            return None;
        }
        let value = model.eval(&self.encode(terms, term), true)?;
        let part = |low: u32, width: u32| {
            let part = bits(&value).extract(low + width - 1, low);
            model.eval(&part, true)?.as_u64()
        };
        Some(match terms.sort(term) {
            Sort::Bool => Value::Bool(boolean(&value).as_bool()?),
            Sort::Integer => Value::Integer(integer_value(&integer(&value))?),
            Sort::Bits(width @ ..=64) => Value::bits(width, bits(&value).as_u64()?.into()),
            Sort::Bits(width) => {
                let (high, low) = (part(64, width - 64)?, part(0, 64)?);
                Value::bits(width, u128::from(high) << 64 | u128::from(low))
            }
            Sort::Pointer(width) => {
                Value::pointer(width, part(width, OBJECT_BITS)? as u32, part(0, width)?)
            }
            Sort::Float(_) => return None,
        })
    }

    fn encode(&mut self, terms: &Terms, root: TermId) -> Dynamic {
        let mut walk = BottomUp::new(root);
        while let Some(term) = walk.next(terms, &self.encoded) {
            let encoded = self.encode_node(terms, term);
            self.encoded.insert(term, encoded);
        }
        self.encoded[&root].clone()
    }

    fn encode_node(&self, terms: &Terms, term: TermId) -> Dynamic {
        use Operator::*;
        let (operator, operands) = match terms.node(term) {
            Node::Constant(value) => return constant(value),
            &Node::Variable(id, sort) | &Node::Old(id, sort) => {
                return variable(format!("v{}", term.index()), sort, id.0 >= FIRST_UNKNOWN);
            }
            Node::Apply(operator, operands) => (*operator, operands),
        };
        let at = |index: usize| &self.encoded[&operands[index]];
        match operator {
            HasBlocks => Bool::new_const("has-blocks").into(),
            Leaked => Bool::new_const("leaked").into(),
            Not => boolean(at(0)).not().into(),
            And => Bool::and(&[boolean(at(0)), boolean(at(1))]).into(),
            Or => Bool::or(&[boolean(at(0)), boolean(at(1))]).into(),
            IfThenElse => boolean(at(0)).ite(at(1), at(2)),
            Equal => at(0).eq(at(1)).into(),
            _ => match terms.sort(operands[0]) {
                Sort::Integer => on_integers(operator, &integer(at(0)), &integer(at(1))),
                Sort::Pointer(width) => {
                    on_pointer(operator, width, &bits(at(0)), &bits(at(operands.len() - 1)))
                }
                _ => on_bits(operator, &bits(at(0)), &bits(at(operands.len() - 1))),
            },
        }
    }
}

fn boolean(encoded: &Dynamic) -> Bool {
    encoded.as_bool().expect("terms are well sorted")
}

fn integer(encoded: &Dynamic) -> Int {
    encoded.as_int().expect("terms are well sorted")
}

fn bits(encoded: &Dynamic) -> BV {
    encoded.as_bv().expect("terms are well sorted")
}

fn integer_value(numeral: &Int) -> Option<BigInt> {
    if let Some(small) = numeral.as_i64() {
        return Some(small.into());
    }
    // A negative numeral is printed as `(- 5)`.
    numeral
        .to_string()
        .replace(['(', ')', ' ', '\n'], "")
        .parse()
        .ok()
}

fn constant(value: &Value) -> Dynamic {
    const NUMERAL: &str = "Z3 reads decimal numerals";
    match *value {
        Value::Bool(truth) => Bool::from_bool(truth).into(),
        Value::Integer(ref number) => number.to_string().parse::<Int>().expect(NUMERAL).into(),
        Value::Bits { width, bits } => BV::from_str(width, &bits.to_string())
            .expect(NUMERAL)
            .into(),
        Value::Pointer {
            width,
            object,
            offset,
        } => (BV::from_u64(object.into(), OBJECT_BITS).concat(BV::from_u64(offset, width))).into(),
        Value::Float { .. } => unreachable!("floats are not verified"),
    }
}

fn variable(name: String, sort: Sort, is_unknown: bool) -> Dynamic {
    match sort {
        Sort::Bool => Bool::new_const(name).into(),
        Sort::Integer => Int::new_const(name).into(),
        Sort::Bits(width) => BV::new_const(name, width).into(),
        Sort::Pointer(width) if is_unknown => BV::new_const(name, OBJECT_BITS + width).into(),
        Sort::Pointer(width) => BV::new_const(name, OBJECT_BITS - 1 + width)
            .zero_ext(1)
            .into(),
        Sort::Float(_) => unreachable!("floats are not verified"),
    }
}

fn on_integers(operator: Operator, a: &Int, b: &Int) -> Dynamic {
    // SMT-LIB's division truncates only when the dividend is not negative.
    let quotient = || {
        let zero = Int::from_i64(0);
        let truncated = (a.ge(&zero)).ite(&a.div(b), &a.unary_minus().div(b).unary_minus());
        b.eq(&zero).ite(&zero, &truncated)
    };
    match operator {
        Operator::Add => (a + b).into(),
        Operator::Subtract => (a - b).into(),
        Operator::Multiply => (a * b).into(),
        Operator::Divide(_) => quotient().into(),
        Operator::Remainder(_) => (a - quotient() * b).into(),
        Operator::Less(_) => a.lt(b).into(),
        Operator::LessOrEqual(_) => a.le(b).into(),
        _ => unreachable!("{operator:?} does not apply to integers"),
    }
}

/// `b` is the last operand, so it is `a` if there is only one.
fn on_bits(operator: Operator, a: &BV, b: &BV) -> Dynamic {
    use {Operator::*, Sign::*};
    let unless_by_zero = |quotient: BV| {
        let zero = BV::from_u64(0, a.get_size());
        b.eq(&zero).ite(&zero, &quotient)
    };
    let result = match operator {
        Less(Signed) => return a.bvslt(b).into(),
        Less(Unsigned) => return a.bvult(b).into(),
        LessOrEqual(Signed) => return a.bvsle(b).into(),
        LessOrEqual(Unsigned) => return a.bvule(b).into(),
        Add => a.bvadd(b),
        Subtract => a.bvsub(b),
        Multiply => a.bvmul(b),
        Divide(Signed) => unless_by_zero(a.bvsdiv(b)),
        Divide(Unsigned) => unless_by_zero(a.bvudiv(b)),
        Remainder(Signed) => a.bvsrem(b),
        Remainder(Unsigned) => a.bvurem(b),
        BitAnd => a.bvand(b),
        BitOr => a.bvor(b),
        BitXor => a.bvxor(b),
        ShiftLeft => a.bvshl(b),
        ShiftRight(Signed) => a.bvashr(b),
        ShiftRight(Unsigned) => a.bvlshr(b),
        Extract { low, width } => a.extract(low + width - 1, low),
        Concatenate => a.concat(b),
        Extend(Signed, width) => a.sign_ext(width - a.get_size()),
        Extend(Unsigned, width) => a.zero_ext(width - a.get_size()),
        _ => unreachable!("floats are not verified"),
    };
    result.into()
}

fn on_pointer(operator: Operator, width: u32, pointer: &BV, last: &BV) -> Dynamic {
    let object_of = |pointer: &BV| pointer.extract(width + OBJECT_BITS - 1, width);
    let (object, offset) = (object_of(pointer), pointer.extract(width - 1, 0));
    let select = |name: &str, index: &BV, range: z3::Sort| {
        Array::new_const(name, &index.get_sort(), &range).select(index)
    };
    let cells = |name: &str, cell_bits: u32, count: u32| -> Vec<BV> {
        let cell = |at: u32| {
            let address = object.concat(offset.bvadd(BV::from_u64(at.into(), width)));
            bits(&select(name, &address, z3::Sort::bitvector(cell_bits)))
        };
        (0..count).map(cell).collect()
    };
    let bytes = |count: u32| {
        let bytes = cells("bytes", 8, count).into_iter();
        (bytes.reduce(|low, high| high.concat(low))).expect("a value takes a cell")
    };
    let tags = |count: u32| cells("tags", OBJECT_BITS - 1, count);
    let no_tag = BV::from_u64(0, OBJECT_BITS - 1);
    match operator {
        Operator::Offset => offset.into(),
        Operator::Advance => object.concat(offset.bvadd(last)).into(),
        Operator::SameObject => object.eq(object_of(last)).into(),
        Operator::Load(Sort::Bits(width)) => bytes(width / 8).into(),
        Operator::Load(Sort::Pointer(_)) => {
            let tags = tags(width / 8);
            let agree: Vec<Bool> = tags[1..].iter().map(|tag| tag.eq(&tags[0])).collect();
            let object = Bool::and(&agree).ite(&tags[0], &no_tag).zero_ext(1);
            object.concat(bytes(width / 8)).into()
        }
        Operator::HoldsPointer(count) => {
            let tagged = tags(count).into_iter().map(|tag| tag.eq(&no_tag).not());
            tagged.reduce(|a, b| a | b).expect("a cell at least").into()
        }
        Operator::Size => select("sizes", &object, z3::Sort::bitvector(width)),
        Operator::IsLive => select("live", &object, z3::Sort::bool()),
        Operator::IsOnHeap => select("heap", &object, z3::Sort::bool()),
        _ => unreachable!("floats are not verified"),
    }
}
