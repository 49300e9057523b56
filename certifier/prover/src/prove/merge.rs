//! Rewriting formulas with the equalities that a set of facts states.
//!
//! A node that the facts make equal to an earlier one is replaced by it wherever it is read, and
//! the equality is kept as a *link* between the node's own definition and its replacement. By
//! induction over the nodes: if the facts hold, or if the links hold, then every node has the
//! same value as its image. So the facts are equivalent to the links plus the facts' images.

use rustc_hash::FxHashSet;
use vouch_circuits::Lit;

use crate::graph::{Gate, Graph, image_of};

pub struct Merge {
    images: Vec<Lit>,
    /// The facts in an equivalent, simpler form.
    pub restated: Vec<Lit>,
}

impl Merge {
    /// Rewrites `facts`, and prepares to [`apply`](Merge::apply) the same to `others`.
    pub fn new(graph: &mut Graph, facts: &[Lit], others: &[Lit]) -> Merge {
        let mut classes = Classes((0..graph.node_count()).map(Lit::positive).collect());
        let mut binary_clauses = FxHashSet::default();
        for &fact in facts {
            classes.join(fact, Lit::TRUE);
            if let Gate::Xor([a, b]) = graph.gate(fact.var()) {
                classes.join(a, !b ^ fact.is_negated());
            } else if let Some([a, b]) = graph.as_and(!fact) {
                binary_clauses.insert([!a, !b]);
                if binary_clauses.contains(&[a, b]) {
                    classes.join(a, !b);
                }
            }
        }
        let readers = graph.readers(facts.iter().chain(others).copied());
        let mut merge = Merge {
            images: vec![Lit::FALSE; graph.node_count()],
            restated: Vec::new(),
        };
        for node in (1..readers.len()).filter(|&node| readers[node] > 0) {
            let definition = graph.rebuild(node, &merge.images);
            let earliest = classes.earliest(Lit::positive(node));
            merge.images[node] = definition;
            if earliest.var() != node {
                merge.images[node] = merge.image(earliest);
                merge
                    .restated
                    .push(graph.equal(definition, merge.images[node]));
            }
        }
        merge.restated.extend(merge.apply(facts));
        merge
    }

    pub fn apply(&self, formulas: &[Lit]) -> Vec<Lit> {
        formulas.iter().map(|&lit| self.image(lit)).collect()
    }

    fn image(&self, lit: Lit) -> Lit {
        image_of(&self.images, lit)
    }
}

/// Union-find: each node points to an equal literal that is not later than itself.
struct Classes(Vec<Lit>);

impl Classes {
    fn earliest(&mut self, mut lit: Lit) -> Lit {
        while self.0[lit.var()].var() != lit.var() {
            let parent = self.0[lit.var()];
            let grandparent = self.0[parent.var()] ^ parent.is_negated();
            self.0[lit.var()] = grandparent;
            lit = grandparent ^ lit.is_negated();
        }
        lit
    }

    fn join(&mut self, a: Lit, b: Lit) {
        let (a, b) = (self.earliest(a), self.earliest(b));
        if a.var() != b.var() {
            let (earlier, later) = (a.min(b), a.max(b));
            self.0[later.var()] = earlier ^ later.is_negated();
        }
    }
}
