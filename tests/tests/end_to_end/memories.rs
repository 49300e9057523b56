//! Designs and BTOR2 models whose memories stay arrays.

use vouch_test_kit::Sandbox;

/// A register mirrors one word of a memory that no circuit could hold. `LOSSY` drops some writes.
const MIRROR: &str = "
module mirror #(parameter BITS = 24, LOSSY = 0) (input clk, write, input [BITS-1:0] address, input [31:0] data);
  reg [31:0] words [0:2**BITS-1];
  (* anyconst *) reg [BITS-1:0] watched;
  reg [31:0] copy, got;
  reg is_written = 0, is_due = 0;
  wire [31:0] stored = data;
  always @(posedge clk) begin
    if (write && !(LOSSY && address == 5)) words[address] <= stored;
    if (write && address == watched) begin copy <= data; is_written <= 1; end
    got <= words[address];
    is_due <= !write && address == watched && is_written;
  end
  always @* begin
    if (is_due) same: assert (got == copy);
    seen: cover (is_due && got == 32'hc0ffee);
  end
endmodule
";

fn mirror() -> Sandbox {
    Sandbox::with(&[("mirror.sv", MIRROR)])
}

#[test]
fn a_design_with_a_huge_memory_is_proved_and_its_folder_certifies() {
    let sandbox = mirror();
    let run = sandbox.run("vouch check mirror.sv --certify -o out");
    run.answers("SAFE")
        .says("(same) holds")
        .says("(seen) is reached in step 2");
    assert!(sandbox.text("out/b0.btor2").contains(" read "));
    assert!(sandbox.text("out/model.btor2").contains(" sort array "));
    (sandbox.run("vouch-certify --manifest out/manifest.json")).answers("VALID");
    // A second run replaces the first one's files.
    (sandbox.run("vouch check mirror.sv -o out")).answers("SAFE");
    (sandbox.run("vouch check mirror.sv --bit-level")).refuses("for expanding one");
}

#[test]
fn its_proof_is_rejected_for_the_design_that_fails() {
    let sandbox = mirror();
    sandbox.run("vouch check mirror.sv -o good").answers("SAFE");
    let run = sandbox.run("vouch check mirror.sv --parameter LOSSY=1 --certify -o bad");
    run.answers("UNSAFE").says("(same) fails in step 2");
    assert!(sandbox.text("bad/b0.vcd").contains("words[5]"));
    (sandbox.run("vouch-certify bad/model.btor2 good/b0.btor2 --property b0")).answers("INVALID");
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_testbench_sets_the_words_that_a_failure_reads() {
    let sandbox = mirror();
    let flags = "--parameter LOSSY=1 --parameter BITS=10";
    (sandbox.run(&format!("vouch check mirror.sv {flags} -o out"))).answers("UNSAFE");
    let testbench = sandbox.text("out/b0.tb.sv");
    assert!(testbench.contains("dut.words[5]"), "{testbench}");
    let commands = (testbench.lines()).filter_map(|line| line.strip_prefix("//   $ "));
    let script = Vec::from_iter(commands.take(2)).join(" && ");
    sandbox.run(&script).says("ERROR: mirror.sv:15");
    let run = sandbox.run(&format!(
        "vouch simulate mirror.sv out/b0.wit {flags} --show is_due"
    ));
    run.says("is_due").says("2     1");
}

#[test]
fn bounds_and_assumptions_are_certified() {
    let sandbox = mirror();
    let check = |flags| {
        sandbox.run(&format!(
            "vouch check mirror.sv --parameter LOSSY=1 --certify {flags}"
        ))
    };
    check("--bound 1 --property same -o early").answers("BOUNDED");
    check("--bound 2 --property same").answers("UNSAFE");
    check("--assume same --property seen").says("(seen) is reached");
    sandbox.write(
        "later",
        sandbox
            .text("early/b0.evidence")
            .replace("bound 1", "bound 2"),
    );
    sandbox.write("bare", "vouch-claim 1\nbound 2\nproperty b0\n");
    sandbox
        .run("vouch-certify early/model.btor2 later")
        .answers("INVALID");
    (sandbox
        .run("vouch-certify early/model.btor2 bare")
        .answers("INVALID"))
    .says("reached in step 2");
}

#[test]
fn a_failure_that_comes_through_a_memory_from_a_cut_says_so() {
    let run = mirror().run("vouch check mirror.sv --cut stored --property same");
    run.answers("UNSAFE").says("depends on the cut at stored");
    let run = mirror().run("vouch check mirror.sv --parameter LOSSY=1 --property seen");
    assert!(!run.stdout.contains("cut"), "{}", run.stdout);
}

#[test]
fn an_assumption_that_a_memory_contradicts_is_no_pass() {
    let design = "
      module top(input clk, input [19:0] address);
        bit [7:0] words [0:2**20-1];
        always @(posedge clk) words[address] <= 2;
        always @* begin odd: assume (words[address][0]); assert (words[address] != 7); end
      endmodule";
    let run = Sandbox::with(&[("top.sv", design)]).run("vouch check top.sv");
    run.answers("UNKNOWN")
        .says("no initial state satisfies the constraints");
}

#[test]
fn a_loop_that_fills_a_memory_leaves_only_the_exceptions() {
    let design = "
      module top #(parameter LAST = 2999) (input clk, write, input [11:0] address);
        reg [7:0] words [0:2999];
        initial begin
          words[3] = 1;
          for (int i = 0; i <= LAST; i++) words[i] = 7;
          words[5] = 9;
        end
        always @(posedge clk) if (write && address != 5) words[address] <= 7;
        always @* begin
          if (address < 3000) known: assert (words[address] == (address == 5 ? 9 : 7));
          if (address >= 3000) beyond: assert (words[address] == 7);
        end
      endmodule";
    let sandbox = Sandbox::with(&[("top.sv", design)]);
    let run = sandbox.run("vouch check top.sv --certify -o out");
    run.says("(known) holds").says("(beyond) fails in step 0");
    let model = sandbox.text("out/model.btor2");
    let is_write = |line: &&str| line.split(' ').nth(1) == Some("write");
    // One for the exception, and one for the port.
    assert_eq!(model.lines().filter(is_write).count(), 2, "{model}");
    let run = sandbox.run("vouch check top.sv --parameter LAST=2998 --property known");
    run.answers("UNSAFE");
}

#[test]
fn an_invariant_is_about_the_circuit_of_a_model_that_fits_one() {
    let sandbox = Sandbox::new();
    let small = sandbox
        .text("examples/memory.btor2")
        .replace("bitvec 32", "bitvec 6");
    sandbox.write("small.btor2", small);
    (sandbox.run("vouch check small.btor2 --invariant clauses -o proof")).answers("SAFE");
    assert!(sandbox.text("clauses").contains("memory[63][0]"));
    assert!(sandbox.read("proof").starts_with(b"aig "));
    sandbox
        .run("vouch-certify small.btor2 clauses")
        .answers("VALID safe");
}

#[test]
fn a_batch_takes_word_level_evidence_from_its_cache() {
    let sandbox = mirror();
    let odd = sandbox
        .text("examples/memory.btor2")
        .replace("add 2 9 9", "or 2 9 9");
    sandbox.write("odd.btor2", odd);
    let batch = "vouch batch mirror.sv odd.btor2 examples/memory.btor2 --cache cache -o";
    sandbox.run(&format!("{batch} first")).exits(1);
    (sandbox.run(&format!("{batch} second")).exits(1)).says("3 of 3 certified, 3 from the cache");
}
