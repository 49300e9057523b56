//! Which of the circuit's inputs and latches a testbench can set, through which signals.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use vouch_circuits::{Circuit, Lit, Node, Section};
use vouch_evidence::circuits::Trace;
use vouch_source::printable;
use vouch_systemverilog::{Design, Input};

use crate::ternary::{Ternary, Value};
use crate::words::{Words, split_subscript};

/// A bit of a signal.
#[derive(Clone, Copy)]
struct Bit {
    signal: usize,
    word: usize,
    /// From the left.
    digit: usize,
}

pub struct Controls<'a> {
    circuit: &'a Circuit,
    pub words: &'a [Words<'a>],
    /// By signal, those to drive in every step: each input port, and with None each free or
    /// undriven signal that the circuit reads.
    pub driven: BTreeMap<usize, Option<&'a Input>>,
    /// By the circuit's variable, each latch that is a bit of a register or of a touched word.
    stored: BTreeMap<usize, Bit>,
    /// The variables that are bits of the driven signals.
    free: HashSet<usize>,
}

impl<'a> Controls<'a> {
    pub fn new(design: &'a Design, circuit: &'a Circuit, words: &'a [Words]) -> Controls<'a> {
        let inputs = design.boundary.inputs.iter();
        let ports: HashMap<_, _> = inputs.map(|port| (&port.name, port)).collect();
        let port = |signal: usize| ports.get(&design.signals[signal].name).copied();
        let mut controls = Controls {
            circuit,
            words,
            driven: (0..words.len())
                .filter_map(|signal| Some((signal, Some(port(signal)?))))
                .collect(),
            stored: BTreeMap::new(),
            free: HashSet::new(),
        };
        let (finder, is_free) = (Finder::new(words), free_signals(design));
        for var in 1..=circuit.inputs + circuit.latches.len() {
            match finder.bit(controls.name(var)) {
                Some(Bit { signal, .. }) if is_free[signal] || port(signal).is_some() => {
                    controls.driven.insert(signal, port(signal));
                    controls.free.insert(var);
                }
                Some(bit) if var > circuit.inputs => _ = controls.stored.insert(var, bit),
                _ => {}
            }
        }
        controls
    }

    /// The signals and words that a simulator would not start with their values in step 0, which
    /// `digits` has: those with no initial value, and those whose asynchronous reset acts from the
    /// start, and so has no edge.
    pub fn to_start(&self, digits: &[Vec<String>]) -> BTreeSet<(usize, usize)> {
        let differs = |&(&var, bit): &(&usize, &Bit)| {
            let is_set = digits[bit.signal][bit.word].as_bytes()[bit.digit] == b'1';
            self.reset(var) != Some(if is_set { Lit::TRUE } else { Lit::FALSE })
        };
        let bits = self.stored.iter().filter(differs);
        bits.map(|(_, bit)| (bit.signal, bit.word)).collect()
    }

    /// Names a value that the testbench does not set, unless `bad` holds in this step whatever all
    /// those are.
    pub fn open_cause(&self, trace: &Trace, bad: Lit, step: usize) -> Option<String> {
        let is_open = |var, value| {
            !(self.free.contains(&var)
                || self.stored.contains_key(&var)
                || self.reset(var).is_some_and(|reset| reset.var() == 0)
                || in_simulation(self.name(var)) == Some(value))
        };
        let mut run = Ternary::start(self.circuit, trace).opening(&is_open);
        run.seek(|run| run.step == step);
        match run.value(bad) {
            Value::Open(var) => Some(self.name(var).to_owned()),
            Value::Known(_) => None,
        }
    }

    fn name(&self, var: usize) -> &'a str {
        let name = match self.circuit.node(var) {
            Node::Input(index) => self.circuit.name(Section::Input, index),
            Node::Latch(index) => self.circuit.name(Section::Latch, index),
            _ => None,
        };
        name.unwrap_or_default()
    }

    fn reset(&self, var: usize) -> Option<Lit> {
        match self.circuit.node(var) {
            Node::Latch(index) => Some(self.circuit.latches[index].reset),
            _ => None,
        }
    }
}

/// By signal: whether nothing in the design drives any of its bits.
fn free_signals(design: &Design) -> Vec<bool> {
    let inputs = design.model.inputs.iter();
    let widths: HashMap<_, _> = inputs
        .filter_map(|input| Some((input.name.as_ref()?, design.model.sort_of(input).width)))
        .collect();
    let constants: HashSet<_> = design.boundary.constants.iter().collect();
    let is_free = design.signals.iter().map(|signal| {
        let bounds = signal.shape.dimensions.iter().chain([&signal.shape.word]);
        let width = bounds.fold(1_usize, |width, it| width.saturating_mul(it.count()));
        widths.get(&signal.name) == Some(&width) || constants.contains(&signal.name)
    });
    is_free.collect()
}

/// The model has a free bit for some choices in which every simulator goes the same way.
fn in_simulation(name: &str) -> Option<bool> {
    match name.rsplit_once('$')?.1.split('#').next()? {
        "simulation" => Some(true),
        "balanced" | "follows" => Some(false),
        _ => None,
    }
}

/// Finds signals by the circuit's symbols, which are like `entries[2][0]`.
struct Finder<'a> {
    words: &'a [Words<'a>],
    by_name: HashMap<String, (usize, usize)>,
}

impl<'a> Finder<'a> {
    fn new(words: &'a [Words]) -> Finder<'a> {
        let mut by_name = HashMap::new();
        for (signal, words) in words.iter().enumerate() {
            let names = words.names().enumerate();
            by_name.extend(names.map(|(word, name)| (printable(&name), (signal, word))));
        }
        Finder { words, by_name }
    }

    fn bit(&self, symbol: &str) -> Option<Bit> {
        let (name, index) = match self.by_name.contains_key(symbol) {
            true => (symbol, 0),
            false => split_subscript(symbol)?,
        };
        let &(signal, word) = self.by_name.get(name)?;
        let left = self.words[signal].signal.shape.word.left;
        let digit = left.abs_diff(index) as usize;
        Some(Bit {
            signal,
            word,
            digit,
        })
    }
}
