//! The readers and writers, each against its specification and on broken files.

mod aiger;
mod blade;
mod btor2;
mod c;
mod evidence;
mod files;
mod floats;
mod loops;
mod malformed;
mod random;
