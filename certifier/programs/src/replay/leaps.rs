//! Laps that a run leaps over.
//!
//! The latest lap is a path from the head back to it. Let the variables be their present values plus `k` strides,
//! for any `k` below the number of laps. If the path can be taken from there and adds one more stride, then by
//! induction the run can go on to where all the strides are added.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use vouch_evidence::programs::Leap;
use vouch_programs::{
    LocationId, Node, Operator, Program, Sign, Sort, Statement, TermId, Value, VariableId,
};
use vouch_prover::Options;

use crate::formula::{Prover, Word, Words};
use crate::progress::{Clock, Failure, Result, within_limit};

#[derive(Clone)]
enum Move<'a> {
    /// With where it leads, and the value that it assigned.
    Step(&'a Statement, LocationId, Option<Value>),
    Leap(&'a Leap, Rc<[Move<'a>]>),
}

pub struct Leaps<'a> {
    program: &'a Program,
    options: &'a Options,
    left: &'a [Leap],
    arrivals: Vec<u64>,
    /// The latest moves since a call or a return.
    trail: VecDeque<Move<'a>>,
}

impl<'a> Leaps<'a> {
    pub fn new(program: &'a Program, left: &'a [Leap], options: &'a Options) -> Self {
        let (arrivals, trail) = (vec![0; program.locations.len()], VecDeque::new());
        Leaps {
            program,
            options,
            left,
            arrivals,
            trail,
        }
    }

    /// Is told of each step, with no statement for a return, and takes the leap that is due after it.
    pub fn follow(
        &mut self,
        statement: Option<&'a Statement>,
        at: LocationId,
        variables: &mut [Value],
    ) -> Result<()> {
        let Some((leap, later)) = self.left.split_first() else {
            return Ok(());
        };
        match statement {
            None | Some(Statement::Call { .. }) => self.trail.clear(),
            Some(statement) => {
                let value = statement.assigned().map(|it| variables[it.index()].clone());
                self.remember(Move::Step(statement, at, value))
            }
        }
        self.arrivals[at.index()] += 1;
        if (at, self.arrivals[at.index()]) != (leap.head, leap.arrival) {
            return Ok(());
        }
        let mut arrivals = (0..self.trail.len())
            .rev()
            .filter(|&it| matches!(self.trail[it], Move::Step(_, to, _) if to == at));
        let first = arrivals
            .nth(leap.period)
            .ok_or_else(|| invalid("has no lap before it"))?;
        let lap = Rc::from_iter(self.trail.range(first + 1..).cloned());
        let mut walk = Walk {
            program: self.program,
            variables,
            clock: Clock::new(&self.options.limits),
            words: Words::default(),
            changed: BTreeMap::new(),
            hypotheses: Vec::new(),
            goals: Vec::new(),
        };
        walk.leap(leap, &lap, 1)?;
        let Walk {
            mut words,
            changed,
            hypotheses,
            mut goals,
            ..
        } = walk;
        let proved = Prover::new(&mut words, self.options)
            .by_arithmetic(&hypotheses, goals.clone())
            .unwrap_or_default();
        goals.retain(|it| !proved.contains(it));
        let mut prover = Prover::new(&mut words, self.options);
        hypotheses
            .into_iter()
            .try_for_each(|it| prover.assume(it))?;
        if prover.find_failure(&goals)?.is_some() {
            return Err(invalid(
                "is over a lap that goes another way or adds something else",
            ));
        }
        for (variable, word) in changed {
            variables[variable.index()] = words.value(word).expect("the strides are constants");
        }
        self.remember(Move::Leap(leap, lap));
        self.left = later;
        Ok(())
    }

    fn remember(&mut self, latest: Move<'a>) {
        if self.trail.len() == Leap::LONGEST_LAP {
            self.trail.pop_front();
        }
        self.trail.push_back(latest);
    }
}

fn invalid(fault: &str) -> Failure {
    Failure::Invalid(format!("the leap that follows {fault}"))
}

struct Walk<'a> {
    program: &'a Program,
    variables: &'a [Value],
    clock: Clock<'a>,
    words: Words,
    changed: BTreeMap<VariableId, Word>,
    hypotheses: Vec<Word>,
    goals: Vec<Word>,
}

impl Walk<'_> {
    fn leap(&mut self, leap: &Leap, lap: &[Move], depth: usize) -> Result<()> {
        within_limit(
            depth as u64,
            Leap::DEEPEST as u64,
            "leaps within each other",
        )?;
        // No laps would make the hypotheses false, also for a leap around this one.
        let last = leap
            .laps
            .checked_sub(1)
            .ok_or_else(|| invalid("is over no lap"))?;
        let (number, start) = (self.words.unknown(Sort::Bits(64)), self.changed.clone());
        let is_leapt = self.words.apply(
            Operator::LessOrEqual(Sign::Unsigned),
            &[number, Word::Bits(64, last)],
        );
        self.hypotheses.push(is_leapt);
        self.add_strides(leap, number)?;
        let before = self.changed.clone();
        for next in lap {
            match *next {
                Move::Leap(inner, ref lap) => self.leap(inner, lap, depth + 1)?,
                Move::Step(statement, _, ref assigned) => self.execute(statement, assigned)?,
            }
        }
        let after = std::mem::replace(&mut self.changed, before);
        self.add_strides(leap, Word::Bits(64, 1))?;
        for (variable, found) in after {
            let expected = self.get(variable);
            self.goals.push(self.words.equal(found, expected));
        }
        self.changed = start;
        self.add_strides(leap, Word::Bits(64, leap.laps))
    }

    fn add_strides(&mut self, leap: &Leap, laps: Word) -> Result<()> {
        for (&variable, stride) in &leap.strides {
            let resize = match self.program.variable(variable).sort {
                sort if sort != stride.sort() => {
                    return Err(invalid("has a stride of the wrong sort"));
                }
                Sort::Bits(width @ ..=64) => Operator::Extract { low: 0, width },
                Sort::Bits(width) => Operator::Extend(Sign::Unsigned, width),
                _ => return Err(invalid("has a stride that is not bits")),
            };
            let factors = [
                self.words.apply(resize, &[laps]),
                self.words.constant(stride.clone()),
            ];
            let parts = [
                self.get(variable),
                self.words.apply(Operator::Multiply, &factors),
            ];
            self.changed
                .insert(variable, self.words.apply(Operator::Add, &parts));
        }
        Ok(())
    }

    fn execute(&mut self, statement: &Statement, assigned: &Option<Value>) -> Result<()> {
        let (variable, value) = match (statement, assigned) {
            (Statement::Skip, _) => return Ok(()),
            (&Statement::Assume(condition), _) => {
                return self.value(condition).map(|it| self.goals.push(it));
            }
            (&Statement::Assign(variable, term), _) => (variable, self.value(term)?),
            // Each lap chooses what the first did.
            (&Statement::Havoc(variable, _), Some(value)) if Leap::allows(value.sort()) => {
                (variable, self.words.constant(value.clone()))
            }
            _ => return Err(invalid("is over a pointer or a change of memory")),
        };
        self.changed.insert(variable, value);
        Ok(())
    }

    fn get(&mut self, variable: VariableId) -> Word {
        let changed = self.changed.get(&variable).copied();
        changed.unwrap_or_else(|| {
            self.words
                .constant(self.variables[variable.index()].clone())
        })
    }

    fn value(&mut self, root: TermId) -> Result<Word> {
        let (terms, mut values) = (&self.program.terms, BTreeMap::new());
        for term in terms.cone([root]) {
            self.clock.tick()?;
            self.words.check_size()?;
            let is_allowed = Leap::allows(terms.sort(term));
            let value = match *terms.node(term) {
                Node::Constant(ref value) if is_allowed => self.words.constant(value.clone()),
                Node::Variable(variable, _) if is_allowed => self.get(variable),
                Node::Apply(operator, ref operands) if is_allowed && !operands.is_empty() => {
                    self.words.apply(
                        operator,
                        &Vec::from_iter(operands.iter().map(|it| values[it])),
                    )
                }
                _ => return Err(invalid("is over a term that is not about bits")),
            };
            values.insert(term, value);
        }
        Ok(values[&root])
    }
}
