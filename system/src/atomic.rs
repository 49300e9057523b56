//! Writing a file so that nobody ever sees half of it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use vouch_source::{Error, Place};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Up to this many files are synced one by one. Syncing their whole file system is one wait for the
/// disk however many there are, but that includes what other programs have written.
const FEW_FILES: usize = 16;

/// Writes a new file, and names it `path` once it is complete and on the disk; on an error `path`
/// is untouched.
///
/// Symbolic links are followed. Standard output (`-`), devices and pipes are written directly.
pub fn write_atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write(path, contents, File::sync_data).map_err(|error| cannot_write(path, error))
}

/// Files in one folder that wait for the disk together. Until [`ManyFiles::sync`], a power cut may
/// leave them empty, so write whatever lists them after that.
#[derive(Debug, Default)]
pub struct ManyFiles {
    unsynced: Vec<PathBuf>,
}

impl ManyFiles {
    /// As [`write_atomically`], without waiting for the disk.
    pub fn write(
        &mut self,
        path: &Path,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let defer = |_: &File| {
            self.unsynced.push(path.to_owned());
            Ok(())
        };
        write(path, contents, defer).map_err(|error| cannot_write(path, error))
    }

    /// Returns once all that were written are on the disk.
    pub fn sync(&mut self) -> Result<(), Error> {
        let paths = std::mem::take(&mut self.unsynced);
        let sync = |path: &Path, how: fn(File) -> io::Result<()>| {
            (File::open(path).and_then(how)).map_err(|error| cannot_write(path, error))
        };
        if paths.len() > FEW_FILES {
            #[cfg(target_os = "linux")]
            return sync(&paths[0], |file| Ok(rustix::fs::syncfs(file)?));
        }
        (paths.iter()).try_for_each(|path| sync(path, |file| file.sync_data()))?;
        // Their names are part of the folder.
        match paths.first().and_then(|path| path.parent()) {
            Some(folder) => sync(&Path::new(".").join(folder), |folder| folder.sync_all()),
            None => Ok(()),
        }
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    let error = Error::new(Place::Whole, format!("cannot write: {error}"));
    match path == Path::new("-") {
        true => error.in_file("<stdout>"),
        false => error.in_file(path.display()),
    }
}

fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    sync: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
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
            fill(&mut file)?;
            // A network file system may tell only now that it is full.
            sync(file)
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
            // Only a renaming can replace an older file.
            if link(target).is_err() {
                names.make_in(folder, link)?.persist(target)?;
            }
            return Ok(());
        }
    }
    let temporary = names.make_in(folder, |name| File::create_new(name))?;
    complete(temporary.as_file())?;
    temporary.persist(target)?;
    Ok(())
}
