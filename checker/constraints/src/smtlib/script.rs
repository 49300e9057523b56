//! Reduces a file's commands to the one question that it asks.
//!
//! Only declarations, definitions and assertions are kept for Z3. Its parser would run any other
//! command, such as those that read and write files, or skip it without a word.

use vouch_smt::text::Signature;
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

use super::tokens::{Expression, expressions, tokenize};
use crate::place::at_line;

const MALFORMED: &str = "has the wrong arguments";

pub struct Script {
    /// Those in force at the `check-sat`, or else at the end.
    pub(super) commands: Vec<Command>,
    pub(crate) warnings: Vec<String>,
}

pub struct Command {
    pub line: usize,
    pub text: String,
    pub kind: Kind,
}

pub enum Kind {
    Logic,
    Sort(String),
    Unknown(Signature),
    Definition,
    Assertion,
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    warnings: Vec<String>,
    /// For each `push`, the number of commands before it and of its levels that are left.
    scopes: Vec<(usize, u64)>,
    /// The line of the `check-sat`, once it is read.
    question: Option<usize>,
}

impl Script {
    pub(crate) fn parse(text: &str) -> Result<Script, Error> {
        let tokens = tokenize(text)?;
        let mut reader = Reader::default();
        for command in expressions(&tokens) {
            let parts = command.list().unwrap_or_default();
            match parts.first().and_then(|name| name.atom()) {
                Some("exit") => break,
                Some(name) => reader.read(name, &parts[1..], command)?,
                None => {
                    let found = excerpt(command.on_one_line().as_bytes());
                    let cause = format!("expected a command, found {found}");
                    return Err(at_line(command.line(), cause));
                }
            }
        }
        if reader.commands.is_empty() && reader.question.is_none() {
            return Err(Error::new(Place::Whole, "the file holds no formula"));
        }
        Ok(Script {
            commands: reader.commands,
            warnings: reader.warnings,
        })
    }

    pub(super) fn assertion_lines(&self) -> impl Iterator<Item = usize> {
        (self.commands.iter())
            .filter(|command| matches!(command.kind, Kind::Assertion))
            .map(|command| command.line)
    }
}

impl Reader {
    fn read(&mut self, name: &str, arguments: &[Expression], all: Expression) -> Result<(), Error> {
        let (line, shown) = (all.line(), excerpt(name.as_bytes()));
        let refusal = |cause: &str| at_line(line, format!("{shown} {cause}"));
        let malformed = || refusal(MALFORMED);
        match (name, self.question) {
            ("set-info" | "get-model", _) | ("pop" | "reset", Some(_)) => {}
            ("set-option", _) if arguments.first().is_some_and(is_about_replies) => {}
            _ if name.starts_with("get-") || matches!(name, "set-option" | "echo" | "eval") => {
                let command = excerpt(all.on_one_line().as_bytes());
                (self.warnings).push(format!("line {line}: {command} is ignored"));
            }
            (_, Some(asked)) => {
                return Err(refusal(&format!(
                    "comes after the `check-sat` of line {asked}; a file may ask only one question"
                )));
            }
            ("check-sat" | "check-sat-assuming", None) => {
                let assumptions = match (name, arguments) {
                    ("check-sat", _) => arguments.to_vec(),
                    (_, [list]) => list.list().ok_or_else(malformed)?,
                    _ => return Err(malformed()),
                };
                for assumption in assumptions {
                    self.commands.push(Command {
                        line: assumption.line(),
                        text: format!("(assert {})", assumption.on_its_lines()?),
                        kind: Kind::Assertion,
                    });
                }
                self.question = Some(line);
            }
            ("push", None) => {
                let levels = levels(arguments).ok_or_else(malformed)?;
                self.scopes.push((self.commands.len(), levels));
            }
            ("pop", None) => {
                let popped = self.pop(levels(arguments).ok_or_else(malformed)?);
                popped.ok_or_else(|| refusal("has no matching `push`"))?;
            }
            _ => {
                let kind = kind(name, arguments).map_err(refusal)?;
                let text = all.on_its_lines()?;
                self.commands.push(Command { line, text, kind });
            }
        }
        Ok(())
    }

    fn pop(&mut self, mut levels: u64) -> Option<()> {
        while levels > 0 {
            let (start, pushed) = self.scopes.pop()?;
            self.commands.truncate(start);
            if pushed > levels {
                self.scopes.push((start, pushed - levels));
            }
            levels = levels.saturating_sub(pushed);
        }
        Some(())
    }
}

/// Whether an option only chooses what an interactive solver would print.
fn is_about_replies(option: &Expression) -> bool {
    matches!(option.atom(), Some(":produce-models" | ":print-success"))
}

fn levels(arguments: &[Expression]) -> Option<u64> {
    match arguments {
        [] => Some(1),
        [count] => count.atom()?.parse().ok(),
        _ => None,
    }
}

/// Of a command that Z3 may see.
fn kind(name: &str, arguments: &[Expression]) -> Result<Kind, &'static str> {
    let unknown = |name: &Expression, parameters: Vec<Expression>, sort: &Expression| {
        Kind::Unknown(Signature {
            name: name.on_one_line(),
            parameters: (parameters.into_iter().map(Expression::on_one_line)).collect(),
            sort: sort.on_one_line(),
        })
    };
    Ok(match (name, arguments) {
        ("assert", [_]) => Kind::Assertion,
        ("set-logic", [_]) => Kind::Logic,
        ("declare-sort", [name, ..]) => Kind::Sort(name.on_one_line()),
        ("declare-const", [name, sort]) => unknown(name, Vec::new(), sort),
        ("declare-fun", [name, parameters, sort]) => {
            unknown(name, parameters.list().ok_or(MALFORMED)?, sort)
        }
        ("assert" | "set-logic" | "declare-sort" | "declare-const" | "declare-fun", _) => {
            return Err(MALFORMED);
        }
        ("declare-datatype" | "declare-datatypes" | "define-sort" | "define-const", _)
        | ("define-fun" | "define-fun-rec" | "define-funs-rec", _) => Kind::Definition,
        ("minimize" | "maximize" | "assert-soft", _) => {
            return Err("is not supported: Vouch finds a model, not the best one");
        }
        _ => return Err("is not a supported command"),
    })
}
