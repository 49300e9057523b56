//! C that gives a compiled program the inputs of any test.

use std::collections::BTreeMap;

use vouch_program_engines::concolic::{External, Input, Outcome, Test};
use vouch_programs::{Program, Sort, Statement, Value};
use vouch_reports::programs::harness::{self, literal, rows};

use crate::findings::Findings;
use crate::{MARK, Subject};

/// The compiler and its flags.
pub fn compiler(subject: &Subject, findings: &Findings) -> String {
    let compiler = harness::compiler(
        subject.c(),
        findings.faults.iter().map(|it| it.fault.violation),
    );
    match stubs(&subject.task.program).is_empty() {
        true => compiler,
        false => compiler + " -fno-builtin",
    }
}

pub fn write(subject: &Subject, findings: &Findings) -> String {
    let compiler = compiler(subject, findings);
    let comment = format!(
        "{MARK}. To run test 1:\n *     {compiler} PROGRAM.c harness.c -lm && VOUCH_TEST=1 ./a.out"
    );
    let shared = format!(
        "#include <signal.h>\n\n{}{}",
        table(&findings.tests),
        include_str!("replay.c")
    );
    let mut text = harness::write(subject.c(), &comment, &shared, |function| {
        body(&function.result)
    });
    for (number, (name, sort)) in (1..).zip(stubs(&subject.task.program)) {
        text += &stub(number, name, sort);
    }
    text
}

/// What `replay.c` reads: the inputs of all tests, and where those of each start.
fn table(tests: &[Test]) -> String {
    let mut inputs = tests.iter().flat_map(|test| &test.inputs);
    let is_wide = inputs.any(|input| input.value.sort() == Sort::Bits(128));
    let value = if is_wide { "__int128" } else { "long long" };
    let mut text = format!("typedef unsigned {value} value;\n\nstatic const value inputs[] = {{\n");
    let (mut starts, mut asks_for_more, mut end) = ("0".to_owned(), "0".to_owned(), 0);
    for (number, test) in (1..).zip(tests) {
        text += &format!("    /* {number} */\n{}", rows(test.inputs.iter().map(bits)));
        end += test.inputs.len();
        starts += &format!(", {end}");
        asks_for_more += &format!(", {}", u8::from(test.outcome == Outcome::OutOfInputs));
    }
    let count = tests.len();
    text + &format!(
        "    0\n}};\nstatic const size_t starts[] = {{ {starts} }};\n\
         static const char asks_for_more[] = {{ {asks_for_more} }};\n#define TESTS {count}\n\n"
    )
}

fn stub(number: usize, name: &str, sort: Option<Sort>) -> String {
    let result = match sort {
        Some(Sort::Float(32)) => "float",
        Some(Sort::Float(_)) => "double",
        Some(Sort::Bits(128)) => "__int128",
        _ => "long long",
    };
    // glibc's header gives the scanf family other names.
    let prefixes: &[&str] = match name.ends_with("scanf") {
        true => &["__isoc99_", "__isoc23_", ""],
        false => &[""],
    };
    let body = body(result);
    let definition = |prefix: &&str| {
        // With a label, its type cannot clash with a header's.
        let head = format!("{result} {prefix}stub_{number}(void)");
        format!("\n{head} __asm__(\"{prefix}{name}\");\n{head} {{\n{body}}}\n")
    };
    prefixes.iter().map(definition).collect()
}

/// Each with the sort of its result, if that is ever used.
pub fn stubs(program: &Program) -> BTreeMap<&str, Option<Sort>> {
    let mut stubs = BTreeMap::<_, Option<Sort>>::new();
    for edge in program.locations.iter().flat_map(|it| &it.edges) {
        if let Statement::External {
            function, result, ..
        } = &edge.statement
            && External::of(function) == External::Stub
        {
            let sort = stubs.entry(function.as_str()).or_default();
            *sort = sort.or(result.map(|result| program.variable(result).sort));
        }
    }
    stubs
}

fn body(result: &str) -> String {
    match result {
        "float" | "double" => format!("    return input_{result}();\n"),
        "void *" => "    return (void *)(size_t)input();\n".to_owned(),
        _ => "    return input();\n".to_owned(),
    }
}

/// The function's result type takes the low bits.
fn bits(input: &Input) -> String {
    match input.value {
        Value::Float { bits, .. } | Value::Pointer { offset: bits, .. } => format!("{bits:#x}"),
        ref value => literal(value, input.is_signed),
    }
}
