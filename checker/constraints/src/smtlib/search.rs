//! Has Z3 look for a model, and writes that as SMT-LIB text.

use std::collections::BTreeSet;

use vouch_runtime::{Monitor, Reason};
use vouch_smt::Smt;
use vouch_smt::text::{Commands, Divisors, Meaning, Search, Signature};
use vouch_source::Error;

use super::script::{Kind, Script};
use super::tokens::{Expression, tokenize};
use super::{Definition, Interpretation, Universe};
use crate::answer::Answer;

impl Script {
    pub(crate) fn solve(&self, smt: Smt, seed: u64, monitor: &Monitor) -> Result<Answer, Error> {
        let commands = Commands {
            text: &self.on_its_lines(),
            assertions: self.assertion_lines().count(),
        };
        let signatures: Vec<&Signature> = self.signatures().collect();
        let search = |divisors| {
            let find = || smt.find_model(commands, &signatures, divisors, seed);
            match smt.in_new_context(monitor, find) {
                _ if monitor.is_stopped() => Ok(Search::Unknown(Reason::Stopped)),
                found => found.unwrap_or_else(|reason| Ok(Search::Unknown(reason))),
            }
        };
        let confirm = |meanings| match self.interpretation(meanings) {
            Some(interpretation) => self.confirm(interpretation, smt, monitor),
            None => {
                let why = "Z3's model cannot be written as SMT-LIB";
                Answer::Unknown(Reason::GaveUp(why.to_owned()))
            }
        };
        let answer = match search(Divisors::Any)? {
            Search::Model(meanings) => confirm(meanings),
            Search::Unsatisfiable => return Ok(Answer::Unsatisfiable),
            Search::Unknown(reason) => return Ok(Answer::Unknown(reason)),
        };
        // Z3 may give x / 0 any value, which a printed model cannot say. Other models often exist.
        if let Answer::Unknown(Reason::GaveUp(_)) = answer
            && let Search::Model(meanings) = search(Divisors::NotZero)?
        {
            return Ok(confirm(meanings));
        }
        Ok(answer)
    }

    fn signatures(&self) -> impl Iterator<Item = &Signature> {
        (self.commands.iter()).filter_map(|command| match &command.kind {
            Kind::Unknown(signature) => Some(signature),
            _ => None,
        })
    }

    /// The commands where the file has them, so that Z3's errors name the right lines.
    fn on_its_lines(&self) -> String {
        let (mut text, mut line) = (String::new(), 1);
        for command in &self.commands {
            text += &"\n".repeat(command.line - line);
            text += &command.text;
            line = command.line + command.text.matches('\n').count();
        }
        text
    }

    fn interpretation(&self, meanings: Vec<Meaning>) -> Option<Interpretation> {
        let definitions: Vec<Definition> = (self.signatures().zip(meanings))
            .map(|(signature, meaning)| definition(signature, meaning))
            .collect::<Option<_>>()?;
        let mut elements = BTreeSet::new();
        for definition in &definitions {
            let words = tokenize(&definition.value).ok()?.into_iter();
            elements.extend(words.map(|word| word.text.trim_matches('|')));
        }
        let sorts = (self.commands.iter())
            .filter_map(|command| match &command.kind {
                Kind::Sort(name) => Some(universe(name, &elements)),
                _ => None,
            })
            .collect();
        Some(Interpretation { sorts, definitions })
    }
}

fn definition(signature: &Signature, meaning: Meaning) -> Option<Definition> {
    let names = meaning.parameters.into_iter();
    Some(Definition {
        name: signature.name.clone(),
        parameters: names.zip(signature.parameters.iter().cloned()).collect(),
        sort: signature.sort.clone(),
        value: Expression(&tokenize(&meaning.value).ok()?).on_one_line(),
    })
}

/// Z3 calls the elements of a sort `S!val!0`, `S!val!1` and so on. No sort is empty.
fn universe(name: &str, words: &BTreeSet<&str>) -> Universe {
    let prefix = format!("{}!val!", name.trim_matches('|'));
    let first = format!("{prefix}0");
    let used = (words.range(prefix.as_str()..)).take_while(|word| word.starts_with(&prefix));
    let mut elements: Vec<&str> = used.copied().collect();
    if elements.is_empty() {
        elements.push(&first);
    }
    let quote = if name.starts_with('|') { "|" } else { "" };
    let quoted = |element| format!("{quote}{element}{quote}");
    Universe {
        name: name.to_owned(),
        elements: elements.into_iter().map(quoted).collect(),
    }
}
