//! The backend, over the crate `z3`.

mod clauses;
mod encode;
mod parameters;
mod parse;
mod terms;
mod text;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use vouch_runtime::Monitor;
use vouch_smt::Backend;
use vouch_smt::clauses::ClauseSolver;
use vouch_smt::terms::TermSolver;

const STOP_SIGNAL_PERIOD: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub struct Z3;

impl Backend for Z3 {
    fn clause_solver(&self) -> Box<dyn ClauseSolver> {
        Box::new(clauses::Clauses::new())
    }

    fn term_solver(&self, seed: u64) -> Box<dyn TermSolver> {
        Box::new(terms::Queries::new(seed))
    }

    fn watch(&self, monitor: &Monitor, work: Box<dyn FnOnce() + '_>) {
        let context = z3::Context::thread_local();
        let handle = &context.handle();
        std::thread::scope(|scope| {
            let (_running, ended) = channel::<()>();
            // An interrupt ends one query at most, so it is repeated.
            scope.spawn(move || {
                while ended.recv_timeout(STOP_SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    if monitor.is_stopped() {
                        handle.interrupt();
                    }
                }
            });
            work();
        });
    }
}
