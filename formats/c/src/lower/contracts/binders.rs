//! Quantifiers, sums and recursive functions, as the binders of the outline.

use num_bigint::BigInt;
use vouch_acsl::{Binary, Formula, Function, Node, Quantifier, Time};
use vouch_programs::{Operator, TermId};

use super::evaluate::{Evaluator, Value, integer_type};
use super::numbers::{FACTOR, Number, cell_for, common_cell, signed};
use super::outline::Sure;
use super::quantifiers::{cell_without_range, total};
use super::{Lowered, Lowering};

/// The arguments that a recursive call changes are one bound variable, which has room for so many.
const MOST_CHANGING: usize = 2;
/// A recursive function gives a number, and above it a bit for whether that is defined.
const RESULT_BITS: u32 = FACTOR.bits + 1;

/// A recursive function whose body is being made.
#[derive(Clone, Copy)]
pub struct Recursion {
    function: usize,
    variable: TermId,
}

impl Lowering<'_> {
    /// Nested binders have different variables, and equal formulas equal ones.
    pub(super) fn bound_variable(&mut self, name: impl std::fmt::Display, bits: u32) -> TermId {
        self.hidden_global(&format!("$bound{name}:{bits}"), integer_type(signed(bits)))
            .1
    }

    pub(super) fn for_all(&mut self, variable: TermId, is_within: TermId, body: TermId) -> TermId {
        let is_outside = self.not(is_within);
        let body = self.or(is_outside, body);
        match self.as_bool(body) {
            Some(_) => body,
            None => self.apply(Operator::ForAll, &[variable, body]),
        }
    }
}

impl Evaluator<'_, '_> {
    fn within_binder<T>(
        &mut self,
        binder: Option<Recursion>,
        make: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.binders.push(binder);
        let result = make(self);
        self.binders.pop();
        result
    }

    /// Binds a variable that goes from the first number up to the second. Gives it, and whether it is there.
    fn counter_as_term(
        &mut self,
        bound: usize,
        [from, to]: &[Number; 2],
        is_wide: bool,
    ) -> [TermId; 2] {
        let least = from.range[0].clone();
        let range = [least.clone(), least.max(&to.range[1] - 1)];
        let narrowest = cell_for(&[&range]).unwrap_or_else(|| common_cell([from, to]));
        let cell = if is_wide && FACTOR.covers(narrowest) {
            FACTOR
        } else {
            narrowest
        };
        let term = self.lowering.bound_variable(self.binders.len(), cell.bits);
        self.variables
            .insert(bound, Value::Number(Number { term, cell, range }));
        let (any, lowering) = (Number::new(term, cell), &mut *self.lowering);
        let (has_begun, goes_on) = (
            lowering.order(Binary::LessOrEqual, from, &any),
            lowering.order(Binary::Less, &any, to),
        );
        [term, lowering.and(has_begun, goes_on)]
    }

    pub fn for_all_as_term(&mut self, quantifier: &Quantifier) -> Lowered<Sure> {
        let ([variable, is_within], is_defined) = self.guarded(|this| {
            if let Some([from, to]) = &quantifier.range {
                let ends = [this.number(from)?, this.number(to)?];
                return Ok(this.counter_as_term(quantifier.variable, &ends, false));
            }
            let cell = cell_without_range(quantifier);
            let variable = this.lowering.bound_variable(this.binders.len(), cell.bits);
            let kind = if quantifier.domain.is_some() {
                Value::Number
            } else {
                Value::Unbounded
            };
            this.variables
                .insert(quantifier.variable, kind(Number::new(variable, cell)));
            Ok([variable, this.lowering.boolean(true)])
        })?;
        let [fails, holds] = self.within_binder(None, |this| this.sure(&quantifier.guarded()))?;
        let lowering = &mut *self.lowering;
        let may_hold = lowering.not(fails);
        let [may_hold, holds] =
            [may_hold, holds].map(|it| lowering.for_all(variable, is_within, it));
        Ok([lowering.not(may_hold), holds].map(|it| lowering.and(is_defined, it)))
    }

    /// All sums get a variable and a result of 64 bits if they can, so that any two can be compared.
    pub fn sum_as_term(
        &mut self,
        bound: usize,
        [from, to, term]: &[Formula; 3],
    ) -> Lowered<Number> {
        let ends =
            [self.number(from)?, self.number(to)?].map(|end| self.lowering.narrow(&end, FACTOR));
        let count = (&ends[1].range[1] - &ends[0].range[0]).max(BigInt::from(1));
        let [variable, is_within] = self.counter_as_term(bound, &ends, true);
        let (term, is_defined) =
            self.within_binder(None, |this| this.guarded(|it| it.summand(term, &count)))?;
        let (range, lowering) = (total(&term, &count), &mut *self.lowering);
        let cell = cell_for(&[&range, &FACTOR.limits()]).unwrap_or(signed(128));
        let is_defined = lowering.for_all(variable, is_within, is_defined);
        lowering.needs(is_defined);
        let (term, zero) = (lowering.in_cell(&term, cell), lowering.number(cell.bits, 0));
        let term = lowering.choose(is_within, term, zero);
        let term = lowering.apply(Operator::Sum, &[variable, term]);
        Ok(Number { term, cell, range })
    }

    /// The body is defined only where the calls that it needs are, and is 0 elsewhere. So it grows with
    /// the function that it calls, and has a least fixed point even if the recursion does not end.
    pub fn call_as_term(
        &mut self,
        index: usize,
        formulas: &[Formula],
        time: Time,
    ) -> Lowered<Number> {
        let function = self.lowering.contracts.functions[index].clone();
        let changing = changing_parameters(&function, index);
        let is_number = |&at: &usize| function.parameters[at].1.is_none();
        if !(1..=MOST_CHANGING).contains(&changing.len()) || !changing.iter().all(is_number) {
            let never = self.lowering.boolean(false);
            self.lowering.needs(never);
            return Ok(self.lowering.integer(&BigInt::ZERO));
        }
        let mut argument = self.long(&formulas[changing[0]])?;
        for &at in &changing[1..] {
            let high = self.long(&formulas[at])?;
            argument = self
                .lowering
                .apply(Operator::Concatenate, &[high, argument]);
        }
        let result = match self
            .binders
            .iter()
            .flatten()
            .find(|it| it.function == index)
        {
            Some(own) => self
                .lowering
                .apply(Operator::Recur(RESULT_BITS), &[own.variable, argument]),
            None => {
                let variable = self
                    .lowering
                    .bound_variable(self.binders.len(), self.lowering.width(argument));
                let recursion = Recursion {
                    function: index,
                    variable,
                };
                let body = self.body_as_term(recursion, &changing, formulas, time)?;
                self.lowering
                    .apply(Operator::Recursion, &[variable, body, argument])
            }
        };
        let lowering = &mut *self.lowering;
        let flag = lowering.extract(result, FACTOR.bits, 1);
        let is_undefined = lowering.equals_zero(flag);
        let is_defined = lowering.not(is_undefined);
        lowering.needs(is_defined);
        Ok(Number::new(
            lowering.extract(result, 0, FACTOR.bits),
            FACTOR,
        ))
    }

    fn body_as_term(
        &mut self,
        own: Recursion,
        changing: &[usize],
        formulas: &[Formula],
        time: Time,
    ) -> Lowered<TermId> {
        let (function, mut values) = (
            self.lowering.contracts.functions[own.function].clone(),
            Vec::new(),
        );
        for (at, (formula, &(bound, pointee))) in
            formulas.iter().zip(&function.parameters).enumerate()
        {
            values.push((
                bound,
                match (changing.iter().position(|&it| it == at), pointee) {
                    (Some(place), _) => {
                        let part = self.lowering.extract(
                            own.variable,
                            FACTOR.bits * place as u32,
                            FACTOR.bits,
                        );
                        Value::Number(Number::new(part, FACTOR))
                    }
                    (_, Some(_)) => Value::Pointer(self.pointer_at(formula, time)?),
                    _ => Value::Number(Number::new(self.long(formula)?, FACTOR)),
                },
            ));
        }
        self.variables.extend(values);
        let body = if function.is_predicate {
            function.body.one_or_zero()
        } else {
            function.body
        };
        let (value, is_defined) =
            self.within_binder(Some(own), |this| this.guarded(|it| it.long(&body)))?;
        let lowering = &mut *self.lowering;
        let (one, nothing) = (lowering.number(1, 1), lowering.number(RESULT_BITS, 0));
        let result = lowering.apply(Operator::Concatenate, &[one, value]);
        Ok(lowering.choose(is_defined, result, nothing))
    }
}

/// The places of the parameters that some call in the function's own body does not pass on as they are.
fn changing_parameters(function: &Function, index: usize) -> Vec<usize> {
    let changes = |&at: &usize| {
        let own = Node::Bound(function.parameters[at].0);
        (function.body).any(&mut |node| matches!(node, Node::Call(it, all, _) if *it == index && *all[at].node() != own))
    };
    (0..function.parameters.len()).filter(changes).collect()
}
