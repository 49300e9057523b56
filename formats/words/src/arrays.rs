//! Arrays as trees of words. A constant address touches one path, and the rest is shared, so a
//! table that is filled by thousands of writes costs no more than its contents.

use std::rc::Rc;

use vouch_circuits::Lit;

use super::words::Gates;

/// The signals of a node. The depth is at most the width of an address.
#[derive(Clone)]
pub enum Bits {
    /// A bit-vector, or every element of an array alike.
    Word(Rc<[Lit]>),
    /// The elements whose highest address bit is 0, and those where it is 1.
    Halves(Rc<[Bits; 2]>),
}

impl From<Vec<Lit>> for Bits {
    fn from(word: Vec<Lit>) -> Bits {
        Bits::Word(word.into())
    }
}

impl Bits {
    /// From the bits of all elements, in order of address.
    pub fn from_flat(lits: &[Lit], width: usize) -> Bits {
        if lits.len() == width {
            return Bits::Word(lits.into());
        }
        let (low, high) = lits.split_at(lits.len() / 2);
        Bits::join([low, high].map(|half| Bits::from_flat(half, width)))
    }

    /// The inverse of [`Bits::from_flat`], for addresses of this many bits.
    pub fn flat(&self, address: usize) -> Vec<Lit> {
        match self {
            Bits::Word(word) => word.repeat(1 << address),
            Bits::Halves(halves) => halves
                .each_ref()
                .map(|half| half.flat(address - 1))
                .concat(),
        }
    }

    /// # Panics
    /// If it is an array with different elements.
    pub fn word(&self) -> &[Lit] {
        match self {
            Bits::Word(word) => word,
            Bits::Halves(_) => unreachable!("the reader has checked the sorts"),
        }
    }

    fn join(halves: [Bits; 2]) -> Bits {
        Bits::Halves(Rc::new(halves))
    }

    fn halves(&self) -> [&Bits; 2] {
        match self {
            Bits::Word(_) => [self, self],
            Bits::Halves(halves) => halves.each_ref(),
        }
    }
}

impl Gates {
    pub(crate) fn ite(&mut self, select: Lit, then: &Bits, otherwise: &Bits) -> Bits {
        match (then, otherwise) {
            (Bits::Word(a), Bits::Word(b)) => self.choose(select, a, b).into(),
            (Bits::Halves(a), Bits::Halves(b)) if Rc::ptr_eq(a, b) => then.clone(),
            _ => Bits::join(
                [0, 1].map(|half| self.ite(select, then.halves()[half], otherwise.halves()[half])),
            ),
        }
    }

    pub(crate) fn same(&mut self, a: &Bits, b: &Bits) -> Lit {
        if let (Bits::Word(a), Bits::Word(b)) = (a, b) {
            return self.equal(a, b);
        }
        let [low, high] = [0, 1].map(|half| self.same(a.halves()[half], b.halves()[half]));
        self.and(low, high)
    }

    pub(crate) fn read(&mut self, array: &Bits, address: &[Lit]) -> Bits {
        let (Bits::Halves(halves), Some((&top, rest))) = (array, address.split_last()) else {
            return array.clone();
        };
        if top.var() == 0 {
            return self.read(&halves[usize::from(top == Lit::TRUE)], rest);
        }
        let [low, high] = halves.each_ref().map(|half| self.read(half, rest));
        self.ite(top, &high, &low)
    }

    /// The array is unchanged unless `enabled`.
    pub(crate) fn write(
        &mut self,
        array: &Bits,
        address: &[Lit],
        element: &Bits,
        enabled: Lit,
    ) -> Bits {
        match address.split_last() {
            _ if enabled == Lit::FALSE => array.clone(),
            None => self.ite(enabled, element, array),
            Some((&top, rest)) => Bits::join([0, 1].map(|half| {
                let enabled = self.and(enabled, top ^ (half == 0));
                self.write(array.halves()[half], rest, element, enabled)
            })),
        }
    }
}
