//! The formulas that are candidates as they stand, and those that guard others.

use vouch_programs::{Operator, Sign, Sort, TermId, Value};

use super::{Collector, MAX_POINTERS, NEARBY_BLOCKS, Quantity, distinct};
use crate::symbolic::{Calls, State};

// Each character and each parity is a guard, which costs a round.
const MAX_CHARACTERS: usize = 2;
const MAX_PARITIES: usize = 3;
/// How many of a block's targets give safety conditions, and how many conjuncts each has.
const MAX_CONDITIONS: usize = 4;
const LOAD_BYTE: Operator = Operator::Load(Sort::Bits(8));

impl Collector<'_, '_> {
    /// Whether pointers are live, on the heap, in one object, and in one that ends in a zero.
    pub fn pointer_predicates(
        &mut self,
        pointers: &[TermId],
        everything: &[TermId],
    ) -> Vec<TermId> {
        let (algebra, width) = (&mut self.machine.algebra, self.machine.program.pointer_bits);
        let statics = self.machine.program.statics.len();
        let object = |&term: &TermId| match *algebra.terms.as_constant(term)? {
            Value::Pointer { object, .. } if object as usize <= statics => Some(object),
            _ => None,
        };
        let objects = distinct([0].into_iter().chain(everything.iter().filter_map(object)));
        let objects: Vec<u32> = objects.take(MAX_POINTERS).collect();
        let start_of = |object| algebra.terms.constant(Value::pointer(width, object, 0));
        let mut others: Vec<TermId> = objects.into_iter().map(start_of).collect();
        let mut predicates = Vec::new();
        for &pointer in pointers {
            for operator in [Operator::IsLive, Operator::IsOnHeap] {
                predicates.push(algebra.apply(operator, &[pointer]));
            }
            for &other in &others {
                predicates.push(algebra.same_object(pointer, other));
            }
            others.push(pointer);
        }
        let reads_text = |&term: &TermId| algebra.operator(term) == Some(LOAD_BYTE);
        if everything.iter().any(reads_text) {
            let except_null = others[1..].iter();
            predicates.extend(except_null.map(|&pointer| self.ends_in_zero(pointer)));
        }
        predicates
    }

    /// A scan for the end of a string stays in an object whose last byte is zero.
    fn ends_in_zero(&mut self, pointer: TermId) -> TermId {
        let size = self.machine.algebra.apply(Operator::Size, &[pointer]);
        let size = self.machine.evaluate(&State::default(), size);
        let algebra = &mut self.machine.algebra;
        let (last, offset) = (algebra.add_number(size, -1), algebra.offset(pointer));
        let distance = algebra.subtract(last, offset);
        let end = algebra.advance(pointer, distance);
        let last_byte = algebra.apply(LOAD_BYTE, &[end]);
        let zero = algebra.number(Sort::Bits(8), 0);
        algebra.equal(last_byte, zero)
    }

    /// For each target of the location's block, the conditions on the way to it: all together, and
    /// with any one but the last left out.
    pub fn safety_conditions(&mut self) -> Vec<TermId> {
        let block = self.machine.block(self.at, Calls::Summarised);
        let algebra = &mut self.machine.algebra;
        let mut predicates = Vec::new();
        for &(_, guard) in block.failures.iter().take(MAX_CONDITIONS) {
            let mut conditions = algebra.conjuncts(&[guard]);
            conditions.retain(|&condition| self.scope.admits(algebra, condition));
            conditions.drain(..conditions.len().saturating_sub(MAX_CONDITIONS));
            predicates.push(algebra.all(&conditions));
            for omitted in 0..conditions.len().saturating_sub(1) {
                let others = [&conditions[..omitted], &conditions[omitted + 1..]].concat();
                predicates.push(algebra.all(&others));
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
        for character in &mut guards {
            *character = algebra.equal(*character, end);
        }
        guards.extend(conditions);
        let reads_memory = |part| algebra.operator(part).is_some_and(Operator::reads_memory);
        guards.retain(|&guard| !algebra.mentions(guard, reads_memory));
        let divides = |&term: &TermId| {
            matches!(
                algebra.operator(term),
                Some(Operator::Remainder(_) | Operator::BitAnd)
            )
        };
        if everything.iter().any(divides) {
            for quantity in quantities.iter().take(MAX_PARITIES) {
                let sort = algebra.terms.sort(quantity.term);
                let [zero, two] = [0, 2].map(|number| algebra.number(sort, number));
                let parity =
                    algebra.apply(Operator::Remainder(Sign::Signed), &[quantity.term, two]);
                guards.push(algebra.equal(parity, zero));
            }
        }
        guards.extend(self.starting_values());
        let algebra = &self.machine.algebra;
        distinct(guards.into_iter().map(|guard| algebra.literal(guard).0)).collect()
    }

    /// That the loop has not run yet: what it changes still has the constant that an earlier block
    /// gave it, as `i == 0` before `for (i = 0; ...)`.
    fn starting_values(&mut self) -> Vec<TermId> {
        let (ranks, mut equalities) = (&self.machine.flow.ranks, Vec::new());
        let mut earlier = self.machine.flow.points.clone();
        earlier.retain(|from| ranks[from.index()] < ranks[self.at.index()]);
        for from in earlier.into_iter().rev().take(NEARBY_BLOCKS) {
            let block = self.machine.block(from, Calls::Summarised);
            let algebra = &mut self.machine.algebra;
            for arrival in block.arrivals.iter().filter(|it| it.to == self.at) {
                let symbols = self.scope.symbols.iter();
                for &symbol in symbols.filter(|&symbol| self.changed.contains(symbol)) {
                    let start = arrival.state.get(symbol);
                    if algebra.as_number(start, Sign::Signed).is_some() {
                        equalities.push(algebra.equal(symbol, start));
                    }
                }
            }
        }
        equalities
    }
}
