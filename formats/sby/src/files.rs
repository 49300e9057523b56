//! The folder in which the script runs, with the job's files under the names that it gives them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io, iter};

use regex_lite::{Captures, Regex};
use vouch_source::text::shown;
use vouch_systemverilog::Original;
use walkdir::WalkDir;

use crate::sections::{Sections, without_comment};
use crate::{Line, Refusal};

pub struct Stage {
    /// It has no links in it.
    pub folder: PathBuf,
    job_folder: PathBuf,
    pub originals: BTreeMap<PathBuf, Original>,
    pub warning: Option<String>,
}

pub fn folder_of(job: &Path) -> &Path {
    job.parent().unwrap_or(Path::new(""))
}

/// What the lines under `[files]` name, with all that is in the folders among it.
pub fn mentioned(job: &Path, text: &str) -> Vec<PathBuf> {
    let mut is_in_files = false;
    let lines = text.lines().filter(|line| {
        if let Some(header) = line.trim_start().strip_prefix('[') {
            is_in_files = header.starts_with("files]");
        }
        is_in_files
    });
    let words = lines.filter_map(|line| without_comment(line).split_whitespace().last());
    let paths = words.map(expanded).filter_map(|path| {
        let job = job.canonicalize().ok()?;
        let mut bases = [folder_of(job.as_ref()), Path::new("")]
            .into_iter()
            .chain(job.ancestors());
        bases.find_map(|base| base.join(&path).canonicalize().ok())
    });
    let entries = paths.flat_map(WalkDir::new).flatten();
    entries.map(|entry| entry.into_path()).collect()
}

impl Stage {
    /// Links would not do, since a file includes what lies beside its copy.
    pub fn new(job: &Path, sections: &Sections, scratch: &Path) -> Result<Stage, Refusal> {
        let folder = scratch.join("src");
        let folder = fs::create_dir(&folder).and_then(|()| folder.canonicalize());
        let mut stage = Stage {
            folder: folder.map_err(|it| Refusal::whole(format!("cannot copy its files: {it}")))?,
            job_folder: folder_of(job).to_owned(),
            originals: BTreeMap::new(),
            warning: None,
        };
        for (name, lines) in &sections.inline_files {
            let text = String::from_iter(lines.iter().flat_map(|line| [&line.text, "\n"]));
            let original = Original {
                path: job.to_owned(),
                lines: Some(lines.iter().map(|line| line.number).collect()),
            };
            let copy = stage.destination(name, &name.text)?;
            (stage.add(copy, text.as_bytes(), original))
                .map_err(|error| name.refuse(format!("cannot write this file: {error}")))?;
        }
        let mut listed = Vec::new();
        for line in &sections.files {
            let (name, source) = match Vec::from_iter(line.text.split_whitespace())[..] {
                [source] => (
                    Path::new(source).file_name().and_then(|it| it.to_str()),
                    source,
                ),
                [name, source] => (Some(name), source),
                _ => return Err(line.refuse("expected a file, or a new name and a file")),
            };
            let copy = stage.destination(line, name.unwrap_or_default())?;
            listed.push((line, copy, expanded(source)));
        }
        let base = stage.base(&Vec::from_iter(listed.iter().map(|it| &*it.2)));
        for (line, copy, source) in listed {
            let source = base.join(source);
            (stage.copy(&source, &copy))
                .map_err(|error| line.refuse(format!("cannot read {}: {error}", shown(&source))))?;
        }
        Ok(stage)
    }

    /// SymbiYosys starts paths at the working folder, and nearly every job expects that to be its
    /// own. So that comes first, and a job works from anywhere. Others expect their project's root.
    fn base(&mut self, sources: &[&Path]) -> PathBuf {
        let has_all = |base: &Path| sources.iter().all(|it| base.join(it).exists());
        let differs = |it: &&&Path| fs::read(it).ok() != fs::read(self.job_folder.join(it)).ok();
        match (has_all(&self.job_folder), has_all(Path::new(""))) {
            (false, true) => return PathBuf::new(),
            (true, true) => {
                self.warning = sources.iter().find(differs).map(|it| {
                    let name = shown(it);
                    format!(
                        "{name} is taken from the job's folder, but the working folder has another"
                    )
                });
            }
            (false, false) => {
                let depth = self
                    .job_folder
                    .join(".")
                    .canonicalize()
                    .map_or(0, |it| it.iter().count());
                let above =
                    iter::successors(Some(self.job_folder.join("..")), |it| Some(it.join("..")));
                if let Some(root) = above.take(depth).find(|it| has_all(it)) {
                    return root;
                }
            }
            (true, false) => {}
        }
        self.job_folder.clone()
    }

    fn destination(&self, line: &Line, name: &str) -> Result<PathBuf, Refusal> {
        let mut parts = Path::new(name).components();
        match parts.all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
            true => Ok(self.folder.join(name).components().collect()),
            false => Err(line.refuse(format!("the name {name} may not start with / or hold .."))),
        }
    }

    fn copy(&mut self, source: &Path, copy: &Path) -> io::Result<()> {
        // A named pipe would never end, and a folder's history is no source.
        let walk = WalkDir::new(source).follow_links(true).into_iter();
        for entry in walk.filter_entry(|it| it.depth() == 0 || it.file_name() != ".git") {
            let entry = entry.map_err(|it| {
                it.into_io_error()
                    .unwrap_or(io::Error::other("its links form a loop"))
            })?;
            if entry.file_type().is_file() {
                let within = entry
                    .path()
                    .strip_prefix(source)
                    .map_err(io::Error::other)?;
                let original = Original {
                    path: entry.path().to_owned(),
                    lines: None,
                };
                let copy = copy.join(within).components().collect();
                self.add(copy, &fs::read(entry.path())?, original)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, copy: PathBuf, bytes: &[u8], original: Original) -> io::Result<()> {
        fs::create_dir_all(folder_of(&copy))?;
        fs::write(&copy, bytes)?;
        self.originals.insert(copy, original);
        Ok(())
    }

    /// What a path in the script means. To SymbiYosys, `../..` is the job's own folder.
    pub fn locate(&self, name: &str) -> PathBuf {
        match Path::new(name).strip_prefix("../..") {
            Ok(rest) => self.job_folder.join(rest),
            Err(_) => self.folder.join(name).components().collect(),
        }
    }

    /// The files that a path with wildcards means, or else why there is none.
    pub fn find(&self, name: &str) -> Result<Vec<PathBuf>, String> {
        let path = self.locate(name);
        if path.is_file() {
            return Ok(vec![path]);
        }
        let matching = glob::glob(&path.to_string_lossy())
            .into_iter()
            .flatten()
            .flatten();
        match Vec::from_iter(matching.filter(|it| it.is_file())) {
            found if !found.is_empty() => Ok(found),
            _ if path.starts_with(&self.folder) => {
                Err(format!("{name} is not among the job's [files]"))
            }
            _ => Err(format!("there is no file {}", shown(&path))),
        }
    }
}

/// With the values of `$NAME`, `${NAME}` and a leading `~`. What is not set stays as it is.
fn expanded(path: &str) -> PathBuf {
    let variable = Regex::new(r"\$(\w+)|\$\{([^}]*)\}").expect("it is well formed");
    let path = variable.replace_all(path, |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        env::var(name).unwrap_or_else(|_| found[0].to_owned())
    });
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(&*path),
    }
}
