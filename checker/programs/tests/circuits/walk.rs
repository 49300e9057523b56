//! The walk through a program's states.

use vouch_program_engines::Engine::Walk;

use crate::bounded::{failure, inputs, is_stopped_undecided, lower};
use crate::harness::decide;

#[test]
fn it_finds_the_shortest_way_through_arithmetic_on_few_values() {
    let text = "int main() { int x = 1000; for (;;) {
        int key = any();
        if (key == 17) x = x * 5 / 3 % 99991; else if (key == -4) x = x * x % 65521; else return 0;
        assert(x != 9601);
    } }";
    let step = |x: i128, &key: &i128| {
        if key == 17 {
            x * 5 / 3 % 99991
        } else {
            x * x % 65521
        }
    };
    let keys = [17, 17, -4, 17, 17, 17];
    let goal = keys.iter().fold(1000, step).to_string();
    let found = failure(Walk, &lower(&text.replace("9601", &goal)));
    assert_eq!(inputs(&found), keys);
}

#[test]
fn a_loop_with_many_states_does_not_hold_up_another() {
    let text = "int main() { unsigned x = 0;
        if (any()) for (;;) x += any();
        for (;;) { x += any() ? 3 : 5; assert(x != 61); } }";
    failure(Walk, &lower(text));
}

#[test]
fn it_proves_nothing_and_can_be_stopped() {
    let text = "int main() { unsigned x = 0; for (;;) { x = (x + 2) @; assert(x != 1); } }";
    let reason = decide(&lower(&text.replace('@', "% 8")), Walk).unwrap_err();
    assert_eq!(
        reason.to_string(),
        "a walk through the states met no failure"
    );
    assert!(is_stopped_undecided(Walk, &lower(&text.replace('@', ""))));
}
