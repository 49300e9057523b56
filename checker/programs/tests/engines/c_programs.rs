//! Small C programs of each kind that an engine is meant for, each with a broken twin.

use vouch_c::{DataModel, Options, Specification};
use vouch_program_engines::Engine;
use vouch_programs::Program;
use vouch_runtime::Reason;

use super::never_fails;
use crate::harness::{MEMORY_SAFETY, c_program, is_safe, read_with, search, settings, twins};

fn memory_safe(text: &str) -> Program {
    c_program(text, &MEMORY_SAFETY, DataModel::Ilp32)
}

/// Refinement must find the twin's bug, whichever engine proves the program.
#[track_caller]
fn proves(engine: Engine, claim: fn(&str) -> Program, text: &str) {
    let [right, wrong] = twins(text);
    assert_eq!(is_safe(&claim(&right), engine), Ok(true));
    assert_eq!(is_safe(&claim(&wrong), Engine::Refinement), Ok(false));
}

#[test]
fn candidates_find_linear_equalities_and_congruences() {
    let text = "int main() { unsigned i = 0, j = 1, k = 1;
        while (any()) { i += 2; j += 4; k += 6; }
        if (k != i + j || j % 4 != «1¦3») fail(); }";
    proves(Engine::Candidates, never_fails, text);
}

#[test]
fn candidates_carry_facts_from_loop_to_loop() {
    let text = "int main() { int n = any(), i = 0, k = 0;
        while (i < n) { i++; k++; }
        for (int j = 0; j «<¦<=» n; j++) { if (k <= 0) fail(); k--; } }";
    proves(Engine::Candidates, never_fails, text);
}

#[test]
fn candidates_tell_phases_apart() {
    let text = "int main() { int x = 0, y = 50000;
        while (x < «100000¦1») { if (x >= 50000) y++; x++; }
        if (x != y) fail(); }";
    proves(Engine::Candidates, never_fails, text);
}

#[test]
fn candidates_summarise_recursion() {
    let text = "int calls;
        int add(int a, int b) { calls++; return b <= 0 ? a : add(a + 1, b - 1); }
        int main() { int a = any(), b = any();
        if (b >= 0 && (add(a, b) != a + b || calls != b + «1¦2»)) fail(); }";
    proves(Engine::Candidates, never_fails, text);
}

#[test]
fn candidates_keep_a_scan_within_its_string() {
    let text = "int main() { int n = any(); if (n < 1) return 0;
        char text[n]; text[n - 1] = «0¦1»;
        char *p = text; while (*p) p++; }";
    proves(Engine::Candidates, memory_safe, text);
}

#[test]
fn refinement_follows_a_protocol() {
    let text = "int main() { int locked = 0;
        while (any()) { int wanted = any();
            if (wanted) { if (locked) fail(); locked = 1; }
            while (any()) {}
            if (wanted «!=¦>» 0) locked = 0; } }";
    proves(Engine::Refinement, never_fails, text);
}

#[test]
fn refinement_matches_returns_with_calls() {
    let text =
        "int cap(int x) { if (x <= 0) return 0; int r = cap(x - 1) + 1; return r > 2 ? 2 : r; }
        int main() { if (cap(any()) == «5¦2») fail(); }";
    proves(Engine::Refinement, never_fails, text);
}

#[test]
fn refinement_finds_preconditions() {
    let text = "void down(int x) { if (x < 0) fail(); if (x > 0) down(x - «1¦2»); }
        int main() { int x = any(); if (x >= 0) down(x); }";
    proves(Engine::Refinement, never_fails, text);
}

#[test]
fn refinement_tells_objects_apart() {
    let text = "int main() { int *p = malloc(4), *q = «malloc(4)¦any() ? p : malloc(4)»; *p = 1;
        while (any()) *q = 2;
        if (*p != 1) fail(); }";
    proves(Engine::Refinement, never_fails, text);
}

#[test]
fn refinement_sees_bytes_through_copies_and_fills() {
    let text = "int main() { unsigned a[2], b[2], i = any() & 3;
        memset(a, 1, 8); ((char *)a)[i + 2] = 7; memcpy(b, a, 8);
        if (b[0] >> «24¦16» > 7 || (b[1] >> 16) != 257) fail(); }";
    proves(Engine::Refinement, never_fails, text);
}

#[test]
fn refinement_finds_each_fault_of_memory() {
    let faults = [
        "int *p = malloc(8); p[any() & 3] = 1; free(p);",
        "int *p = malloc(8); while (any()) free(p); free(p);",
        "int *p = malloc(8); p = 0;",
        "int a[2], b[2]; b[a[1] == 77 ? 2 : 0] = 1;",
    ];
    for fault in faults {
        let program = memory_safe(&format!("int main() {{ {fault} }}"));
        assert_eq!(is_safe(&program, Engine::Refinement), Ok(false), "{fault}");
    }
}

#[test]
fn what_is_not_modelled_is_unknown_unless_a_violation_is_found() {
    let [unknown, failing] = twins(
        "int mystery(void); int main() { int x = any();
        if (x == 1) mystery();
        if (x == «1¦2») fail(); }",
    );
    for engine in [Engine::Refinement, Engine::Portfolio] {
        let reason = is_safe(&never_fails(&unknown), engine).unwrap_err();
        assert!(
            matches!(&reason, Reason::Unmodelled { line: 7, cause, .. } if cause.contains("mystery")),
            "{reason}"
        );
        assert_eq!(is_safe(&never_fails(&failing), engine), Ok(false));
    }
}

#[test]
fn a_thousand_checks_in_a_row_take_the_portfolio_little_work() {
    let line = |at| format!("if (any()) x = {}; if (x >= 7) fail();\n", at % 7);
    let text = format!(
        "int main() {{ unsigned x = 0; {} }}",
        String::from_iter((0..1000).map(line))
    );
    let (program, work) = (never_fails(&text), 1_000_000_000);
    assert!(search(&program, settings(Engine::Portfolio), work).is_ok());
}

#[test]
fn a_count_of_the_steps_down_to_zero_cannot_overflow() {
    let claim = |text: &str| {
        let options = Options {
            specification: Specification::NoOverflow,
            ..Options::default()
        };
        read_with(
            &format!("int __VERIFIER_nondet_int(void);\n#define any __VERIFIER_nondet_int\n{text}"),
            &options,
        )
        .for_verification()
    };
    for declarations in [
        "int left = any(), done = 0;",
        "static int a[2]; a[0] = any();\n#define left a[0]\n#define done a[1]\n",
    ] {
        let text = format!(
            "int main() {{ {declarations} while (left > 0) left--, done += «1¦1 << 30»; }}"
        );
        proves(Engine::Candidates, claim, &text);
    }
}
