//! Running `vouch-bench` with mock tools and no others on PATH. `mock.sh` says how they behave.

use std::os::unix::fs::symlink;

use vouch_test_kit::{Run, Sandbox, program, project};

const TOOLS: &str =
    "vouch vouch-certify rIC3 berkeley-abc certifaiger aigsplit aigtocnf kissat aigsim sby";

pub fn with_mocks() -> Sandbox {
    let sandbox = Sandbox::with(&[("calls", "")]);
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    let mock = project().join("benchmarks/tests/bench/mock.sh");
    for tool in TOOLS.split(' ') {
        symlink(&mock, sandbox.path("bin").join(tool)).unwrap();
    }
    sandbox
}

pub fn script(arguments: &str) -> String {
    let (mocks, runner) = (
        "SANDBOX=$PWD SYSTEM_PATH=$PATH PATH=$PWD/bin",
        program("vouch-bench"),
    );
    format!("exec env {mocks} '{}' {arguments}", runner.display())
}

pub fn bench(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&script(arguments))
}
