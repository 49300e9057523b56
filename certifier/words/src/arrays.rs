//! Arrays as terms, whose elements become gates only at the addresses that a formula mentions.
//!
//! A read is followed back through writes and choices to a *free* array, whose element at that
//! address is a new word. An equality of arrays is a new variable. [`Arrays::add_axioms`] then says what
//! those must satisfy. Every axiom is true of any real arrays, so none can make a false goal provable.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuits::Lit;
use vouch_words::Sort;

use crate::formula::{Exhausted, Logic, Word, is_constant};

/// An index into [`Arrays::terms`].
pub type Array = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// With its own index, so that it equals no other term.
    Free(Array),
    /// Every element is this word.
    Filled(Word),
    /// An array, an address and the new element there.
    Write(Array, Word, Word),
    /// The first array if the literal holds, and else the second.
    Choice(Lit, Array, Array),
}

#[derive(Default)]
pub struct Arrays {
    terms: Vec<(Term, Sort)>,
    known: FxHashMap<(Term, Sort), Array>,
    elements: FxHashMap<(Array, Word), Word>,
    /// Each read of a free array, as the array, the address and the element.
    free_reads: Vec<(Array, Word, Word)>,
    equalities: Vec<([Array; 2], Lit)>,
}

impl Arrays {
    pub fn free(&mut self, sort: Sort) -> Array {
        self.term(Term::Free(self.terms.len()), sort)
    }

    pub fn term(&mut self, term: Term, sort: Sort) -> Array {
        if let Term::Choice(_, then, otherwise) = term
            && then == otherwise
        {
            return then;
        }
        *self.known.entry((term.clone(), sort)).or_insert_with(|| {
            self.terms.push((term, sort));
            self.terms.len() - 1
        })
    }

    pub fn equal(&mut self, logic: &mut Logic, a: Array, b: Array) -> Lit {
        let pair = [a.min(b), a.max(b)];
        match self.equalities.iter().find(|(known, _)| *known == pair) {
            _ if a == b => Lit::TRUE,
            Some(&(_, lit)) => lit,
            None => {
                self.equalities.push((pair, logic.gates.leaf()));
                self.equalities[self.equalities.len() - 1].1
            }
        }
    }

    pub fn read(
        &mut self,
        logic: &mut Logic,
        array: Array,
        address: &Word,
    ) -> Result<Word, Exhausted> {
        let root = self.past_other_addresses(array, address);
        let mut pending = vec![root];
        while let Some(&array) = pending.last() {
            logic.make_room(0)?;
            match self.element(logic, array, address) {
                Ok(element) => {
                    self.elements.insert((array, address.clone()), element);
                    pending.pop();
                }
                Err(earlier) => pending.push(earlier),
            }
        }
        Ok(self.elements[&(root, address.clone())].clone())
    }

    /// Skips the writes at other constant addresses, of which a table has thousands.
    fn past_other_addresses(&self, mut array: Array, address: &Word) -> Array {
        while let Term::Write(before, written, _) = &self.terms[array].0
            && written != address
            && is_constant(written)
            && is_constant(address)
        {
            array = *before;
        }
        array
    }

    /// The element, or an array whose element is needed first.
    fn element(&mut self, logic: &mut Logic, array: Array, address: &Word) -> Result<Word, Array> {
        let known = |array: Array| {
            let array = self.past_other_addresses(array, address);
            (self.elements.get(&(array, address.clone()))).ok_or(array)
        };
        if let Ok(element) = known(array) {
            return Ok(element.clone());
        }
        Ok(match &self.terms[array] {
            (Term::Filled(word), _) => word.clone(),
            (Term::Write(before, written, element), _) => match logic.gates.equal(address, written)
            {
                Lit::TRUE => element.clone(),
                hits => logic.gates.choose(hits, element, known(*before)?).into(),
            },
            &(Term::Choice(select, then, otherwise), _) => {
                (logic.gates.choose(select, known(then)?, known(otherwise)?)).into()
            }
            (Term::Free(_), sort) => {
                let element = logic.free(sort.width);
                (self.free_reads).push((array, address.clone(), element.clone()));
                element
            }
        })
    }

    /// Call this once, after all reads and comparisons.
    pub fn add_axioms(&mut self, logic: &mut Logic) -> Result<(), Exhausted> {
        let equalities = self.equalities.clone();
        // Arrays that are not equal differ at some address.
        for &([a, b], are_equal) in &equalities {
            let address = logic.free(self.terms[a].1.address);
            let (x, y) = (
                self.read(logic, a, &address)?,
                self.read(logic, b, &address)?,
            );
            let agree = logic.gates.equal(&x, &y);
            let is_shown = logic.gates.or(are_equal, !agree);
            logic.require(is_shown);
        }
        // Equal arrays agree at every address, of which only these can matter.
        let mut addresses = FxHashMap::default();
        for &([a, b], are_equal) in &equalities {
            let sort = self.terms[a].1;
            let own = || self.addresses(logic, sort);
            for address in addresses.entry(sort).or_insert_with(own).iter() {
                let (x, y) = (self.read(logic, a, address)?, self.read(logic, b, address)?);
                logic.equal_if(are_equal, &x, &y);
            }
        }
        // A free array has one element at one address. Two constant addresses are never the same.
        self.free_reads
            .sort_by_key(|(array, address, _)| (*array, is_constant(address)));
        for reads in self.free_reads.chunk_by(|a, b| a.0 == b.0) {
            for (at, (_, address, element)) in reads.iter().enumerate() {
                for other in reads[at + 1..].iter().take_while(|_| !is_constant(address)) {
                    logic.make_room(0)?;
                    let same = logic.gates.equal(address, &other.1);
                    logic.equal_if(same, element, &other.2);
                }
            }
        }
        Ok(())
    }

    /// Those that are read or written in arrays of this sort, and one that differs from them all and
    /// so stands for the rest. If there may be no such address, it is every address.
    fn addresses(&self, logic: &mut Logic, sort: Sort) -> Vec<Word> {
        let read =
            (self.free_reads.iter()).map(|(array, address, _)| (self.terms[*array].1, address));
        let written = self.terms.iter().filter_map(|(term, sort)| match term {
            Term::Write(_, address, _) => Some((*sort, address)),
            _ => None,
        });
        let mut seen = FxHashSet::default();
        let mentioned = read
            .chain(written)
            .filter(|it| it.0 == sort && seen.insert(it.1));
        let mut addresses = Vec::from_iter(mentioned.map(|(_, address)| address.clone()));
        let count = 2_usize.saturating_pow(sort.address as u32);
        if addresses.len() >= count {
            let bits = |number: usize| (0..sort.address).map(move |bit| number >> bit & 1 == 1);
            let constant = |number| Rc::from_iter(bits(number).map(|bit| Lit::FALSE ^ bit));
            return (0..count).map(constant).collect();
        }
        let other = logic.free(sort.address);
        for address in &addresses {
            let same = logic.gates.equal(address, &other);
            logic.require(!same);
        }
        addresses.push(other);
        addresses
    }
}
