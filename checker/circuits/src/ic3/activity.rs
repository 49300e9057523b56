//! Which state variables recent lemmas were about.

use vouch_sat::Lit;

/// Per lemma, so that about the last hundred count.
const DECAY: f64 = 0.99;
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
        Activity {
            scores: (0..vars).map(|_| rng.f64() * 1e-3).collect(),
            increment: 1.0,
        }
    }

    pub fn bump(&mut self, cube: &[Lit]) {
        for lit in cube {
            self.scores[lit.var()] += self.increment;
        }
        self.increment /= DECAY;
        if self.increment > RESCALE_ABOVE {
            self.increment /= RESCALE_ABOVE;
            for score in &mut self.scores {
                *score = (*score / RESCALE_ABOVE).max(1e-200);
            }
        }
    }

    /// From 0 for a variable that no recent lemma has, towards 1 for one that all have.
    pub fn share(&self, var: usize) -> f32 {
        (self.scores[var] / self.increment * (1.0 - DECAY)) as f32
    }

    pub fn sort_most_active_first(&self, cube: &mut [Lit]) {
        cube.sort_unstable_by_key(|lit| (!self.scores[lit.var()].to_bits(), lit.var()));
    }
}
