//! The operators that read memory.

use vouch_programs::{Operator, Sign, Sort};

use super::{Memory, Object};
use crate::formula::{FALSE, Function, TRUE, Word};
use crate::progress::Result;
use crate::symbolic::paths::{Guard, Paths};
use crate::symbolic::{Datum, NO_OBJECT, object};

impl Memory {
    /// An operator that reads memory at a pointer.
    pub fn read(
        &self,
        paths: &mut Paths,
        operator: Operator,
        at: Datum,
        guard: Guard,
    ) -> Result<Datum> {
        let sized = Sort::Bits(self.width);
        Ok(Datum::plain(match operator {
            Operator::Load(sort) => {
                let size = sort.bytes().expect("it can be stored");
                let datum = self.cells.read(paths, at, size, guard)?.datum;
                match sort {
                    Sort::Pointer(_) => return Ok(datum),
                    _ => datum.value,
                }
            }
            Operator::HoldsPointer(_) if self.abstinence.stores_no_pointer => FALSE,
            Operator::HoldsPointer(size) => self.cells.read(paths, at, size, guard)?.has_tag,
            Operator::IsLive => self.is_live(paths, at.object, guard)?,
            Operator::Size => {
                self.attribute(paths, at.object, guard, (Function::Size, sized), |it| {
                    it.size
                })
            }
            Operator::IsOnHeap if self.abstinence.has_no_heap => FALSE,
            Operator::IsOnHeap => {
                let unknown = (Function::IsOnHeap, Sort::Bool);
                self.attribute(paths, at.object, guard, unknown, |it| {
                    Word::Bool(it.on_heap)
                })
            }
            _ => unreachable!("{operator:?} does not read at a pointer"),
        }))
    }

    pub fn tag(&self, paths: &mut Paths, at: Datum, guard: Guard) -> Result<Word> {
        Ok(self.cells.read(paths, at, 1, guard)?.datum.object)
    }

    pub fn is_live(&self, paths: &mut Paths, number: Word, guard: Guard) -> Result<Word> {
        let mut lasts = (paths.words).apply(
            Operator::LessOrEqual(Sign::Unsigned),
            &[number, object(self.statics)],
        );
        if lasts != TRUE {
            let life = self.lives.read(paths, self.start(number), 1, guard)?;
            let is_set = paths.words.differ(life.datum.value, Word::Bits(8, 0));
            lasts = paths.words.or(lasts, is_set);
        }
        let is_object = paths.words.differ(number, NO_OBJECT);
        Ok(paths.words.and(is_object, lasts))
    }

    /// What an object was made with. Of a stranger it is unknown, but it never changes.
    fn attribute(
        &self,
        paths: &mut Paths,
        number: Word,
        guard: Guard,
        (function, sort): (Function, Sort),
        of: impl Fn(&Object) -> Word,
    ) -> Word {
        if let Word::Bits(_, number) = number
            && let Some(known) = self.objects.get(&number)
        {
            return of(known);
        }
        let cases = paths.cases(number, guard).unwrap_or_else(|| {
            let case = |&known: &u64| (paths.words.equal(number, object(known)), object(known));
            self.objects
                .keys()
                .map(case)
                .chain([(TRUE, number)])
                .collect()
        });
        let mut result = None;
        for (condition, number) in cases.into_iter().rev() {
            let value = match number {
                Word::Bits(_, known) if self.objects.contains_key(&known) => {
                    of(&self.objects[&known])
                }
                _ => paths.words.function(function, [number, NO_OBJECT], sort),
            };
            result = Some(
                paths
                    .words
                    .choose(condition, value, result.unwrap_or(value)),
            );
        }
        result.expect("there is a case")
    }
}
