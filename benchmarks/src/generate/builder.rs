//! A small language for circuits with named signals. Words have their lowest bit first.

use vouch_circuits::{Circuit, Latch, Lit, Section};

/// Takes inputs first, then registers, then logic, which is how a [`Circuit`] is numbered.
#[derive(Default)]
pub struct Builder {
    circuit: Circuit,
}

impl Builder {
    /// The circuit, with one named bad state.
    pub fn finish(mut self, name: &str, bad: Lit) -> Circuit {
        self.circuit.bads.push(bad);
        self.circuit
            .symbols
            .insert((Section::Bad, 0), name.to_owned());
        self.circuit
    }

    pub fn input(&mut self, name: &str) -> Lit {
        assert!(
            self.circuit.latches.is_empty(),
            "inputs come before registers"
        );
        self.circuit
            .symbols
            .insert((Section::Input, self.circuit.inputs), name.to_owned());
        self.circuit.inputs += 1;
        self.circuit.input_lit(self.circuit.inputs - 1)
    }

    pub fn inputs(&mut self, name: &str, width: usize) -> Vec<Lit> {
        (0..width)
            .map(|bit| self.input(&format!("{name}[{bit}]")))
            .collect()
    }

    pub fn latch(&mut self, name: &str, reset: bool) -> Lit {
        assert!(self.circuit.gates.is_empty(), "registers come before logic");
        let index = self.circuit.latches.len();
        self.circuit
            .symbols
            .insert((Section::Latch, index), name.to_owned());
        let lit = self.circuit.latch_lit(index);
        self.circuit.latches.push(Latch {
            next: lit,
            reset: Lit::FALSE ^ reset,
        });
        lit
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

    pub fn and(&mut self, left: Lit, right: Lit) -> Lit {
        match (left.min(right), left.max(right)) {
            (Lit::FALSE, _) => Lit::FALSE,
            (Lit::TRUE, other) => other,
            (low, high) => {
                self.circuit.gates.push([high, low]);
                self.circuit.gate_lit(self.circuit.gates.len() - 1)
            }
        }
    }

    pub fn or(&mut self, left: Lit, right: Lit) -> Lit {
        !self.and(!left, !right)
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter()
            .fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: &[Lit]) -> Lit {
        !self.all(lits.iter().map(|&lit| !lit))
    }

    pub fn at_least_two(&mut self, lits: &[Lit]) -> Lit {
        let (mut one, mut two) = (Lit::FALSE, Lit::FALSE);
        for &lit in lits {
            let second = self.and(one, lit);
            (one, two) = (self.or(one, lit), self.or(two, second));
        }
        two
    }

    fn multiplex(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    fn xor(&mut self, left: Lit, right: Lit) -> Lit {
        self.multiplex(left, !right, right)
    }

    pub fn choose(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        then.iter()
            .zip(otherwise)
            .map(|(&a, &b)| self.multiplex(condition, a, b))
            .collect()
    }

    pub fn equals(&mut self, word: &[Lit], value: usize) -> Lit {
        self.all(
            word.iter()
                .enumerate()
                .map(|(bit, &lit)| lit ^ !has_bit(value, bit)),
        )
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
