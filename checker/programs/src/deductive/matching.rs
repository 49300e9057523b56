//! Values for a bound variable that are worth a try: those at which the body reads what the rest of a
//! query reads, and those at which one of its comparisons turns.

use num_traits::Zero;
use vouch_programs::{Operator, Sign, Sort, TermId};

use super::execution::Execution;
use crate::symbolic::{Algebra, Sum};

/// Of a binder, with a probe for its variable.
#[derive(Clone)]
pub struct Patterns {
    /// The same for two calls of one recursive function on the same memory.
    pub body: TermId,
    /// Those that depend on no other probe.
    reads: Vec<TermId>,
    /// Where a comparison turns, and beside that.
    pub edges: Vec<TermId>,
}

impl Execution<'_> {
    pub fn patterns(&mut self, atom: TermId) -> Patterns {
        if let Some(known) = self.patterns.get(&atom) {
            return known.clone();
        }
        let (binder, probe) = (
            self.binders[&atom].clone(),
            self.probes[&self.variable(atom)],
        );
        let body = self.prepared.cut.program.terms.operands(binder.term)[1];
        let (body, algebra) = (
            self.probe(binder.site, body, &binder.around),
            &mut self.prover.machine.algebra,
        );
        let (mut reads, mut edges) = (Vec::new(), Vec::new());
        for term in algebra.terms.cone([body]) {
            let is_read = matches!(algebra.operator(term), Some(Operator::Load(_)));
            let is_comparison = matches!(
                algebra.operator(term),
                Some(Operator::Equal | Operator::Less(_))
            );
            if !is_read && !is_comparison {
                continue;
            }
            let parts = algebra.terms.cone([term]);
            let mut probes = self
                .probes
                .values()
                .filter(|it| parts.binary_search(it).is_ok());
            match (probes.next(), probes.next(), algebra.terms.operands(term)) {
                (Some(&only), None, [_]) if only == probe => reads.push(term),
                (Some(&only), None, &[a, b])
                    if only == probe && matches!(algebra.terms.sort(a), Sort::Bits(_)) =>
                {
                    edges.extend(solve(algebra, a, b, probe));
                }
                _ => {}
            }
        }
        let beside = Vec::from_iter(
            edges
                .iter()
                .flat_map(|&it| [-1, 1].map(|step| algebra.add_number(it, step))),
        );
        edges.extend(beside);
        self.patterns
            .entry(atom)
            .or_insert(Patterns { body, reads, edges })
            .clone()
    }

    /// Where a sum's variable starts, and before what it ends.
    pub fn range(&mut self, sum: TermId) -> Option<[TermId; 2]> {
        let (body, probe) = (self.patterns(sum).body, self.probes[&self.variable(sum)]);
        let (algebra, mut ends) = (self.algebra(), [None; 2]);
        let is_within = *algebra.terms.operands(body).first()?;
        for conjunct in (algebra.terms.sort(is_within) == Sort::Bool)
            .then(|| algebra.conjuncts(&[is_within]))?
        {
            let (comparison, is_upper) = algebra.literal(conjunct);
            if let (Some(Operator::Less(_)), &[own, end]) = (
                algebra.operator(comparison),
                algebra.terms.operands(comparison),
            ) {
                ends[usize::from(is_upper)] = (own == probe).then_some(end);
            }
        }
        Some([ends[0]?, ends[1]?])
    }

    /// The values at which the atom's body has this read, in an object that is the same in the model.
    pub fn matches(&mut self, atom: TermId, read: TermId) -> Vec<TermId> {
        let (probe, mut values) = (self.probes[&self.variable(atom)], Vec::new());
        for own in self.patterns(atom).reads {
            let algebra = self.algebra();
            let [a, b] = [own, read].map(|it| algebra.terms.operands(it)[0]);
            let is_same = algebra.same_object(a, b);
            if algebra.operator(own) == algebra.operator(read) && self.prover.holds(is_same) {
                let [a, b] = [a, b].map(|pointer| self.algebra().offset(pointer));
                values.extend(solve(self.algebra(), a, b, probe));
            }
        }
        values
    }
}

/// A value of the probe that should make two numbers equal. Nothing rests on that.
fn solve(algebra: &mut Algebra, a: TermId, b: TermId, probe: TermId) -> Option<TermId> {
    let (mut difference, sort) = (algebra.difference(a, b), algebra.terms.sort(a));
    let mut own = difference
        .parts
        .keys()
        .filter(|&&part| algebra.mentions(part, |it| it == probe));
    let (&part, None) = (own.next()?, own.next()) else {
        return None;
    };
    let factor = -difference.parts.remove(&part)?;
    for number in difference
        .parts
        .values_mut()
        .chain([&mut difference.constant])
    {
        (&*number % &factor).is_zero().then_some(())?;
        *number /= &factor;
    }
    if part == probe {
        return Some(algebra.total(sort, difference));
    }
    let inner = *algebra.terms.operands(part).first()?;
    let value = match (algebra.operator(part)?, algebra.terms.sort(inner)) {
        (Operator::Extend(..), Sort::Bits(width)) => narrowed(algebra, &difference, width),
        (Operator::Extract { low: 0, .. }, Sort::Bits(width)) => {
            let value = algebra.total(sort, difference);
            algebra.apply(Operator::Extend(Sign::Signed, width), &[value])
        }
        _ => return None,
    };
    solve(algebra, inner, value, probe)
}

/// The low bits of a sum.
fn narrowed(algebra: &mut Algebra, sum: &Sum, width: u32) -> TermId {
    let mut narrow = Sum {
        constant: sum.constant.clone(),
        ..Sum::default()
    };
    for (&part, factor) in &sum.parts {
        let part = algebra.apply(Operator::Extract { low: 0, width }, &[part]);
        narrow.add(&algebra.sum(part), factor);
    }
    algebra.total(Sort::Bits(width), narrow)
}
