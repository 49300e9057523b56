//! A small language for circuits with named signals. Words have their lowest bit first.

use std::ops::{Deref, DerefMut};

use vouch_circuits::{Builder, Circuit, Latch, Lit, Section};

/// Takes inputs first, then registers. Its gates are those of the [`Builder`].
pub struct Design {
    circuit: Circuit,
    gates: Builder,
}

impl Deref for Design {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.gates
    }
}

impl DerefMut for Design {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.gates
    }
}

impl Design {
    pub fn new() -> Design {
        Design {
            circuit: Circuit::default(),
            gates: Builder::new(1),
        }
    }

    /// The circuit, with one named bad state.
    pub fn finish(mut self, name: &str, bad: Lit) -> Circuit {
        self.circuit.bads.push(bad);
        self.name(Section::Bad, 0, name);
        let leaves = (1..self.circuit.var_count()).map(Lit::positive);
        self.gates.finish(self.circuit, leaves)
    }

    fn name(&mut self, section: Section, index: usize, name: &str) {
        (self.circuit.symbols).insert((section, index), name.to_owned());
    }

    pub fn input(&mut self, name: &str) -> Lit {
        assert!(self.circuit.latches.is_empty(), "inputs come first");
        self.name(Section::Input, self.circuit.inputs, name);
        self.circuit.inputs += 1;
        self.leaf()
    }

    pub fn inputs(&mut self, name: &str, width: usize) -> Vec<Lit> {
        (0..width)
            .map(|bit| self.input(&format!("{name}[{bit}]")))
            .collect()
    }

    pub fn latch(&mut self, name: &str, reset: bool) -> Lit {
        let (next, reset) = (self.leaf(), Lit::FALSE ^ reset);
        assert_eq!(next.var(), self.circuit.var_count(), "logic comes last");
        self.name(Section::Latch, self.circuit.latches.len(), name);
        self.circuit.latches.push(Latch { next, reset });
        next
    }

    pub fn register(&mut self, name: &str, width: usize, reset: usize) -> Vec<Lit> {
        (0..width)
            .map(|bit| self.latch(&format!("{name}[{bit}]"), has_bit(reset, bit)))
            .collect()
    }

    /// A register that starts at 0 and is wide enough for `most`.
    pub fn register_up_to(&mut self, name: &str, most: usize) -> Vec<Lit> {
        self.register(name, most.ilog2() as usize + 1, 0)
    }

    /// The register takes the value in the next step if `enable` holds, and else keeps its own.
    pub fn update(&mut self, register: &[Lit], enable: Lit, value: &[Lit]) {
        for (latch, next) in register.iter().zip(self.choose(enable, value, register)) {
            self.circuit.latches[latch.var() - 1 - self.circuit.inputs].next = next;
        }
    }

    pub fn any(&mut self, lits: &[Lit]) -> Lit {
        lits.iter().fold(Lit::FALSE, |any, &lit| self.or(any, lit))
    }

    pub fn at_least_two(&mut self, lits: &[Lit]) -> Lit {
        let (mut one, mut two) = (Lit::FALSE, Lit::FALSE);
        for &lit in lits {
            let second = self.and(one, lit);
            (one, two) = (self.or(one, lit), self.or(two, second));
        }
        two
    }

    pub fn choose(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        then.iter()
            .zip(otherwise)
            .map(|(&a, &b)| self.mux(condition, a, b))
            .collect()
    }

    pub fn equals(&mut self, word: &[Lit], value: usize) -> Lit {
        let agrees = |(bit, &lit): (usize, &Lit)| lit ^ !has_bit(value, bit);
        self.all(&Vec::from_iter(word.iter().enumerate().map(agrees)))
    }

    pub fn differ(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        let bits: Vec<Lit> = left
            .iter()
            .zip(right)
            .map(|(&a, &b)| self.xor(a, b))
            .collect();
        self.any(&bits)
    }

    /// The word that `index` names, counting from `first`; the first word if it names none.
    pub fn select(&mut self, words: &[Vec<Lit>], index: &[Lit], first: usize) -> Vec<Lit> {
        (first..)
            .zip(words)
            .skip(1)
            .fold(words[0].clone(), |chosen, (position, word)| {
                let here = self.equals(index, position);
                self.choose(here, word, &chosen)
            })
    }

    /// One more if `up` holds, and else one less.
    pub fn step(&mut self, word: &[Lit], up: Lit) -> Vec<Lit> {
        let mut carry = Lit::TRUE;
        let mut sum = Vec::new();
        for &bit in word {
            sum.push(self.xor(carry, bit));
            let propagates = self.xor(!up, bit);
            carry = self.and(carry, propagates);
        }
        sum
    }

    /// Makes a register count up when enabled, and return to 0 after `last`.
    pub fn cycle(&mut self, register: &[Lit], enable: Lit, last: usize) {
        let wraps = self.equals(register, last);
        let successor = self.step(register, Lit::TRUE);
        let next: Vec<Lit> = successor
            .into_iter()
            .map(|bit| self.and(!wraps, bit))
            .collect();
        self.update(register, enable, &next);
    }
}

fn has_bit(value: usize, bit: usize) -> bool {
    value
        .checked_shr(bit as u32)
        .is_some_and(|rest| rest & 1 == 1)
}
