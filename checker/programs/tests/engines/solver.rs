//! The solver layer: its meaning of the operators, its cores, its counts and its log.

use std::collections::HashMap;

use vouch_program_engines::solver::{Outcome, Solver};
use vouch_program_engines::{Engine, QueryLog, Record, check};
use vouch_programs::{Operator, Sign, Sort, TermId, Terms, Value, VariableId};
use vouch_runtime::{Monitor, Pace};
use vouch_smt::text::Commands;
use vouch_test_kit::{Sandbox, rngs};

use super::never_fails;
use crate::harness::settings;

const LIMIT: u64 = 1_000_000_000;

/// A variable, and the formula that it has this value.
fn fixed(terms: &mut Terms, id: u32, value: &Value) -> (TermId, TermId) {
    let (variable, value) = (
        terms.variable(VariableId(id), value.sort()),
        terms.constant(value.clone()),
    );
    (variable, terms.apply(Operator::Equal, &[variable, value]))
}

#[vouch_z3::test]
fn both_solvers_compute_what_the_operators_do() {
    use {Operator::*, Sign::*};
    let signed = |sign| {
        [
            Divide(sign),
            Remainder(sign),
            Less(sign),
            LessOrEqual(sign),
            ShiftRight(sign),
        ]
    };
    let plain = [
        Add,
        Subtract,
        Multiply,
        BitAnd,
        BitOr,
        BitXor,
        ShiftLeft,
        Concatenate,
    ];
    let operators = [&plain[..], &signed(Signed), &signed(Unsigned)].concat();
    let (monitor, record, mut terms) = <(Monitor, Record, Terms)>::default();
    let pace = Pace::new(&monitor);
    let mut solver = Solver::new(vouch_z3::backend(), 0, &pace, &record);
    let kinds: [fn(i128) -> Value; 2] =
        [|n| Value::bits(4, n as u128), |n| Value::Integer(n.into())];
    let numbers = [-8, -7, -1, 0, 2, 5];
    let pairs = numbers.into_iter().flat_map(|a| numbers.map(|b| [a, b]));
    for [a, b] in pairs.flat_map(|pair| kinds.map(|kind| pair.map(kind))) {
        let ((x, x_is_a), (y, y_is_b)) = (fixed(&mut terms, 0, &a), fixed(&mut terms, 1, &b));
        let (mut query, mut results) = (vec![x_is_a, y_is_b], Vec::new());
        for (&operator, id) in operators.iter().zip(2..) {
            if let Some(term) = terms.try_apply(operator, &[x, y]) {
                let result = terms.variable(VariableId(id), terms.sort(term));
                query.push(terms.apply(Equal, &[result, term]));
                results.push((operator, result));
            }
        }
        assert_eq!(solver.check(&terms, &query, LIMIT), Outcome::Satisfiable);
        for (operator, result) in results {
            let expected = operator.evaluate(&[&a, &b]).unwrap();
            assert_eq!(
                solver.value(&terms, result),
                expected,
                "{operator:?} {a:?} {b:?}"
            );
        }
    }
}

#[test]
fn reads_of_memory_agree_where_they_overlap() {
    use Operator::*;
    let (monitor, record, mut terms) = <(Monitor, Record, Terms)>::default();
    let pace = Pace::new(&monitor);
    let mut solver = Solver::new(None, 0, &pace, &record);
    for mut rng in rngs(300) {
        let (mut query, mut bytes, mut is_consistent) = (Vec::new(), HashMap::new(), true);
        for id in 0..3 {
            let (object, offset, length) = (rng.u32(1..3), rng.u64(..4), 1 << rng.u32(..2));
            let (pointer, is_there) = fixed(&mut terms, id, &Value::pointer(32, object, offset));
            let content = Vec::from_iter((0..length).map(|_| rng.u8(..2)));
            for (&byte, at) in content.iter().zip(offset..) {
                is_consistent &= *bytes.entry((object, at)).or_insert(byte) == byte;
            }
            let number = content
                .iter()
                .rfold(0, |all, &it| all << 8 | u128::from(it));
            let read = terms.apply(Load(Sort::Bits(8 * length)), &[pointer]);
            let number = terms.constant(Value::bits(8 * length, number));
            query.extend([is_there, terms.apply(Equal, &[read, number])]);
        }
        let outcome = solver.check(&terms, &query, LIMIT);
        assert_ne!(outcome, Outcome::Unknown);
        assert_eq!(outcome == Outcome::Satisfiable, is_consistent);
    }
}

#[vouch_z3::test]
fn wide_values_are_read_whole() {
    let (monitor, record, mut terms) = <(Monitor, Record, Terms)>::default();
    let pace = Pace::new(&monitor);
    let mut solver = Solver::new(vouch_z3::backend(), 0, &pace, &record);
    for value in [
        Value::Integer((-1i128 << 100).into()),
        Value::bits(100, 5 << 90 | 3),
        Value::pointer(32, 7, 9),
    ] {
        let (variable, is_value) = fixed(&mut terms, 0, &value);
        assert_eq!(
            solver.check(&terms, &[is_value], LIMIT),
            Outcome::Satisfiable
        );
        assert_eq!(solver.value(&terms, variable), value);
    }
}

#[vouch_z3::test]
fn cores_are_kept_and_a_repeated_query_is_reused() {
    let (monitor, record, mut terms) = <(Monitor, Record, Terms)>::default();
    let [x_is_1, y_is_1, x_is_2] =
        [(0, 1), (1, 1), (0, 2)].map(|(id, n)| fixed(&mut terms, id, &Value::bits(8, n)).1);
    let pace = Pace::new(&monitor);
    let mut solver = Solver::new(vouch_z3::backend(), 0, &pace, &record);
    for _ in 0..2 {
        let outcome = solver.check_tracking(&terms, &[x_is_1], &[y_is_1, x_is_2], LIMIT);
        assert_eq!(
            (outcome, solver.core()),
            (Outcome::Unsatisfiable, &[x_is_2][..])
        );
        assert_eq!(
            solver.check(&terms, &[x_is_1, y_is_1], LIMIT),
            Outcome::Satisfiable
        );
    }
    assert_eq!(monitor.progress().queries, 2);
    let statistics = record.statistics();
    assert_eq!(
        (statistics.reused_queries, statistics.largest_formula),
        (2, 3)
    );
}

#[vouch_z3::test]
fn a_query_past_its_limit_is_unknown_and_harms_no_other() {
    let (monitor, record, mut terms) = <(Monitor, Record, Terms)>::default();
    let [x, y] = [0, 1].map(|id| {
        let factor = terms.variable(VariableId(id), Sort::Bits(31));
        terms.apply(Operator::Extend(Sign::Unsigned, 64), &[factor])
    });
    let (product, prime) = (
        terms.apply(Operator::Multiply, &[x, y]),
        terms.constant(Value::bits(64, (1 << 61) - 1)),
    );
    let factorises = terms.apply(Operator::Equal, &[product, prime]);
    let pace = Pace::new(&monitor);
    let mut solver = Solver::new(vouch_z3::backend(), 0, &pace, &record);
    assert_eq!(
        solver.check(&terms, &[factorises], 1_000_000),
        Outcome::Unknown
    );
    assert!(solver.take_work() >= 1_000_000);
    let level = terms.apply(Operator::Equal, &[x, y]);
    assert_eq!(solver.check(&terms, &[level], LIMIT), Outcome::Satisfiable);
}

#[vouch_z3::test]
fn the_log_has_each_counted_query_as_smt_lib() {
    let text =
        "int main() { int *p = calloc(2, 4); while (any()) p[1] = p[1] / 3; if (*p) fail(); }";
    let (program, sandbox) = (never_fails(text), Sandbox::new());
    let log = QueryLog::new(std::fs::File::create(sandbox.path("log")).unwrap());
    let (monitor, record) = (
        Monitor::default().part(Some(LIMIT)),
        Record::logging(log.clone()),
    );
    let _ = check(&program, &settings(Engine::Refinement), &monitor, &record);
    log.finish().unwrap();
    let text = sandbox.text("log");
    let queries: Vec<&str> = text.split("(push 1)").skip(1).collect();
    assert!(queries.len() > 1);
    assert_eq!(queries.len() as u64, monitor.progress().queries);
    for query in queries {
        let text = query.strip_suffix("(check-sat)\n(pop 1)\n").unwrap();
        let assertions = text.matches("(assert").count();
        let read = vouch_z3::backend()
            .unwrap()
            .evaluate(Commands { text, assertions });
        assert_eq!(read.unwrap().len(), assertions);
    }
}
