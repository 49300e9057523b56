//! A project's own assertion macros that are defined to check nothing, as `#define ASSERT(x)` is.

use vouch_acsl::tokens::{self, Token};

/// What each use of such a macro then starts with.
const MARK: &[u8] = b" _Pragma(\"vouch idle_assertion\") ";

/// The text with those macros marked, or `None` if it has none.
pub fn mark(text: &[u8]) -> Option<Vec<u8>> {
    let directives = tokens::split(text).filter(|token| token.directive().is_some());
    let bodies = directives.filter_map(|line| Some(line.offset + 1 + idle_body(&line.text[1..])?));
    let (mut marked, mut copied) = (Vec::new(), 0);
    for body in bodies {
        marked.extend([&text[copied..body], MARK].concat());
        copied = body;
    }
    (copied > 0).then(|| [&marked, &text[copied..]].concat())
}

/// Where the body starts, if the directive defines such a macro.
fn idle_body(directive: &[u8]) -> Option<usize> {
    let mut words = tokens::split(directive);
    let (define, name, open) = (words.next()?, words.next()?, words.next()?);
    let name = String::from_utf8_lossy(name.text).to_lowercase();
    let is_for_compiler = ["static", "compil", "build", "ct_", "ctassert"]
        .iter()
        .any(|it| name.contains(it));
    if !define.is("define")
        || !name.contains("assert")
        || is_for_compiler
        || !open.is("(")
        || open.follows_space
    {
        return None;
    }
    let words = Vec::from_iter(words);
    let (parameters, body) = words.split_at(words.iter().position(|it| it.is(")"))?);
    let is_unevaluated = body.iter().any(|it| it.is("sizeof"));
    let is_idle = |word: &Token| {
        word.is_among("void do while false sizeof")
            || is_unevaluated && parameters.iter().any(|it| it.text == word.text)
    };
    let has_array = body.iter().any(|it| it.is("["));
    (!parameters.is_empty() && !has_array && body.iter().filter(|it| it.is_word()).all(is_idle))
        .then_some(body[0].offset + 1)
}
