//! Random BTOR2 models with arrays, small enough to be bit-blasted.

use fastrand::Rng;
use vouch_words::Model;

/// The sorts, by their ids.
pub const BIT: usize = 1;
const SMALL: usize = 2;
const ADDRESS: usize = 3;
const ARRAY: usize = 4;
const WIDE: usize = 5;

#[derive(Clone)]
pub struct Text {
    pub lines: Vec<String>,
    address_bits: usize,
    /// By sort, the operands that have it.
    pools: [Vec<i64>; 6],
}

impl Text {
    /// Addresses have so many bits, at least 2, though only a few of them occur.
    pub fn random(rng: &mut Rng, address_bits: usize) -> Text {
        let sorts = [
            "sort bitvec 1".to_owned(),
            "sort bitvec 2".to_owned(),
            format!("sort bitvec {address_bits}"),
            "sort array 3 2".to_owned(),
            "sort bitvec 16".to_owned(),
        ];
        let mut text = Text {
            lines: sorts.into(),
            address_bits,
            pools: Default::default(),
        };
        for value in 0..4 {
            text.add(SMALL, format!("constd {SMALL} {value}"));
        }
        text.add(BIT, format!("zero {BIT}"));
        text.add_address(rng);
        let mut states = Vec::new();
        for sort in [SMALL, ARRAY, BIT, SMALL, ARRAY, SMALL, BIT] {
            if sort != ARRAY || rng.u8(..4) == 0 {
                text.add(sort, format!("input {sort}"));
            }
            if sort == ARRAY && !text.pools[ARRAY].is_empty() && rng.bool() {
                continue;
            }
            let init = match rng.u8(..8) {
                0 | 1 => None,
                2 if !text.pools[sort].is_empty() => Some(text.pick(rng, sort)),
                3 if sort == ARRAY => Some(text.pick(rng, SMALL)),
                _ => Some(text.pools[if sort == BIT { BIT } else { SMALL }][0]),
            };
            let state = text.add(sort, format!("state {sort}"));
            (text.lines).extend(init.map(|init| format!("init {sort} {state} {init}")));
            states.push((sort, state));
        }
        (0..rng.usize(8..30)).for_each(|_| text.add_term(rng));
        for (sort, state) in states {
            let next = match rng.u8(..12) {
                0 => continue,
                1 | 2 => state,
                _ => text.update(rng, sort, state),
            };
            text.lines.push(format!("next {sort} {state} {next}"));
        }
        if rng.u8(..3) == 0 {
            let (a, b) = (text.pick(rng, BIT), text.pick(rng, BIT));
            let either = text.add(BIT, format!("or {BIT} {a} {b}"));
            text.lines.push(format!("constraint {either}"));
        }
        (0..rng.usize(1..4)).for_each(|_| text.add_bad(rng));
        text
    }

    /// Mostly one that compares an element with something.
    pub fn add_bad(&mut self, rng: &mut Rng) {
        let (array, address) = (self.pick(rng, ARRAY), self.pick(rng, ADDRESS));
        let element = self.add(SMALL, format!("read {SMALL} {array} {address}"));
        let (other, operator) = (self.pick(rng, SMALL), ["eq", "neq", "ugt"][rng.usize(..3)]);
        let mut bad = self.add(BIT, format!("{operator} {BIT} {element} {other}"));
        for _ in 0..rng.usize(..4) {
            let other = self.pick(rng, BIT);
            bad = self.add(BIT, format!("and {BIT} {bad} {other}"));
        }
        self.lines.push(format!("bad {bad}"));
    }

    pub fn model(&self) -> Model {
        Model::parse(self.to_string().as_bytes()).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    fn add(&mut self, sort: usize, line: String) -> i64 {
        self.lines.push(line);
        self.pools[sort].push(self.lines.len() as i64);
        self.lines.len() as i64
    }

    /// Later ones are likelier.
    fn pick(&self, rng: &mut Rng, sort: usize) -> i64 {
        let pool = &self.pools[sort];
        let id = pool[rng.usize(..pool.len()).max(rng.usize(..pool.len()))];
        if sort == BIT && rng.bool() { -id } else { id }
    }

    fn add_address(&mut self, rng: &mut Rng) -> i64 {
        let (low, extension) = (
            self.pick(rng, SMALL),
            ["uext", "sext"][usize::from(rng.u8(..5) == 0)],
        );
        self.add(
            ADDRESS,
            format!("{extension} {ADDRESS} {low} {}", self.address_bits - 2),
        )
    }

    fn add_term(&mut self, rng: &mut Rng) {
        let [bit, other_bit, a, b, address, array, other] =
            [BIT, BIT, SMALL, SMALL, ADDRESS, ARRAY, ARRAY].map(|sort| self.pick(rng, sort));
        let mut one_of = |words: &[&'static str]| words[rng.usize(..words.len())];
        let (logic, arithmetic) = (
            one_of(&["and", "or", "xor"]),
            one_of(&["add", "and", "xor"]),
        );
        let (equality, costly) = (one_of(&["eq", "neq"]), one_of(&["mul", "udiv", "urem"]));
        match rng.u8(..20) {
            16.. => self.add_address(rng),
            0 | 1 => self.add(BIT, format!("{logic} {BIT} {bit} {other_bit}")),
            2..=4 => self.add(BIT, format!("{equality} {BIT} {a} {b}")),
            5 => self.add(BIT, format!("{equality} {BIT} {array} {other}")),
            6 | 7 => self.add(SMALL, format!("{arithmetic} {SMALL} {a} {b}")),
            8 => self.add(SMALL, format!("ite {SMALL} {bit} {a} {b}")),
            9..=11 => self.add(SMALL, format!("read {SMALL} {array} {address}")),
            12 | 13 => self.add(ARRAY, format!("write {ARRAY} {array} {address} {a}")),
            14 => self.add(ARRAY, format!("ite {ARRAY} {bit} {array} {other}")),
            15 => {
                let [a, b] = [a, b].map(|it| self.add(WIDE, format!("uext {WIDE} {it} 14")));
                let result = self.add(WIDE, format!("{costly} {WIDE} {a} {b}"));
                self.add(SMALL, format!("slice {SMALL} {result} 1 0"))
            }
        };
    }

    /// A next value that often leaves the state as it is.
    fn update(&mut self, rng: &mut Rng, sort: usize, state: i64) -> i64 {
        let mut changed = self.pick(rng, sort);
        if sort == ARRAY && rng.u8(..4) > 0 {
            let (address, element) = (self.pick(rng, ADDRESS), self.pick(rng, SMALL));
            changed = self.add(ARRAY, format!("write {ARRAY} {state} {address} {element}"));
        }
        let enable = self.pick(rng, BIT);
        match rng.bool() {
            true => self.add(sort, format!("ite {sort} {enable} {changed} {state}")),
            false => changed,
        }
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        ((1..).zip(&self.lines)).try_for_each(|(id, line)| writeln!(f, "{id} {line}"))
    }
}

/// A BTOR2 text with one operand, operator or symbol changed, if it can still be read.
pub fn mutated(text: &str, rng: &mut Rng) -> Option<Model> {
    const ALIKE: [&[&str]; 5] = [
        &["eq", "neq"],
        &["and", "or", "xor", "add"],
        &["input", "state"],
        &["init", "next"],
        &["bad", "constraint"],
    ];
    let mut lines = Vec::from_iter(
        text.lines()
            .map(|it| Vec::from_iter(it.split(' ').map(String::from))),
    );
    let at = rng.usize(..lines.len());
    let position = rng.usize(1..lines[at].len());
    let word = &mut lines[at][position];
    let other = rng.usize(1..=at + 1);
    if let Some(alike) = ALIKE.iter().find(|it| it.contains(&word.as_str())) {
        *word = alike[rng.usize(..alike.len())].to_owned();
    } else if let Some(stem) = ["=", "instance:"].iter().find(|it| word.starts_with(*it)) {
        *word = format!("{stem}{}", rng.usize(..30));
    } else if rng.u8(..4) == 0 {
        lines.remove(at);
    } else {
        *word = if rng.bool() {
            format!("-{word}")
        } else {
            other.to_string()
        };
    }
    Model::parse(
        Vec::from_iter(lines.iter().map(|it| it.join(" ")))
            .join("\n")
            .as_bytes(),
    )
    .ok()
}
