//! The normal form must have the value of the term that it was made from.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, Sign, Sort, TermId, Terms, Value, VariableId};

use super::Algebra;
use crate::terms::compute;

const SORTS: [Sort; 5] = [
    Sort::Bool,
    Sort::Integer,
    Sort::Bits(3),
    Sort::Bits(32),
    Sort::Pointer(32),
];

fn random_value(random: &mut Rng, sort: Sort) -> Value {
    let number = random.i64(-4..5);
    match sort {
        Sort::Integer => Value::Integer(number.into()),
        Sort::Bits(width) => Value::bits(
            width,
            number as u128 ^ u128::from(random.u8(..8) == 0) << 31,
        ),
        Sort::Pointer(width) => Value::pointer(width, random.u32(..2), number as u64),
        _ => Value::Bool(random.bool()),
    }
}

/// Each term after the first few applies an operator to earlier ones.
fn random_terms(random: &mut Rng, terms: &mut Terms) -> Vec<TermId> {
    use {Operator::*, Sign::*};
    let signed = |sign| {
        [
            Less(sign),
            LessOrEqual(sign),
            Divide(sign),
            Remainder(sign),
            Extend(sign, 32),
        ]
    };
    let logic = [
        Not, And, Or, IfThenElse, IfThenElse, IfThenElse, Equal, Equal, Equal,
    ];
    let others = [
        Add, Add, Subtract, Multiply, ShiftLeft, BitAnd, Offset, Advance, SameObject,
    ];
    let narrow = [Extract { low: 0, width: 3 }];
    let operators = [
        &logic[..],
        &others,
        &narrow,
        &signed(Signed),
        &signed(Unsigned),
    ]
    .concat();
    let mut made = Vec::new();
    for (sort, id) in SORTS.into_iter().flat_map(|sort| [sort; 2]).zip(0..) {
        made.extend([
            terms.variable(VariableId(id), sort),
            terms.constant(random_value(random, sort)),
        ]);
    }
    while made.len() < 120 {
        let operator = operators[random.usize(..operators.len())];
        let applied = (0..100).find_map(|_| {
            let operands = [(); 3].map(|()| made[random.usize(..made.len())]);
            (1..=3).find_map(|count| terms.try_apply(operator, &operands[..count]))
        });
        made.extend(applied);
    }
    made
}

#[test]
fn normalising_and_propagating_keep_every_value() {
    let mut random = Rng::with_seed(1);
    for _ in 0..60 {
        let mut algebra = Algebra::new(Terms::default());
        let raw = random_terms(&mut random, &mut algebra.terms);
        let mut done = FxHashMap::default();
        let mut step = |algebra: &mut Algebra, term, operands: &[TermId]| {
            (algebra.operator(term)).map_or(term, |operator| algebra.apply(operator, operands))
        };
        let normalise = |&term: &TermId| (term, algebra.rewrite(term, &mut done, &mut step));
        let mut pairs: Vec<(TermId, TermId)> = raw.iter().map(normalise).collect();
        let mut formulas: Vec<TermId> = pairs.iter().map(|&(_, normal)| normal).collect();
        formulas.retain(|&term| algebra.terms.sort(term) == Sort::Bool);
        for conjuncts in formulas.windows(3) {
            let propagated = algebra.propagate(conjuncts);
            pairs.push((algebra.all(conjuncts), algebra.all(&propagated)));
        }
        let terms = &algebra.terms;
        for _ in 0..20 {
            let mut values = FxHashMap::default();
            let mut leaf = |leaf| match *terms.node(leaf) {
                Node::Variable(_, sort) => Some(random_value(&mut random, sort)),
                _ => None,
            };
            for &(before, after) in &pairs {
                let [expected, found] = [before, after]
                    .map(|term| compute(terms, term, &mut values, &mut leaf).unwrap());
                assert_eq!(found, expected, "{:?}", terms.node(before));
            }
        }
    }
}
