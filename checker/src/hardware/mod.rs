//! A circuit, a BTOR2 model or a design, and the level at which it is searched.

mod show;

use std::sync::{Arc, OnceLock};

use vouch_circuits::{Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_evidence::words::{self, Counterexample};
use vouch_systemverilog::{Bits, Design};
use vouch_word_engines::{hides_arithmetic, hides_memory};
use vouch_words::Run;

pub use self::show::Behaviour;
use crate::Error;

#[derive(Clone, Debug)]
pub struct Hardware {
    /// The AIGER or BTOR2 that evidence is about.
    pub bytes: Vec<u8>,
    /// Those bytes as a model, if they are BTOR2.
    pub words: Option<vouch_words::Model>,
    design: Option<Arc<Design>>,
    /// Its properties, if it is searched at word level.
    outline: Option<Circuit>,
    /// Then these two are made only for a caller who asks.
    circuit: OnceLock<Result<Circuit, Error>>,
    bits: OnceLock<Result<Arc<Bits>, Error>>,
}

impl Hardware {
    /// AIGER or BTOR2.
    pub fn parse(bytes: Vec<u8>, bit_level: bool) -> Result<Hardware, vouch_source::Error> {
        if !vouch_words::recognises(&bytes) {
            let circuit = Circuit::parse(&bytes)?;
            return Ok(Hardware::of_circuit(bytes, circuit));
        }
        let words = vouch_words::Model::parse(&bytes)?;
        let gains = || hides_memory(&words) || hides_arithmetic(&words);
        let hardware = match !bit_level && has_only_bad_states(&words) && gains() {
            true => Hardware::of_outline(bytes, words.outline()),
            false => match words.to_circuit() {
                Ok(circuit) => Hardware::of_circuit(bytes, circuit),
                Err(error) if bit_level || words.bits(Section::Bad).is_empty() => {
                    return Err(error);
                }
                Err(_) => Hardware::of_outline(bytes, words.outline()),
            },
        };
        let words = Some(words);
        Ok(Hardware { words, ..hardware })
    }

    /// A multiplier alone is no reason to give up a design's circuit, whose signals all have names.
    pub fn of_design(design: Design, bit_level: bool) -> Result<Hardware, Error> {
        let mut bytes = Vec::new();
        let hardware =
            if !bit_level && has_only_bad_states(&design.model) && hides_memory(&design.model) {
                design.model.write_btor2(&mut bytes).map_err(Error::new)?;
                Hardware {
                    words: Some(vouch_words::Model::parse(&bytes)?),
                    ..Hardware::of_outline(bytes, design.outline())
                }
            } else {
                let bits = design.bits().map_err(Error::new)?;
                bits.circuit.write_binary(&mut bytes).map_err(Error::new)?;
                Hardware {
                    bits: Ok(Arc::new(bits)).into(),
                    ..Hardware::parse(bytes, true)?
                }
            };
        let design = Some(Arc::new(design));
        Ok(Hardware { design, ..hardware })
    }

    fn of_circuit(bytes: Vec<u8>, circuit: Circuit) -> Hardware {
        Hardware {
            outline: None,
            circuit: Ok(circuit).into(),
            ..Hardware::of_outline(bytes, Circuit::default())
        }
    }

    fn of_outline(bytes: Vec<u8>, outline: Circuit) -> Hardware {
        Hardware {
            bytes,
            words: None,
            design: None,
            outline: Some(outline),
            circuit: OnceLock::new(),
            bits: OnceLock::new(),
        }
    }

    pub fn design(&self) -> Option<&Design> {
        self.design.as_deref()
    }

    /// The model, if it is searched at word level.
    pub fn searched_words(&self) -> Option<&vouch_words::Model> {
        self.words.as_ref().filter(|_| self.outline.is_some())
    }

    pub fn outline(&self) -> &Circuit {
        let circuit = || self.circuit().expect("it was made when the model was read");
        self.outline.as_ref().unwrap_or_else(circuit)
    }

    pub fn circuit(&self) -> Result<&Circuit, Error> {
        let blast = || match (self.bits()?, &self.words) {
            (Some(bits), _) => Ok(bits.circuit.clone()),
            (None, Some(words)) => Ok(words.to_circuit()?),
            (None, None) => unreachable!("a circuit is kept when it is read"),
        };
        self.circuit
            .get_or_init(blast)
            .as_ref()
            .map_err(Error::clone)
    }

    /// Those of a design.
    fn bits(&self) -> Result<Option<&Arc<Bits>>, Error> {
        let of = |design: &Design| {
            let blast = || design.bits().map(Arc::new).map_err(Error::new);
            self.bits.get_or_init(blast).as_ref().map_err(Error::clone)
        };
        self.design().map(of).transpose()
    }

    /// The first trace in a file, as one of [`Hardware::circuit`].
    pub fn parse_trace(&self, bytes: &[u8]) -> Result<Trace, Error> {
        let Some(words) = (self.words.as_ref()).filter(|_| Counterexample::recognises(bytes))
        else {
            let traces = Trace::parse(bytes, self.circuit()?)?;
            return (traces.into_iter().next()).ok_or(Error::new("the file holds no trace"));
        };
        let Some(bits) = self.bits()? else {
            return Ok(words::read_trace(words, bytes)?);
        };
        let Counterexample { properties, frames } = Counterexample::parse(bytes)?.swap_remove(0);
        let mut run = Run::start(words, &frames)?;
        let [initial, first] = bits.values(words, &run);
        let mut inputs = vec![first];
        while run.advance() {
            let [_, vector] = bits.values(words, &run);
            inputs.push(vector);
        }
        Ok(Trace {
            properties,
            initial,
            inputs,
        })
    }
}

/// Justice is searched only in circuits.
fn has_only_bad_states(model: &vouch_words::Model) -> bool {
    model.conditions(Section::Justice).next().is_none() && !model.bits(Section::Bad).is_empty()
}
