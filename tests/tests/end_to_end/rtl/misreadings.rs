//! What Yosys would misread is refused or gets a warning, and what only looks like it does not.

use vouch_test_kit::Run;

use super::{report, with_design};

const PAIR: &str = "typedef struct packed { logic [1:0] low, high; } pair;";

/// Checks a module with this body, after `before` on line 1.
fn check(before: &str, body: &str) -> Run {
    with_design(&design(before, body)).run("vouch check top.sv --top top")
}

fn design(before: &str, body: &str) -> String {
    format!("{before}\nmodule top (input clk, input [3:0] a);\n{body}\nendmodule\n")
}

#[test]
fn what_is_surely_misread_is_refused() {
    let array = "top.sv:3: Yosys takes an array of structures";
    let cases = [
        (PAIR, "pair many [2];", array),
        (PAIR, "pair one, many [2];", array),
        (PAIR, "pair [1:0] many;", array),
        (PAIR, "typedef pair twin; twin many [2];", array),
        (
            "localparam N = 1;",
            "localparam N = 2; always @* assert (N == 1);",
            "top.sv:3: Yosys lets an earlier declaration",
        ),
        (
            "",
            "logic r; initial begin r = 0; #5 r = 1; end always @* assert (r);",
            "top.sv:3: Yosys ignores this delay",
        ),
        (
            "(* blackbox *) module other (input a); always @* assert (a); endmodule",
            "other u (a[0]);",
            "top.sv:3: Yosys drops the contents of a black box",
        ),
        (
            "",
            "checker never; always @* assume (0); endchecker",
            "top.sv:3: Yosys",
        ),
        (
            "`undefineall",
            "`ifdef FORMAL\nalways @* assert (0);\n`endif",
            "top.sv:1: Yosys cannot read `undefineall",
        ),
        (
            "package p; localparam [3:0] KNOWN = 5; endpackage",
            "always @* assert (p::MISSPELT != 5);",
            "MISSPELT",
        ),
    ];
    for (before, body, cause) in cases {
        check(before, body).refuses(cause);
    }
}

#[test]
fn what_only_an_older_yosys_misreads_is_never_proved() {
    let cases = [
        "localparam [3:0] ALL = '1; always @* assert (ALL != 15);",
        "typedef logic [1:0] two; two [1:0] both; assign both = a; always @* assert (both < 4);",
    ];
    for body in cases {
        let check = check("", body);
        let is_explained = check.stderr.contains("top.sv:3: older versions of Yosys");
        assert!(
            is_explained || check.stdout.starts_with("UNSAFE"),
            "{check:#?}"
        );
    }
}

#[test]
fn what_may_be_misread_gets_a_warning() {
    let cases = [
        (
            "",
            "wire [39:0] wide = 'h8000_0000; always @* assert (wide != 0);",
            "top.sv:3: Yosys extends this number",
        ),
        (
            "",
            "always @* assert (!$isunknown(a));",
            "top.sv:3: x stands for any value",
        ),
        (
            "interface bus; logic signed [3:0] data; endinterface",
            "bus b (); assign b.data = a; always @* assert (b.data == a);",
            "top.sv:1: Yosys reads an interface's signals",
        ),
        (
            "interface bus; logic [4:1] data; endinterface",
            "bus b (); assign b.data = a; always @* assert (b.data == a);",
            "top.sv:1: Yosys reads an interface's signals",
        ),
    ];
    for (before, body, warning) in cases {
        let check = check(before, body);
        check.warns(warning);
        assert_ne!(check.code, Some(2), "{check:#?}");
    }
}

#[test]
fn what_only_looks_alike_is_checked_without_a_warning() {
    let before = format!(
        "{PAIR}
         localparam SHARED = 3;
         package unused; typedef struct packed {{ logic a; }} one; localparam [3:0] ALL = '1; endpackage
         interface bus; logic [3:0] data; endinterface (* blackbox *) module spare; endmodule"
    );
    let body = "localparam SHARED = 3;
        localparam logic SET = '1;
        pair one, two;
        logic [3:0] words [2];
        wire [3:0] ones = '1;
        wire [39:0] sized = 40'h8000_0000, low = 'h7fff_ffff;
        logic [3:0] late = 0;
        logic r;
        initial r = 1;
        bus b ();
        assign one = a;
        assign two = one;
        assign b.data = a;
        always @(posedge clk) begin late <= #1 a; r <= r; words[0] <= a; end
        // checker, $isunknown and pair many [2];
        always @* assert (two.low == a[3:2] && ones == 15 && sized == low + 1 && r && SET);
        always @* assert (b.data == a && SHARED == 3);";
    let report = report(&design(&before, body));
    assert_eq!(report["verdict"], "safe", "{report:#}");
    assert_eq!(report["warnings"], serde_json::json!([]), "{report:#}");
}
