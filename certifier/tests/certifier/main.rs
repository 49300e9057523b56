//! The certifier, as a library and as a program.

mod circuits;
mod command_line;
mod programs;
mod trusted;
