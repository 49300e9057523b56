//! Z3 as a [`vouch_smt::Backend`], if the feature `z3` is on. Internal, with no stable interface.
//!
//! No engine depends on this crate or has a feature of its own, so turning Z3 on or off compiles
//! none of them again. Their tests say `#[vouch_z3::test]` where they need Z3: that is `#[test]`,
//! but listed as ignored in a build without it.

#![forbid(unsafe_code)]

#[cfg(feature = "z3")]
mod linked;

#[cfg(feature = "z3")]
pub use std::prelude::v1::test;

#[cfg(not(feature = "z3"))]
pub use vouch_z3_test::ignored as test;

/// Z3, or `None` if this build lacks it.
pub fn backend() -> Option<vouch_smt::Smt> {
    #[cfg(feature = "z3")]
    return Some(&linked::Z3);
    #[cfg(not(feature = "z3"))]
    None
}
