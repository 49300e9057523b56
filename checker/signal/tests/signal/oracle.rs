//! Random Boolean programs, against trying every state and every instant.

use std::collections::BTreeSet;

use fastrand::Rng;
use vouch_signal::{Fact, Graph, Verdict};

use crate::{decide, read};

const SIGNALS: usize = 6;

#[derive(Clone, Copy)]
enum Equation {
    Input,
    Not(usize),
    And(usize, usize),
    Delay(usize, bool),
    When(usize, usize),
    Default(usize, usize),
}

/// Sets of signals, and of the nodes of the graph, are bit masks.
fn has(set: u32, member: usize) -> bool {
    set >> member & 1 == 1
}

fn set(is_member: impl Fn(usize) -> bool) -> u32 {
    (0..SIGNALS).map(|id| u32::from(is_member(id)) << id).sum()
}

struct Case {
    equations: Vec<Equation>,
    apart: [usize; 2],
}

impl Case {
    fn random(random: &mut Rng) -> Case {
        let equation = |y: usize| {
            // Mostly forwards, or nearly every program would deadlock at once.
            let [a, b] = [3, 8].map(|odds| match random.u8(..odds) {
                0 => random.usize(..SIGNALS),
                _ => random.usize(..y.max(1)),
            });
            match if y == 0 { 0 } else { random.u8(..12) } {
                0 => Equation::Input,
                1 => Equation::Not(a),
                2 => Equation::And(a, b),
                3..=5 => Equation::Delay(a, random.u8(..4) == 0),
                6..=9 => Equation::When(a, b),
                _ => Equation::Default(a, b),
            }
        };
        Case {
            equations: (0..SIGNALS).map(equation).collect(),
            apart: [(); 2].map(|()| random.usize(..2 * SIGNALS)),
        }
    }

    /// The signals are declared in order, so they keep their numbers.
    fn text(&self) -> String {
        let mut text = "process P = (? boolean s0, s1, s2, s3, s4, s5) (| s0 ^= s0".to_owned();
        for (y, equation) in self.equations.iter().enumerate() {
            let right = match equation {
                Equation::Input => continue,
                Equation::Not(a) => format!("not s{a}"),
                Equation::And(a, b) => format!("s{a} and s{b}"),
                Equation::Delay(a, initial) => format!("s{a} $ init {initial}"),
                Equation::When(a, b) => format!("s{a} when s{b}"),
                Equation::Default(a, b) => format!("s{a} default s{b}"),
            };
            text += &format!("\n| s{y} := {right}");
        }
        if let [a @ ..SIGNALS, b @ ..SIGNALS] = self.apart {
            text += &format!("\n| s{a} ^# s{b}");
        }
        text + " |)"
    }

    /// The signals whose values wait, or `None` if nothing does.
    fn waiting(graph: &Graph, present: u32, values: u32) -> Option<u32> {
        let holds = |fact: &Fact| match *fact {
            Fact::Present(id) => has(present, id),
            Fact::Absent(id) => !has(present, id),
            Fact::True(id) => has(present & values, id),
        };
        let mut waiting = u32::MAX;
        loop {
            let blocked = (graph.edges.iter())
                .filter(|edge| has(waiting, edge.from.index()) && edge.condition.iter().all(holds))
                .fold(0, |nodes, edge| nodes | 1 << edge.to.index());
            if std::mem::replace(&mut waiting, blocked) == blocked {
                return (waiting != 0).then(|| set(|id| has(waiting, 2 * id + 1)));
            }
        }
    }

    fn allows(&self, memory: u32, present: u32, values: u32, waiting: u32) -> bool {
        let (on, value) = (|id| has(present, id), |id| has(values, id));
        let holds = |(y, equation): (usize, &Equation)| {
            let (clock, result) = match *equation {
                Equation::Input => return true,
                Equation::Not(a) => (on(a), !value(a)),
                Equation::And(a, b) if on(a) != on(b) => return false,
                Equation::And(a, b) => (on(a), value(a) && value(b)),
                Equation::Delay(a, _) => (on(a), has(memory, y)),
                Equation::When(a, b) if has(waiting, b) => (on(a) && on(y), value(a)),
                Equation::When(a, b) => (on(a) && on(b) && value(b), value(a)),
                Equation::Default(a, b) => (on(a) || on(b), value(if on(a) { a } else { b })),
            };
            on(y) == clock && (!on(y) || has(waiting, y) || value(y) == result)
        };
        !self.apart.into_iter().all(on) && self.equations.iter().enumerate().all(holds)
    }

    /// The states after one instant, or `None` if it can deadlock.
    fn step(&self, graph: &Graph, states: &BTreeSet<u32>) -> Option<BTreeSet<u32>> {
        let mut next = BTreeSet::new();
        for present in 0..1 << SIGNALS {
            for values in (0..=present).filter(|values| values & !present == 0) {
                let waiting = Case::waiting(graph, present, values);
                for &memory in states {
                    if !self.allows(memory, present, values, waiting.unwrap_or(0)) {
                        continue;
                    } else if waiting.is_some() {
                        return None;
                    }
                    next.insert(set(|y| match self.equations[y] {
                        Equation::Delay(a, _) if has(present, a) => has(values, a),
                        _ => has(memory, y),
                    }));
                }
            }
        }
        Some(next)
    }

    fn truth(&self, graph: &Graph) -> (&'static str, usize) {
        let delays = set(|y| matches!(self.equations[y], Equation::Delay(..)));
        let every_state = (0..=delays).map(|memory| memory & delays).collect();
        if self.step(graph, &every_state).is_some() {
            return ("free", 0);
        }
        let initial = set(|y| matches!(self.equations[y], Equation::Delay(_, true)));
        let (mut states, mut instant) = (BTreeSet::from([initial]), 1);
        loop {
            match self.step(graph, &states) {
                None => return ("deadlock", instant),
                Some(next) if next == states => return ("possible", 0),
                Some(next) => (states, instant) = (next, instant + 1),
            }
        }
    }
}

#[vouch_z3::test]
fn verdicts_agree_with_exhaustive_search() {
    let mut seen = BTreeSet::new();
    for mut random in vouch_test_kit::rngs(400) {
        let case = Case::random(&mut random);
        let program = read(&case.text());
        let answer = match decide(&program).verdict {
            Verdict::Free => ("free", 0),
            Verdict::Deadlock(witness) => ("deadlock", witness.instants.len()),
            Verdict::Possible(..) => ("possible", 0),
            Verdict::Unknown(reason) => panic!("{reason} in\n{}", case.text()),
        };
        assert_eq!(answer, case.truth(&Graph::of(&program)), "{}", case.text());
        seen.insert(answer);
    }
    for answer in [
        ("free", 0),
        ("deadlock", 1),
        ("deadlock", 2),
        ("possible", 0),
    ] {
        assert!(seen.contains(&answer), "no program gave {answer:?}");
    }
}
