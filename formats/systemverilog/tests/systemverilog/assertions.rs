//! What surrounds the operators of concurrent assertions. Those are tested with their monitors.

use vouch_systemverilog::Options;

use crate::{assert_labels, assert_verdicts, failing, read_files};

/// `t` counts the cycles up to 15, and `b` and `q` follow `a` and `d` one cycle later.
fn with_counter(body: &str) -> String {
    format!(
        "module top (input clk, rst, a, input [3:0] d);
           logic [3:0] t = 0, q = 0;
           logic b = 0;
           always @(posedge clk) begin t <= t + (t != 15); b <= a; q <= d; end
           {body}
         endmodule"
    )
}

#[test]
fn false_proofs_of_another_compiler_are_refuted() {
    assert_labels(
        "module chk (input logic clk, r); fails_port: assert property (@(posedge clk) !r); endmodule
         module top (input logic clk, a, input [3:0] n, m);
           logic r = 0;
           logic [3:0] t = 0;
           always @(posedge clk) begin r <= a; t <= t + (t != 15); end
           chk c (.*);
           fails_before_reset: assert property (@(posedge clk) disable iff (t == 4) t == 1 |=> t == 9 ##3 t > 0);
           fails_division: assert property (@(posedge clk) m != 0 || n / m == 4'hf);
           fails_each_match: assert property (@(posedge clk) t == 1 ##[1:2] t == 2 |=> t == 9);
         endmodule",
    );
}

#[test]
fn defaults_reach_inner_scopes_but_not_instances() {
    let design = assert_labels(&format!(
        "module inner (input clk, rst); fails_own: assert property (@(posedge clk) !rst); endmodule {}",
        with_counter(
            "holds_above: assert property (!rst);
             clocking main @(posedge clk); input b; endclocking
             default clocking main;
             default disable iff rst;
             fails_overruled: assert property (disable iff (0) !rst);
             holds_input: assert property (a |=> main.b);
             if (1) begin holds_inherited: assert property (!rst); end
             for (genvar i = 0; i < 2; i++) begin
               default disable iff (d[i]);
               holds_near: assert property (!d[i]);
               fails_far: assert property (!rst);
             end
             always_comb fails_immediate: assert (!rst);
             wire rose = $rose(a);
             holds_outside: assert property (##1 rose == (a && !b));
             clocking gated @(posedge clk iff a); property seen; a; endproperty endclocking
             holds_in_block: assert property (gated.seen);
             inner i (.*);"
        )
    ));
    assert!(design.steps_are_cycles);
}

#[test]
fn named_sequences_and_properties_take_arguments() {
    assert_labels(&with_counter(
        "default clocking @(posedge clk); endclocking
         default disable iff (rst);
         sequence after(n, bit [1:0] low = 1); ##n 2'(t) == low; endsequence
         sequence loads(local inout logic [3:0] v, local input int w = 3);
           int x = w;
           (1, v = d + v, x++, $display(x)) ##1 x == 4;
         endsequence
         property copies(ck = $inferred_clock, off = $inferred_disable);
           logic [3:0] y = 1;
           @ck disable iff (off) loads(y) |-> y == 4'(q + 1) && !rst;
         endproperty
         property both(property p, sequence s); p and s; endproperty
         property again; a and nexttime again; endproperty
         let is(n) = t == n;
         holds_default: assert property (is(0) |-> after(1));
         holds_cast: assert property (is(0) |-> after(.low(6), .n(2)));
         fails_late: assert property (is(0) |-> after(2));
         holds_locals: assert property (copies);
         fails_strong: cover property (both(nexttime b, a ##1 !a));
         unchecked_recursive: assert property (again);",
    ));
}

#[test]
fn each_attempt_has_its_own_local_variables() {
    assert_labels(&with_counter(
        "default clocking @(posedge clk); endclocking
         logic [3:0] r;
         always @(posedge clk) r <= q;
         property delays(n); logic [3:0] x; (a, x = d) |-> ##n r == x; endproperty
         property counts; int n = 0; t == 1 ##0 (t < 5, n++) [+] ##1 t == 5 |-> n == 4; endproperty
         property shares; logic x; ((a, x = b) and (b, x = a)) |-> 1; endproperty
         holds_two: assert property (delays(2));
         fails_one: assert property (delays(1));
         holds_count: assert property (counts);
         unchecked_shared: assert property (shares);",
    ));
}

#[test]
fn an_assumption_constrains_every_attempt() {
    assert_labels(
        "module top (input clk, req, ack, input [1:0] d, e);
           default clocking @(posedge clk); endclocking
           property echoes; logic [1:0] x; (req, x = d) |-> ##2 e == x; endproperty
           assume property (req |-> ##[1:2] ack ##1 !ack);
           restrict property (echoes);
           holds_second: assert property (req ##1 req |-> ##[1:2] ack);
           holds_data: assert property (req [*2] |-> ##2 e == $past(d, 2));
           fails_first: assert property (req |=> ack);
           fails_overlap: cover property (req [*3] ##3 1);
         endmodule",
    );
}

#[test]
fn liveness_becomes_justice_and_fairness() {
    let design = assert_labels(
        "module top (input clk, req, ack, done);
           default clocking @(posedge clk); endclocking
           assume property (req |=> s_eventually ack);
           holds_served: assert property (req |-> strong(##[1:$] ack));
           holds_weak: assert property (req |-> ##[1:$] done);
           fails_strong: assert property (req |-> strong(##[1:$] done));
           fails_both: assert property (req |-> ack s_until done);
           property returns; logic x; (req, x = done) |=> s_eventually done == x; endproperty
           fails_with_local: assert property (returns);
           holds_bounded: assert property (s_nexttime [3] 1);
         endmodule",
    );
    let names = Vec::from_iter(design.properties.iter().map(|it| &it.name[..]));
    let parts = Vec::from_iter(names.into_iter().filter(|it| it.ends_with("$live")));
    assert_eq!(parts, ["fails_both$live"]);
}

#[test]
fn procedures_give_their_clock_and_their_conditions() {
    assert_labels(&with_counter(
        "always @(posedge clk or posedge rst)
           if (rst) holds_in_reset: assert property (rst);
           else if (a) holds_guarded: assert property (##1 b);
           else fails_guarded: assert property (##1 b);
         always @(posedge clk) begin
           automatic logic [1:0] k = d[1:0];
           for (int i = 0; i < 2; i++) holds_loop: assert property (d[i] |=> q[const'(i)]);
           if (t == 2) holds_queued: assert property (@(posedge clk iff t == 5) t == 5);
           if (t == 2) fails_queued: assert property (@(posedge clk iff t == 5) 0);
           unchecked_automatic: assert property (d[k] |=> q[k]);
           unchecked_cast: assert property (##1 q == const'(d));
         end
         initial holds_once: assert property (@(posedge clk) t == 0 ##1 t == 1);
         initial holds_first_tick: assert property (@(posedge clk iff t > 2) t == 3);
         initial fails_always: assert property (@(posedge clk) always t < 5);
         int errors = 0;
         fails_counted: assert property (@(posedge clk) a |-> b) else errors++;
         always_comb fails_any_count: assert (errors == 0);",
    ));
}

#[test]
fn an_initial_assertion_waits_for_the_end_of_a_given_reset() {
    let text = with_counter(
        "initial holds_after: assert property (@(posedge clk) t == 1);
         initial fails_after: assert property (@(posedge clk) t == 0);",
    );
    let options = Options {
        reset: Some("rst".into()),
        ..Options::default()
    };
    assert_verdicts(&read_files(&[("top.sv", &text)], &options).unwrap(), &text);
}

#[test]
fn checkers_are_instances_with_free_variables() {
    assert_labels(&format!(
        "checker follows (logic cause, sequence effect, event ck = $inferred_clock,
                          untyped off = $inferred_disable, output bit seen = 1);
           default clocking @ck; endclocking
           default disable iff off;
           rand bit free;
           rand const bit [1:0] fixed;
           always_ff @ck seen <= cause;
           holds_effect: assert property (cause |=> effect);
           fails_free: assert property (free |=> free);
           holds_fixed: assert property (##1 $stable(fixed));
           fails_fixed: cover property (fixed == 3);
         endchecker {}
         bind top follows bound (a, b, posedge clk, 0, unused);",
        with_counter(
            "default clocking @(posedge clk); endclocking
             default disable iff (rst);
             bit seen, other, unused;
             follows plain (.cause(a), .effect(b ##0 !rst), .seen);
             always @(posedge clk) if (a) follows guarded (.cause(1), .effect(b), .seen(other));
             holds_output: assert property (seen == (b || t == 0));"
        )
    ));
}

#[test]
fn end_points_and_the_global_clock() {
    assert_labels(&with_counter(
        "global clocking @(posedge clk); endclocking
         default clocking @($global_clock); endclocking
         sequence rises; !a ##1 a; endsequence
         holds_triggered: assert property (##1 rises.triggered == $rose(a));
         holds_matched: assert property (rises.triggered |=> rises.matched);
         fails_matched: assert property (rises.triggered |-> rises.matched);
         holds_past: assert property (##1 $past_gclk(a) == b && $changed_gclk(a) == (a != b));
         holds_future: assert property ($future_gclk(b) == a && $rising_gclk(b) == (a && !b));
         holds_steady: assert property ($falling_gclk(b) |-> $changing_gclk(b) ##1 !b);
         fails_future: assert property ($steady_gclk(t));",
    ));
}

#[test]
fn the_past_before_the_first_tick_is_the_default_value() {
    assert_labels(&with_counter(
        "default clocking @(posedge clk); endclocking
         logic unset;
         (* anyconst *) logic fixed;
         always @(posedge clk) unset <= unset;
         assume property ($stable(d));
         initial begin
           holds_declared: assert property ($stable(t) && $past(t, 3) == 0 && !$fell(b));
           holds_input: assert property ($changed(a) && $rose(a) == a && $fell(a) == !a);
           fails_input: assert property ($past(a));
           fails_open: cover property ($stable(unset) && $stable(fixed));
           fails_open_too: cover property ($changed(unset));
         end
         holds_rigid: assert property (##1 q == d);",
    ));
}

#[test]
fn several_clocks_hand_an_attempt_on() {
    let design = assert_labels(
        "module top (input slow, fast, a, rst);
           logic sent = 0, got = 0;
           always @(posedge slow) if (a) sent <= 1;
           always @(posedge fast) got <= sent;
           sequence sends; @(posedge slow) a; endsequence
           holds_next: assert property (@(posedge slow) a |=> @(posedge fast) sent ##1 got);
           fails_overlapping: assert property (@(posedge slow) a |-> @(posedge fast) sent);
           fails_too_soon: assert property (@(posedge slow) a |=> @(posedge fast) got);
           holds_flows_on: assert property (@(posedge slow) a ##1 @(posedge fast) 1 |=> got);
           holds_matched: assert property (@(posedge fast) sends.matched |-> sent);
           holds_triggered: assert property (@(posedge slow) sends.triggered == a);
           holds_own_past: assert property (@(posedge fast) sent |-> $past(1'b1, 1, 1, @(posedge slow)));
           holds_bounded: assert property (@(posedge slow) not (a ##1 !sent));
           unchecked_no_clock: assert property (a |=> sent);
         endmodule",
    );
    assert!(!design.steps_are_cycles);
}

#[test]
fn a_reset_between_two_ticks_disables_an_attempt() {
    assert_labels(
        "module top (input clk, other, rst);
           logic set = 0, idle = 0;
           always @(posedge clk or posedge rst) set <= !rst;
           always @(posedge other) idle <= 0;
           holds_asynchronous: assert property (@(posedge clk) disable iff (rst) 1 |=> set);
           holds_accepted: assert property (@(posedge clk) accept_on (rst) 1 |=> set);
           fails_synchronous: assert property (@(posedge clk) sync_accept_on (rst) 1 |=> set);
         endmodule",
    );
}

#[test]
fn each_implication_has_a_trigger_and_a_cover_needs_one() {
    let design = assert_labels(&with_counter(
        "default clocking @(posedge clk); endclocking
         holds_one: assert property (a |=> b);
         holds_never: assert property (a ##1 !b |-> 0);
         holds_nested: assert property (a |=> !b |-> 0);
         holds_two: assert property ((b && t == 0 |-> 0) and (a |=> b));
         holds_disabled: assert property (disable iff (a) a |-> 0);
         holds_not_covered: cover property (a ##1 !b |-> 1);
         fails_covered: cover property (a |=> b);",
    ));
    assert_eq!(
        failing(&design),
        ["fails_covered", "holds_one$trigger", "holds_two$trigger#2"]
    );
    assert_eq!(design.properties.len(), 7 + 6);
}

#[test]
fn an_undriven_clock_is_an_input() {
    let design = assert_labels(
        "module top;
           logic clk, a, b;
           always @(posedge clk) b <= a;
           holds_next: assert property (@(posedge clk) a |=> b);
           holds_ticks: assert property (@(posedge clk) a |-> s_eventually b);
         endmodule",
    );
    assert!(design.steps_are_cycles);
}

#[test]
fn a_bind_may_name_outer_parameters_and_the_targets_types() {
    assert_labels(
        "module watch #(N = 0, type T = logic) (input clk, input T q);
           holds_given: assert property (@(posedge clk) N == 3 && $bits(q) == 4);
         endmodule
         module top #(type T = logic [3:0]) (input clk, input T q); endmodule
         localparam THREE = 3;
         bind top watch #(.N(THREE), .T(T)) w (.*);",
    );
}
