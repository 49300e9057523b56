//! Programs as circuits, each with its broken twin.

mod generated;
mod pointers;
mod walk;

use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine::Circuit;

use crate::bounded::{failure, is_stopped_undecided, lower};
use crate::harness::decide;

#[track_caller]
fn twins(text: &str, [right, wrong]: [&str; 2]) {
    let proof = decide(&lower(&text.replace('@', right)), Circuit).unwrap();
    assert!(matches!(proof, Evidence::Invariants(_)), "{proof:?}");
    failure(Circuit, &lower(&text.replace('@', wrong)));
}

#[test]
fn a_program_without_loops_is_one_block() {
    twins(
        "int main() { int x = any(); assert((x & 6) != @); }",
        ["5", "4"],
    );
}

#[test]
fn each_loop_head_gets_facts_of_its_own() {
    let text = "int main() { unsigned x = 1; _Bool is_locked = 0;
        while (any()) x += 4;
        x++;
        while (any()) {
            is_locked = 1;
            while (any()) x += 8;
            assert(is_locked); is_locked = 0;
        }
        assert(!is_locked && x % @ == 2); }";
    twins(text, ["4", "8"]);
}

#[test]
fn a_counterexample_has_the_inputs_that_do_not_matter_too() {
    let text = "int main() { int state = 0, noise = 0, junk;
        for (;;) {
            if (noise++ % 2 == 0) any();
            int x = any();
            if (x == 9) return 0;
            if (state == 0 && x == 100) state = 1;
            else if (state == 1 && x == 2000 && junk == -77) state = 2;
            else if (state == 2 && x == 30000) state = 3;
            assert(state != @);
        } }";
    twins(text, ["4", "3"]);
}

#[test]
fn small_static_objects_are_registers() {
    let text = "char flags[4];
        int main() { while (any()) {
            unsigned i = any() & 3;
            if (i == 0 || flags[i - 1]) flags[i] = 1;
            assert(flags[@] >= flags[2]);
        } }";
    twins(text, ["1", "3"]);
}

#[test]
fn a_large_object_has_registers_for_the_members_that_are_read() {
    let text = "struct { char text[5000]; int state, count; } line;
        int main() { for (;;) {
            line.text[any() & 255] = 1;
            if (any()) line.state = line.count = 0;
            else if (line.state < 2) line.count += ++line.state;
            assert(line.count != @);
        } }";
    twins(text, ["2", "3"]);
}

#[test]
fn wide_products_and_quotients_are_hidden_until_they_matter() {
    let text = "int main() { unsigned long long x = 3; int state = 0;
        for (;;) {
            unsigned y = any();
            x = x * y / (x | 1) * x;
            if (state == 0 && y == 5) state = 1; else if (state == 1 && x == 2025) state = 3;
            assert(state != @);
        } }";
    twins(text, ["2", "3"]);
    let text = "int main() { int x = 9;
        for (;;) { int y = any(); if (y == 3 || y == -3) x = x / y * y; assert(x == @); } }";
    twins(
        &text.replace("== @", "== 9").replace("x = 9", "x = @"),
        ["9", "8"],
    );
}

#[test]
fn at_offsets_that_vary_a_large_object_is_arbitrary_which_never_gives_a_wrong_answer() {
    let text = "int a[1000]; int main() { unsigned i = 0;
        while (any()) { a[i] = 1; i = (i + 1) % 512; assert(@); } }";
    let proof = decide(&lower(&text.replace('@', "1")), Circuit).unwrap();
    assert!(matches!(proof, Evidence::Invariants(_)));
    let reason = decide(&lower(&text.replace('@', "a[i + 1] <= 1")), Circuit)
        .unwrap_err()
        .to_string();
    assert_eq!(reason, "the circuit leaves out memory that matters");
}

#[test]
fn what_is_no_circuit_is_refused_with_the_reason() {
    for (text, expected) in [
        (
            "int f(int n) { return n ? f(n - 1) : 0; } int main() { assert(!f(3)); }",
            "makes calls",
        ),
        ("int main() { free(malloc(4)); }", "may leak"),
        (
            "int x, *p[2]; int main() { p[any() & 1] = &x; while (any()) assert(p[0] != &x + 1); }",
            "stores pointers at offsets that vary",
        ),
        (
            "int main() { int n = any() & 7; char a[n + 1], *p = a; while (any()) *p = 1; }",
            "keeps &main::a across a loop",
        ),
        (
            "int x, *p[1], a[2000]; int main() { p[0] = &x; while (any()) *p[0] = a[any() & 1023]; }",
            "reads too much memory",
        ),
        (
            "int other(void); int main() { while (any()) other(); }",
            "test.c:6: ",
        ),
    ] {
        let reason = decide(&lower(text), Circuit).unwrap_err().to_string();
        assert!(reason.contains(expected), "{reason}");
    }
}

#[test]
fn the_monitor_stops_the_circuit_engine() {
    let text = "int main() { unsigned long long x = 1;
        for (;;) { x = x * 6364136223846793005 + 1; assert(x != 0); } }";
    assert!(is_stopped_undecided(Circuit, &lower(text)));
}
