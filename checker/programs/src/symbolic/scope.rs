//! What a formula at a location may speak of.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Node, TermId, Value};
use vouch_smt::terms::FIRST_NEW_OBJECT;

use super::{Algebra, Machine};

/// In nodes, as a tree. A small graph can be a tree whose size no number holds.
const MAX_ADMITTED_SIZE: usize = u16::MAX as usize;

/// The symbols that a formula at a location may use, the most telling first.
pub struct Scope {
    pub symbols: Vec<TermId>,
    members: FxHashSet<TermId>,
}

impl Scope {
    /// The subterms that speak of this scope alone and have at most `limit` nodes as a tree.
    pub fn subterms(&self, algebra: &Algebra, roots: &[TermId], limit: usize) -> Vec<TermId> {
        let mut sizes: FxHashMap<TermId, usize> = FxHashMap::default();
        let mut cone = algebra.terms.cone(roots.iter().copied());
        cone.retain(|&term| {
            let size = match algebra.terms.node(term) {
                Node::Constant(Value::Pointer { object, .. }) if *object >= FIRST_NEW_OBJECT => {
                    None
                }
                Node::Constant(_) => Some(0),
                Node::Variable(..) | Node::Old(..) => self.members.contains(&term).then_some(0),
                Node::Apply(_, operands) => operands.iter().map(|at| sizes.get(at)).sum(),
            };
            let size = size.filter(|&size| size < limit);
            sizes.extend(size.map(|size| (term, size + 1)));
            size.is_some()
        });
        cone
    }

    /// With these unknowns too.
    pub fn with(mut self, ghosts: &[TermId]) -> Scope {
        self.members.extend(ghosts);
        self
    }

    pub fn admits(&self, algebra: &Algebra, term: TermId) -> bool {
        self.subterms(algebra, &[term], MAX_ADMITTED_SIZE).last() == Some(&term)
    }
}

impl Machine<'_> {
    /// What is live, and at a loop head also what was live at the heads before it.
    pub fn scope(&mut self, at: LocationId) -> Scope {
        let (program, flow) = (self.program, &self.flow);
        let procedure = program.location(at).procedure;
        let is_entry = program.procedure(procedure).entry == at;
        let mut variables = flow.live[at.index()].clone();
        if is_entry {
            variables.retain(|&variable| !self.starts_at_zero(procedure, variable));
        }
        if flow.is_head[at.index()] {
            let earlier = flow.points.iter().rev().filter(|&&head| {
                flow.is_head[head.index()]
                    && flow.ranks[head.index()] < flow.ranks[at.index()]
                    && program.location(head).procedure == procedure
            });
            variables.extend(earlier.flat_map(|head| &flow.live[head.index()]));
        }
        let mut symbols: Vec<TermId> = variables.iter().map(|&id| self.symbol(id)).collect();
        if !is_entry {
            symbols.splice(0..0, self.olds(procedure).into_iter().map(|(_, old)| old));
        }
        let mut members = FxHashSet::default();
        symbols.retain(|&symbol| members.insert(symbol));
        Scope { symbols, members }
    }
}
