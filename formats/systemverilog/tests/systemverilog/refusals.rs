//! Designs and set-ups that get an error.

use vouch_systemverilog::{Error, Options};
use vouch_test_kit::{Sandbox, project};

use crate::read_files;

#[track_caller]
fn assert_refused(text: &str, options: &Options, cause: &str) {
    let error = read_files(&[("top.sv", text), ("bad.hex", "1\nq")], options).map(drop);
    let error = error.expect_err(text).to_string();
    assert!(error.contains(cause), "{text}: {error}");
}

#[test]
fn what_cannot_be_modelled_is_refused_with_its_place() {
    let cases = [
        (
            "always @(posedge clk) q <= clk;",
            "2: this clock is also used as data",
        ),
        (
            "assign q = 0;\nassign q = 1;",
            "3: q has more than one driver",
        ),
        (
            "always @(posedge clk) q <= 0;\nalways @(posedge clk) q <= a;",
            "3: q has more than one driver",
        ),
        (
            "assign q = a ^ p; assign p = q & clk;",
            "1: a combinational loop runs through",
        ),
        (
            "always @(posedge clk) p = q; always @(posedge clk) q = p;",
            "1: a combinational loop",
        ),
        (
            "always @(posedge clk) p = a; always @(negedge clk) q <= p;",
            "2: this races",
        ),
        (
            "wire g = clk & q; always @(posedge g) q <= a;",
            "2: this clock depends on a register",
        ),
        (
            "always @(posedge clk or a) q <= a;",
            "2: a level beside an edge",
        ),
        (
            "function f(input x); f = x & a; endfunction assign q = f(clk);",
            "2: this reads a",
        ),
        (
            "always @* p <= clk; always @(posedge p) q <= a;",
            "2: this clock passes through `<=`",
        ),
        ("initial begin q = 0; #5 q = 1; end", "2: a delay or a wait"),
        (
            "assign p = !q; initial q = p;",
            "1: the initial value of q depends on itself",
        ),
        ("initial $fatal(1, \"no\");", "2: the design stops itself"),
        ("always_comb q = $past(a);", "2: the past needs a clock"),
        (
            "always @(posedge clk) q <= $random;",
            "2: $random is not modelled; use an input",
        ),
        (
            "real r; always @(posedge clk) r <= r + 1.5;",
            "2: the type real",
        ),
        (
            "always @(posedge clk) force q = a;",
            "2: this procedural assign statement",
        ),
        (
            "always @(posedge clk) fork q <= a; join",
            "2: this block statement",
        ),
        (
            "int i; always @(posedge clk) while (i != 0) i = i + 3;",
            "2: this loop cannot be seen to end",
        ),
        (
            "function automatic f(input x); return f(x); endfunction assign q = f(a);",
            "2: this recursion",
        ),
        (
            "logic [7:0] m[4]; initial $readmemh(\"bad.hex\", m);",
            "bad.hex:2: expected a number",
        ),
        (
            "logic [7:0] m[2**20]; always_comb m[0] = a;",
            "2: m has over 1048576 bits",
        ),
        (
            "int m[2**30]; assign q = $size(m) > 2;",
            "2: so large a memory",
        ),
        (
            "assign (weak0, weak1) q = a;",
            "2: a driver's delay or strength",
        ),
        (
            "box b (); endmodule (* blackbox *) module box;",
            "2: box is a black box",
        ),
        (
            "assign q = absent::K;",
            "2: unknown class or package 'absent'",
        ),
        ("absent b ();", "2: unknown module 'absent'"),
        (
            "sequence s; bit x; (a, x = a) ##1 x; endsequence assert property (@(posedge clk) s.triggered);",
            "2: `.triggered`",
        ),
        ("(* allseq *) logic x;", "2: allseq"),
        ("endmodule module top;", "2: duplicate definition"),
    ];
    let options = Options {
        top: Some("top".into()),
        ..Options::default()
    };
    for (body, cause) in cases {
        let text = format!("module top (input clk, a, output logic p, q);\n{body}\nendmodule");
        assert_refused(&text, &options, cause);
    }
}

#[test]
fn unusable_sources_and_flags_are_explained() {
    let plain = Options::default();
    assert_refused(
        "module one; endmodule module two; endmodule",
        &plain,
        "one or two; choose one with --top",
    );
    assert_refused("", &plain, "no module");
    assert_refused("module top;\nwire;", &plain, "top.sv:2: expected");
    let top = "module top #(N = 1); endmodule";
    assert_refused(
        top,
        &Options {
            top: Some("nothing".into()),
            ..plain.clone()
        },
        "nothing",
    );
    for (name, value, cause) in [("M", "1", "no parameter M"), ("N", "2; help", "N=2; help")] {
        let parameters = vec![(name.into(), value.into())];
        assert_refused(
            top,
            &Options {
                parameters,
                ..plain.clone()
            },
            cause,
        );
    }
    let sandbox = Sandbox::with(&[("odd.f", "\n-y lib")]);
    sandbox.write("own.f", format!("-f {}", sandbox.path("own.f").display()));
    for (list, cause) in [
        ("odd.f", "odd.f:2: expected a file"),
        ("own.f", "without end"),
        ("no.f", "cannot read"),
    ] {
        let file_lists = vec![sandbox.path(list)];
        assert_refused(
            top,
            &Options {
                file_lists,
                ..plain.clone()
            },
            cause,
        );
    }
    let absent = vouch_systemverilog::read(&["absent.sv".into()], &plain, |_| false);
    assert!(
        absent
            .unwrap_err()
            .to_string()
            .starts_with("absent.sv: cannot read")
    );
}

#[test]
fn a_missing_python_or_pyslang_gets_advice() {
    let sandbox = Sandbox::with(&[("bare", "#!/bin/sh\nexec python3 -S -E \"$@\"\n")]);
    sandbox.run("chmod +x bare").exits(0);
    for (python, cause) in [("absent", "there is no program"), ("bare", "bare has none")] {
        let options = Options {
            python: Some(sandbox.path(python)),
            ..Options::default()
        };
        assert_refused("", &options, cause);
        assert_refused("", &options, "pip install 'pyslang==12.*'");
    }
}

#[test]
fn the_caller_can_stop_slang() {
    let stopped = vouch_systemverilog::read(
        &[project().join("examples/fifo.sv")],
        &Options::default(),
        |_| true,
    );
    assert!(matches!(stopped, Err(Error::Stopped)));
}
