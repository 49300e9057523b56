//! The shell commands that run a testbench.

use std::fmt;
use std::path::Path;

use vouch_systemverilog::Boundary;

/// The testbench's module. The files that its commands make are named after it.
pub const MODULE: &str = "vouch_testbench";

/// A simulator for which a testbench gives the commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simulator {
    /// `iverilog` and `vvp`.
    Icarus,
    /// `verilator`.
    Verilator,
}

impl fmt::Display for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Simulator::Icarus => "Icarus Verilog",
            Simulator::Verilator => "Verilator",
        })
    }
}

impl Simulator {
    /// One command to build, and one to run.
    pub(super) fn commands(self, boundary: &Boundary, testbench: &Path) -> [String; 2] {
        let defines = boundary.defines.iter();
        let mut words = Vec::from_iter(boundary.is_formal.then(|| "-DFORMAL".to_owned()));
        words.extend(defines.map(|(name, text)| format!("-D{name}={text}")));
        words.extend((boundary.includes.iter()).map(|folder| format!("-I{}", operand(folder))));
        words.extend(boundary.sources.iter().map(|source| operand(source)));
        words.push(operand(testbench));
        let quoted = words.iter().map(|word| {
            // A word with a NUL, which is all that can fail, names no file.
            shlex::try_quote(word).unwrap_or_default()
        });
        let words = Vec::from_iter(quoted).join(" ");
        match self {
            Simulator::Icarus => [
                format!(
                    "iverilog -g2012 -gsupported-assertions -grelative-include \
                     -s {MODULE} -o {MODULE}.vvp {words}"
                ),
                format!("vvp -l {MODULE}.log {MODULE}.vvp"),
            ],
            Simulator::Verilator => [
                format!(
                    "verilator --binary --assert --relative-includes -Wno-fatal -Wno-lint \
                     -Wno-MULTIDRIVEN -Wno-ENUMVALUE -Wno-BLKANDNBLK \
                     --top-module {MODULE} --Mdir {MODULE}.obj {words}"
                ),
                format!("{MODULE}.obj/V{MODULE}"),
            ],
        }
    }
}

/// A path that cannot be taken for a flag.
fn operand(path: &Path) -> String {
    match path.to_string_lossy() {
        name if name.is_empty() || name.starts_with(['-', '+']) => format!("./{name}"),
        name => name.into_owned(),
    }
}
