//! Lemmas that IC3 workers pass to each other.
//!
//! Nothing is taken on trust: a worker checks each lemma against its own frames, so its invariant
//! stands alone. That costs one query, where finding the lemma cost dozens.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use vouch_sat::{Level, Lit};

use crate::standing::lock;

/// Longer lemmas say too little to be worth another worker's query.
const LONGEST_OFFER: usize = 8;

#[derive(Clone, Debug)]
pub struct Offer {
    pub cube: Box<[Lit]>,
    pub level: Level,
    author: usize,
}

/// A lemma that outlives its search: a cube of latches, and the last frame that excluded it.
pub type Hint = (Box<[Lit]>, Level);

/// Every offer so far. Cubes are over latches, which all workers number alike.
#[derive(Debug, Default)]
pub struct Board {
    offers: Mutex<Vec<Offer>>,
    takes_offers: bool,
    /// From earlier searches. Each is offered again for every frame up to its own.
    hints: Vec<Hint>,
    /// The frames of the first worker, once it has ended.
    leftovers: Mutex<Option<Vec<Hint>>>,
    highest_frame: AtomicUsize,
}

impl Board {
    pub fn new(hints: Vec<Hint>, takes_offers: bool) -> Board {
        Board {
            hints,
            takes_offers,
            ..Board::default()
        }
    }

    /// That any worker has opened.
    pub fn highest_frame(&self) -> usize {
        self.highest_frame.load(Relaxed)
    }

    /// What a later search may start from.
    pub fn into_hints(self) -> Vec<Hint> {
        lock(&self.leftovers).take().unwrap_or(self.hints)
    }
}

/// One worker's view of the board.
#[derive(Debug)]
pub struct Exchange<'a> {
    board: &'a Board,
    worker: usize,
    read: usize,
    /// Offers for frames that the worker has yet to open.
    early: Vec<Offer>,
}

impl<'a> Exchange<'a> {
    pub fn new(board: &'a Board, worker: usize) -> Exchange<'a> {
        Exchange {
            board,
            worker,
            read: 0,
            early: Vec::new(),
        }
    }

    fn offers(&self) -> MutexGuard<'a, Vec<Offer>> {
        lock(&self.board.offers)
    }

    pub fn reach_frame(&self, top: Level) {
        self.board.highest_frame.fetch_max(top.index(), Relaxed);
    }

    pub fn offer(&self, cube: &[Lit], level: Level) {
        if self.board.takes_offers && cube.len() <= LONGEST_OFFER {
            self.offers().push(Offer {
                cube: cube.into(),
                level,
                author: self.worker,
            });
        }
    }

    /// The others' offers up to this frame that have not been taken yet, oldest first.
    pub fn take(&mut self, top: Level, is_new_frame: bool) -> Vec<Offer> {
        let offers = self.offers();
        let unread = &offers[std::mem::replace(&mut self.read, offers.len())..];
        let fresh = if is_new_frame { 0 } else { self.early.len() };
        (self.early).extend(
            unread
                .iter()
                .filter(|offer| offer.author != self.worker)
                .cloned(),
        );
        let is_due = |offer: &mut Offer| offer.level <= top || offer.level == Level::INFINITE;
        let hints = if is_new_frame {
            &self.board.hints[..]
        } else {
            &[]
        };
        let hints = hints
            .iter()
            .filter(|hint| hint.1 >= top)
            .map(|(cube, _)| Offer {
                cube: cube.clone(),
                level: top,
                author: self.worker,
            });
        hints
            .chain(self.early.extract_if(fresh.., is_due))
            .collect()
    }

    /// Keeps the first worker's lemmas, with the hints for frames that it has not reached.
    pub fn leave(&self, lemmas: impl Iterator<Item = Hint>, top: Level) {
        if self.worker == 0 {
            let unused = self.board.hints.iter().filter(|hint| hint.1 > top).cloned();
            *lock(&self.board.leftovers) = Some(unused.chain(lemmas).collect());
        }
    }
}
