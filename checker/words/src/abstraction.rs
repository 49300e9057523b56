//! From a word-level model to a circuit that hides some of it.
//!
//! A hidden memory has latches only for its *cells*, the elements at a few addresses that never
//! change. A read elsewhere gives any value, and so does a hidden multiplier or divider.

use std::collections::BTreeMap;
use std::rc::Rc;

use vouch_circuits::{Builder, Circuit, Latch, Lit, MAX_VARIABLES, Section};
use vouch_words::{Bits, Gates, Kind, Model, Operand, Operator, Sort};

use crate::memories::{Memories, Memory};

/// A narrower multiplier or divider is cheap enough.
const LEAST_HIDDEN_WIDTH: usize = 16;
/// A bit of a cell takes about so many gates for each operator.
const GATES_PER_CELL_BIT: usize = 8;

/// What to hide.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The hidden memories, with the addresses of their cells. No address may read a hidden memory.
    pub cells: BTreeMap<Memory, Vec<Operand>>,
    pub hides_arithmetic: bool,
}

/// Which element of an array, if it is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Number(usize),
    Term(Operand),
}

/// A bit of a node, which a signal of the circuit stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeBit {
    pub node: Operand,
    pub address: Address,
    pub bit: usize,
}

#[derive(Debug)]
pub struct Abstraction {
    /// Its conditions are at the model's positions.
    pub circuit: Circuit,
    /// Each input and latch, from variable 1.
    pub leaves: Vec<NodeBit>,
    /// The inputs that give a state with `init` but no `next` its value in the following step.
    pub next_inputs: std::ops::Range<usize>,
    /// By node, its signals if it is a bit-vector.
    words: Vec<Vec<Lit>>,
    is_hidden: Vec<bool>,
}

/// The circuit would exceed [`MAX_VARIABLES`].
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl Plan {
    /// Whether the circuit has inputs in place of this node's logic.
    pub fn hides(&self, model: &Model, memories: &Memories, node: Operand) -> bool {
        match (model.kind(node), model.operands(node)) {
            (Kind::Apply(Operator::Read | Operator::Eq | Operator::Neq), &[array, _]) => {
                self.cells_of(model, memories, array).is_some()
            }
            _ => self.hides_arithmetic && is_costly(model, node),
        }
    }

    fn cells_of(&self, model: &Model, memories: &Memories, node: Operand) -> Option<&[Operand]> {
        let cells = self.cells.get(&memories.of_array(node));
        cells
            .filter(|_| model.sort(node).is_array())
            .map(Vec::as_slice)
    }

    /// At least as many as the circuit's signals.
    pub fn size(&self, model: &Model, memories: &Memories) -> u64 {
        let is_constant = |&node: &Operand| matches!(model.kind(node), Kind::Constant(_));
        let is_fixed_write = |node| {
            matches!(model.kind(node), Kind::Apply(Operator::Write))
                && is_constant(&model.operands(node)[1])
        };
        let size = |node: Operand| {
            let mut related = model.operands(node).iter().copied().chain([node]);
            let array = related.find(|&it| model.sort(it).is_array());
            let sort = model.sort(array.unwrap_or(node));
            match array.and_then(|array| self.cells_of(model, memories, array)) {
                // Which cell this replaces is known, so the others are only copied.
                Some(cells) if is_fixed_write(node) && cells.iter().all(is_constant) => {
                    ((cells.len() + 1) * sort.width) as u64
                }
                Some(cells) => {
                    ((cells.len() + 1) * GATES_PER_CELL_BIT * (sort.width + sort.address)) as u64
                }
                None if model.variable(node).is_some() => sort.bits() as u64,
                // The theory may have to build it after all.
                None if model.most_gates(node) > MAX_VARIABLES as u64 => u64::MAX,
                None if self.hides(model, memories, node) => sort.width as u64,
                None => model.most_gates(node),
            }
        };
        model.nodes().map(size).fold(0, u64::saturating_add)
    }
}

/// Whether a node is a wide divider, or a wide multiplier of two variables.
pub fn is_costly(model: &Model, node: Operand) -> bool {
    let is_constant = |&operand: &Operand| matches!(model.kind(operand), Kind::Constant(_));
    match (model.kind(node), model.operands(node)) {
        (Kind::Apply(Operator::Mul), operands) if operands.iter().any(is_constant) => false,
        (Kind::Apply(operator), &[first, _]) => {
            operator.is_quadratic() && model.sort(first).width >= LEAST_HIDDEN_WIDTH
        }
        _ => false,
    }
}

impl Abstraction {
    pub fn new(model: &Model, memories: &Memories, plan: &Plan) -> Result<Abstraction, TooLarge> {
        if plan.size(model, memories) > MAX_VARIABLES as u64 {
            return Err(TooLarge);
        }
        let mut blaster = Blaster {
            model,
            memories,
            plan,
            gates: Gates(Builder::new(1)),
            values: vec![None; model.node_count()],
            leaves: Vec::new(),
            own_leaves: vec![Vec::new(); model.node_count()],
        };
        let is_hidden = |node| plan.hides(model, memories, node);
        let variables = model.inputs.iter().chain(&model.states);
        for variable in variables.filter(|it| it.init.is_none() && it.next.is_none()) {
            blaster.own_leaves[variable.node().index()] = blaster.add_leaves(variable.node());
        }
        let mut hidden = vec![false; model.node_count()];
        for node in model.nodes().filter(|&node| is_hidden(node)) {
            hidden[node.index()] = true;
            blaster.own_leaves[node.index()] = blaster.add_leaves(node);
        }
        let stored = Vec::from_iter(model.states.iter().filter(|state| {
            (state.init.is_some() || state.next.is_some())
                && !memories.is_table(model, state.node())
        }));
        let first_next_input = 1 + blaster.leaves.len();
        let next_inputs = (stored.iter()).map(|state| {
            state
                .next
                .is_none()
                .then(|| blaster.add_leaves(state.node()))
        });
        let next_inputs = Vec::from_iter(next_inputs);
        let inputs = blaster.leaves.len();
        for state in &stored {
            blaster.own_leaves[state.node().index()] = blaster.add_leaves(state.node());
        }
        blaster.blast_all();

        let mut circuit = Circuit {
            inputs,
            ..Circuit::default()
        };
        for (state, next_inputs) in stored.into_iter().zip(next_inputs) {
            let flat = |value| blaster.flat(value, state.node());
            let own = || blaster.own_leaves[state.node().index()].clone();
            let nexts = state.next.map(flat).or(next_inputs).unwrap_or_default();
            let values = nexts.into_iter().zip(state.init.map_or_else(own, flat));
            (circuit.latches).extend(values.map(|(next, reset)| Latch { next, reset }));
        }
        let bits = |line: &[Operand]| Vec::from_iter(line.iter().map(|&it| blaster.word(it)[0]));
        circuit.bads = bits(&model.bits(Section::Bad));
        circuit.constraints = bits(&model.bits(Section::Constraint));
        circuit.fairness = bits(&model.bits(Section::Fairness));
        circuit.justice = model.conditions(Section::Justice).map(bits).collect();
        let mut words = vec![Vec::new(); model.node_count()];
        for node in model.nodes().filter(|&node| !model.sort(node).is_array()) {
            words[node.index()] = blaster.word(node);
        }
        circuit.gates = blaster.gates.0.into_gates();
        Ok(Abstraction {
            circuit,
            leaves: blaster.leaves,
            next_inputs: first_next_input..1 + inputs,
            words,
            is_hidden: hidden,
        })
    }

    /// The signals of a node that is a bit-vector, as if it were not negated. An array has none.
    pub fn word(&self, node: Operand) -> &[Lit] {
        &self.words[node.index()]
    }

    pub fn is_hidden(&self, node: Operand) -> bool {
        self.is_hidden[node.index()]
    }
}

#[derive(Clone)]
enum Value {
    Bits(Bits),
    /// Of a hidden memory.
    Cells(Vec<Rc<[Lit]>>),
}

struct Blaster<'a> {
    model: &'a Model,
    memories: &'a Memories,
    plan: &'a Plan,
    gates: Gates,
    values: Vec<Option<Value>>,
    leaves: Vec<NodeBit>,
    /// By node, the latches or inputs that hold its value.
    own_leaves: Vec<Vec<Lit>>,
}

impl<'a> Blaster<'a> {
    fn addresses(&self, node: Operand) -> Option<&'a [Operand]> {
        self.plan.cells_of(self.model, self.memories, node)
    }

    fn add_leaves(&mut self, node: Operand) -> Vec<Lit> {
        let (sort, first) = (self.model.sort(node), 1 + self.leaves.len());
        let addresses = match self.addresses(node) {
            Some(terms) => Vec::from_iter(terms.iter().copied().map(Address::Term)),
            None => Vec::from_iter((0..1 << sort.address).map(Address::Number)),
        };
        for address in addresses {
            (self.leaves).extend((0..sort.width).map(|bit| NodeBit { node, address, bit }));
        }
        (first..=self.leaves.len()).map(Lit::positive).collect()
    }

    fn blast_all(&mut self) {
        self.gates = Gates(Builder::rewriting(1 + self.leaves.len()));
        let mut is_address = vec![false; self.model.node_count()];
        (self.plan.cells.values().flatten()).for_each(|it| is_address[it.index()] = true);
        for node in self.model.nodes().rev() {
            for operand in self.model.operands(node) {
                is_address[operand.index()] |= is_address[node.index()];
            }
        }
        let (first, rest): (Vec<_>, Vec<_>) =
            (self.model.nodes()).partition(|node| is_address[node.index()]);
        for node in first.into_iter().chain(rest) {
            self.values[node.index()] = Some(self.blast(node));
        }
    }

    fn blast(&mut self, node: Operand) -> Value {
        let (model, own) = (self.model, self.own_leaves[node.index()].clone());
        let (Sort { width, .. }, operands) = (model.sort(node), model.operands(node));
        if let Some(variable) = model.variable(node) {
            return match (variable.init, self.addresses(node)) {
                (Some(init), _) if self.memories.is_table(model, node) => self.filling(init, node),
                (_, Some(_)) => Value::Cells(own.chunks(width).map(Rc::from).collect()),
                (_, None) => Value::Bits(Bits::from_flat(&own, width)),
            };
        }
        let addresses = operands.iter().find_map(|&it| self.addresses(it));
        match (model.kind(node), addresses) {
            (&Kind::Apply(operator), Some(cells)) => self.on_cells(operator, operands, cells, own),
            _ if !own.is_empty() => Value::Bits(own.into()),
            _ => {
                let value_of = |operand| bits_of(&self.values, operand);
                Value::Bits(model.blast_node(node, value_of, &mut self.gates))
            }
        }
    }

    /// `unknown` has the result as far as the cells do not tell it.
    fn on_cells(
        &mut self,
        operator: Operator,
        operands: &[Operand],
        addresses: &[Operand],
        mut unknown: Vec<Lit>,
    ) -> Value {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let mut results = Vec::new();
        for (at, &address) in addresses.iter().enumerate().rev() {
            let cell = |array: Operand| match &self.values[array.index()] {
                Some(Value::Cells(cells)) => cells[at].clone(),
                _ => unreachable!("all arrays of a memory have its cells"),
            };
            match operator {
                Operator::Ite => {
                    let (select, arms) = (self.word(first)[0], [operands[1], last].map(cell));
                    results.push(self.gates.choose(select, &arms[0], &arms[1]).into());
                }
                Operator::Eq | Operator::Neq => {
                    let ([a, b], is_neq) = ([first, last].map(cell), operator == Operator::Neq);
                    let agree = self.gates.equal(&a, &b);
                    unknown[0] = self.gates.and(agree, unknown[0] ^ is_neq) ^ is_neq;
                }
                _ => {
                    let old = cell(first);
                    let [own, accessed, new] = [address, operands[1], last].map(|it| self.word(it));
                    let hits = self.gates.equal(&accessed, &own);
                    match operator {
                        Operator::Read => unknown = self.gates.choose(hits, &old, &unknown),
                        _ => results.push(self.gates.choose(hits, &new, &old).into()),
                    }
                }
            }
        }
        results.reverse();
        match operator {
            Operator::Ite | Operator::Write => Value::Cells(results),
            _ => Value::Bits(unknown.into()),
        }
    }

    fn word(&self, node: Operand) -> Vec<Lit> {
        bits_of(&self.values, node).word().to_vec()
    }

    /// A state's initial or next value. A bit-vector fills an array.
    fn filling(&self, value: Operand, state: Operand) -> Value {
        match (&self.values[value.index()], self.addresses(state)) {
            (Some(Value::Cells(cells)), _) => Value::Cells(cells.clone()),
            (_, Some(addresses)) => Value::Cells(vec![self.word(value).into(); addresses.len()]),
            (_, None) => Value::Bits(bits_of(&self.values, value)),
        }
    }

    /// The same, in the order of the state's leaves.
    fn flat(&self, value: Operand, state: Operand) -> Vec<Lit> {
        match self.filling(value, state) {
            Value::Cells(cells) => cells.concat(),
            Value::Bits(bits) => bits.flat(self.model.sort(state).address),
        }
    }
}

fn bits_of(values: &[Option<Value>], node: Operand) -> Bits {
    match &values[node.index()] {
        Some(Value::Bits(bits)) if node.is_negated() => {
            Vec::from_iter(bits.word().iter().map(|&lit| !lit)).into()
        }
        Some(Value::Bits(bits)) => bits.clone(),
        _ => unreachable!("operands come first, and no hidden memory is expanded"),
    }
}
