//! The record of the solver's queries.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

/// Takes each counted query as SMT-LIB: a scope with its declarations, its assertions and one
/// `(check-sat)`. Clones share the writer.
#[derive(Clone)]
pub struct QueryLog(Arc<Mutex<Sink>>);

struct Sink {
    writer: Box<dyn io::Write + Send>,
    /// The first error, after which nothing more is written.
    status: io::Result<()>,
}

impl QueryLog {
    pub fn new(mut writer: impl io::Write + Send + 'static) -> QueryLog {
        let status = writer.write_all(b"(set-logic ALL)\n");
        let writer = Box::new(writer);
        QueryLog(Arc::new(Mutex::new(Sink { writer, status })))
    }

    /// Flushes the writer and lets go of it, and reports the first error in writing.
    pub fn finish(&self) -> io::Result<()> {
        let mut sink = self.lock();
        let mut writer = std::mem::replace(&mut sink.writer, Box::new(io::sink()));
        std::mem::replace(&mut sink.status, Ok(())).and_then(|()| writer.flush())
    }

    /// Adds a query, given its declarations and assertions.
    pub(crate) fn record(&self, commands: &str) {
        let mut sink = self.lock();
        if sink.status.is_ok() {
            sink.status = write!(sink.writer, "(push 1)\n{commands}(check-sat)\n(pop 1)\n");
        }
    }

    fn lock(&self) -> MutexGuard<'_, Sink> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for QueryLog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("QueryLog")
    }
}
