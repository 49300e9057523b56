//! Drives `vouch-bench` as a user would, with shell scripts in place of the tools.

mod audit;
mod jobs;
mod mocks;
mod properties;
mod race;
mod report;
