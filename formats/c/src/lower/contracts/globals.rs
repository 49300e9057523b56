//! Arbitrary values for the globals that a function uses.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashSet;
use vouch_acsl::INPUT;
use vouch_programs::{Node, Origin, ProcedureId, Role, Sort, Statement, Value};

use super::{Lowered, Lowering};
use crate::lower::places::{Place, Site};
use crate::tree::LIBRARY;
use crate::types::{Length, Type};

/// What a procedure's own code mentions.
pub struct Mentions {
    callees: BTreeSet<ProcedureId>,
    globals: BTreeSet<String>,
}

impl Lowering<'_> {
    /// Returns those that an argument might point at.
    pub(super) fn any_globals(&mut self, function: &str) -> Lowered<Vec<Place>> {
        let procedure = self.root_procedure(function);
        let mut keys = self.mentioned_globals(procedure);
        let mut leads_to_others = false;
        for key in &keys {
            let place = self.global_place(key)?;
            leads_to_others |= self.is_constant(key, &place) && self.types.holds_pointers(place.ty);
        }
        if leads_to_others {
            keys = self.used_globals();
        }
        let mut hosts = Vec::new();
        for key in keys {
            let place = self.global_place(&key)?;
            if matches!(place.site, Site::Unmodelled(_)) {
                continue;
            }
            let is_constant = self.is_constant(&key, &place);
            if !is_constant {
                self.any_global(&key, &place);
            }
            let is_hidden = matches!(place.site, Site::Variable(_))
                && (is_constant || self.globals[&key].is_internal);
            hosts.extend((!is_hidden).then_some(place));
        }
        Ok(hosts)
    }

    fn any_global(&mut self, key: &str, place: &Place) {
        let is_carrier = matches!(place.site, Site::Variable(it)
            if matches!(self.program.variable(it).sort, Sort::Pointer(_)));
        if is_carrier || self.types.holds_pointers(place.ty) {
            let reason = format!("any value of {key}, which holds a pointer");
            self.unmodelled(&reason, Type::Void);
        } else if let Site::Variable(variable) = place.site {
            let havoc = Statement::Havoc(variable, Origin::Input(INPUT.to_owned()));
            self.emit(havoc, Role::Step("a global".to_owned()));
        } else if let Length::Fixed(size) = self.types.size(place.ty) {
            let size = self.word(size);
            self.make_arbitrary(self.statics[key], size, false);
        }
    }

    fn is_constant(&self, key: &str, place: &Place) -> bool {
        match place.site {
            Site::Variable(variable) => self.constants.contains_key(&variable),
            _ => self.facts.read_only.contains(key),
        }
    }

    /// The keys of those that a procedure or its callees mention.
    fn mentioned_globals(&mut self, root: ProcedureId) -> BTreeSet<String> {
        let all = self.callees(root).into_iter();
        all.flat_map(|it| self.contracts.mentions[&it].globals.clone())
            .collect()
    }

    /// The procedure, and all that it leads to. They must have been lowered.
    pub(super) fn callees(&mut self, root: ProcedureId) -> FxHashSet<ProcedureId> {
        let mut known = mem::take(&mut self.contracts.mentions);
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(procedure) = pending.pop() {
            let mentions = (known.entry(procedure)).or_insert_with(|| self.mentions(procedure));
            pending.extend(mentions.callees.iter().filter(|&&it| seen.insert(it)));
        }
        self.contracts.mentions = known;
        seen
    }

    fn mentions(&self, procedure: ProcedureId) -> Mentions {
        let (program, mut callees) = (&self.program, BTreeSet::new());
        let (mut seen, mut terms, mut names) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut pending = vec![program.procedure(procedure).entry];
        while let Some(location) = pending.pop() {
            for edge in &program.location(location).edges {
                if let Statement::Call { procedure, .. } = edge.statement {
                    callees.insert(procedure);
                }
                pending.extend(seen.insert(edge.to).then_some(edge.to));
                terms.extend(edge.statement.terms());
                names.extend((edge.statement.assigned()).map(|it| &program.variable(it).name));
            }
        }
        for term in program.terms.cone(terms) {
            match *program.terms.node(term) {
                Node::Variable(variable, _) => names.push(&program.variable(variable).name),
                Node::Constant(Value::Pointer { object, .. }) if object > 0 => {
                    names.push(&program.statics[object as usize - 1].name);
                }
                _ => {}
            }
        }
        names.retain(|name| self.globals.contains_key(*name) && !name.starts_with(LIBRARY));
        let globals = names.into_iter().cloned().collect();
        Mentions { callees, globals }
    }
}
