//! The line that shows a person at a terminal how a long run is going.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

/// Slow enough to read, and a run shorter than this shows no line at all.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

const ERASE_LINE: &str = "\r\x1b[K";
// A line that wrapped in a narrow window could not be erased.
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

pub struct ProgressLine {
    enabled: bool,
    drawn_at: Option<Duration>,
}

impl ProgressLine {
    pub fn new() -> ProgressLine {
        let dumb = env::var_os("TERM").is_some_and(|term| term == "dumb");
        ProgressLine {
            enabled: io::stderr().is_terminal() && !dumb,
            drawn_at: None,
        }
    }

    pub fn draw(&mut self, elapsed: Duration, text: impl FnOnce() -> String) {
        if !self.enabled || elapsed < self.drawn_at.unwrap_or_default() + REDRAW_INTERVAL {
            return;
        }
        self.drawn_at = Some(elapsed);
        show(&format!("{ERASE_LINE}{WRAP_OFF}{}{WRAP_ON}", text()));
    }

    /// Prints a line that stays, terminal or not.
    pub fn say(&mut self, line: &str) {
        let erase = if self.drawn_at.is_some() {
            ERASE_LINE
        } else {
            ""
        };
        show(&format!("{erase}{line}\n"));
    }

    pub fn close(&mut self) {
        self.enabled = false;
        if self.drawn_at.take().is_some() {
            show(ERASE_LINE);
        }
    }
}

/// A terminal that has gone away is no reason to give up the search.
fn show(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
