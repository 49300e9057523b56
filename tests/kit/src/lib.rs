//! What the tests of Vouch share: a sandbox to run the programs in, seeds, and the project's files.

mod paths;
mod random;
mod run;
mod sandbox;

pub use paths::{program, programs, project, scratch, table};
pub use random::{cases, rngs, seed, seeds, setting};
pub use run::Run;
pub use sandbox::{Sandbox, run};
