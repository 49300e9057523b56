//! A model of any kind, and what comes of certifying evidence about it.

use vouch_certifier::{Claim, Options, Outcome, Verdict};
use vouch_circuits::Circuit;
use vouch_claims::Scope;
use vouch_programs::blade;
use vouch_source::{Error, Place, Source};

use crate::build::Build;
use crate::circuit::Hardware;
use crate::pair::Pair;
use crate::program::Software;
use crate::report::File;

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Model {
    Hardware(Hardware),
    Software(Software),
}

pub struct Judgement {
    pub outcome: Outcome,
    /// What was checked, if the evidence or the pair narrows the claim.
    pub claimed: Option<Scope>,
    /// The same in words, such as `up to step 20`.
    pub qualifications: Vec<String>,
    /// The default checks of C that a proof is not about.
    pub unclaimed: Vec<String>,
    /// How the evidence claims less than was asked, its bound aside.
    shortfalls: Vec<String>,
}

impl Model {
    pub fn read(pair: &Pair, source: Source) -> Result<Model, Error> {
        let refuse = |cause| Err(Error::new(Place::Whole, cause).in_file(&source.name));
        let is_c = pair.is_c();
        if !is_c && (pair.spec.is_some() || pair.data_model.is_some()) {
            return refuse(
                "--spec and --data-model are for C programs, whose names end in .c or .i",
            );
        } else if !is_c && pair.ignore_contracts {
            return refuse("--ignore-contracts is for C programs");
        } else if !is_c && pair.build != Build::default() {
            return refuse(
                "several files, and flags such as -I, -D and --skip, are for C programs",
            );
        } else if pair.spec.is_some() && !pair.build.skip.is_empty() {
            return refuse(
                "a property file says what is checked, so --skip cannot be used with --spec",
            );
        }
        match is_c || blade::recognises(&source.bytes) {
            true => Software::read(pair, source).map(Model::Software),
            false => Hardware::read(&source).map(Model::Hardware),
        }
    }

    /// A circuit with the model's properties. A program has none.
    pub fn outline(&self) -> Option<&Circuit> {
        match self {
            Model::Hardware(model) => Some(model.outline()),
            Model::Software(_) => None,
        }
    }

    /// `tell` gets the other files that say what is claimed: a property file, sources and headers.
    pub fn certify(
        &mut self,
        pair: &Pair,
        source: Source,
        options: Options,
        tell: &dyn Fn(Vec<File>),
    ) -> Result<Judgement, Error> {
        match self {
            Model::Hardware(model) => {
                tell(Vec::new());
                model.certify(pair, source, options)
            }
            Model::Software(model) => model.certify(pair, source, options, tell),
        }
    }
}

impl Default for Judgement {
    fn default() -> Judgement {
        Outcome::unchecked("not started").into()
    }
}

impl From<Outcome> for Judgement {
    fn from(outcome: Outcome) -> Judgement {
        Judgement {
            outcome,
            claimed: None,
            qualifications: Vec::new(),
            unclaimed: Vec::new(),
            shortfalls: Vec::new(),
        }
    }
}

impl Judgement {
    /// Notes that the evidence claims less than was asked, and the flag that would allow it.
    pub fn lacks(&mut self, how: String, flag: &str, value: &str) {
        (self.shortfalls).push(format!(
            "the evidence {how}; to accept that, give {flag} {value}"
        ));
    }

    /// Adds what another says of the claim.
    pub fn include(&mut self, other: Judgement) {
        self.qualifications.extend(other.qualifications);
        self.unclaimed.extend(other.unclaimed);
        self.shortfalls.extend(other.shortfalls);
    }

    /// Rejects evidence with the `stated` bound if its claim is not enough for the pair.
    pub fn falls_short(&mut self, pair: &Pair, stated: Option<u32>) -> bool {
        let reason = match (stated, pair.bound, pair.expect) {
            (Some(stated), _, Some(Claim::Safe)) => {
                format!("the evidence has the bound {stated}, but safe was expected")
            }
            (Some(stated), Some(asked), _) if stated < asked => {
                format!("the evidence has the bound {stated}, but {asked} was expected")
            }
            (.., Some(_)) if !self.shortfalls.is_empty() => self.shortfalls.remove(0),
            _ => return false,
        };
        (self.outcome.verdict, self.outcome.reason) = (Verdict::Invalid, Some(reason));
        true
    }
}
