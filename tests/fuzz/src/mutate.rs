//! Changes to text that mostly leave its words and brackets whole, and so get past the syntax.

use std::ops::Range;

use fastrand::Rng;

/// At the edges of the usual types and of our limits.
const NUMBERS: &str = "0 1 2 3 4 5 7 8 9 16 31 32 33 63 64 65 127 128 129 255 256 65535 65536 \
    2147483647 2147483648 4294967295 4294967296 9223372036854775807 9223372036854775808 \
    18446744073709551615 18446744073709551616 -1 -2147483648 -9223372036854775808";

/// Often enough for an exponential cost to show.
const MOST_REPEATS: usize = 40;

/// Changes one part of `text`, often to a like part of `donor`.
pub fn mutate(text: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let kinds = [lines, words, words, groups, statements, bytes];
    let mut parts = kinds[rng.usize(..kinds.len())];
    if parts(text).is_empty() {
        parts = words;
    }
    let Some(part) = rng.choice(parts(text)) else {
        return text.extend(donor);
    };
    let own = &text[part.clone()];
    let like = |source: &[u8], rng: &mut Rng| {
        let mut found = parts(source);
        found.retain(|other| class(source[other.start]) == class(own[0]));
        rng.choice(found)
            .map_or(Vec::new(), |other| source[other].to_vec())
    };
    let new = match rng.u8(..16) {
        0 => Vec::new(),
        1 => [own, &[rng.u8(..)]].concat(),
        2 => own.repeat(rng.usize(2..=MOST_REPEATS)),
        3 => nested(text, &part, rng),
        4..=6 => [&like(donor, rng), own].concat(),
        7..=10 if own[0].is_ascii_digit() => {
            let numbers: Vec<&str> = NUMBERS.split(' ').collect();
            numbers[rng.usize(..numbers.len())].into()
        }
        7..=12 => like(text, rng),
        _ => like(donor, rng),
    };
    text.splice(part, new);
}

/// The part, within many copies of what stands between it and the brackets around it.
fn nested(text: &[u8], part: &Range<usize>, rng: &mut Rng) -> Vec<u8> {
    let surrounds = |group: &Range<usize>| group.start < part.start && part.end < group.end;
    let around = groups(text).into_iter().find(surrounds);
    let (around, count) = (around.unwrap_or(part.clone()), rng.usize(1..=MOST_REPEATS));
    let before = text[around.start..part.start].repeat(count);
    let after = text[part.end..around.end].repeat(count);
    [&before, &text[part.clone()], &after].concat()
}

/// Parts are alike if they start with bytes of one class.
fn class(byte: u8) -> u8 {
    match byte {
        b'(' | b'[' | b'{' => byte,
        b'0'..=b'9' => b'0',
        _ if is_in_word(byte) => b'a',
        _ if byte.is_ascii_whitespace() => b' ',
        _ => b'+',
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$\\".contains(&byte)
}

fn chunks(text: &[u8], belong_together: impl Fn(u8, u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let place = |chunk: &[u8]| {
        end += chunk.len();
        end - chunk.len()..end
    };
    (text.chunk_by(|&a, &b| belong_together(a, b)).map(place)).collect()
}

fn bytes(text: &[u8]) -> Vec<Range<usize>> {
    chunks(text, |_, _| false)
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    chunks(text, |last, _| last != b'\n')
}

fn statements(text: &[u8]) -> Vec<Range<usize>> {
    chunks(text, |last, _| !b";,\n".contains(&last))
}

fn words(text: &[u8]) -> Vec<Range<usize>> {
    let mut words = chunks(text, |a, b| is_in_word(a) && is_in_word(b));
    words.retain(|word| is_in_word(text[word.start]));
    words
}

/// Pairs of brackets with what they hold, inner ones first.
fn groups(text: &[u8]) -> Vec<Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for (at, byte) in text.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at),
            b')' | b']' | b'}' => groups.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    groups
}
