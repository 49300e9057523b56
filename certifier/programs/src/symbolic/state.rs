//! The values of the variables, under a guard.

use std::rc::Rc;

use vouch_programs::VariableId;

use super::Datum;
use super::paths::{ALWAYS, Guard, Paths};
use crate::formula::FALSE;

/// States share the runs of variables in which they agree, which makes a branch cheap.
const RUN: usize = 16;

#[derive(Clone)]
pub struct State {
    pub guard: Guard,
    runs: Vec<Rc<[Datum; RUN]>>,
}

impl State {
    pub fn new(values: &[Datum]) -> State {
        let run = |values: &[Datum]| {
            Rc::new(std::array::from_fn(|at| {
                values.get(at).copied().unwrap_or(Datum::plain(FALSE))
            }))
        };
        State {
            guard: ALWAYS,
            runs: values.chunks(RUN).map(run).collect(),
        }
    }

    pub fn get(&self, variable: VariableId) -> Datum {
        self.runs[variable.index() / RUN][variable.index() % RUN]
    }

    pub fn set(&mut self, variable: VariableId, datum: Datum) {
        Rc::make_mut(&mut self.runs[variable.index() / RUN])[variable.index() % RUN] = datum;
    }

    pub fn values(&self) -> impl Iterator<Item = &Datum> {
        self.runs.iter().flat_map(|run| run.iter())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Datum> {
        self.runs
            .iter_mut()
            .flat_map(|run| Rc::make_mut(run).iter_mut())
    }

    /// One state for the runs of both. No run may belong to both.
    pub fn merge(&mut self, paths: &mut Paths, other: State) {
        let (Some(guard), is_other) = paths.join(other.guard, self.guard) else {
            // Neither has a run.
            return;
        };
        self.guard = guard;
        for (own, other) in self.runs.iter_mut().zip(&other.runs) {
            if !Rc::ptr_eq(own, other) && own != other {
                for (own, &other) in Rc::make_mut(own).iter_mut().zip(other.iter()) {
                    *own = Datum::choose(&mut paths.words, is_other, other, *own);
                }
            }
        }
    }
}
