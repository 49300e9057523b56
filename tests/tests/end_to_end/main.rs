//! Drives `vouch` and `vouch-certify` as their users do.

#![cfg(unix)]

mod certification;
mod competition;
mod documentation;
mod harness;
mod limits;
mod outputs;
mod portfolio;
#[cfg(feature = "z3")]
mod programs;
mod properties;
mod protocols;
mod rtl;
mod seeing;
mod usage;
mod verdicts;
