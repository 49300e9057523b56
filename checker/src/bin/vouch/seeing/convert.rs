//! `vouch convert`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use vouch_source::text::shown;

use super::files;
use crate::arguments::{DesignArguments, read_options};

/// Extensions that would promise something other than AIGER.
const OTHER_FORMATS: [&str; 6] = ["btor", "btor2", "gz", "sv", "svh", "v"];

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2 or SystemVerilog files; the output may follow them
    #[arg(required = true, value_name = "MODEL")]
    files: Vec<PathBuf>,

    /// Write here: ASCII if named *.aag or `-`, else binary [default: -]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write ASCII, whatever the name
    #[arg(long, conflicts_with = "binary")]
    ascii: bool,

    /// Write binary, whatever the name
    #[arg(long)]
    binary: bool,

    #[command(flatten)]
    design: DesignArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (models, output) = files::split_last(&arguments.files, arguments.output.as_deref());
    let output = output.unwrap_or(Path::new(files::STDOUT));
    let extension = files::extension(output);
    ensure!(
        !OTHER_FORMATS.contains(&extension.as_str()),
        "{}: only plain AIGER is written; name the output *.aag or *.aig",
        shown(output)
    );
    let model = files::read_model(
        models,
        &read_options(&arguments.design, &Default::default()),
    )?;
    files::protect(&[("-o", output)], model.files(), None)?;
    let circuit = model.circuit()?;
    let is_named_ascii = extension == "aag" || output == Path::new(files::STDOUT);
    if arguments.ascii || is_named_ascii && !arguments.binary {
        files::write(output, |out| circuit.write_ascii(out))
    } else {
        files::write(output, |out| circuit.write_binary(out))
    }
}
