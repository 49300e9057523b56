//! `switch`, as one location with an edge for each case.

use std::mem;

use vouch_programs::{LocationId, Operator, Position, Role, Statement, TermId};

use super::{Lowered, Lowering, Typed};
use crate::tree::{self, Expression};

pub struct Switch {
    value: Typed,
    text: String,
    cases: Vec<Case>,
    default: Option<LocationId>,
}

struct Case {
    condition: TermId,
    text: String,
    at: Position,
    to: LocationId,
}

impl<'a> Lowering<'a> {
    pub(super) fn switch(
        &mut self,
        expression: &'a Expression,
        body: &'a tree::Statement,
    ) -> Lowered {
        let end = self.destination();
        let (value, from, mark) = self.full_expression(|this| {
            let value = this.value(expression)?;
            let term = this.bits(value);
            let unreached = this.location();
            let from = mem::replace(&mut this.cursor, unreached);
            Ok((Typed { term, ..value }, from, this.frame.mark()))
        })?;
        let outer = self.frame.switch.replace(Switch {
            value,
            text: self.show(expression.span).unwrap_or_default(),
            cases: Vec::new(),
            default: None,
        });
        let break_to = self.frame.break_to.replace(end);
        self.statement(body)?;
        self.link(end);
        self.frame.break_to = break_to;
        let mut switch = mem::replace(&mut self.frame.switch, outer).expect("it was put there");
        let mut is_other = self.boolean(true);
        for case in &switch.cases {
            let is_not = self.not(case.condition);
            is_other = self.and(is_other, is_not);
        }
        switch.cases.push(Case {
            condition: is_other,
            text: format!("{} matches no case", switch.text),
            at: self.at,
            to: switch.default.unwrap_or(end),
        });
        for case in switch.cases {
            self.at = case.at;
            let (taken, role) = (self.location(), Role::Branch(case.text, true));
            match self.as_bool(case.condition) {
                Some(false) => {}
                Some(true) => self.edge(from, Statement::Skip, role, taken),
                None => self.edge(from, Statement::Assume(case.condition), role, taken),
            }
            self.jump_from(taken, mark, case.to);
        }
        Ok(())
    }

    /// A label with its lowest and highest value, or `default`.
    pub(super) fn case(&mut self, range: Option<&'a [Expression; 2]>) -> Lowered {
        let Some(mut switch) = self.frame.switch.take() else {
            return self.invalid("a case within an expression is not supported");
        };
        let to = self.destination();
        self.link(to);
        match range {
            None => switch.default = Some(to),
            Some(range) => self.add_case(&mut switch, range, to)?,
        }
        self.frame.switch = Some(switch);
        Ok(())
    }

    fn add_case(
        &mut self,
        switch: &mut Switch,
        range: &'a [Expression; 2],
        to: LocationId,
    ) -> Lowered {
        let Typed {
            ty, term: value, ..
        } = switch.value;
        let mut bound = |expression| -> Lowered<TermId> {
            let bound = self.value(expression)?;
            let bound = self.convert(bound, ty)?;
            Ok(self.bits(bound))
        };
        let (low, high) = (bound(&range[0])?, bound(&range[1])?);
        let [first, last] = [0, 1].map(|it| self.show(range[it].span).unwrap_or_default());
        let (condition, text) = if low == high {
            (
                self.equal(value, low),
                format!("{} == {first}", switch.text),
            )
        } else {
            let at_most = Operator::LessOrEqual(ty.sign());
            let (is_above, is_below) = (
                self.apply(at_most, &[low, value]),
                self.apply(at_most, &[value, high]),
            );
            (
                self.and(is_above, is_below),
                format!("{0} >= {first} && {0} <= {last}", switch.text),
            )
        };
        let at = self.at;
        switch.cases.push(Case {
            condition,
            text,
            at,
            to,
        });
        Ok(())
    }
}
