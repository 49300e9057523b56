//! Making a model: never the same node twice, and none that its operands make needless.

mod bits;
mod logic;
mod numbers;
mod value_sets;

use std::ops::Not;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

pub use self::value_sets::ValueSets;
use crate::evaluate::{Value, evaluate};
use crate::{Extract, Kind, Model, Node, Operand, Operator, Sort, Variable};

/// A structurally hashed graph of word-level nodes, with constants folded. Its *leaves* are the
/// inputs and states.
///
/// Operands whose sorts do not fit their operator are a fault of the caller, and may panic.
#[derive(Debug)]
pub struct Builder {
    model: Model,
    constants: FxHashMap<(usize, BigUint), usize>,
    applications: FxHashMap<(Operator, usize, Vec<Operand>), usize>,
}

/// Inverts every bit of a word, at no cost.
impl Not for Operand {
    type Output = Operand;

    fn not(self) -> Operand {
        self.negated_if(true)
    }
}

impl Operand {
    /// The same node, not inverted.
    pub fn plain(self) -> Operand {
        Operand::of(self.node)
    }

    /// Whether it stands for its node with every bit inverted.
    pub fn is_negated(self) -> bool {
        self.negated
    }

    /// Inverted or not, as `negate` says.
    pub fn negated_if(self, negate: bool) -> Operand {
        let (node, negated) = (self.node, self.negated != negate);
        Operand { node, negated }
    }

    pub(crate) fn of(node: usize) -> Operand {
        let negated = false;
        Operand { node, negated }
    }
}

impl Default for Builder {
    fn default() -> Builder {
        let mut builder = Builder {
            model: Model::empty(),
            constants: FxHashMap::default(),
            applications: FxHashMap::default(),
        };
        builder.zeros(1);
        builder
    }
}

impl Builder {
    /// The single bit 0.
    pub const FALSE: Operand = Operand {
        node: 0,
        negated: false,
    };
    /// The single bit 1.
    pub const TRUE: Operand = Operand {
        node: 0,
        negated: true,
    };

    /// A new input.
    pub fn input(&mut self, sort: Sort) -> Operand {
        let leaf = self.add(Kind::Input(self.model.inputs.len()), sort, Vec::new());
        self.model.inputs.push(Variable::at(leaf.node));
        leaf
    }

    /// A new state, with no initial value and no next one.
    pub fn state(&mut self, sort: Sort) -> Operand {
        let leaf = self.add(Kind::State(self.model.states.len()), sort, Vec::new());
        self.model.states.push(Variable::at(leaf.node));
        leaf
    }

    /// The state that a node is, if it is one.
    pub fn as_state(&self, node: Operand) -> Option<&Variable> {
        match self.model.nodes[node.node].kind {
            Kind::State(index) => Some(&self.model.states[index]),
            _ => None,
        }
    }

    /// Gives a state its values. A word as the `init` of an array fills it.
    pub fn define(&mut self, state: Operand, init: Option<Operand>, next: Option<Operand>) {
        let Kind::State(index) = self.model.nodes[state.node].kind else {
            panic!("only a state has an initial and a next value");
        };
        debug_assert!(next.is_none_or(|next| self.sort(next) == self.sort(state)));
        debug_assert!(init.is_none_or(|init| self.width(init) == self.width(state)));
        let state = &mut self.model.states[index];
        (state.init, state.next) = (init, next);
    }

    /// The low `width` bits of a number.
    pub fn constant(&mut self, value: impl Into<BigUint>, width: usize) -> Operand {
        // Only even numbers are stored, so that a constant and its inverse share a node.
        let value = value.into() & all_ones(width);
        let is_odd = value.bit(0);
        let even = if is_odd {
            value ^ all_ones(width)
        } else {
            value
        };
        let key = (width, even);
        let node = self.constants.get(&key).copied().unwrap_or_else(|| {
            let kind = Kind::Constant(key.1.clone().into());
            let node = self.add(kind, Sort::word(width), Vec::new()).node;
            self.constants.insert(key, node);
            node
        });
        Operand::of(node).negated_if(is_odd)
    }

    /// The same, as wide as `other`.
    pub fn constant_like(&mut self, value: impl Into<BigUint>, other: Operand) -> Operand {
        self.constant(value, self.width(other))
    }

    /// A word of zeros.
    pub fn zeros(&mut self, width: usize) -> Operand {
        self.constant(0_u8, width)
    }

    /// The sort of a node.
    pub fn sort(&self, node: Operand) -> Sort {
        self.model.nodes[node.node].sort
    }

    /// The bits of a word, or of an array's element.
    pub fn width(&self, node: Operand) -> usize {
        self.sort(node).width
    }

    /// Whether a node is a constant.
    pub fn is_constant(&self, node: Operand) -> bool {
        matches!(self.model.nodes[node.node].kind, Kind::Constant(_))
    }

    /// The value of a constant, as an unsigned number.
    pub fn value(&self, node: Operand) -> Option<BigUint> {
        match &self.model.nodes[node.node].kind {
            Kind::Constant(even) if node.negated => {
                Some(even.magnitude() ^ all_ones(self.width(node)))
            }
            Kind::Constant(even) => Some(even.magnitude().clone()),
            _ => None,
        }
    }

    /// The operator and operands of `node.plain()`, unless it is a leaf or a constant.
    pub fn application(&self, node: Operand) -> Option<(Operator, &[Operand])> {
        match &self.model.nodes[node.node] {
            Node {
                kind: Kind::Apply(operator),
                operands,
                ..
            } => Some((*operator, operands)),
            _ => None,
        }
    }

    /// Any operator, with a result of `width` bits.
    pub fn apply(&mut self, operator: Operator, operands: &[Operand], width: usize) -> Operand {
        use Operator::*;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match operator {
            Not => !first,
            And => self.and(first, last),
            Or => self.or(first, last),
            Xor => self.xor(first, last),
            Eq => self.equal(first, last),
            Ite => self.ite(first, operands[1], last),
            Slice(lowest) => self.slice(first, lowest, width),
            Concat => self.concat(operands),
            Uext | Sext => self.resize(first, width, operator == Sext),
            Read => self.read(first, last),
            Write => self.write(first, operands[1], last),
            _ => (self.simpler_arithmetic(operator, first, last))
                .unwrap_or_else(|| self.node(operator, operands, Sort::word(width))),
        }
    }

    /// An element of an array.
    pub fn read(&mut self, mut array: Operand, address: Operand) -> Operand {
        while let Some((Operator::Write, &[before, written, element])) = self.application(array) {
            if written == address {
                return element;
            } else if !(self.is_constant(written) && self.is_constant(address)) {
                break;
            }
            array = before;
        }
        let sort = Sort::word(self.width(array));
        self.node(Operator::Read, &[array, address], sort)
    }

    /// An array with one element replaced.
    pub fn write(&mut self, array: Operand, address: Operand, element: Operand) -> Operand {
        debug_assert_eq!(self.sort(array).address, self.width(address));
        debug_assert_eq!(self.width(array), self.width(element));
        let sort = self.sort(array);
        self.node(Operator::Write, &[array, address, element], sort)
    }

    /// Copies the roots and all that they depend on, with `name` naming the inputs and states.
    pub fn extract(
        &self,
        roots: impl IntoIterator<Item = Operand>,
        mut name: impl FnMut(Operand) -> Option<String>,
    ) -> Extract {
        let roots = roots.into_iter().map(|root| root.node).collect();
        Extract::new(&self.model, roots, |node, _| name(Operand::of(node)))
    }

    /// The copy of another model's node that is no input and no state, on these operands. It is not
    /// rewritten, so both give the same gates.
    pub fn copy(&mut self, from: &Model, node: Operand, operands: &[Operand]) -> Operand {
        let sort = from.sort(node);
        match from.kind(node) {
            Kind::Constant(value) => {
                self.constant(Value::wrapped(value, sort.width).word, sort.width)
            }
            Kind::Apply(operator) => self.node(*operator, operands, sort),
            Kind::Input(_) | Kind::State(_) => panic!("a variable has no operands to copy it on"),
        }
    }

    /// The application as it stands, or its value if all operands are constants.
    pub fn node(&mut self, operator: Operator, operands: &[Operand], sort: Sort) -> Operand {
        if operands.iter().all(|&operand| self.is_constant(operand)) {
            let values = operands.iter().filter_map(|&operand| self.value(operand));
            let value = self.compute(operator, operands, values, sort.width);
            return self.constant(value, sort.width);
        }
        let key = (operator, sort.width, operands.to_vec());
        if let Some(&node) = self.applications.get(&key) {
            return Operand::of(node);
        }
        let node = self.add(Kind::Apply(operator), sort, operands.to_vec());
        self.applications.insert(key, node.node);
        node
    }

    /// The result if the operands have these values.
    fn compute(
        &self,
        operator: Operator,
        operands: &[Operand],
        values: impl Iterator<Item = BigUint>,
        width: usize,
    ) -> BigUint {
        let sorts = operands.iter().map(|&operand| self.sort(operand));
        let values: Vec<_> = values.map(Value::from).zip(sorts).collect();
        evaluate(operator, &values, width).word
    }

    fn add(&mut self, kind: Kind, sort: Sort, operands: Vec<Operand>) -> Operand {
        debug_assert!(sort.width > 0);
        self.model.nodes.push(Node {
            kind,
            sort,
            operands,
            line: 0,
        });
        Operand::of(self.model.nodes.len() - 1)
    }
}

impl Variable {
    fn at(node: usize) -> Variable {
        Variable {
            node,
            id: node as u64 + 1,
            name: None,
            init: None,
            next: None,
        }
    }
}

fn all_ones(width: usize) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}
