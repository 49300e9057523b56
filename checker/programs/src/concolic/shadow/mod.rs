//! The symbolic half of a run: which values depend on inputs, and the path condition.
//!
//! What has no word here is concrete. A pointer's object always is, so its word is its offset.

mod memory;
mod statements;
mod terms;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Operator, Program, Sign, Sort, Statement, TermId, Value, VariableId};

use super::Way;
use super::externals::{self, External};
use super::paths::{Paths, ROOT};
use super::symbols::{Function, Meaning, Symbols, Values};
use crate::bounded::memory::{Memory, Objects};
use crate::bounded::words::{TRUE, Word};
use crate::execute::Step;
pub use terms::Scratch;

// Past these a run goes on concretely, since the solver could do little with its conditions.
const MOST_CONDITIONS: usize = 2_000;
const MOST_STEPS: u64 = 1 << 20;
const MOST_WORK: u64 = 50_000_000;
/// At one place.
const MOST_READS: u32 = 512;

type Variables = FxHashMap<VariableId, Word>;

pub struct Shadow<'p, 'a> {
    program: &'p Program,
    symbols: &'a mut Symbols<'p>,
    paths: &'a mut Paths,
    scratch: &'a mut Scratch,
    /// How far the run has come in `paths`.
    node: usize,
    conditions: FxHashSet<Word>,
    /// The edge at hand.
    way: Way,
    globals: Variables,
    /// By activation. There is none until the first input.
    locals: Vec<Variables>,
    memory: Memory,
    objects: Objects,
    reads: FxHashMap<VariableId, u32>,
    last_work: u64,
    /// Those of the inputs that are symbols.
    pub values: Values,
    pub steps: u64,
    /// Whether something that depends on an input has been taken for concrete.
    pub lost_track: bool,
}

impl<'p, 'a> Shadow<'p, 'a> {
    pub fn new(
        program: &'p Program,
        symbols: &'a mut Symbols<'p>,
        paths: &'a mut Paths,
        scratch: &'a mut Scratch,
    ) -> Self {
        let (memory, objects) = Memory::empty(program.pointer_bits);
        Shadow {
            program,
            last_work: symbols.words.work + MOST_WORK,
            symbols,
            paths,
            scratch,
            node: ROOT,
            conditions: FxHashSet::default(),
            way: (program.procedure(program.start).entry, 0),
            globals: Variables::default(),
            locals: Vec::new(),
            memory,
            objects,
            reads: FxHashMap::default(),
            values: Values::default(),
            steps: 0,
            lost_track: false,
        }
    }

    /// Finishes the step just taken, and starts the next while the state before it can be seen.
    pub fn follow(&mut self, step: &mut Step<'p, '_, '_>) {
        if self.steps > MOST_STEPS
            || self.conditions.len() > MOST_CONDITIONS
            || self.symbols.words.work > self.last_work
        {
            self.lost_track = true;
            return;
        }
        self.finish(step);
        if !self.locals.is_empty() {
            self.steps += 1;
            self.way = (step.to, 0);
            self.start(step);
        }
    }

    fn start(&mut self, step: &mut Step<'p, '_, '_>) {
        let program = self.program;
        let Some(edge) = program.location(step.to).edges.first() else {
            return;
        };
        match edge.statement {
            Statement::Assume(_) => self.branch(step),
            Statement::Call {
                procedure,
                ref arguments,
                ..
            } => {
                let pairs = (program.procedure(procedure).parameters.iter()).zip(arguments);
                let locals = pairs
                    .filter_map(|(&name, &term)| Some((name, self.word(step, term)?)))
                    .collect();
                self.locals.push(locals);
            }
            // Their results are known once they have been taken.
            Statement::Havoc(..) | Statement::Allocate { .. } | Statement::External { .. } => {}
            Statement::Skip | Statement::Release(_) => {}
            _ => self.execute(step, &edge.statement),
        }
    }

    fn finish(&mut self, step: &mut Step<'p, '_, '_>) {
        let edge = step.edge;
        match edge.statement {
            Statement::Havoc(..) => self.execute(step, &edge.statement),
            Statement::External {
                ref function,
                ref arguments,
                result: Some(result),
            } => self.external(step, function, arguments, result),
            _ if self.locals.is_empty() => {}
            Statement::Call {
                procedure, result, ..
            } if step.is_return => {
                let locals = self.locals.pop().unwrap_or_default();
                let returned = self.program.procedure(procedure).result;
                if let Some((variable, returned)) = result.zip(returned) {
                    self.set(variable, locals.get(&returned).copied());
                }
            }
            Statement::Allocate { .. } => self.execute(step, &edge.statement),
            _ => {}
        }
    }

    fn read(&mut self, step: &Step, variable: VariableId) -> Option<Word> {
        (self.locals).resize_with(step.depth() + 1, Variables::default);
        let earlier = self.reads.entry(variable).or_default();
        let slot = (variable, *earlier);
        *earlier += 1;
        let value = step.variable(variable);
        let word = (slot.1 < MOST_READS).then(|| {
            self.values.insert(slot, value.clone());
            self.symbols.symbol(Meaning::Input(slot), value.sort())
        });
        self.lost_track |= word.is_none();
        self.set(variable, word);
        word
    }

    fn external(&mut self, step: &mut Step, name: &'p str, terms: &[TermId], result: VariableId) {
        let value = step.variable(result).clone();
        if External::of(name) == External::Computed && !self.locals.is_empty() {
            let words: Vec<_> = terms.iter().map(|&term| self.word(step, term)).collect();
            let word = (words.iter().any(Option::is_some))
                .then(|| self.opaque(step, Function::Library(name), terms, &words, value.sort()));
            self.set(result, word);
        } else if External::of(name) == External::Stub
            && !matches!(value.sort(), Sort::Pointer(_))
            && let Some(word) = self.read(step, result)
            && let (Some(range), Sort::Bits(32..=64)) = (externals::range(name), value.sort())
        {
            let concrete = self.symbols.words.constant(value.clone());
            self.way = (step.from, 0);
            self.bound(word, concrete, Sign::Signed, *range.start());
            if *range.end() < i32::MAX.into() || value.sort() != Sort::Bits(32) {
                self.bound(word, concrete, Sign::Signed, range.end() + 1);
            }
        }
    }

    fn set(&mut self, variable: VariableId, word: Option<Word>) {
        let variables = match (
            self.program.variable(variable).procedure,
            &mut self.locals[..],
        ) {
            (Some(_), [.., innermost]) => innermost,
            _ => &mut self.globals,
        };
        match word {
            Some(word) => variables.insert(variable, word),
            None => variables.remove(&variable),
        };
    }

    fn get(&self, variable: VariableId) -> Option<Word> {
        let local = self.locals.last().and_then(|it| it.get(&variable));
        local.or_else(|| self.globals.get(&variable)).copied()
    }

    fn branch(&mut self, step: &mut Step) {
        let (program, mut taken) = (self.program, None);
        let edges = &program.location(step.to).edges;
        for (index, edge) in edges.iter().enumerate() {
            let Statement::Assume(term) = edge.statement else {
                continue;
            };
            match self.word(step, term) {
                // Of two ways, each is the other's negation.
                None if edges.len() == 2 => return,
                None => {}
                Some(word) if step.evaluate(&program.terms, term) == Value::Bool(true) => {
                    taken = Some(word);
                }
                Some(word) if self.conditions.contains(&!word) => {}
                Some(word) => self.paths.pass(self.node, word, (step.to, index)),
            }
        }
        if let Some(condition) = taken {
            self.assume(condition);
        }
    }

    /// False if the path condition says so already.
    fn assume(&mut self, condition: Word) -> bool {
        let is_new = matches!(condition, Word::Literal(..)) && self.conditions.insert(condition);
        if is_new {
            self.node = self.paths.visit(self.node, condition);
        }
        is_new
    }

    /// A branch that the program does not have.
    fn decide(&mut self, condition: Word, holds: bool) -> bool {
        let (taken, before) = (if holds { condition } else { !condition }, self.node);
        let is_new = self.assume(taken);
        if is_new {
            self.paths.pass(before, !taken, self.way);
        }
        is_new
    }

    /// Tells the solver on which side of `limit` the word is, since runs on one side are dropped.
    fn bound(&mut self, word: Word, concrete: Word, sign: Sign, limit: i128) {
        let (less, words) = (Operator::Less(sign), &mut self.symbols.words);
        let limit = words.constant(Value::bits(words.width(word), limit as u128));
        let [condition, is_below] = [word, concrete].map(|it| words.apply(less, it, limit));
        self.decide(condition, is_below == TRUE);
    }

    /// Holds a word to its value. Other runs try the other values, each excluding all before it.
    fn pin(&mut self, word: Word, value: Word) {
        let word = self.symbols.words.plain(word);
        let is_now = self.symbols.words.apply(Operator::Equal, word, value);
        while !self.conditions.contains(&is_now) {
            let first = *(self.paths.first_values.entry((self.node, word))).or_insert(value);
            let is_first = self.symbols.words.apply(Operator::Equal, word, first);
            if !self.decide(is_first, first == value) {
                return;
            }
        }
    }
}
