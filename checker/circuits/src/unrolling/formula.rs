//! The gates and clauses of an unrolling, in either of two solvers.
//!
//! Literals are non-zero integers, as in CaDiCaL. A *cover* is a list of cubes, each ended by 0.

use vouch_runtime::{Cadical, Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

pub const TRUE: i32 = Cadical::TRUE;
pub const END_OF_CUBE: i32 = 0;
/// For encoding a clause, and for evaluating a variable, beside the work that our solver counts.
const WORK_PER_CLAUSE: u64 = 60;
const WORK_PER_EVALUATION: u64 = 15;
/// Adding a cube takes time with the square of its length.
const WIDEST_DISJUNCTION: usize = 256;
/// A query with more conflicts than this is hard.
const MOST_EASY_CONFLICTS: u32 = 40_000;

/// Which solver decides a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// CaDiCaL, which is the better where there are many conflicts.
    General,
    /// Ours, which assigns only what a query needs. That is the better on a large formula that has few.
    Justifying,
    /// Ours until a query turns out hard, and CaDiCaL from then on.
    Adaptive,
}

pub struct Formula<'a> {
    solver: Inner<'a>,
    pace: &'a Pace<'a>,
    clauses: u64,
    clauses_paid: u64,
    may_hand_over: bool,
    /// Those of the solver that has handed over.
    earlier_conflicts: u64,
}

enum Inner<'a> {
    General(Cadical<'a, Stopped>),
    Justifying(Box<Justifier>),
}

#[derive(Default)]
struct Justifier {
    solver: Solver<'static>,
    /// Each with whether a run must be shown to meet it.
    units: Vec<(Lit, bool)>,
    /// How many of them the solver has got.
    units_given: usize,
    /// By variable, in the last run found.
    values: Vec<bool>,
}

fn cubes(cover: &[i32]) -> impl Iterator<Item = &[i32]> {
    let ended = cover.split_inclusive(|&lit| lit == END_OF_CUBE);
    ended.map(|cube| &cube[..cube.len() - 1])
}

/// The cover as one literal, if it needs no gate.
fn fold(cover: &[i32]) -> Option<i32> {
    match cover {
        [] => Some(-TRUE),
        _ if cubes(cover).any(<[i32]>::is_empty) => Some(TRUE),
        &[only, END_OF_CUBE] => Some(only),
        _ => None,
    }
}

/// Appends a cube to a cover, without what is constant or repeated. One that cannot hold is left out.
pub fn add_cube(cover: &mut Vec<i32>, cube: impl IntoIterator<Item = i32>) {
    let start = cover.len();
    for lit in cube {
        if lit == -TRUE || cover[start..].contains(&-lit) {
            return cover.truncate(start);
        } else if lit != TRUE && !cover[start..].contains(&lit) {
            cover.push(lit);
        }
    }
    cover.push(END_OF_CUBE);
}

/// Our solver's variable 0 is false.
fn own(lit: i32) -> Lit {
    Lit::positive(lit.unsigned_abs() as usize - 1) ^ ((lit < 0) != (lit.abs() == TRUE))
}

/// The inverse of [`own`].
fn number(lit: Lit) -> i32 {
    let variable = lit.var() as i32 + 1;
    match lit.is_negated() == (variable == TRUE) {
        true => variable,
        false => -variable,
    }
}

impl<'a> Formula<'a> {
    pub fn new(backend: Backend, pace: &'a Pace<'a>) -> Self {
        Formula {
            solver: match backend {
                Backend::General => Inner::General(Cadical::new(|work| pace.spend(work))),
                Backend::Justifying | Backend::Adaptive => Inner::Justifying(Box::default()),
            },
            pace,
            clauses: 0,
            clauses_paid: 0,
            may_hand_over: backend == Backend::Adaptive,
            earlier_conflicts: 0,
        }
    }

    pub fn clause_count(&self) -> u64 {
        self.clauses
    }

    pub fn new_var(&mut self) -> i32 {
        match &mut self.solver {
            Inner::General(solver) => solver.new_var(),
            Inner::Justifying(it) => number(it.solver.netlist_mut().add_leaf()),
        }
    }

    /// The signal that the first cover makes true and the second false. Both come from [`add_cube`].
    pub fn add_gate(&mut self, covers: &[Vec<i32>; 2]) -> i32 {
        if let Some(lit) = fold(&covers[0]).or_else(|| fold(&covers[1]).map(|lit| -lit)) {
            return lit;
        }
        self.clauses += covers
            .iter()
            .map(|it| cubes(it).count() as u64)
            .sum::<u64>();
        match &mut self.solver {
            Inner::General(solver) => {
                let output = solver.new_var();
                for (cover, lit) in covers.iter().zip([output, -output]) {
                    for cube in cubes(cover) {
                        solver.add_clause(cube.iter().map(|lit| -lit).chain([lit]));
                    }
                }
                output
            }
            Inner::Justifying(it) => {
                let [when_true, when_false] = (covers.each_ref())
                    .map(|cover| cubes(cover).map(|cube| cube.iter().copied().map(own)));
                number(it.solver.netlist_mut().add_gate(when_true, when_false))
            }
        }
    }

    /// The signal that says that one of these holds.
    pub fn add_disjunction(&mut self, lits: &[i32]) -> i32 {
        if lits.len() > WIDEST_DISJUNCTION {
            let parts = lits.chunks(WIDEST_DISJUNCTION);
            let parts = Vec::from_iter(parts.map(|part| self.add_disjunction(part)));
            return self.add_disjunction(&parts);
        }
        let mut covers = [Vec::new(), Vec::new()];
        lits.iter().for_each(|&lit| add_cube(&mut covers[0], [lit]));
        add_cube(&mut covers[1], lits.iter().map(|lit| -lit));
        self.add_gate(&covers)
    }

    pub fn add_clause(&mut self, clause: impl IntoIterator<Item = i32>) {
        self.clauses += 1;
        let justifier = match &mut self.solver {
            Inner::General(solver) => return solver.add_clause(clause),
            Inner::Justifying(justifier) => justifier,
        };
        let mut falsifying = Vec::new();
        add_cube(&mut falsifying, clause.into_iter().map(|lit| -lit));
        let is_false = fold(&falsifying).map(own).unwrap_or_else(|| {
            let cube = Vec::from_iter(cubes(&falsifying).flatten().copied().map(own));
            justifier.solver.netlist_mut().add_and(&cube)
        });
        justifier.units.push((!is_false, true));
    }

    /// Adds a unit clause that follows from the rest.
    pub fn add_consequence(&mut self, lit: i32) {
        match &mut self.solver {
            Inner::General(solver) => solver.add_clause([lit]),
            Inner::Justifying(justifier) => justifier.units.push((own(lit), false)),
        }
    }

    /// For those that are new.
    pub fn pay_for_clauses(&mut self) -> Result<(), Stopped> {
        let new_clauses = self.clauses - std::mem::replace(&mut self.clauses_paid, self.clauses);
        let price = match &self.solver {
            Inner::General(_) => Cadical::WORK_PER_CLAUSE,
            Inner::Justifying(_) => WORK_PER_CLAUSE,
        };
        self.pace.spend(price * new_clauses)
    }

    /// Of all queries so far.
    pub fn conflicts(&mut self) -> u64 {
        match &mut self.solver {
            Inner::General(solver) => self.earlier_conflicts + solver.conflicts(),
            Inner::Justifying(it) => it.solver.conflicts(),
        }
    }

    /// `None` if it takes more than this many conflicts. The count starts again at a hand-over.
    pub fn solve_within(
        &mut self,
        assumed: &[i32],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        if assumed == [-TRUE] {
            return Ok(Some(false));
        }
        let may_be_hard = conflicts.is_none_or(|limit| limit > MOST_EASY_CONFLICTS);
        match &mut self.solver {
            Inner::General(solver) => {
                self.pace.count_query();
                self.pace.spend(10 * solver.var_count())?;
                solver.solve_within(assumed, conflicts)
            }
            Inner::Justifying(justifier) if self.may_hand_over && may_be_hard => {
                let answer = justifier.solve(assumed, Some(MOST_EASY_CONFLICTS), self.pace)?;
                if answer.is_some() {
                    return Ok(answer);
                }
                self.hand_over()?;
                self.solve_within(assumed, conflicts)
            }
            Inner::Justifying(justifier) => justifier.solve(assumed, conflicts, self.pace),
        }
    }

    /// Moves the formula from our solver to CaDiCaL, without what has been learnt.
    pub(super) fn hand_over(&mut self) -> Result<(), Stopped> {
        if let Inner::Justifying(justifier) = &self.solver {
            self.earlier_conflicts = justifier.solver.conflicts();
            self.solver = Inner::General(justifier.to_cadical(self.pace));
            self.clauses_paid = 0;
        }
        self.pay_for_clauses()
    }

    /// Whether the literal holds in what the last query found.
    pub fn holds(&self, lit: i32) -> bool {
        match &self.solver {
            Inner::General(solver) => solver.holds(lit),
            Inner::Justifying(it) => it.values[own(lit).var()] != own(lit).is_negated(),
        }
    }

    /// Whether the last query's refutation used this assumption.
    pub fn used(&self, assumed: i32) -> bool {
        match &self.solver {
            Inner::General(solver) => solver.used(assumed),
            Inner::Justifying(it) => it.solver.is_in_core(own(assumed)),
        }
    }
}

impl Justifier {
    fn solve(
        &mut self,
        assumed: &[i32],
        conflicts: Option<u32>,
        pace: &Pace,
    ) -> Result<Option<bool>, Stopped> {
        self.solver.extend();
        let given = std::mem::replace(&mut self.units_given, self.units.len());
        for &(unit, is_required) in &self.units[given..] {
            self.solver.add_unit(unit, Level::INFINITE);
            if is_required {
                self.solver.require(unit);
            }
        }
        let assumed = Vec::from_iter(assumed.iter().copied().map(own));
        let mut query = Query::new(Level::INFINITE, &assumed);
        query.conflict_limit = conflicts.map_or(u64::MAX, u64::from);
        Ok(match crate::solve::solve(&mut self.solver, query, pace)? {
            Outcome::Satisfiable => {
                self.evaluate();
                pace.spend(WORK_PER_EVALUATION * self.values.len() as u64)?;
                Some(true)
            }
            Outcome::Unsatisfiable(_) => Some(false),
            Outcome::Unknown => None,
        })
    }

    /// The same formula, with the same numbers.
    fn to_cadical<'a>(&self, pace: &'a Pace<'a>) -> Cadical<'a, Stopped> {
        let (netlist, mut solver) = (self.solver.netlist(), Cadical::new(|work| pace.spend(work)));
        while solver.var_count() < netlist.var_count() as u64 {
            solver.new_var();
        }
        for (cube, gate) in netlist.implications() {
            solver.add_clause(cube.iter().map(|&lit| !lit).chain([gate]).map(number));
        }
        (self.units.iter()).for_each(|&(unit, _)| solver.add_clause([number(unit)]));
        solver
    }

    /// Completes the solver's partial model from its leaves.
    fn evaluate(&mut self) {
        let (netlist, values) = (self.solver.netlist(), &mut self.values);
        values.clear();
        for lit in (0..netlist.var_count()).map(Lit::positive) {
            let holds = |lit: &Lit| values[lit.var()] != lit.is_negated();
            values.push(match netlist.is_defined(lit.var()) {
                true => netlist.cover(lit).any(|cube| cube.iter().all(holds)),
                false => self.solver.is_true(lit),
            });
        }
    }
}
