//! The values of terms in a shape, and the cases that it must be taken apart into for that.

use std::sync::Arc;

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_programs::{BottomUp, Node as Term, Operator, Sort, TermId, Terms};

use crate::segments::segment_at;
use crate::{Datum, Kind, Name, Node, Object, Shape, Tag};

/// The error has shapes that together have the same states, and say more.
pub(crate) type Evaluated<T> = Result<T, Vec<Shape>>;

pub(crate) struct Evaluation<'a> {
    pub terms: &'a Terms,
    pub kinds: &'a [Kind],
    pub shape: &'a Shape,
    pub values: &'a mut FxHashMap<TermId, Datum>,
}

impl Evaluation<'_> {
    pub fn value(&mut self, root: TermId) -> Evaluated<Datum> {
        let mut walk = BottomUp::new(root);
        while let Some(term) = walk.next(self.terms, self.values) {
            let any = Datum::any(self.terms.sort(term));
            let value = match self.terms.node(term) {
                Term::Constant(value) => Datum::of(value).unwrap_or(any),
                Term::Variable(id, _) => self.shape.variables.get(id).copied().unwrap_or(any),
                Term::Old(..) => any,
                Term::Apply(operator, operands) => {
                    self.apply(*operator, operands, self.terms.sort(term))?
                }
            };
            self.values.insert(term, value);
        }
        Ok(self.values[&root])
    }

    /// The same for a truth value, which is decided if cases can do that.
    pub fn condition(&mut self, root: TermId) -> Evaluated<Datum> {
        let value = self.value(root)?;
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            if self.terms.sort(term) == Sort::Bool && self.values[&term].bits().is_none() {
                self.split(term).map_or(Ok(()), Err)?;
                pending.extend(self.terms.operands(term).iter().rev());
            }
        }
        Ok(value)
    }

    /// The live object that a pointer is sure to lead into.
    pub fn object(&self, pointer: Datum) -> Evaluated<Option<(Name, &Object)>> {
        let Tag::Object(name) = pointer.tag else {
            return Ok(None);
        };
        match self.shape.nodes.get(&name).map(|it| &**it) {
            Some(Node::Object(object)) => Ok(Some((name, object))),
            _ => Err(self.shape.unfolded(self.kinds, name)),
        }
    }

    fn apply(&mut self, operator: Operator, terms: &[TermId], sort: Sort) -> Evaluated<Datum> {
        let operands = terms
            .iter()
            .map(|it| (self.values[it], self.terms.sort(*it)));
        let operands: ArrayVec<_, 3> = operands.collect();
        match (operator, &operands[..]) {
            (Operator::Leaked, _) => {
                let is_kept = !self.shape.has_others && self.shape.unreached(self.kinds).is_empty();
                return Ok(Datum::truth(is_kept.then_some(false)));
            }
            (Operator::HasBlocks, _) => {
                let is_off_heap =
                    |node: &Arc<Node>| matches!(&**node, Node::Object(it) if !it.on_heap);
                let has_none = !self.shape.has_others && self.shape.nodes.values().all(is_off_heap);
                return Ok(Datum::truth(has_none.then_some(false)));
            }
            (_, &[(pointer, _)]) if operator.reads_memory() => {
                return self.read(operator, pointer, sort);
            }
            (Operator::IfThenElse, _) => _ = self.condition(terms[0])?,
            (Operator::Equal | Operator::SameObject, &[(a, _), (b, _)]) => {
                // The ends of a segment may be one object.
                if let (Tag::Object(a), Tag::Object(b)) = (a.tag, b.tag)
                    && let Some((first, segment)) = segment_at(&self.shape.nodes, a)
                    && [[a, b], [b, a]].contains(&[first, segment.last])
                {
                    return Err(self.shape.unfolded(self.kinds, first));
                }
            }
            _ => {}
        }
        Ok(Datum::apply(operator, &operands, sort))
    }

    fn read(&self, operator: Operator, pointer: Datum, sort: Sort) -> Evaluated<Datum> {
        let Some((_, object)) = self.object(pointer)? else {
            return Ok(match (operator, pointer.tag) {
                (Operator::IsLive, Tag::None | Tag::Dead) => Datum::truth(Some(false)),
                _ => Datum::any(sort),
            });
        };
        let cells =
            |count: u32| Some(object.read(Object::offset(pointer, count.into())?, count.into()));
        let value = match operator {
            Operator::IsLive => Some(Datum::truth(Some(true))),
            Operator::IsOnHeap => Some(Datum::truth(Some(object.on_heap))),
            Operator::Size => Some(object.size),
            Operator::HoldsPointer(count) => cells(count)
                .map(|it| Datum::truth((it.tag != Tag::Any).then_some(it.tag != Tag::None))),
            Operator::Load(Sort::Pointer(width)) => cells(width / 8),
            _ => sort.bytes().and_then(cells).map(|it| it.tagged(Tag::None)),
        };
        Ok(value.unwrap_or(Datum::any(sort)))
    }

    /// Cases by the value of a variable or a cell that this truth value compares with a constant. Any
    /// choice of cases is sound.
    fn split(&self, term: TermId) -> Option<Vec<Shape>> {
        use Operator::*;
        let (operator, &[a, b]) = (self.terms.operator(term), self.terms.operands(term)) else {
            return self.split_at(term, [0, 1]);
        };
        let (mut leaf, constant, is_left) = match [a, b].map(|it| self.values[&it].bits()) {
            [_, Some(constant)] => (a, constant, true),
            [constant, _] => (b, constant?, false),
        };
        let mut sign = match operator? {
            Less(sign) | LessOrEqual(sign) => Some(sign),
            Equal => None,
            _ => return None,
        };
        while let Some(Extend(own, _)) = self.terms.operator(leaf) {
            (leaf, sign) = (self.terms.operands(leaf)[0], sign.and(Some(own)));
        }
        let above = constant.wrapping_add(1);
        let turn = if is_left == matches!(operator, Some(Less(_))) {
            constant
        } else {
            above
        };
        let least = sign.map(|sign| self.values[&leaf].least(sign));
        self.split_at(leaf, least.map_or([constant, above], |least| [least, turn]))
    }

    fn split_at(&self, leaf: TermId, points: [u128; 2]) -> Option<Vec<Shape>> {
        let with = |change: &dyn Fn(&mut Shape)| {
            let mut shape = self.shape.clone();
            change(&mut shape);
            shape
        };
        let cases: Vec<Shape> = match self.terms.node(leaf) {
            &Term::Variable(id, _) => (self.values[&leaf].split(points).into_iter())
                .map(|part| with(&|shape| _ = shape.variables.insert(id, part)))
                .collect(),
            Term::Apply(Operator::Load(sort), operands) => {
                let (pointer, count) = (self.values[&operands[0]], sort.bytes()?.into());
                let ((name, object), offset) =
                    (self.object(pointer).ok()??, Object::offset(pointer, count)?);
                let case = |part| {
                    let mut object = object.clone();
                    object.write(offset, part);
                    let node = Arc::new(Node::Object(object));
                    with(&|shape| _ = shape.nodes.insert(name, node.clone()))
                };
                object
                    .read(offset, count)
                    .split(points)
                    .into_iter()
                    .map(case)
                    .collect()
            }
            _ => return None,
        };
        (cases.len() > 1).then_some(cases)
    }
}
