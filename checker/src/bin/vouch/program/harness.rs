//! C that gives a compiled program the inputs of a counterexample.

use vouch_c::{DataModel, Undefined};
use vouch_programs::{Value, Violation};

use super::path::ErrorPath;
use super::task::CTask;

pub const VALUES_PER_LINE: usize = 8;

/// The compiler and its flags.
pub fn compiler(task: &CTask, violation: Violation) -> String {
    let width = match task.data_model {
        DataModel::Ilp32 => " -m32",
        DataModel::Lp64 => "",
    };
    let sanitiser = sanitiser(violation).map_or(String::new(), |flags| format!(" {flags}"));
    format!("gcc{width} -fwrapv{sanitiser}")
}

/// The flags without which a compiled program may not notice the fault.
pub fn sanitiser(violation: Violation) -> Option<&'static str> {
    match violation {
        Violation::Error | Violation::Assertion => None,
        Violation::DivisionByZero => {
            Some("-fsanitize=integer-divide-by-zero -fno-sanitize-recover")
        }
        _ => Some("-fsanitize=address"),
    }
}

pub fn write(task: &CTask, path: &ErrorPath) -> String {
    let compiler = compiler(task, path.violation);
    let mut text = format!(
        "/* Written by Vouch. The program fails when it is compiled with this file:\n \
         *     {compiler} PROGRAM.c HARNESS.c && ./a.out\n"
    );
    if path.uninitialised.is_some() {
        text += " * It may not, since the path reads an uninitialised value.\n";
    }
    text += " */\n#include <stdio.h>\n#include <stdlib.h>\n";
    for function in &task.undefined {
        let input = || inputs(&function.name, &function.result, path);
        text += &format!("\n{}", define(function, input));
    }
    text
}

/// `input` gives the body of a `__VERIFIER_nondet_` function.
pub fn define(Undefined { name, result }: &Undefined, input: impl Fn() -> String) -> String {
    let fail = format!("    fputs(\"{name}: the error is reached\\n\", stderr);\n    abort();\n");
    let (result, parameters, body) = match name.strip_prefix("__VERIFIER_").unwrap_or(name) {
        "assume" => ("void", "int holds", "    if (!holds) exit(0);\n".to_owned()),
        "assert" => (
            "void",
            "int holds",
            format!("    if (holds) return;\n{fail}"),
        ),
        kind if kind.starts_with("nondet_") && result != "void" => (&**result, "void", input()),
        kind if kind == name || kind == "error" => ("void", "void", fail),
        _ => ("void", "void", String::new()),
    };
    format!("{result} {name}({parameters}) {{\n{body}}}\n")
}

/// Each function has a list of its own, which the order of evaluation disturbs less than one list.
fn inputs(name: &str, result: &str, path: &ErrorPath) -> String {
    let values: Vec<String> = (path.inputs.iter())
        .filter(|input| input.function == name)
        .map(|input| literal(&input.value, input.signed))
        .collect();
    if values.is_empty() {
        return "    return 0;\n".to_owned();
    }
    let lines: String = (values.chunks(VALUES_PER_LINE))
        .map(|line| format!("        {},\n", line.join(", ")))
        .collect();
    format!(
        "    static {result} values[] = {{\n{lines}    }};\n    static size_t next;\n    \
         return next < sizeof values / sizeof *values ? values[next++] : 0;\n"
    )
}

/// A C constant with this value.
pub fn literal(value: &Value, signed: bool) -> String {
    match *value {
        Value::Bool(truth) => u8::from(truth).to_string(),
        Value::Integer(ref number) => number.to_string(),
        Value::Bits { width: 65.., bits } => {
            let (high, low) = (bits >> 64, bits as u64);
            format!("((unsigned __int128){high:#x}u << 64 | {low:#x}u)")
        }
        Value::Bits { bits, .. } => match value.as_signed().filter(|_| signed) {
            Some(number) if number == i64::MIN.into() => format!("({} - 1)", number + 1),
            Some(number) => number.to_string(),
            None => format!("{bits}u"),
        },
        Value::Float { .. } => match value.as_float().unwrap_or_default() {
            number if number.is_finite() => format!("{number:e}"),
            number if number.is_nan() => "(0.0 / 0.0)".to_owned(),
            number => format!("({:?} / 0.0)", number.signum()),
        },
        Value::Pointer { offset, .. } => format!("(void *){offset:#x}"),
    }
}
