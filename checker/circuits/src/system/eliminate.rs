//! From AND gates to a smaller netlist, by variable elimination on functions.
//!
//! A gate is folded into its readers whenever their covers then have no more cubes, that is clauses,
//! than before. That recovers XORs and multiplexers, and every survivor stays a total function of
//! its fan-in, which the solver's cones and justification depend on.

use arrayvec::ArrayVec;
use vouch_circuits::{Circuit, Lit};
use vouch_sat::Netlist;

use super::truth::{Covers, MAX_VARS, VARS, apply, depends_on};
use crate::graph::{Signal, first_gate};

/// Copying a gate into more readers than this hardly ever saves clauses.
const MOST_READERS: usize = 4;
/// Wider gates leave learnt clauses too few variables to talk about.
const WIDEST_CONJUNCTION: usize = 32;

/// A function of some earlier variables.
#[derive(Clone, Debug, Default)]
struct Cell {
    fanins: ArrayVec<u32, MAX_VARS>,
    table: u64,
}

impl Cell {
    /// This cell with `inner` in place of the fan-in `var`, unless that is too wide or constant.
    fn absorbing(&self, var: u32, inner: &Cell, width: usize) -> Option<Cell> {
        let mut fanins = inner.fanins.clone();
        let mut arguments = ArrayVec::<u64, MAX_VARS>::new();
        for &fanin in &self.fanins {
            if fanin != var && !fanins.contains(&fanin) {
                fanins.try_push(fanin).ok()?;
            }
            let position = fanins.iter().position(|&other| other == fanin);
            arguments.push(position.map_or(inner.table, |at| VARS[at]));
        }
        if fanins.len() > width {
            return None;
        }
        let table = apply(self.table, &arguments);
        let mut kept = Cell::default();
        arguments.clear();
        for (at, &fanin) in fanins.iter().enumerate() {
            arguments.push(VARS[kept.fanins.len().min(MAX_VARS - 1)]);
            if depends_on(table, at) {
                kept.fanins.push(fanin);
            }
        }
        let is_full = kept.fanins.len() == fanins.len();
        kept.table = if is_full {
            table
        } else {
            apply(table, &arguments)
        };
        (!kept.fanins.is_empty()).then_some(kept)
    }
}

struct Eliminator {
    first_gate: usize,
    /// Per variable; the leaves' are empty.
    cells: Vec<Cell>,
    /// Per variable, the number of cells that read it; a kept variable has one more.
    readers: Vec<u32>,
    kept: Vec<bool>,
    covers: Covers,
}

/// Returns the netlist and each surviving variable's literal in it. The leaves keep their numbers,
/// and `kept` survive. Gates must be folded and hashed.
pub fn to_netlist(
    circuit: &Circuit,
    kept: impl IntoIterator<Item = Lit>,
    eliminate: bool,
) -> (Netlist, Vec<Option<vouch_sat::Lit>>) {
    let mut eliminator = Eliminator::new(circuit, kept);
    if eliminate {
        // Narrow cells first, so that XORs and multiplexers form before their parts grow apart.
        eliminator.eliminate(3, 1);
        eliminator.eliminate(MAX_VARS, 1);
        eliminator.eliminate(MAX_VARS, MOST_READERS);
    }
    eliminator.finish(if eliminate { WIDEST_CONJUNCTION } else { 0 })
}

impl Eliminator {
    fn new(circuit: &Circuit, kept_lits: impl IntoIterator<Item = Lit>) -> Eliminator {
        let mut cells = vec![Cell::default(); first_gate(circuit)];
        cells.extend(circuit.gates.iter().map(|&[left, right]| Cell {
            fanins: [left, right].iter().map(|lit| lit.var() as u32).collect(),
            table: VARS[0].negated_if(left.is_negated()) & VARS[1].negated_if(right.is_negated()),
        }));
        let mut kept = vec![false; cells.len()];
        kept_lits.into_iter().for_each(|lit| kept[lit.var()] = true);
        let mut eliminator = Eliminator {
            first_gate: first_gate(circuit),
            readers: Vec::new(),
            cells,
            kept,
            covers: Covers::default(),
        };
        eliminator.count_readers();
        eliminator
    }

    /// Also empties the cells that nothing reads.
    fn count_readers(&mut self) {
        self.readers = self.kept.iter().map(|&kept| u32::from(kept)).collect();
        for var in (self.first_gate..self.cells.len()).rev() {
            if self.readers[var] == 0 {
                self.cells[var].fanins.clear();
            }
            for &fanin in &self.cells[var].fanins {
                self.readers[fanin as usize] += 1;
            }
        }
    }

    fn clause_count(&mut self, table: u64) -> usize {
        self.covers.of(table).len() + self.covers.of(!table).len()
    }

    /// One pass from the leaves up. A gate's readers come later, so they are still the ones that
    /// the pass began with, or fewer.
    fn eliminate(&mut self, width: usize, most_readers: usize) {
        let is_candidate = |var: usize| {
            var >= self.first_gate && !self.kept[var] && self.readers[var] as usize <= most_readers
        };
        let mut readers = vec![ArrayVec::<u32, MOST_READERS>::new(); self.cells.len()];
        for (var, cell) in self.cells.iter().enumerate() {
            for &fanin in cell
                .fanins
                .iter()
                .filter(|&&fanin| is_candidate(fanin as usize))
            {
                readers[fanin as usize].push(var as u32);
            }
        }
        let mut merged = ArrayVec::<Cell, MOST_READERS>::new();
        'gates: for (var, readers) in readers.iter().enumerate().filter(|(_, r)| !r.is_empty()) {
            merged.clear();
            let (mut before, mut after) = (self.clause_count(self.cells[var].table), 0);
            for &reader in readers {
                let reader = &self.cells[reader as usize];
                let Some(cell) = reader.absorbing(var as u32, &self.cells[var], width) else {
                    continue 'gates;
                };
                before += self.clause_count(reader.table);
                after += self.clause_count(cell.table);
                merged.push(cell);
            }
            if after <= before {
                for (&reader, cell) in readers.iter().zip(merged.drain(..)) {
                    self.cells[reader as usize] = cell;
                }
            }
        }
        self.count_readers();
    }

    /// Writes the cells out, joining trees of conjunctions into gates of up to `widest` operands.
    fn finish(mut self, widest: usize) -> (Netlist, Vec<Option<vouch_sat::Lit>>) {
        // Per variable: the literal of it that is a conjunction, and that conjunction's operands.
        let mut conjunctions: Vec<Option<(Lit, Vec<Lit>)>> = vec![None; self.cells.len()];
        for (var, cell) in self
            .cells
            .iter()
            .enumerate()
            .filter(|(_, c)| !c.fanins.is_empty())
        {
            let mut is_one_cube =
                |&negate: &bool| self.covers.of(cell.table.negated_if(negate)).len() == 1;
            let Some(negate) = [false, true].into_iter().find(&mut is_one_cube) else {
                continue;
            };
            let mut operands = Vec::new();
            for (at, negated) in self.covers.of(cell.table.negated_if(negate))[0].lits() {
                let operand = Lit::positive(cell.fanins[at] as usize) ^ negated;
                let is_private = self.readers[operand.var()] == 1;
                match conjunctions[operand.var()].take_if(|(lit, inner)| {
                    is_private && *lit == operand && operands.len() + inner.len() < widest
                }) {
                    Some((_, inner)) => {
                        self.readers[operand.var()] = 0;
                        operands.extend(inner);
                    }
                    None => operands.push(operand),
                }
            }
            operands.sort_unstable();
            operands.dedup();
            conjunctions[var] = Some((Lit::positive(var) ^ negate, operands));
        }

        let mut netlist = Netlist::new(self.first_gate - 1);
        let mut map: Vec<_> = (0..self.first_gate)
            .map(|var| Some(vouch_sat::Lit::positive(var)))
            .collect();
        for (var, cell) in self.cells.iter().enumerate().skip(self.first_gate) {
            let lit_of =
                |var: usize, negated: bool| map[var].expect("a read gate survives") ^ negated;
            let gate = match &conjunctions[var] {
                _ if self.readers[var] == 0 => None,
                Some((lit, operands)) => {
                    let operands: Vec<_> = operands
                        .iter()
                        .map(|l| lit_of(l.var(), l.is_negated()))
                        .collect();
                    Some(netlist.add_and(&operands) ^ lit.is_negated())
                }
                None => {
                    let [when_true, when_false] = [cell.table, !cell.table].map(|table| {
                        let cubes = self.covers.of(table).to_vec().into_iter();
                        cubes.map(|cube| {
                            cube.lits()
                                .map(|(at, negated)| lit_of(cell.fanins[at] as usize, negated))
                        })
                    });
                    Some(netlist.add_gate(when_true, when_false))
                }
            };
            map.push(gate);
        }
        (netlist, map)
    }
}
