use vouch_runtime::{Monitor, Reason};
use vouch_signal::Verdict;

use crate::{decide, read};

fn verdict(text: &str) -> String {
    match decide(&read(text)).verdict {
        Verdict::Free => "free".to_owned(),
        Verdict::Deadlock(witness) => format!("instant {}", witness.instants.len()),
        Verdict::Possible(..) => "possible".to_owned(),
        Verdict::Unknown(reason) => reason.to_string(),
    }
}

#[track_caller]
fn all(expected: &str, programs: &[&str]) {
    for text in programs {
        assert_eq!(verdict(text), expected, "{text}");
    }
}

#[vouch_z3::test]
fn values_that_do_not_exist_hide_no_deadlock() {
    all(
        "instant 1",
        &[
            "x := x",
            "b := not b | b ^= when b",
            "x := y + 1 | y := x + 1 | x ^= when x > y",
            "x := x + 1 | b := not b | x ^= b ^= when b",
            "x := x + 1 | x ^= when x > 0 | x ^= when x < 0",
            "b := b | b ^= when b | b ^# when b",
        ],
    );
    all(
        "free",
        &[
            "x := (y $ init 0) + 1 | y := x + 1 | x ^= when x > y",
            "x := x + 1 | x ^= when c > 0 | x ^= when c < 0",
        ],
    );
}

#[vouch_z3::test]
fn clocks_wait_for_the_conditions_that_compute_them() {
    all(
        "instant 1",
        &[
            "y := x when b | b := y > 0",
            "t := x when b | u := t + 1 | b := ^u default false",
            "n := (n $ init 0) + 1 | n ^= when b | b := (n default 0) < 5",
            "e := a ^- when b | b := e default false",
        ],
    );
    all(
        "free",
        &[
            "t := x when b | u := t + 1 | b := ^x default false",
            "z := n $ init 0 | n := start default z - 1 | start ^= when z <= 0",
            "z := n $ init 0 | n := (0 when z >= 9) default (z + 1 when z < 9)",
            "c ^= when c > 0",
        ],
    );
}

#[vouch_z3::test]
fn conditions_are_exact() {
    let gated = |first: &str, second: &str| {
        verdict(&format!(
            "y := (v when {first}) default x | v := y when {second}"
        ))
    };
    for (first, open, closed) in [
        ("2 * c = d", "d = 4", "d modulo 2 = 1"),
        ("c / 2 = 0", "c = -1", "c = -2"),
        ("(p xor q)", "p /= q", "p = q"),
        ("(if p then c else -c) > 0", "c < 0", "c = 0"),
        ("(c default 0) = 1", "c >= 1", "c > 1"),
        ("(a ^* b)", "(a ^+ b)", "(a ^- b)"),
        ("true", "^x", "^0"),
        ("p", "true", "false"),
    ] {
        assert_eq!(gated(first, open), "instant 1", "{first} and {open}");
        assert_eq!(gated(first, closed), "free", "{first} and {closed}");
    }
}

#[vouch_z3::test]
fn delayed_values_are_followed_from_the_start() {
    let gated = |condition: &str| {
        let counter = "n := (n $ init 0) + 1 | n ^= x";
        verdict(&format!("{counter} | a := (a when {condition}) default x"))
    };
    assert_eq!(gated("n = 1"), "instant 1");
    assert_eq!(gated("n = 21"), "instant 21");
    assert_eq!(gated("n $ 3 init 0 = 2"), "instant 5");
    assert_eq!(
        gated("((n when n = 2) cell ^n init 0) + 4 = n and n > 4"),
        "instant 6"
    );
    assert_eq!(gated("n $ = -7"), "instant 1");
    assert_eq!(gated("n = 1000"), "possible");
    assert_eq!(gated("n < 0"), "possible");
}

#[vouch_z3::test]
fn calls_are_expanded() {
    let calling = |body: &str| {
        verdict(&format!(
            "process P = (? integer x; ! integer y, z;) (| (y, z) := Q(y + x, STEP) |) where
               constant integer STEP = 2;
               process Q = (? integer i, k; ! integer o init 0, p;) (| {body} | p := i |);
             end;"
        ))
    };
    assert_eq!(calling("o := i + k"), "instant 1");
    assert_eq!(calling("o := (i + k) $"), "free");
}

#[vouch_z3::test]
fn the_cycle_shown_is_short_and_waits_for_no_other() {
    let program = read("p := (p when a > 0) default x\na := b + c\nb := d\nd := a\nc := a");
    let Verdict::Deadlock(witness) = decide(&program).verdict else {
        panic!("it deadlocks");
    };
    let lines: Vec<usize> = witness.cycle.iter().map(|step| step.line).collect();
    assert_eq!(lines, [2, 5]);
}

#[vouch_z3::test]
fn signals_that_are_never_present_are_named() {
    let warnings = |text| -> String {
        let warnings = decide(&read(text)).warnings.into_iter();
        warnings.map(|warning| warning.text).collect()
    };
    assert!(warnings("y := x when c > 0 | x := y when c < 0").contains(" y, x can never be"));
    assert!(warnings("x ^= y | x ^# y").contains("no signal is ever present"));
    assert_eq!(warnings("y := x when c > 0 | z := x when c < 0"), "");
}

/// A ring of 500 layers, in which each of two signals reads both of the layer before: 2^500 cycles.
fn ladder(second_gate: &str) -> String {
    const LAYERS: usize = 500;
    let last = LAYERS - 1;
    let mut text = format!("a0 := (a{last} + b{last} when c > 0) default x\nb0 := a0 + 1\n");
    for (before, layer) in (1..LAYERS).enumerate() {
        for (name, sign) in [("a", "+"), ("b", "-")] {
            let value = format!("a{before} {sign} b{before}");
            text += &match layer == LAYERS / 2 {
                true => format!("{name}{layer} := ({value} when {second_gate}) default x\n"),
                false => format!("{name}{layer} := {value}\n"),
            };
        }
    }
    assert_eq!(text.lines().count(), 1000);
    text
}

#[vouch_z3::test]
fn a_thousand_equations_with_exponentially_many_cycles() {
    assert_eq!(verdict(&ladder("c < 1")), "free");
    assert_eq!(verdict(&ladder("c < 2")), "instant 1");
}

#[vouch_z3::test]
fn a_ring_is_free_if_only_all_its_comparisons_together_conflict() {
    const LAYERS: usize = 30;
    let ring = |order: &str| {
        let mut text = String::new();
        for before in 0..LAYERS {
            let layer = (before + 1) % LAYERS;
            for name in ["a", "b"] {
                let gated = format!("a{before} + b{before} when c{before} {order} c{layer}");
                text += &format!("{name}{layer} := ({gated}) default x\n");
            }
        }
        verdict(&text)
    };
    assert_eq!(ring("<"), "free");
    assert_eq!(ring("<="), "instant 1");
}

#[vouch_z3::test]
fn a_search_without_z3_or_that_is_stopped_says_so() {
    let (program, monitor) = (read("x := x"), Monitor::default());
    monitor.stop();
    for (smt, expected) in [
        (None, Reason::NeedsZ3),
        (vouch_z3::backend(), Reason::Stopped),
    ] {
        let verdict = vouch_signal::decide(&program, smt, &monitor).verdict;
        assert!(matches!(verdict, Verdict::Unknown(reason) if reason == expected));
    }
}
