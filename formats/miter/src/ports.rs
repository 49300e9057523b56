//! Matching the ports of the two sides by their names.

use std::collections::BTreeMap;

use vouch_circuits::Section;
use vouch_source::printable;

use crate::side::Side;
use crate::{Error, some_of};

/// A port that both have.
pub struct Pair {
    pub name: String,
    /// For each bit, the lowest first, its index in either side's section.
    pub bits: Vec<[usize; 2]>,
}

/// The bits of a port: each one's subscripts, and its index in its section.
type Bits = Vec<(Vec<i64>, usize)>;

/// In the old one's order. It is an error if a port has no match.
pub fn pairs(sides: &[Side; 2], section: Section) -> Result<Vec<Pair>, Error> {
    let [old, new] = sides.each_ref().map(|side| ports(side, section));
    let kind = if section == Section::Input {
        "input"
    } else {
        "output"
    };
    let refuse = |cause: String| Error(printable(&cause));
    for (own, other, has, lacks) in [(&old, &new, 0, 1), (&new, &old, 1, 0)] {
        let extra = Vec::from_iter(own.keys().filter(|it| !other.contains_key(*it)).cloned());
        if !extra.is_empty() {
            let (has, lacks, names) = (&sides[has].name, &sides[lacks].name, some_of(extra));
            return Err(refuse(format!(
                "{lacks} has no {kind} {names}, as {has} does"
            )));
        }
    }
    let mut pairs = Vec::new();
    for (name, mut old) in old {
        let (mut new, [old_name, new_name]) =
            (new[&name].clone(), [0, 1].map(|it| &sides[it].name));
        if old.len() != new.len() {
            let (old, new) = (old.len(), new.len());
            return Err(refuse(format!(
                "the {kind} {name} has {old} bits in {old_name}, and {new} in {new_name}"
            )));
        }
        // Two vectors connect from left to right, however their bits are numbered.
        if old.len() > 1 && !sides.iter().all(|side| side.vectors.contains(&name)) {
            old.sort();
            new.sort();
            if old.windows(2).any(|it| it[0].0 == it[1].0) {
                return Err(refuse(format!("{old_name} has two {kind}s named {name}")));
            } else if old.iter().zip(&new).any(|(old, new)| old.0 != new.0) {
                return Err(refuse(format!(
                    "{old_name} and {new_name} number the bits of {name} differently"
                )));
            }
        }
        let bits = old
            .iter()
            .zip(&new)
            .map(|(old, new)| [old.1, new.1])
            .collect();
        pairs.push(Pair { name, bits });
    }
    pairs.sort_by_key(|pair| pair.bits[0]);
    Ok(pairs)
}

fn ports(side: &Side, section: Section) -> BTreeMap<String, Bits> {
    let indices: Vec<usize> = match section {
        Section::Input => (0..side.circuit.inputs)
            .filter(|&it| side.is_port[it])
            .collect(),
        _ => (0..side.circuit.outputs.len()).collect(),
    };
    let mut ports = BTreeMap::<String, Bits>::new();
    for index in indices {
        let name = side.name_of(section, index);
        let (stem, subscripts) = split(&name);
        ports
            .entry(stem.to_owned())
            .or_default()
            .push((subscripts, index));
    }
    ports
}

/// `ram` of `ram[3][0]`.
pub fn stem(name: &str) -> &str {
    split(name).0
}

fn split(mut name: &str) -> (&str, Vec<i64>) {
    let mut subscripts = Vec::new();
    while let Some((stem, digits)) = name.strip_suffix(']').and_then(|it| it.rsplit_once('['))
        && let Ok(subscript) = digits.parse()
    {
        subscripts.insert(0, subscript);
        name = stem;
    }
    (name, subscripts)
}
