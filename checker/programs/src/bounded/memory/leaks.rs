//! Whether a live heap object cannot be reached.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Operator, Sign};

use super::{Memory, Object, Objects, WORK_PER_OBJECT, object};
use crate::bounded::Halt;
use crate::bounded::words::{FALSE, TRUE, Word, Words};
use crate::semantics::memory::CELL;

/// Stands for all roots. No link leads to it, since object 0 is never live.
const ROOT: u32 = 0;
/// One question about a tangled heap must not fill the memory.
const MOST_SHORTCUTS: usize = 2_000_000;
const WORK_PER_VARIABLE: u64 = 2;
const WORK_PER_CELL: u64 = 30;

/// From an object to another, on the runs where a condition holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: u32,
    to: u32,
    when: Word,
}

impl Memory {
    pub fn has_leak(
        &mut self,
        words: &mut Words,
        objects: &Objects,
        variables: impl Iterator<Item = Word>,
    ) -> Result<Word, Halt> {
        if !self.has_heap {
            return Ok(FALSE);
        }
        let mut links = Vec::new();
        for variable in variables {
            words.work += WORK_PER_VARIABLE;
            link(words, &mut links, ROOT, TRUE, variable);
        }
        let mut heap = BTreeMap::new();
        for number in objects.keys().into_iter().map(|number| number as u32) {
            words.work += WORK_PER_OBJECT;
            let object = object(objects, number);
            if object.is_live != FALSE {
                self.link_cells(words, &mut links, number, object);
                if self.shapes[number as usize].on_heap {
                    heap.insert(number, object.is_live);
                }
            }
        }
        words.work += WORK_PER_OBJECT * links.len() as u64;
        let surely = surely_reached(&links);
        heap.retain(|number, _| !surely.contains(number));
        links.retain(|link| heap.contains_key(&link.to));
        for link in links.iter_mut().filter(|link| surely.contains(&link.from)) {
            link.from = ROOT;
        }
        let reached = reached(words, heap.keys().copied(), links)?;
        Ok(heap.iter().fold(FALSE, |any, (number, &is_live)| {
            let is_lost = words.and(is_live, !reached[number]);
            words.or(any, is_lost)
        }))
    }

    fn link_cells(
        &mut self,
        words: &mut Words,
        links: &mut Vec<Link>,
        number: u32,
        object: &Object,
    ) {
        let (shape, contents) = (self.shapes[number as usize], &object.contents);
        let from = if shape.on_heap { number } else { ROOT };
        let mut cells = Vec::new();
        if !self.layers.spots(contents.below).is_empty() {
            let layer = self.layers.seal(words, contents);
            for &offset in self.layers.spots(layer).iter() {
                cells.push((offset, self.layers.read(words, layer, CELL, offset)));
            }
        } else if contents.has_tags {
            let cell = |at| Some((self.layers.offset(at), contents.cells.get(at)?.word));
            cells.extend(contents.cells.keys().into_iter().filter_map(cell));
        }
        words.work += WORK_PER_CELL * cells.len() as u64;
        cells.retain(|cell| words.is_tagged(cell.1));
        for cell in &mut cells {
            cell.0 = words.apply(Operator::Less(Sign::Unsigned), cell.0, shape.size);
        }
        cells.dedup();
        for (is_inside, word) in cells {
            let counts = words.and(object.is_live, is_inside);
            link(words, links, from, counts, word);
        }
    }
}

fn link(words: &mut Words, links: &mut Vec<Link>, from: u32, condition: Word, pointer: Word) {
    if words.is_tagged(pointer) {
        for case in words.cases(pointer).iter().filter(|it| it.object != ROOT) {
            let (to, when) = (case.object, words.and(condition, case.when));
            links.extend((when != FALSE).then_some(Link { from, to, when }));
        }
    }
}

fn surely_reached(links: &[Link]) -> FxHashSet<u32> {
    let mut sure: Vec<&Link> = links.iter().filter(|link| link.when == TRUE).collect();
    sure.sort_unstable();
    let (mut reached, mut pending) = (FxHashSet::default(), vec![ROOT]);
    while let Some(from) = pending.pop() {
        if reached.insert(from) {
            let onward = &sure[sure.partition_point(|link| link.from < from)..];
            let onward = onward.iter().take_while(|link| link.from == from);
            pending.extend(onward.map(|link| link.to));
        }
    }
    reached
}

/// When each object is reached. They are taken out one by one, with shortcuts in their place, which
/// deals with cycles exactly and takes linear time on a list.
fn reached(
    words: &mut Words,
    objects: impl Iterator<Item = u32>,
    links: Vec<Link>,
) -> Result<FxHashMap<u32, Word>, Halt> {
    // A link is filed under the end that is taken out first, which is the greater.
    let mut filed: BTreeMap<u32, BTreeMap<(u32, u32), Word>> =
        objects.map(|object| (object, BTreeMap::new())).collect();
    let file = |filed: &mut BTreeMap<u32, BTreeMap<_, _>>, words: &mut Words, link: Link| {
        let Link { from, to, when } = link;
        if from != to && when != FALSE {
            let either = filed.entry(from.max(to)).or_default().entry((from, to));
            let either = either.or_insert(FALSE);
            *either = words.or(*either, when);
        }
    };
    for link in links {
        file(&mut filed, words, link);
    }
    let (mut taken_out, mut shortcuts) = (Vec::new(), 0);
    while let Some((object, links)) = filed.pop_last() {
        let (inward, outward): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|it| it.0.1 == object);
        shortcuts += inward.len() * outward.len();
        if shortcuts > MOST_SHORTCUTS {
            return Err(Halt::TooLarge);
        }
        for &((from, _), first) in &inward {
            for &((_, to), second) in &outward {
                let when = words.and(first, second);
                file(&mut filed, words, Link { from, to, when });
            }
        }
        taken_out.push((object, inward));
    }
    let mut reached = FxHashMap::from_iter([(ROOT, TRUE)]);
    for (object, inward) in taken_out.into_iter().rev() {
        let when = inward.into_iter().fold(FALSE, |any, ((from, _), when)| {
            let comes = words.and(reached[&from], when);
            words.or(any, comes)
        });
        reached.insert(object, when);
    }
    Ok(reached)
}
