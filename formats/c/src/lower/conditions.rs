//! `&&`, `||`, `!` and `?:`. They become terms if their operands need no edges, and else branches.

use vouch_programs::{LocationId, Role, Sort, Statement, TermId};

use super::graph::Fragment;
use super::{Lowered, Lowering, Typed};
use crate::tree::{Expression, Kind};
use crate::types::Type;

#[derive(Clone, Copy)]
pub enum Test {
    Term(TermId),
    /// Where runs go on if it is true, and where if it is false.
    Split([LocationId; 2]),
}

impl<'a> Lowering<'a> {
    /// The condition of a statement.
    pub(super) fn branch(
        &mut self,
        condition: &'a Expression,
        yes: LocationId,
        no: LocationId,
    ) -> Lowered {
        self.full_expression(|this| {
            let test = this.test(condition)?;
            for (from, to) in this.split(test, condition).into_iter().zip([yes, no]) {
                this.cursor = from;
                this.jump(to);
            }
            Ok(())
        })
    }

    fn test(&mut self, expression: &'a Expression) -> Lowered<Test> {
        self.located(expression.span, |this| match &expression.kind {
            Kind::Not(operand) => Ok(match this.test(operand)? {
                Test::Term(term) => Test::Term(this.not(term)),
                Test::Split([yes, no]) => Test::Split([no, yes]),
            }),
            Kind::And(both) => this.short_circuit(both, false),
            Kind::Or(both) => this.short_circuit(both, true),
            _ => {
                let value = this.value(expression)?;
                this.truth(value).map(Test::Term)
            }
        })
    }

    fn split(&mut self, test: Test, expression: &'a Expression) -> [LocationId; 2] {
        match test {
            Test::Term(term) => self.fork(term, self.show(expression.span)),
            Test::Split(ways) => ways,
        }
    }

    /// Coverage, and claims about it, have the branches that a compiler makes.
    fn must_branch(&self, condition: TermId) -> bool {
        (self.task.is_whole || self.asks_about_branches())
            && self.frame.is_code
            && !self.is_in_library()
            && self.as_bool(condition).is_none()
    }

    fn short_circuit(
        &mut self,
        [first, second]: &'a [Expression; 2],
        is_or: bool,
    ) -> Lowered<Test> {
        let left = self.test(first)?;
        let (right, fragment) = self.aside(|this| this.test(second))?;
        match (left, right, fragment) {
            (Test::Term(a), ..) if self.as_bool(a) == Some(is_or) => return Ok(left),
            (Test::Term(a), Test::Term(b), None) if !self.must_branch(a) => {
                return Ok(Test::Term(if is_or {
                    self.or(a, b)
                } else {
                    self.and(a, b)
                }));
            }
            _ => {}
        }
        let (decided, open) = (usize::from(!is_or), usize::from(is_or));
        let early = self.split(left, first);
        self.cursor = early[open];
        self.splice(fragment);
        self.at = self.text.position(second.span.start);
        let ways = self.split(right, second);
        self.cursor = early[decided];
        self.link(ways[decided]);
        Ok(Test::Split(ways))
    }

    /// The value of `&&`, `||` or `!`.
    pub(super) fn logical(&mut self, expression: &'a Expression) -> Lowered<Typed> {
        let term = match self.test(expression)? {
            Test::Term(term) => term,
            Test::Split(ways) => {
                let (result, end) = (self.temporary(Type::Bool, Sort::Bool), self.location());
                for (from, value) in ways.into_iter().zip([true, false]) {
                    let value = self.boolean(value);
                    self.edge(from, Statement::Assign(result, value), Role::Hidden, end);
                }
                self.cursor = end;
                self.read_variable(result)
            }
        };
        Ok(Typed::new(Type::INT, term))
    }

    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [Expression; 3],
        ty: Type,
        is_used: bool,
    ) -> Lowered<Typed> {
        let (test, ty) = (self.test(condition)?, if is_used { ty } else { Type::Void });
        let first = self.aside(|this| this.value_if(then, ty != Type::Void))?;
        let listed = self.assertions.len();
        let second = self.aside(|this| this.value_if(otherwise, ty != Type::Void))?;
        if let Test::Term(condition) = test {
            self.unlist_assertions_if_true(condition, listed);
        }
        self.one_of(test, condition, [first, second], ty)
    }

    /// `assert(1)` leaves nothing in the automaton, so it would look like an assertion that no run
    /// reaches.
    pub(super) fn unlist_assertions_if_true(&mut self, condition: TermId, listed_before: usize) {
        if self.as_bool(condition) == Some(true) {
            self.assertions.truncate(listed_before);
        }
    }

    /// `a ?: b`
    pub(super) fn otherwise(
        &mut self,
        [condition, otherwise]: &'a [Expression; 2],
        ty: Type,
    ) -> Lowered<Typed> {
        let value = self.value(condition)?;
        let test = Test::Term(self.truth(value)?);
        let second = self.aside(|this| this.value(otherwise))?;
        self.one_of(test, condition, [(value, None), second], ty)
    }

    fn one_of(
        &mut self,
        test: Test,
        written: &'a Expression,
        ways: [(Typed, Option<Fragment>); 2],
        ty: Type,
    ) -> Lowered<Typed> {
        let mut arms = Vec::new();
        for (value, evaluation) in ways {
            let (value, conversion) = self.aside(|this| this.convert(value, ty))?;
            if let Type::Record(_) = ty {
                self.note_escape(value.term);
            }
            arms.push((value, [evaluation, conversion]));
        }
        if let Test::Term(condition) = test
            && let Some(way) = self.as_bool(condition)
        {
            let (value, fragments) = arms[usize::from(!way)];
            fragments
                .into_iter()
                .for_each(|fragment| self.splice(fragment));
            return Ok(value);
        }
        // The result is a truth value or an address if that spares a conversion.
        let sort = match [arms[0].0.term, arms[1].0.term].map(|term| self.sort(term)) {
            [a, b] if a == b => a,
            [pointer @ Sort::Pointer(_), _] | [_, pointer @ Sort::Pointer(_)] => pointer,
            _ => self.types.sort(ty),
        };
        let terms = [arms[0].0, arms[1].0].map(|value| match sort {
            Sort::Pointer(_) => self.as_pointer(value),
            Sort::Bits(_) => self.bits(value),
            _ => value.term,
        });
        if let (Test::Term(condition), [None, None], [None, None]) = (test, arms[0].1, arms[1].1)
            && !self.must_branch(condition)
        {
            let term = self.choose(condition, terms[0], terms[1]);
            let within = self.either_bounds(condition, [arms[0].0, arms[1].0]);
            return Ok(Typed { ty, term, within });
        }
        let result = (ty != Type::Void).then(|| self.temporary(ty, sort));
        let (ways, end) = (self.split(test, written), self.location());
        for (index, (value, fragments)) in arms.into_iter().enumerate() {
            self.cursor = ways[index];
            fragments
                .into_iter()
                .for_each(|fragment| self.splice(fragment));
            if let Some(result) = result {
                self.assign_bounds(result, value);
                self.hide(Statement::Assign(result, terms[index]));
            }
            self.link(end);
        }
        Ok(result.map_or(Typed::new(ty, terms[0]), |result| Typed {
            ty,
            term: self.read_variable(result),
            within: self.bounds_in(result),
        }))
    }
}
