//! Equations and their operands.

use vouch_source::Error;

use super::flatten::{Binding, Flattener};
use super::operand::{Meaning, Operand, signal_member};
use super::syntax::{Expression, Part, Phrase};
use crate::program::{Definition, Relation, Role};

impl<'a> Flattener<'a> {
    pub fn named(&self, id: usize, phrase: Phrase<'a>) -> Operand<'a> {
        Operand {
            meaning: Meaning::Signal(id),
            phrase,
            is_event: self.program.signals[id].is_event,
            adapts: false,
        }
    }

    /// A constant gets a signal for each use, since each use has its own clock.
    pub fn signal(&mut self, operand: &Operand) -> usize {
        match &operand.meaning {
            Meaning::Signal(id) => *id,
            Meaning::Constant(value) => {
                let id = self.add_signal(operand.phrase, Role::Expression);
                self.sorts.unite(signal_member(id), operand.member());
                self.program.signals[id].definition = Definition::Constant(value.clone());
                id
            }
        }
    }

    pub fn define(
        &mut self,
        targets: &[Phrase<'a>],
        expression: &'a Expression<'a>,
    ) -> Result<(), Error> {
        let mut ids = Vec::new();
        for &name in targets {
            let Binding::Signal(id) = self.look_up(name)? else {
                return Err(name.error("is not a signal"));
            };
            let signal = &mut self.program.signals[id];
            if !signal.is_free() {
                let line = signal.position.line;
                return Err(name.error(format!("is already defined in line {line}")));
            }
            // Taken from here on, so that a process that is called cannot define it as well.
            (signal.position, signal.definition) = (name.position, Definition::Copy(id));
            ids.push(id);
        }
        let results = self.results(expression, ids.len(), ids.first().copied())?;
        (ids.into_iter().zip(results)).try_for_each(|(id, result)| self.assign(id, &result))
    }

    pub fn assign(&mut self, target: usize, operand: &Operand) -> Result<(), Error> {
        self.agree(operand.member(), signal_member(target), operand.phrase)?;
        let signals = &mut self.program.signals;
        if signals[target].is_event && !operand.is_event {
            return Err(operand
                .phrase
                .error("is not an event; `when` or `^` makes one"));
        }
        signals[target].definition = match &operand.meaning {
            Meaning::Constant(value) => Definition::Constant(value.clone()),
            // Its outermost operator has defined it.
            Meaning::Signal(id) if *id == target => return Ok(()),
            Meaning::Signal(id) => Definition::Copy(*id),
        };
        Ok(())
    }

    pub fn relate(&mut self, symbol: &str, sides: &[Operand]) -> Result<(), Error> {
        let ids: Vec<usize> = sides.iter().map(|side| self.signal(side)).collect();
        for (at, &b) in ids.iter().enumerate().skip(1) {
            let first = if symbol == "^#" { 0 } else { at - 1 };
            for &a in &ids[first..at] {
                self.spend(sides[at].phrase)?;
                self.program.relations.push(match symbol {
                    "^=" => (Relation::Same, a, b),
                    "^<" => (Relation::Within, a, b),
                    "^>" => (Relation::Within, b, a),
                    _ => (Relation::Apart, a, b),
                });
            }
        }
        Ok(())
    }

    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Result<Operand<'a>, Error> {
        Ok(self.results(expression, 1, None)?.remove(0))
    }

    /// Gives `count` operands. The outermost operator defines `target`, if there is one.
    fn results(
        &mut self,
        expression: &'a Expression<'a>,
        count: usize,
        target: Option<usize>,
    ) -> Result<Vec<Operand<'a>>, Error> {
        let mut stack: Vec<Operand> = Vec::new();
        for (at, (part, phrase)) in expression.iter().enumerate() {
            self.spend(*phrase)?;
            let is_last = at + 1 == expression.len();
            let operands = stack.split_off(stack.len() - part.arity());
            let results = match *part {
                Part::Call(name, _) => self.call(name, operands, *phrase)?,
                _ => vec![self.apply(part, operands, *phrase, target.filter(|_| is_last))?],
            };
            let (given, wanted) = (results.len(), if is_last { count } else { 1 });
            if given != wanted {
                return Err(phrase.error(format!("gives {given} signal(s), not {wanted}")));
            }
            stack.extend(results);
        }
        Ok(stack)
    }
}
