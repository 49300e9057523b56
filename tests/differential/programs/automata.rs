//! Automata over three integers. The oracle runs their description, and shares no code with Vouch.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::{self, Display};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vouch_program_engines::Engine;
use vouch_programs::blade;

use super::{Tally, Truth, settings};
use crate::campaign;

const NAMES: [&str; 3] = ["x", "y", "z"];
/// Nodes 0 to 2 set the variables up.
const FIRST: usize = 3;
const ERROR: usize = 99;
const MOST_STATES: usize = 2000;

type Values = [i64; 3];

#[derive(Clone, Debug)]
enum Expression {
    Number(i64),
    Variable(usize),
    Apply(&'static str, Box<[Expression; 2]>),
    Not(Box<Expression>),
}

#[derive(Clone, Debug)]
enum Statement {
    Assign(usize, Expression),
    Assume(Expression),
}

/// A chain with edges across it, so that there are loops, also with several ways in.
#[derive(Clone, Debug)]
struct Automaton {
    chain: Vec<Statement>,
    across: Vec<(usize, usize, Statement)>,
    failure: Expression,
}

impl Expression {
    /// `None` if a number grows too large. A condition is 0 or 1.
    fn value(&self, values: &Values) -> Option<i64> {
        let (operator, a, b) = match self {
            Expression::Number(number) => return Some(*number),
            Expression::Variable(index) => return Some(values[*index]),
            Expression::Not(inner) => return Some(1 - inner.value(values)?),
            Expression::Apply(name, both) => {
                (*name, both[0].value(values)?, both[1].value(values)?)
            }
        };
        Some(match operator {
            "+" => a.checked_add(b)?,
            "-" => a.checked_sub(b)?,
            "*" => a.checked_mul(b)?,
            "/" => a.checked_div(b)?,
            "AND" => a & b,
            "OR" => a | b,
            "EQ" => (a == b).into(),
            "NEQ" => (a != b).into(),
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            _ => (a >= b).into(),
        })
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Expression::Number(number) => write!(out, "{number}"),
            Expression::Variable(index) => write!(out, "{}", NAMES[*index]),
            Expression::Not(inner) => write!(out, "(NOT {inner})"),
            Expression::Apply(name, both) => write!(out, "({name} {} {})", both[0], both[1]),
        }
    }
}

impl Automaton {
    fn edges(&self) -> Vec<(usize, usize, Statement)> {
        let node = |pick: usize| FIRST + pick % (self.chain.len() + 1);
        let chain = (0..).zip(&self.chain).map(|(at, it)| (at, at + 1, it));
        let across = self.across.iter().map(|(from, to, it)| (*from, *to, it));
        let inner = chain
            .chain(across)
            .map(|(from, to, it)| (node(from), node(to), it.clone()));
        let failure = Statement::Assume(self.failure.clone());
        inner
            .chain([(node(self.chain.len()), ERROR, failure)])
            .collect()
    }

    fn text(&self) -> String {
        let mut text = format!(
            "ENTRY 0\nERROR {ERROR}\nASSIGN (0,1) x := 0\nASSIGN (1,2) y := 1\n\
             ASSUME (2,{FIRST}) (AND (>= z -2) (<= z 2))\n"
        );
        for (from, to, statement) in self.edges() {
            text += &match statement {
                Statement::Assume(test) => format!("ASSUME ({from},{to}) {test}\n"),
                Statement::Assign(index, value) => {
                    format!("ASSIGN ({from},{to}) {} := {value}\n", NAMES[index])
                }
            };
        }
        text
    }

    fn truth(&self) -> Option<Truth> {
        let (edges, mut seen) = (self.edges(), BTreeSet::new());
        let mut pending: VecDeque<_> = (-2..=2).map(|z| (FIRST, [0, 1, z])).collect();
        while let Some((node, values)) = pending.pop_front() {
            if node == ERROR {
                return Some(Truth::Unsafe);
            } else if seen.len() == MOST_STATES {
                return None;
            } else if !seen.insert((node, values)) {
                continue;
            }
            for (_, to, statement) in edges.iter().filter(|(from, ..)| *from == node) {
                let mut next = values;
                match statement {
                    Statement::Assume(test) if test.value(&values)? == 0 => continue,
                    Statement::Assume(_) => {}
                    Statement::Assign(index, value) => next[*index] = value.value(&values)?,
                }
                pending.push_back((*to, next));
            }
        }
        Some(Truth::Safe)
    }
}

fn apply(
    operators: &'static [&'static str],
    left: impl Strategy<Value = Expression>,
    right: impl Strategy<Value = Expression>,
) -> impl Strategy<Value = Expression> {
    (select(operators), left, right).prop_map(|(name, a, b)| Expression::Apply(name, [a, b].into()))
}

fn variable() -> impl Strategy<Value = Expression> {
    (0..NAMES.len()).prop_map(Expression::Variable)
}

fn number() -> impl Strategy<Value = Expression> {
    let factor = select(&[2, 3, -1, -2][..]).prop_map(Expression::Number);
    let simple = prop_oneof![
        2 => (-2..6i64).prop_map(Expression::Number),
        2 => variable(),
        1 => apply(&["*", "/"], variable(), factor),
    ];
    simple.prop_recursive(2, 4, 2, |inner| apply(&["+", "-"], variable(), inner))
}

fn condition() -> impl Strategy<Value = Expression> {
    let comparison = apply(&["EQ", "NEQ", "<", "<=", ">", ">="], variable(), number());
    comparison.prop_recursive(1, 2, 2, |inner| {
        let negated = inner.clone().prop_map(|it| Expression::Not(it.into()));
        apply(&["AND", "OR"], inner, negated)
    })
}

fn statement() -> impl Strategy<Value = Statement> {
    prop_oneof![
        3 => (0..NAMES.len(), number()).prop_map(|(index, value)| Statement::Assign(index, value)),
        2 => condition().prop_map(Statement::Assume),
    ]
}

prop_compose! {
    fn automaton()(
        chain in vec(statement(), 1..7),
        across in vec((0..42usize, 0..42usize, statement()), 0..5),
        failure in condition(),
    ) -> Automaton {
        Automaton { chain, across, failure }
    }
}

#[vouch_z3::test]
fn any_options() {
    use Engine::*;
    let cases = (
        automaton(),
        settings(&[Portfolio, Refinement, Candidates, Bounded]),
    );
    let tally = Tally::default();
    campaign::run(
        60,
        cases,
        "cfa",
        |(automaton, _)| automaton.text(),
        |(automaton, settings)| {
            let program = blade::parse(automaton.text().as_bytes(), "test.cfa").unwrap();
            let truth = automaton.truth().unwrap_or(Truth::Open);
            tally.compare(&program.for_verification(), settings, truth)
        },
    );
    tally.assert_varied();
}
