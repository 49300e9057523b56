//! Listings of programs with their verdicts.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::listing;
use crate::results::Verdict;

#[derive(clap::Args)]
pub struct Listing {
    /// A TSV listing with the columns `file` and `expected` and, for C, `property` and
    /// `data_model`. Each property's .prp file lies beside it.
    pub tasks: PathBuf,
    /// The folder that the listing's paths start from [default: the listing's own].
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

pub struct Task {
    /// Unique in its listing.
    pub name: String,
    pub folder: String,
    /// The name of the property file, or what is checked without one.
    pub property: String,
    pub file: String,
    pub spec: Option<PathBuf>,
    pub data_model: Option<String>,
    pub expected: Verdict,
    /// Which part of the property fails, if the listing says.
    pub violated: Option<String>,
}

impl Task {
    /// What `vouch` and `vouch-certify` must be told.
    pub fn flags(&self) -> Vec<&OsStr> {
        let spec = (self.spec.iter()).flat_map(|spec| ["--spec".as_ref(), spec.as_os_str()]);
        let model =
            (self.data_model.iter()).flat_map(|name| ["--data-model".as_ref(), name.as_ref()]);
        spec.chain(model).collect()
    }

    /// Whether a counterexample ends in a call that the compiled program shows.
    pub fn suits_gcc(&self) -> bool {
        self.property == "unreach-call"
    }
}

pub fn read(Listing { tasks: path, root }: &Listing) -> Result<Vec<Task>> {
    let root = root.as_deref().unwrap_or(listing::folder_of(path));
    let columns = ["file", "property", "data_model", "expected"];
    let (mut tasks, mut names) = (Vec::new(), BTreeSet::new());
    for row in listing::read(path, columns, &columns[1..3])? {
        let [file, property, data_model, expected] = &row.cells;
        let violated = (expected.strip_prefix("false(")).and_then(|rest| rest.strip_suffix(')'));
        let expected = match expected.as_str() {
            "true" | "safe" => Verdict::Safe,
            "false" | "unsafe" => Verdict::Unsafe,
            _ if violated.is_some() => Verdict::Unsafe,
            _ => bail!(
                "{}: `{expected}` is none of true, false, false(PROPERTY), safe and unsafe",
                row.place
            ),
        };
        ensure!(
            ["", "ILP32", "LP64"].contains(&data_model.as_str()),
            "{}: `{data_model}` is neither ILP32 nor LP64",
            row.place
        );
        let name = format!("{file} {property} {data_model}");
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        ensure!(
            names.insert(name.clone()),
            "{}: {name} is listed twice",
            row.place
        );
        let spec = || row.file(listing::folder_of(path), &format!("{property}.prp"));
        let absolute = row.file(root, file)?.into_os_string().into_string().ok();
        tasks.push(Task {
            name,
            folder: file
                .rsplit_once('/')
                .map_or(".", |(folder, _)| folder)
                .to_owned(),
            property: if property.is_empty() {
                "default"
            } else {
                property
            }
            .to_owned(),
            file: absolute.with_context(|| format!("{}: the path is not UTF-8", row.place))?,
            spec: (!property.is_empty()).then(spec).transpose()?,
            data_model: (!data_model.is_empty()).then(|| data_model.clone()),
            expected,
            violated: violated.map(str::to_owned),
        });
    }
    Ok(tasks)
}
