//! Gives each operator a signal of its own, with its sort and the clocks of its constants.

use vouch_programs::{Operator, Sign, Sort, Value};
use vouch_source::Error;

use super::flatten::{Binding, Flattener};
use super::operand::{Meaning, Operand, signal_member, sort_member};
use super::syntax::{Part, Phrase};
use crate::program::{ClockOperator, Definition, Function, Relation, Role};

/// The result's definition, whether it is an event, and whether it adapts to its context's clock.
type Applied = (Definition, bool, bool);

impl<'a> Flattener<'a> {
    /// For any part but a call. The result is `target`, unless it is a name or a constant.
    pub fn apply(
        &mut self,
        part: &Part,
        mut operands: Vec<Operand<'a>>,
        phrase: Phrase<'a>,
        target: Option<usize>,
    ) -> Result<Operand<'a>, Error> {
        let boolean = sort_member(Sort::Bool);
        match part {
            Part::Name => return self.name(phrase),
            Part::Literal(value) => return Ok(Operand::literal(value.clone(), phrase)),
            Part::Function(symbol, _) => return self.function(symbol, operands, phrase, target),
            Part::UnaryWhen => operands.insert(0, Operand::literal(Value::Bool(true), phrase)),
            _ => {}
        }
        let (first, second) = (&operands[0], &operands[operands.len().min(2) - 1]);
        let y = target.unwrap_or_else(|| self.add_signal(phrase, Role::Expression));
        let x = self.signal(first);
        let is_on_clocks = matches!(part, Part::ClockOf | Part::Clocks(_));
        let sort = if is_on_clocks {
            boolean
        } else {
            first.member()
        };
        self.agree(sort, signal_member(y), phrase)?;
        let (definition, is_event, adapts) = match *part {
            Part::ClockOf => {
                let is_null = first.phrase.text == "0";
                if is_null {
                    self.program.relations.push((Relation::Apart, x, x));
                }
                (Definition::ClockOf(x), true, first.adapts && !is_null)
            }
            Part::Clocks(operator) => {
                let z = self.signal(second);
                (Definition::Clocks(operator, x, z), true, false)
            }
            Part::Default => self.default([first, second], x, y)?,
            Part::Delay { .. } => {
                let initial = self.initial_value(&operands, y)?;
                (self.delay(x, second, initial, phrase)?, false, first.adapts)
            }
            Part::Cell { .. } => {
                let initial = self.initial_value(&operands, y)?;
                let last = self.helper(Definition::Delay(y, initial), sort, phrase);
                let ticks = self.apply(&Part::UnaryWhen, vec![second.clone()], phrase, None)?;
                let union = Definition::Clocks(ClockOperator::Union, x, self.signal(&ticks));
                let clock = self.helper(union, boolean, phrase);
                self.program.relations.push((Relation::Same, y, clock));
                (Definition::Default(x, last), false, false)
            }
            _ => self.when(first, x, second)?,
        };
        self.program.signals[y].definition = definition;
        Ok(Operand {
            meaning: Meaning::Signal(y),
            phrase,
            is_event,
            adapts,
        })
    }

    /// `x` is the signal of the first operand, and `y` that of the result.
    fn default(
        &mut self,
        [first, second]: [&Operand; 2],
        x: usize,
        y: usize,
    ) -> Result<Applied, Error> {
        self.agree(second.member(), first.member(), second.phrase)?;
        let z = self.signal(second);
        for (operand, id) in [(first, x), (second, z)] {
            if operand.adapts {
                self.program.relations.push((Relation::Same, id, y));
            }
        }
        let is_event = first.is_event && second.is_event;
        let adapts = first.adapts || second.adapts;
        Ok((Definition::Default(x, z), is_event, adapts))
    }

    /// `x` is the signal of `value`.
    fn when(&mut self, value: &Operand, x: usize, condition: &Operand) -> Result<Applied, Error> {
        self.agree(
            condition.member(),
            sort_member(Sort::Bool),
            condition.phrase,
        )?;
        let b = self.signal(condition);
        self.adapt(value, x, b);
        self.adapt(condition, b, x);
        // The result has a clock of its own if the condition can be false.
        let adapts = value.adapts && condition.adapts && condition.is_event;
        Ok((Definition::When(x, b), value.is_event, adapts))
    }

    fn name(&mut self, name: Phrase<'a>) -> Result<Operand<'a>, Error> {
        match self.look_up(name)? {
            Binding::Signal(id) => Ok(self.named(id, name)),
            Binding::Constant(value) => Ok(Operand::literal(value, name)),
            Binding::Process(..) => Err(name.error("is a process, not a signal")),
        }
    }

    /// A signal that the source implies but does not write.
    fn helper(&mut self, definition: Definition, sort: usize, phrase: Phrase) -> usize {
        let id = self.add_signal(phrase, Role::Expression);
        self.sorts.unite(signal_member(id), sort);
        self.program.signals[id].definition = definition;
        id
    }

    /// Makes one operand of `when` present with the other, if it takes its context's clock.
    fn adapt(&mut self, operand: &Operand, id: usize, other: usize) {
        let relation = match operand.meaning {
            Meaning::Constant(_) => Relation::Same,
            Meaning::Signal(_) if operand.adapts => Relation::Within,
            Meaning::Signal(_) => return,
        };
        self.program.relations.push((relation, other, id));
    }

    /// The third operand of a delay or a cell, or else the `init` in the declaration of `result`.
    fn initial_value(
        &mut self,
        operands: &[Operand],
        result: usize,
    ) -> Result<Option<Value>, Error> {
        let Some(initial) = operands.get(2) else {
            return Ok(self.initial.get(&result).cloned());
        };
        self.agree(initial.member(), operands[0].member(), initial.phrase)?;
        initial.constant().map(Some)
    }

    fn delay(
        &mut self,
        mut x: usize,
        distance: &Operand,
        initial: Option<Value>,
        phrase: Phrase,
    ) -> Result<Definition, Error> {
        let instants = match distance.constant()? {
            Value::Integer(number) => usize::try_from(number).ok().filter(|&number| number > 0),
            _ => None,
        };
        let refusal = || {
            distance
                .phrase
                .error("is not a positive number of instants")
        };
        for _ in 1..instants.ok_or_else(refusal)? {
            self.spend(phrase)?;
            let earlier = Definition::Delay(x, initial.clone());
            x = self.helper(earlier, signal_member(x), phrase);
        }
        Ok(Definition::Delay(x, initial))
    }

    fn function(
        &mut self,
        symbol: &str,
        mut operands: Vec<Operand<'a>>,
        phrase: Phrase<'a>,
        target: Option<usize>,
    ) -> Result<Operand<'a>, Error> {
        if let ("+" | "-", 1) = (symbol, operands.len()) {
            let zero = Phrase {
                text: "0",
                ..phrase
            };
            operands.insert(0, Operand::literal(Value::zero(Sort::Integer), zero));
        }
        let (operator, takes, gives) = signature(symbol, &operands);
        for (at, operand) in operands.iter().enumerate() {
            let is_condition = operator == Operator::IfThenElse && at == 0;
            let wanted = if is_condition {
                sort_member(Sort::Bool)
            } else {
                takes
            };
            self.agree(operand.member(), wanted, operand.phrase)?;
        }
        let function = Function {
            operator,
            is_negated: matches!(symbol, "xor" | "/=" | ">=" | ">"),
        };
        let constants = operands.iter().map(|operand| match &operand.meaning {
            Meaning::Constant(value) => Some(value),
            Meaning::Signal(_) => None,
        });
        let constants: Option<Vec<&Value>> = constants.collect();
        match constants.and_then(|constants| function.evaluate(&constants)) {
            Some(Value::Integer(number)) if number.bits() >= i128::BITS.into() => {
                return Err(phrase.position.error("a number is limited to 127 bits"));
            }
            Some(value) => return Ok(Operand::literal(value, phrase)),
            None => {}
        }
        let ids = operands
            .iter()
            .map(|operand| self.signal(operand))
            .collect();
        let y = target.unwrap_or_else(|| self.add_signal(phrase, Role::Expression));
        self.agree(gives, signal_member(y), phrase)?;
        self.program.signals[y].definition = Definition::Function(function, ids);
        Ok(Operand {
            meaning: Meaning::Signal(y),
            phrase,
            is_event: false,
            adapts: operands.iter().all(|operand| operand.adapts),
        })
    }
}

/// The operator that a symbol is or negates, and what stands for the sorts that it takes and gives.
fn signature(symbol: &str, operands: &[Operand]) -> (Operator, usize, usize) {
    let (integer, boolean) = (sort_member(Sort::Integer), sort_member(Sort::Bool));
    match symbol {
        "not" => (Operator::Not, boolean, boolean),
        "and" => (Operator::And, boolean, boolean),
        "or" => (Operator::Or, boolean, boolean),
        "xor" => (Operator::Equal, boolean, boolean),
        "=" | "==" | "/=" => (Operator::Equal, operands[0].member(), boolean),
        "<" | ">=" => (Operator::Less(Sign::Signed), integer, boolean),
        "<=" | ">" => (Operator::LessOrEqual(Sign::Signed), integer, boolean),
        "+" => (Operator::Add, integer, integer),
        "-" => (Operator::Subtract, integer, integer),
        "*" => (Operator::Multiply, integer, integer),
        "/" => (Operator::Divide(Sign::Signed), integer, integer),
        "modulo" => (Operator::Remainder(Sign::Signed), integer, integer),
        _ => (
            Operator::IfThenElse,
            operands[1].member(),
            operands[1].member(),
        ),
    }
}
