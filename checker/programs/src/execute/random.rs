//! Random choices for a run: small and boundary values, the program's own constants, and others.

use fastrand::Rng;
use vouch_programs::{LocationId, Operator, Program, Sort, Value, VariableId};

use super::choices::Choices;

/// How often a place gives 0, which is what ends most loops and strings. Each distribution has one of these.
const ZEROS_IN_64: [u8; 8] = [0, 0, 2, 8, 16, 32, 32, 56];
/// Where C's integer types wrap.
const BOUNDARIES: [i128; 7] = [0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 63];

/// Each place that reads a value draws from one distribution for the length of a run: one place may
/// give 0 half of the time, and another never. Values drawn from one distribution for all runs
/// would almost never keep a loop going for long, or fill an array with like values.
pub struct RandomChoices {
    random: Rng,
    constants: Vec<i128>,
    /// By variable.
    holds_float: Vec<bool>,
    /// With a place, it seeds the choice of that place's distribution.
    run_seed: u64,
    /// Whether this run has made a choice.
    pub has_drawn: bool,
    pub leaps: bool,
}

impl RandomChoices {
    pub fn new(program: &Program, seed: u64) -> RandomChoices {
        let terms = program.used_terms();
        let number = |term| match program.terms.as_constant(term)? {
            Value::Integer(integer) => integer.try_into().ok(),
            value => value.as_signed(),
        };
        RandomChoices {
            random: Rng::with_seed(seed),
            constants: terms.into_iter().filter_map(number).chain([0]).collect(),
            holds_float: program.variables.iter().map(|it| it.holds_float).collect(),
            run_seed: 0,
            has_drawn: false,
            leaps: false,
        }
    }

    pub fn start_run(&mut self) {
        (self.run_seed, self.has_drawn) = (self.random.u64(..), false);
    }

    /// Starts a run whose choices depend on the seed alone.
    pub fn start_run_from(&mut self, seed: u64) {
        self.random.seed(seed);
        self.start_run();
    }

    /// One of these, two times in three.
    pub fn pick<'a, T>(&mut self, among: &'a [T]) -> Option<&'a T> {
        self.random
            .choice(among)
            .filter(|_| self.random.u8(..3) > 0)
    }

    fn draw(&mut self, place: u32, sort: Sort) -> Value {
        self.has_drawn = true;
        let number = self.number(place);
        match sort {
            Sort::Bool => Value::Bool(number != 0),
            Sort::Integer => Value::Integer(number.into()),
            Sort::Bits(width) if self.holds_float.get(place as usize) == Some(&true) => {
                self.float_bits(width, number)
            }
            Sort::Bits(1) => Value::bits(1, (number != 0).into()),
            Sort::Bits(width) => Value::bits(width, number as u128),
            Sort::Float(width) => Value::float(width, number as f64),
            Sort::Pointer(width) => Value::pointer(width, 0, number as u64),
        }
    }

    /// A small number with a fraction, or the float that has the bits of one of the program's constants.
    fn float_bits(&mut self, width: u32, number: i128) -> Value {
        let float = match self.random.u8(..4) {
            _ if number.unsigned_abs() >> 20 > 0 => return Value::bits(width, number as u128),
            0 => number as f64,
            1 => 2.0 * self.random.f64() - 1.0,
            _ => number as f64 * (2.0 * self.random.f64() - 1.0),
        };
        let bits = Operator::Reinterpret.evaluate(&[&Value::float(width, float)]);
        bits.expect("a float has bits")
    }

    fn number(&mut self, place: u32) -> i128 {
        let is_shared = self.run_seed.is_multiple_of(2);
        let place = if is_shared { 0 } else { u64::from(place) };
        let mut distribution =
            Rng::with_seed(self.run_seed ^ place.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let zeros_in_64 = ZEROS_IN_64[distribution.usize(..ZEROS_IN_64.len())];
        if self.random.u8(..64) < zeros_in_64 {
            return 0;
        }
        let kind = if distribution.bool() {
            distribution.u8(..8)
        } else {
            self.random.u8(..8)
        };
        let random = if distribution.u8(..6) == 0 {
            &mut distribution
        } else {
            &mut self.random
        };
        let near = random.i128(-2..=2) / 2;
        match kind {
            0 | 1 => random.i128(1..=4),
            2 | 3 => random.i128(-4..=40),
            4 | 5 => self.constants[random.usize(..self.constants.len())].wrapping_add(near),
            6 => BOUNDARIES[random.usize(..BOUNDARIES.len())] + near,
            _ => (random.i64(..) >> random.u32(..56)).into(),
        }
    }
}

impl Choices for RandomChoices {
    fn leaps(&self) -> bool {
        self.leaps
    }

    fn input(&mut self, variable: VariableId, sort: Sort) -> Value {
        self.draw(variable.0, sort)
    }

    fn uninitialised(&mut self, variable: VariableId, _: u64, sort: Sort) -> Value {
        self.draw(variable.0, sort)
    }

    fn byte(&mut self, object: u32, _: u64) -> u8 {
        self.draw(!object, Sort::Bits(8)).as_signed().unwrap_or(0) as u8
    }

    fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        self.has_drawn = true;
        self.random.choice(among).copied()
    }
}
