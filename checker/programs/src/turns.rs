//! Sharing threads among engines by work done, so that a search with one job is reproducible.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Work between changes of turn: some milliseconds.
const SLICE: u64 = 5_000_000;

/// Of the engines that have not ended, `jobs` run: those that had done least when turns changed.
pub struct Turns {
    table: Mutex<Table>,
    changed: Condvar,
}

struct Table {
    idle_jobs: usize,
    /// For each engine that wants a turn, its work so far.
    waiting: Vec<Option<u64>>,
}

impl Table {
    fn is_due(&self, engine: usize) -> bool {
        let queue = self.waiting.iter().zip(0..);
        let first = queue.filter_map(|(work, at)| Some(((*work)?, at))).min();
        self.idle_jobs > 0 && first.is_some_and(|(_, at)| at == engine)
    }
}

impl Turns {
    /// An engine starts once the others have done its `delay` of work.
    pub fn new(delays: impl Iterator<Item = u64>, jobs: usize) -> Turns {
        let table = Table {
            idle_jobs: jobs.max(1),
            waiting: delays.map(Some).collect(),
        };
        Turns {
            table: Mutex::new(table),
            changed: Condvar::new(),
        }
    }

    /// Waits for this engine's first turn.
    pub fn join(&self, engine: usize) -> Turn<'_> {
        let table = self.lock();
        let work = table.waiting[engine].unwrap_or_default();
        self.wait(table, engine);
        Turn {
            turns: self,
            engine,
            work,
            slice_start: work,
        }
    }

    /// Passes over an engine that will never join.
    pub fn excuse(&self, engine: usize) {
        self.lock().waiting[engine] = None;
        self.changed.notify_all();
    }

    fn wait(&self, table: MutexGuard<Table>, engine: usize) {
        let table = self
            .changed
            .wait_while(table, |table| !table.is_due(engine));
        let mut table = table.unwrap_or_else(PoisonError::into_inner);
        table.idle_jobs -= 1;
        table.waiting[engine] = None;
        self.changed.notify_all();
    }

    /// The table is consistent whenever an engine can panic.
    fn lock(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The right to run, which passes on for good when it is dropped.
pub struct Turn<'a> {
    turns: &'a Turns,
    engine: usize,
    work: u64,
    slice_start: u64,
}

impl Turn<'_> {
    /// Accounts for work, and lets other engines run if they are due.
    pub fn spend(&mut self, work: u64) {
        self.work = self.work.saturating_add(work);
        if self.work - self.slice_start >= SLICE {
            self.slice_start = self.work;
            let mut table = self.turns.lock();
            table.idle_jobs += 1;
            table.waiting[self.engine] = Some(self.work);
            self.turns.changed.notify_all();
            self.turns.wait(table, self.engine);
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.lock().idle_jobs += 1;
        self.turns.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_job_goes_to_the_engine_that_has_done_least() {
        let turns = &Turns::new([0, SLICE * 3 / 2].into_iter(), 1);
        let order = &Mutex::new(Vec::new());
        std::thread::scope(|scope| {
            for (engine, work) in [(0, SLICE), (1, 2 * SLICE)] {
                scope.spawn(move || {
                    let mut turn = turns.join(engine);
                    for _ in 0..5 {
                        order.lock().unwrap().push(engine);
                        turn.spend(work);
                    }
                });
            }
        });
        assert_eq!(*order.lock().unwrap(), [0, 0, 1, 0, 0, 1, 0, 1, 1, 1]);
    }
}
