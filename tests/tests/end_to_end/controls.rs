//! `--reset`, `--clock`, `--cut` and `--black-box`.

use vouch_test_kit::{Run, Sandbox};

fn check(source: &str, flags: &str) -> Run {
    Sandbox::with(&[("top.sv", source)]).run(&format!("vouch check top.sv --certify -j 1 {flags}"))
}

const RESET: &str = "\
module top (input clk, rst_n);
  logic [2:0] count, copy;
  always @(posedge clk) count <= !rst_n || count == 5 ? 0 : count + 1;
  always @(posedge clk) copy <= count;
  always @* in_range: assert (count < 6);
`ifdef COPY
  always @* follows: assert (copy < 6);
`endif
`ifdef WRONG
  always @* is_small: assert (count < 5);
`endif
endmodule
";

#[test]
fn a_reset_holds_at_the_start_and_is_stated() {
    check(RESET, "").answers("UNSAFE");
    let ran = check(RESET, "--reset '!rst_n'");
    ran.answers("SAFE")
        .says("assuming that !rst_n holds in the first cycle");
    check(RESET, "--reset '!rst_n' -D WRONG")
        .answers("UNSAFE")
        .says("fails in step 6");
    check(RESET, "--reset '!rst_n' -D COPY").answers("UNSAFE");
    check(RESET, "--reset '!rst_n' -D COPY --reset-cycles 2").answers("SAFE");
}

#[test]
fn a_reset_that_leaves_nothing_to_check_does_not_pass() {
    check(RESET, "--reset 1").answers("UNKNOWN").says("$reset");
    check(RESET, "--reset '!rst_n' --bound 0").refuses("nothing is checked before step 1");
    check(RESET, "--reset reset_n").refuses("--reset reset_n: use of undeclared identifier");
    check(RESET, "--reset '1); assume property (0'").refuses("expected an expression");
}

const TWO_CLOCKS: &str = "\
module top (input a, b, rst, other);
  logic p, q;
  always @(posedge a) p <= !rst && !p;
  always @(posedge b) q <= !rst && !q;
`ifdef SAME
  always @* assert (p == q);
`else
  logic r, s;
  always @(posedge a) r <= !rst && r;
  always @(posedge b) s <= !rst && s;
  always @* assert (!r && !s);
  always @* cover (p && q);
`endif
endmodule
";

#[test]
fn a_reset_lasts_until_every_clock_has_ticked() {
    check(TWO_CLOCKS, "--reset rst").answers("SAFE");
    check(TWO_CLOCKS, "--reset rst --reset-cycles 3").answers("SAFE");
}

#[test]
fn named_clocks_tick_together() {
    check(TWO_CLOCKS, "--reset rst -D SAME").answers("UNSAFE");
    check(TWO_CLOCKS, "--reset rst -D SAME --clock a").answers("UNSAFE");
    let ran = check(TWO_CLOCKS, "--reset rst -D SAME --clock a --clock b");
    ran.answers("SAFE")
        .says("assuming that the clocks a, b tick together");
    check(TWO_CLOCKS, "--clock c").refuses("--clock c: the top module has no input");
    check(TWO_CLOCKS, "--clock other").refuses("--clock other: nothing in the design waits");
}

#[test]
fn a_named_clock_that_is_divided_changes_in_every_step() {
    let source = "module top (input clk);
        logic half = 0, quarter = 0;
        logic [2:0] steps = 0;
        always @(posedge clk) half <= !half;
        always @(posedge half) quarter <= !quarter;
        always @($global_clock) steps <= steps + 1;
        always @* assert (quarter == (steps >= 1 && steps <= 4));
    endmodule";
    check(source, "").answers("UNSAFE");
    check(source, "--clock clk")
        .answers("SAFE")
        .says("clk starts low and changes in every step");
}

const PARTS: &str = "\
module product (input [7:0] a, b, output logic [7:0] p);
  assign p = a * b;
`ifdef UNREADABLE
  real r;
  always @* r = a;
`endif
  always @* inner: assert (a != 0 || p == 0);
endmodule
module rule (input [7:0] a, p);
  always @* assume (a != 0 || p == 0);
endmodule
module top (input clk, input [7:0] a, b, input [23:0] at);
  wire [7:0] p;
  product u (a, b, p);
  always @* of_zero: assert (a != 0 || p == 0);
`ifdef BOUND
  bind product rule r (.*);
`endif
`ifdef WRONG
  always @* unrelated: assert (b != 7);
`endif
`ifdef MEMORY
  logic [31:0] ram[1 << 24];
  always @(posedge clk) ram[at] <= a;
  wire [31:0] word = ram[at];
  always @* masked: assert ((word & 3) < 4);
`endif
endmodule
";

#[test]
fn a_counterexample_says_whether_it_depends_on_a_cut() {
    check(PARTS, "--top top").answers("SAFE");
    for flags in [
        "--cut u.p",
        "--cut 'u*.p'",
        "--cut u",
        "--black-box product",
    ] {
        let ran = check(PARTS, &format!("--top top -D WRONG {flags}"));
        ran.answers("UNSAFE").says("assuming that u");
        let line = |name| ran.stdout.lines().find(|line| line.contains(name)).unwrap();
        assert!(
            line("of_zero").contains("depends on the cut at u.p"),
            "{ran:#?}"
        );
        assert!(!line("unrelated").contains("cut"), "{ran:#?}");
    }
}

#[test]
fn a_black_box_keeps_only_what_is_bound_into_it() {
    let ran = check(
        PARTS,
        "--top top --black-box product -D BOUND -D UNREADABLE",
    );
    ran.answers("SAFE").says("u is a black box");
    assert!(!ran.stdout.contains("inner"));
}

#[test]
fn a_memory_that_is_cut_costs_nothing() {
    check(PARTS, "--top top -D MEMORY --bit-level").exits(2);
    check(PARTS, "--top top -D MEMORY --bit-level --cut ram").answers("SAFE");
}

#[test]
fn a_cut_that_names_nothing_is_refused() {
    check(PARTS, "--top top --cut u.q").refuses("no signal or instance u.q");
    check(PARTS, "--top top --black-box sum").refuses("no instance of the module sum");
}
