//! `switch`, as one location with an edge for each case.

use std::collections::BTreeMap;
use std::mem;

use lang_c::ast::{Expression, SwitchStatement};
use lang_c::span::Node;
use vouch_programs::{LocationId, Operator, Position, Role, Statement, TermId};

use super::{Lowered, Lowering, Typed};

pub struct Switch {
    value: Typed,
    text: String,
    cases: Vec<Case>,
    /// The highest value of each case, by its lowest.
    ranges: BTreeMap<i128, i128>,
    default: Option<LocationId>,
}

struct Case {
    condition: TermId,
    text: String,
    at: Position,
    to: LocationId,
}

impl Lowering<'_> {
    pub(super) fn switch(&mut self, syntax: &SwitchStatement) -> Lowered {
        let end = self.destination();
        let (value, from, mark) = self.full_expression(|this| {
            let value = this.value(&syntax.expression)?;
            if !value.ty.is_integer() {
                return this.invalid("switch needs an integer");
            }
            let value = this.convert(value, value.ty.promoted())?;
            let term = this.bits(value);
            let unreached = this.location();
            let from = mem::replace(&mut this.cursor, unreached);
            Ok((Typed { term, ..value }, from, this.frame.mark()))
        })?;
        let outer = self.frame.switch.replace(Switch {
            value,
            text: self.show(&syntax.expression).unwrap_or_default(),
            cases: Vec::new(),
            ranges: BTreeMap::new(),
            default: None,
        });
        let break_to = self.frame.break_to.replace(end);
        self.statement(&syntax.statement)?;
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
    pub(super) fn case(&mut self, range: Option<[&Node<Expression>; 2]>) -> Lowered {
        let Some(mut switch) = self.frame.switch.take() else {
            return self.invalid("case or default is outside a switch");
        };
        let to = self.destination();
        self.link(to);
        let is_new = match range {
            None => switch.default.replace(to).is_none(),
            Some(range) => self.add_case(&mut switch, range, to)?,
        };
        self.frame.switch = Some(switch);
        if is_new {
            Ok(())
        } else {
            self.invalid("the switch has this case twice")
        }
    }

    /// Whether no earlier case has one of its values.
    fn add_case(
        &mut self,
        switch: &mut Switch,
        range: [&Node<Expression>; 2],
        to: LocationId,
    ) -> Lowered<bool> {
        let Typed { ty, term: value } = switch.value;
        let mut bound = |expression| -> Lowered<(TermId, i128)> {
            let number = self.constant_integer(expression)?;
            let term = self.number(self.width(value), number as u128);
            Ok((term, self.as_integer(Typed { ty, term }).unwrap_or(number)))
        };
        let ((low, least), (high, most)) = (bound(range[0])?, bound(range[1])?);
        let [first, last] = range.map(|expression| self.show(expression).unwrap_or_default());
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
        let overlaps =
            (switch.ranges.range(..=most).next_back()).is_some_and(|(_, &end)| end >= least);
        Ok(least > most || !overlaps && switch.ranges.insert(least, most).is_none())
    }
}
