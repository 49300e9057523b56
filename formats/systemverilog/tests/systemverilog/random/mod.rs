//! Seeded random designs, run by a simulator and as the circuit.
//!
//! A batch of designs shares one top module, so that it needs one run of each program. Wherever
//! the simulator has a 0 or a 1 the circuit must have the same, whatever its free inputs are, and
//! where it has an `x` the circuit must follow them. `VOUCH_TEST_CASES` counts batches.

mod expressions;
mod modules;

use std::env;
use std::fmt::Write;

use fastrand::Rng;
use vouch_circuits::{Circuit, Lit, Section};
use vouch_systemverilog::Options;
use vouch_test_kit::{Run, Sandbox, rngs};

use self::modules::{INPUT_BITS, Module};

const STEPS: usize = 24;

/// The ports, from the lowest bit of a step's stimulus upwards.
const PORTS: &str = "input clk, other_clk, rst, go, input [127:0] in";

struct Simulator {
    script: &'static str,
    designs_per_batch: usize,
    is_for_verilator: bool,
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn random_designs_agree_with_icarus() {
    let icarus = Simulator {
        script: "iverilog -g2012 -gstrict-expr-width -o bench bench.sv top.sv && vvp -n bench",
        designs_per_batch: 20,
        is_for_verilator: false,
    };
    icarus.assert_agrees(4);
}

#[test]
#[ignore = "needs Verilator"]
fn random_designs_agree_with_verilator() {
    let verilator = Simulator {
        script: "verilator --binary -Wno-fatal -Wno-lint -Wno-style --top-module bench bench.sv top.sv \
                 -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0' >&2 && obj_dir/Vbench +verilator+quiet",
        designs_per_batch: 30,
        is_for_verilator: true,
    };
    verilator.assert_agrees(1);
}

impl Simulator {
    fn assert_agrees(&self, batches: u64) {
        let disagreements = rngs(batches).flat_map(|rng| self.disagreements(rng));
        assert_eq!(disagreements.inspect(|it| eprintln!("{it}")).count(), 0);
    }

    /// The first one of each design in a batch. Every fourth batch has two clocks.
    fn disagreements(&self, mut rng: Rng) -> Vec<String> {
        let (seed, has_two_clocks) = (rng.get_seed(), rng.get_seed() % 4 == 3);
        let module = |index| Module::new(&mut rng, index, has_two_clocks, self.is_for_verilator);
        let modules = Vec::from_iter((0..self.designs_per_batch).map(module));
        let stimulus = Vec::from_iter((0..STEPS).map(|step| stimulus(&mut rng, step)));
        let sandbox = Sandbox::with(&[
            ("top.sv", &top(&modules)),
            ("bench.sv", &bench(&stimulus, has_two_clocks)),
        ]);
        let path = env::var_os("PATH").unwrap();
        let child = sandbox.command(self.script).env("PATH", path).spawn();
        let simulation = Run::finish(self.script, child.unwrap());
        let expected = Vec::from_iter(simulation.stdout.lines().map(str::as_bytes));
        if expected.len() != STEPS {
            return vec![format!(
                "seed {seed}: the simulator failed: {}",
                simulation.stderr
            )];
        }

        let design =
            vouch_systemverilog::read(&[sandbox.path("top.sv")], &Options::default(), |_| false);
        let circuit =
            crate::circuit(&design.unwrap_or_else(|error| panic!("seed {seed}: {error}")));
        let runs = [false, true].map(|free| simulate(&circuit, &stimulus, free));
        let (mut found, mut bits) = (Vec::new(), 0..);
        for module in &modules {
            let bits = Vec::from_iter(module.output_bits().zip(&mut bits));
            let mut all = (0..STEPS).flat_map(|step| bits.iter().map(move |&bit| (step, bit)));
            found.extend(all.find_map(|(step, (name, bit))| {
                let ours = match runs.each_ref().map(|run| run[step][bit]) {
                    [false, false] => '0',
                    [true, true] => '1',
                    _ => 'x',
                };
                let (theirs, text, steps) = (
                    char::from(expected[step][bit]),
                    &module.text,
                    &stimulus[..=step],
                );
                (ours != theirs).then(|| {
                    format!(
                        "seed {seed}: {name} has {ours} for {theirs} in\n{text}after {steps:x?}"
                    )
                })
            }));
        }
        found
    }
}

/// The four single bits of [`PORTS`], and `in`.
type Step = ([bool; 4], u128);

/// Nothing acts in step 0, since to a simulator a clock's first value is an edge.
fn stimulus(rng: &mut Rng, step: usize) -> Step {
    let data = match rng.u8(..6) {
        0 => rng.u128(..) & rng.u128(..) & rng.u128(..),
        1 => rng.u128(..) | rng.u128(..) | rng.u128(..),
        _ => rng.u128(..),
    };
    (
        [rng.bool(), rng.bool(), rng.u8(..8) == 0, true].map(|bit| bit && step > 0),
        data,
    )
}

fn top(modules: &[Module]) -> String {
    let mut below: usize = modules.iter().map(|it| it.output_bits().count()).sum();
    let mut text = format!(
        "module top ({PORTS}, output [{}:0] out);\n  always @* cover (go);\n",
        below - 1
    );
    for (index, module) in modules.iter().enumerate() {
        let width = module.output_bits().count();
        below -= width;
        writeln!(
            text,
            "  m{index} u{index} (clk, other_clk, rst, go, in, out[{below} +: {width}]);"
        )
        .unwrap();
    }
    modules
        .iter()
        .fold(text + "endmodule\n", |text, module| text + &module.text)
}

/// With one clock a step ends with its edge. With two, it starts with their new levels.
fn bench(stimulus: &[Step], has_two_clocks: bool) -> String {
    let mut text = format!(
        "module bench; reg clk = 0, other_clk = 0, rst = 0, go = 0; reg [{}:0] in;
           top dut (clk, other_clk, rst, go, in, ); initial begin\n",
        INPUT_BITS - 1
    );
    for (bits, data) in stimulus {
        let [clk, other_clk, rst, go] = bits.map(u8::from);
        let (before, after) = match has_two_clocks {
            true => (format!("clk = {clk}; other_clk = {other_clk};"), ""),
            false => ("clk = 0;".into(), "clk = 1;"),
        };
        let inputs = format!("rst = {rst}; go = {go}; in = 128'h{data:x};");
        writeln!(
            text,
            "#1 {before} #1 {inputs} #1 $display(\"%b\", dut.out); {after}"
        )
        .unwrap();
    }
    text + "end endmodule\n"
}

/// The outputs in each step, the highest first, with `free` for each input that is no port.
fn simulate(circuit: &Circuit, stimulus: &[Step], free: bool) -> Vec<Vec<bool>> {
    assert_eq!(circuit.name(Section::Input, 4), Some("in[0]"));
    let mut latches = Vec::from_iter(circuit.latches.iter().map(|it| match it.reset.var() {
        0 => it.reset == Lit::TRUE,
        _ => free,
    }));
    let step = |(bits, data): &Step| {
        let mut values = [&[false], &bits[..]].concat();
        values.extend((0..INPUT_BITS).map(|bit| data >> bit & 1 == 1));
        // A simulator that keeps to the standard loses a write that is out of range.
        let wraps = |input| {
            circuit
                .name(Section::Input, input)
                .is_some_and(|it| it.starts_with("$wraps"))
        };
        values.extend((values.len() - 1..circuit.inputs).map(|input| free && !wraps(input)));
        values.extend(&latches);
        let of = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
        for &[a, b] in &circuit.gates {
            values.push(of(&values, a) && of(&values, b));
        }
        latches = circuit
            .latches
            .iter()
            .map(|it| of(&values, it.next))
            .collect();
        circuit
            .outputs
            .iter()
            .rev()
            .map(|&lit| of(&values, lit))
            .collect()
    };
    stimulus.iter().map(step).collect()
}
