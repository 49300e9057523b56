//! And-inverter circuits with their properties, and AIGER, the format that they are stored in.

mod aiger;
mod annotations;
mod builder;
mod circuit;
mod lit;
mod property;
mod resets;

pub use aiger::{MAX_VARIABLES, read_unstratified};
pub use annotations::{Annotations, Clock, Kind};
pub use builder::Builder;
pub use circuit::{Circuit, Latch, Node, Section};
pub use lit::Lit;
pub use property::PropertyId;
pub use resets::topological_order;
