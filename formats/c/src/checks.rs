//! What is checked of a program that has no property file, and what the user may leave out.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use vouch_programs::Violation;

/// Something that a run must not do, or a freedom of the platform under which it must not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    Absent(Violation),
    /// Any allocation may give null.
    AllocationFailure,
    /// A `volatile` read may give any value.
    VolatileReads,
    /// Operands and arguments may be evaluated in any order.
    EvaluationOrder,
}

pub type Checks = BTreeSet<Check>;

/// Evidence of version 1 is about this many, at the start of [`NAMED`].
const IN_VERSION_1: usize = 6;

/// The names are SV-COMP's where it has one.
#[rustfmt::skip]
const NAMED: [(&str, Check, &str); 23] = {
    use {Check::*, Violation::*};
    [
        ("assertion", Absent(Assertion), "the assertion fails"),
        ("unreach-call", Absent(Error), "the error function is called"),
        ("no-division-by-zero", Absent(DivisionByZero), "division by zero"),
        ("valid-deref", Absent(InvalidDereference), "an access outside every live object"),
        ("valid-free", Absent(InvalidFree), "what is freed is not the start of a live heap block"),
        ("valid-memtrack", Absent(Leak), "by here, the last pointer to a heap block has been lost"),
        ("no-overflow", Absent(Overflow), "the result does not fit its signed type"),
        ("valid-shift", Absent(Shift), "a shift by a negative or too large count, or of bits out of a signed value"),
        ("initialised", Absent(Uninitialised), "a value is used that was never set"),
        ("member-bounds", Absent(Bounds), "an access outside the member or row that it is meant for"),
        ("aligned", Absent(Misaligned), "an access at an address that may not be aligned for its type"),
        ("pointer-arithmetic", Absent(PointerArithmetic), "pointer arithmetic leaves its object, or relates two objects"),
        ("no-dangling-pointer", Absent(Dangling), "a pointer is used after the end of its object's life"),
        ("no-const-write", Absent(ConstWrite), "a write to a const object or a string literal"),
        ("strict-aliasing", Absent(Aliasing), "an object is accessed through a type that it does not have"),
        ("valid-arguments", Absent(Arguments), "a function is given arguments that it does not allow"),
        ("no-abort", Absent(Abort), "the program aborts, traps or reaches what is marked unreachable"),
        ("assigns", Absent(Assigns), "a write to what the assigns clause does not list"),
        ("sequenced", Absent(Unsequenced), "an object is changed and used again with no sequence point between"),
        ("allocation-failure", AllocationFailure, "an allocation may fail"),
        ("volatile-reads", VolatileReads, "a volatile read may give any value"),
        ("evaluation-order", EvaluationOrder, "operands may be evaluated in any order"),
        ("valid-memcleanup", Absent(Unfreed), "the program ends with a heap block that it has not freed"),
    ]
};

impl Check {
    /// Those of a program without a property file, in the order in which they are reported.
    pub fn all() -> impl Iterator<Item = Check> {
        Check::known().filter(|&it| it != Check::Absent(Violation::Unfreed))
    }

    /// The same, with those that only a property file asks for.
    pub fn known() -> impl Iterator<Item = Check> {
        NAMED.iter().map(|entry| entry.1)
    }

    /// Those that evidence of version 1 says nothing about.
    pub fn after_version_1() -> impl Iterator<Item = Check> {
        Check::all().skip(IN_VERSION_1)
    }

    /// Those that CBMC's harnesses break on purpose, or do not expect.
    pub(crate) fn foreign_to_cbmc() -> [Check; 6] {
        use {Check::*, Violation::*};
        [
            Absent(Uninitialised),
            Absent(Leak),
            Absent(Misaligned),
            Absent(Aliasing),
            VolatileReads,
            EvaluationOrder,
        ]
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// What breaks it, or what it allows the platform.
    pub fn description(self) -> &'static str {
        self.entry().2
    }

    fn entry(self) -> &'static (&'static str, Check, &'static str) {
        (NAMED.iter().find(|entry| entry.1 == self)).expect("all are listed")
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Check {
    type Err = String;

    fn from_str(name: &str) -> Result<Check, String> {
        Check::known().find(|it| it.name() == name).ok_or_else(|| {
            let names = Vec::from_iter(Check::all().map(Check::name)).join(", ");
            format!("there is no such check; the checks are {names}")
        })
    }
}
