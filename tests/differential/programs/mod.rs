//! Automata and C programs, under every engine.

mod automata;
mod c;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use vouch_certifier::{Options, Verdict};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Engine, Record, Settings};
use vouch_programs::Program;
use vouch_runtime::{Monitor, Reason};

/// A search need not end, so it is stopped at the first of these. What it has found must be right.
const MOST_QUERIES: u64 = 60;
const MOST_DEPTH: u64 = 40;
const MOST_POLLS: u32 = 1000;
const POLL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    Safe,
    Unsafe,
    /// A run reaches something unmodelled, and none reaches a violation.
    Undefined,
    /// The oracle met no violation before it gave up, or the engine did not answer.
    Open,
}

fn settings(engines: &'static [Engine]) -> impl Strategy<Value = Settings> {
    (select(engines), 1..=2usize, 0..1000u64).prop_map(|(engine, jobs, seed)| Settings {
        engine,
        jobs,
        seed,
        smt: vouch_z3::backend(),
    })
}

fn search(program: &Program, settings: &Settings) -> Result<Evidence, Reason> {
    let monitor = &Monitor::default();
    thread::scope(|scope| {
        let (_searching, ended) = channel::<()>();
        scope.spawn(move || {
            let mut polls = 0;
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                let so_far = monitor.progress();
                polls += 1;
                if so_far.queries > MOST_QUERIES || so_far.depth > MOST_DEPTH || polls > MOST_POLLS
                {
                    monitor.stop();
                }
            }
        });
        vouch_program_engines::check(program, settings, monitor, &Record::default())
    })
}

/// The verdict, if the certifier accepts its evidence once that has been written and read back.
fn certified(program: &Program, answer: Result<Evidence, Reason>) -> Result<Truth, String> {
    let evidence = match answer {
        Ok(evidence) => evidence,
        Err(Reason::Internal(fault)) => return Err(fault),
        Err(Reason::GaveUp(fault)) if fault.contains("did not fail") => return Err(fault),
        Err(_) => return Ok(Truth::Open),
    };
    let mut text = Vec::new();
    evidence.write(program, &mut text).unwrap();
    let read = Evidence::parse(&text, program).map_err(|error| error.to_string())?;
    let outcome = vouch_certifier::program::certify(program, &read, &Options::default());
    if outcome.verdict != Verdict::Valid {
        let text = String::from_utf8_lossy(&text);
        return Err(format!(
            "the evidence was not accepted: {outcome:?}\n{text}"
        ));
    }
    Ok(match evidence {
        Evidence::Counterexample(_) => Truth::Unsafe,
        _ => Truth::Safe,
    })
}

/// How often each truth met each verdict.
#[derive(Default)]
struct Tally(RefCell<BTreeMap<(Truth, Truth), u32>>);

impl Tally {
    fn compare(&self, program: &Program, settings: &Settings, truth: Truth) -> Result<(), String> {
        let describe = |fault| format!("{fault}\n{settings:?}");
        let found = certified(program, search(program, settings)).map_err(describe)?;
        *self.0.borrow_mut().entry((truth, found)).or_default() += 1;
        if truth != found && truth != Truth::Open && found != Truth::Open {
            return Err(describe(format!("it is {truth:?}, not {found:?}")));
        }
        Ok(())
    }

    /// Agreement would mean little if either side seldom knew.
    fn assert_varied(self) {
        let counts = self.0.into_inner();
        println!("(truth, verdict): {counts:?}");
        let cases: u32 = counts.values().sum();
        for truth in [Truth::Safe, Truth::Unsafe] {
            assert!(
                counts.get(&(truth, truth)) >= Some(&(cases / 10)),
                "{counts:?}"
            );
        }
    }
}
