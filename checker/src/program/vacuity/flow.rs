//! What the edges of a program say of its runs, whatever their conditions.

use std::collections::HashSet;
use std::iter::successors;

use vouch_programs::{Component, Edge, LocationId, ProcedureId, Program, Role};

pub struct Flow<'a> {
    pub program: &'a Program,
    /// By location, where its incoming edges start.
    pub sources: Vec<Vec<LocationId>>,
    pub loops: Vec<Loop>,
    /// Where a run ends well, or a procedure returns.
    pub ends: Vec<LocationId>,
    /// By location, whether it leads to one of those or to an endless loop. From any other, a run can
    /// only fail or be ruled out.
    pub goes_on: Vec<bool>,
}

pub struct Loop {
    pub head: LocationId,
    /// The head first, and each other after those that lead to it within a lap.
    pub members: Vec<LocationId>,
    /// Where a run is once it has left the loop. A check that fails inside is no way out.
    pub exits: Vec<LocationId>,
    /// Whether one of those is taken when the loop's own condition is false.
    pub has_condition: bool,
}

impl<'a> Flow<'a> {
    pub fn of(program: &'a Program) -> Flow<'a> {
        let mut flow = Flow {
            program,
            sources: vec![Vec::new(); program.locations.len()],
            loops: Vec::new(),
            ends: Vec::new(),
            goes_on: Vec::new(),
        };
        for (at, location) in (0..).map(LocationId).zip(&program.locations) {
            (location.edges.iter()).for_each(|edge| flow.sources[edge.to.index()].push(at));
        }
        let all = || (0..).map(LocationId).zip(&program.locations);
        let assumptions = all().filter(|(_, it)| vouch_c::is_false_assumption(it));
        let ruled_out = flow.behind(assumptions.map(|(at, _)| at), |_| true);
        let ends = all().filter(|(at, it)| {
            it.edges.is_empty() && it.target.is_none() && !ruled_out.contains(at)
        });
        flow.ends = ends.map(|(at, _)| at).collect();
        for procedure in (0..program.procedures.len() as u32).map(ProcedureId) {
            flow.add_loops(&program.components(procedure), &mut Vec::new());
        }
        let heads = flow.loops.iter().map(|it| it.head);
        let lasts = flow.leading_to(heads.chain(flow.ends.clone()), |_| true);
        let is_last = |it: &&Loop| {
            flow.ways_out(it)
                .iter()
                .all(|(_, edge)| !lasts[edge.to.index()])
        };
        let endless = flow.loops.iter().filter(is_last).map(|it| it.head);
        flow.goes_on = flow.leading_to(endless.chain(flow.ends.clone()), |_| true);
        for index in 0..flow.loops.len() {
            for (from, edge) in flow.ways_out(&flow.loops[index]) {
                let is_condition = flow.is_condition(flow.loops[index].head, from, edge);
                let is_jump = |edge: &Edge| matches!(&edge.role, Role::Step(text) if text == "break" || text.starts_with("goto "));
                if is_condition || flow.goes_on[edge.to.index()] || flow.straight(edge).any(is_jump)
                {
                    flow.loops[index].exits.push(edge.to);
                    flow.loops[index].has_condition |= is_condition;
                }
            }
        }
        flow
    }

    /// By location, whether it is a goal or leads to one, through locations that `may_pass`.
    pub fn leading_to(
        &self,
        goals: impl IntoIterator<Item = LocationId>,
        may_pass: impl Fn(LocationId) -> bool,
    ) -> Vec<bool> {
        let (mut pending, mut leads) = (Vec::from_iter(goals), vec![false; self.sources.len()]);
        while let Some(at) = pending.pop() {
            if may_pass(at) && !std::mem::replace(&mut leads[at.index()], true) {
                pending.extend(&self.sources[at.index()]);
            }
        }
        leads
    }

    /// These and all that they lead to, through locations that `may_pass`.
    pub fn behind(
        &self,
        starts: impl IntoIterator<Item = LocationId>,
        may_pass: impl Fn(LocationId) -> bool,
    ) -> HashSet<LocationId> {
        let (mut pending, mut behind) = (Vec::from_iter(starts), HashSet::new());
        while let Some(at) = pending.pop() {
            if may_pass(at) && behind.insert(at) {
                pending.extend(self.edges(at).iter().map(|edge| edge.to));
            }
        }
        behind
    }

    /// An edge, and those after it for as long as a run has no choice.
    pub fn straight(&self, first: &'a Edge) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let program = self.program;
        let next = move |edge: &&Edge| match &program.location(edge.to).edges[..] {
            [only] => Some(only),
            _ => None,
        };
        // A loop may have no choice either.
        let mut seen = HashSet::new();
        successors(Some(first), next).take_while(move |edge| seen.insert(std::ptr::from_ref(*edge)))
    }

    pub fn edges(&self, at: LocationId) -> &'a [Edge] {
        &self.program.location(at).edges
    }

    fn add_loops(&mut self, components: &[Component], members: &mut Vec<LocationId>) {
        for component in components {
            match *component {
                Component::Location(at) => members.push(at),
                Component::Loop { head, ref body } => {
                    let first = members.len();
                    members.push(head);
                    self.add_loops(body, members);
                    self.loops.push(Loop {
                        head,
                        members: members[first..].to_vec(),
                        exits: Vec::new(),
                        has_condition: false,
                    });
                }
            }
        }
    }

    fn ways_out(&self, own: &Loop) -> Vec<(LocationId, &'a Edge)> {
        let members: HashSet<_> = own.members.iter().collect();
        let all = (own.members.iter())
            .flat_map(|&from| self.edges(from).iter().map(move |edge| (from, edge)));
        Vec::from_iter(all.filter(|(_, edge)| !members.contains(&edge.to)))
    }

    /// Whether a way out is the false side of a test whose true side begins a lap at once.
    fn is_condition(&self, head: LocationId, from: LocationId, out: &'a Edge) -> bool {
        let (Role::Branch(_, false), Some(other)) = (
            &out.role,
            self.edges(from).iter().find(|it| it.to != out.to),
        ) else {
            return false;
        };
        let next = self
            .straight(other)
            .skip(1)
            .find(|edge| edge.role != Role::Hidden);
        let begins_lap = |edge: &Edge| {
            edge.role == Role::Lap && edge.position == self.program.location(head).position
        };
        // The test of a `do` loop leads back to the head. So does an `assert` at the end of `for (;;)`,
        // but that fails on the line of its test.
        let mut to_lap = self
            .straight(other)
            .take_while(|edge| edge.role != Role::Lap);
        let is_assertion = to_lap.any(|edge| edge.to == head)
            && !self.goes_on[out.to.index()]
            && (self.straight(out).last()).is_some_and(|last| {
                self.program.location(last.to).position.line == out.position.line
            });
        next.is_some_and(begins_lap) && !is_assertion
    }
}
