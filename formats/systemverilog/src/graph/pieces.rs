//! What has been assigned to the bits of one signal, and under which conditions.

use std::collections::BTreeMap;
use std::ops::Range;

use vouch_words::Operand;

use super::{FALSE, Graph, TRUE};

/// A run of bits that are assigned together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    /// It means nothing unless they are assigned.
    pub value: Operand,
    pub is_assigned: Operand,
}

/// Pieces that do not overlap, each by its lowest bit. Bits that are never assigned have none.
#[derive(Clone, Default)]
pub struct Pieces(BTreeMap<usize, (usize, Piece)>);

impl Pieces {
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, Piece)> {
        (self.0.iter()).map(|(&start, &(end, piece))| (start..end, piece))
    }

    /// Cuts a range into pieces and the gaps between them, from the lowest bit upwards.
    pub fn within(
        &self,
        graph: &mut Graph,
        range: Range<usize>,
    ) -> Vec<(Range<usize>, Option<Piece>)> {
        let straddling = self.0.range(..range.start).next_back();
        let straddling = straddling.filter(|(_, (end, _))| *end > range.start);
        let (mut found, mut reached) = (Vec::new(), range.start);
        for (&start, &(end, piece)) in straddling.into_iter().chain(self.0.range(range.clone())) {
            if reached < start {
                found.push((reached..start, None));
            }
            let part = start.max(range.start)..end.min(range.end);
            let value = graph.slice(piece.value, part.start - start, part.len());
            reached = part.end;
            found.push((part, Some(Piece { value, ..piece })));
        }
        if reached < range.end {
            found.push((reached..range.end, None));
        }
        found
    }

    /// The value of some bits, with `earlier` giving those that may not be assigned.
    pub fn read(
        &self,
        graph: &mut Graph,
        range: Range<usize>,
        mut earlier: impl FnMut(&mut Graph, Range<usize>) -> Operand,
    ) -> Operand {
        let mut parts = Vec::new();
        for (part, piece) in self.within(graph, range).into_iter().rev() {
            parts.push(match piece {
                Some(Piece {
                    value,
                    is_assigned: TRUE,
                }) => value,
                Some(Piece { value, is_assigned }) => {
                    let earlier = earlier(graph, part);
                    graph.ite(is_assigned, value, earlier)
                }
                None => earlier(graph, part),
            });
        }
        graph.concat(&parts)
    }

    /// Assigns `value` from bit `lowest` upwards, if `when` holds.
    pub fn write(&mut self, graph: &mut Graph, lowest: usize, value: Operand, when: Operand) {
        let range = lowest..lowest + graph.width(value);
        self.split(graph, range.start);
        self.split(graph, range.end);
        let mut old = self.within(graph, range.clone());
        if when == TRUE {
            for (part, _) in old.drain(..) {
                self.0.remove(&part.start);
            }
            old.push((range, None));
        }
        for (part, old) in old {
            let value = graph.slice(value, part.start - lowest, part.len());
            let new = Some(Piece {
                value,
                is_assigned: TRUE,
            });
            self.put(part, either(graph, when, new, old));
        }
    }

    /// `then` if `select` holds, and else `otherwise`.
    pub fn merge(graph: &mut Graph, select: Operand, then: &Pieces, otherwise: &Pieces) -> Pieces {
        let end = |pieces: &Pieces| pieces.0.values().next_back().map_or(0, |&(end, _)| end);
        let mut merged = Pieces::default();
        for (outer, first) in then.within(graph, 0..end(then).max(end(otherwise))) {
            for (part, second) in otherwise.within(graph, outer.clone()) {
                let first = first.map(|piece| Piece {
                    value: graph.slice(piece.value, part.start - outer.start, part.len()),
                    ..piece
                });
                merged.put(part, either(graph, select, first, second));
            }
        }
        merged
    }

    fn put(&mut self, range: Range<usize>, piece: Option<Piece>) {
        if let Some(piece) = piece.filter(|piece| piece.is_assigned != FALSE) {
            self.0.insert(range.start, (range.end, piece));
        }
    }

    /// Makes sure that no piece has bits on both sides of a seam.
    fn split(&mut self, graph: &mut Graph, seam: usize) {
        if let Some((&start, &(end, piece))) = self.0.range(..seam).next_back()
            && seam < end
        {
            for part in [start..seam, seam..end] {
                let value = graph.slice(piece.value, part.start - start, part.len());
                self.put(part, Some(Piece { value, ..piece }));
            }
        }
    }
}

fn either(
    graph: &mut Graph,
    select: Operand,
    then: Option<Piece>,
    otherwise: Option<Piece>,
) -> Option<Piece> {
    let value = graph.ite(select, then.or(otherwise)?.value, otherwise.or(then)?.value);
    let [then, otherwise] = [then, otherwise].map(|it| it.map_or(FALSE, |it| it.is_assigned));
    let is_assigned = graph.ite(select, then, otherwise);
    Some(Piece { value, is_assigned })
}
