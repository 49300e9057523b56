//! Guessing the ranges of memory that each loop changes. The cut checks the guess.
//!
//! A write at a fixed place is a range. For any other, the user's `loop assigns` says what of that object
//! changes, or else all of it does.

use num_traits::ToPrimitive;
use vouch_acsl::CHANGES;
use vouch_acsl::cut::{Changes, Cut, Loop, Phase};
use vouch_programs::{
    LocationId, Node, Operator, Program, Sign, Sort, Statement, TermId, Value, VariableId,
};
use vouch_runtime::Stopped;

use super::execution::{Execution, Prepared};
use crate::search::Search;

/// Once a range is arbitrary, further writes may come within reach.
const MOST_TRIALS: usize = 4;
/// In bytes. No access is aligned to more.
const WIDEST_ACCESS: u32 = 16;

type Range = [TermId; 2];

/// The front end notes things about a byte in *shadows*, far past its object. Mostly a write changes
/// nothing there, and what the proof needs of them would be lost with a range.
pub fn guess(
    search: Search,
    outline: &mut Program,
    with_shadows: bool,
) -> Result<Changes, Stopped> {
    let mut changes = Changes::new();
    // The trials evaluate these, so they must be there before the first cut adds terms of its own.
    for (variable, id) in outline.variables.iter().zip((0..).map(VariableId)) {
        outline.terms.variable(id, variable.sort);
    }
    for _ in 0..MOST_TRIALS {
        let (cut, before) = (Cut::new(outline.clone(), &changes), changes.clone());
        let members = cut.loops.iter().flat_map(|it| &it.members).copied();
        let is_write = |at: &LocationId| {
            use Statement::*;
            let statement = cut
                .program
                .location(*at)
                .edges
                .first()
                .map(|it| &it.statement);
            matches!(statement, Some(Store { pointer, .. } | Fill { pointer, .. } | Copy { to: pointer, .. }) if pointer.index() < outline.terms.count())
        };
        let writes = Vec::from_iter(members.filter(is_write));
        if writes.is_empty() {
            break;
        }
        let mut prepared = Prepared::new(cut, writes.iter().copied());
        prepared.make_trial();
        let mut execution = Execution::new(search, &prepared);
        execution.prover.spend(0)?;
        for repetition in &prepared.cut.loops {
            let mut guesser = Guesser {
                execution: &mut execution,
                outline,
                repetition,
                with_shadows,
            };
            for &at in writes.iter().filter(|it| repetition.members.contains(it)) {
                for range in guesser.ranges(at).into_iter().flatten() {
                    let known = changes.entry(repetition.head).or_default();
                    known.extend((!known.contains(&range)).then_some(range));
                }
            }
        }
        if changes == before {
            break;
        }
    }
    Ok(changes)
}

struct Guesser<'g, 'a> {
    execution: &'g mut Execution<'a>,
    /// It gets the terms of the ranges.
    outline: &'g mut Program,
    repetition: &'g Loop,
    with_shadows: bool,
}

impl Guesser<'_, '_> {
    /// At the loop's head. The term is one of the outline's from before this trial.
    fn value(&mut self, phase: Phase, term: TermId) -> Option<TermId> {
        let at = self
            .execution
            .prepared
            .cut
            .location((self.repetition.head, phase))?;
        Some(
            self.execution
                .prover
                .machine
                .evaluate(self.execution.states.get(&at)?, term),
        )
    }

    fn base(&mut self, phase: Phase, term: TermId) -> Option<TermId> {
        let value = self.value(phase, term)?;
        Some(self.execution.algebra().base(value))
    }

    fn ranges(&mut self, at: LocationId) -> Option<Vec<Range>> {
        let (program, machine) = (
            &self.execution.prepared.cut.program,
            &mut self.execution.prover.machine,
        );
        let (state, bits) = (self.execution.states.get(&at)?, program.pointer_bits);
        let (written, length) = match program.location(at).edges[0].statement {
            Statement::Store { pointer, value } => (
                pointer,
                machine
                    .algebra
                    .number(Sort::Bits(bits), program.terms.sort(value).bytes()?),
            ),
            Statement::Fill {
                pointer, length, ..
            }
            | Statement::Copy {
                to: pointer,
                length,
                ..
            } => (pointer, machine.evaluate(state, length)),
            _ => return None,
        };
        let pointer = machine.evaluate(state, written);
        let base = machine.algebra.base(pointer);
        let makes = |it: &LocationId| {
            machine.choice(*it) == Some(base)
                && matches!(
                    program.location(*it).edges[0].statement,
                    Statement::Allocate { .. }
                )
        };
        if self.repetition.members.iter().any(makes) {
            return None;
        }
        let anchor = self.anchor(written, base)?;
        let (start, algebra) = (
            self.value(Phase::Entering, anchor)?,
            self.execution.algebra(),
        );
        let [here, there] = [pointer, start].map(|it| algebra.offset(it));
        let distance = algebra.difference(here, there);
        let is_shadow = distance.constant.bits() + 1 >= bits.into();
        // A stand-in's range is empty if its pointer is null.
        let is_choice = algebra.operator(length) == Some(Operator::IfThenElse);
        let lengths = if is_choice {
            algebra.terms.operands(length)[1..].to_vec()
        } else {
            vec![length]
        };
        let most = lengths
            .iter()
            .map(|&it| algebra.as_number(it, Sign::Unsigned))
            .collect::<Option<Vec<_>>>();
        let zeros = algebra.zeros(length).min(WIDEST_ACCESS.ilog2());
        match most
            .and_then(|all| all.into_iter().max())
            .filter(|_| distance.parts.is_empty())
        {
            Some(most) if !is_shadow || self.with_shadows => {
                let [distance, length] =
                    [distance.constant.to_i128()?, most.to_i128()?].map(|it| self.number(it));
                Some(vec![[
                    self.outline
                        .terms
                        .apply(Operator::Advance, &[anchor, distance]),
                    length,
                ]])
            }
            _ if is_shadow => None,
            _ => {
                let mut listed = self.listed();
                listed.retain(|range| self.base(Phase::Entering, range[0]) == Some(base));
                Some(if listed.is_empty() {
                    vec![self.whole_object(anchor, zeros)]
                } else {
                    listed
                })
            }
        }
    }

    /// A term that points into this object as the loop is entered, or that the loop goes on from.
    fn anchor(&mut self, written: TermId, base: TermId) -> Option<TermId> {
        let terms = &self.execution.prepared.cut.program.terms;
        let is_pointer = |it: &TermId| matches!(terms.sort(*it), Sort::Pointer(_));
        let mut candidates = Vec::from_iter(terms.cone([written]).into_iter().filter(is_pointer));
        let is_variable =
            |it: &TermId| matches!(terms.node(*it), Node::Variable(..) | Node::Constant(_));
        candidates.extend(
            self.outline
                .used_terms()
                .into_iter()
                .filter(is_pointer)
                .filter(is_variable),
        );
        [Phase::Entering, Phase::Assuming]
            .into_iter()
            .find_map(|phase| {
                candidates
                    .iter()
                    .copied()
                    .find(|&it| self.base(phase, it) == Some(base))
            })
    }

    /// What the statements just before the loop say that it changes.
    fn listed(&mut self) -> Vec<Range> {
        let (outline, mut variables, mut at) = (
            &mut *self.outline,
            Vec::<VariableId>::new(),
            self.repetition.head,
        );
        loop {
            let locations = (0..).map(LocationId).zip(&outline.locations);
            let mut edges = locations
                .filter(|it| !self.repetition.members.contains(&it.0))
                .flat_map(|(from, it)| it.edges.iter().map(move |edge| (from, edge)));
            match edges
                .find(|it| it.1.to == at)
                .and_then(|(from, edge)| Some((from, edge.statement.assigned()?)))
            {
                Some((from, variable)) => {
                    variables.extend(
                        outline
                            .variable(variable)
                            .name
                            .contains(CHANGES)
                            .then_some(variable),
                    );
                    at = from;
                }
                _ => break,
            }
        }
        let mut value = |id: VariableId| {
            outline
                .terms
                .variable(id, outline.variables[id.index()].sort)
        };
        Vec::from_iter(
            variables
                .chunks_exact(2)
                .map(|it| [value(it[1]), value(it[0])]),
        )
    }

    /// Its size is rounded down to a multiple of the accesses, so that none straddles the end.
    fn whole_object(&mut self, pointer: TermId, zeros: u32) -> Range {
        let [zero, shift, unit] = [0, zeros.into(), 1 << zeros].map(|it| self.number(it));
        let terms = &mut self.outline.terms;
        let [offset, size] =
            [Operator::Offset, Operator::Size].map(|it| terms.apply(it, &[pointer]));
        let (back, count) = (
            terms.apply(Operator::Subtract, &[zero, offset]),
            terms.apply(Operator::ShiftRight(Sign::Unsigned), &[size, shift]),
        );
        [
            terms.apply(Operator::Advance, &[pointer, back]),
            terms.apply(Operator::Multiply, &[unit, count]),
        ]
    }

    fn number(&mut self, number: i128) -> TermId {
        self.outline
            .terms
            .constant(Value::bits(self.outline.pointer_bits, number as u128))
    }
}
