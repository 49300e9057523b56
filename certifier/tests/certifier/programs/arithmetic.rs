//! Corners of formulas that random terms seldom come to.

use super::examples::expect;
use super::script::{holds, script};

#[test]
fn a_sum_too_long_to_take_apart_keeps_its_value() {
    for (part, total) in [("i", "j"), ("x", "y")] {
        let add = format!("any {part}; assume (= {part} 2); set {total}, (+ {total} {part});");
        let [right, wrong] = [36, 0].map(|sum| format!("(= {total} {sum})"));
        holds(&add.repeat(18), &right, &wrong);
    }
}

#[test]
fn products_of_unknown_integers_are_equal_only_if_their_factors_are() {
    for (claim, wanted) in [
        ("(= (* i j) (* j i))", "Valid"),
        ("(=> (= j k) (= (* i j) (* i k)))", "Valid"),
        ("(=> (= j k) (= (/ i j) (/ i k)))", "Valid"),
        (
            "(= (* (+ i 2) (- j 3)) (+ (* i j) (* -3 i) (* 2 j) -6))",
            "Valid",
        ),
        ("(= (/ j (- (+ i 1) i)) j)", "Valid"),
        ("(= (/ j (- (+ i 2) i)) j)", "Invalid Safety"),
        ("(= (* i j) (* i k))", "Unchecked"),
        ("(= (* i j) (/ i j))", "Unchecked"),
        ("(= (/ i j) (/ j i))", "Unchecked"),
        ("(= (/ i j) 0)", "Unchecked"),
    ] {
        let program = script(&format!("any i, j, k; assert {claim}"));
        expect(&program, "unrolling", wanted);
    }
}

#[test]
fn floats_are_moved_but_not_computed() {
    let stored = "calloc p, 4:32; set f, 0x80000000:f32; store p, f";
    holds(stored, "(= (load 32 p) 0x80000000)", "(= (load 32 p) 0)");
    // The first is false of NaN, and true of its bits.
    for claim in [
        "(= f f)",
        "(= (convert 32 f) (convert 32 f))",
        "(= (convert f32 m) f)",
    ] {
        let program = script(&format!("any f, m; assert {claim}"));
        expect(&program, "unrolling", "Unchecked floats are not modelled");
    }
}

#[test]
fn a_long_path_keeps_all_its_conditions() {
    // A write deep inside one branch is seen from the join only if every condition held.
    let conditions: String = (1..=20).map(|at| format!("if (>u x {at});")).collect();
    let ends = "end;".repeat(20);
    let text = format!("any x; calloc p, 1:32; {conditions} store p, 1:8; set y, 1:8; {ends}");
    for marked in ["(load 8 p)", "y"] {
        let [right, wrong] = [20, 19].map(|at| format!("(= (>u x {at}) (= {marked} 1))"));
        holds(&text, &right, &wrong);
    }
}

#[test]
fn an_identity_applies_only_to_its_own_shape() {
    let halves = |high, low| format!("(concat (extract {high}) (extract {low}))");
    for (term, same, other) in [
        (&*halves("8 8 m", "0 8 m"), "(extract 0 16 m)", "0"),
        (&halves("12 8 m", "4 8 m"), "(extract 4 16 m)", "0"),
        (
            &halves("8 8 m", "0 8 n"),
            "(extract 0 16 (| (& m -256) (& n 255)))",
            "(extract 0 16 m)",
        ),
        (
            &halves("6 2 x", "2 3 x"),
            "(extract 0 5 (| (& (>>u x 3) 24) (& (>>u x 2) 7)))",
            "(extract 2 5 x)",
        ),
        (
            "(extract 0 8 (+ (extend 32 x) (extend-u 32 y)))",
            "(+ x y)",
            "x",
        ),
        ("(extract 1 8 (extend-u 32 x))", "(>>u x 1)", "x"),
        (
            "(= (* 8 (extend-u 32 (* 8 x))) 64)",
            "(= (& x 31) 1)",
            "false",
        ),
        ("(= (* 8 (extend-u 32 (* 8 x))) 32)", "false", "true"),
        (
            "(= (* 8 (ite b 8:32 (ite c 16:32 24:32))) 64)",
            "b",
            "false",
        ),
        (
            "(* (+ (* 3 x) 5) (* 2 y))",
            "(+ (* 6 (* x y)) (* 10 y))",
            "(* 6 (* x y))",
        ),
        (
            "(* (* 3 x) (+ (* 2 y) 6))",
            "(+ (* 6 (* x y)) (* 18 x))",
            "(* 6 (* x y))",
        ),
    ] {
        let [right, wrong] = [same, other].map(|it| format!("(= {term} {it})"));
        holds("any b, c, x, y, m, n", &right, &wrong);
    }
}

#[test]
fn sums_wrap_at_their_width() {
    let [m, n] = ["m", "n"].map(|name| format!("(* 0x10000000000000000 (extend 128 {name}))"));
    let high = format!("(* 0x20000000000000000 (ite b {m} {n}))");
    for claim in [
        "(= (+ x 255) (- x 1))",
        "(= (* 2 (+ (* 128 x) y)) (+ y y))",
        &format!("(= {high} 0)"),
    ] {
        holds("any b, x, y, m, n", claim, &format!("(not {claim})"));
    }
}

#[test]
fn the_only_point_of_a_triangle_is_found() {
    // No splinter has it, so the dark shadow must.
    for sides in [
        [[-3, -7, 5], [-2, 3, 0], [7, -3, 5]],
        [[6, 7, 4], [-2, -5, 0], [-4, 5, 2]],
        [[5, 7, 3], [3, -2, 2], [-4, -3, 0]],
    ] {
        let sides = sides.map(|[a, b, c]| format!("assume (>= (+ (* {a} i) (* {b} j) {c}) 0);"));
        let text = format!("any i, j; {}", sides.concat());
        holds(&text, "(and (= i 0) (= j 0))", "false");
    }
}

#[test]
fn a_coefficient_cannot_fill_the_memory() {
    let large = format!("any i; set j, 2; {}", "set j, (* j j);".repeat(15));
    for (factor, wanted) in [("2", "Valid"), ("j", "Unchecked the evidence needs more")] {
        let program = script(&format!("{large} set i, (* (* i j) {factor})"));
        expect(&program, "unrolling", wanted);
    }
}
