//! Turns CBMC's contracts into C, with builtins that the lowering knows.
//!
//! | Written | Parsed |
//! |---|---|
//! | `T f(P) CLAUSES` | The prototype, and a *wrapper* with the same parameters that calls `f` among the clauses |
//! | `for (A; B; C) CLAUSES BODY` | `{ A; for (; __vouch_invariant(...), __vouch_holds(), (B); C) BODY }` |
//! | `__CPROVER_old(E)`, `__CPROVER_loop_entry(E)` | A variable that is set to `E` before the call or the loop |

mod loops;
mod parts;

use std::collections::BTreeMap;

use vouch_acsl::tokens::Token;
use vouch_programs::Position;

use self::parts::{Clause, Parts, Tokens, inside, items};
use crate::quantifiers::split_once;

/// Starts the name of a wrapper.
pub const WRAPPER: &str = "__vouch_contract_";
const KEYWORDS: &str = "__CPROVER_requires __CPROVER_ensures __CPROVER_assigns __CPROVER_frees \
    __CPROVER_loop_invariant __CPROVER_decreases";

struct Translator<'t> {
    output: Vec<Token<'t>>,
    keeps: bool,
    /// Each kind of clause that is not checked, and where it is first used.
    unchecked: BTreeMap<String, Position>,
    /// How many names have been made.
    count: usize,
    /// How many loops with clauses are open.
    depth: usize,
}

/// `None` if there are no clauses. Unless it `keeps` them, they are left out.
pub fn translate<'t>(
    tokens: &[Token<'t>],
    keeps: bool,
) -> Option<(Vec<Token<'t>>, BTreeMap<String, Position>)> {
    let is_clause = |it: &Token| it.text.starts_with(b"__CPROVER_") && it.is_among(KEYWORDS);
    tokens.iter().find(|it| is_clause(it))?;
    let mut translator = Translator {
        output: Vec::new(),
        keeps,
        unchecked: BTreeMap::new(),
        count: 0,
        depth: 0,
    };
    translator.file(&Parts::of(tokens));
    Some((translator.output, translator.unchecked))
}

/// The name in a parameter's declaration.
fn parameter_name<'t>(tokens: &[Token<'t>]) -> Option<Token<'t>> {
    let parts = Parts::of(tokens).all;
    match parts
        .iter()
        .find(|part| part[0].is("(") && part.get(1).is_some_and(|it| it.is("*")))
    {
        Some(pointer) => parameter_name(inside(pointer)),
        None => parts
            .iter()
            .map(|part| part[0])
            .rfind(|it| it.is_word() && !it.is("void")),
    }
}

impl<'t> Translator<'t> {
    /// Each `#` in the text stands for the next of the `fillings`.
    fn add(&mut self, text: &'static str, beside: Token<'t>, fillings: &[&[Token<'t>]]) {
        let mut fillings = fillings.iter();
        for word in text.split(' ') {
            match (word == "#").then(|| fillings.next()).flatten() {
                Some(tokens) => self.output.extend(*tokens),
                None => self.output.push(Token {
                    text: word.as_bytes(),
                    follows_space: true,
                    ..beside
                }),
            }
        }
    }

    fn file(&mut self, parts: &Parts<'_, 't>) {
        let (mut start, mut index) = (0, 0);
        while index < parts.all.len() {
            let (clauses, next) = parts.clauses(index);
            if clauses.is_empty() || index < start + 3 || !parts.is(index - 1, "(") {
                self.part(parts.all[index]);
                let is_body = parts.is(index, "{") && parts.is(index.wrapping_sub(1), "(");
                index += 1;
                if is_body
                    || parts.is(index - 1, ";")
                    || parts.all[index - 1][0].directive().is_some()
                {
                    start = index;
                }
                continue;
            }
            if self.keeps {
                self.add(";", clauses[0].0, &[]);
                self.wrapper(
                    parts.tokens(start, index - 2),
                    parts.all[index - 2][0],
                    parts.all[index - 1],
                    &clauses,
                );
                self.output.extend(parts.tokens(start, index));
            }
            index = next;
        }
    }

    fn wrapper(
        &mut self,
        result: &[Token<'t>],
        name: Token<'t>,
        parameters: &[Token<'t>],
        clauses: &[Clause<'_, 't>],
    ) {
        let is_storage = |it: &Token| it.is_among("static extern inline __inline __inline__");
        let result = Vec::from_iter(result.iter().copied().filter(|it| !is_storage(it)));
        let own = [
            Token {
                text: WRAPPER.as_bytes(),
                follows_space: true,
                ..name
            },
            Token {
                follows_space: false,
                ..name
            },
        ];
        self.add(
            "static # # # { __vouch_begin ( ) ;",
            name,
            &[&result, &own, parameters],
        );
        let of_kind = |keyword: &'static str| clauses.iter().filter(move |it| it.0.is(keyword));
        for &(keyword, condition) in of_kind("__CPROVER_requires") {
            self.add("__vouch_requires ( # ) ;", keyword, &[condition]);
        }
        self.add("__vouch_entered ( ) ;", name, &[]);
        for &(keyword, _) in of_kind("__CPROVER_frees").filter(|it| !it.1.is_empty()) {
            self.add("__vouch_unmodelled ( \"__CPROVER_frees\" ) ;", keyword, &[]);
        }
        let promises =
            of_kind("__CPROVER_ensures").map(|it| (it.0, self.remembering("__CPROVER_old", it.1)));
        let promises = Vec::from_iter(promises);
        for &(keyword, groups) in of_kind("__CPROVER_assigns") {
            for group in items(groups, ";") {
                let yes = [Token {
                    text: b"1",
                    ..keyword
                }];
                let [condition, targets] = split_once(group, ":")
                    .filter(|it| split_once(it[0], "?").is_none())
                    .unwrap_or([&yes, group]);
                for target in items(targets, ",") {
                    self.add("__vouch_assigns ( ! ! ( # ) ,", keyword, &[condition]);
                    self.range(target);
                    self.add(") ;", keyword, &[]);
                }
            }
        }
        let mut call = vec![name, Token { text: b"(", ..name }];
        for (index, argument) in items(inside(parameters), ",")
            .into_iter()
            .filter_map(parameter_name)
            .enumerate()
        {
            call.extend(
                (index > 0)
                    .then_some(Token { text: b",", ..name })
                    .into_iter()
                    .chain([argument]),
            );
        }
        call.push(Token { text: b")", ..name });
        let is_void = result.iter().any(|it| it.is("void")) && !result.iter().any(|it| it.is("*"));
        self.add("__vouch_call ( ) ;", name, &[]);
        match is_void {
            true => self.add("# ;", name, &[&call]),
            false => self.add(
                "__typeof__ ( # ) __CPROVER_return_value = # ;",
                name,
                &[&call, &call],
            ),
        }
        for (keyword, condition) in promises {
            self.add("__vouch_ensures ( # ) ;", keyword, &[&condition]);
        }
        self.add("__vouch_end ( ) ;", name, &[]);
        self.add(
            if is_void {
                "}"
            } else {
                "return __CPROVER_return_value ; }"
            },
            name,
            &[],
        );
    }

    /// The pointer and the length of what `assigns` lists, with a comma between.
    fn range(&mut self, target: &[Token<'t>]) {
        let (first, rest) = (target[0], &target[1..]);
        match first.text {
            b"__CPROVER_object_upto" => self.output.extend(inside(rest)),
            b"__CPROVER_object_from" => {
                self.add(
                    "# , __CPROVER_assigned_size # - __CPROVER_assigned_offset #",
                    first,
                    &[rest; 3],
                );
            }
            b"__CPROVER_object_whole" => {
                self.add(
                    "( char * ) # - __CPROVER_assigned_offset # , __CPROVER_assigned_size #",
                    first,
                    &[rest; 3],
                );
            }
            b"__CPROVER_typed_target" => self.add("& # , sizeof #", first, &[rest; 2]),
            _ => self.add("& ( # ) , sizeof ( # )", first, &[target; 2]),
        }
    }

    fn new_name(&mut self, beside: Token<'t>) -> Vec<Token<'t>> {
        self.count += 1;
        let token = |text, follows_space| Token {
            text,
            follows_space,
            ..beside
        };
        let digit = |it: u8| token(&b"0123456789"[usize::from(it - b'0')..][..1], false);
        let mut name = vec![token(b"__earlier", true)];
        name.extend(self.count.to_string().bytes().map(digit));
        name
    }

    /// Declares a variable for each use of the keyword, and gives the condition with those in their place.
    fn remembering(&mut self, keyword: &str, tokens: &[Token<'t>]) -> Vec<Token<'t>> {
        let (mut condition, mut rest) = (Vec::new(), tokens);
        while let [first, after @ ..] = rest {
            let operand = first
                .is(keyword)
                .then(|| Parts::of(after).all.first().copied())
                .flatten();
            rest = &after[operand.map_or(0, <[_]>::len)..];
            let Some(operand) = operand else {
                condition.push(*first);
                continue;
            };
            let name = self.new_name(*first);
            condition.extend(&name);
            // As in `*(int (*)[4])p`. C copies an array only within a struct.
            let is_array = |it: Tokens| {
                it.iter()
                    .zip(["(", "*", ")", "["])
                    .all(|(it, text)| it.is(text))
            };
            if operand.get(1).is_some_and(|it| it.is("*")) && operand.windows(4).any(is_array) {
                self.add(
                    "struct { __typeof__ # all ; } # = * ( __typeof__ ( # ) * ) # ;",
                    *first,
                    &[operand, &name, &name, operand],
                );
                condition.extend([&b"."[..], b"all"].map(|text| Token { text, ..*first }));
            } else {
                self.add("__typeof__ # # = # ;", *first, &[operand, &name, operand]);
            }
        }
        condition
    }

    fn part(&mut self, part: &[Token<'t>]) {
        self.output.push(part[0]);
        if let [_, inner @ .., last] = part {
            let parts = Parts::of(inner);
            self.statements(&parts, 0, parts.all.len());
            self.output.push(*last);
        }
    }

    fn statements(&mut self, parts: &Parts<'_, 't>, mut index: usize, end: usize) {
        while index < end {
            let header = index + if parts.is(index, "do") { 1 } else { 2 };
            let (clauses, body) = parts.clauses(header);
            if !parts.is(index, "for while do") || clauses.is_empty() {
                self.part(parts.all[index]);
                index += 1;
            } else if self.keeps {
                index = self.annotated_loop(parts, index, &clauses, body);
            } else {
                self.output.extend(parts.tokens(index, header));
                index = body;
            }
        }
    }
}
