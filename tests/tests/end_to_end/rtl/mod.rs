//! SystemVerilog designs, from the command line. What the language means is tested with its front end.

mod assertions;
mod errors;
mod passes;

use serde_json::Value;
use vouch_circuits::{Circuit, Lit, Section};
use vouch_test_kit::{Sandbox, run};

fn with_design(design: &str) -> Sandbox {
    Sandbox::with(&[("top.sv", design)])
}

/// The JSON report, with every verdict certified.
fn report(design: &str) -> Value {
    let checked = with_design(design).run("vouch check top.sv --certify --json");
    checked.json()
}

/// Some fields of each property, joined by spaces.
fn listed(report: &Value, fields: &[&str]) -> Vec<String> {
    let row = |property: &Value| {
        let text = |&field: &&str| {
            property[field]
                .as_str()
                .map_or_else(|| property[field].to_string(), str::to_owned)
        };
        fields.iter().map(text).collect::<Vec<_>>().join(" ")
    };
    report["properties"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

#[track_caller]
fn assert_warns(report: &Value, text: &str) {
    let warnings = report["warnings"].to_string();
    assert!(warnings.contains(text), "no {text:?} in {warnings}");
}

#[test]
fn each_example_goes_from_source_to_certified_verdicts_and_waveforms() {
    let examples: [(&str, &[&str]); 3] = [
        ("fifo", &["data_in_order"]),
        (
            "arbiter",
            &[
                "client[1].rules.served",
                "client[2].rules.served",
                "client[3].rules.served",
                "client[0].rules.served",
            ],
        ),
        ("pipeline", &["right_value"]),
    ];
    for (top, faults) in examples {
        for (suffix, faults) in [("", &[][..]), ("_broken", faults)] {
            let sandbox = Sandbox::new();
            let file = format!("examples/{top}{suffix}.sv");
            let checked = sandbox.run(&format!(
                "vouch check {file} --top {top} --certify -o out --json"
            ));
            assert_eq!(
                checked.code,
                Some(i32::from(!faults.is_empty())),
                "{checked:#?}"
            );
            let report = checked.json();
            assert_eq!(report["warnings"].to_string(), "[]");
            let source = sandbox.text(&file);
            for property in report["properties"].as_array().unwrap() {
                assert_explained(&sandbox, property, faults, &source);
            }
            sandbox.expect(0, "vouch-certify --manifest out/manifest.json");
        }
    }
}

/// The verdict is right, the line holds the label, and a trace comes with its waveform.
fn assert_explained(sandbox: &Sandbox, property: &Value, faults: &[&str], source: &str) {
    let [id, name, kind, place] =
        ["id", "name", "kind", "source"].map(|field| property[field].as_str().unwrap());
    let verdict = match kind {
        "cover" => "reached",
        _ if faults.contains(&name) => "unsafe",
        _ => "safe",
    };
    assert_eq!(property["verdict"], verdict, "{property:#}");
    let line: usize = place.rsplit(':').next().unwrap().parse().unwrap();
    let label = name.rsplit('.').next().unwrap();
    assert!(
        source
            .lines()
            .nth(line - 1)
            .unwrap()
            .contains(&format!("{label}:")),
        "{property:#}"
    );
    if verdict != "safe" {
        let waveform = sandbox.text(&format!("out/{id}.vcd"));
        assert!(waveform.contains(&format!(" {id}_")) && waveform.contains(" clk $end"));
    }
    if verdict == "unsafe" {
        let testbench = sandbox.text(property["testbench"].as_str().unwrap());
        assert!(testbench.contains(name), "{testbench}");
    }
}

#[test]
fn every_copy_of_a_statement_has_its_own_name_line_and_verdict() {
    let design = "module leaf (input clk, value);
          always @(posedge clk) begin
            // Neither this assert, nor the blank line.

            assert (value ||
                    value);
            named: assert (value);
          end
        endmodule
        module pair (input clk);
          leaf good (clk, 1'b1), bad (clk, 1'b0);
        endmodule
        module top (input clk, a);
          pair inner (clk);
          for (genvar i = 0; i < 3; i++) begin : copy
            always @* assert (i != 1 || a);
          end
          always @* begin
            obvious: assert (1); twin: assert (1);
            if (0) assert (a);
            never: cover (a && !a);
          end
        endmodule";
    let report = report(design);
    assert_eq!(
        listed(&report, &["name", "source", "verdict", "depth"]),
        [
            "inner.bad.assert@top.sv:5 top.sv:5 unsafe 0",
            "inner.good.assert@top.sv:5 top.sv:5 safe null",
            "inner.bad.named top.sv:7 unsafe 0",
            "inner.good.named top.sv:7 safe null",
            "assert@top.sv:16#1 top.sv:16 safe null",
            "assert@top.sv:16#2 top.sv:16 unsafe 0",
            "assert@top.sv:16#3 top.sv:16 safe null",
            "obvious top.sv:19 safe null",
            "twin top.sv:19 safe null",
            "never top.sv:21 unreachable null",
        ]
    );
}

#[test]
fn the_circuit_has_the_names_and_resets_of_the_design() {
    let sandbox = with_design(
        "module top (input clk, input [2:1] d, output [0:1] alias_of_r);
           logic [1:0] r = 2'b10;
           logic loose;
           always @(posedge clk) begin r <= d; loose <= d[1]; end
           assign alias_of_r = r;
           always @* cover (loose);
         endmodule",
    );
    let converted = sandbox.run("vouch convert top.sv");
    let circuit = Circuit::parse(converted.stdout.as_bytes()).unwrap();
    let symbols: Vec<&str> = circuit.symbols.values().map(String::as_str).collect();
    assert_eq!(
        symbols.join(" "),
        "clk d[1] d[2] loose r[0] r[1] alias_of_r[1] alias_of_r[0] cover@top.sv:6"
    );
    let resets: Vec<Lit> = circuit.latches.iter().map(|latch| latch.reset).collect();
    assert_eq!(resets, [circuit.latch_lit(0), Lit::FALSE, Lit::TRUE]);
    assert_eq!(circuit.name(Section::Bad, 0), Some("cover@top.sv:6"));
    assert_eq!(
        circuit.comments,
        [
            "vouch-clock i0 posedge",
            "vouch-source b0 top.sv:6",
            "vouch-cover b0"
        ]
    );
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_commands_in_a_testbench_show_the_failure() {
    let sandbox = with_design(
        "module top (input clk, input [3:0] step);
           logic [3:0] count = 0;
           always @(posedge clk) begin count <= count + step; small_enough: assert (count != 9); end
         endmodule",
    );
    (sandbox.run("vouch check top.sv -o out")).says("testbench written to out/b0.tb.sv\n");
    let testbench = sandbox.text("out/b0.tb.sv");
    let commands = testbench
        .lines()
        .filter_map(|line| line.strip_prefix("//   $ "));
    let script = Vec::from_iter(commands.take(2)).join(" && ");
    sandbox.run(&script).says("ERROR: top.sv:3");
}

#[test]
fn a_file_list_and_a_string_parameter_reach_the_design() {
    let sandbox = Sandbox::with(&[
        (
            "rtl/leaf.sv",
            "module leaf; always @* assert (`WIDTH == 4); endmodule",
        ),
        (
            "rtl/top.sv",
            "module top #(parameter MODE = \"slow\"); leaf l (); always @* assert (MODE == \"fast\"); endmodule",
        ),
        (
            "files.f",
            "// The sources\r\n+define+WIDTH=4\r\nrtl/leaf.sv\r\n\r\nrtl/top.sv",
        ),
    ]);
    let check = |flags: &str| sandbox.run(&format!("vouch check -f files.f --top top {flags}"));
    check("").answers("UNSAFE");
    check("--parameter 'MODE=\"fast\"'").answers("SAFE");
    check("--invariant rtl/leaf.sv").refuses("refusing to overwrite an input");
}

#[test]
fn a_memory_of_a_billion_words_is_too_large_only_for_a_circuit() {
    let sandbox = with_design(
        "module top (input clk, input [29:0] i, input [31:0] d, output [31:0] q);
           logic [31:0] ram[2**30];
           always @(posedge clk) begin ram[i] <= d; assert (`RULE); end
           assign q = ram[i];
         endmodule",
    );
    sandbox
        .run("vouch check top.sv -DRULE=d==d")
        .answers("SAFE");
    (sandbox.run("vouch check top.sv -DRULE=q==0 --certify")).answers("UNSAFE");
    sandbox
        .run("vouch check top.sv -DRULE=q==0 --bit-level")
        .refuses("2^30 elements");
    sandbox.expect(0, "vouch convert top.sv -DRULE=q==0 top.btor2");
    let words = sandbox.text("top.btor2");
    assert!(
        words.contains("sort array") && words.len() < 2000,
        "{words}"
    );
}

#[test]
fn a_converted_design_keeps_its_verdicts_and_says_what_it_lacks() {
    let sandbox = with_design(
        "module top (input clk, a);
           logic q = 0;
           always @(posedge clk) begin q <= a; assert (!q); end
           later: assert property (@(posedge clk) a |=> !$isunknown(q));
         endmodule",
    );
    for file in ["top.aig", "top.btor2"] {
        let ran = sandbox.run(&format!(
            "vouch convert top.sv {file} && vouch check {file}"
        ));
        ran.answers("UNSAFE")
            .says("in step 1")
            .warns("top.sv:4: later is left out");
    }
}

#[test]
fn names_and_definitions_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.run("mkdir 'my \"headers\";'");
    sandbox.write(
        "my \"headers\";/rule.svh",
        "always @* included: assert (`TEXT == \"a; b\");\r\n",
    );
    sandbox.write("-é \"1\"; x.sv", "the pattern below would match this file");
    sandbox.write(
        "-é \"[1]\"; x.sv",
        "module top #(parameter N = 1) (); // é\r\n`include \"rule.svh\"\r\nalways @* assert (N == 5);\r\nendmodule",
    );
    let flags = "--top top --parameter N=5 -D 'TEXT=\"a; b\"' -I 'my \"headers\";' --json";
    let checked = sandbox.run(&format!("vouch check {flags} -- '-é \"[1]\"; x.sv'"));
    assert_eq!(
        listed(&checked.json(), &["source", "verdict"]),
        ["-é \"[1]\"; x.sv:3 safe", "my \"headers\";/rule.svh:1 safe"]
    );
    let check = |flag: &str| run(&format!("vouch check examples/fifo.sv {flag}"));
    check("--top 'fifo; !true'").refuses("fifo; !true");
    check("--top fifo --parameter 'DEPTH=2; help'").refuses("DEPTH=2; help");
    check("-D 'A=1\nmodule'").refuses("one line");
}
