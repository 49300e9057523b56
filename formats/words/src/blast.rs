//! The bit-blaster: from a model to the circuit that is searched, and that proofs are checked on.

use std::ops::Range;

use vouch_circuits::{Builder, Circuit, Latch, Lit, MAX_VARIABLES, Section};
use vouch_source::{Error, Place};

use super::arrays::Bits;
use super::layout::Layout;
use super::operator::Operator;
use super::words::{Gates, inverted};
use super::{Kind, Model, Node, Operand, Sort, Variable};

impl Model {
    /// The model as a circuit, with its properties at the same positions and no outputs.
    ///
    /// The order of the inputs and latches is fixed by `docs/btor2.md`; the gates may differ
    /// between releases. The error is for a model past the limits in `docs/limits.md`.
    pub fn to_circuit(&self) -> Result<Circuit, Error> {
        self.blast_all(&[])
    }

    /// The same, with an output for each bit of the `output` lines, named as those of inputs are.
    pub fn to_circuit_with_outputs(&self) -> Result<Circuit, Error> {
        self.blast_all(&self.outputs)
    }

    fn blast_all(&self, outputs: &[(Operand, Option<String>)]) -> Result<Circuit, Error> {
        let layout = self.layout()?;
        let wanted = self.wanted_bits(outputs.iter().map(|(operand, _)| operand));
        self.check_size(&layout, &wanted)?;
        let unset = Latch {
            next: Lit::FALSE,
            reset: Lit::FALSE,
        };
        let mut circuit = Circuit {
            inputs: layout.input_count,
            latches: vec![unset; layout.latch_count],
            ..Circuit::default()
        };
        let first_gate = circuit.var_count();
        let mut gates = Gates(Builder::rewriting(first_gate));
        let mut values = Values(Vec::with_capacity(self.nodes.len()));
        for (node, wanted) in self.nodes.iter().zip(wanted) {
            let value =
                (wanted > 0).then(|| self.blast(node, wanted, &layout, &values, &mut gates));
            values.0.push(value);
        }
        for (state, home) in self.states.iter().zip(&layout.states) {
            let Some(latches) = &home.latches else {
                continue;
            };
            let flat = |operand| values.of(operand).flat(self.sort_of(state).address);
            let resets = (state.init).map_or_else(|| latch_lits(&layout, latches), flat);
            let nexts = match &home.inputs {
                Some(inputs) => input_lits(inputs),
                None => state
                    .next
                    .map(flat)
                    .expect("a state with no next has inputs"),
            };
            for (index, (next, reset)) in latches.clone().zip(nexts.into_iter().zip(resets)) {
                circuit.latches[index] = Latch { next, reset };
            }
        }
        self.add_conditions(&mut circuit, |operand| values.of(operand).word()[0]);
        for (number, &(operand, ref name)) in outputs.iter().enumerate() {
            let (sort, name) = (self.nodes[operand.node].sort, name.clone());
            let name = name.unwrap_or_else(|| format!("O{number}"));
            for (offset, lit) in values
                .of(operand)
                .flat(sort.address)
                .into_iter()
                .enumerate()
            {
                let entry = (Section::Output, circuit.outputs.len());
                circuit.symbols.insert(entry, bit_name(&name, sort, offset));
                circuit.outputs.push(lit);
            }
        }
        let mut circuit = gates.0.finish(circuit, (1..first_gate).map(Lit::positive));
        self.add_symbols(&mut circuit, &layout);
        Ok(circuit)
    }

    fn blast(
        &self,
        node: &Node,
        wanted: usize,
        layout: &Layout,
        values: &Values,
        gates: &mut Gates,
    ) -> Bits {
        let width = node.sort.width;
        let lits = match node.kind {
            Kind::Apply(_) | Kind::Constant(_) => {
                return self.compute(node, wanted, |operand| values.of(operand), gates);
            }
            Kind::Input(index) => input_lits(&layout.inputs[index]),
            Kind::State(index) => {
                match (&layout.states[index].latches, &layout.states[index].inputs) {
                    (Some(latches), _) => latch_lits(layout, latches),
                    (None, Some(inputs)) => input_lits(inputs),
                    (None, None) => unreachable!("a state has latches or inputs"),
                }
            }
        };
        Bits::from_flat(&lits, width)
    }

    /// The signals of a node that is no input and no state, given those of earlier nodes.
    pub fn blast_node(
        &self,
        node: Operand,
        value_of: impl Fn(Operand) -> Bits,
        gates: &mut Gates,
    ) -> Bits {
        let node = &self.nodes[node.node];
        self.compute(node, node.sort.width, value_of, gates)
    }

    /// At least as many as the gates that [`Model::blast_node`] makes.
    pub fn most_gates(&self, node: Operand) -> u64 {
        let node = &self.nodes[node.node];
        self.size_bound(node, node.sort.width)
    }

    /// A shift to the right gives only the `wanted` lowest bits.
    fn compute(
        &self,
        node: &Node,
        wanted: usize,
        value_of: impl Fn(Operand) -> Bits,
        gates: &mut Gates,
    ) -> Bits {
        let operator = match node.kind {
            Kind::Apply(operator) => operator,
            Kind::Constant(ref value) => {
                let bits = 0..node.sort.width as u64;
                return Vec::from_iter(bits.map(|bit| Lit::FALSE ^ value.bit(bit))).into();
            }
            Kind::Input(_) | Kind::State(_) => unreachable!("a variable is not computed"),
        };
        let operands: Vec<Bits> = node.operands.iter().map(|&each| value_of(each)).collect();
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        match operator {
            Operator::Eq => vec![gates.same(first, last)].into(),
            Operator::Neq => vec![!gates.same(first, last)].into(),
            Operator::Read => gates.read(first, last.word()),
            Operator::Write => gates.write(first, operands[1].word(), last, Lit::TRUE),
            Operator::Ite => {
                let (select, written) = (first.word()[0], &self.nodes[node.operands[1].node]);
                match (&written.kind, &written.operands[..]) {
                    // A memory's write port needs one multiplexer for each bit, not two.
                    (Kind::Apply(Operator::Write), &[array, address, element])
                        if array == node.operands[2] =>
                    {
                        gates.write(last, value_of(address).word(), &value_of(element), select)
                    }
                    _ => gates.ite(select, &operands[1], last),
                }
            }
            Operator::Srl | Operator::Sra => gates
                .apply(operator, first.word(), last.word(), wanted)
                .into(),
            _ => gates
                .apply(operator, first.word(), last.word(), node.sort.width)
                .into(),
        }
    }

    /// By node, how many of its lowest bits some state or condition reads, or one of the others.
    fn wanted_bits<'a>(&'a self, others: impl Iterator<Item = &'a Operand>) -> Vec<usize> {
        let mut wanted = vec![0; self.nodes.len()];
        let of_states = self
            .states
            .iter()
            .flat_map(|state| state.init.iter().chain(&state.next));
        let of_conditions = self
            .conditions
            .iter()
            .flat_map(|condition| &condition.operands);
        for operand in of_states.chain(of_conditions).chain(others) {
            wanted[operand.node] = self.nodes[operand.node].sort.width;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if wanted[index] == 0 {
                continue;
            }
            for operand in &node.operands {
                let read = match node.kind {
                    Kind::Apply(Operator::Slice(lowest)) => lowest + node.sort.width,
                    _ => self.nodes[operand.node].sort.width,
                };
                wanted[operand.node] = wanted[operand.node].max(read);
            }
        }
        wanted
    }

    /// Refuses a model that is too large before any time goes into it.
    fn check_size(&self, layout: &Layout, wanted: &[usize]) -> Result<(), Error> {
        let mut total = (layout.input_count + layout.latch_count) as u64;
        for (node, &wanted) in self.nodes.iter().zip(wanted).filter(|it| *it.1 > 0) {
            total += self.size_bound(node, wanted);
            if total > MAX_VARIABLES as u64 {
                let cause = format!(
                    "the model is too large to bit-blast: it could exceed the limit of {MAX_VARIABLES} gates"
                );
                return Err(Error::new(Place::Line(node.line), cause));
            }
        }
        Ok(())
    }

    /// At least as many as the gates that a node needs, and as the bits that it copies.
    fn size_bound(&self, node: &Node, wanted: usize) -> u64 {
        use Operator::*;
        let (Kind::Apply(operator), Some(last)) = (&node.kind, node.operands.last()) else {
            return node.sort.width as u64;
        };
        let operand = |position: usize| &self.nodes[node.operands[position].node];
        let bits = operand(0)
            .sort
            .bits()
            .max(self.nodes[last.node].sort.bits()) as u64;
        match operator {
            Slice(_) if node.operands[0].negated => bits,
            Not | Uext | Sext | Slice(_) | Concat => node.sort.width as u64,
            Read | Write if matches!(operand(1).kind, Kind::Constant(_)) => {
                3 * (operand(0).sort.width + operand(0).sort.address) as u64
            }
            Read | Write | Ite | Eq | Neq => bits.saturating_mul(5),
            Rol | Ror if !bits.is_power_of_two() => 3 * bits * bits,
            Rol | Ror | Sll => 3 * bits * (u64::from(bits.ilog2()) + 3),
            // Once the distance exceeds the wanted bits, each stage is half as large as the last.
            Srl | Sra => 3 * bits * (u64::from(bits.ilog2().min(wanted.ilog2() + 1)) + 3),
            Mul => 4 * bits * (bits + 1),
            Udiv | Urem | Sdiv | Srem | Smod => 5 * bits * (bits + 9),
            Umulo | Smulo => 16 * bits * (bits + 1),
            _ => 14 * bits,
        }
    }

    fn add_symbols(&self, circuit: &mut Circuit, layout: &Layout) {
        let mut name_bits = |variable: &Variable, name: &str, section, range: &Range<usize>| {
            let sort = self.sort_of(variable);
            for (offset, index) in range.clone().enumerate() {
                circuit
                    .symbols
                    .insert((section, index), bit_name(name, sort, offset));
            }
        };
        let name = |variable: &Variable, keyword: &str| {
            (variable.name.clone()).unwrap_or_else(|| format!("{keyword}{}", variable.id))
        };
        for (input, range) in self.inputs.iter().zip(&layout.inputs) {
            name_bits(input, &name(input, "input"), Section::Input, range);
        }
        for (state, home) in self.states.iter().zip(&layout.states) {
            let mut name = name(state, "state");
            if let Some(latches) = &home.latches {
                name_bits(state, &name, Section::Latch, latches);
                name.insert_str(0, "next:");
            }
            if let Some(inputs) = &home.inputs {
                name_bits(state, &name, Section::Input, inputs);
            }
        }
    }
}

/// The signals of the needed nodes so far.
struct Values(Vec<Option<Bits>>);

impl Values {
    fn of(&self, operand: Operand) -> Bits {
        let bits = (self.0[operand.node].as_ref()).expect("a needed node's operands are needed");
        match operand.negated {
            true => inverted(bits.word()).into(),
            false => bits.clone(),
        }
    }
}

fn bit_name(name: &str, sort: Sort, offset: usize) -> String {
    match (offset / sort.width, offset % sort.width) {
        (address, bit) if sort.is_array() => format!("{name}[{address}][{bit}]"),
        (_, bit) if sort.width > 1 => format!("{name}[{bit}]"),
        _ => name.to_owned(),
    }
}

fn input_lits(inputs: &Range<usize>) -> Vec<Lit> {
    Vec::from_iter(inputs.clone().map(|index| Lit::positive(1 + index)))
}

fn latch_lits(layout: &Layout, latches: &Range<usize>) -> Vec<Lit> {
    input_lits(&(layout.input_count + latches.start..layout.input_count + latches.end))
}
