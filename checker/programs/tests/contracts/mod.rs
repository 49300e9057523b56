//! Contracts: what the lowered checks and deduction each make of them.

mod differential;
mod meaning;

use vouch_acsl::Contracts;
use vouch_c::{self as c, DataModel, Specification};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Engine, Record, deductive};
use vouch_programs::Program;
use vouch_runtime::{Monitor, Reason};

use crate::harness::{search, settings};

struct Annotated {
    program: Program,
    contracts: Contracts,
}

impl Annotated {
    fn read(text: &str, model: DataModel) -> Result<Annotated, vouch_source::Error> {
        let unit = c::read_plain(
            text.as_bytes(),
            &crate::harness::few_checks(&Specification::Default, model),
        )?;
        Ok(Annotated {
            program: unit.program.for_verification(),
            contracts: unit.contracts.expect("it has annotations"),
        })
    }

    fn new(text: &str) -> Annotated {
        Annotated::read(text, DataModel::Lp64).unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    fn deduce(&self) -> Result<(), Reason> {
        self.deduce_under(&Monitor::default())
    }

    fn deduce_under(&self, monitor: &Monitor) -> Result<(), Reason> {
        let settings = settings(Engine::Deductive);
        deductive::prove(&self.contracts, &settings, monitor, &Record::default())
    }

    fn search(&self, work: u64) -> Result<Evidence, Reason> {
        search(&self.program, settings(Engine::Bounded), work)
    }

    /// Whether bounded search finds a counterexample.
    fn fails(&self, work: u64) -> bool {
        matches!(self.search(work), Ok(Evidence::Counterexample(_)))
    }
}
