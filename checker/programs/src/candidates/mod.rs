//! Candidate invariants, filtered to an inductive set (Houdini).
//!
//! A location's candidates are the strongest facts of a few forms that hold in the states seen
//! there. A state that a block leads to and that breaks one weakens them, until none does. Each
//! round adds forms, and builds on what the rounds before it proved.
//!
//! Most candidates are of no use, and some are hard to prove. So a round first presumes what the solver
//! cannot refute quickly, and proves only what safety needs of it. If that does not end the
//! search, the round is later repeated to prove all that it can.
//!
//! | File | Job |
//! |---|---|
//! | `vocabulary/` | The quantities, predicates and constants that the program suggests |
//! | `forms.rs` | Bounds, orders and facts on pointers, as chains from strong to weak |
//! | `equalities.rs` | Linear equalities and congruences |
//! | `guesses.rs` | What is still believed at one location |
//! | `round/` | The filter, and the concrete runs that find most states for it |
//! | `ranges/` | Facts about every element in a range of an array |
//! | `sample.rs` | A concrete state, and random inputs to go on from it |

mod equalities;
mod forms;
mod guesses;
mod ranges;
mod round;
mod sample;
mod vocabulary;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use vouch_programs::{LocationId, TermId};
use vouch_runtime::Stopped;

use crate::solver::Outcome;
use crate::symbolic::{Calls, Facts, Prover, Standing};
use forms::Forms;
use round::{Ending, Round};
use vocabulary::Vocabulary;

/// For asking whether facts exclude the targets, which would end the search.
const SAFETY_LIMIT: u64 = 2_000_000_000;
/// For asking that of no facts at all, which seldom does.
const FIRST_SAFETY_LIMIT: u64 = SAFETY_LIMIT / 16;
/// For asking which facts imply the others, which is never necessary.
const PRUNING_LIMIT: u64 = 100_000_000;
/// Each guard costs a round.
const MAX_GUARDS: usize = 24;

pub enum Survivors {
    /// Inductive, and just enough to exclude every target.
    Proof(Facts),
    Inductive(Facts),
}

/// What lasts from round to round.
struct Knowledge {
    vocabularies: BTreeMap<LocationId, Vocabulary>,
    facts: Facts,
    /// The facts, and others that they were shown to imply.
    implied: FxHashSet<(LocationId, TermId)>,
    /// The solver could not decide these.
    too_hard: FxHashSet<(LocationId, TermId)>,
    /// Where blocks start, first the one that last seemed to reach a target.
    suspects: Vec<LocationId>,
    random: fastrand::Rng,
}

/// No round after the first starts once the prover has spent its `budget`.
pub fn search(prover: &mut Prover, seed: u64, budget: u64) -> Result<Survivors, Stopped> {
    let mut knowledge = Knowledge {
        vocabularies: BTreeMap::new(),
        facts: Facts::new(),
        implied: FxHashSet::default(),
        too_hard: FxHashSet::default(),
        suspects: prover.machine.flow.points.clone(),
        random: fastrand::Rng::with_seed(seed),
    };
    if knowledge.excludes_targets(prover, &Facts::new(), FIRST_SAFETY_LIMIT)? {
        return Ok(Survivors::Proof(Facts::new()));
    }
    knowledge.vocabularies = vocabulary::collect(prover)?;
    let presuming = |forms| (forms, Standing::Presumed);
    let mut rounds: VecDeque<_> = knowledge.schedule().into_iter().map(presuming).collect();
    while let Some((forms, standing)) = rounds.pop_front() {
        let (learnt, standing) = match Round::new(prover, &mut knowledge, forms, standing).run()? {
            Ending::Proof(facts) => return Ok(Survivors::Proof(facts)),
            Ending::Learnt(facts, standing) => (facts, standing),
        };
        match standing {
            Standing::Proved => knowledge.learn(prover, &learnt, forms)?,
            Standing::Presumed => rounds.push_back((forms, Standing::Proved)),
        }
        if !matches!(forms, Forms::Guarded(_)) {
            let presumed = (standing == Standing::Presumed).then_some(&learnt);
            if let Some(facts) = ranges::search(prover, &mut knowledge, presumed)? {
                return Ok(Survivors::Proof(facts));
            }
        }
        if prover.spent() > budget {
            break;
        }
    }
    Ok(Survivors::Inductive(knowledge.facts))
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

    /// Later rounds add only enough to imply all they learnt, since a fact slows every query.
    fn learn(&mut self, prover: &mut Prover, learnt: &Facts, forms: Forms) -> Result<(), Stopped> {
        for (&at, learnt) in learnt {
            self.implied.extend(learnt.iter().map(|&fact| (at, fact)));
            let known = self.facts.entry(at).or_default();
            let all = prover.algebra().all(learnt);
            let given = [&known[..], &[prover.algebra().not(all)]].concat();
            if forms != Forms::Basic
                && let (Outcome::Unsatisfiable, chosen) =
                    prover.cover(&given, learnt, PRUNING_LIMIT)?
            {
                known.extend(chosen.into_iter().map(|index| learnt[index]));
            } else {
                known.extend(learnt);
            }
        }
        Ok(())
    }

    fn excludes_targets(
        &mut self,
        prover: &mut Prover,
        facts: &Facts,
        limit: u64,
    ) -> Result<bool, Stopped> {
        for (index, &from) in self.suspects.iter().enumerate() {
            let block = prover.machine.block(from, Calls::Summarised);
            let mut query = prover.hypotheses(facts, from, &block, block.calls.len());
            query.push(block.fails(prover.algebra()));
            if prover.check(&query, limit)? != Outcome::Unsatisfiable {
                self.suspects.swap(0, index);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
