//! What the functions do that a program calls and does not define.

use std::ops::RangeInclusive;

use vouch_programs::{Sort, Value};

/// A harness that defined one of these would break the program, or itself.
const IRREPLACEABLE: [&[&str]; 4] = [
    // They do not simply return.
    &["setjmp", "longjmp", "fork", "raise", "sigaction"],
    &["abort", "assert", "exit", "_exit", "_Exit", "quick_exit"],
    // The front end models them, and leaves a call only if its arguments do not fit.
    &["malloc", "calloc", "realloc", "alloca", "free"],
    &["memcpy", "memmove", "memset"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum External {
    /// A function of `<math.h>`.
    Computed,
    /// It prints, which the program cannot notice unless it uses the result.
    Prints,
    /// It changes nothing, and returns an input or the null pointer. A harness must define it so.
    Stub,
    /// No stub could stand in for it, so the run ends.
    Refused,
}

impl External {
    pub fn of(name: &str) -> External {
        match name {
            _ if math(name).is_some() => External::Computed,
            "printf" | "fprintf" | "puts" | "fputs" | "putchar" | "putc" | "fputc" | "perror"
            | "fflush" => External::Prints,
            _ if name.starts_with("__") || name.starts_with("pthread_") => External::Refused,
            _ if IRREPLACEABLE.iter().any(|names| names.contains(&name)) => External::Refused,
            _ => External::Stub,
        }
    }
}

/// What the standard lets a stub return, if that is less than its type does.
pub fn range(name: &str) -> Option<RangeInclusive<i128>> {
    match name {
        "rand" | "random" => Some(0..=i32::MAX.into()),
        "getchar" | "getc" | "fgetc" => Some(-1..=255),
        _ => None,
    }
}

/// `None` if the call is undefined.
pub fn compute(name: &str, arguments: &[Value], sort: Sort) -> Option<Value> {
    match (arguments, sort) {
        ([first] | [first, _], Sort::Float(width)) => {
            let (x, y) = (first.as_float()?, arguments.last()?.as_float()?);
            Some(Value::float(width, math(name)?(x, y)))
        }
        _ => None,
    }
}

fn math(name: &str) -> Option<fn(f64, f64) -> f64> {
    let name = name.strip_prefix("__builtin_").unwrap_or(name);
    Some(match name.strip_suffix('f').unwrap_or(name) {
        "acos" => |x, _| x.acos(),
        "asin" => |x, _| x.asin(),
        "atan" => |x, _| x.atan(),
        "atan2" => f64::atan2,
        "cbrt" => |x, _| x.cbrt(),
        "ceil" => |x, _| x.ceil(),
        "cos" => |x, _| x.cos(),
        "cosh" => |x, _| x.cosh(),
        "exp" => |x, _| x.exp(),
        "fabs" => |x, _| x.abs(),
        "floor" => |x, _| x.floor(),
        "fmax" => f64::max,
        "fmin" => f64::min,
        "fmod" => |x, y| x % y,
        "hypot" => f64::hypot,
        "log" => |x, _| x.ln(),
        "log10" => |x, _| x.log10(),
        "log2" => |x, _| x.log2(),
        "pow" => f64::powf,
        "round" => |x, _| x.round(),
        "sin" => |x, _| x.sin(),
        "sinh" => |x, _| x.sinh(),
        "sqrt" => |x, _| x.sqrt(),
        "tan" => |x, _| x.tan(),
        "tanh" => |x, _| x.tanh(),
        "trunc" => |x, _| x.trunc(),
        _ => return None,
    })
}
