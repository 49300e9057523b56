//! Invalid C, and C beyond the limits.

use vouch_source::Place;

use super::{program, read};

#[test]
fn invalid_c_is_an_error_with_its_line() {
    for (text, cause) in [
        ("int main() { return 1 +; }", "expected expression"),
        ("int main() {", "expected '}'"),
        ("#include \"absent.h\"", "absent.h"),
        ("#error stop here", "stop here"),
        ("/* open", "comment"),
        (
            "int main() { return x; } int x;",
            "undeclared identifier 'x'",
        ),
        ("int x; long x;", "different type"),
        ("int main() {} int main() {}", "redefinition of 'main'"),
        ("const int x = 1; int main() { x = 2; }", "const"),
        ("int a[1 << 30];", "too large"),
        (
            "struct { int a; } s; int main() { s.b; }",
            "no member named 'b'",
        ),
        ("int main() { goto out; }", "undeclared label 'out'"),
        (
            "int main(int n) { goto in; int a[n]; in: ; }",
            "cannot jump",
        ),
        ("_Static_assert(sizeof(long) == 8, \"wide\");", "wide"),
        (
            "int main() { int f(void) { return 1; } }",
            "not allowed here",
        ),
        ("/*@ ensure \\result == 2; */ int main() {}", "\"ensure\""),
        ("/*@ Requires x > 0; */ int f(int x);", "\"Requires\""),
        ("int main() { /*@ asert 0; */ }", "\"asert\""),
        (
            "/*@ assigns 1; */ void f(void) {}",
            "what can be assigned to",
        ),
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
        ("(", "x", ")", 500),
        ("{", ";", "}", 500),
        ("if (x) { x++; } else { ", "", "}", 500),
        ("({ ", "x", "; })", 250),
        ("f(", "x", ")", 500),
        ("sizeof(char[", "1", "])", 200),
        ("_Generic(", "x", ", int: 1)", 8),
        ("", "x", " + x", 3000),
        ("", "x", " && *p", 1000),
        ("", "x", " + (1)", 1500),
        ("!", "x", "", 750),
        ("(int)", "x", "", 750),
        ("!!!!!!!!!!(", "x", ")", 65),
        ("x = ", "x", "", 3000),
        ("x ? x, 1 : ", "x", "", 3000),
        ("if (x) { x++; } else ", "", "", 1000),
        ("if (x) do x; while (x); else ", "", "", 1000),
        ("do ", ";", " while (0);", 1500),
        ("for (;;) ", "", "", 1500),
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
}
