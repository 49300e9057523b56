//! A formula as one term, for the outline.
//!
//! What is undefined in it is taken to have some unknown value. So a formula is surely true, surely false,
//! or neither. A clause that is checked must be surely true, and one that is assumed only not surely false.

use vouch_acsl::{Binary, Formula, Node};
use vouch_programs::{Statement, TermId};

use super::evaluate::Evaluator;
use super::numbers::Number;
use super::{Lowered, Lowering};
use crate::types::Type;

/// Whether a formula is surely false, and whether it is surely true.
pub type Sure = [TermId; 2];

impl Lowering<'_> {
    pub(super) fn truth_as_term(
        &mut self,
        formula: &Formula,
        arguments: &[TermId],
        is_checked: bool,
    ) -> Lowered<TermId> {
        let ([fails, holds], code) = self.aside(|this| this.evaluator(arguments).sure(formula))?;
        if code.is_some() {
            self.unmodelled(
                "deduction does not model a clause that reads a pointer's bytes",
                Type::Void,
            );
        }
        let term = if is_checked { holds } else { self.not(fails) };
        Ok(self.at_named_place(term))
    }

    /// The term that is being made is defined only where this holds.
    pub(super) fn needs(&mut self, condition: TermId) {
        self.require(condition, "the annotation is not defined");
    }

    /// Evidence finds a binder by the location of its statement.
    pub(super) fn at_named_place(&mut self, truth: TermId) -> TermId {
        if self.program.terms.binders([truth]).is_empty() {
            return truth;
        }
        let (place, variable) = (self.location(), self.hidden_variable(Type::Bool));
        self.name_location(place, &format!("{}.clause", self.at.line));
        self.link(place);
        self.hide(Statement::Assign(variable, truth));
        self.read_variable(variable)
    }
}

impl Evaluator<'_, '_> {
    /// Also gives whether all that it has computed is defined.
    pub fn guarded<T>(
        &mut self,
        compute: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(T, TermId)> {
        let yes = self.lowering.boolean(true);
        let outer = self.lowering.contracts.is_defined.replace(yes);
        let result = compute(self);
        let is_defined = std::mem::replace(&mut self.lowering.contracts.is_defined, outer);
        Ok((result?, is_defined.unwrap_or(yes)))
    }

    pub fn sure(&mut self, formula: &Formula) -> Lowered<Sure> {
        self.lowering.check_size()?;
        Ok(match formula.node() {
            Node::Not(inner) => {
                let [fails, holds] = self.sure(inner)?;
                [holds, fails]
            }
            Node::Binary(Binary::And, a, b) => {
                let (a, b) = (self.sure(a)?, self.sure(b)?);
                [self.lowering.or(a[0], b[0]), self.lowering.and(a[1], b[1])]
            }
            Node::Binary(Binary::Iff, a, b) => {
                let (a, b) = (self.sure(a)?, self.sure(b)?);
                [self.by_cases(a, b[1], b[0]), self.by_cases(a, b[0], b[1])]
            }
            Node::IfThenElse([condition, a, b]) => {
                let (condition, a, b) = (self.sure(condition)?, self.sure(a)?, self.sure(b)?);
                [0, 1].map(|it| self.by_cases(condition, b[it], a[it]))
            }
            Node::ForAll(quantifier) => self.for_all_as_term(quantifier)?,
            atom => {
                let (holds, is_defined) = self.guarded(|this| this.atom(atom))?;
                let fails = self.lowering.not(holds);
                [fails, holds].map(|it| self.lowering.and(is_defined, it))
            }
        })
    }

    fn atom(&mut self, atom: &Node) -> Lowered<TermId> {
        Ok(match atom {
            Node::Truth(value) => self.lowering.boolean(*value),
            Node::Binary(operator, a, b) => self.compare(*operator, a, b)?,
            Node::Valid {
                start,
                count,
                bytes,
                writes,
            } => self.valid(start, count, *bytes, *writes)?,
            Node::Call(function, arguments, time) => {
                let value = self.call_as_term(*function, arguments, *time)?;
                let is_zero = self.lowering.equals_zero(value.term);
                self.lowering.not(is_zero)
            }
            _ => unreachable!("the clause's types have been checked"),
        })
    }

    /// The first where the condition surely fails, the second where it surely holds, and else false.
    fn by_cases(&mut self, [fails, holds]: Sure, otherwise: TermId, then: TermId) -> TermId {
        let (then, otherwise) = (
            self.lowering.and(holds, then),
            self.lowering.and(fails, otherwise),
        );
        self.lowering.or(then, otherwise)
    }

    pub fn choice_as_term(&mut self, [condition, a, b]: &[Formula; 3]) -> Lowered<Number> {
        let condition = self.sure(condition)?;
        let (a, b) = (
            self.guarded(|it| it.number(a))?,
            self.guarded(|it| it.number(b))?,
        );
        let is_defined = self.by_cases(condition, b.1, a.1);
        self.lowering.needs(is_defined);
        Ok(self.lowering.either(condition[1], &a.0, &b.0))
    }
}
