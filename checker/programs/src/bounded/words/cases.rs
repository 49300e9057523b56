//! Words that are one of a few constants, or point into one of a few objects.
//!
//! Operators work case by case. So a counter, a state variable or a pointer stays concrete in each
//! case after paths merge, and what is asked of it becomes a question about the paths alone.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::Operator;

use super::{FALSE, TRUE, Word, Words};

/// Beyond this many constants for one object, a term is smaller.
const MOST_CONSTANTS: usize = 64;
/// Beyond this many pairs of cases, an operator is applied to one term for each object.
const MOST_PAIRS: usize = 256;
const WORK_PER_CASE: u64 = 40;

/// On any run that has the word, exactly one of its cases holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub when: Word,
    pub object: u32,
    /// With neither tag nor cases.
    pub bits: Word,
}

impl Case {
    /// A word has one case for each key, in the order of the keys.
    fn key(&self) -> (u32, bool, u64) {
        let constant = self.bits.as_known();
        (self.object, constant.is_none(), constant.unwrap_or(0))
    }
}

#[derive(Clone, Default)]
pub struct Sets {
    sets: Vec<Rc<[Case]>>,
    numbers: FxHashMap<Rc<[Case]>, u32>,
    plain: FxHashMap<u32, Word>,
    cases: usize,
}

impl Sets {
    pub fn get(&self, set: u32) -> &Rc<[Case]> {
        &self.sets[set as usize]
    }

    pub fn bytes(&self) -> usize {
        (self.cases + 3 * self.sets.len()) * size_of::<Case>()
    }

    fn number(&mut self, cases: Rc<[Case]>) -> u32 {
        *self.numbers.entry(cases).or_insert_with_key(|cases| {
            self.cases += cases.len();
            self.sets.push(Rc::clone(cases));
            self.sets.len() as u32 - 1
        })
    }
}

impl Words {
    pub fn cases(&self, word: Word) -> Rc<[Case]> {
        let (object, bits) = match word {
            Word::Cases(set) => return Rc::clone(self.sets.get(set)),
            Word::Known {
                width,
                object,
                bits,
            } => (object, Word::known(width.into(), bits)),
            _ => (0, word),
        };
        let when = TRUE;
        Rc::new([Case { when, object, bits }])
    }

    /// Whether the tag may be other than 0.
    pub fn is_tagged(&self, word: Word) -> bool {
        match word {
            Word::Known { object, .. } => object != 0,
            Word::Cases(set) => self.sets.get(set).last().is_some_and(|it| it.object != 0),
            _ => false,
        }
    }

    /// When the tag is this object.
    pub fn has_tag(&mut self, word: Word, object: u32) -> Word {
        let cases = self.cases(word);
        self.holds(
            cases
                .iter()
                .map(|it| (it.when, Word::Bool(it.object == object))),
        )
    }

    /// The word with these cases, of which there is at least one.
    pub fn of_cases(&mut self, mut cases: Vec<Case>) -> Word {
        self.work += WORK_PER_CASE * cases.len() as u64;
        match cases.iter().find(|case| case.when == TRUE) {
            Some(&sure) => cases = vec![sure],
            None if cases.iter().all(|case| case.when == FALSE) => cases.truncate(1),
            None => cases.retain(|case| case.when != FALSE),
        }
        cases.sort_by_key(Case::key);
        let mut joined = Vec::with_capacity(cases.len());
        for group in cases.chunk_by(|a, b| a.object == b.object) {
            let alike = || group.chunk_by(|a, b| a.key() == b.key());
            match alike().count() > MOST_CONSTANTS {
                true => joined.push(self.join(group)),
                false => joined.extend(alike().map(|alike| self.join(alike))),
            }
        }
        match &mut joined[..] {
            [only] => match only.bits {
                Word::Known { width, bits, .. } => {
                    return Word::tagged(width.into(), only.object, bits);
                }
                _ if only.object == 0 => return only.bits,
                _ => only.when = TRUE,
            },
            [first, second] => second.when = !first.when,
            _ => {}
        }
        Word::Cases(self.sets.number(joined.into()))
    }

    /// The word whose condition holds, of which there is exactly one.
    pub fn one_of(&mut self, options: &[(Word, Word)]) -> Word {
        if matches!(options[0].1, Word::Bool(_) | Word::Literal(..)) {
            return self.holds(options.iter().copied());
        }
        let mut cases = Vec::new();
        for &(condition, word) in options {
            for &case in self.cases(word).iter() {
                let when = self.and(condition, case.when);
                cases.push(Case { when, ..case });
            }
        }
        self.of_cases(cases)
    }

    pub fn choose(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        match (condition, then, otherwise) {
            _ if then == otherwise => return then,
            (Word::Bool(holds), ..) => return if holds { then } else { otherwise },
            (_, Word::Bool(_) | Word::Literal(..), _) | (_, Word::Term(_), Word::Term(_)) => {
                return self.select(condition, then, otherwise);
            }
            _ => {}
        }
        let (then, otherwise) = (self.cases(then), self.cases(otherwise));
        let find = |cases: &[Case], case: &Case| {
            let at = cases.binary_search_by_key(&case.key(), Case::key).ok()?;
            Some(cases[at])
        };
        let mut cases = Vec::with_capacity(then.len() + otherwise.len());
        for &case in then.iter() {
            let when = FALSE;
            let other = find(&otherwise, &case).unwrap_or(Case { when, ..case });
            let when = self.select(condition, case.when, other.when);
            let bits = self.select(condition, case.bits, other.bits);
            cases.push(Case { when, bits, ..case });
        }
        for &case in otherwise.iter().filter(|case| find(&then, case).is_none()) {
            let when = self.and(!condition, case.when);
            cases.push(Case { when, ..case });
        }
        self.of_cases(cases)
    }

    /// As [`Words::choose`] but without making cases, which cost more than they save in a long
    /// chain of choices.
    pub fn choose_plainly(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        if self.is_tagged(then) || self.is_tagged(otherwise) {
            return self.choose(condition, then, otherwise);
        }
        let (then, otherwise) = (self.plain(then), self.plain(otherwise));
        self.select(condition, then, otherwise)
    }

    /// The same bits with tag 0.
    pub fn untagged(&mut self, word: Word) -> Word {
        match word {
            Word::Cases(_) if self.is_tagged(word) => {
                let cases = self.cases(word);
                self.of_cases(cases.iter().map(|&it| Case { object: 0, ..it }).collect())
            }
            Word::Known { width, bits, .. } => Word::known(width.into(), bits),
            _ => word,
        }
    }

    /// The same bits with neither tag nor cases.
    pub fn plain(&mut self, word: Word) -> Word {
        let Word::Cases(set) = word else {
            return self.untagged(word);
        };
        if let Some(&plain) = self.sets.plain.get(&set) {
            return plain;
        }
        let plain = self.bits_of(&self.cases(word));
        self.sets.plain.insert(set, plain);
        plain
    }

    pub(super) fn same_object(&mut self, left: Word, right: Word) -> Word {
        if let (Word::Known { object: a, .. }, Word::Known { object: b, .. }) = (left, right) {
            return Word::Bool(a == b);
        } else if !self.is_tagged(left) && !self.is_tagged(right) {
            return TRUE;
        }
        let mut options = Vec::new();
        for group in self.cases(left).chunk_by(|a, b| a.object == b.object) {
            let when = self.has_tag(left, group[0].object);
            options.push((when, self.has_tag(right, group[0].object)));
        }
        self.holds(options.into_iter())
    }

    /// Applies an operator to each pair of cases. Bits keep the tag of the left operand.
    pub(super) fn distribute(&mut self, operator: Operator, left: Word, right: Word) -> Word {
        let is_plain = |word| matches!(word, Word::Term(_) | Word::Known { object: 0, .. });
        if left == right && matches!(operator, Operator::Equal | Operator::Less(_)) {
            return Word::Bool(operator == Operator::Equal);
        } else if is_plain(left) && is_plain(right) {
            return self.compute(operator, left, right);
        }
        let (mut lefts, mut rights) = (self.cases(left), self.cases(right));
        let has_term = |cases: &[Case]| cases.iter().any(|case| case.bits.as_known().is_none());
        // An operation on a term is a circuit of its own, which must not be made once per case.
        let copies_circuits =
            (has_term(&lefts) && rights.len() > 1) || (has_term(&rights) && lefts.len() > 1);
        let is_join = operator == Operator::Equal;
        if copies_circuits || (!is_join && lefts.len() * rights.len() > MOST_PAIRS) {
            (lefts, rights) = (self.by_object(left), self.by_object(right));
        }
        self.work += WORK_PER_CASE * (lefts.len() + rights.len()) as u64;
        let mut cases = Vec::new();
        for a in lefts.iter() {
            for b in rights.iter() {
                let bits = match is_join && a.object != b.object {
                    true => FALSE,
                    false => self.compute(operator, a.bits, b.bits),
                };
                if bits != FALSE || rights.len() == 1 || lefts.len() == 1 {
                    let when = self.and(a.when, b.when);
                    cases.push(Case { when, bits, ..*a });
                }
            }
        }
        match operator {
            Operator::Equal | Operator::Less(_) if cases.len() == lefts.len() * rights.len() => {
                self.holds(cases.iter().map(|case| (case.when, case.bits)))
            }
            Operator::Equal | Operator::Less(_) => cases.iter().fold(FALSE, |any, case| {
                let holds = self.and(case.when, case.bits);
                self.or(any, holds)
            }),
            _ => self.of_cases(cases),
        }
    }

    /// The truth value whose condition holds, said by way of the true or the false ones, whichever
    /// are fewer.
    fn holds(&mut self, options: impl Iterator<Item = (Word, Word)> + Clone) -> Word {
        let count = |value| options.clone().filter(|option| option.1 == value).count();
        let negate = count(TRUE) > count(FALSE);
        let flip = |word: Word| if negate { !word } else { word };
        flip(options.fold(FALSE, |any, (when, value)| {
            let holds = self.and(when, flip(value));
            self.or(any, holds)
        }))
    }

    fn by_object(&mut self, word: Word) -> Rc<[Case]> {
        if !self.is_tagged(word) {
            let plain = self.plain(word);
            return self.cases(plain);
        }
        let cases = self.cases(word);
        let groups = cases.chunk_by(|a, b| a.object == b.object);
        groups.map(|group| self.join(group)).collect()
    }

    fn join(&mut self, cases: &[Case]) -> Case {
        Case {
            when: self.any(cases.iter().map(|case| case.when)),
            object: cases[0].object,
            bits: self.bits_of(cases),
        }
    }

    fn bits_of(&mut self, cases: &[Case]) -> Word {
        let (last, others) = cases.split_last().expect("a word has a case");
        (others.iter().rev()).fold(last.bits, |rest, it| self.select(it.when, it.bits, rest))
    }
}
