//! CBMC's quantifiers in the outline. They have [become loops](crate::quantifiers), which become binders.

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, Node, Operator, Sign, Statement, TermId, VariableId};

use super::Lowering;
use crate::lower::names::Binding;
use crate::lower::places::{Place, Site};
use crate::quantifiers::IS_FOUND;
use crate::tree::{Declaration, Id, Kind, Loop, StatementKind};

/// On all paths through a quantifier's body together. With more it stays a loop.
const MOST_STEPS: usize = 4096;

/// A loop that counts up until its body sets a flag.
pub struct Search {
    /// Its head, where a lap's step begins, and its end.
    places: [LocationId; 3],
    counter: VariableId,
    is_found: VariableId,
    function: String,
}

type Values = FxHashMap<VariableId, TermId>;

impl Lowering<'_> {
    /// Once a loop has been lowered.
    pub fn note_search(&mut self, repetition: &Loop, places: [LocationId; 3]) {
        let variable = |id: &Id| match self.locals.get(id)? {
            &Binding::Local(Place {
                site: Site::Variable(variable),
                ..
            }) => Some(variable),
            _ => None,
        };
        if let (true, Some(start)) = (self.contracts.outlines, &repetition.start)
            && let StatementKind::Declarations(declarations) = &start.kind
            && let [Declaration::Automatic(counter)] = &declarations[..]
            && let StatementKind::Expression(body) = &repetition.body.kind
            && let Kind::Assign(None, both) = &body.kind
            && let Kind::Local(flag, _) = &both[0].kind
            && let (true, Some(counter), Some(is_found)) = (
                counter.ty.is_integer(),
                variable(&counter.id),
                variable(flag),
            )
            && self.program.variable(is_found).source_name.as_deref() == Some(IS_FOUND)
        {
            let function = self.frame.function.clone();
            self.contracts.searches.push(Search {
                places,
                counter,
                is_found,
                function,
            });
        }
    }

    /// Once all jumps have their edges. Inner loops were noted first.
    pub(super) fn summarise_searches(&mut self) {
        for (index, search) in std::mem::take(&mut self.contracts.searches)
            .into_iter()
            .enumerate()
        {
            let ([head, _, end], first) = (search.places, self.read_variable(search.counter));
            let sign = if self.program.variable(search.counter).signed {
                Sign::Signed
            } else {
                Sign::Unsigned
            };
            let variable = self.bound_variable(format!("-{index}"), self.width(first));
            let Some([fails, finds]) = self.lap(&search, variable) else {
                continue;
            };
            let is_within = self.apply(Operator::LessOrEqual(sign), &[first, variable]);
            let [is_defined, finds_none] = [fails, finds].map(|it| {
                let never = self.not(it);
                self.for_all(variable, is_within, never)
            });
            let location = &mut self.program.locations[head.index()];
            location.edges.clear();
            (self.frame.procedure, self.frame.function) = (location.procedure, search.function);
            (self.at, self.cursor) = (location.position, head);
            let is_defined = self.at_named_place(is_defined);
            self.require(
                is_defined,
                "the quantifier is not defined for all its values",
            );
            let finds_none = self.at_named_place(finds_none);
            let is_found = self.not(finds_none);
            self.hide(Statement::Assign(search.is_found, is_found));
            self.link(end);
        }
    }

    /// Whether the lap for this value of the counter reaches a target, and whether it sets the flag.
    /// `None` if it does more than compute.
    fn lap(&mut self, search: &Search, counter: TermId) -> Option<[TermId; 2]> {
        let ([head, next, end], no, yes) = (search.places, self.boolean(false), self.boolean(true));
        let start = Values::from_iter([(search.counter, counter), (search.is_found, no)]);
        let (mut pending, [mut fails, mut finds]) = (vec![(head, yes, start)], [no; 2]);
        for _ in 0..MOST_STEPS {
            let Some((at, guard, values)) = pending.pop() else {
                return Some([fails, finds]);
            };
            let location = self.program.location(at).clone();
            if at == next || at == end {
                let is_found = self.and(guard, values[&search.is_found]);
                finds = self.or(finds, is_found);
                continue;
            } else if location.target.is_some() {
                fails = self.or(fails, guard);
            } else if location.edges.is_empty() {
                return None;
            }
            for edge in location.edges {
                let (mut guard, mut values) = (guard, values.clone());
                let is_own = |id: VariableId| {
                    id == search.is_found
                        || id > search.counter && self.program.variable(id).procedure.is_some()
                };
                match edge.statement {
                    Statement::Skip => {}
                    Statement::Assume(condition) => {
                        let condition = self.with_values(condition, &values);
                        guard = self.and(guard, condition);
                    }
                    Statement::Assign(id, term) if is_own(id) => {
                        _ = values.insert(id, self.with_values(term, &values))
                    }
                    _ => return None,
                }
                pending.extend(
                    (self.as_bool(guard) != Some(false)).then_some((edge.to, guard, values)),
                );
            }
        }
        None
    }

    fn with_values(&mut self, root: TermId, values: &Values) -> TermId {
        let mut done = FxHashMap::<TermId, TermId>::default();
        for term in self.program.terms.cone([root]) {
            let value = match self.program.terms.node(term).clone() {
                Node::Variable(id, _) => values.get(&id).copied().unwrap_or(term),
                Node::Apply(operator, operands) => self.apply(
                    operator,
                    &Vec::from_iter(operands.iter().map(|it| done[it])),
                ),
                _ => term,
            };
            done.insert(term, value);
        }
        done[&root]
    }
}
