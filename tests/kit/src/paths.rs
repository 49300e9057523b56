//! Where the project's files and the built programs are.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The root of the repository.
pub fn project() -> &'static Path {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    kit.ancestors().nth(2).unwrap()
}

/// The folder that Cargo builds the programs into. The running test is in its `deps`.
pub fn programs() -> PathBuf {
    let test = env::current_exe().unwrap();
    test.ancestors().nth(2).unwrap().to_owned()
}

/// A built program, such as `vouch`.
#[track_caller]
pub fn program(name: &str) -> PathBuf {
    let path = programs().join(name);
    assert!(
        path.exists(),
        "{} is not built. Cargo builds only the programs of the packages that it tests: \
         use `tests/run` or `cargo test --workspace`.",
        path.display()
    );
    path
}

/// `target/tmp`. It is on the programs' file system, so that they can be linked into it.
pub fn scratch() -> PathBuf {
    let folder = programs().with_file_name("tmp");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The rows of a tab-separated file, without its header. A relative path starts at [`project`].
#[track_caller]
pub fn table(path: impl AsRef<Path>) -> Vec<Vec<String>> {
    let path = project().join(path);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let split = |line: &str| line.split('\t').map(str::to_owned).collect();
    let rows: Vec<_> = text.lines().skip(1).map(split).collect();
    assert!(!rows.is_empty(), "{path:?} is empty");
    rows
}
