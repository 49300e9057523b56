//! Loops with clauses.
//!
//! As in CBMC, a copy of a loop's first iteration comes before it. So what that finds out is still known
//! afterwards, and an invariant need not hold before a loop that never repeats.

use vouch_acsl::tokens::Token;

use super::Translator;
use super::parts::{Clause, Parts, Tokens, inside, items};
use crate::quantifiers::split_once;

/// Each copy of a first iteration has copies of those in it.
const MOST_NESTED_COPIES: usize = 4;

impl<'t> Translator<'t> {
    /// Returns the index after it.
    pub(super) fn annotated_loop(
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
