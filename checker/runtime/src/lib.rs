//! What all engines share.

mod reason;

pub use reason::Reason;
