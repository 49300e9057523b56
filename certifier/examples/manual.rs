//! Writes the man page and shell completions of `vouch-certify` into the folder given.
//!
//! As an example, this keeps its dependencies out of the trusted program.

#![allow(dead_code, reason = "the command line is described here, not run")]

#[path = "../src/bin/vouch-certify/arguments.rs"]
mod arguments;
#[path = "../src/bin/vouch-certify/build.rs"]
mod build;

use std::{env, io};

use clap::CommandFactory;
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let folder = (env::args_os().nth(1)).ok_or_else(|| io::Error::other("usage: manual FOLDER"))?;
    let mut command = arguments::Arguments::command();
    clap_mangen::generate_to(command.clone(), &folder)?;
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        clap_complete::generate_to(shell, &mut command, "vouch-certify", &folder)?;
    }
    Ok(())
}
