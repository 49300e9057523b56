//! `vouch batch`: check and certify many models, each in a process of its own.
//!
//! `inputs` lists the jobs. An executor, `local` or `slurm`, has a `Runner` turn each into a
//! `Record`. The `Tally` keeps the records in the output `Folder`, and `report` presents them.

#![allow(missing_docs)]

mod answer;
mod backstop;
mod batch;
mod cache;
mod coordinate;
mod folder;
mod inputs;
mod job;
mod layout;
mod local;
mod manifest;
mod options;
mod record;
mod report;
mod runner;
mod slurm;
mod tally;

pub use cache::read as read_cache_entry;
pub use coordinate::run;
pub use layout::CACHE;
pub use options::{Executor, Expectation, Observer, Options};
pub use slurm::run_task;
