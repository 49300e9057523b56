//! `vouch equiv`.

use vouch_test_kit::{Run, Sandbox, rngs, run};

const RING: &str = "examples/equiv/binary.sv examples/equiv/one_hot";

fn equiv(old: &str, new: &str) -> Run {
    let [old, new] = [old, new].map(|text| format!("module m {text}\nendmodule\n"));
    Sandbox::with(&[("old.sv", &old), ("new.sv", &new)]).run("vouch equiv old.sv new.sv -j 1")
}

#[test]
fn two_encodings_are_equivalent_after_their_reset() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&format!("vouch equiv {RING}.sv --reset rst -o out"));
    ran.answers("SAFE")
        .says("assuming that rst holds")
        .says("certified");
    sandbox.expect(0, "vouch-certify --manifest out/manifest.json");
    run(&format!("vouch equiv {RING}.sv"))
        .answers("UNSAFE")
        .says("which is left open");
}

#[test]
fn a_difference_comes_with_its_values_and_a_waveform() {
    let sandbox = Sandbox::new();
    let command = format!("vouch equiv {RING}_broken.sv --reset rst -o out");
    let report = sandbox.expect(1, &format!("{command} --json")).json();
    let expected = r#"[{"kind":"output","name":"token","new":"4'h0","old":"4'h1","step":5}]"#;
    assert_eq!(
        report["differences"],
        expected.parse::<serde_json::Value>().unwrap()
    );
    let waveform = sandbox.text(report["waveform"].as_str().unwrap());
    assert!(
        ["module old", "module new", "token [3:0]"]
            .iter()
            .all(|it| waveform.contains(it))
    );
    sandbox.expect(0, "vouch-certify --manifest out/manifest.json");
    sandbox
        .run(&format!("{command} --bound 4"))
        .answers("BOUNDED");
    sandbox.expect(0, "vouch-certify --manifest out/manifest.json");
    sandbox
        .run(&format!("{command} --bound 5"))
        .answers("UNSAFE");
    sandbox
        .run(&format!("{command} --bound 0"))
        .refuses("within the reset");
}

#[test]
fn ports_are_matched_by_name_and_connect_from_left_to_right() {
    let old = "(input [1:0] a, input b, output [1:0] y); assign y = b ? a : {a[1], 1'b0};";
    let new = |high| {
        format!("(output [0:1] y, input b, input [0:1] a); assign y = b ? a : {{a[{high}], 1'b0}};")
    };
    equiv(old, &new(0)).answers("SAFE");
    equiv(old, &new(1)).answers("UNSAFE");
    equiv(old, "(input [1:0] a, input c, output [1:0] y);").refuses("new.sv has no input b");
    equiv(old, "(input [1:0] a, input b, output [1:0] y, z);").refuses("old.sv has no output z");
    equiv(old, "(input [1:0] a, input b, output [2:0] y);")
        .refuses("y has 2 bits in old.sv, and 3");
    equiv("(input a);", "(input a);").refuses("no outputs to compare");
}

#[test]
fn clocks_are_compared_too() {
    let on = |event| format!("(input c, k, d, output logic q = 0); always @({event}) q <= d;");
    equiv(&on("posedge c"), &on("posedge c")).answers("SAFE");
    equiv(&on("posedge c"), &on("negedge c")).answers("UNSAFE");
    equiv(&on("posedge c"), &on("posedge k")).answers("UNSAFE");
    let latches = "(input c, k, d, output logic q = 0); logic m = 0, primed = 0;
        always_latch if (!c) {primed, m} = {1'b1, d};
        always_latch if (c && primed) q = m;";
    equiv(&on("posedge c"), latches).answers("SAFE");
}

#[test]
fn what_both_leave_open_is_alike_and_stated() {
    let ram = "(input clk, we, input [2:0] at, input [3:0] d, output [3:0] q);
        logic [3:0] ram[8];
        always @(posedge clk) if (we) ram[at] <= d;
        assign q = ram[at];";
    equiv(ram, ram)
        .answers("SAFE")
        .says("is the same in both: ram");
    equiv(ram, &ram.replace("ram", "store"))
        .answers("UNSAFE")
        .says("which is left open");
    equiv(ram, &ram.replace("if (we)", "")).answers("UNSAFE");
}

#[test]
fn only_the_old_one_may_assume() {
    let plain = "(input a, b, output y); assign y = a;";
    let assuming = "(input a, b, output y); assign y = b; always @* same: assume (a == b);";
    equiv(assuming, plain)
        .answers("SAFE")
        .says("assuming what old.sv assumes: same");
    equiv(plain, assuming)
        .answers("UNSAFE")
        .says("new.sv assumes same");
    equiv(&assuming.replace("a == b", "0"), plain)
        .answers("UNKNOWN")
        .says("no initial state");
}

#[test]
fn designs_and_circuits_of_each_format_compare() {
    let btor2 = "1 sort bitvec 1\n2 sort bitvec 2\n3 input 2 a\n4 redand 1 3\n5 output 4 y\n";
    let sandbox = Sandbox::with(&[
        ("and.btor2", btor2),
        ("or.btor2", &btor2.replace("redand", "redor")),
        (
            "and.aag",
            "aag 3 2 0 1 1\n2\n4\n6\n6 2 4\ni0 a[1]\ni1 a[0]\no0 y\n",
        ),
        (
            "and.sv",
            "module m (input [1:0] a, output y); assign y = &a; endmodule",
        ),
        ("and.f", "and.sv"),
    ]);
    for new in ["and.aag", "and.sv", "and.f"] {
        sandbox
            .run(&format!("vouch equiv and.btor2 {new}"))
            .answers("SAFE");
        sandbox
            .run(&format!("vouch equiv {new} or.btor2"))
            .answers("UNSAFE");
    }
    sandbox
        .run("vouch equiv and.aag and.btor2 --reset a")
        .refuses("are for designs");
    sandbox
        .run("vouch equiv and.sv and.sv --cut y")
        .refuses("not for `vouch equiv`");
}

/// The next state of each of two latches and the output, as tables over an input and the latches.
type Machine = [u8; 3];

/// With no names, so that ports match by their positions.
fn aiger(machine: Machine) -> String {
    let mut gates = Vec::new();
    let mut and = |a: usize, b: usize| {
        gates.push(format!("{} {a} {b}\n", 8 + 2 * gates.len()));
        6 + 2 * gates.len()
    };
    let [low, high, output] = machine.map(|table| {
        (0..8)
            .filter(|row| table >> row & 1 == 1)
            .fold(0, |any, row| {
                let [a, b, c] = [0, 1, 2].map(|bit| 3 + 2 * bit - (row >> bit & 1));
                let pair = and(a, b);
                let all = and(pair, c);
                and(any ^ 1, all ^ 1) ^ 1
            })
    });
    let count = gates.len();
    format!(
        "aag {} 1 2 1 {count}\n2\n4 {low}\n6 {high}\n{output}\n{}",
        3 + count,
        gates.concat()
    )
}

fn are_equivalent(machines: [Machine; 2]) -> bool {
    let (mut seen, mut pending) = (vec![[0, 0]], vec![[0, 0]]);
    while let Some(states) = pending.pop() {
        for input in 0..2 {
            let value =
                |side: usize, table: usize| machines[side][table] >> (2 * states[side] + input) & 1;
            if value(0, 2) != value(1, 2) {
                return false;
            }
            let next = [0, 1].map(|side| value(side, 0) + 2 * value(side, 1));
            if !seen.contains(&next) {
                seen.push(next);
                pending.push(next);
            }
        }
    }
    true
}

#[test]
fn random_machines_agree_with_a_search_of_their_states() {
    for mut random in rngs(30) {
        let old = [(); 3].map(|()| random.u8(..) & random.u8(..));
        let mut new = old;
        new[random.usize(..3)] ^= 1 << random.u8(..8);
        let sandbox = Sandbox::with(&[("old.aag", &aiger(old)), ("new.aag", &aiger(new))]);
        let answer = if are_equivalent([old, new]) {
            "SAFE"
        } else {
            "UNSAFE"
        };
        sandbox
            .run("vouch equiv old.aag new.aag -j 1")
            .answers(answer);
    }
}
