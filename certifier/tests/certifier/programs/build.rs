//! Building programs without a front end.

use vouch_programs::*;

pub const POINTER: Sort = Sort::Pointer(32);

/// Edges are added at the location `at`, which then moves on.
#[derive(Clone)]
pub struct Builder {
    pub program: Program,
    pub at: LocationId,
}

impl Builder {
    pub fn new() -> Builder {
        let program = Program {
            terms: Terms::default(),
            variables: Vec::new(),
            locations: Vec::new(),
            procedures: Vec::new(),
            start: ProcedureId(0),
            statics: Vec::new(),
            pointer_bits: 32,
            files: Vec::new(),
            earlier_leak_counts: false,
            models_floats: false,
            stored_floats: Default::default(),
        };
        let mut builder = Builder {
            program,
            at: LocationId(0),
        };
        builder.procedure();
        builder
    }

    /// Adds a procedure, and goes to its entry.
    pub fn procedure(&mut self) -> ProcedureId {
        let id = ProcedureId(self.program.procedures.len() as u32);
        let (entry, exit) = (self.location_in(id), self.location_in(id));
        let name = format!("f{}", id.0);
        (self.program.procedures).push(Procedure {
            name,
            parameters: Vec::new(),
            result: None,
            entry,
            exit,
        });
        self.at = entry;
        id
    }

    fn location_in(&mut self, procedure: ProcedureId) -> LocationId {
        let position = Position::default();
        (self.program.locations).push(Location {
            name: None,
            procedure,
            position,
            edges: Vec::new(),
            target: None,
        });
        LocationId(self.program.locations.len() as u32 - 1)
    }

    pub fn location(&mut self) -> LocationId {
        self.location_in(self.program.location(self.at).procedure)
    }

    pub fn variable(&mut self, sort: Sort, procedure: Option<ProcedureId>) -> VariableId {
        let id = VariableId(self.program.variables.len() as u32);
        // Some names look like numbers.
        let name = if id.0 % 3 == 2 {
            id.0.to_string()
        } else {
            format!("v{}", id.0)
        };
        (self.program.variables).push(Variable {
            name,
            source_name: None,
            sort,
            signed: false,
            holds_float: false,
            procedure,
        });
        id
    }

    pub fn read(&mut self, variable: VariableId) -> TermId {
        let sort = self.program.variable(variable).sort;
        self.program.terms.variable(variable, sort)
    }

    pub fn constant(&mut self, value: Value) -> TermId {
        self.program.terms.constant(value)
    }

    pub fn integer(&mut self, number: i32) -> TermId {
        self.constant(Value::Integer(number.into()))
    }

    pub fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        self.program.terms.apply(operator, operands)
    }

    pub fn edge(&mut self, statement: Statement, to: LocationId) {
        let edge = Edge {
            statement,
            to,
            position: Position::default(),
            role: Role::Hidden,
        };
        self.program.locations[self.at.index()].edges.push(edge);
    }

    pub fn then(&mut self, statement: Statement) {
        let to = self.location();
        self.edge(statement, to);
        self.at = to;
    }

    /// An integer is from −`reach` to `reach`.
    pub fn input(&mut self, variable: VariableId, reach: i32) -> TermId {
        self.then(Statement::Havoc(variable, Origin::Input("input".into())));
        let term = self.read(variable);
        if self.program.variable(variable).sort == Sort::Integer {
            for pair in [[self.integer(-reach), term], [term, self.integer(reach)]] {
                let is_within = self.apply(Operator::LessOrEqual(Sign::Signed), &pair);
                self.then(Statement::Assume(is_within));
            }
        }
        term
    }

    pub fn assert(&mut self, condition: TermId) {
        let (error, fails) = (self.location(), self.apply(Operator::Not, &[condition]));
        self.program.locations[error.index()].target =
            Some(Target::Violation(Violation::Assertion));
        self.edge(Statement::Assume(fails), error);
        self.then(Statement::Assume(condition));
    }

    /// Whether the terms have the values in one of the rows.
    pub fn is_among<'a>(
        &mut self,
        terms: &[TermId],
        rows: impl IntoIterator<Item = &'a Vec<Value>>,
    ) -> TermId {
        let mut some = self.constant(Value::Bool(false));
        for row in rows {
            let mut all = self.constant(Value::Bool(true));
            for (&term, value) in terms.iter().zip(row) {
                let value = self.constant(value.clone());
                let agrees = self.apply(Operator::Equal, &[term, value]);
                all = self.apply(Operator::And, &[all, agrees]);
            }
            some = self.apply(Operator::Or, &[some, all]);
        }
        some
    }
}
