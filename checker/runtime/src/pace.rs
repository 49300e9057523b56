//! How an engine reports its work, and learns that it must stop.

use std::cell::Cell;

use crate::monitor::Monitor;
use crate::reason::Reason;
use crate::turns::Turn;

/// Work between reports, and so between changes of turn: enough to repay a cold cache.
pub(crate) const SLICE: u64 = 3_000_000;

/// The engine must end: the caller asked for that, or another engine has the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl From<Stopped> for Reason {
    fn from(_: Stopped) -> Reason {
        Reason::Stopped
    }
}

/// One engine's meter of work. It reports to the monitor after each slice, and when it is dropped.
pub struct Pace<'a> {
    /// That of the search which the engine is part of.
    pub monitor: &'a Monitor,
    after_slice: &'a dyn Fn(u64) -> Result<(), Stopped>,
    pub(crate) turn: Option<Turn>,
    spent: Cell<u64>,
    slice: Cell<u64>,
    slice_start: Cell<u64>,
    /// Not yet added to the monitor, which all threads share.
    queries: Cell<u64>,
    is_dispensable: Cell<bool>,
}

impl<'a> Pace<'a> {
    /// For an engine that has this thread to itself.
    pub fn new(monitor: &'a Monitor) -> Pace<'a> {
        Pace::with_hook(monitor, &|_| Ok(()))
    }

    /// Also tells `after_slice` of each slice of work. That may block, or stop the monitor.
    pub fn with_hook(
        monitor: &'a Monitor,
        after_slice: &'a dyn Fn(u64) -> Result<(), Stopped>,
    ) -> Pace<'a> {
        Pace {
            monitor,
            after_slice,
            turn: None,
            spent: Cell::new(0),
            slice: Cell::new(SLICE),
            slice_start: Cell::new(0),
            queries: Cell::new(0),
            is_dispensable: Cell::new(false),
        }
    }

    /// All the work that this engine has done.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Keeps the turn from now on, for an engine that has its answer and only polishes it.
    pub fn keep_turn(&self) {
        self.slice.set(u64::MAX);
    }

    /// For an engine that runs searches of its own: their work counts against its turn.
    pub fn delegate(&self) -> Monitor {
        self.monitor.within_turn(self.turn.clone())
    }

    /// Lets the other engines run as if this one had done so much work.
    pub fn stand_back(&self, work: u64) -> Result<(), Stopped> {
        (self.turn.as_ref()).map_or(Ok(()), |turn| turn.give_way(work))
    }

    /// Has the engine stopped when memory runs short, so that the others may go on.
    pub fn mark_dispensable(&self) {
        self.is_dispensable.set(true);
    }

    /// Counts a query for the progress report.
    pub fn count_query(&self) {
        self.queries.set(self.queries.get() + 1);
    }

    /// Accounts for work, and lets other engines run if they are due.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Stopped> {
        self.spent.set(self.spent() + work);
        if self.spent() - self.slice_start.get() >= self.slice.get() {
            (self.after_slice)(self.end_slice()).inspect_err(|_| self.monitor.stop())?;
        }
        let must_retire = self.is_dispensable.get() && self.monitor.is_short_of_memory();
        if must_retire || self.monitor.is_stopped() {
            return Err(Stopped);
        }
        Ok(())
    }

    /// Reports the slice, and returns its work.
    fn end_slice(&self) -> u64 {
        let work = self.spent() - self.slice_start.replace(self.spent());
        self.monitor.add_queries(self.queries.take());
        self.monitor.add_work(work);
        work
    }
}

impl Drop for Pace<'_> {
    fn drop(&mut self) {
        self.end_slice();
    }
}
