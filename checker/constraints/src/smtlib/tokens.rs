//! SMT-LIB's tokens, and the expressions that their parentheses make.
//!
//! Z3 is given only these tokens. They are the standard's and no more, because Z3 must see the same
//! commands as we do: it has comments and escapes of its own, and it loses count of the parentheses
//! at a character that it does not know.

use vouch_source::Error;
use vouch_source::text::excerpt;

use crate::place::at_line;

/// Far above the `let` chains that tools write, and within the stack that Z3 is given.
const DEEPEST: usize = 100_000;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

/// An atom, or a list with its parentheses.
#[derive(Clone, Copy)]
pub struct Expression<'a>(pub &'a [Token<'a>]);

/// The parentheses of the result are balanced.
pub fn tokenize(mut rest: &str) -> Result<Vec<Token<'_>>, Error> {
    let mut tokens = Vec::new();
    let (mut line, mut depth, mut command_line) = (1, 0, 1);
    while let Some(first) = rest.chars().next() {
        let length = token_length(first, rest).map_err(|cause| at_line(line, cause))?;
        let text;
        (text, rest) = rest.split_at(length);
        match (first, depth) {
            ('(', 0) => (depth, command_line) = (1, line),
            ('(', DEEPEST) => {
                let cause = format!("nested deeper than the limit of {DEEPEST}");
                return Err(at_line(line, cause));
            }
            ('(', _) => depth += 1,
            (')', 0) => return Err(at_line(line, "a `)` that closes nothing")),
            (')', _) => depth -= 1,
            _ => {}
        }
        if first != ';' && !first.is_whitespace() {
            tokens.push(Token { text, line });
        }
        line += text.matches('\n').count();
    }
    match depth {
        0 => Ok(tokens),
        _ => Err(at_line(command_line, "this command's `(` is never closed")),
    }
}

/// Comments and white space count as tokens here.
fn token_length(first: char, text: &str) -> Result<usize, String> {
    let in_symbol = |c: char| c.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(c);
    let word_end = || (text[1..].find(|c| !in_symbol(c))).map_or(text.len(), |length| 1 + length);
    match first {
        '(' | ')' => Ok(1),
        _ if first.is_whitespace() => Ok(first.len_utf8()),
        ';' => Ok(text.find('\n').unwrap_or(text.len())),
        '|' => Ok(2 + text[1..].find('|').ok_or("a `|` that is never closed")?),
        '"' => {
            // Two quotes in a row stand for one.
            let mut end = 0;
            while text[end..].starts_with('"') {
                let inside = text[end + 1..].find('"');
                end += 2 + inside.ok_or("a string that is never closed")?;
            }
            Ok(end)
        }
        '#' => {
            let word = &text[..word_end()];
            let has = |prefix, radix| {
                let digits = word.strip_prefix(prefix).unwrap_or_default();
                !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
            };
            if has("#b", 2) || has("#x", 16) {
                return Ok(word.len());
            }
            let found = excerpt(word.as_bytes());
            Err(format!("{found} is no bit-vector such as #b01 or #xff"))
        }
        _ if first == ':' || in_symbol(first) => Ok(word_end()),
        _ => Err(format!("unexpected character `{first}`")),
    }
}

/// Splits balanced tokens.
pub fn expressions<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = Expression<'a>> {
    let mut depth = 0;
    let is_last = move |token: &Token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0
    };
    tokens.split_inclusive(is_last).map(Expression)
}

impl<'a> Expression<'a> {
    pub fn line(self) -> usize {
        self.0[0].line
    }

    pub fn atom(self) -> Option<&'a str> {
        (self.0.len() == 1).then(|| self.0[0].text)
    }

    pub fn list(self) -> Option<Vec<Expression<'a>>> {
        match self.0 {
            [_, inside @ .., _] => Some(expressions(inside).collect()),
            _ => None,
        }
    }

    /// The text without comments and line breaks.
    pub fn on_one_line(self) -> String {
        self.written(|_| 0)
    }

    /// The text for Z3, whose errors then name the file's lines.
    pub fn on_its_lines(self) -> Result<String, Error> {
        for &Token { text, line } in self.0 {
            if text.starts_with('|') && text.contains('\\') {
                return Err(at_line(line, "a symbol may not hold a backslash"));
            }
            if text.contains(char::REPLACEMENT_CHARACTER) {
                return Err(at_line(line, "text that is not UTF-8"));
            }
        }
        let end_line = |token: Token| token.line + token.text.matches('\n').count();
        Ok(self.written(|pair| pair[1].line - end_line(pair[0])))
    }

    fn written(self, breaks_between: impl Fn(&[Token]) -> usize) -> String {
        let mut text = self.0[0].text.to_owned();
        for pair in self.0.windows(2) {
            text += &"\n".repeat(breaks_between(pair));
            if pair[0].text != "(" && pair[1].text != ")" {
                text.push(' ');
            }
            text += pair[1].text;
        }
        text
    }
}
