//! Satisfiability of terms. Every query is limited, counted, logged and cached.
//!
//! Our SAT solver decides those about bits and pointers, and Z3 those about unbounded integers.

mod bits;
mod chains;
pub(crate) mod linear;
mod powers;

use std::cell::Cell;

use rustc_hash::FxHashMap;
use vouch_programs::{Sort, TermId, Terms, Value};
use vouch_runtime::Pace;
use vouch_smt::Smt;
use vouch_smt::terms::{Reply, TermSolver};

pub(crate) use self::bits::BitSolver;
use crate::record::Record;
use crate::terms::{compute, is_predicate};

const WORK_PER_TERM: u64 = 500;
const WORK_PER_VALUE: u64 = 500;
/// For gates, before linear arithmetic is tried.
const FIRST_LIMIT: u64 = 10_000_000;
/// The cache is emptied at this size, since models take room.
const CACHED_QUERIES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Satisfiable,
    Unsatisfiable,
    /// The limit was reached, the query's powers are too high, or the search is over.
    Unknown,
}

/// The conjuncts and the tracked terms.
type Query = (Vec<TermId>, Vec<TermId>);

/// Serves one [`Terms`], which may grow between queries, on the thread that made it.
pub struct Solver<'a> {
    z3: Option<Box<dyn TermSolver>>,
    bits: BitSolver,
    pace: &'a Pace<'a>,
    record: &'a Record,
    /// Each reply with the limit that it was found within.
    cache: FxHashMap<Query, (Reply, u64)>,
    reply: Reply,
    values: FxHashMap<TermId, Value>,
    work: u64,
    /// How many queries linear arithmetic has refuted.
    pub by_arithmetic: u64,
    /// The work that it has lately done in vain. Gates get as much more before it is tried again.
    in_vain: u64,
}

impl<'a> Solver<'a> {
    pub fn new(smt: Option<Smt>, seed: u64, pace: &'a Pace<'a>, record: &'a Record) -> Solver<'a> {
        Solver {
            z3: smt.map(|smt| smt.term_solver(seed)),
            bits: BitSolver::default(),
            pace,
            record,
            cache: FxHashMap::default(),
            reply: Reply::Unknown,
            values: FxHashMap::default(),
            work: 0,
            by_arithmetic: 0,
            in_vain: 0,
        }
    }

    /// See [`TermSolver::skip_bound_propagation`].
    pub fn skip_bound_propagation(&mut self) {
        self.z3
            .iter_mut()
            .for_each(|z3| z3.skip_bound_propagation());
    }

    /// Each call stands alone. `limit` is in work, about a unit per nanosecond.
    pub fn check(&mut self, terms: &Terms, conjuncts: &[TermId], limit: u64) -> Outcome {
        self.check_tracking(terms, conjuncts, &[], limit)
    }

    /// Checks both lists together, and keeps the [`Solver::core`] of the second.
    pub fn check_tracking(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Outcome {
        let mut key = (conjuncts.to_vec(), tracked.to_vec());
        key.0.sort_unstable();
        key.0.dedup();
        self.values.clear();
        self.reply = match self.cache.get(&key) {
            _ if self.pace.monitor.is_stopped() => Reply::Unknown,
            Some((reply, tried)) if *tried >= limit || !matches!(reply, Reply::Unknown) => {
                self.record.count(|all| all.reused_queries += 1);
                reply.clone()
            }
            _ => {
                let reply = self.ask(terms, &key.0, tracked, limit);
                if self.cache.len() == CACHED_QUERIES {
                    self.cache.clear();
                }
                self.cache.insert(key, (reply.clone(), limit));
                reply
            }
        };
        match self.reply {
            Reply::Model(_) => Outcome::Satisfiable,
            Reply::Core(_) => Outcome::Unsatisfiable,
            Reply::Unknown => Outcome::Unknown,
        }
    }

    /// After [`Outcome::Unsatisfiable`], the tracked terms that were needed, in their order.
    pub fn core(&self) -> &[TermId] {
        match &self.reply {
            Reply::Core(core) => core,
            _ => &[],
        }
    }

    /// After [`Outcome::Satisfiable`], any term's value in the model, or zero if that is too long.
    pub fn value(&mut self, terms: &Terms, term: TermId) -> Value {
        let before = self.values.len();
        let mut leaf = |leaf: TermId| {
            let value = match &self.reply {
                Reply::Model(model) => model.value(terms, leaf),
                _ => None,
            };
            // Z3 refuses only when it has been interrupted, and then the value is not used.
            Some(value.unwrap_or_else(|| Value::zero(terms.sort(leaf))))
        };
        let value = compute(terms, term, &mut self.values, &mut leaf);
        self.work += (self.values.len() - before) as u64 * WORK_PER_VALUE;
        value.unwrap_or_else(|| {
            self.record.note_large_product();
            Value::zero(terms.sort(term))
        })
    }

    /// The work done since the last call, which is left to the caller to report.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
            + std::mem::take(&mut self.bits.work)
            + self.z3.as_mut().map_or(0, |z3| z3.take_work())
    }

    fn ask(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Reply {
        let formulas = [conjuncts, tracked].concat();
        let cone = terms.cone(formulas.iter().copied());
        self.work += cone.len() as u64 * WORK_PER_TERM;
        let has_integers = cone.iter().any(|&term| terms.sort(term) == Sort::Integer);
        if powers::are_too_high(terms, &cone) {
            self.record.note_large_product();
            return Reply::Unknown;
        }
        // A query cannot give way once it runs, so the other engines get these turns first.
        if has_integers
            && self
                .pace
                .spend(chains::work_of_flattening(terms, &cone))
                .is_err()
        {
            return Reply::Unknown;
        }
        let predicates = cone.iter().filter(|&&term| is_predicate(terms, term));
        let predicates = predicates.count() as u64;
        self.pace.monitor.add_queries(1);
        (self.record).count(|all| all.largest_formula = all.largest_formula.max(predicates));
        if let (Some(log), Some(z3)) = (&self.record.query_log, &mut self.z3) {
            log.record(&z3.to_smtlib(terms, &formulas));
        }
        let reply = match &mut self.z3 {
            _ if !has_integers => self.ask_about_bits(terms, [conjuncts, tracked, &cone], limit),
            Some(z3) => z3.check(terms, conjuncts, tracked, limit),
            None => Reply::Unknown,
        };
        match reply {
            // An interrupt may have made Z3 skip a command.
            _ if self.pace.monitor.is_stopped() => Reply::Unknown,
            reply => reply,
        }
    }

    /// What gates do not decide at once goes to linear arithmetic, which can only refute.
    fn ask_about_bits(&mut self, terms: &Terms, query: [&[TermId]; 3], limit: u64) -> Reply {
        let (monitor, first) = (
            self.pace.monitor,
            limit.min(FIRST_LIMIT + self.in_vain.min(limit / 8)),
        );
        match self.bits.check(terms, query, first, monitor) {
            Reply::Unknown if first < limit => {}
            reply => return reply,
        }
        let work = Cell::new(0);
        let core = linear::refute(terms, query, &|more| {
            work.set(work.get() + more);
            (work.get() < linear::MOST_WORK.min(limit / 2) && !monitor.is_stopped())
                .then_some(())
                .ok_or(())
        });
        self.work += work.get();
        self.by_arithmetic += u64::from(core.is_some());
        self.in_vain = if core.is_some() {
            self.in_vain / 4
        } else {
            self.in_vain + work.get()
        };
        let left = (limit - first).saturating_sub(work.get());
        core.map_or_else(|| self.bits.check(terms, query, left, monitor), Reply::Core)
    }
}
