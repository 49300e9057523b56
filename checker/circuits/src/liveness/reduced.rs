//! A smaller model for one justice property, and the way back from what is found on it.

use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Pace, Stopped};

use super::finding::Finding;
use super::lasso::Lasso;
use super::ranking::Ranking;
use crate::graph::first_gate;
use crate::settings::Settings;
use crate::simplify::{self, WayBack};

pub struct Reduced<'a> {
    model: &'a Circuit,
    /// Its one justice property has the literals of the model's, and then those of fairness.
    pub circuit: Circuit,
    ways_back: Vec<WayBack>,
}

impl<'a> Reduced<'a> {
    /// Keeps the property's cone, and merges the signals that are equal in every reachable state.
    pub fn new(model: &'a Circuit, index: usize, seed: u64, pace: &Pace) -> Result<Self, Stopped> {
        let mut as_bads = model.select(&[]);
        // Simplifications keep bad signals in their places, and there must be one.
        as_bads.bads = [&model.justice[index][..], &model.fairness, &[Lit::FALSE]].concat();
        let normal = simplify::normalize_each(&as_bads);
        let (mut circuit, mut ways_back) = simplify::without_constant_latches(normal);
        let settings = Settings {
            seed,
            ..Settings::default()
        };
        if let Some(smaller) = simplify::merge_equivalent_signals(&circuit, &settings, pace)? {
            circuit = smaller.circuit;
            ways_back.push(smaller.way_back);
        }
        circuit.bads.pop();
        circuit.justice = vec![std::mem::take(&mut circuit.bads)];
        Ok(Reduced {
            model,
            circuit,
            ways_back,
        })
    }

    /// The same about the model.
    pub fn translate(self, finding: Finding) -> Finding {
        match finding {
            Finding::Lasso(Lasso { run, loop_start }) => {
                let run =
                    (self.ways_back.iter().rev()).fold(run, |run, way| way.translate_run(run));
                Finding::Lasso(Lasso { run, loop_start })
            }
            Finding::Ranking(ranking) => Finding::Ranking(self.translate_ranking(ranking)),
        }
    }

    /// The ranking's signals travel as the clauses of an invariant, after which come the equalities.
    fn translate_ranking(self, ranking: Ranking) -> Ranking {
        let (own, logic) = (&self.circuit, &*ranking.circuit);
        let shift = |lit: Lit| match lit.var() < first_gate(own) {
            true => lit,
            false => Lit::positive(lit.var() + own.gates.len()) ^ lit.is_negated(),
        };
        let regions = [ranking.is_in_cubes, ranking.is_in_shoal];
        let carried = [&regions[..], &logic.bads, &ranking.digits, &ranking.awaited].concat();
        let shift_latch = |latch: &Latch| Latch {
            next: shift(latch.next),
            reset: shift(latch.reset),
        };
        let inner = Invariant {
            latches: logic.latches[own.latches.len()..]
                .iter()
                .map(shift_latch)
                .collect(),
            gates: logic.gates.iter().map(|gate| gate.map(shift)).collect(),
            clauses: carried.iter().map(|&lit| vec![!shift(lit)]).collect(),
        };
        let outer =
            (self.ways_back.into_iter()).rfold(inner, |it, way| way.translate_invariant(it));
        let mut circuit = outer.to_itemized_witness(&self.model.select(&[]));
        let mut bads = circuit.bads.split_off(circuit.bads.len() - carried.len());
        let awaited = bads.split_off(bads.len() - ranking.awaited.len());
        let digits = bads.split_off(bads.len() - ranking.digits.len());
        let regions = Vec::from_iter(bads.drain(..regions.len()));
        let mut is_in_cubes = regions[0];
        for is_unequal in std::mem::replace(&mut circuit.bads, bads) {
            circuit.gates.push([!is_unequal, is_in_cubes]);
            is_in_cubes = circuit.gate_lit(circuit.gates.len() - 1);
        }
        Ranking {
            circuit: Box::new(circuit),
            is_in_cubes,
            is_in_shoal: regions[1],
            digits,
            awaited,
        }
    }
}
