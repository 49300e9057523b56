//! SystemVerilog designs, through the real Yosys.

mod misreadings;
mod refusals;
mod semantics;

use std::env;

use serde_json::Value;
use vouch_circuits::{Circuit, Lit, Section};
use vouch_test_kit::{Sandbox, run};

#[test]
#[ignore = "needs a newer Yosys; tests/run runs it"]
fn the_other_tests_of_designs_pass_on_a_newer_yosys() {
    let yosys = env::var("VOUCH_TEST_NEW_YOSYS").expect("VOUCH_TEST_NEW_YOSYS");
    let tests = env::current_exe().unwrap();
    let ran = run(&format!("YOSYS='{yosys}' '{}' rtl::", tests.display()));
    ran.exits(0)
        .says("refusals::what_cannot_be_modelled_is_refused ... ok");
}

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

/// Each label starts with the verdict that it should get.
fn assert_verdicts_match_labels(design: &str) {
    let count = design.matches(" fails_").count() + design.matches(" holds_").count();
    let report = report(design);
    let rows = listed(&report, &["verdict", "name"]);
    assert_eq!(rows.len(), count, "{report:#}");
    for row in rows {
        assert!(
            row.starts_with("safe holds_") || row.starts_with("unsafe fails_"),
            "{row}"
        );
    }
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
    assert_warns(
        &report,
        "top.sv:20: this `assert` is in a branch that is never taken",
    );
    assert_eq!(
        report["warnings"].as_array().unwrap().len(),
        2,
        "{report:#}"
    );
}

#[test]
fn a_statement_that_is_translated_off_gets_a_warning() {
    let design = "module top (input a);
          // synthesis translate_off
          always @* skipped: assert (a);
          /* synopsys translate_on */
          always @* if (0) assert (a);
        `ifndef SYNTHESIS
          always @* kept: assert (a);
        `endif
        endmodule";
    let report = report(design);
    assert_eq!(listed(&report, &["name", "verdict"]), ["kept unsafe"]);
    assert_warns(&report, "top.sv:3: this `assert` follows `translate_off`");
    assert_warns(&report, "top.sv:5: this `assert` is in a branch");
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
fn a_design_with_no_assertion_has_no_property_and_gets_a_warning() {
    let report = report("module top (input a, output b); assign b = a; endmodule");
    assert_eq!(listed(&report, &["id"]), [""; 0]);
    assert_warns(&report, "no assertion");
}

#[test]
fn conflicting_assumptions_and_undriven_wires_are_named() {
    let design = "module top (input a, b);
          wire floating;
          always @* begin
            high: assume (a);
            innocent: assume (b);
            low: assume (!a);
            assert (floating);
          end
        endmodule";
    let report = report(design);
    assert_warns(&report, "top.sv:4: c0 (high), top.sv:6: c2 (low)");
    assert_warns(&report, "nothing drives floating");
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
        [
            "./-é \"[1]\"; x.sv:3 safe",
            "my \"headers\";/rule.svh:1 safe"
        ]
    );
    let check = |flag: &str| run(&format!("vouch check examples/fifo.sv {flag}"));
    check("--top 'fifo; !true'").refuses("expected a name");
    check("--top fifo --parameter 'DEPTH=2; help'").refuses("expected NAME=NUMBER");
    check("-D 'A=1\nmodule'").refuses("one line");
}
