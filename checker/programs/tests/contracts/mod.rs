//! Contracts: what the lowered checks and deduction each make of them.

mod differential;
mod evidence;
mod meaning;
mod modular;

use vouch_acsl::Contracts;
use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Outcome, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::deductive::{self, Obstacle};
use vouch_program_engines::{Engine, Record};
use vouch_programs::Program;
use vouch_runtime::{Monitor, Reason};
use vouch_source::text::Lines;

use crate::harness::{search, settings};

struct Annotated {
    program: Program,
    contracts: Contracts,
}

impl Annotated {
    fn read(text: &str, model: DataModel) -> Result<Annotated, vouch_source::Error> {
        Annotated::read_with(
            text,
            &crate::harness::few_checks(&Specification::Default, model),
        )
    }

    fn read_with(text: &str, options: &c::Options) -> Result<Annotated, vouch_source::Error> {
        let unit = c::read_plain(text.as_bytes(), options)?;
        Ok(Annotated {
            program: unit.program.for_verification(),
            contracts: unit.contracts.expect("it has annotations"),
        })
    }

    fn new(text: &str) -> Annotated {
        Annotated::read(text, DataModel::Lp64).unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    /// As a user gets it.
    fn with_all_checks(text: &str) -> Annotated {
        let options = c::Options {
            data_model: Some(DataModel::Lp64),
            ..c::Options::default()
        };
        Annotated::read_with(text, &options).unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    /// The text of the proof. Panics unless the certifier accepts that.
    #[track_caller]
    fn deduce(&self) -> Result<String, Obstacle> {
        let (settings, monitor) = (settings(Engine::Deductive), Monitor::default());
        let proof = deductive::prove(&self.contracts, &settings, &monitor, &Record::default());
        let (evidence, mut text) = (Evidence::Deduction(proof.unwrap()?), Vec::new());
        (evidence.write_body(&self.program, Some(&self.contracts), &mut text)).unwrap();
        let text = String::from_utf8(text).unwrap();
        let outcome = self.certify(&text).unwrap();
        assert_eq!(outcome.verdict, Verdict::Valid, "{text}\n{outcome:?}");
        Ok(text)
    }

    fn certify(&self, text: &str) -> Result<Outcome, vouch_source::Error> {
        let (program, contracts) = (&self.program, Some(&self.contracts));
        let evidence = Evidence::parse_body(Lines::new(text.as_bytes()), program, contracts)?;
        Ok(vouch_certifier::program::certify_with(
            program,
            contracts,
            &evidence,
            &Options::default(),
        ))
    }

    fn search(&self, work: u64) -> Result<Evidence, Reason> {
        search(&self.program, settings(Engine::Bounded), work)
    }

    /// Whether bounded search finds a counterexample.
    fn fails(&self, work: u64) -> bool {
        matches!(self.search(work), Ok(Evidence::Counterexample(_)))
    }
}
