//! Large models, under caps on memory and CPU time that are linear in their size.
//!
//! Each test's name has its usual size. `docs/limits.md` says how to run the full sizes.

mod models;
mod refusals;

use std::env;

use vouch_test_kit::{Run, Sandbox, setting};

const MILLION: usize = 1_000_000;
/// Deep enough that a recursive walk overflows a thread's stack.
const LEAST_SIZE: usize = 100_000;

/// A model in the file `model`, and what each command on it may use.
struct Trial {
    sandbox: Sandbox,
    size: usize,
    kibibytes: usize,
}

impl Trial {
    fn new(full_size: usize, bytes_each: usize, model: impl FnOnce(usize) -> String) -> Trial {
        let percent = setting("VOUCH_TEST_PERCENT").unwrap_or(0) as usize;
        let size = (full_size / 100 * percent).max(LEAST_SIZE);
        let sandbox = Sandbox::new();
        sandbox.write("model", model(size));
        Trial {
            sandbox,
            size,
            kibibytes: (100 << 10) + size * bytes_each / 1024,
        }
    }

    /// The cap also counts the deep stacks that the program engines reserve.
    fn with_stacks(mut self) -> Trial {
        self.kibibytes += 1 << 20;
        self
    }

    fn run(&self, command: &str) -> Run {
        let wrapper = env::var("VOUCH_TEST_WRAPPER").unwrap_or_default();
        let (kibibytes, seconds) = (self.kibibytes, 20 + self.size / 5_000);
        let caps = format!("ulimit -d {kibibytes}; ulimit -t {seconds}");
        let ran = (self.sandbox).run(&format!("{caps}; {wrapper} {command}"));
        let last_words = ran.stderr.lines().last().unwrap_or_default();
        println!("{}\t{command}\t{last_words}", self.size);
        ran
    }

    /// What a command that has no verdict writes to the file `out`.
    fn output(&self, command: &str) -> Vec<u8> {
        let ran = self.run(command);
        ran.exits(0);
        self.sandbox.read("out")
    }

    /// Leaves the evidence in the file `evidence`.
    fn decide(&self, flags: &str, verdict: &str) {
        (self.run(&format!("vouch check model -j1 -o evidence {flags}"))).answers(verdict);
        let claim = verdict.to_lowercase();
        (self.run("vouch-certify model evidence -j1")).answers(&format!("VALID {claim}"));
    }

    /// Shows and shortens a counterexample of this many steps, none of which can go.
    fn replay(&self, steps: usize) {
        let lines = |text: Vec<u8>| text.iter().filter(|&&byte| byte == b'\n').count();
        let table = self.output("vouch simulate model evidence >out");
        assert_eq!(lines(table), 2 + steps);
        let waveform = self.output("vouch simulate model evidence --vcd - >out");
        assert!(waveform.ends_with(format!("#{}\n", 10 * steps).as_bytes()));
        self.output("vouch simulate model evidence --shorten - >out");
        self.run("vouch-certify model out").answers("VALID unsafe");
    }
}

/// Takes a safe and an unsafe circuit through every command.
fn try_circuits(full_size: usize, bytes_each: usize, model: fn(usize, bool) -> String) {
    Trial::new(full_size, bytes_each, |size| model(size, true)).decide("", "SAFE");
    let trial = Trial::new(full_size, bytes_each, |size| model(size, false));
    trial.decide("", "UNSAFE");
    trial.replay(2);
    assert!(trial.output("vouch convert model out").starts_with(b"aig "));
    let each = trial.run("vouch check out -j1 --keep-going --shorten --certify");
    each.answers("UNSAFE").says("fails in step 1");
}

#[test]
fn a_hundred_thousand_gates() {
    try_circuits(10 * MILLION, 1000, models::gates);
}

#[test]
fn a_chain_a_hundred_thousand_gates_deep() {
    try_circuits(MILLION, 2000, models::chain);
}

#[test]
fn a_btor2_chain_a_hundred_thousand_nodes_deep() {
    try_circuits(MILLION, 2500, models::word_chain);
}

#[test]
fn a_hundred_thousand_latches() {
    try_circuits(MILLION, 2000, models::latches);
}

#[test]
fn twelve_and_a_half_thousand_properties() {
    const LATCHES_AND_GATES_EACH: usize = 8;
    for (is_safe, verdict) in [(true, "SAFE"), (false, "UNSAFE")] {
        let model = |size| models::properties(size / LATCHES_AND_GATES_EACH, is_safe);
        let trial = Trial::new(LATCHES_AND_GATES_EACH * 100_000, 2000, model);
        trial.decide("", verdict);
        (trial.run("vouch check model -j1 --keep-going -o each")).answers(verdict);
        (trial.run("vouch-certify --manifest each/manifest.json -j1")).answers("VALID");
    }
}

#[test]
fn a_trace_of_a_hundred_thousand_steps() {
    let trial = Trial::new(MILLION, 500, |steps| models::counter(steps, 1));
    trial.decide("--engine simulation", "UNSAFE");
    trial.replay(trial.size);
}

#[test]
fn a_c_counterexample_of_a_hundred_thousand_laps() {
    let trial = Trial::new(MILLION, 1000, models::c_loop).with_stacks();
    trial.sandbox.run("mv model model.c");
    (trial.run("vouch check model.c -j1 -o evidence")).answers("UNSAFE");
    (trial.run("vouch-certify model.c evidence")).answers("VALID unsafe");
}

#[test]
fn an_automaton_of_a_hundred_thousand_edges() {
    let trial = Trial::new(MILLION, 4000, models::automaton).with_stacks();
    trial.decide("", "UNSAFE");
}
