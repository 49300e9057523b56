//! Large programs: their automata grow no faster than their text.

use vouch_c as c;
use vouch_programs::{Program, Statement};

/// Each part between `<<` and `>>` is repeated, with its number for `#`.
fn repeated(pattern: &str, count: usize) -> Program {
    repeated_with(pattern, count, &c::Options::default())
}

fn repeated_with(pattern: &str, count: usize, options: &c::Options) -> Program {
    let mut text = String::new();
    for piece in pattern.split("<<") {
        let (part, rest) = piece.split_once(">>").unwrap_or(("", piece));
        text.extend((0..count).map(|number| part.replace('#', &number.to_string())));
        text += rest;
    }
    let unit = c::read_plain(text.as_bytes(), options);
    unit.unwrap().program.for_verification()
}

#[test]
fn four_times_the_text_is_four_times_the_automaton() {
    for pattern in [
        r##"char *s; <<void f#(int *p) { s = "#."; *p = 1; }>> int main() { int x; <<f#(&x);>> }"##,
        "<<const int c#[] = { 1 }; int *p#;>> int main() { <<*p# = c#[0];>> }",
        "int g; void f() { <<int x# = g; if (g == #) goto end;>> <<g += x#;>> end:; } int main() { f(); }",
        "int g; int h() { return g; } void f(<<int a#, >> int z) {} int main() { f(<<h(), >> 0); }",
        "<<int f#(int x) { return x; }>> int (*all[])(int) = { <<f#,>> }; void h() {}
         int main() { void (*p)() = h; <<p();>> }",
        r"<<int g#; /*@ ensures \result == g#; */ int f#() { return g#; }>>",
    ] {
        let [small, large] = [100, 400].map(|count| {
            let program = repeated(pattern, count);
            program.locations.len() + program.terms.count()
        });
        assert!(large < 5 * small, "{pattern}: {small} and {large}");
    }
}

/// Stored evidence may name a location by its index, or by the calls that were inlined.
#[test]
fn a_shared_check_leaves_the_other_locations_as_they_were() {
    let writes = "*p = 1; ".repeat(1500);
    let [own, shared] = ["", "const"].map(|qualifier| {
        let pattern = format!(
            "<<{qualifier} int c#[] = {{ 1 }};>> void f(int *p) {{ while (*p) {{ {writes} }} }}
             int main() {{ int x; f(&x); f(&x); }}"
        );
        let options = c::Options {
            is_version_1: true,
            ..c::Options::default()
        };
        repeated_with(&pattern, 100, &options)
    });
    assert_eq!(shared.procedures.len(), 1);
    let (common, extras) = shared.locations.split_at(own.locations.len());
    assert_eq!(extras.len(), 2 * 1500);
    for (before, after) in own.locations.iter().zip(common) {
        assert_eq!((&before.name, &before.target), (&after.name, &after.target));
        let edges = match &after.edges[..] {
            [edge] if edge.to.index() >= common.len() => {
                assert!(matches!(edge.statement, Statement::Assign(..)));
                &shared.location(edge.to).edges
            }
            _ => &after.edges,
        };
        let [before, after] = [&before.edges, edges].map(|all| all.iter().map(|edge| edge.to));
        assert!(before.eq(after));
    }
}

#[test]
fn inlining_resets_only_what_may_be_read_before_it_is_set() {
    // The sum in each clause is computed only if `g` is positive, but is always read.
    let zeroed = |clause: &str| {
        let pattern =
            format!("int g; void f() {{ <</*@ assert {clause}; */;>> }} int main() {{ f(); }}");
        let program = repeated(&pattern, 200);
        let edges = super::edges(&program);
        edges
            .filter(|it| matches!(it.statement, Statement::Assign(..)))
            .count()
    };
    let sum = r"\sum(0, 1, \lambda integer k; k) == 1";
    assert_eq!(zeroed(&format!("g > 0 ==> {sum}")), zeroed(sum) + 200);
}
