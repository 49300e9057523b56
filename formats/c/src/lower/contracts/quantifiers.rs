//! Quantifiers and sums, which become loops, and recursive functions, which become procedures.

use num_bigint::BigInt;
use vouch_acsl::{Binary, Cell, Formula, Function, Node, Quantifier, Time};
use vouch_programs::{LocationId, ProcedureId, Role, Statement, TermId, VariableId};

use super::evaluate::{Evaluator, Polarity, Value, integer_type};
use super::numbers::{FACTOR, Number, cell_for, common_cell, hull, signed};
use super::{Lowered, Lowering};
use crate::types::Type;

/// A definition that does not end must not end the run either, or nothing after it could fail.
const MAX_CALLS: u128 = 10_000;
/// A sum of this many terms of this size fits in 128 bits.
const SUM_INDEX: Cell = signed(66);
const SUM_TERM: Cell = signed(60);
/// An `integer` without bounds is this much wider than what it is compared with, to cover small sums.
const SPARE_BITS: u32 = 4;

/// A variable that goes through a range.
struct Counter {
    variable: VariableId,
    /// Within the loop's body.
    value: Number,
    ends: [Number; 2],
}

fn refuted(quantifier: &Quantifier) -> Role {
    Role::Step(format!("the quantifier over {} is false", quantifier.name))
}

pub fn cell_without_range(quantifier: &Quantifier) -> Cell {
    let is_long = &mut |node: &Node| match node {
        Node::Integer(_, cell) | Node::Load(_, cell, _) | Node::Wrap(_, cell) => cell.bits > 32,
        Node::Number(number) => number.bits() > 32,
        Node::Call(..) | Node::Binary(Binary::Multiply, ..) => true,
        _ => false,
    };
    let compared = if quantifier.body.any(is_long) { 64 } else { 32 };
    (quantifier.domain).unwrap_or(signed(compared + SPARE_BITS))
}

/// The range of a sum of at most so many such terms.
pub fn total(term: &Number, count: &BigInt) -> [BigInt; 2] {
    hull([BigInt::ZERO, &term.range[0] * count, &term.range[1] * count])
}

impl Evaluator<'_, '_> {
    /// The term of a sum of at most so many, in so few bits that the sum fits.
    pub fn summand(&mut self, formula: &Formula, count: &BigInt) -> Lowered<Number> {
        let term = self.number(formula)?;
        Ok(match cell_for(&[&total(&term, count)]) {
            Some(_) => term,
            None => self.lowering.narrow(&term, SUM_TERM),
        })
    }

    fn new_variable(&mut self, cell: Cell, name: Option<&str>) -> (VariableId, TermId) {
        let variable = self.lowering.hidden_variable(integer_type(cell));
        self.lowering.program.variables[variable.index()].source_name = name.map(str::to_owned);
        (variable, self.lowering.read_variable(variable))
    }

    fn counter(&mut self, bound: usize, name: Option<&str>, ends: [Number; 2]) -> Counter {
        let cell = common_cell([&ends[0], &ends[1]]);
        let (variable, term) = self.new_variable(cell, name);
        let least = ends[0].range[0].clone();
        let range = [least.clone(), least.max(&ends[1].range[1] - 1)];
        let value = Number { term, cell, range };
        self.variables.insert(bound, Value::Number(value.clone()));
        Counter {
            variable,
            value,
            ends,
        }
    }

    /// `body` may also leave for the location that it is given.
    fn repeat(&mut self, counter: &Counter, body: impl FnOnce(&mut Lowering, LocationId)) {
        let (lowering, value) = (&mut *self.lowering, &counter.value);
        let [from, to] = &counter.ends;
        let first = lowering.in_cell(from, value.cell);
        lowering.hide(Statement::Assign(counter.variable, first));
        let head = lowering.location();
        lowering.name_location(head, &format!("{}.each", lowering.at.line));
        lowering.link(head);
        let any = Number::new(value.term, value.cell);
        let goes_on = lowering.order(Binary::Less, &any, to);
        let [more, end] = lowering.fork(goes_on, None);
        lowering.cursor = more;
        body(lowering, end);
        let one = lowering.number(value.cell.bits, 1);
        let next = lowering.add(value.term, one);
        lowering.hide(Statement::Assign(counter.variable, next));
        lowering.link(head);
        lowering.cursor = end;
    }

    pub fn for_all(&mut self, quantifier: &Quantifier, polarity: Polarity) -> Lowered<TermId> {
        let refutes = self.is_checked && polarity == Polarity::Positive;
        let Some([from, to]) = &quantifier.range else {
            return self.for_any(quantifier, refutes);
        };
        let ends = [self.number(from)?, self.number(to)?];
        let counter = self.counter(quantifier.variable, Some(&quantifier.name), ends);
        let (holds, body) = self.aside(|it| it.truth(&quantifier.guarded(), polarity))?;
        let result = self.lowering.hidden_variable(Type::Bool);
        let [yes, no] = [true, false].map(|value| self.lowering.boolean(value));
        self.lowering.hide(Statement::Assign(result, yes));
        self.repeat(&counter, |lowering, end| {
            lowering.splice(body);
            let [goes_on, fails] = lowering.fork(holds, None);
            lowering.cursor = fails;
            if refutes {
                let role = refuted(quantifier);
                lowering.emit(
                    Statement::Assign(counter.variable, counter.value.term),
                    role,
                );
            }
            lowering.hide(Statement::Assign(result, no));
            lowering.link(end);
            lowering.cursor = goes_on;
        });
        Ok(self.lowering.read_variable(result))
    }

    /// With no range to go through, each run tries one value.
    fn for_any(&mut self, quantifier: &Quantifier, refutes: bool) -> Lowered<TermId> {
        let name = &quantifier.name;
        if !refutes {
            return self.refuse(format!(
                "{name} needs a lower and an upper bound, as in 0 <= {name} < n"
            ));
        }
        let cell = cell_without_range(quantifier);
        let term = self.lowering.any(integer_type(cell));
        let value = match quantifier.domain {
            Some(_) => Value::Number(Number::new(term, cell)),
            None => Value::Unbounded(Number::new(term, cell)),
        };
        self.variables.insert(quantifier.variable, value);
        let holds = self.truth(&quantifier.body, Polarity::Positive)?;
        let (shown, _) = self.new_variable(cell, Some(name));
        let ([yes, no], end) = (self.lowering.fork(holds, None), self.lowering.location());
        self.lowering
            .edge(no, Statement::Assign(shown, term), refuted(quantifier), end);
        self.lowering.cursor = yes;
        self.lowering.link(end);
        Ok(holds)
    }

    pub fn sum(&mut self, bound: usize, [from, to, term]: &[Formula; 3]) -> Lowered<Number> {
        let ends = [self.number(from)?, self.number(to)?];
        let ends = ends.map(|end| self.lowering.narrow(&end, SUM_INDEX));
        let count = (&ends[1].range[1] - &ends[0].range[0]).max(BigInt::from(1));
        let counter = self.counter(bound, None, ends);
        let (term, body) = self.aside(|this| this.summand(term, &count))?;
        let range = total(&term, &count);
        let cell = cell_for(&[&range]).expect("the terms have been narrowed");
        let ((variable, sum), zero) = (
            self.new_variable(cell, None),
            self.lowering.number(cell.bits, 0),
        );
        self.lowering.hide(Statement::Assign(variable, zero));
        self.repeat(&counter, |lowering, _| {
            lowering.splice(body);
            let term = lowering.in_cell(&term, cell);
            let next = lowering.add(sum, term);
            lowering.hide(Statement::Assign(variable, next));
        });
        Ok(Number {
            term: sum,
            cell,
            range,
        })
    }

    pub fn call(&mut self, function: usize, formulas: &[Formula], time: Time) -> Lowered<TermId> {
        let parameters = self.lowering.contracts.functions[function]
            .parameters
            .clone();
        let mut arguments = Vec::new();
        for (formula, (_, pointee)) in formulas.iter().zip(parameters) {
            arguments.push(match pointee {
                Some(_) => self.pointer_at(formula, time)?,
                None => self.long(formula)?,
            });
        }
        let lowering = &mut *self.lowering;
        let (one, procedure) = (lowering.number(32, 1), lowering.logic_procedure(function)?);
        arguments.push(self.depth.map_or(one, |depth| lowering.add(depth, one)));
        let result = lowering.hidden_variable(lowering.logic_result(function));
        lowering.hide(Statement::Call {
            procedure,
            arguments,
            result: Some(result),
        });
        Ok(lowering.read_variable(result))
    }

    pub fn long(&mut self, formula: &Formula) -> Lowered<TermId> {
        let number = self.number(formula)?;
        let number = self.lowering.narrow(&number, FACTOR);
        Ok(self.lowering.in_cell(&number, FACTOR))
    }
}

impl Lowering<'_> {
    fn logic_result(&self, function: usize) -> Type {
        match self.contracts.functions[function].is_predicate {
            true => Type::Bool,
            false => integer_type(FACTOR),
        }
    }

    fn logic_procedure(&mut self, index: usize) -> Lowered<ProcedureId> {
        if let Some(&known) = self.contracts.procedures.get(&index) {
            return Ok(known);
        }
        let function = self.contracts.functions[index].clone();
        let name = format!("{}.logic", function.name);
        self.own_procedure(&name, function.position, |this, id| {
            this.contracts.procedures.insert(index, id);
            this.logic_body(&function, this.logic_result(index))?;
            Ok(id)
        })
    }

    /// Its last parameter counts the calls that are open.
    fn logic_body(&mut self, function: &Function, result: Type) -> Lowered {
        let (mut parameters, mut variables) = (Vec::new(), Vec::new());
        for &(bound, pointee) in &function.parameters {
            let pointer = self.types.pointer_to(Type::Void);
            let variable = self.hidden_variable(pointee.map_or(integer_type(FACTOR), |_| pointer));
            let term = self.read_variable(variable);
            parameters.push(variable);
            variables.push(match pointee {
                Some(_) => (bound, Value::Pointer(term)),
                None => (bound, Value::Number(Number::new(term, FACTOR))),
            });
        }
        let [depth, result] = [Type::INT, result].map(|ty| self.hidden_variable(ty));
        parameters.push(depth);
        let procedure = &mut self.program.procedures[self.frame.procedure.index()];
        (procedure.parameters, procedure.result) = (parameters, Some(result));

        let (depth, limit) = (self.read_variable(depth), self.number(32, MAX_CALLS));
        let is_shallow = self.at_most(depth, limit);
        let reason = format!("{} calls itself more than {MAX_CALLS} deep", function.name);
        self.require(is_shallow, &reason);
        let mut evaluator = self.evaluator(&[]);
        evaluator.variables.extend(variables);
        evaluator.depth = Some(depth);
        let value = match function.is_predicate {
            true => evaluator.truth(&function.body, Polarity::Mixed)?,
            false => evaluator.long(&function.body)?,
        };
        self.hide(Statement::Assign(result, value));
        Ok(())
    }
}
