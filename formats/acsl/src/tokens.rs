//! Splits C into tokens, before or after preprocessing.

use vouch_programs::Position;

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    /// A whole directive is one token.
    pub text: &'t [u8],
    /// The bytes before it.
    pub offset: usize,
    pub position: Position,
    pub follows_space: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    /// Whether it is one of these blank-separated words.
    pub fn is_among(&self, words: &str) -> bool {
        words.as_bytes().contains(&self.text[0]) && words.split(' ').any(|word| self.is(word))
    }

    pub fn is_word(&self) -> bool {
        self.text[0] == b'_' || self.text[0].is_ascii_alphabetic()
    }

    /// What follows the `#` of a directive.
    pub fn directive(&self) -> Option<&[u8]> {
        let rest = self.text.strip_prefix(b"#")?;
        (!rest.is_empty()).then(|| rest.trim_ascii())
    }
}

/// Operators of several characters come as several tokens. Lines end in `\n`.
pub fn split(text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let (mut offset, mut line, mut column) = (0, 1, 1);
    let (mut follows_space, mut starts_line) = (true, true);
    std::iter::from_fn(move || {
        while offset < text.len() {
            let rest = &text[offset..];
            let space = space_length(rest);
            let length = match space {
                Some(length) => length,
                None if starts_line && rest[0] == b'#' => directive_length(rest),
                None => token_length(rest),
            };
            let token = Token {
                text: &rest[..length],
                offset,
                position: Position {
                    file: 0,
                    line,
                    column,
                },
                follows_space,
            };
            for &byte in token.text {
                match byte {
                    b'\n' => (line, column) = (line + 1, 1),
                    0x80..0xc0 => {}
                    _ => column += 1,
                }
            }
            offset += length;
            follows_space = space.is_some();
            starts_line = rest[0] == b'\n' || starts_line && follows_space;
            if space.is_none() {
                return Some(token);
            }
        }
        None
    })
}

/// The length of the blank or the comment that the text starts with.
pub fn space_length(text: &[u8]) -> Option<usize> {
    let after = |end: &dyn Fn(&[u8]) -> bool, from: usize| {
        let found = text[from..].windows(2).position(end);
        found.map(|at| from + at + 2)
    };
    match text {
        [b' ' | b'\t'..=b'\r', ..] => Some(1),
        [b'\\', b'\n', ..] => Some(2),
        [b'/', b'*', ..] => Some(after(&|pair| pair == b"*/", 2).unwrap_or(text.len())),
        [b'/', b'/', ..] => {
            let end = after(&|pair| pair[1] == b'\n' && pair[0] != b'\\', 1);
            Some(end.map_or(text.len(), |end| end - 1))
        }
        _ => None,
    }
}

fn directive_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|&byte| byte != b'\n') {
        let rest = &text[length..];
        length += space_length(rest).unwrap_or_else(|| token_length(rest));
    }
    length
}

fn token_length(text: &[u8]) -> usize {
    let continues_word = |byte: &&u8| **byte == b'_' || byte.is_ascii_alphanumeric();
    let quote = text[0];
    if quote != b'"' && quote != b'\'' {
        return text.iter().take_while(continues_word).count().max(1);
    }
    let mut length = 1;
    loop {
        match text.get(length) {
            None | Some(b'\n') => return length.min(text.len()),
            Some(b'\\') => length += 2,
            Some(&byte) if byte == quote => return length + 1,
            Some(_) => length += 1,
        }
    }
}

/// The value of a plain character constant. Several characters make a big-endian number, as in gcc.
pub fn character_value(units: &[u32]) -> u128 {
    match *units {
        [byte] => byte as i8 as u128,
        _ => (units.iter()).fold(0, |high, &low| high << 8 | u128::from(low)),
    }
}

/// The code units of `bits` bits between the quotes, or `None` for an unknown escape.
pub fn units(literal: &str, bits: u32) -> Option<Vec<u32>> {
    let mut rest = literal.get(literal.find(['"', '\''])? + 1..literal.len() - 1)?;
    let mut units = Vec::new();
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match (character, bits) {
            ('\\', _) => {
                let (unit, length) = escape(rest)?;
                units.push(unit & u32::MAX >> (32 - bits));
                rest = &rest[length..];
            }
            (_, 8) => units.extend(character.to_string().bytes().map(u32::from)),
            (_, 16) => units.extend(character.to_string().encode_utf16().map(u32::from)),
            _ => units.push(character.into()),
        }
    }
    Some(units)
}

/// The value and the length of what follows a backslash.
fn escape(text: &str) -> Option<(u32, usize)> {
    let number = |skipped: usize, radix: u32, most: usize| {
        let digits = text[skipped..].chars().take(most);
        let end = skipped + digits.take_while(|digit| digit.is_digit(radix)).count();
        Some((u32::from_str_radix(&text[skipped..end], radix).ok()?, end))
    };
    match text.chars().next()? {
        '0'..='7' => number(0, 8, 3),
        'x' => number(1, 16, usize::MAX),
        'u' => number(1, 16, 4),
        'U' => number(1, 16, 8),
        quoted @ ('\'' | '"' | '?' | '\\') => Some((quoted.into(), 1)),
        letter => Some((7 + "abtnvfr".find(letter)? as u32, 1)),
    }
}
