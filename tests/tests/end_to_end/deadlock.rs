//! `vouch deadlock`, and `vouch draw` on Signal.

use serde_json::json;
use vouch_test_kit::{Sandbox, run};

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn signals_that_sample_each_other_deadlock() {
    for name in ["mutual", "mutual_bare"] {
        let text = run(&format!("vouch deadlock examples/signal/{name}.sig"));
        text.answers("DEADLOCK")
            .says(".sig:3: y needs x: y := x when c >= 0\n")
            .says(".sig:4: x needs y: x := y when c >= 0\n")
            .says("no evidence for vouch-certify");
        text.warns("`x` is an input, but is also defined");
    }
    let report = run("vouch deadlock --json - < examples/signal/mutual.sig").json();
    assert_eq!(report["verdict"], "deadlock");
    assert_eq!(report["certified"], false);
    assert_eq!(
        report["cycle"][1],
        json!({ "node": "x", "needs": "y", "line": 4 })
    );
    let [x, c] = [0, 1].map(|index| &report["instants"][0][index]);
    assert_eq!(x["state"], "waiting");
    assert!(c["value"].as_str().unwrap().parse::<i64>().unwrap() >= 0);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn a_cycle_whose_conditions_conflict_is_harmless() {
    let free = run("vouch deadlock examples/signal/cycle_dependency.sig");
    free.answers("DEADLOCK-FREE");
    assert_eq!(free.stderr, "");
    let twin =
        run("sed 's/c >= 1/c >= 0/' examples/signal/cycle_dependency.sig | vouch deadlock -");
    twin.answers("DEADLOCK").says("c = 0,");
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn an_unreached_state_is_only_possible() {
    let possible = run("vouch deadlock examples/signal/negative_count.sig");
    possible
        .answers("POSSIBLE")
        .says("no run deadlocks up to instant 64")
        .says("if the delays hold: n $ init 0 = -");
}

#[test]
fn limits_end_the_run() {
    let sandbox = Sandbox::new();
    // The pipe has a writer, but never any data.
    let waiting = sandbox.run("mkfifo p; vouch deadlock - --timeout 0.1 <> p");
    waiting.answers("UNKNOWN (time limit");
    let full = sandbox
        .run("vouch deadlock - --memory 1 --json <> p")
        .json();
    assert_eq!(full["reason"], "memory limit of 1 MiB reached");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("p.sig", "process P = (! integer y)\n(| y := z |)");
    for command in ["deadlock", "draw"] {
        let refused = sandbox.run(&format!("vouch {command} p.sig"));
        refused.refuses("p.sig: line 2: column 9: \"z\" is not declared");
    }
    run("vouch draw examples/signal/mutual.sig --tree").refuses("not for Signal");
}

#[test]
fn drawings_have_conditions_on_their_edges() {
    run("vouch draw - < examples/signal/cycle_dependency.sig")
        .says("label=\" ^x and not ^(v when (c <= 0))\"]")
        .says("label=\" ^u\", color=red]");
    let sandbox = Sandbox::new();
    sandbox.write("p.sig", "y := (x %\"]; <b> &lt; \\N \u{1b}% + 1) when c");
    let picture = sandbox.run("vouch draw p.sig -o p.svg && cat p.svg").stdout;
    let picture = &picture[picture.find("<svg").unwrap()..];
    let picture = roxmltree::Document::parse(picture).unwrap();
    let label = Some("x %\"]; <b> &lt; \\N \\u{1b}% + 1");
    assert!(picture.descendants().any(|node| node.text() == label));
}
