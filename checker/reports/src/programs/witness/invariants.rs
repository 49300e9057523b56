//! A proof's facts as invariants of the source's loops. Whatever C cannot say there is left out,
//! which only weakens them.

use std::collections::{BTreeMap, BTreeSet};

use vouch_evidence::programs::Invariants;
use vouch_programs::{LocationId, Node, Position, Program, Sign, VariableId};
use vouch_task::Task;

use super::expression;
use super::source::SourceTokens;

pub struct LoopInvariant {
    /// Of the keyword `for` or `while`.
    pub position: Position,
    pub function: String,
    pub text: String,
    /// The lines of the steps that lead to the loop's head.
    pub entered_from: BTreeSet<u32>,
}

pub fn of(task: &Task, proof: &Invariants) -> Vec<LoopInvariant> {
    let (program, source) = (&task.program, SourceTokens::of(task));
    // Inlining makes several copies of a loop.
    let mut copies: BTreeMap<Position, Vec<LocationId>> = BTreeMap::new();
    for head in program.loop_heads().into_iter().rev() {
        let position = program.location(head).position;
        if (source.from(position).first()).is_some_and(|word| word.is_among("for while")) {
            copies.entry(position).or_default().push(head);
        }
    }
    let mut entered_from: BTreeMap<LocationId, BTreeSet<u32>> = BTreeMap::new();
    for edge in program
        .locations
        .iter()
        .flat_map(|location| &location.edges)
    {
        if edge.position.file == 0 && edge.position.line > 0 {
            entered_from
                .entry(edge.to)
                .or_default()
                .insert(edge.position.line);
        }
    }
    let scopes = Scopes::of(program);
    let invariant = |(position, heads): (Position, Vec<LocationId>)| {
        let (function, _) = program.location(heads[0]).name.as_ref()?.split_once(':')?;
        let cases: BTreeSet<String> = (heads.iter())
            .map(|&head| scopes.conjunction(proof, head, function))
            .collect::<Option<_>>()?;
        let lines = heads.iter().filter_map(|head| entered_from.get(head));
        Some(LoopInvariant {
            position,
            function: function.to_owned(),
            text: Vec::from_iter(cases).join(" || "),
            entered_from: lines.flatten().copied().collect(),
        })
    };
    copies.into_iter().filter_map(invariant).collect()
}

/// Tells which variables a name in the source stands for.
struct Scopes<'p> {
    program: &'p Program,
    /// The functions' own names, and whether they are declared more than once.
    locals: BTreeMap<(&'p str, &'p str), bool>,
}

impl<'p> Scopes<'p> {
    /// A local is called `function::name`, and later ones of that name `function::name~2` and so on.
    fn of(program: &'p Program) -> Self {
        let mut locals = BTreeMap::new();
        for variable in &program.variables {
            if let Some((function, rest)) = variable.name.split_once("::") {
                let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
                let (name, suffix) =
                    rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
                *locals.entry((function, name)).or_default() |= suffix.starts_with('~');
            }
        }
        Scopes { program, locals }
    }

    /// `None` if nothing can be said.
    fn conjunction(&self, proof: &Invariants, head: LocationId, function: &str) -> Option<String> {
        let facts = proof.facts.get(&head)?;
        let visible: BTreeMap<VariableId, (String, Sign)> =
            (proof.terms.cone(facts.clone()).iter())
                .filter_map(|&term| match *proof.terms.node(term) {
                    Node::Variable(id, _) => Some((id, self.name(id, head, function)?)),
                    _ => None,
                })
                .collect();
        let variable = |id| visible.get(&id).cloned();
        let conjuncts: Vec<String> = (facts.iter())
            .filter_map(|&fact| expression::condition(&proof.terms, fact, &variable))
            .collect();
        (!conjuncts.is_empty()).then(|| conjuncts.join(" && "))
    }

    fn name(&self, id: VariableId, head: LocationId, function: &str) -> Option<(String, Sign)> {
        // C has no word for a ghost.
        let variable = self.program.variables.get(id.index())?;
        let name = variable.source_name.as_deref()?;
        let is_redeclared = self.locals.get(&(function, name));
        let is_visible = match variable.name.split_once("::") {
            None => is_redeclared.is_none(),
            // One whose block has ended, or has yet to begin, is not live.
            Some((owner, _)) => {
                owner == function && is_redeclared == Some(&false) && self.is_live(id, head)
            }
        };
        let sign = if variable.signed {
            Sign::Signed
        } else {
            Sign::Unsigned
        };
        (is_visible && !variable.holds_float).then(|| (name.to_owned(), sign))
    }

    fn is_live(&self, variable: VariableId, from: LocationId) -> bool {
        let terms = &self.program.terms;
        let (mut seen, mut pending, mut read) = (BTreeSet::from([from]), vec![from], Vec::new());
        while let Some(location) = pending.pop() {
            for edge in &self.program.location(location).edges {
                read.extend(edge.statement.terms());
                if edge.statement.assigned() != Some(variable) && seen.insert(edge.to) {
                    pending.push(edge.to);
                }
            }
        }
        let is_it = |term| matches!(*terms.node(term), Node::Variable(id, _) if id == variable);
        terms.cone(read).into_iter().any(is_it)
    }
}
