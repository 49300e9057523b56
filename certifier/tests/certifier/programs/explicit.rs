//! The truth about small programs, from visiting every state. It shares nothing with the certifier.

use std::collections::{BTreeMap, HashSet, VecDeque};

use vouch_evidence::programs::{Bounds, Counterexample};
use vouch_programs::*;

/// The programs keep their integer inputs within this distance of zero.
pub const REACH: i32 = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    pub at: LocationId,
    /// Those of globals count only in the innermost frame.
    values: Vec<Value>,
    old: Vec<Value>,
    repeats: BTreeMap<LocationId, u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub frame: Frame,
    callers: Vec<Frame>,
    /// Size, whether it is live, and whether it is on the heap.
    objects: Vec<(u64, bool, bool)>,
    /// Bytes and tags. Arbitrary bytes are taken to be zero.
    cells: BTreeMap<(u32, u32), (u8, u32)>,
}

#[derive(Default)]
pub struct Truth {
    pub states: Vec<(State, Counterexample)>,
    pub exceeds_bounds: bool,
}

/// All states within the bounds, each with a way to it; `None` if there are more than `most`.
pub fn search(program: &Program, bounds: Option<&Bounds>, most: usize) -> Option<Truth> {
    let mut loops = BTreeMap::new();
    for index in 0..program.procedures.len() {
        members(&program.components(ProcedureId(index as u32)), &mut loops);
    }
    let statics = program.statics.iter().map(|it| (it.size, true, false));
    let start = State {
        frame: frame(program, program.start, zeros(program)),
        callers: Vec::new(),
        objects: [(0, false, false)].into_iter().chain(statics).collect(),
        cells: BTreeMap::new(),
    };
    let (mut truth, mut seen) = (Truth::default(), HashSet::new());
    let mut pending = VecDeque::from([(start, Counterexample::default())]);
    while let Some((state, choices)) = pending.pop_front() {
        if let Some(bounds) = bounds {
            let exceeds = |(head, count)| count > bounds.iterations.get(head).unwrap_or(&0);
            if state.callers.len() > bounds.calls as usize
                || state.frame.repeats.iter().any(exceeds)
            {
                truth.exceeds_bounds = true;
                continue;
            }
        }
        let is_huge = |value: &Value| matches!(value, Value::Integer(number) if number.bits() > 64);
        if seen.len() > most || state.callers.len() > 8 || state.frame.values.iter().any(is_huge) {
            return None;
        }
        if !seen.insert(state.clone()) {
            continue;
        }
        for (mut next, from, choices) in state.successors(program, &choices) {
            if let Some(body) = loops.get(&next.frame.at).filter(|_| bounds.is_some()) {
                let count = next.frame.repeats.entry(next.frame.at).or_default();
                *count = if body.contains(&from) { *count + 1 } else { 0 };
            }
            pending.push_back((next, choices));
        }
        truth.states.push((state, choices));
    }
    Some(truth)
}

/// The components' locations. Those of each loop are also noted under its head.
pub fn members(
    components: &[Component],
    loops: &mut BTreeMap<LocationId, Vec<LocationId>>,
) -> Vec<LocationId> {
    let mut all = Vec::new();
    for component in components {
        match component {
            Component::Location(at) => all.push(*at),
            Component::Loop { head, body } => {
                let inside = [members(body, loops), vec![*head]].concat();
                all.extend(&inside);
                loops.insert(*head, inside);
            }
        }
    }
    all
}

fn zeros(program: &Program) -> Vec<Value> {
    program
        .variables
        .iter()
        .map(|it| Value::zero(it.sort))
        .collect()
}

fn frame(program: &Program, procedure: ProcedureId, values: Vec<Value>) -> Frame {
    Frame {
        at: program.procedure(procedure).entry,
        old: values.clone(),
        values,
        repeats: BTreeMap::new(),
    }
}

fn copy_globals(program: &Program, from: &[Value], to: &mut [Value]) {
    for index in (0..from.len()).filter(|&index| program.variables[index].procedure.is_none()) {
        to[index] = from[index].clone();
    }
}

/// A value's object, and its bits or offset.
fn parts(value: &Value) -> (u32, u128) {
    match *value {
        Value::Pointer { object, offset, .. } => (object, offset.into()),
        Value::Bits { bits, .. } => (0, bits),
        _ => (0, 0),
    }
}

fn cell(pointer: &Value, distance: u32) -> (u32, u32) {
    let (object, offset) = parts(pointer);
    (object, (offset as u32).wrapping_add(distance))
}

impl State {
    /// Each with the location of the edge that it has taken.
    fn successors(
        &self,
        program: &Program,
        choices: &Counterexample,
    ) -> Vec<(State, LocationId, Counterexample)> {
        let (at, terms) = (self.frame.at, &program.terms);
        let procedure = program.procedure(program.location(at).procedure);
        if at == procedure.exit && !self.callers.is_empty() {
            let mut next = self.clone();
            next.frame = next.callers.pop().unwrap();
            copy_globals(program, &self.frame.values, &mut next.frame.values);
            let (from, call) = (next.frame.at, &program.location(next.frame.at).edges[0]);
            let result = self.frame.values[procedure.result.unwrap().index()].clone();
            next.frame.values[call.statement.assigned().unwrap().index()] = result;
            next.frame.at = call.to;
            return vec![(next, from, choices.clone())];
        }
        let mut enabled: Vec<&Edge> = program.location(at).edges.iter().collect();
        enabled.retain(|edge| !matches!(edge.statement, Statement::Assume(term) if self.value(terms, term) == Value::Bool(false)));
        let mut successors = Vec::new();
        for edge in &enabled {
            let (mut next, mut choices) = (self.clone(), choices.clone());
            if enabled.iter().any(|other| other.to != edge.to) {
                choices.branches.push(edge.to);
            }
            next.frame.at = edge.to;
            let Statement::Havoc(variable, _) = edge.statement else {
                next.execute(program, at, &edge.statement);
                successors.push((next, at, choices));
                continue;
            };
            let values: Vec<Value> = match program.variable(variable).sort {
                Sort::Bits(width) => (0..1 << width)
                    .map(|bits| Value::bits(width, bits))
                    .collect(),
                _ => (-REACH..=REACH)
                    .map(|number| Value::Integer(number.into()))
                    .collect(),
            };
            for value in values {
                let (mut next, mut choices) = (next.clone(), choices.clone());
                next.frame.values[variable.index()] = value.clone();
                choices.inputs.push(value);
                successors.push((next, at, choices));
            }
        }
        successors
    }

    fn execute(&mut self, program: &Program, at: LocationId, statement: &Statement) {
        let values: Vec<Value> = (statement.terms().iter())
            .map(|&term| self.value(&program.terms, term))
            .collect();
        let number = |place: usize| parts(&values[place]).1;
        let written = match *statement {
            Statement::Store { .. } => (0..values[1].sort().bytes().unwrap())
                .map(|at| ((number(1) >> (8 * at)) as u8, parts(&values[1]).0))
                .collect(),
            Statement::Fill { .. } => vec![(number(1) as u8, 0); number(2) as usize],
            Statement::Copy { .. } => self.cells(&values[1], number(2) as u32),
            _ => Vec::new(),
        };
        for (content, distance) in written.into_iter().zip(0..) {
            match content {
                (0, 0) => self.cells.remove(&cell(&values[0], distance)),
                _ => self.cells.insert(cell(&values[0], distance), content),
            };
        }
        match *statement {
            Statement::Assign(variable, _) => {
                self.frame.values[variable.index()] = values[0].clone()
            }
            Statement::Allocate {
                pointer, on_heap, ..
            } => {
                self.frame.values[pointer.index()] =
                    Value::pointer(32, self.objects.len() as u32, 0);
                self.objects.push((number(0) as u64, true, on_heap));
            }
            Statement::Release(_) => {
                let object = parts(&values[0]).0 as usize;
                self.objects[object].1 &= object <= program.statics.len();
            }
            Statement::Call { procedure, .. } => {
                let mut inner = zeros(program);
                copy_globals(program, &self.frame.values, &mut inner);
                copy_globals(program, &zeros(program), &mut self.frame.values);
                for (parameter, value) in program.procedure(procedure).parameters.iter().zip(values)
                {
                    inner[parameter.index()] = value;
                }
                self.frame.at = at;
                (self.callers).push(std::mem::replace(
                    &mut self.frame,
                    frame(program, procedure, inner),
                ));
            }
            _ => {}
        }
    }

    fn cells(&self, pointer: &Value, count: u32) -> Vec<(u8, u32)> {
        (0..count)
            .map(|at| {
                self.cells
                    .get(&cell(pointer, at))
                    .copied()
                    .unwrap_or_default()
            })
            .collect()
    }

    pub fn value(&self, terms: &Terms, term: TermId) -> Value {
        let operator = match *terms.node(term) {
            Node::Constant(ref value) => return value.clone(),
            Node::Variable(variable, _) => return self.frame.values[variable.index()].clone(),
            Node::Old(variable, _) => return self.frame.old[variable.index()].clone(),
            Node::Apply(operator, _) => operator,
        };
        let values: Vec<Value> = terms
            .operands(term)
            .iter()
            .map(|&term| self.value(terms, term))
            .collect();
        let object = || self.objects[parts(&values[0]).0 as usize];
        match operator {
            Operator::Size => Value::bits(32, object().0.into()),
            Operator::IsLive => Value::Bool(object().1),
            Operator::IsOnHeap => Value::Bool(object().2),
            Operator::HoldsPointer(count) => {
                Value::Bool(self.cells(&values[0], count).iter().any(|cell| cell.1 != 0))
            }
            Operator::Load(sort) => {
                let cells = self.cells(&values[0], sort.bytes().unwrap());
                let bits = cells
                    .iter()
                    .rfold(0, |bits, cell| bits << 8 | u128::from(cell.0));
                match sort {
                    Sort::Bits(width) => Value::bits(width, bits),
                    _ if cells.iter().all(|cell| cell.1 == cells[0].1) => {
                        Value::pointer(32, cells[0].1, bits as u64)
                    }
                    _ => Value::pointer(32, 0, bits as u64),
                }
            }
            Operator::Leaked => Value::Bool(self.has_leaked()),
            _ => operator
                .evaluate(&values.iter().collect::<Vec<_>>())
                .unwrap(),
        }
    }

    fn has_leaked(&self) -> bool {
        let mut reached: Vec<bool> = self.objects.iter().map(|object| !object.2).collect();
        for value in (self.callers.iter().chain([&self.frame])).flat_map(|frame| &frame.values) {
            reached[parts(value).0 as usize] = true;
        }
        for _ in &self.objects {
            for (&(holder, offset), &(_, tag)) in &self.cells {
                let (size, is_live, _) = self.objects[holder as usize];
                reached[tag as usize] |=
                    reached[holder as usize] && is_live && u64::from(offset) < size;
            }
        }
        (self.objects.iter().zip(reached)).any(|(object, is_reached)| object.1 && !is_reached)
    }
}
