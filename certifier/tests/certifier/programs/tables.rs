//! Facts that list the values of a variable or of a table's cells, which the certifier takes apart.

use vouch_test_kit::rngs;

use super::c::{program, twins};
use super::examples::expect;

const STATES: usize = 5;

fn is_among(term: &str, values: &[usize]) -> String {
    let cases = String::from_iter(values.iter().map(|value| format!(" (= {term} {value})")));
    format!("fact (or false{cases})\n")
}

fn cell(index: usize) -> String {
    format!("(load 8 (advance (address next) {index}:32))")
}

#[test]
fn lists_prove_a_table_safe_exactly_if_they_are_closed_under_it() {
    let mut counts = [0; 2];
    for mut rng in rngs(60) {
        let table = [(); STATES].map(|()| rng.usize(..STATES - 1));
        let states =
            Vec::from_iter((0..STATES).filter(|&it| it == 0 || rng.u8(..4) > it as u8 / 2));
        // Mostly the cell's own value, and sometimes another beside it or in its place.
        let cells = table.map(|own| match rng.u8(..16) {
            0 => vec![rng.usize(..STATES)],
            1 | 2 => vec![rng.usize(..STATES), own],
            _ => vec![own],
        });
        let (entries, bad) = (table.map(|it| it.to_string()).join(", "), STATES - 1);
        let text = format!(
            "unsigned char next[] = {{{entries}}}; int main() {{ unsigned at = 0;
            while (any()) {{ at = next[at]; assert(at != {bad}); }} }}"
        );
        let mut facts = format!("invariants at main:3 {}", is_among("main::at", &states));
        facts.extend((0..STATES).map(|at| is_among(&cell(at), &cells[at])));

        let holds_at_first = (0..STATES).all(|at| cells[at].contains(&table[at]));
        let mut successors = states.iter().flat_map(|&at| &cells[at]);
        let is_proof = holds_at_first && successors.all(|it| *it != bad && states.contains(it));
        println!("{text}\n{facts}");
        let wanted = ["Invalid", "Valid"][usize::from(is_proof)];
        expect(&program(&text), &facts, wanted);
        counts[usize::from(is_proof)] += 1;
    }
    assert!(counts[0] >= 5 && counts[1] >= 5, "{counts:?}");
}

#[test]
fn a_cell_has_its_listed_value_only_until_it_is_written() {
    let text = "unsigned char next[2] = {1, 0}; int main() { unsigned at = 0;
        while (any()) { unsigned char was = next[at]; next[at] = was; assert(next[0] < 2); next[at] = was; at = was; } }";
    let lists = [
        ("main::at", &[0, 1][..]),
        (&cell(0), &[1]),
        (&cell(1), &[0]),
    ];
    let lists = String::from_iter(lists.map(|(term, values)| is_among(term, values)));
    let written = ["was; assert", "2; assert"];
    let facts = format!("invariants at main:3 {lists}");
    twins(text, written, &facts, "Invalid Safety");
}

#[test]
fn cases_about_two_variables_list_the_values_of_neither() {
    let text = "int main() { unsigned x = any(), y = any(); if (x != 1 && y != 2) return 0;
        while (any()) assert(x == 1 || y == 2); }";
    let facts = "invariants at main:3 fact (or (= main::x 1) (= main::y 2))";
    for wrong in ["x == 1 || x == 2", "y == 1 || y == 2"] {
        twins(text, ["x == 1 || y == 2", wrong], facts, "Invalid Safety");
    }
}
