//! Statements.

use lang_c::ast::{BlockItem, Expression, ForInitializer, ForStatement, Label, Statement};
use lang_c::span::{Node, Span};
use vouch_programs::LocationId;

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn statement(&mut self, statement: &Node<Statement>) -> Lowered {
        self.located(statement.span, |this| this.statement_here(statement))
    }

    fn statement_here(&mut self, statement: &Node<Statement>) -> Lowered {
        let span = statement.span;
        self.check_assertions(span.start, Some(&statement.node))?;
        match &statement.node {
            Statement::Compound(items) => self.block(|this| {
                this.items(items)?;
                this.check_assertions(span.end - 1, None)?;
                this.at = this.position(Span::span(span.end - 1, span.end));
                Ok(())
            }),
            Statement::Expression(None) => Ok(()),
            Statement::Expression(Some(expression)) => {
                self.full_expression(|this| this.effect(expression))
            }
            Statement::Labeled(labeled) => {
                self.label(&labeled.node.label.node)?;
                self.statement(&labeled.node.statement)
            }
            Statement::If(Node { node, .. }) => {
                let [yes, no, end] = [(); 3].map(|()| self.destination());
                self.branch(&node.condition, yes, no)?;
                for (start, arm) in [
                    (yes, Some(&node.then_statement)),
                    (no, node.else_statement.as_ref()),
                ] {
                    self.cursor = start;
                    arm.map_or(Ok(()), |arm| self.statement(arm))?;
                    self.link(end);
                }
                Ok(())
            }
            Statement::Switch(switch) => self.switch(&switch.node),
            Statement::While(Node { node, .. }) => {
                self.repeat(span, Some(&node.expression), &node.statement, None)
            }
            Statement::For(repetition) => self.block(|this| this.for_loop(span, &repetition.node)),
            Statement::DoWhile(Node { node, .. }) => {
                let (head, next, end) = (
                    self.loop_head(span)?,
                    self.destination(),
                    self.destination(),
                );
                self.loop_body(&node.statement, next, end)?;
                self.located(node.expression.span, |this| {
                    this.branch(&node.expression, head, end)
                })?;
                self.leave_loop(end);
                Ok(())
            }
            Statement::Goto(label) => {
                let to = self.label_location(&label.node.name);
                self.frame.gotos_passed += 1;
                if self.frame.is_placed(to) {
                    self.check_leaks();
                }
                self.shown_jump(Some(to), span, "")
            }
            Statement::Continue => {
                self.shown_jump(self.frame.continue_to, span, "continue is outside a loop")
            }
            Statement::Break => self.shown_jump(
                self.frame.break_to,
                span,
                "break is outside a loop or switch",
            ),
            Statement::Return(expression) => self.full_expression(|this| {
                let value = expression.as_ref().map(|it| this.value(it)).transpose()?;
                this.return_value(value, this.step(span))
            }),
            Statement::Asm(_) => {
                self.unmodelled("assembly code", Type::Void);
                Ok(())
            }
        }
    }

    fn items(&mut self, items: &[Node<BlockItem>]) -> Lowered {
        items.iter().try_for_each(|item| {
            self.located(item.span, |this| match &item.node {
                BlockItem::Declaration(declaration) => {
                    this.check_assertions(item.span.start, None)?;
                    this.declaration(&declaration.node)
                }
                BlockItem::StaticAssert(assertion) => this.static_assertion(&assertion.node),
                BlockItem::Statement(statement) => this.statement_here(statement),
            })
        })
    }

    /// GNU C's `({ ... })`, whose value is that of its last statement.
    pub(super) fn statement_expression(
        &mut self,
        block: &Node<Statement>,
        is_used: bool,
    ) -> Lowered<Typed> {
        let (Statement::Compound(items), true) = (&block.node, self.frame.is_code) else {
            return self.invalid("a statement expression must be within a function's code");
        };
        let outside = self.frame.mark();
        self.block(|this| {
            let (
                true,
                [
                    before @ ..,
                    Node {
                        node: BlockItem::Statement(last),
                        ..
                    },
                ],
            ) = (is_used, &items[..])
            else {
                this.items(items)?;
                return Ok(this.zero(Type::Void));
            };
            this.items(before)?;
            let mut last = last;
            while let Statement::Labeled(labeled) = &last.node {
                this.label(&labeled.node.label.node)?;
                last = &labeled.node.statement;
            }
            let Statement::Expression(Some(expression)) = &last.node else {
                this.statement(last)?;
                return Ok(this.zero(Type::Void));
            };
            let value = this.value(expression)?;
            this.save_in(outside, value)
        })
    }

    fn shown_jump(&mut self, to: Option<LocationId>, span: Span, otherwise: &str) -> Lowered {
        let to = to.map_or_else(|| self.invalid(otherwise), Ok)?;
        self.emit(vouch_programs::Statement::Skip, self.step(span));
        self.jump(to);
        Ok(())
    }

    fn label_location(&mut self, name: &str) -> LocationId {
        if !self.frame.labels.contains_key(name) {
            let location = self.location();
            self.frame
                .labels
                .insert(name.to_owned(), (location, self.at));
        }
        self.frame.labels[name].0
    }

    fn label(&mut self, label: &Label) -> Lowered {
        let name = match label {
            Label::Identifier(identifier) => &identifier.node.name,
            Label::Case(value) => return self.case(Some([value, value])),
            Label::CaseRange(range) => return self.case(Some([&range.node.low, &range.node.high])),
            Label::Default => return self.case(None),
        };
        let location = self.label_location(name);
        if self.frame.is_placed(location) {
            return self.invalid(format!("the label {name} is defined twice"));
        }
        self.frame.place(location);
        self.frame.labels_passed += 1;
        self.name_location(location, name);
        self.link(location);
        Ok(())
    }

    fn for_loop(&mut self, span: Span, syntax: &ForStatement) -> Lowered {
        match &syntax.initializer.node {
            ForInitializer::Empty => {}
            ForInitializer::Expression(expression) => {
                self.full_expression(|this| this.effect(expression))?
            }
            ForInitializer::Declaration(declaration) => self.declaration(&declaration.node)?,
            ForInitializer::StaticAssert(assertion) => self.static_assertion(&assertion.node)?,
        }
        self.repeat(
            span,
            syntax.condition.as_deref(),
            &syntax.statement,
            syntax.step.as_deref(),
        )
    }

    fn repeat(
        &mut self,
        span: Span,
        condition: Option<&Node<Expression>>,
        body: &Node<Statement>,
        step: Option<&Node<Expression>>,
    ) -> Lowered {
        let head = self.loop_head(span)?;
        let [start, next, end] = [(); 3].map(|()| self.destination());
        if let Some(condition) = condition {
            self.branch(condition, start, end)?;
            self.cursor = start;
        }
        self.loop_body(body, next, end)?;
        if let Some(step) = step {
            self.full_expression(|this| this.effect(step))?;
        }
        self.link(head);
        self.leave_loop(end);
        Ok(())
    }

    fn loop_head(&mut self, span: Span) -> Lowered<LocationId> {
        let head = self.destination();
        self.name_location(head, &self.at.line.to_string());
        self.link(head);
        self.check_leaks();
        self.check_invariants(span.start)?;
        self.frame.open_loops += 1;
        Ok(head)
    }

    fn leave_loop(&mut self, end: LocationId) {
        self.frame.open_loops -= 1;
        self.cursor = end;
    }

    /// Goes on at `next`, which is where `continue` leads.
    fn loop_body(&mut self, body: &Node<Statement>, next: LocationId, end: LocationId) -> Lowered {
        let continue_to = self.frame.continue_to.replace(next);
        let break_to = self.frame.break_to.replace(end);
        self.statement(body)?;
        (self.frame.continue_to, self.frame.break_to) = (continue_to, break_to);
        self.link(next);
        Ok(())
    }
}
