//! Certifying evidence about a program.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Outcome, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_programs::{Program, blade};
use vouch_source::{Error, Place, Source};

const UPGRADE: &str = "evidence from a release without contracts needs --ignore-contracts";

/// What is claimed of a C program. It comes from the user alone, never from the evidence.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ProgramArguments {
    /// What a C program must satisfy, as an SV-COMP property file [default: assert and memory safety]
    #[arg(long, value_name = "FILE.prp")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<PathBuf>,
    /// The widths of a C program's types [default: LP64]
    #[arg(long, value_name = "ILP32|LP64", value_parser = ["ILP32", "LP64"], ignore_case = true, hide_possible_values = true)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_model: Option<String>,
    /// Read a C program's ACSL annotations as comments
    #[arg(long)]
    #[serde(skip)]
    pub ignore_contracts: bool,
}

impl ProgramArguments {
    /// `None` if the model is not a program. The evidence is loaded once the program is read.
    pub fn certify(
        &self,
        path: &Path,
        model: &Source,
        load_evidence: impl FnOnce() -> Result<Source, Error>,
        options: &Options,
    ) -> Result<Option<Outcome>, Error> {
        let Some((program, has_contracts)) = self.read(path, model)? else {
            return Ok(None);
        };
        let program = program.for_verification();
        let counts = has_contracts && !self.ignore_contracts;
        let evidence = load_evidence()?.parse(|bytes| Evidence::parse(bytes, &program));
        let evidence = evidence.map_err(|mut error| {
            if counts {
                error.cause += &format!("; {UPGRADE}");
            }
            error
        })?;
        let mut outcome = vouch_certifier::program::certify(&program, &evidence, options);
        if let (true, Verdict::Invalid, Some(reason)) =
            (counts, outcome.verdict, &mut outcome.reason)
        {
            *reason += &format!("; {UPGRADE}");
        } else if has_contracts && self.ignore_contracts {
            (outcome.warnings).push("the file's contracts are not part of the claim".to_owned());
        }
        Ok(Some(outcome))
    }

    /// With whether it has contracts, even if they are ignored.
    fn read(&self, path: &Path, model: &Source) -> Result<Option<(Program, bool)>, Error> {
        if c::is_c(path) {
            let specification = match &self.spec {
                Some(file) => Source::load(file)?.parse(Specification::parse)?,
                None if self.ignore_contracts => Specification::WithoutContracts,
                None => Specification::Default,
            };
            let data_model = match &self.data_model {
                Some(name) if name.eq_ignore_ascii_case("ILP32") => DataModel::Ilp32,
                _ => DataModel::Lp64,
            };
            let unit = c::read(path, model, &specification, data_model)?;
            let has_contracts = unit.contracts.is_some() || unit.ignores_contracts;
            return Ok(Some((unit.program, has_contracts)));
        }
        if self.spec.is_some() || self.data_model.is_some() {
            let cause = "--spec and --data-model are for C programs, whose names end in .c or .i";
            return Err(Error::new(Place::Whole, cause).in_file(&model.name));
        }
        if self.ignore_contracts {
            let cause = "--ignore-contracts is for C programs";
            return Err(Error::new(Place::Whole, cause).in_file(&model.name));
        }
        blade::recognises(&model.bytes)
            .then(|| {
                Ok((
                    model.parse(|bytes| blade::parse(bytes, &model.name))?,
                    false,
                ))
            })
            .transpose()
    }
}
