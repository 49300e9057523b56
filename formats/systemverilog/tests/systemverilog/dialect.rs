//! What the standard does not allow, but other tools do.

use vouch_systemverilog::Options;

use crate::{assert_labels, read_files};

#[test]
fn unary_operators_may_follow_each_other() {
    assert_labels(
        "`define SOME(x) !!x
        module top (input [1:0] a, input [3:0] b);
            always @* begin
                holds_twice: assert (!!a == (a != 0) && `SOME(a) == |a);
                holds_reduced: assert (!&a == (a != 3) && ! |(a & b) == ((a & b) == 0));
                holds_selected: assert (!~b [2] == b[2] && &~b[1:0] == (b[1:0] == 0));
                holds_thrice: assert (!!!a == !a && -~ 4'h 3 == 4'd4);
                fails_as_operand: assert (!!a + 2'd1 == 2'd1);
            end
        endmodule",
    );
}

#[test]
fn a_process_may_assign_a_wire() {
    assert_labels(
        "module part (a, y); input a; output y; always @* y = !a; endmodule
        module top (input clk, a, output p, output wire [1:0] q, r);
            wire w, y;
            part u (.a(a), .y(y), );
            always @* {p, q, w} = {a, a, !a, a};
            always @(posedge clk) r <= 1;
            always @* holds_at_once: assert (p == a && q == {a, !a} && w == a && y != a);
            always @* fails_before_the_edge: assert (r == 1);
        endmodule",
    );
}

#[test]
fn a_range_may_move_with_a_loop_but_not_change_its_width() {
    assert_labels(
        "module top (input [7:0] a, input [0:7] up);
            integer i, k;
            reg [7:0] swapped, down;
            always @* for (i = 0; i < 2; i = i + 1) swapped[7 - 4*i : 4 - 4*i] = a[4*i + 3 : 4*i];
            always @* for (k = 0; k < 2; k = k + 1) down[7 - 4*k -: 4] = up[4*k : 4*k + 3];
            always @* holds_swapped: assert (swapped == {a[3:0], a[7:4]} && down == up);
            always @* fails_unchanged: assert (swapped == a);
        endmodule",
    );
    let growing = "module top (input [7:0] a);
        always @* for (int i = 0; i < 2; i++) assert (a[i:0] != 0);
    endmodule";
    let error = read_files(&[("top.sv", growing)], &Options::default()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("top.sv:2: this range changes its width"),
        "{error}"
    );
}

#[test]
fn the_past_may_move_with_a_loop_from_now_on() {
    assert_labels(
        "module top #(parameter A = 1,
        `ifdef FORMAL
            , parameter B = 2
        `endif
        ) (input clk, a);
            reg [2:0] age = 0, seen;
            wire [2:0] all = {seen[1:0], a};
            always @(posedge clk) {age, seen} <= {age[1:0], 1'b1, all};
            always @(posedge clk)
                if (&age)
                    for (int i = 0; i <= B; i++) begin
                        holds_shifted: assert ($past(a, i) == all[i]);
                    end
            always @(posedge clk)
                if (&age)
                    for (int i = 0; i < 2; i++)
                        for (int k = 1; k < 2; k++)
                            holds_nested: assert ($past(all[i], k) == all[i + k]);
            always @(posedge clk) holds_now: assert ($past(a, A - 1) == a);
            always @(posedge clk) if (&age) fails_before: assert ($past(a, A) == a);
        endmodule",
    );
}

#[test]
fn the_global_clock_may_have_a_value_and_liveness_may_lack_its_keyword() {
    assert_labels(
        "module top (input a);
            (* gclk *) reg tick = 0;
            reg done = 0;
            always @(posedge tick) done <= 1;
            always @(posedge tick) holds_done: assert (s_eventually done);
            always @(posedge tick) fails_input: assert (s_eventually a);
        endmodule",
    );
}
