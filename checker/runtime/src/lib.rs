//! What all engines share.
//!
//! The caller of a search holds a [`Monitor`], to watch and stop it. Each engine holds a [`Pace`],
//! and tells it how much work it has done. A [`Race`] uses those reports to share threads among
//! several engines. A search without a verdict ends with a [`Reason`].
//!
//! Work is counted, not timed, so that a search on one thread is reproducible. A unit is roughly
//! one to three nanoseconds.

mod cadical;
pub mod certifier;
mod monitor;
mod pace;
mod race;
mod reason;
mod turns;
mod verdict;

pub use cadical::Cadical;
pub use monitor::{Monitor, Progress};
pub use pace::{Pace, Stopped};
pub use race::Race;
pub use reason::{Reason, catch_panic};
pub use turns::Share;
pub use verdict::{Status, Verdict};
