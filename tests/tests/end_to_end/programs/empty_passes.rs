//! C that breaks no check only because its runs do not get there, beside C that only looks so.

use vouch_test_kit::{Run, Sandbox};

const PRELUDE: &str = "#include <assert.h>
#include <stdlib.h>
int __VERIFIER_nondet_int(void); void __VERIFIER_assume(int);
#define input __VERIFIER_nondet_int
#define assume __VERIFIER_assume
#define SPIN(c) if (!(c)) { for (;;); }
#define WAIT(c) while (!(c))
volatile unsigned led; unsigned ticks; int table[4];
void fatal(void) { for (;;) { led = 1; for (int i = 0; i < 9; i++) {} led = 0; } }
void require(int c) { if (!c) for (;;); }
void down(int n) { down(n); }
";
/// The line of `main`.
const MAIN: usize = 12;

fn check(body: &str, flags: &str) -> Run {
    let text = format!("{PRELUDE}int main(void) {{ int x = input(); {body} }}\n");
    Sandbox::with(&[
        ("a.c", &text),
        (
            "a.prp",
            "CHECK( init(main()), LTL(G ! call(reach_error())) )",
        ),
    ])
    .run(&format!(
        "vouch check a.c --certify --timeout 60 {flags} # {body:?}"
    ))
}

#[track_caller]
fn is_empty(body: &str, line: usize, cause: &str) {
    let run = check(body, "");
    assert!(run.code == Some(3), "{body} in {run:#?}");
    run.answers(&format!("UNKNOWN (a.c:{line}: ")).says(cause);
}

#[test]
fn contradictory_assumptions_are_no_pass() {
    for body in [
        "assume(x > 0); assume(x < 0); assert(0);",
        "assume(x > 0 && x < 0); table[x] = 1;",
        "assume(0); assert(x);",
        "assume(0); table[x] = 1;",
        "if (x == 12345) { assume(x < 9); assert(0); }",
        "if (x == 12345) { assume(0); assert(0); }",
        "assume(x != x); for (;;) table[x] = 1;",
    ] {
        is_empty(body, MAIN, "this assumption");
    }
    check("assume(x != x); assert(0);", "--bound 3").answers("UNKNOWN");
    check("assume(x != x); assert(0);", "-k")
        .answers("UNKNOWN")
        .says("assertion is undecided");
    check("assume(x != x); assert(0);", "--spec a.prp").answers("SAFE");
}

#[test]
fn an_assertion_that_spins_is_no_pass() {
    for (body, line) in [
        ("SPIN(1 == 2); return 0;", MAIN),
        ("SPIN(x != 77);", MAIN),
        ("if (x == 77) { volatile int go = 0; while (!go); }", MAIN),
        ("WAIT(x != 77); return 0;", MAIN),
        ("for (;;) { SPIN(input() != 77); ticks++; }", MAIN),
        ("if (x == 77) fatal(); return 0;", 9),
        ("require(x != 77); return 0;", 10),
    ] {
        is_empty(body, line, "hangs in this loop");
    }
}

#[test]
fn a_loop_whose_exit_no_run_takes_is_no_pass() {
    for body in [
        "for (unsigned char i = 0; i < 256; i++) {} assert(0);",
        "for (unsigned i = 0; i != 7; i += 2) {} table[x] = 1;",
        "for (unsigned i = 0; ; i += 2) if (i == 7) break; assert(0);",
        "for (int i = 0; i < 9; i++) assume(i < 3); assert(x);",
        "if (x == 12345) { for (unsigned char i = 0; i < 256; i++) {} assert(x == 1); }",
        "unsigned i = 0; do i += 2; while (i != 7);\n assert(0);",
        "while (1) ticks++; assert(x);",
    ] {
        is_empty(body, MAIN, "leaves this loop");
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn a_call_that_never_returns_is_no_pass() {
    is_empty("down(x); assert(0);", MAIN, "returns from this call");
}

#[test]
fn a_check_that_always_fails_does_not_prove_those_behind_it() {
    let body = "assert(x != x);\nassert(x);";
    check(body, "--property a.c:13")
        .answers("UNKNOWN")
        .says("no run passes this check");
    check(body, "-k")
        .answers("UNSAFE")
        .says("assertion is undecided");
}

#[test]
fn main_loops_and_pruned_branches_pass() {
    for body in [
        "for (;;) { ticks++; assert(table[ticks % 4] == 0); }",
        "while (1) { if (input()) led = 1; else led = 0; } return 0;",
        "for (int i = 0; i < 4; i++) table[i] = i; for (;;);",
        "if (x) return 1; for (;;) ticks++;",
        "for (;;) { if (table[1]) { table[x] = 1; return 1; } ticks++; }",
        "for (;;) { ticks++; if (table[1]) assert(0); }",
        "if (x) for (;;) led = input(); else for (;;) ticks = input();",
        "SPIN(table[0] == 0); WAIT(table[1] == 0); require(ticks == 0); return 0;",
        "while (*(volatile int *)table == 0); for (volatile int i = 0; i < 3; i++); assert(ticks == 0);",
        "while (!led); assert(ticks == 0);",
        "for (;;) { ticks++; if (!(table[0] == 0))\n assert(0); }",
        "for (;;) { ticks++; if (0) assert(x); }",
        "for (;;) { ticks++; assert(1); }",
        "if (x < 0) assume(0); assert(x >= 0);",
        "assume(x == 12345); if (x < 5) assert(0);",
        "assume(x == 1 || x == x); assert(ticks == 0);",
    ] {
        check(body, "--deny-warnings").answers("SAFE");
    }
}

#[test]
fn a_timeout_names_what_is_not_modelled() {
    let text = "unsigned long __VERIFIER_nondet_ulong(void); void elsewhere(void); void reach_error(void);
int main(void) { unsigned long x = __VERIFIER_nondet_ulong(); if (x == 0) elsewhere();
  for (unsigned long i = 0; i < x; i++) x = x * x * 3 + i; if (x * x % 1000003 == 2) reach_error(); }";
    let run = Sandbox::with(&[("a.c", text)]).run("vouch check a.c --timeout 1");
    run.answers("UNKNOWN").says("a.c:2: a call of elsewhere");
}
