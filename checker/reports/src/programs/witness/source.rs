//! Finding the places in the checked file that witnesses must point at.

use vouch_acsl::tokens::{self, Token};
use vouch_programs::Position;
use vouch_task::Task;

/// The file's tokens, in order, without its directives.
pub struct SourceTokens<'a>(Vec<Token<'a>>);

impl<'a> SourceTokens<'a> {
    pub fn of(task: &'a Task) -> Self {
        let bytes = &task.source.bytes;
        let tokens = tokens::split(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes));
        SourceTokens(tokens.filter(|token| token.directive().is_none()).collect())
    }

    fn index(&self, position: Position) -> Option<usize> {
        (self
            .0
            .binary_search_by_key(&position, |token| token.position))
        .ok()
    }

    /// Those from a position on; none if no token starts there.
    pub fn from(&self, position: Position) -> &[Token<'a>] {
        &self.0[self.index(position).unwrap_or(self.0.len())..]
    }

    /// The start of the innermost statement around a position.
    pub fn statement(&self, position: Position) -> Option<Position> {
        let tokens = &self.0[..=self.index(position)?];
        // Each open bracket, with the token before it and the statement that it is in.
        let mut open: Vec<(Option<&Token>, bool, usize)> = Vec::new();
        let (mut start, mut conditionals) = (0, 0);
        for (index, token) in tokens[..tokens.len() - 1].iter().enumerate() {
            let before = index.checked_sub(1).map(|before| &tokens[before]);
            let follows = |words| before.is_some_and(|token| token.is_among(words));
            let is_in_block = open.last().is_none_or(|&(_, is_block, _)| is_block);
            let ends_statement = match token.text {
                b"(" | b"[" | b"{" => {
                    let is_block = token.is("{") && (follows("(") || is_in_block && !follows("="));
                    open.push((before, is_block, start));
                    is_block
                }
                b")" | b"]" | b"}" => {
                    let (before, is_block, outer) = open.pop()?;
                    let follows = |words| before.is_some_and(|token| token.is_among(words));
                    start = outer;
                    is_block && !follows("(") || !is_block && follows("if while for switch")
                }
                b"?" => {
                    conditionals += 1;
                    false
                }
                b":" if conditionals > 0 => {
                    conditionals -= 1;
                    false
                }
                b";" | b":" | b"else" | b"do" => is_in_block,
                _ => false,
            };
            if ends_statement {
                start = index + 1;
            }
        }
        Some(tokens[start].position)
    }
}
