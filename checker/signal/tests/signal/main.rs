//! The reader, the graph and the decision.

mod oracle;
mod reading;
mod verdicts;

use vouch_signal::Program;

#[track_caller]
fn read(text: &str) -> Program {
    Program::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn decide(program: &Program) -> vouch_signal::Finding {
    vouch_signal::decide(program, vouch_z3::backend(), &Default::default())
}
