//! Witness circuits, and how they say which of their signals are the model's.

use vouch_circuits::{Circuit, read_unstratified};
use vouch_source::text::{excerpt, number, words};
use vouch_source::{Error, Place};

/// A witness circuit in the format of the Hardware Model Checking Competition.
///
/// It holds what the file says, unvalidated. Pairs are in the files' own numbering.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// The circuit, whose resets may be cyclic.
    pub circuit: Circuit,
    /// Pairs of a witness literal and a model literal; `None` pairs by position.
    pub mapping: Option<Vec<[u32; 2]>>,
    /// Pairs of a witness literal and the one that stands for its value in another state;
    /// `None` pairs each latch with its next-state literal.
    pub interventions: Option<Vec<[u32; 2]>>,
}

impl Witness {
    /// Reads an ASCII or binary witness circuit.
    pub fn parse(bytes: &[u8]) -> Result<Witness, Error> {
        let circuit = read_unstratified(bytes)?;
        let pairs = |keyword, sign| {
            match pairs_in_comments(&circuit, keyword) {
                Ok(None) => pairs_in_symbols(&circuit, sign),
                found => found,
            }
            .map_err(|cause| Error::new(Place::Whole, cause))
        };
        Ok(Witness {
            mapping: pairs("MAPPING", '=')?,
            interventions: pairs("INTERVENTION", '<')?,
            circuit,
        })
    }
}

/// A witness that maps by position, whatever its symbols and comments say.
impl From<Circuit> for Witness {
    fn from(circuit: Circuit) -> Witness {
        Witness {
            circuit,
            mapping: None,
            interventions: None,
        }
    }
}

fn pairs_in_comments(circuit: &Circuit, keyword: &str) -> Result<Option<Vec<[u32; 2]>>, String> {
    let mut lines = circuit
        .comments
        .iter()
        .map(|line| line.trim().as_bytes())
        .filter(|line| !line.is_empty());
    let Some(heading) = lines.find(|line| words(line).next() == Some(keyword.as_bytes())) else {
        return Ok(None);
    };
    let count = (words(heading).nth(1).and_then(number)).ok_or_else(|| {
        format!(
            "comment {}: expected the number of pairs after {keyword}",
            excerpt(heading)
        )
    })?;
    let pair = |index| {
        let place = || format!("{keyword} comment, pair {index} of {count}");
        let line = lines
            .next()
            .ok_or_else(|| format!("{}: the file ends before it", place()))?;
        let mut codes = words(line).map(code);
        match (codes.next().flatten(), codes.next().flatten()) {
            (Some(left), Some(right)) => Ok([left, right]),
            _ => Err(format!(
                "{}: expected two literals, found {}",
                place(),
                excerpt(line)
            )),
        }
    };
    (1..=count).map(pair).collect::<Result<_, _>>().map(Some)
}

fn pairs_in_symbols(circuit: &Circuit, sign: char) -> Result<Option<Vec<[u32; 2]>>, String> {
    let mut pairs = Vec::new();
    for ((section, index), name, lit) in circuit.named_signals() {
        let Some((before, after)) = name.split_once(sign) else {
            continue;
        };
        let digits = after
            .trim_start()
            .split(|next: char| !next.is_ascii_digit())
            .next()
            .unwrap_or("");
        match code(digits.as_bytes()) {
            Some(other) => pairs.push([circuit.file_code(lit), other]),
            // The sign is just part of a name.
            None if digits.is_empty() && !before.is_empty() => {}
            None => {
                let (letter, found) = (section.letter(), excerpt(name.as_bytes()));
                return Err(format!(
                    "symbol {letter}{index}: expected a literal after \"{sign}\", found {found}"
                ));
            }
        }
    }
    Ok(Some(pairs).filter(|pairs| !pairs.is_empty()))
}

fn code(word: &[u8]) -> Option<u32> {
    number(word)?.try_into().ok()
}
