//! What the annotations say, and nothing checks.

use std::collections::{BTreeMap, BTreeSet};

use vouch_acsl::Checked;
use vouch_programs::{Position, Program};

use super::{Lowering, Variant};

/// As far as that is known before the outline has lost what no run reaches.
pub struct Gaps {
    /// The keywords of clauses that are not checked.
    keywords: Vec<(Position, String)>,
    /// The functions that have a contract and no definition, each with the place of the contract.
    undefined: BTreeMap<String, Position>,
    /// The defined functions that have annotations.
    defined: BTreeMap<String, Position>,
    /// Whether the user has asked only about one function and its callees.
    is_focused: bool,
}

impl Lowering<'_> {
    pub(super) fn gaps(&self) -> Gaps {
        let (state, mut functions) = (&self.contracts, self.tree.functions.keys());
        // Where nothing calls `exit`, whatever is said about that is true.
        let may_exit =
            functions.any(|it| self.footprints.of_function(it).is_some_and(|it| it.exits));
        let annotations = self.tree.units.iter().flat_map(|it| &it.text.annotations);
        let unchecked = annotations
            .flat_map(|it| &it.unchecked)
            .filter(|it| it.0 != "exits" || may_exit);

        let in_acsl =
            (state.parts.iter()).map(|(name, parts)| (name.clone(), parts[0].clauses[0].at));
        let wrapped = (state.wrappers.iter())
            .filter_map(|(name, it)| Some((name.to_string(), self.position_of(it)?)));
        let mut contracts = BTreeMap::from_iter(in_acsl.chain(wrapped));
        let names = contracts.keys().chain(&state.annotated);
        let defined =
            BTreeMap::from_iter(names.filter_map(|it| Some((it.clone(), self.position_of(it)?))));
        contracts.retain(|name, _| !defined.contains_key(name));
        Gaps {
            keywords: Vec::from_iter(unchecked.map(|(keyword, &at)| (at, keyword.clone()))),
            undefined: contracts,
            defined,
            is_focused: self.task.focus.is_some(),
        }
    }
}

impl Gaps {
    pub fn warnings(self, outline: &Program, checked: &[Checked]) -> Vec<(Position, String)> {
        let procedures = outline.procedures.iter().map(|it| Variant::of(&it.name).0);
        let run = BTreeSet::from_iter(procedures.chain(checked.iter().map(|it| &it.name[..])));
        let mut warnings = BTreeSet::new();
        for (at, keyword) in self.keywords {
            warnings.insert((at, format!("`{keyword}` clauses are not checked")));
        }
        for (name, at) in self.undefined {
            if !self.is_focused || run.contains(&name[..]) {
                let warning = format!("{name} has no definition, so its contract is not checked");
                warnings.insert((at, warning));
            }
        }
        for (name, at) in self.defined {
            if !self.is_focused && !run.contains(&name[..]) {
                let warning = format!("{name} is never run, so its annotations are not checked");
                warnings.insert((at, warning));
            }
        }
        Vec::from_iter(warnings)
    }
}
