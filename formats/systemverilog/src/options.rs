//! How to read the sources.

use std::num::NonZeroUsize;
use std::path::PathBuf;

/// What the flags of the command line say. The default reads the sources as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The top module, which is needed if several could be.
    pub top: Option<String>,
    /// Macros with their texts. `FORMAL` is always defined.
    pub defines: Vec<(String, String)>,
    /// Where to look for included files, after the folder of the file that includes them.
    pub includes: Vec<PathBuf>,
    /// Parameters of the top module, each with a constant such as `8`, `4'b1010` or `"fast"`.
    pub parameters: Vec<(String, String)>,
    /// Lists of further sources, folders and macros, as `-f` takes them. Their sources come first.
    pub file_lists: Vec<PathBuf>,
    /// Inputs of the top module that are one clock, which ticks regularly.
    pub clocks: Vec<String>,
    /// An expression in the top module that holds at the start, and never again. Nothing is checked
    /// while it holds.
    pub reset: Option<String>,
    /// For how many cycles it holds, if not for one.
    pub reset_cycles: Option<NonZeroUsize>,
    /// Signals that take any value in each step, whatever drives them, by their paths from below
    /// the top module. `*` and `?` are wildcards. An instance is cut as a black box is.
    pub cuts: Vec<String>,
    /// Modules whose contents are left out, so that their outputs take any value in each step.
    pub black_boxes: Vec<String>,
    /// Whether to leave out the covers that tell if an implication's trigger can fire.
    pub omits_triggers: bool,
    /// The Python to run. The default is the program in `VOUCH_PYTHON`, or else a `python3` beside
    /// this program, as in a virtual environment, or else the one on `PATH`.
    pub python: Option<PathBuf>,
}
