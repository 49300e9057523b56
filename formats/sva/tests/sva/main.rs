//! The monitors against a direct evaluator of Annex F, on random properties and endless traces.

mod build;
mod cost;
mod generate;
mod machine;
mod semantics;
mod text;

use fastrand::Rng;
use vouch_sva::syntax::Assertion;
use vouch_test_kit::rngs;

use self::machine::Machine;
use self::semantics::Judge;

/// How many steps of a trace are compared one by one.
const STEPS: usize = 8;
const TRACES_PER_CASE: usize = 4;

/// The bits of a letter: three signals, the gates of clocks 1 and 2, two bits of data, and whether
/// an attempt may start. Clock 0 ticks in each step.
const INPUTS: [&str; 8] = ["a", "b", "c", "k1", "k2", "d[0]", "d[1]", "s"];
const GATES: u8 = 0b1_1000;
const STARTS: u8 = 1 << 7;

/// A Boolean, or a value of two bits for a local variable.
#[derive(Clone, Copy, Debug)]
enum Atom {
    Constant(bool),
    Signal(usize, bool),
    Both(usize, usize),
    Data,
    IsData(usize),
    IsOdd(usize),
    Successor(usize),
}

#[derive(Debug)]
struct Case {
    assertion: Assertion,
    atoms: Vec<Atom>,
    /// Whether every clock goes on ticking.
    is_fair: bool,
}

/// After its last letter comes that at `loop_start` again.
#[derive(Debug)]
struct Lasso {
    letters: Vec<u8>,
    loop_start: usize,
}

impl Lasso {
    fn random(rng: &mut Rng, is_fair: bool, always_starts: bool) -> Lasso {
        let (loop_start, period) = (rng.usize(..5), rng.usize(1..4));
        // Long matches need signals that mostly hold, or mostly do not.
        let (often, seldom) = (rng.u8(..) | GATES | STARTS, rng.u8(..) & 0b111);
        let letter = |_| {
            let letter = (rng.u8(..) | rng.u8(..) & often) & !(rng.u8(..) & seldom);
            letter | if always_starts { STARTS } else { 0 }
        };
        let mut letters = Vec::from_iter((0..loop_start + period).map(letter));
        if is_fair {
            letters[loop_start + rng.usize(..period)] |= GATES;
        }
        Lasso {
            letters,
            loop_start,
        }
    }

    fn after(&self, position: usize) -> usize {
        if position + 1 < self.letters.len() {
            position + 1
        } else {
            self.loop_start
        }
    }
}

/// The monitors of one case, as far as it has them.
#[derive(Default)]
struct Monitors {
    /// For what fails in a step, and for what fails only in an endless run.
    assertion: Option<(Machine, Option<Machine>)>,
    assumption: Option<(Machine, Option<Machine>)>,
    cover: Option<Machine>,
}

/// How often each kind of answer was compared.
#[derive(Debug, Default)]
struct Tally {
    properties: usize,
    refused: usize,
    holds: usize,
    fails_in_a_step: usize,
    fails_in_the_limit: usize,
    assumptions: usize,
    covers_reached: usize,
    comparisons: usize,
    /// The comparisons that were left out for that.
    too_many_guesses: usize,
}

impl Tally {
    /// The error says where a monitor departs from the standard. Those for endless runs are the
    /// first set's, since there is only one way to build them.
    fn compare(&mut self, case: &Case, lasso: &Lasso, all: &[Monitors]) -> Result<(), String> {
        let judge = Judge::new(case);
        let (failure, holds, pass) = (
            judge.first_failure(lasso),
            judge.holds(lasso),
            judge.first_pass(lasso),
        );
        let mut agree =
            |what: &str, found: Option<Option<usize>>, expected: Option<usize>| match found {
                Some(found) if found != expected => {
                    Err(format!("{what}: {found:?}, and not {expected:?}"))
                }
                Some(_) => {
                    self.comparisons += 1;
                    Ok(())
                }
                None => {
                    self.too_many_guesses += 1;
                    Ok(())
                }
            };
        let verdict = |holds: bool| holds.then_some(1);
        let recurs = |pair: &Option<(Machine, Option<Machine>)>| {
            Some(pair.as_ref()?.1.as_ref()?.can_recur(lasso))
        };
        let starves = recurs(&all[0].assertion).unwrap_or(Some(false));
        let is_fair = recurs(&all[0].assumption).unwrap_or(Some(true));
        for Monitors {
            assertion,
            assumption,
            cover,
        } in all
        {
            if let Some((bad, _)) = assertion {
                agree("the step of failure", bad.first_possible(lasso), failure)?;
                let fails = bad.can_hold(lasso).zip(starves).map(|(a, b)| a || b);
                agree(
                    "the assertion's verdict",
                    fails.map(|it| verdict(!it)),
                    verdict(holds),
                )?;
            }
            if let Some((constraint, _)) =
                assumption.as_ref().filter(|_| all[0].assumption.is_some())
            {
                agree(
                    "the step that is ruled out",
                    constraint.first_impossible(lasso),
                    failure,
                )?;
                let is_run = constraint.can_last(lasso).zip(is_fair).map(|(a, b)| a && b);
                agree(
                    "the assumption's verdict",
                    is_run.map(verdict),
                    verdict(holds),
                )?;
            }
            if let Some(cover) = cover {
                agree("the step of the cover", cover.first_possible(lasso), pass)?;
            }
        }
        self.holds += usize::from(holds);
        self.fails_in_a_step += usize::from(failure.is_some());
        self.fails_in_the_limit += usize::from(!holds && failure.is_none());
        self.assumptions += usize::from(all[0].assumption.is_some());
        self.covers_reached += usize::from(pass.is_some());
        Ok(())
    }

    fn check(&mut self, rng: &mut Rng, case: &Case, all: &[Monitors], always_starts: bool) {
        for _ in 0..TRACES_PER_CASE {
            let lasso = Lasso::random(rng, case.is_fair, always_starts);
            if let Err(difference) = self.compare(case, &lasso, all) {
                panic!(
                    "{difference}\n{}\n{lasso:?}\n{case:?}",
                    text::declaration(case, "p")
                );
            }
        }
        self.properties += 1;
    }

    /// The cases must be varied enough to tell, and few may be left out.
    fn conclude(&self) {
        println!("{self:?}");
        let traces = self.properties * TRACES_PER_CASE;
        let counts = [
            self.holds,
            self.fails_in_a_step,
            self.assumptions,
            self.covers_reached,
        ];
        assert!(counts.iter().all(|count| count * 10 > traces), "{self:?}");
        assert!(self.fails_in_the_limit * 200 > traces, "{self:?}");
        assert!(
            self.refused * 10 < self.properties && self.too_many_guesses * 100 < self.comparisons,
            "{self:?}"
        );
    }
}

#[test]
fn monitors_agree_with_the_formal_semantics() {
    let mut tally = Tally::default();
    for mut rng in rngs(1000) {
        loop {
            let case = generate::case(&mut rng, false);
            let exact = build::monitors(&case, true);
            if exact.assertion.is_some() {
                let all = [exact, build::monitors(&case, false)];
                break tally.check(&mut rng, &case, &all, false);
            }
            tally.refused += 1;
        }
    }
    tally.conclude();
}

#[test]
fn end_points_agree_with_the_formal_semantics() {
    let mut ends = 0;
    for mut rng in rngs(500) {
        let (case, sequence) = generate::sequence(&mut rng);
        let (machine, lasso) = (
            build::end_points(&case, &sequence),
            Lasso::random(&mut rng, false, true),
        );
        let expected = semantics::end_points(&sequence, &case.atoms, &lasso);
        assert_eq!(machine.bits(&lasso), expected, "{case:?}\n{lasso:?}");
        ends += usize::from(expected.contains(&true) && expected.contains(&false));
    }
    assert!(ends as u64 * 4 > vouch_test_kit::cases(500), "{ends}");
}

/// The same through slang and the lowering, which gives each operator its clock.
#[test]
fn written_properties_agree_with_the_formal_semantics() {
    let mut tally = Tally::default();
    for mut rng in rngs(3) {
        let mut cases = Vec::from_iter((0..100).map(|_| generate::case(&mut rng, true)));
        // One that is too large would have the whole design refused.
        cases.retain(|case| {
            let Monitors {
                assertion,
                assumption,
                cover,
            } = build::monitors(case, true);
            assertion.is_some() && assumption.is_some() && cover.is_some()
        });
        for (case, monitors) in cases.iter().zip(text::monitors(&cases)) {
            tally.check(&mut rng, case, &[monitors], true);
        }
    }
    tally.conclude();
}
