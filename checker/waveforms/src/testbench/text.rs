//! Users' text in SystemVerilog, where it must stay text.

/// A string literal.
pub fn string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\`".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

/// The name of a module or a parameter, escaped if need be.
pub fn identifier(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && (name.chars()).all(|it| it.is_ascii_alphanumeric() || "_$".contains(it));
    match is_plain {
        true => name.to_owned(),
        false => format!("\\{name} "),
    }
}

/// A sized number, from its binary digits.
pub fn number(digits: &str) -> String {
    let nibble = |bits: &[u8]| bits.iter().fold(0, |sum, bit| 2 * sum + (bit - b'0'));
    let nibbles = digits.as_bytes().rchunks(4).rev();
    let hex = String::from_iter(nibbles.map(|bits| format!("{:x}", nibble(bits))));
    format!("{}'h{hex}", digits.len())
}
