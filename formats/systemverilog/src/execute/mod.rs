//! Runs one process once, on symbols.
//!
//! Both branches of an `if` are run and their stores merged (`paths`), and loops and calls are
//! unrolled. What the process has not assigned itself, it reads from the signal's wire.

mod calls;
mod checks;
mod choices;
mod concurrent;
mod effects;
mod expressions;
mod four_state;
mod loops;
mod memory_file;
mod operators;
mod past;
mod paths;
mod selects;
mod statements;
mod system;
mod targets;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use vouch_words::Operand;

pub use self::effects::{
    Effects, EndPoint, Executed, Future, Layer, Past, Port, Sampled, Skipped, Wait,
};
use self::paths::Path;
use crate::graph::{Graph, Signals, TRUE};
use crate::tree::{Edge, Event, Jump, Part, Place, Process, Refusal, SignalId, Tree, Trigger};

type Result<T> = std::result::Result<T, Refusal>;

struct Executor<'a> {
    tree: &'a Tree,
    signals: &'a Signals,
    graph: &'a mut Graph,
    process: &'a Process,
    /// Of the statement at hand.
    place: Place,
    path: Path,
    /// The paths that have jumped ahead, and wait there.
    jumped: Vec<(Jump, Path)>,
    context: Context,
    effects: Effects,
}

/// What surrounds the statement at hand.
#[derive(Clone, Default)]
struct Context {
    /// The subroutines that are running.
    calls: Vec<usize>,
    /// The signals in the conditions of the loops that are running.
    counters: Vec<SignalId>,
    /// Of all loops and calls so far.
    laps: usize,
    /// Whether signals have their values from before the edge, whatever was assigned since (16.5.1).
    is_sampled: bool,
    /// Whether the past before the first tick is that of 16.5.1, and whether signals have that value.
    has_default_past: bool,
    is_before_start: bool,
    /// Within a concurrent assumption.
    is_assumed: bool,
    /// Within a concurrent assertion, its `$future_gclk` so far.
    futures: Option<Vec<Future>>,
    /// That of the past, if it is not the process's.
    clock: Option<Wait>,
    /// What a combinational process assigns with `=`.
    own: BTreeSet<SignalId>,
    /// Each memory that `=` has written, as it is now.
    memories: BTreeMap<SignalId, Operand>,
}

pub fn run(
    tree: &Tree,
    signals: &Signals,
    graph: &mut Graph,
    process: &Process,
) -> Result<Effects> {
    let mut executor = Executor {
        tree,
        signals,
        graph,
        process,
        place: process.place,
        path: Path::default(),
        jumped: Vec::new(),
        context: Context::default(),
        effects: Effects::default(),
    };
    if let Trigger::Events(events) = &process.trigger {
        let waits = events.iter().map(|event| executor.wait(event));
        executor.effects.waits = waits.collect::<Result<_>>()?;
    }
    if !(process.is_clocked()
        || process.is_initial()
        || matches!(process.trigger, Trigger::Continuous))
    {
        let parts = Part::Statement(&process.body).all_called(tree).into_iter();
        executor.context.own = parts
            .filter(|it| !it.is_nonblocking())
            .flat_map(Part::targets)
            .collect();
    }
    match process.trigger {
        Trigger::Final => executor.skip_checks(&process.body, "a `final` block never runs"),
        _ => executor.statement(&process.body)?,
    }
    if !executor.jumped.is_empty() {
        let cause = "`disable` of another process is not modelled; use a flag";
        return Err(process.place.refuse(cause));
    }
    let is_lasting = |&((signal, _), _): &(_, _)| !signals.is_temporary(signal);
    executor.effects.store = executor.path.store.into_iter().filter(is_lasting).collect();
    Ok(executor.effects)
}

impl Executor<'_> {
    fn refuse<T>(&self, cause: impl Into<String>) -> Result<T> {
        Err(self.place.refuse(cause))
    }

    /// A name for something that the statement at hand adds, such as `core.$past@42`.
    fn generated_name(&self, what: &str, line: usize) -> String {
        format!("{}${what}@{line}", self.process.instance)
    }

    fn wait(&mut self, event: &Event) -> Result<Wait> {
        let value = self.value(&event.value)?;
        // An edge is that of the lowest bit (9.4.2).
        let bit = self.graph.slice(value, 0, 1);
        let levels = match event.edge {
            Edge::PosEdge => vec![bit],
            Edge::NegEdge => vec![!bit],
            Edge::BothEdges => vec![bit, !bit],
            Edge::Change => vec![value],
        };
        let gate = event
            .gate
            .as_ref()
            .map_or(Ok(TRUE), |gate| self.truth(gate))?;
        Ok(Wait { levels, gate })
    }
}
