//! Queries in SMT-LIB text.

use vouch_runtime::Reason;
use vouch_source::Error;

/// Declarations, definitions and assertions. The solver would obey any other command, such as one
/// that writes a file, so a user's text must have been sifted.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    /// The commands. Errors name its lines.
    pub text: &'a str,
    /// How many of them are assertions. It is an error if the solver reads another number.
    pub assertions: usize,
}

/// A declared constant or function. Each part is SMT-LIB text.
pub struct Signature {
    /// As it was declared.
    pub name: String,
    /// Their sorts.
    pub parameters: Vec<String>,
    /// That of the result.
    pub sort: String,
}

/// What a model makes of a [`Signature`].
pub struct Meaning {
    /// Their names.
    pub parameters: Vec<String>,
    /// A term over them.
    pub value: String,
}

/// What a search for a model found.
pub enum Search {
    /// The meaning of each signature, in their order.
    Model(Vec<Meaning>),
    /// There is no model.
    Unsatisfiable,
    /// Neither was found.
    Unknown(Reason),
}

/// Which models a search may find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Divisors {
    /// Also those in which `x / 0` has a value of the solver's choice.
    Any,
    /// Only those that do not divide by zero outside a quantifier. The search gives up at once if
    /// nothing is divided.
    NotZero,
}

/// What an assertion without unknowns evaluates to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Truth {
    /// What SMT-LIB leaves open, such as `x / 0`, is fixed in one way for all assertions.
    True,
    /// Whatever is chosen for what is left open.
    False,
    /// It is false in that one way, but may be true in another.
    LeftOpen,
    /// It has a quantifier, or another term that only a search can decide.
    NeedsSearch,
}

/// A context remembers recursive functions, so text that may define one needs a new context.
pub trait TextSolver {
    /// Looks for values of the signatures, which the commands declare, that satisfy the assertions.
    fn find_model(
        &self,
        commands: Commands,
        signatures: &[&Signature],
        divisors: Divisors,
        seed: u64,
    ) -> Result<Search, Error>;

    /// Evaluates each assertion by rewriting, without a search.
    fn evaluate(&self, commands: Commands) -> Result<Vec<Truth>, Error>;
}
