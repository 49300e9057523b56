//! All that a report needs, whenever it is due.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use vouch_c::Branch;
use vouch_program_engines::concolic::{Ending, Fault, Outcome, Statistics, Test};
use vouch_runtime::Reason;

#[derive(Default)]
pub struct Findings<'a> {
    /// They are shown counting from 1.
    pub tests: Vec<Test<'a>>,
    pub faults: Vec<Finding>,
    pub proofs: Vec<Proof>,
    /// `None` if the search has not ended by itself.
    pub ending: Option<Ending>,
    pub statistics: Statistics,
    pub warnings: Vec<String>,
    /// Why the certifier rejected a counterexample.
    pub rejection: Option<Reason>,
}

pub struct Finding {
    pub fault: Fault,
    pub test: usize,
    pub time: Duration,
    pub finder: Finder,
    /// Or why there is none.
    pub counterexample: Result<Vec<u8>, String>,
    pub is_certified: bool,
}

/// Where a test's inputs came from.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finder {
    Search,
    /// A failed attempt to prove a branch dead.
    Checker,
}

/// What the certifier has accepted.
pub struct Proof {
    pub branches: Vec<Branch>,
    pub evidence: Vec<u8>,
}

/// The search adds to them, and any thread may report them.
#[derive(Default)]
pub struct SharedFindings<'a>(Mutex<Findings<'a>>);

impl<'a> SharedFindings<'a> {
    pub fn lock(&self) -> MutexGuard<'_, Findings<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn warn(&self, warning: String) {
        self.lock().warnings.push(warning);
    }
}

impl<'a> Findings<'a> {
    /// Keeps a test. Gives the index of its fault, if it is now the test that shows that fault.
    pub fn add(&mut self, test: Test<'a>, finder: Finder, time: Duration) -> Option<usize> {
        let (outcome, is_steady) = (test.outcome, test.uninitialised.is_none());
        self.tests.push(test);
        let Outcome::Fault(fault) = outcome else {
            return None;
        };
        if let Some(index) = (self.faults.iter()).position(|known| known.fault.key() == fault.key())
        {
            // Only a test that reads something uninitialised is replaced, by one that does not.
            if !is_steady || self.tests[self.faults[index].test].uninitialised.is_none() {
                return None;
            }
            self.faults.remove(index);
        }
        self.faults.push(Finding {
            fault,
            test: self.tests.len() - 1,
            time,
            finder,
            counterexample: Err("the run ended before it was made".to_owned()),
            is_certified: false,
        });
        Some(self.faults.len() - 1)
    }
}

/// The claim that no run takes these branches, as a property file.
pub fn property(branches: &[Branch]) -> String {
    branches.iter().map(Branch::as_property).collect()
}
