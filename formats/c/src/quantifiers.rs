//! Turns CBMC's additions to C's syntax into C.
//!
//! `a ==> b` is `!(a) || (b)`. A quantifier such as `__CPROVER_forall { int i; 0 <= i && i < n ==> P }`
//! is a loop over the range that its condition starts with.

use vouch_acsl::tokens::Token;

/// The flag that a quantifier's loop sets.
pub const IS_FOUND: &str = "__is_found";

/// An operator of several characters is as many tokens.
fn starts_with(tokens: &[Token], operator: &str) -> bool {
    let mut characters = operator.bytes().enumerate();
    characters.all(|(index, byte)| {
        tokens
            .get(index)
            .is_some_and(|it| it.text == [byte] && (index == 0 || !it.follows_space))
    })
}

/// The indices of the tokens that are in no bracket, with each bracket's closing one.
pub fn outermost(tokens: &[Token]) -> Vec<(usize, usize)> {
    let (mut all, mut depth) = (Vec::<(usize, usize)>::new(), 0usize);
    for (index, token) in tokens.iter().enumerate() {
        match (depth, all.last_mut()) {
            (1.., Some(last)) => last.1 = index,
            _ => all.push((index, index)),
        }
        depth = match token.text {
            b"(" | b"[" | b"{" => depth + 1,
            b")" | b"]" | b"}" => depth.saturating_sub(1),
            _ => depth,
        };
    }
    all
}

pub fn split_once<'s, 't>(tokens: &'s [Token<'t>], operator: &str) -> Option<[&'s [Token<'t>]; 2]> {
    let (at, _) = outermost(tokens)
        .into_iter()
        .find(|it| starts_with(&tokens[it.0..], operator))?;
    Some([&tokens[..at], &tokens[at + operator.len()..]])
}

fn bare<'s, 't>(tokens: &'s [Token<'t>]) -> &'s [Token<'t>] {
    match tokens {
        [first, inside @ .., _] if first.is("(") && outermost(tokens).len() == 1 => bare(inside),
        _ => tokens,
    }
}

/// The operands of `&&`, or none if a looser operator joins them.
fn conjuncts<'s, 't>(tokens: &'s [Token<'t>]) -> Vec<&'s [Token<'t>]> {
    let tokens = bare(tokens);
    match split_once(tokens, "&&") {
        _ if ["||", "?", ",", "==>"]
            .iter()
            .any(|it| split_once(tokens, it).is_some()) =>
        {
            Vec::new()
        }
        Some([left, right]) => [conjuncts(left), conjuncts(right)].concat(),
        None => vec![tokens],
    }
}

fn has_foreign(tokens: &[Token]) -> bool {
    let is_foreign = |index: usize| match tokens[index].text {
        b"=" => starts_with(&tokens[index..], "==>"),
        word => matches!(word, b"__CPROVER_forall" | b"__CPROVER_exists"),
    };
    (0..tokens.len()).any(is_foreign)
}

pub fn translate<'t>(tokens: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut output = Output(Vec::new());
    output.group(tokens);
    output.0
}

struct Output<'t>(Vec<Token<'t>>);

impl<'t> Output<'t> {
    fn add(&mut self, text: &'static str, beside: Token<'t>) {
        let words = text.split(' ').map(str::as_bytes);
        (self.0).extend(words.map(|text| Token {
            text,
            follows_space: true,
            ..beside
        }));
    }

    /// What is between two brackets.
    fn group(&mut self, tokens: &[Token<'t>]) {
        // Most groups have nothing to translate.
        if !has_foreign(tokens) {
            return self.0.extend(tokens);
        }
        let mut start = 0;
        for (first, last) in outermost(tokens) {
            let is_assignment = tokens[first].is("=")
                && !tokens[first.saturating_sub(1)].is_among("= ! < >")
                && !starts_with(&tokens[first..], "==");
            let is_block = tokens[first].is("{")
                && !tokens[first.saturating_sub(1)].is_among("__CPROVER_forall __CPROVER_exists");
            if tokens[first].is_among("; , return") || is_assignment || is_block {
                self.implication(&tokens[start..first]);
                self.plain(&tokens[first..=last]);
                start = last + 1;
            }
        }
        self.implication(&tokens[start..]);
    }

    fn implication(&mut self, tokens: &[Token<'t>]) {
        let Some([premise, conclusion]) = split_once(tokens, "==>") else {
            return self.plain(tokens);
        };
        let arrow = tokens[premise.len()];
        self.add("! (", tokens[0]);
        self.plain(premise);
        self.add(") || (", arrow);
        self.implication(conclusion);
        self.add(")", tokens[tokens.len() - 1]);
    }

    fn plain(&mut self, tokens: &[Token<'t>]) {
        let mut parts = outermost(tokens).into_iter().peekable();
        while let Some((first, last)) = parts.next() {
            let is_quantifier = tokens[first].is_among("__CPROVER_forall __CPROVER_exists");
            if let Some((open, close)) = parts.next_if(|it| is_quantifier && it.1 > it.0) {
                self.quantifier(tokens[first], &tokens[open + 1..close]);
                continue;
            }
            self.0.push(tokens[first]);
            if last > first {
                self.group(&tokens[first + 1..last]);
                self.0.push(tokens[last]);
            }
        }
    }

    fn quantifier(&mut self, keyword: Token<'t>, inside: &[Token<'t>]) {
        let is_universal = keyword.is("__CPROVER_forall");
        let Some((declaration, body, [low, high])) = range(inside, is_universal) else {
            self.add("( __vouch_unmodelled (", keyword);
            let text = b"\"a quantifier with no range such as 0 <= i && i < n\"";
            self.0.push(Token { text, ..keyword });
            return self.add(") , 0 )", keyword);
        };
        let name = declaration[declaration.len() - 1];
        self.add("__extension__ ( { _Bool __is_found = 0 ; for (", keyword);
        self.0.extend(declaration);
        self.add("=", keyword);
        if low.is_empty() {
            self.add("0", keyword)
        } else {
            self.plain(low)
        }
        self.add("; ! __is_found && (", keyword);
        self.plain(high);
        self.add(") ; ++", keyword);
        self.0.push(name);
        self.add(
            if is_universal {
                ") __is_found = ! ("
            } else {
                ") __is_found = ("
            },
            keyword,
        );
        self.group(body);
        self.add(
            if is_universal {
                ") ; ! __is_found ; } )"
            } else {
                ") ; __is_found ; } )"
            },
            keyword,
        );
    }
}

/// A quantifier's declaration and body, its variable's first value (none for an unsigned 0), and
/// the comparison that ends the range.
#[expect(clippy::type_complexity, reason = "they are all runs of tokens")]
fn range<'s, 't>(
    inside: &'s [Token<'t>],
    is_universal: bool,
) -> Option<(&'s [Token<'t>], &'s [Token<'t>], [&'s [Token<'t>]; 2])> {
    let [declaration, body] = split_once(inside, ";")?;
    let (name, body) = (
        declaration.last()?.text,
        split_once(body, ";").map_or(body, |it| it[0]),
    );
    let guard = if is_universal {
        split_once(bare(body), "==>")?[0]
    } else {
        body
    };
    let is_name = |tokens: &[Token]| matches!(bare(tokens), [only] if only.text == name);
    let is_bound = |tokens: &[Token]| {
        let is_loose = ["=", "<", ">", "&", "|", "^"].iter().any(|it| {
            split_once(tokens, it)
                .is_some_and(|[before, _]| !before.last().is_some_and(|it| it.is("-")))
        });
        !is_loose && tokens.iter().all(|it| it.text != name)
    };
    let all = conjuncts(guard);
    let low = all
        .iter()
        .find_map(|&it| match (split_once(it, "<="), split_once(it, ">=")) {
            (Some([low, own]), _) | (_, Some([own, low])) if is_name(own) && is_bound(low) => {
                Some(low)
            }
            _ => None,
        });
    let is_unsigned = declaration
        .iter()
        .any(|it| it.is_among("unsigned size_t __CPROVER_size_t") || it.text.starts_with(b"uint"));
    let is_high = |it: &&[Token]| {
        split_once(it, "<=")
            .or(split_once(it, "<"))
            .is_some_and(|[own, high]| is_name(own) && is_bound(high))
    };
    Some((
        declaration,
        body,
        [
            low.or(is_unsigned.then_some(&[]))?,
            all.into_iter().find(is_high)?,
        ],
    ))
}
