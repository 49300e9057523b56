//! What is checked.

use std::path::Path;

use vouch_formats::{Circuit, Source};

use crate::Error;

/// A circuit with its properties.
#[derive(Clone, Debug)]
pub struct Model(pub(crate) Circuit);

impl Model {
    /// Reads an AIGER file, gzipped or not; `-` is standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Model, Error> {
        let circuit = Source::load(path.as_ref()).and_then(|source| source.parse(Circuit::parse));
        circuit.map(Model).map_err(Error::new)
    }

    /// Parses ASCII or binary AIGER.
    pub fn parse(bytes: &[u8]) -> Result<Model, Error> {
        Circuit::parse(bytes).map(Model).map_err(Error::new)
    }
}
