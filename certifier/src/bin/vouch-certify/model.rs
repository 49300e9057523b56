//! A model of any kind, and what comes of certifying evidence about it.

use vouch_certifier::{Claim, Options, Outcome, Verdict};
use vouch_circuits::Circuit;
use vouch_claims::Scope;
use vouch_programs::blade;
use vouch_source::{Error, Place, Source};

use crate::circuit::Hardware;
use crate::pair::Pair;
use crate::program::Software;
use crate::report::File;

pub struct Model {
    kind: Kind,
    /// The other files that say what is claimed: a property file, and included headers.
    pub also_read: Vec<File>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Kind {
    Hardware(Hardware),
    Software(Software),
}

pub struct Judgement {
    pub outcome: Outcome,
    /// What was checked, if the evidence or the pair narrows the claim.
    pub claimed: Option<Scope>,
    /// The same in words, such as `up to step 20`.
    pub qualifications: Vec<String>,
    /// How the evidence claims less than was asked, its bound aside.
    shortfalls: Vec<String>,
}

impl Model {
    pub fn read(pair: &Pair, source: Source) -> Result<Model, Error> {
        let refuse = |cause| Err(Error::new(Place::Whole, cause).in_file(&source.name));
        let (is_c, mut also_read) = (vouch_c::is_c(&pair.model), Vec::new());
        if !is_c && (pair.spec.is_some() || pair.data_model.is_some()) {
            return refuse(
                "--spec and --data-model are for C programs, whose names end in .c or .i",
            );
        } else if !is_c && pair.ignore_contracts {
            return refuse("--ignore-contracts is for C programs");
        }
        let kind = match is_c || blade::recognises(&source.bytes) {
            true => Kind::Software(Software::read(pair, &source, &mut also_read)?),
            false => Kind::Hardware(Hardware::read(&source)?),
        };
        Ok(Model { kind, also_read })
    }

    /// A circuit with the model's properties. A program has none.
    pub fn outline(&self) -> Option<&Circuit> {
        match &self.kind {
            Kind::Hardware(model) => Some(model.outline()),
            Kind::Software(_) => None,
        }
    }

    pub fn certify(
        &self,
        pair: &Pair,
        source: Source,
        options: Options,
    ) -> Result<Judgement, Error> {
        match &self.kind {
            Kind::Hardware(model) => model.certify(pair, source, options),
            Kind::Software(model) => model.certify(pair, source, options),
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

    /// Rejects a proof whose claim is not enough for the pair, before any work is spent on it.
    pub fn falls_short(&mut self, pair: &Pair) -> bool {
        let stated = self.claimed.as_ref().and_then(|scope| scope.bound);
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
        self.outcome.claim = Some(stated.map_or(Claim::Safe, |_| Claim::Bounded));
        (self.outcome.verdict, self.outcome.reason) = (Verdict::Invalid, Some(reason));
        true
    }
}
