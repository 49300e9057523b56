//! Random integer expressions without effects or undefined behaviour.

use fastrand::Rng;

/// Each with the most bits that it has in both data models.
pub const TYPES: [(&str, u32); 12] = [
    ("_Bool", 1),
    ("char", 8),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 32),
    ("unsigned long", 32),
    ("long long", 64),
    ("unsigned long long", 64),
];

pub fn pick<T: Clone>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.usize(..among.len())].clone()
}

pub fn integer_type(rng: &mut Rng) -> &'static str {
    pick(rng, &TYPES).0
}

pub fn constant(rng: &mut Rng) -> String {
    let edge = 1u64 << pick(rng, &[7, 8, 15, 16, 31, 32, 63]);
    let choices = [
        rng.u64(..10),
        rng.u64(..300),
        edge,
        edge - 1,
        rng.u64(..) >> rng.u32(..64),
    ];
    let value = pick(rng, &choices);
    let suffix = pick(rng, &["", "", "", "u", "l", "ul", "ll", "ull"]);
    match rng.u8(..8) {
        0 => format!("'\\x{:x}'", value as u8),
        1 => format!("0{value:o}{suffix}"),
        2 | 3 => format!("{value:#x}{suffix}"),
        4 => format!("(-{}{suffix})", value >> 1),
        _ => format!("{}{suffix}", value >> 1),
    }
}

/// A place: one of these, with an index for each `#`.
pub fn place(rng: &mut Rng, places: &[String], depth: u32) -> String {
    let mut place = pick(rng, places);
    while place.contains('#') {
        let index = match depth {
            0 => rng.u8(..4).to_string(),
            _ => format!("({} & 3)", expression(rng, places, depth - 1)),
        };
        place = place.replacen('#', &index, 1);
    }
    place
}

pub fn expression(rng: &mut Rng, places: &[String], depth: u32) -> String {
    if depth == 0 || rng.u8(..8) == 0 {
        return match rng.u8(..4) {
            0 => constant(rng),
            _ => place(rng, places, depth),
        };
    }
    let [a, b] = [(); 2].map(|()| expression(rng, places, depth - 1));
    match rng.u8(..14) {
        0 => format!("({}{a})", pick(rng, &["-", "+", "~", "!"])),
        1 | 2 => format!("(({}){a})", integer_type(rng)),
        3 => format!("({a} {} {})", pick(rng, &["/", "%"]), divisor(rng, &b)),
        4 => format!("({a} {} ({b} & 31))", pick(rng, &["<<", ">>"])),
        5 => format!("((long long){a} {} ({b} & 63))", pick(rng, &["<<", ">>"])),
        6 => format!("({} ? {a} : {b})", expression(rng, places, depth - 1)),
        7 => format!("({a} {} {b})", pick(rng, &["&&", "||"])),
        8 | 9 => format!(
            "({a} {} {b})",
            pick(rng, &["<", "<=", ">", ">=", "==", "!="])
        ),
        10 if rng.bool() => format!("sizeof({a} + {b})"),
        _ => format!("({a} {} {b})", pick(rng, &["+", "-", "*", "&", "|", "^"])),
    }
}

/// Neither 0 nor −1.
pub fn divisor(rng: &mut Rng, from: &str) -> String {
    match rng.bool() {
        true => format!("(({from} & 63) + 1)"),
        false => format!("(({from} | 2) & ~1)"),
    }
}
