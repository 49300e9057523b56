use std::collections::BTreeMap;

use vouch_c::{DataModel, Specification};
use vouch_programs::{Sort, blade};

use super::choices::Recorder;
use super::memory::{Address, Memory};
use super::variables::Variables;
use super::*;

const WORD: Sort = Sort::Bits(32);
const LIMIT: u64 = 10_000_000;

/// With its calls. `any()` is an input, and `fail()` the error.
fn c_program(text: &str) -> Program {
    let text = text.replace("any()", "__VERIFIER_nondet_int()");
    let claim = Specification::UnreachCall("fail".to_owned());
    let options = vouch_c::Options {
        specification: claim,
        data_model: Some(DataModel::Ilp32),
        ..Default::default()
    };
    let unit = vouch_c::read_plain(text.as_bytes(), &options);
    unit.unwrap().program
}

fn variable(program: &Program, name: &str) -> VariableId {
    let index = program.variables.iter().position(|it| it.name == name);
    VariableId(index.expect(name) as u32)
}

fn inputs(value: Value) -> Counterexample {
    Counterexample {
        inputs: vec![value],
        ..Counterexample::default()
    }
}

/// Fails if 1 + ... + n, computed recursively, is `total`.
fn recursive_sum(total: u128) -> Program {
    c_program(&format!(
        "unsigned sum(unsigned n) {{ return n ? sum(n - 1) + n : 0; }}
        int main() {{ if (sum(any()) == {total}u) fail(); }}"
    ))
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
    let argument = terms.old(variable(&program, "sum::n"), WORD);
    let sum = (program.procedures.iter().find(|it| it.name == "sum")).unwrap();
    let choices = inputs(Value::bits(32, 4));
    let mut summaries = Vec::new();
    let execution = Executor::new(&program).run(&mut Replay::new(&choices), LIMIT, &mut |step| {
        if step.to == sum.exit {
            let pair = [
                step.evaluate(&terms, argument),
                step.variable(sum.result.unwrap()).clone(),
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
    const CHANGED: usize = 3;
    let names = Vec::from_iter((0..1000).map(|index| format!("g{index}")));
    let (list, uses) = (names.join(", "), names.join("++; "));
    let program = c_program(&format!("int {list}; int main() {{ {uses}++; }}"));
    let ids = Vec::from_iter(names.iter().map(|name| variable(&program, name)));
    let scopes = Scopes::of(&program);
    let mut variables = Variables::new(&program, &scopes);
    let (unused, mut random) = (variables.count(), fastrand::Rng::with_seed(1));
    let globals = || ids[..=CHANGED].iter().copied();
    let mut at_calls: Vec<Vec<Value>> = Vec::new();
    for number in 1..5000 {
        match random.u8(..3) {
            0 => {
                let global = ids[random.usize(..CHANGED)];
                variables.set(global, Value::bits(32, number));
            }
            1 if !at_calls.is_empty() => {
                at_calls.pop();
                variables.leave(program.start);
            }
            _ if at_calls.len() < 5 => {
                at_calls.push(globals().map(|id| variables.get(id).clone()).collect());
                variables.enter(program.start, std::iter::empty());
            }
            _ => {}
        }
        if let Some(expected) = at_calls.last() {
            let old: Vec<Value> = globals().map(|id| variables.old(id)).collect();
            assert_eq!(old, *expected);
        }
        assert!(variables.count() - unused <= at_calls.len() * (1 + CHANGED));
    }
}

/// A hundred random runs, each of which its recorded choices must repeat.
fn repeated_runs(program: &Program) -> Vec<Execution> {
    let mut random = RandomChoices::new(program, 1);
    let repeated = |_| {
        random.start_run();
        let first = Executor::new(program).run(&mut random, LIMIT, &mut |_| true);
        let again = run(program, &first.choices, LIMIT);
        assert_eq!((&first.end, &first.choices), (&again.end, &again.choices));
        first
    };
    (0..100).map(repeated).collect()
}

#[test]
fn recorded_values_repeat_the_run_and_only_real_reads_count() {
    let program = c_program(
        "int main() { int x = any(), y, cell[1];
            if ((x == 0 ? y : x == 1 ? cell[0] : x) > 0) fail(); }",
    );
    let runs = repeated_runs(&program);
    for execution in &runs {
        let expected = match execution.choices.inputs[0].as_signed() {
            Some(0) => Some((Some(variable(&program, "main::y")), 2)),
            Some(1) => Some((None, 2)),
            _ => None,
        };
        let read = (execution.uninitialised).map(|read| (read.variable, read.position.line));
        assert_eq!(read, expected);
    }
    for end in [End::Finished, End::Violation(Violation::Error)] {
        assert!(runs.iter().any(|it| it.end == end), "{end:?}");
    }
}

#[test]
fn recorded_branches_repeat_the_run() {
    let text = "ENTRY 0\nERROR 1\nASSUME (0,1) (< 0 1)\nASSUME (0,1) (< 0 2)\nASSUME (0,2) (< 0 3)";
    let program = blade::parse(text.as_bytes(), "test.cfa").unwrap();
    let runs = repeated_runs(&program);
    for end in [End::Blocked, End::Violation(Violation::Error)] {
        assert!(runs.iter().any(|it| it.end == end), "{end:?}");
    }
    let no_branch = run(&program, &Counterexample::default(), LIMIT);
    assert_eq!(no_branch.end, End::BadChoice);
}

#[test]
fn a_block_leaks_once_no_live_cell_within_bounds_points_to_it() {
    for (offset, release, leaks) in [(4, false, false), (8, false, true), (4, true, true)] {
        let mut memory = Memory::new(&c_program("int main() {}"));
        let [object, block] = [(); 2].map(|()| memory.allocate(8, true, false));
        memory.store(Address { object, offset }, &Value::pointer(32, block, 0));
        if release {
            memory.release(object);
        }
        assert_eq!(memory.has_leak([object].into_iter()), leaks);
    }
}

#[test]
fn an_integer_that_explodes_ends_the_run() {
    let text = "ENTRY 0\nASSIGN (0,1) x := 3\nASSIGN (1,1) x := (* x x)";
    let program = blade::parse(text.as_bytes(), "test.cfa").unwrap();
    assert_eq!(
        run(&program, &Counterexample::default(), u64::MAX).end,
        End::Limit
    );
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
        let mut memory = Memory::new(&c_program("int main() {}"));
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
