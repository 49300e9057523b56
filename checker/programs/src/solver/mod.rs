//! Satisfiability of terms, decided by Z3. Every query is limited, counted, logged and cached.
//!
//! Variables need not be the program's. Operators that read memory all read one arbitrary memory.
//! Floats are not supported.

mod encode;
mod powers;

use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rustc_hash::FxHashMap;
use vouch_programs::{TermId, Terms, Value};
use z3::ast::Bool;
use z3::{Context, Model, Params, SatResult, StatisticsValue, Tactic};

use crate::Monitor;
use crate::terms::{compute, is_predicate};
use encode::Encoder;
pub(crate) use encode::{FIRST_NEW_OBJECT, FIRST_UNKNOWN};

/// Measured on bit-vector queries of some milliseconds.
const WORK_PER_RESOURCE: u64 = 200;
/// What Z3 spends on a query without counting it.
const WORK_PER_QUERY: u64 = 300_000;
const WORK_PER_TERM: u64 = 2_000;
const WORK_PER_VALUE: u64 = 500;
/// The cache is emptied at this size, since models take room.
const CACHED_QUERIES: usize = 20_000;
const STOP_SIGNAL_PERIOD: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Satisfiable,
    Unsatisfiable,
    /// The limit was reached, the query's powers are too high, or the search is over.
    Unknown,
}

#[derive(Clone)]
enum Reply {
    Model(Rc<Model>),
    Core(Vec<TermId>),
    /// Within this limit.
    Unknown(u64),
}

/// Serves one [`Terms`], which may grow between queries, on the thread that made it.
pub struct Solver<'a> {
    monitor: &'a Monitor,
    z3: z3::Solver,
    encoder: Encoder,
    /// By conjuncts and tracked terms.
    cache: FxHashMap<(Vec<TermId>, Vec<TermId>), Reply>,
    reply: Reply,
    values: FxHashMap<TermId, Value>,
    /// Z3's count of resources after the last query.
    resources: u32,
    work: u64,
}

impl<'a> Solver<'a> {
    pub fn new(monitor: &'a Monitor) -> Solver<'a> {
        let z3 = new_z3();
        Solver {
            monitor,
            resources: resources(&z3),
            z3,
            encoder: Encoder::default(),
            cache: FxHashMap::default(),
            reply: Reply::Unknown(0),
            values: FxHashMap::default(),
            work: 0,
        }
    }

    /// Stops Z3 from deriving bounds along chains of comparisons, which it does anew after each
    /// decision. It holds until a query is cut short.
    pub fn skip_bound_propagation(&mut self) {
        let mut params = Params::new();
        params.set_u32("smt.arith.propagation_mode", 0);
        self.z3.set_params(&params);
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
        self.reply = if self.monitor.is_over() {
            Reply::Unknown(0)
        } else if let Some(reply) = self.cache.get(&key)
            && !matches!(*reply, Reply::Unknown(tried) if tried < limit)
        {
            self.monitor.state().statistics.reused_queries += 1;
            reply.clone()
        } else {
            self.ask(terms, &key.0, tracked, limit)
        };
        let outcome = match self.reply {
            Reply::Model(_) => Outcome::Satisfiable,
            Reply::Core(_) => Outcome::Unsatisfiable,
            Reply::Unknown(_) => Outcome::Unknown,
        };
        if self.cache.len() == CACHED_QUERIES {
            self.cache.clear();
        }
        self.cache.insert(key, self.reply.clone());
        outcome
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
        let (reply, encoder) = (&self.reply, &mut self.encoder);
        let before = self.values.len();
        let mut leaf = |leaf: TermId| {
            let value = match reply {
                Reply::Model(model) => encoder.value(terms, model, leaf),
                _ => None,
            };
            // Z3 refuses only when it has been interrupted, and then the value is not used.
            Some(value.unwrap_or_else(|| Value::zero(terms.sort(leaf))))
        };
        let value = compute(terms, term, &mut self.values, &mut leaf);
        self.work += (self.values.len() - before) as u64 * WORK_PER_VALUE;
        value.unwrap_or_else(|| {
            self.monitor.note_large_product();
            Value::zero(terms.sort(term))
        })
    }

    /// The work done since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    fn ask(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Reply {
        let all = || conjuncts.iter().chain(tracked).copied();
        let cone = terms.cone(all());
        if powers::are_too_high(terms, &cone) {
            self.monitor.note_large_product();
            self.work += cone.len() as u64 * WORK_PER_TERM;
            return Reply::Unknown(u64::MAX);
        }
        let formulas: Vec<Bool> = all()
            .map(|term| self.encoder.formula(terms, term))
            .collect();
        self.record(terms, &cone, &formulas);

        self.set_limit(limit);
        self.z3.push();
        let (asserted, guarded) = formulas.split_at(conjuncts.len());
        asserted.iter().for_each(|formula| self.z3.assert(formula));
        let switch = |at: usize| Bool::new_const(format!("tracked{at}"));
        let switches: Vec<Bool> = (0..guarded.len()).map(switch).collect();
        for (switch, formula) in switches.iter().zip(guarded) {
            self.z3.assert(switch.implies(formula));
        }
        let reply = match self.z3.check_assumptions(&switches) {
            // An interrupt may have made Z3 skip a command.
            _ if self.monitor.is_over() => Reply::Unknown(0),
            SatResult::Unknown => Reply::Unknown(limit),
            SatResult::Sat => {
                (self.z3.get_model().map(Rc::new)).map_or(Reply::Unknown(0), Reply::Model)
            }
            SatResult::Unsat => {
                let core = self.z3.get_unsat_core();
                let needed = (switches.iter().zip(tracked)).filter(|(on, _)| core.contains(on));
                Reply::Core(needed.map(|(_, &term)| term).collect())
            }
        };
        let before = std::mem::replace(&mut self.resources, resources(&self.z3));
        self.work += u64::from(self.resources.wrapping_sub(before)) * WORK_PER_RESOURCE
            + cone.len() as u64 * WORK_PER_TERM
            + WORK_PER_QUERY;
        match reply {
            // Nothing that was cut short may affect a later answer.
            Reply::Unknown(_) => self.z3 = new_z3(),
            _ => self.z3.pop(1),
        }
        reply
    }

    fn set_limit(&mut self, limit: u64) {
        let mut params = Params::new();
        let resources_allowed = (limit / WORK_PER_RESOURCE).clamp(1, u32::MAX.into());
        params.set_u32("rlimit", resources_allowed as u32);
        self.z3.set_params(&params);
    }

    fn record(&self, terms: &Terms, cone: &[TermId], formulas: &[Bool]) {
        let predicates = cone.iter().filter(|&&term| is_predicate(terms, term));
        let predicates = predicates.count() as u64;
        let log = {
            let mut state = self.monitor.state();
            state.statistics.queries += 1;
            state.statistics.largest_formula = state.statistics.largest_formula.max(predicates);
            state.query_log.clone()
        };
        if let Some(log) = log {
            // A solver that has not run prints its assertions as they were given.
            let printer = Tactic::create_skip().solver();
            formulas.iter().for_each(|formula| printer.assert(formula));
            log.record(&format!("(push 1)\n{printer}(check-sat)\n(pop 1)\n"));
        }
    }
}

/// Runs an engine, and interrupts its queries when the search is over.
pub(crate) fn interruptibly<T>(monitor: &Monitor, engine: impl FnOnce() -> T) -> T {
    let context = Context::thread_local();
    let handle = &context.handle();
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(STOP_SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                if monitor.is_over() {
                    handle.interrupt();
                }
            }
        });
        engine()
    })
}

/// Z3's incremental core: on small queries, preprocessing costs more than it saves.
fn new_z3() -> z3::Solver {
    let solver = z3::Solver::new();
    let mut params = Params::new();
    params.set_u32("smt.relevancy", 0);
    // Z3 would otherwise take the interrupt key for itself during a query.
    params.set_bool("ctrl_c", false);
    solver.set_params(&params);
    solver
}

fn resources(solver: &z3::Solver) -> u32 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count,
        Some(StatisticsValue::Double(count)) => count as u64 as u32,
        None => 0,
    }
}
