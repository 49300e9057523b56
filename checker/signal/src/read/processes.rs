//! Processes, declarations and statements.

use vouch_source::Error;

use super::syntax::{Block, Declaration, File, Part, Phrase, Process, Statement, Type};
use super::tokens::{Kind, Parser};
use crate::program::Role;

const A_TYPE: &str = "`integer`, `boolean` or `event`";

impl<'a> Parser<'a> {
    pub fn file(&mut self) -> Result<File<'a>, Error> {
        let is_bare = !self.eat("process");
        let process = match is_bare {
            true => self.bare_process()?,
            false => self.process()?.1,
        };
        if self.peek().text == "process" {
            let cause = "a file holds one process; declare those that it calls after `where`";
            return Err(self.peek().position.error(cause));
        }
        match self.peek().kind {
            Kind::End => Ok(File { process, is_bare }),
            _ => Err(self.unexpected("the end of the file")),
        }
    }

    /// What follows `process`.
    fn process(&mut self) -> Result<(Phrase<'a>, Process<'a>), Error> {
        let name = self.name()?;
        self.expect("=")?;
        self.expect("(")?;
        let mut interface = Vec::new();
        for (mark, role) in [("?", Role::Input), ("!", Role::Output)] {
            if self.eat(mark) {
                while !matches!(self.peek().text, "!" | ")") {
                    interface.extend(self.declarations(role, "init")?);
                }
            }
        }
        self.expect(")")?;
        if self.eat("pragmas") {
            while self.peek().kind != Kind::End && !self.eat("end") {
                self.advance();
            }
            self.expect("pragmas")?;
        }
        let body = self.nested(Self::block)?;
        self.eat(";");
        Ok((name, Process { interface, body }))
    }

    /// Lines such as `input: integer x, integer c`, then equations, as papers print them.
    fn bare_process(&mut self) -> Result<Process<'a>, Error> {
        let mut interface = Vec::new();
        loop {
            let role = match self.peek().text {
                _ if self.ahead(1).text == ":=" => break,
                "input" | "inputs" => Role::Input,
                "output" | "outputs" => Role::Output,
                _ => break,
            };
            self.advance();
            self.eat(":");
            interface.extend(self.names(role, None, "init")?);
        }
        let mut body = Block::default();
        loop {
            body.statements.push(self.statement()?);
            let is_separated = self.eat("|") || self.eat(";") || self.is_on_new_line();
            if self.peek().kind == Kind::End {
                return Ok(Process { interface, body });
            } else if !is_separated {
                return Err(self.unexpected("`|` or a new line"));
            }
        }
    }

    fn signal_type(&mut self) -> Option<Type> {
        let declared = match self.peek().text {
            "integer" | "short" | "long" => Type::Integer,
            "boolean" => Type::Boolean,
            "event" => Type::Event,
            _ => return None,
        };
        self.advance();
        Some(declared)
    }

    /// A type and its names, each of which may have a value after `binder`.
    fn declarations(&mut self, role: Role, binder: &str) -> Result<Vec<Declaration<'a>>, Error> {
        match self.signal_type() {
            None => Err(self.unexpected(A_TYPE)),
            declared => self.names(role, declared, binder),
        }
    }

    fn names(
        &mut self,
        role: Role,
        mut declared: Option<Type>,
        binder: &str,
    ) -> Result<Vec<Declaration<'a>>, Error> {
        let declarations = self.list(|parser| {
            declared = parser.signal_type().or(declared);
            let name = parser.name()?;
            let value = parser.eat(binder).then(|| parser.expression());
            Ok(Declaration {
                name,
                role,
                declared,
                value: value.transpose()?,
            })
        })?;
        self.eat(";");
        Ok(declarations)
    }

    fn block(&mut self) -> Result<Block<'a>, Error> {
        let mut block = Block::default();
        self.expect("(|")?;
        while !self.eat("|)") {
            if !block.statements.is_empty() && !self.eat("|") {
                return Err(self.unexpected("`|` or `|)`"));
            }
            block.statements.push(self.statement()?);
        }
        if self.eat("where") {
            while !self.eat("end") {
                if self.eat("process") {
                    block.processes.push(self.process()?);
                } else if self.eat("constant") {
                    block.constants.extend(self.declarations(Role::Local, "=")?);
                } else if let Some(declared) = self.signal_type() {
                    let locals = self.names(Role::Local, Some(declared), "init")?;
                    block.locals.extend(locals);
                } else {
                    return Err(self.unexpected("a declaration or `end`"));
                }
            }
        }
        Ok(block)
    }

    fn statement(&mut self) -> Result<Statement<'a>, Error> {
        let targets = match [0, 1, 2].map(|distance| self.ahead(distance).text) {
            ["(|", ..] => return Ok(Statement::Block(self.nested(Self::block)?)),
            [_, ":=", _] => vec![self.name()?],
            ["(", _, ","] => {
                self.advance();
                let targets = self.list(Self::name)?;
                self.expect(")")?;
                targets
            }
            _ => return self.relation_or_call(),
        };
        self.expect(":=")?;
        Ok(Statement::Define(targets, self.expression()?))
    }

    fn relation_or_call(&mut self) -> Result<Statement<'a>, Error> {
        let (start, first) = (self.peek(), self.expression()?);
        let symbol = self.peek().text;
        if matches!(symbol, "^=" | "^<" | "^>" | "^#") {
            let mut sides = vec![first];
            while self.eat(symbol) {
                sides.push(self.expression()?);
            }
            Ok(Statement::Relate(symbol, sides))
        } else if let Some((Part::Call(..), _)) = first.last() {
            Ok(Statement::Define(Vec::new(), first))
        } else {
            let cause = "expected an equation, such as `y := x` or `y ^= x`";
            Err(start.position.error(cause))
        }
    }
}
