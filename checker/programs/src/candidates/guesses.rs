//! The *guesses* at one location: the candidates that no state has refuted so far.

use rustc_hash::FxHashSet;
use vouch_programs::TermId;

use super::equalities::Equalities;
use super::forms::{self, Forms};
use super::sample::Sample;
use super::vocabulary::{Vocabulary, distinct};
use crate::symbolic::Algebra;

pub struct Guesses {
    forms: Forms,
    /// The first has no guard.
    cases: Vec<Case>,
}

/// The candidates for the states that satisfy a guard.
struct Case {
    guard: TermId,
    /// `None` while no such state has been seen.
    seen: Option<Seen>,
}

struct Seen {
    equalities: Vec<Equalities>,
    /// Reversed, so that the last of each is believed.
    chains: Vec<Vec<TermId>>,
}

impl Guesses {
    pub fn new(algebra: &mut Algebra, vocabulary: &Vocabulary, forms: Forms) -> Guesses {
        let mut guards = vec![algebra.truth(true)];
        if let Forms::Guarded(guard) = forms
            && vocabulary.scope.admits(algebra, guard)
        {
            guards.extend([guard, algebra.not(guard)]);
        }
        let cases = guards.into_iter().map(|guard| Case { guard, seen: None });
        Guesses {
            forms,
            cases: cases.collect(),
        }
    }

    /// Gives up what the sample contradicts, and returns whether there was any.
    pub fn observe(
        &mut self,
        algebra: &mut Algebra,
        vocabulary: &Vocabulary,
        sample: &mut Sample,
    ) -> bool {
        let mut changed = false;
        for case in &mut self.cases {
            if sample.truth(algebra, case.guard) != Some(true) {
                continue;
            }
            if case.seen.is_none() && sample.has_all(&vocabulary.leaves) {
                let mut chains = forms::chains(algebra, vocabulary, self.forms, sample);
                chains.iter_mut().for_each(|chain| chain.reverse());
                let equalities = Equalities::all(algebra, vocabulary, self.forms, sample);
                (case.seen, changed) = (Some(Seen { equalities, chains }), true);
            }
            let Some(seen) = &mut case.seen else {
                continue;
            };
            for equalities in &mut seen.equalities {
                changed |= equalities.observe(algebra, sample);
            }
            seen.chains.retain_mut(|chain| {
                changed |= weaken(chain, |fact| sample.truth(algebra, fact) == Some(false));
                !chain.is_empty()
            });
        }
        changed
    }

    /// The beliefs, the most useful first, less those that are `known` or `too_hard`.
    pub fn facts(
        &mut self,
        algebra: &mut Algebra,
        known: &dyn Fn(TermId) -> bool,
        too_hard: &dyn Fn(TermId) -> bool,
    ) -> Vec<TermId> {
        let (mut facts, mut unguarded) = (Vec::new(), FxHashSet::default());
        for (index, case) in self.cases.iter_mut().enumerate() {
            let mut bodies = Vec::new();
            match &mut case.seen {
                None => bodies.push(algebra.truth(false)),
                Some(seen) => {
                    for system in &seen.equalities {
                        bodies.extend(system.facts(algebra));
                    }
                    for chain in &mut seen.chains {
                        weaken(chain, |body| too_hard(algebra.implies(case.guard, body)));
                        bodies.extend(chain.last());
                    }
                }
            }
            if index == 0 {
                unguarded.extend(bodies.iter().copied());
            } else {
                bodies.retain(|body| !unguarded.contains(body) && !known(*body));
            }
            facts.extend(bodies.iter().map(|&body| algebra.implies(case.guard, body)));
        }
        facts.retain(|&fact| {
            !known(fact) && !too_hard(fact) && algebra.as_truth(fact) != Some(true)
        });
        distinct(facts).collect()
    }
}

/// Drops a chain's strongest facts for as long as they must go, and returns whether any did.
fn weaken(chain: &mut Vec<TermId>, mut must_go: impl FnMut(TermId) -> bool) -> bool {
    let before = chain.len();
    while chain.pop_if(|&mut fact| must_go(fact)).is_some() {}
    chain.len() < before
}
