use fastrand::Rng;
use vouch_runtime::{Monitor, Pace};
use vouch_test_kit::seed;

use super::formula::{Backend, Formula, TRUE, add_cube};

const LEAVES: usize = 6;
const ROUNDS: usize = 8;

/// A literal with its truth table, which has a bit for each assignment to the leaves.
type Signal = (i32, u64);

fn pick(signals: &[Signal], rng: &mut Rng) -> Signal {
    let (lit, table) = signals[rng.usize(..signals.len())];
    if rng.bool() {
        (lit, table)
    } else {
        (-lit, !table)
    }
}

fn add_multiplexer(formula: &mut Formula, [select, high, low]: [Signal; 3]) -> Signal {
    let covers = [1, -1].map(|sign| {
        let mut cover = Vec::new();
        add_cube(&mut cover, [select.0, sign * high.0]);
        add_cube(&mut cover, [-select.0, sign * low.0]);
        cover
    });
    (
        formula.add_gate(&covers),
        select.1 & high.1 | !select.1 & low.1,
    )
}

#[test]
fn a_formula_answers_as_its_truth_table_does_before_and_after_a_hand_over() {
    let (mut rng, monitor) = (Rng::with_seed(seed()), Monitor::default());
    let pace = Pace::new(&monitor);
    for _ in 0..500 {
        let mut formula = Formula::new(Backend::Adaptive, &pace);
        let mut signals = vec![(TRUE, u64::MAX)];
        for leaf in 0..LEAVES {
            let table = (0..64).fold(0, |table, row| table | (row >> leaf & 1) << row);
            signals.push((formula.new_var(), table));
        }
        let (mut allowed, hand_over) = (u64::MAX, rng.usize(..ROUNDS));
        for round in 0..ROUNDS {
            for _ in 0..4 {
                let operands = [(); 3].map(|()| pick(&signals, &mut rng));
                signals.push(add_multiplexer(&mut formula, operands));
            }
            let clause = [(); 3].map(|()| pick(&signals, &mut rng));
            formula.add_clause(clause.map(|(lit, _)| lit));
            allowed &= clause[0].1 | clause[1].1 | clause[2].1;
            if round == hand_over {
                formula.hand_over().unwrap();
            }

            let [first, second] = [(); 2].map(|()| pick(&signals, &mut rng));
            let runs = allowed & first.1 & second.1;
            let answer = formula.solve_within(&[first.0, second.0], None).unwrap();
            assert_eq!(answer, Some(runs != 0));
            if runs != 0 {
                let found =
                    |&(lit, table): &Signal| if formula.holds(lit) { table } else { !table };
                assert_ne!(signals.iter().map(found).fold(runs, |a, b| a & b), 0);
            }
        }
    }
}
