//! Abstraction refinement on the program graph, after Ultimate Kojak.
//!
//! Each node has a location and a formula, and each edge is a valid Hoare triple. A step that the
//! program can take from a node has an edge, so the graph covers every run. While it has a path to
//! a target, that path is either a counterexample, or it yields interpolants. IMPULSE then copies
//! the path's nodes with the interpolants added, and redirects edges to stronger nodes.
//!
//! | File | Job |
//! |---|---|
//! | `graph/` | Nodes, edges, and the shortest error path as a nested word |
//! | `steps.rs` | What an edge and a path mean as formulas |
//! | `interpolant.rs` | Interpolants from unsatisfiable cores |
//! | `predicates.rs` | The literals that the cores are taken from |
//! | `postcondition.rs` | Strongest postconditions, over live variables |
//! | `counterexample.rs` | The choices in a feasible path's model |

mod counterexample;
mod graph;
mod interpolant;
mod postcondition;
mod predicates;
mod steps;

use vouch_evidence::programs::{Counterexample, Evidence};
use vouch_programs::{LocationId, Target, TermId};
use vouch_runtime::{Reason, Stopped};

use crate::execute::{self, End};
use crate::search::{Answer, gave_up, unmodelled};
use crate::solver::Outcome;
use crate::symbolic::{Facts, Prover, Standing};
use graph::{ErrorPath, Graph, NodeId, Way};
use interpolant::PREFERENCES;
use predicates::Cut;
use steps::{Steps, Suffix};

/// Refinement gives up at an error path that the solver cannot decide within this.
const QUERY_LIMIT: u64 = 3_000_000_000;
/// A redirection is never necessary.
const REDIRECT_LIMIT: u64 = 300_000_000;
/// Many times what the longest path takes.
const REPLAY_WORK: u64 = 1 << 24;

/// `seeds` are inductive, and are taken to hold at every node of their location.
pub fn search(prover: &mut Prover, seeds: Facts) -> Answer {
    let mut refinement = Refinement {
        graph: Graph::new(&mut prover.machine),
        steps: Steps::new(seeds),
        prover,
        doubt: None,
        rounds: 0,
    };
    let answer = refinement.run();
    let Refinement {
        graph,
        steps,
        prover,
        doubt,
        ..
    } = refinement;
    let (nodes, edges) = graph.picture(&steps.seeds);
    prover.publish(nodes, edges);
    match (answer, doubt) {
        (Ok(Some(failure)), _) => Ok(Evidence::Counterexample(failure)),
        (_, Some(reason)) | (Err(reason), None) => Err(reason),
        (Ok(None), None) => {
            let facts = graph.invariants(&mut prover.machine, steps.seeds);
            match prover.minimise(&facts, Standing::Proved)? {
                Ok(facts) => Ok(prover.conclude(facts)),
                Err(_) => Err(gave_up("refinement's invariants failed a second check")),
            }
        }
    }
}

struct Refinement<'r, 'a> {
    prover: &'r mut Prover<'a>,
    graph: Graph,
    steps: Steps,
    /// Why the program cannot be called safe, though a violation may still be found.
    doubt: Option<Reason>,
    rounds: usize,
}

impl Refinement<'_, '_> {
    /// `None` once no path to a target is left.
    fn run(&mut self) -> Result<Option<Counterexample>, Reason> {
        let give_up = |reason: &str| Err(Reason::GaveUp(format!("refinement {reason}")));
        loop {
            self.prover.spend(self.graph.search_work())?;
            let path = match self.graph.shortest_error_path() {
                Ok(Some(path)) => path,
                Ok(None) => return Ok(None),
                Err(graph::TooLong) => return give_up("met an error path that is too long"),
            };
            if self.redirect_along(&path)? {
                continue;
            }
            let whole = self.suffix(&path, 0);
            match self.prover.check(&whole.formulas, QUERY_LIMIT)? {
                Outcome::Unknown => {
                    return give_up("met an error path that the solver cannot decide");
                }
                Outcome::Satisfiable => {
                    if let Some(failure) = self.examine(&whole) {
                        return Ok(Some(failure));
                    }
                }
                Outcome::Unsatisfiable if self.refine(&path)? => {}
                Outcome::Unsatisfiable => {
                    return give_up("found no interpolant without quantifiers");
                }
            }
        }
    }

    fn suffix(&mut self, path: &ErrorPath, start: usize) -> Suffix {
        (self.steps).suffix(&mut self.prover.machine, &self.graph, path, start)
    }

    /// A feasible path gives a counterexample, or else a doubt about its target.
    fn examine(&mut self, path: &Suffix) -> Option<Counterexample> {
        let program = self.prover.machine.program;
        let choices = counterexample::read(self.prover, path);
        let run = execute::run(program, &choices, REPLAY_WORK);
        let is_unmodelled =
            |at: LocationId| matches!(program.location(at).target, Some(Target::Unmodelled(_)));
        match run.end {
            End::Violation(_) => return Some(choices),
            End::Unmodelled(_) => {
                self.prover.record.note_unmodelled(program, run.location);
                self.doubt = Some(unmodelled(program, run.location));
                self.graph.ignore_targets(&is_unmodelled);
            }
            End::Limit => {
                let reason = "a counterexample is too large to run";
                self.doubt.get_or_insert(gave_up(reason));
            }
            // A formula says nothing of leaks, so only the run can tell.
            _ => {
                let reason = "refinement cannot rule out a leak or a pointer made of parts";
                self.doubt.get_or_insert(gave_up(reason));
            }
        }
        let mut reached = path
            .failures
            .iter()
            .filter(|&&(_, guard)| self.prover.holds(guard));
        let reached = reached.next().or(path.failures.first()).map(|&(at, _)| at);
        self.graph.ignore_targets(&|at| Some(at) == reached);
        None
    }

    /// IMPULSE's first step. Returns whether every interpolant was found.
    fn refine(&mut self, path: &ErrorPath) -> Result<bool, Stopped> {
        // Up to the last node whose formula rules out the rest, every interpolant is `true`.
        let (mut pivot, mut beyond) = (0, path.steps.len() + 1);
        while beyond - pivot > 1 {
            let middle = (pivot + beyond).div_ceil(2);
            let rest = self.suffix(path, middle);
            match self.prover.check(&rest.formulas, QUERY_LIMIT)? {
                Outcome::Unsatisfiable => pivot = middle,
                _ => beyond = middle,
            }
        }
        self.rounds += 1;
        let mut path = path.clone();
        for position in pivot..path.steps.len() {
            let Some((from, way)) = path.edge(position) else {
                continue;
            };
            // A node that the path visits twice may have lost this edge or got a better one.
            let Some(to) = self.graph.target(from, way) else {
                return Ok(true);
            };
            path.steps[position].to = to;
            let Some(interpolant) = self.interpolate(&path, position, from, way)? else {
                return Ok(false);
            };
            if interpolant.contains(&self.prover.algebra().truth(false)) {
                self.graph.remove(from, way);
                return Ok(true);
            }
            let copy = self.graph.strengthened(to, &interpolant);
            self.graph.redirect(from, way, copy);
            path.steps[position].to = copy;
        }
        self.graph
            .refute(path.node(path.steps.len()), &path.targets);
        Ok(true)
    }

    fn interpolate(
        &mut self,
        path: &ErrorPath,
        position: usize,
        from: NodeId,
        way: Way,
    ) -> Result<Option<Vec<TermId>>, Stopped> {
        let machine = &mut self.prover.machine;
        let location = self.graph.node(path.steps[position].to).location;
        let (before, state) = self.steps.transition(machine, &self.graph, from, way);
        let after = self.suffix(path, position + 1).formulas;
        let machine = &mut self.prover.machine;
        let cut = Cut {
            before,
            state,
            simplified: machine.algebra.propagate(&after),
            after,
            scope: machine.scope(location),
            known: self.graph.formulas_at(location),
        };
        for attempt in 0..PREFERENCES.len() {
            let preference = PREFERENCES[(self.rounds + attempt) % PREFERENCES.len()];
            if let Some(interpolant) = cut.interpolant(self.prover, preference)? {
                return Ok(Some(interpolant));
            }
        }
        Ok(None)
    }

    /// IMPULSE's second step, put off for each edge until it is on an error path. Returns whether
    /// an edge has changed.
    fn redirect_along(&mut self, path: &ErrorPath) -> Result<bool, Stopped> {
        for (from, way) in (0..path.steps.len()).filter_map(|position| path.edge(position)) {
            let stronger = self.graph.untried_stronger_targets(from, way);
            if stronger.is_empty() {
                continue;
            }
            let (before, state) =
                self.steps
                    .transition(&mut self.prover.machine, &self.graph, from, way);
            let formula = |&node: &NodeId| &self.graph.node(node).formula;
            let mut facts: Vec<TermId> = stronger.iter().flat_map(formula).copied().collect();
            facts.sort_unstable();
            facts.dedup();
            let instances = self.prover.machine.evaluate_all(&state, &facts);
            let instance = |fact: &TermId| instances[facts.partition_point(|other| other < fact)];
            let mut open = stronger.clone();
            while let Some(best) = open.pop() {
                let goals: Vec<TermId> = formula(&best).iter().map(instance).collect();
                match self.prover.refute(&before, &goals, REDIRECT_LIMIT)? {
                    Outcome::Unsatisfiable => {
                        self.graph.redirect(from, way, best);
                        return Ok(true);
                    }
                    Outcome::Satisfiable => {
                        let mut holds = |fact| self.prover.holds(instance(fact));
                        open.retain(|node| formula(node).iter().all(&mut holds));
                    }
                    Outcome::Unknown => {}
                }
            }
        }
        Ok(false)
    }
}
