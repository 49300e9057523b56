//! Watch lists, all in one pool so that neighbouring variables' lists share cache lines.

use crate::arena::ClauseRef;
use crate::lit::Lit;

const BINARY: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    /// Another literal of the clause: while it is true, the clause need not be read.
    pub blocker: Lit,
    /// Unless this is enabled (see `Cone`), the clause takes no part in a query.
    pub guard: u32,
    clause: u32,
}

impl Watch {
    pub fn new(blocker: Lit, guard: u32, clause: ClauseRef, binary: bool) -> Watch {
        Watch {
            blocker,
            guard,
            clause: clause.0 | if binary { BINARY } else { 0 },
        }
    }

    #[inline]
    pub fn clause(self) -> ClauseRef {
        ClauseRef(self.clause & !BINARY)
    }

    /// Whether the blocker is the clause's only other literal.
    #[inline]
    pub fn is_binary(self) -> bool {
        self.clause & BINARY != 0
    }

    pub fn move_to(&mut self, clause: ClauseRef) {
        self.clause = self.clause & BINARY | clause.0;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct List {
    pub start: u32,
    pub end: u32,
    limit: u32,
}

/// Per literal, the clauses to visit when it becomes false.
#[derive(Debug)]
pub struct Watches {
    pub lists: Vec<List>,
    pub pool: Vec<Watch>,
}

impl Watches {
    /// Empty lists for so many variables.
    pub fn new(vars: usize) -> Watches {
        Watches {
            lists: vec![List::default(); 2 * vars],
            pool: Vec::new(),
        }
    }

    pub fn extend(&mut self, vars: usize) {
        self.lists.resize(2 * vars, List::default());
    }

    /// Makes room for so many further watches.
    pub fn reserve(&mut self, lit: Lit, count: u32) {
        let list = self.lists[lit.index()];
        if list.end + count > list.limit {
            self.grow(lit, count as usize);
        }
    }

    #[inline]
    pub fn push(&mut self, lit: Lit, watch: Watch) {
        let list = self.lists[lit.index()];
        if list.end == list.limit {
            self.grow(lit, 2);
        }
        let list = &mut self.lists[lit.index()];
        self.pool[list.end as usize] = watch;
        list.end += 1;
    }

    /// Doubling bounds the abandoned space by the space in use.
    #[cold]
    fn grow(&mut self, lit: Lit, room: usize) {
        let list = &mut self.lists[lit.index()];
        let (start, length) = (self.pool.len(), (list.end - list.start) as usize);
        self.pool
            .extend_from_within(list.start as usize..list.end as usize);
        self.pool
            .resize(start + 2 * length + room, Watch::default());
        *list = List {
            limit: u32::try_from(self.pool.len()).expect("the watches exceed 48 GiB"),
            start: start as u32,
            end: (start + length) as u32,
        };
    }

    pub fn remove(&mut self, lit: Lit, clause: ClauseRef) {
        let list = self.lists[lit.index()];
        let watches = &self.pool[list.start as usize..list.end as usize];
        if let Some(at) = watches.iter().rposition(|watch| watch.clause() == clause) {
            self.swap_remove(lit, list.start + at as u32);
        }
    }

    pub fn retain(&mut self, lit: Lit, keep: impl Fn(&Watch) -> bool) {
        let list = self.lists[lit.index()];
        for at in (list.start..list.end).rev() {
            if !keep(&self.pool[at as usize]) {
                self.swap_remove(lit, at);
            }
        }
    }

    /// Removes the watch at this position of the pool from the literal's list.
    #[inline]
    pub fn swap_remove(&mut self, lit: Lit, at: u32) {
        let list = &mut self.lists[lit.index()];
        list.end -= 1;
        self.pool[at as usize] = self.pool[list.end as usize];
    }

    pub fn for_each(&mut self, mut visit: impl FnMut(&mut Watch)) {
        for list in &self.lists {
            self.pool[list.start as usize..list.end as usize]
                .iter_mut()
                .for_each(&mut visit);
        }
    }
}
