//! Forking and joining the flow of control.

use std::mem;
use std::rc::Rc;

use vouch_words::Operand;

use super::effects::Store;
use super::{Executor, Result};
use crate::graph::{FALSE, Graph, Pieces, TRUE};
use crate::tree::Jump;

/// All the ways to one point of the process, together.
#[derive(Clone)]
pub struct Path {
    /// Whether the point is reached. The store means nothing where it is not.
    pub guard: Operand,
    pub store: Store,
}

impl Default for Path {
    fn default() -> Path {
        let store = Store::new();
        Path { guard: TRUE, store }
    }
}

impl Path {
    pub fn is_dead(&self) -> bool {
        self.guard == FALSE
    }

    /// Joins a path that is taken where `select` holds to this one, which is not.
    fn join(&mut self, graph: &mut Graph, select: Operand, mut other: Path) {
        if self.is_dead() {
            *self = other;
        } else if !other.is_dead() {
            self.guard = graph.or(self.guard, other.guard);
            for &key in other.store.keys() {
                self.store.entry(key).or_default();
            }
            for (key, own) in &mut self.store {
                let theirs = other.store.remove(key).unwrap_or_default();
                if !Rc::ptr_eq(own, &theirs) {
                    *own = Rc::new(Pieces::merge(graph, select, &theirs, own));
                }
            }
        }
    }
}

impl Executor<'_> {
    /// Calls `arm` with true where the condition holds and with false where it does not, and
    /// returns both results. An arm that cannot be reached is not run.
    pub(super) fn fork<T>(
        &mut self,
        condition: Operand,
        mut arm: impl FnMut(&mut Self, bool) -> Result<T>,
    ) -> Result<[Option<T>; 2]> {
        self.effects.tested.push(condition);
        let (guard, jumps) = (self.path.guard, self.jumped.len());
        match [condition, !condition].map(|each| self.graph.and(guard, each)) {
            [_, FALSE] => Ok([Some(arm(self, true)?), None]),
            [FALSE, _] => Ok([None, Some(arm(self, false)?)]),
            [then_guard, else_guard] => {
                let store = self.path.store.clone();
                self.path.guard = then_guard;
                let then = arm(self, true)?;
                let then_path = mem::replace(
                    &mut self.path,
                    Path {
                        guard: else_guard,
                        store,
                    },
                );
                let otherwise = arm(self, false)?;
                self.path.join(self.graph, condition, then_path);
                if self.jumped.len() == jumps {
                    self.path.guard = guard;
                }
                Ok([Some(then), Some(otherwise)])
            }
        }
    }

    /// Runs `body` where the condition holds.
    pub(super) fn when(
        &mut self,
        condition: Operand,
        mut body: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let arm = |this: &mut Self, holds| if holds { body(this) } else { Ok(()) };
        self.fork(condition, arm).map(drop)
    }

    pub(super) fn jump(&mut self, to: Jump) -> Result<()> {
        let dead = Path {
            guard: FALSE,
            store: Store::new(),
        };
        self.jumped.push((to, mem::replace(&mut self.path, dead)));
        Ok(())
    }

    /// Runs `body`, at whose end the jumps within it to `target` arrive.
    pub(super) fn landing(
        &mut self,
        target: Jump,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (guard, jumps) = (self.path.guard, self.jumped.len());
        body(self)?;
        let arrivals = self.jumped.extract_if(jumps.., |(to, _)| *to == target);
        for (_, path) in Vec::from_iter(arrivals).into_iter().rev() {
            self.path.join(self.graph, path.guard, path);
        }
        if self.jumped.len() == jumps {
            self.path.guard = guard;
        }
        Ok(())
    }
}
