//! The word-level graph while the design is lowered, and what each of its leaves stands for.
//!
//! Processes are executed in no special order, so they read *wires*: leaves that get a definition
//! later. [`Inliner`] then replaces each wire by its definition.

mod inline;
mod pieces;
mod signals;

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_words::{Builder, Operand, Operator, Sort, ValueSets};

pub use self::inline::Inliner;
pub use self::pieces::{Piece, Pieces};
pub use self::signals::Signals;
use crate::design::Label;
use crate::tree::{Place, Refusal, SignalId};

pub const TRUE: Operand = Builder::TRUE;
pub const FALSE: Operand = Builder::FALSE;

pub enum Origin {
    /// Stands for some bits of a signal, until it is inlined.
    Wire(SignalId),
    /// An input of the top module.
    Port(Label),
    /// An input or a state that is 0 or 1 in simulation too, such as an `anyseq` or a monitor's.
    Known(Label),
    /// What stands for a signal that is cut.
    Cut(Label),
    /// A state that is `x` in simulation, as far as it has no initial value.
    Stored(Label),
    /// An `x`: any value in each step.
    Unknown(Option<Label>),
    /// The same, for a signal that nothing drives.
    Undriven(Label),
    /// Whether some value is `x` in simulation. It is defined as false if that cannot be.
    UnknownTest(Place),
    /// What cannot be modelled, and is refused if a property or an output depends on it.
    Fault(Refusal),
}

impl Origin {
    pub fn label(&self) -> Option<&Label> {
        match self {
            Origin::Port(label)
            | Origin::Known(label)
            | Origin::Cut(label)
            | Origin::Stored(label)
            | Origin::Undriven(label) => Some(label),
            Origin::Unknown(label) => label.as_ref(),
            Origin::Wire(_) | Origin::UnknownTest(_) | Origin::Fault(_) => None,
        }
    }
}

#[derive(Default)]
pub struct Graph {
    builder: Builder,
    value_sets: ValueSets,
    origins: FxHashMap<Operand, Origin>,
    definitions: FxHashMap<Operand, Operand>,
    /// Every state, in the order of their making.
    pub states: Vec<Operand>,
    /// Each leaf of [`Origin::UnknownTest`] that may yet be defined, with the values that it tests.
    pub unknown_tests: Vec<(Operand, Vec<Operand>)>,
    /// The same for `a === b` in an assumption: the leaf, with `a` and `b`.
    pub assumed_comparisons: Vec<(Operand, [Operand; 2])>,
    /// Each leaf that is to say whether its value starts as 0 or 1 in simulation too.
    pub known_tests: Vec<(Operand, Operand)>,
    /// Whether only what silicon does counts, where a simulator may differ. So it is to Yosys.
    pub is_silicon: bool,
    first_step: Option<Operand>,
    later_steps: FxHashMap<usize, Operand>,
    is_simulation: Option<Operand>,
}

impl Deref for Graph {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Graph {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Graph {
    pub fn leaf(&mut self, sort: Sort, origin: Origin) -> Operand {
        let leaf = self.builder.input(sort);
        self.origins.insert(leaf, origin);
        leaf
    }

    /// A state that keeps whatever value it starts with, until it is defined otherwise.
    pub fn state(&mut self, sort: Sort, origin: Origin) -> Operand {
        let state = self.builder.state(sort);
        self.builder.define(state, None, Some(state));
        self.origins.insert(state, origin);
        self.states.push(state);
        state
    }

    /// A new `x`.
    pub fn unknown(&mut self, width: usize) -> Operand {
        self.leaf(Sort::word(width), Origin::Unknown(None))
    }

    /// A free bit, for which of two things happens.
    pub fn choice(&mut self, name: String) -> Operand {
        self.leaf(Sort::BOOLEAN, Origin::Known(Label::new(name, 1)))
    }

    /// The same, where 1 is what silicon does and 0 what a simulator may do.
    pub fn as_in_silicon(&mut self, name: String) -> Operand {
        if self.is_silicon {
            TRUE
        } else {
            self.choice(name)
        }
    }

    /// `value` if `is_known`, and else `x`.
    pub fn known_if(&mut self, is_known: Operand, value: Operand) -> Operand {
        if is_known == TRUE {
            return value;
        }
        let unknown = self.unknown(self.width(value));
        self.ite(is_known, value, unknown)
    }

    /// `value`, with an `x` for each bit of `mask`.
    pub fn unknown_under(&mut self, mask: Operand, value: Operand) -> Operand {
        self.replace_under(mask, value, Graph::unknown)
    }

    /// `value`, with a 0 for each bit of `mask`.
    pub fn without(&mut self, value: Operand, mask: Operand) -> Operand {
        self.replace_under(mask, value, |graph, width| graph.zeros(width))
    }

    /// A constant mask cuts the word into runs, so that the bits outside it stay plain to see.
    fn replace_under(
        &mut self,
        mask: Operand,
        value: Operand,
        new: fn(&mut Graph, usize) -> Operand,
    ) -> Operand {
        let width = self.width(value);
        let bits = match self.value(mask) {
            _ if self.is_zero(mask) => return value,
            Some(mask) => Vec::from_iter((0..width as u64).rev().map(|bit| mask.bit(bit))),
            None => {
                let new = new(self, width);
                return self.blend(mask, new, value);
            }
        };
        let (mut parts, mut below) = (Vec::new(), width);
        for run in bits.chunk_by(|high, low| high == low) {
            below -= run.len();
            parts.push(match run[0] {
                true => new(self, run.len()),
                false => self.slice(value, below, run.len()),
            });
        }
        self.concat(&parts)
    }

    /// The bits of `then` where `mask` has a 1, and elsewhere those of `otherwise`.
    pub fn blend(&mut self, mask: Operand, then: Operand, otherwise: Operand) -> Operand {
        let (then, otherwise) = (self.and(mask, then), self.and(!mask, otherwise));
        self.or(then, otherwise)
    }

    /// An array in which one word has these bits, as far as they are assigned.
    pub fn store(&mut self, array: Operand, address: Operand, assigned: &Pieces) -> Operand {
        let enable = self.any_of(assigned.iter().map(|(_, piece)| piece.is_assigned));
        let mut if_enabled = Pieces::default();
        for (bits, Piece { value, is_assigned }) in assigned.iter() {
            let when = if is_assigned == enable {
                TRUE
            } else {
                is_assigned
            };
            if_enabled.write(self, bits.start, value, when);
        }
        let word = if_enabled.read(self, 0..self.width(array), |graph, kept| {
            let old = graph.read(array, address);
            graph.slice(old, kept.start, kept.len())
        });
        let written = self.write(array, address, word);
        self.ite(enable, written, array)
    }

    pub fn any_of(&mut self, bits: impl IntoIterator<Item = Operand>) -> Operand {
        bits.into_iter().fold(FALSE, |any, bit| self.or(any, bit))
    }

    /// A number in two's complement.
    pub fn integer(&mut self, number: i64, width: usize) -> Operand {
        let bits = self.constant(number as u64, 64);
        self.resize(bits, width, true)
    }

    /// The same, as wide as `other`.
    pub fn integer_like(&mut self, number: i64, other: Operand) -> Operand {
        self.integer(number, self.width(other))
    }

    /// A constant, if the node can be seen to have only one value.
    pub fn settle(&mut self, node: Operand) -> Operand {
        self.value_sets.settle(&mut self.builder, node)
    }

    /// A state that has the value of `node` in the step before.
    pub fn delayed(&mut self, node: Operand, init: Option<Operand>, name: String) -> Operand {
        let label = Label::new(name, self.width(node));
        let state = self.state(self.sort(node), Origin::Known(label));
        self.builder.define(state, init, Some(node));
        state
    }

    /// The bit that is 1 in step 0 only.
    pub fn first_step(&mut self) -> Operand {
        let first = (self.first_step)
            .unwrap_or_else(|| self.delayed(FALSE, Some(TRUE), "$initstate".into()));
        *self.first_step.insert(first)
    }

    /// Whether `event` held in at least `count` of the steps before this one.
    pub fn has_counted(&mut self, event: Operand, count: usize, name: String) -> Operand {
        let Some(width) = count.checked_ilog2().map(|log| log as usize + 1) else {
            return TRUE;
        };
        let counter = self.state(Sort::word(width), Origin::Known(Label::new(name, width)));
        let (zero, full) = (self.zeros(width), self.constant(count, width));
        let is_full = self.equal(counter, full);
        let goes_on = self.and(event, !is_full);
        let one = self.resize(goes_on, width, false);
        let next = self.binary(Operator::Add, counter, one);
        self.builder.define(counter, Some(zero), Some(next));
        is_full
    }

    /// The bit that is 1 in this step and all later ones.
    pub fn has_come_to(&mut self, step: usize) -> Operand {
        if step == 1 {
            return !self.first_step();
        }
        let known = self.later_steps.get(&step).copied();
        let bit = known.unwrap_or_else(|| self.has_counted(TRUE, step, "$step".into()));
        *self.later_steps.entry(step).or_insert(bit)
    }

    /// A free constant: whether the code that synthesis skips is there.
    pub fn is_simulation(&mut self) -> Operand {
        if self.is_silicon {
            return FALSE;
        }
        let origin = Origin::Known(Label::new("$simulation", 1));
        let bit = (self.is_simulation).unwrap_or_else(|| self.state(Sort::BOOLEAN, origin));
        *self.is_simulation.insert(bit)
    }

    pub fn connect(&mut self, wire: Operand, value: Operand) {
        debug_assert_eq!(self.sort(wire), self.sort(value));
        self.definitions.insert(wire, value);
    }

    pub fn set_origin(&mut self, leaf: Operand, origin: Origin) {
        self.origins.insert(leaf, origin);
    }

    pub fn origin(&self, node: Operand) -> Option<&Origin> {
        self.origins.get(&node.plain())
    }

    /// The nodes that the roots are computed from, themselves included, in a fixed order. `more`
    /// gives the nodes to go on with from each one, or None to stop there.
    pub fn search(
        &self,
        roots: impl IntoIterator<Item = Operand>,
        mut more: impl FnMut(Operand) -> Option<Vec<Operand>>,
    ) -> Vec<Operand> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(roots);
        while let Some(node) = pending.pop().map(Operand::plain) {
            if seen.insert(node)
                && let Some(others) = more(node)
            {
                found.push(node);
                pending.extend(others);
                pending.extend(
                    self.application(node)
                        .map_or(&[][..], |(_, operands)| operands),
                );
            }
        }
        found
    }

    /// The roots and their operands, down to the leaves.
    pub fn cone(&self, roots: impl IntoIterator<Item = Operand>) -> Vec<Operand> {
        self.search(roots, |_| Some(Vec::new()))
    }

    /// The same, and on through wires and earlier steps.
    pub fn history(&self, roots: impl IntoIterator<Item = Operand>) -> Vec<Operand> {
        self.search(roots, |node| Some(self.behind(node)))
    }

    /// A wire's definition, or a state's initial and next value.
    pub fn behind(&self, leaf: Operand) -> Vec<Operand> {
        let state = self.as_state(leaf).into_iter();
        let values = state.flat_map(|state| state.init.into_iter().chain(state.next));
        values.chain(self.definitions.get(&leaf).copied()).collect()
    }

    /// A copy of `root` in which `replace` has its say on each node, which it gets not inverted.
    pub fn substitute(
        &mut self,
        root: Operand,
        done: &mut FxHashMap<Operand, Operand>,
        mut replace: impl FnMut(&mut Graph, Operand) -> Option<Operand>,
    ) -> Operand {
        let copy = |done: &FxHashMap<_, Operand>, old: Operand| {
            Some(done.get(&old.plain())?.negated_if(old.is_negated()))
        };
        let mut pending = vec![(root.plain(), false)];
        while let Some((node, is_ready)) = pending.pop() {
            if done.contains_key(&node) {
                continue;
            }
            let replaced = if is_ready { None } else { replace(self, node) };
            match (replaced, self.application(node)) {
                (None, Some((_, operands))) if !is_ready => {
                    pending.push((node, true));
                    pending.extend(operands.iter().map(|it| (it.plain(), false)));
                }
                (None, Some((operator, operands))) => {
                    let operands = Vec::from_iter(operands.iter().filter_map(|&it| copy(done, it)));
                    let width = self.width(node);
                    done.insert(node, self.apply(operator, &operands, width));
                }
                _ => drop(done.insert(node, replaced.unwrap_or(node))),
            }
        }
        done[&root.plain()].negated_if(root.is_negated())
    }
}
