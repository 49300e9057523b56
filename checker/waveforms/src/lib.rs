//! A counterexample for an engineer to look at: as a waveform, and as a testbench that fails in a
//! simulator. Nothing here is trusted, and nothing searches.

mod attempts;
mod cuts;
pub mod dump;
mod replay;
mod ternary;
mod testbench;
mod waveform;
mod words;

pub use attempts::attempt_start;
pub use cuts::{cut_behind, open_behind};
pub use testbench::{Doubt, Prospect, Simulator, write_testbench};
pub use waveform::{without_resets, write_waveform, write_waveform_from_any_state};
