//! What both programs need of the operating system: atomic files, limits and child processes.

mod allocation;
mod atomic;
mod child;
mod limits;
mod outputs;
mod scratch;

pub use allocation::{Guarded, failed_allocation, guard_allocations};
pub use atomic::{ManyFiles, write_atomically};
pub use child::{Finished, flag};
pub use limits::{Limit, Limits, parse_seconds, resident_bytes_of};
pub use outputs::{check_outputs, is_stdout, is_stream, lock, refuse_input, refuse_streams};
pub use scratch::Scratch;
