//! Random simulation of 256 runs at once.
//!
//! A run whose inputs break a constraint stays where it is and tries other inputs in the next step.

mod patterns;

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use vouch_circuits::{Circuit, Lit};
use vouch_runtime::{Pace, Stopped};

use self::patterns::Patterns;
use crate::graph::{Signal, constant_reset, evaluate, first_gate, value};
use crate::run::Run;

/// Steps in the shortest episodes; longer ones follow Luby's pattern, each length getting equal time.
const SHORTEST_EPISODE: u64 = 32;
const WORK_PER_GATE: u64 = 1;
const WORK_PER_INPUT: u64 = 5;

/// One bit of each run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
struct Lanes([u64; 4]);

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Lanes;

            #[inline(always)]
            fn $method(self, other: Lanes) -> Lanes {
                Lanes(from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    )*};
}
lanewise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Lanes;

    #[inline(always)]
    fn not(self) -> Lanes {
        self.negated_if(true)
    }
}

impl Signal for Lanes {
    #[inline(always)]
    fn negated_if(self, negate: bool) -> Lanes {
        Lanes(self.0.map(|word| word.negated_if(negate)))
    }
}

impl Lanes {
    #[inline(always)]
    fn select(self, when_set: Lanes, otherwise: Lanes) -> Lanes {
        self & when_set | !self & otherwise
    }

    fn has(self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    /// The next number of four xorshift generators.
    #[inline(always)]
    fn draw(&mut self) -> Lanes {
        self.0 = self
            .0
            .map(|x| x ^ x << 13)
            .map(|x| x ^ x >> 7)
            .map(|x| x ^ x << 17);
        *self
    }
}

/// How each run drives one input.
#[derive(Clone, Copy, Debug)]
struct Driver {
    /// The runs in which the input rarely leaves its usual value.
    biased: Lanes,
    usual: Lanes,
}

/// Input values that some runs get in some steps.
struct Stimulus {
    lits: Vec<Lit>,
    /// A run gets them with probability 2 to the minus this.
    rarity: u32,
}

/// Runs from reset that follow from a seed alone, so that a failing one can be replayed.
struct Episode<'a> {
    circuit: &'a Circuit,
    random: Lanes,
    values: Vec<Lanes>,
    next_state: Vec<Lanes>,
    drivers: Vec<Driver>,
    stimuli: Vec<Stimulus>,
    /// A biased input leaves its usual value with probability 2 to the minus this.
    bias: u32,
    /// The runs whose last step met the constraints.
    moved: Lanes,
}

impl<'a> Episode<'a> {
    fn new(circuit: &'a Circuit, patterns: &Patterns, seed: u64) -> Episode<'a> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut random = Lanes(from_fn(|_| rng.u64(1..)));
        let mut values = vec![Lanes::default(); circuit.var_count()];
        for at in 0..circuit.latches.len() {
            let reset = constant_reset(circuit, at).map(|reset| Lanes::default().negated_if(reset));
            values[circuit.latch_lit(at).var()] = reset.unwrap_or_else(|| random.draw());
        }
        // Bugs hide behind all sorts of biases, so each episode draws its own.
        let (all_biased, usual) = (rng.u8(..3) == 0, rng.u8(..4));
        let driver = |_| Driver {
            biased: if all_biased {
                !Lanes::default()
            } else {
                random.draw()
            },
            usual: if usual < 2 {
                Lanes::default().negated_if(usual == 1)
            } else {
                random.draw()
            },
        };
        Episode {
            circuit,
            drivers: (0..circuit.inputs).map(driver).collect(),
            random,
            values,
            next_state: Vec::new(),
            bias: rng.u32(2..8),
            stimuli: Vec::from_iter(patterns.some(&mut rng).into_iter().map(|lits| Stimulus {
                lits,
                rarity: rng.u32(1..4),
            })),
            moved: Lanes::default(),
        }
    }

    /// Takes a step with the widest instructions that the processor has.
    #[allow(unsafe_code)]
    fn step(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn step_with_avx2(episode: &mut Episode) {
                episode.step_portably()
            }
            // SAFETY: the processor has just been seen to have AVX2.
            return unsafe { step_with_avx2(self) };
        }
        self.step_portably()
    }

    #[inline(always)]
    fn step_portably(&mut self) {
        let circuit = self.circuit;
        let latches = &mut self.values[1 + circuit.inputs..];
        for (latch, &next) in latches.iter_mut().zip(&self.next_state) {
            *latch = self.moved.select(next, *latch);
        }
        for (input, driver) in self.values[1..].iter_mut().zip(&self.drivers) {
            let even = self.random.draw();
            let rare = (1..self.bias).fold(even, |rare, _| rare & self.random.draw());
            *input = driver.biased.select(driver.usual ^ rare, even);
        }
        for Stimulus { lits, rarity } in &self.stimuli {
            let runs = (0..*rarity).fold(!Lanes::default(), |runs, _| runs & self.random.draw());
            for lit in lits {
                let input = &mut self.values[lit.var()];
                *input = runs.select(Lanes::default().negated_if(!lit.is_negated()), *input);
            }
        }
        evaluate(&circuit.gates, &mut self.values);
        let values = &self.values;
        let constraints = circuit.constraints.iter();
        self.moved = constraints.fold(!Lanes::default(), |met, &lit| met & value(values, lit));
        self.next_state.clear();
        (self.next_state).extend(
            circuit
                .latches
                .iter()
                .map(|latch| value(values, latch.next)),
        );
    }

    /// A run that has just met one of these bad signals.
    fn failing_lane(&self, bads: &[usize]) -> Option<usize> {
        let runs = |&bad: &usize| self.moved & value(&self.values, self.circuit.bads[bad]);
        let failing = bads
            .iter()
            .map(runs)
            .find(|&runs| runs != Lanes::default())?;
        (0..).find(|&lane| failing.has(lane))
    }

    /// One run's first steps.
    fn replay(mut self, lane: usize, steps: u64) -> Run {
        let circuit = self.circuit;
        let ones = |values: &[Lanes], vars: std::ops::Range<usize>| {
            vars.filter(|&var| values[var].has(lane)).collect()
        };
        let mut run = Run {
            initial: ones(&self.values, 1 + circuit.inputs..first_gate(circuit)),
            ..Run::default()
        };
        for _ in 0..steps {
            self.step();
            if self.moved.has(lane) {
                run.steps.push(ones(&self.values, 1..1 + circuit.inputs));
            }
        }
        run
    }
}

/// Simulates until some run fails.
pub fn search(circuit: &Circuit, seed: u64, pace: &Pace) -> Result<Run, Stopped> {
    let mut failing = Run::default();
    search_each(circuit, vec![0], seed, pace, |run| {
        failing = run;
        Vec::new()
    })?;
    Ok(failing)
}

/// Simulates while any bad signal is open. `found` takes a run and returns those still open.
pub fn search_each(
    circuit: &Circuit,
    mut open: Vec<usize>,
    seed: u64,
    pace: &Pace,
    mut found: impl FnMut(Run) -> Vec<usize>,
) -> Result<(), Stopped> {
    let work =
        WORK_PER_GATE * circuit.var_count() as u64 + WORK_PER_INPUT * circuit.inputs as u64 + 20;
    let (mut seeds, patterns) = (fastrand::Rng::with_seed(seed), Patterns::of(circuit));
    for episodes in 1_u64.. {
        let seed = seeds.u64(..);
        let mut episode = Episode::new(circuit, &patterns, seed);
        for steps in 1..=SHORTEST_EPISODE << episodes.trailing_zeros() {
            episode.step();
            while let Some(lane) = episode.failing_lane(&open) {
                open = found(Episode::new(circuit, &patterns, seed).replay(lane, steps));
            }
            if open.is_empty() {
                return Ok(());
            }
            pace.spend(work)?;
        }
    }
    Ok(())
}
