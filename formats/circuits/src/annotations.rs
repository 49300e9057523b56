//! What an AIGER file's comments say about the design that the circuit was made from.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Circuit, PropertyId, Section};

/// What a property asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// That a bad state is never reached.
    Assertion,
    /// That a state can be reached. It is searched for as a bad state is, so the verdict "unsafe"
    /// means reached, which is good, and "safe" means unreachable.
    Cover,
    /// That no fair run meets all its literals infinitely often.
    Justice,
}

/// The input whose edge makes a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// Its index among the inputs.
    pub input: usize,
    /// Whether the edge is the rising one.
    pub rises: bool,
}

/// The comments `vouch-source b3 fifo.sv:31`, `vouch-cover b3` and `vouch-clock i0 posedge`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// Where the design states a property or an assumption, as `file:line`, by a position such as
    /// `b3` or `c0`.
    pub sources: BTreeMap<String, String>,
    /// The bad states that are meant to be reached.
    pub covers: BTreeSet<PropertyId>,
    /// The design's clock, if it has one.
    pub clock: Option<Clock>,
}

impl Annotations {
    /// Other comments, and those that name nothing in the circuit, are passed over.
    pub fn of(circuit: &Circuit) -> Annotations {
        let mut found = Annotations::default();
        for comment in &circuit.comments {
            match Vec::from_iter(comment.trim().splitn(3, ' '))[..] {
                ["vouch-source", id, source] => _ = found.sources.insert(id.into(), source.into()),
                ["vouch-cover", id] => found.covers.extend(PropertyId::parse(id.as_bytes())),
                ["vouch-clock", id, edge] => {
                    let input = id.strip_prefix('i').and_then(|index| index.parse().ok());
                    let (input, rises) =
                        (input.filter(|&it| it < circuit.inputs), edge == "posedge");
                    found.clock = found.clock.or(input.map(|input| Clock { input, rises }));
                }
                _ => {}
            }
        }
        found
    }

    /// Adds them to the circuit's comments.
    pub fn write(&self, circuit: &mut Circuit) {
        let clock = self.clock.map(|Clock { input, rises }| {
            format!(
                "vouch-clock i{input} {}",
                if rises { "posedge" } else { "negedge" }
            )
        });
        let sources =
            (self.sources.iter()).map(|(id, source)| format!("vouch-source {id} {source}"));
        let covers = self.covers.iter().map(|id| format!("vouch-cover {id}"));
        (circuit.comments).extend(clock.into_iter().chain(sources).chain(covers));
    }

    /// Where the design states an entry, as `file:line`.
    pub fn source(&self, section: Section, index: usize) -> Option<&str> {
        let id = format!("{}{index}", section.letter());
        self.sources.get(&id).map(String::as_str)
    }

    /// What a property asks.
    pub fn kind(&self, property: PropertyId) -> Kind {
        match property {
            PropertyId::Justice(_) => Kind::Justice,
            _ if self.covers.contains(&property) => Kind::Cover,
            _ => Kind::Assertion,
        }
    }
}
