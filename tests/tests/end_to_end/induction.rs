//! Assertions that hold together, and what is said when induction lacks a lemma.

use serde_json::json;
use vouch_test_kit::Sandbox;

/// A word is followed through a queue. The assertions are inductive together, and slow for IC3.
const QUEUE: &str = "
module queue(input clk, push, pop, input [7:0] data);
  reg [7:0] slots [0:15];
  reg [4:0] head = 0, tail = 0, fill = 0;
  (* anyconst *) reg [4:0] watched;
  reg [7:0] copy;
  wire pushes = push && fill != 16, pops = pop && fill != 0;
  wire [4:0] place = watched - tail, difference = head - tail;
  always @(posedge clk) begin
    if (pushes) begin
      slots[head[3:0]] <= data;
      head <= head + 1;
      if (head == watched) copy <= data;
    end
    if (pops) tail <= tail + 1;
    fill <= fill + pushes - pops;
  end
  always @* begin
    counted: assert (fill == difference);
    fits: assert (fill <= 16);
    if (place < fill) kept: assert (slots[watched[3:0]] == copy);
    full: cover (fill == 16);
  end
endmodule
";

/// `count` stays below 10, but from an unreachable value it may wait and then go on to 200.
const COUNTER: &str = "
module counter(input clk, step, input [3:0] noise);
  reg [7:0] count = 0;
  reg [3:0] other = 0;
  wire [7:0] successor = count + 1;
  always @(posedge clk) begin
    if (step) count <= count == 9 ? 0 : successor;
    other <= noise & 4'b0111;
  end
  always @* small_enough: assert (count != 200);
  always @* masked: assert (other < 8);
endmodule
";

#[test]
fn assertions_that_are_inductive_together_share_one_proof() {
    let sandbox = Sandbox::with(&[("queue.sv", QUEUE)]);
    let run = sandbox.run("vouch check queue.sv --jobs 1 --timeout 120 --certify -o out");
    run.answers("SAFE")
        .says("(kept) holds")
        .says("(full) is reached in step 16");
    sandbox.run("ls out/b*.aig | wc -l").says("1");
    sandbox
        .run("vouch-certify --manifest out/manifest.json")
        .answers("VALID");
}

#[test]
fn a_missing_lemma_is_shown_with_the_registers_that_matter() {
    let sandbox = Sandbox::with(&[("counter.sv", COUNTER)]);
    let check = "vouch check counter.sv --engine induction --jobs 1 --timeout 3";
    (sandbox.run(&format!("{check} -o out")).answers("UNKNOWN"))
        .says("(masked) holds")
        .says("(small_enough) is undecided; no failure up to step")
        .says("(small_enough) is not inductive")
        .says("that state has count = 8'hc")
        .says("out/b0.induction.vcd");
    // The wire is there, and ends one above the value that fails.
    sandbox
        .run("cat out/b0.induction.vcd")
        .says("successor")
        .says("b11001001 ");
    let report = sandbox.run(&format!("{check} --json")).json();
    let registers = report["induction_failure"]["registers"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(registers.iter().map(|own| &own["name"])),
        [&json!("count")]
    );

    let with_lemma = COUNTER.replace("endmodule", "always @* assert (count < 10);\nendmodule");
    sandbox.write("counter.sv", with_lemma);
    sandbox
        .run("vouch check counter.sv --engine induction --certify")
        .answers("SAFE");
}
