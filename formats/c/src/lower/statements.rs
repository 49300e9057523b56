//! Statements.

use vouch_programs::{LocationId, Role};

use super::{Lowered, Lowering, Typed};
use crate::effects::Node;
use crate::text::Span;
use crate::tree::{Form, Kind, Label, Loop, Statement, StatementKind};
use crate::types::Type;

impl<'a> Lowering<'a> {
    pub(super) fn statement(&mut self, statement: &'a Statement) -> Lowered {
        self.located(statement.span, |this| this.statement_here(statement))
    }

    fn statement_here(&mut self, statement: &'a Statement) -> Lowered {
        let span = statement.span;
        self.check_assertions(span.start, matches!(statement.kind, StatementKind::Loop(_)))?;
        if self.text.follows_idle_assertion(span.start) {
            self.doubt("an assertion whose macro is defined to check nothing");
        }
        match &statement.kind {
            StatementKind::Block(items) => self.block(|this| {
                items.iter().try_for_each(|item| this.statement(item))?;
                this.check_assertions(span.end - 1, false)?;
                this.at = this.text.position(span.end - 1);
                Ok(())
            }),
            StatementKind::Declarations(all) => all.iter().try_for_each(|it| self.declaration(it)),
            StatementKind::Expression(expression) => {
                self.full_expression(|this| this.effect(expression))
            }
            StatementKind::Label(_, inner) | StatementKind::Case(_, inner) => {
                self.place_label(statement)?;
                self.statement(inner)
            }
            StatementKind::If(condition, then, otherwise) => {
                let [yes, no, end] = [(); 3].map(|()| self.destination());
                self.branch(condition, yes, no)?;
                for (start, arm) in [(yes, Some(then)), (no, otherwise.as_ref())] {
                    self.cursor = start;
                    arm.map_or(Ok(()), |arm| self.statement(arm))?;
                    self.link(end);
                }
                Ok(())
            }
            StatementKind::Switch(value, body) => self.switch(value, body),
            StatementKind::Loop(repetition) if repetition.form == Form::For => self.block(|this| {
                (repetition.start.iter()).try_for_each(|start| this.statement(start))?;
                this.repeat(statement, repetition)
            }),
            StatementKind::Loop(repetition) => self.repeat(statement, repetition),
            StatementKind::Goto(label) => {
                let to = self.label_location(label);
                self.frame.gotos_passed += 1;
                if self.frame.is_placed(to) {
                    self.check_leaks();
                }
                self.shown_jump(Some(to), span)
            }
            StatementKind::Continue => self.shown_jump(self.frame.continue_to, span),
            StatementKind::Break => self.shown_jump(self.frame.break_to, span),
            StatementKind::Return(expression) => self.full_expression(|this| {
                let is_used = this.frame.result != Type::Void;
                let value = expression
                    .as_ref()
                    .map(|it| this.value_if(it, is_used))
                    .transpose()?;
                this.return_value(value.filter(|_| is_used), this.step(span))
            }),
            StatementKind::Unmodelled(reason) => {
                self.unmodelled(reason, Type::Void);
                Ok(())
            }
        }
    }

    /// GNU C's `({ ... })`, whose value is that of its last statement.
    pub(super) fn statement_expression(
        &mut self,
        block: &'a Statement,
        is_used: bool,
    ) -> Lowered<Typed> {
        let (outside, items) = (self.frame.mark(), block.parts().1);
        self.block(|this| {
            let (true, [before @ .., last]) = (is_used, &items[..]) else {
                items.iter().try_for_each(|item| this.statement(item))?;
                return Ok(this.zero(Type::Void));
            };
            before.iter().try_for_each(|item| this.statement(item))?;
            let mut last = *last;
            while let StatementKind::Label(_, inner) = &last.kind {
                this.place_label(last)?;
                last = inner;
            }
            let StatementKind::Expression(expression) = &last.kind else {
                this.statement(last)?;
                return Ok(this.zero(Type::Void));
            };
            let value = this.value(expression)?;
            this.save_in(outside, value)
        })
    }

    fn shown_jump(&mut self, to: Option<LocationId>, span: Span) -> Lowered {
        let to = to.map_or_else(
            || self.invalid("a jump out of a loop's own condition is not supported"),
            Ok,
        )?;
        self.emit(vouch_programs::Statement::Skip, self.step(span));
        self.jump(to);
        Ok(())
    }

    fn label_location(&mut self, label: &Label) -> LocationId {
        let location = self.frame.labels.get(&label.id).copied();
        let location = location.unwrap_or_else(|| self.location());
        self.frame.labels.insert(label.id, location);
        location
    }

    fn place_label(&mut self, statement: &'a Statement) -> Lowered {
        match &statement.kind {
            StatementKind::Case(range, _) => return self.case(range.as_deref()),
            StatementKind::Label(label, _) => {
                let location = self.label_location(label);
                self.frame.place(location);
                self.frame.labels_passed += 1;
                self.name_location(location, &label.name);
                self.link(location);
            }
            _ => {}
        }
        Ok(())
    }

    fn repeat(&mut self, statement: &'a Statement, repetition: &'a Loop) -> Lowered {
        let Loop {
            form,
            condition,
            step,
            body,
            ..
        } = repetition;
        self.begin_loop(statement.span.start);
        let head = self.destination();
        self.name_location(head, &self.at.line.to_string());
        self.link(head);
        // A block that is lost in a loop which ends, and allocates none, is missed no less afterwards.
        let is_endless = condition
            .as_ref()
            .is_none_or(|it| matches!(it.unconverted().kind, Kind::Integer(1..)));
        if self.tracks_leaks()
            && (!self.is_strict()
                || is_endless
                || self
                    .footprints
                    .of_node(Node::Statement(statement))
                    .allocates)
        {
            self.check_leaks();
        }
        self.check_invariants(statement.span.start)?;
        self.frame.open_loops += 1;
        let [next, end] = [(); 2].map(|()| self.destination());
        if let Some(condition) = condition.as_ref().filter(|_| *form != Form::Do) {
            let start = self.destination();
            self.branch(condition, start, end)?;
            self.cursor = start;
        }
        if !self.task.options.is_version_1 {
            self.emit(vouch_programs::Statement::Skip, Role::Lap);
        }
        let continue_to = self.frame.continue_to.replace(next);
        let break_to = self.frame.break_to.replace(end);
        self.statement(body)?;
        (self.frame.continue_to, self.frame.break_to) = (continue_to, break_to);
        self.link(next);
        if let Some(step) = step {
            self.full_expression(|this| this.effect(step))?;
        }
        match condition {
            Some(condition) if *form == Form::Do => {
                self.located(condition.span, |this| this.branch(condition, head, end))?
            }
            _ => self.link(head),
        }
        self.frame.open_loops -= 1;
        self.contracts.before_loops.pop();
        self.note_search(repetition, [head, next, end]);
        self.cursor = end;
        Ok(())
    }
}
