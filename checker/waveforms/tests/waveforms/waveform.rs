//! What a design's waveform shows.

use std::collections::BTreeMap;

use vouch_circuits::PropertyId;
use vouch_evidence::circuits::Trace;
use vouch_waveforms::dump::{Declaration, Variables};
use vouch_waveforms::write_waveform;

use crate::Case;

/// By path and range, each variable's changes, such as `0:01 10:11`.
fn changes(dump: &[u8]) -> BTreeMap<String, String> {
    let (mut scopes, mut names, mut time) = (Vec::new(), BTreeMap::new(), "");
    let mut changes = BTreeMap::<String, Vec<String>>::new();
    for line in str::from_utf8(dump).unwrap().lines() {
        let (digits, code) = match Vec::from_iter(line.split(' '))[..] {
            ["$scope", _, name, "$end"] => {
                scopes.push(name);
                continue;
            }
            ["$upscope", "$end"] => {
                scopes.pop();
                continue;
            }
            ["$var", _, _, code, ref name @ .., "$end"] => {
                let name = format!("{}/{}", scopes.join("/"), name.join(" "));
                changes.insert(name.clone(), Vec::new());
                names.insert(code, name);
                continue;
            }
            [.., "$end"] => continue,
            [word] if word.starts_with('#') => {
                time = &word[1..];
                continue;
            }
            [word] => word.split_at(1),
            [digits, code] => (&digits[1..], code),
            _ => panic!("{line}"),
        };
        let own = changes.get_mut(&names[code]).unwrap();
        own.push(format!("{time}:{digits}"));
    }
    let joined = changes.into_iter().map(|(name, all)| (name, all.join(" ")));
    joined.collect()
}

fn waveform(case: &Case, trace: &Trace) -> BTreeMap<String, String> {
    let mut dump = Vec::new();
    write_waveform(&case.design, &case.bits, trace, &mut dump).unwrap();
    changes(&dump)
}

/// Each line of `expected` is a variable and its changes. There are no others.
#[track_caller]
fn assert_shows(waveform: &BTreeMap<String, String>, expected: &str) {
    let found = waveform.iter().map(|(name, all)| format!("{name} {all}"));
    let expected = expected.lines().map(str::trim);
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs pyslang"]
fn every_signal_of_every_level_has_its_range_and_the_clock_ticks_in_each() {
    let case = Case::new(
        "module counter (input tick, output logic [0:1] value = 0);
           logic [4:3] unread = 2;
           always @(negedge tick) begin value <= value + 1; unread <= ~unread; end
         endmodule
         module top (input clk, ignored);
           wire [1:0] count;
           wire [1:0] pair[1:0];
           assign pair = '{count, 2'd3};
           for (genvar i = 0; i < 1; i++) begin : lane counter \\a.b (clk, count); end
           always @(negedge clk) begin small_: assert (count != 1); one: cover (count == 0); end
         endmodule",
    );
    assert_shows(
        &waveform(&case, &case.blank_trace(PropertyId::Bad(0), 2)),
        "bad/b0_small_ 0:0 10:1
         cover/b1_one 0:1 10:0
         design/clk 0:0 5:1 10:0 15:1
         design/count [1:0] 0:00 10:01
         design/ignored 0:0
         design/lane[0]/a.b/tick 0:0 5:1 10:0 15:1
         design/lane[0]/a.b/unread [4:3] 0:10 10:01
         design/lane[0]/a.b/value [0:1] 0:00 10:01
         design/pair[0] [1:0] 0:11
         design/pair[1] [1:0] 0:00 10:01",
    );
}

#[test]
#[ignore = "needs pyslang"]
fn a_memory_of_a_billion_words_shows_those_that_are_touched() {
    let case = Case::new(
        "module top (input clk);
           bit [1:0] large_[2**30], grid[5:3][1:4], count, seen;
           always @(posedge clk) begin
             count <= count + 1;
             if (count != 1) large_[1_000_000_000 + count] <= 3;
             seen <= large_[7];
             grid[4][count + 1] <= count;
             assert (count != 2);
           end
         endmodule",
    );
    let mut waveform = waveform(&case, &case.blank_trace(PropertyId::Bad(0), 3));
    waveform.retain(|name, _| name.contains("large") || name.contains("grid"));
    assert_shows(
        &waveform,
        "design/grid[4][1] [1:0] 0:00
         design/grid[4][2] [1:0] 0:00 20:01
         design/grid[4][3] [1:0] 0:00
         design/large_[1000000000] [1:0] 0:00 10:11
         design/large_[1000000002] [1:0] 0:00
         design/large_[7] [1:0] 0:00",
    );
}

#[test]
#[ignore = "needs pyslang"]
fn each_of_two_clocks_has_the_edges_of_the_trace() {
    let case = Case::new(
        "module top (input a, b);
           logic of_a = 0, of_b = 0;
           always @(posedge a) of_a <= 1;
           always @(negedge b) of_b <= 1;
           always_comb both: assert (!(of_a && of_b));
         endmodule",
    );
    assert_shows(
        &waveform(&case, &case.trace("both")),
        "bad/b0_both 0:0 10:1
         design/a 0:0 10:1
         design/b 0:1 10:0
         design/of_a 0:0 10:1
         design/of_b 0:0 10:1",
    );
}

#[test]
#[ignore = "needs pyslang"]
fn a_lasso_closes_though_a_signal_that_no_property_reads_counts_on() {
    let case = Case::new(
        "module top (input clk, done);
           logic started = 0;
           int age = 0;
           always @(posedge clk) begin started <= 1; age <= age + 1; end
           ends: assert property (@(posedge clk) s_eventually done && started);
         endmodule",
    );
    let mut trace = case.blank_trace(PropertyId::Justice(0), 2);
    // The last input picks the request that is never served.
    *trace.inputs[0].last_mut().unwrap() = Some(true);
    let waveform = waveform(&case, &trace);
    assert_eq!(waveform["lasso/in_loop"], "0:0 10:1");
    assert_eq!(waveform["justice/j0_ends"], "0:0 10:1");
    assert_eq!(waveform["attempt/j0_ends"], "0:1");

    trace.inputs[1].pop();
    let error = write_waveform(&case.design, &case.bits, &trace, &mut Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "the trace is not one of this design");
}

#[test]
#[ignore = "needs pyslang"]
fn the_past_and_the_values_of_x_are_shown_too() {
    let case = Case::new(
        "module top (input clk, input [1:0] a$b);
           wire [1:0] unknown = 'x;
           always @(posedge clk) p: assert ({$past(a$b), a$b, unknown} != 6'b10_11_11);
         endmodule",
    );
    assert_shows(
        &waveform(&case, &case.trace("p")),
        "bad/b0_p 0:1
         design/_$past@3 [1:0] 0:10
         design/_$x [1:0] 0:11
         design/a$b [1:0] 0:11
         design/clk 0:1 5:0
         design/unknown [1:0] 0:11",
    );
}

#[test]
fn names_stay_names_and_stay_apart() {
    let mut variables = Variables::default();
    for name in ["a b", "a\nb", "$end", "$var.", "\\x.y [2].z"] {
        variables.add_signal(name, Declaration::default(), ());
    }
    let mut dump = Vec::new();
    variables.start(None, &mut dump).unwrap().finish(0).unwrap();
    let expected = ["_$var/_", "_end", "a_b", "a_b_1", "x.y[2]/z"];
    assert_eq!(
        Vec::from_iter(changes(&dump).into_keys()),
        expected.map(|name| format!("design/{name}"))
    );
}
