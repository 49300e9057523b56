//! Testbenches, run by the commands that they give.

use std::env;
use std::path::Path;

use vouch_circuits::PropertyId;
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::{Idiom, Options};
use vouch_test_kit::{Run, Sandbox};
use vouch_waveforms::Simulator::{Icarus, Verilator};
use vouch_waveforms::{Doubt, Prospect, Simulator, write_testbench};

use crate::Case;

/// Two clocks in one port with data, a gated clock, a reset that acts from the start, a memory, an
/// enum, and each kind of free signal. The last assertion fails only if all are replayed rightly.
const MEDLEY: &str = "module leaf (input [1:0] unconnected); endmodule
    module top (input [2:0] pins, input rst_n, ask, input [2:0] at, inout [1:0] bus);
      typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
      state_t state;
      (* anyconst *) wire [2:0] secret;
      (* anyseq *) logic [1:0] noise;
      (* gclk *) logic global_;
      logic [3:0] memory[8], seen = 0, from_reset = 0, steps = 0;
      logic [1:0] sampled = 0, gated = 0;
      logic open = 0;
      leaf leaf ();
      always @(posedge global_) steps <= steps + 1;
      always_latch if (!pins[0]) open = ask;
      wire gated_clk = pins[0] & open;
      always @(posedge gated_clk) gated <= noise;
      always @(posedge pins[0] or negedge rst_n) if (!rst_n) from_reset <= 9;
      always @(posedge pins[0]) begin
        sampled <= {pins[2], ask};
        if (state == IDLE) begin state <= BUSY; memory[at] <= 0; end
      end
      always @(negedge pins[1]) seen <= memory[at];
      initial assume (!rst_n);
      always @* begin
        if (steps != 0) assume (rst_n);
        earlier: assert (steps != 1);
        all: assert (!(state == DONE && secret == 5 && gated == 2 && noise == 1 && seen == 11
                       && from_reset == 9 && sampled == 3 && !pins[2] && !ask && steps == 2
                       && bus == 2 && leaf.unconnected == 1));
      end
    endmodule";

impl Case {
    fn write_testbench(&self, trace: &Trace) -> Prospect {
        let (mut text, path, property) = (Vec::new(), Path::new("-t b.sv"), trace.properties[0]);
        let prospect = write_testbench(&self.design, &self.bits, trace, property, path, &mut text);
        self.sandbox.write("-t b.sv", text);
        prospect.unwrap()
    }

    /// Runs the two commands that the first comment gives. None ends well.
    fn simulate(&self, simulator: Simulator) -> Run {
        let text = self.sandbox.text("-t b.sv");
        let heading = format!("// With {simulator},");
        let lines = text.lines().skip_while(|line| !line.starts_with(&heading));
        let commands = Vec::from_iter(lines.skip(1).take(2).map(|line| &line["//   $ ".len()..]));
        self.run(commands[0]).exits(0);
        let run = self.run(commands[1]);
        assert_ne!(run.code, Some(0), "{run:#?}");
        run
    }

    fn run(&self, script: &str) -> Run {
        let mut command = self.sandbox.command(script);
        command.env("PATH", env::var_os("PATH").unwrap());
        command.env("MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0");
        Run::finish(script, command.spawn().unwrap())
    }

    #[track_caller]
    fn assert_fails_in_icarus(&self, name: &str) {
        assert_eq!(self.write_testbench(&self.trace(name)).doubt, None);
        self.simulate(Icarus).says(&format!("FAILED: {name} ("));
    }
}

#[test]
#[ignore = "needs pyslang and Icarus Verilog"]
fn a_fault_fails_in_icarus_until_it_is_fixed() {
    let case = Case::new(&Sandbox::new().text("examples/fifo_broken.sv"));
    case.assert_fails_in_icarus("data_in_order");
    // The log that is left from that run proves nothing about this one.
    let without_log = case.run("vvp vouch_testbench.vvp");
    without_log
        .exits(1)
        .says("UNCONFIRMED")
        .says("data_in_order");

    let fixed = case.sandbox.read("examples/fifo.sv");
    case.sandbox.write("top.sv", fixed);
    case.simulate(Icarus).says("NOT REPRODUCED: data_in_order");
}

#[test]
#[ignore = "needs pyslang and Verilator"]
fn a_design_with_past_fails_in_verilator_alone() {
    let case = Case::new(
        "module top (input clk, input [3:0] d);
           logic [1:0] age = 0;
           always @(posedge clk) age <= age + 1;
           old: assert property (@(posedge clk) age != 3 || $past(d, 2) != 9 || $stable(d));
         endmodule",
    );
    let prospect = case.write_testbench(&case.trace("old"));
    assert_eq!(prospect.simulators, [Verilator]);
    assert_eq!(prospect.doubt, None);
    let run = case.simulate(Verilator);
    run.says("Assertion failed in vouch_testbench.dut.old");
    run.says("FAILED in step 3");
}

#[test]
#[ignore = "needs pyslang, Icarus Verilog and Verilator"]
fn clocks_resets_memories_and_free_signals_are_replayed_in_both() {
    let case = Case::new(MEDLEY);
    case.assert_fails_in_icarus("all");
    let run = case.simulate(Verilator);
    run.says("Assertion failed in vouch_testbench.dut.all");
    run.says("FAILED in step 2");
}

#[test]
#[ignore = "needs pyslang and Icarus Verilog"]
fn step_0_wakes_the_logic_and_is_there_for_initial_blocks() {
    let case = Case::new(
        "module top (input clk, input [1:0] a);
           logic [1:0] inverse, stored;
           always @* inverse = ~a;
           always @(posedge clk) stored <= a;
           initial assume (a == 0 && stored == 2);
           always @* if (inverse == 3) woken: assert (stored != 2);
         endmodule",
    );
    case.assert_fails_in_icarus("woken");
    let log = case.sandbox.text("vouch_testbench.log");
    assert!(!log.contains("top.sv:5"), "{log}");
}

#[test]
#[ignore = "needs pyslang and Icarus Verilog"]
fn parameters_macros_and_odd_names_arrive_as_they_were_given() {
    let file = "it's `a` 100% $(odd); name.sv";
    let text = "`include \"limit.svh\"
        module \\t-p #(parameter N = 1, MODE = \"slow\") (input \\c.k , input [N-1:0] dut);
          logic [N-1:0] \\r[0] ;
          always @(negedge \\c.k ) begin
            \\r[0] <= \\r[0] + 1;
            \\a%d : assert (MODE != \"fast\" || \\r[0] != `LIMIT || dut != `OTHER);
          end
        endmodule";
    let sandbox = Sandbox::with(&[(file, text), ("in clude/limit.svh", "`define LIMIT 40\n")]);
    let pair = |name: &str, text: &str| (name.to_owned(), text.to_owned());
    let options = Options {
        defines: vec![pair("OTHER", "(6'd3 * 7)")],
        includes: vec![sandbox.path("in clude")],
        parameters: vec![pair("N", "6"), pair("MODE", "\"fast\"")],
        ..Options::default()
    };
    let case = Case::read(sandbox, file, &options);
    case.assert_fails_in_icarus(&case.design.properties[0].name);
}

#[test]
#[ignore = "needs pyslang and Icarus Verilog"]
fn a_failure_that_rests_on_an_x_is_doubted_and_never_passes() {
    let case = Case::new(
        "module top (input clk, input [1:0] at);
           wire [2:0] flags = 0;
           always @(posedge clk) if (flags[at]) beyond: assert (0);
           always @(posedge clk) if (flags[at] || at == 1) regardless: assert (at != 1);
         endmodule",
    );
    case.assert_fails_in_icarus("regardless");
    let doubt = case.write_testbench(&case.trace("beyond")).doubt;
    assert!(matches!(doubt, Some(Doubt::OpenValue(name)) if name.starts_with("$x")));
    let text = case.sandbox.text("-t b.sv");
    assert!(
        text.contains("// It may not fail: it rests on $x"),
        "{text}"
    );
    let run = case.simulate(Icarus);
    run.says("NOT REPRODUCED: beyond").says("it rests on $x");
}

#[test]
#[ignore = "needs pyslang"]
fn what_no_simulator_can_show_is_said() {
    let module = |body: &str| Case::new(&format!("module top (input clk, a);\n{body}\nendmodule"));
    let prospect = |body: &str| {
        let case = module(body);
        case.write_testbench(&case.trace("p"))
    };
    let unread = prospect("always @(posedge clk) p: assert ($initstate);");
    assert_eq!(unread.simulators, []);
    assert!(matches!(unread.doubt, Some(Doubt::Idiom(Idiom::InitState, at)) if at.ends_with(":2")));
    let global = prospect("always @($global_clock) p: assert (a);").doubt;
    assert!(matches!(global, Some(Doubt::Idiom(Idiom::GlobalClock, _))));
    for check in ["assume (0);", "named: assert (0);"] {
        let doubt = prospect(&format!("always @* if (a) {check} else p: assert (0);")).doubt;
        assert!(matches!(
            doubt,
            Some(Doubt::Idiom(Idiom::ElseAfterAssertion, _))
        ));
        let enclosed = format!("always @* if (a) begin {check} end else p: assert (0);");
        assert_eq!(prospect(&enclosed).doubt, None);
    }
    let past = prospect("always @(posedge clk) p: assert ($past(a));").doubt;
    assert!(matches!(past, Some(Doubt::OpenValue(name)) if name.contains("$past")));
    assert_eq!(
        prospect("always @* p: cover (a);").doubt,
        Some(Doubt::Cover)
    );
    let concurrent = prospect("p: assert property (@(posedge clk) a);");
    assert_eq!(
        (concurrent.simulators, concurrent.doubt),
        (vec![Verilator], None)
    );

    let case = module("assert property (@(posedge clk) s_eventually a);");
    let lasso = case.blank_trace(PropertyId::Justice(0), 2);
    assert_eq!(case.write_testbench(&lasso).doubt, Some(Doubt::Liveness));
}

#[test]
#[ignore = "needs pyslang"]
fn a_run_on_which_nothing_fails_gets_no_testbench() {
    let case = Case::new("module top (input a); always @* assert (!a); endmodule");
    let (bad, path) = (PropertyId::Bad(0), Path::new("tb.sv"));
    let trace = case.blank_trace(bad, 3);
    let refused = write_testbench(&case.design, &case.bits, &trace, bad, path, &mut Vec::new());
    let message = refused.unwrap_err().to_string();
    assert_eq!(message, "the trace is no counterexample to b0");
}
