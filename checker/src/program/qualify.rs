//! What an answer about a program says beside its verdict.

use std::collections::HashSet;

use vouch_programs::Target;
use vouch_runtime::Reason;

use super::Search;
use crate::Property;
use crate::summary::Summary;

/// More would not be read.
const MOST_UNMODELLED_NAMED: usize = 3;

impl Search {
    /// Enters the decided properties, and all that makes a pass mean less than it seems to.
    pub fn qualify(
        &self,
        summary: &mut Summary,
        decided: impl IntoIterator<Item = Property>,
        warnings: impl Iterator<Item = String>,
        reason: Option<&Reason>,
    ) {
        summary.decide(decided);
        summary.warnings.extend(warnings);
        for gap in self.known_gaps().iter() {
            if !summary.warnings.contains(&gap.text) {
                summary.warnings.push(gap.text.clone());
            }
            if gap.is_decisive {
                summary
                    .objection
                    .get_or_insert(Reason::Vacuous(gap.text.clone()));
            }
        }
        summary.unclaimed = self.task().unclaimed();
        let deduction = self
            .deduction
            .get()
            .and_then(|it| it.as_ref().err().cloned());
        let was_cut_short = matches!(reason, Some(Reason::Limit(_) | Reason::Interrupted(_)));
        // The code for a clause is full of guards that no run fails.
        let is_plain = self.task().contracts().is_none();
        summary.remark =
            deduction.or_else(|| (was_cut_short && is_plain).then(|| self.unmodelled())?);
        let Some(c) = &self.task().c else {
            return;
        };
        let assumptions = &mut summary.assumptions;
        assumptions.extend(
            c.options
                .function
                .iter()
                .map(|name| format!("runs start in {name}")),
        );
        assumptions.extend(
            c.options
                .registers
                .iter()
                .map(|range| format!("a device has registers at {range}")),
        );
        if self.asked.len() < self.sites.0.len() {
            assumptions.push("no other check fails first".to_owned());
        }
    }

    /// What Vouch does not model, which may be why the search has not ended.
    fn unmodelled(&self) -> Option<String> {
        if let Some(reached) = self.record.unmodelled() {
            return Some(format!("a run reaches what is not modelled: {reached}"));
        }
        let task = self.task();
        let mut seen = HashSet::<&String>::from_iter(task.c.iter().flat_map(|c| &c.seldom_reached));
        let mut found =
            Vec::from_iter(
                task.program
                    .locations
                    .iter()
                    .filter_map(|at| match &at.target {
                        Some(Target::Unmodelled(cause)) if seen.insert(cause) => {
                            Some((at.position, cause))
                        }
                        _ => None,
                    }),
            );
        found.sort();
        let named = found.iter().take(MOST_UNMODELLED_NAMED);
        let named = Vec::from_iter(
            named.map(|&(at, cause)| format!("{}:{}: {cause}", task.file(at), at.line)),
        );
        (!named.is_empty())
            .then(|| format!("a run may reach what is not modelled: {}", named.join("; ")))
    }
}
