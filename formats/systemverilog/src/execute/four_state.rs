//! Where `x` and `z` are more than a free value: as wildcards, and on nets that may float.

use vouch_words::{Operand, Sort};

use super::{Executor, Result};
use crate::graph::{FALSE, Origin, Pieces, TRUE};
use crate::tree::{Expression, Item, Kind, Matching};

/// A value, with the bits of it that are known to be `x` and to be `z`.
#[derive(Clone, Copy)]
pub struct FourState {
    pub value: Operand,
    pub x: Operand,
    pub z: Operand,
}

impl FourState {
    fn build(mut each: impl FnMut(fn(&FourState) -> Operand) -> Operand) -> FourState {
        FourState {
            value: each(|bits| bits.value),
            x: each(|bits| bits.x),
            z: each(|bits| bits.z),
        }
    }
}

impl Executor<'_> {
    pub(super) fn four_state(&mut self, of: &Expression) -> Result<FourState> {
        let ty = &self.tree[of.ty];
        let (width, none) = (ty.width, self.graph.zeros(ty.width));
        Ok(match &of.kind {
            Kind::Constant { digits } => FourState {
                value: self.value(of)?,
                x: self.graph.constant(digits.x.clone(), width),
                z: self.graph.constant(digits.z.clone(), width),
            },
            Kind::Convert { operand, is_signed } if ty.is_four_state => {
                let operand = self.four_state(operand)?;
                FourState::build(|part| self.graph.resize(part(&operand), width, *is_signed))
            }
            Kind::Replicate { operand } => {
                let operand = self.four_state(operand)?;
                FourState::build(|part| self.replicate(part(&operand), width))
            }
            Kind::Concat { parts } => {
                let parts = parts.iter().map(|part| self.four_state(part));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                FourState::build(|part| self.graph.concat(&Vec::from_iter(parts.iter().map(part))))
            }
            Kind::Conditional {
                condition,
                then,
                otherwise,
            } if !of.has_effects() => match self.truth(condition)? {
                TRUE => self.four_state(then)?,
                FALSE => self.four_state(otherwise)?,
                select => {
                    let (then, otherwise) = (self.four_state(then)?, self.four_state(otherwise)?);
                    FourState::build(|part| self.graph.ite(select, part(&then), part(&otherwise)))
                }
            },
            _ => FourState {
                value: self.value(of)?,
                x: none,
                z: self.floating_bits(of)?.unwrap_or(none),
            },
        })
    }

    /// For a net that may float, or a part of one.
    fn floating_bits(&mut self, of: &Expression) -> Result<Option<Operand>> {
        let floats = of.root().and_then(|root| self.signals.all[root].floats);
        let Some(floats) = floats.filter(|_| !of.has_effects()) else {
            return Ok(None);
        };
        let mut pieces = Pieces::default();
        for span in self.spans(of)? {
            let bits = self.graph.slice(floats, span.offset, span.bits.len());
            pieces.write(self.graph, span.bits.start, bits, span.when);
        }
        let all = 0..self.tree[of.ty].width;
        Ok(Some(pieces.read(self.graph, all, |graph, gap| {
            graph.zeros(gap.len())
        })))
    }

    /// Whether a value matches one of the items of a case or of `inside` (12.5, 11.4.13).
    pub(super) fn matches_any(
        &mut self,
        matching: Matching,
        subject: FourState,
        is_signed: bool,
        items: &[Item],
    ) -> Result<Operand> {
        let mut matches = Vec::new();
        for item in items {
            match item {
                // An unpacked array stands for its elements.
                Item::Value { value } => {
                    let (all, mut ty) = (self.four_state(value)?, &self.tree[value.ty]);
                    while let Some(element) = ty.element.filter(|_| matching == Matching::Inside) {
                        ty = &self.tree[element];
                    }
                    let common = ty.width.max(self.graph.width(subject.value));
                    let is_signed = is_signed && ty.is_signed;
                    let subject =
                        FourState::build(|it| self.graph.resize(it(&subject), common, is_signed));
                    for lowest in (0..self.tree[value.ty].width).step_by(ty.width) {
                        let pattern = FourState::build(|part| {
                            let element = self.graph.slice(part(&all), lowest, ty.width);
                            self.graph.resize(element, common, is_signed)
                        });
                        matches.push(self.matches(matching, subject, pattern));
                    }
                }
                Item::Range { low, high } => {
                    let mut misses = Vec::new();
                    for (end, is_low) in [(low, true), (high, false)] {
                        let Some(end) = end else { continue };
                        let (bound, ty) = (self.value(end)?, &self.tree[end.ty]);
                        let common = ty.width.max(self.graph.width(subject.value));
                        let is_signed = is_signed && ty.is_signed;
                        let [value, bound] = [subject.value, bound]
                            .map(|it| self.graph.resize(it, common, is_signed));
                        let (less, greater) = if is_low {
                            (value, bound)
                        } else {
                            (bound, value)
                        };
                        misses.push(self.graph.less(less, greater, is_signed));
                    }
                    matches.push(!self.graph.any_of(misses));
                }
            }
        }
        Ok(self.graph.any_of(matches))
    }

    pub(super) fn matches(
        &mut self,
        matching: Matching,
        subject: FourState,
        pattern: FourState,
    ) -> Operand {
        let graph = &mut *self.graph;
        let unknown = graph.or(pattern.x, pattern.z);
        let wildcards = match matching {
            Matching::Normal => graph.constant_like(0_u8, unknown),
            Matching::WildcardJustZ => graph.or(subject.z, pattern.z),
            Matching::WildcardXOrZ => {
                let in_subject = graph.or(subject.x, subject.z);
                graph.or(in_subject, unknown)
            }
            Matching::Inside => unknown,
        };
        let [value, wanted, literal] =
            [subject.value, pattern.value, unknown].map(|it| graph.without(it, wildcards));
        let (equal, wants_unknown) = (graph.equal(value, wanted), graph.any(literal));
        if wants_unknown == FALSE {
            return equal;
        }
        // An `x` that is no wildcard matches only an `x`.
        let has_unknown = self.is_unknown(vec![subject.value]);
        self.graph.ite(wants_unknown, has_unknown, equal)
    }

    /// A bit that is 0 if none of the values can be `x` in simulation. If one can, the properties
    /// that depend on this bit are left unchecked.
    pub(super) fn is_unknown(&mut self, values: Vec<Operand>) -> Operand {
        let test = self
            .graph
            .leaf(Sort::BOOLEAN, Origin::UnknownTest(self.place));
        self.graph.unknown_tests.push((test, values));
        test
    }
}
