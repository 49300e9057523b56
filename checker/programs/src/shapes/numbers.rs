//! Forgetting what would make shapes endless: dead variables, garbage, and numbers that keep changing.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, Node as Term, Operator, Program, Sort, Value, VariableId};
use vouch_shapes::{Datum, Kind, Name, Node, Shape, Tag};

use super::Detail;
use super::classes::{Class, Classes};
use super::graph::Graph;
use crate::symbolic::Flow;

/// So many ranges may be seen in one place before it is taken to hold anything.
const VARIABLE_RANGES: usize = 3;
const CELL_RANGES: usize = 14;
/// A variable that is compared with a constant up to this may count up to it.
const HIGHEST_COUNT: u128 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(LocationId, VariableId),
    Static(Name, u64),
    Cell(Class, u64),
}

pub struct Numbers<'a> {
    flow: &'a Flow,
    detail: Detail,
    pointer_bits: u32,
    looks_for_leaks: bool,
    /// By variable, how many ranges it may have at a cut.
    limits: Vec<usize>,
    /// `None` once they were too many.
    seen: FxHashMap<Place, Option<Vec<Datum>>>,
}

impl<'a> Numbers<'a> {
    pub fn new(program: &Program, flow: &'a Flow, detail: Detail) -> Self {
        let (terms, used) = (&program.terms, program.used_terms());
        let limit = |sort| match sort {
            Sort::Pointer(_) => HIGHEST_COUNT as usize,
            _ => VARIABLE_RANGES,
        };
        let mut limits = Vec::from_iter(program.variables.iter().map(|it| limit(it.sort)));
        for &term in &used {
            if let (Some(Operator::Equal | Operator::Less(_) | Operator::LessOrEqual(_)), &[a, b]) =
                (terms.operator(term), terms.operands(term))
            {
                for pair in [[a, b], [b, a]] {
                    if let [
                        Term::Variable(id, _),
                        &Term::Constant(Value::Bits { bits, .. }),
                    ] = pair.map(|it| terms.node(it))
                        && bits <= HIGHEST_COUNT
                    {
                        limits[id.index()] = limits[id.index()].max(bits as usize + 2);
                    }
                }
            }
        }
        Numbers {
            flow,
            detail,
            pointer_bits: program.pointer_bits,
            looks_for_leaks: used
                .iter()
                .any(|&it| terms.operator(it) == Some(Operator::Leaked)),
            limits,
            seen: FxHashMap::default(),
        }
    }

    /// A dead variable stays only if a block would seem lost without it.
    pub fn forget_variables(&mut self, at: LocationId, shape: &mut Shape, kinds: &[Kind]) {
        let is_live = |id: &VariableId| self.flow.live[at.index()].binary_search(id).is_ok();
        let dead;
        (shape.variables, dead) = shape.variables.iter().partition(|it| is_live(it.0));
        if self.looks_for_leaks {
            let mut lost = shape.unreached(kinds).len();
            for (id, datum) in dead
                .into_iter()
                .filter(|it| matches!(it.1.tag, Tag::Object(_)))
            {
                shape.variables.insert(id, datum);
                match shape.unreached(kinds).len() {
                    fewer if fewer < lost => lost = fewer,
                    _ => _ = shape.variables.remove(&id),
                }
            }
        } else {
            let (kept, before) = (Graph::of(shape).in_order(), shape.nodes.len());
            shape.nodes.retain(|name, _| kept.contains(name));
            shape.has_others |= shape.nodes.len() < before;
        }
        shape.variables.retain(|&id, datum| {
            *datum = self.widened(Place::Variable(at, id), *datum, self.limits[id.index()]);
            let is_pointer = datum.tag != Tag::None && datum.tag != Tag::Any;
            is_pointer || !datum.includes(Datum::any_number(datum.width))
        });
    }

    pub fn forget_cells(&mut self, shape: &mut Shape, classes: &Classes) {
        let null = Datum::known(self.pointer_bits, 0);
        for (&name, node) in &mut shape.nodes {
            let Node::Object(object) = Arc::make_mut(node) else {
                continue;
            };
            object.origin = object.origin.map(|it| classes.of(it));
            for (&offset, datum) in &mut object.cells {
                // The front end's notes about a byte lie beyond the size.
                let is_data =
                    datum.tag == Tag::None && *datum != null && object.size.exceeds(offset.into());
                let place = object
                    .origin
                    .map_or(Place::Static(name, offset), |it| Place::Cell(it, offset));
                *datum = match self.detail {
                    Detail::None if is_data && object.on_heap => Datum::any_number(datum.width),
                    _ => self.widened(place, *datum, CELL_RANGES),
                };
            }
            let any_byte = object.rest == Datum::any_number(8);
            (object.cells).retain(|_, it| !any_byte || *it != Datum::any_number(it.width));
        }
    }

    fn widened(&mut self, place: Place, datum: Datum, limit: usize) -> Datum {
        let (bits, any) = (datum.tagged(Tag::None), Datum::any_number(datum.width));
        let entry = self.seen.entry(place).or_insert_with(|| Some(Vec::new()));
        let Some(seen) = entry.as_mut().filter(|_| bits != any) else {
            return any.tagged(datum.tag);
        };
        let stays_exact = bits.bits().is_some()
            && (self.detail == Detail::Order || !matches!(place, Place::Cell(..)));
        if let Some(wider) = seen
            .iter()
            .find(|&&it| it == bits || !stays_exact && it.includes(bits))
        {
            return wider.tagged(datum.tag);
        } else if seen.len() == limit {
            *entry = None;
            return any.tagged(datum.tag);
        }
        seen.push(bits);
        datum
    }
}
