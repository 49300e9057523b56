//! The certifier's arithmetic against `Operator::evaluate` and against enumeration.

use fastrand::Rng;
use vouch_certifier::Verdict;
use vouch_evidence::programs::{Bounds, Evidence};
use vouch_programs::Operator::{self, *};
use vouch_programs::Sign::{Signed, Unsigned};
use vouch_programs::{Sort, Statement, TermId, Value};

use super::build::Builder;
use super::random::{COMPARISONS, ON_BITS};
use super::{certify, seeds};

/// It must not depend on whether linear arithmetic is tried first.
pub fn verdict(mut builder: Builder, assertion: TermId) -> Verdict {
    builder.assert(assertion);
    let [by_gates, by_arithmetic] = [false, true].map(|by_arithmetic| {
        let bounds = Bounds {
            by_arithmetic,
            ..Bounds::default()
        };
        certify(&builder.program, &Evidence::Unrolling(bounds)).verdict
    });
    assert_eq!(by_gates, by_arithmetic);
    by_gates
}

/// The operands that are `hidden` are inputs, which are assumed to have their values.
fn check(operator: Operator, values: &[Value], hidden: u32) {
    let mut builder = Builder::new();
    let mut operands = Vec::new();
    for (place, value) in values.iter().enumerate() {
        let mut operand = builder.constant(value.clone());
        if hidden >> place & 1 == 1 {
            let variable = builder.variable(value.sort(), None);
            let input = builder.input(variable, 100);
            let has_value = builder.apply(Equal, &[input, operand]);
            builder.then(Statement::Assume(has_value));
            operand = input;
        }
        operands.push(operand);
    }
    let expected = operator
        .evaluate(&values.iter().collect::<Vec<_>>())
        .unwrap();
    let result = builder.apply(operator, &operands);
    let agrees = builder.is_among(&[result], [&vec![expected]]);
    let differs = builder.apply(Not, &[agrees]);
    let verdicts = [agrees, differs].map(|assertion| verdict(builder.clone(), assertion));
    assert_eq!(
        verdicts,
        [Verdict::Valid, Verdict::Invalid],
        "{operator:?} {values:?} {hidden}"
    );
}

#[test]
fn gates_agree_with_evaluation() {
    for seed in seeds(24) {
        let random = &mut Rng::with_seed(seed);
        let width = [1, 2, 3, 5, 7, 8, 13, 32, 5, 8, 65, 128][seed as usize % 12];
        let value = |random: &mut Rng| {
            let corners = [0, 1, 2, u128::MAX, 1 << (width - 1), width.into()];
            let corner = corners.get(random.usize(..2 * corners.len())).copied();
            Value::bits(
                width,
                corner.unwrap_or(random.u128(..) >> random.u32(..128)),
            )
        };
        for operator in ON_BITS
            .into_iter()
            .chain(COMPARISONS)
            .chain((width <= 64).then_some(Concatenate))
        {
            // A wide multiplier or divider takes long, so these get one turn.
            if width <= 32
                || seed as u32 <= 11
                || !matches!(operator, Multiply | Divide(_) | Remainder(_))
            {
                check(operator, &[value(random), value(random)], random.u32(1..4));
            }
        }
        let low = random.u32(..width);
        check(
            Extract {
                low,
                width: random.u32(1..=width - low),
            },
            &[value(random)],
            1,
        );
        for sign in [Signed, Unsigned].into_iter().filter(|_| width < 128) {
            check(
                Extend(sign, random.u32(width + 1..=128)),
                &[value(random)],
                1,
            );
        }
        check(
            IfThenElse,
            &[Value::Bool(random.bool()), value(random), value(random)],
            random.u32(1..8),
        );
    }
}

#[test]
fn integers_are_divided_as_in_c() {
    for (dividend, divisor) in (-7..=7).flat_map(|a: i32| (-3..=3).map(move |b: i32| (a, b))) {
        for operator in [Divide(Signed), Remainder(Signed), Multiply] {
            check(
                operator,
                &[dividend, divisor].map(|number| Value::Integer(number.into())),
                1,
            );
        }
    }
}

#[test]
fn inequalities_have_a_solution_exactly_when_enumeration_finds_one() {
    const REACH: i32 = 4;
    let mut solvable = [0; 2];
    for seed in seeds(400) {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new());
        let inputs = [(); 3].map(|()| {
            let variable = builder.variable(Sort::Integer, None);
            builder.input(variable, REACH)
        });
        let range = || -REACH..=REACH;
        let mut points: Vec<[i32; 3]> = range()
            .flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z])))
            .collect();
        // Thin slabs have many rational points, and few that are integers.
        for _ in 0..random.u32(2..=3) {
            let (factors, low) = ([(); 3].map(|()| random.i32(-7..=7)), random.i32(-9..=9));
            let high = low + random.i32(0..5);
            points.retain(|point| {
                (low..=high).contains(&(0..3).map(|at| factors[at] * point[at]).sum())
            });
            for (factors, low) in [(factors, low), (factors.map(|factor| -factor), -high)] {
                let holds = at_least(&mut builder, &inputs, &factors, low);
                builder.then(Statement::Assume(holds));
            }
        }
        let never = builder.constant(Value::Bool(false));
        let expected = if points.is_empty() {
            Verdict::Valid
        } else {
            Verdict::Invalid
        };
        assert_eq!(verdict(builder, never), expected, "seed {seed}");
        solvable[usize::from(points.is_empty())] += 1;
    }
    assert!(solvable.iter().all(|&count| count > 50), "{solvable:?}");
}

/// That a sum of multiples of the inputs is at least `low`.
fn at_least(builder: &mut Builder, inputs: &[TermId], factors: &[i32], low: i32) -> TermId {
    let mut sum = builder.integer(0);
    for (&factor, &input) in factors.iter().zip(inputs) {
        let factor = builder.integer(factor);
        let product = builder.apply(Multiply, &[factor, input]);
        sum = builder.apply(Add, &[sum, product]);
    }
    let low = builder.integer(low);
    builder.apply(LessOrEqual(Signed), &[low, sum])
}

#[test]
fn a_lone_solution_is_found_among_cases_that_have_none() {
    for seed in seeds(600) {
        let (random, mut builder) = (&mut Rng::with_seed(seed), Builder::new());
        let (count, most) = [(2usize, 13), (3, 2), (4, 1)][seed as usize % 3];
        let point: Vec<i32> = (0..count).map(|_| random.i32(-4..=4)).collect();
        let input = |_| {
            let variable = builder.variable(Sort::Integer, None);
            builder.input(variable, 100)
        };
        let inputs: Vec<TermId> = (0..count).map(input).collect();
        // Thin slabs around the point. In the plane it is often their only one; in space, each
        // side has a rival, which may lead to a conflict.
        for _ in 0..2 * count - 2 {
            let factors: Vec<i32> = (0..count).map(|_| random.i32(-most..=most)).collect();
            for sign in [1, -1] {
                let factors: Vec<i32> = factors.iter().map(|factor| sign * factor).collect();
                let value: i32 = factors.iter().zip(&point).map(|(a, b)| a * b).sum();
                let own = at_least(&mut builder, &inputs, &factors, value - random.i32(0..most));
                let others: Vec<i32> = (0..count).map(|_| random.i32(-1..=1)).collect();
                let rival = at_least(&mut builder, &inputs, &others, 51 * count as i32);
                let either = builder.apply(Or, &[own, rival]);
                builder.then(Statement::Assume(if count == 2 { own } else { either }));
            }
        }
        let never = builder.constant(Value::Bool(false));
        assert_eq!(verdict(builder, never), Verdict::Invalid, "seed {seed}");
    }
}
