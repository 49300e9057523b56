//! Visiting every part of a statement or an expression, whether it is ever executed or not.

use std::collections::BTreeSet;

use super::{Expression, Item, Kind, SignalId, Statement, Step, Tree};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Statement(&'a Statement),
    Expression(&'a Expression),
}

impl<'a> Part<'a> {
    /// This and all that is written within it.
    pub fn all(self) -> impl Iterator<Item = Part<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match next {
                Part::Statement(statement) => statement.push_children(&mut pending),
                Part::Expression(expression) => expression.push_children(&mut pending),
            }
            Some(next)
        })
    }

    /// The same, with the bodies of the subroutines that it calls, directly or not.
    pub fn all_called(self, tree: &'a Tree) -> Vec<Part<'a>> {
        let (mut parts, mut called) = (Vec::from_iter(self.all()), BTreeSet::new());
        let mut visited = 0;
        while let Some(part) = parts.get(visited) {
            if let Some(&Kind::Call { subroutine, .. }) = part.kind()
                && called.insert(subroutine)
            {
                parts.extend(Part::Statement(&tree.subroutines[subroutine].body).all());
            }
            visited += 1;
        }
        parts
    }

    /// The signals that are named within it.
    pub fn signals(self) -> impl Iterator<Item = SignalId> {
        self.all().filter_map(|part| match part.kind()? {
            Kind::Signal { signal } => Some(*signal),
            _ => None,
        })
    }

    pub fn kind(self) -> Option<&'a Kind> {
        match self {
            Part::Expression(expression) => Some(&expression.kind),
            Part::Statement(_) => None,
        }
    }

    pub fn step(self) -> Option<&'a Step> {
        match self {
            Part::Statement(statement) => Some(&statement.step),
            Part::Expression(_) => None,
        }
    }

    pub fn is_nonblocking(self) -> bool {
        matches!(
            self.step(),
            Some(Step::Assign {
                is_blocking: false,
                ..
            })
        )
    }

    /// The signals that this very part assigns.
    pub fn targets(self) -> Vec<SignalId> {
        match (self.step(), self.kind()) {
            (Some(Step::Assign { target, .. } | Step::ReadMemory { memory: target, .. }), _) => {
                target.targets()
            }
            (_, Some(Kind::Assign { target, .. })) => target.targets(),
            (_, Some(Kind::Call { outputs, .. })) => {
                outputs.iter().flat_map(|(to, _)| to.targets()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Expression {
    /// Whether it matters under which condition this is evaluated.
    pub fn has_effects(&self) -> bool {
        let has = |part: Part| matches!(part.kind(), Some(Kind::Assign { .. } | Kind::Call { .. }));
        Part::Expression(self).all().any(has)
    }

    fn push_children<'a>(&'a self, out: &mut Vec<Part<'a>>) {
        let mut push = |child: &'a Expression| out.push(Part::Expression(child));
        match &self.kind {
            Kind::Constant { .. } | Kind::Signal { .. } | Kind::Unsupported { .. } => {}
            Kind::Convert { operand, .. }
            | Kind::Unary { operand, .. }
            | Kind::Member { value: operand, .. }
            | Kind::Captured { operand }
            | Kind::Replicate { operand }
            | Kind::Reverse { operand, .. } => push(operand),
            Kind::Binary { left, right, .. } => [&**left, right].into_iter().for_each(push),
            Kind::Select { value, index, .. } => [&**value, index].into_iter().for_each(push),
            Kind::Assign { target, value, .. } => [&**target, value].into_iter().for_each(push),
            Kind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                [&**condition, then, otherwise].into_iter().for_each(push);
            }
            Kind::Concat { parts }
            | Kind::System {
                arguments: parts, ..
            } => parts.iter().for_each(push),
            Kind::Inside { value, items, .. } => {
                push(value);
                items.iter().flat_map(Item::expressions).for_each(push);
            }
            Kind::Clocked { clock, operand } | Kind::Future { clock, operand } => {
                clock.expressions().chain([&**operand]).for_each(push)
            }
            Kind::EndPoint { sampling, .. } => sampling.expressions().for_each(push),
            Kind::Call {
                inputs, outputs, ..
            } => {
                inputs.iter().for_each(|(_, value)| push(value));
                outputs
                    .iter()
                    .flat_map(|(to, from)| [to, from])
                    .for_each(push);
            }
        }
    }
}

impl Item {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let both = match self {
            Item::Value { value } => [Some(value), None],
            Item::Range { low, high } => [low.as_ref(), high.as_ref()],
        };
        both.into_iter().flatten()
    }
}

impl Statement {
    pub fn has_checks(&self) -> bool {
        (Part::Statement(self).all()).any(|part| {
            matches!(
                part.step(),
                Some(Step::Check { .. } | Step::Concurrent { .. })
            )
        })
    }

    fn push_children<'a>(&'a self, out: &mut Vec<Part<'a>>) {
        use Part::{Expression as Value, Statement as Inner};
        match &self.step {
            Step::Jump { .. }
            | Step::Unchecked { .. }
            | Step::Error { .. }
            | Step::Unsupported { .. } => {}
            Step::Block { body, .. } => out.extend(body.iter().map(Inner)),
            Step::Assign { target, value, .. } => out.extend([target, value].map(Value)),
            Step::Evaluate { value } | Step::ReadMemory { memory: value, .. } => {
                out.push(Value(value))
            }
            Step::Declare { value, .. } | Step::Return { value } => {
                out.extend(value.iter().map(Value))
            }
            Step::If {
                branches,
                otherwise,
                ..
            } => {
                out.extend(
                    branches
                        .iter()
                        .flat_map(|(test, body)| [Value(test), Inner(body)]),
                );
                out.extend(otherwise.as_deref().map(Inner));
            }
            Step::Case {
                value,
                branches,
                otherwise,
                ..
            } => {
                out.push(Value(value));
                for (items, body) in branches {
                    out.extend(items.iter().flat_map(Item::expressions).map(Value));
                    out.push(Inner(body));
                }
                out.extend(otherwise.as_deref().map(Inner));
            }
            Step::Loop {
                condition,
                body,
                steps,
                ..
            } => {
                out.extend(condition.iter().chain(steps).map(Value));
                out.push(Inner(body));
            }
            Step::Repeat { count, body } => out.extend([Value(count), Inner(body)]),
            Step::Foreach { body, .. } | Step::SimulationOnly { body } => out.push(Inner(body)),
            Step::Concurrent { concurrent, .. } => {
                out.extend(concurrent.sampling.expressions().map(Value))
            }
            Step::Check { check, .. } => {
                out.push(Value(&check.condition));
                out.extend(check.actions.iter().flatten().map(Inner));
            }
        }
    }
}
