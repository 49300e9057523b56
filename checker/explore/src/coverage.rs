//! How often the tests take each function, line and branch of the source.

use std::collections::{BTreeMap, BTreeSet};

use vouch_program_engines::concolic::{Way, reachable};
use vouch_programs::{LocationId, Position, Program, Role};

use crate::findings::Findings;
use crate::outline::Outline;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Dead,
    NotReached,
    Taken(u64),
}

/// By file.
pub struct Coverage<'p>(pub BTreeMap<u32, File<'p>>);

#[derive(Default)]
pub struct File<'p> {
    /// With their lines.
    pub functions: Vec<(&'p str, u32, Mark)>,
    pub lines: BTreeMap<u32, Line<'p>>,
}

pub struct Line<'p> {
    pub mark: Mark,
    /// The ways out of each condition or `switch`.
    pub forks: Vec<Vec<Outlet<'p>>>,
}

pub struct Outlet<'p> {
    pub position: Position,
    pub condition: &'p str,
    pub holds: bool,
    pub mark: Mark,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Tally {
    pub total: usize,
    pub covered: usize,
    pub dead: usize,
}

/// What the tests and the proofs say about each edge.
struct Marks<'p> {
    program: &'p Program,
    counts: BTreeMap<Way, u64>,
    /// The edges that are neither proved dead nor behind those that are, in order.
    open: Vec<Way>,
}

impl<'p> Marks<'p> {
    fn of(program: &'p Program, outline: &Outline, findings: &Findings) -> Self {
        let mut counts = BTreeMap::new();
        for &(way, count) in findings.tests.iter().flat_map(|test| &test.counts) {
            *counts.entry(way).or_default() += count;
        }
        let proved = findings.proofs.iter().flat_map(|proof| &proof.branches);
        let dead: BTreeSet<&Way> = (proved.flat_map(|branch| &outline.branches[branch])).collect();
        let entries = (outline.functions.iter()).map(|&id| program.procedure(id).entry);
        let open = reachable(program, entries, |way| !dead.contains(&way));
        Marks {
            program,
            counts,
            open,
        }
    }

    fn of_ways(&self, ways: &[Way]) -> Mark {
        match ways.iter().filter_map(|way| self.counts.get(way)).sum() {
            0 if ways.iter().all(|way| self.open.binary_search(way).is_err()) => Mark::Dead,
            0 => Mark::NotReached,
            count => Mark::Taken(count),
        }
    }

    fn of_location(&self, at: LocationId) -> Mark {
        let indices = 0..self.program.location(at).edges.len();
        self.of_ways(&indices.map(|index| (at, index)).collect::<Vec<_>>())
    }

    /// None unless the location is a condition or a `switch`.
    fn outlets(&self, from: LocationId) -> Vec<Outlet<'p>> {
        let edges = self.program.location(from).edges.iter().enumerate();
        let outlets = edges.filter_map(|(index, edge)| match &edge.role {
            Role::Branch(condition, holds) => Some(Outlet {
                position: edge.position,
                condition,
                holds: *holds,
                mark: self.of_ways(&[(from, index)]),
            }),
            _ => None,
        });
        outlets.collect()
    }
}

impl<'p> Coverage<'p> {
    pub fn of(program: &'p Program, outline: &Outline, findings: &Findings) -> Coverage<'p> {
        let marks = Marks::of(program, outline, findings);
        let mut files = BTreeMap::<u32, File>::new();
        for &id in &outline.functions {
            let function = program.procedure(id);
            let at = program.location(function.entry).position;
            let mark = marks.of_location(function.entry);
            let file = files.entry(at.file).or_default();
            file.functions.push((&function.name, at.line, mark));
            file.line(at.line, mark);
        }
        for &(from, at) in &outline.steps {
            let file = files.entry(at.file).or_default();
            let line = file.line(at.line, marks.of_location(from));
            let outlets = marks.outlets(from);
            if !outlets.is_empty() {
                line.forks.push(outlets);
            }
        }
        // A run that fails a check has reached its line, though not the step that the line shows.
        for &(from, index) in marks.counts.keys() {
            let edge = &program.location(from).edges[index];
            let (file, at) = (files.get_mut(&edge.position.file), edge.position.line);
            if program.location(edge.to).target.is_some()
                && let Some(line) = file.and_then(|file| file.lines.get_mut(&at))
            {
                line.mark = line.mark.max(marks.of_location(from));
            }
        }
        for file in files.values_mut() {
            file.functions.sort_by_key(|&(_, line, _)| line);
            for line in file.lines.values_mut() {
                line.forks.sort_by_key(|fork| fork[0].position);
            }
        }
        Coverage(files)
    }

    /// Functions, lines and branches.
    pub fn tallies(&self) -> [Tally; 3] {
        File::tallies(self.0.values())
    }
}

impl<'p> File<'p> {
    /// A line counts as often as its busiest step.
    fn line(&mut self, number: u32, mark: Mark) -> &mut Line<'p> {
        let forks = Vec::new();
        let line = self.lines.entry(number).or_insert(Line { mark, forks });
        line.mark = line.mark.max(mark);
        line
    }

    pub fn outlets(&self) -> impl Iterator<Item = &Outlet<'p>> {
        self.lines.values().flat_map(|line| &line.forks).flatten()
    }

    pub fn tallies<'f>(files: impl IntoIterator<Item = &'f Self>) -> [Tally; 3]
    where
        'p: 'f,
    {
        let mut marks = [Vec::new(), Vec::new(), Vec::new()];
        for file in files {
            marks[0].extend(file.functions.iter().map(|function| function.2));
            marks[1].extend(file.lines.values().map(|line| line.mark));
            marks[2].extend(file.outlets().map(|outlet| outlet.mark));
        }
        marks.map(|marks| Tally {
            total: marks.len(),
            covered: marks.iter().filter(|mark| mark.count() > 0).count(),
            dead: marks.iter().filter(|&&mark| mark == Mark::Dead).count(),
        })
    }
}

impl Mark {
    pub fn count(self) -> u64 {
        match self {
            Mark::Taken(count) => count,
            _ => 0,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Mark::Dead => "dead",
            Mark::NotReached => "not reached",
            Mark::Taken(_) => "covered",
        }
    }
}
