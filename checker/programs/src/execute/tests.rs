use std::collections::BTreeMap;

use vouch_programs::{
    Location, Operator, Origin, Procedure, ProcedureId, Role, Sign, Sort, StaticObject, Target,
    Variable,
};

use super::choices::Recorder;
use super::memory::{Address, Memory};
use super::variables::Variables;
use super::*;

const WORD: Sort = Sort::Bits(32);
const POINTER: Sort = Sort::Pointer(32);
const LIMIT: u64 = 10_000_000;

/// A program under construction. Location `n` is on line `n`; 0 and 1 are the start's entry and exit.
struct Sketch(Program);

impl Sketch {
    fn new(locations: u32) -> Sketch {
        let location = |_| Location {
            name: None,
            procedure: ProcedureId(0),
            position: Position::default(),
            edges: Vec::new(),
            target: None,
        };
        Sketch(Program {
            terms: Terms::default(),
            variables: Vec::new(),
            locations: (0..locations).map(location).collect(),
            procedures: vec![Procedure {
                name: "main".to_owned(),
                parameters: Vec::new(),
                result: None,
                entry: LocationId(0),
                exit: LocationId(1),
            }],
            start: ProcedureId(0),
            statics: Vec::new(),
            pointer_bits: 32,
            earlier_leak_counts: false,
            files: Vec::new(),
        })
    }

    fn variable(&mut self, sort: Sort, procedure: u32) -> (VariableId, TermId) {
        let id = VariableId(self.0.variables.len() as u32);
        self.0.variables.push(Variable {
            name: format!("v{}", id.0),
            source_name: Some(format!("v{}", id.0)),
            sort,
            signed: true,
            procedure: Some(ProcedureId(procedure)),
        });
        (id, self.0.terms.variable(id, sort))
    }

    fn word(&mut self, bits: u128) -> TermId {
        self.0.terms.constant(Value::bits(32, bits))
    }

    fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        self.0.terms.apply(operator, operands)
    }

    fn edge(&mut self, line: u32, statement: Statement, to: u32) {
        self.0.locations[line as usize].edges.push(Edge {
            statement,
            to: LocationId(to),
            position: Position {
                line,
                ..Position::default()
            },
            role: Role::Hidden,
        });
    }

    fn branch(&mut self, from: u32, condition: TermId, then: u32, otherwise: u32) {
        let negation = self.apply(Operator::Not, &[condition]);
        self.edge(from, Statement::Assume(condition), then);
        self.edge(from, Statement::Assume(negation), otherwise);
    }

    fn error(&mut self, location: usize) {
        self.0.locations[location].target = Some(Target::Violation(Violation::Error));
    }
}

fn input() -> Origin {
    Origin::Input("__VERIFIER_nondet_int".to_owned())
}

fn inputs(value: Value) -> Counterexample {
    Counterexample {
        inputs: vec![value],
        ..Counterexample::default()
    }
}

/// Fails if 1 + ... + n, computed recursively, is `total`.
fn recursive_sum(total: u128) -> Program {
    let mut sketch = Sketch::new(10);
    let (x, x_value) = sketch.variable(WORD, 0);
    let (n, n_value) = sketch.variable(WORD, 1);
    let (sum, sum_value) = sketch.variable(WORD, 1);
    sketch.0.procedures.push(Procedure {
        name: "sum".to_owned(),
        parameters: vec![n],
        result: Some(sum),
        entry: LocationId(6),
        exit: LocationId(9),
    });
    for location in &mut sketch.0.locations[6..] {
        location.procedure = ProcedureId(1);
    }
    let call = |argument, result| Statement::Call {
        procedure: ProcedureId(1),
        arguments: vec![argument],
        result: Some(result),
    };
    let [zero, one, total] = [0, 1, total].map(|bits| sketch.word(bits));
    sketch.edge(0, Statement::Havoc(x, input()), 2);
    sketch.edge(2, call(x_value, x), 3);
    let is_total = sketch.apply(Operator::Equal, &[x_value, total]);
    sketch.branch(3, is_total, 4, 1);
    sketch.error(4);
    let is_zero = sketch.apply(Operator::Equal, &[n_value, zero]);
    sketch.branch(6, is_zero, 9, 7);
    let less = sketch.apply(Operator::Subtract, &[n_value, one]);
    sketch.edge(7, call(less, sum), 8);
    let more = sketch.apply(Operator::Add, &[sum_value, n_value]);
    sketch.edge(8, Statement::Assign(sum, more), 9);
    sketch.0
}

#[test]
fn deep_recursion_keeps_each_activations_locals() {
    let program = recursive_sum(90_000 * 90_001 / 2);
    let end = |n, limit| run(&program, &inputs(Value::bits(32, n)), limit).end;
    assert_eq!(end(90_000, LIMIT), End::Violation(Violation::Error));
    assert_eq!(end(89_999, LIMIT), End::Finished);
    assert_eq!(end(90_000, 1000), End::Limit);
    assert_eq!(end(u32::MAX.into(), u64::MAX), End::Limit);
    let misfit = run(&program, &inputs(Value::bits(8, 1)), LIMIT);
    assert_eq!(misfit.end, End::BadChoice);
}

#[test]
fn an_observer_sees_old_values_and_results_and_can_stop_the_run() {
    let program = recursive_sum(0);
    let mut terms = program.terms.clone();
    let argument = terms.old(VariableId(1), WORD);
    let choices = inputs(Value::bits(32, 4));
    let mut summaries = Vec::new();
    let execution = Executor::new(&program).run(&mut Replay::new(&choices), LIMIT, &mut |step| {
        if step.to == LocationId(9) {
            let pair = [
                step.evaluate(&terms, argument),
                step.variable(VariableId(2)).clone(),
            ];
            summaries.push(pair.map(|value| value.as_signed().unwrap()));
        }
        summaries.len() < 4
    });
    assert_eq!(summaries, [[0, 0], [1, 1], [2, 3], [3, 6]]);
    assert_eq!(execution.end, End::Stopped);
}

#[test]
fn old_globals_are_those_at_the_call_and_take_room_only_once_changed() {
    const CHANGED: u32 = 3;
    let mut sketch = Sketch::new(2);
    for _ in 0..1000 {
        let (global, _) = sketch.variable(WORD, 0);
        sketch.0.variables[global.index()].procedure = None;
    }
    let scopes = Scopes::of(&sketch.0);
    let mut variables = Variables::new(&sketch.0, &scopes);
    let (unused, mut random) = (variables.count(), fastrand::Rng::with_seed(1));
    let globals = || (0..=CHANGED).map(VariableId);
    let mut at_calls: Vec<Vec<Value>> = Vec::new();
    for number in 1..5000 {
        match random.u8(..3) {
            0 => {
                let global = VariableId(random.u32(..CHANGED));
                variables.set(global, Value::bits(32, number));
            }
            1 if !at_calls.is_empty() => {
                at_calls.pop();
                variables.leave(ProcedureId(0));
            }
            _ if at_calls.len() < 5 => {
                at_calls.push(globals().map(|id| variables.get(id).clone()).collect());
                variables.enter(ProcedureId(0), std::iter::empty());
            }
            _ => {}
        }
        if let Some(expected) = at_calls.last() {
            let old: Vec<Value> = globals().map(|id| variables.old(id)).collect();
            assert_eq!(old, *expected);
        }
        assert!(variables.count() - unused <= at_calls.len() * (1 + CHANGED as usize));
    }
}

struct Random(fastrand::Rng);

impl Choices for Random {
    fn input(&mut self, _: VariableId, _: Sort) -> Value {
        Value::bits(32, self.0.u128(..3))
    }

    fn uninitialised(&mut self, variable: VariableId, _: u64, sort: Sort) -> Value {
        self.input(variable, sort)
    }

    fn byte(&mut self, _: u32, offset: u64) -> u8 {
        self.0.u8(..2) * u8::from(offset == 0)
    }

    fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        self.0.choice(among).copied()
    }
}

#[test]
fn recorded_choices_repeat_the_run_and_only_real_reads_count() {
    let mut sketch = Sketch::new(8);
    sketch.0.statics.push(StaticObject {
        name: "cell".to_owned(),
        size: 4,
        zeroed: false,
    });
    let (x, x_value) = sketch.variable(WORD, 0);
    let (y, y_value) = sketch.variable(WORD, 0);
    let [zero, one] = [0, 1].map(|bits| sketch.word(bits));
    sketch.edge(0, Statement::Havoc(x, input()), 2);
    sketch.edge(2, Statement::Havoc(y, Origin::Uninitialised), 3);
    let pointer = sketch.0.terms.constant(Value::pointer(32, 1, 0));
    let cell = sketch.apply(Operator::Load(WORD), &[pointer]);
    let x_is = [zero, one].map(|number| sketch.apply(Operator::Equal, &[x_value, number]));
    let second = sketch.apply(Operator::IfThenElse, &[x_is[1], cell, x_value]);
    let picked = sketch.apply(Operator::IfThenElse, &[x_is[0], y_value, second]);
    let is_positive = sketch.apply(Operator::Less(Sign::Signed), &[zero, picked]);
    sketch.branch(3, is_positive, 4, 1);
    let always = sketch.0.terms.constant(Value::Bool(true));
    for to in [5, 5, 6] {
        sketch.edge(4, Statement::Assume(always), to);
    }
    sketch.error(5);

    let mut ends = Vec::new();
    for seed in 0..100 {
        let mut random = Random(fastrand::Rng::with_seed(seed));
        let first = Executor::new(&sketch.0).run(&mut random, LIMIT, &mut |_| true);
        let again = run(&sketch.0, &first.choices, LIMIT);
        assert_eq!((&first.end, &first.choices), (&again.end, &again.choices));
        let expected = match first.choices.inputs[0].as_signed() {
            Some(0) => Some((Some(y), 3)),
            Some(1) => Some((None, 3)),
            _ => None,
        };
        let read = (first.uninitialised).map(|read| (read.variable, read.position.line));
        assert_eq!(read, expected);
        ends.push(first.end);
    }
    for end in [
        End::Finished,
        End::Blocked,
        End::Violation(Violation::Error),
    ] {
        assert!(ends.contains(&end), "{end:?}");
    }
    let no_branch = run(&sketch.0, &inputs(Value::bits(32, 2)), LIMIT);
    assert_eq!(no_branch.end, End::BadChoice);
}

#[test]
fn a_block_leaks_once_no_live_cell_within_bounds_points_to_it() {
    for (offset, release, leaks) in [(4, false, false), (8, false, true), (4, true, true)] {
        let mut sketch = Sketch::new(8);
        let (holder, holder_value) = sketch.variable(POINTER, 0);
        let (block, block_value) = sketch.variable(POINTER, 0);
        let [size, offset] = [8, offset].map(|bits| sketch.word(bits));
        let allocate = |pointer| Statement::Allocate {
            pointer,
            size,
            on_heap: true,
            zeroed: false,
        };
        sketch.edge(0, allocate(holder), 2);
        sketch.edge(2, allocate(block), 3);
        let pointer = sketch.apply(Operator::Advance, &[holder_value, offset]);
        let value = block_value;
        sketch.edge(3, Statement::Store { pointer, value }, 4);
        sketch.edge(4, Statement::Assign(block, holder_value), 5);
        let statement = match release {
            true => Statement::Release(holder_value),
            false => Statement::Skip,
        };
        sketch.edge(5, statement, 6);
        let leaked = sketch.apply(Operator::Leaked, &[]);
        sketch.branch(6, leaked, 7, 1);
        sketch.error(7);
        let end = run(&sketch.0, &Counterexample::default(), LIMIT).end;
        assert_eq!(end != End::Finished, leaks);
    }
}

#[test]
fn an_integer_that_explodes_ends_the_run() {
    let mut sketch = Sketch::new(3);
    let (x, x_value) = sketch.variable(Sort::Integer, 0);
    let square = sketch.apply(Operator::Multiply, &[x_value, x_value]);
    sketch.edge(0, Statement::Havoc(x, input()), 2);
    sketch.edge(2, Statement::Assign(x, square), 2);
    let execution = run(&sketch.0, &inputs(Value::Integer(3.into())), u64::MAX);
    assert_eq!(execution.end, End::Limit);
}

struct Patterned;

impl Choices for Patterned {
    fn input(&mut self, _: VariableId, sort: Sort) -> Value {
        Value::zero(sort)
    }

    fn byte(&mut self, object: u32, offset: u64) -> u8 {
        (offset % 251) as u8 ^ object as u8
    }
}

#[test]
fn long_and_short_fills_and_copies_agree_with_a_map_of_cells() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut source = Patterned;
        let mut choices = Recorder::new(&mut source, 0);
        let mut memory = Memory::new(&Sketch::new(2).0);
        let objects = [(); 2].map(|()| memory.allocate(100, true, false));
        let mut model = BTreeMap::new();
        let key =
            |address: Address, distance: u64| (address.object, (address.offset + distance) as u32);
        let modelled = |model: &BTreeMap<_, _>, (object, offset): (u32, u32)| {
            let initial = (Patterned.byte(object, offset.into()), 0, true);
            model.get(&(object, offset)).copied().unwrap_or(initial)
        };
        for _ in 0..20 {
            // Around the place where offsets wrap.
            let [to, from] = [(); 2].map(|()| Address {
                object: objects[random.usize(..2)],
                offset: u64::from(random.i32(-1500..1500) as u32),
            });
            let length = random.u64(..2500);
            let cells: Vec<(u8, u32, bool)> = match random.u8(..3) {
                0 => {
                    memory.store(to, &Value::pointer(32, 2, 0x0403_0201));
                    (1..=4).map(|byte| (byte, 2, false)).collect()
                }
                1 => {
                    memory.fill(to, length as u8, length);
                    vec![(length as u8, 0, false); length as usize]
                }
                _ => {
                    memory.copy(to, from, length, &mut choices);
                    (0..length)
                        .map(|distance| modelled(&model, key(from, distance)))
                        .collect()
                }
            };
            model.extend((0..).map(|distance| key(to, distance)).zip(cells));
        }
        for object in objects {
            for offset in (-2000..4500).map(|offset: i32| offset as u32) {
                let address = Address { object, offset: 0 };
                let cell = memory.cell(address, offset.into(), &mut choices);
                let found = (cell.byte, cell.tag, cell.uninitialised);
                assert_eq!(found, modelled(&model, (object, offset)));
            }
        }
    }
}
