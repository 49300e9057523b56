//! The frames. Each lemma is stored once, as the cube that it excludes, at its highest level.

use vouch_sat::{Level, Lit};

/// A counterexample to propagation: a state of a lemma's frame that has a successor in the lemma's
/// cube. The lemma cannot move up until some other lemma excludes that state.
#[derive(Debug)]
pub struct Blocker {
    /// The literals of the state that no initial state has, or that are uninitialised.
    pub changed: Box<[Lit]>,
    /// How many of the frame's arrivals are known to admit the state.
    pub arrivals_checked: usize,
}

#[derive(Debug)]
pub struct Lemma {
    pub cube: Box<[Lit]>,
    /// `None` once another lemma subsumes it.
    pub level: Option<Level>,
    pub blocker: Option<Blocker>,
}

/// A lemma in an index, with a Bloom filter of its cube that settles most subset tests.
#[derive(Clone, Copy, Debug)]
struct Entry {
    signature: u64,
    id: u32,
    length: u32,
}

#[derive(Debug, Default)]
struct Frame {
    /// The lemmas that have been at exactly this level; `count` of them still are.
    members: Vec<u32>,
    count: usize,
    /// The lemmas that came to hold in this frame since it first had a blocker, in order.
    arrivals: Vec<u32>,
    has_blockers: bool,
}

#[derive(Debug)]
pub struct Frames {
    pub lemmas: Vec<Lemma>,
    frames: Vec<Frame>,
    /// Per literal, the lemmas that have it.
    occurrences: Vec<Vec<Entry>>,
    /// Each lemma under just one of its literals.
    keyed: Vec<Vec<Entry>>,
    /// Per literal; scratch space for subset tests.
    marked: Vec<bool>,
    pub work: u64,
}

fn signature(cube: &[Lit]) -> u64 {
    let bit = |lit: &Lit| 1 << ((lit.index() as u32).wrapping_mul(0x9E37_79B1) >> 26);
    cube.iter().fold(0, |bits, lit| bits | bit(lit))
}

impl Frames {
    /// Only the initial frame, for cubes over variables below `vars`.
    pub fn new(vars: usize) -> Frames {
        Frames {
            lemmas: Vec::new(),
            frames: vec![Frame::default()],
            occurrences: vec![Vec::new(); 2 * vars],
            keyed: vec![Vec::new(); 2 * vars],
            marked: vec![false; 2 * vars],
            work: 0,
        }
    }

    /// The highest finite frame.
    pub fn top(&self) -> Level {
        Level(self.frames.len() as u32 - 1)
    }

    pub fn open_new_frame(&mut self) {
        self.frames.push(Frame::default());
    }

    /// Whether the frame equals the next one.
    pub fn equals_next(&self, level: Level) -> bool {
        self.frames[level.index()].count == 0
    }

    /// The lemmas at exactly this finite level.
    pub fn members(&mut self, level: Level) -> Vec<usize> {
        let members = &mut self.frames[level.index()].members;
        members.retain(|&id| self.lemmas[id as usize].level == Some(level));
        members.iter().map(|&id| id as usize).collect()
    }

    /// The cubes that the frame excludes.
    pub fn cubes(&self, frame: Level) -> impl Iterator<Item = &[Lit]> {
        let lemmas = self.lemmas.iter();
        lemmas.filter_map(move |lemma| (lemma.level >= Some(frame)).then_some(&*lemma.cube))
    }

    fn mark(&mut self, cube: &[Lit], marked: bool) {
        cube.iter()
            .for_each(|lit| self.marked[lit.index()] = marked);
    }

    /// Shows `visit` every lemma that excludes all of the cube.
    pub fn for_each_subsuming(&mut self, cube: &[Lit], mut visit: impl FnMut(usize, &Lemma)) {
        let outside = !signature(cube);
        self.mark(cube, true);
        for key in cube {
            let entries = &self.keyed[key.index()];
            self.work += 2 + entries.len() as u64 / 2;
            for entry in entries
                .iter()
                .filter(|entry| entry.signature & outside == 0)
            {
                let lemma = &self.lemmas[entry.id as usize];
                self.work += 4;
                if lemma.cube.iter().all(|lit| self.marked[lit.index()]) {
                    visit(entry.id as usize, lemma);
                }
            }
        }
        self.mark(cube, false);
    }

    /// The highest lemma that excludes all of the cube from this frame.
    pub fn find_excluding(&mut self, cube: &[Lit], frame: Level) -> Option<usize> {
        let (mut found, mut highest) = (None, Some(frame));
        self.for_each_subsuming(cube, |id, lemma| {
            if lemma.level >= highest {
                (found, highest) = (Some(id), lemma.level);
            }
        });
        found
    }

    /// Adds a lemma, or raises an equal one, and returns its identifier. The lemmas that it makes
    /// redundant are removed and shown to `forget`.
    pub fn add(&mut self, cube: &[Lit], level: Level, mut forget: impl FnMut(usize)) -> usize {
        let mut equal = None;
        for id in self.subsumed_by(cube, level) {
            if self.lemmas[id].cube.len() == cube.len() {
                equal = Some(id);
            } else {
                self.remove(id);
                forget(id);
            }
        }
        let id = equal.unwrap_or_else(|| self.insert(cube));
        self.raise(id, level);
        id
    }

    fn subsumed_by(&mut self, cube: &[Lit], level: Level) -> Vec<usize> {
        let (bits, mut subsumed) = (signature(cube), Vec::new());
        self.mark(cube, true);
        let lists = cube.iter().map(|lit| &self.occurrences[lit.index()]);
        for entry in lists.min_by_key(|list| list.len()).into_iter().flatten() {
            self.work += 1;
            if entry.signature & bits == bits && entry.length as usize >= cube.len() {
                let lemma = &self.lemmas[entry.id as usize];
                let shared = lemma.cube.iter().filter(|lit| self.marked[lit.index()]);
                if lemma.level <= Some(level) && shared.count() == cube.len() {
                    subsumed.push(entry.id as usize);
                }
            }
        }
        self.mark(cube, false);
        subsumed
    }

    fn insert(&mut self, cube: &[Lit]) -> usize {
        let entry = Entry {
            signature: signature(cube),
            id: self.lemmas.len() as u32,
            length: cube.len() as u32,
        };
        let rarest = cube
            .iter()
            .min_by_key(|lit| self.occurrences[lit.index()].len());
        if let Some(key) = rarest {
            self.keyed[key.index()].push(entry);
        }
        for lit in cube {
            self.occurrences[lit.index()].push(entry);
        }
        self.lemmas.push(Lemma {
            cube: cube.into(),
            level: None,
            blocker: None,
        });
        entry.id as usize
    }

    fn raise(&mut self, id: usize, level: Level) {
        let old = self.leave_level(id).unwrap_or(Level::INITIAL);
        self.lemmas[id].level = Some(level);
        let newly_covered = self.frames.iter_mut().take(level.next().index());
        for frame in newly_covered.skip(old.next().index()) {
            frame
                .arrivals
                .extend(frame.has_blockers.then_some(id as u32));
        }
        if let Some(frame) = self.frames.get_mut(level.index()) {
            frame.members.extend((old != level).then_some(id as u32));
            frame.count += 1;
        }
    }

    fn leave_level(&mut self, id: usize) -> Option<Level> {
        self.lemmas[id].blocker = None;
        let level = self.lemmas[id].level.take()?;
        if let Some(frame) = self.frames.get_mut(level.index()) {
            frame.count -= 1;
        }
        Some(level)
    }

    fn remove(&mut self, id: usize) {
        self.leave_level(id);
        for lit in std::mem::take(&mut self.lemmas[id].cube) {
            for index in [&mut self.occurrences, &mut self.keyed] {
                let list = &mut index[lit.index()];
                if let Some(at) = list.iter().rposition(|entry| entry.id as usize == id) {
                    self.work += (list.len() - at) as u64 / 4;
                    list.swap_remove(at);
                }
            }
        }
    }

    /// Checks what the test for a fixpoint relies on: each frame lists and counts just its lemmas.
    pub fn audit(&self) {
        let mut listed = vec![false; self.lemmas.len()];
        for (level, frame) in (0..).map(Level).zip(&self.frames) {
            let members = frame.members.iter().map(|&id| id as usize);
            let present = members.filter(|&id| self.lemmas[id].level == Some(level));
            let count = present.inspect(|&id| listed[id] = true).count();
            assert_eq!(count, frame.count, "a frame miscounts its lemmas");
        }
        for (lemma, is_listed) in self.lemmas.iter().zip(listed) {
            let is_finite = lemma.level.is_some_and(|level| level != Level::INFINITE);
            assert_eq!(is_listed, is_finite, "a lemma is missing from its frame");
        }
    }

    /// Remembers why the lemma, at this finite level, could not move up.
    pub fn set_blocker(&mut self, id: usize, level: Level, changed: Box<[Lit]>) {
        let frame = &mut self.frames[level.index()];
        frame.has_blockers = true;
        self.lemmas[id].blocker = Some(Blocker {
            changed,
            arrivals_checked: frame.arrivals.len(),
        });
    }

    /// Whether the lemma's blocker is still in its frame. `is_reset` tells the literals that the
    /// blocker has unless it lists their negation.
    pub fn is_still_blocked(
        &mut self,
        id: usize,
        level: Level,
        is_reset: impl Fn(Lit) -> bool,
    ) -> bool {
        let Some(mut blocker) = self.lemmas[id].blocker.take() else {
            return false;
        };
        let arrivals = self.frames[level.index()].arrivals.len();
        let unchecked = std::mem::replace(&mut blocker.arrivals_checked, arrivals)..arrivals;
        self.mark(&blocker.changed, true);
        let has =
            |&lit: &Lit| self.marked[lit.index()] || is_reset(lit) && !self.marked[(!lit).index()];
        let excluded = self.frames[level.index()].arrivals[unchecked]
            .iter()
            .any(|&other| {
                self.work += 5;
                let other = &self.lemmas[other as usize];
                other.level.is_some() && other.cube.iter().all(has)
            });
        self.mark(&blocker.changed, false);
        self.lemmas[id].blocker = (!excluded).then_some(blocker);
        !excluded
    }
}
