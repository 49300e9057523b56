//! The subcommands that show circuits and traces.

mod convert;
mod draw;
mod files;
mod simulate;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw a circuit or a program, as Graphviz text or a picture
    Draw(draw::Arguments),

    /// Run a circuit on a trace or on given inputs, for a table, a waveform or a shorter trace
    Simulate(simulate::Arguments),

    /// Write AIGER, BTOR2 or SystemVerilog as ASCII or binary AIGER
    Convert(convert::Arguments),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    crate::exit::survive_failed_allocation().map_err(vouch_runtime::Reason::Limit)?;
    match command {
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
    }
}
