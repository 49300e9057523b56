//! Reading a deduction.

use vouch_acsl::Contracts;
use vouch_acsl::cut::{Phase, Place};
use vouch_programs::{TermId, VariableId};
use vouch_source::Error;

use super::Reader;
use crate::programs::syntax::PHASES;
use crate::programs::{Binder, Deduction, Step};

const ITEMS: &str =
    "define, changes, value, by-arithmetic, for, instance, witness, difference, count or unfold";

impl Reader<'_> {
    pub(super) fn deduction(mut self, contracts: Option<&Contracts>) -> Result<Deduction, Error> {
        let cause = "a deduction is for a program with contracts";
        let contracts = contracts.ok_or_else(|| self.lines.error(cause))?;
        let mut deduction = Deduction::default();
        while self.takes("by-contract") {
            deduction
                .by_contract
                .push(self.word("a function")?.to_owned());
        }
        let outline = (contracts.expanded(&deduction.by_contract))
            .map_err(|name| self.missing("contract that may stand in for", name))?;
        let mut reader = Reader {
            rest: self.rest,
            ..Reader::new(self.lines, &outline)
        };
        while reader.peek().is_some() {
            reader.item(&mut deduction)?;
        }
        Ok(Deduction {
            terms: reader.terms,
            ..deduction
        })
    }

    fn item(&mut self, into: &mut Deduction) -> Result<(), Error> {
        let step = match self.word(ITEMS)? {
            "define" => return self.define(|this| this.term(0)).map(drop),
            "changes" => {
                let (head, range) = (self.location()?, [self.term(0)?, self.term(0)?]);
                into.changes.entry(head).or_default().push(range);
                return Ok(());
            }
            "value" => {
                let (ghost, place) = (self.new_ghost(into)?, self.place()?);
                into.values.push((ghost, place, self.term(0)?));
                return Ok(());
            }
            "by-arithmetic" => return self.place().map(|it| _ = into.by_arithmetic.insert(it)),
            "for" => {
                into.proofs.push((self.place()?, Vec::new()));
                return Ok(());
            }
            "instance" => Step::Instance(self.binder()?, self.term(0)?),
            "witness" => {
                let ghost = self.new_ghost(into)?;
                Step::Witness(self.binder()?, ghost)
            }
            "difference" => {
                let (ghost, mut sums) = (self.new_ghost(into)?, vec![self.binder()?]);
                if self.takes("minus") {
                    sums.push(self.binder()?);
                }
                let mut points = Vec::new();
                while self.takes("point") {
                    points.push(self.term(0)?);
                }
                Step::Difference {
                    sums,
                    points,
                    ghost,
                }
            }
            "count" => {
                let ghost = self.new_ghost(into)?;
                Step::Count(self.binder()?, [self.term(0)?, self.term(0)?], ghost)
            }
            "unfold" => Step::Unfolding(self.binder()?, self.term(0)?),
            other => return Err(self.unexpected(ITEMS, other)),
        };
        let cause = "a step must follow \"for PLACE\"";
        let (_, steps) = into
            .proofs
            .last_mut()
            .ok_or_else(|| self.lines.error(cause))?;
        steps.push(step);
        Ok(())
    }

    /// A name and a width.
    fn new_ghost(&mut self, into: &mut Deduction) -> Result<usize, Error> {
        let number = self.program.variables.len() + into.ghosts.len();
        let ghost = self.define(|this| this.ghost(number))?;
        into.ghosts.push(self.terms.sort(ghost));
        Ok(into.ghosts.len() - 1)
    }

    fn place(&mut self) -> Result<Place, Error> {
        let location = self.location()?;
        let phase = PHASES.iter().find(|it| self.takes(it.0));
        Ok((location, phase.map_or(Phase::Plain, |it| it.1)))
    }

    fn binder(&mut self) -> Result<Binder, Error> {
        let (place, index) = (self.place()?, self.number("the number of a binder")?);
        let mut around: Vec<(VariableId, TermId)> = Vec::new();
        while self.takes("with") {
            around.push((self.variable()?, self.term(0)?));
        }
        Ok(Binder {
            place,
            index,
            around,
        })
    }
}
