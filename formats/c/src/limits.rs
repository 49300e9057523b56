//! What is too large to read.

use vouch_acsl::tokens::Token;
use vouch_programs::Position;

/// Before and after preprocessing.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// Locations and terms together.
pub const MAX_PROGRAM_SIZE: usize = 4_000_000;
/// Only what is used of it takes memory.
pub const STACK_BYTES: usize = 128 << 20;

// clang parses on a stack of 8 MiB, of which a bracket or a prefix takes up to 8 KiB.
pub const MAX_BRACKETS: usize = 512;
/// Operators and statements within each other, as in a long sum or a chain of `else if`.
const MAX_NESTING: usize = 3072;
/// What a bracket, a cast or a prefix operator counts for.
const HEAVY: usize = 4;
/// The controlling expression of each is parsed twice.
const MAX_GENERICS: usize = 8;

/// What is between a pair of brackets. Its counts bound the height of the syntax tree.
#[derive(Default)]
struct Group {
    /// Since the statement began.
    statements: usize,
    /// Since the last comma.
    operators: usize,
    /// Of those, the ones since the last operand.
    prefixes: usize,
    /// The highest group in this statement.
    inner: usize,
    height: usize,
    /// Each `do` whose `while` is still to come.
    open_loops: usize,
    /// Each `?` whose `:` is still to come.
    open_choices: usize,
    /// The uses of `_Generic` around it.
    generics: usize,
    starts_with_word: bool,
}

/// Refuses what would make the parser or the lowering recurse too deeply.
pub fn check_nesting(tokens: &[Token]) -> Result<(), (Position, String)> {
    let (mut group, mut outer) = (Group::default(), Vec::new());
    let mut after_statement = false;
    for (index, token) in tokens.iter().enumerate() {
        let refuse = |what: &str, limit: usize| {
            let cause = format!("{what} are nested deeper than the limit of {limit}");
            Err((token.position, cause))
        };
        let continues = token.is("else") || group.open_loops > 0;
        if after_statement && !continues {
            (group.statements, group.operators, group.inner) = (0, 0, 0);
        }
        match token.text {
            b"(" | b"[" | b"{" => {
                let is_generic = index > 0 && tokens[index - 1].is("_Generic");
                let generics = group.generics + usize::from(is_generic);
                group.operators += usize::from(!token.is("{"));
                outer.push(std::mem::take(&mut group));
                group.generics = generics;
                group.starts_with_word = tokens.get(index + 1).is_some_and(Token::is_word);
                if outer.len() > MAX_BRACKETS {
                    return refuse("brackets", MAX_BRACKETS);
                } else if generics > MAX_GENERICS {
                    return refuse("uses of _Generic", MAX_GENERICS);
                }
            }
            b")" | b"]" | b"}" => {
                let (height, may_be_cast) = (
                    group.height + HEAVY,
                    group.starts_with_word && token.is(")"),
                );
                group = outer.pop().unwrap_or_default();
                group.inner = group.inner.max(height + (HEAVY - 1) * group.prefixes);
                group.prefixes = if may_be_cast { group.prefixes + 1 } else { 0 };
            }
            b"," if group.open_choices > 0 => {}
            b"," | b";" => (group.operators, group.open_choices) = (0, 0),
            b"?" => {
                group.open_choices += 1;
                group.operators += 1;
            }
            b":" if group.open_choices > 0 => group.open_choices -= 1,
            b"while" if after_statement && group.open_loops > 0 => group.open_loops -= 1,
            b"do" => {
                group.open_loops += 1;
                group.statements += 1;
            }
            b"if" | b"while" | b"for" | b"switch" | b":" => group.statements += 1,
            b"sizeof" | b"__extension__" => group.operators += 1,
            [b'"' | b'\'', ..] => {}
            [byte] if byte.is_ascii_punctuation() => group.operators += 1,
            _ => {}
        }
        group.prefixes = match token.text {
            b"!" | b"~" | b"+" | b"-" | b"*" | b"&" | b"sizeof" | b"__extension__" => {
                group.prefixes + 1
            }
            b"(" | b")" => group.prefixes,
            _ => 0,
        };
        // A brace that an operator follows has closed a compound literal.
        let next = tokens.get(index + 1);
        after_statement = token.is(";")
            || token.is("}") && next.is_some_and(|next| next.is_word() || next.is("{"));
        group.height = (group.height).max(
            group.statements + group.operators + group.inner.max((HEAVY - 1) * group.prefixes),
        );
        if group.height > MAX_NESTING {
            return refuse("operators and statements", MAX_NESTING);
        }
    }
    // The parser descends into an open bracket before it finds that it is never closed.
    let open = outer.iter().map(|group| group.height).sum::<usize>();
    match tokens.last() {
        Some(last) if open > MAX_NESTING => Err((last.position, "a bracket is not closed".into())),
        _ => Ok(()),
    }
}
