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
            if location.edges.is_empty()
                && location.target.is_none()
                && !vouch_c::is_false_assumption(location)
            {
                flow.ends.push(at);
            }
        }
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
        let is_shown = |edge: &&Edge| edge.role != Role::Hidden;
        let mut others = self.edges(from).iter().filter(|edge| edge.to != out.to);
        let next = others
            .next()
            .and_then(|other| self.straight(other).skip(1).find(is_shown));
        let begins_lap = |edge: &Edge| {
            edge.role == Role::Lap && edge.position == self.program.location(head).position
        };
        // An `assert` at the end of an endless loop looks the same, but fails on its own line.
        let last = self
            .straight(out)
            .last()
            .map(|edge| self.program.location(edge.to));
        let fails_in_place =
            last.is_some_and(|it| it.target.is_some() && it.position <= out.position);
        matches!(out.role, Role::Branch(_, false))
            && next.is_some_and(begins_lap)
            && !fails_in_place
    }
}
