//! Lemmas that need no search: those of lower frames, and those of other workers.

use vouch_runtime::Stopped;
use vouch_sat::{Level, Lit};

use super::Ic3;
use super::backend::FrameSolver;
use super::queries::Relative;
use super::transitions::Transition;

const WORK_PER_LEMMA: u64 = 20;
const WORK_PER_LATCH: u64 = 2;

impl<'a, S: FrameSolver> Ic3<'a, S> {
    /// Moves each lemma as high as it holds. Returns a frame that then equals its successor.
    pub(super) fn propagate(&mut self) -> Result<Option<Level>, Stopped> {
        let system = self.system;
        for level in (1..self.frames.top().0).map(Level) {
            let mut members = self.frames.members(level);
            members.sort_by_key(|&id| self.frames.lemmas[id].cube.len());
            self.frames.work += WORK_PER_LEMMA * members.len() as u64;
            for id in members {
                let is_reset = |lit: Lit| system.is_never_initial(!lit);
                if self.frames.lemmas[id].level != Some(level)
                    || self.frames.is_still_blocked(id, level, is_reset)
                {
                    continue;
                }
                let cube = self.frames.lemmas[id].cube.to_vec();
                match self.look_up_or_ask(&cube, level.next())? {
                    Relative::Blocked(core, holds) => _ = self.block_cube_at_frame(&core, holds),
                    Relative::Reachable(step) => {
                        let state = self.changed_state(step);
                        self.frames.set_blocker(id, level, state);
                    }
                }
            }
            if self.frames.equals_next(level) {
                return Ok(Some(level));
            }
        }
        let (frames, top) = (&self.frames, self.frames.top());
        self.obligations
            .release(top, |lemma| frames.lemmas[lemma].level < Some(top));
        Ok(None)
    }

    /// The state before the step, as far as it differs from the reset state.
    fn changed_state(&mut self, step: Option<Transition>) -> Box<[Lit]> {
        let system = self.system;
        let vars = self.transitions.changed();
        self.frames.work += WORK_PER_LATCH * vars.len() as u64;
        let lits = (vars.iter().copied())
            .map(Lit::positive)
            .map(|lit| lit ^ !self.starts_with(step, lit));
        lits.filter(|&lit| self.starts_with(step, lit) && !system.is_never_initial(!lit))
            .collect()
    }

    /// Adopts those of the other workers' lemmas that are news and hold here too.
    pub(super) fn import_lemmas(&mut self, is_new_frame: bool) -> Result<(), Stopped> {
        let top = self.frames.top();
        let Some(exchange) = self.exchange.as_mut().filter(|_| top != Level::INITIAL) else {
            return Ok(());
        };
        for offer in exchange.take(top, is_new_frame) {
            let (cube, level) = (&*offer.cube, offer.level.min(top));
            if cube
                .iter()
                .all(|lit| self.abstraction.is_visible(lit.var()))
                && !self.system.is_initial(cube)
                && self.frames.find_excluding(cube, level).is_none()
                && let Relative::Blocked(core, holds) = self.look_up_or_ask(cube, level)?
            {
                self.block_cube_at_frame(&core, holds);
            }
        }
        Ok(())
    }
}
