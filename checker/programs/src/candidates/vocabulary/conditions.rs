//! The formulas that are candidates as they stand, and those that guard others.

use vouch_formats::program::{Operator, Sign, Sort, TermId, Value};

use super::{Collector, MAX_POINTERS, NEARBY_BLOCKS, Quantity, distinct};
use crate::symbolic::{Calls, State};

const MAX_CHARACTERS: usize = 2;

impl Collector<'_, '_> {
    pub fn pointer_predicates(
        &mut self,
        pointers: &[TermId],
        everything: &[TermId],
    ) -> Vec<TermId> {
        let (algebra, width) = (&mut self.machine.algebra, self.machine.program.pointer_bits);
        let statics = self.machine.program.statics.len();
        let objects =
            everything
                .iter()
                .filter_map(|&term| match *algebra.terms.as_constant(term)? {
                    Value::Pointer { object, .. } if object as usize <= statics => Some(object),
                    _ => None,
                });
        let objects = distinct([0].into_iter().chain(objects), MAX_POINTERS).into_iter();
        let mut others: Vec<TermId> = objects
            .map(|at| algebra.terms.constant(Value::pointer(width, at, 0)))
            .collect();
        let byte = Operator::Load(Sort::Bits(8));
        let reads_text = everything
            .iter()
            .any(|&term| algebra.operator(term) == Some(byte));
        let mut predicates = Vec::new();
        for &pointer in pointers {
            predicates.extend(
                [Operator::IsLive, Operator::IsOnHeap].map(|is| algebra.apply(is, &[pointer])),
            );
            predicates.extend(
                others
                    .iter()
                    .map(|&other| algebra.same_object(pointer, other)),
            );
            others.push(pointer);
        }
        // A scan for the end of a string stays in an object whose last byte is zero.
        for pointer in others.into_iter().skip(1).filter(|_| reads_text) {
            let size = self.machine.algebra.apply(Operator::Size, &[pointer]);
            let size = self.machine.evaluate(&State::default(), size);
            let algebra = &mut self.machine.algebra;
            let (last, offset) = (algebra.add_number(size, -1), algebra.offset(pointer));
            let distance = algebra.subtract(last, offset);
            let end = algebra.advance(pointer, distance);
            let (last_byte, zero) = (
                algebra.apply(byte, &[end]),
                algebra.number(Sort::Bits(8), 0),
            );
            predicates.push(algebra.equal(last_byte, zero));
        }
        predicates
    }

    /// For the targets of the location's block, the conditions of getting there, less one at most.
    pub fn safety_conditions(&mut self) -> Vec<TermId> {
        const MAX_CONDITIONS: usize = 4;
        let block = self.machine.block(self.at, Calls::Summarised);
        let algebra = &mut self.machine.algebra;
        let mut predicates = Vec::new();
        for &(_, guard) in block.failures.iter().take(MAX_CONDITIONS) {
            let mut conditions = algebra.conjuncts(&[guard]);
            conditions.retain(|&condition| self.scope.admits(algebra, condition));
            conditions.drain(..conditions.len().saturating_sub(MAX_CONDITIONS));
            predicates.push(algebra.all(&conditions));
            for omitted in 0..conditions.len().saturating_sub(1) {
                predicates.push(
                    algebra.all(&[&conditions[..omitted], &conditions[omitted + 1..]].concat()),
                );
            }
        }
        predicates
    }

    /// Whether a character ends a string, the program's conditions, parities if it looks at any,
    /// and whether a loop has yet to run.
    pub fn guards(
        &mut self,
        conditions: &[TermId],
        quantities: &[Quantity],
        everything: &[TermId],
    ) -> Vec<TermId> {
        let algebra = &mut self.machine.algebra;
        let end = algebra.number(Sort::Bits(8), 0);
        let mut guards = self.scope.symbols.clone();
        guards.retain(|&symbol| algebra.terms.sort(symbol) == Sort::Bits(8));
        guards.truncate(MAX_CHARACTERS);
        guards
            .iter_mut()
            .for_each(|character| *character = algebra.equal(*character, end));
        guards.extend(conditions);
        guards.retain(|&guard| {
            algebra
                .terms
                .cone([guard])
                .iter()
                .all(|&part| !algebra.operator(part).is_some_and(Operator::reads_memory))
        });
        let divides = |&term: &TermId| {
            matches!(
                algebra.operator(term),
                Some(Operator::Remainder(_) | Operator::BitAnd)
            )
        };
        if everything.iter().any(divides) {
            for quantity in quantities.iter().take(3) {
                let sort = algebra.terms.sort(quantity.term);
                let [zero, two] = [0, 2].map(|number| algebra.number(sort, number));
                let parity =
                    algebra.apply(Operator::Remainder(Sign::Signed), &[quantity.term, two]);
                guards.push(algebra.equal(parity, zero));
            }
        }
        let ranks = &self.machine.flow.ranks;
        let mut earlier = self.machine.flow.points.clone();
        earlier.retain(|from| ranks[from.index()] < ranks[self.at.index()]);
        for from in earlier.into_iter().rev().take(NEARBY_BLOCKS) {
            let block = self.machine.block(from, Calls::Summarised);
            let algebra = &mut self.machine.algebra;
            for arrival in block
                .arrivals
                .iter()
                .filter(|arrival| arrival.to == self.at)
            {
                for &symbol in self
                    .scope
                    .symbols
                    .iter()
                    .filter(|&at| self.changed.contains(at))
                {
                    let start = arrival.state.get(symbol);
                    if algebra.as_number(start, Sign::Signed).is_some() {
                        guards.push(algebra.equal(symbol, start));
                    }
                }
            }
        }
        let algebra = &self.machine.algebra;
        distinct(
            guards.into_iter().map(|guard| algebra.literal(guard).0),
            usize::MAX,
        )
    }
}
