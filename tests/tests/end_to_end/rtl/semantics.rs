//! What a design means, shown by the verdicts on it.

use super::{assert_verdicts_match_labels, with_design};

#[test]
fn what_the_design_leaves_open_stays_free() {
    assert_verdicts_match_labels(
        "module top (input clk, input write, input [1:0] two, input [2:0] three);
           logic kept, twin;
           logic set = 1;
           logic [1:0] half;
           initial half[0] = 0;
           logic [1:0] ram[4], rom[4], short_rom[3];
           initial rom[0] = 0;
           initial for (int i = 0; i < 3; i++) short_rom[i] = 0;
           wire undriven;
           wire [2:0] zeros = 0;
           logic [3:0] cleared = 0;
           logic [1:0] zeroed[4];
           initial for (int i = 0; i < 4; i++) zeroed[i] = 0;
           logic other, full;
           (* anyconst *) logic constant;
           (* anyseq *) logic changing;
           logic first = 1;
           logic a, b;

           always @(posedge clk) begin
             kept <= kept;
             twin <= kept;
             set <= set;
             half <= half;
             cleared <= cleared;
             a <= 0;
             b <= 0;
             first <= 0;
             if (write) ram[two] <= 0;
             if (write) zeroed[three] <= three[2];
           end
           always @* if (write) other = 0; else other = 'x;
           always @* case (two) 0, 1: full = 0; 2: full = 0; default: full = 'x; endcase
           always @(posedge clk) begin
             fails_register: assert (!kept);
             fails_register_other_way: assert (kept);
             fails_twins: assert (a == b);
             fails_half: assert (!half[1]);
             fails_ram: assert (ram[two] == 0);
             fails_rom: assert (rom[two] == 0);
             fails_past_the_memory: assert (short_rom[two] == 0);
             fails_wide_address: assert (zeroed[three] == 0);
             fails_past_the_vector: assert (!zeros[two]);
             fails_wide_index: assert (!cleared[three]);
             fails_undriven: assert (!undriven);
             fails_x: assert (!other);
             fails_x_default: assert (!full);
             fails_division: assert (two != 0 || three / two == 7);
             fails_remainder: assert (two != 0 || three % two == three);
             fails_past: assert (!$past(first) || !first);
             fails_anyconst: assert (!constant);
             fails_anyseq: assert (first || $stable(changing));
             holds_set: assert (set);
             holds_half: assert (!half[0]);
             holds_twins: assert (first || a == b);
             holds_rom: assert (first || rom[1] == $past(rom[1]) && rom[0] == 0);
             holds_in_the_memory: assert (zeroed[two] == 0 && (two == 3 || short_rom[two] == 0));
             holds_in_the_vector: assert (!cleared[two] && (two == 3 || !zeros[two]));
             holds_x: assert (!write || !other);
             holds_division: assert (two == 0 || three / two * two + three % two == three);
             holds_anyconst: assert (first || $stable(constant));
           end
         endmodule",
    );
}

#[test]
fn asynchronous_resets_and_latches_act_within_the_step() {
    assert_verdicts_match_labels(
        "module top (input clk, rst_n, set, enable, input [1:0] d);
           logic [1:0] q, held, cleared;
           logic both, first = 1;
           always @(negedge clk) first <= 0;
           always @(negedge clk or negedge rst_n) if (!rst_n) q <= 2'b01; else q <= d;
           always @(negedge clk or negedge rst_n or posedge set)
             if (!rst_n) both <= 0; else if (set) both <= 1; else both <= d[0];
           always_latch if (enable) held = d;
           always_latch if (!rst_n) cleared = 2; else if (enable) cleared = d;
           always @(negedge clk) begin
             if (!rst_n) holds_at_once: assert (q == 1 && !both && cleared == 2);
             if (rst_n && set) holds_set: assert (both);
             if (enable) holds_transparent: assert (held == d);
             if (!first && !enable) holds_opaque: assert (held == $past(held));
             if (!first && rst_n) holds_after: assert (q == ($past(rst_n) ? $past(d) : 1));
             if (!first && rst_n) fails_stuck: assert (q == 1);
             if (first) fails_before_reset: assert (q == 1);
           end
         endmodule",
    );
}

#[test]
fn eventually_needs_a_response_to_every_request() {
    assert_verdicts_match_labels(
        "module top (input clk, fair, unfair, ask);
           logic [1:0] count = 0;
           logic first = 1;
           always @(posedge clk) begin
             first <= 0;
             count <= count + fair;
             if (ask) holds_by_fairness: assert property (s_eventually count == 3);
             if (first) holds_at_once: assert property (s_eventually first);
             if (ask) fails_later: assert property (s_eventually first);
             if (ask) fails_unfair: assert property (s_eventually unfair);
           end
           assume property (s_eventually fair);
         endmodule",
    );
}

#[test]
fn a_statement_beside_an_asynchronous_reset_runs_only_in_its_branch() {
    assert_verdicts_match_labels(
        "module top (input clk, rst_n, a, b, output logic q);
           always @(negedge rst_n or posedge clk)
             if (!rst_n) q <= 0;
             else begin
               q <= a;
               assume (b);
               holds_out_of_reset: assert (rst_n);
               if (q) fails_later: assert (a);
             end
           always @* fails_in_reset: assert (b);
         endmodule",
    );
    for body in [
        "if (rst) begin q <= 0; assert (!rst); end else q <= a;",
        "if (rst) q <= 0; else q <= a; assert (!rst);",
        "if (a) assert (!rst);",
    ] {
        let sandbox = with_design(&format!(
            "module top (input clk, rst, a, output logic p, q); always @(posedge clk) p <= a;
               always @(posedge clk or posedge rst) begin {body} end
             endmodule"
        ));
        let checked = sandbox.run("vouch check top.sv");
        // Either answer is right, but SAFE is not.
        match checked.code {
            Some(2) => checked.refuses("Yosys"),
            _ => checked.answers("UNSAFE"),
        };
    }
}

#[test]
fn names_with_dots_that_stay_in_their_module_are_resolved() {
    assert_verdicts_match_labels(
        "interface bus_if;
           logic valid; logic [3:0] data;
           modport source (output valid, data);
         endinterface
         module sender (bus_if.source bus); assign bus.valid = 1; assign bus.data = 5; endmodule
         module top (input a);
           bus_if bus ();
           sender u (.bus(bus));
           struct packed { logic high, low; } pair;
           assign pair = {a, 1'b0};
           if (1) begin : block wire inner = !a; end
           always @* begin
             holds_valid: assert (bus.valid);
             fails_data: assert (bus.data != 5);
             holds_members: assert (pair.high != block.inner && !pair.low);
           end
         endmodule",
    );
}

#[test]
fn a_division_of_narrow_numbers_has_its_wide_result() {
    assert_verdicts_match_labels(
        "module top (input [2:0] a, b, input signed [2:0] s, t);
           wire [31:0] quotient = a / b, remainder = a % 5;
           wire signed [31:0] signed_quotient = s / t, signed_remainder = s % t;
           always @* begin
             holds_quotient: assert (b == 0 || quotient < 8 && a - 6'(quotient[2:0]) * b < b);
             holds_remainder: assert (remainder == (a < 5 ? a : a - 5));
             fails_by_zero: assert (quotient < 8);
             holds_least: assert (!(s == -4 && t == -1) || signed_quotient == 4);
             holds_negative: assert (!(s == -3 && t == 2) || signed_quotient == -1);
             holds_sign: assert (!(s == -3 && t == 2) || signed_remainder == -1);
             fails_sign: assert (t == 0 || signed_remainder >= 0);
           end
         endmodule",
    );
}
