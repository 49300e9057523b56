//! Reads of one arbitrary memory, and the memory that a model makes of them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_programs::{Node, Operator, Sort, TermId, Terms, Value};
use vouch_smt::terms::{Model, OBJECT_BITS};
use vouch_words::Gates;

use super::pointers::{add, constant, leaves, old_object, split};
use crate::bounded::solve::Blaster;
use crate::terms::{compute, typed};

/// One of the maps that memory consists of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Bytes,
    Tags,
    /// By object.
    Attribute(Operator),
}

/// A table, an object and an offset.
type Cell = (Table, u32, u64);

/// Two reads that give one cell different values. The later starts so far after the earlier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Clash {
    pub earlier: TermId,
    pub later: TermId,
    distance: i64,
}

/// By read, its free signals for each cell: the table, and the distance from the read's pointer.
#[derive(Default)]
pub struct Reads(FxHashMap<TermId, Vec<(Table, u32, Vec<Lit>)>>);

/// The cells that a read looks at.
fn cells(operator: Operator) -> impl Iterator<Item = (Table, u32)> {
    let (tables, count): (&[Table], _) = match operator {
        Operator::Load(sort @ Sort::Pointer(_)) => (&[Table::Bytes, Table::Tags], sort.bytes()),
        Operator::Load(sort) => (&[Table::Bytes], sort.bytes()),
        Operator::HoldsPointer(count) => (&[Table::Tags], Some(count)),
        _ => (&[], None),
    };
    let of_cells = tables
        .iter()
        .flat_map(move |&table| (0..count.unwrap_or(0)).map(move |at| (table, at)));
    of_cells.chain(count.is_none().then_some((Table::Attribute(operator), 0)))
}

fn cell(table: Table, pointer: Option<&Value>, distance: u32) -> Cell {
    match (table, pointer) {
        (Table::Attribute(_), Some(&Value::Pointer { object, .. })) => (table, object, 0),
        (
            _,
            Some(&Value::Pointer {
                width,
                object,
                offset,
            }),
        ) => (
            table,
            object,
            offset.wrapping_add(distance.into()) & u64::MAX >> (64 - width),
        ),
        _ => (table, 0, 0),
    }
}

fn number(bits: &[Lit], is_set: &dyn Fn(Lit) -> bool) -> u128 {
    (bits.iter().rev()).fold(0, |number, &bit| number << 1 | u128::from(is_set(bit)))
}

impl Reads {
    /// The signals of a new read.
    pub fn add(
        &mut self,
        gates: &mut Gates,
        term: TermId,
        operator: Operator,
        sort: Sort,
    ) -> Vec<Lit> {
        let own = cells(operator).map(|(table, at)| match (table, sort) {
            (Table::Bytes, _) => (table, at, leaves(gates, 8)),
            (Table::Tags, _) => (table, at, old_object(gates)),
            (_, Sort::Bits(width)) => (table, at, leaves(gates, width)),
            _ => (table, at, leaves(gates, 1)),
        });
        let own = self.0.entry(term).insert_entry(own.collect()).into_mut();
        let (tags, others): (Vec<_>, Vec<_>) = own.iter().partition(|it| it.0 == Table::Tags);
        let mut bits = Vec::from_iter(others.iter().flat_map(|it| it.2.iter().copied()));
        let no_object = constant(OBJECT_BITS as usize, 0);
        if let Operator::HoldsPointer(_) = operator {
            let clear = Vec::from_iter(tags.iter().map(|tag| gates.equal(&tag.2, &no_object)));
            bits.push(!gates.all(&clear));
        } else if let [first, rest @ ..] = &tags[..] {
            let agree = Vec::from_iter(rest.iter().map(|tag| gates.equal(&tag.2, &first.2)));
            let is_uniform = gates.all(&agree);
            bits.extend(gates.choose(is_uniform, &first.2, &no_object));
        }
        bits
    }

    /// The values that the solver gave the leaves of these terms, unless reads clash.
    pub fn model(
        &self,
        terms: &Terms,
        cone: &[TermId],
        blaster: &Blaster,
        is_set: &dyn Fn(Lit) -> bool,
    ) -> Result<Found, Vec<Clash>> {
        let (mut found, mut clashes) = (Found::default(), Vec::new());
        let (mut readers, mut values) = (
            FxHashMap::<Cell, (TermId, u32)>::default(),
            FxHashMap::default(),
        );
        for &term in cone {
            if let Node::Variable(_, sort) | Node::Old(_, sort) = *terms.node(term) {
                let bits = number(blaster.bits_of(term), is_set);
                found.variables.insert(term, typed(sort, bits));
            }
            let Some(own) = self.0.get(&term) else {
                continue;
            };
            // Whatever the address reads has come before it.
            let pointer = terms
                .operands(term)
                .first()
                .and_then(|&it| found.evaluate(terms, it, &mut values));
            for (table, at, bits) in own {
                let (cell, value) = (
                    cell(*table, pointer.as_ref(), *at),
                    number(bits, is_set) as u64,
                );
                match readers.entry(cell) {
                    Entry::Vacant(first) => {
                        first.insert((term, *at));
                        found.cells.insert(cell, value);
                    }
                    Entry::Occupied(_) if found.cells[&cell] == value => {}
                    Entry::Occupied(first) => {
                        let (earlier, there) = *first.get();
                        let clash = Clash {
                            earlier,
                            later: term,
                            distance: i64::from(there) - i64::from(*at),
                        };
                        clashes.extend((!clashes.contains(&clash)).then_some(clash));
                    }
                }
            }
        }
        if clashes.is_empty() {
            Ok(found)
        } else {
            Err(clashes)
        }
    }

    /// That two reads which are this far apart agree where they overlap.
    pub fn agreement(&self, terms: &Terms, blaster: &mut Blaster, clash: Clash) -> Lit {
        let [earlier, later] = [clash.earlier, clash.later];
        let pointers =
            [earlier, later].map(|read| blaster.bits_of(terms.operands(read)[0]).to_vec());
        let ([(start, object), (end, other)], gates) =
            ([0, 1].map(|it| split(&pointers[it])), &mut blaster.gates);
        let mut overlap = gates.equal(object, other);
        if !matches!(self.0[&later][0].0, Table::Attribute(_)) {
            let expected = add(gates, start, &constant(start.len(), clash.distance as u64));
            let is_that_far = gates.equal(&expected, end);
            overlap = gates.and(overlap, is_that_far);
        }
        let mut agree = Vec::new();
        for (table, at, bits) in &self.0[&later] {
            let is_same = |it: &&(Table, u32, _)| {
                it.0 == *table && i64::from(it.1) == i64::from(*at) + clash.distance
            };
            agree.extend(
                self.0[&earlier]
                    .iter()
                    .find(is_same)
                    .map(|it| gates.equal(&it.2, bits)),
            );
        }
        let agree = gates.all(&agree);
        gates.or(!overlap, agree)
    }
}

/// What it does not list is zero.
#[derive(Default)]
pub struct Found {
    variables: FxHashMap<TermId, Value>,
    cells: FxHashMap<Cell, u64>,
}

impl Found {
    fn evaluate(
        &self,
        terms: &Terms,
        root: TermId,
        values: &mut FxHashMap<TermId, Value>,
    ) -> Option<Value> {
        // Operands come first, so no leaf waits for another.
        for leaf in terms.cone([root]) {
            let value = match *terms.node(leaf) {
                _ if values.contains_key(&leaf) => continue,
                Node::Variable(_, sort) | Node::Old(_, sort) => self
                    .variables
                    .get(&leaf)
                    .cloned()
                    .unwrap_or_else(|| Value::zero(sort)),
                Node::Apply(operator, ref operands) if operator.reads_memory() => {
                    let pointer = operands
                        .first()
                        .and_then(|&it| compute(terms, it, values, &mut |_| None));
                    self.read(operator, terms.sort(leaf), pointer.as_ref())
                }
                _ => continue,
            };
            values.insert(leaf, value);
        }
        compute(terms, root, values, &mut |_| None)
    }

    fn read(&self, operator: Operator, sort: Sort, pointer: Option<&Value>) -> Value {
        let (mut bits, mut tags) = (0, Vec::new());
        for (table, at) in cells(operator) {
            let value = u128::from(
                self.cells
                    .get(&cell(table, pointer, at))
                    .copied()
                    .unwrap_or(0),
            );
            match table {
                Table::Tags => tags.push(value),
                _ => bits |= value << (8 * at),
            }
        }
        match sort {
            Sort::Pointer(width) if tags.iter().all(|&tag| tag == tags[0]) => {
                bits |= tags[0] << width
            }
            Sort::Bool => tags.iter().for_each(|tag| bits |= tag),
            _ => {}
        }
        typed(sort, bits)
    }
}

impl Model for Found {
    fn value(&self, terms: &Terms, term: TermId) -> Option<Value> {
        self.evaluate(terms, term, &mut FxHashMap::default())
    }
}
