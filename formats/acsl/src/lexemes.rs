//! The words and operators of an annotation.

use vouch_programs::Position;
use vouch_source::text::excerpt;

use super::comments::{ASSERT, BACKSLASH, DOTS};
use crate::tokens::Token;

/// The longer ones come first.
const OPERATORS: &str = "<==> ==> <= >= == != && || ^^ << >> -> ..";
/// How many characters of a clause are kept to show it.
const SHOWN: usize = 200;

/// With the place and the cause of an error.
pub type Parsed<T> = Result<T, (Position, String)>;

struct Lexeme {
    text: String,
    at: Position,
    follows_space: bool,
}

pub struct Lexemes {
    all: Vec<Lexeme>,
    /// How many have been taken.
    pub taken: usize,
}

impl Lexemes {
    pub fn new(mut tokens: &[Token]) -> Lexemes {
        let mut all = Vec::new();
        while let [first, rest @ ..] = tokens {
            let spells = |operator: &&str| {
                operator.bytes().enumerate().all(|(index, byte)| {
                    (tokens.get(index))
                        .is_some_and(|it| it.text == [byte] && (index == 0 || !it.follows_space))
                })
            };
            let word = |token: &Token| String::from_utf8_lossy(token.text).into_owned();
            let (text, length) = match (first.text, rest.first()) {
                ([DOTS], _) => ("..".to_owned(), 1),
                ([BACKSLASH], Some(next)) if next.is(&ASSERT[1..]) => ("assert".to_owned(), 2),
                ([BACKSLASH | b'\\'], Some(next)) => (format!("\\{}", word(next)), 2),
                _ => match OPERATORS.split(' ').find(spells) {
                    Some(operator) => (operator.to_owned(), operator.len()),
                    None => (word(first), 1),
                },
            };
            all.push(Lexeme {
                text,
                at: first.position,
                follows_space: first.follows_space,
            });
            tokens = &tokens[length..];
        }
        Lexemes { all, taken: 0 }
    }

    /// Empty at the end.
    pub fn peek(&self, ahead: usize) -> &str {
        self.all.get(self.taken + ahead).map_or("", |it| &it.text)
    }

    pub fn is_word(&self, ahead: usize) -> bool {
        (self.peek(ahead)).starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
    }

    pub fn at(&self) -> Position {
        let next = self.all.get(self.taken).or(self.all.last());
        next.map_or_else(Position::default, |it| it.at)
    }

    pub fn take(&mut self) -> String {
        let text = self.peek(0).to_owned();
        self.taken += 1;
        text
    }

    /// Takes the next lexeme if it is among these blank-separated ones.
    pub fn take_among(&mut self, texts: &'static str) -> Option<&'static str> {
        let found = texts.split(' ').find(|text| *text == self.peek(0))?;
        self.taken += 1;
        Some(found)
    }

    pub fn takes(&mut self, text: &'static str) -> bool {
        self.take_among(text).is_some()
    }

    pub fn expect(&mut self, text: &'static str) -> Parsed<()> {
        match self.takes(text) {
            true => Ok(()),
            false => self.expected(&format!("`{text}`")),
        }
    }

    pub fn word(&mut self) -> Parsed<String> {
        match self.is_word(0) {
            true => Ok(self.take()),
            false => self.expected("a name"),
        }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.peek(0) {
            "" => "the end of the annotation".to_owned(),
            text => excerpt(text.as_bytes()),
        };
        Err((self.at(), format!("expected {what}, found {found}")))
    }

    /// The text of what has been taken since `start`.
    pub fn since(&self, start: usize) -> String {
        let (mut text, mut previous) = (String::new(), "..");
        for lexeme in &self.all[start..self.taken] {
            if text.len() > SHOWN {
                return text + "...";
            } else if lexeme.follows_space && previous != ".." && lexeme.text != ".." {
                text.push(' ');
            }
            text += &lexeme.text;
            previous = &lexeme.text;
        }
        text
    }
}
