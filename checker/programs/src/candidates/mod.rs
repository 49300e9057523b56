//! Candidate invariants, filtered to an inductive set (Houdini).
//!
//! A location's candidates are the strongest facts of a few forms that hold in the states seen
//! there. A state that a block leads to and that breaks one weakens them, until none does. Each
//! round adds forms, and builds on what the rounds before it proved.
//!
//! | File | Job |
//! |---|---|
//! | `vocabulary/` | The quantities, predicates and constants that the program suggests |
//! | `forms.rs` | Bounds, orders and facts on pointers, as chains from strong to weak |
//! | `equalities.rs` | Linear equalities and congruences |
//! | `guesses.rs` | What is still believed at one location |
//! | `round.rs` | The filter |
//! | `runs.rs` | Concrete runs, which find most states more cheaply than the solver |

mod equalities;
mod forms;
mod guesses;
mod round;
mod runs;
mod vocabulary;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use vouch_formats::program::{LocationId, TermId};

use crate::solver::Outcome;
use crate::symbolic::{Calls, Facts, Prover, Stopped};
use forms::Forms;
use round::Round;
use vocabulary::Vocabulary;

const SAFETY_LIMIT: u64 = 2_000_000_000;
const MAX_GUARDS: usize = 24;

pub struct Survivors {
    /// Inductive.
    pub facts: Facts,
    pub exclude_targets: bool,
}

/// What lasts from round to round.
struct Knowledge {
    vocabularies: BTreeMap<LocationId, Vocabulary>,
    facts: Facts,
    /// The facts, and others that they were shown to imply.
    implied: FxHashSet<(LocationId, TermId)>,
    /// The solver could not decide these.
    too_hard: FxHashSet<(LocationId, TermId)>,
    /// The blocks that may still reach a target.
    unsafe_blocks: Vec<LocationId>,
    random: fastrand::Rng,
}

/// No round after the first starts once the prover has spent its `budget`.
pub fn search(prover: &mut Prover, seed: u64, budget: u64) -> Result<Survivors, Stopped> {
    let mut knowledge = Knowledge {
        vocabularies: BTreeMap::new(),
        facts: Facts::new(),
        implied: FxHashSet::default(),
        too_hard: FxHashSet::default(),
        unsafe_blocks: prover.machine.flow.points.clone(),
        random: fastrand::Rng::with_seed(seed),
    };
    let mut exclude_targets = knowledge.excludes_targets(prover)?;
    if !exclude_targets {
        knowledge.vocabularies = vocabulary::collect(prover)?;
        for forms in knowledge.schedule() {
            let learnt = Round::new(prover, &mut knowledge, forms).run()?;
            let before = knowledge.facts.clone();
            let is_new = knowledge.learn(&learnt);
            exclude_targets = is_new && knowledge.excludes_targets(prover)?;
            if exclude_targets || prover.spent() > budget {
                break;
            }
            if forms != Forms::Basic {
                knowledge.facts = without_consequences(prover, before, &learnt)?;
            }
        }
    }
    Ok(Survivors {
        facts: knowledge.facts,
        exclude_targets,
    })
}

impl Knowledge {
    /// Every location's best guard comes before any location's second best.
    fn schedule(&self) -> Vec<Forms> {
        let mut schedule = vec![Forms::Basic, Forms::Rich];
        for rank in 0..MAX_GUARDS {
            for vocabulary in self.vocabularies.values() {
                let guarded = vocabulary.guards.get(rank).copied().map(Forms::Guarded);
                schedule.extend(guarded.filter(|forms| !schedule.contains(forms)));
            }
        }
        schedule.truncate(2 + MAX_GUARDS);
        schedule
    }

    fn learn(&mut self, learnt: &Facts) -> bool {
        for (&at, facts) in learnt {
            self.facts.entry(at).or_default().extend(facts);
            self.implied.extend(facts.iter().map(|&fact| (at, fact)));
        }
        learnt.values().any(|facts| !facts.is_empty())
    }

    fn excludes_targets(&mut self, prover: &mut Prover) -> Result<bool, Stopped> {
        while let Some(&from) = self.unsafe_blocks.last() {
            let block = prover.machine.block(from, Calls::Summarised);
            let premises = prover.premises(&self.facts, from, &block, block.calls.len());
            let mut query: Vec<TermId> = premises.iter().map(|premise| premise.instance).collect();
            query.push(prover.failure(&block));
            let limit = if self.facts.is_empty() {
                SAFETY_LIMIT / 8
            } else {
                SAFETY_LIMIT
            };
            if prover.check(&query, limit)? != Outcome::Unsatisfiable {
                return Ok(false);
            }
            self.unsafe_blocks.pop();
        }
        Ok(true)
    }
}

/// Adds only enough to imply all that was learnt, since every fact slows every later query.
fn without_consequences(
    prover: &mut Prover,
    mut facts: Facts,
    learnt: &Facts,
) -> Result<Facts, Stopped> {
    for (&at, learnt) in learnt {
        let known = facts.entry(at).or_default();
        let all = prover.algebra().all(learnt);
        let broken = prover.algebra().not(all);
        match prover.cover(&[&known[..], &[broken]].concat(), learnt)? {
            Some(chosen) => known.extend(chosen.into_iter().map(|index| learnt[index])),
            None => known.extend(learnt),
        }
    }
    Ok(facts)
}
