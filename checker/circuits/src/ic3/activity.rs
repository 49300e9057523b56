//! Which state variables recent lemmas were about.

use vouch_sat::{Lit, tune};

const RESCALE_ABOVE: f64 = 1e100;

#[derive(Debug)]
pub struct Activity {
    scores: Vec<f64>,
    increment: f64,
}

impl Activity {
    /// The seed breaks the ties among variables that no lemma has had yet.
    pub fn new(vars: usize, seed: u64) -> Activity {
        let mut rng = fastrand::Rng::with_seed(seed);
        let ordered = tune!("ORDERED", 0);
        Activity {
            scores: (0..vars).map(|var| if ordered != 0.0 { (0.5 + ordered * var as f64 / vars as f64 / 2.0) * 1e-3 } else { rng.f64() * 1e-3 }).collect(),
            increment: 1.0,
        }
    }

    pub fn bump(&mut self, cube: &[Lit]) {
        for lit in cube {
            self.scores[lit.var()] += self.increment;
        }
        self.increment /= tune!("ADECAY", 0.99);
        if self.increment > RESCALE_ABOVE {
            self.increment /= RESCALE_ABOVE;
            for score in &mut self.scores {
                *score = (*score / RESCALE_ABOVE).max(1e-200);
            }
        }
    }

    /// From 0 for a variable that no recent lemma has, towards 1 for one that all have.
    pub fn share(&self, var: usize) -> f32 {
        (self.scores[var] / self.increment * (1.0 - tune!("ADECAY", 0.99))) as f32
    }

    pub fn sort_most_active_first(&self, cube: &mut [Lit]) {
        cube.sort_unstable_by_key(|lit| (!self.scores[lit.var()].to_bits(), lit.var()));
    }
}
