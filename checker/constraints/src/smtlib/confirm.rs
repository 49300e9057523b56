//! Evaluates a script's assertions under a model as it will be printed.
//!
//! The script is read again, in a new context, with the model's text in place of the declarations.
//! That leaves no unknown in any assertion, and rewriting alone must take each to `true`.

use vouch_runtime::{Monitor, Reason};
use vouch_smt::Smt;
use vouch_smt::text::{Commands, Truth};

use super::Interpretation;
use super::script::{Kind, Script};
use crate::answer::{Answer, Model};

impl Script {
    pub fn confirm(&self, interpretation: Interpretation, smt: Smt, monitor: &Monitor) -> Answer {
        let Some(text) = self.closed_by(&interpretation) else {
            return Answer::WrongModel("a declared name has no value".to_owned());
        };
        let evaluate = |logic: &str| {
            let commands = Commands {
                text: &format!("{logic}{text}"),
                assertions: self.assertion_lines().count(),
            };
            let truths = smt.in_new_context(monitor, || smt.evaluate(commands))?;
            truths.map_err(|error| {
                let why = "Z3 found a model, but it cannot be read back";
                Reason::GaveUp(format!("{why}: {}", error.cause))
            })
        };
        // Values may need more than the file's logic has, such as constant arrays.
        match evaluate(self.logic()).or_else(|_| evaluate("(set-logic ALL)")) {
            _ if monitor.is_stopped() => Answer::Unknown(Reason::Stopped),
            Ok(truths) => (truths.into_iter().zip(self.assertion_lines()))
                .find_map(|(truth, line)| objection(truth, line))
                .unwrap_or(Answer::Satisfiable(Model::Interpretation(interpretation))),
            Err(reason) => Answer::Unknown(reason),
        }
    }

    fn logic(&self) -> &str {
        let command = (self.commands.iter()).find(|command| matches!(command.kind, Kind::Logic));
        command.map_or("", |command| &command.text)
    }

    fn closed_by(&self, interpretation: &Interpretation) -> Option<String> {
        let mut sorts = interpretation.sorts.iter();
        let mut definitions = interpretation.definitions.iter();
        let mut text = String::new();
        for command in &self.commands {
            match command.kind {
                Kind::Logic => {}
                Kind::Sort(_) => text += &sorts.next()?.to_string(),
                Kind::Unknown(_) => text += &definitions.next()?.to_string(),
                Kind::Definition | Kind::Assertion => text += &command.text,
            }
        }
        Some(text)
    }
}

fn objection(truth: Truth, line: usize) -> Option<Answer> {
    let which = format!("the assertion on line {line}");
    let why = match truth {
        Truth::True => return None,
        Truth::False => return Some(Answer::WrongModel(format!("{which} is false"))),
        Truth::LeftOpen => "it may rest on a value that SMT-LIB leaves open, such as x / 0",
        Truth::NeedsSearch => "it has a quantifier, or another term that only a search can decide",
    };
    Some(Answer::Unknown(Reason::GaveUp(format!(
        "Z3 found a model, but evaluation does not confirm {which}: {why}"
    ))))
}
