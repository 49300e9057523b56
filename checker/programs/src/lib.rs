//! The program engines inside Vouch; internal, with no stable interface.

#![allow(missing_docs)]

pub mod bounded;
pub mod circuit;
pub mod execute;
