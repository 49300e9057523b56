//! Making programs from text, searching them, and having the certifier check the evidence.

use std::path::Path;

use fastrand::Rng;
use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Outcome, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Engine, Record, Settings, check};
use vouch_programs::{Program, blade};
use vouch_runtime::{Monitor, Reason};
use vouch_source::Source;
use vouch_test_kit::Sandbox;

/// Far more than any test needs, so that a search that has gone wrong still ends.
pub const MOST_WORK: u64 = 20_000_000_000;

pub const MEMORY_SAFETY: Specification = Specification::MemorySafety {
    deref: true,
    free: true,
    memtrack: true,
};

/// The text as a file `test.c`.
pub fn source(text: &str) -> Source {
    let sandbox = Sandbox::with(&[("test.c", text)]);
    let mut source = Source::load(&sandbox.path("test.c")).unwrap();
    source.name = "test.c".to_owned();
    source
}

/// With few checks, so that a test of an engine is about its own subject: numbers wrap, and
/// allocation succeeds.
pub fn few_checks(specification: &Specification, model: DataModel) -> c::Options {
    c::Options {
        specification: specification.clone(),
        data_model: Some(model),
        skip: c::Check::after_version_1().collect(),
        ..c::Options::default()
    }
}

/// The program as it is read, with its calls.
pub fn read_with(text: &str, options: &c::Options) -> Program {
    let (path, source) = (Path::new("test.c"), &source(text));
    let unit = c::read(&[c::File { path, source }], options);
    (unit.unwrap_or_else(|error| panic!("{error}\n{text}"))).program
}

pub fn read_c(text: &str, specification: &Specification, model: DataModel) -> Program {
    read_with(text, &few_checks(specification, model))
}

/// For the engines. `any()` is an input, `fail()` is declared, and the text starts on line 6.
pub fn c_program(text: &str, specification: &Specification, model: DataModel) -> Program {
    let prelude = "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n\
        int __VERIFIER_nondet_int(void); void fail(void);\n#define any() __VERIFIER_nondet_int()\n";
    read_c(&format!("{prelude}{text}\n"), specification, model).for_verification()
}

pub fn automaton(text: &str) -> Program {
    let program = blade::parse(text.as_bytes(), "test.cfa");
    program.unwrap().for_verification()
}

/// A right program and its broken twin, with the first and the second of each `«right¦wrong»`.
pub fn twins(text: &str) -> [String; 2] {
    [0, 1].map(|which| {
        let mut parts = text.split('«');
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |text, part| {
            let (choices, rest) = part.split_once('»').unwrap();
            text + choices.split('¦').nth(which).unwrap() + rest
        })
    })
}

/// With Z3, if this build has it.
pub fn settings(engine: Engine) -> Settings {
    Settings {
        engine,
        smt: vouch_z3::backend(),
        ..Settings::default()
    }
}

/// Panics unless the certifier accepts the evidence, once it has been written and read back.
#[track_caller]
pub fn search(program: &Program, settings: Settings, work: u64) -> Result<Evidence, Reason> {
    let monitor = Monitor::default().part(Some(work));
    let evidence = check(program, &settings, &monitor, &Record::default())?;
    let mut text = Vec::new();
    evidence.write(program, &mut text).unwrap();
    let read = Evidence::parse(&text, program).unwrap();
    let outcome = vouch_certifier::program::certify(program, &read, &Options::default());
    let (text, reason) = (String::from_utf8_lossy(&text), outcome.reason);
    assert_eq!(outcome.verdict, Verdict::Valid, "{text}\n{reason:?}");
    Ok(evidence)
}

#[track_caller]
pub fn decide(program: &Program, engine: Engine) -> Result<Evidence, Reason> {
    search(program, settings(engine), MOST_WORK)
}

/// The certified verdict.
#[track_caller]
pub fn is_safe(program: &Program, engine: Engine) -> Result<bool, Reason> {
    decide(program, engine).map(|evidence| !matches!(evidence, Evidence::Counterexample(_)))
}

/// `None` if it cannot be read.
pub fn certify_text(program: &Program, text: &str) -> Option<Outcome> {
    let evidence = Evidence::parse(text.as_bytes(), program).ok()?;
    Some(vouch_certifier::program::certify(
        program,
        &evidence,
        &Options::default(),
    ))
}

/// Up to two lines are dropped, moved or changed. `kinds` has words that may stand for each other.
pub fn mutate(proof: &str, kinds: &[&[&str]], random: &mut Rng) -> String {
    let mut lines = Vec::from_iter(proof.lines().map(str::to_owned));
    let words = Vec::from_iter(proof.split([' ', '\n', '(', ')']));
    for _ in 0..random.usize(..3) {
        let [at, other] = [(); 2].map(|()| random.usize(1..lines.len()));
        let own = Vec::from_iter(lines[at].split([' ', '(', ')']).filter(|it| !it.is_empty()));
        let old = random.choice(own).unwrap_or_default().to_owned();
        // A ghost stands for a ghost, a target for a target, and so on.
        let is_alike = |it: &&str| it.get(..1) == old.get(..1);
        let alike = Vec::from_iter(words.iter().copied().filter(is_alike));
        let kind = kinds.iter().copied().find(|it| it.contains(&&*old));
        let changed = lines[at].replacen(
            &old,
            random.choice(kind.unwrap_or(&alike)).unwrap_or(&""),
            1,
        );
        match random.u8(..5) {
            0 => lines[at].clear(),
            1 => lines.swap(at, other),
            2 => lines.insert(other, changed),
            _ => lines[at] = changed,
        }
    }
    lines.join("\n")
}
