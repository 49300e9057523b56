//! Models that several tests use.

use std::fmt::Write as _;
use std::io::Write;
use std::process::{Child, ChildStdin};

use vouch_test_kit::Sandbox;

/// A sandbox whose file `model` is the [`endless_model`].
pub fn with_endless_model() -> Sandbox {
    Sandbox::with(&[("model", &endless_model())])
}

/// Starts a script on the [`endless_model`] as its standard input, which is left open.
pub fn feed_endless_model(sandbox: &Sandbox, script: &str) -> (Child, ChildStdin) {
    // Once more than a pipe holds has gone in, the program is running and handles signals.
    let model = endless_model() + "c\n" + &"padding\n".repeat(1 << 18);
    let mut child = sandbox.spawn(script);
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(model.as_bytes()).unwrap();
    (child, stdin)
}

/// A 64-bit counter that is bad when it overflows. It has no proof, and no trace that fits in
/// any memory, so a search ends only when it is stopped.
pub fn endless_model() -> String {
    const BITS: u32 = 64;
    let (mut latches, mut gates) = (String::new(), String::new());
    let mut carry = 2;
    for bit in 0..BITS {
        let latch = 2 * (2 + bit);
        let [both, neither, sum] = [0, 1, 2].map(|gate| 2 * (2 + BITS + 3 * bit + gate));
        writeln!(latches, "{latch} {sum}").unwrap();
        writeln!(gates, "{both} {latch} {carry}").unwrap();
        writeln!(gates, "{neither} {} {}", latch + 1, carry + 1).unwrap();
        writeln!(gates, "{sum} {} {}", both + 1, neither + 1).unwrap();
        carry = both;
    }
    let header = format!("aag {} 1 {BITS} 0 {} 1", 1 + 4 * BITS, 3 * BITS);
    format!("{header}\n2\n{latches}{carry}\n{gates}")
}
