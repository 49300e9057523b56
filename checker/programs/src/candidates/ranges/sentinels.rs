//! Guessing that a scan stops where an earlier block has stored what it looks for.
//!
//! After `a[n] = 0`, the loop `while (a[i]) i++;` keeps `a[n] == 0` and `i <= n`.

use vouch_programs::{LocationId, Operator, Sign, Sort, TermId};

use super::cells::{indices, read_by};
use super::loops::Loops;
use crate::symbolic::Calls;

impl Loops<'_, '_> {
    pub fn sentinels(&mut self, at: LocationId) -> Vec<TermId> {
        let (block, mut guesses) = (self.block(at), Vec::new());
        let Some(lap) = block.arrival(at) else {
            return guesses;
        };
        let scanned = read_by(self.prover.algebra(), &[lap.guard]);
        for (address, value) in self.stored_before(at) {
            let algebra = self.prover.algebra();
            for &read in &scanned {
                let Some([now, end]) = indices(algebra, [read, address]) else {
                    continue;
                };
                let element = algebra.apply(Operator::Load(algebra.terms.sort(value)), &[address]);
                guesses.push(algebra.equal(element, value));
                guesses.extend(
                    [[now, end], [end, now]].map(|[a, b]| algebra.at_most(Sign::Signed, a, b)),
                );
            }
        }
        guesses
    }

    /// The addresses and numbers that the blocks on the way to a loop store, as far as its variables can say them.
    fn stored_before(&mut self, at: LocationId) -> Vec<(TermId, TermId)> {
        let (scope, mut stores) = (self.prover.machine.scope(at), Vec::new());
        for from in self.prover.machine.flow.points.clone() {
            let block = self.prover.machine.block(from, Calls::Summarised);
            let Some(arrival) = block.arrival(at).filter(|_| from != at) else {
                continue;
            };
            let holders = scope.symbols.iter().map(|&it| (arrival.state.get(it), it));
            let terms = &self.prover.machine.algebra.terms;
            let holders = Vec::from_iter(holders.filter(|it| terms.as_constant(it.0).is_none()));
            for &(address, value) in &block.stores {
                let both = [address, value].map(|it| self.replace(it, holders.clone()));
                let [address, value] = both.map(|it| self.simplified(at, it));
                if matches!(self.prover.algebra().terms.sort(value), Sort::Bits(_))
                    && [address, value].iter().all(|&it| self.is_admitted(at, it))
                {
                    stores.push((address, value));
                }
            }
        }
        stores
    }
}
