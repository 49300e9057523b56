//! Random programs on a list of any length. What has a proof by shapes must have no failing run.

use fastrand::Rng;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;
use vouch_test_kit::rngs;

use super::program;
use crate::harness::{search, settings};

const WORK: u64 = 150_000_000;

/// Each leaves `list` a list with pointers back, and `at` on it or null, unless it has a `¦`.
const STEPS: [&str; 14] = [
    "at = list;",
    "if (at) at = at->next;",
    "if (at) at = at->other;",
    "while (at && any()) at = at->next;",
    "list = make(list, 0, 1); if (list->next) list->next->other = list;",
    "if (at) { at->next = make(at->next, at, 2); if (at->next->next) at->next->next->other = at->next; }",
    "if (at && at->next) { node old = at->next; at->next = old->next; if (at->next) at->next->other = at; free(old); }",
    "if (at) at->mark = any() ? 1 : 2;",
    "¦if (at && at->next && at->next->next) at = at->next->next->next->next;",
    "¦if (at && at->next && at->next->next) at->next = at->next->next;",
    "¦if (at && at->next) { node old = at->next; at->next = old->next; free(old); }",
    "¦if (at && at->other && at->other->other && at->mark == 2) free(at);",
    "¦if (at && at->next && at->next->mark == 2) ((char *)at)[1] = 1;",
    "¦if (at && at->next) memcpy(at, at->next, 6);",
];

fn body(random: &mut Rng) -> String {
    let mut steps = |count| {
        let mut step = || loop {
            let step = random.choice(STEPS).unwrap();
            if !step.starts_with('¦') || random.u8(..3) == 0 {
                return step.trim_start_matches('¦');
            }
        };
        String::from_iter((0..count).map(|_| step()))
    };
    format!(
        "node list = 0, at = 0; while (any()) {{ {} }} at = list; while (any()) {{ {} }} {} at = 0;
         while (list) {{ node next = list->next; free(list); list = next; }}",
        STEPS[4],
        steps(3),
        steps(1),
    )
}

#[test]
fn no_program_with_a_proof_by_shapes_has_a_failing_run() {
    let (mut proved, mut broken) = (0, 0);
    for mut random in rngs(24) {
        let body = body(&mut random);
        let program = program(&body);
        let has_proof = search(&program, settings(Engine::Shapes), 10 * WORK).is_ok();
        let run = search(&program, settings(Engine::Bounded), WORK);
        let fails = matches!(run, Ok(Evidence::Counterexample(_)));
        assert!(!(has_proof && fails), "{body}");
        (proved, broken) = (proved + u32::from(has_proof), broken + u32::from(fails));
    }
    assert!(proved >= 6 && broken >= 2, "{proved} and {broken}");
}
