//! The `vouch` program: parses its arguments, calls the library and prints.

#![forbid(unsafe_code)]

mod arguments;
mod certifier;
mod check;
mod limits;
mod outputs;
mod progress_line;
mod report;
mod supervisor;

use clap::Parser;

use crate::arguments::Command;

fn main() {
    match Command::parse() {
        Command::Check(arguments) => check::run(arguments),
    }
}
