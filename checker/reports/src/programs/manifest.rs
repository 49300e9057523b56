//! How a manifest for `vouch-certify` names a C program and its build.

use std::path::{self, Path, PathBuf};

use anyhow::Context;
use serde_json::{Map, Value, json};
use vouch_source::text::shown;
use vouch_task::{CTask, names};

/// The fields of a pair, `model` among them. Paths are relative to the manifest's `folder`, so that a
/// project can be moved together with its evidence.
pub fn manifest_fields(task: &CTask, folder: &Path) -> anyhow::Result<Map<String, Value>> {
    // `..` leads out of the folder itself, and not out of a link to it.
    let folder = folder.canonicalize()?;
    let relative = |path: &PathBuf| {
        let from_folder =
            pathdiff::diff_paths(path::absolute(path)?, &folder).unwrap_or(path.clone());
        let text = from_folder
            .to_str()
            .map(|text| if text.is_empty() { "." } else { text });
        let cause = || {
            format!(
                "{}: a manifest can hold only paths that are UTF-8",
                shown(path)
            )
        };
        anyhow::Ok(text.with_context(cause)?.to_owned())
    };
    let all = |paths: &mut dyn Iterator<Item = &PathBuf>| {
        paths.map(relative).collect::<Result<Vec<_>, _>>()
    };
    let (options, files) = (
        &task.options,
        all(&mut task.files.iter().map(|(path, _)| path))?,
    );
    let compile_commands = options
        .compile_commands
        .as_ref()
        .map(relative)
        .transpose()?;
    let fields = [
        ("model", json!(files.first().or(compile_commands.as_ref()))),
        ("sources", json!(files.get(1..))),
        ("compile_commands", json!(compile_commands)),
        ("include", json!(all(&mut options.includes.iter())?)),
        ("define", Value::from_iter(options.definitions())),
        (
            "spec",
            json!(options.spec.as_ref().map(relative).transpose()?),
        ),
        ("data_model", json!(options.data_model.map(|it| it.name()))),
        (
            "ignore_contracts",
            json!(options.ignore_contracts.then_some(true)),
        ),
        ("function", json!(options.function)),
        ("dialect", json!(options.dialect_name())),
        ("skip", json!(names(&options.skip))),
        (
            "registers",
            Value::from_iter(options.registers.iter().map(ToString::to_string)),
        ),
    ];
    let given = fields
        .into_iter()
        .filter(|(_, value)| !value.is_null() && *value != json!([]));
    Ok(given
        .map(|(name, value)| (name.to_owned(), value))
        .collect())
}
