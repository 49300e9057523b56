//! Has Z3 look for a model, and writes that as SMT-LIB text.

use std::collections::{BTreeSet, HashSet};

use vouch_source::Error;
use z3::ast::{Ast, Bool, Dynamic, Int};
use z3::{DeclKind, Model, Params, SatResult, Solver};

use super::script::{Kind, Script, Signature};
use super::terms::{assertions, in_new_context};
use super::tokens::{Expression, tokenize};
use super::{Definition, Interpretation, Universe};
use crate::Answer;

impl Script {
    pub(crate) fn solve(&self, seed: u64) -> Result<Answer, Error> {
        z3::set_global_param("warning", "false");
        // Values are printed whole, without indentation or abbreviations.
        z3::set_global_param("pp.single_line", "true");
        z3::set_global_param("pp.max_depth", &u32::MAX.to_string());
        z3::set_global_param("pp.min_alias_size", &u32::MAX.to_string());
        in_new_context(|| {
            let (assertions, applications) = self.read_terms()?;
            let confirm = |model| match self.interpretation(&model, &applications) {
                Some(interpretation) => self.confirm(interpretation),
                None => Answer::Unknown("Z3's model cannot be written as SMT-LIB".to_owned()),
            };
            let answer = match search(&assertions, seed) {
                Ok(model) => confirm(model),
                Err(answer) => return Ok(answer),
            };
            // Z3 may give x / 0 any value, which a printed model cannot say. Others often exist.
            if let Answer::Unknown(_) = answer
                && let guards @ [_, ..] = &nonzero_divisors(&assertions)[..]
                && let Ok(model) = search(&[&assertions, guards].concat(), seed)
            {
                return Ok(confirm(model));
            }
            Ok(answer)
        })
    }

    fn signatures(&self) -> impl Iterator<Item = &Signature> {
        (self.commands.iter()).filter_map(|command| match &command.kind {
            Kind::Unknown(signature) => Some(signature),
            _ => None,
        })
    }

    /// The assertions, and an application of each declared constant or function.
    fn read_terms(&self) -> Result<(Vec<Bool>, Vec<Dynamic>), Error> {
        let (mut text, mut line) = (String::new(), 1);
        for command in &self.commands {
            text += &"\n".repeat(command.line - line);
            text += &command.text;
            line = command.line + command.text.matches('\n').count();
        }
        // The parser hands over nothing but assertions, so each application is put in one.
        text.extend(self.signatures().enumerate().map(mention));
        let stated = self.assertion_lines().count();
        let mut terms = assertions(&text, stated + self.signatures().count())?;
        let applications = (terms.drain(stated..))
            .filter_map(|equation| equation.nth_child(0))
            .collect();
        Ok((terms, applications))
    }

    fn interpretation(&self, model: &Model, applications: &[Dynamic]) -> Option<Interpretation> {
        let definitions: Vec<Definition> = (self.signatures().zip(applications))
            .map(|(signature, application)| definition(signature, application, model))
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

/// A model, or else the answer.
fn search(assertions: &[Bool], seed: u64) -> Result<Model, Answer> {
    let (solver, mut params) = (Solver::new(), Params::new());
    params.set_u32("random_seed", (seed ^ (seed >> 32)) as u32);
    params.set_bool("ctrl_c", false);
    solver.set_params(&params);
    assertions.iter().for_each(|term| solver.assert(term));
    let model = match solver.check() {
        SatResult::Unsat => return Err(Answer::Unsatisfiable),
        SatResult::Sat => solver.get_model(),
        SatResult::Unknown => None,
    };
    model.ok_or_else(|| {
        let reason = solver.get_reason_unknown().unwrap_or_default();
        Answer::Unknown(format!("Z3 gave up: {reason}"))
    })
}

/// Commands that assert `f(...) = f(...)`. No name from a file holds U+FFFD, so these are new.
fn mention((index, signature): (usize, &Signature)) -> String {
    let Signature { name, sort, .. } = signature;
    let (mut declarations, mut application) = (String::new(), format!("(as {name} {sort})"));
    for (position, sort) in signature.parameters.iter().enumerate() {
        let argument = format!("|\u{fffd}{index} {position}|");
        declarations += &format!("(declare-const {argument} {sort})");
        application += &argument;
    }
    if !signature.parameters.is_empty() {
        application = format!("({application})");
    }
    format!("{declarations}(assert (= {application} {application}))")
}

fn definition(signature: &Signature, application: &Dynamic, model: &Model) -> Option<Definition> {
    // This gives a value to what the search had no need of.
    model.eval(application, true)?;
    let parameters: Vec<Dynamic> = (application.children().iter())
        .map(|argument| Dynamic::fresh_const("x", &argument.get_sort()))
        .collect();
    let arguments: Vec<&dyn Ast> = parameters.iter().map(|term| term as &dyn Ast).collect();
    let general = application.safe_decl().ok()?.apply(&arguments);
    let value = model.eval(&general, parameters.is_empty())?.to_string();
    let names = parameters.iter().map(Dynamic::to_string);
    Some(Definition {
        name: signature.name.clone(),
        parameters: names.zip(signature.parameters.iter().cloned()).collect(),
        sort: signature.sort.clone(),
        value: Expression(&tokenize(&value).ok()?).on_one_line(),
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

/// Says of each division outside a quantifier that it is not by zero.
fn nonzero_divisors(assertions: &[Bool]) -> Vec<Bool> {
    let mut waiting: Vec<Dynamic> = assertions.iter().map(|term| term.clone().into()).collect();
    let (mut seen, mut guards) = (HashSet::new(), Vec::new());
    let zero = Int::from_i64(0);
    while let Some(term) = waiting.pop() {
        if !term.is_app() || !seen.insert(term.clone()) {
            continue;
        }
        let operands = term.children();
        if let DeclKind::Div | DeclKind::Idiv | DeclKind::Mod | DeclKind::Rem = term.decl().kind() {
            for divisor in operands.iter().skip(1) {
                guards.extend(divisor.as_int().map(|whole| whole.ne(&zero)));
                guards.extend(divisor.as_real().map(|real| real.ne(zero.to_real())));
            }
        }
        waiting.extend(operands);
    }
    guards
}
