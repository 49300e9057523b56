//! How to read the sources.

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
    /// The Python to run. The default is the program in `VOUCH_PYTHON`, or else a `python3` beside
    /// this program, as in a virtual environment, or else the one on `PATH`.
    pub python: Option<PathBuf>,
}
