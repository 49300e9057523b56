//! A test's inputs, as reports show them.

use std::collections::BTreeSet;

use vouch_program_engines::concolic::{Input, Test};
use vouch_programs::{Program, Value};

/// Without the results that the program drops.
pub fn used<'t, 'p>(test: &'t Test<'p>) -> impl Iterator<Item = &'t Input<'p>> {
    (test.inputs.iter()).filter(|input| input.edge.statement.assigned().is_some())
}

/// The stubs that it calls.
pub fn stubs<'p>(test: &Test<'p>) -> Vec<&'p str> {
    let calls = test.inputs.iter().filter(|input| input.is_from_stub());
    Vec::from_iter(calls.map(|input| input.function).collect::<BTreeSet<_>>())
}

/// The variable that it goes straight into, or else its call.
pub fn name(program: &Program, input: &Input) -> String {
    let variable = input.edge.statement.assigned();
    (variable.and_then(|variable| program.variable(variable).source_name.clone()))
        .unwrap_or_else(|| format!("{}()", input.function.trim_start_matches("__VERIFIER_")))
}

pub fn decimal(input: &Input) -> String {
    match input.value {
        Value::Bool(truth) => u8::from(truth).to_string(),
        Value::Bits { .. } if input.is_signed => {
            input.value.as_signed().unwrap_or_default().to_string()
        }
        Value::Bits { bits, .. } => bits.to_string(),
        Value::Float { width: 32, bits } => format!("{:?}", f32::from_bits(bits as u32)),
        Value::Float { bits, .. } => format!("{:?}", f64::from_bits(bits)),
        Value::Pointer { offset, .. } => offset.to_string(),
        Value::Integer(ref number) => number.to_string(),
    }
}
