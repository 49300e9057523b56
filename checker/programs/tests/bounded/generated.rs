//! Random programs over memory. Concrete runs on all inputs say what each computes, and the
//! search must prove just that.

use fastrand::Rng;
use vouch_c::{DataModel, Specification};
use vouch_evidence::programs::Counterexample;
use vouch_program_engines::Engine::{Bounded, Refinement};
use vouch_program_engines::execute::{End, Executor, Replay};
use vouch_programs::{Program, Value, VariableId};

use super::{bounds, failure};
use crate::harness::{c_program, is_safe};

const INPUTS: u128 = 16;

fn number(random: &mut Rng, depth: u32) -> String {
    let [array, pointer] = [["a", "b"], ["p", "q"]].map(|names| names[random.usize(..2)]);
    match random.u8(..if depth == 0 { 4 } else { 10 }) {
        0 => random.u8(..9).to_string(),
        1 => "x".to_owned(),
        2 => "y".to_owned(),
        3 => format!("(input >> {})", random.u8(..4)),
        4 => format!("{array}[{} & 3]", number(random, depth - 1)),
        5 => format!("((char *){array})[{} & 15]", number(random, depth - 1)),
        6 => format!("*{pointer}"),
        7 => format!("*table[{} & 1]", number(random, depth - 1)),
        _ => {
            let operator = ["+", "-", "^", "<", "==", "&&"][random.usize(..6)];
            format!(
                "({} {operator} {})",
                number(random, depth - 1),
                number(random, depth - 1)
            )
        }
    }
}

fn statements(random: &mut Rng, depth: u32) -> String {
    (0..random.u8(2..5))
        .map(|_| statement(random, depth))
        .collect()
}

fn statement(random: &mut Rng, depth: u32) -> String {
    let [e, f] = [(); 2].map(|()| number(random, 2));
    let choices = [["a", "b"], ["a", "b"], ["p", "q"], ["x", "y"]];
    let [array, other, pointer, variable] = choices.map(|names| names[random.usize(..2)]);
    match random.u8(..if depth == 0 { 10 } else { 14 }) {
        0 | 1 => format!("{variable} += {e};\n"),
        2 => format!("{array}[{e} & 3] = {f} * 0x01020304u;\n"),
        3 => format!("((short *){array})[{e} & 7] = {f};\n"),
        4 => format!("*{pointer} = {e};\n"),
        5 => format!("{pointer} = {array} + ({e} & 3);\n"),
        6 => format!("table[{e} & 1] = {pointer};\n"),
        7 => format!("{pointer} = table[{e} & 1];\n"),
        8 => format!("memset((char *){array} + ({e} & 7), {f}, x & 7);\n"),
        9 => format!("memmove((char *){array} + ({e} & 7), (char *){other} + 2, {f} & 7);\n"),
        10 | 11 => {
            let [then, otherwise] = [(); 2].map(|()| statements(random, depth - 1));
            format!("if ({e} & 1) {{\n{then}}} else {{\n{otherwise}}}\n")
        }
        12 => format!("if ({e} == {f}) goto end;\n"),
        _ => format!(
            "for (int i = {e} & 3; i < 2; i++) {{\n{}}}\n",
            statements(random, depth - 1)
        ),
    }
}

fn program(model: DataModel, body: &str, results: &[u32]) -> Program {
    let checks = results.iter().enumerate();
    let checks: String = checks
        .map(|(at, it)| format!("assert(input != {at} || result == {it}u);\n"))
        .collect();
    let text = format!(
        "#define MIX(i) result = (result << 3 | result >> 29) ^ a[i] ^ ~b[i] >> 1
        unsigned result, a[4];
        int main() {{
            unsigned input = any() * 40503u - 123456789u, x = 1, y = 2, b[4] = {{3, 4, 5}};
            unsigned *p = a, *q = b, *table[2] = {{a + 1, b + 1}};
            if (input >= {INPUTS}) return 0;
            {body}
            end: result = x ^ y << 4 ^ *p << 8 ^ *q << 12;
            MIX(0); MIX(1); MIX(2); MIX(3);
            {checks}
        }}"
    );
    c_program(&text, &Specification::Default, model)
}

/// What the program has to be given for `input`. That is too obscure for a sample to find.
fn choices(input: u128) -> Counterexample {
    let inverse = (0..5).fold(1u32, |it, _| {
        it.wrapping_mul(2u32.wrapping_sub(it.wrapping_mul(40503)))
    });
    Counterexample {
        inputs: vec![Value::bits(32, (input + 123_456_789) * u128::from(inverse))],
        ..Counterexample::default()
    }
}

fn result(program: &Program, input: u128) -> u32 {
    let is_result = |it: &vouch_programs::Variable| it.source_name.as_deref() == Some("result");
    let variable = VariableId(program.variables.iter().position(is_result).unwrap() as u32);
    let mut result = None;
    let execution =
        Executor::new(program).run(&mut Replay::new(&choices(input)), u64::MAX, &mut |step| {
            result = step.variable(variable).as_signed();
            true
        });
    assert_eq!(execution.end, End::Finished);
    result.unwrap() as u32
}

#[test]
fn random_programs_are_proved_to_compute_what_they_compute() {
    for seed in vouch_test_kit::seeds(10) {
        let mut random = Rng::with_seed(seed);
        let model = [DataModel::Ilp32, DataModel::Lp64][seed as usize % 2];
        let body = statements(&mut random, 2) + &statements(&mut random, 1);
        println!("seed {seed}:\n{body}");
        let unchecked = program(model, &body, &[]);
        let mut results: Vec<u32> = (0..INPUTS).map(|input| result(&unchecked, input)).collect();
        bounds(&program(model, &body, &results));
        let wrong = random.u128(..INPUTS);
        results[wrong as usize] ^= 1 << random.u8(..32);
        assert_eq!(
            failure(Bounded, &program(model, &body, &results)),
            choices(wrong)
        );
    }
}

/// Refinement reads the same layers of memory with other values.
#[test]
fn so_are_those_without_loops_in_one_block_of_terms() {
    for mut random in vouch_test_kit::rngs(8) {
        let body = statements(&mut random, 0) + &statements(&mut random, 0);
        println!("{body}");
        let unchecked = program(DataModel::Ilp32, &body, &[]);
        let mut results: Vec<u32> = (0..INPUTS).map(|input| result(&unchecked, input)).collect();
        let verdict =
            |results: &[u32]| is_safe(&program(DataModel::Ilp32, &body, results), Refinement);
        assert_eq!(verdict(&results), Ok(true));
        results[random.usize(..INPUTS as usize)] ^= 1 << random.u8(..32);
        assert_eq!(verdict(&results), Ok(false));
    }
}
