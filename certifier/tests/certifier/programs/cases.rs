//! An unrolling in which some values of the inputs are executed one by one.

use vouch_programs::{Origin, Program, Statement};
use vouch_test_kit::rngs;

use super::c::program;
use super::examples::expect;

/// The first value and the count for each input, in their order.
fn evidence(program: &Program, ranges: &[[u32; 2]]) -> String {
    let is_input = |at: &usize| {
        let mut edges = program.locations[*at].edges.iter();
        edges.any(|it| matches!(it.statement, Statement::Havoc(_, Origin::Input(_))))
    };
    let inputs = (0..program.locations.len()).filter(is_input).zip(ranges);
    let items = inputs.map(|(at, [first, count])| format!(" cases #{at} {first} {count}"));
    format!("unrolling{}", String::from_iter(items))
}

fn product(excluded: [u32; 2]) -> Program {
    let [x, y] = excluded;
    program(&format!(
        "int main() {{ unsigned x = any(), y = any(), sum = 0; if (x < 1 || x > 3 || y < 1 || y > 2) return 0;
           for (unsigned i = 0; i < x; i++) sum += y;
           assert(sum == x * y && (x != {x} || y != {y})); }}"
    ))
}

#[test]
fn the_cases_must_cover_every_run_beyond_the_bounds() {
    let safe = product([0, 0]);
    for mut random in rngs(30) {
        let ranges = [(); 2].map(|()| [random.u32(..3), random.u32(..5)]);
        let is_covered = (ranges.iter().zip([3, 2]))
            .all(|(&[first, count], last)| first <= 1 && first + count > last);
        let verdict = if is_covered {
            "Valid"
        } else {
            "Invalid Bounds"
        };
        expect(&safe, &evidence(&safe, &ranges), verdict);
    }
    expect(&safe, &evidence(&safe, &[[u32::MAX, 5], [1, 2]]), "Valid");
}

#[test]
fn every_combination_is_executed() {
    for excluded in (1..=3).flat_map(|x| [[x, 1], [x, 2]]) {
        let broken = product(excluded);
        expect(
            &broken,
            &evidence(&broken, &[[1, 3], [1, 2]]),
            "Invalid Safety",
        );
    }
}

#[test]
fn an_input_with_cases_is_read_once() {
    let broken = program(
        "int main() { unsigned first = 0; for (int i = 0; i < 2; i++) { unsigned x = any(); if (x > 1) return 0;
           if (i == 0) first = x; assert(x == first); } }",
    );
    expect(
        &broken,
        &evidence(&broken, &[[0, 2]]),
        "Invalid an input with cases is read twice",
    );
    expect(
        &broken,
        "unrolling cases main:2 0 2",
        "Invalid cases are for",
    );
}
