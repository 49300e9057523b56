//! `vouch sby` and `vouch hwmcc`, the former under the real SymbiYosys too.

use vouch_test_kit::{Run, Sandbox, run};

use crate::models::with_endless_model;

/// What SymbiYosys would take for the status, from both streams as one.
fn status(run: &Run) -> Option<&str> {
    assert_eq!(run.stderr, "");
    let mut lines = run.stdout.lines();
    let status = lines.find(|line| !line.starts_with("vouch: "));
    assert!(
        status.is_none_or(|line| ["0", "1", "2"].contains(&line)),
        "{run:#?}"
    );
    status
}

#[test]
fn sby_gets_the_status_in_each_version_of_its_command_line() {
    for (flags, model, expected) in [
        ("", "counter8_wrap_safe", "0"),
        ("", "counter8_deep", "1"),
        ("-e ic3", "counter8_wrap_safe", "0"),
        ("-e bmc --end 1", "multi_bad_later_fails", "2"),
        ("-e bmc --end 2", "multi_bad_later_fails", "1"),
        ("--bmc-max-k 1 -e bmc -v 0", "multi_bad_later_fails", "2"),
        ("--bmc-max-k 2 -e bmc -v 0", "multi_bad_later_fails", "1"),
        ("", "constraint_const0", "0"),
        ("--deny-warnings", "constraint_const0", "2"),
    ] {
        let answer = run(&format!(
            "vouch sby {flags} --witness data/traps/{model}.aag"
        ));
        assert_eq!(status(&answer), Some(expected), "{answer:#?}");
    }
}

#[test]
fn a_bounded_check_that_does_not_finish_never_reads_as_a_pass() {
    let sandbox = with_endless_model();
    for limit in ["--timeout 0.2", "--memory 1"] {
        let bounded = sandbox.run(&format!("vouch sby -e bmc --end 4000000000 {limit} model"));
        assert_eq!(status(bounded.says("limit")), None);
        let unbounded = sandbox.run(&format!("vouch sby {limit} model"));
        assert_eq!(status(&unbounded), Some("2"));
    }
    let vacuous = "vouch sby -e bmc --end 3 --deny-warnings data/traps/constraint_const0.aag";
    assert_eq!(status(&run(vacuous)), None);
}

#[test]
fn sby_gets_no_verdict_that_the_certifier_does_not_accept() {
    let sandbox = Sandbox::new();
    sandbox.link("vouch");
    for (mock, flags, model, expected) in [
        ("echo INVALID; echo 0; exit 1", "", "fifo", None),
        ("echo INVALID; exit 1", "--end 20", "fifo_broken", None),
        ("echo UNCHECKED; exit 3", "", "fifo", Some("2")),
        ("echo UNCHECKED; exit 3", "--end 20", "fifo_broken", None),
    ] {
        let answer = sandbox.run(&format!(
            "PATH=\"$PWD/data/mock:$PATH\" MOCK_CERTIFIER='{mock}' \
             ./vouch sby {flags} examples/{model}.aag"
        ));
        assert_eq!(status(answer.says("vouch-certify")), expected);
    }
}

const DESIGN: &str = "module counter(input clk, input up);
  reg [3:0] count = 0;
  reg key;
  always @(posedge clk) begin
    key <= key;
    if (up) count <= count == 9 ? 4'd0 : count + 4'd1;
  end
  always @* begin
    assume (!(up && count == 7));
    in_range: assert (count < 8);
`ifdef BROKEN
    not_five: assert (!(key && count == 5));
`endif
  end
endmodule
";

#[test]
#[ignore = "needs SymbiYosys; tests/run runs it"]
fn the_real_symbiyosys_runs_vouch_as_its_engine() {
    let cases = [
        ("mode prove", "", "", "PASS"),
        ("mode prove", "-DBROKEN", "", "FAIL"),
        ("mode bmc\ndepth 5", "-DBROKEN", "", "PASS"),
        ("mode bmc\ndepth 6", "-DBROKEN", "", "FAIL"),
        ("mode bmc\ndepth 2000000000", "", "--timeout 0.1", "ERROR"),
    ];
    // Without `vcd_sim`, the btor engine needs btorsim for its waveform.
    let engines = ["aigsmt z3\n[engines]\naiger", "vcd_sim on\n[engines]\nbtor"];
    let all = engines
        .into_iter()
        .flat_map(|engine| cases.map(|case| (engine, case)));
    for (engine, (options, define, extra, expected)) in all {
        let sandbox = Sandbox::with(&[("counter.sv", DESIGN)]);
        let job = format!(
            "[options]\n{options}\n{engine} rIC3 {extra}\n[script]\n\
             read_verilog -sv -formal {define} counter.sv\nprep -top counter\n[files]\ncounter.sv\n"
        );
        sandbox.write("job.sby", job);
        // The Yosys and the Z3 that go with this SymbiYosys, whatever else is installed.
        let tools = "$VOUCH_TEST_TOOLS/python/bin:$VOUCH_TEST_TOOLS/conda/bin";
        let ran = sandbox.run(&format!(
            "PATH={tools}:$PATH RIC3='vouch sby' yowasp-sby job.sby"
        ));
        ran.says(&format!("DONE ({expected}"));
        if expected == "FAIL" {
            ran.says("failed assertion counter.not_five");
        }
    }
}

#[test]
fn hwmcc_writes_the_one_file_that_fits_its_answer() {
    for (model, word, file, claim) in [
        ("fifo", "unsat\n", "proof.aig", "VALID safe"),
        ("fifo_broken", "sat\n", "trace", "VALID unsafe"),
    ] {
        let sandbox = Sandbox::new();
        let answer = sandbox.run(&format!("vouch hwmcc examples/{model}.aag trace proof.aig"));
        assert_eq!((answer.code, &*answer.stdout), (Some(0), word));
        assert_eq!(sandbox.files(), [file]);
        (sandbox.run(&format!("vouch-certify examples/{model}.aag {file}"))).answers(claim);
    }
    let sandbox = with_endless_model();
    let answer = sandbox.run("vouch hwmcc model trace proof --timeout 0.1");
    assert_eq!((answer.code, &*answer.stdout), (Some(3), "unknown\n"));
    (sandbox.run("vouch hwmcc model model proof")).refuses("overwrite an input");
    assert_eq!(sandbox.files(), ["model"]);
}
