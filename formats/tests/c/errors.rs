//! Invalid C, and C beyond the limits.

use vouch_source::Place;

use super::{program, read};

#[test]
fn invalid_c_is_an_error_with_its_line() {
    for (text, cause) in [
        ("int main() { return 1 +; }", "syntax error before \";"),
        ("int main() {", "ends too early"),
        ("#include \"absent.h\"", "absent.h"),
        ("#error stop here", "stop here"),
        ("/* open", "comment"),
        ("int main() { return x; } int x;", "x is not declared"),
        ("int main() { int x; int x; }", "x is declared twice"),
        ("int x; long x;", "another type"),
        ("int x = 1; int x = 1;", "initialised twice"),
        ("int main() {} int main() {}", "defined twice"),
        ("int x; int y = x;", "constant initialiser"),
        ("const int x = 1; int main() { x = 2; }", "const"),
        ("int n; int a[n];", "must be constant"),
        ("int a[-1];", "negative"),
        ("int a[1 << 30];", "too large"),
        ("int a[2] = { [2] = 1 };", "outside the object"),
        ("struct s x;", "incomplete type"),
        ("struct s { struct s inner; };", "complete type"),
        ("struct s { int a, a; };", "two members"),
        ("struct s { int a : 33; };", "bit-field"),
        ("struct s { int a; }; union s x;", "another kind"),
        (
            "struct { int a; } s; int main() { s.b; }",
            "no member named b",
        ),
        (
            "struct { int a : 1; } s; int main() { &s.a; }",
            "no address",
        ),
        ("struct { int a; } s; int main() { if (s); }", "a condition"),
        (
            "struct { int a; } s; int main() { int x = s; }",
            "cannot convert",
        ),
        ("short long x;", "do not make a type"),
        ("int main() { 1 = 2; }", "must be a variable"),
        ("int main() { int a[1]; a = 0; }", "cannot assign"),
        ("int main() { *1; }", "only a pointer"),
        ("int main() { 1.0 % 2; }", "needs integers"),
        ("int main() { int *p; p * 2; }", "does not apply"),
        ("int main() { int f; f(); }", "only a function"),
        ("void f(int); int main() { f(); }", "has 0 arguments"),
        ("void f(void); int main() { f() + 1; }", "does not apply"),
        ("int main() { goto out; }", "no label out"),
        ("int main() { a: a: ; }", "defined twice"),
        (
            "int main(int n) { goto in; int a[n]; in: ; }",
            "variable length",
        ),
        ("int main() { break; }", "outside a loop"),
        ("int main() { case 1: ; }", "outside a switch"),
        (
            "int main() { switch (1) { case 0 ... 2: case 1: ; } }",
            "twice",
        ),
        ("_Static_assert(sizeof(long) == 8, \"wide\");", "wide"),
        ("int x = 18446744073709551616;", "64 bits"),
    ] {
        let error = read(format!("\n{text}")).expect_err(text);
        assert!(error.cause.contains(cause), "{text}: {error}");
        assert_eq!(error.place, Place::Line(2), "{text}: {error}");
        assert!(error.file.unwrap().ends_with("test.c"), "{text}");
    }
    assert!(read("").unwrap_err().cause.contains("no function main"));
    assert!(
        read(b"\xff\xfei\0n\0t\0")
            .unwrap_err()
            .cause
            .contains("UTF-16")
    );
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond() {
    for (before, middle, after, fitting) in [
        ("(", "x", ")", 1000),
        ("{", ";", "}", 1000),
        ("({ ", "x", "; })", 500),
        ("f(", "x", ")", 1000),
        ("sizeof(char[", "1", "])", 8),
        ("", "x", " + x", 4000),
        ("", "x", " && *p", 1300),
        ("!", "x", "", 4000),
        ("(int)", "x", "", 4000),
        ("x = ", "x", "", 4000),
        ("x ? x, 1 : ", "x", "", 4000),
        ("if (x) { x++; } else ", "", "", 1300),
        ("if (x) do x; while (x); else ", "", "", 1300),
        ("do ", ";", " while (0);", 2000),
        ("for (;;) ", "", "", 2000),
    ] {
        let text = |depth| {
            let (before, after) = (before.repeat(depth), after.repeat(depth));
            format!("int x, *p, f(int); int main() {{ {before}{middle}{after}; }}")
        };
        program(text(fitting));
        let error = read(text(5000)).expect_err(before);
        assert!(
            error.cause.contains("deeper than the limit"),
            "{before}: {error}"
        );
    }
}

#[test]
fn length_is_not_nesting() {
    let (cells, statements) = ("1 ? -1 : 2, ".repeat(5000), "if (x) { x--; } ".repeat(5000));
    program(format!(
        "int x, a[] = {{ {cells} }}; int main() {{ {statements} }}"
    ));
}

#[test]
fn what_expands_beyond_the_limits_is_refused() {
    let tenfold = |level| {
        format!(
            "#define M{} {}\n",
            level + 1,
            format!("M{level} ").repeat(10)
        )
    };
    let macros: String = (0..5).map(tenfold).collect();
    let error = read(format!("#define M0 {}\n{macros}M5", "x".repeat(1000))).unwrap_err();
    assert!(error.cause.contains("limit of 16 MiB"), "{error}");
    let error = read("(".repeat(1000) + &"1, ".repeat(10_000)).unwrap_err();
    assert!(error.cause.contains("once for each bracket"), "{error}");
}
