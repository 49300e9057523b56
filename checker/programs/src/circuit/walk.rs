//! A breadth-first walk through the values that the registers can have.
//!
//! Once the registers are constants, most of a block's arithmetic is too, so it takes no gates. What
//! is left depends on the inputs alone, and the solver lists where that can lead.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Node, Operator, TermId, Value};
use vouch_runtime::Reason;
use vouch_smt::terms::{Model, Reply};

use super::blocks::{BLOCK, Blocks, HAS_FAILED};
use super::failure;
use crate::bounded::words::{FALSE, TRUE, Valuation, Word, Words};
use crate::search::{Answer, Search, gave_up};
use crate::solver::BitSolver;

/// From one state to one loop head. A wide input would give billions.
const MOST_SUCCESSORS: usize = 16;
/// Of all states together.
const MOST_VALUES: usize = 4_000_000;
const MOST_BYTES: usize = 1 << 28;
const WORK_PER_QUERY: u64 = 5_000_000;
const WORK_PER_TERM: u64 = 30;

/// Values of the registers that failing depends on, the block's first.
type State = Rc<[Word]>;

/// Values of the symbols that a block reads. The others are zero.
type Inputs = Vec<(TermId, Value)>;

struct Visit {
    state: State,
    /// The visit that it was reached from, and by which inputs.
    way: Option<(usize, Inputs)>,
}

struct Walk<'a> {
    search: Search<'a>,
    words: &'a mut Words,
    /// Each register's symbol and next value.
    registers: Vec<[TermId; 2]>,
    fails: TermId,
    solver: BitSolver,
    /// By term, a value and the visit at which it has that.
    values: Vec<(Word, usize)>,
    visits: Vec<Visit>,
    seen: FxHashSet<State>,
    /// By block, so that one loop's states do not hold up another's.
    queues: Vec<VecDeque<usize>>,
}

pub fn search(search: Search, blocks: &mut Blocks) -> Answer {
    let steps = Walk::new(search, blocks).run()?;
    let length = steps.len();
    let choices = blocks.replay(steps.into_iter(), |_, inputs| inputs.into_iter().collect());
    failure(blocks.machine.code, choices, length)
}

impl<'a> Walk<'a> {
    fn new(search: Search<'a>, blocks: &'a mut Blocks) -> Self {
        let (needed, heads) = (blocks.needed(), blocks.machine.code.heads.len());
        let words = &mut blocks.machine.words;
        let own = needed
            .into_iter()
            .filter(|&it| it != HAS_FAILED && it != BLOCK);
        let own = Vec::from_iter(
            [BLOCK]
                .into_iter()
                .chain(own)
                .map(|it| &blocks.registers[it]),
        );
        let registers = Vec::from_iter(
            own.iter()
                .map(|it| [it.now, it.next].map(|it| words.term(it))),
        );
        let zero = |it: &[TermId; 2]| words.constant(Value::zero(words.terms.sort(it[0])));
        let state = registers.iter().map(zero).collect();
        let fails = words.term(blocks.registers[HAS_FAILED].next);
        let mut queues = vec![VecDeque::new(); 1 + heads];
        queues[0].push_back(0);
        Walk {
            search,
            values: vec![(FALSE, usize::MAX); words.terms.count()],
            words,
            registers,
            fails,
            solver: BitSolver::default(),
            visits: vec![Visit { state, way: None }],
            seen: FxHashSet::default(),
            queues,
        }
    }

    /// The inputs of each block on a run that fails.
    fn run(mut self) -> Result<Vec<Inputs>, Reason> {
        loop {
            let due = Vec::from_iter(self.queues.iter_mut().filter_map(VecDeque::pop_front));
            let values = self.visits.len() * self.registers.len();
            if due.is_empty() || values > MOST_VALUES || self.words.bytes() > MOST_BYTES {
                return Err(gave_up("a walk through the states met no failure"));
            }
            for mut visit in due {
                let Some(last) = self.leave(visit)? else {
                    continue;
                };
                let mut steps = vec![last];
                while let Some((before, inputs)) = self.visits[visit].way.take() {
                    steps.push(inputs);
                    visit = before;
                }
                steps.reverse();
                return Ok(steps);
            }
        }
    }

    /// Queues the new successors, unless some inputs make the block fail.
    fn leave(&mut self, visit: usize) -> Result<Option<Inputs>, Reason> {
        for (register, &value) in self.registers.iter().zip(&*self.visits[visit].state) {
            self.values[register[0].index()] = (value, visit);
        }
        let fails = self.specialise(self.fails, visit);
        if let Some(found) = self.solve(&[fails], &[])? {
            return Ok(Some(found.1));
        }
        let nexts =
            (0..self.registers.len()).map(|at| self.specialise(self.registers[at][1], visit));
        let nexts = Vec::from_iter(nexts);
        let start = Word::known(self.words.width(nexts[0]), 0);
        let mut open = vec![!self.words.apply(Operator::Equal, nexts[0], start)];
        let mut counts = FxHashMap::<Word, usize>::default();
        while let Some((state, inputs)) = self.solve(&open, &nexts)? {
            let count = counts.entry(state[0]).or_default();
            *count += 1;
            let compared = if *count < MOST_SUCCESSORS {
                state.len()
            } else {
                1
            };
            let pairs = nexts.iter().zip(&state[..compared]);
            let same =
                Vec::from_iter(pairs.map(|(&a, &b)| self.words.apply(Operator::Equal, a, b)));
            open.push(!self.words.all(same));
            if self.seen.insert(state.clone()) {
                let block = state[0].as_known().expect("it is a constant");
                self.queues[block as usize].push_back(self.visits.len());
                let way = Some((visit, inputs));
                self.visits.push(Visit { state, way });
            }
        }
        Ok(None)
    }

    /// A term in the state of this visit. Only the operands that decide it are looked at.
    fn specialise(&mut self, root: TermId, visit: usize) -> Word {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            self.words.work += WORK_PER_TERM;
            match self.attempt(term, visit) {
                Ok(word) => {
                    self.values[term.index()] = (word, visit);
                    pending.pop();
                }
                Err(operand) => pending.push(operand),
            }
        }
        self.values[root.index()].0
    }

    /// The term's word, or an operand that is needed first.
    fn attempt(&mut self, term: TermId, visit: usize) -> Result<Word, TermId> {
        let known = |term: TermId| match self.values[term.index()] {
            (word, at) if at == visit => Ok(word),
            _ => Err(term),
        };
        let (Err(_), Node::Apply(operator, operands)) = (known(term), self.words.terms.node(term))
        else {
            return Ok(known(term).unwrap_or_else(|_| self.words.word(term)));
        };
        let (operator, last) = (*operator, operands[operands.len() - 1]);
        match (operator, known(operands[0])?) {
            (Operator::And, FALSE) => Ok(FALSE),
            (Operator::IfThenElse, TRUE) => known(operands[1]),
            (Operator::IfThenElse, FALSE) => known(last),
            (Operator::IfThenElse, condition) => {
                let then = known(operands[1])?;
                Ok(self.words.choose(condition, then, known(last)?))
            }
            (_, first) => Ok(self.words.apply(operator, first, known(last)?)),
        }
    }

    /// If the conditions can hold, what the words then are, and the inputs that all of them read.
    fn solve(
        &mut self,
        conditions: &[Word],
        words: &[Word],
    ) -> Result<Option<(State, Inputs)>, Reason> {
        let work = std::mem::take(&mut self.words.work) + std::mem::take(&mut self.solver.work);
        self.search.pace.spend(work)?;
        if conditions.contains(&FALSE) {
            return Ok(None);
        }
        let mut terms =
            |words: &[Word]| Vec::from_iter(words.iter().map(|&it| self.words.term(it)));
        let (conditions, asked) = (terms(conditions), terms(words));
        let (terms, monitor) = (&self.words.terms, self.search.pace.monitor);
        let cone = terms.cone(conditions.iter().copied());
        let query = [&conditions[..], &[], &cone];
        let Reply::Model(model) = self.solver.check(terms, query, WORK_PER_QUERY, monitor) else {
            return Ok(None);
        };
        let value = |term| Model::value(&*model, terms, term).expect("there are no floats");
        let inputs = cone
            .into_iter()
            .filter(|&it| matches!(terms.node(it), Node::Variable(..)));
        let inputs = Vec::from_iter(inputs.map(|it| (it, value(it))));
        let mut valuation = Valuation::from_iter(inputs.iter().cloned());
        let state = asked.into_iter().map(|term| {
            let value = valuation.value(self.words, self.words.word(term));
            self.words.constant(value)
        });
        Ok(Some((state.collect(), inputs)))
    }
}
