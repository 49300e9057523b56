//! The places where a program is checked, and the program with only some of them.

use std::collections::{BTreeMap, BTreeSet};

use vouch_acsl::{Contracts, Kind};
use vouch_c::Check;
use vouch_programs::{LocationId, Position, Program, Statement, Target, Violation};
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

use crate::Patterns;

/// One check at one place in the source, in all copies that inlining has made of it.
#[derive(Clone, Debug)]
pub struct Site {
    /// Such as `list.c:12:5:valid-deref`. It has no folder, so it is the same wherever the files are.
    pub id: String,
    /// The last part of that.
    pub check: &'static str,
    /// Where it is.
    pub position: Position,
    /// Where the runs end that fail it.
    pub locations: Vec<LocationId>,
}

/// All of a program's, in the order of the source.
#[derive(Clone, Debug)]
pub struct Sites(pub Vec<Site>);

/// The name of the check that a violation at this place of a C program fails.
pub fn check_name(
    violation: Violation,
    at: Position,
    contracts: Option<&Contracts>,
) -> &'static str {
    let mut clauses = contracts.iter().flat_map(|it| &it.clauses);
    match clauses.find(|it| violation == Violation::Assertion && it.position == at) {
        Some(clause) => clause_check(clause.kind),
        None => Check::Absent(violation).name(),
    }
}

/// The name of the check for a contract's clauses of this kind.
pub fn clause_check(kind: Kind) -> &'static str {
    match kind {
        Kind::Invariant => "loop-invariant",
        _ => kind.noun(),
    }
}

impl Sites {
    /// The program is one for verification.
    pub fn of(program: &Program, contracts: Option<&Contracts>) -> Sites {
        let mut by_id = BTreeMap::new();
        for (at, location) in (0..).map(LocationId).zip(&program.locations) {
            let Some(Target::Violation(violation)) = location.target else {
                continue;
            };
            let position @ Position { file, line, column } = location.position;
            let check = check_name(violation, position, contracts);
            let file = program.files[file as usize]
                .rsplit('/')
                .next()
                .unwrap_or_default();
            // What is left has no meaning in a list of patterns.
            let file = file.replace(|it: char| !it.is_alphanumeric() && !"._-".contains(it), "_");
            let id = format!("{file}:{line}:{column}:{check}");
            let locations = Vec::new();
            let site = by_id.entry(id.clone()).or_insert(Site {
                id,
                check,
                position,
                locations,
            });
            site.locations.push(at);
        }
        let mut sites = Vec::from_iter(by_id.into_values());
        sites.sort_by_key(|site| site.position);
        Sites(sites)
    }

    /// The indices of those that a [list of patterns](Patterns) names: by `check`, `file:line`,
    /// `file:line:check` or id. A pattern after `!` leaves its sites out.
    ///
    /// It is an error if none is left, or if a pattern other than a check's name matches nothing.
    pub fn find(&self, list: &str) -> Result<BTreeSet<usize>, Error> {
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, Site { id, check, .. }) in self.0.iter().enumerate() {
            let line = id.rsplitn(3, ':').last().unwrap_or_default();
            for name in [id, *check, line, &format!("{line}:{check}")] {
                by_name.entry(name.to_owned()).or_default().push(index);
            }
        }
        let (mut chosen, mut left_out) = (BTreeSet::new(), BTreeSet::new());
        for item in list.split(',').map(str::trim) {
            let (text, into) = match item.strip_prefix('!') {
                Some(text) => (text, &mut left_out),
                None => (item, &mut chosen),
            };
            // A file may be named with its folder, as the diagnostics show it.
            let text = text.rsplit('/').next().unwrap_or_default();
            let found = by_name.get(text).cloned().unwrap_or_else(|| {
                let pattern = Patterns::new(text);
                let matching = by_name.iter().filter(|(name, _)| pattern.matches(name));
                matching.flat_map(|(_, indices)| indices).copied().collect()
            });
            if found.is_empty() && text.parse::<Check>().is_err() {
                let cause = format!(
                    "no check matches {}; --keep-going lists them",
                    excerpt(item.as_bytes())
                );
                return Err(Error::new(Place::Whole, cause));
            }
            into.extend(found);
        }
        if list.split(',').all(|item| item.trim().starts_with('!')) {
            chosen.extend(0..self.0.len());
        }
        match &chosen - &left_out {
            none if none.is_empty() => {
                let cause = format!(
                    "the program has no check that {} selects",
                    excerpt(list.as_bytes())
                );
                Err(Error::new(Place::Whole, cause))
            }
            chosen => Ok(chosen),
        }
    }

    /// A short list in which [`Sites::find`] finds just these. `None` if they are all.
    pub fn list(&self, chosen: &BTreeSet<usize>) -> Option<String> {
        let mut by_check: BTreeMap<&str, [Vec<&str>; 2]> = BTreeMap::new();
        for (index, site) in self.0.iter().enumerate() {
            by_check.entry(site.check).or_default()[usize::from(chosen.contains(&index))]
                .push(&site.id);
        }
        let mut items = Vec::new();
        for (check, [others, own]) in by_check {
            if others.len() + 1 < own.len() {
                items.push(check.to_owned());
                items.extend(others.iter().map(|id| format!("!{id}")));
            } else {
                items.extend(own.into_iter().map(str::to_owned));
            }
        }
        (chosen.len() < self.0.len()).then(|| items.join(","))
    }

    /// The program in which only these can fail. A run that fails another check ends there, as it would
    /// by a failed `assert`. Only a leak does no harm to the run, which goes on.
    pub fn select(&self, original: &Program, chosen: &BTreeSet<usize>) -> Program {
        let (mut program, mut leaks) = (original.clone(), BTreeSet::new());
        let others = (self.0.iter().enumerate()).filter(|(index, _)| !chosen.contains(index));
        for &at in others.flat_map(|(_, site)| &site.locations) {
            if program.locations[at.index()].target.take()
                == Some(Target::Violation(Violation::Leak))
            {
                leaks.insert(at);
            }
        }
        program.earlier_leak_counts &= leaks.is_empty();
        for location in &mut program.locations {
            if let [first, second] = &location.edges[..]
                && leaks.contains(&first.to) != leaks.contains(&second.to)
            {
                location.edges.retain(|edge| !leaks.contains(&edge.to));
                location.edges[0].statement = Statement::Skip;
            }
        }
        program
    }
}
