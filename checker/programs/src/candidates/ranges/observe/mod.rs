//! Guessing facts about ranges, forwards from what random runs leave in the arrays.
//!
//! No target says what `a[k]` is in `for (...) a[i] = 2; for (...) sum += a[i];`. A few short runs show that
//! it is 2, and that `sum` is `2 * i`.

mod elements;
mod fit;
mod totals;

use std::collections::BTreeMap;

use num_traits::Signed;
use vouch_programs::{LocationId, Operator, Sort, TermId};
use vouch_runtime::Stopped;

use super::cells::{Array, indices};
use super::loops::{Loops, terms_of};
use crate::candidates::sample::Sample;
use crate::candidates::vocabulary::{Quantity, Vocabulary, distinct};
use crate::execute::{Executor, RandomChoices, Step};
use crate::symbolic::{Algebra, Facts};
use elements::Watch;

const MOST_HEADS: usize = 24;
const MOST_ARRAYS: usize = 6;
const MOST_QUANTITIES: usize = 10;
/// In steps. A long run is made only if the short ones leave a loop out.
const SHORT_RUN: u64 = 6_000;
const LONG_RUN: u64 = 4_000_000;
const SHORT_RUNS: usize = 60;
const WORK_PER_STEP: u64 = 100;
const WORK_PER_VALUE: u64 = 1_500;
/// A run is looked at in so many first laps of a loop, and later in every one whose number is a power of two.
const FIRST_LAPS: u64 = 6;
const MOST_STATES: usize = 120;

/// What runs have shown at one head.
struct Head {
    quantities: Vec<Quantity>,
    counter: Option<TermId>,
    /// Each with the number of its lap in its run.
    states: Vec<(u64, Sample)>,
    arrays: Vec<Watch>,
}

pub fn guesses(
    loops: &mut Loops,
    vocabularies: &BTreeMap<LocationId, Vocabulary>,
    seed: u64,
) -> Result<Facts, Stopped> {
    let all = Vec::from_iter(
        loops
            .heads
            .iter()
            .flat_map(|&at| terms_of(&loops.block(at))),
    );
    let arrays = Array::all_read_by(loops.prover.algebra(), &all);
    if arrays.is_empty() || loops.heads.len() > MOST_HEADS {
        return Ok(Facts::new());
    }
    let heads = loops.heads.clone().into_iter();
    let mut heads = BTreeMap::from_iter(
        heads.map(|at| (at, Head::new(loops, at, &vocabularies[&at], &arrays))),
    );
    let program = loops.prover.machine.program;
    let (mut executor, mut choices) = (Executor::new(program), RandomChoices::new(program, seed));
    let mut random = fastrand::Rng::with_seed(seed);
    for run in 0..=SHORT_RUNS {
        let limit = match run {
            SHORT_RUNS if heads.values().all(|it| !it.states.is_empty()) => break,
            SHORT_RUNS => LONG_RUN,
            _ => SHORT_RUN,
        };
        let (algebra, mut laps, mut values) = (loops.prover.algebra(), BTreeMap::new(), 0);
        choices.start_run();
        let execution = executor.run(&mut choices, limit, &mut |step| {
            if let Some(head) = heads.get_mut(&step.to) {
                let lap: &mut u64 = laps.entry(step.to).or_default();
                let has_room = head.states.len() < MOST_STATES || limit == LONG_RUN;
                if has_room && (*lap < FIRST_LAPS || lap.is_power_of_two()) {
                    values += head.look(algebra, step, *lap, &mut random);
                }
                *lap += 1;
                return limit == SHORT_RUN || lacks_states(&heads);
            }
            true
        });
        (loops.prover).spend(WORK_PER_STEP * execution.work + WORK_PER_VALUE * values as u64)?;
    }
    let algebra = loops.prover.algebra();
    Ok((heads
        .into_iter()
        .map(|(at, head)| (at, head.guesses(algebra))))
    .collect())
}

fn lacks_states(heads: &BTreeMap<LocationId, Head>) -> bool {
    heads
        .values()
        .any(|it| it.states.len() < 2 * FIRST_LAPS as usize)
}

impl Head {
    fn new(loops: &mut Loops, at: LocationId, vocabulary: &Vocabulary, arrays: &[Array]) -> Head {
        let mut quantities = vocabulary.quantities.clone();
        // What follows from a size follows from the variable that it was computed from.
        quantities.retain(|it| {
            let terms = &loops.prover.algebra().terms;
            terms.operator(it.term) != Some(Operator::Size)
                && terms.sort(it.term) != Sort::Integer
                && loops.simplified(at, it.term) == it.term
        });
        quantities.truncate(MOST_QUANTITIES);
        let (block, mut watches) = (loops.block(at), Vec::new());
        for &array in arrays {
            let ghost = loops.prover.ghost(array.index);
            let algebra = loops.prover.algebra();
            let own = array.address(algebra, ghost);
            let stores = block.stores.iter().filter(|_| block.arrival(at).is_some());
            let written = stores.filter_map(|store| Some(indices(algebra, [own, store.0])?[1]));
            let mut written = Vec::from_iter(written);
            written.retain(|&it| {
                loops.prover.algebra().terms.as_constant(it).is_none() && loops.is_admitted(at, it)
            });
            if loops.is_admitted(at, own) && watches.len() < MOST_ARRAYS {
                watches.push(Watch {
                    array,
                    ghost,
                    frontier: written.first().copied(),
                    samples: Vec::new(),
                });
            }
        }
        let counters = loops.counters(at).into_iter();
        Head {
            quantities,
            counter: counters
                .filter(|it| it.1.is_positive())
                .map(|it| it.0)
                .next(),
            states: Vec::new(),
            arrays: watches,
        }
    }

    /// Returns how many values that took.
    fn look(
        &mut self,
        algebra: &mut Algebra,
        step: &mut Step,
        lap: u64,
        random: &mut fastrand::Rng,
    ) -> usize {
        let mut terms = Vec::from_iter(self.quantities.iter().map(|it| it.term));
        terms.extend(self.counter);
        for watch in &self.arrays {
            terms.extend(
                [watch.array.length(algebra)]
                    .into_iter()
                    .chain(watch.frontier),
            );
        }
        let state = Vec::from_iter(
            terms
                .iter()
                .map(|&it| (it, step.evaluate(&algebra.terms, it))),
        );
        let elements = self
            .arrays
            .iter_mut()
            .map(|it| it.look(algebra, step, &state, random));
        let values = state.len() + elements.sum::<usize>();
        self.states.push((lap, Sample::from_iter(state)));
        values
    }

    fn guesses(mut self, algebra: &mut Algebra) -> Vec<TermId> {
        let mut guesses = self.about_numbers(algebra);
        for watch in &mut self.arrays {
            guesses.extend(watch.guesses(algebra, &self.quantities));
        }
        distinct(guesses)
            .filter(|&it| algebra.as_truth(it) != Some(true))
            .collect()
    }
}
