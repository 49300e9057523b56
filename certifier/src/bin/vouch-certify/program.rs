//! Certifying evidence about a C program or an automaton.

use std::path::Path;
use std::time::SystemTime;

use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::Options;
use vouch_evidence::programs::Evidence;
use vouch_programs::{Program, blade};
use vouch_source::{Error, Place, Source};

use crate::model::Judgement;
use crate::pair::Pair;
use crate::report::File;

/// Reading a C file twice is enough unless its headers change meanwhile.
const MOST_READINGS: usize = 4;

pub struct Software {
    name: String,
    program: Program,
    ignores_contracts: bool,
}

impl Software {
    pub fn read(
        pair: &Pair,
        source: &Source,
        also_read: &mut Vec<File>,
    ) -> Result<Software, Error> {
        let (program, has_contracts) = if c::is_c(&pair.model) {
            let unit = read_c(pair, source, also_read)?;
            let has_contracts = unit.contracts.is_some() || unit.ignores_contracts;
            (unit.program, has_contracts)
        } else {
            (
                source.parse(|bytes| blade::parse(bytes, &source.name))?,
                false,
            )
        };
        Ok(Software {
            name: source.name.clone(),
            program: program.for_verification(),
            ignores_contracts: has_contracts && pair.ignore_contracts,
        })
    }

    pub fn certify(
        &self,
        pair: &Pair,
        source: Source,
        options: Options,
    ) -> Result<Judgement, Error> {
        if pair.property.is_some() || pair.assume.is_some() {
            return Err(Error::new(Place::Whole, "--property is for circuits").in_file(&self.name));
        }
        let evidence = source.parse(|bytes| Evidence::parse(bytes, &self.program))?;
        let mut outcome = vouch_certifier::program::certify(&self.program, &evidence, &options);
        let warning = || "the file's contracts are not part of the claim".to_owned();
        outcome
            .warnings
            .extend(self.ignores_contracts.then(warning));
        Ok(outcome.into())
    }
}

fn read_c(pair: &Pair, source: &Source, also_read: &mut Vec<File>) -> Result<c::Unit, Error> {
    let refuse = |cause| Err(Error::new(Place::Whole, cause).in_file(&source.name));
    let specification = match &pair.spec {
        Some(path) => {
            let spec = Source::load(path)?;
            also_read.push(File::new(path, Some(spec.sha256.clone())));
            spec.parse(Specification::parse)?
        }
        None if pair.ignore_contracts => Specification::WithoutContracts,
        None => Specification::Default,
    };
    let data_model = match pair.data_model.as_deref().map(str::to_uppercase).as_deref() {
        Some("ILP32") => DataModel::Ilp32,
        Some("LP64") | None => DataModel::Lp64,
        Some(_) => return refuse("its data_model is neither ILP32 nor LP64"),
    };
    // The preprocessor opens the headers itself, so their hashes are those of what it read only if
    // they were the same before and after. Which ones it reads is known only from a first reading.
    let mut before = Vec::new();
    for _ in 0..MOST_READINGS {
        let unit = c::read(&pair.model, source, &specification, data_model)?;
        let after =
            (unit.included.iter().map(|path| snapshot(path))).collect::<Result<Vec<_>, _>>()?;
        if after == before {
            also_read.extend(after.into_iter().map(|(file, _)| file));
            return Ok(unit);
        }
        before = after;
    }
    refuse("the files that it includes keep changing")
}

/// The time of the last write shows a change that was undone. A `#line` may name what is no file.
fn snapshot(path: &Path) -> Result<(File, Option<SystemTime>), Error> {
    let source = path.is_file().then(|| Source::load(path)).transpose()?;
    let written = source
        .as_ref()
        .and_then(|_| path.metadata().ok()?.modified().ok());
    Ok((File::new(path, source.map(|source| source.sha256)), written))
}
