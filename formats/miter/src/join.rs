//! Copying both sides into one circuit.

use std::collections::{BTreeSet, HashMap};

use vouch_circuits::{Annotations, Builder, Clock, Latch, Lit, Node, Section};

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
    /// The choices that only one makes, as the builder's leaves.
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
            self.lone.remove(&shared);
            self.alike.insert(ports::stem(name).to_owned());
        } else {
            self.lone.insert(own);
        }
    }

    fn copy_logic(&mut self, sides: &[Side; 2]) {
        let mut unmatched = HashMap::new();
        for (number, side) in sides.iter().enumerate() {
            let (circuit, first) = (&side.circuit, self.latches.len());
            for var in 1 + circuit.inputs..circuit.var_count() {
                self.copies[number][var] = match circuit.node(var) {
                    Node::And(a, b) => {
                        let [a, b] = [a, b].map(|lit| self.copy(number, lit));
                        self.builder.and(a, b)
                    }
                    _ => self.builder.leaf(),
                };
            }
            for (index, latch) in circuit.latches.iter().enumerate() {
                let name = side.name_of(Section::Latch, index);
                self.name(
                    Section::Latch,
                    first + index,
                    format!("{}.{name}", PREFIXES[number]),
                );
                let [own, next, mut reset] = [circuit.latch_lit(index), latch.next, latch.reset]
                    .map(|it| self.copy(number, it));
                if reset == own {
                    let shared = (number == 1).then(|| unmatched.remove(&name)).flatten();
                    self.note_choice(&name, own, shared);
                    unmatched.extend((number == 0).then_some((name, own)));
                    reset = shared.unwrap_or(own);
                }
                self.latches.push(own);
                self.miter.circuit.latches.push(Latch { next, reset });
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
