//! Statements.

use clang::{Entity, EntityKind};

use super::{Builder, Built, anchor, name, span};
use crate::tree::{Declaration, Form, Label, Loop, Statement, StatementKind};

impl<'tu> Builder<'tu> {
    pub(super) fn statement(&mut self, entity: Entity<'tu>) -> Built<Statement> {
        Ok(Statement {
            span: span(entity),
            kind: self.statement_kind(entity)?,
        })
    }

    fn inner(&mut self, entity: Entity<'tu>) -> Built<Box<Statement>> {
        self.statement(entity).map(Box::new)
    }

    fn statement_kind(&mut self, entity: Entity<'tu>) -> Built<StatementKind> {
        use {EntityKind::*, StatementKind::*};
        if entity.is_expression() {
            return self.value(entity).map(Expression);
        }
        let children = entity.get_children();
        Ok(match (entity.get_kind(), &children[..]) {
            (CompoundStmt, all) => Block(
                all.iter()
                    .map(|&it| self.statement(it))
                    .collect::<Built<_>>()?,
            ),
            (NullStmt, _) => Declarations(Vec::new()),
            (DeclStmt, all) => {
                let mut declarations = Vec::new();
                all.iter()
                    .try_for_each(|&it| self.local(it, &mut declarations))?;
                Declarations(declarations)
            }
            (IfStmt, &[condition, then, ref otherwise @ ..]) => If(
                self.value(condition)?,
                self.inner(then)?,
                otherwise.first().map(|&it| self.inner(it)).transpose()?,
            ),
            (SwitchStmt, &[value, body]) => Switch(self.value(value)?, self.inner(body)?),
            (CaseStmt, &[low, inner] | &[low, _, inner]) => {
                let range = [
                    self.constant(low)?,
                    self.constant(children[children.len() - 2])?,
                ];
                Case(Some(Box::new(range)), self.inner(inner)?)
            }
            (DefaultStmt, &[inner]) => Case(None, self.inner(inner)?),
            (LabelStmt, &[inner]) => Label(self.label(entity)?, self.inner(inner)?),
            (GotoStmt, &[label]) => Goto(self.label(label.get_reference().unwrap_or(label))?),
            (WhileStmt, &[condition, body]) => {
                self.repetition(Form::While, [None, Some(condition), None], body)?
            }
            (DoStmt, &[body, condition]) => {
                self.repetition(Form::Do, [None, Some(condition), None], body)?
            }
            (ForStmt, &[ref header @ .., body]) => {
                // clang leaves out the parts that are empty.
                let mut parts = [None; 3];
                for &part in header {
                    let span = span(part);
                    let is_last = self.after(span.end).starts_with(')');
                    let is_first = !self.before(span.start).ends_with(';');
                    parts[if is_first {
                        0
                    } else {
                        1 + usize::from(is_last)
                    }] = Some(part);
                }
                self.repetition(Form::For, parts, body)?
            }
            (ContinueStmt, _) => Continue,
            (BreakStmt, _) => Break,
            (ReturnStmt, value) => Return(value.first().map(|&it| self.value(it)).transpose()?),
            (AsmStmt, operands) => self.assembly(entity, operands)?,
            (IndirectGotoStmt, _) => Unmodelled("a computed goto"),
            // A statement with attributes.
            (UnexposedStmt, &[inner]) => self.statement_kind(inner)?,
            _ => return self.unexpected(entity),
        })
    }

    fn label(&mut self, statement: Entity<'tu>) -> Built<Label> {
        let at = anchor(statement);
        let new = self.new_id(at)?;
        Ok(Label {
            id: *self.labels.entry(at).or_insert(new),
            name: name(statement),
        })
    }

    fn repetition(
        &mut self,
        form: Form,
        [start, condition, step]: [Option<Entity<'tu>>; 3],
        body: Entity<'tu>,
    ) -> Built<StatementKind> {
        let start = start.map(|it| self.statement(it)).transpose()?;
        if let Some(StatementKind::Declarations(all)) = start.as_ref().map(|it| &it.kind) {
            self.counters.extend(all.iter().filter_map(|it| match it {
                Declaration::Automatic(variable) => Some(variable.id),
                _ => None,
            }));
        }
        Ok(StatementKind::Loop(Box::new(Loop {
            form,
            start,
            condition: condition.map(|it| self.value(it)).transpose()?,
            step: step.map(|it| self.value(it)).transpose()?,
            body: self.statement(body)?,
        })))
    }

    /// With no instruction it does nothing, as long as each output is an input too.
    fn assembly(&mut self, entity: Entity<'tu>, operands: &[Entity<'tu>]) -> Built<StatementKind> {
        let whole = span(entity);
        let code = self.code(whole.start, whole.end);
        let template = code.split_once('(').map_or(code, |it| it.1);
        let template = template.split([':', ')']).next().unwrap_or_default();
        let words = template
            .replace("\\n", " ")
            .replace("\\t", " ")
            .replace(['"', ';'], " ");
        let is_idle = words
            .split_whitespace()
            .all(|it| matches!(it, "nop" | "pause" | "yield"));
        if !is_idle || code.contains("\"=") || code.contains("goto") {
            return Ok(StatementKind::Unmodelled("assembly code"));
        }
        let operands = operands.iter().map(|&it| self.statement(it));
        operands.collect::<Built<_>>().map(StatementKind::Block)
    }
}
