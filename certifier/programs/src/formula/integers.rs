//! Formulas about bits, as formulas about integers.
//!
//! A bit-vector becomes an integer that is congruent to it, modulo 2 to its width. What is not linear becomes an
//! unknown. So whatever follows for the integers does for the bits, though not the other way round.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::One;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::Operator::*;
use vouch_programs::{Sign, Sort, Value};

use super::linear::{Linear, Range};
use super::word::Word;
use super::words::{Node, Words, is_opaque};
use crate::progress::{Clock, Result};

/// So many choices in two factors are taken apart.
const DEEPEST_PRODUCT: u32 = 6;

#[derive(Default)]
pub struct Integers {
    done: FxHashMap<Word, Word>,
    /// By unknown, the word that it stands for.
    origins: FxHashMap<Word, Word>,
    /// The value of a word whose integer is far from it.
    beyond: FxHashMap<(Word, Sign), Word>,
    tied: FxHashSet<[Word; 2]>,
}

fn limits(width: u32, sign: Sign) -> Range {
    let least = -(BigInt::from(sign == Sign::Signed) << (width - 1));
    [least.clone(), least + (BigInt::one() << width) - 1]
}

fn number(words: &mut Words, number: impl Into<BigInt>) -> Word {
    words.constant(Value::Integer(number.into()))
}

fn ranged(words: &mut Words, word: Word, range: Range) -> Word {
    words.ranges.insert(word, range);
    word
}

fn choice(words: &mut Words, condition: Word, a: Word, b: Word) -> Word {
    let ([least, most], [low, high]) = (words
        .range(&words.linear(a))
        .zip(words.range(&words.linear(b))))
    .expect("all have ranges");
    let choice = words.plain(IfThenElse, &[condition, a, b], Sort::Integer);
    ranged(words, choice, [least.min(low), most.max(high)])
}

impl Integers {
    pub fn translate(&mut self, words: &mut Words, root: Word, clock: &mut Clock) -> Result<Word> {
        // Each with how it is read, which only saves cases.
        let mut pending = vec![(root, Sign::Unsigned)];
        while let Some(&(word, mut sign)) = pending.last() {
            clock.tick()?;
            words.check_size()?;
            let (node, own) = (words.node(word).cloned(), sign);
            let operands = match node.as_deref() {
                _ if self.done.contains_key(&word) => Vec::new(),
                Some(Node::Sum(sum)) => sum.terms.iter().map(|it| it.0).collect(),
                Some(Node::Apply(operator, operands))
                    if !is_opaque(*operator) && *operator != Concatenate =>
                {
                    if let Less(read)
                    | Extend(read, _)
                    | Divide(read)
                    | Remainder(read)
                    | ShiftRight(read) = *operator
                    {
                        sign = read;
                    }
                    sign = if *operator == Multiply {
                        Sign::Signed
                    } else {
                        sign
                    };
                    operands.to_vec()
                }
                _ => Vec::new(),
            };
            if let Some(&open) = operands.iter().find(|it| !self.done.contains_key(it)) {
                pending.push((open, sign));
                continue;
            } else if !self.done.contains_key(&word) {
                let known = self.known(words, word, node.as_deref(), own);
                let image = known.unwrap_or_else(|| self.unknown(words, word, own));
                self.done.insert(word, image);
            }
            pending.pop();
        }
        Ok(self.done[&root])
    }

    /// That one more of the words which these unknowns stand for is congruent to the earlier ones.
    pub fn ties(&mut self, words: &mut Words, unknowns: &BTreeSet<Word>) -> Vec<Word> {
        let all = BTreeSet::from_iter(
            unknowns
                .iter()
                .filter_map(|it| self.origins.get(it).copied()),
        );
        // A goal is about the latest.
        for &word in all.iter().rev() {
            let others = all
                .range(..word)
                .filter(|&&it| self.tied.insert([it, word]));
            let ties = Vec::from_iter(others.filter_map(|&it| words.congruence(it, word)));
            if !ties.is_empty() {
                return ties;
            }
        }
        Vec::new()
    }

    fn unknown(&mut self, words: &mut Words, word: Word, sign: Sign) -> Word {
        let Sort::Bits(width) = words.sort(word) else {
            return words.unknown(words.sort(word));
        };
        let unknown = words.unknown(Sort::Integer);
        self.origins.insert(unknown, word);
        ranged(words, unknown, limits(width, sign))
    }

    /// `None` if nothing is known of it.
    fn known(
        &mut self,
        words: &mut Words,
        word: Word,
        node: Option<&Node>,
        sign: Sign,
    ) -> Option<Word> {
        let (operator, operands) = match (words.value(word), node) {
            (Some(Value::Bool(_)), _) => return Some(word),
            (Some(value), _) => return Some(number(words, value.as_signed()?)),
            _ if words.sort(word) == Sort::Integer => return None,
            (_, Some(Node::Sum(sum))) => {
                let start = Linear::default().shifted(sum.constant.clone());
                let total = (sum.terms.iter()).fold(start, |all, it| {
                    all.plus(it.1.clone(), &words.linear(self.done[&it.0]))
                });
                return Some(words.sum(total, Sort::Integer));
            }
            (_, Some(Node::Apply(operator, operands))) => (*operator, operands),
            _ => return None,
        };
        let images = operands
            .iter()
            .map(|it| self.done.get(it).copied())
            .collect::<Option<Vec<_>>>()?;
        let positive = words
            .value(operands[operands.len() - 1])
            .and_then(|it| it.as_signed())
            .filter(|&it| it > 0);
        Some(match (operator, &images[..], words.sort(operands[0])) {
            (_, _, Sort::Integer) => return None,
            (IfThenElse, &[condition, a, b], _) if words.sort(word) != Sort::Bool => {
                choice(words, condition, a, b)
            }
            (Not | And | IfThenElse, ..) => words.apply(operator, &images),
            (Equal | Less(_), ..) => {
                let sign = if let Less(read) = operator {
                    read
                } else {
                    sign
                };
                let sides = [0, 1].map(|side| self.exact(words, operands[side], sign));
                words.plain(
                    if operator == Equal {
                        Equal
                    } else {
                        Less(Sign::Signed)
                    },
                    &sides,
                    Sort::Bool,
                )
            }
            (Extend(sign, _), ..) => self.exact(words, operands[0], sign),
            (Extract { low: 0, .. }, &[whole], _) => whole,
            // A signed product and the wider one that checks it for overflow get the same factors.
            (Multiply, ..) => {
                let [a, b] = [0, 1].map(|side| self.exact(words, operands[side], Sign::Signed));
                product(words, a, b, DEEPEST_PRODUCT)?
            }
            (Divide(sign), ..) => self.quotient(words, operands[0], sign, positive?.into(), false),
            (Remainder(sign), &[dividend, _], _) => {
                let quotient = self.quotient(words, operands[0], sign, positive?.into(), false);
                words.sum(
                    words
                        .linear(dividend)
                        .plus(-positive?, &words.linear(quotient)),
                    Sort::Integer,
                )
            }
            (ShiftRight(sign), ..) => {
                let divisor = BigInt::one() << positive.filter(|&it| it < 128)?;
                self.quotient(words, operands[0], sign, divisor, true)
            }
            _ => return None,
        })
    }

    /// It is truncated, unless it `rounds_down`.
    fn quotient(
        &mut self,
        words: &mut Words,
        word: Word,
        sign: Sign,
        divisor: BigInt,
        rounds_down: bool,
    ) -> Word {
        let dividend = self.exact(words, word, sign);
        let [low, high] = words
            .range(&words.linear(dividend))
            .expect("all have ranges");
        let [low, high] = [low.div_floor(&divisor), high.div_ceil(&divisor)];
        // A dividend that is not negative is rounded down.
        let shift = if rounds_down {
            low.clone()
        } else {
            BigInt::ZERO
        };
        let operands = [
            words.sum(
                words.linear(dividend).shifted(-&shift * &divisor),
                Sort::Integer,
            ),
            number(words, divisor),
        ];
        let quotient = words.plain(Divide(Sign::Signed), &operands, Sort::Integer);
        let quotient = ranged(words, quotient, [low - &shift, high - &shift]);
        words.sum(Linear::atom(quotient).shifted(shift), Sort::Integer)
    }

    /// The word's value: its integer less a multiple of the modulus, if that is small, or else an unknown.
    fn exact(&mut self, words: &mut Words, word: Word, sign: Sign) -> Word {
        let (Sort::Bits(width), own) = (words.sort(word), words.linear(self.done[&word])) else {
            unreachable!("only bits are read with a sign");
        };
        let (limits, modulus) = (limits(width, sign), BigInt::one() << width);
        let range = words.range(&own).expect("all have ranges");
        let [first, last] = range.map(|it| (it - &limits[0]).div_floor(&modulus));
        let less = |words: &mut Words, multiple: &BigInt| {
            words.sum(own.clone().shifted(-multiple * &modulus), Sort::Integer)
        };
        let (mut exact, mut multiples) = (
            less(words, &first),
            Vec::from_iter((-1..=1).map(BigInt::from)),
        );
        if first == last {
            return exact;
        } else if first < -BigInt::one() || last > BigInt::one() {
            let unknown = *self
                .beyond
                .entry((word, sign))
                .or_insert_with(|| words.unknown(Sort::Integer));
            exact = ranged(words, unknown, limits.clone());
        } else {
            multiples.retain(|it| *it != first);
        }
        for multiple in multiples
            .iter()
            .filter(|&it| (&first..=&last).contains(&it))
        {
            let (value, [below, above]) = (
                less(words, multiple),
                [&limits[0] - 1, &limits[1] + 1].map(|it: BigInt| number(words, it)),
            );
            let [is_above, is_below] = [[below, value], [value, above]]
                .map(|it| words.plain(Less(Sign::Signed), &it, Sort::Bool));
            let is_within = words.and(is_above, is_below);
            exact = choice(words, is_within, value, exact);
        }
        ranged(words, exact, limits)
    }
}

/// Multiplied out, once so many choices in the factors have been taken apart.
fn product(words: &mut Words, a: Word, b: Word, choices: u32) -> Option<Word> {
    let factors = [a, b].map(|it| words.linear(it));
    let atoms = factors.iter().flat_map(|it| &it.terms).map(|it| it.0);
    if let Some((atom, [condition, then, otherwise])) = atoms
        .filter_map(|it| Some((it, words.operands(IfThenElse, it)?)))
        .max()
    {
        let mut case = |value| {
            let [a, b] = factors
                .each_ref()
                .map(|it| words.sum(it.with(atom, &words.linear(value)), Sort::Integer));
            product(words, a, b, choices.checked_sub(1)?)
        };
        let (then, otherwise) = (case(then)?, case(otherwise)?);
        return Some(choice(words, condition, then, otherwise));
    }
    let [left, right] = factors;
    let mut total = left
        .times(right.constant.clone())
        .plus(left.constant.clone(), &Linear::of(right.terms.clone()));
    for ((x, k), (y, m)) in left
        .terms
        .iter()
        .flat_map(|own| right.terms.iter().map(move |it| (own, it)))
    {
        let ([a, b], [c, d]) = (
            words.range(&Linear::atom(*x))?,
            words.range(&Linear::atom(*y))?,
        );
        let mut corners = [&a * &c, &a * &d, &b * &c, &b * &d];
        corners.sort_unstable();
        let [least, _, _, most] = corners;
        let monomial = words.plain(Multiply, &[*x.min(y), *x.max(y)], Sort::Integer);
        total = total.plus(k * m, &Linear::atom(ranged(words, monomial, [least, most])));
    }
    Some(words.sum(total, Sort::Integer))
}
