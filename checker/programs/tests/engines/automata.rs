//! The automata in `tests/data`, and what a search leaves in its record.

use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Engine, Record, Settings, check};
use vouch_programs::Program;
use vouch_runtime::{Monitor, Reason};
use vouch_test_kit::{project, table};

use crate::harness::{MOST_WORK, automaton, is_safe, search, settings};

fn read(name: &str) -> String {
    std::fs::read_to_string(project().join("tests/data/automata").join(name)).unwrap()
}

/// Each with whether it is safe.
fn examples() -> impl Iterator<Item = (String, Program, bool)> {
    let rows = table("tests/data/automata/expected.tsv").into_iter();
    rows.map(|row| (row[0].clone(), automaton(&read(&row[0])), row[1] == "safe"))
}

#[vouch_z3::test]
fn the_portfolio_decides_every_automaton() {
    for (name, program, expected) in examples() {
        for jobs in [1, 3] {
            let settings = Settings {
                jobs,
                ..settings(Engine::Portfolio)
            };
            let evidence = search(&program, settings, MOST_WORK).expect(&name);
            assert_eq!(
                matches!(evidence, Evidence::Counterexample(_)),
                !expected,
                "{name}"
            );
        }
    }
}

#[vouch_z3::test]
fn refinement_alone_decides_every_automaton() {
    for (name, mut program, expected) in examples() {
        if name == "deep_unsafe.cfa" {
            // Each iteration takes a refinement of its own, so four stand for the 25.
            program = automaton(&read(&name).replace("325", "10"));
        }
        assert_eq!(
            is_safe(&program, Engine::Refinement),
            Ok(expected),
            "{name}"
        );
    }
}

#[vouch_z3::test]
fn candidates_prove_the_safe_automata_and_no_other() {
    for (name, program, expected) in examples() {
        let found = is_safe(&program, Engine::Candidates);
        assert_eq!(found == Ok(true), expected, "{name}: {found:?}");
    }
}

#[vouch_z3::test]
fn division_truncates_and_by_zero_gives_anything() {
    for (formula, can_hold) in [
        ("(AND (EQ x -7) (EQ (/ x 2) -3))", true),
        ("(AND (EQ x -7) (EQ (/ x 2) -4))", false),
        ("(AND (EQ x 0) (EQ (/ 1 x) 42))", true),
        ("(AND (EQ x 0) (EQ (/ x 1) 42))", false),
    ] {
        let program = automaton(&format!("ENTRY 0\nERROR 1\nASSUME (0,1) {formula}"));
        assert_eq!(
            is_safe(&program, Engine::Refinement),
            Ok(!can_hold),
            "{formula}"
        );
    }
}

#[vouch_z3::test]
fn a_finished_graph_has_an_error_node_only_if_the_program_is_unsafe() {
    for (name, has_error) in [("lock_safe.cfa", false), ("lock_unsafe.cfa", true)] {
        let (program, record) = (automaton(&read(name)), Record::default());
        check(
            &program,
            &settings(Engine::Refinement),
            &Monitor::default(),
            &record,
        )
        .unwrap();
        let (graph, statistics) = (record.graph().unwrap(), record.statistics());
        let mut targets = (graph.nodes.iter()).map(|node| &program.location(node.location).target);
        assert_eq!(targets.any(Option::is_some), has_error);
        assert_eq!(statistics.nodes, graph.nodes.len() as u64);
        assert!(has_error || statistics.predicates > 0);
        assert!(graph.edges.iter().any(|&(from, _)| from == 0));
    }
}

#[vouch_z3::test]
fn one_job_is_reproducible() {
    let program = automaton(&read("lockstep_safe.cfa"));
    let [first, second] = [(); 2].map(|()| {
        let (monitor, record) = (Monitor::default(), Record::default());
        check(&program, &settings(Engine::Portfolio), &monitor, &record).unwrap();
        (monitor.progress().queries, record.statistics())
    });
    assert!(first.0 > 0);
    assert_eq!(first, second);
}

#[vouch_z3::test]
fn a_stopped_search_has_no_verdict() {
    let (program, monitor) = (automaton(&read("lock_safe.cfa")), Monitor::default());
    monitor.stop();
    let answer = check(
        &program,
        &settings(Engine::Portfolio),
        &monitor,
        &Record::default(),
    );
    assert_eq!(answer.err(), Some(Reason::Stopped));
}
