//! Refinement, the candidate invariants and the portfolio, with all evidence certified.

#![cfg(feature = "z3")]

mod automata;
mod c_programs;
mod products;
mod solver;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use vouch_c as c;
use vouch_certifier::{Options, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Answer, Engine, Monitor, Settings};
use vouch_programs::{Program, blade};
use vouch_source::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Found {
    Safe,
    Unsafe,
    Unknown(String),
}

fn automaton(text: &str) -> Program {
    blade::parse(text.as_bytes(), "test.cfa")
        .unwrap()
        .for_verification()
}

/// `any()` is an input, and `fail()` is the error unless the specification is another.
fn c_program(text: &str, specification: &c::Specification) -> Program {
    let prelude = "void fail(void); int __VERIFIER_nondet_int(void); \
        void *malloc(unsigned); void *calloc(unsigned, unsigned); void free(void *); \
        void *memcpy(void *, const void *, unsigned); void *memset(void *, int, unsigned); \
        int any(void) { return __VERIFIER_nondet_int(); }";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.i");
    std::fs::write(&path, format!("{prelude} {text}\n")).unwrap();
    let unit = c::read(
        &path,
        &Source::load(&path).unwrap(),
        specification,
        c::DataModel::Ilp32,
    );
    unit.unwrap().program.for_verification()
}

fn never_fails() -> c::Specification {
    c::Specification::UnreachCall("fail".to_owned())
}

/// Stops after about this many queries, which does not depend on the machine's speed.
fn search(program: &Program, settings: &Settings, monitor: &Monitor, queries: u64) -> Answer {
    std::thread::scope(|scope| {
        let (_searching, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(2)) == Err(RecvTimeoutError::Timeout) {
                if monitor.statistics().queries > queries {
                    monitor.stop();
                }
            }
        });
        vouch_program_engines::check(program, settings, monitor)
    })
}

/// Panics unless the certifier accepts the evidence, once it has been written and read back.
fn certified(program: &Program, answer: Answer, what: &str) -> Found {
    let evidence = match answer {
        Answer::Decided(evidence) => evidence,
        Answer::Unknown(reason) => return Found::Unknown(reason),
    };
    let mut text = Vec::new();
    evidence.write(program, &mut text).unwrap();
    let read = Evidence::parse(&text, program).unwrap();
    let outcome = vouch_certifier::program::certify(program, &read, &Options::default());
    let text = String::from_utf8_lossy(&text);
    assert_eq!(
        outcome.verdict,
        Verdict::Valid,
        "{what}\n{text}\n{:?}",
        outcome.reason
    );
    match evidence {
        Evidence::Counterexample(_) => Found::Unsafe,
        Evidence::Invariants(_) | Evidence::Unrolling(_) => Found::Safe,
    }
}

fn decide(program: &Program, engine: Engine, queries: u64, what: &str) -> Found {
    let settings = Settings {
        engine,
        ..Settings::default()
    };
    let answer = search(program, &settings, &Monitor::default(), queries);
    certified(program, answer, &format!("{engine:?} on {what}"))
}
