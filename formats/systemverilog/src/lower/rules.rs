//! What a script's rules make of each assertion, assumption and cover.

use wildmatch::WildMatch;

use super::Setup;
use super::ticks::Obligation;
use crate::tree::{Title, Tree};
use crate::{Change, Class, Rule, Selection, Verb};

pub struct Rules<'a> {
    tree: &'a Tree,
    rules: Vec<Rule>,
}

/// What the rules have made of a statement.
#[derive(Clone, Copy)]
pub struct Treatment {
    pub verb: Verb,
    is_early: bool,
    is_late: bool,
    pub starts_in: usize,
    pub counts_from: usize,
}

impl Treatment {
    /// Whether an edge that ends a step counts in the next one.
    pub fn is_late(self) -> bool {
        self.is_late && !self.is_early
    }

    pub fn of(verb: Verb) -> Treatment {
        Treatment {
            verb,
            is_early: false,
            is_late: false,
            starts_in: 0,
            counts_from: 0,
        }
    }
}

impl<'a> Rules<'a> {
    pub fn new(tree: &'a Tree, setup: Setup) -> Rules<'a> {
        let mut rules = setup.script().map_or(Vec::new(), |it| it.rules.clone());
        if setup.is_comparison() {
            rules.push(Rule {
                classes: vec![Class::Assert, Class::Cover, Class::Live, Class::Fair],
                within: None,
                change: Change::Remove,
            });
        }
        Rules { tree, rules }
    }

    pub fn apply(&self, checks: &mut Vec<Obligation>) {
        checks.retain_mut(|check| {
            if let Some(temporal) = &mut check.temporal {
                temporal.treatments =
                    [false, true].map(|it| self.treat(check.title, check.instance, it));
                let first = temporal.treatments[0].or(temporal.treatments[1]);
                return first.map(|it| check.treatment = it).is_some();
            }
            let Some(treatment) = self.treat(check.title, check.instance, check.is_eventual) else {
                return false;
            };
            check.treatment = treatment;
            check.tick.take_if(|_| treatment.is_early);
            true
        });
    }

    /// What a statement that is not modelled asks for, unless it is left out anyway. It may be
    /// about safety or liveness, so it is changed only if it would be as either.
    pub fn verb_of_unchecked(&self, title: &Title, instance: &str) -> Option<Verb> {
        let verb = |is_eventual| Some(self.treat(title, instance, is_eventual)?.verb);
        match (verb(false), verb(true)) {
            (a, b) if a == b => a,
            (one, None) | (None, one) => one,
            _ => Some(title.verb),
        }
    }

    fn treat(&self, title: &Title, instance: &str, is_eventual: bool) -> Option<Treatment> {
        let mut it = Treatment::of(title.verb);
        for rule in &self.rules {
            let is_within = |all: &Vec<_>| all.iter().any(|one| self.selects(one, title, instance));
            if !rule.classes.contains(&Class::of(it.verb, is_eventual))
                || !rule.within.as_ref().is_none_or(is_within)
            {
                continue;
            }
            match rule.change {
                Change::Remove => return None,
                Change::Become(verb) => it.verb = verb,
                Change::Early => it.is_early = true,
                Change::Late => it.is_late = true,
                Change::StartIn(step) => it.starts_in = it.starts_in.max(step),
                Change::CountFrom(step) => it.counts_from = it.counts_from.max(step),
            }
        }
        Some(it)
    }

    /// A module's selection has its own statements, and not those of its instances.
    fn selects(&self, selection: &Selection, title: &Title, instance: &str) -> bool {
        let matches = |pattern: &str, name: &str| WildMatch::new(pattern).matches(name);
        let is_in_module = match (&selection.module, self.tree.modules.get(instance)) {
            (Some(pattern), Some(module)) => matches(pattern, module),
            (Some(pattern), None) => pattern == "*",
            (None, _) => instance.is_empty(),
        };
        let label = title
            .label
            .as_ref()
            .and_then(|it| it.strip_prefix(instance));
        let is_named = |pattern: &String| matches(pattern, label.unwrap_or("$"));
        is_in_module && selection.name.as_ref().is_none_or(is_named)
    }
}
