//! The concolic engine and the names of branches, against running a program on all its inputs.

mod generator;

use std::collections::BTreeSet;
use std::path::Path;
use std::ptr;

use fastrand::Rng;
use vouch_c::{self as c, Branch, DataModel, Specification};
use vouch_evidence::programs::Counterexample;
use vouch_program_engines::concolic::{Ending, Explorer, External, Outcome, Test, Way, reachable};
use vouch_program_engines::execute::{End, Executor, Replay};
use vouch_programs::{Program, Value, Violation};

use crate::harness::{few_checks, read_c, source};

const PATIENCE: u64 = 2_000_000_000;
const STEPS: u64 = 1 << 20;

fn read(text: &str, claim: &Specification) -> Program {
    read_c(text, claim, DataModel::Ilp32).for_verification()
}

fn read_whole(text: &str) -> Program {
    let (claim, model) = (Specification::WithoutContracts, DataModel::Ilp32);
    let (path, source) = (Path::new("test.c"), &source(text));
    let unit = c::read_whole(&[c::File { path, source }], &few_checks(&claim, model));
    (unit.unwrap_or_else(|error| panic!("{error}\n{text}"))).program
}

fn explore(program: &Program, seed: u64) -> (Explorer<'_>, Ending, Vec<Test<'_>>) {
    let mut explorer = Explorer::new(program, seed, PATIENCE, &|| false);
    let ending = std::iter::repeat_with(|| explorer.advance())
        .flatten()
        .next();
    let tests = explorer.take_tests();
    (explorer, ending.unwrap(), tests)
}

fn run(program: &Program, inputs: Vec<Value>) -> (End, BTreeSet<Way>) {
    let (mut ways, mut choices) = (BTreeSet::new(), Counterexample::default());
    choices.inputs = inputs;
    let execution = Executor::new(program).run(&mut Replay::new(&choices), STEPS, &mut |step| {
        let mut edges = program.location(step.from).edges.iter();
        let index = edges.position(|edge| ptr::eq(edge, step.edge));
        ways.extend(index.map(|index| (step.from, index)));
        true
    });
    (execution.end, ways)
}

fn all_runs(program: &Program) -> impl Iterator<Item = (End, BTreeSet<Way>)> {
    let inputs = |all: u128| [0, 3, 6].map(|low| Value::bits(8, all >> low & 7)).to_vec();
    (0..512).map(move |all| run(program, inputs(all)))
}

fn generated(cases: u64) -> impl Iterator<Item = (String, Rng)> {
    vouch_test_kit::rngs(cases).map(|mut random| (generator::program(&mut random), random))
}

#[test]
fn it_takes_the_edges_that_any_run_takes_and_each_test_does_what_it_says() {
    let (mut complete, mut all) = (0, 0);
    for (text, mut random) in generated(20) {
        let program = read_whole(&text);
        let (explorer, ending, tests) = explore(&program, random.u64(..));
        let possible: BTreeSet<Way> = all_runs(&program).flat_map(|run| run.1).collect();
        let entry = program.procedure(program.start).entry;
        let mut taken = reachable(&program, [entry], |_| true);
        taken.retain(|&way| explorer.has_taken(way));
        assert_eq!(BTreeSet::from_iter(taken), possible, "{ending:?}\n{text}");
        (complete, all) = (complete + u32::from(ending != Ending::NothingNew), all + 1);
        let verified = read(&text, &Specification::Default);
        for test in tests {
            let (end, ways) = run(
                &program,
                test.inputs.iter().map(|it| it.value.clone()).collect(),
            );
            assert_eq!(ways, test.counts.iter().map(|it| it.0).collect(), "{text}");
            match test.outcome {
                Outcome::Fault(fault) => {
                    assert_eq!(end, End::Violation(fault.violation), "{text}");
                    assert!(test.counterexample(&verified).is_ok(), "{text}");
                }
                outcome => assert_eq!((end, outcome), (End::Finished, Outcome::Returns), "{text}"),
            }
        }
    }
    assert!(
        complete * 10 >= all * 9,
        "only {complete} of {all} searches were complete"
    );
}

#[test]
fn a_forbidden_branch_is_a_violation_exactly_if_a_run_takes_it() {
    let mut outcomes = BTreeSet::new();
    for (text, mut random) in generated(20) {
        let program = read_whole(&text);
        let name = |(from, index): Way| {
            let location = program.location(from);
            Branch::of(&program, location, &location.edges[index])
        };
        let taken: BTreeSet<Branch> =
            (all_runs(&program).flat_map(|run| run.1).filter_map(name)).collect();
        let entries = program.procedures.iter().map(|it| it.entry);
        let all = reachable(&program, entries, |_| true)
            .into_iter()
            .filter_map(name);
        let (live, dead): (Vec<_>, Vec<_>) = all.partition(|branch| taken.contains(branch));
        for branch in [random.choice(live), random.choice(dead)]
            .into_iter()
            .flatten()
        {
            let claim = Specification::parse(branch.as_property().as_bytes()).unwrap();
            let forbidding = read(&text, &claim);
            let fails = all_runs(&forbidding).any(|run| run.0 == End::Violation(Violation::Error));
            assert_eq!(fails, taken.contains(&branch), "{branch}\n{text}");
            outcomes.insert(fails);
        }
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn it_gets_past_what_the_solver_cannot_express() {
    for (condition, can_hold) in [
        ("z > 3.25 && z < 3.26", true),
        ("2 * z + 1 == 6", true),
        ("sqrt(z) > 1000 && x == (int)floor(z) + 7", true),
        ("x * 0.5 == 617 && y == x + 3", true),
        (
            "x > 1 && y > 1 && x < 999 && y < 999 && x * y == 10403",
            true,
        ),
        ("toupper(x) == 'Q' && x != 'Q'", true),
        ("sensor(x) == 4711 && sensor(y) == -5", true),
        ("rand() % 10 == 7", true),
        ("rand() < 0", false),
        ("fabs(z) < 0", false),
    ] {
        let text = format!(
            "#include <math.h>\ndouble __VERIFIER_nondet_double(void);\nint main(void) {{
                int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
                double z = __VERIFIER_nondet_double();
                if ({condition}) reach_error();\n}}"
        );
        let program = read_whole(&text);
        let fails = |test: &Test| matches!(test.outcome, Outcome::Fault(_));
        assert_eq!(
            explore(&program, 0).2.iter().any(fails),
            can_hold,
            "{condition}"
        );
    }
}

#[test]
fn no_function_that_the_front_end_knows_can_be_a_stub() {
    for name in "malloc calloc realloc alloca free memcpy memmove memset exit abort".split(' ') {
        assert_eq!(External::of(name), External::Refused, "{name}");
    }
}

#[test]
fn the_goal_of_covering_a_call_is_read_as_a_claim() {
    let goal = b"COVER( init(main()), FQL(COVER EDGES(@CALL(reach_error))) )";
    let claim = Specification::UnreachCall("reach_error".to_owned());
    assert_eq!(Specification::parse(goal).unwrap(), claim);
}
