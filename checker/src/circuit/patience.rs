//! Ends a search in which only triggers are left. One may take billions of steps to fire, and all
//! that hangs on it is a warning.

use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use vouch_circuits::Kind;
use vouch_runtime::{Monitor, Verdict};
use vouch_systemverilog::names::{statement_of, triggered_by};

use crate::{Outcome, Property};

/// The triggers get this long, and as long again as the rest has taken.
const GRACE: Duration = Duration::from_secs(3);

/// Runs `search`, which is to show each finding to its argument. It goes on without limit while
/// no assertion is known to have anything to check, since the verdict then hangs on the triggers.
pub fn limiting_triggers<T>(
    properties: &[Property],
    monitor: &Monitor,
    search: impl FnOnce(&(dyn Fn(&Outcome) + Sync)) -> T,
) -> T {
    let name = |own: &'_ Property| own.name.clone().unwrap_or_default();
    let assertions = properties.iter().filter(|own| own.kind != Kind::Cover);
    let assertions: HashSet<_> = assertions
        .map(|own| statement_of(&name(own)).to_owned())
        .collect();
    let assertion_of = |own: &Property| {
        let assertion = triggered_by(own.name.as_deref()?).filter(|_| own.kind == Kind::Cover)?;
        assertions.get(assertion)
    };
    let implications: HashSet<_> = properties.iter().filter_map(assertion_of).collect();
    if implications.is_empty() {
        return search(&|_| {});
    }
    let mut open = properties
        .iter()
        .filter(|own| assertion_of(own).is_none())
        .count();
    let mut has_substance = implications.len() < assertions.len();
    let (sender, decided) = mpsc::channel::<Property>();
    let watch = move || {
        let start = Instant::now();
        while open > 0 || !has_substance {
            let Ok(own) = decided.recv() else { return };
            let is_trigger = assertion_of(&own).is_some();
            open = open.saturating_sub(usize::from(!is_trigger));
            has_substance |= own.fails() || is_trigger && own.verdict == Verdict::Unsafe;
        }
        let end = Instant::now() + start.elapsed() + GRACE;
        loop {
            match decided.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => return monitor.stop(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    };
    thread::scope(|scope| {
        // Without that thread, the search only takes longer.
        let _ = thread::Builder::new().spawn_scoped(scope, watch);
        search(&move |finding| {
            (finding.properties.iter()).for_each(|own| _ = sender.send(own.clone()))
        })
    })
}
