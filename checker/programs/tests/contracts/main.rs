//! Contracts: what the lowered checks and deduction each make of them.

#![cfg(feature = "z3")]

mod differential;
mod meaning;

use vouch_acsl::Contracts;
use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Answer, Engine, Monitor, Settings, check_briefly, deductive};
use vouch_programs::Program;

struct Annotated {
    program: Program,
    contracts: Contracts,
}

impl Annotated {
    fn read(text: &str, model: DataModel) -> Result<Annotated, vouch_source::Error> {
        let unit = c::read_plain(text.as_bytes(), &Specification::Default, model)?;
        Ok(Annotated {
            program: unit.program.for_verification(),
            contracts: unit.contracts.expect("it has annotations"),
        })
    }

    fn new(text: &str) -> Annotated {
        Annotated::read(text, DataModel::Lp64).unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    fn deduce(&self) -> Result<(), String> {
        deductive::prove(&self.contracts, &Settings::default(), &Monitor::default())
    }

    fn search(&self, work: u64) -> Answer {
        let settings = Settings {
            engine: Engine::Bounded,
            ..Settings::default()
        };
        check_briefly(&self.program, &settings, &Monitor::default(), work)
    }

    /// Whether bounded search finds a counterexample, which the certifier must then accept.
    fn fails(&self, work: u64) -> bool {
        let Answer::Decided(evidence @ Evidence::Counterexample(_)) = self.search(work) else {
            return false;
        };
        let outcome =
            vouch_certifier::program::certify(&self.program, &evidence, &Options::default());
        assert_eq!(outcome.verdict, Verdict::Valid, "{:?}", outcome.reason);
        true
    }
}

/// The text with the first or the second of each pair of alternatives, as in `[[<|||<=]]`.
fn twin(text: &str, which: usize) -> String {
    let mut parts = text.split("[[");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let (choices, rest) = part.split_once("]]").unwrap();
        text + choices.split("|||").nth(which).unwrap() + rest
    })
}
