//! Functions of up to six variables as truth tables, and their irredundant covers.

use rustc_hash::FxHashMap;

pub const MAX_VARS: usize = 6;

/// Each variable's own table.
pub const VARS: [u64; MAX_VARS] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// A conjunction, as the sets of variables that it has plain and negated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cube {
    plain: u8,
    negated: u8,
}

impl Cube {
    /// Each variable, and whether it is negated.
    pub fn lits(self) -> impl Iterator<Item = (usize, bool)> {
        (0..MAX_VARS)
            .filter(move |var| (self.plain | self.negated) >> var & 1 == 1)
            .map(move |var| (var, self.negated >> var & 1 == 1))
    }
}

/// The function with the variable set to 0, and to 1.
fn cofactors(table: u64, var: usize) -> (u64, u64) {
    let (low, high) = (table & !VARS[var], table & VARS[var]);
    (low | low << (1 << var), high | high >> (1 << var))
}

pub fn depends_on(table: u64, var: usize) -> bool {
    let (low, high) = cofactors(table, var);
    low != high
}

/// The function applied to other functions.
pub fn apply(table: u64, arguments: &[u64]) -> u64 {
    match arguments.split_last() {
        Some((last, rest)) if table != 0 && table != !0 => {
            let (low, high) = cofactors(table, rest.len());
            !last & apply(low, rest) | last & apply(high, rest)
        }
        _ => table,
    }
}

/// Real circuits repeat a few hundred functions, so each cover is computed once.
#[derive(Debug, Default)]
pub struct Covers(FxHashMap<u64, Vec<Cube>>);

impl Covers {
    pub fn of(&mut self, table: u64) -> &[Cube] {
        self.0.entry(table).or_insert_with(|| {
            let mut cubes = Vec::new();
            cover_between(table, table, MAX_VARS, &mut cubes);
            cubes.sort_by_key(|cube| cube.lits().count());
            cubes
        })
    }
}

/// Minato and Morreale's recursion: appends an irredundant cover of some function between the two
/// bounds, and returns that function.
fn cover_between(lower: u64, upper: u64, vars: usize, cubes: &mut Vec<Cube>) -> u64 {
    if lower == 0 {
        return 0;
    } else if upper == !0 {
        cubes.push(Cube::default());
        return !0;
    }
    let var = vars - 1;
    let ((lower0, lower1), (upper0, upper1)) = (cofactors(lower, var), cofactors(upper, var));
    let start = cubes.len();
    let only0 = cover_between(lower0 & !upper1, upper0, var, cubes);
    let middle = cubes.len();
    let only1 = cover_between(lower1 & !upper0, upper1, var, cubes);
    for (at, cube) in cubes.iter_mut().enumerate().skip(start) {
        *(if at < middle {
            &mut cube.negated
        } else {
            &mut cube.plain
        }) |= 1 << var;
    }
    let rest = lower0 & !only0 | lower1 & !only1;
    only0 & !VARS[var] | only1 & VARS[var] | cover_between(rest, upper0 & upper1, var, cubes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Signal;

    #[test]
    fn a_cover_is_its_function() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let table = rng.u64(..) & rng.u64(..) | VARS[rng.usize(..6)] & VARS[rng.usize(..6)];
            let conjoin = |cube: &Cube| {
                (cube.lits()).fold(!0, |all, (var, negated)| {
                    all & VARS[var].negated_if(negated)
                })
            };
            let mut covers = Covers::default();
            let union = covers.of(table).iter().fold(0, |any, c| any | conjoin(c));
            assert_eq!(union, table);
            assert_eq!(apply(table, &VARS), table);
        }
    }
}
