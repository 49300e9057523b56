//! How runs end. In each program, the input 1 goes wrong and its twin 0 does not.

use vouch_c::{DataModel, Specification};
use vouch_program_engines::execute::{Choices, End, Executor};
use vouch_programs::{Program, Sort, Value, VariableId, Violation};

use super::WORK;
use crate::harness::read_c;

const HEAD: &str = "#include <assert.h>\n#include <stdarg.h>\n#include <stdio.h>\n\
    #include <stdlib.h>\n#include <string.h>\nint bad; void test(void);\n\
    int main(void) { bad = __VERIFIER_nondet_int(); test(); }\n";
const LINE: u32 = 8;

/// Every input is this, and everything uninitialised is 77.
struct Input(u128);

impl Choices for Input {
    fn input(&mut self, _: VariableId, sort: Sort) -> Value {
        match sort {
            Sort::Bits(width) => Value::bits(width, self.0),
            _ => Value::zero(sort),
        }
    }

    fn uninitialised(&mut self, variable: VariableId, _: u64, sort: Sort) -> Value {
        Input(77).input(variable, sort)
    }

    fn byte(&mut self, _: u32, _: u64) -> u8 {
        77
    }
}

fn run(program: &Program, input: u128) -> (End, u32) {
    let execution = Executor::new(program).run(&mut Input(input), WORK, &mut |_| true);
    (
        execution.end,
        program.location(execution.location).position.line,
    )
}

/// A row is the body of `test`, after any declarations and `@`, or else has a `main` of its own.
fn ends(row: &str, specification: &Specification) -> (End, u32) {
    let (before, body) = row.split_once('@').unwrap_or(("", row));
    let text = match row.contains("main(") {
        true => {
            format!("#include <stdlib.h>\n#define bad __VERIFIER_nondet_int()\n\n\n\n\n\n{row}")
        }
        false => format!("{HEAD}{before} void test(void) {{ {body} }}"),
    };
    let program = read_c(&text, specification, DataModel::Ilp32);
    let inlined = program.for_verification();
    let (twin, _) = run(&inlined, 0);
    assert!(
        matches!(twin, End::Finished | End::Blocked),
        "{row}: the twin ends with {twin:?}"
    );
    let end = run(&inlined, 1);
    if !matches!(end.0, End::Unmodelled(_)) {
        assert_eq!(run(&program, 0).0, twin, "{row}: before inlining");
        assert_eq!(run(&program, 1).0, end.0, "{row}: before inlining");
    }
    end
}

fn violate(violation: Violation, rows: &[&str]) {
    for row in rows {
        let (end, line) = ends(row, &Specification::Default);
        assert_eq!(end, End::Violation(violation), "{row}");
        assert!(
            line == LINE || violation == Violation::Leak,
            "{row}: line {line}"
        );
    }
}

#[test]
fn errors_assertions_and_divisions_by_zero_are_violations() {
    violate(
        Violation::Error,
        &[
            "if (bad) reach_error();",
            "void reach_error(void) {} @ void (*f)(void) = reach_error; if (bad) f();",
            "__VERIFIER_assume(bad); __VERIFIER_error();",
            "int x; if (!bad) x = 0; if (x) reach_error();",
            "int x = ({ if (bad) goto out; 0; }); out: if (x) reach_error();",
            "int x = bad ? x : 0; if (x) reach_error();",
            "for (int i = 0; i <= bad; i++) { int x; if (i && x) reach_error(); x = 0; }",
            "for (int i = 0; i <= bad; i++) { if (i) goto in; { int x = 0; in: if (x) reach_error(); } }",
            "switch (bad) { int x; case 0: x = 0; default: if (x) reach_error(); }",
            "int f(int n) { if (!n) return 0; } @ for (int i = 0; i <= bad; i++) if (f(i)) reach_error();",
            "int main() { int n = 0; again:; int a[1]; if (n && *a) reach_error(); *a = 0; if (n++ < bad) goto again; }",
            "int main() { int a[2]; a[0] = 0; if (a[bad]) reach_error(); }",
            "int main(int argc, char **argv) { if (argc < 1 || bad && argc > 2) reach_error(); }",
            "int n; int main() { if (n++) reach_error(); if (bad) main(); }",
        ],
    );
    violate(
        Violation::Assertion,
        &["assert(!bad);", "__VERIFIER_assert(!bad);"],
    );
    violate(
        Violation::DivisionByZero,
        &["1 / !bad;", "unsigned x = 1; x %= !bad;", "bad && 1 / 0;"],
    );
}

#[test]
fn invalid_dereferences_are_violations() {
    violate(
        Violation::InvalidDereference,
        &[
            "int x, *p = bad ? 0 : &x; *p = 1;",
            "int a[2]; a[1 + bad] = 0;",
            "int a[2]; a[-bad];",
            "int a[2][2]; a[1][1 + bad] = 0;",
            "int a[2 - bad]; a[1] = 0;",
            "int a[2]; a[bad << 30] = 0;",
            "int a[2], *p = a + 1; p[bad * 0x3fffffff] = 0;",
            "int a[2], *p = a; p[(unsigned)bad << 31] = 0;",
            "char a[2], *p = a; p[(long long)bad << 32] = 0;",
            "int a[2][2]; a[bad << 29][0] = 0;",
            "struct { int a, b; } *p = malloc(8 - bad); p->b = 0; free(p);",
            "struct s { int a, b; } x, *p = malloc(4); p->a = 0; if (bad) x = *p; free(p);",
            "int *p = malloc(4); free(p); if (bad) *p;",
            "int *p = malloc(4), *q = realloc(p, 8); *(bad ? p : q) = 0; free(q);",
            "int *p; { int x; p = &x; *p = 0; } if (bad) *p = 0;",
            "int *p; for (;;) { int a[bad + 1]; p = a; break; } if (bad) *p = 0;",
            "int *p; { p = &(int){ 1 }; goto out; } out: if (bad) *p = 0;",
            "int *f(int x) { return &x; } @ int *p = f(1); if (bad) *p = 0;",
            "int *f(void) { return alloca(4); } @ int *p = f(); if (bad) *p = 0;",
            "int *p; void f(void) { for (int i = 0; i < 2; i++) { int *q = alloca(4); if (!i) p = q; } *p = 0; } @ f(); if (bad) *p = 0;",
            "char a[2], *p = bad ? \"a\" : a; *p = 0;",
            "const int c = 1; @ int x; *(int *)(bad ? &c : &x) = 0;",
            "\"ab\"[2 + bad];",
            "char a[2]; memset(a, 0, 2 + bad);",
            "char a[2], b[3]; memcpy(b, a, 2 + bad);",
            "memcpy(NULL, NULL, bad);",
            "char a[2]; strcpy(a, bad ? \"ab\" : \"a\");",
            "char a[2] = { 1, bad }; printf(\"%d%% %s\\n\", 1, a);",
            "void f(void) {} @ (bad ? 0 : f)();",
            "int x, *p = &x; if (bad) *(char *)&p = 0; *p = 0;",
            "int *f(int **p) { free(*p); return 0; } @ int *p = malloc(4); bad ? *p = !f(&p) : !f(&p);",
        ],
    );
}

#[test]
fn writes_that_share_their_check_end_as_others_do() {
    let literals: String = (0..100).map(|it| format!("\"{it}\", ")).collect();
    let row = |body| format!("char *all[] = {{ {literals} }}; @ {body}");
    violate(
        Violation::InvalidDereference,
        &[
            &row("char c, *p = bad ? all[99] : &c; *p = 0;"),
            &row("char *p = malloc(1); memset(bad ? all[0] : p, 0, 1); free(p);"),
        ],
    );
    let lost = row("char *p = malloc(1); *p = 0; if (bad) p = 0; exit(0);");
    violate(Violation::Leak, &[&lost]);
}

#[test]
fn invalid_frees_are_violations() {
    violate(
        Violation::InvalidFree,
        &[
            "void *p = malloc(1); free(p); if (bad) free(p);",
            "char *p = malloc(2); free(p + bad);",
            "int x; free(bad ? &x : 0);",
            "free(bad ? alloca(1) : 0);",
            "free(realloc(bad ? &bad : 0, 1));",
            "free((void *)bad);",
        ],
    );
}

#[test]
fn lost_blocks_are_violations() {
    violate(
        Violation::Leak,
        &[
            "if (bad) malloc(1);",
            "void *kept; @ void *p = malloc(1); if (!bad) kept = p;",
            "void **kept; @ kept = malloc(4); *kept = malloc(1); if (bad) free(kept);",
            "void *p = malloc(1); if (bad) p = 0; exit(0);",
            "void *p; { void *q = malloc(1); if (!bad) p = q; } abort();",
            "void *id(void *p) { return p; } @ void *p = id(malloc(1)); if (bad) p = 0; exit(0);",
            "void f(void *p) { void **q = &p; *q = malloc(1); if (bad) *q = 0; exit(0); } @ f(0);",
            "if (bad && malloc(1)) for (;;);",
            "if (bad) { malloc(1); again: goto again; }",
            "void f(void) { malloc(1); f(); } @ if (bad) f();",
            "long kept; @ kept = (long)malloc(1); if (bad) kept = 0;",
            "int main() { void *p = malloc(1); if (!bad) exit(0); }",
            "int main() { void *p[1] = { malloc(1) }; if (!bad) exit(0); return 0; }",
            "int main() { void **p = alloca(4); *p = malloc(1); if (!bad) exit(0); }",
        ],
    );
}

#[test]
fn what_is_not_modelled_is_named_when_it_is_reached() {
    let rows = [
        ("a call of sin", "double sin(double); @ if (bad) sin(bad);"),
        (
            "gcc and clang",
            "struct { long long wide : 40; } s = { bad }; s.wide << 39;",
        ),
        ("long double", "long double x; if (bad) x = 1;"),
        ("_Complex", "_Complex double x; if (bad) x + x;"),
        ("a call of getenv", "bad && getenv(\"\");"),
        (
            "a call of pthread_create",
            "if (bad) pthread_create(0, 0, test, 0);",
        ),
        (
            "a call of f",
            "struct s { int a; } f(void); @ if (bad) f();",
        ),
        (
            "the variable other",
            "extern int other; @ if (bad) other++;",
        ),
        (
            "arguments of main",
            "int main(int argc, char **argv) { (void)argv; return bad && argv[0]; }",
        ),
        ("assembly", "if (bad) __asm__(\"cli\");"),
        (
            "cleanup",
            "void f(int *p) {} @ if (bad) { int x __attribute__((cleanup(f))); }",
        ),
        ("division that overflows", "(-2147483647 - bad) % -1;"),
        ("pointer arithmetic", "int a[1], *p = a + (bad << 30);"),
        ("array of negative", "int a[-bad];"),
        ("too great length", "int a[1 + (bad << 30)];"),
        ("calloc", "free(calloc(1 << 16, bad << 16));"),
        ("overlap", "char a[4]; memcpy(a, a + 2 - bad, 2);"),
        ("address of an object", "int x; &x == (int *)(bad * 4096);"),
        (
            "bytes of a pointer",
            "union { int *p; char c; } u = { bad ? &bad : 0 }; u.c;",
        ),
        ("order of pointers", "int a[2], b; a < (bad ? &b : a + 1);"),
        ("distance", "int a[2], b; a - (bad ? &b : a + 1);"),
        (
            "no function of its type",
            "void f(int x) {} void g(void) {} @ (bad ? (void (*)(void))f : g)();",
        ),
        (
            "arguments that it does not take",
            "void f(); void g(void) { if (bad) f(); } void f(int x) {} @ g();",
        ),
    ];
    for (reason, row) in rows {
        let (end, line) = ends(row, &Specification::Default);
        assert!(
            matches!(&end, End::Unmodelled(given) if given.contains(reason)),
            "{row}: {end:?}"
        );
        assert_eq!(line, LINE, "{row}");
    }
}

#[test]
fn what_changes_the_whole_program_is_not_modelled_from_the_start() {
    for (reason, text) in [
        ("#pragma weak", "#pragma weak f = g"),
        (
            "constructor",
            "__attribute__((constructor)) void f(void) {}",
        ),
        ("the variable x", "extern int x; int *p = &x;"),
    ] {
        let text = format!("{text}\nint *p; int main() {{ return !p; }}");
        let program = read_c(&text, &Specification::Default, DataModel::Lp64);
        let (end, line) = run(&program, 0);
        assert!(
            matches!(&end, End::Unmodelled(given) if given.contains(reason)),
            "{text}: {end:?}"
        );
        assert_eq!(line, 1, "{text}");
    }
}

#[test]
fn the_specification_decides_what_is_a_violation() {
    let memory = |deref, free, memtrack| Specification::MemorySafety {
        deref,
        free,
        memtrack,
    };
    let specifications = [
        Specification::UnreachCall("reach_error".into()),
        Specification::UnreachCall("other".into()),
        memory(true, false, false),
        memory(false, true, true),
    ];
    // For each: a Violation, Unmodelled, or an End that is neither.
    for (expected, row) in [
        (
            "VEEE",
            "void reach_error(void) {} @ if (bad) reach_error();",
        ),
        ("EVEE", "void other(void) {} @ if (bad) other();"),
        ("EEEE", "assert(!bad); 1 / !bad;"),
        ("EEEE", "if (bad) abort(); 1 / !bad;"),
        ("UUUU", "1 / !bad;"),
        ("UUVU", "int a[1]; a[bad] = 0;"),
        ("UUUV", "free(bad ? &bad : 0);"),
        ("EEEV", "if (bad) malloc(1);"),
    ] {
        let letter = |specification| match ends(row, specification).0 {
            End::Violation(_) => 'V',
            End::Unmodelled(_) => 'U',
            End::Finished | End::Blocked => 'E',
            end => panic!("{row}: {end:?}"),
        };
        assert_eq!(
            specifications.iter().map(letter).collect::<String>(),
            expected,
            "{row}"
        );
    }
}
