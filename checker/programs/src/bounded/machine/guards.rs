//! The conditions under which runs are in a state, as a tree of conjuncts.
//!
//! Two ways out of a branch merge back into the guard that they came from, and what a guard has
//! assumed is known wherever it is asked again.

use rustc_hash::FxHashMap;

use crate::bounded::words::{Case, FALSE, TRUE, Word, Words};

/// A conjunction is split into at most this many facts.
const MOST_FACTS: usize = 32;
/// How far into a conjunction known facts are looked for.
const DEEPEST_PART: u32 = 2;
const WORK_PER_CASE: u64 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guard(u32);

#[derive(Clone, Copy)]
struct Node {
    parent: Guard,
    /// A skew-binary jump, which finds any ancestor in logarithmic time.
    ancestor: Guard,
    depth: u32,
    conjunct: Word,
    whole: Word,
}

pub struct Guards {
    nodes: Vec<Node>,
    /// The last guard to assume each fact.
    facts: FxHashMap<Word, Guard>,
}

impl Default for Guards {
    fn default() -> Self {
        let root = Node {
            parent: Guard(0),
            ancestor: Guard(0),
            depth: 0,
            conjunct: TRUE,
            whole: TRUE,
        };
        Guards {
            nodes: vec![root],
            facts: FxHashMap::default(),
        }
    }
}

impl Guards {
    pub fn bytes(&self) -> usize {
        2 * self.nodes.len() * size_of::<Node>()
    }

    pub fn word(&self, guard: Guard) -> Word {
        self.node(guard).whole
    }

    pub fn depth(&self, guard: Guard) -> u32 {
        self.node(guard).depth
    }

    /// `None` if that is plainly impossible.
    pub fn assume(&mut self, words: &mut Words, parent: Guard, conjunct: Word) -> Option<Guard> {
        let above = self.node(parent);
        let whole = words.and(above.whole, conjunct);
        if whole == FALSE {
            return None;
        } else if whole == above.whole {
            return Some(parent);
        }
        let (guard, jump) = (Guard(self.nodes.len() as u32), self.node(above.ancestor));
        let doubles = above.depth - jump.depth == jump.depth - self.depth(jump.ancestor);
        self.nodes.push(Node {
            parent,
            ancestor: if doubles { jump.ancestor } else { parent },
            depth: above.depth + 1,
            conjunct,
            whole,
        });
        let mut facts = vec![conjunct];
        for _ in 0..MOST_FACTS {
            let Some(fact) = facts.pop() else { break };
            self.facts.insert(fact, guard);
            facts.extend(words.conjuncts(fact).into_iter().flatten());
        }
        Some(guard)
    }

    /// Of two guards that exclude each other: the guard of both, and what tells the first apart.
    pub fn merge(&mut self, words: &mut Words, first: Guard, second: Guard) -> (Guard, Word) {
        let (mut at, mut below, mut topmost) = ([first, second], [TRUE; 2], [TRUE; 2]);
        while at[0] != at[1] {
            let side = usize::from(self.depth(at[0]) < self.depth(at[1]));
            let node = self.node(at[side]);
            below[side] = words.and(node.conjunct, below[side]);
            (at[side], topmost[side]) = (node.parent, node.conjunct);
        }
        let is_first = match self.depth(first) <= self.depth(second) {
            _ if topmost[0] == !topmost[1] => topmost[0],
            true => below[0],
            false => !below[1],
        };
        let either = words.or(below[0], below[1]);
        (self.assume(words, at[0], either).unwrap_or(first), is_first)
    }

    /// The same value on the guard's runs, without what the guard has decided.
    pub fn narrow(&self, words: &mut Words, guard: Guard, word: Word) -> Word {
        match word {
            Word::Literal(..) => self.decide(words, guard, word, DEEPEST_PART),
            Word::Cases(_) => {
                let cases = words.cases(word);
                words.work += cases.len() as u64 * WORK_PER_CASE;
                let narrow = |&case: &Case| Case {
                    when: self.decide(words, guard, case.when, DEEPEST_PART),
                    ..case
                };
                let narrowed: Vec<Case> = cases.iter().map(narrow).collect();
                if *narrowed == *cases {
                    word
                } else {
                    words.of_cases(narrowed)
                }
            }
            _ => word,
        }
    }

    /// True, false, or else the word itself.
    fn decide(&self, words: &Words, guard: Guard, word: Word, depth: u32) -> Word {
        for (fact, value) in [(word, TRUE), (!word, FALSE)] {
            if (self.facts.get(&fact)).is_some_and(|&source| self.descends(guard, source)) {
                return value;
            } else if let Some(parts) = words.conjuncts(fact).filter(|_| depth > 0) {
                match parts.map(|part| self.decide(words, guard, part, depth - 1)) {
                    [TRUE, TRUE] => return value,
                    [FALSE, _] | [_, FALSE] => return !value,
                    _ => {}
                }
            }
        }
        word
    }

    fn descends(&self, mut guard: Guard, from: Guard) -> bool {
        let depth = self.depth(from);
        while self.depth(guard) > depth {
            let node = self.node(guard);
            let is_too_far = self.depth(node.ancestor) < depth;
            guard = if is_too_far {
                node.parent
            } else {
                node.ancestor
            };
        }
        guard == from
    }

    fn node(&self, guard: Guard) -> Node {
        self.nodes[guard.0 as usize]
    }
}
