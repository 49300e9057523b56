//! Turns a recipe into its circuit. No gate is hashed or folded: that is left for Vouch to do.

use vouch_circuits::{Circuit, Latch, Lit};

use super::explicit::{State, bits, explore};
use super::recipe::{Bad, Gate, Pick, Recipe, Register, Reset};

/// Keeps explicit-state search to milliseconds.
const MOST_LATCHES: usize = 11;

pub fn build(recipe: &Recipe) -> Circuit {
    let mut registers = recipe.registers.as_slice();
    let width = |registers: &[Register]| registers.iter().map(Register::width).sum::<usize>();
    while width(registers) > MOST_LATCHES {
        registers = &registers[..registers.len() - 1];
    }

    let mut builder = Builder::new(recipe.inputs, width(registers));
    for gate in &recipe.logic {
        let output = builder.gate(gate, builder.signals.len());
        builder.signals.push(output);
    }
    for (index, register) in registers.iter().enumerate() {
        builder.register(register, width(&registers[..index]));
    }
    for clause in &recipe.constraints {
        let negated: Vec<Lit> = clause.iter().map(|&pick| !builder.any(pick)).collect();
        let broken = builder.all(negated);
        builder.circuit.constraints.push(!broken);
    }

    let reachable = explore(&builder.circuit).states;
    let bads = recipe.bads.iter().map(|bad| builder.bad(bad, &reachable));
    let bads = bads.collect();
    let mut circuit = builder.circuit;
    if recipe.old_style {
        circuit.outputs = bads;
    } else {
        circuit.bads = bads;
    }
    circuit
}

struct Builder {
    circuit: Circuit,
    /// What a pick chooses from: the constant, inputs, latches and the recipe's logic.
    signals: Vec<Lit>,
}

impl Builder {
    fn new(inputs: usize, latches: usize) -> Builder {
        let unwired = Latch {
            next: Lit::FALSE,
            reset: Lit::FALSE,
        };
        let circuit = Circuit {
            inputs,
            latches: vec![unwired; latches],
            ..Circuit::default()
        };
        let signals = (0..circuit.var_count()).map(Lit::positive).collect();
        Builder { circuit, signals }
    }

    fn among_first(&self, count: usize, pick: Pick) -> Lit {
        self.signals[usize::from(pick >> 1) % count] ^ (pick & 1 == 1)
    }

    fn any(&self, pick: Pick) -> Lit {
        self.among_first(self.signals.len(), pick)
    }

    fn and(&mut self, left: Lit, right: Lit) -> Lit {
        self.circuit.gates.push([left.max(right), left.min(right)]);
        self.circuit.gate_lit(self.circuit.gates.len() - 1)
    }

    fn all(&mut self, lits: Vec<Lit>) -> Lit {
        let conjunction = lits.into_iter().reduce(|left, right| self.and(left, right));
        conjunction.unwrap_or(Lit::TRUE)
    }

    fn mux(&mut self, select: Lit, high: Lit, low: Lit) -> Lit {
        let (high, low) = (self.and(select, high), self.and(!select, low));
        !self.and(!high, !low)
    }

    fn xor(&mut self, left: Lit, right: Lit) -> Lit {
        self.mux(left, !right, right)
    }

    /// Builds a gate that reads only the first `visible` signals.
    fn gate(&mut self, gate: &Gate, visible: usize) -> Lit {
        let at = |pick| self.among_first(visible, pick);
        match *gate {
            Gate::And(left, right) => self.and(at(left), at(right)),
            Gate::Xor(left, right) => self.xor(at(left), at(right)),
            Gate::Mux(select, high, low) => self.mux(at(select), at(high), at(low)),
        }
    }

    fn reset(&mut self, reset: &Reset, latch: usize) -> Lit {
        let itself = self.circuit.latch_lit(latch);
        match reset {
            Reset::Constant(value) => Lit::FALSE ^ *value,
            Reset::Free => itself,
            Reset::Function(gate) => self.gate(gate, itself.var()),
        }
    }

    /// Wires the latches from `first` on.
    fn register(&mut self, register: &Register, first: usize) {
        let latches = first..first + register.width();
        let own: Vec<Lit> = latches.map(|index| self.circuit.latch_lit(index)).collect();
        let wiring = match *register {
            Register::Plain(ref next, ref reset) => {
                vec![(
                    self.gate(next, self.signals.len()),
                    self.reset(reset, first),
                )]
            }
            Register::Twin(original, ref reset) => vec![self.twin(original, reset, first)],
            Register::Stuck(value, read) => {
                let next = self.and(own[0] ^ value, self.any(read)) ^ value;
                vec![(next, Lit::FALSE ^ value)]
            }
            Register::Counter { last, enable, .. } => self.counter(&own, last, self.any(enable)),
            Register::Ring { width, enable } => (0..width)
                .map(|bit| {
                    let next = self.mux(self.any(enable), own[(bit + 1) % width], own[bit]);
                    (next, Lit::FALSE ^ (bit == 0))
                })
                .collect(),
        };
        for (latch, (next, reset)) in self.circuit.latches[first..].iter_mut().zip(wiring) {
            *latch = Latch { next, reset };
        }
    }

    fn twin(&mut self, original: Pick, reset: &Option<Reset>, latch: usize) -> (Lit, Lit) {
        let negated = latch > 0 && original & 1 == 1;
        let original = self.circuit.latches[usize::from(original >> 1) % latch.max(1)];
        // The same function in another shape, which structural hashing cannot see through.
        let other = self.signals[self.signals.len() - 1];
        let next = self.xor(original.next, other);
        let next = self.xor(next, other) ^ negated;
        match reset {
            Some(reset) => (next, self.reset(reset, latch)),
            None => (next, original.reset ^ negated),
        }
    }

    fn counter(&mut self, own: &[Lit], last: u32, enable: Lit) -> Vec<(Lit, Lit)> {
        let at_last = self.equals(own, last);
        let wraps = self.and(enable, at_last);
        let mut carry = enable;
        let wire = |&bit| {
            let sum = self.xor(bit, carry);
            carry = self.and(bit, carry);
            (self.and(sum, !wraps), Lit::FALSE)
        };
        own.iter().map(wire).collect()
    }

    fn equals(&mut self, word: &[Lit], value: u32) -> Lit {
        let pairs = word.iter().zip(bits(value, word.len()));
        self.all(pairs.map(|(&lit, set)| lit ^ !set).collect())
    }

    fn bad(&mut self, bad: &Bad, reachable: &[State]) -> Lit {
        let count = self.circuit.latches.len();
        let (state, mask) = match *bad {
            Bad::Cube(ref picks) => {
                return self.all(picks.iter().map(|&pick| self.any(pick)).collect());
            }
            Bad::Far(rank) => (*reachable.iter().nth_back(rank).unwrap_or(&0), !0),
            Bad::NearMiss(choice) => near_miss(reachable, count, choice).unwrap_or((0, !0)),
        };
        let cube = (0..count)
            .filter(|bit| mask >> bit & 1 == 1)
            .map(|bit| self.circuit.latch_lit(bit) ^ (state >> bit & 1 == 0));
        self.all(cube.collect())
    }
}

/// A state one bit away from a reachable one, and a mask of bits under which it is unreachable.
fn near_miss(reachable: &[State], latches: usize, choice: usize) -> Option<(State, State)> {
    let missed = |state: State, mask| reachable.iter().all(|&other| (other ^ state) & mask != 0);
    let neighbours = reachable.len() * latches;
    let state = (0..neighbours)
        .map(|offset| (choice + offset) % neighbours)
        .map(|index| reachable[index / latches] ^ 1 << (index % latches))
        .find(|&state| missed(state, !0))?;
    let mut mask = !0;
    for bit in (0..latches).filter(|bit| choice >> bit & 1 == 1) {
        if missed(state, mask & !(1 << bit)) {
            mask &= !(1 << bit);
        }
    }
    Some((state, mask))
}
