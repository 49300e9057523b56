//! What is checked.

use std::path::Path;

use vouch_circuits::Circuit;
use vouch_source::Source;
use vouch_words as btor2;

use crate::Error;

/// A circuit with its properties.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) circuit: Circuit,
    /// What the circuit was made from, if not AIGER.
    pub(crate) words: Option<btor2::Model>,
}

impl Model {
    /// Reads an AIGER or BTOR2 file, gzipped or not; `-` is standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Model, Error> {
        let model = Source::load(path.as_ref()).and_then(|source| source.parse(parse));
        model.map_err(Error::new)
    }

    /// Parses AIGER, ASCII or binary, or BTOR2.
    pub fn parse(bytes: &[u8]) -> Result<Model, Error> {
        parse(bytes).map_err(Error::new)
    }

    #[doc(hidden)]
    pub fn into_parts(self) -> (Circuit, Option<btor2::Model>) {
        (self.circuit, self.words)
    }
}

fn parse(bytes: &[u8]) -> Result<Model, vouch_source::Error> {
    let words = btor2::recognises(bytes).then(|| btor2::Model::parse(bytes));
    let words = words.transpose()?;
    let circuit = match &words {
        Some(words) => words.to_circuit()?,
        None => Circuit::parse(bytes)?,
    };
    Ok(Model { circuit, words })
}
