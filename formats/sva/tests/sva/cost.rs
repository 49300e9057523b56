//! How large monitors are, and what is refused.

use vouch_systemverilog::{Error, Options};
use vouch_test_kit::Sandbox;

/// The latches and the gates of a design with just this statement.
fn cost(verb: &str, property: &str) -> Result<[usize; 2], Error> {
    let text = format!(
        "module top (input clk, a, b, c, input [7:0] d);
           property p; logic [7:0] x; @(posedge clk) {property}; endproperty
           {verb} property (p);
         endmodule"
    );
    let sandbox = Sandbox::with(&[("top.sv", &text)]);
    let design =
        vouch_systemverilog::read(&[sandbox.path("top.sv")], &Options::default(), |_| false)?;
    assert!(design.unchecked.is_empty(), "{:?}", design.unchecked);
    let circuit = design.bits()?.circuit;
    Ok([circuit.latches.len(), circuit.gates.len()])
}

#[test]
fn a_monitor_grows_linearly_with_its_bounds() {
    for (verb, property) in [
        ("assert", "a |-> ##[1:N] b"),
        ("assert", "a ##[1:N] b |=> c [*N]"),
        ("assert", "a |-> ##[1:N] b ##N c"),
        ("assume", "a |-> ##[1:N] b ##[1:N] c"),
        ("assert", "a |=> c throughout b [->N]"),
        ("assume", "(a, x = d) |-> ##[1:N] d == x"),
        ("cover", "first_match(a ##[1:N] b) ##1 b [=N] ##1 c [*N:$]"),
    ] {
        let [small, large] =
            ["60", "240"].map(|bound| cost(verb, &property.replace('N', bound)).unwrap());
        assert!(
            small[0] >= 60 && (0..2).all(|it| large[it] < 5 * small[it]),
            "{property}: {small:?} {large:?}"
        );
    }
}

#[test]
fn what_would_explode_is_refused_with_its_operator() {
    for (verb, property, cause) in [
        (
            "assert",
            "first_match(##[1:$] a ##30 b) |-> c",
            "`first_match`",
        ),
        (
            "assume",
            "a |-> (b [->300] intersect c [->300])",
            "`intersect`",
        ),
        ("assert", "a |-> ##[1:2000000000] b", "the bound of a delay"),
        (
            "assert",
            "a |-> ((b [*1000]) [*1000]) [*1000]",
            "the bound of a delay",
        ),
        (
            "assume",
            "(a, x = d) |=> s_eventually d == x",
            "a local variable",
        ),
    ] {
        let error = cost(verb, property).unwrap_err().to_string();
        assert!(
            error.contains(&format!("top.sv:3: {cause}")),
            "{property}: {error}"
        );
    }
}
