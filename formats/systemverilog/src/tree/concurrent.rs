//! What a concurrent assertion samples. Its operators are in [`vouch_sva::syntax`].

use serde::Deserialize;
use vouch_sva::syntax::Assertion;

use super::{Event, Expression, Part, SignalId, Statement, Step, Tree};

#[derive(Deserialize)]
pub struct Concurrent {
    pub assertion: Assertion,
    pub sampling: Sampling,
    /// Whether the past before the first tick is as 16.5.1 has it. If not, it has any value.
    pub has_default_past: bool,
    /// They are never run.
    pub actions: Vec<Statement>,
}

/// What the numbers in a property or a sequence stand for.
#[derive(Deserialize, PartialEq)]
pub struct Sampling {
    pub values: Vec<Sample>,
    pub clocks: Vec<Clock>,
    pub locals: Vec<SignalId>,
}

#[derive(Deserialize, PartialEq)]
pub struct Sample {
    pub expression: Expression,
    /// That of its past.
    pub clock: usize,
    /// The local variable that it assigns. Its value is then the variable's new one.
    pub local: Option<usize>,
}

#[derive(Deserialize, PartialEq)]
pub enum Clock {
    Events(Vec<Event>),
    /// That of the procedure around it (16.14.6).
    Process,
    /// None is named, and none can be inferred.
    Missing,
}

impl Clock {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let events = match self {
            Clock::Events(events) => &events[..],
            Clock::Process | Clock::Missing => &[],
        };
        events
            .iter()
            .flat_map(|it| it.gate.iter().chain([&it.value]))
    }
}

impl Sampling {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let values = self.values.iter().map(|it| &it.expression);
        values.chain(self.clocks.iter().flat_map(Clock::expressions))
    }
}

impl Tree {
    /// An action block runs whenever an attempt ends, which is not modelled. So this cuts what it
    /// assigns, such as a count of errors.
    pub fn cut_action_targets(&mut self) {
        let parts = self
            .processes
            .iter()
            .flat_map(|it| Part::Statement(&it.body).all());
        let actions = parts.flat_map(|part| match part.step() {
            Some(Step::Concurrent { concurrent, .. }) => &concurrent.actions[..],
            _ => &[],
        });
        let parts = actions.flat_map(|action| Part::Statement(action).all_called(self));
        let is_own = |signal: &SignalId| {
            self.subroutines
                .iter()
                .any(|it| it.variables.contains(signal))
        };
        for signal in Vec::from_iter(parts.flat_map(Part::targets).filter(|it| !is_own(it))) {
            self.signals[signal].is_cut |=
                self.signals[signal].storage != super::Storage::Automatic;
        }
    }
}
