//! A procedure's locations, nested by their loops (Bourdoncle's weak topological order).

use rustc_hash::FxHashMap;
use vouch_source::{Error, Place};

use super::{LocationId, ProcedureId, Program};

/// Whoever walks the components recurses.
const MAX_LOOP_NESTING: usize = 4096;

/// Every edge leads to a later location, or to the head of a loop that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Component {
    Location(LocationId),
    /// A jump may enter the body without passing the head.
    Loop {
        head: LocationId,
        body: Vec<Component>,
    },
}

/// A location as the depth-first search found it.
struct Visit {
    location: LocationId,
    /// How many locations were found before it.
    arrival: usize,
    is_head: bool,
    /// The rank of the head of the closest loop around it, its own aside.
    parent: Option<usize>,
}

impl Program {
    /// The locations that the procedure's entry leads to.
    pub fn components(&self, procedure: ProcedureId) -> Vec<Component> {
        let visits = self.find_loops(procedure);
        let (mut outermost, mut bodies) = (Vec::new(), vec![Vec::new(); visits.len()]);
        for (rank, visit) in visits.iter().enumerate().rev() {
            let (head, mut body) = (visit.location, std::mem::take(&mut bodies[rank]));
            body.reverse();
            let siblings = (visit.parent).map_or(&mut outermost, |parent| &mut bodies[parent]);
            siblings.push(match visit.is_head {
                true => Component::Loop { head, body },
                false => Component::Location(head),
            });
        }
        outermost.reverse();
        outermost
    }

    /// Of all procedures.
    pub fn loop_heads(&self) -> Vec<LocationId> {
        let procedures = (0..self.procedures.len() as u32).map(ProcedureId);
        let visits = procedures.flat_map(|it| self.find_loops(it));
        Vec::from_iter(visits.filter(|it| it.is_head).map(|it| it.location))
    }

    /// Jumps can nest loops to any depth, however flat the text is.
    pub fn check_loop_nesting(&self) -> Result<(), Error> {
        for procedure in (0..self.procedures.len() as u32).map(ProcedureId) {
            let mut depths = Vec::new();
            for visit in self.find_loops(procedure) {
                let around = visit.parent.map_or(0, |parent| depths[parent]);
                depths.push(around + 1);
                if visit.is_head && around == MAX_LOOP_NESTING {
                    let at = self.location(visit.location).position;
                    let cause = format!("loops are nested more than {MAX_LOOP_NESTING} deep");
                    let error = Error::new(Place::Line(at.line.max(1) as usize), cause);
                    return Err(error.in_file(&self.files[at.file as usize]));
                }
            }
        }
        Ok(())
    }

    /// Havlak's algorithm: a loop is the descendants of its head that lead back there. Inner loops
    /// are found first, and each then stands in the search as its head alone.
    fn find_loops(&self, procedure: ProcedureId) -> Vec<Visit> {
        let mut visits = self.reverse_postorder(self.procedure(procedure).entry);
        let ranks: FxHashMap<LocationId, usize> =
            visits.iter().map(|visit| visit.location).zip(0..).collect();
        let mut sources = vec![Vec::new(); visits.len()];
        for (rank, visit) in visits.iter().enumerate() {
            for edge in &self.location(visit.location).edges {
                sources[ranks[&edge.to]].push(rank);
            }
        }
        // A union-find forest, whose roots are the heads of the outermost loops so far.
        let mut merged: Vec<usize> = (0..visits.len()).collect();
        for head in (0..visits.len()).rev() {
            let mut pending = std::mem::take(&mut sources[head]);
            while let Some(mut source) = pending.pop() {
                if source < head || visits[source].arrival < visits[head].arrival {
                    sources[head].push(source);
                    continue;
                }
                visits[head].is_head = true;
                while merged[source] != source {
                    merged[source] = merged[merged[source]];
                    source = merged[source];
                }
                if source != head {
                    (merged[source], visits[source].parent) = (head, Some(head));
                    pending.extend(std::mem::take(&mut sources[source]));
                }
            }
        }
        visits
    }

    /// A location's *rank* is its index here.
    fn reverse_postorder(&self, entry: LocationId) -> Vec<Visit> {
        let mut arrivals = FxHashMap::from_iter([(entry, 0)]);
        let (mut order, mut path) = (Vec::new(), vec![(entry, 0)]);
        while let Some((location, next)) = path.pop() {
            let Some(edge) = self.location(location).edges.get(next) else {
                order.push(Visit {
                    location,
                    arrival: arrivals[&location],
                    is_head: false,
                    parent: None,
                });
                continue;
            };
            path.push((location, next + 1));
            if !arrivals.contains_key(&edge.to) {
                arrivals.insert(edge.to, arrivals.len());
                path.push((edge.to, 0));
            }
        }
        order.reverse();
        order
    }
}
