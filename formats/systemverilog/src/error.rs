//! Why a design could not be read.

use std::io;

use vouch_source::printable;

/// Why [`read`](crate::read) gave no design.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Python or the right pyslang is missing.
    #[error(
        "SystemVerilog needs Python with pyslang 12, but {}; run `python3 -m pip install 'pyslang==12.*'`, \
         or set VOUCH_PYTHON to a Python that has it",
        printable(.0)
    )]
    NotInstalled(String),
    /// The sources are wrong, or hold something that is not modelled. The text starts with
    /// `file:line: ` if there is such a place.
    #[error("{}", printable(.0))]
    Refused(String),
    /// The caller's `watch` said to stop.
    #[error("reading the design was stopped")]
    Stopped,
    /// slang or the exporter broke down.
    #[error("slang failed: {}", printable(.0))]
    Failed(String),
    /// A temporary file or a thread could not be had.
    #[error("cannot read the design: {0}")]
    Io(#[from] io::Error),
}
