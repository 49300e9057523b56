//! What a program is held to, as reports name it.

use vouch_acsl::{Clause, Kind};
use vouch_c::{Check, Checks, Specification};
use vouch_claims::clause_check;
use vouch_programs::{Position, Violation};

use crate::Task;

/// A property, as reports name it.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: &'static str,
    /// What breaks it.
    pub description: String,
}

/// In the order in which checks are reported.
pub fn names(checks: &Checks) -> Vec<&'static str> {
    Vec::from_iter(
        Check::known()
            .filter(|it| checks.contains(it))
            .map(Check::name),
    )
}

impl Task {
    /// Those of the specification, and one for each kind of clause that the file has.
    pub fn rules(&self) -> Vec<Rule> {
        let general = self.properties().into_iter().map(|violation| Rule {
            name: self.property_name(violation),
            description: self.describe(violation),
        });
        let clauses = self.contracts().map_or(&[][..], |it| &it.clauses);
        let kinds = [Kind::Precondition, Kind::Postcondition, Kind::Invariant].into_iter();
        let used = kinds.filter(|&kind| clauses.iter().any(|it| it.kind == kind));
        let own = used.map(|kind| Rule {
            name: clause_check(kind),
            description: format!("the {} fails", kind.noun()),
        });
        general.chain(own).collect()
    }

    /// The property that a violation at this place breaks.
    pub fn broken_rule(&self, violation: Violation, at: Position) -> Rule {
        match self
            .clause_at(at)
            .filter(|_| violation == Violation::Assertion)
        {
            Some(clause) => Rule {
                name: clause_check(clause.kind),
                description: format!("the {} `{}` fails", clause.kind.noun(), clause.text),
            },
            None => Rule {
                name: self.property_name(violation),
                description: self.describe(violation),
            },
        }
    }

    pub fn clause_at(&self, at: Position) -> Option<&Clause> {
        self.contracts()?
            .clauses
            .iter()
            .find(|it| it.position == at)
    }

    /// What must not happen.
    pub fn properties(&self) -> Vec<Violation> {
        let Some(c) = &self.c else {
            return vec![Violation::Error];
        };
        let claimed = Check::known().filter(|check| c.checks.contains(check));
        Vec::from_iter(claimed.filter_map(|check| match check {
            Check::Absent(violation) => Some(violation),
            _ => None,
        }))
    }

    /// The default checks that are not part of the claim. A property file leaves none out.
    pub fn unclaimed(&self) -> Vec<&'static str> {
        let c = self
            .c
            .as_ref()
            .filter(|c| !c.reading.specification.is_given());
        c.map_or(Vec::new(), |c| {
            names(&(&Checks::from_iter(Check::all()) - &c.checks))
        })
    }

    /// The name of the property that this breaks: SV-COMP's, where it has one.
    pub fn property_name(&self, violation: Violation) -> &'static str {
        match self.c {
            Some(_) => Check::Absent(violation).name(),
            None => "unreach-node",
        }
    }

    pub fn describe(&self, violation: Violation) -> String {
        match (violation, self.c.as_ref().map(|c| &c.reading.specification)) {
            (Violation::Error, None) => "an error node is reached".to_owned(),
            (Violation::Error, Some(Specification::UnreachCall(function))) => {
                format!("{function} is called")
            }
            (Violation::Error, Some(Specification::Unreachable(_))) => {
                "the branch is taken".to_owned()
            }
            _ => Check::Absent(violation).description().to_owned(),
        }
    }
}
