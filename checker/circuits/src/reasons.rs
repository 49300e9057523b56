//! Choosing the one reason that an unknown answer gives.

use vouch_runtime::{Monitor, Reason};

use crate::settings::Settings;

/// That of an engine which can go no further, as when its unrolling has grown too large.
pub fn reached_limit() -> Reason {
    Reason::GaveUp("the engine reached its limit".into())
}

/// Why a search has ended without a verdict, given why each of its engines did.
pub fn why_undecided(settings: &Settings, monitor: &Monitor, reasons: Vec<Reason>) -> Reason {
    let own = reasons.into_iter().find(|why| *why != Reason::Stopped);
    match (own, settings.depth) {
        (Some(bug @ Reason::Internal(_)), _) => bug,
        (_, Some(last)) if monitor.progress().depth > last as u64 => Reason::NoFailureUpTo(last),
        _ if monitor.is_stopped() => Reason::Stopped,
        (own, _) => own.unwrap_or_else(reached_limit),
    }
}

/// One reason for several properties. A bug must not be hidden, and "no failure up to step N" may
/// speak for all of them only if it is true of each.
pub fn gravest(earlier: Option<Reason>, later: Reason) -> Reason {
    match (earlier, later) {
        (None | Some(Reason::NoFailureUpTo(_)), later) | (_, later @ Reason::Internal(_)) => later,
        (Some(earlier), _) => earlier,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bounded_pass_hides_no_other_reason_and_nothing_hides_a_bug() {
        let rising = [
            Reason::NoFailureUpTo(3),
            reached_limit(),
            Reason::Internal("bug".into()),
        ];
        for (at, graver) in rising.iter().enumerate() {
            for milder in &rising[..at] {
                assert_eq!(gravest(Some(milder.clone()), graver.clone()), *graver);
                assert_eq!(gravest(Some(graver.clone()), milder.clone()), *graver);
            }
        }
    }
}
