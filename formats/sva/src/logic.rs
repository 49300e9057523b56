//! What an obligation asks of one step: conditions on its values, and threads for the next step.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use crate::obligation::{Exists, Forall, Obligation, Quantifier};
use crate::{Error, FALSE, Netlist, Result, TRUE};

/// The value of each local variable, if it has one that may yet be read.
pub type Context = Vec<Option<Operand>>;

/// An obligation that starts in the next step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Thread {
    pub obligation: Obligation,
    pub context: Context,
    /// Whether the next breakpoint waits for it to end.
    pub owes: bool,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Now(Operand),
    Later(Thread),
    /// All or some of a condition and these parts, each of which has a thread in it.
    Join(Quantifier, Operand, Vec<Formula>),
}

/// Some thread of each clause must hold.
pub type Clauses = BTreeSet<BTreeSet<Thread>>;

use Formula::*;

pub struct Logic<'a> {
    pub netlist: &'a mut dyn Netlist,
    /// The operands of each gate that was made here. All other conditions are *atoms*.
    gates: FxHashMap<Operand, [Operand; 2]>,
    work_left: usize,
    /// What to say when that runs out.
    pub too_large: Error,
}

impl Formula {
    /// Whether it may leave this obligation for the next step.
    pub fn leaves(&self, obligation: &Obligation) -> bool {
        match self {
            Now(_) => false,
            Later(thread) => thread.obligation == *obligation,
            Join(.., parts) => parts.iter().any(|part| part.leaves(obligation)),
        }
    }
}

pub fn constant(value: bool) -> Operand {
    FALSE.negated_if(value)
}

impl<'a> Logic<'a> {
    pub fn new(netlist: &'a mut dyn Netlist, work: usize, too_large: Error) -> Logic<'a> {
        Logic {
            netlist,
            gates: FxHashMap::default(),
            work_left: work,
            too_large,
        }
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work_left = self.work_left.checked_sub(work).ok_or(self.too_large)?;
        Ok(())
    }

    pub fn and(&mut self, a: Operand, b: Operand) -> Operand {
        let gate = self.netlist.builder().and(a, b);
        if ![FALSE, a, b].contains(&gate) {
            self.gates.insert(gate, [a, b]);
        }
        gate
    }

    pub fn or(&mut self, a: Operand, b: Operand) -> Operand {
        !self.and(!a, !b)
    }

    /// An atom that a condition depends on, unless that is a constant.
    pub fn atom(&self, mut condition: Operand) -> Option<Operand> {
        while let Some(&[first, _]) = self.gates.get(&condition.plain()) {
            condition = first;
        }
        Some(condition.plain()).filter(|&atom| atom != FALSE)
    }

    /// The condition where `literal`, an atom or its negation, holds.
    pub fn given(&mut self, condition: Operand, literal: Operand) -> Result<Operand> {
        self.spend(1)?;
        Ok(match self.gates.get(&condition.plain()) {
            _ if condition.plain() == literal.plain() => constant(condition == literal),
            Some(&[a, b]) => {
                let (a, b) = (self.given(a, literal)?, self.given(b, literal)?);
                self.and(a, b).negated_if(condition.is_negated())
            }
            None => condition,
        })
    }

    pub fn join(
        &mut self,
        quantifier: Quantifier,
        parts: impl IntoIterator<Item = Formula>,
    ) -> Formula {
        let neutral = constant(quantifier.neutral());
        let (mut now, mut rest) = (neutral, Vec::new());
        for part in parts {
            let condition = match part {
                Now(condition) => condition,
                Join(inner, condition, parts) if inner == quantifier => {
                    rest.extend(parts);
                    condition
                }
                other => {
                    rest.push(other);
                    continue;
                }
            };
            now = match quantifier {
                Forall => self.and(now, condition),
                Exists => self.or(now, condition),
            };
        }
        match rest.len() {
            _ if now == !neutral => Now(now),
            0 => Now(now),
            1 if now == neutral => rest.remove(0),
            _ => Join(quantifier, now, rest),
        }
    }

    /// `then` where the condition holds, and elsewhere `otherwise`.
    pub fn either(&mut self, condition: Operand, then: Formula, otherwise: Formula) -> Formula {
        let then = self.join(Exists, [Now(!condition), then]);
        let otherwise = self.join(Exists, [Now(condition), otherwise]);
        self.join(Forall, [then, otherwise])
    }

    /// The formula with each condition and each thread replaced.
    pub fn map(
        &mut self,
        formula: Formula,
        replace: &mut impl FnMut(&mut Self, Formula) -> Result<Formula>,
    ) -> Result<Formula> {
        self.spend(1)?;
        let Join(quantifier, now, parts) = formula else {
            return replace(self, formula);
        };
        let parts = [Now(now)]
            .into_iter()
            .chain(parts)
            .map(|part| self.map(part, replace));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(self.join(quantifier, parts))
    }

    pub fn atom_within(&self, formula: &Formula) -> Option<Operand> {
        match formula {
            Now(now) => self.atom(*now),
            Later(_) => None,
            Join(_, now, parts) => self
                .atom(*now)
                .or_else(|| parts.iter().find_map(|it| self.atom_within(it))),
        }
    }

    /// Lets a free input say which of several ways to go on is to hold.
    pub fn guess(&mut self, formula: Formula) -> Formula {
        let Join(quantifier, now, parts) = formula else {
            return formula;
        };
        let mut parts = Vec::from_iter(parts.into_iter().map(|part| self.guess(part)));
        if quantifier == Exists {
            let choose = |one, other| {
                let choice = self.netlist.choice("choice");
                self.either(choice, one, other)
            };
            parts = Vec::from_iter(parts.into_iter().reduce(choose));
        }
        self.join(quantifier, parts.into_iter().chain([Now(now)]))
    }

    /// The one conjunctive normal form of a formula that has no conditions left.
    pub fn clauses(&mut self, formula: Formula) -> Result<Clauses> {
        let (quantifier, parts) = match formula {
            Later(thread) => return Ok([[thread].into()].into()),
            Now(now) => (if now == TRUE { Forall } else { Exists }, Vec::new()),
            Join(quantifier, _, parts) => (quantifier, parts),
        };
        let mut all = Vec::from_iter((quantifier == Exists).then(BTreeSet::new));
        for part in parts {
            let own = self.clauses(part)?;
            if quantifier == Forall {
                all.extend(own);
            } else {
                self.spend(own.len() * all.iter().map(BTreeSet::len).sum::<usize>())?;
                all = Vec::from_iter(
                    all.iter()
                        .flat_map(|one| own.iter().map(move |other| one | other)),
                );
            }
        }
        self.spend(all.len() * all.len())?;
        let is_least = |one: &&BTreeSet<_>| {
            !all.iter()
                .any(|it| it.len() < one.len() && it.is_subset(one))
        };
        Ok(all.iter().filter(is_least).cloned().collect())
    }
}
