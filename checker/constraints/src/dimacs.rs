//! Formulas in conjunctive normal form: reading, solving and checking a model.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_runtime::{Cadical, Monitor, Pace};
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

use crate::answer::{Answer, Model};
use crate::place::at_line;

const HEADER: &str = "`p cnf VARIABLES CLAUSES`";

pub struct Cnf {
    /// Each clause with its final 0.
    literals: Vec<i32>,
    pub(crate) warnings: Vec<String>,
}

impl Cnf {
    /// The header's counts are only compared with what follows: nothing is allocated for them.
    pub(crate) fn parse(text: &str) -> Result<Cnf, Error> {
        let mut lines = (text.lines().map(str::trim).zip(1..))
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('c'));
        let empty = || Error::new(Place::Whole, "the file holds no formula");
        let (header, mut last_line) = lines.next().ok_or_else(empty)?;
        let (variables, clauses) = counts(header).ok_or_else(|| {
            let found = excerpt(header.as_bytes());
            let cause = format!("expected {HEADER} or an SMT-LIB command, found {found}");
            at_line(last_line, cause)
        })?;

        let mut literals = Vec::new();
        // SATLIB's files end with a line `%` and a line `0`.
        for (line, number) in lines.by_ref().take_while(|&(line, _)| line != "%") {
            for word in line.split_whitespace() {
                literals.push(literal(word).map_err(|cause| at_line(number, cause))?);
            }
            last_line = number;
        }
        if let Some((_, number)) = lines.find(|&(line, _)| line != "0") {
            return Err(at_line(number, "text after the `%` that ends the formula"));
        }
        Cnf::reconcile(literals, variables, clauses, last_line)
    }

    /// Compares what was read with the header's counts, which may vouch for a missing last 0.
    fn reconcile(
        mut literals: Vec<i32>,
        variables: u64,
        clauses: u64,
        last_line: usize,
    ) -> Result<Cnf, Error> {
        let mut warnings = Vec::new();
        let mut found = literals.iter().filter(|&&literal| literal == 0).count() as u64;
        if literals.last().is_some_and(|&literal| literal != 0) {
            let cause = "the last clause does not end with 0";
            found += 1;
            if found != clauses {
                return Err(at_line(last_line, cause));
            }
            literals.push(0);
            warnings.push(format!("line {last_line}: {cause}"));
        }
        if found != clauses {
            warnings.push(format!(
                "the header's count of clauses is {clauses}, but the file has {found}"
            ));
        }
        let highest = literals.iter().map(|literal| literal.unsigned_abs()).max();
        if let Some(highest) = highest.filter(|&highest| u64::from(highest) > variables) {
            warnings.push(format!(
                "the header's count of variables is {variables}, but the file uses variable {highest}"
            ));
        }
        Ok(Cnf { literals, warnings })
    }

    fn clauses(&self) -> impl Iterator<Item = &[i32]> {
        let ended = self.literals.split_inclusive(|&literal| literal == 0);
        ended.map(|clause| &clause[..clause.len() - 1])
    }

    pub(crate) fn solve(&self, seed: u64, monitor: &Monitor) -> Answer {
        // CaDiCaL allocates up to the highest variable, so it gets them without gaps. Their order
        // is the only say that a seed has in its search.
        let mut variables: Vec<i32> = self.clauses().flatten().map(|lit| lit.abs()).collect();
        variables.sort_unstable();
        variables.dedup();
        variables.shrink_to_fit();
        let mut order = variables.clone();
        if seed != 0 {
            fastrand::Rng::with_seed(seed).shuffle(&mut order);
        }

        let pace = Pace::new(monitor);
        let mut solver = Cadical::new(|work| pace.spend(work));
        let inner: FxHashMap<i32, i32> = (order.into_iter())
            .map(|variable| (variable, solver.new_var()))
            .collect();
        let loaded = self.clauses().try_for_each(|clause| {
            solver.add_clause(clause.iter().map(|lit| inner[&lit.abs()] * lit.signum()));
            pace.spend(Cadical::WORK_PER_CLAUSE)
        });
        match loaded.and_then(|()| solver.solve(&[])) {
            Ok(true) => {
                let true_literal = |variable: i32| match solver.holds(inner[&variable]) {
                    true => variable,
                    false => -variable,
                };
                self.confirm(variables.into_iter().map(true_literal).collect())
            }
            Ok(false) => Answer::Unsatisfiable,
            Err(stopped) => Answer::Unknown(stopped.into()),
        }
    }

    /// Evaluates the clauses as they were read, under the literals as they will be printed.
    pub fn confirm(&self, model: Vec<i32>) -> Answer {
        let holding: FxHashSet<i32> = model.iter().copied().collect();
        if let Some(both) = model.iter().find(|&&literal| holding.contains(&-literal)) {
            return Answer::WrongModel(format!("variable {} has both values", both.abs()));
        }
        let is_false = |clause: &[i32]| !clause.iter().any(|literal| holding.contains(literal));
        match self.clauses().position(is_false) {
            Some(index) => Answer::WrongModel(format!("clause {} is false", index + 1)),
            None => Answer::Satisfiable(Model::Literals(model)),
        }
    }
}

fn counts(header: &str) -> Option<(u64, u64)> {
    match header.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p", "cnf", variables, clauses] => Some((variables.parse().ok()?, clauses.parse().ok()?)),
        _ => None,
    }
}

fn literal(word: &str) -> Result<i32, String> {
    match word.parse() {
        Ok(literal) if literal != i32::MIN && (literal != 0 || word == "0") => Ok(literal),
        _ => Err(format!(
            "expected 0 or a literal between -{most} and {most}, found {}",
            excerpt(word.as_bytes()),
            most = i32::MAX
        )),
    }
}
