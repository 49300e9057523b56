//! The values of terms. Only the operands that decide a value are looked at, so that an
//! uninitialised one on the side not taken does not count as read.

use arrayvec::ArrayVec;
use vouch_formats::program::{Node, Operator, TermId, Terms, Value, VariableId};

use super::choices::Recorder;
use super::memory::{Address, Memory};
use super::variables::Variables;

/// A run that squares an integer again and again ends here.
const LONGEST_INTEGER_BITS: u64 = 1 << 18;

/// What terms read, and what reading them leaves behind.
pub(super) struct State<'r> {
    pub variables: Variables<'r>,
    pub memory: Memory,
    pub choices: Recorder<'r>,
    /// An uninitialised variable, or else memory, that has been read since this was cleared.
    pub read_uninitialised: Option<Option<VariableId>>,
    /// The work on long integers.
    pub arithmetic: u64,
    /// An integer was too long to compute, so values are wrong from here on.
    pub overflowed: bool,
}

impl Address {
    pub fn of(pointer: &Value) -> Address {
        match *pointer {
            Value::Pointer { object, offset, .. } => Address { object, offset },
            _ => unreachable!("{pointer:?} is no pointer"),
        }
    }
}

impl State<'_> {
    fn read(&mut self, variable: VariableId) -> Value {
        let slot = self.variables.slot(variable);
        if slot.uninitialised.is_some() {
            self.read_uninitialised.get_or_insert(slot.uninitialised);
        }
        slot.value.clone()
    }

    fn apply(&mut self, operator: Operator, operands: &[&Value]) -> Value {
        if let [Value::Integer(a), Value::Integer(b)] = operands {
            self.arithmetic += (1 + a.bits() / 512) * (1 + b.bits() / 512);
            if a.bits() + b.bits() > LONGEST_INTEGER_BITS {
                self.overflowed = true;
                let zero = Value::zero(operands[0].sort());
                return self.apply(operator, &[&zero, &zero]);
            }
        }
        (operator.evaluate(operands)).unwrap_or_else(|| self.apply_to_memory(operator, operands))
    }

    fn apply_to_memory(&mut self, operator: Operator, operands: &[&Value]) -> Value {
        let &[pointer @ &Value::Pointer { width, .. }] = operands else {
            assert_eq!(operator, Operator::Leaked, "on {operands:?}");
            return Value::Bool(self.memory.has_leak(self.variables.pointees()));
        };
        let address = Address::of(pointer);
        let object = self.memory.object(address.object);
        match operator {
            Operator::Size => Value::bits(width, object.size.into()),
            Operator::IsLive => Value::Bool(object.is_live),
            Operator::IsOnHeap => Value::Bool(object.on_heap),
            Operator::HoldsPointer(cells) => Value::Bool((0..cells.into()).any(|distance| {
                let cell = self.memory.cell(address, distance, &mut self.choices);
                cell.tag != 0
            })),
            Operator::Load(sort) => {
                let (value, uninitialised) = self.memory.load(address, sort, &mut self.choices);
                if uninitialised {
                    self.read_uninitialised.get_or_insert(None);
                }
                value
            }
            _ => unreachable!("{operator:?} does not read memory"),
        }
    }
}

/// Remembers the values of terms until it is told that the state has changed.
#[derive(Default)]
pub(super) struct Evaluator {
    /// By term, a value and the epoch in which it holds.
    values: Vec<(Value, u64)>,
    epoch: u64,
    pending: Vec<TermId>,
}

impl Evaluator {
    /// Must precede the first evaluation of any of `terms` in a new state.
    pub fn reset(&mut self, terms: &Terms) {
        self.epoch += 1;
        if self.values.len() < terms.count() {
            self.values.resize(terms.count(), (Value::Bool(false), 0));
        }
    }

    pub fn evaluate(&mut self, terms: &Terms, root: TermId, state: &mut State) -> &Value {
        if self.known(root).is_err() {
            self.pending.push(root);
        }
        while let Some(&term) = self.pending.last() {
            match self.attempt(terms.node(term), state) {
                Ok(value) => {
                    self.values[term.index()] = (value, self.epoch);
                    self.pending.pop();
                }
                Err(operand) => self.pending.push(operand),
            }
        }
        &self.values[root.index()].0
    }

    /// The node's value, or an operand that is needed first.
    fn attempt(&self, node: &Node, state: &mut State) -> Result<Value, TermId> {
        let (operator, operands) = match node {
            Node::Constant(value) => return Ok(value.clone()),
            Node::Variable(variable, _) => return Ok(state.read(*variable)),
            Node::Old(variable, _) => return Ok(state.variables.old(*variable)),
            Node::Apply(operator, operands) => (*operator, operands),
        };
        let first_holds = || Ok::<_, TermId>(matches!(self.known(operands[0])?, Value::Bool(true)));
        let deciding = match operator {
            Operator::And => usize::from(first_holds()?),
            Operator::Or => usize::from(!first_holds()?),
            Operator::IfThenElse => 2 - usize::from(first_holds()?),
            _ => {
                let mut values = ArrayVec::<&Value, 3>::new();
                for &operand in operands {
                    values.push(self.known(operand)?);
                }
                return Ok(state.apply(operator, &values));
            }
        };
        self.known(operands[deciding]).cloned()
    }

    fn known(&self, term: TermId) -> Result<&Value, TermId> {
        let (value, epoch) = &self.values[term.index()];
        (*epoch == self.epoch).then_some(value).ok_or(term)
    }
}
