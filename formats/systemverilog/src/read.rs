//! From sources to a design.

use std::path::PathBuf;
use std::{panic, thread};

use crate::exporter::{Export, Request};
use crate::file_list::Listed;
use crate::{Design, Error, Options, lower};

/// The tree is walked by recursion, and the exporter bounds its depth. Only the pages that are
/// touched cost memory.
const STACK_BYTES: usize = 256 << 20;

/// Reads a design. While slang runs, `watch` gets its process number every 10 ms, and stops it by
/// returning true.
pub fn read(
    files: &[PathBuf],
    options: &Options,
    watch: impl FnMut(u32) -> bool,
) -> Result<Design, Error> {
    let listed = Listed::read(&options.file_lists)?;
    let request = Request {
        files: [&listed.sources, files].concat(),
        includes: [&options.includes[..], &listed.includes].concat(),
        defines: [&listed.defines[..], &options.defines].concat(),
        parameters: &options.parameters,
        top: options.top.as_deref(),
    };
    let export = Export::run(&request, options.python.as_deref(), watch)?;
    let lowering = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let tree = export.tree()?;
        lower::design(&tree).map_err(|refusal| {
            Error::Refused(format!("{}: {}", tree.source(refusal.place), refusal.cause))
        })
    })?;
    let mut design = (lowering.join()).unwrap_or_else(|cause| panic::resume_unwind(cause))?;
    design.files.extend(listed.lists);
    design.boundary.sources = request.files;
    design.boundary.includes = request.includes;
    design.boundary.defines = request.defines;
    design.boundary.parameters = options.parameters.clone();
    Ok(design)
}
