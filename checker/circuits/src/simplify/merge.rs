//! Rebuilding a circuit: substitution, structural hashing and the cone of influence.

use rustc_hash::FxHashMap;
use vouch_circuits::{Builder, Circuit, Latch, Lit, Node};
use vouch_evidence::circuits::Invariant;

use super::way_back::{Simplified, WayBack};
use crate::graph::{first_gate, identity, image};

/// What these of the bad signals, and the constraints, depend on.
pub fn cone_of(parent: &Circuit, bads: impl IntoIterator<Item = usize>) -> Simplified {
    let bads: Vec<Lit> = (bads.into_iter().map(|bad| parent.bad_signals()[bad])).collect();
    rebuild(parent, identity(parent), &bads)
}

/// Replaces each variable by its leader, an earlier literal that it equals in every reachable
/// state, and keeps what the bad signals and constraints then depend on. The equalities, which
/// must be inductive together, become the first clauses of the invariant.
pub fn merge(parent: &Circuit, leaders: Vec<Lit>) -> Simplified {
    rebuild(parent, leaders, parent.bad_signals())
}

fn rebuild(parent: &Circuit, mut leaders: Vec<Lit>, bads: &[Lit]) -> Simplified {
    let mut equalities = Invariant::default();
    let first_gate = first_gate(parent);
    let mut operands = parent.gates.clone();
    let mut known = FxHashMap::with_capacity_and_hasher(operands.len(), Default::default());
    for var in 1..parent.var_count() {
        let (own, leader) = (Lit::positive(var), leaders[var]);
        let mut rebuilt = own;
        if let Node::And(left, right) = parent.node(var) {
            rebuilt = Builder::fold(image(&leaders, left), image(&leaders, right)).unwrap_or_else(
                |pair| {
                    operands[var - first_gate] = pair;
                    *known.entry(pair).or_insert(own)
                },
            );
            rebuilt = if rebuilt == own {
                own
            } else {
                image(&leaders, rebuilt)
            };
        }
        leaders[var] = if leader == own {
            rebuilt
        } else {
            image(&leaders, leader)
        };
        // An equality that follows from its operands' needs no clause.
        if leaders[var] != rebuilt {
            let clauses = [[own, !leader], [!own, leader]].into_iter();
            let open = clauses.filter(|clause| clause[1] != Lit::TRUE);
            let without_false = |clause: [Lit; 2]| clause.into_iter().filter(|&l| l != Lit::FALSE);
            (equalities.clauses).extend(open.map(|clause| without_false(clause).collect()));
        }
    }

    let mut needed = vec![false; parent.var_count()];
    needed[0] = true;
    let mut pending = [bads, &parent.constraints].concat();
    while let Some(lit) = pending.pop() {
        let var = leaders[lit.var()].var();
        if !std::mem::replace(&mut needed[var], true) {
            match parent.node(var) {
                Node::And(..) => pending.extend(operands[var - first_gate]),
                Node::Latch(at) => {
                    pending.extend([parent.latches[at].next, parent.latches[at].reset])
                }
                Node::False | Node::Input(_) => {}
            }
        }
    }

    let origins: Vec<Lit> = (identity(parent).into_iter())
        .filter(|lit| needed[lit.var()])
        .collect();
    let mut numbers = vec![Lit::FALSE; parent.var_count()];
    for (var, origin) in origins.iter().enumerate() {
        numbers[origin.var()] = Lit::positive(var);
    }
    let rename = |lit: Lit| image(&numbers, image(&leaders, lit));
    let mut circuit = Circuit::default();
    for origin in &origins {
        match parent.node(origin.var()) {
            Node::False => {}
            Node::Input(_) => circuit.inputs += 1,
            Node::Latch(at) => circuit.latches.push(Latch {
                next: rename(parent.latches[at].next),
                reset: rename(parent.latches[at].reset),
            }),
            Node::And(..) => (circuit.gates).push(operands[origin.var() - first_gate].map(rename)),
        }
    }
    circuit.bads = bads.iter().copied().map(rename).collect();
    circuit.constraints = parent.constraints.iter().copied().map(rename).collect();
    circuit.constraints.retain(|&lit| lit != Lit::TRUE);
    Simplified {
        circuit,
        way_back: WayBack::new(parent, origins, equalities),
    }
}
