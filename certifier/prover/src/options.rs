//! How to certify.

use std::path::PathBuf;

use vouch_circuits::PropertyId;
use vouch_system::Limits;

/// How to certify. The default is every property, on one thread, with no limit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Treat the model as having only this property.
    pub property: Option<PropertyId>,
    /// Treat the model as having only these properties, after `property` if that is set too.
    /// Traces must then break every one of them.
    pub properties: Vec<PropertyId>,
    /// The most threads to use; 0 counts as 1.
    pub jobs: usize,
    /// When to give up with [`Verdict::Unchecked`](crate::Verdict). They are polled while solving and replaying.
    pub limits: Limits,
    /// Have varisat's proof checker verify every answer of its solver.
    pub check_solver: bool,
    /// A folder to write a proof's obligations to, as DIMACS files.
    pub dimacs: Option<PathBuf>,
}
