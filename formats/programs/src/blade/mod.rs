//! Blade's text format for control-flow automata, over unbounded integers.
//!
//! Every variable starts with an arbitrary value. Division truncates, and by zero it gives an
//! arbitrary value each time. A run that reaches an error node ends there.

mod line;

use std::collections::BTreeMap;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use vouch_source::text::{Lines, check_plain_text};
use vouch_source::{Error, Place};

use super::{
    Edge, Location, LocationId, Origin, Position, Procedure, ProcedureId, Program, Role, Sort,
    Statement, Target, Terms, Value, Variable, VariableId, Violation,
};
use line::Item;

const MAIN: ProcedureId = ProcedureId(0);
/// Added locations: the variables get their values between the first and the file's entry node.
const START: LocationId = LocationId(0);
const EXIT: LocationId = LocationId(1);

/// Whether the file starts as an automaton does.
pub fn recognises(bytes: &[u8]) -> bool {
    let text = Lines::new(bytes).rest.trim_ascii_start();
    let keywords = ["ASSIGN", "ASSUME", "ENTRY", "ERROR"];
    (keywords.iter()).any(|keyword| text.starts_with(keyword.as_bytes()))
}

/// Reads an automaton. The file's nodes are named by their numbers, and added ones have no name.
pub fn parse(bytes: &[u8], file: &str) -> Result<Program, Error> {
    Builder::new(file)
        .read(bytes)
        .map_err(|error| error.in_file(file))
}

struct Builder {
    program: Program,
    nodes: BTreeMap<BigInt, LocationId>,
    names: FxHashMap<String, VariableId>,
    /// What the current line's divisions give if they are by zero.
    quotients: Vec<VariableId>,
    position: Position,
}

impl Builder {
    fn new(file: &str) -> Builder {
        let main = Procedure {
            name: "main".to_owned(),
            parameters: Vec::new(),
            result: None,
            entry: START,
            exit: EXIT,
        };
        let mut builder = Builder {
            program: Program {
                terms: Terms::default(),
                variables: Vec::new(),
                locations: Vec::new(),
                procedures: vec![main],
                start: MAIN,
                statics: Vec::new(),
                pointer_bits: 64,
                files: vec![file.to_owned()],
                earlier_leak_counts: false,
                models_floats: false,
                stored_floats: Default::default(),
            },
            nodes: BTreeMap::new(),
            names: FxHashMap::default(),
            quotients: Vec::new(),
            position: Position::default(),
        };
        for _ in [START, EXIT] {
            builder.add_location(None);
        }
        builder
    }

    fn read(mut self, bytes: &[u8]) -> Result<Program, Error> {
        check_plain_text(bytes)?;
        let mut lines = Lines::new(bytes);
        let mut entry: Option<(LocationId, Position)> = None;
        while let Some(text) = lines.next_filled() {
            (self.position.line, self.position.column) = (lines.number as u32, 1);
            match line::parse(text, &mut self).map_err(|cause| lines.error(cause))? {
                Item::Entry(node) => match entry.replace((node, self.position)) {
                    Some((other, Position { line, .. })) if other != node => {
                        let cause = format!("a second entry node; the first is on line {line}");
                        return Err(lines.error(cause));
                    }
                    _ => {}
                },
                Item::Error(node) => {
                    let location = &mut self.program.locations[node.index()];
                    location.target = Some(Target::Violation(Violation::Error));
                    location.position = self.position;
                }
                Item::Edge(mut from, to, statement, text) => {
                    for quotient in std::mem::take(&mut self.quotients) {
                        from = self.add_input(from, quotient, "division by zero".to_owned());
                    }
                    self.add_edge(from, to, statement, Role::Step(text));
                }
            }
        }
        let missing = || Error::new(Place::Whole, "the automaton has no ENTRY line");
        let (entry, position) = entry.ok_or_else(missing)?;
        self.position = position;
        self.start_at(entry);
        for node in std::mem::take(&mut self.nodes).into_values() {
            self.settle_edges(node);
        }
        self.program.check_loop_nesting()?;
        Ok(self.program)
    }

    fn start_at(&mut self, entry: LocationId) {
        let mut at = START;
        for index in 0..self.program.variables.len() {
            if let Some(name) = self.program.variables[index].source_name.clone() {
                at = self.add_input(at, VariableId(index as u32), name);
            }
        }
        self.add_edge(at, entry, Statement::Skip, Role::Hidden);
    }

    /// A target has no edges, and only assumptions may branch.
    fn settle_edges(&mut self, node: LocationId) {
        let edges = std::mem::take(&mut self.program.locations[node.index()].edges);
        if self.program.location(node).target.is_some() {
            return;
        }
        let branches = edges.len() > 1;
        for edge in edges {
            let mut from = node;
            if branches && !matches!(edge.statement, Statement::Assume(_)) {
                self.position = edge.position;
                from = self.add_location(None);
                let always = self.program.terms.constant(Value::Bool(true));
                self.add_edge(node, from, Statement::Assume(always), Role::Hidden);
            }
            self.program.locations[from.index()].edges.push(edge);
        }
    }

    fn node(&mut self, number: BigInt) -> LocationId {
        if let Some(&node) = self.nodes.get(&number) {
            return node;
        }
        let node = self.add_location(Some(number.to_string()));
        self.nodes.insert(number, node);
        node
    }

    fn variable(&mut self, name: &str) -> VariableId {
        if let Some(&variable) = self.names.get(name) {
            return variable;
        }
        let variable = self.add_variable(name.to_owned(), Some(name.to_owned()));
        self.names.insert(name.to_owned(), variable);
        variable
    }

    fn add_quotient(&mut self) -> VariableId {
        // No name in a file has a `%`.
        let name = format!("quotient%{}.{}", self.position.line, self.quotients.len());
        let quotient = self.add_variable(name, None);
        self.quotients.push(quotient);
        quotient
    }

    fn add_variable(&mut self, name: String, source_name: Option<String>) -> VariableId {
        self.program.variables.push(Variable {
            name,
            source_name,
            sort: Sort::Integer,
            signed: true,
            holds_float: false,
            procedure: None,
        });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    fn add_location(&mut self, name: Option<String>) -> LocationId {
        self.program.locations.push(Location {
            name,
            procedure: MAIN,
            position: self.position,
            edges: Vec::new(),
            target: None,
        });
        LocationId(self.program.locations.len() as u32 - 1)
    }

    /// Returns where the variable has its arbitrary value.
    fn add_input(&mut self, from: LocationId, variable: VariableId, name: String) -> LocationId {
        let to = self.add_location(None);
        let havoc = Statement::Havoc(variable, Origin::Input(name));
        self.add_edge(from, to, havoc, Role::Hidden);
        to
    }

    fn add_edge(&mut self, from: LocationId, to: LocationId, statement: Statement, role: Role) {
        self.program.locations[from.index()].edges.push(Edge {
            statement,
            to,
            position: self.position,
            role,
        });
    }
}
