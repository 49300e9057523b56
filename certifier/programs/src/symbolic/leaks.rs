//! Whether a heap object has been lost.
//!
//! One has if and only if there is a set of live heap objects, not empty, that nothing outside it
//! points into. New unknowns choose the set. So in every run the formula can be given the true
//! answer, which is all that a proof of safety needs, and it is false if nothing is lost.

use std::collections::BTreeMap;

use vouch_programs::{Operator, Sign, Sort};

use super::memory::Memory;
use super::paths::{Guard, Paths};
use super::{Datum, NO_OBJECT, object};
use crate::formula::{FALSE, TRUE, Word};
use crate::progress::Result;

/// `variables` are the objects of all variables. Memory must have no strangers.
pub fn leaked(
    paths: &mut Paths,
    memory: &Memory,
    variables: impl Iterator<Item = Word>,
    guard: Guard,
) -> Result<Word> {
    let is_live = |paths: &mut Paths, number: u64| -> Result<Word> {
        let is_born = paths.relative(memory.objects[&number].birth, guard);
        let is_live = memory.is_live(paths, object(number), guard)?;
        Ok(paths.words.and(is_born, is_live))
    };
    let mut suspects = BTreeMap::new();
    for &number in &memory.heap {
        suspects.insert(number, is_live(paths, number)?);
    }
    suspects.retain(|_, is_live| *is_live != FALSE);
    if suspects.is_empty() {
        return Ok(FALSE);
    }

    // Conditions and tags, by the heap object that holds them, or under `None` for the roots.
    let roots = variables
        .filter(|&tag| tag != NO_OBJECT)
        .map(|tag| (TRUE, tag));
    let mut pointers = BTreeMap::from([(None, roots.collect::<Vec<_>>())]);
    for (&number, offsets) in &memory.tagged {
        let (holder, is_live) = (memory.objects[&number], is_live(paths, number)?);
        let held = pointers
            .entry(holder.on_heap.then_some(number))
            .or_default();
        for &value in offsets.iter().filter(|_| is_live != FALSE) {
            let is_inside = paths
                .words
                .apply(Operator::Less(Sign::Unsigned), &[value, holder.size]);
            let tag = memory.tag(
                paths,
                Datum {
                    object: object(number),
                    value,
                },
                guard,
            )?;
            held.push((paths.words.and(is_live, is_inside), tag));
        }
        held.dedup();
    }

    let mut reached = vec![None];
    while let Some(holder) = reached.pop() {
        for pointer in pointers.get(&holder).into_iter().flatten() {
            if let (TRUE, Word::Bits(_, number)) = *pointer
                && suspects.remove(&number).is_some()
            {
                reached.push(Some(number));
            }
        }
    }

    let words = &mut paths.words;
    let mut formula = FALSE;
    for is_lost in suspects.values_mut() {
        let is_chosen = words.unknown(Sort::Bool);
        *is_lost = words.and(*is_lost, is_chosen);
        formula = words.or(formula, *is_lost);
    }
    for (holder, held) in pointers {
        let is_excused = holder.and_then(|holder| suspects.get(&holder).copied());
        for (counts, tag) in held {
            words.check_size()?;
            let targets = words.choices(&tag).map(<[u64]>::to_vec);
            for target in targets.unwrap_or_else(|| suspects.keys().copied().collect()) {
                let Some(&is_lost) = suspects.get(&target) else {
                    continue;
                };
                let points_there = words.equal(tag, object(target));
                let points_there = words.and(counts, points_there);
                let enters = words.and(points_there, is_lost);
                let is_closed = words.implies(enters, is_excused.unwrap_or(FALSE));
                formula = words.and(formula, is_closed);
            }
        }
    }
    Ok(formula)
}
