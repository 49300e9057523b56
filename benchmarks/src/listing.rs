//! Tab-separated listings whose first line names the columns.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The wanted cells of one line.
pub struct Row<const N: usize> {
    /// `file:line`, for error messages.
    pub place: String,
    pub cells: [String; N],
}

impl<const N: usize> Row<N> {
    /// The absolute path of a file that the row names.
    pub fn file(&self, root: &Path, name: &str) -> Result<PathBuf> {
        let path = root.join(name);
        let place = || format!("{}: {}", self.place, path.display());
        let absolute = path.canonicalize().with_context(place)?;
        ensure!(absolute.is_file(), "{}: not a file", place());
        Ok(absolute)
    }
}

/// The folder that a listing's paths start from.
pub fn folder_of(listing: &Path) -> &Path {
    listing.parent().unwrap_or(listing)
}

/// Reads the named columns. Those not in `optional` must be there and have no empty cell.
pub fn read<const N: usize>(
    path: &Path,
    columns: [&str; N],
    optional: &[&str],
) -> Result<Vec<Row<N>>> {
    let text = fs::read_to_string(path)
        .with_context(|| format!("{}: cannot read the listing", path.display()))?;
    let mut lines = (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| {
            let cells: Vec<&str> = line.split('\t').map(str::trim).collect();
            (format!("{}:{number}", path.display()), cells)
        });
    let (place, header) = lines
        .next()
        .with_context(|| format!("{}: the listing is empty", path.display()))?;
    let positions = columns.map(|column| header.iter().position(|&name| name == column));
    let required = || (0..N).filter(|&index| !optional.contains(&columns[index]));
    for index in required() {
        ensure!(
            positions[index].is_some(),
            "{place}: no column is named `{}`",
            columns[index]
        );
    }
    lines
        .map(|(place, line)| {
            let cells =
                positions.map(|at| at.and_then(|at| line.get(at)).unwrap_or(&"").to_string());
            for index in required() {
                ensure!(
                    !cells[index].is_empty(),
                    "{place}: `{}` is missing",
                    columns[index]
                );
            }
            Ok(Row { place, cells })
        })
        .collect()
}
