//! Showing circuits and their runs: as pictures, tables and waveforms.

mod picture;
mod shorten;
mod signals;
pub mod simulation;
pub mod stimulus;
mod table;
mod vcd;

pub use picture::Picture;
pub use shorten::shorten;
pub use signals::register_values;
pub use table::Table;
pub use vcd::write_vcd;
