//! Refuting queries about bits by linear arithmetic.
//!
//! Gates are slow to show that `a ≤ b ≤ c` gives `a ≤ c`, and a chain of ten such steps is beyond them. Here a
//! comparison is a free truth value. Where a model has some that cannot hold together, that is learnt. What is
//! not linear is an unknown, so a model proves nothing.
//!
//! | File | Job |
//! |---|---|
//! | `translation` | Terms as polynomials, and formulas as gates over inequalities |
//! | `polynomial` | Sums of products of unknowns |
//! | `elimination` | Finds inequalities that exclude each other |

mod elimination;
mod polynomial;
#[cfg(test)]
mod tests;
mod translation;

use vouch_circuits::Lit;
use vouch_programs::{TermId, Terms};
use vouch_runtime::Cadical;

use self::translation::Translation;

/// What it does not refute by then, gates are more likely to decide.
pub const MOST_WORK: u64 = 500_000_000;
const WORK_PER_GATE: u64 = 1_500;
const WORK_PER_GATE_AND_MODEL: u64 = 30;

/// Is told of the work done, and fails if no more may be.
pub type Spend<'a> = &'a dyn Fn(u64) -> Result<(), ()>;

/// The tracked formulas that it takes to exclude the conjuncts, if it can. `cone` has their terms, in order.
pub fn refute(
    terms: &Terms,
    [conjuncts, tracked, cone]: [&[TermId]; 3],
    spend: Spend,
) -> Option<Vec<TermId>> {
    let mut translation = Translation::of(terms, cone, spend).ok()?;
    let [mut roots, assumed] =
        [conjuncts, tracked].map(|it| Vec::from_iter(it.iter().map(|it| translation.truths[it])));
    let (mut solver, mut is_loaded) = (Cadical::new(spend), Vec::new());
    roots
        .iter()
        .for_each(|&it| solver.add_clause([literal(it)]));
    roots.extend(&assumed);
    let assumed = Vec::from_iter(assumed.into_iter().map(literal));
    loop {
        for definition in translation.definitions.drain(..) {
            solver.add_clause([literal(definition)]);
            roots.push(definition);
        }
        spend(WORK_PER_GATE * (translation.gates.var_count() - is_loaded.len()) as u64).ok()?;
        is_loaded = load(&mut solver, &translation, &roots, &is_loaded);
        let rows = loop {
            if !solver.solve(&assumed).ok()? {
                let used = tracked.iter().zip(assumed).filter(|it| solver.used(it.1));
                return Some(used.map(|it| *it.0).collect());
            }
            spend(WORK_PER_GATE_AND_MODEL * is_loaded.len() as u64).ok()?;
            let needed = needed(&translation, &roots, |lit| solver.holds(literal(lit)));
            let rows = Vec::from_iter(needed.iter().map(|&it| translation.row(it)));
            match elimination::conflict(&rows, &translation.columns, spend) {
                Some(conflict) => {
                    solver.add_clause(conflict.into_iter().map(|index| -literal(needed[index])))
                }
                None => break rows,
            }
        };
        translation.tie_reads(&rows).ok()?;
        if translation.definitions.is_empty() {
            return None;
        }
    }
}

/// The gates' first variable is false, and the solver's is true.
fn literal(lit: Lit) -> i32 {
    let is_positive = lit.is_negated() == (lit.var() == 0);
    (lit.var() as i32 + 1) * if is_positive { 1 } else { -1 }
}

/// Gives the solver the gates of the roots that it lacks. Returns which it then has.
fn load(
    solver: &mut Cadical<()>,
    translation: &Translation,
    roots: &[Lit],
    is_loaded: &[bool],
) -> Vec<bool> {
    let is_used = translation.gates.cone(roots.iter().copied());
    let is_new = |var: usize| is_used[var] && is_loaded.get(var) != Some(&true);
    for var in (0..is_used.len()).filter(|&it| is_new(it)) {
        if let Some([a, b]) = translation.gates.operands(var).map(|it| it.map(literal)) {
            let gate = literal(Lit::positive(var));
            solver.add_clause([-gate, a]);
            solver.add_clause([-gate, b]);
            solver.add_clause([gate, -a, -b]);
        }
    }
    for [stronger, weaker] in translation.implications(&is_used) {
        if is_new(stronger.var()) || is_new(weaker.var()) {
            solver.add_clause([-literal(stronger), literal(weaker)]);
        }
    }
    is_used
}

/// True literals of inequalities that suffice to make the roots true.
fn needed(translation: &Translation, roots: &[Lit], holds: impl Fn(Lit) -> bool) -> Vec<Lit> {
    let (mut seen, mut needed) = (vec![false; translation.gates.var_count()], Vec::new());
    let mut pending = roots.to_vec();
    while let Some(lit) = pending.pop() {
        if std::mem::replace(&mut seen[lit.var()], true) {
            continue;
        }
        match translation.gates.operands(lit.var()) {
            Some(both) if !lit.is_negated() => pending.extend(both),
            Some([a, b]) => pending.push(if holds(a) || seen[b.var()] && !holds(b) {
                !b
            } else {
                !a
            }),
            None => needed.extend(translation.is_inequality(lit).then_some(lit)),
        }
    }
    needed
}
