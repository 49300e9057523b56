//! Adds to the tokens what makes clang tell that which its C interface does not.
//!
//! | Written | Parsed | To learn |
//! |---|---|---|
//! | `_Generic(c, A: x, B: y)` | `__builtin_choose_expr(1, _Generic(c, A: x, B: y), _Generic(c, A: 0, B: 1))` | Which is chosen |
//! | `sizeof(T[n])` | `sizeof(*(__typeof__(T[n])*)0)` | The type |
//! | `_Atomic T` | `T` | The type. On one thread they are alike. |
//! | `a:int` | `a: int` | Nothing, but a `;` may have to go there |
//! | `_Float32` | `float` | gcc's keywords |

use vouch_acsl::tokens::Token;

const FLOATS: [(&str, &str); 5] = [
    ("_Float32", "float"),
    ("_Float64", "double"),
    ("_Float32x", "double"),
    ("_Float64x", "long double"),
    ("_Float128", "long double"),
];

pub struct Piece<'t> {
    pub token: Token<'t>,
    /// Whether the user has not written it.
    pub is_added: bool,
}

struct Asking<'s, 't> {
    tokens: &'s [Token<'t>],
    /// For each opening bracket, the index of its closing one. For all else, its own.
    closing: Vec<usize>,
    floats: Vec<(&'static str, &'static str)>,
    pieces: Vec<Piece<'t>>,
}

pub fn ask<'t>(tokens: &[Token<'t>]) -> Vec<Piece<'t>> {
    let (mut closing, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new());
    let mut floats = FLOATS.to_vec();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            b"(" | b"[" | b"{" => open.push(index),
            b")" | b"]" | b"}" => open.pop().into_iter().for_each(|it| closing[it] = index),
            // For other compilers, glibc declares them as types.
            b";" if index > 0 => floats.retain(|it| !tokens[index - 1].is(it.0)),
            _ => {}
        }
    }
    let mut asking = Asking {
        tokens,
        closing,
        floats,
        pieces: Vec::new(),
    };
    asking.copy(0, tokens.len(), false);
    asking.pieces
}

impl<'t> Asking<'_, 't> {
    fn copy(&mut self, mut index: usize, end: usize, is_added: bool) {
        while index < end {
            let token = self.tokens[index];
            let last = (self.closing.get(index + 1).copied())
                .filter(|&last| last > index + 1 && last < end && self.tokens[index + 1].is("("));
            let float = self.floats.iter().find(|it| token.is(it.0));
            match (token.text, last, float) {
                (b"_Generic", Some(last), _) => {
                    self.generic(index, last, is_added);
                    index = last;
                }
                (b"sizeof", Some(last), _) if self.may_be_array_type(last) => {
                    self.copy(index, index + 2, is_added);
                    self.add("*(__typeof__(", index);
                    self.copy(index + 2, last, is_added);
                    self.add(")*)0", last);
                    index = last - 1;
                }
                (b"_Atomic", ..) => {}
                (b":", ..)
                    if self
                        .tokens
                        .get(index + 1)
                        .is_some_and(|it| !it.follows_space && (it.is_word() || it.is("}"))) =>
                {
                    self.pieces.push(Piece { token, is_added });
                    self.add(" ", index + 1);
                }
                (.., Some(&(_, name))) => {
                    let text = name.as_bytes();
                    let token = Token { text, ..token };
                    self.pieces.push(Piece { token, is_added });
                }
                _ => self.pieces.push(Piece { token, is_added }),
            }
            index += 1;
        }
    }

    /// Whether the brackets that close here hold all of `sizeof`'s operand, which ends as `T[n]`.
    fn may_be_array_type(&self, last: usize) -> bool {
        let next = self.tokens.get(last + 1);
        let goes_on =
            next.is_some_and(|it| it.is_among("{ [ ( .") || it.is("-") && self.is_arrow(last + 1));
        self.tokens[last - 1].is("]") && !goes_on
    }

    fn is_arrow(&self, index: usize) -> bool {
        self.tokens.get(index + 1).is_some_and(|it| it.is(">"))
    }

    fn generic(&mut self, first: usize, last: usize, is_added: bool) {
        self.add("__builtin_choose_expr(1,", first);
        self.copy(first, first + 2, is_added);
        self.copy(first + 2, last + 1, is_added);
        self.add(",_Generic(", last);
        let (mut index, mut start, mut number) = (first + 2, first + 2, 0);
        let (mut is_first, mut is_type) = (true, false);
        while index < last {
            if self.tokens[index].is(",") {
                if std::mem::take(&mut is_first) {
                    self.copy(start, index, true);
                }
                (start, is_type) = (index, true);
            } else if self.tokens[index].is(":") && std::mem::take(&mut is_type) {
                self.copy(start, index + 1, true);
                // The number of an association is written as a sum, since tokens borrow their text.
                (0..number).for_each(|_| self.add("1+", last));
                self.add("0", last);
                number += 1;
            }
            index = self.closing[index] + 1;
        }
        self.add("))", last);
    }

    fn add(&mut self, text: &'static str, beside: usize) {
        let token = Token {
            text: text.as_bytes(),
            ..self.tokens[beside]
        };
        let is_added = true;
        self.pieces.push(Piece { token, is_added });
    }
}
