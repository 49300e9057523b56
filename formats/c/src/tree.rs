//! A linked program as a typed tree. Every conversion is written out, and every name is resolved.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::text::{Span, Text};
use crate::types::{Member, Selection, Signature, Type, Types};

/// What evidence calls a function or a global: its name, made unique.
pub type Key = Rc<str>;
/// Tells expressions, locals and labels apart, in the whole program.
pub type Id = u32;

/// Starts the keys of the C library's models.
pub const LIBRARY: &str = "libc.";

#[derive(Default)]
pub struct Tree {
    pub types: Types,
    /// The last is the C library's.
    pub units: Vec<Unit>,
    /// What [`vouch_programs::Position::file`] counts.
    pub files: Vec<String>,
    pub functions: BTreeMap<Key, Function>,
    pub globals: BTreeMap<Key, Global>,
    /// What changes the program's meaning without being reached, and is not modelled.
    pub refusals: Vec<(Origin, String)>,
}

/// A file with all that it includes.
pub struct Unit {
    pub text: Text,
    /// What an annotation can name at file scope. It is empty if there are no annotations.
    pub scope: FxHashMap<String, Named>,
    /// The declarations of functions that an annotation stands before.
    pub prototypes: Vec<Prototype>,
}

pub struct Prototype {
    pub start: usize,
    pub function: Key,
    pub parameters: Vec<String>,
}

#[derive(Clone)]
pub enum Named {
    Global(Key),
    Function,
    Enumerator(Type, u128),
    /// A tag's name has a blank before it.
    Type(Type),
}

/// An offset in a unit's text. Its order is that of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub unit: usize,
    pub offset: usize,
}

pub struct Function {
    pub name: String,
    pub origin: Origin,
    pub signature: Rc<Signature>,
    /// A weak function that nothing defines has the address null.
    pub is_weak: bool,
    pub body: Option<Body>,
}

pub struct Body {
    pub parameters: Vec<Variable>,
    pub block: Statement,
    pub uses_variable_arguments: bool,
    pub is_no_return: bool,
}

pub struct Global {
    pub variable: Variable,
    pub unit: usize,
    pub is_defined: bool,
    pub is_internal: bool,
    pub is_weak: bool,
}

pub struct Variable {
    pub id: Id,
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub align: u64,
    pub is_const: bool,
    pub lengths: Lengths,
    pub initialiser: Option<Initialiser>,
}

/// The arrays of variable length in a type as it is written, from the inside out.
pub type Lengths = Vec<(Type, Expression)>;

pub enum Initialiser {
    Value(Expression),
    List(List),
}

/// What is written, in order, into an object that starts as zero.
pub struct List {
    pub id: Id,
    pub parts: Vec<(Member, Part)>,
    /// More than its type's, if a flexible array member has elements.
    pub size: u64,
}

pub enum Part {
    Value(Expression),
    Bytes(Vec<u8>),
    /// Undoes what an earlier designator has put there.
    Zero,
    /// The same as at this offset.
    Copy(u64),
}

pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Block(Vec<Statement>),
    Declarations(Vec<Declaration>),
    Expression(Expression),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Switch(Expression, Box<Statement>),
    /// With the lowest and the highest value, unless it is `default`.
    Case(Option<Box<[Expression; 2]>>, Box<Statement>),
    Label(Label, Box<Statement>),
    Loop(Box<Loop>),
    Goto(Label),
    Continue,
    Break,
    Return(Option<Expression>),
    Unmodelled(&'static str),
}

pub struct Label {
    pub id: Id,
    pub name: String,
}

pub struct Loop {
    pub form: Form,
    pub start: Option<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    For,
    While,
    Do,
}

pub enum Declaration {
    Automatic(Variable),
    Static(Variable),
    /// Of a `typedef`.
    Lengths(Lengths),
    /// For annotations.
    Name(String, Named),
    Unmodelled(&'static str),
}

pub struct Expression {
    pub id: Id,
    pub ty: Type,
    pub span: Span,
    pub kind: Kind,
}

/// How an lvalue's type lets memory be accessed.
#[derive(Clone, Copy)]
pub struct Access {
    pub is_volatile: bool,
    pub may_alias: bool,
    pub align: u64,
}

pub enum Kind {
    // The lvalues.
    Local(Id, Access),
    Global(Key, Access),
    Function(Key),
    /// With the final zero.
    String(Vec<u8>),
    Literal(Box<Variable>),
    Dereference(Box<Expression>, Access),
    /// Of an lvalue that is an array, or else of a pointer.
    Index(Box<[Expression; 2]>, Access),
    /// Of a struct that may be a value.
    Member(Box<Expression>, Selection, Access),

    Integer(u128),
    /// The value of `offsetof`, which may take a pointer back to a struct around its object.
    Offset(u128),
    Float(f64),
    /// The value of an lvalue, or the address of an array's first element or of a function.
    Read(Box<Expression>),
    Address(Box<Expression>),
    Convert(Box<Expression>, Lengths),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    Assign(Option<Binary>, Box<[Expression; 2]>),
    /// `++` or `--`, and whether the value is the old one.
    Step(Binary, bool, Box<Expression>),
    Not(Box<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
    /// `a ?: b`
    Otherwise(Box<[Expression; 2]>),
    Comma(Box<[Expression; 2]>),
    Call(Box<Call>),
    /// GNU C's `({ ... })`.
    Block(Box<Statement>),
    /// Of an array of variable length.
    SizeOf(Box<Expression>),
    /// `va_arg`, with the address of the list.
    NextArgument(Box<Expression>),
    Unmodelled(&'static str),
}

pub struct Call {
    pub callee: Expression,
    pub arguments: Vec<Expression>,
    /// The indices of the arguments that an attribute forbids to be null.
    pub non_null: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
}

impl Access {
    pub const PLAIN: Access = Access {
        is_volatile: false,
        may_alias: false,
        align: 1,
    };
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | Unequal
        )
    }
}

impl Expression {
    pub fn is_lvalue(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Local(..)
                | Global(..)
                | Function(_)
                | String(_)
                | Literal(_)
                | Dereference(..)
                | Index(..)
                | Member(..)
        )
    }

    pub fn unconverted(&self) -> &Expression {
        match &self.kind {
            Kind::Convert(inner, lengths) if lengths.is_empty() => inner.unconverted(),
            _ => self,
        }
    }

    /// The lvalue whose value this is, conversions aside.
    pub fn source(&self) -> Option<&Expression> {
        match &self.unconverted().kind {
            Kind::Read(place) => Some(place),
            _ => None,
        }
    }

    /// The bytes of a string literal, with the final zero.
    pub fn as_string(&self) -> Option<&[u8]> {
        match &self.source()?.kind {
            Kind::String(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Its operands, and the expressions in the types and the initialiser that it has. Those in
    /// the statements of a block are not among them.
    pub fn operands(&self) -> Vec<&Expression> {
        use Kind::*;
        match &self.kind {
            Local(..) | Global(..) | Function(_) | String(_) | Integer(_) | Offset(_)
            | Float(_) | Block(_) | Unmodelled(_) => Vec::new(),
            Literal(variable) => variable.expressions(),
            Dereference(it, _)
            | Member(it, ..)
            | Read(it)
            | Address(it)
            | Unary(_, it)
            | Step(.., it)
            | Not(it)
            | SizeOf(it)
            | NextArgument(it) => vec![it],
            Convert(it, lengths) => lengths.iter().map(|it| &it.1).chain([&**it]).collect(),
            Index(both, _)
            | Binary(_, both)
            | Assign(_, both)
            | And(both)
            | Or(both)
            | Otherwise(both)
            | Comma(both) => both.iter().collect(),
            Choice(all) => all.iter().collect(),
            Call(call) => [&call.callee].into_iter().chain(&call.arguments).collect(),
        }
    }
}

impl Call {
    /// The function, if the call names one.
    pub fn function(&self) -> Option<&Key> {
        match &self.callee.kind {
            Kind::Function(key) => Some(key),
            _ => None,
        }
    }
}

impl List {
    pub fn values(&self) -> impl Iterator<Item = &Expression> {
        self.parts.iter().filter_map(|(_, part)| match part {
            Part::Value(value) => Some(value),
            _ => None,
        })
    }
}

impl Variable {
    pub fn expressions(&self) -> Vec<&Expression> {
        let mut all = Vec::from_iter(self.lengths.iter().map(|it| &it.1));
        match &self.initialiser {
            Some(Initialiser::Value(value)) => all.push(value),
            Some(Initialiser::List(list)) => all.extend(list.values()),
            None => {}
        }
        all
    }
}

impl Statement {
    /// Its own expressions, apart from those of declarations, and the statements within it.
    pub fn parts(&self) -> (Vec<&Expression>, Vec<&Statement>) {
        use StatementKind::*;
        match &self.kind {
            Block(statements) => (Vec::new(), statements.iter().collect()),
            Expression(it) | Return(Some(it)) => (vec![it], Vec::new()),
            If(condition, then, otherwise) => {
                let arms = [then].into_iter().chain(otherwise);
                (vec![condition], arms.map(|it| &**it).collect())
            }
            Switch(value, body) => (vec![value], vec![body]),
            Case(_, inner) | Label(_, inner) => (Vec::new(), vec![inner]),
            Loop(it) => (
                it.condition.iter().chain(&it.step).collect(),
                it.start.iter().chain([&it.body]).collect(),
            ),
            Declarations(_) | Goto(_) | Continue | Break | Return(None) | Unmodelled(_) => {
                Default::default()
            }
        }
    }
}
