//! Notices a pass for a C program that holds only because runs do not get to the checks.
//!
//! A check may be unreachable for good reasons: `if (impossible) assert(0)`. It is *hidden* if runs come
//! to an *obstacle* before it and none gets past: an assumption, a loop, a recursive call, or a check
//! that is not part of the claim. Runs are sought that get past each obstacle, and the engines must
//! prove that there is none before it is reported.

mod cut_off;
mod flow;
mod hangs;
mod runs;

use std::collections::HashSet;

use vouch_program_engines::{Engine, Settings};
use vouch_programs::{LocationId, Position, Statement, Target, Violation};
use vouch_runtime::{Monitor, Reason};

use self::flow::Flow;
use self::runs::Runs;
use super::{Group, Search};

/// The engines get this much, about a second, and as much as the proof took. A proof that is empty has
/// shown that nothing gets past the obstacle, so showing it again takes about as long.
const LEAST_WORK: u64 = 1_000_000_000;

/// Why a pass means less than it seems to.
#[derive(Clone, Debug)]
pub struct Gap {
    /// It starts with the place.
    pub text: String,
    /// Whether it rules out a pass. Otherwise it is a warning.
    pub is_decisive: bool,
    /// The sites that no run comes to.
    pub hidden: Group,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Assumption,
    OtherCheck,
    /// Whether it has a condition of its own.
    Loop(bool),
    Recursion,
}

impl Kind {
    fn words(self, within: &str) -> String {
        let verb = match self {
            Kind::Assumption => "meets this assumption",
            Kind::OtherCheck => "passes this check",
            Kind::Loop(_) => "leaves this loop",
            Kind::Recursion => "returns from this call",
        };
        format!("no run{within} {verb}, so what follows it was not checked")
    }
}

struct Obstacle {
    kind: Kind,
    position: Position,
    before: LocationId,
    past: Vec<LocationId>,
}

struct Survey<'a> {
    search: &'a Search,
    flow: &'a Flow<'a>,
    runs: Runs<'a>,
    /// The sites that are said to hold.
    group: &'a Group,
}

impl Search {
    /// What is wrong with the finding that these sites hold, which took so much `work`. The error is
    /// that the search was stopped.
    pub(super) fn gaps(
        &self,
        group: &Group,
        work: u64,
        monitor: &Monitor,
    ) -> Result<Vec<Gap>, Reason> {
        let task = self.task();
        if !task
            .c
            .as_ref()
            .is_some_and(|c| !c.reading.specification.is_given() && !c.reading.is_version_1)
        {
            return Ok(Vec::new());
        }
        let flow = &Flow::of(&task.program);
        let settings = Settings {
            engine: Engine::Portfolio,
            ..self.settings
        };
        let runs = Runs::new(
            self.sites.select(&task.program, &Group::new()),
            settings,
            &self.record,
        );
        let mut survey = Survey {
            search: self,
            flow,
            runs,
            group,
        };
        let mut gaps = Vec::from_iter(survey.hang(monitor));
        if gaps.is_empty() {
            let (stops, loops) = (survey.stops(), survey.loops());
            let work = LEAST_WORK.saturating_add(work);
            let (part, glance) = (|| monitor.part(Some(work)), monitor.part(Some(work / 4)));
            survey.run_to_the_end(stops.iter().chain(&loops), &glance);
            gaps.extend(survey.blocking(&stops, &part()));
            gaps.extend(survey.blocking(&loops, &part()));
            if !gaps.iter().any(|gap| gap.is_decisive) {
                gaps.extend(survey.dead_end(&part()));
            }
        }
        match monitor.is_stopped() {
            true => Err(Reason::Stopped),
            false => Ok(gaps),
        }
    }
}

impl Survey<'_> {
    /// An assumption or a loop that no edge leads past.
    fn dead_end(&mut self, monitor: &Monitor) -> Option<Gap> {
        let (flow, program) = (self.flow, self.flow.program);
        let cut_offs = cut_off::cut_offs(flow, self.search.task().c.as_ref()?);
        let goals = Vec::from_iter(cut_offs.iter().map(|it| it.before));
        if !goals.is_empty() && !goals.iter().any(|&at| self.runs.have_reached(at)) {
            let _ = self.runs.reach(&goals, monitor);
        }
        let is_reached = |at: &LocationId| self.runs.have_reached(*at);
        let cut_off = cut_offs
            .iter()
            .find(|it| is_reached(&it.before))
            .map(|it| it.cause);
        let is_assumption = |at: &LocationId| vouch_c::is_false_assumption(program.location(*at));
        let assumptions = (0..program.locations.len() as u32)
            .map(LocationId)
            .filter(is_assumption);
        // Then every run is ruled out, and the last assumption is one that none can meet.
        let ends_all = !flow.goes_on[program.procedure(program.start).entry.index()];
        let cause = cut_off.or(assumptions
            .max_by_key(|&at| program.location(at).position)
            .filter(|_| ends_all))?;
        let kind = if is_assumption(&cause) {
            Kind::Assumption
        } else {
            Kind::Loop(false)
        };
        Some(self.gap(program.location(cause).position, &kind.words("")))
    }

    /// A pass must exclude this, so the search has no budget.
    fn hang(&mut self, monitor: &Monitor) -> Option<Gap> {
        let (flow, program) = (self.flow, self.flow.program);
        let hangs = hangs::hangs(flow);
        let (heads, edges): (Vec<_>, Vec<_>) = (hangs
            .iter()
            .flat_map(|hang| hang.edges.iter().map(|&edge| (hang.head, edge))))
        .unzip();
        let position = |index: usize| program.location(heads[index]).position;
        match (!edges.is_empty()).then(|| self.runs.take(&edges, monitor))? {
            Ok(taken) => Some(self.gap(
                position(taken?),
                "a run hangs in this loop, and nothing after that is checked",
            )),
            Err(reason) => Some(self.gap(
                position(0),
                &format!("a run may hang in this loop: {reason}"),
            )),
        }
    }

    /// The tests that end a run on one side, without a failure that counts.
    fn stops(&self) -> Vec<Obstacle> {
        let (flow, mut obstacles) = (self.flow, Vec::new());
        let sites = self.search.sites.0.iter().enumerate();
        let others = sites.filter(|(index, _)| !self.group.contains(index));
        let others: HashSet<_> = others.flat_map(|(_, site)| &site.locations).collect();
        let kind = |at: LocationId| match flow.program.location(at) {
            location if vouch_c::is_false_assumption(location) => Some(Kind::Assumption),
            location if location.target == Some(Target::Violation(Violation::Leak)) => None,
            _ => others.contains(&at).then_some(Kind::OtherCheck),
        };
        for (before, location) in (0..).map(LocationId).zip(&flow.program.locations) {
            for edge in location.edges.iter().filter(|_| location.edges.len() > 1) {
                if let Some((kind, stop)) = flow
                    .straight(edge)
                    .find_map(|it| Some((kind(it.to)?, it.to)))
                {
                    let past = location
                        .edges
                        .iter()
                        .map(|it| it.to)
                        .filter(|&to| to != edge.to)
                        .collect();
                    let position = flow.program.location(stop).position;
                    obstacles.push(Obstacle {
                        kind,
                        position,
                        before,
                        past,
                    });
                }
            }
        }
        obstacles
    }

    fn loops(&self) -> Vec<Obstacle> {
        let (program, recursive) = (self.flow.program, self.flow.program.call_graph().recursive);
        let loops = self.flow.loops.iter().map(|it| Obstacle {
            kind: Kind::Loop(it.has_condition),
            position: program.location(it.head).position,
            before: it.head,
            past: it.exits.clone(),
        });
        let calls =
            (0..)
                .map(LocationId)
                .zip(&program.locations)
                .filter_map(|(before, location)| {
                    let edge = location.edges.first()?;
                    let Statement::Call { procedure, .. } = edge.statement else {
                        return None;
                    };
                    (recursive[procedure.index()] && !recursive[location.procedure.index()]).then(
                        || Obstacle {
                            kind: Kind::Recursion,
                            position: edge.position,
                            before,
                            past: vec![edge.to],
                        },
                    )
                });
        loops.chain(calls).collect()
    }

    /// One run to the end gets past most obstacles, where a search for each would stop at the first.
    fn run_to_the_end<'o>(
        &mut self,
        obstacles: impl Iterator<Item = &'o Obstacle>,
        monitor: &Monitor,
    ) {
        let (flow, program) = (self.flow, self.flow.program);
        let endless = flow
            .loops
            .iter()
            .filter(|it| it.exits.is_empty())
            .map(|it| it.head);
        let mut ends = vec![program.procedure(program.start).exit];
        ends.extend(endless);
        if !self.suspects(obstacles).is_empty()
            && !ends.iter().any(|&at| self.runs.have_reached(at))
        {
            let _ = self.runs.reach(&ends, monitor);
        }
    }

    /// The obstacles that hide something.
    fn blocking(&mut self, obstacles: &[Obstacle], monitor: &Monitor) -> Vec<Gap> {
        loop {
            let suspects = self.suspects(obstacles.iter());
            let (met, unmet): (Vec<_>, Vec<_>) =
                (suspects.into_iter()).partition(|it| self.runs.have_reached(it.before));
            let past = Vec::from_iter(met.iter().flat_map(|it| it.past.clone()));
            let region = self
                .flow
                .behind(past.clone(), |at| !self.runs.have_reached(at));
            let is_way_in = |at: &&LocationId| {
                self.flow.sources[at.index()]
                    .iter()
                    .any(|from| !region.contains(from))
            };
            let goals = match met.is_empty() {
                true => Vec::from_iter(unmet.iter().map(|it| it.before)),
                false => Vec::from_iter(region.iter().filter(is_way_in).copied().chain(past)),
            };
            if goals.is_empty() {
                return Vec::new();
            }
            match self.runs.reach(&goals, monitor) {
                Ok(true) => {}
                Ok(false) => return met.into_iter().map(|it| self.blocked_by(it)).collect(),
                // A loop of a billion laps has a short proof, but no short run.
                Err(_) => return Vec::new(),
            }
        }
    }

    /// The obstacles that no run is known to pass, and that would then hide something.
    fn suspects<'o>(&self, obstacles: impl Iterator<Item = &'o Obstacle>) -> Vec<&'o Obstacle> {
        let (flow, is_new) = (self.flow, |at| !self.runs.have_reached(at));
        let sites = self
            .group
            .iter()
            .flat_map(|&index| &self.search.sites.0[index].locations);
        let leading_to = |is_wanted: fn(Violation) -> bool| {
            let wanted = sites.clone().copied().filter(|&at| {
                matches!(flow.program.location(at).target, Some(Target::Violation(it)) if is_wanted(it))
            });
            flow.leading_to(wanted, is_new)
        };
        let assertions = leading_to(|it| {
            matches!(
                it,
                Violation::Assertion | Violation::Error | Violation::Abort
            )
        });
        let checks = leading_to(|it| it != Violation::Leak);
        let ends = flow.leading_to(flow.ends.clone(), is_new);
        let is_suspect = |it: &&Obstacle| {
            let hides = |at: &LocationId| match it.kind {
                Kind::Assumption => checks[at.index()] || ends[at.index()],
                Kind::OtherCheck | Kind::Recursion => checks[at.index()],
                Kind::Loop(true) if !is_new(it.before) => checks[at.index()],
                // A main loop may have a way out for an error that never occurs.
                Kind::Loop(_) => assertions[at.index()],
            };
            it.past.iter().all(|&at| is_new(at)) && it.past.iter().any(hides)
        };
        obstacles.filter(is_suspect).collect()
    }

    fn blocked_by(&self, obstacle: &Obstacle) -> Gap {
        let is_bounded = self.search.scope.bound.is_some();
        let within = if is_bounded { " within the bound" } else { "" };
        let region = self
            .flow
            .behind(obstacle.past.clone(), |at| !self.runs.have_reached(at));
        let is_hidden = |index: &&usize| {
            self.search.sites.0[**index]
                .locations
                .iter()
                .all(|at| region.contains(at))
        };
        // That a bound ends long runs is what was asked for.
        let is_decisive =
            !is_bounded || matches!(obstacle.kind, Kind::Assumption | Kind::OtherCheck);
        Gap {
            is_decisive,
            hidden: self
                .group
                .iter()
                .filter(|index| is_decisive && is_hidden(index))
                .copied()
                .collect(),
            ..self.gap(obstacle.position, &obstacle.kind.words(within))
        }
    }

    fn gap(&self, at: Position, text: &str) -> Gap {
        Gap {
            text: format!("{}:{}: {text}", self.search.task().file(at), at.line),
            is_decisive: true,
            hidden: Group::new(),
        }
    }
}
