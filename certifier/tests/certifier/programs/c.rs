//! What random programs lack: C's checks, arbitrary memory, long runs and hard sums.

use vouch_c::{self as c, DataModel};
use vouch_programs::Program;
use vouch_source::Source;
use vouch_test_kit::Sandbox;

use super::examples::expect;

/// The text starts on line 2.
pub fn program(text: &str) -> Program {
    let text = format!("#include \"all.h\"\n{text}\n");
    let folder = Sandbox::with(&[("all.h", HEADER), ("test.c", &text)]);
    let path = folder.path("test.c");
    let source = Source::load(&path).unwrap();
    let options = c::Options {
        data_model: Some(DataModel::Ilp32),
        skip: c::Check::after_version_1().collect(),
        ..c::Options::default()
    };
    let unit = c::read(
        &[c::File {
            path: &path,
            source: &source,
        }],
        &options,
    );
    unit.unwrap().program.for_verification()
}

const HEADER: &str = "#include <assert.h>
#include <stdlib.h>
#include <string.h>
unsigned __VERIFIER_nondet_uint(void);
#define any __VERIFIER_nondet_uint
";

/// The evidence holds for the text, and fails once `right` is replaced by `wrong`.
#[track_caller]
pub fn twins(text: &str, [right, wrong]: [&str; 2], evidence: &str, failure: &str) {
    expect(&program(text), evidence, "Valid");
    expect(&program(&text.replace(right, wrong)), evidence, failure);
}

#[test]
fn linear_equations_need_no_search() {
    let text = "int main() { unsigned n = any(), i = 0, a = 0, b = 0, c = 0;
        while (i < n) { if (any()) a += 3; else if (any()) b += 3; else c += 3; i++; }
        assert(c + a + b == 3 * n); }";
    let facts = "invariants at main:3
        fact (= (+ main::a main::b main::c) (* 3 main::i)) fact (<=u main::i main::n)";
    twins(text, ["b += 3", "b += 2"], facts, "Invalid Consecution");
}

#[test]
fn a_summary_speaks_of_its_own_activation() {
    let text = "unsigned g; void up(unsigned n) { if (n) { up(n - 1); g++; } }
        int main() { unsigned n = any(); g = 5; up(n); assert(g == n + 5); }";
    let summary = "invariants at up:$exit fact (= g (+ (old g) (old up::n)))";
    twins(text, ["g++", "g += n"], summary, "Invalid Consecution");
    let program = program(text);
    for fact in ["(= g (+ 5 main::n))", "(= g (old main::n))"] {
        expect(
            &program,
            &format!("invariants at up:$exit fact {fact}"),
            "Invalid Scope",
        );
    }
    expect(
        &program,
        "invariants at up:$exit fact false",
        "Invalid Consecution",
    );
    expect(
        &program,
        &format!("{summary} at up:$entry fact (!= up::n 7)"),
        "Invalid Initiation",
    );
}

#[test]
fn a_call_forgets_memory_and_may_return_an_object_that_exists() {
    let text = "int *same(int *p, unsigned n) { return n ? same(p, n - 1) : p; }
        int main() { int x = 1, y = 1; int *p = same(&x, any()); assert(p != &y); }";
    let summary = "invariants at same:$exit fact (= same::$result (old same::p))";
    twins(text, ["p != &y", "p != &x"], summary, "Invalid Safety");
    expect(&program(text), "invariants", "Invalid Safety");
    let text = "int a[2]; void set(unsigned n) { if (n) set(n - 1); else (void)a[1]; }
        int main() { set(any()); assert(a[1] == 0); }";
    twins(
        text,
        ["(void)a[1]", "a[1] = 1"],
        "invariants",
        "Invalid Safety",
    );
}

#[test]
fn a_new_object_differs_from_all_that_pointers_refer_to() {
    let text = "int main() { int *p = 0;
        while (any()) { int x, *q = &x; assert(p != q); p = q; } }";
    twins(text, ["p != q", "p == 0"], "invariants", "Invalid Safety");
}

#[test]
fn uninitialised_bytes_are_arbitrary_but_steady() {
    let text = "int main() { unsigned char a[9]; unsigned i = any() % 9, j = any() % 9;
        assert(i != j || a[i] == a[j]); }";
    twins(text, ["i != j", "i == j"], "unrolling", "Invalid Safety");
    let run = "counterexample input 1:32 input 2:32 byte #1 2 7";
    twins(
        &text.replace("i != j", "i == j"),
        ["a[j]", "0"],
        run,
        "Invalid Replay",
    );
}

#[test]
fn an_unrolling_finds_leaks() {
    let text = "struct node { struct node *next; }; int main() { struct node *list = 0, *n;
        for (int i = 0; i < 6; i++) if (any()) { n = malloc(sizeof *n); n->next = list; list = n; }
        while (list) { n = list->next; free(list); list = n; } }";
    let bounds = "unrolling loop main:3 6 loop main:4 6";
    let leak = "Invalid Safety: the violation Leak";
    twins(
        text,
        ["n->next = list", "n->next = i == 4 ? 0 : list"],
        bounds,
        leak,
    );
    expect(
        &program(text),
        "unrolling loop main:3 6 loop main:4 5",
        "Invalid Bounds",
    );
}

#[test]
fn long_loops_and_deep_recursion_are_executed() {
    let text = "int a[20000]; int sum(int n) { return n ? a[n - 1] + sum(n - 1) : 0; }
        int main() { for (int i = 0; i < 20000; i++) a[i] = 2; assert(sum(20000) == 40000); }";
    let bounds = "unrolling loop main:3 20000 calls 20001";
    twins(text, ["= 2;", "= i;"], bounds, "Invalid Safety");
    twins(
        &text.replace("= 2;", "= i;"),
        ["= i;", "= 2;"],
        "counterexample",
        "Invalid Replay",
    );
}

#[test]
fn a_call_that_never_returns_leaves_its_callers_as_they_were() {
    let text = "int f(int n) { if (!n) abort(); return any() ? 9 + f(n - 1) : n; }
        int g(int n) { int own = n; if (n) g(n - 1); else assert(f(1) == 1); return own; }
        int main() { assert(g(2) == 2); }";
    for pair in [["== 2", "== 1"], ["f(1) == 1", "f(1) == 10"]] {
        twins(text, pair, "unrolling calls 5", "Invalid Safety");
    }
    expect(&program(text), "unrolling calls 4", "Invalid Bounds");
}

#[test]
fn a_loop_is_counted_across_inner_loops_and_calls() {
    let text = "void f(int n) { for (int k = 0; k < 2; k++) if (n) f(0); }
        int main() { for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 4; j++) f(1); } }";
    let program = program(text);
    for (counts, wanted) in [
        ([2, 3, 4], "Valid"),
        ([1, 3, 4], "Invalid Bounds"),
        ([2, 2, 4], "Invalid Bounds"),
        ([2, 3, 3], "Invalid Bounds"),
    ] {
        let [k, i, j] = counts;
        let bounds = format!("unrolling calls 2 loop f:2 {k} loop main:3 {i} loop main:4 {j}");
        expect(&program, &bounds, wanted);
    }
}
