//! Guesses the addresses at which a proof must follow a memory.
//!
//! Authors often name one, in a register that never changes. Otherwise the property may hold because
//! of *every* element. A *prophecy* then stands for any address, and the property is claimed only for
//! the run in which the prophecy is the address that the failure's data was read from.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_words::{Builder, Kind, Model, Operand, Operator, Sort, Variable};

use crate::memories::{Memories, Memory};
use crate::part::{Draft, Prophecy, delayed};

/// Each cell makes every lemma's search wider.
const MOST_NAMED: usize = 4;
const MOST_CONSTANT: usize = 16;
const MOST_PROPHECIES: usize = 2;
/// How many registers may lie between the use of the data and the bad state.
const MOST_DELAY: usize = 4;

/// The addresses of a memory that the model names, as terms of the draft.
pub fn named(
    model: &Model,
    memories: &Memories,
    memory: Memory,
    draft: &mut Draft,
) -> Vec<Operand> {
    let mut is_frozen = vec![false; model.node_count()];
    for node in model.nodes().filter(|&node| !model.sort(node).is_array()) {
        is_frozen[node.index()] = match model.variable(node) {
            Some(variable) => variable.next == Some(node),
            None => model.operands(node).iter().all(|it| is_frozen[it.index()]),
        };
    }
    let accesses = memories.accesses(model).filter(|it| it.0 == memory);
    let accessed = BTreeSet::from_iter(accesses.map(|(_, address)| address));
    let frozen = accessed.iter().filter(|it| is_frozen[it.index()]);
    let (constant, mut named): (Vec<_>, Vec<_>) =
        (frozen.map(|&it| draft.image(it))).partition(|&it| draft.builder.is_constant(it));

    // A register that an address is compared with, as a whole or in part.
    let width = model.sort(memory).address;
    for node in model.nodes() {
        let (Kind::Apply(Operator::Eq | Operator::Neq), &[a, b]) =
            (model.kind(node), model.operands(node))
        else {
            continue;
        };
        for (own, other) in [(a, b), (b, a)] {
            let register = draft.image(other);
            if !is_frozen[other.index()] || draft.builder.is_constant(register) {
                continue;
            }
            let lowest = |&address: &Operand| match (model.kind(address), model.operands(address)) {
                (&Kind::Apply(Operator::Slice(lowest)), &[whole]) if whole == own => Some(lowest),
                _ => None,
            };
            let whole = (model.sort(other).width == width).then_some(0);
            for lowest in accessed.iter().filter_map(lowest).chain(whole) {
                let address = draft.builder.slice(register, lowest, width);
                named.extend((!named.contains(&address)).then_some(address));
            }
        }
    }
    named.truncate(MOST_NAMED);
    named.extend(constant.into_iter().take(MOST_CONSTANT));
    named
}

/// What the prophecies of a model come to.
pub struct Foresight {
    /// That they all come true in this step, or may.
    pub comes_true: Operand,
    /// Bits that are never 1. A witness needs them to show that `comes_true` means that.
    pub absurdities: Vec<Operand>,
}

/// Adds prophecies for the reads of a memory whose data is used nearest to the bad states, and
/// returns them.
pub fn prophesy(
    model: &Model,
    memories: &Memories,
    memory: Memory,
    draft: &mut Draft,
    foresight: &mut Foresight,
) -> Vec<Operand> {
    let sort = Sort::word(model.sort(memory).address);
    let addresses = provenance(model, memories, memory, draft, |_, address| address, None);
    let mut prophecies = Vec::new();
    for (data, delay) in nearest_uses(model, &addresses) {
        let state = draft.builder.state(sort);
        draft.builder.define(state, None, Some(state));
        // One bit says what would take IC3 a lemma for each address: that two of them are equal.
        let is_foreseen = |builder: &mut Builder, address| builder.equal(address, state);
        let hits = provenance(
            model,
            memories,
            memory,
            draft,
            is_foreseen,
            Some(Builder::TRUE),
        );
        let registers =
            (model.states.iter().map(Variable::node)).filter(|it| hits.contains_key(it));
        let mut pairs = Vec::from_iter(
            registers
                .chain([data])
                .map(|it| (addresses[&it], hits[&it])),
        );
        let (builder, (mut instance, mut hit)) =
            (&mut draft.builder, (addresses[&data], hits[&data]));
        for _ in 0..delay {
            (instance, hit) = (
                delayed(builder, instance, None),
                delayed(builder, hit, Some(Builder::TRUE)),
            );
            pairs.push((instance, hit));
        }
        for (address, hit) in pairs {
            let is_foreseen = builder.equal(address, state);
            foresight.absurdities.push(builder.and(is_foreseen, !hit));
        }
        foresight.comes_true = builder.and(foresight.comes_true, hit);
        draft.prophecies.push(Prophecy { state, instance });
        prophecies.push(state);
    }
    prophecies
}

/// The first few words with different addresses that the bad states read, each with the number of
/// registers on the way.
fn nearest_uses(model: &Model, addresses: &FxHashMap<Operand, Operand>) -> Vec<(Operand, usize)> {
    let mut pending = VecDeque::from_iter(model.bits(Section::Bad).into_iter().map(|it| (it, 0)));
    let (mut seen, mut uses) = (vec![false; model.node_count()], Vec::new());
    while let Some((node, delay)) = pending.pop_front().filter(|_| uses.len() < MOST_PROPHECIES) {
        if std::mem::replace(&mut seen[node.index()], true) || model.sort(node).is_array() {
            continue;
        } else if let Some(address) = addresses.get(&node.plain()) {
            let is_same = |&(other, since): &(Operand, usize)| {
                (&addresses[&other], since) == (address, delay)
            };
            uses.extend((!uses.iter().any(is_same)).then_some((node.plain(), delay)));
            continue;
        }
        (model.operands(node).iter()).for_each(|&operand| pending.push_front((operand, delay)));
        let next = model.variable(node).and_then(|it| it.next);
        pending.extend(
            next.filter(|_| delay < MOST_DELAY)
                .map(|next| (next, delay + 1)),
        );
    }
    uses
}

/// For each word that may be, or be cut from, an element of the memory: the `label` of the address
/// that it was read from. That is built beside the registers and choices that carry the word, and
/// starts as `init`.
fn provenance(
    model: &Model,
    memories: &Memories,
    memory: Memory,
    draft: &mut Draft,
    label: impl Fn(&mut Builder, Operand) -> Operand,
    init: Option<Operand>,
) -> FxHashMap<Operand, Operand> {
    let (mut is_data, mut addresses) = (vec![false; model.node_count()], FxHashMap::default());
    for node in model.nodes() {
        if let (Kind::Apply(Operator::Read), &[array, address]) =
            (model.kind(node), model.operands(node))
            && memories.of_array(array) == memory
        {
            is_data[node.index()] = true;
            let address = draft.image(address);
            addresses.insert(node, label(&mut draft.builder, address));
        }
    }
    for _ in 0..=MOST_DELAY {
        for node in model.nodes().filter(|&node| !model.sort(node).is_array()) {
            is_data[node.index()] |= carried(model, node).any(|it| is_data[it.index()]);
        }
    }
    let registers = Vec::from_iter(model.states.iter().filter(|it| is_data[it.node().index()]));
    for register in &registers {
        let sort = init.map_or(Sort::word(model.sort(memory).address), |it| {
            draft.builder.sort(it)
        });
        addresses.insert(register.node(), draft.builder.state(sort));
    }
    for node in model.nodes().filter(|it| model.variable(*it).is_none()) {
        let sources = carried(model, node).filter_map(|it| addresses.get(&it.plain()).copied());
        let address = match (model.kind(node), &Vec::from_iter(sources)[..]) {
            (Kind::Apply(Operator::Ite), &[then, otherwise]) => {
                let select = draft.image(model.operands(node)[0]);
                draft.builder.ite(select, then, otherwise)
            }
            (_, &[first, ..]) => first,
            (_, []) => continue,
        };
        addresses.insert(node, address);
    }
    for register in registers {
        let next = register.next.map(|next| addresses[&next.plain()]);
        (draft.builder).define(addresses[&register.node()], init, next);
    }
    addresses
}

/// The nodes whose bits this one passes on.
fn carried(model: &Model, node: Operand) -> impl Iterator<Item = Operand> {
    use Operator::*;
    let operands = match (model.kind(node), model.operands(node)) {
        (Kind::Apply(Ite), operands) => &operands[1..],
        (Kind::Apply(Not | Slice(_) | Concat | Uext | Sext), operands) => operands,
        _ => &[],
    };
    (operands.iter().copied()).chain(model.variable(node).and_then(|it| it.next))
}
