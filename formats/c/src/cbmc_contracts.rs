//! Turns CBMC's contracts into C, with builtins that the lowering knows.
//!
//! | Written | Parsed |
//! |---|---|
//! | `T f(P) CLAUSES` | The prototype, and a *wrapper* with the same parameters that calls `f` among the clauses |
//! | `for (A; B; C) CLAUSES BODY` | `{ A; for (; __vouch_invariant(...), __vouch_holds(), (B); C) BODY }` |
//! | `__CPROVER_old(E)`, `__CPROVER_loop_entry(E)` | A variable that is set to `E` before the call or the loop |
//!
//! As in CBMC, a copy of a loop's first iteration comes before it. So what that finds out is still known
//! afterwards, and an invariant need not hold before a loop that never repeats.

use std::collections::BTreeMap;

use vouch_acsl::tokens::Token;
use vouch_programs::Position;

use crate::quantifiers::{outermost, split_once};

/// Starts the name of a wrapper.
pub const WRAPPER: &str = "__vouch_contract_";
const KEYWORDS: &str = "__CPROVER_requires __CPROVER_ensures __CPROVER_assigns __CPROVER_frees \
    __CPROVER_loop_invariant __CPROVER_decreases";

/// Each copy of a first iteration has copies of those in it.
const MOST_NESTED_COPIES: usize = 4;

type Tokens<'s, 't> = &'s [Token<'t>];
/// Its keyword, and what is in its brackets.
type Clause<'s, 't> = (Token<'t>, Tokens<'s, 't>);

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

/// The tokens of one level, of which a bracket with all that is in it is one *part*.
struct Parts<'s, 't> {
    all: Vec<Tokens<'s, 't>>,
    tokens: Tokens<'s, 't>,
    /// The index of each part's first token, and then their number.
    starts: Vec<usize>,
}

impl<'s, 't> Parts<'s, 't> {
    fn of(tokens: Tokens<'s, 't>) -> Self {
        let all = outermost(tokens);
        let starts = all.iter().map(|it| it.0).chain([tokens.len()]).collect();
        let all = all
            .into_iter()
            .map(|(first, last)| &tokens[first..=last])
            .collect();
        Parts {
            all,
            tokens,
            starts,
        }
    }

    fn is(&self, index: usize, words: &str) -> bool {
        self.all
            .get(index)
            .is_some_and(|part| part[0].is_among(words))
    }

    fn tokens(&self, start: usize, end: usize) -> Tokens<'s, 't> {
        &self.tokens[self.starts[start]..self.starts[end]]
    }

    /// Those that start here, and the index after them.
    fn clauses(&self, mut index: usize) -> (Vec<Clause<'s, 't>>, usize) {
        let mut clauses = Vec::new();
        while self.is(index, KEYWORDS) && self.is(index + 1, "(") {
            clauses.push((self.all[index][0], inside(self.all[index + 1])));
            index += 2;
        }
        (clauses, index)
    }

    /// The index after the statement that starts here.
    fn statement_end(&self, mut index: usize) -> usize {
        loop {
            if self.is(index, "for while switch") {
                index = self.clauses(index + 2).1;
            } else if self.is(index + 1, ":") {
                index += 2;
            } else if self.is(index, "if") {
                index = self.statement_end(index + 2);
                if !self.is(index, "else") {
                    return index;
                }
                index += 1;
            } else if self.is(index, "{") {
                return index + 1;
            } else {
                if self.is(index, "do") {
                    index = self.statement_end(self.clauses(index + 1).1);
                }
                return (index..self.all.len())
                    .find(|&it| self.is(it, ";"))
                    .map_or(self.all.len(), |it| it + 1);
            }
        }
    }
}

fn inside<'s, 't>(part: Tokens<'s, 't>) -> Tokens<'s, 't> {
    part.get(1..part.len() - 1).unwrap_or_default()
}

/// Those that are not empty.
fn items<'s, 't>(mut tokens: Tokens<'s, 't>, separator: &str) -> Vec<Tokens<'s, 't>> {
    let mut all = Vec::new();
    while let Some([first, rest]) = split_once(tokens, separator) {
        all.push(first);
        tokens = rest;
    }
    all.into_iter()
        .chain([tokens])
        .filter(|it| !it.is_empty())
        .collect()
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

    /// Returns the index after it.
    fn annotated_loop(
        &mut self,
        parts: &Parts<'_, 't>,
        index: usize,
        clauses: &[Clause<'_, 't>],
        body: usize,
    ) -> usize {
        let keyword = parts.all[index][0];
        let (body_end, end) = (parts.statement_end(body), parts.statement_end(index));
        let header = match keyword.is("do") {
            true => parts.all.get(body_end + 1).map_or(&[][..], |it| inside(it)),
            false => inside(parts.all[index + 1]),
        };
        let split = |tokens| split_once(tokens, ";").filter(|_| keyword.is("for"));
        let [start, rest] = split(header).unwrap_or([&[], header]);
        let yes = [Token {
            text: b"1",
            ..keyword
        }];
        let [condition, step] = split(rest)
            .unwrap_or([rest, &[]])
            .map(|it| if it.is_empty() { &yes } else { it });
        let (is_invariant, mut invariants) = (
            |it: &&Clause| it.0.is("__CPROVER_loop_invariant"),
            Vec::new(),
        );
        self.add("{ # ;", keyword, &[start]);
        for &(own, inside) in clauses.iter().filter(is_invariant) {
            invariants.push((own, self.remembering("__CPROVER_loop_entry", inside)));
        }
        self.depth += 1;
        if self.depth <= MOST_NESTED_COPIES && can_be_copied(parts.tokens(body, body_end)) {
            let held = Vec::from_iter(invariants.iter().map(|it| self.new_name(it.0)));
            for ((own, invariant), held) in invariants.iter().zip(&held) {
                self.add(
                    "_Bool # = __vouch_initially ( # ) ;",
                    *own,
                    &[held, invariant],
                );
            }
            let repeats = self.new_name(keyword);
            let [before, after] = if keyword.is("do") {
                [&yes, condition]
            } else {
                [condition, &yes]
            };
            self.add("_Bool # = 0 ; if ( # ) do {", keyword, &[&repeats, before]);
            self.statements(parts, body, body_end);
            self.add(
                "} while ( ( void ) ( # ) , # = ( # ) , 0 ) ; if ( # ) {",
                keyword,
                &[step, &repeats, after, &repeats],
            );
            for ((own, _), held) in invariants.iter().zip(&held) {
                self.add("__vouch_invariant ( # ) ;", *own, &[held]);
            }
        } else {
            self.add("{", keyword, &[]);
        }
        clauses
            .iter()
            .filter(|it| !is_invariant(it))
            .for_each(|&it| self.hint(it));
        self.add(
            if keyword.is("do") { "do {" } else { "for ( ;" },
            keyword,
            &[],
        );
        for (own, invariant) in invariants {
            self.add("__vouch_invariant ( # ) ,", own, &[&invariant]);
        }
        match keyword.is("do") {
            true => self.add("__vouch_holds ( ) ;", keyword, &[]),
            false => self.add(
                "__vouch_holds ( ) , ( # ) ; ( void ) ( # ) ) {",
                keyword,
                &[condition, step],
            ),
        }
        self.statements(parts, body, body_end);
        self.add("} # } }", keyword, &[parts.tokens(body_end, end)]);
        self.depth -= 1;
        end
    }

    /// A clause of a loop that is not checked.
    fn hint(&mut self, (own, inside): Clause<'_, 't>) {
        let name = if own.is("__CPROVER_decreases") {
            "decreases"
        } else {
            "loop assigns"
        };
        self.unchecked
            .entry(name.to_owned())
            .or_insert(own.position);
        let is_range = |it: &Tokens| it[0].is_among("__CPROVER_object_upto __CPROVER_object_from");
        for target in items(inside, ",").into_iter().filter(is_range) {
            self.add("__vouch_changes (", own, &[]);
            self.range(target);
            self.add(") ;", own, &[]);
        }
    }
}

/// A label or a static variable must be there only once.
fn can_be_copied(code: Tokens) -> bool {
    let is_label =
        |it: Tokens| it[0].is_among("; { } : ) else do") && !it[1].is("default") && it[2].is(":");
    !code.iter().any(|it| it.is_among("static asm __asm__")) && !code.windows(3).any(is_label)
}
