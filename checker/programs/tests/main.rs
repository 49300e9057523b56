//! The program engines, and the C front end that they rest on.

mod bounded;
mod circuits;
mod concolic;
mod contracts;
mod engines;
mod gcc;
mod harness;
mod shapes;
