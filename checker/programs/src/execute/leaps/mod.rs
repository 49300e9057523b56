//! Leaping over the laps of a loop that only count.
//!
//! The latest lap is followed again, with each variable as a line over the number of the lap. That shows how many
//! more laps go the same way. A lap may contain leaps of inner loops.

mod lines;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_evidence::programs::Leap;
use vouch_programs::{
    LocationId, Node, Operator, Origin, Program, Sort, Statement, TermId, Value, VariableId,
};

use self::lines::{Laps, Line};
use super::End;
use super::variables::Variables;

/// A lap may pass its head so often, as it does where a branch alternates.
const LONGEST_PERIOD: usize = 4;
/// Fewer steps are run sooner than a leap is certified.
const SHORTEST_LEAP: u64 = 5_000;
const MOST_LEAPS: usize = 500;
const WORK_PER_TERM: u64 = 3;

#[derive(Clone)]
enum Move<'p> {
    /// With where it leads, and the value of a havoc. Each lap chooses that again.
    Step(&'p Statement, LocationId, Option<Value>),
    Leap(Rc<(Leap, Vec<Move<'p>>)>),
}

#[derive(Default)]
struct Head {
    arrivals: u64,
    /// The arrivals to let pass before the next try, and after it if that fails.
    pause: u64,
    next_pause: u64,
}

pub(super) struct Leaper<'p> {
    program: &'p Program,
    heads: FxHashMap<LocationId, Head>,
    /// The latest moves, as far back as they leave memory alone.
    trail: VecDeque<Move<'p>>,
    pub leaps: Vec<Leap>,
    /// How many inputs the lap of the latest leap takes.
    pub lap_inputs: usize,
    pub work: u64,
}

impl<'p> Leaper<'p> {
    pub fn new(program: &'p Program, heads: &[LocationId]) -> Self {
        Leaper {
            program,
            heads: heads.iter().map(|&it| (it, Head::default())).collect(),
            trail: VecDeque::new(),
            leaps: Vec::new(),
            lap_inputs: 0,
            work: 0,
        }
    }

    /// Is told of each step, and leaps after it if it can. Fails if the loop never ends.
    pub fn follow(
        &mut self,
        statement: &'p Statement,
        at: LocationId,
        variables: &mut Variables,
    ) -> Result<bool, End> {
        use Statement::*;
        match statement {
            Skip | Assume(_) | Assign(..) => self.remember(Move::Step(statement, at, None)),
            &Havoc(variable, _) => self.remember(Move::Step(
                statement,
                at,
                Some(variables.get(variable).clone()),
            )),
            _ => self.trail.clear(),
        }
        let Some(head) = self.heads.get_mut(&at) else {
            return Ok(false);
        };
        head.arrivals += 1;
        head.pause = head.pause.saturating_sub(1);
        if head.pause > 0 || self.leaps.len() == MOST_LEAPS {
            return Ok(false);
        }
        head.next_pause += 1 + head.next_pause / 2;
        head.pause = head.next_pause;
        let arrival = head.arrivals;
        let Some((leap, lap)) =
            (1..=LONGEST_PERIOD).find_map(|period| self.attempt(at, arrival, period, variables))
        else {
            return Ok(false);
        };
        if leap.laps == u64::MAX {
            let may_choose_otherwise = lap.iter().any(|it| !matches!(it, Move::Step(_, _, None)));
            return if may_choose_otherwise {
                Ok(false)
            } else {
                Err(End::Limit)
            };
        }
        self.heads.insert(
            at,
            Head {
                arrivals: arrival,
                ..Head::default()
            },
        );
        for (&variable, stride) in &leap.strides {
            let start = Line::from(variables.get(variable).clone());
            variables.set(variable, start.plus(&times(stride, leap.laps)).start);
        }
        self.leaps.push(leap.clone());
        let is_input = |it: &&Move| matches!(it, Move::Step(Havoc(_, Origin::Input(_)), ..));
        self.lap_inputs = lap.iter().filter(is_input).count();
        match self.lap_inputs {
            0 => self.remember(Move::Leap(Rc::new((leap, lap)))),
            // A harness repeats inputs, but not repetitions of them.
            _ => self.trail.clear(),
        }
        Ok(true)
    }

    fn remember(&mut self, latest: Move<'p>) {
        if self.trail.len() == Leap::LONGEST_LAP {
            self.trail.pop_front();
        }
        self.trail.push_back(latest);
    }

    fn attempt(
        &mut self,
        head: LocationId,
        arrival: u64,
        period: usize,
        variables: &Variables,
    ) -> Option<(Leap, Vec<Move<'p>>)> {
        let mut arrivals = (0..self.trail.len())
            .rev()
            .filter(|&it| matches!(self.trail[it], Move::Step(_, to, _) if to == head));
        let lap = Vec::from_iter(self.trail.range(arrivals.nth(period)? + 1..).cloned());
        let mut walk = Walk {
            program: self.program,
            variables,
            changed: BTreeMap::new(),
            laps: Laps(vec![u64::MAX]),
            work: &mut self.work,
        };
        walk.follow(&lap)?;
        let mut strides = BTreeMap::new();
        for (variable, after) in std::mem::take(&mut walk.changed) {
            let before = variables.get(variable);
            if matches!(before.sort(), Sort::Bits(_)) && after.start != *before {
                strides.insert(
                    variable,
                    Operator::Subtract.evaluate(&[&after.start, before])?,
                );
            }
        }
        walk.repeat(&strides, &lap, 0)?;
        let laps = walk.laps.0[0];
        let is_worth = laps.saturating_mul(steps(&lap)) >= SHORTEST_LEAP && laps > 1;
        is_worth.then_some((
            Leap {
                head,
                arrival,
                period,
                laps,
                strides,
            },
            lap,
        ))
    }
}

fn times(stride: &Value, laps: u64) -> Line {
    let Value::Bits { width, bits } = *stride else {
        unreachable!("only bits have strides");
    };
    Value::bits(width, bits.wrapping_mul(laps.into())).into()
}

/// At least so many.
fn steps(lap: &[Move]) -> u64 {
    lap.iter()
        .map(|it| {
            if let Move::Step(..) = it {
                1
            } else {
                SHORTEST_LEAP
            }
        })
        .sum()
}

/// Follows laps without changing the run's variables.
struct Walk<'a> {
    program: &'a Program,
    variables: &'a Variables<'a>,
    changed: BTreeMap<VariableId, Line>,
    laps: Laps,
    work: &'a mut u64,
}

impl Walk<'_> {
    fn get(&self, variable: VariableId) -> Line {
        let changed = self.changed.get(&variable).cloned();
        changed.unwrap_or_else(|| self.variables.get(variable).clone().into())
    }

    fn add(&mut self, strides: &BTreeMap<VariableId, Value>, amount: impl Fn(&Value) -> Line) {
        for (&variable, stride) in strides {
            self.changed
                .insert(variable, self.get(variable).plus(&amount(stride)));
        }
    }

    /// That each lap at this depth goes this way, adds the strides and changes nothing else.
    fn repeat(
        &mut self,
        strides: &BTreeMap<VariableId, Value>,
        lap: &[Move],
        depth: usize,
    ) -> Option<()> {
        let start = self.changed.clone();
        self.add(strides, |stride| Line::strides(stride, depth));
        let before = self.changed.clone();
        self.follow(lap)?;
        let after = std::mem::replace(&mut self.changed, before);
        self.add(strides, |stride| times(stride, 1));
        let repeats = after
            .iter()
            .all(|(&variable, line)| *line == self.get(variable));
        self.changed = start;
        repeats.then_some(())
    }

    fn follow(&mut self, lap: &[Move]) -> Option<()> {
        for next in lap {
            match *next {
                Move::Step(&Statement::Assume(condition), ..) => {
                    (self.value(condition)?.start == Value::Bool(true)).then_some(())?
                }
                Move::Step(&Statement::Assign(variable, term), ..) => {
                    let value = self.value(term)?;
                    self.changed.insert(variable, value);
                }
                Move::Step(&Statement::Havoc(variable, _), _, Some(ref value)) => {
                    Leap::allows(value.sort()).then_some(())?;
                    self.changed.insert(variable, value.clone().into());
                }
                Move::Step(..) => {}
                Move::Leap(ref inner) => {
                    let ((leap, lap), depth) = (&**inner, self.laps.0.len());
                    (depth < Leap::DEEPEST).then_some(())?;
                    self.laps.0.push(leap.laps);
                    self.repeat(&leap.strides, lap, depth)?;
                    self.laps.0.pop();
                    self.add(&leap.strides, |stride| times(stride, leap.laps));
                }
            }
        }
        Some(())
    }

    fn value(&mut self, root: TermId) -> Option<Line> {
        let (terms, mut values) = (&self.program.terms, FxHashMap::default());
        for term in terms.cone([root]) {
            *self.work += WORK_PER_TERM;
            let value = match *terms.node(term) {
                _ if !Leap::allows(terms.sort(term)) => return None,
                Node::Constant(ref value) => value.clone().into(),
                Node::Variable(variable, _) => self.get(variable),
                Node::Apply(operator, ref operands) => self.laps.apply(
                    operator,
                    &Vec::from_iter(operands.iter().map(|it| &values[it])),
                )?,
                Node::Old(..) => return None,
            };
            values.insert(term, value);
        }
        values.remove(&root)
    }
}
