//! Shape analysis: proofs about lists and trees of any size.
//!
//! It follows [shapes](vouch_shapes) from cut to cut. One that arrives and is not covered there is made more
//! general, and followed in turn. When none is left, those at the cuts are the proof. If a target is met
//! instead, the search starts again and keeps more detail.
//!
//! | File | Job |
//! |---|---|
//! | `numbers` | Forgets dead variables, and numbers that keep changing |
//! | `graph` | A shape's nodes, as the pointers between them |
//! | `classes` | Learns which objects form lists, and through which fields |
//! | `fold` | Turns those objects into segments |

mod classes;
mod fold;
mod graph;
mod numbers;

use std::collections::{BTreeMap, BTreeSet};

use vouch_evidence::programs::{Evidence, Shapes};
use vouch_programs::{LocationId, Program};
use vouch_runtime::{Reason, Stopped};
use vouch_shapes::{Event, Run, Shape};

use self::classes::Classes;
use self::fold::Kinds;
use self::numbers::Numbers;
use crate::search::{Answer, Search, gave_up};
use crate::symbolic::Flow;

const MOST_SHAPES: usize = 20_000;
/// Besides the static objects.
const MOST_NODES: usize = 48;
/// A location to which more paths lead from the cuts before it is a cut too.
const MOST_PATHS: u64 = 24;
const WORK_PER_STEP: u64 = 1_200;
const WORK_PER_COMPARISON: u64 = 100;
const WORK_PER_ATTEMPT: u64 = 400;
const WORK_PER_FOLDED_NODE: u64 = 10_000;

/// What shapes keep of the numbers in heap blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    None,
    /// Their ranges, but not in which order they come in a list.
    Ranges,
    /// A segment has only links with the same constants.
    Order,
}

/// Why a search with one detail has ended without a proof.
enum Setback {
    /// Something has been learnt about the classes, which makes the kinds so far obsolete.
    Restart,
    Failure(&'static str),
    Stopped,
}

impl From<Stopped> for Setback {
    fn from(_: Stopped) -> Setback {
        Setback::Stopped
    }
}

/// Whether the program may build a list.
pub fn is_for(program: &Program) -> bool {
    program.uses_heap() && program.stores_pointers()
}

pub fn search(search: Search) -> Answer {
    let initial = Shape::initial(search.program);
    let initial = initial.ok_or_else(|| gave_up("shapes are not for unbounded integers"))?;
    let flow = Flow::of_all_steps(search.program);
    let (cuts, mut classes, mut cause) = (cuts(search.program, &flow), Classes::default(), "");
    for detail in [Detail::None, Detail::Ranges, Detail::Order] {
        cause = loop {
            let analysis = Analysis {
                search,
                flow: &flow,
                cuts: &cuts,
                classes: &mut classes,
                numbers: Numbers::new(search.program, &flow, detail),
                kinds: Kinds::new(search.program, detail),
                shapes: BTreeMap::new(),
                pending: BTreeSet::new(),
                count: 0,
            };
            match analysis.run(&initial) {
                Ok(shapes) => return Ok(Evidence::Shapes(shapes)),
                Err(Setback::Restart) => {}
                Err(Setback::Failure(cause)) => break cause,
                Err(Setback::Stopped) => return Err(Reason::Stopped),
            }
        };
    }
    Err(gave_up(cause))
}

/// The loop heads, and the joins that keep the paths between cuts few.
fn cuts(program: &Program, flow: &Flow) -> BTreeSet<LocationId> {
    let mut order = Vec::from_iter((0..program.locations.len() as u32).map(LocationId));
    order.sort_by_key(|at| flow.ranks[at.index()]);
    let (mut paths, mut cuts) = (vec![0; order.len()], BTreeSet::new());
    for at in order {
        let (location, own) = (program.location(at), paths[at.index()]);
        let is_cut = flow.is_head[at.index()] || own > MOST_PATHS && !location.edges.is_empty();
        cuts.extend(is_cut.then_some(at));
        for edge in &location.edges {
            paths[edge.to.index()] += if is_cut { 1 } else { own.max(1) };
        }
    }
    cuts
}

struct Analysis<'a> {
    search: Search<'a>,
    flow: &'a Flow,
    cuts: &'a BTreeSet<LocationId>,
    classes: &'a mut Classes,
    numbers: Numbers<'a>,
    kinds: Kinds,
    /// By cut, and by how many were found before.
    shapes: BTreeMap<LocationId, BTreeMap<usize, Shape>>,
    /// Those that are to be followed, each after the rank of its cut.
    pending: BTreeSet<(u32, usize, LocationId)>,
    count: usize,
}

impl Analysis<'_> {
    /// The last pass changes nothing, and so does just what the certifier will.
    fn run(mut self, initial: &Shape) -> Result<Shapes, Setback> {
        let program = self.search.program;
        loop {
            let before = self.count;
            self.follow_all_again();
            self.follow(program.procedure(program.start).entry, initial.clone())?;
            while let Some((_, number, at)) = self.pending.pop_first() {
                if let Some(shape) = self.shapes[&at].get(&number) {
                    self.follow(at, shape.clone())?;
                }
            }
            if self.count == before {
                let listed = |(at, all): (_, BTreeMap<_, _>)| (at, all.into_values().collect());
                return Ok(Shapes {
                    kinds: self.kinds.all,
                    at: self.shapes.into_iter().map(listed).collect(),
                });
            }
        }
    }

    fn follow_all_again(&mut self) {
        for (&at, all) in &self.shapes {
            (self.pending).extend(
                all.keys()
                    .map(|&number| (self.flow.ranks[at.index()], number, at)),
            );
        }
    }

    fn follow(&mut self, from: LocationId, shape: Shape) -> Result<(), Setback> {
        let mut run = Run::new(self.search.program, self.cuts, from, shape);
        while let Some(event) = run.next(&self.kinds.all) {
            self.search.pace.spend(WORK_PER_STEP)?;
            match event {
                Event::Step => {}
                Event::Arrival(at, shape) => self.arrive(at, shape)?,
                Event::Target(_) => {
                    return Err(Setback::Failure(
                        "the heap's shapes do not exclude every error",
                    ));
                }
                Event::Stuck(_) => {
                    return Err(Setback::Failure(
                        "shapes do not follow recursion, or a write to an unknown cell",
                    ));
                }
            }
        }
        Ok(())
    }

    fn arrive(&mut self, at: LocationId, arrived: Shape) -> Result<(), Setback> {
        let (statics, listed) = (
            self.search.program.statics.len(),
            self.shapes.entry(at).or_default(),
        );
        let pace = self.search.pace;
        let covers = |kinds: &Kinds, pattern: &Shape, shape: &Shape| {
            pattern.covers(shape, &kinds.all, statics, &mut || {
                pace.spend(WORK_PER_ATTEMPT).is_ok()
            })
        };
        pace.spend(WORK_PER_COMPARISON * listed.len() as u64)?;
        if listed
            .values()
            .rev()
            .any(|it| covers(&self.kinds, it, &arrived))
        {
            return Ok(());
        }
        pace.spend(WORK_PER_FOLDED_NODE * arrived.nodes.len() as u64)?;
        let (mut shape, links) = (arrived.clone(), self.kinds.link_count());
        self.numbers
            .forget_variables(at, &mut shape, &self.kinds.all);
        if self.classes.learn(&shape, &self.kinds) {
            return Err(Setback::Restart);
        }
        self.numbers.forget_cells(&mut shape, self.classes);
        let shape = self.kinds.fold(shape, self.classes, statics);
        if self.count == MOST_SHAPES || shape.nodes.len() > statics + MOST_NODES {
            return Err(Setback::Failure("the heap has too many shapes"));
        } else if !covers(&self.kinds, &shape, &arrived) {
            pace.spend(0)?;
            return Err(Setback::Failure("a heap could not be folded"));
        }
        listed.retain(|_, it| !covers(&self.kinds, &shape, it));
        listed.insert(self.count, shape);
        self.pending
            .insert((self.flow.ranks[at.index()], self.count, at));
        self.count += 1;
        if self.kinds.link_count() > links {
            self.follow_all_again();
        }
        Ok(())
    }
}
