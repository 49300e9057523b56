//! The folder that `-o` names.
//!
//! A file there is an earlier run's if it has one of our names and starts as ours do. Those are
//! replaced or removed, and no other file is touched.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use vouch_source::text::shown;
use vouch_system::{ManyFiles, is_stream, lock, refuse_input};

use crate::findings::{Findings, property};
use crate::listing::LCOV_START;
use crate::subject::Subject;
use crate::{MARK, Options, driver, harness, suite};

pub const HARNESS: &str = "harness.c";
pub const LCOV: &str = "coverage.info";
const METADATA: &str = "metadata.xml";
/// A mark is within this many bytes.
const START_BYTES: u64 = 512;

/// These take an index, and count from 1.
fn test(index: usize) -> String {
    format!("test-{}.xml", index + 1)
}

pub fn counterexample(index: usize) -> String {
    format!("fault-{}.cex", index + 1)
}

/// The proof, and what it proves.
pub fn proof(index: usize) -> [String; 2] {
    ["proof", "prp"].map(|extension| format!("dead-{}.{extension}", index + 1))
}

/// What our file of this name says near its start, if we use the name.
fn marks(name: &str) -> Option<&'static [&'static str]> {
    let numbered = name.split_once('-').and_then(|(stem, rest)| {
        let (number, extension) = rest.split_once('.')?;
        (number.parse::<usize>().ok()?.to_string() == number).then_some((stem, extension))
    });
    match (name, numbered) {
        (METADATA | HARNESS | driver::FILE, _) | (_, Some(("test", "xml"))) => Some(&[MARK]),
        (LCOV, _) => Some(&[LCOV_START]),
        (_, Some(("fault", "cex") | ("dead", "proof"))) => Some(&["vouch-program "]),
        (_, Some(("dead", "prp"))) => Some(&["G ! branch(", "G ! enter("]),
        _ => None,
    }
}

/// An earlier run's files. It is an error if another file has one of our names.
fn earlier(folder: &Path, inputs: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("{}: cannot read", shown(folder)))? {
        let (entry, mut start) = (entry?, Vec::new());
        let Some(marks) = entry.file_name().to_str().and_then(marks) else {
            continue;
        };
        let path = entry.path();
        if entry.file_type()?.is_file() {
            (File::open(&path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)))
                .with_context(|| format!("{}: cannot read", shown(&path)))?;
        }
        let start = String::from_utf8_lossy(&start);
        refuse_input(&path, inputs)?;
        ensure!(
            marks.iter().any(|mark| start.contains(mark)),
            "{}: an earlier run did not write this, so it is not replaced; choose another folder",
            shown(&path)
        );
        files.push(path);
    }
    Ok(files)
}

/// Finds now, not after a long search, an output that cannot or must not be written.
pub fn check_outputs(options: &Options, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let mut named: Vec<(&str, PathBuf)> = Vec::new();
    if let Some(folder) = &options.output {
        ensure!(
            !is_stream(folder) && (folder.is_dir() || !folder.exists()),
            "{}: -o names a folder",
            shown(folder)
        );
        fs::create_dir_all(folder).with_context(|| format!("{}: cannot write", shown(folder)))?;
        earlier(folder, inputs)?;
        let lcov = (options.lcov.as_ref()).and_then(|path| path.file_name()?.to_str());
        // If `--lcov` has one of our names, that is the file of the folder to compare it with.
        let clash = lcov.filter(|&name| name != LCOV && marks(name).is_some());
        named.push(("-o", folder.join(clash.unwrap_or(METADATA))));
    }
    named.extend(options.lcov.clone().map(|path| ("--lcov", path)));
    let named: Vec<_> = named.iter().map(|(flag, path)| (*flag, &**path)).collect();
    Ok(vouch_system::check_outputs(&named, inputs)?)
}

/// By name.
pub fn contents(subject: &Subject, findings: &Findings, lcov: &str) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for (index, it) in findings.tests.iter().enumerate() {
        files.push((test(index), suite::test_case(it).into()));
    }
    for (index, fault) in findings.faults.iter().enumerate() {
        if let Ok(bytes) = &fault.counterexample {
            files.push((counterexample(index), bytes.clone()));
        }
    }
    for (index, it) in findings.proofs.iter().enumerate() {
        let both = [it.evidence.clone(), property(&it.branches).into()];
        files.extend(proof(index).into_iter().zip(both));
    }
    if subject.has_driver {
        files.push((driver::FILE.to_owned(), subject.task.source.bytes.clone()));
    }
    files.push((HARNESS.to_owned(), harness::write(subject, findings).into()));
    files.push((LCOV.to_owned(), lcov.into()));
    files.push((METADATA.to_owned(), suite::metadata(subject).into()));
    files
}

/// The old files go first, so that not even a crash leaves a mixture.
pub fn write(folder: &Path, inputs: &[PathBuf], files: &[(String, Vec<u8>)]) -> anyhow::Result<()> {
    let handle = File::open(folder).with_context(|| format!("{}: cannot read", shown(folder)))?;
    lock(&handle, "run").with_context(|| shown(folder))?;
    for path in earlier(folder, inputs)? {
        fs::remove_file(&path).with_context(|| format!("{}: cannot remove", shown(&path)))?;
    }
    let mut written = ManyFiles::default();
    for (name, bytes) in files {
        written.write(&folder.join(name), |out| out.write_all(bytes))?;
    }
    Ok(written.sync()?)
}
