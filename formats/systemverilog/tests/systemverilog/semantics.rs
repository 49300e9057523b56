//! What a design means where the standard leaves room, or where simulation and silicon differ.

use crate::assert_labels;

#[test]
fn what_the_design_leaves_open_stays_free() {
    assert_labels(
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
             if (write) zeroed[two] <= 0;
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
    assert_labels(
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
             if (rst_n && set && (first || $past(rst_n))) holds_set: assert (both);
             if (rst_n && set) fails_set_on_release: assert (both);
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
    assert_labels(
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
    assert_labels(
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
    assert_labels(
        "module top (input clk, rst, a, output logic p, q);
           always @(posedge clk or posedge rst) begin
             if (rst) begin q <= 0; fails_in_branch: assert (!rst); end else q <= a;
             fails_after: assert (!rst);
           end
           always @(posedge clk or posedge rst) if (a) fails_alone: assert (!rst);
         endmodule",
    );
}

#[test]
fn names_with_dots_that_stay_in_their_module_are_resolved() {
    assert_labels(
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
    assert_labels(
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

#[test]
fn a_broken_promise_leaves_what_the_statement_assigns_free() {
    assert_labels(
        "module top (input clk, input [1:0] a);
           logic [1:0] u, p, z, full, chain, other, ram[8];
           function automatic [1:0] pick(input [1:0] v);
             unique case (1'b1) v[0]: return 1; v[1]: return 2; default: return 0; endcase
           endfunction
           always_comb begin
             {u, p, z, full, chain, other} = 0;
             unique casez (a) 2'b?1: u = 1; 2'b1?: u = 2; endcase
             priority casez (a) 2'b?1: p = 1; 2'b1?: p = 2; endcase
             unique0 case (a) 1: z = 1; 2: z = 2; endcase
             case (a) // synopsys full_case
               1, 2, 3: full = 1;
             endcase
             unique if (a[0]) chain = 1; else if (a[1]) chain = 2; else chain = 3;
             holds_kept: assert (a != 1 || u == 1 && chain == 1 && pick(a) == 1);
             fails_overlap: assert (a != 3 || u == 1);
             fails_none: assert (a != 0 || u == 0);
             holds_priority: assert (a != 3 || p == 1);
             fails_priority: assert (a != 0 || p == 0);
             holds_unique0: assert (a != 0 || z == 0);
             fails_comment: assert (a != 0 || full == 0);
             fails_chain: assert (a != 3 || chain == 1);
             fails_return: assert (a != 3 || pick(a) == 1);
             holds_untouched: assert (other == 0);
           end
           initial foreach (ram[i]) ram[i] = 0;
           always @(posedge clk) unique case (1'b1) a[0]: ram[1] <= 1; a[1]: ram[2] <= 1; default: ; endcase
           always_comb fails_memory: assert (ram[a] != 3);
         endmodule",
    );
}

#[test]
fn a_race_may_go_either_way() {
    assert_labels(
        "module top (input clk, a, input [2:0] i, j);
           logic early = 0, old = 0, seen = 0, through = 0, second = 0, own = 0;
           wire alias_of_early = early;
           always @(posedge clk) begin own <= early; early = a; end
           always @(posedge clk) seen = early;
           always @(posedge clk) through <= alias_of_early;
           always @(posedge clk) second <= seen;
           always @(posedge clk) old <= $sampled(early);
           logic twice, once;
           initial begin twice = 0; once = 0; end
           initial begin twice = 1; once = 0; end
           logic [1:0] counted = 1, copied, declared = counted;
           initial counted = counted + 1;
           initial copied = counted;
           logic [1:0] ram[8];
           logic started = 0;
           always @(posedge clk) ram[i] <= 1;
           always @(posedge clk) ram[j] <= 2;
           always @(posedge clk) begin
             started <= 1;
             if (started) fails_two_deep: cover ($sampled(second && early) && !$past(early || seen));
             if (started) fails_collision: assert (ram[$past(j)] == 2);
             if (started && $past(i != j)) holds_apart: assert (ram[$past(j)] == 2 && ram[$past(i)] == 1);
           end
           always_comb begin
             holds_own: assert (own == old);
             fails_before: assert (seen == old);
             fails_after: assert (seen == early);
             holds_one_of_them: assert (seen == old || seen == early);
             fails_through_a_wire: assert (through == old);
             fails_initial: assert (twice);
             holds_counted: assert (counted == 2);
             fails_copied: assert (copied == 2);
             fails_declared: assert (declared == 2);
             holds_initial: assert (!once);
           end
         endmodule",
    );
}

#[test]
fn a_property_that_depends_on_being_x_is_unchecked() {
    let design = assert_labels(
        "module top (input clk, input [1:0] a);
           logic [1:0] unset, set = 0;
           logic flag = 0, matched;
           always @(posedge clk) begin unset <= a; set <= a; flag <= unset === 1; end
           always_comb case (unset) 2'b1x: matched = 1; default: matched = 0; endcase
           always_comb begin
             unchecked_function: assert (!$isunknown(a));
             unchecked_literal: assert (a !== 'x);
             unchecked_later: assert (!flag);
             unchecked_case: assert (!matched);
             unchecked_assumption: assume (unset !== 0);
             holds_known: assert ((set === a) == (set == a));
             holds_two_states: assert (!$isunknown(int'(a)));
           end
           final unchecked_final: assert (a);
           unchecked_sequence: assert property (@(posedge clk) a |=> !$isunknown(set));
         endmodule",
    );
    let later = design
        .unchecked
        .iter()
        .find(|it| it.name == "unchecked_later");
    assert!(later.unwrap().reason.contains("top.sv:4"), "{later:?}");
}

#[test]
fn what_synthesis_skips_may_be_there_or_not() {
    assert_labels(
        "module top (input clk, a);
           logic q = 1, cleared;
           always @(posedge clk) begin
             q <= a;
             // synthesis translate_off
             q <= 1;
             // synthesis translate_on
           end
           /* synopsys translate_off */
           logic helper = 0;
           initial cleared = 0;
           always @(posedge clk) helper <= q;
           always @(posedge clk) if (!$initstate) holds_helper: assert (helper == $past(q));
           always_comb fails_in_silicon: assert (q);
           always_comb fails_uncleared: assert (!cleared);
         endmodule",
    );
}

#[test]
fn a_write_out_of_range_is_lost_or_wraps() {
    assert_labels(
        "module top (input clk, input [3:0] i);
           logic [1:4] bits;
           bit [1:0] ram[8];
           always_comb begin bits = 0; bits[i] = 1; bits[7] = 1; end
           always @(posedge clk) if (i == 9) ram[i] <= 1;
           always @(posedge clk) begin
             fails_wrapped: assert (i != 6 || !bits[2]);
             fails_lost: assert (i != 6 || bits[2]);
             holds_elsewhere: assert (i != 6 || (bits & 4'b1011) == 0);
             holds_in_range: assert (i != 3 || bits == 4'b0010);
             fails_wrapped_word: assert (ram[1] == 0);
             holds_other_words: assert (i[2:0] == 1 || ram[i[2:0]] == 0);
           end
         endmodule",
    );
}

#[test]
fn an_error_that_the_design_reports_is_an_assertion() {
    let design = crate::read(
        "module top #(N = 1) (input clk, a);
           logic q = 0;
           always @(posedge clk) if (a) $error(\"now\");
           always @(posedge clk) if (q) $fatal(1, \"never\");
           always @(posedge clk) assert (!q) else begin $error(\"once\"); q <= 1; end
           always @(posedge clk) if (N == 0) $error(\"ruled out\");
         endmodule",
    );
    assert_eq!(design.properties.len(), 3);
    assert_eq!(crate::failing(&design), ["assert@top.sv:3"]);
}

#[test]
fn an_assertion_whose_clock_is_tied_off_is_unchecked() {
    assert_labels(
        "module leaf (input clk); always @(posedge clk) unchecked_idle: assert (0); endmodule
         module top; leaf u (1'b0); endmodule",
    );
}
