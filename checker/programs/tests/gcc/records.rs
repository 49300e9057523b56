//! Random structs and unions.

use fastrand::Rng;

use super::expressions::{TYPES, constant, pick};

#[derive(Clone)]
pub struct Record {
    /// Such as `struct r1`.
    pub name: String,
    pub definition: String,
    /// The ways to its integers, such as `.m0[#].m1`.
    pub paths: Vec<String>,
}

/// It may contain the `inner` one.
pub fn record(rng: &mut Rng, tag: &str, inner: Option<&Record>) -> Record {
    let is_union = rng.u8(..4) == 0;
    let name = format!("{} {tag}", if is_union { "union" } else { "struct" });
    let (mut body, mut paths) = (String::new(), Vec::new());
    for index in 0..rng.usize(1..7) {
        // Another member of a union could make a _Bool neither 0 nor 1.
        let (ty, bits) = pick(rng, &TYPES[1..]);
        let member = format!("{tag}_{index}");
        let attribute = match rng.u8(..16) {
            0 => " __attribute__((packed))",
            1 => " __attribute__((aligned(8)))",
            _ => "",
        };
        match (rng.u8(..8), inner) {
            (0, Some(inner)) => {
                body += &format!("{} {member}{attribute}; ", inner.name);
                paths.extend(inner.paths.iter().map(|path| format!(".{member}{path}")));
                continue;
            }
            (1, _) => {
                body += &format!("{ty} {member}[4]{attribute}; ");
                paths.push(format!(".{member}[#]"));
                continue;
            }
            (2, _) => {
                body += &format!(
                    "{ty} : {}; {ty} {member}; ",
                    rng.u32(..=bits) * rng.u32(..2)
                )
            }
            (3, _) => body += &format!("struct {{ {ty} {member}; }}; "),
            (4, _) => body += &format!("{ty} {member}{attribute}; "),
            // gcc's arithmetic on fields that are wider than int varies with its optimisations.
            _ => body += &format!("{ty} {member} : {}{attribute}; ", rng.u32(1..=bits.min(32))),
        }
        paths.push(format!(".{member}"));
    }
    let attribute = if rng.u8(..5) == 0 {
        " __attribute__((packed))"
    } else {
        ""
    };
    Record {
        definition: format!("{name} {{ {body}}}{attribute};\n"),
        name,
        paths,
    }
}

/// For what has static storage, so that the padding is zero too.
pub fn initialiser(rng: &mut Rng, record: &Record) -> String {
    let mut items = vec![constant(rng)];
    for _ in 0..rng.u8(..4) {
        let mut path = pick(rng, &record.paths);
        while path.contains('#') {
            path = path.replacen('#', &rng.u8(..4).to_string(), 1);
        }
        items.push(format!("{path} = {}", constant(rng)));
    }
    format!("{{ {} }}", items.join(", "))
}
