//! Simplified words and their gates, against `Operator::evaluate`.

use fastrand::Rng;
use vouch_circuits::Lit;
use vouch_program_engines::bounded::solve::Blaster;
use vouch_program_engines::bounded::words::{FALSE, Valuation, Word, Words};
use vouch_programs::{Operator, Sign, Sort, TermId, Value};

const WIDTHS: [u32; 8] = [1, 3, 8, 13, 32, 64, 65, 128];
const RUNS: usize = 4;

/// A word, and what it must be on each run.
type Sample = (Word, [Value; RUNS]);

fn value(random: &mut Rng, sort: Sort) -> Value {
    let width = match sort {
        Sort::Bits(width) | Sort::Pointer(width) => width,
        _ => return Value::Bool(random.bool()),
    };
    let bits = match random.u8(..4) {
        0 => random.u128(..),
        1 => (1u128 << random.u32(..width)).wrapping_sub(random.u128(..2)),
        2 => 1 << (width - 1),
        _ => random.i128(-4..=4) as u128,
    };
    match sort {
        Sort::Pointer(_) => Value::pointer(width, random.u32(..3), bits as u64),
        _ => Value::bits(width, bits),
    }
}

fn operator(random: &mut Rng, width: u32) -> Operator {
    use Operator::*;
    let sign = [Sign::Signed, Sign::Unsigned][random.usize(..2)];
    let part = WIDTHS[random.usize(..WIDTHS.len())];
    let low = random.u32(..=width.saturating_sub(part)) & [!0, !7][random.usize(..2)];
    let logic = [
        Not, And, Or, IfThenElse, IfThenElse, IfThenElse, Equal, Equal,
    ];
    let numbers = [Add, Add, Subtract, Multiply, Divide(sign), Remainder(sign)];
    let orders = [Less(sign), LessOrEqual(sign), Offset, Advance, SameObject];
    let bits = [
        BitAnd,
        BitOr,
        BitXor,
        ShiftLeft,
        ShiftRight(sign),
        Concatenate,
    ];
    let sizes = [Extract { low, width: part }, Extend(sign, part)];
    let all = [&logic[..], &numbers, &orders, &bits, &sizes].concat();
    all[random.usize(..all.len())]
}

fn grow(random: &mut Rng, words: &mut Words, samples: &[Sample], width: u32) -> Option<Sample> {
    let operator = operator(random, width);
    for _ in 0..200 {
        let count = random.usize(1..=3);
        let operands: Vec<&Sample> = (0..count).filter_map(|_| random.choice(samples)).collect();
        let sorts: Vec<Sort> = operands.iter().map(|it| it.1[0].sort()).collect();
        if operator.sort(&sorts).is_none() {
            continue;
        }
        let word = |at: usize| operands.get(at).map_or(FALSE, |it| it.0);
        let word = match operator {
            Operator::IfThenElse => words.choose(word(0), word(1), word(2)),
            _ => words.apply(operator, word(0), word(1)),
        };
        let expected = std::array::from_fn(|run| {
            let values: Vec<&Value> = operands.iter().map(|it| &it.1[run]).collect();
            operator.evaluate(&values).unwrap()
        });
        return Some((word, expected));
    }
    None
}

/// The term's value when the gates are simulated.
fn simulate(
    blaster: &mut Blaster,
    words: &Words,
    terms: &[TermId],
    symbols: &[(TermId, Value)],
) -> Vec<u128> {
    let mut blast = |term| blaster.blast(&words.terms, term, &|_| Ok(())).unwrap();
    let outputs: Vec<_> = terms.iter().map(|&term| blast(term)).collect();
    let inputs: Vec<_> = symbols
        .iter()
        .map(|it| (blast(it.0), number(&it.1)))
        .collect();
    let mut values = vec![false; blaster.gates.var_count()];
    for (lits, number) in inputs {
        (0..lits.len()).for_each(|at| values[lits[at].var()] = number >> at & 1 == 1);
    }
    let holds = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
    for var in 0..values.len() {
        if let Some([left, right]) = blaster.gates.operands(var) {
            values[var] = holds(&values, left) && holds(&values, right);
        }
        if let Some([condition, then, otherwise]) = blaster.as_choice(var) {
            let chosen = if holds(&values, condition) {
                then
            } else {
                otherwise
            };
            assert_eq!(values[var], holds(&values, chosen));
        }
    }
    let push = |number, &lit| number << 1 | u128::from(holds(&values, lit));
    (outputs.iter().map(|lits| lits.iter().rev().fold(0, push))).collect()
}

fn number(value: &Value) -> u128 {
    match *value {
        Value::Bool(holds) => holds.into(),
        Value::Bits { bits, .. } => bits,
        Value::Pointer { offset, .. } => offset.into(),
        _ => unreachable!("{value:?}"),
    }
}

#[test]
fn words_and_gates_compute_what_the_operators_define() {
    for seed in vouch_test_kit::seeds(200) {
        let (mut random, mut words) = (Rng::with_seed(seed), Words::default());
        let width = WIDTHS[seed as usize % WIDTHS.len()];
        let (mut samples, mut symbols): (Vec<Sample>, _) = (Vec::new(), Vec::new());
        for sort in [Sort::Bool, Sort::Bits(width)].repeat(3) {
            let values = std::array::from_fn(|_| value(&mut random, sort));
            let symbol = words.symbol(sort, false);
            symbols.push((words.term(symbol), values.clone()));
            samples.push((symbol, values));
        }
        let sorts = [Sort::Bits(width), Sort::Bits(width), Sort::Pointer(width)];
        for sort in sorts.repeat(3).into_iter().filter(|sort| sort.is_valid()) {
            let value = value(&mut random, sort);
            samples.push((
                words.constant(value.clone()),
                [(); RUNS].map(|()| value.clone()),
            ));
        }
        for _ in 0..if width > 64 { 40 } else { 120 } {
            samples.extend(grow(&mut random, &mut words, &samples, width));
        }
        let terms: Vec<TermId> = samples.iter().map(|it| words.term(it.0)).collect();
        let mut blaster = Blaster::default();
        for run in 0..RUNS {
            let symbols: Vec<_> = symbols.iter().map(|it| (it.0, it.1[run].clone())).collect();
            let simulated = simulate(&mut blaster, &words, &terms, &symbols);
            let mut valuation: Valuation = symbols.into_iter().collect();
            for (at, (word, expected)) in samples.iter().enumerate() {
                let simplified = number(&valuation.value(&mut words, *word));
                assert_eq!(simplified, number(&expected[run]), "seed {seed}, word {at}");
                assert_eq!(simulated[at], simplified, "seed {seed}, gates of word {at}");
                if let Value::Pointer { object, .. } = expected[run] {
                    let has_tag = words.has_tag(*word, object);
                    assert!(
                        valuation.holds(&mut words, has_tag),
                        "seed {seed}, tag {at}"
                    );
                }
            }
        }
    }
}
