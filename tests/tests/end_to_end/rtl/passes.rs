//! A design in which nothing fails passes only if that means something.

use super::{assert_warns, listed, report, with_design};

fn check(body: &str) -> vouch_test_kit::Run {
    let design = format!("module top (input clk, a, b);\n{body}\nendmodule");
    with_design(&design).run("vouch check top.sv --certify")
}

#[test]
fn a_design_with_no_assertion_does_not_pass() {
    check("").answers("UNKNOWN").says("no assertion");
}

#[test]
fn conflicting_assumptions_are_named() {
    let body = "always @* begin
          high: assume (a);
          innocent: assume (b);
          low: assume (!a);
          assert (0);
        end";
    check(body)
        .answers("UNKNOWN")
        .says("top.sv:3: c0 (high), top.sv:5: c2 (low)");
}

#[test]
fn assumptions_that_end_every_run_late_are_named() {
    for last in [20, 1000] {
        let body = format!(
            "logic [15:0] count = 0;
             always @(posedge clk) begin
               count <= count + 1;
               short: assume (count <= {last});
               assert (count != 2000);
             end"
        );
        check(&body)
            .answers("UNKNOWN")
            .says(&format!("after step {last},"))
            .says("(short)");
    }
}

#[test]
fn fairness_that_no_run_meets_is_named() {
    let body = "always @(posedge clk) begin
          never: assume (!a);
          often: assume property (s_eventually a);
          assert property (s_eventually b);
        end";
    check(body)
        .answers("UNKNOWN")
        .says("(never)")
        .says("(often)");
}

#[test]
fn assumptions_that_stop_one_of_two_clocks_are_named() {
    let body = "logic q = 0;
        always @(posedge b) q <= 1;
        always @(posedge clk) begin high: assume (a); low: assume (!a); assert (!q); end";
    check(body)
        .answers("UNKNOWN")
        .says("(high)")
        .says("(clk$rises)");
}

#[test]
fn an_unreachable_cover_does_not_pass() {
    check("always @* begin assert (a || !a); never: cover (a && !a); end")
        .answers("UNKNOWN")
        .says("(never)");
}

#[test]
fn a_statement_that_is_not_checked_is_listed_and_gives_no_pass() {
    let body = "always @* plain: assert (a || !a);\nalways @* known: assert (!$isunknown(a));";
    check(body)
        .answers("UNKNOWN")
        .says("b0 (plain) holds")
        .says("top.sv:3: u0 (known) is unchecked");
}

#[test]
fn a_failure_is_not_claimed_where_an_assumption_is_left_out() {
    let body = "always @* assume (a && !$isunknown(b));\nalways @* assert (a);";
    check(body)
        .answers("UNKNOWN")
        .says("it may break an assumption");
}

#[test]
fn an_undriven_wire_has_any_value_and_a_warning() {
    let report = report("module top; wire floating; always @* assert (floating); endmodule");
    assert_eq!(listed(&report, &["verdict"]), ["unsafe"]);
    assert_warns(&report, "floating");
}
