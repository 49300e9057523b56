//! Corners of memory that random programs seldom come to.

use super::examples::expect;
use super::script::{holds, script};

#[test]
fn a_read_sees_exactly_the_bytes_that_were_written() {
    let stored = "calloc p, 16:32; any m; store (advance p 4), m";
    for (read, value, other) in [
        ("(load 32 (advance p 4))", "m", "0"),
        ("(load 8 (advance p 7))", "(extract 24 8 m)", "0"),
        ("(load 8 (advance p 8))", "0", "(extract 24 8 m)"),
        ("(load 16 (advance p 5))", "(extract 8 16 m)", "0"),
        (
            "(load 16 (advance p 3))",
            "(concat (extract 0 8 m) 0:8)",
            "0",
        ),
        (
            "(load 16 (advance p 7))",
            "(concat 0:8 (extract 24 8 m))",
            "0",
        ),
        ("(load 32 (advance p 1))", "(<< m 24)", "0"),
        ("(load 32 p)", "0", "m"),
    ] {
        let [right, wrong] = [value, other].map(|it| format!("(= {read} {it})"));
        holds(stored, &right, &wrong);
        // The same, where no offset is known.
        let moved = stored.replace("any m", "any m; set p, (advance p m); any m");
        holds(&moved, &right, &wrong);
    }
}

#[test]
fn offsets_wrap() {
    let stored = "calloc p, 4:32; store (advance p -2), 0x04030201:32";
    holds(stored, "(= (load 16 p) 0x0403)", "(= (load 16 p) 0)");
    let stored = "calloc p, 4:32; store p, 0x0201:16";
    let read = "(load 32 (advance p -3))";
    let [right, wrong] = ["0x01000000", "0"].map(|it| format!("(= {read} {it})"));
    holds(stored, &right, &wrong);
}

#[test]
fn an_unknown_offset_may_straddle_a_value() {
    for (step, right, wrong) in [
        ("(* 4 m)", "(= n 0x01010101)", "false"),
        (
            "(* 2 m)",
            "(or (= n 0x01010101) (= n 0x0101) (= n 0x01010000))",
            "(= n 0x01010101)",
        ),
        (
            "(+ (* 4 m) 2)",
            "(or (= n 0x0101) (= n 0x01010000))",
            "false",
        ),
        ("(* 8 (/u m 4))", "(= n 0x01010101)", "false"),
        (
            "(ite b 0:32 (+ (* 4 m) 3))",
            "(!= n 0x0101)",
            "(= n 0x01010101)",
        ),
    ] {
        for write in ["store p, 0x01010101:32", "fill p, 1:8, 4:32"] {
            let text = format!(
                "calloc p, 8:32; {write}; any m, b; set n, (load 32 (advance p {step}));
                 assume (!= n 0)"
            );
            holds(&text, right, wrong);
        }
    }
    let narrow = "calloc p, 8:32; store p, 0x010101:24; any m; set q, (advance p (* 2 m))";
    let right = "(=> (= m 1) (= (load 16 q) 1))";
    holds(narrow, right, "(=> (= m 1) (= (load 16 q) 0))");
    let right = "(=> (= m 1) (= (load 24 q) 1))";
    holds(narrow, right, "(=> (= m 1) (= (load 24 q) 0))");
}

#[test]
fn fills_and_copies_end_at_their_length() {
    for length in ["6:32", "302:32", "n"] {
        for write in ["fill q, 7:8", "copy q, p"] {
            let text = format!(
                "any n; assume (and (>u n 2) (<u n 400)); calloc p, 400:32; calloc q, 400:32;
                 fill p, 7:8, 400:32; {write}, {length}; fill p, 9:8, 400:32;
                 set m, (load 32 (advance q (- {length} 2:32)))"
            );
            holds(&text, "(= m 0x0707)", "(!= m 0x0707)");
        }
    }
    let shifted = "calloc p, 400:32; store p, 0x0201:16; copy (advance p 1), p, 300:32";
    holds(
        shifted,
        "(= (load 32 p) 0x020101)",
        "(= (load 32 p) 0x01010101)",
    );
}

#[test]
fn bytes_that_nothing_wrote_are_arbitrary() {
    let made = "malloc p, 8:32; malloc q, 8:32; calloc r, 8:32; any m, n";
    for (right, wrong) in [
        ("(= (load 8 r) 0)", "(= (load 8 p) 0)"),
        (
            "(= (load 8 (address zeros)) 0)",
            "(= (load 8 (address junk)) 0)",
        ),
        ("(not (holds-pointer 4 p))", "(= (load 8 p) (load 8 q))"),
        (
            "(same-object (load pointer p) null)",
            "(= (load pointer p) null)",
        ),
        (
            "(= (load 8 p) (extract 0 8 (load 16 p)))",
            "(= (load 8 p) (load 8 (advance p 1)))",
        ),
        (
            "(=> (= m 3) (= (load 8 (advance p m)) (load 8 (advance p 3))))",
            "(= (load 8 (advance p m)) (load 8 (advance p 3)))",
        ),
        (
            "(=> (= m n) (= (load 8 (advance p m)) (load 8 (advance p n))))",
            "(= (load 8 (advance p m)) (load 8 (advance p n)))",
        ),
    ] {
        holds(made, right, wrong);
    }
}

#[test]
fn a_pointer_is_loaded_only_whole() {
    let stored = "calloc p, 8:32; calloc q, 8:32; store p, q; store (advance p 4), p";
    holds(stored, "(= (load pointer p) q)", "(= (load pointer p) p)");
    let mixed = "(load pointer (advance p 2))";
    let [right, wrong] = ["null", "q"].map(|it| format!("(same-object {mixed} {it})"));
    holds(stored, &right, &wrong);
    let spoilt = format!("{stored}; store (advance p 3), 0:8");
    holds(&spoilt, "(holds-pointer 4 p)", "(= (load pointer p) q)");
    holds(
        &spoilt,
        "(not (holds-pointer 1 (advance p 3)))",
        "(not (holds-pointer 2 (advance p 3)))",
    );
}

#[test]
fn what_happens_on_one_path_happens_only_there() {
    let made = "any b; calloc p, 8:32; set q, (address zeros)";
    for (text, right, wrong) in [
        ("store p, 1:8", "(= b (= (load 8 p) 1))", "(= (load 8 p) 1)"),
        ("store q, 1:8", "(= b (= (load 8 q) 1))", "(= (load 8 q) 1)"),
        ("free p", "(!= b (live p))", "(not (live p))"),
        ("free q", "(live q)", "(!= b (live q))"),
        ("alloca p, 3:32", "(!= b (on-heap p))", "(on-heap p)"),
        (
            "alloca p, 3:32",
            "(= (size p) (ite b 3:32 8:32))",
            "(= (size p) 3)",
        ),
        ("set p, null", "(!= b (live p))", "(live p)"),
    ] {
        holds(&format!("{made}; if b; {text}; end"), right, wrong);
    }
}

#[test]
fn an_object_is_lost_exactly_when_nothing_live_points_to_it() {
    let made = "any b, m; calloc p, 400:32; calloc q, 400:32";
    for (kept, lost) in [
        ("store p, q", "store q, p"),
        (
            "store p, q; store q, p",
            "store p, q; store q, p; set p, null",
        ),
        ("store (advance p 399), q", "store (advance p 400), q"),
        ("store (advance p -3), q", "store (advance p -4), q"),
        ("store (address junk), q", "store null, q"),
        (
            "alloca r, 4:32; store r, q; set r, null",
            "alloca r, 4:32; store r, q; free r",
        ),
        ("free q", "if b; free q; end"),
        (
            "store p, q; if b; free p; free q; end",
            "store p, q; if b; free p; end",
        ),
        (
            "if b; store p, q; end; if (not b); free q; end",
            "if b; store p, q; end",
        ),
        (
            "store (advance p (%u m 400)), q",
            "store (advance p (%u m 401)), q",
        ),
        ("store p, q; store p, 0:24", "store p, q; store p, 0:32"),
        ("store (ite b p (address junk)), q", "store (ite b p q), q"),
        ("store p, (ite b q (advance q 1))", "store p, (ite b q p)"),
        (
            "store (advance q 8), q; copy p, q, 300:32",
            "store (advance q 300), q; copy p, q, 300:32",
        ),
        (
            "store (advance q 8), q; copy (advance p 4), (advance q 6), 300:32",
            "store q, q; copy p, (advance q 4), 300:32",
        ),
        (
            "free q; if b; calloc r, 4:32; end",
            "free q; if b; calloc r, 4:32; end; set r, null",
        ),
    ] {
        for (text, wanted) in [(kept, "Valid"), (lost, "Invalid Safety")] {
            println!("{text}");
            let text = format!("{made}; {text}; set q, null; assert (not (leaked))");
            expect(&script(&text), "unrolling", wanted);
        }
    }
}

#[test]
fn copies_of_copies_are_followed_only_so_far() {
    for (rounds, wanted) in [(50, "Valid"), (51, "Unchecked the evidence needs more")] {
        let copies = "copy q, p, 300:32; copy p, q, 300:32;".repeat(rounds);
        let text = format!("calloc p, 300:32; calloc q, 300:32; {copies} assert (= (load 8 p) 0)");
        expect(&script(&text), "unrolling", wanted);
    }
}
