//! Moving between frames.
//!
//! What a frame implies by unit propagation stays on the trail between queries, in layers: the
//! infinite frame's facts lowest, then each finite frame's from the top down. Going to a
//! neighbouring frame adds or removes one layer.

use super::Solver;
use crate::lit::{Level, Lit};

#[derive(Debug, Default)]
struct Layer {
    units: Vec<Lit>,
    /// While the layer is on the trail: where it starts, and how many of its units it holds.
    start: usize,
    asserted: usize,
}

#[derive(Debug)]
pub struct Frames {
    /// The lowest frame whose layer is on the trail.
    pub current: Level,
    finite: Vec<Layer>,
    infinite: Layer,
    /// Per literal, the highest level that has it as a unit.
    unit_levels: Vec<Option<Level>>,
    /// The highest level that gained a unit since the last query.
    changed: Level,
    /// The highest frame known to hold no state.
    pub empty: Option<Level>,
}

impl Frames {
    pub fn new(vars: usize) -> Frames {
        Frames {
            current: Level::INFINITE,
            finite: Vec::new(),
            infinite: Layer::default(),
            unit_levels: vec![None; 2 * vars],
            changed: Level::INITIAL,
            empty: None,
        }
    }

    pub fn extend(&mut self, vars: usize) {
        self.unit_levels.resize(2 * vars, None);
    }

    fn layer(&mut self, level: Level) -> &mut Layer {
        self.finite
            .get_mut(level.index())
            .unwrap_or(&mut self.infinite)
    }

    pub fn add_unit(&mut self, lit: Lit, level: Level) {
        if self.unit_levels[lit.index()] < Some(level) {
            self.unit_levels[lit.index()] = Some(level);
            self.layer(level).units.push(lit);
            self.changed = self.changed.max(level);
        }
    }
}

impl Solver<'_> {
    /// Makes room for clauses and queries at this level.
    pub(super) fn provide_level(&mut self, level: Level) {
        if level != Level::INFINITE && level.index() >= self.frames.finite.len() {
            self.leave_frames_below(Level::INFINITE);
            self.frames
                .finite
                .resize_with(level.index() + 1, Layer::default);
            let guards = self.cone.level_guard(level) as usize + 1;
            self.cone.enabled.resize(guards, false);
        }
    }

    pub(super) fn leave_frames_below(&mut self, level: Level) {
        let frames = &mut self.frames;
        while frames.current < level {
            let left = frames.current;
            self.trail.truncate(frames.layer(left).start);
            self.cone.enable_level(left, false);
            frames.current = match left.next() {
                above if above.index() < frames.finite.len() => above,
                _ => Level::INFINITE,
            };
        }
        self.justification.forget_facts_from(self.trail.lits.len());
    }

    /// Puts the frame's facts on the trail, and returns whether the frame may hold a state.
    pub(super) fn enter_frame(&mut self, frame: Level) -> bool {
        self.provide_level(frame);
        self.leave_frames_below(frame.max(self.frames.changed));
        loop {
            let current = self.frames.current;
            if self.frames.empty >= Some(frame) {
                return false;
            }
            if !self.assert_layer(current) {
                self.frames.empty = Some(current);
                return false;
            }
            if current == frame {
                self.frames.changed = Level::INITIAL;
                return true;
            }
            let below = Level(current.0.min(self.frames.finite.len() as u32)).previous();
            self.frames.current = below;
            self.cone.enable_level(below, true);
            let layer = self.frames.layer(below);
            (layer.start, layer.asserted) = (self.trail.lits.len(), 0);
            self.work += 1;
        }
    }

    fn assert_layer(&mut self, level: Level) -> bool {
        let start = self.trail.lits.len();
        let layer = self.frames.layer(level);
        let mut kept = layer.asserted;
        let mut consistent = true;
        for at in layer.asserted..layer.units.len() {
            let unit = layer.units[at];
            // What a higher layer implies, it implies for good.
            if self.trail.is_true(unit) && self.trail.causes[unit.var()].level() > level {
                continue;
            }
            layer.units[kept] = unit;
            kept += 1;
            consistent &= !self.trail.is_false(unit);
            if self.trail.is_open(unit) {
                self.trail.assign(unit, level.0);
            }
        }
        layer.units.truncate(kept);
        layer.asserted = kept;
        consistent = consistent && self.propagate::<true>().is_none();
        self.justification.note_facts(&self.trail.lits, start);
        consistent
    }
}
