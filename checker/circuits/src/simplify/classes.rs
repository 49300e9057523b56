//! Candidate equivalences: signals that no simulation has told apart yet.

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;

use crate::graph::{Signal, value};

#[derive(Clone, Debug)]
pub struct Classes {
    /// Per variable, the first literal that has always had its value; itself if none has.
    pub leaders: Vec<Lit>,
    /// The variables that are not their own leader, ascending.
    followers: Vec<usize>,
}

impl Classes {
    /// Puts every variable in the constant's class, with the sign that it has in lane 0.
    pub fn new(values: &[u64]) -> Classes {
        Classes {
            leaders: (values.iter().map(|word| Lit::FALSE ^ (word & 1 == 1))).collect(),
            followers: (1..values.len()).collect(),
        }
    }

    pub fn follower_count(&self) -> usize {
        self.followers.len()
    }

    /// Splits the classes by these values, and returns whether any split.
    pub fn refine(&mut self, values: &[u64]) -> bool {
        let mut new_leaders = FxHashMap::default();
        self.followers.retain(|&var| {
            let (own, leader) = (Lit::positive(var), self.leaders[var]);
            if values[var] != value(values, leader) {
                let sign = leader.is_negated();
                let key = (leader.var(), values[var].negated_if(sign));
                self.leaders[var] = *new_leaders.entry(key).or_insert(own ^ sign) ^ sign;
            }
            self.leaders[var] != own
        });
        !new_leaders.is_empty()
    }

    /// Takes a follower out of its class.
    pub fn isolate(&mut self, var: usize) {
        self.leaders[var] = Lit::positive(var);
    }
}
