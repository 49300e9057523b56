//! Proofs about lists and trees of any size. The certifier checks all their evidence.

mod evidence;
mod generated;

use vouch_c::{self as c, DataModel};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;
use vouch_programs::Program;

use crate::harness::{
    MEMORY_SAFETY, c_program, decide, is_safe, read_with, search, settings, twins,
};

/// On a twin, the search may go on far longer.
const ENOUGH_WORK: u64 = 200_000_000;

const NODE: &str = "typedef struct node { struct node *next, *other; int mark; } *node;
static node make(node next, node other, int mark) {
  node new = malloc(sizeof *new); if (!new) exit(1); new->next = next; new->other = other; new->mark = mark; return new; }";

const LIST: &str = "node list = 0;
  while (any()) list = make(list, 0, 0);
  while (list «¦&& list->next») { node next = list->next; free(list); list = next; }
  list = 0;";

/// The bodies of `main`. Each twin has a fault of memory.
const HEAPS: [&str; 7] = [
    LIST,
    // A reversal.
    "node list = 0, back = 0;
     while (any()) list = make(list, 0, 0);
     while (list) { node next = list->next; list->next = «back¦back && back->next ? back->next : back»; back = list; list = next; }
     while (back) { node next = back->next; free(back); back = next; }",
    // A list with pointers back, which is freed from its end.
    "node first = make(0, 0, 0), last = first;
     while (any()) last = last->next = make(0, «last¦last->other ? last->other : last», 0);
     first = 0;
     while (last) { node before = last->other; free(last); last = before; }",
    // A ring.
    "node ring = make(0, 0, 0); ring->next = ring;
     while (any()) ring->next = make(ring->next, 0, 0);
     for (node at = ring->next; at != ring;) { node next = at->next; free(at); at = «next¦next->next»; }
     free(ring);",
    // A list of lists.
    "node rows = 0;
     while (any()) { rows = make(rows, 0, 0); while (any()) rows->other = make(rows->other, 0, 1); }
     while (rows) { node next = rows->next;
       «while¦if» (rows->other) { node cell = rows->other; rows->other = cell->next; free(cell); }
       free(rows); rows = next; }",
    // A tree, which is freed leaf by leaf.
    "node root = make(0, 0, 0);
     while (any()) { node at = root;
       while (at->next && at->other) at = any() ? at->next : at->other;
       if (!at->next && any()) at->next = make(0, 0, 0); else if (!at->other) at->other = make(0, 0, 0); }
     while (root) { node above = 0, at = root;
       while (at->next «|| at->other¦») { above = at; at = at->next ? at->next : at->other; }
       if (!above) root = 0; else if (above->next == at) above->next = 0; else above->other = 0;
       free(at); }",
    // Only a mark says where the list ends.
    "node list = make(0, 0, 2);
     while (any()) list = make(list, 0, «1¦any() ? 1 : 2»);
     while (list->mark != 2) { node next = list->next; free(list); list = next; }
     free(list);",
];

fn text(body: &str) -> String {
    format!("{NODE}\nint main(void) {{ {body} return 0; }}")
}

fn program(body: &str) -> Program {
    c_program(&text(body), &MEMORY_SAFETY, DataModel::Ilp32)
}

#[test]
fn heaps_of_any_size_are_proved_and_their_twins_are_not() {
    for body in HEAPS {
        let [right, wrong] = twins(body).map(|body| program(&body));
        let is_proved = |program| search(program, settings(Engine::Shapes), ENOUGH_WORK).is_ok();
        assert_eq!([&right, &wrong].map(is_proved), [true, false], "{body}");
        assert_eq!(is_safe(&wrong, Engine::Bounded), Ok(false), "{body}");
    }
}

#[test]
fn the_portfolio_proves_them_under_all_default_checks() {
    let prelude =
        "#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\n#define any __VERIFIER_nondet_int";
    for body in HEAPS {
        let text = format!("{prelude}\n{}\n", text(&twins(body)[0]));
        let program = read_with(&text, &c::Options::default()).for_verification();
        let proof = decide(&program, Engine::Portfolio);
        assert!(
            matches!(proof, Ok(Evidence::Shapes(_))),
            "{body}: {proof:?}"
        );
    }
}

#[test]
fn a_list_that_is_still_in_reach_is_not_cleaned_up() {
    let body = "static node list; while (any()) list = make(list, 0, 0);
        while (list «¦&& list->next») { node next = list->next; free(list); list = next; }";
    let [right, wrong] = twins(&text(body))
        .map(|text| c_program(&text, &c::Specification::Cleanup, DataModel::Lp64));
    assert_eq!(is_safe(&right, Engine::Shapes), Ok(true));
    assert!(decide(&wrong, Engine::Shapes).is_err());
    assert_eq!(is_safe(&wrong, Engine::Portfolio), Ok(false));
}

#[test]
fn a_list_keeps_the_range_of_its_numbers() {
    let body = "node list = 0;
        while (any()) { int mark = any(); if (mark >= -3 && mark «<¦<=» 100) list = make(list, 0, mark); }
        for (; list; list = list->next) if (list->mark < -3 || list->mark >= 100) fail();";
    let claim = c::Specification::UnreachCall("fail".to_owned());
    let [right, wrong] = twins(&text(body)).map(|text| c_program(&text, &claim, DataModel::Lp64));
    assert_eq!(is_safe(&right, Engine::Shapes), Ok(true));
    assert!(decide(&wrong, Engine::Shapes).is_err());
}
