//! Following all paths from a shape, one by one.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, Origin, Program, Statement, TermId};

use crate::evaluate::{Evaluated, Evaluation};
use crate::{Datum, Kind, Name, Node, Object, Shape, Tag};

/// In bytes, of a fill or a copy.
const LONGEST_WRITE: u128 = 1 << 12;

pub enum Event {
    /// Nothing has come of this step yet.
    Step,
    Arrival(LocationId, Shape),
    Target(LocationId),
    /// What the statement here makes of a shape is not known.
    Stuck(LocationId),
}

/// What a statement changes besides its variable.
enum Effect {
    Nothing,
    Value(Datum),
    Allocation(Object),
    Release(Name),
    Write(Name, u64, Vec<(u64, Datum)>),
}

/// Its events have every way for a run from the shape to come to a cut or a target.
pub struct Run<'a> {
    program: &'a Program,
    cuts: &'a BTreeSet<LocationId>,
    /// Each with whether it has just come there by an edge.
    pending: Vec<(LocationId, Shape, bool)>,
    values: FxHashMap<TermId, Datum>,
}

impl<'a> Run<'a> {
    /// It is endless unless every loop has a cut.
    pub fn new(
        program: &'a Program,
        cuts: &'a BTreeSet<LocationId>,
        from: LocationId,
        shape: Shape,
    ) -> Self {
        Run {
            program,
            cuts,
            pending: vec![(from, shape, false)],
            values: FxHashMap::default(),
        }
    }

    pub fn next(&mut self, kinds: &[Kind]) -> Option<Event> {
        let (at, shape, has_come) = self.pending.pop()?;
        if self.program.location(at).target.is_some() {
            return Some(Event::Target(at));
        } else if has_come && self.cuts.contains(&at) {
            return Some(Event::Arrival(at, shape));
        }
        self.values.clear();
        let mut evaluation = Evaluation {
            terms: &self.program.terms,
            kinds,
            shape: &shape,
            values: &mut self.values,
        };
        let edges = &self.program.location(at).edges;
        let effects = edges.iter().map(|edge| {
            let is_enabled = match edge.statement {
                Statement::Assume(condition) => evaluation.condition(condition)?.bits() != Some(0),
                _ => true,
            };
            let effect = effect(self.program, &mut evaluation, at, &edge.statement)?;
            Ok(is_enabled.then_some((edge, effect)))
        });
        let ways = match effects
            .filter_map(Result::transpose)
            .collect::<Evaluated<Vec<_>>>()
        {
            Ok(ways) => ways,
            Err(cases) => {
                (self.pending).extend(cases.into_iter().map(|case| (at, case, false)));
                return Some(Event::Step);
            }
        };
        for (mut shape, (edge, effect)) in std::iter::repeat_n(shape, ways.len()).zip(ways) {
            let Some(effect) = effect else {
                return Some(Event::Stuck(at));
            };
            let value = shape.undergo(effect);
            shape.variables.extend(edge.statement.assigned().zip(value));
            self.pending.push((edge.to, shape, true));
        }
        Some(Event::Step)
    }
}

/// `None` if it is not known.
fn effect(
    program: &Program,
    evaluation: &mut Evaluation,
    at: LocationId,
    statement: &Statement,
) -> Evaluated<Option<Effect>> {
    let values = statement.terms().into_iter().map(|it| evaluation.value(it));
    let values = values.collect::<Evaluated<Vec<Datum>>>()?;
    let cells = |pointer: Datum, length: Datum| {
        let count = length
            .bits()
            .filter(|&it| it <= LONGEST_WRITE)
            .map(|it| it as u64);
        let place = count.and_then(|count| Some((Object::offset(pointer, count)?, count)));
        Evaluated::Ok(evaluation.object(pointer)?.zip(place))
    };
    Ok(match *statement {
        Statement::Skip | Statement::Assume(_) => Some(Effect::Nothing),
        Statement::Assign(..) => Some(Effect::Value(values[0])),
        Statement::Havoc(variable, ref origin) => {
            let any = Datum::any(program.variable(variable).sort);
            (*origin != Origin::PassedOver).then_some(Effect::Value(any.tagged(Tag::None)))
        }
        Statement::Allocate {
            on_heap, zeroed, ..
        } => Some(Effect::Allocation(Object::new(
            values[0],
            on_heap,
            zeroed,
            Some(at),
        ))),
        Statement::Release(_) => match evaluation.object(values[0])? {
            Some((name, _)) if name as usize > program.statics.len() => Some(Effect::Release(name)),
            _ => (values[0].tag != Tag::Any).then_some(Effect::Nothing),
        },
        Statement::Store { .. } => cells(values[0], Datum::known(8, (values[1].width / 8).into()))?
            .map(|((name, _), (offset, _))| Effect::Write(name, offset, vec![(0, values[1])])),
        Statement::Fill { .. } => {
            cells(values[0], values[2])?.map(|((name, _), (offset, count))| {
                Effect::Write(name, offset, (0..count).map(|at| (at, values[1])).collect())
            })
        }
        Statement::Copy { .. } => (cells(values[0], values[2])?.zip(cells(values[1], values[2])?))
            .map(|(((name, _), (offset, _)), ((_, source), (from, count)))| {
                Effect::Write(name, offset, source.values(from, count))
            }),
        Statement::Call { .. } | Statement::External { .. } => None,
    })
}

impl Shape {
    /// Gives the value of the statement's variable.
    fn undergo(&mut self, effect: Effect) -> Option<Datum> {
        match effect {
            Effect::Nothing => {}
            Effect::Value(value) => return Some(value),
            Effect::Allocation(object) => {
                let (name, start) = (self.new_name(), Datum::known(object.size.width, 0));
                self.nodes.insert(name, Arc::new(Node::Object(object)));
                return Some(start.tagged(Tag::Object(name)));
            }
            Effect::Release(name) => {
                self.nodes.remove(&name);
                self.replace(Tag::Object(name), Tag::Dead);
            }
            Effect::Write(name, offset, values) => {
                let Some(Node::Object(object)) = self.nodes.get_mut(&name).map(Arc::make_mut)
                else {
                    unreachable!("it has been unfolded");
                };
                (values.into_iter()).for_each(|(at, value)| object.write(offset + at, value));
            }
        }
        None
    }
}
