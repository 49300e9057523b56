//! How the process ends.

use std::io::{self, Write};
use std::process;
use std::sync::atomic::AtomicBool;

use vouch_runtime::Status;
use vouch_source::printable;
use vouch_system::{Guarded, Limit, Scratch};

/// Prints the last words: on standard output, unless an output file has taken that.
pub fn saying(status: Status, text: impl AsRef<[u8]>, is_stdout_taken: bool) -> ! {
    saying_with_code(status as i32, text, is_stdout_taken)
}

/// The same, for another tool's exit statuses.
pub fn saying_with_code(code: i32, text: impl AsRef<[u8]>, is_stdout_taken: bool) -> ! {
    let stream: &mut dyn Write = match is_stdout_taken {
        true => &mut io::stderr(),
        false => &mut io::stdout(),
    };
    match stream
        .write_all(text.as_ref())
        .and_then(|()| stream.flush())
    {
        // A reader that has left, like `head`, still gets the exit status.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            fail(&anyhow::Error::new(error).context("cannot print the verdict"))
        }
        _ => exit(code),
    }
}

pub fn fail(error: &anyhow::Error) -> ! {
    let _ = writeln!(io::stderr(), "error: {error:#}");
    exit(Status::BadInput as i32)
}

/// Skips the C++ solvers' exit handlers, which would pull data from under a running search.
fn exit(code: i32) -> ! {
    Scratch::remove_all();
    signal_hook::low_level::exit(code)
}

/// Unlike `eprintln!`, does not panic if nobody listens.
pub fn warn(warning: &str) {
    let _ = writeln!(io::stderr(), "warning: {}", printable(warning));
}

/// Makes a write past `ulimit -f` an error that names the file, where it would kill the process.
pub fn report_file_size_limit() {
    static UNREAD: AtomicBool = AtomicBool::new(false);
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, &UNREAD);
}

/// Under a `ulimit` on memory, has a second process do the work. The error is that limit, if the
/// second process has died of it.
pub fn survive_failed_allocation() -> Result<(), Limit> {
    match vouch_system::guard_allocations() {
        Guarded::Proceed => Ok(()),
        Guarded::Ended(code) => process::exit(code.into()),
        Guarded::OutOfMemory(limit) => Err(limit),
    }
}
