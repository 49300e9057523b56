//! From sources to a design.

use std::path::PathBuf;
use std::{panic, thread};

use crate::exporter::{Export, Request};
use crate::file_list::Listed;
use crate::lower::{self, Setup};
use crate::{Design, Error, Flags, Options, Original, Reading, Script, Selection};

/// The tree is walked by recursion, and the exporter bounds its depth. Only the pages that are
/// touched cost memory.
const STACK_BYTES: usize = 256 << 20;

/// What a design is read for.
#[derive(Clone, Copy, Debug)]
pub enum Purpose<'a> {
    /// To check its statements.
    Check,
    /// The same, as a script sets it up.
    Job(&'a Script),
    /// To compare its outputs with another's. Its assertions and covers are left out, and its last
    /// output is 1 while it is being reset.
    Comparison {
        /// Whether every clock is an ordinary signal, even if there is only one.
        is_multiclock: bool,
    },
}

/// Reads a design. While slang runs, `watch` gets its process number every 10 ms, and stops it by
/// returning true.
pub fn read(
    files: &[PathBuf],
    options: &Options,
    watch: impl FnMut(u32) -> bool,
) -> Result<Design, Error> {
    read_for(Purpose::Check, files, options, watch)
}

/// The same for any purpose. A script's sources come after the others.
pub fn read_for(
    purpose: Purpose,
    files: &[PathBuf],
    options: &Options,
    watch: impl FnMut(u32) -> bool,
) -> Result<Design, Error> {
    let setup = Setup { purpose, options };
    let listed = Listed::read(&options.file_lists)?;
    let cut = |name: &String| (None, Some(name.clone()));
    let boxed = |module: &String| (Some(module.clone()), None);
    let cuts = (options.cuts.iter().map(cut))
        .chain(options.black_boxes.iter().map(boxed))
        .map(|(module, name)| Selection { module, name });
    let mut request = Request {
        files: [&listed.sources, files].concat(),
        includes: [&options.includes[..], &listed.includes].concat(),
        defines: [&listed.defines[..], &options.defines].concat(),
        parameters: &options.parameters,
        top: options.top.as_deref(),
        reset: options.reset.as_deref(),
        cuts: cuts.collect(),
        script: setup.script().map(Into::into),
    };
    (request.cuts).extend(setup.script().into_iter().flat_map(|it| it.cuts.clone()));
    let export = Export::run(&request, options.python.as_deref(), watch)?;
    let lower = || {
        let mut tree = export.tree()?;
        tree.cut_action_targets();
        lower::design(&tree, setup).map_err(|refusal| {
            Error::Refused(format!("{}: {}", tree.source(refusal.place), refusal.cause))
        })
    };
    let mut design = thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        let lowering = thread.spawn_scoped(scope, lower)?;
        (lowering.join()).unwrap_or_else(|cause| panic::resume_unwind(cause))
    })?;
    design.files.extend(listed.lists);
    design.boundary.is_formal = true;
    design.boundary.sources = request.files;
    design.boundary.includes = request.includes;
    design.boundary.defines = request.defines;
    design.boundary.parameters = options.parameters.clone();
    if let Some(script) = setup.script() {
        name_originals(&mut design, script);
    }
    Ok(design)
}

/// The script's folder will not last, so a simulator must be given the user's own files.
fn name_originals(design: &mut Design, script: &Script) {
    let original = |path: &PathBuf| {
        script
            .originals
            .get(path)
            .map_or(path, |it| &it.path)
            .clone()
    };
    design.files = design.files.iter().map(original).collect();
    let boundary = &mut design.boundary;
    let (mut macros, mut is_changed) = (Vec::new(), !script.defaults.is_empty());
    for reading in &script.readings {
        match reading {
            Reading::Define(name, text) => macros.push((name.clone(), text.clone())),
            Reading::Undefine(name) => macros.retain(|(other, _)| other != name),
            Reading::Source(path, own) => {
                boundary.sources.push(original(path));
                macros.extend(own.macros.iter().cloned());
                is_changed |= *own != Flags::of(own.macros.clone());
            }
        }
    }
    boundary
        .includes
        .retain(|it| !it.starts_with(&script.folder));
    let folders = script.originals.values().filter_map(|it| it.path.parent());
    for folder in folders.map(PathBuf::from) {
        if !boundary.includes.contains(&folder) {
            boundary.includes.push(folder);
        }
    }
    boundary.is_formal = macros.iter().any(|(name, _)| name == "FORMAL");
    for (name, text) in macros {
        if name != "FORMAL" && boundary.defines.iter().all(|(other, _)| *other != name) {
            boundary.defines.push((name, text));
        }
    }
    let is_made = |(copy, it): (&PathBuf, &Original)| {
        it.lines.is_some() || copy.file_name() != it.path.file_name()
    };
    if script.originals.iter().any(is_made) || is_changed {
        let caveat = "the job writes, renames or changes some sources, which its commands do not";
        boundary.caveat.get_or_insert(caveat.to_owned());
    }
}
