//! What both programs need of the operating system: atomic files, limits and child processes.

mod atomic;
mod child;
mod limits;
mod scratch;

pub use atomic::write_atomically;
pub use child::Finished;
pub use limits::{Limit, Limits, parse_seconds, resident_bytes_of};
pub use scratch::Scratch;
