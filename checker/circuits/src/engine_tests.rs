//! Circuits on which an engine would count through billions of values, but for one technique.

use vouch_circuits::{Builder, Circuit, Latch, Lit};
use vouch_runtime::{Monitor, Pace};
use vouch_words::Gates;

use crate::simplify::merge_equivalent_signals;
use crate::{Answer, Engine, Settings, check};

/// A tenth of a second in a release build.
const BUDGET: u64 = 30_000_000;
const WIDTH: usize = 32;

/// A circuit under construction, whose latches start at 0.
struct Draft {
    gates: Gates,
    inputs: Vec<Lit>,
    latches: Vec<Lit>,
}

impl Draft {
    fn new(inputs: usize, latches: usize) -> Draft {
        let mut leaves = Vec::from_iter((1..=inputs + latches).map(Lit::positive));
        Draft {
            gates: Gates(Builder::new(1 + inputs + latches)),
            latches: leaves.split_off(inputs),
            inputs: leaves,
        }
    }

    fn equals(&mut self, word: &[Lit], value: u64) -> Lit {
        let bits = word.iter().enumerate();
        let bits = bits.map(|(at, &bit)| bit ^ (value >> at & 1 == 0));
        self.gates.0.all(&Vec::from_iter(bits))
    }

    fn plus_one(&mut self, word: &[Lit]) -> Vec<Lit> {
        let mut carry = Lit::TRUE;
        let mut add = |&bit: &Lit| {
            let sum;
            (sum, carry) = self.gates.0.half_add(bit, carry);
            sum
        };
        word.iter().map(&mut add).collect()
    }

    fn finish(self, nexts: Vec<Lit>, bad: Lit) -> Circuit {
        let reset = Lit::FALSE;
        Circuit {
            inputs: self.inputs.len(),
            latches: Vec::from_iter(nexts.into_iter().map(|next| Latch { next, reset })),
            gates: self.gates.0.into_gates(),
            bads: vec![bad],
            ..Circuit::default()
        }
    }

    fn answer(self, nexts: Vec<Lit>, bad: Lit, engine: Engine) -> Answer {
        let circuit = self.finish(nexts, bad);
        let settings = Settings {
            engine,
            ..Settings::default()
        };
        check(&circuit, &settings, &Monitor::default().part(Some(BUDGET)))
    }
}

#[test]
fn simulation_tries_the_value_that_an_input_is_compared_with() {
    let mut draft = Draft::new(WIDTH, 1);
    let is_key = draft.equals(&draft.inputs.clone(), 0xdead_beef);
    let twice = draft.gates.0.and(is_key, draft.latches[0]);
    let answer = draft.answer(vec![is_key], twice, Engine::Simulation);
    assert!(matches!(answer, Answer::Unsafe(_)), "{answer:?}");
}

#[test]
fn a_lemma_says_that_two_words_are_equal() {
    // Both words load an input each, and then count. A flag says that they were loaded alike.
    let mut draft = Draft::new(1 + 2 * WIDTH, 2 * WIDTH + 1);
    let (inputs, latches) = (draft.inputs.clone(), draft.latches.clone());
    let (load, flag) = (inputs[2 * WIDTH], latches[2 * WIDTH]);
    let (mut nexts, mut zeros) = (Vec::new(), Vec::new());
    for (word, input) in latches.chunks_exact(WIDTH).zip(inputs.chunks_exact(WIDTH)) {
        let counted = draft.plus_one(word);
        nexts.extend(draft.gates.choose(load, input, &counted));
        zeros.push(draft.equals(word, 0));
    }
    let alike = (draft.gates).equal(&inputs[..WIDTH], &inputs[WIDTH..2 * WIDTH]);
    nexts.push(draft.gates.0.mux(load, alike, flag));
    let bad = draft.gates.0.all(&[flag, zeros[0], !zeros[1]]);
    let Answer::Safe(invariant) = draft.answer(nexts, bad, Engine::Signals) else {
        panic!("not proved");
    };
    assert!(invariant.clauses.len() < WIDTH / 2, "{invariant:?}");
}

/// The inputs guess the next value of a counter, which may start again at 20. Once a guess is wrong,
/// the counter has any value, and is no longer bad at `bad_value`.
fn guessed_counter(bad_value: u64) -> Answer {
    let mut draft = Draft::new(WIDTH, WIDTH + 1);
    let (guess, latches) = (draft.inputs.clone(), draft.latches.clone());
    let (counter, has_erred) = (&latches[..WIDTH], latches[WIDTH]);
    let (counted, is_last) = (draft.plus_one(counter), draft.equals(counter, 20));
    let next = draft.gates.choose(is_last, &[Lit::FALSE; WIDTH], &counted);
    let is_right = draft.gates.equal(&guess, &next);
    let nexts = [guess, vec![draft.gates.0.or(has_erred, !is_right)]].concat();
    let is_hit = draft.equals(counter, bad_value);
    let bad = draft.gates.0.and(is_hit, !has_erred);
    draft.answer(nexts, bad, Engine::Forward)
}

#[test]
fn the_walk_sums_up_the_wrong_guesses_in_few_cubes() {
    let Answer::Safe(invariant) = guessed_counter(21) else {
        panic!("not proved");
    };
    assert!(invariant.clauses[0].len() < 100, "{invariant:?}");
    let Answer::Unsafe(trace) = guessed_counter(20) else {
        panic!("not refuted");
    };
    assert_eq!(trace.inputs.len(), 21);
}

#[test]
fn a_search_that_keeps_to_the_states_merges_no_signal_that_reads_an_input() {
    // The first latch implies the second, so `bad` is always false. It reads an input.
    let mut draft = Draft::new(3, 2);
    let (inputs, latches) = (draft.inputs.clone(), draft.latches.clone());
    let nexts = vec![draft.gates.0.and(inputs[0], inputs[1]), inputs[0]];
    let first = draft.gates.0.and(inputs[2], latches[0]);
    let bad = draft.gates.0.and(first, !latches[1]);
    let (circuit, monitor) = (draft.finish(nexts, bad), Monitor::default());
    for keeps_to_states in [false, true] {
        let settings = Settings {
            keeps_to_states,
            ..Settings::default()
        };
        let merged = merge_equivalent_signals(&circuit, &settings, &Pace::new(&monitor));
        assert_eq!(merged.unwrap().is_none(), keeps_to_states);
    }
}
