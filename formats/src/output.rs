//! Writing a file so that nobody ever sees half of it.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Place};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes to a temporary file beside `path`, then renames it; on an error `path` is untouched.
///
/// Symbolic links are followed. Standard output (`-`), devices and pipes are written directly.
pub fn write_atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let name = if path == Path::new("-") {
        Path::new("<stdout>")
    } else {
        path
    };
    write(path, contents).map_err(|error| {
        Error::new(Place::Whole, format!("cannot write: {error}")).in_file(name.display())
    })
}

fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |sink: &mut dyn Write| {
        let mut buffer = BufWriter::with_capacity(1 << 16, sink);
        contents(&mut buffer)?;
        buffer.flush()
    };
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return fill(&mut io::stdout().lock());
    }
    let existing = fs::metadata(path).ok();
    let is_special = existing.as_ref().is_some_and(|file| !file.is_file());
    let mut target = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        // An open descriptor may lead to a regular file, which its owner expects to keep.
        if is_special || target.starts_with("/proc") || target.starts_with("/dev/fd") {
            return fill(&mut OpenOptions::new().append(true).open(path)?);
        }
        let folder = target.parent().unwrap_or(Path::new(""));
        if let Ok(link) = fs::read_link(&target) {
            target = folder.join(link);
            continue;
        }
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let mut temporary = tempfile::Builder::new()
            .prefix(".vouch-")
            .make_in(folder, create)?;
        if let Some(existing) = existing {
            temporary
                .as_file()
                .set_permissions(existing.permissions())?;
        }
        fill(temporary.as_file_mut())?;
        temporary.persist(&target)?;
        return Ok(());
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
