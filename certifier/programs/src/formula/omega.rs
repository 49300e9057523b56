//! Whether linear inequalities have an integer solution, by Pugh's Omega test.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Linear, Word};
use crate::progress::{Clock, MOST_INTEGER_BITS, Result, within_limit};

const MOST_ROWS: u64 = 1 << 16;
/// The test recurses, once for each variable that it cannot eliminate exactly.
const MOST_DEPTH: u64 = 64;
const MOST_SPLINTERS: u64 = 1 << 12;

/// Indices of given inequalities.
type Premises = BTreeSet<usize>;

/// `sum ≥ 0`, and what it follows from.
#[derive(Clone)]
struct Row {
    sum: Linear,
    premises: Premises,
}

/// Some of the sums that cannot all be at least zero, or `None` if all can.
pub fn conflict(sums: Vec<Linear>, clock: &mut Clock) -> Result<Option<Premises>> {
    let row = |(index, sum)| Row {
        sum,
        premises: Premises::from([index]),
    };
    refute(sums.into_iter().enumerate().map(row).collect(), 0, clock)
}

fn refute(mut rows: Vec<Row>, depth: u64, clock: &mut Clock) -> Result<Option<Premises>> {
    within_limit(depth, MOST_DEPTH, "nested cases of integer arithmetic")?;
    loop {
        // Of parallel rows the tightest is kept. Opposite ones may conflict, or be an equation.
        let mut tightest: BTreeMap<Vec<(Word, BigInt)>, Row> = BTreeMap::new();
        for mut row in rows {
            clock.tick()?;
            within_limit(row.sum.bits(), MOST_INTEGER_BITS, "bits in a number")?;
            row.sum = row.sum.tightened();
            if row.sum.terms.is_empty() {
                if row.sum.constant.is_negative() {
                    return Ok(Some(row.premises));
                }
            } else if (tightest.get(&row.sum.terms))
                .is_none_or(|kept| row.sum.constant < kept.sum.constant)
            {
                tightest.insert(row.sum.terms.clone(), row);
            }
        }
        let mut equation = None;
        for row in tightest.values() {
            if let Some(opposite) = tightest.get(&row.sum.times(-1).terms) {
                let premises = || &row.premises | &opposite.premises;
                let room = &row.sum.constant + &opposite.sum.constant;
                if room.is_negative() {
                    return Ok(Some(premises()));
                } else if room.is_zero() && equation.is_none() {
                    equation = Some(Row {
                        sum: row.sum.clone(),
                        premises: premises(),
                    });
                }
            }
        }
        rows = tightest.into_values().collect();
        if let Some(equation) = equation {
            substitute(&mut rows, equation);
            continue;
        }
        let Some((variable, is_exact)) = cheapest_variable(&rows) else {
            return Ok(None);
        };
        if !is_exact {
            return split(&rows, variable, depth + 1, clock);
        }
        rows = shadow(&rows, variable, false)?;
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

/// Also says whether its shadow is exact, as it is when all bounds on one side have coefficient 1.
fn cheapest_variable(rows: &[Row]) -> Option<(Word, bool)> {
    let mut sides: BTreeMap<Word, [(usize, bool); 2]> = BTreeMap::new();
    for (variable, factor) in rows.iter().flat_map(|row| &row.sum.terms) {
        let (count, is_scaled) =
            &mut sides.entry(*variable).or_default()[usize::from(factor.is_positive())];
        *count += 1;
        *is_scaled |= !factor.magnitude().is_one();
    }
    let costs = (sides.into_iter()).map(|(variable, [a, b])| (a.1 && b.1, a.0 * b.0, variable));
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
fn split(rows: &[Row], variable: Word, depth: u64, clock: &mut Clock) -> Result<Option<Premises>> {
    if let Some(premises) = refute(shadow(rows, variable, false)?, depth, clock)? {
        return Ok(Some(premises));
    }
    let Some(mut premises) = refute(shadow(rows, variable, true)?, depth, clock)? else {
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
            match refute([rows, &case].concat(), depth, clock)? {
                Some(more) => premises.extend(more),
                None => return Ok(None),
            }
        }
    }
    Ok(Some(premises))
}
