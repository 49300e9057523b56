//! The runs of a program that stay within a bound.
//!
//! Each loop counts how often a run has come back to its head since it entered the loop, and each
//! recursive procedure how many of its calls are open. A run that would pass the bound ends there.
//! The C library's functions are single steps to their caller, so they are not bounded.

use std::ops::Range;

use vouch_programs::{
    Component, Edge, Location, LocationId, Operator, ProcedureId, Program, Role, Sign, Sort,
    Statement, Value, Variable, VariableId,
};

const WIDTH: u32 = 32;
const LAPS: &str = "::$laps.";

/// With at most `bound` laps each time that a loop is entered, and `bound` calls of a procedure within
/// another call of it. After its last lap a loop's condition is still tested, so a loop that ends by
/// itself after `bound` laps is left as usual.
pub fn within_bound(original: &Program, bound: u32) -> Program {
    let mut bounder = Bounder {
        program: original.clone(),
        bound,
        ranks: vec![0; original.locations.len()],
        innermost: vec![None; original.locations.len()],
        loops: Vec::new(),
        placed: 0,
    };
    let (mut open_calls, recursive) = (Vec::new(), original.call_graph().recursive);
    for (id, procedure) in (0..).map(ProcedureId).zip(&original.procedures) {
        let is_own = id == original.start || original.location(procedure.entry).position.line > 0;
        if is_own {
            bounder.find_loops(id, &original.components(id), None);
        }
        let name = format!("{}::$open", procedure.name);
        open_calls.push((is_own && recursive[id.index()]).then(|| bounder.counter(name, None)));
    }
    for (from, location) in (0..).map(LocationId).zip(&original.locations) {
        for (index, edge) in location.edges.iter().enumerate() {
            let steps = bounder.count_laps(from, edge);
            bounder.append(from, index, steps);
            if let Statement::Call { procedure, .. } = edge.statement
                && let Some(open) = open_calls[procedure.index()]
            {
                bounder.count_call(from, open);
            }
        }
    }
    bounder.program
}

/// Whether [`within_bound`] has added it for a loop.
pub fn is_lap_counter(variable: &Variable) -> bool {
    variable.name.contains(LAPS)
}

struct Bounder {
    program: Program,
    bound: u32,
    /// By location, its place in an order in which each loop's locations stand together.
    ranks: Vec<usize>,
    /// By location, an index into `loops`.
    innermost: Vec<Option<usize>>,
    loops: Vec<Loop>,
    placed: usize,
}

struct Loop {
    head: LocationId,
    ranks: Range<usize>,
    around: Option<usize>,
    laps: VariableId,
}

impl Bounder {
    fn find_loops(&mut self, id: ProcedureId, components: &[Component], around: Option<usize>) {
        for component in components {
            self.placed += 1;
            match component {
                Component::Location(at) => {
                    (self.ranks[at.index()], self.innermost[at.index()]) = (self.placed, around);
                }
                &Component::Loop { head, ref body } => {
                    let (first, own) = (self.placed, self.loops.len());
                    let name = format!("{}{LAPS}{own}", self.program.procedure(id).name);
                    let (laps, ranks) = (self.counter(name, Some(id)), first..first);
                    self.loops.push(Loop {
                        head,
                        ranks,
                        around,
                        laps,
                    });
                    (self.ranks[head.index()], self.innermost[head.index()]) = (first, Some(own));
                    self.find_loops(id, body, Some(own));
                    self.loops[own].ranks.end = self.placed + 1;
                }
            }
        }
    }

    /// What is to follow an edge.
    fn count_laps(&mut self, from: LocationId, edge: &Edge) -> Vec<Statement> {
        let (mut steps, mut next) = (Vec::new(), self.innermost[edge.to.index()]);
        while let Some(index) = next {
            let Loop {
                head, around, laps, ..
            } = self.loops[index];
            if !self.loops[index].ranks.contains(&self.ranks[from.index()]) {
                let zero = self.program.terms.constant(Value::bits(WIDTH, 0));
                steps.push(Statement::Assign(laps, zero));
                next = around;
                continue;
            }
            let begins_lap =
                edge.role == Role::Lap && edge.position == self.program.location(head).position;
            if edge.to == head || begins_lap {
                steps.push(self.require(laps, Operator::Less(Sign::Unsigned)));
            }
            if edge.to == head {
                steps.push(self.change(laps, Operator::Add));
            }
            break;
        }
        steps
    }

    /// A call is the only edge of its location.
    fn count_call(&mut self, from: LocationId, open: VariableId) {
        let after = vec![self.change(open, Operator::Subtract)];
        self.append(from, 0, after);
        let is_allowed = self.require(open, Operator::LessOrEqual(Sign::Unsigned));
        let call = self.program.locations[from.index()].edges.remove(0);
        let (position, to) = (call.position, self.add_location(from, call));
        self.program.locations[from.index()].edges.push(Edge {
            statement: is_allowed,
            to,
            position,
            role: Role::Hidden,
        });
        let before = vec![self.change(open, Operator::Add)];
        self.append(from, 0, before);
    }

    /// Puts steps between an edge and where it leads.
    fn append(&mut self, from: LocationId, index: usize, steps: Vec<Statement>) {
        for statement in steps.into_iter().rev() {
            let Edge { to, position, .. } = self.program.location(from).edges[index];
            let edge = Edge {
                statement,
                to,
                position,
                role: Role::Hidden,
            };
            self.program.locations[from.index()].edges[index].to = self.add_location(from, edge);
        }
    }

    fn add_location(&mut self, beside: LocationId, edge: Edge) -> LocationId {
        self.program.locations.push(Location {
            name: None,
            procedure: self.program.location(beside).procedure,
            position: edge.position,
            edges: vec![edge],
            target: None,
        });
        LocationId(self.program.locations.len() as u32 - 1)
    }

    fn counter(&mut self, name: String, procedure: Option<ProcedureId>) -> VariableId {
        self.program.variables.push(Variable {
            name,
            source_name: None,
            sort: Sort::Bits(WIDTH),
            signed: false,
            holds_float: false,
            procedure,
        });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    /// That the counter compares so with the bound.
    fn require(&mut self, counter: VariableId, comparison: Operator) -> Statement {
        let terms = &mut self.program.terms;
        let bound = terms.constant(Value::bits(WIDTH, self.bound.into()));
        let operands = [terms.variable(counter, Sort::Bits(WIDTH)), bound];
        Statement::Assume(terms.apply(comparison, &operands))
    }

    /// Adds or subtracts 1.
    fn change(&mut self, counter: VariableId, operator: Operator) -> Statement {
        let terms = &mut self.program.terms;
        let one = terms.constant(Value::bits(WIDTH, 1));
        let operands = [terms.variable(counter, Sort::Bits(WIDTH)), one];
        Statement::Assign(counter, terms.apply(operator, &operands))
    }
}
