//! `&&`, `||`, `!` and `?:`. They become terms if their operands need no edges, and else branches.

use lang_c::ast::{
    BinaryOperator, BinaryOperatorExpression, ConditionalExpression, Expression, UnaryOperator,
};
use lang_c::span::Node;
use vouch_programs::{LocationId, Role, Sort, Statement, TermId};

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

#[derive(Clone, Copy)]
pub enum Test {
    Term(TermId),
    /// Where runs go on if it is true, and where if it is false.
    Split([LocationId; 2]),
}

impl Lowering<'_> {
    /// The condition of a statement.
    pub(super) fn branch(
        &mut self,
        condition: &Node<Expression>,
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

    fn test(&mut self, expression: &Node<Expression>) -> Lowered<Test> {
        self.located(expression.span, |this| match &expression.node {
            Expression::UnaryOperator(unary)
                if unary.node.operator.node == UnaryOperator::Negate =>
            {
                Ok(match this.test(&unary.node.operand)? {
                    Test::Term(term) => Test::Term(this.not(term)),
                    Test::Split([yes, no]) => Test::Split([no, yes]),
                })
            }
            Expression::BinaryOperator(binary)
                if matches!(
                    binary.node.operator.node,
                    BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr
                ) =>
            {
                this.short_circuit(&binary.node)
            }
            _ => {
                let value = this.value(expression)?;
                this.truth(value).map(Test::Term)
            }
        })
    }

    fn split(&mut self, test: Test, expression: &Node<Expression>) -> [LocationId; 2] {
        match test {
            Test::Term(term) => self.fork(term, self.show(expression)),
            Test::Split(ways) => ways,
        }
    }

    /// Coverage, and claims about it, have the branches that a compiler makes.
    fn must_branch(&self, condition: TermId) -> bool {
        (self.is_whole || self.asks_about_branches())
            && self.frame.is_code
            && !self.in_library
            && self.as_bool(condition).is_none()
    }

    fn short_circuit(&mut self, syntax: &BinaryOperatorExpression) -> Lowered<Test> {
        let is_or = syntax.operator.node == BinaryOperator::LogicalOr;
        let left = self.test(&syntax.lhs)?;
        let (right, fragment) = self.aside(|this| this.test(&syntax.rhs))?;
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
        let first = self.split(left, &syntax.lhs);
        self.cursor = first[open];
        self.splice(fragment);
        self.at = self.position(syntax.rhs.span);
        let ways = self.split(right, &syntax.rhs);
        self.cursor = first[decided];
        self.link(ways[decided]);
        Ok(Test::Split(ways))
    }

    /// The value of `&&`, `||` or `!`.
    pub(super) fn logical(&mut self, expression: &Node<Expression>) -> Lowered<Typed> {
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
        Ok(Typed {
            ty: Type::INT,
            term,
        })
    }

    pub(super) fn conditional(
        &mut self,
        syntax: &ConditionalExpression,
        is_used: bool,
    ) -> Lowered<Typed> {
        let test = self.test(&syntax.condition)?;
        let mut arm = |expression| {
            self.aside(|this| match is_used {
                true => this.value(expression),
                false => this.effect(expression).map(|()| this.zero(Type::Void)),
            })
        };
        let (first, second) = (arm(&syntax.then_expression)?, arm(&syntax.else_expression)?);
        let ty = self.type_of_choice(first.0, second.0)?;
        let mut arms = Vec::new();
        for (value, evaluation) in [first, second] {
            let (value, conversion) = self.aside(|this| this.convert(value, ty))?;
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
            return Ok(Typed { ty, term });
        }
        let result = (ty != Type::Void).then(|| self.temporary(ty, sort));
        let (ways, end) = (self.split(test, &syntax.condition), self.location());
        for (index, (_, fragments)) in arms.into_iter().enumerate() {
            self.cursor = ways[index];
            fragments
                .into_iter()
                .for_each(|fragment| self.splice(fragment));
            if let Some(result) = result {
                self.hide(Statement::Assign(result, terms[index]));
            }
            self.link(end);
        }
        let term = result.map_or(terms[0], |result| self.read_variable(result));
        Ok(Typed { ty, term })
    }

    fn type_of_choice(&mut self, a: Typed, b: Typed) -> Lowered<Type> {
        let void_pointer = self.types.pointer_to(Type::Void);
        let yields = |value: Typed| {
            value.ty.is_integer() || value.ty == void_pointer && self.is_zero(value.term)
        };
        Ok(match (a.ty, b.ty) {
            (Type::Void, _) | (_, Type::Void) => Type::Void,
            _ if a.ty.is_arithmetic() && b.ty.is_arithmetic() => a.ty.common(b.ty),
            (Type::Pointer(_), _) if yields(b) => a.ty,
            (_, Type::Pointer(_)) if yields(a) => b.ty,
            (Type::Pointer(_), Type::Pointer(_)) => {
                let [left, right] = [a.ty, b.ty].map(|ty| self.types.pointee(ty).unwrap_or(ty));
                let are_functions = matches!((left, right), (Type::Function(_), Type::Function(_)));
                if are_functions || self.types.agree(left, right) {
                    a.ty
                } else {
                    void_pointer
                }
            }
            (Type::Record(_), _) if a.ty == b.ty => a.ty,
            _ => return self.invalid("the two results of ?: have different types"),
        })
    }
}
