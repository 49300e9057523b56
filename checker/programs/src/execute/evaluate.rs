//! The values of terms. Only the operands that decide a value are looked at, so that an
//! uninitialised one on the side not taken does not count as read.

use vouch_programs::{Node, Operator, Sign, Sort, TermId, Terms, Value, VariableId};

use super::choices::Recorder;
use super::memory::{Address, Memory};
use super::variables::Variables;

/// A run that squares an integer again and again ends here.
const LONGEST_INTEGER_BITS: u64 = 1 << 18;
/// Multiplying two integers of this length takes about as long as a step.
const BITS_PER_WORK: u64 = 512;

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
    /// A float was converted to bits that cannot hold it. Terms saturate, but compiled C need not.
    pub saturated: bool,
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

    fn inspect_memory(&mut self, operator: Operator, pointer: &Value) -> Value {
        let address = Address::of(pointer);
        let object = self.memory.object(address.object);
        match operator {
            Operator::Size => match pointer.sort() {
                Sort::Pointer(width) => Value::bits(width, object.size.into()),
                sort => unreachable!("{sort:?} has no size"),
            },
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

fn saturates(operator: Operator, operand: &Value) -> bool {
    let Operator::Convert(sign, Sort::Bits(width)) = operator else {
        return false;
    };
    let count = 2f64.powi(width as i32);
    let range = match sign {
        Sign::Signed => -count / 2.0..count / 2.0,
        Sign::Unsigned => 0.0..count,
    };
    (operand.as_float()).is_some_and(|number| !range.contains(&number.trunc()))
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
        if self.values[root.index()].1 != self.epoch {
            self.pending.push(root);
        }
        while let Some(&term) = self.pending.last() {
            match self.attempt(terms, term, state) {
                Ok(value) => {
                    self.values[term.index()] = (value, self.epoch);
                    self.pending.pop();
                }
                Err(operand) => self.pending.push(operand),
            }
        }
        &self.values[root.index()].0
    }

    /// The term's value, or an operand that is needed first.
    fn attempt(&self, terms: &Terms, term: TermId, state: &mut State) -> Result<Value, TermId> {
        let (operator, operands) = match terms.node(term) {
            Node::Constant(value) => return Ok(value.clone()),
            Node::Variable(variable, _) => return Ok(state.read(*variable)),
            Node::Old(variable, _) => return Ok(state.variables.old(*variable)),
            Node::Apply(operator, operands) => (*operator, operands.as_slice()),
        };
        let known = |term| self.known(terms, term, &state.variables);
        let holds = |term| known(term).map(|value| matches!(value, Value::Bool(true)));
        match (operator, operands) {
            (Operator::And, &[a, b]) => known(if holds(a)? { b } else { a }).cloned(),
            (Operator::Or, &[a, b]) => known(if holds(a)? { a } else { b }).cloned(),
            (_, &[condition, a, b]) => known(if holds(condition)? { a } else { b }).cloned(),
            (_, &[a, b]) => {
                let mut pair = [known(a)?, known(b)?];
                let zero;
                if let [Value::Integer(a), Value::Integer(b)] = pair {
                    state.arithmetic +=
                        (1 + a.bits() / BITS_PER_WORK) * (1 + b.bits() / BITS_PER_WORK);
                    if a.bits() + b.bits() > LONGEST_INTEGER_BITS {
                        (state.overflowed, zero) = (true, Value::zero(Sort::Integer));
                        pair = [&zero; 2];
                    }
                }
                Ok((operator.evaluate(&pair)).expect("no binary operator reads memory"))
            }
            (_, &[a]) => {
                let operand = known(a)?;
                state.saturated |= saturates(operator, operand);
                Ok(match (operator.evaluate(&[operand]), operand) {
                    (Some(value), _) => value,
                    (None, pointer) => state.inspect_memory(operator, &pointer.clone()),
                })
            }
            (Operator::HasBlocks, _) => Ok(Value::Bool(state.memory.live_on_heap > 0)),
            _ => Ok(Value::Bool(
                state.memory.has_leak(state.variables.pointees()),
            )),
        }
    }

    /// Most operands are constants and variables, which are not worth a copy.
    fn known<'a>(
        &'a self,
        terms: &'a Terms,
        term: TermId,
        variables: &'a Variables,
    ) -> Result<&'a Value, TermId> {
        match *terms.node(term) {
            Node::Constant(ref value) => Ok(value),
            Node::Variable(id, _) if variables.slot(id).uninitialised.is_none() => {
                Ok(variables.get(id))
            }
            _ => {
                let (value, epoch) = &self.values[term.index()];
                (*epoch == self.epoch).then_some(value).ok_or(term)
            }
        }
    }
}
