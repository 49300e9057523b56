//! Keeping the reports from replacing an input, or each other.

use std::path::{self, Path, PathBuf};

use vouch_source::{Error, Place};

use crate::Arguments;
use crate::manifest::Pair;

/// A recheck may renew the very report that it reads.
pub fn refuse_clashes(arguments: &Arguments, pairs: &[Pair]) -> Result<(), Error> {
    let named = [
        &arguments.model,
        &arguments.evidence,
        &arguments.program.spec,
        &arguments.manifest,
    ];
    let listed =
        (pairs.iter()).flat_map(|pair| [&pair.model, &pair.evidence].into_iter().chain(&pair.spec));
    let inputs = named.into_iter().flatten().chain(listed);
    let overwrites = "refusing to overwrite an input";
    refuse(&arguments.report, inputs.clone(), overwrites)?;
    refuse(
        &arguments.junit,
        inputs.chain(&arguments.recheck),
        overwrites,
    )?;
    refuse(
        &arguments.junit,
        arguments.report.iter(),
        "--report and --junit both name this file",
    )
}

fn refuse<'a>(
    output: &Option<PathBuf>,
    mut others: impl Iterator<Item = &'a PathBuf>,
    cause: &str,
) -> Result<(), Error> {
    if let Some(output) = output
        && let Some(file) = real_name(output)
        && others.any(|other| real_name(other).as_ref() == Some(&file))
    {
        return Err(Error::new(Place::Whole, cause).in_file(output.display()));
    }
    Ok(())
}

/// The one name of a file, which need not exist yet. A stream has none.
fn real_name(path: &Path) -> Option<PathBuf> {
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return None;
    }
    if let Ok(file) = path.canonicalize() {
        return file.is_file().then_some(file);
    }
    let folder = path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    (!path.exists()).then_some(folder.join(path.file_name()?))
}
