//! What is refuted must have no model among all values.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use vouch_programs::Operator::*;
use vouch_programs::{Node, Sign, Sort, TermId, Terms, Value, VariableId};

use super::refute;
use crate::terms::compute;

const WIDTH: u32 = 3;

fn is_refuted(terms: &Terms, conjuncts: &[TermId]) -> bool {
    let cone = terms.cone(conjuncts.iter().copied());
    refute(terms, [conjuncts, &[], &cone], &|_| Ok(())).is_some()
}

/// Each term after the first few applies an operator to earlier ones.
fn random_formulas(random: &mut Rng, terms: &mut Terms) -> Vec<TermId> {
    let mut made =
        Vec::from_iter((0..3).map(|id| terms.variable(VariableId(id), Sort::Bits(WIDTH))));
    made.extend(
        [WIDTH, WIDTH, WIDTH + 2].map(|width| terms.constant(Value::bits(width, random.u128(..)))),
    );
    while made.len() < 40 {
        let sign = random.choice([Sign::Signed, Sign::Unsigned]).unwrap();
        let low = random.u32(..3);
        let linear = [
            Add,
            Subtract,
            IfThenElse,
            Extend(sign, WIDTH + 2),
            Extract { low, width: WIDTH },
        ];
        let others = [
            Multiply,
            Divide(sign),
            Remainder(sign),
            ShiftLeft,
            ShiftRight(sign),
            BitAnd,
            BitXor,
            Concatenate,
        ];
        let formulas = [Less(sign), LessOrEqual(sign), Equal, Not, Or];
        let operators = random.choice([&linear[..], &others, &formulas]).unwrap();
        let operator = *random.choice(operators).unwrap();
        let applied = (0..20).find_map(|_| {
            let operands = [(); 3].map(|()| made[random.usize(..made.len())]);
            (1..=3).find_map(|count| terms.try_apply(operator, &operands[..count]))
        });
        made.extend(applied);
    }
    made.retain(|&it| terms.sort(it) == Sort::Bool);
    made
}

#[test]
fn what_is_refuted_has_no_model() {
    let (mut random, mut refuted) = (Rng::with_seed(1), 0);
    for round in 0..300 {
        let mut terms = Terms::default();
        for conjuncts in random_formulas(&mut random, &mut terms).windows(3) {
            let is_model = |all: u128| {
                let mut leaf = |leaf| match *terms.node(leaf) {
                    Node::Variable(id, _) => Some(Value::bits(WIDTH, all >> (WIDTH * id.0))),
                    _ => None,
                };
                let mut values = FxHashMap::default();
                (conjuncts.iter()).all(|&it| {
                    compute(&terms, it, &mut values, &mut leaf) == Some(Value::Bool(true))
                })
            };
            if is_refuted(&terms, conjuncts) {
                assert!(!(0..1 << (3 * WIDTH)).any(is_model), "round {round}");
                refuted += 1;
            }
        }
    }
    assert!(refuted > 300, "{refuted}");
}

#[test]
fn a_long_cycle_of_comparisons_is_refuted_unless_a_step_may_wrap() {
    let mut terms = Terms::default();
    let all = Vec::from_iter((0..40).map(|id| terms.variable(VariableId(id), Sort::Bits(64))));
    let less = |terms: &mut Terms, pair: &[TermId]| terms.apply(Less(Sign::Unsigned), pair);
    let chain = Vec::from_iter(all.windows(2).map(|pair| less(&mut terms, pair)));
    let one = terms.constant(Value::bits(64, 1));
    for (step, is_impossible) in [(Subtract, true), (Add, false)] {
        let last = terms.apply(step, &[all[39], one]);
        let back = less(&mut terms, &[last, all[0]]);
        assert_eq!(
            is_refuted(&terms, &[&chain[..], &[back]].concat()),
            is_impossible
        );
    }
}
