//! Lemmas that IC3 workers pass to each other.
//!
//! Nothing is taken on trust: a worker checks each lemma against its own frames, so its invariant
//! stands alone. That costs one query, where finding the lemma cost dozens.

use std::sync::{Mutex, MutexGuard, PoisonError};

use vouch_sat::{Level, Lit};

/// Longer lemmas say too little to be worth another worker's query.
const LONGEST_OFFER: usize = 8;

#[derive(Clone, Debug)]
pub struct Offer {
    pub cube: Box<[Lit]>,
    pub level: Level,
    author: usize,
}

/// Every offer so far. Cubes are over latches, which all workers number alike.
#[derive(Debug, Default)]
pub struct Board(Mutex<Vec<Offer>>);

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
        self.board.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn offer(&self, cube: &[Lit], level: Level) {
        if cube.len() <= LONGEST_OFFER {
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
        self.early.extract_if(fresh.., is_due).collect()
    }
}
