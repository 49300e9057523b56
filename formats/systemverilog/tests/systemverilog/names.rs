//! The names, places and order of properties and signals, and the flags.

use vouch_circuits::{Lit, Section};
use vouch_systemverilog::Options;
use vouch_test_kit::Sandbox;

use crate::{circuit, failing, read};

#[test]
fn every_copy_of_a_statement_has_its_own_name() {
    let design = read(
        "module leaf (input clk, value);
          always @(posedge clk) begin
            assert (value ||
                    value);
            named:
              assert (value);
          end
        endmodule
        module pair (input clk); leaf good (clk, 1'b1), bad (clk, 1'b0); endmodule
        `define CHECK(e) assume (e);
        module top (input clk, a);
          pair inner (clk);
          for (genvar i = 0; i < 2; i++) begin : copy
            always @* assert (i != 1 || a);
            labelled: cover property (a);
          end
          always @* begin
            twin: assert (1); obvious: assert (1);
            if (0) assert (a);
            `CHECK(1)
            if (a && 0) for (int i = 0; i < 3; i++) if (i > 0) never: cover (a);
          end
        endmodule",
    );
    let line = |source: &str| source.rsplit(':').next().unwrap().to_owned();
    let rows = design
        .properties
        .iter()
        .map(|it| format!("{} {}", it.name, line(&it.source)));
    assert_eq!(
        Vec::from_iter(rows),
        [
            "inner.bad.assert@top.sv:3 3",
            "inner.good.assert@top.sv:3 3",
            "inner.bad.named 6",
            "inner.good.named 6",
            "assert@top.sv:14#1 14",
            "assert@top.sv:14#2 14",
            "copy[0].labelled 15",
            "copy[1].labelled 15",
            "twin 18",
            "obvious 18",
            "assume@top.sv:20 20",
            "never#1 21",
            "never#2 21",
        ]
    );
    assert_eq!(
        failing(&design)[..3],
        [
            "inner.bad.assert@top.sv:3",
            "inner.bad.named",
            "assert@top.sv:14#2"
        ]
    );
    assert_eq!(design.warnings, [""; 0]);
}

#[test]
fn the_circuit_has_the_names_and_resets_of_the_design() {
    let design = read(
        "module top (input clk, input [2:1] d, output [0:1] alias_of_r);
           logic [1:0] r = 2'b10;
           logic loose, unread, ram[1:2];
           wire floating;
           always @(negedge clk) begin r <= d; loose <= d[1]; unread <= 1; ram[d] <= 1; end
           assign alias_of_r = r;
           always @(negedge clk) cover (loose && floating && $past(ram[2]));
         endmodule",
    );
    let circuit = circuit(&design);
    assert_eq!(
        Vec::from_iter(circuit.symbols.values().map(String::as_str)).join(" "),
        "clk d[1] d[2] floating $wraps loose r[0] r[1] ram[2] $past@7 alias_of_r[1] alias_of_r[0] cover@top.sv:7"
    );
    let resets = Vec::from_iter(circuit.latches[..3].iter().map(|latch| latch.reset));
    assert_eq!(resets, [circuit.latch_lit(0), Lit::FALSE, Lit::TRUE]);
    let source = format!("vouch-source b0 {}:7", design.files[0].display());
    assert_eq!(
        circuit.comments,
        ["vouch-clock i0 negedge", &source, "vouch-cover b0"]
    );
    assert_eq!(
        design.warnings,
        ["nothing drives floating, so it takes any value in each step"]
    );
    assert!(design.signals.iter().any(|signal| signal.name == "unread"));
}

#[test]
fn a_design_with_no_property_has_no_outputs() {
    let design = read("\u{feff}module top (input a, output b);\rassign b = a; // \rendmodule");
    assert_eq!(circuit(&design).name(Section::Output, 0), None);
}

#[test]
fn flags_and_lists_reach_the_sources_as_text() {
    let top = "module top #(parameter N = 1, parameter string MODE = \"slow\") ();
               `include \"rule.svh\"
               always @* assert (N == 5 && MODE == \"a b\" && p::K == `LISTED && `FROM_FIRST);
               always @* case (MODE) \"b\", \"\": assert (0); \"a b\": ; default: assert (0); endcase
               endmodule module spare; endmodule";
    let sandbox = Sandbox::with(&[
        ("-é \"[1]\"; x.sv", top),
        (
            "my \"headers\";/rule.svh",
            "always @* included: assert (`TEXT == \"a; b\");\r\n",
        ),
        (
            "lists/inner.f",
            "// A comment.\n+define+LISTED=3+OTHER p.sv # Another.\n",
        ),
        (
            "lists/p.sv",
            "`define FROM_FIRST 1\npackage p; localparam K = 3; endpackage",
        ),
    ]);
    sandbox.write(
        "outer.f",
        format!("-F {}", sandbox.path("lists/inner.f").display()),
    );
    let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
    let options = Options {
        top: Some("top".into()),
        defines: vec![pair("TEXT", "\"a; b\"")],
        includes: vec![sandbox.path("my \"headers\";")],
        parameters: vec![pair("N", "4'b101"), pair("MODE", "\"a b\"")],
        file_lists: vec![sandbox.path("outer.f")],
        ..Options::default()
    };
    let files = [
        "lists/p.sv",
        "-é \"[1]\"; x.sv",
        "my \"headers\";/rule.svh",
        "outer.f",
        "lists/inner.f",
    ];
    let files = files.map(|name| sandbox.path(name));
    let design = vouch_systemverilog::read(&files[1..2], &options, |_| false).unwrap();
    assert_eq!((design.properties.len(), failing(&design).len()), (2, 0));
    assert_eq!(
        design.properties[1].source,
        format!("{}:1", files[2].display())
    );
    assert_eq!(design.files, files);
}
