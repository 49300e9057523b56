//! Rewrites what gcc accepts and the parser does not.

use rustc_hash::FxHashSet;
use vouch_acsl::tokens::Token;

/// What `__int128` becomes: a keyword that the parser lets `unsigned` stand beside.
pub const INT128: &str = "_Decimal128x";

const ATTRIBUTE: &str = "__attribute__ __attribute";
const NEEDS_TYPE: &str = "static extern register auto const volatile inline __inline __inline__";
const STARTS_TYPE: &str = "void char short int long float double signed unsigned _Bool _Atomic \
    _Alignas _Static_assert typeof __typeof __typeof__ __attribute__ __attribute __int128 \
    __int128_t __uint128_t";

pub fn repair<'t>(tokens: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut repaired: Vec<Token> = Vec::with_capacity(tokens.len());
    // For each open brace, whether it begins a function's body, and the attributes to put after it.
    let mut braces: Vec<(bool, Vec<Token>)> = Vec::new();
    let mut attributes = Vec::new();
    // All words of all typedefs, which include the names of types.
    let (mut in_typedefs, mut typedef_depth) = (FxHashSet::default(), None);
    let mut starts_declaration = true;
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        let previous = |words: &str| repaired.last().is_some_and(|last| last.is_among(words));
        let is_next = |words: &str| after.first().is_some_and(|next| next.is_among(words));
        let may_name_type =
            |word: &Token| word.is_word() && !word.is("sizeof") && in_typedefs.contains(word.text);
        let as_text = |text: &'static str| Token {
            text: text.as_bytes(),
            follows_space: true,
            ..*token
        };
        if token.is_among(ATTRIBUTE) {
            let (attribute, after) = rest.split_at(attribute_length(rest));
            let is_statement = previous("; { } :") && braces.last().is_some_and(|open| open.0);
            if previous("struct union enum") {
                attributes.extend(attribute);
            } else if !(is_statement && attribute.iter().any(is_fallthrough)) {
                repaired.extend(attribute);
            }
            rest = after;
            continue;
        }
        if token.is("_Alignas") && !previous("}") {
            // The parser does not take it on a member.
            let (operand, after) = after.split_at(attribute_length(rest) - 1);
            let is_type = operand
                .get(1)
                .is_some_and(|first| is_type_keyword(first) || may_name_type(first));
            repaired.extend(["__attribute__", "(", "(", "aligned", "("].map(as_text));
            repaired.extend(is_type.then(|| as_text("_Alignof")));
            repaired.extend(operand);
            repaired.extend([")"; 3].map(as_text));
            rest = after;
            continue;
        }
        let is_name = token.is_word() && !in_typedefs.contains(token.text);
        let lacks_type = starts_declaration && (braces.is_empty() || previous(NEEDS_TYPE));
        let begins_body = previous(") ;") || braces.last().is_some_and(|open| open.0);
        let is_declaration = || {
            is_type_keyword(token)
                || may_name_type(token) && after.first().is_some_and(Token::is_word)
        };
        let renamed = match token.text {
            b"__int128" => as_text(INT128),
            b"__thread" => as_text("_Thread_local"),
            _ => *token,
        };
        if lacks_type && is_name && is_next("( [ ; , =") && !token.is_among(STARTS_TYPE) {
            repaired.extend([
                as_text("int"),
                Token {
                    follows_space: true,
                    ..*token
                },
            ]);
        } else if previous(":") && (token.is("}") || is_declaration()) {
            repaired.extend([as_text(";"), renamed]);
        } else {
            repaired.push(renamed);
        }
        starts_declaration =
            token.is_among("; {") || starts_declaration && token.is_among(NEEDS_TYPE);
        match token.text {
            b"{" => braces.push((begins_body, std::mem::take(&mut attributes))),
            b"}" => {
                let (is_body, attributes) = braces.pop().unwrap_or_default();
                starts_declaration = is_body && braces.is_empty();
                repaired.extend(attributes);
            }
            b"typedef" => typedef_depth = typedef_depth.or(Some(braces.len())),
            b";" if typedef_depth == Some(braces.len()) => typedef_depth = None,
            _ if typedef_depth.is_some() => drop(in_typedefs.insert(token.text)),
            _ => {}
        }
        // gcc ignores the attributes of a tag that is only mentioned.
        if !token.is_word() {
            attributes.clear();
        }
        rest = after;
    }
    repaired
}

fn is_type_keyword(token: &Token) -> bool {
    let lists = [STARTS_TYPE, NEEDS_TYPE, "struct union enum typedef"];
    lists.iter().any(|words| token.is_among(words))
}

fn is_fallthrough(token: &Token) -> bool {
    token.is_among("fallthrough __fallthrough__")
}

/// The keyword and its brackets.
fn attribute_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let last = tokens[1..].iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    });
    last.map_or(tokens.len(), |last| last + 2)
}
