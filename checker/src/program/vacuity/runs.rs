//! Finding out where runs get to, with the engines that look for failures.

use vouch_evidence::programs::{Counterexample, Evidence};
use vouch_program_engines::execute::{Executor, Replay};
use vouch_program_engines::{Record, Settings, check};
use vouch_programs::{Location, LocationId, Program, Target, Violation};
use vouch_runtime::{Monitor, Reason};

/// How far a run is followed beyond what was asked of it: some milliseconds.
const FURTHER_STEPS: u64 = 50_000;

pub struct Runs<'a> {
    /// The program without its targets.
    program: Program,
    settings: Settings,
    record: &'a Record,
    /// By location, whether some run is known to get there.
    reached: Vec<bool>,
}

impl<'a> Runs<'a> {
    /// It starts with the run in which every choice is zero.
    pub fn new(mut program: Program, settings: Settings, record: &'a Record) -> Runs<'a> {
        program.locations.iter_mut().for_each(|at| at.target = None);
        let mut reached = vec![false; program.locations.len()];
        reached[program.procedure(program.start).entry.index()] = true;
        let mut runs = Runs {
            program,
            settings,
            record,
            reached,
        };
        runs.follow(&Counterexample::default(), 0);
        runs
    }

    pub fn have_reached(&self, at: LocationId) -> bool {
        self.reached[at.index()]
    }

    /// Whether a run gets to one of the goals. All that it passes is then known to be reached.
    pub fn reach(&mut self, goals: &[LocationId], monitor: &Monitor) -> Result<bool, Reason> {
        let mut variant = self.program.clone();
        for goal in goals {
            let location = &mut variant.locations[goal.index()];
            (location.edges, location.target) =
                (Vec::new(), Some(Target::Violation(Violation::Error)));
        }
        Ok(self.search(&variant, monitor)?.is_some())
    }

    /// Which of these edges some run takes, if any does.
    pub fn take(
        &mut self,
        edges: &[(LocationId, LocationId)],
        monitor: &Monitor,
    ) -> Result<Option<usize>, Reason> {
        let mut variant = self.program.clone();
        for &(from, to) in edges {
            let goal = LocationId(variant.locations.len() as u32);
            let taken = variant.locations[from.index()].edges.iter_mut();
            taken
                .filter(|edge| edge.to == to)
                .for_each(|edge| edge.to = goal);
            variant.locations.push(Location {
                name: None,
                edges: Vec::new(),
                target: Some(Target::Violation(Violation::Error)),
                ..self.program.location(to).clone()
            });
        }
        Ok((self.search(&variant, monitor)?)
            .map(|goal| goal.index() - self.program.locations.len()))
    }

    /// The target that a run reaches, if there is one.
    fn search(
        &mut self,
        variant: &Program,
        monitor: &Monitor,
    ) -> Result<Option<LocationId>, Reason> {
        let monitor = &monitor.part(None);
        let Evidence::Counterexample(choices) =
            check(variant, &self.settings, monitor, self.record)?
        else {
            return Ok(None);
        };
        let run = Executor::new(variant).run(&mut Replay::new(&choices), u64::MAX, &mut |_| true);
        self.reached
            .get_mut(run.location.index())
            .into_iter()
            .for_each(|it| *it = true);
        self.follow(&choices, run.work);
        Ok(Some(run.location))
    }

    fn follow(&mut self, choices: &Counterexample, work: u64) {
        let (mut executor, mut choices) = (Executor::new(&self.program), Replay::new(choices));
        executor.run(&mut choices, work + FURTHER_STEPS, &mut |step| {
            self.reached[step.to.index()] = true;
            true
        });
    }
}
