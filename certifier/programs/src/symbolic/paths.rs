//! Guards: the conditions under which a run comes to a point of the execution.
//!
//! They form a tree, in which each adds a condition to its parent. That shows cheaply that one
//! guard implies or excludes another, and gives a branch its old guard back where it joins.

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort};

use super::datum::Datum;
use crate::formula::{FALSE, TRUE, Word, Words};
use crate::progress::{Clock, Result};

/// A guard that is further below another is given by its whole formula, which exists already.
const LONGEST_SUFFIX: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard(usize);

pub const ALWAYS: Guard = Guard(0);

#[derive(Clone, Copy)]
struct Step {
    parent: Guard,
    /// An ancestor, chosen so that any other is a logarithmic number of moves away (Myers, 1983).
    jump: Guard,
    depth: usize,
    condition: Word,
    /// The conjunction of the conditions from the root to here.
    formula: Word,
}

pub struct Paths<'a> {
    pub words: Words,
    clock: Clock<'a>,
    steps: Vec<Step>,
    /// Words that have this value wherever this guard holds.
    known: FxHashMap<Word, (Guard, bool)>,
    /// Words whose values a hypothesis lists, each with a choice among those.
    listed: FxHashMap<Word, Word>,
    /// Whether what is known is used. It is not for a binder, which must be the same word wherever it stands.
    pub decides: bool,
}

impl<'a> Paths<'a> {
    pub fn new(clock: Clock<'a>) -> Paths<'a> {
        let root = Step {
            parent: ALWAYS,
            jump: ALWAYS,
            depth: 0,
            condition: TRUE,
            formula: TRUE,
        };
        Paths {
            words: Words::default(),
            clock,
            steps: vec![root],
            known: FxHashMap::default(),
            listed: FxHashMap::default(),
            decides: true,
        }
    }

    pub fn tick(&mut self) -> Result<()> {
        self.clock.tick()?;
        self.words.check_size()
    }

    pub fn formula(&self, guard: Guard) -> Word {
        self.step(guard).formula
    }

    /// `None` if the condition is known to fail.
    pub fn extend(&mut self, parent: Guard, condition: Word) -> Option<Guard> {
        if let Word::Bool(truth) = self.decide(condition, parent) {
            return truth.then_some(parent);
        }
        let above = self.step(parent);
        let (near, far) = (self.step(above.jump), self.step(above.jump).jump);
        let is_even = above.depth - near.depth == near.depth - self.step(far).depth;
        self.steps.push(Step {
            parent,
            jump: if is_even { far } else { parent },
            depth: above.depth + 1,
            condition,
            formula: self.words.and(above.formula, condition),
        });
        let guard = Guard(self.steps.len() - 1);
        self.learn(condition, guard);
        Some(guard)
    }

    /// Notes that the guard implies the condition.
    pub fn learn(&mut self, condition: Word, guard: Guard) {
        let mut pending = vec![condition];
        while let Some(word) = pending.pop() {
            if let Word::Node(_) = self.decide(word, guard) {
                let (atom, truth) = self.polarity(word);
                self.known.insert(atom, (guard, truth));
                pending.extend(
                    self.words
                        .operands::<2>(Operator::And, word)
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }

    /// If a hypothesis is `x = a ∨ x = b ∨ ...` with constants, `x` becomes a choice among them.
    pub fn list(&mut self, hypothesis: Word) -> Option<Word> {
        let (none, mut found) = (self.words.not(hypothesis), None);
        for case in self.words.conjuncts(none) {
            let case = self.words.not(case);
            let ([word, value @ Word::Bits(..)] | [value @ Word::Bits(..), word]) =
                self.words.operands(Operator::Equal, case)?
            else {
                return None;
            };
            let (_, others) = Some(found.unwrap_or((word, value))).filter(|it| it.0 == word)?;
            found = Some((word, self.words.choose(case, value, others)));
        }
        self.listed.extend(found);
        Some(found?.0)
    }

    /// The condition, or its value if that is known under the guard.
    pub fn decide(&self, condition: Word, guard: Guard) -> Word {
        let (Word::Node(_), true) = (condition, self.decides) else {
            return condition;
        };
        let (atom, wanted) = self.polarity(condition);
        match self.known.get(&atom) {
            Some(&(since, truth)) if self.ancestor(guard, self.step(since).depth) == since => {
                Word::Bool(truth == wanted)
            }
            _ => condition,
        }
    }

    /// A word that equals this one under the guard.
    pub fn resolve(&self, mut word: Word, guard: Guard) -> Word {
        while let Some([condition, a, b]) = self.words.operands(Operator::IfThenElse, word)
            && let Word::Bool(truth) = self.decide(condition, guard)
        {
            word = if truth { a } else { b };
        }
        self.listed.get(&word).copied().unwrap_or(word)
    }

    pub fn resolve_datum(&self, Datum { object, value }: Datum, guard: Guard) -> Datum {
        let [object, value] = [object, value].map(|word| self.resolve(word, guard));
        Datum { object, value }
    }

    /// A word that, under the guard `given`, says whether `guard` holds.
    pub fn relative(&mut self, guard: Guard, given: Guard) -> Word {
        let common = self.common(guard, given);
        if guard == common {
            return TRUE;
        }
        if self.fork(common, guard, given).is_some() {
            return FALSE;
        }
        let suffix = self.suffix(common, guard);
        self.decide(suffix, given)
    }

    /// For guards that exclude each other: their disjunction, and a word that under it says `a`.
    pub fn join(&mut self, a: Guard, b: Guard) -> (Option<Guard>, Word) {
        let common = self.common(a, b);
        let (only_a, only_b) = (self.suffix(common, a), self.suffix(common, b));
        let either = self.words.or(only_a, only_b);
        (
            self.extend(common, either),
            self.fork(common, a, b).unwrap_or(only_a),
        )
    }

    /// The values that a word may have under the guard, each with its condition, if they are few.
    pub fn cases(&mut self, word: Word, guard: Guard) -> Option<Vec<(Word, Word)>> {
        let Sort::Bits(width) = self.words.sort(word) else {
            return None;
        };
        let choices = self.words.choices(&word)?.to_vec();
        let mut cases = Vec::new();
        for choice in choices.iter().map(|&it| Word::Bits(width, it)) {
            let is_chosen = self.words.equal(word, choice);
            if self.decide(is_chosen, guard) != FALSE {
                cases.push((is_chosen, choice));
            }
        }
        if cases.is_empty() {
            // The guard cannot hold, so any value will do.
            cases.push((TRUE, Word::Bits(width, choices[0])));
        }
        Some(cases)
    }

    /// The same for a pointer. Its offset is taken apart only where hypotheses may say what is at each.
    pub fn places(&mut self, at: Datum, guard: Guard) -> Vec<(Word, Datum)> {
        let objects = self
            .cases(at.object, guard)
            .unwrap_or(vec![(TRUE, at.object)]);
        let offsets = (!self.listed.is_empty()).then(|| self.cases(at.value, guard));
        let offsets = offsets.flatten().unwrap_or(vec![(TRUE, at.value)]);
        let mut places = Vec::new();
        for (first, object) in objects {
            let place =
                |&(second, value): &_| (self.words.and(first, second), Datum { object, value });
            places.extend(offsets.iter().map(place));
        }
        places
    }

    fn step(&self, guard: Guard) -> Step {
        self.steps[guard.0]
    }

    fn polarity(&self, word: Word) -> (Word, bool) {
        (self.words.operands(Operator::Not, word)).map_or((word, true), |[atom]| (atom, false))
    }

    /// The guard itself, if it is not that deep.
    fn ancestor(&self, mut guard: Guard, depth: usize) -> Guard {
        while self.step(guard).depth > depth {
            let Step { parent, jump, .. } = self.step(guard);
            guard = if self.step(jump).depth >= depth {
                jump
            } else {
                parent
            };
        }
        guard
    }

    fn common(&self, a: Guard, b: Guard) -> Guard {
        let (mut a, mut b) = (
            self.ancestor(a, self.step(b).depth),
            self.ancestor(b, self.step(a).depth),
        );
        while a != b {
            let (x, y) = (self.step(a), self.step(b));
            (a, b) = if x.jump == y.jump {
                (x.parent, y.parent)
            } else {
                (x.jump, y.jump)
            };
        }
        a
    }

    /// The condition with which `a` leaves their common ancestor, if `b` leaves with its opposite.
    fn fork(&self, common: Guard, a: Guard, b: Guard) -> Option<Word> {
        let first = |guard| {
            self.step(self.ancestor(guard, self.step(common).depth + 1))
                .condition
        };
        (a != common && b != common && self.words.are_opposite(first(a), first(b)))
            .then(|| first(a))
    }

    /// A word that, under an ancestor, says whether the guard holds.
    fn suffix(&mut self, ancestor: Guard, mut guard: Guard) -> Word {
        if self.step(guard).depth > self.step(ancestor).depth + LONGEST_SUFFIX {
            return self.formula(guard);
        }
        let mut suffix = TRUE;
        while guard != ancestor {
            suffix = self.words.and(self.step(guard).condition, suffix);
            guard = self.step(guard).parent;
        }
        suffix
    }
}
