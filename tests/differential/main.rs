//! Vouch against explicit-state search on random models, with every answer certified.
//!
//! `VOUCH_TEST_CASES` and `VOUCH_TEST_SEED` choose how many models, and which.

mod campaign;
mod circuits;
mod mutants;
mod programs;
