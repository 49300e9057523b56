//! Turns annotations into tokens, so that the preprocessor keeps them and expands their macros.
//!
//! An annotation then stands between two [`FENCE`]s, which C has no other use for. Every token
//! keeps its line and column.

use std::ops::Range;

use super::clauses::KEYWORDS;
use crate::tokens::{self, Token};

pub const FENCE: &str = "@";
/// For the backslash of `\true`, or `true` might be a macro.
pub const BACKSLASH: u8 = b'$';
/// For the first dot of `0..N`, which would be one token with a macro hidden in it.
pub const DOTS: u8 = b'`';
/// For the keyword `assert`, which is a macro too.
pub const ASSERT: &str = "$claim";

/// Whether a comment whose only clause starts with a misspelt keyword is an annotation, and so an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Checked,
    Trusted,
}

/// The text with its annotations as tokens, or `None` if it has none.
pub fn expose(text: &[u8], spelling: Spelling) -> Option<Vec<u8>> {
    let mut annotations = comments(text)
        .filter(|comment| is_annotation(&text[comment.clone()], spelling))
        .peekable();
    annotations.peek()?;
    let (mut exposed, mut copied) = (Vec::with_capacity(text.len()), 0);
    for comment in annotations {
        exposed.extend(&text[copied..comment.start]);
        exposed.extend(format!(" {FENCE} ").bytes());
        exposed.extend(as_tokens(inside(&text[comment.clone()])));
        exposed.extend(format!(" {FENCE}").bytes());
        copied = comment.end;
    }
    exposed.extend(&text[copied..]);
    Some(exposed)
}

fn opens(text: &[u8]) -> bool {
    matches!(text, [b'/', b'*' | b'/', b'@', ..])
}

/// The comments that start with `@`, outside directives.
fn comments(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let text = if text.windows(3).any(opens) {
        text
    } else {
        &[]
    };
    let tokens = tokens::split(text).map(|token| token.offset..token.offset + token.text.len());
    let mut end = 0;
    let starts = tokens.chain(std::iter::once(text.len()..text.len()));
    starts.flat_map(move |token| {
        let mut at = std::mem::replace(&mut end, token.end);
        let spaces = std::iter::from_fn(move || {
            let start = at;
            at += tokens::space_length(&text[at..token.start])?;
            Some(start..at)
        });
        spaces.filter(|space| opens(&text[space.clone()]))
    })
}

fn inside(comment: &[u8]) -> &[u8] {
    match comment {
        [b'/', b'*', b'@', inside @ .., b'*', b'/'] => inside,
        _ => &comment[3..],
    }
}

/// Doxygen and Splint have such comments too.
fn is_annotation(comment: &[u8], spelling: Spelling) -> bool {
    let inside = inside(comment);
    let words: Vec<Token> = tokens::split(inside).filter(|it| !it.is(FENCE)).collect();
    let Some(first) = words.first() else {
        return false;
    };
    let is_splint = first.offset == 0 && inside.ends_with(b"@") && !inside.contains(&b';');
    // A misspelt first keyword must not hide the other clauses.
    let goes_on = |pair: &[Token]| pair[0].is(";") && pair[1].is_among("requires ensures loop");
    let is_misspelt = spelling == Spelling::Checked && looks_like_clause(&words);
    first.is_among(KEYWORDS) && !is_splint || words.windows(2).any(goes_on) || is_misspelt
}

/// Whether it ends as a clause does, and starts with nearly a keyword or has a term of ACSL's own.
fn looks_like_clause(words: &[Token]) -> bool {
    let first = String::from_utf8_lossy(words[0].text).to_lowercase();
    let is_near = |keyword: &str| strsim::damerau_levenshtein(&first, keyword) <= keyword.len() / 3;
    let own = "result old at valid valid_read forall exists separated nothing true false null";
    let has_term = |pair: &[Token]| pair[0].is("\\") && pair[1].is_among(own);
    let is_clause = KEYWORDS.split(' ').any(is_near) || words.windows(2).any(has_term);
    is_clause && words[words.len() - 1].is(";")
}

fn as_tokens(inside: &[u8]) -> Vec<u8> {
    let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
    let mut text: Vec<u8> = inside.iter().map(blank).collect();
    let mut skipped = None;
    for token in tokens::split(inside) {
        let shown = match token.text {
            _ if token.is(FENCE) || skipped == Some(token.offset) => continue,
            b"\\" => &[BACKSLASH][..],
            b"assert" => ASSERT.as_bytes(),
            b"." if inside[token.offset..].starts_with(b"..") => {
                skipped = Some(token.offset + 1);
                &[DOTS]
            }
            // It must be a syntax error, and not a directive.
            [b'#', ..] => b"?",
            other => other,
        };
        text[token.offset..][..shown.len()].copy_from_slice(shown);
    }
    text
}

/// Separates the C from the annotations. Those that stand together are one list.
pub fn separate<'t>(tokens: Vec<Token<'t>>) -> (Vec<Token<'t>>, Vec<Vec<Token<'t>>>) {
    let (mut code, mut annotations) = (Vec::new(), Vec::<Vec<Token>>::new());
    let (mut is_inside, mut follows_code) = (false, true);
    for token in tokens {
        if token.is(FENCE) {
            is_inside = !is_inside;
        } else if !is_inside {
            follows_code = true;
            code.push(token);
        } else {
            match (std::mem::take(&mut follows_code), annotations.last_mut()) {
                (false, Some(last)) => last.push(token),
                _ => annotations.push(vec![token]),
            }
        }
    }
    (code, annotations)
}
