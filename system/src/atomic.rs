//! Writing a file so that nobody ever sees half of it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use vouch_source::{Error, Place};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a new file, and names it `path` once it is complete; on an error `path` is untouched.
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
        let complete = |mut file: &File| {
            if let Some(existing) = existing {
                file.set_permissions(existing.permissions())?;
            }
            fill(&mut file)
        };
        return replace(&target, &Path::new(".").join(folder), complete);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Where the system has nameless files, not even SIGKILL leaves a part of this one.
fn replace(
    target: &Path,
    folder: &Path,
    complete: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let mut names = tempfile::Builder::new();
    names.prefix(".vouch-");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        use std::os::fd::AsRawFd;

        let descriptors = Path::new("/proc/self/fd");
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if descriptors.exists()
            && let Ok(file) = open(folder, flags, Mode::from(0o666)).map(File::from)
        {
            complete(&file)?;
            let source = descriptors.join(file.as_raw_fd().to_string());
            let link = |name: &Path| Ok(linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            // Only a renaming can replace an older file, which a power cut must not cost us. That
            // wait for the disk is longer than the whole check of an easy circuit.
            if link(target).is_err() {
                file.sync_data()?;
                names.make_in(folder, link)?.persist(target)?;
            }
            return Ok(());
        }
    }
    let temporary = names.make_in(folder, |name| File::create_new(name))?;
    complete(temporary.as_file())?;
    // A network file system may tell only now that it is full.
    temporary.as_file().sync_data()?;
    temporary.persist(target)?;
    Ok(())
}
