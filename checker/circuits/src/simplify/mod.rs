//! Simplifications. Each returns a circuit together with its way back.

mod classes;
mod constants;
mod equivalences;
mod extension;
mod merge;
mod normalize;
mod predicates;
mod probes;
mod unfold;
mod way_back;

pub use constants::without_constant_latches;
pub use equivalences::merge_equivalent_signals;
pub use merge::cone_of;
pub use normalize::{normalize, normalize_each, normalize_with_lemmas};
pub use predicates::with_equalities;
pub use probes::keeping_probes;
pub use unfold::with_constraints_unfolded;
pub use way_back::{Simplified, WayBack, conjoin, translate};
