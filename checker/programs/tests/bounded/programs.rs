//! One small program for each thing that bounded search must get right, and its broken twin.

use vouch_c::{DataModel, Specification};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine::Bounded;
use vouch_program_engines::Settings;
use vouch_program_engines::execute::{self, End};
use vouch_programs::{Program, Violation};
use vouch_runtime::Reason;

use super::{bounds, failure, inputs, is_stopped_undecided, lower};
use crate::harness::{MEMORY_SAFETY, MOST_WORK, automaton, c_program, decide, search};

/// The text is safe with `right` in the place of its `@`, and with `wrong` fails in this way.
#[track_caller]
fn twins(text: &str, [right, wrong]: [&str; 2], violation: Violation) {
    bounds(&lower(&text.replace('@', right)));
    let program = lower(&text.replace('@', wrong));
    let execution = execute::run(&program, &failure(Bounded, &program), u64::MAX);
    assert_eq!(execution.end, End::Violation(violation));
}

#[test]
fn concrete_loops_and_calls_just_run_and_get_exact_bounds() {
    let text = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main() { int a[5000];
            for (int i = 0; i < 5000; i++) a[i] = i;
            assert(a[4321] + fib(15) == @); }";
    let found = bounds(&lower(&text.replace('@', "4931")));
    assert_eq!(
        (found.iterations.into_values().collect(), found.calls),
        (vec![5000], 15)
    );
    failure(Bounded, &lower(&text.replace('@', "4930")));
}

#[test]
fn symbolic_loops_get_the_bounds_that_runs_have() {
    let text = "int main() { int n = any(), sum = 0;
        if (n > 6) return 0;
        for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) sum++;
        assert(sum <= @); }";
    let mut found: Vec<u64> = (bounds(&lower(&text.replace('@', "15")))
        .iterations
        .into_values())
    .collect();
    found.sort_unstable();
    assert_eq!(found, [5, 6]);
    assert_eq!(
        inputs(&failure(Bounded, &lower(&text.replace('@', "14")))),
        [6]
    );
}

#[test]
fn recursion_and_jumps_into_loops_are_unrolled() {
    let recursive = "int calls; int twice(int n) { calls++; return n <= 0 ? 0 : 2 + twice(n - 1); }
        int main() { int n = any(); if (n < 0 || n > 9) return 0;
            assert(twice(n) == 2 * n && calls <= @); }";
    twins(recursive, ["10", "9"], Violation::Assertion);
    let jumping = "int main() { int i = 0, odd = 0;
        if (any() == 70001) goto inside;
        while (i < 4) { i++; inside: odd++; }
        assert(odd <= @); }";
    twins(jumping, ["5", "4"], Violation::Assertion);
}

#[test]
fn the_solver_finds_what_no_sample_would() {
    let text = "int main() { unsigned x = any(), y = x;
        for (int i = 0; i < 3; i++) y = y * 33 + 7;
        assert(y != 0xdeadbeef); }";
    let x = inputs(&failure(Bounded, &lower(text)))[0] as u32;
    assert_eq!(
        (0..3).fold(x, |y, _| y.wrapping_mul(33).wrapping_add(7)),
        0xdead_beef
    );
}

#[test]
fn samples_find_what_no_unrolling_would() {
    let text = "int main() { unsigned x = any() | 1, product = 1;
        for (int i = 0; i < 20000; i++) product = product * x + (any() + i * i) * 2;
        assert(product % 2 == 0); }";
    assert_eq!(failure(Bounded, &lower(text)).inputs.len(), 20_001);
}

#[test]
fn objects_fills_and_copies_have_symbolic_lengths() {
    let text = "int main() { unsigned n = any(), k = any();
        if (n > 100000 || k >= n) return 0;
        char *a = malloc(n), *b = calloc(n, 1);
        memset(a, 7, n); memcpy(b, a, @);
        assert(b[k] == 7); free(a); free(b); }";
    twins(text, ["n", "n - (n == 77777)"], Violation::Assertion);
    twins(
        text,
        ["n", "n + (n == 77777)"],
        Violation::InvalidDereference,
    );
}

#[test]
fn uninitialised_bytes_are_arbitrary_but_stay_as_they_are() {
    let text = "int main() { unsigned i = any(), j = any(); int a[1000];
        if (i >= 1000 || j >= 1000) return 0;
        if (any()) { char *other = malloc(1); free(other); }
        int *b = malloc(4000);
        if (b[i] == 123456789 && a[7] == -5555555) assert(b[j] == b[i] || @);
        free(b); }";
    twins(text, ["i != j", "0"], Violation::Assertion);
}

#[test]
fn lists_of_any_length_up_to_a_bound_are_followed() {
    let text = "struct node { struct node *next, *previous; };
        int main() { struct node *first = malloc(sizeof *first), *last = first;
            for (int i = 0; i < 4 && any(); i++) {
                last->next = malloc(sizeof *last); last->next->previous = last; last = last->next;
            }
            last->next = first; first->previous = last;
            for (int i = 0; last != first; i++) { last = last->previous; @ }
            free(first); first = last = 0; }";
    let free = "free(last->next);";
    twins(
        text,
        [free, "if (i != 3) free(last->next);"],
        Violation::Leak,
    );
    twins(
        text,
        [free, "free(last->next + (i == 3));"],
        Violation::InvalidFree,
    );
}

#[test]
fn pointers_survive_symbolic_offsets_and_copies() {
    let text = "int main() { unsigned k = any(), n = any();
        if (k >= 300 || n > 300 || n <= k) return 0;
        int **a = calloc(300, sizeof *a), **b = calloc(300, sizeof *b);
        a[k] = malloc(sizeof **a); *a[k] = 5;
        memcpy(b, a, n * sizeof *a - @); free(a);
        for (int i = 0; i < 1; i++) ;
        assert(*b[k] == 5); free(b[k]); free(b); }";
    bounds(&lower(&text.replace('@', "0")));
    let found = failure(Bounded, &lower(&text.replace('@', "4 * (k == 211)")));
    assert_eq!(inputs(&found), [211, 212]);
}

#[test]
fn a_counterexample_reads_nothing_uninitialised_and_allocates_little_if_it_can() {
    let program = lower(
        "int main() { int junk, n = any(); unsigned x = any();
            if (n < 1) return 0;
            free(malloc(n));
            if (x * 40503u != 123456789u) assert(junk != 1); else assert(0); }",
    );
    let found = failure(Bounded, &program);
    assert_eq!(execute::run(&program, &found, u64::MAX).uninitialised, None);
    assert!(inputs(&found)[0] <= 1024, "{found:?}");
}

#[test]
fn undefined_behaviour_is_reported_before_a_leak() {
    let text =
        "int main() { char *p = malloc(4); p[any() * 40503u == 123456789u ? @ : 0] = 1; p = 0; }";
    for (index, violation) in [("3", Violation::Leak), ("4", Violation::InvalidDereference)] {
        let program = lower(&text.replace('@', index));
        let execution = execute::run(&program, &failure(Bounded, &program), u64::MAX);
        assert_eq!(execution.end, End::Violation(violation));
    }
}

#[test]
fn under_memory_safety_the_first_violation_counts() {
    use Violation::{InvalidDereference, InvalidFree, Leak};
    for (steps, first, worst) in [
        ("p = q; free(p); free(q);", Leak, InvalidFree),
        ("p = q; p[4] = 0;", Leak, InvalidDereference),
        ("lose(); free(p + 1);", Leak, InvalidFree),
        ("free(p); free(p); q = 0;", InvalidFree, InvalidFree),
        ("free(same(malloc(4)) + 1);", InvalidFree, InvalidFree),
        ("p[4] = 0; p = q;", InvalidDereference, InvalidDereference),
    ] {
        let text = format!(
            "void lose(void) {{ char *r = malloc(4); }} char *same(char *r) {{ return r; }}
            int main() {{ char *p = malloc(4), *q = malloc(4); {steps} }}"
        );
        for (claim, expected) in [(MEMORY_SAFETY, first), (Specification::Default, worst)] {
            let program = c_program(&text, &claim, DataModel::Ilp32);
            let execution = execute::run(&program, &failure(Bounded, &program), u64::MAX);
            assert_eq!(execution.end, End::Violation(expected), "{steps}");
        }
    }
}

#[test]
fn nondet_memory_fills_just_its_bytes_with_inputs() {
    let text = "void __VERIFIER_nondet_memory(void *, size_t);
        int main() { unsigned char a[4] = { 1, 2, 3, 4 };
            __VERIFIER_nondet_memory(a + 1, @);
            assert(a[0] == 1 && (a[1] != 77 || a[2] != 201 || a[3] == 4)); }";
    twins(text, ["2", "3"], Violation::Assertion);
    twins(text, ["0", "4"], Violation::InvalidDereference);
    let found = failure(Bounded, &lower(&text.replace('@', "3")));
    assert_eq!(inputs(&found)[..2], [77, 201 - 256]);
}

#[test]
fn what_is_not_modelled_rules_out_a_proof_but_not_a_failure() {
    let text = "int elsewhere(void); int main() { int n = any();
        if (n == @) elsewhere();
        for (int i = 0; i < 9 && i < n; i++) assert(i < LAST); }";
    let with = |n, last| lower(&text.replace('@', n).replace("LAST", last));
    let reason = decide(&with("-3", "9"), Bounded).unwrap_err();
    assert!(
        matches!(&reason, Reason::Unmodelled { line: 7, cause, .. } if cause.contains("elsewhere")),
        "{reason}"
    );
    failure(Bounded, &with("-3", "8"));
    bounds(&with("3 && n > 3", "9"));
}

#[test]
fn an_endless_loop_has_no_proof_and_hides_no_failure() {
    for body in ["", "n++", "any()"] {
        let text = format!(
            "int main() {{ unsigned x = any(), n = 0;
                if (x == 1) for (;;) {body};
                while (n < 40 && any()) n++;
                assert(x * 40503u != 123456789u || n < @); }}"
        );
        failure(Bounded, &lower(&text.replace('@', "40")));
        assert!(is_stopped_undecided(
            Bounded,
            &lower(&text.replace('@', "41"))
        ));
    }
}

/// It fails if three steps of 1, 10 or 1000 can make the sum.
fn three_steps(sum: &str) -> Program {
    let text = "ENTRY 0\nERROR 9
        ASSIGN (0,1) x := 0\nASSIGN (1,2) i := 0
        ASSUME (2,3) (< i 3)\nASSUME (2,5) (>= i 3)
        ASSIGN (3,4) x := (+ x 1)\nASSIGN (3,4) x := (+ x 10)\nASSIGN (3,4) x := (+ x 1000)
        ASSIGN (4,2) i := (+ i 1)
        ASSUME (5,6) (EQ y (* x 100003))\nASSUME (6,9) (EQ x @)";
    automaton(&text.replace('@', sum))
}

#[vouch_z3::test]
fn an_automaton_chooses_among_edges() {
    assert_eq!(bounds(&three_steps("1012")).iterations.len(), 1);
    assert_eq!(failure(Bounded, &three_steps("1011")).branches.len(), 3);
}

#[test]
fn a_proof_about_integers_needs_z3() {
    let answer = search(&three_steps("1012"), Settings::default(), MOST_WORK);
    assert_eq!(answer.err(), Some(Reason::NeedsZ3));
}

#[test]
fn the_seed_chooses_the_samples() {
    let program = lower("int main() { int x = any(), y = any(); assert(x * y < 1000); }");
    let found = |seed| {
        let settings = Settings {
            engine: Bounded,
            seed,
            ..Settings::default()
        };
        match search(&program, settings, MOST_WORK) {
            Ok(Evidence::Counterexample(counterexample)) => inputs(&counterexample),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(found(1), found(1));
    assert_ne!(found(1), found(2));
}
