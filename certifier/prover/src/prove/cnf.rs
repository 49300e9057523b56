//! From the graph to clauses, by Tseitin's encoding.

use varisat::ExtendFormula;
use vouch_circuits::Lit;

use crate::graph::{Gate, Graph};

/// How many shared gates one clause may absorb. Tools share the prefixes of their lemmas, which
/// solve best as plain clauses; the limit keeps the encoding linear.
const ABSORBED_PER_CLAUSE: usize = 32;

/// Turns formulas into clauses, each node when it is first needed.
pub struct Encoder<'a, Sink> {
    graph: &'a Graph,
    /// See [`Graph::readers`].
    readers: &'a [u32],
    /// The solver's literal for each node that has one.
    pub encoded: Vec<Option<varisat::Lit>>,
    /// Nodes that have a literal, but no clauses yet.
    undefined: Vec<usize>,
    /// What takes the clauses.
    pub sink: Sink,
}

impl<'a, Sink: ExtendFormula> Encoder<'a, Sink> {
    /// `readers` is [`Graph::readers`] of all that will be encoded.
    pub fn new(graph: &'a Graph, readers: &'a [u32], sink: Sink) -> Self {
        Encoder {
            graph,
            readers,
            encoded: vec![None; graph.node_count()],
            undefined: Vec::new(),
            sink,
        }
    }

    /// Clauses that are together equivalent to `formula`.
    pub fn clauses(&mut self, formula: Lit) -> Vec<Vec<varisat::Lit>> {
        let clauses = match self.graph.gate(formula.var()) {
            Gate::Xor([a, b]) => {
                let (a, b) = (self.name(a), self.name(b ^ formula.is_negated()));
                vec![vec![a, b], vec![!a, !b]]
            }
            Gate::And(operands) if formula.is_negated() => {
                vec![
                    self.conjuncts(operands, ABSORBED_PER_CLAUSE)
                        .into_iter()
                        .map(|lit| !lit)
                        .collect(),
                ]
            }
            _ => vec![vec![self.name(formula)]],
        };
        self.define_all();
        clauses
    }

    /// A literal that is equivalent to `formula`.
    pub fn literal(&mut self, formula: Lit) -> varisat::Lit {
        let lit = self.name(formula);
        self.define_all();
        lit
    }

    fn name(&mut self, formula: Lit) -> varisat::Lit {
        let lit = *self.encoded[formula.var()].get_or_insert_with(|| {
            self.undefined.push(formula.var());
            self.sink.new_lit()
        });
        lit ^ formula.is_negated()
    }

    /// The leaves of a tree of conjunctions. A gate that nothing else reads needs no variable.
    fn conjuncts(&mut self, operands: [Lit; 2], mut shared_allowance: usize) -> Vec<varisat::Lit> {
        let mut pending = operands.to_vec();
        let mut leaves = Vec::new();
        while let Some(lit) = pending.pop() {
            match self.graph.as_and(lit) {
                Some(operands)
                    if self.readers[lit.var()] == 1 && self.encoded[lit.var()].is_none() =>
                {
                    pending.extend(operands)
                }
                Some(operands) if shared_allowance > 0 => {
                    shared_allowance -= 1;
                    pending.extend(operands);
                }
                _ => leaves.push(self.name(lit)),
            }
        }
        leaves
    }

    fn define_all(&mut self) {
        while let Some(node) = self.undefined.pop() {
            let out = self.name(Lit::positive(node));
            match self.graph.gate(node) {
                Gate::Free => {}
                Gate::False => self.sink.add_clause(&[!out]),
                Gate::And(operands) => {
                    let mut clause = self.conjuncts(operands, 0);
                    for lit in &mut clause {
                        self.sink.add_clause(&[!out, *lit]);
                        *lit = !*lit;
                    }
                    clause.push(out);
                    self.sink.add_clause(&clause);
                }
                Gate::Xor([a, b]) => self.define_mux(out, [a, !b, b]),
                Gate::Mux(operands) => self.define_mux(out, operands),
            }
        }
    }

    fn define_mux(&mut self, out: varisat::Lit, operands: [Lit; 3]) {
        let [select, a, b] = operands.map(|lit| self.name(lit));
        if a != !b {
            // Implied by the rest, but these propagate before the selector is known.
            self.sink.add_clause(&[!a, !b, out]);
            self.sink.add_clause(&[a, b, !out]);
        }
        for clause in [
            [!select, !a, out],
            [!select, a, !out],
            [select, !b, out],
            [select, b, !out],
        ] {
            self.sink.add_clause(&clause);
        }
    }
}
