//! The formula of each step. It is true in every run, if its new unknown is given the right value.

use vouch_evidence::programs::{Binder, Step};
use vouch_programs::{Operator, Sign, Sort, TermId, Value};

use super::binders::substitute;
use super::{Proof, invalid};
use crate::formula::{TRUE, Word};
use crate::progress::Result;

impl Proof<'_, '_> {
    pub(super) fn formula(&mut self, step: &Step) -> Result<Word> {
        Ok(match step {
            Step::Instance(binder, term) => {
                let (all, value) = (self.binder(binder)?, self.value(*term)?);
                let instance = self.body(Operator::ForAll, all, value)?;
                self.machine.paths.words.implies(all, instance)
            }
            Step::Witness(binder, ghost) => {
                let (all, witness) = (self.binder(binder)?, self.new_unknown(*ghost));
                let instance = self.body(Operator::ForAll, all, witness)?;
                self.machine.paths.words.implies(instance, all)
            }
            Step::Unfolding(binder, term) => {
                let (call, argument) = (self.binder(binder)?, self.value(*term)?);
                let Some([variable, body, _]) =
                    self.machine.paths.words.operands(Operator::Recursion, call)
                else {
                    return invalid("what is unfolded is no recursive function");
                };
                let value = substitute(
                    &mut self.machine.paths,
                    body,
                    [variable, argument],
                    Some(body),
                )?;
                let words = &mut self.machine.paths.words;
                let call = words.apply(Operator::Recursion, &[variable, body, argument]);
                words.equal(call, value)
            }
            Step::Count(binder, [from, to], ghost) => {
                let (sum, range) = (self.binder(binder)?, [self.value(*from)?, self.value(*to)?]);
                let elsewhere = self.new_unknown(*ghost);
                self.count(sum, range, elsewhere)?
            }
            Step::Difference {
                sums,
                points,
                ghost,
            } => {
                let sums = sums
                    .iter()
                    .map(|it| self.binder(it))
                    .collect::<Result<Vec<_>>>()?;
                let points = points
                    .iter()
                    .map(|&it| self.value(it))
                    .collect::<Result<Vec<_>>>()?;
                let elsewhere = self.new_unknown(*ghost);
                self.difference(&sums, &points, elsewhere)?
            }
        })
    }

    fn count(&mut self, sum: Word, [from, to]: [Word; 2], elsewhere: Word) -> Result<Word> {
        let (term, words) = (
            self.body(Operator::Sum, sum, elsewhere)?,
            &mut self.machine.paths.words,
        );
        let sort @ Sort::Bits(width) = words.sort(sum) else {
            unreachable!("a sum is a number");
        };
        if [from, to, elsewhere]
            .iter()
            .any(|&it| words.sort(it) != sort)
        {
            return invalid("a count has another width than its range");
        }
        let [zero, one] = [0, 1].map(|it| words.constant(Value::bits(width, it)));
        let [is_before, goes_on, has_length] = [[elsewhere, from], [elsewhere, to], [from, to]]
            .map(|it| words.apply(Operator::Less(Sign::Signed), &it));
        let (at_most, length) = (
            words.choose(goes_on, one, zero),
            words.apply(Operator::Subtract, &[to, from]),
        );
        let limits = [
            [term, words.choose(is_before, zero, at_most)],
            [sum, words.choose(has_length, length, zero)],
        ];
        let [is_counted, is_limited] =
            limits.map(|it| words.apply(Operator::LessOrEqual(Sign::Unsigned), &it));
        Ok(words.implies(is_counted, is_limited))
    }

    fn difference(&mut self, sums: &[Word], points: &[Word], elsewhere: Word) -> Result<Word> {
        let words = &mut self.machine.paths.words;
        let sort = words.sort(sums[0]);
        if sums.len() > 2 || sums.iter().any(|&it| words.sort(it) != sort) {
            return invalid("the sums have different widths");
        }
        let zero = words.constant(Value::zero(sort));
        // Each point counts once, and `elsewhere` only if it is none of them.
        let mut terms = Vec::new();
        for (index, &point) in points.iter().chain([&elsewhere]).enumerate() {
            let bodies = sums.iter().map(|&sum| self.body(Operator::Sum, sum, point));
            let (bodies, words) = (
                bodies.collect::<Result<Vec<_>>>()?,
                &mut self.machine.paths.words,
            );
            let term = words.apply(
                Operator::Subtract,
                &[bodies[0], *bodies.get(1).unwrap_or(&zero)],
            );
            let is_new = points[..index].iter().fold(TRUE, |all, &earlier| {
                let differs = words.differ(earlier, point);
                words.and(all, differs)
            });
            terms.push(words.choose(is_new, term, zero));
        }
        let words = &mut self.machine.paths.words;
        let is_complete = words.equal(terms[points.len()], zero);
        let total = (terms[..points.len()].iter())
            .fold(zero, |total, &it| words.apply(Operator::Add, &[total, it]));
        let whole = words.apply(
            Operator::Subtract,
            &[sums[0], *sums.get(1).unwrap_or(&zero)],
        );
        let is_total = words.equal(whole, total);
        Ok(words.implies(is_complete, is_total))
    }

    /// Nothing has mentioned it, so it may be given whatever value the formula needs.
    fn new_unknown(&mut self, ghost: usize) -> Word {
        let unknown = self
            .machine
            .paths
            .words
            .unknown(self.deduction.ghosts[ghost]);
        self.set_ghost(ghost, unknown);
        unknown
    }

    /// A step is at no place, so there is no memory for it to read.
    fn value(&mut self, term: TermId) -> Result<Word> {
        let terms = &self.cut.program.terms;
        let is_plain = |it| {
            terms
                .operator(it)
                .is_none_or(|it: Operator| !it.reads_memory() && !it.binds())
        };
        if !terms.cone([term]).into_iter().all(is_plain) {
            return invalid("a step's term reads memory");
        }
        Ok(self
            .machine
            .evaluate_all(&[term], &self.ghosts, &self.ghosts)?[0]
            .value)
    }

    fn binder(&mut self, binder: &Binder) -> Result<Word> {
        let all = self
            .cut
            .location(binder.place)
            .and_then(|at| self.binders.get(&at));
        let Some(mut word) = all.and_then(|all| all.get(binder.index)).copied() else {
            return invalid("a step names a binder that no run comes to");
        };
        for &(variable, term) in &binder.around {
            let (variable, value) = (self.start.get(variable).value, self.value(term)?);
            if self.machine.paths.words.value(variable).is_some() {
                return invalid("a step gives a value to a variable that nothing binds");
            }
            word = substitute(&mut self.machine.paths, word, [variable, value], None)?;
        }
        Ok(word)
    }

    /// The body of a binder of this kind, for a value of its variable.
    fn body(&mut self, kind: Operator, binder: Word, value: Word) -> Result<Word> {
        let paths = &mut self.machine.paths;
        let Some([variable, body]) = paths.words.operands(kind, binder) else {
            return invalid("a step is for another kind of binder");
        };
        substitute(paths, body, [variable, value], None)
    }
}
