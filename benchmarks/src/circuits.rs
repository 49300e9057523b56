//! Gathers the circuits of a race from folders, files and listings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::listing;
use crate::results::Verdict;

/// A circuit to race on.
pub struct Benchmark {
    /// What results call it; the same wherever the set is unpacked.
    pub name: String,
    pub path: PathBuf,
    pub expected: Option<Verdict>,
}

/// Every circuit of the sources, once each, in order.
pub fn gather(sources: &[PathBuf]) -> Result<Vec<Benchmark>> {
    let mut all: Vec<Benchmark> = Vec::new();
    for source in sources {
        let path = source
            .canonicalize()
            .with_context(|| source.display().to_string())?;
        let mut found = Vec::new();
        if path.is_dir() || is_circuit(source) {
            walk(&path, listing::folder_of(&path), &mut found)?;
        } else {
            found = read_listing(source)?;
        }
        ensure!(
            !found.is_empty(),
            "{}: no circuits (.aig, .aag) here",
            source.display()
        );
        for new in found {
            match all
                .iter_mut()
                .find(|old| old.path == new.path || old.name == new.name)
            {
                None => all.push(new),
                Some(old) if old.path == new.path => old.expected = old.expected.or(new.expected),
                Some(old) => bail!(
                    "{} and {} would both be called {}; give a folder that holds both",
                    old.path.display(),
                    new.path.display(),
                    new.name
                ),
            }
        }
    }
    Ok(all)
}

fn is_circuit(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "aig" || extension == "aag")
}

fn walk(path: &Path, root: &Path, found: &mut Vec<Benchmark>) -> Result<()> {
    let place = || path.display().to_string();
    // Links to folders are not followed, since they may form a cycle.
    if path.is_dir() && !path.is_symlink() {
        let entries = fs::read_dir(path).with_context(place)?;
        let mut children = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        children.sort();
        for child in children {
            walk(&child, root, found)?;
        }
    } else if is_circuit(path) {
        found.push(Benchmark {
            name: path.strip_prefix(root)?.display().to_string(),
            path: path.canonicalize().with_context(place)?,
            expected: None,
        });
    }
    Ok(())
}

fn read_listing(path: &Path) -> Result<Vec<Benchmark>> {
    let rows = listing::read(path, ["file", "verdict"], &["verdict"])?;
    rows.iter()
        .map(|row| {
            let [name, verdict] = &row.cells;
            let expected = match verdict.as_str() {
                "safe" => Some(Verdict::Safe),
                "unsafe" => Some(Verdict::Unsafe),
                "open" | "unknown" | "-" | "" => None,
                other => bail!(
                    "{}: the verdict `{other}` is not safe, unsafe or open",
                    row.place
                ),
            };
            let path = row.file(listing::folder_of(path), name)?;
            Ok(Benchmark {
                name: name.clone(),
                path,
                expected,
            })
        })
        .collect()
}
