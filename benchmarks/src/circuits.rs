//! Gathers the circuits of a race from folders, files and listings.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::listing;
use crate::results::{Verdict, WordLevel};

/// A circuit to race on.
pub struct Benchmark {
    /// What results call it; the same wherever the set is unpacked.
    pub name: String,
    pub path: PathBuf,
    pub expected: Option<Verdict>,
    /// The only property to check.
    pub property: Option<String>,
    pub word_level: Option<WordLevel>,
    /// The name of the benchmark that is this model in another format.
    pub same_model_as: Option<String>,
}

impl Benchmark {
    fn new(file: &str, path: PathBuf, property: Option<&str>) -> Result<Benchmark> {
        let word_level = is_btor2(&path).then(|| word_level(&path)).transpose();
        Ok(Benchmark {
            name: property.map_or(file.to_owned(), |property| format!("{file} {property}")),
            word_level: word_level.with_context(|| path.display().to_string())?,
            path,
            expected: None,
            property: property.map(str::to_owned),
            same_model_as: None,
        })
    }

    /// The peers are called on whole AIGER files only.
    pub fn suits_peers(&self) -> bool {
        self.property.is_none() && self.word_level.is_none()
    }

    fn is_same_task(&self, other: &Benchmark) -> bool {
        (&self.path, &self.property) == (&other.path, &other.property)
    }
}

/// Every circuit of the sources, once each, in order. `same_model_as` starts from `root`, if given.
pub fn gather(sources: &[PathBuf], root: Option<&Path>) -> Result<Vec<Benchmark>> {
    let mut all: Vec<Benchmark> = Vec::new();
    for source in sources {
        let path = source
            .canonicalize()
            .with_context(|| source.display().to_string())?;
        let mut found = Vec::new();
        if path.is_dir() || is_circuit(source) {
            walk(&path, listing::folder_of(&path), &mut found)?;
        } else {
            found = read_listing(source, root)?;
        }
        ensure!(
            !found.is_empty(),
            "{}: no circuits (.aig, .aag, .btor2) here",
            source.display()
        );
        for (mut new, twin) in found {
            if let Some(twin) = twin {
                new.same_model_as = Some(add(&mut all, twin)?);
            }
            add(&mut all, new)?;
        }
    }
    Ok(all)
}

/// A benchmark, and perhaps the same model in another format.
type Found = (Benchmark, Option<Benchmark>);

/// Returns the name that the benchmark goes by, which is its first.
fn add(all: &mut Vec<Benchmark>, new: Benchmark) -> Result<String> {
    let name = new.name.clone();
    match (all.iter_mut()).find(|old| old.is_same_task(&new) || old.name == name) {
        None => all.push(new),
        Some(old) if old.is_same_task(&new) => {
            old.expected = old.expected.or(new.expected);
            old.same_model_as = old.same_model_as.take().or(new.same_model_as);
            return Ok(old.name.clone());
        }
        Some(old) => bail!(
            "{} and {} would both be called {name}; give a folder that holds both",
            old.path.display(),
            new.path.display(),
        ),
    }
    Ok(name)
}

fn is_btor2(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "btor2" || extension == "btor")
}

/// Reads line by line, since the runner must stay small.
fn word_level(path: &Path) -> Result<WordLevel> {
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let words: Vec<&str> = line.split_whitespace().take(3).collect();
        if matches!(words[..], [id, "sort", "array"] if !id.starts_with(';')) {
            return Ok(WordLevel::Arrays);
        }
    }
    Ok(WordLevel::BitVectors)
}

fn is_circuit(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "aig" || extension == "aag")
        || is_btor2(path)
}

fn walk(path: &Path, root: &Path, found: &mut Vec<Found>) -> Result<()> {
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
        let name = path.strip_prefix(root)?.display().to_string();
        let path = path.canonicalize().with_context(place)?;
        found.push((Benchmark::new(&name, path, None)?, None));
    }
    Ok(())
}

fn read_listing(path: &Path, root: Option<&Path>) -> Result<Vec<Found>> {
    let columns = ["file", "verdict", "property", "same_model_as"];
    let rows = listing::read(path, columns, &columns[1..])?;
    let folder = listing::folder_of(path);
    rows.iter()
        .map(|row| {
            let [name, verdict, property, twin] = &row.cells;
            let expected = match verdict.as_str() {
                "safe" => Some(Verdict::Safe),
                "unsafe" => Some(Verdict::Unsafe),
                "open" | "unknown" | "-" | "" => None,
                other => bail!(
                    "{}: the verdict `{other}` is not safe, unsafe or open",
                    row.place
                ),
            };
            let benchmark = |folder: &Path, name: &str| -> Result<Benchmark> {
                let new = Benchmark::new(name, row.file(folder, name)?, given(property))?;
                Ok(Benchmark { expected, ..new })
            };
            let twin = given(twin).map(|twin| benchmark(root.unwrap_or(folder), twin));
            let twin = twin.transpose();
            Ok((
                benchmark(folder, name)?,
                twin.context("`same_model_as` starts from --root, or else the listing's folder")?,
            ))
        })
        .collect()
}

fn given(cell: &str) -> Option<&str> {
    Some(cell).filter(|&cell| !cell.is_empty() && cell != "-")
}
