//! A program that has been read, with what it must satisfy.

#![allow(missing_docs)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use vouch_acsl::{Clause, Contracts, Kind};
use vouch_c::{self as c, DataModel, Specification, Undefined};
use vouch_programs::{Position, Program, Violation, blade};
use vouch_source::{Error, Place, Source};

/// What is claimed of a C program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// An SV-COMP property file; if `None`, assertions, contracts and memory safety.
    pub spec: Option<PathBuf>,
    /// The widths of the types; if `None`, LP64.
    pub data_model: Option<DataModel>,
    /// Read ACSL annotations as comments.
    pub ignore_contracts: bool,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub source: Source,
    pub program: Program,
    /// `None` for an automaton.
    pub c: Option<CTask>,
}

#[derive(Clone, Debug)]
pub struct CTask {
    pub specification: Specification,
    pub data_model: DataModel,
    pub undefined: Vec<Undefined>,
    pub contracts: Option<Contracts>,
    /// The files that were read beside the source: its headers and the property file.
    pub other_files: Vec<PathBuf>,
}

/// A property, as reports name it.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: &'static str,
    /// What breaks it.
    pub description: String,
}

/// C is known by the file's name, and an automaton by that or by its first word.
pub fn is_program(path: &Path, source: &Source) -> bool {
    c::is_c(path) || path.extension() == Some("cfa".as_ref()) || blade::recognises(&source.bytes)
}

fn clause_property(kind: Kind) -> &'static str {
    match kind {
        Kind::Invariant => "loop-invariant",
        _ => kind.noun(),
    }
}

impl Options {
    /// The same, as flags of `vouch-certify`.
    pub fn as_flags(&self) -> Vec<OsString> {
        let spec = self
            .spec
            .iter()
            .map(|path| vouch_system::flag("spec", path));
        let data_model = self
            .data_model
            .map(|it| vouch_system::flag("data-model", it.name()));
        let contracts = self.ignore_contracts.then(|| "--ignore-contracts".into());
        spec.chain(data_model).chain(contracts).collect()
    }

    /// For a model that is not C, an error if any is set.
    pub fn refuse(&self, model: &str) -> Result<(), Error> {
        let cause = match self {
            _ if *self == Options::default() => return Ok(()),
            Options {
                ignore_contracts: true,
                ..
            } => "--ignore-contracts is for C programs",
            _ => "--spec and --data-model are for C programs, whose names end in .c or .i",
        };
        Err(Error::new(Place::Whole, cause).in_file(model))
    }
}

impl Task {
    pub fn read(path: &Path, source: Source, options: &Options) -> Result<Task, Error> {
        if !c::is_c(path) {
            options.refuse(&source.name)?;
            let program = blade::parse(&source.bytes, &source.name)?;
            return Ok(Task {
                source,
                program,
                c: None,
            });
        }
        let specification = match &options.spec {
            Some(spec) => Source::load(spec)?.parse(Specification::parse)?,
            None if options.ignore_contracts => Specification::WithoutContracts,
            None => Specification::Default,
        };
        let data_model = options.data_model.unwrap_or(DataModel::Lp64);
        let unit = c::read(path, &source, &specification, data_model)?;
        Ok(Task {
            source,
            program: unit.program,
            c: Some(CTask {
                specification,
                data_model,
                undefined: unit.undefined,
                contracts: unit.contracts,
                other_files: [&unit.included, options.spec.as_slice()].concat(),
            }),
        })
    }

    /// With the program that engines and evidence are about.
    pub fn for_verification(self) -> Task {
        Task {
            program: self.program.for_verification(),
            ..self
        }
    }

    pub fn contracts(&self) -> Option<&Contracts> {
        self.c.as_ref()?.contracts.as_ref()
    }

    /// Those of the specification, and one for each kind of clause that the file has.
    pub fn rules(&self) -> Vec<Rule> {
        let general = self.properties().into_iter().map(|violation| Rule {
            name: self.property_name(violation),
            description: self.describe(violation),
        });
        let clauses = self.contracts().map_or(&[][..], |it| &it.clauses);
        let kinds = [Kind::Precondition, Kind::Postcondition, Kind::Invariant].into_iter();
        let used = kinds.filter(|&kind| clauses.iter().any(|it| it.kind == kind));
        let own = used.map(|kind| Rule {
            name: clause_property(kind),
            description: format!("the {} fails", kind.noun()),
        });
        general.chain(own).collect()
    }

    /// The property that a violation at this place breaks.
    pub fn broken_rule(&self, violation: Violation, at: Position) -> Rule {
        match self
            .clause_at(at)
            .filter(|_| violation == Violation::Assertion)
        {
            Some(clause) => Rule {
                name: clause_property(clause.kind),
                description: format!("the {} `{}` fails", clause.kind.noun(), clause.text),
            },
            None => Rule {
                name: self.property_name(violation),
                description: self.describe(violation),
            },
        }
    }

    pub fn clause_at(&self, at: Position) -> Option<&Clause> {
        self.contracts()?
            .clauses
            .iter()
            .find(|it| it.position == at)
    }

    /// What must not happen.
    pub fn properties(&self) -> Vec<Violation> {
        use Violation::*;
        match self.c.as_ref().map(|c| &c.specification) {
            None | Some(Specification::UnreachCall(_) | Specification::Unreachable(_)) => {
                vec![Error]
            }
            Some(Specification::Default | Specification::WithoutContracts) => vec![
                Assertion,
                Error,
                DivisionByZero,
                InvalidDereference,
                InvalidFree,
                Leak,
            ],
            Some(&Specification::MemorySafety {
                deref,
                free,
                memtrack,
            }) => [
                (deref, InvalidDereference),
                (free, InvalidFree),
                (memtrack, Leak),
            ]
            .into_iter()
            .filter_map(|(is_asked, violation)| is_asked.then_some(violation))
            .collect(),
        }
    }

    /// The name of the property that this breaks: SV-COMP's, where it has one.
    pub fn property_name(&self, violation: Violation) -> &'static str {
        match violation {
            Violation::Error if self.c.is_none() => "unreach-node",
            Violation::Error => "unreach-call",
            Violation::Assertion => "assertion",
            Violation::DivisionByZero => "no-division-by-zero",
            Violation::InvalidDereference => "valid-deref",
            Violation::InvalidFree => "valid-free",
            Violation::Leak => "valid-memtrack",
        }
    }

    pub fn describe(&self, violation: Violation) -> String {
        let text = match (violation, self.c.as_ref().map(|c| &c.specification)) {
            (Violation::Error, None) => "an error node is reached",
            (Violation::Error, Some(Specification::UnreachCall(function))) => {
                return format!("{function} is called");
            }
            (Violation::Error, Some(Specification::Unreachable(_))) => "the branch is taken",
            (Violation::Error, _) => "the error function is called",
            (Violation::Assertion, _) => "the assertion fails",
            (Violation::DivisionByZero, _) => "division by zero",
            (Violation::InvalidDereference, _) => "an access outside every live object",
            (Violation::InvalidFree, _) => "what is freed is not the start of a live heap block",
            (Violation::Leak, _) => "by here, the last pointer to a heap block has been lost",
        };
        text.to_owned()
    }

    pub fn file(&self, position: Position) -> &str {
        &self.program.files[position.file as usize]
    }

    /// `file:line:column`
    pub fn place(&self, position: Position) -> String {
        let (file, Position { line, column, .. }) = (self.file(position), position);
        format!("{file}:{}:{}", line.max(1), column.max(1))
    }
}
