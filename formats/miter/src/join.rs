//! Copying both sides into one circuit.

use std::collections::{BTreeSet, HashMap};

use vouch_circuits::{Annotations, Builder, Clock, Latch, Lit, Section};

use crate::ports::{self, Pair};
use crate::side::Side;
use crate::{Difference, Miter, some_of};

const PREFIXES: [&str; 2] = ["old", "new"];

/// The miter while it is made.
struct Joiner {
    miter: Miter,
    builder: Builder,
    inputs: Vec<Lit>,
    latches: Vec<Lit>,
    /// For each side, what each of its variables has become.
    copies: [Vec<Lit>; 2],
    /// The names of the open choices that both make alike.
    alike: BTreeSet<String>,
    /// The choices that only one makes, or may, as the builder's leaves.
    lone: BTreeSet<Lit>,
}

pub fn miter(sides: [Side; 2], inputs: &[Pair], outputs: &[Pair]) -> Miter {
    let mut joiner = Joiner {
        miter: Miter::default(),
        builder: Builder::new(1),
        inputs: Vec::new(),
        latches: Vec::new(),
        copies: (sides.each_ref()).map(|side| vec![Lit::FALSE; side.circuit.var_count()]),
        alike: BTreeSet::new(),
        lone: BTreeSet::new(),
    };
    joiner.share_inputs(&sides, inputs);
    joiner.copy_logic(&sides);
    joiner.compare(&sides, outputs);
    joiner.assume(&sides);
    joiner.finish(sides)
}

impl Joiner {
    fn name(&mut self, section: Section, index: usize, name: String) {
        self.miter.circuit.symbols.insert((section, index), name);
    }

    fn input(&mut self, name: String) -> Lit {
        self.name(Section::Input, self.inputs.len(), name);
        self.inputs.push(self.builder.leaf());
        self.inputs[self.inputs.len() - 1]
    }

    fn copy(&self, side: usize, lit: Lit) -> Lit {
        self.copies[side][lit.var()] ^ lit.is_negated()
    }

    fn share_inputs(&mut self, sides: &[Side; 2], ports: &[Pair]) {
        for &[old, new] in ports.iter().flat_map(|port| &port.bits) {
            let lit = self.input(sides[0].name_of(Section::Input, old));
            (self.copies[0][1 + old], self.copies[1][1 + new]) = (lit, lit);
        }
        let mut unmatched = HashMap::new();
        for (number, side) in sides.iter().enumerate() {
            for index in (0..side.circuit.inputs).filter(|&index| !side.is_port[index]) {
                let name = side.name_of(Section::Input, index);
                let shared = (number == 1).then(|| unmatched.remove(&name)).flatten();
                let lit =
                    shared.unwrap_or_else(|| self.input(format!("{}.{name}", PREFIXES[number])));
                self.note_choice(&name, lit, shared);
                unmatched.extend((number == 0).then_some((name, lit)));
                self.copies[number][1 + index] = lit;
            }
        }
    }

    fn note_choice(&mut self, name: &str, own: Lit, shared: Option<Lit>) {
        if let Some(shared) = shared {
            // An `x` has only a number, which an edit may give to another.
            if !name.starts_with("$x") {
                self.lone.remove(&shared);
            }
            self.alike.insert(ports::stem(name).to_owned());
        } else {
            self.lone.insert(own);
        }
    }

    fn latch(&mut self, name: String, reset: Option<Lit>) -> Lit {
        self.name(Section::Latch, self.latches.len(), name);
        let own = self.builder.leaf();
        self.latches.push(own);
        self.miter.circuit.latches.push(Latch {
            next: Lit::FALSE,
            reset: reset.unwrap_or(own),
        });
        own
    }

    /// Where two registers start alike, the new one is read as the old one in step 0. A reset
    /// function would say the same, but hide from the engines that they go on to be equal.
    fn copy_logic(&mut self, sides: &[Side; 2]) {
        let (mut unmatched, is_first) =
            (HashMap::new(), self.latch("$first".into(), Some(Lit::TRUE)));
        for (number, side) in sides.iter().enumerate() {
            let (circuit, first) = (&side.circuit, self.latches.len());
            for (index, latch) in circuit.latches.iter().enumerate() {
                let (name, lit) = (
                    side.name_of(Section::Latch, index),
                    circuit.latch_lit(index),
                );
                let mut value = self.latch(format!("{}.{name}", PREFIXES[number]), None);
                if latch.reset == lit {
                    let twin = (number == 1).then(|| unmatched.remove(&name)).flatten();
                    self.note_choice(&name, value, twin.map(|twin| self.latches[twin]));
                    unmatched.extend((number == 0).then_some((name, first + index)));
                    if let Some(twin) = twin {
                        self.miter.twins.push([twin, first + index]);
                        value = self.builder.mux(is_first, self.latches[twin], value);
                    }
                }
                self.copies[number][lit.var()] = value;
            }
            for (index, operands) in circuit.gates.iter().enumerate() {
                let [a, b] = operands.map(|lit| self.copy(number, lit));
                self.copies[number][circuit.gate_lit(index).var()] = self.builder.and(a, b);
            }
            for (index, latch) in circuit.latches.iter().enumerate() {
                let [next, reset] = [latch.next, latch.reset].map(|it| self.copy(number, it));
                let copy = &mut self.miter.circuit.latches[first + index];
                copy.next = next;
                if latch.reset != circuit.latch_lit(index) {
                    copy.reset = reset;
                }
            }
        }
    }

    fn compare(&mut self, sides: &[Side; 2], ports: &[Pair]) {
        let [old, new] = [0, 1].map(|number| self.copy(number, sides[number].resets));
        let counts = self.builder.and(!old, !new);
        for Pair { name, bits } in ports {
            let ranges = [0, 1].map(|number| {
                let (side, first) = (&sides[number], self.miter.circuit.outputs.len());
                for (offset, index) in bits.iter().map(|it| it[number]).enumerate() {
                    let name = side.name_of(Section::Output, index);
                    self.name(
                        Section::Output,
                        first + offset,
                        format!("{}.{name}", PREFIXES[number]),
                    );
                    let lit = self.copy(number, side.circuit.outputs[index]);
                    self.miter.circuit.outputs.push(lit);
                }
                first..first + bits.len()
            });
            let mut differs = Lit::FALSE;
            for (old, new) in ranges[0].clone().zip(ranges[1].clone()) {
                let outputs = &self.miter.circuit.outputs;
                let bit = self.builder.xor(outputs[old], outputs[new]);
                differs = self.builder.or(differs, bit);
            }
            let bad = self.builder.and(differs, counts);
            self.fail_if(bad, name, Difference::Output(name.clone(), ranges));
        }
    }

    fn fail_if(&mut self, bad: Lit, name: &str, difference: Difference) {
        self.name(Section::Bad, self.miter.circuit.bads.len(), name.to_owned());
        self.miter.circuit.bads.push(bad);
        self.miter.differences.push(difference);
    }

    fn assume(&mut self, sides: &[Side; 2]) {
        let mut own = Vec::new();
        for (number, side) in sides.iter().enumerate() {
            for (index, &lit) in side.circuit.constraints.iter().enumerate() {
                let (name, lit) = (
                    side.name_of(Section::Constraint, index),
                    self.copy(number, lit),
                );
                let is_control = side.controls.contains(&index);
                if number == 1 && !is_control {
                    self.fail_if(!lit, &name, Difference::Assumption(name.clone()));
                    continue;
                }
                own.extend((!is_control).then(|| name.clone()));
                let position = self.miter.circuit.constraints.len();
                self.name(
                    Section::Constraint,
                    position,
                    format!("{}.{name}", PREFIXES[number]),
                );
                self.miter.circuit.constraints.push(lit);
            }
        }
        if !own.is_empty() {
            let statement = format!("what {} assumes: {}", sides[0].name, some_of(own));
            self.miter.assumptions.push(statement);
        }
    }

    fn finish(mut self, sides: [Side; 2]) -> Miter {
        // A clock that stops is what shows assumptions to conflict at its edge.
        let fairness = sides[0]
            .circuit
            .fairness
            .iter()
            .map(|&lit| self.copy(0, lit));
        self.miter.circuit.fairness = fairness.collect();
        let clock = sides.iter().zip(&self.copies).find_map(|(side, copies)| {
            let Clock { input, rises } = Annotations::of(&side.circuit).clock?;
            let input = self
                .inputs
                .iter()
                .position(|&lit| lit == copies[1 + input])?;
            Some(Clock { input, rises })
        });
        let mut miter = self.miter;
        let leaves = Vec::from_iter(self.inputs.iter().chain(&self.latches).copied());
        let lone = (1..)
            .zip(&leaves)
            .filter(|(_, lit)| self.lone.contains(lit));
        miter.lone_choices = lone.map(|(var, _)| var).collect();
        miter.circuit.inputs = self.inputs.len();
        miter.circuit = self.builder.finish(miter.circuit, leaves);
        let annotations = Annotations {
            clock,
            ..Annotations::default()
        };
        annotations.write(&mut miter.circuit);
        for side in sides {
            for statement in side.assumptions {
                if !miter.assumptions.contains(&statement) {
                    miter.assumptions.push(statement);
                }
            }
            let warnings = side
                .warnings
                .iter()
                .map(|it| format!("{}: {it}", side.name));
            miter.warnings.extend(warnings);
            miter.left_out = miter.left_out.or(side.left_out);
            miter.files.extend(side.files);
            miter.first_compared_step = miter.first_compared_step.max(side.first_compared_step);
        }
        if !self.alike.is_empty() {
            let names = some_of(self.alike.into_iter().collect());
            let statement = format!("that what both leave open is the same in both: {names}");
            miter.assumptions.push(statement);
        }
        miter
    }
}
