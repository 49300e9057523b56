//! A signal as a list of words: itself, or the elements of an unpacked array.

use num_bigint::BigUint;
use vouch_systemverilog::{Bounds, Signal};
use vouch_words::Run;

pub struct Words<'a> {
    pub signal: &'a Signal,
    /// What follows the signal's name for each word, such as `[2][0]`, or nothing.
    pub subscripts: Vec<String>,
    /// Those of a memory's words.
    addresses: Vec<BigUint>,
}

impl<'a> Words<'a> {
    /// For a signal that is no memory, from its highest bits down.
    pub fn all(signal: &'a Signal) -> Words<'a> {
        let mut subscripts = vec![String::new()];
        for &bounds in &signal.shape.dimensions {
            let within = |outer| indices(bounds).map(move |index| format!("{outer}[{index}]"));
            subscripts = subscripts.into_iter().flat_map(within).collect();
        }
        Words {
            signal,
            subscripts,
            addresses: Vec::new(),
        }
    }

    /// Addresses beyond the declared ranges are left out.
    pub fn of_memory(signal: &'a Signal, at: impl IntoIterator<Item = BigUint>) -> Words<'a> {
        let named = |address| Some((subscript(&signal.shape.dimensions, &address)?, address));
        let (subscripts, addresses) = at.into_iter().filter_map(named).unzip();
        Words {
            signal,
            subscripts,
            addresses,
        }
    }

    /// Each word's name, with its path.
    pub fn names(&self) -> impl Iterator<Item = String> {
        (self.subscripts.iter()).map(|subscript| format!("{}{subscript}", self.signal.name))
    }

    /// The declared range of a word, unless it is a scalar.
    pub fn range(&self) -> Option<(i64, i64)> {
        let Bounds { left, right } = self.signal.shape.word;
        Some((left, right)).filter(|&range| range != (0, 0))
    }

    /// Each word's value in binary, its leftmost bit first.
    pub fn digits(&self, run: &Run) -> Vec<String> {
        let (node, width) = (self.signal.node, self.signal.shape.word.count());
        if self.signal.is_memory {
            let word = |address| binary(run.element_of(node, address), width);
            return self.addresses.iter().map(word).collect();
        }
        let all = binary(&run.word(node), width * self.subscripts.len());
        let starts = (0..all.len()).step_by(width);
        starts.map(|at| all[at..at + width].to_owned()).collect()
    }
}

/// From left to right.
pub fn indices(bounds: Bounds) -> impl Iterator<Item = i64> {
    let step = (bounds.right - bounds.left).signum();
    (0..bounds.count() as i64).map(move |count| bounds.left + count * step)
}

/// Parts a name such as `entries[2][0]` from its last index.
pub fn split_subscript(name: &str) -> Option<(&str, i64)> {
    let (stem, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((stem, index.parse().ok()?))
}

fn subscript(dimensions: &[Bounds], address: &BigUint) -> Option<String> {
    let (mut text, mut rest) = (String::new(), address.clone());
    for bounds in dimensions.iter().rev() {
        let size = BigUint::from(1_u8) << bounds.address_bits();
        let offset = usize::try_from(&rest % &size).ok();
        let offset = offset.filter(|&offset| offset < bounds.count())?;
        text = format!("[{}]{text}", bounds.lower() + offset as i64);
        rest /= size;
    }
    Some(text)
}

/// `format!` pads to no more than 65,535 digits.
fn binary(number: &BigUint, width: usize) -> String {
    let digits = number.to_str_radix(2);
    "0".repeat(width - digits.len()) + &digits
}
