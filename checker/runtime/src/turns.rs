//! Sharing threads among engines by work done, not by the clock.
//!
//! Each engine has a thread of its own, but only `jobs` of them may run. After each slice of work
//! the turn goes to the engine that is furthest behind its share, so with one job the whole search
//! is reproducible.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::pace::Stopped;

/// An engine's claim on the threads.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// How much work an engine of weight 1 does before this one starts.
    pub delay: f64,
    /// How much work it then does at weight 1. Many engines succeed early or not at all.
    pub burst: f64,
    /// Its later work relative to the others'.
    pub weight: f64,
}

impl Share {
    /// Starts at once, and has weight 1.
    pub const FULL: Share = Share::in_millions(0.0, 0.0, 1.0);

    /// Delay and burst are in millions of work units, which are a few milliseconds each.
    pub const fn in_millions(delay: f64, burst: f64, weight: f64) -> Share {
        Share {
            delay: delay * 1e6,
            burst: burst * 1e6,
            weight,
        }
    }

    /// When the engine is next due after this much work, in the work of an engine of weight 1.
    fn due(&self, spent: u64) -> f64 {
        let early = self.burst.min(spent as f64);
        self.delay + early + (spent as f64 - early) / self.weight
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Waiting,
    Running,
    Retired,
}

#[derive(Debug)]
struct Entrant {
    status: Status,
    share: Share,
    spent: u64,
}

/// Whose turn it is. Engines are known by the index of their share.
#[derive(Debug)]
pub(crate) struct Turns {
    entrants: Mutex<Vec<Entrant>>,
    wake: Vec<Condvar>,
}

/// One engine's place in a race.
#[derive(Clone, Debug)]
pub(crate) struct Turn(pub Arc<Turns>, pub usize);

impl Turn {
    pub fn give_way(&self, work: u64) -> Result<(), Stopped> {
        self.0.give_way(self.1, work)
    }
}

impl Turns {
    /// Lets the first `jobs` engines that are due run.
    pub fn new(shares: impl Iterator<Item = Share>, jobs: usize) -> Turns {
        let entrant = |share| Entrant {
            status: Status::Waiting,
            share,
            spent: 0,
        };
        let entrants: Vec<Entrant> = shares.map(entrant).collect();
        let turns = Turns {
            wake: entrants.iter().map(|_| Condvar::new()).collect(),
            entrants: Mutex::new(entrants),
        };
        (0..jobs.min(turns.wake.len())).for_each(|_| turns.give_turn(&mut turns.lock()));
        turns
    }

    /// Blocks until the engine may run, or the race has ended.
    pub fn wait(&self, index: usize) -> Result<(), Stopped> {
        let is_waiting = |entrants: &mut Vec<Entrant>| entrants[index].status == Status::Waiting;
        let entrants = self.wake[index].wait_while(self.lock(), is_waiting);
        match entrants.unwrap_or_else(PoisonError::into_inner)[index].status {
            Status::Retired => Err(Stopped),
            _ => Ok(()),
        }
    }

    /// Charges the running engine for a slice of work, and blocks until it is due again.
    pub fn give_way(&self, index: usize, work: u64) -> Result<(), Stopped> {
        let mut entrants = self.lock();
        entrants[index].spent += work;
        if entrants[index].status == Status::Running {
            entrants[index].status = Status::Waiting;
            self.give_turn(&mut entrants);
        }
        drop(entrants);
        self.wait(index)
    }

    /// Takes an engine out of the race.
    pub fn retire(&self, index: usize) {
        let mut entrants = self.lock();
        if std::mem::replace(&mut entrants[index].status, Status::Retired) == Status::Running {
            self.give_turn(&mut entrants);
        }
    }

    /// Takes them all out.
    pub fn end(&self) {
        for (entrant, wake) in self.lock().iter_mut().zip(&self.wake) {
            entrant.status = Status::Retired;
            wake.notify_all();
        }
    }

    /// The entrants are consistent whenever an engine can panic.
    fn lock(&self) -> MutexGuard<'_, Vec<Entrant>> {
        self.entrants.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn give_turn(&self, entrants: &mut [Entrant]) {
        let waiting = (0..entrants.len()).filter(|&at| entrants[at].status == Status::Waiting);
        let due = |at: usize| entrants[at].share.due(entrants[at].spent);
        if let Some(at) = waiting.min_by(|&a, &b| due(a).total_cmp(&due(b))) {
            entrants[at].status = Status::Running;
            self.wake[at].notify_all();
        }
    }
}
