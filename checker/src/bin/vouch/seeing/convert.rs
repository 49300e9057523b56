//! `vouch convert`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use vouch_source::text::shown;
use vouch_systemverilog::{Design, Verb, is_design};

use super::files;
use crate::arguments::read_options;
use crate::design_arguments::DesignArguments;
use crate::exit;

/// Extensions that would promise something other than AIGER.
const OTHER_FORMATS: [&str; 6] = ["btor", "btor2", "gz", "sv", "svh", "v"];

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2 or SystemVerilog files; the output may follow them
    #[arg(required_unless_present = "file_list", value_name = "MODEL")]
    files: Vec<PathBuf>,

    /// Write here: ASCII if named *.aag or `-`, BTOR2 if *.btor2, else binary [default: -]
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
    let mut options = read_options(&arguments.design, &Default::default());
    // To another tool, a trigger that fires would be a failure.
    options.design.omits_triggers |= models
        .iter()
        .all(|file| is_design(file) || vouch_sby::is_job(file));
    if ["btor", "btor2"].contains(&&*extension) && models.iter().all(|file| is_design(file)) {
        return write_words(
            &vouch_systemverilog::read(models, &options.design, |_| false)?,
            output,
        );
    }
    ensure!(
        !OTHER_FORMATS.contains(&extension.as_str()),
        "{}: only plain AIGER is written, or BTOR2 of a design; name the output *.aag or *.aig",
        shown(output)
    );
    let model = files::read_model(models, &options)?;
    files::protect(&[("-o", output)], model.files(), None)?;
    let circuit = model.circuit()?;
    let is_named_ascii = extension == "aag" || output == Path::new(files::STDOUT);
    if arguments.ascii || is_named_ascii && !arguments.binary {
        files::write(output, |out| circuit.write_ascii(out))
    } else {
        files::write(output, |out| circuit.write_binary(out))
    }
}

/// With no bit-blasting, so a memory may have any size.
fn write_words(design: &Design, output: &Path) -> anyhow::Result<()> {
    files::protect(&[("-o", output)], &design.files, None)?;
    files::warn_of(design);
    if design.properties.iter().any(|it| it.verb == Verb::Cover) {
        exit::warn("BTOR2 has no covers, so each is written as a bad state");
    }
    files::write(output, |out| design.model.write_btor2(out))
}
