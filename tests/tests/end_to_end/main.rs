//! Drives `vouch` and `vouch-certify` as their users do.

#![cfg(unix)]

mod batch;
mod cbmc_contracts;
mod certification;
mod claims;
mod contracts;
mod controls;
mod deadlock;
mod documentation;
mod equivalence;
mod explore;
mod folders;
mod induction;
mod interruption;
mod jobs;
mod limits;
mod memories;
mod models;
mod neighbours;
mod outputs;
mod portfolio;
mod programs;
mod properties;
mod protocols;
mod released;
mod rtl;
mod saved_files;
mod scale;
mod seeing;
mod shortening;
mod solve;
mod stored;
mod usage;
mod verdicts;
mod warnings;
