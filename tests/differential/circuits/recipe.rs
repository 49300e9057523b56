//! Random descriptions of small circuits. Any part can be dropped or simplified and the rest still
//! describes a circuit, which is what lets a failing case shrink.

use proptest::collection::vec;
use proptest::prelude::*;

pub const MOST_BADS: usize = 3;

/// One of the signals built so far: the lowest bit negates, the rest counts round among them.
pub type Pick = u8;

#[derive(Clone, Debug)]
pub struct Recipe {
    pub inputs: usize,
    pub registers: Vec<Register>,
    pub logic: Vec<Gate>,
    /// Each is a clause.
    pub constraints: Vec<Vec<Pick>>,
    pub bads: Vec<Bad>,
    /// Whether the properties are outputs, as before AIGER 1.9.
    pub old_style: bool,
    /// The checker's seed.
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub enum Gate {
    And(Pick, Pick),
    Xor(Pick, Pick),
    Mux(Pick, Pick, Pick),
}

#[derive(Clone, Debug)]
pub enum Reset {
    Constant(bool),
    Free,
    /// Of inputs and earlier latches.
    Function(Gate),
}

#[derive(Clone, Debug)]
pub enum Register {
    /// One latch with any next state.
    Plain(Gate, Reset),
    /// Follows the same function as an earlier latch, negated or not. It is that latch's equal only
    /// if the reset allows; `None` copies the reset too.
    Twin(Pick, Option<Reset>),
    /// Keeps its constant reset value, although its next state reads the picked signal.
    Stuck(bool, Pick),
    /// Counts while enabled, and returns to 0 after `last`.
    Counter {
        width: usize,
        last: u32,
        enable: Pick,
    },
    /// Passes a single 1 round while enabled.
    Ring { width: usize, enable: Pick },
}

#[derive(Clone, Debug)]
pub enum Bad {
    /// A conjunction of any signals.
    Cube(Vec<Pick>),
    /// A reachable state, counted from the farthest: a deep failure.
    Far(usize),
    /// An unreachable cube next to a reachable state, to be proved by more than the property.
    NearMiss(usize),
}

impl Register {
    pub fn width(&self) -> usize {
        match *self {
            Register::Counter { width, .. } | Register::Ring { width, .. } => width,
            _ => 1,
        }
    }
}

fn pick() -> impl Strategy<Value = Pick> {
    any::<Pick>()
}

/// Mostly the constant 1 or an input, since a random signal seldom lets a register run far.
fn enable() -> impl Strategy<Value = Pick> {
    prop_oneof![3 => 1..6 as Pick, 1 => pick()]
}

fn gate() -> impl Strategy<Value = Gate> {
    prop_oneof![
        (pick(), pick()).prop_map(|(left, right)| Gate::And(left, right)),
        (pick(), pick()).prop_map(|(left, right)| Gate::Xor(left, right)),
        (pick(), pick(), pick()).prop_map(|(select, high, low)| Gate::Mux(select, high, low)),
    ]
}

fn reset() -> impl Strategy<Value = Reset> {
    prop_oneof![
        4 => any::<bool>().prop_map(Reset::Constant),
        1 => Just(Reset::Free),
        1 => gate().prop_map(Reset::Function),
    ]
}

fn register() -> impl Strategy<Value = Register> {
    prop_oneof![
        5 => (gate(), reset()).prop_map(|(next, reset)| Register::Plain(next, reset)),
        2 => (pick(), proptest::option::weighted(0.3, reset()))
            .prop_map(|(original, reset)| Register::Twin(original, reset)),
        1 => (any::<bool>(), pick()).prop_map(|(value, read)| Register::Stuck(value, read)),
        4 => (3..=5usize, 4..32u32, enable())
            .prop_map(|(width, last, enable)| Register::Counter { width, last, enable }),
        1 => (2..=4usize, enable()).prop_map(|(width, enable)| Register::Ring { width, enable }),
    ]
}

fn bad() -> impl Strategy<Value = Bad> {
    prop_oneof![
        2 => vec(pick(), 2..=6).prop_map(Bad::Cube),
        3 => (0..3usize).prop_map(Bad::Far),
        7 => (0..4096usize).prop_map(Bad::NearMiss),
    ]
}

prop_compose! {
    pub fn recipe()(
        inputs in 0..=3usize,
        registers in vec(register(), 1..=12),
        logic in vec(gate(), 0..=10),
        constraints in prop_oneof![Just(Vec::new()), vec(vec(pick(), 2..=3), 1..=2)],
        bads in vec(bad(), 1..=MOST_BADS),
        old_style in proptest::bool::weighted(0.1),
        seed in 0..1000u64,
    ) -> Recipe {
        Recipe { inputs, registers, logic, constraints, bads, old_style, seed }
    }
}
