//! C that gives a compiled program the inputs of any test.

use std::collections::{BTreeMap, BTreeSet};

use vouch_c::DataModel;
use vouch_program_engines::concolic::{External, Input, Test};
use vouch_programs::{Program, Sort, Statement, Value};

use super::MARK;
use super::findings::Findings;
use super::subject::Subject;
use crate::program::harness::{VALUES_PER_LINE, define, literal, sanitiser};

/// The compiler and its flags, with the sanitisers that the faults need to be noticed.
pub fn compiler(subject: &Subject, findings: &Findings) -> String {
    let mut words = vec!["gcc -fwrapv"];
    if subject.c().data_model == DataModel::Ilp32 {
        // The x87 would compute floats with more precision than we do.
        words.push("-m32 -msse2 -mfpmath=sse");
    }
    if !stubs(&subject.task.program).is_empty() {
        words.push("-fno-builtin");
    }
    let violations = findings.faults.iter().map(|it| it.fault.violation);
    words.extend(violations.filter_map(sanitiser).collect::<BTreeSet<_>>());
    words.join(" ")
}

pub fn write(subject: &Subject, findings: &Findings) -> String {
    let mut text = format!(
        "/* {MARK}. To run test 1:\n *     {} PROGRAM.c harness.c -lm && VOUCH_TEST=1 ./a.out\n */\n\
         #include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n\n",
        compiler(subject, findings)
    );
    text += &table(&findings.tests);
    text += include_str!("replay.c");
    for function in &subject.c().undefined {
        text += &format!("\n{}", define(function, || body(&function.result)));
    }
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
    let (mut starts, mut end) = ("0".to_owned(), 0);
    for (number, test) in (1..).zip(tests) {
        text += &format!("    /* {number} */\n");
        for line in test.inputs.chunks(VALUES_PER_LINE) {
            let values: Vec<String> = line.iter().map(bits).collect();
            text += &format!("    {},\n", values.join(", "));
        }
        end += test.inputs.len();
        starts += &format!(", {end}");
    }
    let count = tests.len();
    text + &format!(
        "    0\n}};\nstatic const size_t starts[] = {{ {starts} }};\n#define TESTS {count}\n\n"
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
