//! Lemmas by analogy: what holds of two bits of a word often holds of the others.
//!
//! A word's latches are numbered in a row. So if two lemmas differ only in that some of their
//! literals are shifted by one distance, other shifts of those are worth a query each, where
//! finding a lemma takes dozens.

use std::collections::VecDeque;

use vouch_runtime::Stopped;
use vouch_sat::{Level, Lit};

use super::Ic3;
use super::backend::FrameSolver;
use super::queries::Relative;

const REMEMBERED_LEMMAS: usize = 32;
const MOST_SHIFTED_LITERALS: usize = 3;
const WIDEST_WORD: usize = 256;
const WORK_PER_LITERAL: u64 = 2;

/// The latest lemmas, each sorted.
#[derive(Debug, Default)]
pub struct Recent(VecDeque<Vec<Lit>>);

/// A cube, split into what stays and what is shifted.
struct Pattern {
    fixed: Vec<Lit>,
    moving: Vec<Lit>,
}

impl Pattern {
    /// Both cubes are sorted.
    fn between(cube: &[Lit], other: &[Lit]) -> Option<Pattern> {
        let own = |a: &[Lit], b: &[Lit]| {
            let lits = a.iter().filter(|lit| b.binary_search(lit).is_err());
            Vec::from_iter(lits.take(MOST_SHIFTED_LITERALS + 1).copied())
        };
        if cube.len() != other.len() {
            return None;
        }
        let (moving, moved) = (own(cube, other), own(other, cube));
        let mut changes = (moving.iter().zip(moved)).map(|(a, b)| {
            let distance = a.var() as isize - b.var() as isize;
            (distance, a.is_negated() != b.is_negated())
        });
        let (distance, is_negated) = changes.next()?;
        let is_shift = (1..WIDEST_WORD).contains(&distance.unsigned_abs())
            && moving.len() <= MOST_SHIFTED_LITERALS
            && (!is_negated || moving.len() > 1)
            && changes.all(|change| change == (distance, is_negated));
        is_shift.then(|| Pattern {
            fixed: Vec::from_iter(cube.iter().copied().filter(|lit| !moving.contains(lit))),
            moving,
        })
    }
}

impl<'a, S: FrameSolver> Ic3<'a, S> {
    /// Blocks the cubes that are like this one, which has just been blocked at `level`.
    pub(super) fn learn_by_analogy(&mut self, cube: &[Lit], level: Level) -> Result<(), Stopped> {
        let mut cube = cube.to_vec();
        cube.sort_unstable();
        let recent = &mut self.recent.0;
        self.frames.work += WORK_PER_LITERAL * (cube.len() * recent.len()) as u64;
        let pattern = (recent.iter()).find_map(|other| Pattern::between(&cube, other));
        recent.truncate(REMEMBERED_LEMMAS);
        recent.push_front(cube);
        let Some(pattern) = pattern else {
            return Ok(());
        };
        // That two words are equal takes both polarities of each bit.
        let polarities = &[false, true][..1 + usize::from(pattern.moving.len() == 2)];
        for direction in [-1, 1] {
            let mut open = polarities.to_vec();
            for distance in 1..WIDEST_WORD as isize {
                for negate in std::mem::take(&mut open) {
                    if self.block_shifted(&pattern, direction * distance, negate, level)? {
                        open.push(negate);
                    }
                }
                if open.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn block_shifted(
        &mut self,
        pattern: &Pattern,
        distance: isize,
        negate: bool,
        level: Level,
    ) -> Result<bool, Stopped> {
        let mut cube = pattern.fixed.clone();
        for lit in &pattern.moving {
            let var = lit.var().wrapping_add_signed(distance);
            let is_latch = self.system.latches.contains(&var) && self.abstraction.is_visible(var);
            if !is_latch || cube.iter().any(|other| other.var() == var) {
                return Ok(false);
            }
            cube.push(Lit::positive(var) ^ (lit.is_negated() != negate));
        }
        if self.system.is_initial(&cube) {
            return Ok(false);
        } else if self.frames.find_excluding(&cube, level).is_some() {
            return Ok(true);
        }
        let Relative::Blocked(core, holds) = self.look_up_or_ask(&cube, level)? else {
            return Ok(false);
        };
        self.pace.monitor.add_lemma();
        self.block_cube_at_frame(&core, holds);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moving(cube: &[isize], other: &[isize]) -> Option<Vec<usize>> {
        let lit = |number: &isize| Lit::positive(number.unsigned_abs()) ^ (*number < 0);
        let [cube, other] = [cube, other].map(|it| Vec::from_iter(it.iter().map(lit)));
        Some(Vec::from_iter(
            Pattern::between(&cube, &other)?
                .moving
                .iter()
                .map(|lit| lit.var()),
        ))
    }

    #[test]
    fn literals_that_move_together_are_a_pattern() {
        assert_eq!(moving(&[1, 12], &[1, 15]), Some(vec![12]));
        assert_eq!(moving(&[1, 12, -44], &[1, 15, -47]), Some(vec![12, 44]));
        assert_eq!(moving(&[1, 12, -44], &[1, -15, 47]), Some(vec![12, 44]));
    }

    #[test]
    fn other_differences_are_none() {
        assert_eq!(moving(&[1, 12], &[1, 12]), None);
        assert_eq!(moving(&[1, 12], &[1, -15]), None);
        assert_eq!(moving(&[1, 12], &[1, 12, 15]), None);
        assert_eq!(moving(&[1, 12], &[1, 1200]), None);
        assert_eq!(moving(&[1, 12, -44], &[1, 15, -48]), None);
        assert_eq!(moving(&[1, 12, -44], &[1, 15, 47]), None);
    }
}
