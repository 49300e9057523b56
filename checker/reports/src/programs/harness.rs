//! C that gives a compiled program the inputs of a counterexample.

use std::collections::BTreeSet;

use vouch_c::{DataModel, Undefined};
use vouch_programs::{Value, Violation};
use vouch_task::CTask;

use super::path::{ErrorPath, Input};

const VALUES_PER_LINE: usize = 8;
const NONDET_MEMORY: &str = "__VERIFIER_nondet_memory";
/// Each with its parameters, and those as arguments.
const ALLOCATORS: [(&str, &str, &str); 6] = [
    ("malloc", "size_t size", "size"),
    ("calloc", "size_t count, size_t size", "count, size"),
    ("realloc", "void *old, size_t size", "old, size"),
    (
        "aligned_alloc",
        "size_t alignment, size_t size",
        "alignment, size",
    ),
    ("strdup", "const char *text", "text"),
    ("strndup", "const char *text, size_t most", "text, most"),
];

/// The compiler and its flags, with the sanitisers that these faults need to be noticed.
pub fn compiler(task: &CTask, faults: impl IntoIterator<Item = Violation>) -> String {
    let mut words = vec!["gcc"];
    if task.data_model == DataModel::Ilp32 {
        // The x87 would compute floats with more precision than we do.
        words.push("-m32 -msse2 -mfpmath=sse");
    }
    let faults = Vec::from_iter(faults);
    // With this flag, gcc takes them for no faults.
    if !(faults.iter()).any(|it| matches!(it, Violation::Overflow | Violation::Shift)) {
        words.push("-fwrapv");
    }
    words.extend(BTreeSet::from_iter(
        faults.into_iter().filter_map(sanitiser),
    ));
    words.join(" ")
}

fn sanitiser(violation: Violation) -> Option<&'static str> {
    match violation {
        Violation::Error | Violation::Assertion => None,
        Violation::DivisionByZero => {
            Some("-fsanitize=integer-divide-by-zero -fno-sanitize-recover")
        }
        Violation::Overflow => Some(
            "-fsanitize=signed-integer-overflow,shift-base,float-cast-overflow -fno-sanitize-recover",
        ),
        Violation::Shift => Some("-fsanitize=shift -fno-sanitize-recover"),
        Violation::Bounds => Some("-fsanitize=bounds-strict -fno-sanitize-recover"),
        Violation::Misaligned => Some("-fsanitize=alignment -fno-sanitize-recover"),
        Violation::Abort => Some("-fsanitize=unreachable"),
        Violation::Arguments | Violation::PointerArithmetic => {
            Some("-fsanitize=address,undefined -fno-sanitize-recover")
        }
        _ => Some("-fsanitize=address"),
    }
}

/// The compiler and its flags, for the harness of this counterexample.
pub fn compiler_for(task: &CTask, path: &ErrorPath) -> String {
    let mut command = compiler(task, [path.violation]);
    if !path.failed_allocations.is_empty() {
        command += " -fno-builtin -Wl";
        command.extend(ALLOCATORS.map(|(name, ..)| format!(",--wrap={name}")));
    }
    command.extend(entry(task).map(|_| " -Wl,--wrap=main"));
    command
}

/// Whether gcc has a way to show such a fault when it happens.
fn is_noticed(violation: Violation) -> bool {
    use Violation::*;
    !matches!(
        violation,
        Uninitialised
            | PointerArithmetic
            | Dangling
            | ConstWrite
            | Aliasing
            | Assigns
            | Unsequenced
    )
}

fn entry(task: &CTask) -> Option<&str> {
    task.options
        .function
        .as_deref()
        .filter(|&name| name != "main")
}

/// The linker sends the program's calls here, and not those within the C library.
fn failing_allocators(failures: &[u64]) -> String {
    let cases =
        Vec::from_iter(failures.iter().map(|number| format!("calls == {number}"))).join(" || ");
    let mut text = format!(
        "\nstatic int fails(void) {{\n    static unsigned long calls;\n    calls++;\n    return {cases};\n}}\n"
    );
    for (name, parameters, arguments) in ALLOCATORS {
        text += &format!(
            "\nvoid *__real_{name}({parameters});\nvoid *__wrap_{name}({parameters}) {{\n    \
             return fails() ? NULL : __real_{name}({arguments});\n}}\n"
        );
    }
    text
}

/// The harness for one counterexample.
pub fn for_path(task: &CTask, path: &ErrorPath) -> String {
    let compiler = compiler_for(task, path);
    let mut comment = format!(
        "Written by Vouch. The program fails when it is compiled with this file:\n \
         *     {compiler} PROGRAM.c HARNESS.c -lm && ./a.out"
    );
    if path.uninitialised.is_some() {
        comment += "\n * It may not, since the path reads an uninitialised value.";
    } else if !is_noticed(path.violation) {
        comment += "\n * It may not, since gcc has no check for this fault.";
    }
    let mut shared = String::from_iter(entry(task).map(|name| {
        format!(
            "\nvoid {name}(void);\nint __wrap_main(void) {{\n    {name}();\n    return 0;\n}}\n"
        )
    }));
    if !path.failed_allocations.is_empty() {
        shared += &failing_allocators(&path.failed_allocations);
    }
    write(task, &comment, &shared, |function| inputs(function, path))
}

/// Defines each function that the program leaves undefined, after the `shared` code. `input` gives
/// the body of a `__VERIFIER_nondet_` function.
pub fn write(
    task: &CTask,
    comment: &str,
    shared: &str,
    input: impl Fn(&Undefined) -> String,
) -> String {
    // It calls another of them, so it comes last.
    let mut functions = Vec::from_iter(&task.undefined);
    functions.sort_by_key(|function| function.name == NONDET_MEMORY);
    let definitions = (functions.into_iter()).map(|function| define(function, || input(function)));
    let start = format!("/* {comment}\n */\n#include <stdio.h>\n#include <stdlib.h>\n{shared}");
    Vec::from_iter([start].into_iter().chain(definitions)).join("\n")
}

/// The lines of an array's initialiser.
pub fn rows(values: impl Iterator<Item = String>) -> String {
    let row = |line: &[String]| format!("        {},\n", line.join(", "));
    Vec::from_iter(values)
        .chunks(VALUES_PER_LINE)
        .map(row)
        .collect()
}

fn define(Undefined { name, result }: &Undefined, input: impl Fn() -> String) -> String {
    let fail = format!("    fputs(\"{name}: the error is reached\\n\", stderr);\n    abort();\n");
    let kind = name
        .strip_prefix("__VERIFIER_")
        .or(name.strip_prefix("__CPROVER_"));
    let (result, parameters, body) = match kind.unwrap_or(name) {
        "assume" => ("void", "int holds", "    if (!holds) exit(0);\n".to_owned()),
        "assert" => (
            "void",
            "int holds",
            format!("    if (holds) return;\n{fail}"),
        ),
        _ if name == NONDET_MEMORY => (
            "void",
            "unsigned char *bytes, size_t count",
            "    while (count--) *bytes++ = __VERIFIER_nondet_uchar();\n".to_owned(),
        ),
        kind if kind.starts_with("nondet_") && result != "void" => (&**result, "void", input()),
        kind if kind == name || kind == "error" => ("void", "void", fail),
        _ => ("void", "void", String::new()),
    };
    format!("{result} {name}({parameters}) {{\n{body}}}\n")
}

/// Each function has a list of its own, which the order of evaluation disturbs less than one list.
fn inputs(Undefined { name, result }: &Undefined, path: &ErrorPath) -> String {
    let is_own = |input: &&Input| input.function == *name;
    let own = path.inputs.iter().filter(is_own);
    let lines = rows(own.map(|input| literal(&input.value, input.signed)));
    if lines.is_empty() {
        return "    return 0;\n".to_owned();
    }
    let mut rewinds = String::new();
    for (index, (range, laps)) in path.repeats.iter().enumerate() {
        let [first, end] =
            [range.start, range.end].map(|it| path.inputs[..it].iter().filter(is_own).count());
        if first < end {
            rewinds += &format!(
                "    static unsigned long long laps{index} = {laps}u;\n    \
                 if (next == {end} && laps{index} > 0) laps{index}--, next = {first};\n"
            );
        }
    }
    format!(
        "    static {result} values[] = {{\n{lines}    }};\n    static size_t next;\n{rewinds}    \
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
        Value::Float { width, bits } => match value.as_float().unwrap_or_default() {
            number if number.is_finite() => format!("{number:e}"),
            number if number.is_nan() => nan_literal(width, bits),
            number => format!("({:?} / 0.0)", number.signum()),
        },
        Value::Pointer { offset, .. } => format!("(void *){offset:#x}"),
    }
}

/// With its sign and payload, which a program can look at.
fn nan_literal(width: u32, bits: u64) -> String {
    let (quiet, suffix) = if width == 32 {
        (1 << 22, "f")
    } else {
        (1 << 51, "")
    };
    let sign = if bits >> (width - 1) == 1 { "-" } else { "" };
    let kind = if bits & quiet == 0 { "nans" } else { "nan" };
    format!(
        "{sign}__builtin_{kind}{suffix}(\"{:#x}\")",
        bits & (quiet - 1)
    )
}
