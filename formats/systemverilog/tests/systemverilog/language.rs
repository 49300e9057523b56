//! The synthesizable language, beyond what the random designs have.

use vouch_systemverilog::Options;

use crate::{assert_labels, assert_verdicts, circuit, read, read_files};

#[test]
fn types_and_patterns_have_their_bits_where_the_standard_says() {
    assert_labels(
        "package p;
           typedef enum {LOW = -1, HIGH = 2} level;
           typedef struct packed { logic [4:1] x; logic [0:3] y; } pair;
           typedef union packed { pair halves; logic [7:0] whole; } both;
           typedef struct { logic [1:0] tag; pair list[2]; } loose;
           localparam logic [3:0] TABLE[1:3] = '{5, 6, 7};
         endpackage
         module top import p::*; #(parameter type T = logic signed [3:0]) (input T s, input [3:0] a, input [1:0] i);
           both u;
           loose l, copy;
           logic [3:0] down[3:0], up[4], grid[2][3], part[2];
           logic [2:0][3:0] packed_words;
           logic [7:0] wide, turned;
           logic [3:0] left, right;
           bit [3:0] two_states;
           level e = LOW;
           always_comb begin
             u.halves = '{y: a, x: 4'b0001};
             l = '{tag: i, list: '{default: u.halves}};
             l.list[1].x = 9;
             copy = l;
             down = '{0: a, 3: 4'd3, default: 0};
             up = down;
             part = up[2:3];
             grid = '{2{'{a, 1, 2}}};
             packed_words = '{0: a, default: 1};
             wide = {>>{a}};
             turned = {<<2{a, 4'b0001}};
             {<<4{left, right}} = {a, 4'd7};
             holds_union: assert (u.whole == {4'd1, a} && u.halves.x[1] && u.halves.y[0] == a[3]);
             holds_loose: assert (copy == l && copy.tag == i && copy.list[0].x == 1 && copy.list[1] == {4'd9, a});
             holds_by_position: assert (up[0] == 3 && up[3] == a && part[1] == a && down[1] == 0);
             holds_grid: assert (grid[1][0] == a && grid[i[0]][2] == 2);
             holds_packed: assert (packed_words == {8'h11, a} && packed_words[i[0] +: 2] >> 4 == 1);
             holds_streams: assert (wide == {a, 4'd0} && turned == {4'b0100, a[1:0], a[3:2]});
             holds_unpacking: assert (left == 7 && right == a);
             holds_table: assert (i == 0 || TABLE[i] == 4 + i);
             holds_inside: assert ((a inside {TABLE, [12:$], 4'b00?0}) == (a > 4 && a < 8 || a > 11 || a == 0 || a == 2));
             holds_wildcard: assert ((a ==? 4'b1x0z) == (a[3] && !a[1]));
             holds_methods: assert (e.next() == HIGH && e.next().next() == e.first() && e.num() == 2);
             holds_signs: assert (e < 0 && (s < 0) == s[3] && int'(a) >= 0);
             holds_cast: assert (!s[3] || (type(wide)'(s) | 8'd0) > 127 && (s | 8'd0) < 16);
             holds_counts: assert ($countones(a) + $countbits(a, '0) == $bits(a) && $onehot(a) == ($countones(a) == 1));
             holds_logarithm: assert (a < 2 || 2 ** $clog2(a) >= a && 2 ** $clog2(a) < 2 * a);
             holds_powers: assert (s >= 0 || 2 ** s == 0 && (-1) ** s == (s[0] ? -1 : 1));
             fails_power_of_zero: assert (s >= 0 || 0 ** s == 0);
             fails_past_the_table: assert (TABLE[i] != 0);
           end
           always @(a) if (0) two_states = a;
           always_comb holds_zero: assert (two_states == 0);
         endmodule",
    );
}

#[test]
fn calls_and_jumps_follow_the_flow_of_control() {
    assert_labels(
        "module top (input [3:0] a, input [1:0] n);
           function automatic int lowest(input [3:0] v);
             for (int i = 0; i < 4; i++) begin if (!v[i]) continue; return i; end
             return -1;
           endfunction
           function automatic int ones(input [3:0] v, input int bits = 4);
             if (bits == 0) return 0;
             return ones(v >> 1, bits - 1) + v[0];
           endfunction
           function automatic int counted();
             for (int i = 0; i < 3; i++) counted += 2;
           endfunction
           task automatic swap(inout [3:0] x, y); {x, y} = {y, x}; endtask
           task halve(input [3:0] v, output [1:0] high, low); {high, low} = v; endtask
           let twice(v) = 2 * v;
           int laps, found, k, shifts;
           logic [3:0] x, y, high, rest;
           logic [1:0] low;
           always_comb begin
             laps = 0;
             repeat (n) laps++;
             do laps += 10; while (laps < 20);
             begin : search
               found = 4;
               for (k = 0; k < 4; k++) if (a[k]) begin found = k; disable search; end
             end
             shifts = 0;
             rest = a;
             while (rest != 0) begin rest >>= 1; shifts++; end
             x = a; y = 5;
             swap(x, y);
             halve(a, high, low);
             holds_laps: assert (laps == 20 + n && counted() == 6);
             holds_search: assert (a == 0 ? lowest(a) == -1 && found == 4 : lowest(a) == found && k == found);
             holds_shifts: assert (shifts == $clog2(a + 1));
             holds_recursion: assert (ones(a) == $countones(a));
             holds_arguments: assert (x == 5 && y == a && high == a >> 2 && low == a[1:0]);
             holds_steps: assert (x++ == 5 && ++x == 7 && twice(n) == n + n);
             fails_then_acts: assert (a != 3) else x = 0;
             holds_action: assert ((x == 0) == (a == 3));
           end
         endmodule",
    );
}

#[test]
fn instances_are_joined_by_ports_interfaces_and_names() {
    assert_labels(
        "interface bus #(W = 2) (input clk);
           logic [W-1:0] data;
           modport source (output .payload(data)), sink (input data, clk);
         endinterface
         module sender (bus.source b, input [1:0] v); assign b.payload = v; endmodule
         module receiver (bus.sink b, output logic [1:0] q = 0); always @(posedge b.clk) q <= b.data; endmodule
         module flip (input i, unused = 1, output o); assign o = i ^ unused; endmodule
         module narrow (output signed [1:0] o); parameter V = 0; assign o = V; endmodule
         module watch (input [1:0] q); always_comb fails_bound: assert (q != 3); endmodule
         module top (input clk, input [1:0] a);
           bus b[2] (clk);
           sender s0 (b[0], a), s1 (b[1], ~a);
           receiver r (.b(b[1]), .q());
           wire [1:0] flipped;
           wire [3:0] extended;
           flip f[1:0] (.i(a), .o(flipped));
           narrow n (extended);
           defparam n.V = -2;
           nand (not_both, a[0], a[1]);
           wire [2:0] carry;
           assign carry = {carry[1:0] & a, 1'b1};
           always @(posedge clk) begin
             holds_name: assert ($initstate ? r.q == 0 : r.q == ~$past(b[0].data));
             holds_ports: assert (flipped == ~a && extended == 14 && not_both == (a != 3));
             holds_no_loop: assert (carry[2] == &a);
           end
         endmodule
         bind receiver watch w (.*);",
    );
}

#[test]
fn nets_resolve_their_drivers() {
    assert_labels(
        "module pad (inout [1:0] io, input drive, input [1:0] d, output [1:0] q);
           assign io = drive ? d : 'z;
           assign q = io;
         endmodule
         module buffer (input drive, d, output o); bufif1 (o, d, drive); endmodule
         module top (input x, y, input [1:0] a, b, inout pin);
           wire [1:0] line, seen;
           pad one (line, x, a, ), other (line, y, b, seen);
           tri1 pulled; wire low; wand all; wor some; supply1 high;
           buffer first (x, a[0], pulled), second (y, b[0], pulled), third (x, a[0], low);
           pulldown (low);
           assign all = x, all = y, some = x, some = y;
           assign pin = x ? a[0] : 1'bz;
           always_comb begin
             holds_one: assert (x == y || seen == (x ? a : b));
             holds_agreed: assert (!(x && y && a[0] == b[0]) || seen[0] == a[0]);
             fails_conflict: assert (!(x && y) || seen == a || seen == b);
             fails_floating: assert (x || y || seen == 0);
             holds_pulled: assert (x || !low && (y ? pulled == b[0] : pulled));
             holds_wired: assert (all == (x && y) && some == (x || y) && high);
             holds_pin: assert (!x || pin == a[0]);
             fails_pin: assert (x || pin == a[0]);
           end
         endmodule",
    );
}

#[test]
fn memories_are_loaded_and_written_by_parts() {
    let text = "module top (input clk, input [3:0] i, input [1:0] lanes);
           logic [7:0] rom[4:19], small_rom[3:0], ram[16], grid[3][5];
           bit [7:0] zeroed[16];
           initial begin
             $readmemh(\"a.hex\", rom);
             $readmemb(\"b.bin\", small_rom, 2, 1);
             zeroed[1] = 1;
             foreach (ram[k]) ram[k] = 0;
             foreach (grid[r, c]) grid[r][c] = r;
           end
           always @(posedge clk) begin
             if (lanes[0]) ram[i][3:0] <= 1;
             if (lanes[1]) ram[i][7:4] <= 2;
             grid[1][i] <= 1;
             zeroed[i] <= zeroed[i];
           end
           always_comb begin
             holds_loaded: assert (rom[4] == 'h12 && rom[5] == 3 && rom[16][7:4] == 'ha && (i != 5 || rom[i] == 3));
             fails_x_digit: assert (rom[16][3:0] == 0);
             fails_gap: assert (rom[6] == 0);
             holds_downwards: assert (small_rom[2] == 1 && small_rom[1] == 2);
             holds_lanes: assert ((ram[i] & ~8'h21) == 0);
             fails_both_lanes: assert (ram[i] != 'h21);
             holds_rows: assert (i > 4 || grid[2][i] == 2 && grid[0][i] == 0);
             holds_zeroed: assert (zeroed[i] == (i == 1));
           end
         endmodule";
    let files = [
        ("top.sv", text),
        ("a.hex", "1_2 /* 55\n */ 3 // 44\n@10 Ax"),
        ("b.bin", "01 10 11"),
    ];
    let design = read_files(&files, &Options::default()).unwrap();
    assert_verdicts(&design, text);
    assert!(design.files[1].ends_with("a.hex") && design.files[2].ends_with("b.bin"));
    let circuit = circuit(&design);
    let is_plain =
        |index| [0, circuit.latch_lit(index).var()].contains(&circuit.latches[index].reset.var());
    assert!((0..circuit.latches.len()).all(is_plain));
}

#[test]
fn a_memory_of_a_billion_words_is_one_node() {
    let design = read(
        "module top (input clk, input [29:0] i, input [31:0] d);
           logic [31:0] ram[2**30];
           initial ram[7] = 1;
           always @(posedge clk) begin ram[i] <= d; assert (ram[7] != 0); end
         endmodule",
    );
    let mut text = Vec::new();
    design.model.write_btor2(&mut text).unwrap();
    assert!(
        text.len() < 2000
            && design
                .signals
                .iter()
                .any(|it| it.name == "ram" && it.is_memory)
    );
    assert!(
        design
            .bits()
            .unwrap_err()
            .to_string()
            .contains("2^30 elements")
    );
}

#[test]
fn verilog_is_read_as_old_projects_and_yosys_write_it() {
    let text = "`timescale 1ns/1ps
         module top (clk, a, q);
           parameter LAST = 3;
           input clk; input [3:0] a; output [3:0] q;
           reg [3:0] q, held, ref;
           `include \"free.vh\"
           `FIXED [3:0] fixed;
           rand reg free;
           wire [3:0] wide = $anyseq;
           (* gclk *) reg tick;
           reg [1:0] steps = 0, also = 0;
           integer i;
           always @(posedge tick) steps <= steps + 1;
           always @($global_clock) also <= also + 1;
           always @(posedge clk) begin q <= #1 a; $display(\"%d\", a); end
           always @(a or free) held = free ? a : held;
           always @* for (i = 0; i < 4; i = i + 1) ref[i] <= a[3 - i];
           always @* begin
             restrict (a != 9);
             if (LAST < 3) assume (a[3:LAST + 1] == 0);
           end
           initial assume (a == 1);
           always @(posedge clk) begin
             holds_restricted: assert (a != 9 && steps == also && ref[0] == a[3]);
             if ($initstate) holds_start: assert (a[1:0] == 1);
             else begin
               for (i = 0; i < 4; i = i + 1) holds_each_bit: assert (q[i] == $past(a[i]));
               holds_fixed: assert ($stable(fixed) && (free || $stable(held)));
               holds_edges: assert ($rose(a) == (a[0] && !q[0]) && $fell(a) == (!a[0] && q[0]));
             end
             if (steps == 3) holds_further: assert ($past(q, 2) == $past(a, 3));
             fails_wide: assert (wide != 10);
           end
         endmodule";
    let design = read_files(
        &[("top.v", text), ("free.vh", "`define FIXED rand const reg")],
        &Options::default(),
    )
    .unwrap();
    assert_verdicts(&design, text);
    assert!(design.steps_are_cycles && design.warnings.is_empty());
}

#[test]
fn declarations_mean_what_the_standard_says() {
    let design = assert_labels(
        "typedef struct packed { logic [1:0] low, high; } pair;
         localparam HIDDEN = 1;
         interface bus; logic signed [3:0] number; logic [4:1] data; endinterface
         module other (input a); wire [3:0] r = 5; always @* holds_upwards: assert (top.ones[1]); endmodule
         module top (input clk, input [3:0] a);
           localparam HIDDEN = 2;
           localparam [3:0] ALL = '1;
           typedef logic [1:0] two;
           pair many[2];
           pair [1:0] packed_pairs;
           two [1:0] both;
           wire [3:0] ones = '1;
           wire [39:0] wide = 'h8000_0000;
           bus b ();
           other u (a[0]);
           assign many[0] = a, many[1] = ~a, packed_pairs = {a, ~a}, both = a, b.number = a, b.data = a;
           always @* begin
             holds_arrays: assert (many[0].low == a[3:2] && many[1].high == ~a[1:0] && packed_pairs[1] == a);
             holds_parameters: assert (HIDDEN == 2 && ALL == 15);
             fails_packed_range: assert (both < 4);
             holds_unsized: assert (wide == 40'h8000_0000);
             holds_interface: assert ((b.number < 0) == a[3] && b.data[1] == a[0]);
             fails_downwards: assert (u.r != 5);
           end
         endmodule",
    );
    assert_eq!(design.warnings, [""; 0]);
}
