//! Functions and tasks (clause 13), which are run in place.

use vouch_words::Operand;

use super::{Executor, Layer, Result};
use crate::graph::FALSE;
use crate::tree::{Expression, Jump, SignalId, Storage};

/// The deepest recursion.
const MAX_CALLS: usize = 256;

impl Executor<'_> {
    /// Returns the result, or a bit that means nothing if there is none.
    pub(super) fn call(
        &mut self,
        index: usize,
        inputs: &[(SignalId, Expression)],
        outputs: &[(Expression, Expression)],
    ) -> Result<Operand> {
        if self.context.calls.len() == MAX_CALLS {
            return self.refuse("this recursion cannot be seen to end; give it a constant bound");
        }
        self.count_lap()?;
        let subroutine = &self.tree.subroutines[index];
        let arguments = self.values(inputs.iter().map(|(_, value)| value))?;
        // Each call has its own automatic variables. Static ones keep their values.
        let mut outer = Vec::new();
        for &signal in &subroutine.variables {
            if self.tree.signals[signal].storage == Storage::Automatic {
                let key = (signal, Layer::Blocking);
                outer.push((key, self.path.store.remove(&key)));
                if !self.tree.type_of(signal).is_four_state {
                    let zeros = self.default_value(signal);
                    self.set(signal, zeros);
                }
            }
        }
        for (&(formal, _), value) in inputs.iter().zip(arguments) {
            self.set(formal, value);
        }
        self.context.calls.push(index);
        self.landing(Jump::EndOf(subroutine.label), |this| {
            this.statement(&subroutine.body)
        })?;
        self.context.calls.pop();

        let whole = |signal| self.read(signal, 0..self.tree.type_of(signal).width);
        let result = subroutine.result.map_or(FALSE, whole);
        let copies = self.values(outputs.iter().map(|(_, value)| value))?;
        for (key, pieces) in outer {
            match pieces {
                Some(pieces) => self.path.store.insert(key, pieces),
                None => self.path.store.remove(&key),
            };
        }
        for ((target, _), value) in outputs.iter().zip(copies) {
            self.assign(target, value, Layer::Blocking)?;
        }
        Ok(result)
    }

    /// `return`.
    pub(super) fn give_back(&mut self, value: Option<&Expression>) -> Result<()> {
        let Some(&index) = self.context.calls.last() else {
            return self.refuse("`return` is outside any function or task");
        };
        let subroutine = &self.tree.subroutines[index];
        if let (Some(value), Some(result)) = (value, subroutine.result) {
            let value = self.value(value)?;
            self.set(result, value);
        }
        self.jump(Jump::EndOf(subroutine.label))
    }
}
