//! Designs in which a step is not a cycle of one clock.

use crate::assert_labels;

#[test]
fn unrelated_clocks_come_in_any_phase() {
    let design = assert_labels(
        "module top (input a, b, d);
           logic [1:0] of_a = 0, of_b = 0, falls = 0;
           logic q = 0, started = 0;
           always @(posedge a) begin of_a <= of_a + 1; q <= d; started <= 1; end
           always @(negedge a) falls <= falls + 1;
           always @(posedge b) of_b <= of_b + 1;
           always @(posedge a) if (started) holds_past: assert (q == $past(d));
           always_comb begin
             fails_a_ahead: cover (of_a == 3 && of_b == 0);
             fails_b_ahead: cover (of_a == 0 && of_b == 3);
             holds_edges_alternate: assert (2'(of_a - falls) != 2);
           end
           always @($global_clock) if (!$initstate) begin
             holds_only_on_edges: assert ($changed(of_a) == $rose(a));
             fails_together: cover ($changed(of_a) && $changed(of_b));
           end
           holds_clock_runs: assert property (@(posedge b) s_eventually of_a == 0);
           fails_data_stalls: assert property (@(posedge b) s_eventually q);
         endmodule",
    );
    assert!(!design.steps_are_cycles);
}

#[test]
fn a_clock_that_a_latch_gates_acts_as_an_enable() {
    assert_labels(
        "module top (input clk, ask, input [1:0] d);
           logic enable = 0, open = 0;
           logic [1:0] source = 0, gated = 0, enabled = 0;
           always_latch if (!clk) open = enable || gated == 3;
           wire gated_clk = clk & open;
           always @(posedge clk) begin
             enable <= ask;
             source <= d;
             if (enable || gated == 3) enabled <= source;
           end
           always @(posedge gated_clk) gated <= source;
           always_comb holds_same: assert (gated == enabled);
           always_comb fails_moves: cover (gated == 2);
         endmodule",
    );
}

#[test]
fn a_divided_clock_may_see_old_or_new_data() {
    assert_labels(
        "module top (input clk, d);
           logic half = 0, fast = 0, slow = 0, old = 0, back = 0, from_port = 0, port = 0;
           always @(posedge clk) begin
             half <= !half;
             fast <= d;
             back <= slow;
             if (!half) begin old <= fast; port <= d; end
           end
           always @(posedge half) begin slow <= fast; from_port <= d; end
           always_comb begin
             fails_in_simulation: assert (slow == old);
             fails_in_silicon: assert (!half || slow == fast);
             holds_either: assert (!half || slow == old || slow == fast);
             holds_from_port: assert (from_port == port);
           end
         endmodule",
    );
}

#[test]
fn one_clock_stays_one_step_a_cycle_unless_its_level_matters() {
    let design = assert_labels(
        "module stage (input clk_n, d, output logic q = 0); always @(negedge clk_n) q <= d; endmodule
         module top (input [1:0] pins, output forwarded);
           wire q, never;
           logic gated = 0;
           stage running (!pins[0], pins[1], q), tied (1'b0, pins[1], never);
           assign forwarded = pins[0];
           always @(posedge pins[0] iff pins[1]) gated <= !gated;
           always @(posedge pins[0]) if (!$initstate) holds_cycle: assert (q == $past(pins[1]) && !never);
           holds_gate: assert property (@(posedge pins[0]) disable iff ($initstate) $changed(gated) == q);
         endmodule",
    );
    assert!(design.steps_are_cycles);
    let design = assert_labels(
        "module top (input clk);
           logic q = 0;
           always @(posedge clk) q <= 1;
           always @($global_clock) if (!$initstate) holds_high: assert (!$rose(q) || clk);
         endmodule",
    );
    assert!(!design.steps_are_cycles);
}
