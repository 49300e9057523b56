//! Solving until the theory has no objection.

use vouch_runtime::Stopped;
use vouch_sat::Lit;

use super::formula::{TRUE, add_cube};
use super::{Start, UNENCODED, Unrolling};
use crate::theory::{Before, Lemmas, Refinement, Steps};

/// What a round of refinement counts as, against a limit on conflicts.
const CONFLICTS_PER_ROUND: u64 = 5;
const WORK_PER_JUSTIFIED_SIGNAL: u64 = 20;

impl Unrolling<'_> {
    pub(super) fn solve_exactly(
        &mut self,
        lemmas: &mut dyn Lemmas,
        assumed: &[i32],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        let (start, mut rounds) = (self.solver.conflicts(), 0);
        loop {
            let used = self.solver.conflicts() - start + CONFLICTS_PER_ROUND * rounds;
            let left = conflicts.map(|limit| u64::from(limit).saturating_sub(used) as u32);
            if left == Some(0) {
                return Ok(None);
            }
            rounds += 1;
            let mut probed = Probed::new(self);
            lemmas.prepare(&mut probed);
            let work = probed.work;
            self.pace.spend(work)?;
            let answer = self.solve_as_it_is(assumed, left)?;
            if answer != Some(true) {
                return Ok(answer);
            }
            let mut probed = Probed::new(self);
            let results = probed.justify_run();
            let refinement = lemmas.refine(&mut probed, results);
            let work = probed.work;
            self.pace.spend(work)?;
            if let Refinement::Stands(arrays) = refinement {
                self.arrays = arrays;
                return Ok(answer);
            }
        }
    }
}

struct Probed<'u, 'a> {
    unrolling: &'u mut Unrolling<'a>,
    /// Per step, a bit for each variable whose value has been justified.
    justified: Vec<Vec<u64>>,
    work: u64,
}

impl<'u, 'a> Probed<'u, 'a> {
    fn new(unrolling: &'u mut Unrolling<'a>) -> Self {
        Probed {
            justified: Vec::new(),
            unrolling,
            work: 0,
        }
    }

    /// The results that the run needs to keep the constraints and reach its bad states. From any
    /// state, it must also avoid those that it does.
    fn justify_run(&mut self) -> Vec<(usize, usize)> {
        let (system, mut results) = (self.unrolling.system, Vec::new());
        self.justified = vec![Vec::new(); self.count()];
        self.work += WORK_PER_JUSTIFIED_SIGNAL
            * (self.count() * (system.bads.len() + system.constraints.len())) as u64;
        let must_avoid = self.unrolling.start != Start::Reset;
        for step in 0..self.count() {
            for &constraint in &system.constraints {
                self.follow(constraint, step, &mut results);
            }
            for &bad in &system.bads {
                if self
                    .value(bad, step)
                    .is_some_and(|holds| holds || must_avoid)
                {
                    self.follow(bad, step, &mut results);
                }
            }
        }
        results
    }

    fn value(&self, lit: Lit, step: usize) -> Option<bool> {
        let lit = self.unrolling.encoded(lit, step);
        (lit != UNENCODED).then(|| self.holds(lit))
    }

    fn is_justified(&self, lit: Lit, step: usize) -> bool {
        let word = self.justified[step].get(lit.var() / 64);
        word.is_some_and(|word| word >> (lit.var() % 64) & 1 == 1)
            || self.unrolling.encoded(lit, step).abs() == TRUE
    }

    /// Follows a signal's value back through the gates and steps that give it that value.
    fn follow(&mut self, root: Lit, step: usize, results: &mut Vec<(usize, usize)>) {
        let (system, mut pending) = (self.unrolling.system, vec![(root, step)]);
        while let Some((lit, step)) = pending.pop() {
            if self.is_justified(lit, step) {
                continue;
            }
            let (var, marks) = (lit.var(), &mut self.justified[step]);
            marks.resize(system.netlist.var_count().div_ceil(64), 0);
            marks[var / 64] |= 1 << (var % 64);
            self.work += WORK_PER_JUSTIFIED_SIGNAL;
            if system.netlist.is_gate(var) {
                let holding = lit ^ (self.value(lit, step) == Some(false));
                let holds = |&lit: &Lit| self.value(lit, step) == Some(true);
                let news = |cube: &&[Lit]| {
                    let lits = cube.iter();
                    lits.filter(|&&lit| !self.is_justified(lit, step)).count()
                };
                let cubes = system.netlist.cover(holding);
                let cube = cubes.filter(|cube| cube.iter().all(holds)).min_by_key(news);
                let cube = cube.expect("a gate has its value for a reason");
                pending.extend(cube.iter().map(|&lit| (lit, step)));
            } else if system.latches.contains(&var) {
                let before = self.unrolling.step_before(step);
                pending.extend(before.map(|before| (system.prime(lit), before)));
            } else {
                results.extend(system.result(var).map(|probe| (probe, step)));
            }
        }
    }
}

impl Steps for Probed<'_, '_> {
    fn charge(&mut self, work: u64) {
        self.work += work;
    }

    fn count(&self) -> usize {
        self.unrolling.step_count()
    }

    fn before(&self, step: usize) -> Before {
        match (self.unrolling.step_before(step), self.unrolling.start) {
            (Some(before), _) => Before::Step(before),
            (None, Start::Reset) => Before::Reset,
            (None, _) => Before::Nothing,
        }
    }

    fn has(&self, probe: usize, step: usize) -> bool {
        let lit = self.unrolling.system.probes[probe];
        self.unrolling.encoded(lit, step) != UNENCODED
    }

    fn encode(&mut self, probe: usize, step: usize) -> i32 {
        let lit = self.unrolling.system.probes[probe];
        self.unrolling.encode(lit, step)
    }

    fn holds(&self, lit: i32) -> bool {
        self.unrolling.solver.holds(lit)
    }

    fn justify(&mut self, probe: usize, step: usize, results: &mut Vec<(usize, usize)>) {
        self.follow(self.unrolling.system.probes[probe], step, results);
    }

    fn new_var(&mut self) -> i32 {
        self.unrolling.solver.new_var()
    }

    fn add_gate(&mut self, when_true: &[&[i32]], when_false: &[&[i32]]) -> i32 {
        let covers = [when_true, when_false].map(|cubes| {
            let mut cover = Vec::new();
            (cubes.iter()).for_each(|cube| add_cube(&mut cover, cube.iter().copied()));
            cover
        });
        self.unrolling.solver.add_gate(&covers)
    }

    fn add_clause(&mut self, clause: &[i32]) {
        if !clause.contains(&TRUE) {
            let lits = clause.iter().copied().filter(|&lit| lit != -TRUE);
            self.unrolling.solver.add_clause(lits);
        }
    }
}
