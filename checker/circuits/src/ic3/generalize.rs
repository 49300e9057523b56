//! Generalisation: making a blocked cube as large as it can be.
//!
//! Bradley's `down` drops one literal at a time. When a state stands in the way, it may be worth
//! blocking that counterexample to generalisation (CTG; Hassan, Bradley, Somenzi) or even its
//! predecessors; how hard to try grows with the trouble that the obligation has given (Su et al.).

use vouch_runtime::Stopped;
use vouch_sat::{Level, Lit};

use super::Ic3;
use super::backend::FrameSolver;
use super::queries::Relative;

const EXTENDED_AFTER_ATTEMPTS: f32 = 40.0;
/// Every literal of such a cube is tried.
const SHORT_CUBE: usize = 12;
/// A cube that needs so many bits of a word, as to say that it is zero, mostly needs them all.
const TELLING_BITS: usize = 3;
const WIDEST_WORD: usize = 32;

/// Whether the literal at `tried` is in a row of latches with several that could not be dropped,
/// which are those after it.
fn is_in_needed_word(cube: &[Lit], tried: usize) -> bool {
    let own = cube[tried].var();
    let has = |var: &usize| cube.iter().any(|lit| lit.var() == *var);
    let below = (0..own).rev().take(WIDEST_WORD).take_while(has).count();
    let above = (own + 1..).take(WIDEST_WORD).take_while(has).count();
    let is_in_row = |lit: &&Lit| (own - below..=own + above).contains(&lit.var());
    cube[tried + 1..].iter().filter(is_in_row).count() >= TELLING_BITS
}

/// How much may be spent on states that stand in the way of one dropped literal.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// CTGs in a row.
    ctgs: u32,
    /// Cubes per CTG, itself included.
    cubes: u32,
}

impl Effort {
    const PLAIN: Effort = Effort { ctgs: 0, cubes: 0 };

    /// For a cube whose successors have been attempted this often. The steps are Su et al.'s,
    /// except that CTGs are always tried, since remembered transitions make them cheap.
    pub fn after(attempts: f32, eager: bool) -> Effort {
        if attempts < EXTENDED_AFTER_ATTEMPTS && !eager {
            let ctgs = 2 + (attempts / 10.0) as u32;
            return Effort { ctgs, cubes: 1 };
        }
        let excess = (attempts - EXTENDED_AFTER_ATTEMPTS).max(0.0);
        let cubes = 5 + (2.0 * excess.cbrt()) as u32;
        Effort { ctgs: 5, cubes }
    }
}

impl<'a, S: FrameSolver> Ic3<'a, S> {
    /// Generalises a cube that is blocked at `level`, and known to be up to `holds`, then blocks
    /// it as high as it goes. Returns the lemma's identifier.
    pub(super) fn learn(
        &mut self,
        cube: Vec<Lit>,
        level: Level,
        holds: Level,
        effort: Effort,
    ) -> Result<usize, Stopped> {
        let (mut cube, mut holds) = self.generalize(cube, level, holds, effort)?;
        while holds < self.frames.top() {
            match self.look_up_or_ask(&cube, holds.next())? {
                Relative::Blocked(core, level) => (cube, holds) = (core, level),
                Relative::Reachable(_) => break,
            }
        }
        self.activity.bump(&cube);
        self.pace.monitor.add_lemma();
        if let Some(exchange) = &self.exchange
            && cube
                .iter()
                .all(|lit| self.system.latches.contains(&lit.var()))
        {
            exchange.offer(&cube, holds);
        }
        let lemma = self.block_cube_at_frame(&cube, holds);
        if !self.variant.draws_analogies {
            return Ok(lemma);
        }
        self.learn_by_analogy(&cube, holds.min(self.frames.top()))?;
        // An analogue may have turned out stronger, and taken the lemma's place.
        let lemma = self.frames.find_excluding(&cube, level);
        Ok(lemma.expect("the cube has been blocked"))
    }

    fn generalize(
        &mut self,
        mut cube: Vec<Lit>,
        level: Level,
        mut holds: Level,
        effort: Effort,
    ) -> Result<(Vec<Lit>, Level), Stopped> {
        self.order_for_dropping(&mut cube, level);
        // The literals are tried from the back; the last `needed` could not be dropped.
        let mut needed = 0;
        while needed < cube.len() && cube.len() > 1 {
            let tried = cube.len() - needed - 1;
            if self.variant.draws_analogies
                && cube.len() > SHORT_CUBE
                && is_in_needed_word(&cube, tried)
            {
                needed += 1;
                continue;
            }
            let candidate = [&cube[..tried], &cube[tried + 1..]].concat();
            if let Some((smaller, level)) = self.down(candidate, &cube, needed, level, effort)? {
                let kept = &cube[tried + 1..];
                needed = (smaller.iter().rev().take_while(|lit| kept.contains(lit))).count();
                (cube, holds) = (smaller, level);
            } else {
                needed += 1;
            }
        }
        Ok((cube, holds))
    }

    /// Puts last what is best dropped: inactive literals, and those outside a parent, which is a
    /// lemma of the frame below that excludes the cube. Lemmas like their parents tend to converge.
    fn order_for_dropping(&mut self, cube: &mut [Lit], level: Level) {
        self.sort_most_wanted_first(cube);
        let mut parent = None;
        self.frames.for_each_subsuming(cube, |id, lemma| {
            if lemma.level == Some(level.previous()) {
                parent = parent.max(Some(id));
            }
        });
        if let Some(parent) = parent {
            cube.sort_by_key(|lit| !self.frames.lemmas[parent].cube.contains(lit));
        }
    }

    /// The largest blocked subcube of the candidate that keeps the last `needed` literals of
    /// `whole`, which is blocked itself.
    fn down(
        &mut self,
        mut candidate: Vec<Lit>,
        whole: &[Lit],
        needed: usize,
        level: Level,
        effort: Effort,
    ) -> Result<Option<(Vec<Lit>, Level)>, Stopped> {
        let mut ctgs = 0;
        while !self.system.is_initial(&candidate) {
            let wants_ctg = ctgs < effort.ctgs && level > Level(1);
            let known = self
                .transitions
                .find_entering(&candidate, level.previous(), wants_ctg);
            let answer = match known {
                Some(_) => Relative::Reachable(known),
                None => self.relative_induction(&candidate, level)?,
            };
            let step = match answer {
                Relative::Blocked(core, holds) => return Ok(Some((core, holds))),
                Relative::Reachable(step) => step,
            };
            // An inductive subcube would have to contain the state that was found.
            let mut joined = candidate.clone();
            joined.retain(|&lit| self.starts_with(step, lit));
            if wants_ctg && step.is_none() {
                let step = self.transitions.latest();
                let ctg = self.get_predecessor(&candidate);
                let mut cubes = effort.cubes;
                if self.block_ctg(&ctg.cube, level.previous(), &mut cubes)? {
                    ctgs += 1;
                    continue;
                }
                self.transitions.mark_unblockable(step);
            }
            if !joined.ends_with(&whole[whole.len() - needed..]) || joined.len() == candidate.len()
            {
                break;
            }
            (candidate, ctgs) = (joined, 0);
        }
        Ok(None)
    }

    /// Tries to block the CTG, and if need be its predecessors, with at most `cubes` of them.
    fn block_ctg(&mut self, ctg: &[Lit], level: Level, cubes: &mut u32) -> Result<bool, Stopped> {
        if level == Level::INITIAL || *cubes == 0 || self.system.is_initial(ctg) {
            return Ok(false);
        }
        *cubes -= 1;
        loop {
            let answer = match *cubes {
                0 => self.look_up_or_ask(ctg, level)?,
                _ => self.relative_induction(ctg, level)?,
            };
            if let Relative::Blocked(core, holds) = answer {
                self.learn(core, level, holds, Effort::PLAIN)?;
                return Ok(true);
            } else if *cubes == 0 {
                return Ok(false);
            }
            let predecessor = self.get_predecessor(ctg);
            if !self.block_ctg(&predecessor.cube, level.previous(), cubes)? {
                return Ok(false);
            }
        }
    }
}
