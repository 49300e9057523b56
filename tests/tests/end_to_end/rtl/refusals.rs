//! Designs and set-ups that get an error.

use vouch_test_kit::{Run, run};

use super::with_design;

#[test]
fn what_cannot_be_modelled_is_refused() {
    let cases = [
        (
            "always @(posedge clk) p <= a;\nalways @(posedge a) q <= p;",
            "only one clock edge",
        ),
        (
            "always @(posedge clk) p <= a;\nalways @(negedge clk) q <= p;",
            "negedge clk at top.sv:3",
        ),
        (
            "always @(posedge clk) q <= a;\nalways @(posedge a) assert (q);",
            "posedge a at top.sv:3",
        ),
        (
            "wire gated = clk & a; always @(posedge gated) q <= a;",
            "the clock at top.sv:2 is not an input",
        ),
        (
            "always @(posedge clk) q <= clk;",
            "the clock clk is also used as data",
        ),
        (
            "assign q = 0; assign q = 1;",
            "top.q has more than one driver",
        ),
        (
            "assign q = a ^ p; assign p = q & clk; always @* assert (p);",
            "a combinational loop",
        ),
        (
            "assert property (@(posedge clk) a |=> q);",
            "top.sv:2: Yosys: syntax error",
        ),
        (
            "endmodule\nbind top other watcher (a);\nmodule other (input a);",
            "top.sv:3: Yosys ignores `bind`",
        ),
        (
            "other u (a);\nalways @* assert (u.r != 5);\nendmodule\n\
             module other (input a); wire [3:0] r = 5;",
            "top.sv:3: Yosys cannot resolve `u.r`",
        ),
        (
            "wire [3:0] r = 5; other u (a);\nendmodule\n\
             module other (input a); always @* assume (top.r[1]);",
            "top.sv:4: Yosys cannot resolve `top.r`",
        ),
    ];
    for (body, cause) in cases {
        let sandbox = with_design(&format!(
            "module top (input clk, a, output logic p, q);\n{body}\nendmodule"
        ));
        (sandbox.run("vouch check top.sv --top top")).refuses(cause);
        assert_eq!(sandbox.files(), ["top.sv"]);
    }
}

#[test]
fn unusable_sources_are_explained() {
    let check = |design: &str| -> Run { with_design(design).run("vouch check top.sv") };
    check("\u{feff}module top; endmodule").refuses("top.sv:1: Yosys cannot read a byte order mark");
    check("module one; endmodule module two; endmodule")
        .refuses("one or two; choose one with --top");
    check("").refuses("no module");
    check("// top\rmodule top; endmodule\r").refuses("lone carriage return");
    let converted = with_design("module top (output a); endmodule").run("vouch convert top.sv");
    converted.warns("its outputs are left out");
    run("cp examples/fifo.sv 'a\".sv' && vouch check 'a\".sv'").refuses("unpaired double quote");
    run("vouch check examples/programs/stack.c -DX=1").refuses("for C, define macros in a file");
    run("vouch check examples/fifo.sv --top nothing").refuses("nothing");
    run("vouch check examples/fifo.sv absent.sv").refuses("absent.sv: cannot read");
}

#[test]
fn a_missing_yosys_gets_advice() {
    run("vouch=$(command -v vouch); YOSYS= PATH= $vouch check examples/fifo.sv")
        .refuses("apt install yosys");
    run("YOSYS=./absent vouch check examples/fifo.sv").refuses("no program ./absent");
}
