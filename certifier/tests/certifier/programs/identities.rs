//! Random terms against their tables of values, since a wrong identity changes some row.

use fastrand::Rng;
use vouch_certifier::Verdict;
use vouch_programs::Operator::{self, *};
use vouch_programs::Sign::{Signed, Unsigned};
use vouch_programs::{Sort, TermId, Value};

use super::build::Builder;
use super::operators::verdict;
use super::random::{COMPARISONS, ON_BITS};
use super::seeds;

/// Makes the same term from the same seed. On constants, that computes its value.
struct Grower<'a> {
    builder: &'a mut Builder,
    random: Rng,
    /// Identities need the same term twice, so those made so far are used again.
    made: Vec<TermId>,
}

impl Grower<'_> {
    fn term(&mut self, sort: Sort, depth: u32) -> TermId {
        if depth == 0 || self.random.u32(..4) == 0 {
            return self.leaf(sort);
        }
        let (operator, sorts) = self.operator(sort);
        let operands: Vec<TermId> = (sorts.iter().map(|&it| self.term(it, depth - 1))).collect();
        let term = self.builder.apply(operator, &operands);
        self.made.push(term);
        term
    }

    fn leaf(&mut self, sort: Sort) -> TermId {
        let terms = &self.builder.program.terms;
        let fitting = self.made.iter().filter(|&&term| terms.sort(term) == sort);
        let earlier = self.random.choice(fitting.copied().collect::<Vec<_>>());
        let constant = match sort {
            Sort::Bits(width) => Value::bits(width, self.random.i128(-4..=8) as u128),
            Sort::Bool => Value::Bool(self.random.bool()),
            _ => Value::Integer(self.random.i32(-3..=3).into()),
        };
        let earlier = earlier.filter(|_| self.random.u32(..4) > 0);
        earlier.unwrap_or_else(|| self.builder.constant(constant))
    }

    fn operator(&mut self, sort: Sort) -> (Operator, Vec<Sort>) {
        let number = self.builder.program.terms.sort(self.made[0]);
        let random = &mut self.random;
        let sign = random.choice([Signed, Unsigned]).unwrap();
        let (operators, operand) = match (sort, random.u32(..10)) {
            (_, 0 | 1) => return (IfThenElse, vec![Sort::Bool, sort, sort]),
            (Sort::Bool, 2) => return (Not, vec![sort]),
            (Sort::Bool, 3 | 4) => (&[And, Or, Equal][..], sort),
            (Sort::Bool, _) if number == Sort::Integer => (&COMPARISONS[..3], number),
            (Sort::Bool, 5 | 6) => (&[Equal][..], Sort::Bits(random.u32(2..=4))),
            (Sort::Bool, _) => (&COMPARISONS[..], Sort::Bits(random.u32(2..=4))),
            (Sort::Bits(width @ 3..), 2) => {
                return (Extend(sign, width), vec![Sort::Bits(random.u32(2..width))]);
            }
            (Sort::Bits(width), 2 | 3) if width < 4 => {
                let low = random.u32(..=4 - width);
                return (Extract { low, width }, vec![Sort::Bits(4)]);
            }
            (Sort::Bits(width @ 2..), 4) => {
                let low = random.u32(1..width);
                return (Concatenate, vec![Sort::Bits(width - low), Sort::Bits(low)]);
            }
            (Sort::Bits(_), 5 | 6) => (&ON_BITS[..], sort),
            (Sort::Integer, 2) => (&[Divide(Signed), Remainder(Signed)][..], sort),
            _ => (&[Add, Subtract, Multiply][..], sort),
        };
        (*random.choice(operators).unwrap(), vec![operand; 2])
    }
}

fn grow(builder: &mut Builder, seed: u64, inputs: &[TermId], sort: Sort) -> TermId {
    let mut grower = Grower {
        builder,
        random: Rng::with_seed(seed),
        made: inputs.to_vec(),
    };
    grower.term(sort, 4)
}

/// Whether the certifier shows that the term has its table, and that it has not with a row less.
fn verdicts(seed: u64, domains: [&[Value]; 2], sort: Sort) -> [Verdict; 2] {
    let (mut builder, mut rows) = (Builder::new(), Vec::new());
    for x in domains[0] {
        for y in domains[1] {
            let inputs = [x, y].map(|value| builder.constant(value.clone()));
            let term = grow(&mut builder, seed, &inputs, sort);
            let value = builder.program.terms.as_constant(term).unwrap();
            rows.push(vec![x.clone(), y.clone(), value.clone()]);
        }
    }
    let mut builder = Builder::new();
    let [x, y] = domains.map(|domain| {
        let variable = builder.variable(domain[0].sort(), None);
        builder.input(variable, 1)
    });
    let term = grow(&mut builder, seed, &[x, y], sort);
    Rng::with_seed(seed).shuffle(&mut rows);
    [0, 1].map(|skipped| {
        let assertion = builder.is_among(&[x, y, term], &rows[skipped..]);
        verdict(builder.clone(), assertion)
    })
}

#[test]
fn a_term_over_bits_has_its_table_and_no_other() {
    let all = |width| (0..1u128 << width).map(move |bits| Value::bits(width, bits));
    let (narrow, wide): (Vec<_>, Vec<_>) = (all(2).collect(), all(3).collect());
    for seed in seeds(900) {
        let sort = [Sort::Bool, Sort::Bits(2), Sort::Bits(3), Sort::Bits(4)][seed as usize % 4];
        let found = verdicts(seed, [&narrow, &wide], sort);
        assert_eq!(found, [Verdict::Valid, Verdict::Invalid], "seed {seed}");
    }
}

#[test]
fn a_term_over_integers_has_its_table_and_no_other() {
    let domain = [-1, 0, 1].map(|number| Value::Integer(number.into()));
    let mut decided = 0;
    for seed in seeds(300) {
        let sort = [Sort::Bool, Sort::Integer][seed as usize % 2];
        // Products of unknowns are not decided.
        let [right, wrong] = verdicts(seed, [&domain, &domain], sort);
        assert!(
            right != Verdict::Invalid && wrong != Verdict::Valid,
            "seed {seed}"
        );
        decided += usize::from([right, wrong] == [Verdict::Valid, Verdict::Invalid]);
    }
    assert!(decided > 100, "{decided}");
}

/// Unlike a table, such a claim is often one that linear arithmetic can prove.
#[test]
fn a_formula_is_proved_exactly_when_it_is_always_true() {
    let mut always = 0;
    for seed in seeds(3000) {
        let is_true = |pair: u128| {
            let mut builder = Builder::new();
            let inputs =
                [Value::bits(3, pair), Value::bits(4, pair >> 3)].map(|it| builder.constant(it));
            let formula = grow(&mut builder, seed, &inputs, Sort::Bool);
            builder.program.terms.as_constant(formula) == Some(&Value::Bool(true))
        };
        let mut builder = Builder::new();
        let inputs = [3, 4].map(|width| {
            let variable = builder.variable(Sort::Bits(width), None);
            builder.input(variable, 1)
        });
        let formula = grow(&mut builder, seed, &inputs, Sort::Bool);
        let is_valid = verdict(builder, formula) == Verdict::Valid;
        assert_eq!(is_valid, (0..128).all(is_true), "seed {seed}");
        always += u32::from(is_valid);
    }
    assert!(always > 300, "{always}");
}
