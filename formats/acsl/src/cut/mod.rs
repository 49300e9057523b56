//! Cuts each loop of an outline at its invariants, so that every location is passed at most once.
//!
//! The code from a loop's head to [`HOLDS`] is its *invariant*. It is copied three times:
//!
//! | [`Phase`] | Runs | Its targets |
//! |---|---|---|
//! | `Entering` | Before the loop, on a side branch | Stay |
//! | `Assuming` | After all that the loop may change has become arbitrary. The body follows. | End the run |
//! | `Repeating` | After the body, and then the run ends | Stay |
//!
//! By induction on the laps, a state at the head reaches no target in the invariant, and is among the
//! arbitrary ones. That holds whatever code is taken for the invariant. What may change is the variables
//! that the loop assigns, and some ranges of memory, to which [`frames`] holds each write.

mod frames;

use std::collections::{BTreeMap, BTreeSet};

use vouch_programs::{
    Component, Edge, Location, LocationId, Operator, Origin, Position, Program, Role, Sort,
    Statement, Target, TermId, Value, Variable, VariableId,
};

pub use self::frames::OUTSIDE_RANGES;
use super::HOLDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The location itself.
    Plain,
    Entering,
    Assuming,
    Repeating,
}

/// A location of the outline, or one of its copies.
pub type Place = (LocationId, Phase);
/// By loop head, the pointer and the length of each range that the loop may change, as it is entered.
pub type Changes = BTreeMap<LocationId, Vec<[TermId; 2]>>;

pub struct Cut {
    /// It keeps the outline's locations, variables and terms, and has more after them.
    pub program: Program,
    pub copies: BTreeMap<Place, LocationId>,
    pub loops: Vec<Loop>,
    /// How many variables the outline has.
    variables: usize,
}

pub struct Loop {
    pub head: LocationId,
    /// With the head, and the locations that have been added among them.
    pub members: BTreeSet<LocationId>,
    /// The variables that it assigns.
    pub assigned: BTreeSet<VariableId>,
}

impl Cut {
    /// The outline is one for verification, whose terms include those of the changes.
    pub fn new(outline: Program, changes: &Changes) -> Cut {
        let mut cut = Cut {
            variables: outline.variables.len(),
            program: outline,
            copies: BTreeMap::new(),
            loops: Vec::new(),
        };
        cut.decline_calls_and_leaks();
        cut.find_loops(&cut.program.components(cut.program.start));
        let frames = cut.check_frames(changes);
        for (index, frame) in frames.iter().enumerate() {
            cut.cut_loop(index, frame);
        }
        cut
    }

    pub fn location(&self, place: Place) -> Option<LocationId> {
        match place {
            (at, Phase::Plain) => Some(at),
            _ => self.copies.get(&place).copied(),
        }
    }

    pub fn is_of_outline(&self, variable: VariableId) -> bool {
        variable.index() < self.variables
    }

    /// No invariant says what is within reach, and no call is left but those that could not be inlined.
    fn decline_calls_and_leaks(&mut self) {
        let (terms, uses_heap) = (self.program.terms.clone(), self.program.uses_heap());
        let is_leak = |&term: &TermId| terms.operator(term) == Some(Operator::Leaked);
        for location in &mut self.program.locations {
            let what = match location.edges.first().map(|edge| &edge.statement) {
                Some(Statement::Call { .. }) => {
                    "a recursive or large function, unless its contract has an `assigns` clause"
                }
                Some(it) if uses_heap && terms.cone(it.terms()).iter().any(is_leak) => "leaks",
                _ => continue,
            };
            location.edges.clear();
            location.target = Some(declined(what));
        }
    }

    /// Returns all their locations. Inner loops are listed first.
    fn find_loops(&mut self, components: &[Component]) -> BTreeSet<LocationId> {
        let mut all = BTreeSet::new();
        for component in components {
            match *component {
                Component::Location(at) => drop(all.insert(at)),
                Component::Loop { head, ref body } => {
                    let mut members = self.find_loops(body);
                    members.insert(head);
                    let edges = members
                        .iter()
                        .flat_map(|&at| &self.program.location(at).edges);
                    let assigned = edges.filter_map(|edge| edge.statement.assigned()).collect();
                    all.extend(&members);
                    self.loops.push(Loop {
                        head,
                        members,
                        assigned,
                    });
                }
            }
        }
        all
    }

    fn cut_loop(&mut self, index: usize, frame: &frames::Frame) {
        let (head, first_new) = (self.loops[index].head, self.program.locations.len());
        let invariant = self.invariant(index);
        let [entering, assuming, repeating] = [Phase::Entering, Phase::Assuming, Phase::Repeating]
            .map(|phase| self.copy(head, &invariant, phase));

        let (entry, repeat) = (self.add_location(head, None), self.add_location(head, None));
        let (fork, yes) = (self.open(frame, entry), self.constant(Value::Bool(true)));
        self.connect(fork, Statement::Assume(yes), entering);
        let mut at = self.then(fork, Statement::Assume(yes));
        for variable in self.loops[index].assigned.clone() {
            at = self.then(at, Statement::Havoc(variable, Origin::PassedOver));
        }
        let at = self.havoc_ranges(frame, at);
        self.connect(at, Statement::Skip, assuming);
        let at = self.close(frame, repeat);
        self.connect(at, Statement::Skip, repeating);

        let jump = self.add_location(head, Some(declined("a jump into a loop")));
        let members = &self.loops[index].members;
        for (from, location) in (0..)
            .map(LocationId)
            .zip(&mut self.program.locations[..first_new])
        {
            for to in location.edges.iter_mut().map(|edge| &mut edge.to) {
                *to = match (members.contains(&from), *to == head) {
                    (true, true) => repeat,
                    (false, true) => entry,
                    (false, false) if members.contains(to) => jump,
                    _ => *to,
                };
            }
        }
        let added = (first_new as u32..self.program.locations.len() as u32).map(LocationId);
        for outer in self.loops[index + 1..]
            .iter_mut()
            .filter(|it| it.members.contains(&head))
        {
            outer.members.extend(added.clone());
        }
    }

    /// The locations from the head up to where the invariant holds. There are none unless every way
    /// from the head ends, or comes there before it comes to a loop.
    fn invariant(&self, index: usize) -> BTreeSet<LocationId> {
        let Loop { head, members, .. } = &self.loops[index];
        let is_end = |at: &LocationId| {
            let name = self.program.location(*at).name.as_ref();
            members.contains(at) && name.is_some_and(|it| it.contains(HOLDS))
        };
        let loops_again = |at: &LocationId| {
            at == head
                || self.loops[..index].iter().any(|it| it.members.contains(at))
                || self.loops[index..].iter().any(|it| it.head == *at)
        };
        let (mut found, mut pending) = (BTreeSet::from([*head]), vec![*head]);
        while let Some(at) = pending.pop() {
            for to in self.program.location(at).edges.iter().map(|edge| edge.to) {
                if loops_again(&to) || self.copies.contains_key(&(to, Phase::Entering)) {
                    return BTreeSet::new();
                }
                pending.extend((!is_end(&to) && found.insert(to)).then_some(to));
            }
        }
        found
    }

    /// Returns where the copy starts. Only that for [`Phase::Assuming`] leads on to the body.
    fn copy(
        &mut self,
        head: LocationId,
        invariant: &BTreeSet<LocationId>,
        phase: Phase,
    ) -> LocationId {
        let (goes_on, end) = (phase == Phase::Assuming, self.add_location(head, None));
        if invariant.is_empty() {
            if goes_on {
                self.connect(end, Statement::Skip, head);
            }
            self.copies.insert((head, phase), end);
            return end;
        }
        for &at in invariant {
            let mut copy = self.program.location(at).clone();
            copy.target.take_if(|_| goes_on);
            self.copies
                .insert((at, phase), LocationId(self.program.locations.len() as u32));
            self.program.locations.push(copy);
        }
        for &at in invariant {
            for edge in &mut self.program.locations[self.copies[&(at, phase)].index()].edges {
                edge.to = match invariant.contains(&edge.to) {
                    true => self.copies[&(edge.to, phase)],
                    false if goes_on => edge.to,
                    false => end,
                };
            }
        }
        self.copies[&(head, phase)]
    }

    fn add_location(&mut self, like: LocationId, target: Option<Target>) -> LocationId {
        self.program.locations.push(Location {
            name: None,
            edges: Vec::new(),
            target,
            ..*self.program.location(like)
        });
        LocationId(self.program.locations.len() as u32 - 1)
    }

    fn connect(&mut self, from: LocationId, statement: Statement, to: LocationId) {
        self.program.locations[from.index()].edges.push(Edge {
            statement,
            to,
            position: Position::default(),
            role: Role::Hidden,
        });
    }

    /// Returns the new location after the statement.
    fn then(&mut self, from: LocationId, statement: Statement) -> LocationId {
        let to = self.add_location(from, None);
        self.connect(from, statement, to);
        to
    }

    /// With its value.
    fn add_variable(&mut self, sort: Sort) -> (VariableId, TermId) {
        let id = VariableId(self.program.variables.len() as u32);
        self.program
            .variables
            .push(Variable::hidden(format!("$cut{}", id.0), sort));
        (id, self.program.terms.variable(id, sort))
    }

    fn constant(&mut self, value: Value) -> TermId {
        self.program.terms.constant(value)
    }

    fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        self.program.terms.apply(operator, operands)
    }
}

fn declined(what: &str) -> Target {
    Target::Unmodelled(format!("deduction does not model {what}"))
}
