//! One of the two, as a circuit with names.

use std::collections::HashSet;
use std::fmt::Display;
use std::mem;
use std::path::PathBuf;

use vouch_circuits::{Annotations, Circuit, Lit, Section};
use vouch_source::text::shown;
use vouch_systemverilog::{Options, Purpose, Verb, is_design};

use crate::Error;

/// One of the two.
#[derive(Clone, Debug)]
pub struct Source {
    /// AIGER, BTOR2, SystemVerilog, or a list of sources whose name ends in `.f`.
    pub path: PathBuf,
    /// For a design.
    pub options: Options,
}

impl Source {
    /// Whether it is SystemVerilog.
    pub fn is_design(&self) -> bool {
        is_design(&self.path) || self.is_list()
    }

    fn is_list(&self) -> bool {
        (self.path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("f"))
    }
}

pub struct Side {
    pub name: String,
    pub circuit: Circuit,
    /// By input: whether it is a port, and not a choice that is left open.
    pub is_port: Vec<bool>,
    /// The signals that a design declares, whose bits come lowest first.
    pub vectors: HashSet<String>,
    /// Whether it is being reset.
    pub resets: Lit,
    /// The constraints that stand for the options.
    pub controls: HashSet<usize>,
    /// For a design: whether a step is a cycle.
    steps_are_cycles: Option<bool>,
    pub first_compared_step: usize,
    pub assumptions: Vec<String>,
    pub left_out: Option<String>,
    pub warnings: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl Side {
    pub fn read(source: &Source, is_multiclock: bool) -> Result<Side, Error> {
        match source.is_design() {
            true => Side::of_design(source, is_multiclock),
            false => {
                let file = vouch_source::Source::load(&source.path).map_err(failed)?;
                Ok(Side::of_circuit(source, file.parse(parse).map_err(failed)?))
            }
        }
    }

    fn of_design(source: &Source, is_multiclock: bool) -> Result<Side, Error> {
        let (mut options, mut files) = (source.options.clone(), vec![source.path.clone()]);
        if source.is_list() {
            options.file_lists.append(&mut files);
        }
        let purpose = Purpose::Comparison { is_multiclock };
        let design = vouch_systemverilog::read_for(purpose, &files, &options, |_| false).map_err(
            |error| match (error.to_string(), shown(&source.path)) {
                (text, name) if text.starts_with(&name) => Error(text),
                (text, name) => Error(format!("{name}: {text}")),
            },
        )?;
        let mut bits = design.bits().map_err(failed)?;
        let resets = bits.circuit.outputs.pop().expect("the reset comes last");
        let constraints = design
            .properties
            .iter()
            .filter(|it| it.section == Section::Constraint);
        let controls = constraints.enumerate().filter(|(_, it)| it.is_control);
        let left_out = design.unchecked.iter().find(|it| it.verb == Verb::Assume);
        let is_port = (0..bits.circuit.inputs)
            .map(|index| index < bits.ports)
            .collect();
        Ok(Side {
            name: match &source.options.top {
                Some(top) => format!("{} ({top})", shown(&source.path)),
                None => shown(&source.path),
            },
            circuit: bits.circuit,
            is_port,
            vectors: design.signals.into_iter().map(|it| it.name).collect(),
            resets,
            controls: controls.map(|(index, _)| index).collect(),
            steps_are_cycles: Some(design.steps_are_cycles),
            first_compared_step: design.first_checked_step,
            assumptions: design.assumptions,
            left_out: left_out.map(|it| {
                format!(
                    "{}: the assumption {} is left out: {}",
                    it.source, it.name, it.reason
                )
            }),
            warnings: design.warnings,
            files: design.files,
        })
    }

    /// In a circuit whose inputs have names, one that has none, or one that a tool made, is a choice.
    fn of_circuit(source: &Source, mut circuit: Circuit) -> Side {
        if circuit.outputs.is_empty() {
            circuit.outputs = mem::take(&mut circuit.bads);
            for index in 0..circuit.outputs.len() {
                let name = circuit.symbols.remove(&(Section::Bad, index));
                let name = name.unwrap_or_else(|| format!("b{index}"));
                circuit.symbols.insert((Section::Output, index), name);
            }
        }
        let names = Vec::from_iter((0..circuit.inputs).map(|it| circuit.name(Section::Input, it)));
        let is_made = |name: &str| {
            name.contains('$') || ["init:", "next:"].iter().any(|it| name.starts_with(it))
        };
        let has_names = names.iter().any(Option::is_some);
        Side {
            name: shown(&source.path),
            is_port: names
                .iter()
                .map(|name| name.map_or(!has_names, |it| !is_made(it)))
                .collect(),
            circuit,
            vectors: HashSet::new(),
            resets: Lit::FALSE,
            controls: HashSet::new(),
            steps_are_cycles: None,
            first_compared_step: 0,
            assumptions: Vec::new(),
            left_out: None,
            warnings: Vec::new(),
            files: vec![source.path.clone()],
        }
    }

    /// Its symbol, or else its position, such as `I3`.
    pub fn name_of(&self, section: Section, index: usize) -> String {
        let letter = match section {
            Section::Constraint => section.letter(),
            _ => section.letter().to_ascii_uppercase(),
        };
        (self.circuit.name(section, index)).map_or_else(|| format!("{letter}{index}"), String::from)
    }

    /// Whether a step means the same to both. If it does not to two designs, each must show its
    /// clocks as signals.
    pub fn steps_like(&self, other: &Side) -> bool {
        let clock = |side: &Side| {
            let clock = Annotations::of(&side.circuit).clock?;
            Some((side.name_of(Section::Input, clock.input), clock.rises))
        };
        match (self.steps_are_cycles, other.steps_are_cycles) {
            (Some(true), Some(true)) => clock(self) == clock(other),
            (Some(own), Some(others)) => own == others,
            _ => true,
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Circuit, vouch_source::Error> {
    if !vouch_words::recognises(bytes) {
        return Circuit::parse(bytes);
    }
    let mut model = vouch_words::Model::parse(bytes)?;
    // A line's number would not do as a name, since it differs between two files.
    let has_names = model.inputs.iter().any(|it| it.name.is_some());
    let inputs = (if has_names { "$I" } else { "I" }, &mut model.inputs);
    for (prefix, list) in [inputs, ("L", &mut model.states)] {
        for (number, variable) in list.iter_mut().filter(|it| it.name.is_none()).enumerate() {
            variable.name = Some(format!("{prefix}{number}"));
        }
    }
    model.to_circuit_with_outputs()
}

fn failed(error: impl Display) -> Error {
    Error(error.to_string())
}
