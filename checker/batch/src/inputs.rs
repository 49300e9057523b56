//! From the files, folders and manifests on the command line to a list of jobs.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use vouch_c::Specification;
use vouch_reports::folder::written_files;
use vouch_sby::is_job;
use vouch_source::Source;
use vouch_source::text::shown;
use vouch_systemverilog::is_design;
use walkdir::{DirEntry, WalkDir};

use crate::job::Job;
use crate::manifest::{self, Entry};
use crate::{Executor, Options, folder};

/// Each may be followed by `.gz`. Designs and job files come on top.
const EXTENSIONS: [&str; 7] = ["aig", "aag", "btor", "btor2", "c", "i", "cfa"];

pub fn jobs(options: &Options) -> anyhow::Result<Vec<Job>> {
    ensure!(
        options.sbatch.is_empty() || options.executor == Executor::Slurm,
        "--sbatch is for --executor slurm"
    );
    if let Some(spec) = &options.spec {
        Source::load(spec)?.parse(Specification::parse)?;
    }
    let mut jobs = Vec::new();
    let alone = |model| Entry::of(model).into_jobs(Path::new(""), options);
    for input in &options.inputs {
        let kind = fs::metadata(input).with_context(|| format!("{}: cannot read", shown(input)))?;
        if kind.is_dir() {
            jobs.extend(models_in(input)?.into_iter().flat_map(alone));
        } else if (input.extension()).is_some_and(|end| end.eq_ignore_ascii_case("json")) {
            jobs.extend(manifest::read(input, options)?);
        } else {
            jobs.extend(alone(input.clone()));
        }
    }
    let mut ids = HashSet::new();
    jobs.retain(|job| ids.insert(job.id.clone()));
    number_namesakes(&mut jobs);
    Ok(jobs)
}

/// CI systems merge the test cases that share a name.
fn number_namesakes(jobs: &mut [Job]) {
    let given: HashSet<String> = jobs.iter().map(|job| job.name.clone()).collect();
    let mut uses = HashMap::new();
    for job in jobs {
        let number = uses.entry(job.name.clone()).or_insert(0);
        *number += 1;
        if *number > 1 {
            while given.contains(&format!("{} #{number}", job.name)) {
                *number += 1;
            }
            job.name += &format!(" #{number}");
        }
    }
}

fn models_in(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_hidden = |path: &Path| {
        (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let is_searched = |entry: &DirEntry| {
        let path = entry.path();
        entry.depth() == 0 || !(is_hidden(path) || folder::holds_jobs(path) || is_sby_output(path))
    };
    // What `vouch check` has written into a folder looks like models too.
    let (mut models, mut written) = (Vec::new(), HashSet::new());
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_searched) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                let names = written_files(entry.path());
                written.extend(names.iter().map(|name| entry.path().join(name)));
                continue;
            }
            Ok(entry) => entry.into_path(),
            Err(error) => match (error.path(), error.io_error()) {
                // A link to a folder that is being searched already.
                (_, None) => continue,
                // A broken link with a model's name becomes a job, and fails as one.
                (Some(path), _) if !path.is_dir() => path.to_owned(),
                (path, Some(cause)) => {
                    bail!("{}: cannot read: {cause}", shown(path.unwrap_or(root)))
                }
            },
        };
        if is_model(&path) && !is_hidden(&path) && !written.contains(&path) {
            models.push(path);
        }
    }
    leave_sources_to_jobs(&mut models);
    ensure!(
        !models.is_empty(),
        "{}: no model in this folder; their names end in .{}, .sby, .sv or .v",
        shown(root),
        EXTENSIONS.join(", .")
    );
    Ok(models)
}

/// Whether SymbiYosys has made it, with a copy of a job and its sources.
fn is_sby_output(folder: &Path) -> bool {
    folder.join("config.sby").is_file() && folder.join("logfile.txt").is_file()
}

/// A source that a job file names is checked as that says, and not by itself too.
fn leave_sources_to_jobs(models: &mut Vec<PathBuf>) {
    let mut named = HashSet::new();
    for job in models.iter().filter(|it| is_job(it) && it.is_file()) {
        named.extend(
            vouch_sby::File::load(job, None)
                .iter()
                .flat_map(|it| it.mentioned_sources()),
        );
    }
    let is_named = |path: &PathBuf| path.canonicalize().is_ok_and(|it| named.contains(&it));
    models.retain(|path| !(is_design(path) && is_named(path)));
}

fn is_model(path: &Path) -> bool {
    let unzipped = match path.extension() == Some("gz".as_ref()) {
        true => Path::new(path.file_stem().unwrap_or_default()),
        false => path,
    };
    let extension = unzipped.extension().unwrap_or_default();
    let is_known = |known| extension.eq_ignore_ascii_case(known);
    is_design(path) || is_job(path) || EXTENSIONS.iter().any(is_known)
}
