//! SymbiYosys's job files, under `vouch check` and `vouch batch`.

use vouch_test_kit::{Sandbox, run};

/// `count` is 3 in step 3.
const COUNTER: &str = "\
module top #(parameter LIMIT = 3) (input clk, a);
  reg [3:0] count = 0;
  always @(posedge clk) count <= count + 1;
`ifdef AT_ONCE
  always @* assert (count != LIMIT);
`endif
`ifdef AT_EDGE
  always @(posedge clk) assert (count != LIMIT);
`endif
`ifdef COVER
  always @(posedge clk) cover (count == LIMIT);
`endif
endmodule
";

/// Each has an assertion that fails unless its script changes something.
const PARTS: &str = "\
module part #(parameter OK = 0) (input a, output b);
  assign b = a;
  always @* inner: assert (a || OK);
endmodule
module with_part (input a);
  part u (a, );
  always @* outer: assert (a || !a);
endmodule
module same (input a, output b);
  assign b = a;
endmodule
module through (input a);
  wire b;
  same u (a, b);
  always @* assert (a == b);
endmodule
module two_clocks (input c, d);
  reg p = 0, q = 0;
  always @(posedge c) p <= !p;
  always @(posedge d) q <= !q;
  always @* assert (p == q);
endmodule
module driver (input a, output o);
  assign o = a ? 1'b0 : 1'bz;
endmodule
module bus (input a, b, output o);
  driver u (a, o), v (b, o);
  always @* assert (a || !a);
endmodule
module racing (input clk);
  reg is_late = 0, copy = 0, count = 0;
  always @(posedge clk) is_late = 1;
  always @(posedge clk) copy <= is_late;
  always @(posedge clk) begin
    count <= 1;
    // synthesis translate_off
    count <= 0;
    // synthesis translate_on
  end
  always @* assert (count == is_late && (is_late || !copy));
  always @(posedge clk) if (!count) assert (!is_late);
endmodule
module wide_address #(parameter WORDS = 4) (input clk, input [4:0] at, input d);
  reg ram [0:WORDS-1];
  reg is_written = 0, last;
  reg [4:0] other;
  always @(posedge clk) ram[at] <= d;
  always @(posedge clk) {is_written, last, other} <= {1'b1, d, at ^ 5'h10};
  always @* if (is_written) assert (ram[other] == last);
endmodule
module in_body #(parameter A = 0) (input a);
  parameter OK = 0;
  always @* assert (a || OK);
endmodule
module restricted (input a);
  always @* restrict (a);
  always @* assert (a);
endmodule
";

/// The second module fails if `X` is defined where it is read.
const MACROS: [(&str, &str); 3] = [
    ("first.v", "module first; endmodule\n"),
    ("defines.v", "`define X 2\n"),
    (
        "second.v",
        "module top (input a); always @* assert (a || !a);\n\
         `ifdef X\nalways @* assert (a);\n`endif\nendmodule\n",
    ),
];

/// Options, script, and the first word of the answer. `;` ends a line of the options.
#[rustfmt::skip]
const CASES: [(&str, &str, &str); 36] = [
    ("mode bmc;depth 3", "read -formal -DAT_ONCE top.v", "BOUNDED"),
    ("mode bmc;depth 4", "read -formal -DAT_ONCE top.v", "UNSAFE"),
    ("mode bmc;depth 4", "read -formal -D AT_EDGE top.v", "BOUNDED"),
    ("mode bmc;depth 5", "read -formal -D AT_EDGE top.v", "UNSAFE"),
    ("mode bmc;depth 4", "read -formal -DAT_EDGE top.v; prep -top top; chformal -early", "UNSAFE"),
    ("mode bmc;depth 9;skip 3", "read -formal -DAT_ONCE top.v", "UNSAFE"),
    ("mode bmc;depth 9;skip 4", "read -formal -DAT_ONCE top.v", "BOUNDED"),
    ("mode bmc;depth 9;skip 4", "read -formal -DAT_EDGE top.v", "UNSAFE"),
    ("mode bmc;depth 9", "read -formal -DAT_ONCE top.v; prep -top top; chformal -assert -skip 4", "BOUNDED"),
    ("mode bmc;depth 5;multiclock on", "read -formal -DAT_ONCE top.v", "BOUNDED"),
    ("mode bmc;depth 6;multiclock on", "read -formal -DAT_ONCE top.v", "UNSAFE"),
    ("mode cover;depth 4", "read -formal -DCOVER top.v", "UNKNOWN"),
    ("mode cover;depth 5", "read -formal -DCOVER -DAT_ONCE top.v", "SAFE"),
    ("mode prove", "read -formal -DAT_ONCE top.v; hierarchy -top top -chparam LIMIT 16", "SAFE"),
    ("mode prove", "read -formal -DAT_ONCE -DCOVER top.v; chparam -set LIMIT 16 top", "SAFE"),
    ("mode prove", "read -formal -DX first.v; read -formal second.v", "SAFE"),
    ("mode prove", "read -define X; read -formal first.v; read -formal second.v", "UNSAFE"),
    ("mode prove", "read -define X; read -undef X; read -formal second.v", "SAFE"),
    ("mode prove", "read -formal -DX defines.v; read -formal second.v", "UNSAFE"),
    ("mode prove", "read -sv parts.v; prep -top with_part", "UNSAFE"),
    ("mode prove", "read_verilog -formal parts.v; chparam -set OK 1 part; prep -top with_part", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top with_part; chformal -assert -remove part", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top with_part; chformal -assert2assume */inner", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top through", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top through; cutpoint through/b", "UNSAFE"),
    ("mode prove", "read -sv parts.v; prep -top through; blackbox same; cutpoint -blackbox", "UNSAFE"),
    ("mode prove", "read -sv parts.v; prep -top two_clocks", "SAFE"),
    ("mode prove;multiclock on", "read -sv parts.v; prep -top two_clocks", "UNSAFE"),
    ("mode prove", "read -sv parts.v; prep -top racing", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top wide_address", "SAFE"),
    ("mode prove", "read -sv parts.v; hierarchy -top wide_address -chparam WORDS 16; prep", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -memx -top wide_address", "UNSAFE"),
    ("mode prove", "read -sv parts.v; hierarchy -top in_body -chparam OK 1; prep", "SAFE"),
    ("mode prove", "read -sv parts.v; prep -top bus; flatten; tribuf -formal", "UNSAFE"),
    ("mode prove", "read_verilog -formal parts.v; prep -top restricted", "SAFE"),
    ("mode prove", "read_verilog -formal -norestrict parts.v; prep -top restricted", "UNSAFE"),
];

fn with_job(options: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[&[("top.v", COUNTER), ("parts.v", PARTS)], &MACROS[..]].concat());
    let (options, end) = (options.replace(';', "\n"), ["\nprep -top top", ""]);
    let end = end[usize::from(script.contains("prep"))];
    let files = "top.v\nparts.v\nfirst.v\ndefines.v\nsecond.v";
    let job = format!(
        "[options]\n{options}\n[engines]\nsmtbmc z3\n[script]\n{script}{end}\n[files]\n{files}\n"
    );
    sandbox.write("job.sby", job);
    sandbox
}

#[test]
fn a_job_is_checked_as_its_options_and_its_script_say() {
    for (options, script, answer) in CASES {
        let ran = with_job(options, script).run("vouch check job.sby --certify -j 1");
        assert!(
            ran.stdout.starts_with(answer),
            "{options}: {script}: {ran:#?}"
        );
        ran.answers(answer);
    }
}

#[test]
#[ignore = "needs SymbiYosys; tests/run runs it"]
fn symbiyosys_agrees_on_those_jobs() {
    for (options, script, answer) in CASES {
        let tools = "$VOUCH_TEST_TOOLS/python/bin:$VOUCH_TEST_TOOLS/conda/bin";
        let ran = with_job(options, script).run(&format!("PATH={tools}:$PATH yowasp-sby job.sby"));
        let result = if matches!(answer, "SAFE" | "BOUNDED") {
            "PASS"
        } else {
            "FAIL"
        };
        assert!(
            ran.stdout.contains(&format!("DONE ({result}")),
            "{options}: {script}: {ran:#?}"
        );
    }
}

#[test]
fn mode_live_assumes_the_other_assertions() {
    let job = "[options]\nmode live\n[script]\nread -formal top.v\n[file top.v]\n\
               module top (input clk, go);\n  reg done = 0;\n  always @(posedge clk) done <= done || go;\n\
               `ifndef ALONE\n  always @* assert (go);\n`endif\n\
               always @(posedge clk) assert (s_eventually done);\nendmodule\n";
    let sandbox = Sandbox::with(&[("job.sby", job)]);
    let ran = sandbox.run("vouch check job.sby --certify");
    ran.answers("SAFE")
        .says("assuming that no assertion fails in a step");
    // An inline file's places are those in the job.
    let ran = sandbox.run("vouch check job.sby --certify -D ALONE");
    ran.answers("UNSAFE").says("job.sby:12: j0");
}

#[test]
fn a_line_that_could_change_the_result_is_refused_by_name() {
    let read = "read -formal -DAT_ONCE top.v";
    for (options, more, error) in [
        (
            "mode prove",
            "; setundef -zero",
            "job.sby:6: `setundef -zero` could change the result",
        ),
        (
            "mode prove",
            "; delete top/count",
            "job.sby:6: the command `delete`",
        ),
        ("mode prove", "; !touch ran", "the command `!touch`"),
        (
            "mode prove",
            "; chformal -remove t:$check",
            "`chformal t:$check`",
        ),
        (
            "mode prove",
            "; flatten; chformal -remove part",
            "after `flatten`",
        ),
        ("mode prove", "; read -vhdl top.vhd", "`read -vhdl`"),
        (
            "mode prove",
            "; read -sv other.v",
            "other.v is not among the job's [files]",
        ),
        (
            "mode prove",
            "; chparam -set NONE 1 top",
            "no parameter NONE",
        ),
        (
            "mode prove",
            "; prep -top top; cutpoint top/none",
            "job.sby: there is no signal or instance top/none",
        ),
        (
            "mode prove;smtc rules.smtc",
            "",
            "job.sby:3: the option smtc",
        ),
        ("mode prove;depth many", "", "depth takes a whole number"),
        ("mode bmc;depth 3;skip 3", "", "leaves no step"),
        (
            "mode prove",
            "; chformal -assume -remove; read -sv parts.v",
            "parts.v is read after a `chformal`",
        ),
        ("mode prep", "", "mode prep is none of"),
        ("depth 3", "", "has no mode"),
    ] {
        let sandbox = with_job(options, &format!("{read}{more}"));
        sandbox.run("vouch check job.sby").refuses(error);
        assert!(!sandbox.path("ran").exists());
    }
}

#[test]
#[ignore = "needs Icarus Verilog; tests/run runs it"]
fn the_testbench_of_a_late_edge_fails_in_its_last_step() {
    let sandbox = with_job("mode bmc;depth 5", "read -formal -DAT_EDGE top.v");
    sandbox
        .run("vouch check job.sby -o out")
        .answers("UNSAFE")
        .says("fails in step 4");
    let testbench = sandbox.text("out/b0.tb.sv");
    let commands = testbench
        .lines()
        .map(|line| line.trim_start_matches(['/', ' ', '$']));
    let commands = commands.filter(|it| it.starts_with("iverilog") || it.starts_with("vvp"));
    sandbox
        .run(&Vec::from_iter(commands).join(" && "))
        .says("FAILED");
}

#[test]
fn a_gated_clock_needs_multiclock() {
    let job = "[options]\nmode prove\n[script]\nread -formal t.v\n[file t.v]\n\
               module t (input clk, on); reg q = 0; wire gated = clk & on;\n\
               always @(posedge gated) q <= 1; always @* assert (!q); endmodule\n";
    let ran = Sandbox::with(&[("job.sby", job)]).run("vouch check job.sby");
    ran.refuses("job.sby:7: this clock is gated");
}

#[test]
fn only_the_flags_of_its_reading_define_formal() {
    let source = "module t (input a); always @* assert (a || !a);\n\
                  `ifdef FORMAL\nalways @* assert (a);\n`endif\n\
                  `ifndef YOSYS\nalways @* assert (a);\n`endif\nendmodule\n";
    for (flag, answer) in [("-sv", "SAFE"), ("-formal", "UNSAFE")] {
        let job = format!("[options]\nmode prove\n[script]\nread {flag} t.v\n[file t.v]\n{source}");
        Sandbox::with(&[("job.sby", &job)])
            .run("vouch check job.sby")
            .answers(answer);
    }
}

#[test]
fn files_are_found_from_anywhere_under_the_names_that_the_job_gives() {
    let job = "\u{feff}[options]\r\nmode prove # a comment\r\n\r\n[script]\r\nread -formal \\\r\n *.sv\r\n\
               [files]\r\n../rtl/top.sv\r\nlimit.vh $WHERE/other.vh\r\nrom.hex";
    let top = "`include \"limit.vh\"\nmodule top (input i);\n  reg [3:0] rom [0:1];\n\
               initial $readmemh(\"rom.hex\", rom);\n  always @* assert (rom[i] < `LIMIT);\nendmodule\n";
    let sandbox = Sandbox::with(&[
        ("formal/job.sby", job),
        ("formal/rom.hex", "1 7"),
        ("rtl/top.sv", top),
        ("rtl/limit.vh", "`define LIMIT 2\n"),
        ("rtl/other.vh", "`define LIMIT 8\n"),
    ]);
    let ran = sandbox.run("WHERE=../rtl vouch check formal/job.sby");
    ran.answers("SAFE").says("formal/../rtl/top.sv:5: b0");
    sandbox
        .run("cd formal && WHERE=../rtl vouch check job.sby")
        .answers("SAFE");
    sandbox
        .run("vouch check formal/job.sby")
        .refuses("formal/job.sby:9: cannot read");
    assert_eq!(sandbox.files(), ["formal", "rtl"]);
}

#[test]
fn embedded_python_runs_only_when_asked() {
    let block = "--pycode-begin--\nopen('ran', 'w')\noutput('read -formal -DAT_ONCE top.v')\n--pycode-end--";
    let sandbox = with_job("mode prove", block);
    sandbox
        .run("vouch check job.sby")
        .refuses("job.sby:6: this is Python");
    sandbox
        .expect(2, "vouch batch job.sby -o out")
        .says("--run-python");
    assert!(!sandbox.path("ran").exists());
    sandbox
        .run("vouch check job.sby --run-python")
        .answers("UNSAFE");
    assert!(sandbox.path("ran").exists());
    sandbox.expect(1, "vouch batch job.sby -o out --run-python");

    let sandbox = with_job(
        "mode prove",
        "--pycode-begin--\nx = 1\nx / 0\n--pycode-end--",
    );
    sandbox
        .run("vouch check job.sby --run-python")
        .refuses("job.sby:8: ZeroDivisionError");
}

#[test]
fn expect_changes_no_exit_status_and_flags_overrule_the_job() {
    let sandbox = with_job(
        "mode bmc;depth 4;expect fail",
        "read -formal -DAT_ONCE top.v",
    );
    sandbox.run("vouch check job.sby").answers("UNSAFE");
    sandbox
        .run("vouch check job.sby --bound 2")
        .answers("BOUNDED");
    let report = sandbox
        .expect(0, "vouch check job.sby --parameter LIMIT=9 --json")
        .json();
    assert_eq!(
        (&report["verdict"], &report["bound"]),
        (&"bounded".into(), &3.into())
    );
}

#[test]
fn without_a_task_each_default_one_runs() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("vouch check examples/jobs/fifo.sby --certify -o out");
    ran.answers("SAFE")
        .says("task prove: SAFE")
        .says("task cover: SAFE");
    assert!(!ran.stdout.contains("broken"));
    for task in ["prove", "cover"] {
        sandbox.expect(
            0,
            &format!("vouch-certify --manifest out/{task}/manifest.json"),
        );
    }
    run("vouch check examples/jobs/fifo.sby --task broken").answers("UNSAFE");
    run("vouch check examples/jobs/fifo.sby --task no")
        .refuses("the tasks are prove, cover, broken");
    run("vouch check examples/fifo.sv --task prove").refuses("for job files");

    let job = "[tasks]\nshallow\ndeep\nwrong\n[options]\nmode bmc\nshallow: depth 2\nwrong: depth x\n\
               [script]\nread -formal -DAT_ONCE top.v\n[files]\ntop.v\n";
    let sandbox = Sandbox::with(&[("job.sby", job), ("top.v", COUNTER)]);
    let report = sandbox.expect(1, "vouch check job.sby --json").json();
    let verdicts = [0, 1].map(|task| report["tasks"][task]["report"]["verdict"].clone());
    assert_eq!(verdicts, ["bounded", "unsafe"]);
    assert!(
        report["tasks"][2]["error"]
            .as_str()
            .unwrap()
            .starts_with("job.sby:8")
    );
}

#[test]
fn a_batch_takes_each_task_of_the_jobs_in_a_folder() {
    let job = "[tasks]\nshallow\ndeep\n[options]\nmode bmc\nshallow: depth 2\n\
               [script]\nread -formal -DAT_ONCE top.v\n[files]\ntop.v\n";
    let sandbox = Sandbox::with(&[
        ("jobs/job.sby", job),
        ("jobs/top.v", COUNTER),
        // What SymbiYosys leaves behind.
        ("jobs/job_deep/config.sby", job),
        ("jobs/job_deep/logfile.txt", ""),
    ]);
    let results = |command: &str| {
        sandbox.expect(1, command);
        let fields = |line: &serde_json::Value| {
            format!(
                "{} {} {} {}",
                line["name"], line["verdict"], line["status"], line["cached"]
            )
        };
        Vec::from_iter(sandbox.json_lines("out/results.jsonl").iter().map(fields))
    };
    for is_cached in [false, true] {
        let expected = [
            format!(r#""jobs/job.sby (shallow)" "bounded" "passed" {is_cached}"#),
            format!(r#""jobs/job.sby (deep)" "unsafe" "failed" {is_cached}"#),
        ];
        assert_eq!(results("vouch batch jobs -o out"), expected);
    }
    // The job file is the same, but its source is not.
    sandbox.write("jobs/top.v", COUNTER.replace("LIMIT = 3", "LIMIT = 1"));
    assert!(results("vouch batch jobs -o out")[0].ends_with(r#""unsafe" "failed" false"#));
}
