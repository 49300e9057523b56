//! A solver, and the threads that it works on.

use std::fmt::Debug;
use std::thread;

use vouch_runtime::{Monitor, Reason, catch_panic};

use crate::clauses::ClauseSolver;
use crate::terms::TermSolver;
use crate::text::TextSolver;

/// For a thread that asks a solver, which recurses over deep terms. Only the pages that are touched
/// cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// The solver that an engine is given.
pub type Smt = &'static dyn Backend;

/// An SMT solver.
pub trait Backend: TextSolver + Debug + Sync {
    /// An empty set of clauses, for use on this thread.
    fn clause_solver(&self) -> Box<dyn ClauseSolver>;

    /// A solver for terms, for use on this thread.
    fn term_solver(&self, seed: u64) -> Box<dyn TermSolver>;

    /// Does the work, and cuts this thread's queries short once the monitor is stopped.
    fn watch(&self, monitor: &Monitor, work: Box<dyn FnOnce() + '_>);
}

impl dyn Backend {
    /// [`Backend::watch`] for work with a result. Once the monitor is stopped, no answer of the
    /// solver on this thread may be believed, since an interrupt can make it skip an assertion.
    pub fn interruptibly<T>(&self, monitor: &Monitor, work: impl FnOnce() -> T) -> T {
        let mut result = None;
        self.watch(monitor, Box::new(|| result = Some(work())));
        result.expect("the backend does the work")
    }

    /// The same on a new thread, which has a deep stack and shares no state with earlier queries.
    pub fn in_new_context<T: Send>(
        &self,
        monitor: &Monitor,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, Reason> {
        thread::scope(|scope| {
            let worker = (thread::Builder::new().stack_size(STACK_BYTES))
                .spawn_scoped(scope, || catch_panic(|| self.interruptibly(monitor, work)))
                .map_err(|error| Reason::GaveUp(format!("cannot start a thread: {error}")))?;
            worker.join().expect("a panic is caught")
        })
    }
}
