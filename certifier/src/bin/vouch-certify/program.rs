//! Certifying evidence about a C program or an automaton.
//!
//! The automaton of a C program depends on the checks and on the evidence's version, so the files are
//! lowered only once the head of the evidence has been read.

use std::path::Path;
use std::time::SystemTime;

use vouch_c::{self as c, Check, Checks, DataModel, Specification};
use vouch_certifier::{Claim, Options};
use vouch_claims::{Scope, Sites, within_bound};
use vouch_evidence::programs::Evidence;
use vouch_programs::{Program, blade};
use vouch_source::text::check_plain_text;
use vouch_source::{Error, Place, Source};

use crate::build::{self, names};
use crate::model::Judgement;
use crate::pair::Pair;
use crate::report::File;

/// Reading a C file twice is enough unless its headers change meanwhile.
const MOST_READINGS: usize = 4;

pub struct Software {
    source: Source,
    /// `None` for C.
    automaton: Option<Program>,
    /// The last reading of C, which the next pair may need again.
    lowered: Option<Lowered>,
}

struct Lowered {
    options: c::Options,
    unit: c::Unit,
    also_read: Vec<File>,
}

impl Software {
    pub fn read(pair: &Pair, source: Source) -> Result<Software, Error> {
        let parse = || source.parse(|bytes| blade::parse(bytes, &source.name));
        Ok(Software {
            automaton: (!pair.is_c()).then(parse).transpose()?,
            source,
            lowered: None,
        })
    }

    /// `tell` gets the other files that were read.
    pub fn certify(
        &mut self,
        pair: &Pair,
        file: Source,
        options: Options,
        tell: &dyn Fn(Vec<File>),
    ) -> Result<Judgement, Error> {
        let name = self.source.name.clone();
        let refuse = |cause| Err(Error::new(Place::Whole, cause).in_file(&name));
        if pair.assume.is_some() {
            return refuse("--assume is for circuits");
        }
        let in_evidence = |error: Error| error.in_file(&file.name);
        check_plain_text(&file.bytes).map_err(in_evidence)?;
        let head = Scope::of_program_evidence(&file.bytes).map_err(in_evidence)?;
        let (stated, body) = head.unzip();
        let (mut claimed, mut judgement) =
            (stated.clone().unwrap_or_default(), Judgement::default());
        // How the evidence claims less than was asked. That takes nothing from a counterexample.
        let mut narrower = Judgement::default();
        let (whole, unit) = match self.automaton {
            Some(ref program) => (program, None),
            None => {
                let lowered =
                    self.lower_for(pair, stated.as_ref(), &mut judgement, &mut narrower)?;
                tell(lowered.also_read.clone());
                claimed.function = lowered.options.function.clone();
                claimed.checks = Some(names(&lowered.unit.checks).join(","));
                (&lowered.unit.program, Some(&lowered.unit))
            }
        };

        let mut program = match claimed.bound {
            Some(bound) => within_bound(whole, bound).for_verification(),
            None => whole.for_verification(),
        };
        if let (None, Some(list)) = (&pair.property, &claimed.property) {
            narrower.lacks(
                format!("is only about {list}"),
                "--property",
                &format!("'{list}'"),
            );
        }
        claimed.property = pair.property.clone().or(claimed.property);
        if let Some(list) = &claimed.property {
            let Some(unit) = unit else {
                return refuse("--property is for circuits and C programs");
            };
            let sites = Sites::of(&program, unit.contracts.as_ref());
            program = sites.select(
                &program,
                &sites.find(list).map_err(|error| error.in_file(&name))?,
            );
            narrower
                .qualifications
                .insert(0, format!("only for {list}"));
        }
        let contracts = unit.and_then(|it| it.contracts.as_ref());
        let evidence = match body {
            Some(lines) => Evidence::parse_body(lines, &program, contracts),
            None => Evidence::parse(&file.bytes, &program),
        };
        let evidence = evidence.map_err(in_evidence)?;

        let is_proof = !matches!(evidence, Evidence::Counterexample(_));
        if is_proof {
            let extent = claimed
                .bound
                .map(|bound| format!("within the bound {bound}"));
            judgement.qualifications.splice(0..0, extent);
            judgement.include(narrower);
        }
        let bound = claimed.bound.filter(|_| is_proof);
        judgement.claimed = Some(claimed).filter(|it| *it != Scope::default());
        if judgement.falls_short(pair, bound) {
            return Ok(judgement);
        }
        let outcome = &mut judgement.outcome;
        *outcome = vouch_certifier::program::certify_with(&program, contracts, &evidence, &options);
        outcome.claim = bound.map(|_| Claim::Bounded).or(outcome.claim);
        outcome
            .warnings
            .extend(unit.iter().flat_map(|it| it.warnings.clone()));
        if pair.ignore_contracts
            && unit.is_some_and(|it| it.contracts.is_some() || it.ignores_contracts)
        {
            (outcome.warnings).push("the file's contracts are not part of the claim".to_owned());
        }
        Ok(judgement)
    }

    /// Reads C as the pair asks, but for what the evidence `stated`; that is `None` for version 1.
    /// `other` learns how that makes it another program, and `narrower` which checks are left out.
    fn lower_for(
        &mut self,
        pair: &Pair,
        stated: Option<&Scope>,
        other: &mut Judgement,
        narrower: &mut Judgement,
    ) -> Result<&Lowered, Error> {
        let mut options = pair.build.options()?;
        options.is_version_1 = stated.is_none();
        options.data_model = match pair.data_model.as_deref().map(str::to_uppercase).as_deref() {
            None => None,
            Some("ILP32") => Some(DataModel::Ilp32),
            Some("LP64") => Some(DataModel::Lp64),
            Some(_) => {
                let cause = "its data_model is neither ILP32 nor LP64";
                return Err(Error::new(Place::Whole, cause).in_file(&self.source.name));
            }
        };
        let stated = stated.cloned().unwrap_or_default();
        if let (None, Some(function)) = (&options.function, stated.function) {
            if function != "main" {
                other.lacks(format!("starts in {function}"), "--function", &function);
            }
            options.function = Some(function);
        }
        if let (None, Some(name)) = (&pair.build.dialect, &stated.dialect) {
            other.lacks(format!("is for the dialect {name}"), "--dialect", name);
            options.dialect = build::dialect(Some(name))?;
        }
        other
            .qualifications
            .extend(options.function.iter().map(|name| format!("from {name}")));
        if options.dialect == c::Dialect::Cbmc {
            other.qualifications.push("in the dialect cbmc".to_owned());
        }

        let asked = self.lower(pair, options.clone())?.unit.checks.clone();
        let checks = stated.checks.map(|list| build::checks(list.split(',')));
        let missing = checks
            .transpose()?
            .map_or(Checks::new(), |checks| &asked - &checks);
        // A property file leaves no choice.
        if !missing.is_empty() && pair.spec.is_none() {
            let list = names(&missing).join(",");
            narrower.lacks(format!("leaves out {list}"), "--skip", &list);
            options.skip.extend(missing);
        }
        let lowered = self.lower(pair, options)?;
        if pair.spec.is_none() {
            narrower.unclaimed = names(&(&Checks::from_iter(Check::all()) - &lowered.unit.checks));
        }
        Ok(lowered)
    }

    fn lower(&mut self, pair: &Pair, options: c::Options) -> Result<&Lowered, Error> {
        if self
            .lowered
            .as_ref()
            .is_none_or(|last| last.options != options)
        {
            let mut also_read = Vec::new();
            let unit = read_c(pair, &self.source, options.clone(), &mut also_read)?;
            self.lowered = Some(Lowered {
                options,
                unit,
                also_read,
            });
        }
        Ok(self.lowered.as_ref().expect("it is there now"))
    }
}

fn read_c(
    pair: &Pair,
    first: &Source,
    mut options: c::Options,
    also_read: &mut Vec<File>,
) -> Result<c::Unit, Error> {
    let mut load = |path: &Path| {
        let source = Source::load(path)?;
        also_read.push(File::new(path, Some(source.sha256.clone())));
        Ok::<_, Error>(source)
    };
    options.specification = match &pair.spec {
        Some(path) => load(path)?.parse(Specification::parse)?,
        None if pair.ignore_contracts => Specification::WithoutContracts,
        None => Specification::Default,
    };
    if let Some(other) = pair.build.sources.iter().find(|path| !c::is_c(path)) {
        let cause = "the name of a C program ends in .c or .i";
        return Err(Error::new(Place::Whole, cause).in_file(other.to_string_lossy()));
    }
    let others = pair
        .build
        .sources
        .iter()
        .map(|path| Ok((path, load(path)?)));
    let others = others.collect::<Result<Vec<_>, Error>>()?;
    // The compile commands may stand in the model's place, for all their files.
    let first_file = c::is_c(&pair.model).then_some((&pair.model, first));
    let files = first_file
        .into_iter()
        .chain(others.iter().map(|(path, source)| (*path, source)));
    let files = Vec::from_iter(files.map(|(path, source)| c::File { path, source }));
    // The preprocessor opens the headers itself, so their hashes are those of what it read only if
    // they were the same before and after. Which ones it reads is known only from a first reading.
    let mut before = Vec::new();
    for _ in 0..MOST_READINGS {
        let unit = c::read(&files, &options)?;
        let after =
            (unit.included.iter().map(|path| snapshot(path))).collect::<Result<Vec<_>, _>>()?;
        if after == before {
            also_read.extend(after.into_iter().map(|(file, _)| file));
            return Ok(unit);
        }
        before = after;
    }
    let cause = "the files that it includes keep changing";
    Err(Error::new(Place::Whole, cause).in_file(&first.name))
}

/// The time of the last write shows a change that was undone. A `#line` may name what is no file.
fn snapshot(path: &Path) -> Result<(File, Option<SystemTime>), Error> {
    let source = path.is_file().then(|| Source::load(path)).transpose()?;
    let written = source
        .as_ref()
        .and_then(|_| path.metadata().ok()?.modified().ok());
    Ok((File::new(path, source.map(|source| source.sha256)), written))
}
