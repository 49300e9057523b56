//! The bit-blaster against word-level simulation.
//!
//! Every result is stored in a state. The circuit is simulated, its latches are written into a
//! counterexample as claims about those states, and the word-level run must bear them all out.

use fastrand::Rng;
use vouch_circuits::{Circuit, Lit, Node};
use vouch_evidence::circuits::Trace;
use vouch_evidence::words::Counterexample;
use vouch_words::{Model, Run};

use super::{model, written};

const UNARY: &str = "not inc dec neg";
const REDUCTIONS: &str = "redand redor redxor";
const BINARY: &str =
    "and nand nor or xnor xor rol ror sll sra srl add sub mul udiv urem sdiv srem smod";
const PREDICATES: &str =
    "eq neq ugt ugte ult ulte sgt sgte slt slte uaddo saddo usubo ssubo umulo smulo udivo sdivo";

/// The widths of an address and of an element; a bit-vector has no address.
type Sort = (usize, usize);
const BIT: Sort = (0, 1);

#[derive(Default)]
struct Builder {
    text: String,
    lines: usize,
    values: Vec<(usize, Sort)>,
    /// Each state's sort, and whether it has latches.
    states: Vec<(Sort, bool)>,
}

impl Builder {
    fn line(&mut self, text: &str) -> usize {
        self.lines += 1;
        self.text += &format!("{} {text}\n", self.lines);
        self.lines
    }

    fn typed(&mut self, keyword: &str, (address, width): Sort, rest: &str) -> usize {
        let mut sort = self.line(&format!("sort bitvec {width}"));
        if address > 0 {
            let address = self.line(&format!("sort bitvec {address}"));
            sort = self.line(&format!("sort array {address} {sort}"));
        }
        self.line(&format!("{keyword} {sort} {rest}"))
    }

    fn leaf(&mut self, keyword: &str, sort: Sort, rest: &str) -> usize {
        let id = self.typed(keyword, sort, rest);
        self.values.push((id, sort));
        id
    }

    fn state(&mut self, sort: Sort, init: Option<String>, next: Option<String>) -> usize {
        let id = self.typed("state", sort, "");
        self.states.push((sort, init.is_some() || next.is_some()));
        for (keyword, value) in [("init", init), ("next", next)] {
            if let Some(value) = value {
                self.typed(keyword, sort, &format!("{id} {value}"));
            }
        }
        id
    }

    fn apply(&mut self, keyword: &str, sort: Sort, operands: &[String]) -> usize {
        let id = self.leaf(keyword, sort, &operands.join(" "));
        self.state(sort, None, Some(id.to_string()));
        id
    }

    /// Mostly a value from before, so that gates meet their own operands again.
    fn pick(&mut self, rng: &mut Rng, sort: Sort) -> String {
        let known: Vec<_> = self.values.iter().filter(|value| value.1 == sort).collect();
        let id = match (rng.choice(known).copied(), rng.u8(..12)) {
            (Some((id, _)), 3..) => id,
            (_, 0) if sort.0 == 0 => {
                let digits: String = random_word(rng, sort.1).into_iter().map(digit).collect();
                self.leaf("const", sort, &digits)
            }
            (_, 1) => {
                let init_sort = if rng.bool() { sort } else { (0, sort.1) };
                let [init, next] =
                    [init_sort, sort].map(|sort| rng.bool().then(|| self.pick(rng, sort)));
                let id = self.state(sort, init, next);
                self.values.push((id, sort));
                id
            }
            _ => self.leaf("input", sort, ""),
        };
        let sign = if sort.0 == 0 && rng.bool() { "-" } else { "" };
        format!("{sign}{id}")
    }

    fn add_random(&mut self, rng: &mut Rng, width: usize, address: usize) {
        let (word, array) = ((0, width), (address, width));
        let (lower, extra) = (rng.usize(..width), rng.usize(..3));
        let upper = rng.usize(lower..width);
        let (keywords, sort, sorts, numbers) = match rng.u8(..16) {
            0 => (UNARY, word, vec![word], vec![]),
            1 => (REDUCTIONS, BIT, vec![word], vec![]),
            2..=4 => (BINARY, word, vec![word; 2], vec![]),
            5 | 6 => (PREDICATES, BIT, vec![word; 2], vec![]),
            7 => ("iff implies and or", BIT, vec![BIT; 2], vec![]),
            8 => ("uext sext", (0, width + extra), vec![word], vec![extra]),
            9 => (
                "slice",
                (0, upper - lower + 1),
                vec![word],
                vec![upper, lower],
            ),
            10 => (
                "concat",
                (0, width + address),
                vec![word, (0, address)],
                vec![],
            ),
            11 => ("ite", word, vec![BIT, word, word], vec![]),
            12 => ("ite", array, vec![BIT, array, array], vec![]),
            13 => ("eq neq", BIT, vec![array; 2], vec![]),
            14 => ("read", word, vec![array, (0, address)], vec![]),
            _ => ("write", array, vec![array, (0, address), word], vec![]),
        };
        let keyword = rng.choice(keywords.split(' ').collect::<Vec<_>>()).unwrap();
        let mut operands: Vec<String> =
            sorts.into_iter().map(|sort| self.pick(rng, sort)).collect();
        operands.extend(numbers.iter().map(usize::to_string));
        let id = self.apply(keyword, sort, &operands);
        if keyword == "write" {
            let port = [self.pick(rng, BIT), id.to_string(), operands[0].clone()];
            self.apply("ite", sort, &port);
        }
    }

    /// Panics unless both meanings agree on this run, and unless one wrong bit would be noticed.
    fn check(
        mut self,
        rng: &mut Rng,
        mut vectors: impl FnMut(&mut Rng, &Circuit) -> Vec<Vec<bool>>,
    ) {
        // With a free state, every step has a part for states.
        self.state(BIT, None, None);
        let model = model(&self.text);
        let circuit = model.to_circuit().unwrap();
        let inputs = vectors(rng, &circuit);
        let mut latches = simulate(&circuit, &inputs, rng);
        let known = |bits: &Vec<bool>| bits.iter().copied().map(Some).collect();
        let trace = Trace {
            properties: Vec::new(),
            initial: known(&latches[0]),
            inputs: inputs.iter().map(known).collect(),
        };
        let text = written(&model, &trace);
        assert_eq!(
            contradiction(&model, &self.with_claims(&text, &latches)),
            None,
            "{}",
            self.text
        );

        // The last state with latches has a next, so nothing but the model decides it.
        *latches.last_mut().unwrap().last_mut().unwrap() ^= true;
        assert!(contradiction(&model, &self.with_claims(&text, &latches)).is_some());
    }

    fn with_claims(&self, counterexample: &str, latches: &[Vec<bool>]) -> String {
        let mut text = String::new();
        for line in counterexample.lines() {
            if let Some(step) = line.strip_prefix('@') {
                let mut bits = latches[step.parse::<usize>().unwrap()].iter().copied();
                let stored = self.states.iter().enumerate().filter(|(_, state)| state.1);
                for (position, &((address, width), _)) in stored {
                    for element in 0..1 << address {
                        let word: Vec<char> = bits.by_ref().take(width).map(digit).collect();
                        let word: String = word.iter().rev().collect();
                        text += &match address {
                            0 => format!("{position} {word}\n"),
                            _ => format!("{position} [{element:0address$b}] {word}\n"),
                        };
                    }
                }
            }
            text += &format!("{line}\n");
        }
        text
    }
}

fn digit(bit: bool) -> char {
    if bit { '1' } else { '0' }
}

/// Often in long runs of equal bits, which is where zero, the extremes and long carries are.
fn random_word(rng: &mut Rng, width: usize) -> Vec<bool> {
    let (mut bit, run) = (rng.bool(), [2, 2, 8, 64][rng.usize(..4)]);
    let next = |_| {
        bit ^= rng.usize(..run) == 0;
        bit
    };
    (0..width).map(next).collect()
}

fn random_vectors(rng: &mut Rng, circuit: &Circuit, steps: usize) -> Vec<Vec<bool>> {
    (0..steps)
        .map(|_| random_word(rng, circuit.inputs))
        .collect()
}

/// The latches in each step.
fn simulate(circuit: &Circuit, inputs: &[Vec<bool>], rng: &mut Rng) -> Vec<Vec<bool>> {
    let value = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
    let order = circuit.reset_order().unwrap();
    let (mut steps, mut previous) = (Vec::new(), Vec::new());
    for vector in inputs {
        let mut values: Vec<bool> = (0..circuit.var_count()).map(|_| rng.bool()).collect();
        for &var in &order {
            values[var] = match circuit.node(var) {
                Node::False => false,
                Node::Input(index) => vector[index],
                Node::Latch(index) if steps.is_empty() => {
                    value(&values, circuit.latches[index].reset)
                }
                Node::Latch(index) => value(&previous, circuit.latches[index].next),
                Node::And(a, b) => value(&values, a) && value(&values, b),
            };
        }
        steps.push(values[circuit.latch_lit(0).var()..circuit.gate_lit(0).var()].to_vec());
        previous = values;
    }
    steps
}

fn contradiction(model: &Model, counterexample: &str) -> Option<String> {
    let traces = Counterexample::parse(counterexample.as_bytes()).unwrap();
    let mut run = Run::start(model, &traces[0].frames).unwrap();
    while run.contradiction().is_none() && run.advance() {}
    run.contradiction()
}

fn every_operator(width: usize) -> Builder {
    let (mut builder, word) = (Builder::default(), (0, width));
    let operands = [(); 2].map(|()| builder.leaf("input", word, "").to_string());
    for (keywords, sort, arity) in [
        (UNARY, word, 1),
        (REDUCTIONS, BIT, 1),
        (BINARY, word, 2),
        (PREDICATES, BIT, 2),
    ] {
        for keyword in keywords.split(' ') {
            builder.apply(keyword, sort, &operands[..arity]);
        }
    }
    builder
}

#[test]
fn every_operator_on_all_narrow_values() {
    for width in 1..=5 {
        every_operator(width).check(&mut Rng::with_seed(0), |_, circuit| {
            let vector = |step: usize| {
                (0..circuit.inputs)
                    .map(|bit| step >> bit & 1 == 1)
                    .collect()
            };
            (0..=1 << (2 * width)).map(vector).collect()
        });
    }
}

#[test]
fn every_operator_on_wide_values() {
    for width in [7, 8, 13, 32, 33, 64, 65] {
        every_operator(width).check(&mut Rng::with_seed(width as u64), |rng, circuit| {
            let mut vectors = random_vectors(rng, circuit, 40);
            // Only small amounts shift by less than the whole word.
            for vector in vectors.iter_mut().step_by(3) {
                vector[width + 6..2 * width].fill(false);
            }
            vectors
        });
    }
}

#[test]
fn random_models() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (width, address) = ([1, 1, 2, 3, 5, 9][rng.usize(..6)], rng.usize(1..=3));
        let mut builder = Builder::default();
        for _ in 0..30 {
            builder.add_random(rng, width, address);
        }
        builder.check(rng, |rng, circuit| random_vectors(rng, circuit, 10));
    }
}

/// Only the bits that the slices read get gates.
#[test]
fn slices_of_a_shift_that_nothing_else_reads() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (mut builder, width) = (Builder::default(), rng.usize(1..70));
        let word = builder.pick(rng, (0, width));
        let bits = rng.usize(1..=width.min(7));
        let amount = builder.leaf("input", (0, bits), "");
        let amount = builder.typed("uext", (0, width), &format!("{amount} {}", width - bits));
        let keyword = ["srl", "sra"][rng.usize(..2)];
        let shifted = builder.typed(keyword, (0, width), &format!("{word} {amount}"));
        for sign in ["", "-"] {
            let upper = rng.usize(..width) / rng.usize(1..8);
            let lower = rng.usize(..=upper);
            let operands = [format!("{sign}{shifted} {upper} {lower}")];
            builder.apply("slice", (0, upper - lower + 1), &operands);
        }
        builder.check(rng, |rng, circuit| random_vectors(rng, circuit, 30));
    }
}
