//! The statements of a design that are not in its circuit, and what that does to a verdict.

use vouch_circuits::Kind;
use vouch_claims::Patterns;
use vouch_runtime::{Reason, Verdict};
use vouch_systemverilog::{Design, Verb};

use crate::Property;

#[derive(Debug, Default)]
pub struct Unchecked {
    /// The assertions and covers among them, if they were asked about.
    pub properties: Vec<Property>,
    /// With an assumption left out, a proof still holds, but a run may be one that it rules out.
    pub doubt_of_runs: Option<Reason>,
    pub warnings: Vec<String>,
}

impl Unchecked {
    pub fn of(design: Option<&Design>, wanted: Option<&str>) -> Unchecked {
        let wanted = wanted.map(Patterns::new);
        let mut all = Unchecked::default();
        for statement in design.iter().flat_map(|design| &design.unchecked) {
            let (source, name, index) = (&statement.source, &statement.name, all.properties.len());
            if statement.verb == Verb::Assume {
                let lack = format!(
                    "{source}: the assumption {name} is left out: {}",
                    statement.reason
                );
                let doubt = format!("a run was found, but it may break an assumption; {lack}");
                all.doubt_of_runs.get_or_insert(Reason::Unchecked(doubt));
                all.warnings.push(lack);
            } else if wanted
                .as_ref()
                .is_none_or(|patterns| patterns.matches(name))
            {
                all.properties.push(Property {
                    id: format!("u{index}"),
                    index,
                    name: Some(name.clone()),
                    kind: if statement.verb == Verb::Cover {
                        Kind::Cover
                    } else {
                        Kind::Assertion
                    },
                    source: Some(source.clone()),
                    verdict: Verdict::Unknown,
                    depth: None,
                    unchecked: Some(statement.reason.clone()),
                    doubt: None,
                    attempt_start: None,
                    triggers: Vec::new(),
                });
            }
        }
        all
    }

    /// Why no pass can be given, if so.
    pub fn reason(&self) -> Option<Reason> {
        let more = match self.properties.len().checked_sub(1)? {
            0 => " is".to_owned(),
            more => format!(" and {more} more are"),
        };
        Some(Reason::Unchecked(format!(
            "{}{more} unchecked",
            self.properties[0]
        )))
    }
}
