//! Variables, locations, edges and procedures.

use std::collections::BTreeSet;

use super::{Operator, Sort, TermId, Terms, Value};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
index_types!(
    /// An index into [`Program::variables`].
    VariableId,
    /// An index into [`Program::locations`].
    LocationId,
    /// An index into [`Program::procedures`].
    ProcedureId
);

/// A program together with what it must not do.
#[derive(Clone, Debug)]
pub struct Program {
    pub terms: Terms,
    pub variables: Vec<Variable>,
    pub locations: Vec<Location>,
    pub procedures: Vec<Procedure>,
    /// Where runs start. It has no parameters and is never called.
    pub start: ProcedureId,
    /// Objects 1, 2 and so on, which are live throughout.
    pub statics: Vec<StaticObject>,
    /// The width of every pointer's offset.
    pub pointer_bits: u32,
    /// The files that [`Position::file`] counts.
    pub files: Vec<String>,
    /// Whether a run that has lost a block when it reaches a violation is said to break
    /// [`Violation::Leak`]. It changes what the violation is called, never whether there is one.
    pub earlier_leak_counts: bool,
    /// Whether [verification](Program::for_verification) computes with floats, as their bits. Otherwise
    /// any use of one is set aside.
    pub models_floats: bool,
    /// The values of stores that were floats before that.
    pub stored_floats: BTreeSet<TermId>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// What evidence calls it: unique, without blanks or parentheses, and made from the source
    /// alone, so that stored evidence outlives changes to the front end.
    pub name: String,
    /// What the source calls it; `None` for a temporary.
    pub source_name: Option<String>,
    pub sort: Sort,
    /// Whether its values are shown as signed.
    pub signed: bool,
    /// Whether its bits stand for a float.
    pub holds_float: bool,
    /// Each activation of this procedure has a copy of its own; `None` for a global.
    pub procedure: Option<ProcedureId>,
}

#[derive(Clone, Debug)]
pub struct StaticObject {
    /// As [`Variable::name`].
    pub name: String,
    pub size: u64,
    /// Otherwise its bytes are arbitrary.
    pub zeroed: bool,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: String,
    pub parameters: Vec<VariableId>,
    /// The local whose value at `exit` is returned.
    pub result: Option<VariableId>,
    /// No edge leads here.
    pub entry: LocationId,
    /// No edge leaves it.
    pub exit: LocationId,
}

/// A run takes any edge that is enabled, and ends at a location with none, unless it can return.
#[derive(Clone, Debug)]
pub struct Location {
    /// As [`Variable::name`]. Loop heads, entries and exits should have one.
    pub name: Option<String>,
    pub procedure: ProcedureId,
    pub position: Position,
    /// They stay within the procedure. If there are several, all are [`Statement::Assume`].
    pub edges: Vec<Edge>,
    /// A location that has one has no edges.
    pub target: Option<Target>,
}

/// A program is unsafe if a run reaches a violation, and safe if none reaches any target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Violation(Violation),
    /// What happens from here is undefined or not modelled, for this reason.
    Unmodelled(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Violation {
    /// An error node of an automaton, or a call of the error function.
    Error,
    Assertion,
    DivisionByZero,
    InvalidDereference,
    InvalidFree,
    Leak,
    /// The program ends with a live heap block.
    Unfreed,
    /// Of a signed integer.
    Overflow,
    Shift,
    Uninitialised,
    /// An access that stays within its object, but leaves its member or row.
    Bounds,
    Misaligned,
    PointerArithmetic,
    Dangling,
    ConstWrite,
    Aliasing,
    Arguments,
    Abort,
    Assigns,
    Unsequenced,
}

/// A place in the source. Lines and columns count from 1; 0 is for what the source does not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub statement: Statement,
    pub to: LocationId,
    pub position: Position,
    pub role: Role,
}

/// What an edge is to a reader of the source. It has no bearing on the semantics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// A check or a temporary that the front end added.
    Hidden,
    /// A step that the source shows, with its text.
    Step(String),
    /// One way out of a condition with this text.
    Branch(String, bool),
    /// The start of a call of this function, inlined or not.
    Enter(String),
    /// The end of an inlined call.
    Leave(String),
    /// The start of a loop's body. Its position is that of the loop's head.
    Lap,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Skip,
    Assume(TermId),
    Assign(VariableId, TermId),
    /// Any value of the variable's sort; for a pointer, any offset into object 0, unless the origin says otherwise.
    Havoc(VariableId, Origin),
    /// Makes a live object and points at its offset 0. Its tags are 0, and its bytes are zero or
    /// arbitrary.
    Allocate {
        pointer: VariableId,
        size: TermId,
        on_heap: bool,
        zeroed: bool,
    },
    /// Ends the life of the pointer's object, unless that is static.
    Release(TermId),
    /// The value is a pointer, a float, or bits that fill whole bytes.
    Store {
        pointer: TermId,
        value: TermId,
    },
    Fill {
        pointer: TermId,
        byte: TermId,
        length: TermId,
    },
    /// Reads all cells, tags included, before it writes any.
    Copy {
        to: TermId,
        from: TermId,
        length: TermId,
    },
    Call {
        procedure: ProcedureId,
        arguments: Vec<TermId>,
        result: Option<VariableId>,
    },
    /// A call of a function that the program does not define.
    External {
        function: String,
        arguments: Vec<TermId>,
        result: Option<VariableId>,
    },
}

/// Why a value is arbitrary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is what this `__VERIFIER_nondet_` function returned.
    Input(String),
    Uninitialised,
    /// Code that a proof passes over has set it, so a pointer may also lead into any object. No run is
    /// made of a program that has this.
    PassedOver,
}

impl Program {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn location(&self, id: LocationId) -> &Location {
        &self.locations[id.index()]
    }

    pub fn procedure(&self, id: ProcedureId) -> &Procedure {
        &self.procedures[id.index()]
    }

    /// Of all edges.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        (self.locations.iter().flat_map(|at| &at.edges)).map(|edge| &edge.statement)
    }

    /// The terms that the statements consist of, each after its operands.
    pub fn used_terms(&self) -> Vec<TermId> {
        self.terms
            .cone(self.statements().flat_map(Statement::terms))
    }

    pub fn stores_pointers(&self) -> bool {
        let is_pointer = |term| matches!(self.terms.sort(term), Sort::Pointer(_));
        (self.statements())
            .any(|it| matches!(*it, Statement::Store { value, .. } if is_pointer(value)))
    }

    pub fn uses_heap(&self) -> bool {
        (self.statements()).any(|it| matches!(it, Statement::Allocate { on_heap: true, .. }))
    }
}

impl Variable {
    /// A global that the source does not have.
    pub fn hidden(name: String, sort: Sort) -> Variable {
        Variable {
            name,
            source_name: None,
            sort,
            signed: true,
            holds_float: false,
            procedure: None,
        }
    }

    /// One of its values, as the source knows it.
    pub fn in_source(&self, value: &Value) -> Value {
        let float = (self.holds_float).then(|| Operator::Reinterpret.evaluate(&[value]));
        float.flatten().unwrap_or_else(|| value.clone())
    }
}

impl Statement {
    /// The terms that it evaluates.
    pub fn terms(&self) -> Vec<TermId> {
        use Statement::*;
        match *self {
            Skip | Havoc(..) => Vec::new(),
            Assume(term) | Assign(_, term) | Release(term) | Allocate { size: term, .. } => {
                vec![term]
            }
            Store { pointer, value } => vec![pointer, value],
            Fill {
                pointer,
                byte,
                length,
            } => vec![pointer, byte, length],
            Copy { to, from, length } => vec![to, from, length],
            Call { ref arguments, .. } | External { ref arguments, .. } => arguments.clone(),
        }
    }

    /// The variable that it sets, leaving aside what a callee does.
    pub fn assigned(&self) -> Option<VariableId> {
        use Statement::*;
        match *self {
            Assign(variable, _) | Havoc(variable, _) => Some(variable),
            Allocate { pointer, .. } => Some(pointer),
            Call { result, .. } | External { result, .. } => result,
            Skip | Assume(_) | Release(_) | Store { .. } | Fill { .. } | Copy { .. } => None,
        }
    }
}
