//! `vouch manual`: the man pages and shell completions, made from the command line's definition.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap_complete::Shell;
use vouch_source::text::shown;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write into, which must exist
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, whole: &clap::Command) -> anyhow::Result<()> {
    write(&folder, whole).with_context(|| format!("{}: cannot write", shown(&folder)))
}

fn write(folder: &Path, whole: &clap::Command) -> io::Result<()> {
    // Completions would offer hidden subcommands too.
    let public = whole.get_subcommands().filter(|sub| !sub.is_hide_set());
    let command = clap::Command::new("vouch")
        .version(env!("CARGO_PKG_VERSION"))
        .about(whole.get_about().cloned().unwrap_or_default())
        .subcommand_required(true)
        .subcommands(public.cloned());
    clap_mangen::generate_to(command.clone(), folder)?;
    // They would offer hidden flags as well.
    let mut command = command.mut_subcommands(|sub| {
        let name: &'static str = sub.get_name().to_owned().leak();
        let flags = sub.get_arguments().filter(|flag| !flag.is_hide_set());
        let about = sub.get_about().cloned().unwrap_or_default();
        clap::Command::new(name).about(about).args(flags.cloned())
    });
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        clap_complete::generate_to(shell, &mut command, "vouch", folder)?;
    }
    Ok(())
}
