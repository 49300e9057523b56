//! Whether linear inequalities have an integer solution, by Pugh's Omega test.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::word::Word;
use crate::progress::{Clock, MOST_INTEGER_BITS, Result, within_limit};

const MOST_ROWS: u64 = 1 << 16;
/// The test recurses, once for each variable that it cannot eliminate exactly.
const MOST_DEPTH: u64 = 64;
const MOST_SPLINTERS: u64 = 1 << 12;

/// Indices of given inequalities.
pub type Premises = BTreeSet<usize>;

/// `sum ≥ 0`, and what it follows from.
#[derive(Clone)]
pub struct Row {
    pub sum: Linear,
    pub premises: Premises,
}

/// The premises of sets of rows that cannot all hold. If it `is_exact`, there are none only if all rows can.
pub fn conflicts(rows: Vec<Row>, is_exact: bool, clock: &mut Clock) -> Result<Vec<Premises>> {
    refute(rows, is_exact.then_some(0), clock)
}

/// Rows that conflict are dropped and it goes on, since one model mostly has many conflicts. Without a depth,
/// it takes real shadows alone.
fn refute(mut rows: Vec<Row>, depth: Option<u64>, clock: &mut Clock) -> Result<Vec<Premises>> {
    within_limit(
        depth.unwrap_or(0),
        MOST_DEPTH,
        "nested cases of integer arithmetic",
    )?;
    let count = rows.len();
    let (mut tightest, mut conflicts) =
        (FxHashMap::<Vec<(Word, BigInt)>, Row>::default(), Vec::new());
    loop {
        // Of parallel rows the tightest is kept. Opposite ones may conflict, or be an equation.
        let mut equation = None;
        while let Some(Row { sum, premises }) = rows.pop() {
            clock.tick()?;
            within_limit(sum.bits(), MOST_INTEGER_BITS, "bits in a number")?;
            let sum = sum.tightened();
            if sum.terms.is_empty() {
                conflicts.extend(sum.constant.is_negative().then_some(premises));
                continue;
            } else if (tightest.get(&sum.terms))
                .is_some_and(|kept| kept.sum.constant <= sum.constant)
            {
                continue;
            } else if let Some(opposite) = tightest.get(&sum.times(-1).terms) {
                let (room, both) = (&sum.constant + &opposite.sum.constant, || {
                    &premises | &opposite.premises
                });
                if room.is_negative() {
                    conflicts.push(both());
                    continue;
                } else if room.is_zero() {
                    equation = Some(Row {
                        sum: sum.clone(),
                        premises: both(),
                    });
                }
            }
            tightest.insert(sum.terms.clone(), Row { sum, premises });
            if equation.is_some() {
                break;
            }
        }
        if let Some(equation) = equation {
            let is_affected = |terms: &[(Word, _)]| {
                terms
                    .iter()
                    .any(|it| equation.sum.coefficient(it.0).is_some())
            };
            rows.extend(
                tightest
                    .extract_if(|terms, _| is_affected(terms))
                    .map(|it| it.1),
            );
            substitute(&mut rows, equation);
            continue;
        }
        match cheapest_variable(tightest.values()) {
            // Further conflicts are not worth more rows.
            Some(_) if tightest.len() > count && !conflicts.is_empty() => return Ok(conflicts),
            Some((variable, is_exact)) if is_exact || depth.is_none() => {
                let taken = tightest.extract_if(|_, row| row.sum.coefficient(variable).is_some());
                rows = shadow(&Vec::from_iter(taken.map(|it| it.1)), variable, false)?;
                within_limit(
                    (tightest.len() + rows.len()) as u64,
                    MOST_ROWS,
                    "inequalities",
                )?;
            }
            Some((variable, _)) if conflicts.is_empty() => {
                let rows = Vec::from_iter(tightest.into_values());
                return Ok(split(&rows, variable, depth.map(|it| it + 1), clock)?
                    .into_iter()
                    .collect());
            }
            _ => return Ok(conflicts),
        }
    }
}

/// Removes a variable by an equation whose coefficients are coprime.
fn substitute(rows: &mut [Row], Row { mut sum, premises }: Row) {
    loop {
        let smallest = sum.terms.iter().min_by_key(|term| term.1.magnitude());
        let (variable, pivot) = smallest.expect("an equation has a variable").clone();
        if pivot.magnitude().is_one() {
            for row in rows {
                if let Some(factor) = row.sum.coefficient(variable) {
                    row.sum = row.sum.plus(-factor * &pivot, &sum);
                    row.premises.extend(&premises);
                }
            }
            return;
        }
        // A step of Euclid's algorithm. Putting x − shift for x maps the integers onto themselves.
        let others = sum.terms.iter().filter(|term| term.0 != variable);
        let shift = Linear::of(
            others
                .map(|(other, k)| (*other, k.div_floor(&pivot)))
                .collect(),
        );
        for sum in rows.iter_mut().map(|row| &mut row.sum).chain([&mut sum]) {
            if let Some(factor) = sum.coefficient(variable) {
                *sum = sum.plus(-factor, &shift);
            }
        }
    }
}

/// Also says whether its shadow is exact, as it is when all bounds on one side have coefficient 1. `None` if
/// no row has two variables.
fn cheapest_variable<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<(Word, bool)> {
    let mut all: FxHashMap<Word, ([(usize, bool); 2], bool)> = FxHashMap::default();
    for terms in rows.map(|row| &row.sum.terms) {
        for (variable, factor) in terms {
            let (sides, is_related) = all.entry(*variable).or_default();
            let (count, is_scaled) = &mut sides[usize::from(factor.is_positive())];
            *count += 1;
            *is_scaled |= !factor.magnitude().is_one();
            *is_related |= terms.len() > 1;
        }
    }
    let related = all.into_iter().filter(|(_, (_, is_related))| *is_related);
    let costs = related.map(|(variable, ([a, b], _))| (a.1 && b.1, a.0 * b.0, variable));
    costs
        .min()
        .map(|(is_inexact, _, variable)| (variable, !is_inexact))
}

/// The lower or the upper bounds of a variable, each with the magnitude of its coefficient.
fn bounds(rows: &[Row], variable: Word, lower: bool) -> Vec<(&Row, BigInt)> {
    let factors = rows
        .iter()
        .filter_map(|row| Some((row, row.sum.coefficient(variable)?)));
    let side = factors.filter(|(_, factor)| factor.is_positive() == lower);
    side.map(|(row, factor)| (row, factor.abs())).collect()
}

/// Fourier and Motzkin's elimination. The dark shadow leaves room for an integer between the bounds.
fn shadow(rows: &[Row], variable: Word, dark: bool) -> Result<Vec<Row>> {
    let (lower, upper) = (bounds(rows, variable, true), bounds(rows, variable, false));
    within_limit(
        (rows.len() + lower.len() * upper.len()) as u64,
        MOST_ROWS,
        "inequalities",
    )?;
    let others = rows
        .iter()
        .filter(|row| row.sum.coefficient(variable).is_none());
    let mut shadow: Vec<Row> = others.cloned().collect();
    for (low, b) in &lower {
        for (high, a) in &upper {
            let room = if dark {
                (a - 1) * (b - 1)
            } else {
                BigInt::ZERO
            };
            shadow.push(Row {
                sum: low
                    .sum
                    .times(a.clone())
                    .plus(b.clone(), &high.sum)
                    .shifted(-room),
                premises: &low.premises | &high.premises,
            });
        }
    }
    Ok(shadow)
}

/// A solution lies in the real shadow, and either in the dark shadow or close above a lower bound.
fn split(
    rows: &[Row],
    variable: Word,
    depth: Option<u64>,
    clock: &mut Clock,
) -> Result<Option<Premises>> {
    if let Some(premises) = refute(shadow(rows, variable, false)?, depth, clock)?.pop() {
        return Ok(Some(premises));
    }
    let Some(mut premises) = refute(shadow(rows, variable, true)?, depth, clock)?.pop() else {
        return Ok(None);
    };
    let (lower, upper) = (bounds(rows, variable, true), bounds(rows, variable, false));
    premises.extend(
        lower
            .iter()
            .chain(&upper)
            .flat_map(|(row, _)| &row.premises),
    );
    let a = upper
        .iter()
        .map(|bound| &bound.1)
        .max()
        .expect("the shadow is inexact");
    for (low, b) in &lower {
        let farthest = (a * b - a - b).div_floor(a);
        for distance in (0..).take_while(|&distance| BigInt::from(distance) <= farthest) {
            within_limit(distance, MOST_SPLINTERS, "cases of integer arithmetic")?;
            let gap = low.sum.clone().shifted(-BigInt::from(distance));
            let case = [gap.times(-1), gap].map(|sum| Row {
                sum,
                premises: Premises::new(),
            });
            match refute([rows, &case].concat(), depth, clock)?.pop() {
                Some(more) => premises.extend(more),
                None => return Ok(None),
            }
        }
    }
    Ok(Some(premises))
}
