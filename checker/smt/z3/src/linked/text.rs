//! Queries in SMT-LIB text.

use std::collections::HashSet;

use vouch_runtime::Reason;
use vouch_smt::text::{Commands, Divisors, Meaning, Search, Signature, TextSolver, Truth};
use vouch_source::Error;
use z3::ast::{Ast, Bool, Dynamic, Int};
use z3::{DeclKind, Goal, Model, SatResult, Solver, Tactic};

use super::Z3;
use super::parameters::{configured, printing_whole};
use super::parse::assertions;

impl TextSolver for Z3 {
    fn find_model(
        &self,
        commands: Commands,
        signatures: &[&Signature],
        divisors: Divisors,
        seed: u64,
    ) -> Result<Search, Error> {
        // The parser hands over nothing but assertions, so each signature is applied in one.
        let mut text = commands.text.to_owned();
        text.extend((signatures.iter().enumerate()).map(|(index, it)| mention(index, it)));
        let mut terms = assertions(Commands {
            text: &text,
            assertions: commands.assertions + signatures.len(),
        })?;
        let mentions = terms.split_off(commands.assertions);
        if divisors == Divisors::NotZero {
            let guards = nonzero_divisors(&terms);
            if guards.is_empty() {
                return Ok(gave_up("nothing is divided"));
            }
            terms.extend(guards);
        }
        let solver = configured(Solver::new(), seed, |_| {});
        terms.iter().for_each(|term| solver.assert(term));
        let model = match solver.check() {
            SatResult::Unsat => return Ok(Search::Unsatisfiable),
            SatResult::Sat => solver.get_model(),
            SatResult::Unknown => None,
        };
        let Some(model) = model else {
            let reason = solver.get_reason_unknown().unwrap_or_default();
            return Ok(gave_up(&format!("Z3 gave up: {reason}")));
        };
        let meanings = (mentions.iter()).map(|equation| meaning(&equation.nth_child(0)?, &model));
        Ok(match printing_whole(|| meanings.collect()) {
            Some(meanings) => Search::Model(meanings),
            None => gave_up("Z3's model cannot be written as SMT-LIB"),
        })
    }

    fn evaluate(&self, commands: Commands) -> Result<Vec<Truth>, Error> {
        let assertions = assertions(commands)?;
        // It fixes what SMT-LIB leaves open, in one way for all assertions.
        let defaults = Model::new();
        // Unlike `Ast::simplify`, the tactic does not panic when it is interrupted.
        let simplify = Tactic::new("simplify");
        let truth = |assertion: &Bool| {
            let goal = Goal::new(false, false, false);
            goal.assert(assertion);
            let rewritten = simplify.apply(&goal, None).ok()?.list_subgoals().next()?;
            if rewritten.is_inconsistent() {
                return Some(Truth::False);
            }
            let rest = Bool::and(&rewritten.get_formulas());
            Some(match defaults.eval(&rest, true)?.as_bool()? {
                true => Truth::True,
                false => Truth::LeftOpen,
            })
        };
        let truths = assertions.iter().map(truth);
        Ok(truths.map(|it| it.unwrap_or(Truth::NeedsSearch)).collect())
    }
}

fn gave_up(why: &str) -> Search {
    Search::Unknown(Reason::GaveUp(why.to_owned()))
}

/// Commands that assert `f(...) = f(...)`. No name from a file holds U+FFFD, so these are new.
fn mention(index: usize, signature: &Signature) -> String {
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

fn meaning(application: &Dynamic, model: &Model) -> Option<Meaning> {
    // This gives a value to what the search had no need of.
    model.eval(application, true)?;
    let parameters: Vec<Dynamic> = (application.children().iter())
        .map(|argument| Dynamic::fresh_const("x", &argument.get_sort()))
        .collect();
    let arguments: Vec<&dyn Ast> = parameters.iter().map(|term| term as &dyn Ast).collect();
    let general = application.safe_decl().ok()?.apply(&arguments);
    Some(Meaning {
        value: model.eval(&general, parameters.is_empty())?.to_string(),
        parameters: parameters.iter().map(Dynamic::to_string).collect(),
    })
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
