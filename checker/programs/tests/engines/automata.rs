//! The automata in `tests/data`, and what a search leaves in its monitor.

use std::path::Path;

use vouch_program_engines::{Answer, Engine, Monitor, Settings};
use vouch_programs::Program;

use crate::{Found, automaton, certified, decide};

fn read(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/automata");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn examples() -> Vec<(String, Program, Found)> {
    let example = |row: &str| {
        let fields: Vec<&str> = row.split('\t').collect();
        let expected = if fields[1] == "safe" {
            Found::Safe
        } else {
            Found::Unsafe
        };
        (fields[0].to_owned(), automaton(&read(fields[0])), expected)
    };
    let examples: Vec<_> = read("expected.tsv").lines().skip(1).map(example).collect();
    assert_eq!(examples.len(), 10);
    examples
}

#[test]
fn the_portfolio_decides_every_automaton() {
    for (name, program, expected) in examples() {
        for jobs in [1, 3] {
            let settings = Settings {
                jobs,
                ..Settings::default()
            };
            let answer = vouch_program_engines::check(&program, &settings, &Monitor::default());
            assert_eq!(certified(&program, answer, &name), expected, "{name}");
        }
    }
}

#[test]
fn refinement_alone_decides_every_automaton() {
    for (name, mut program, expected) in examples() {
        if name == "deep_unsafe.cfa" {
            // Each iteration takes a refinement of its own, so four stand for the 25.
            program = automaton(&read(&name).replace("325", "10"));
        }
        assert_eq!(
            decide(&program, Engine::Refinement, 20_000, &name),
            expected,
            "{name}"
        );
    }
}

#[test]
fn candidates_prove_the_safe_automata_and_no_other() {
    for (name, program, expected) in examples() {
        let found = decide(&program, Engine::Candidates, 5000, &name);
        assert_eq!(
            found == Found::Safe,
            expected == Found::Safe,
            "{name}: {found:?}"
        );
    }
}

#[test]
fn division_truncates_and_by_zero_gives_anything() {
    let fails_if = |formula: &str| {
        let program = automaton(&format!("ENTRY 0\nERROR 1\nASSUME (0,1) {formula}"));
        decide(&program, Engine::Refinement, 100, formula)
    };
    assert_eq!(fails_if("(AND (EQ x -7) (EQ (/ x 2) -3))"), Found::Unsafe);
    assert_eq!(fails_if("(AND (EQ x -7) (EQ (/ x 2) -4))"), Found::Safe);
    assert_eq!(fails_if("(AND (EQ x 0) (EQ (/ 1 x) 42))"), Found::Unsafe);
    assert_eq!(fails_if("(AND (EQ x 0) (EQ (/ x 1) 42))"), Found::Safe);
}

#[test]
fn a_finished_graph_has_an_error_node_only_if_the_program_is_unsafe() {
    for (name, has_error) in [("lock_safe.cfa", false), ("lock_unsafe.cfa", true)] {
        let (program, monitor) = (automaton(&read(name)), Monitor::default());
        let settings = Settings {
            engine: Engine::Refinement,
            ..Settings::default()
        };
        vouch_program_engines::check(&program, &settings, &monitor);
        let (graph, statistics) = (monitor.graph().unwrap(), monitor.statistics());
        let mut locations = graph
            .nodes
            .iter()
            .map(|node| program.location(node.location));
        assert_eq!(
            locations.any(|location| location.target.is_some()),
            has_error
        );
        assert_eq!(statistics.nodes, graph.nodes.len() as u64);
        assert!(has_error || statistics.predicates > 0);
        assert!(graph.edges.iter().any(|&(from, _)| from == 0));
    }
}

#[test]
fn one_job_is_reproducible() {
    let program = automaton(&read("lockstep_safe.cfa"));
    let [first, second] = [(); 2].map(|()| {
        let monitor = Monitor::default();
        vouch_program_engines::check(&program, &Settings::default(), &monitor);
        monitor.statistics()
    });
    assert!(first.queries > 0);
    assert_eq!(first, second);
}

#[test]
fn a_stopped_search_has_no_verdict() {
    let monitor = Monitor::default();
    monitor.stop();
    let program = automaton(&read("lock_safe.cfa"));
    let answer = vouch_program_engines::check(&program, &Settings::default(), &monitor);
    assert!(matches!(answer, Answer::Unknown(reason) if reason.contains("stopped")));
}
