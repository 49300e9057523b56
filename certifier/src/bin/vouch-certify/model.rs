//! Reading a model of any kind, and certifying evidence about it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Outcome};
use vouch_certify_circuits::{Prepared, has_property};
use vouch_certify_explain::Explainer;
use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::words::Counterexample;
use vouch_evidence::{circuits, programs};
use vouch_programs::{Program, blade};
use vouch_source::{Error, Place, Source};

use crate::pair::Pair;
use crate::report::File;

/// Reading a C file twice is enough unless its headers change meanwhile.
const MOST_READINGS: usize = 4;

pub struct Model {
    name: String,
    kind: Kind,
    /// The other files that say what is claimed: a property file, and included headers.
    pub also_read: Vec<File>,
    /// The names of properties that look like a list of positions.
    names_with_commas: BTreeSet<String>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Kind {
    Circuit(Prepared<Circuit>),
    /// With its circuit, once some evidence needs that.
    Words(
        vouch_certify_words::Prepared<vouch_words::Model>,
        OnceCell<Result<Prepared<Circuit>, Error>>,
    ),
    Program {
        program: Program,
        ignores_contracts: bool,
    },
}

impl Model {
    pub fn read(pair: &Pair, source: Source) -> Result<Model, Error> {
        let refuse = |cause| Err(Error::new(Place::Whole, cause).in_file(&source.name));
        let mut also_read = Vec::new();
        let kind = if c::is_c(&pair.model) {
            let unit = read_c(pair, &source, &mut also_read)?;
            let has_contracts = unit.contracts.is_some() || unit.ignores_contracts;
            Kind::Program {
                program: unit.program.for_verification(),
                ignores_contracts: has_contracts && pair.ignore_contracts,
            }
        } else if pair.spec.is_some() || pair.data_model.is_some() {
            return refuse(
                "--spec and --data-model are for C programs, whose names end in .c or .i",
            );
        } else if pair.ignore_contracts {
            return refuse("--ignore-contracts is for C programs");
        } else if blade::recognises(&source.bytes) {
            let program = source.parse(|bytes| blade::parse(bytes, &source.name))?;
            Kind::Program {
                program: program.for_verification(),
                ignores_contracts: false,
            }
        } else if vouch_words::recognises(&source.bytes) {
            let words = source.parse(vouch_words::Model::parse)?;
            Kind::Words(vouch_certify_words::Prepared::new(words), OnceCell::new())
        } else {
            Kind::Circuit(Prepared::new(source.parse(Circuit::parse)?))
        };
        let mut model = Model {
            name: source.name,
            kind,
            also_read,
            names_with_commas: BTreeSet::new(),
        };
        if let Some(outline) = model.outline() {
            let names = outline
                .properties()
                .filter_map(|id| outline.property_name(id));
            model.names_with_commas = names
                .filter(|name| name.contains(','))
                .map(String::from)
                .collect();
        }
        Ok(model)
    }

    /// A circuit with the model's properties. A program has none.
    pub fn outline(&self) -> Option<&Circuit> {
        match &self.kind {
            Kind::Circuit(model) => Some(model.circuit()),
            Kind::Words(model, _) => Some(model.outline()),
            Kind::Program { .. } => None,
        }
    }

    /// The properties that `--property` names.
    pub fn select(&self, ids: &str) -> Result<Vec<PropertyId>, Error> {
        let no_circuit =
            || Error::new(Place::Whole, "--property is for circuits").in_file(&self.name);
        let outline = self.outline().ok_or_else(no_circuit)?;
        let find = |ids| (outline.find_properties(ids)).map_err(|error| error.in_file(&self.name));
        // A plain list needs no search through all names, which each pair would repeat.
        let position =
            |id: &str| PropertyId::parse(id.as_bytes()).filter(|&id| has_property(outline, id));
        match ids.split(',').map(position).collect::<Option<Vec<_>>>() {
            Some(mut listed) if !self.names_with_commas.contains(ids) => {
                let mut seen = BTreeSet::new();
                listed.retain(|&id| seen.insert(id));
                Ok(listed)
            }
            _ => find(ids),
        }
    }

    pub fn certify(&self, source: Source, options: &Options) -> Result<Outcome, Error> {
        let model = match &self.kind {
            Kind::Program {
                program,
                ignores_contracts,
            } => {
                let evidence = source.parse(|bytes| programs::Evidence::parse(bytes, program))?;
                let mut outcome = vouch_certifier::program::certify(program, &evidence, options);
                let warning = || "the file's contracts are not part of the claim".to_owned();
                outcome.warnings.extend(ignores_contracts.then(warning));
                return Ok(outcome);
            }
            Kind::Words(words, _) if Counterexample::recognises(&source.bytes) => {
                return words.certify(&source.parse(Counterexample::parse)?, options);
            }
            Kind::Words(words, circuit) => {
                let circuit = circuit.get_or_init(|| words.model().to_circuit().map(Prepared::new));
                (circuit.as_ref()).map_err(|error| error.clone().in_file(&self.name))?
            }
            Kind::Circuit(model) => model,
        };
        let evidence = source.parse(|bytes| circuits::Evidence::parse(bytes, model.circuit()))?;
        drop(source);
        let dimacs = options.dimacs.as_deref();
        model.certify(&evidence, options, &Explainer { dimacs })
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
