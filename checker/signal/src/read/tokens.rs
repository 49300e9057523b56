//! Words and symbols, and a cursor over them.

use vouch_source::Error;
use vouch_source::text::excerpt;

use super::MOST_NESTING;
use super::syntax::Phrase;
use crate::program::Position;

const LONGEST_WORD: usize = 200;
/// Each may also be written in capitals.
const KEYWORDS: &str = "process where end constant pragmas integer short long boolean event \
    when default cell init if then else not and or xor modulo true false";
const PAIRS: &str = "(| |) := ^= ^+ ^- ^* ^< ^> ^# <= >= /= == **";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// A keyword in lower case, or a symbol.
    Fixed,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub position: Position,
    pub offset: usize,
}

pub struct Parser<'a> {
    text: &'a str,
    /// The last is the end of the file.
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Parser<'a>, Error> {
        let (mut tokens, mut offset) = (Vec::new(), 0);
        let mut position = Position { line: 1, column: 1 };
        loop {
            let rest = &text[offset..];
            let length = match rest.chars().next() {
                Some(space) if space.is_whitespace() => space.len_utf8(),
                Some('%') => (rest[1..].find('%').map(|inside| inside + 2))
                    .ok_or_else(|| position.error("this comment has no closing `%`"))?,
                _ => {
                    let (kind, text) = token(rest);
                    if text.len() > LONGEST_WORD {
                        let cause = format!("a word is limited to {LONGEST_WORD} characters");
                        return Err(position.error(cause));
                    }
                    tokens.push(Token {
                        kind,
                        text,
                        position,
                        offset,
                    });
                    if kind == Kind::End {
                        break;
                    }
                    text.len()
                }
            };
            for character in rest[..length].chars() {
                position.column += 1;
                if character == '\n' {
                    (position.line, position.column) = (position.line + 1, 1);
                }
            }
            offset += length;
        }
        Ok(Parser {
            text,
            tokens,
            next: 0,
            depth: 0,
        })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn last(&self) -> Token<'a> {
        self.tokens[self.next.saturating_sub(1)]
    }

    pub fn is_on_new_line(&self) -> bool {
        self.peek().position.line > self.last().position.line
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Error> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{text}`"))),
        }
    }

    pub fn name(&mut self) -> Result<Phrase<'a>, Error> {
        let token = self.peek();
        if token.kind != Kind::Name {
            return Err(self.unexpected("a name"));
        }
        self.advance();
        Ok(self.phrase(token, token))
    }

    /// One or more items, with commas between them.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The text that has been read since `first`, placed at its `main` token.
    pub fn phrase(&self, first: Token, main: Token) -> Phrase<'a> {
        let last = self.last();
        Phrase {
            text: &self.text[first.offset..last.offset + last.text.len()],
            position: main.position,
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        let token = self.peek();
        let found = excerpt(token.text.as_bytes());
        token.position.error(match token.text {
            "" => format!("expected {wanted}, found the end of the file"),
            "{" => "static parameters are not supported; declare a `constant`".to_owned(),
            "[" | "**" | "." | "#" | "window" | "var" | "after" | "from" | "count" | "module"
            | "use" | "type" | "real" | "dreal" | "complex" | "char" | "string" | "node"
            | "function" | "action" | "statevar" | "shared" | "spec" => {
                format!("expected {wanted}; {found} is not in the supported kernel of Signal")
            }
            _ => format!("expected {wanted}, found {found}"),
        })
    }

    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == MOST_NESTING {
            let cause = format!("nested deeper than the limit of {MOST_NESTING}");
            return Err(self.peek().position.error(cause));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

fn token(rest: &str) -> (Kind, &str) {
    let Some(first) = rest.chars().next() else {
        return (Kind::End, "");
    };
    let run = |is_part: fn(char) -> bool| &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
    if first.is_ascii_digit() {
        (Kind::Number, run(|c| c.is_ascii_digit()))
    } else if first.is_alphabetic() || first == '_' {
        let word = run(|c| c.is_alphanumeric() || c == '_');
        let is_capitals = !word.contains(char::is_lowercase);
        let is_word =
            |keyword: &&str| word == *keyword || is_capitals && word.eq_ignore_ascii_case(keyword);
        let keyword = KEYWORDS.split(' ').find(is_word);
        keyword.map_or((Kind::Name, word), |keyword| (Kind::Fixed, keyword))
    } else {
        let pair = PAIRS.split(' ').find(|pair| rest.starts_with(pair));
        (Kind::Fixed, pair.unwrap_or(&rest[..first.len_utf8()]))
    }
}
