//! A solver, and the threads that it works on.

use std::fmt::Debug;
use std::{io, panic, thread};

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
    fn term_solver(&self) -> Box<dyn TermSolver>;

    /// Does the work, and cuts this thread's queries short from when `is_over` says so.
    fn watch(&self, is_over: &(dyn Fn() -> bool + Sync), work: Box<dyn FnOnce() + '_>);
}

impl dyn Backend {
    /// [`Backend::watch`] for work with a result. Once `is_over` holds, no answer of the solver on
    /// this thread may be believed, since an interrupt can make it skip an assertion.
    pub fn interruptibly<T>(
        &self,
        is_over: &(dyn Fn() -> bool + Sync),
        work: impl FnOnce() -> T,
    ) -> T {
        let mut result = None;
        self.watch(is_over, Box::new(|| result = Some(work())));
        result.expect("the backend does the work")
    }

    /// The same on a new thread, which has a deep stack and shares no state with earlier queries.
    pub fn in_new_context<T: Send>(
        &self,
        is_over: &(dyn Fn() -> bool + Sync),
        work: impl FnOnce() -> T + Send,
    ) -> io::Result<T> {
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = builder.spawn_scoped(scope, || self.interruptibly(is_over, work))?;
            Ok((worker.join()).unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    }
}
