//! What a clock's edge samples, and what it then writes.

use std::rc::Rc;

use vouch_words::Operand;

use crate::execute::{Layer, Wait};
use crate::graph::{FALSE, Graph, Pieces};
use crate::tree::Place;

/// When something is sampled.
#[derive(Clone)]
pub struct Tick {
    /// The bits whose rising edges count.
    pub levels: Vec<Operand>,
    /// How many registers lie in the clock's path, one after another.
    pub round: usize,
    /// The inputs' and registers' bits that the clock is made of, apart from latches.
    pub sources: Rc<[Operand]>,
    /// The index of its run, unless it sees only the values from before the edge (16.5.1).
    pub run: Option<usize>,
    pub place: Place,
}

impl Tick {
    pub fn new(clock: &Wait, run: Option<usize>, place: Place) -> Tick {
        Tick {
            levels: clock.levels.clone(),
            round: 0,
            sources: Rc::default(),
            run,
            place,
        }
    }
}

/// An assignment to a register, or to some bits of a word of a memory.
#[derive(Clone)]
pub struct Write {
    pub tick: Tick,
    pub layer: Layer,
    pub enable: Operand,
    pub address: Option<Operand>,
    pub lowest: usize,
    pub value: Operand,
}

impl Write {
    pub fn sampled(&mut self) -> Vec<&mut Operand> {
        [&mut self.enable, &mut self.value]
            .into_iter()
            .chain(&mut self.address)
            .collect()
    }
}

/// The value after these writes, of which the later wins. Where two processes write one word at
/// once, either may be the later, so the bits are `x`.
pub fn apply<'a>(
    graph: &mut Graph,
    mut value: Operand,
    writes: impl IntoIterator<Item = &'a Write>,
) -> Operand {
    let writes = Vec::from_iter(writes);
    let has_rivals = writes
        .iter()
        .any(|write| write.tick.run != writes[0].tick.run);
    let mut done = 0;
    // Writes to the bytes of one word need only one port.
    for port in writes.chunk_by(|a, b| a.address == b.address) {
        let mut word = Pieces::default();
        for write in port {
            let earlier = if has_rivals { &writes[..done] } else { &[] };
            let collisions = Vec::from_iter(earlier.iter().map(|it| collides(graph, write, it)));
            let collides = graph.any_of(collisions);
            let bits = graph.known_if(!collides, write.value);
            word.write(graph, write.lowest, bits, write.enable);
            done += 1;
        }
        value = match port[0].address {
            Some(address) => graph.store(value, address, &word),
            None => word.read(graph, 0..graph.width(value), |graph, kept| {
                graph.slice(value, kept.start, kept.len())
            }),
        };
    }
    value
}

fn collides(graph: &mut Graph, write: &Write, earlier: &Write) -> Operand {
    let end = |it: &Write| it.lowest + graph.width(it.value);
    let overlap = write.lowest < end(earlier) && earlier.lowest < end(write);
    let agree = (write.lowest, write.value) == (earlier.lowest, earlier.value);
    match (write.address, earlier.address) {
        (Some(a), Some(b)) if write.tick.run != earlier.tick.run && overlap && !agree => {
            let is_same = match graph.is_constant(a) && graph.is_constant(b) {
                true => FALSE.negated_if(a == b),
                false => graph.equal(a, b),
            };
            graph.and(is_same, earlier.enable)
        }
        _ => FALSE,
    }
}
