//! Random state machines behind pointers. The certifier judges each verdict.

use fastrand::Rng;
use vouch_c::{DataModel, Specification};
use vouch_program_engines::Engine;
use vouch_runtime::Reason;
use vouch_test_kit::rngs;

use crate::harness::{c_program, is_safe};

fn node(random: &mut Rng) -> &'static str {
    random
        .choice(["a", "b", "at", "a->next", "at->next", "(&fixed)"])
        .unwrap()
}

fn step(random: &mut Rng) -> String {
    let [p, q] = [(); 2].map(|()| node(random));
    let [i, j] = [(); 2].map(|()| random.usize(..3));
    match random.u8(..11) {
        0 | 1 => format!("{p}->bits[{i}] = !{q}->bits[{j}];"),
        2 => format!("{p}->bits[{q}->bits[{j}] & 1] = {i};"),
        3 => format!("at = {q};"),
        4 => format!("{p}->next = {q};"),
        5 => format!("memmove({p}, {q}, sizeof *a);"),
        6 => format!("*cursor = {i}; cursor = b->bits + (*cursor & 1);"),
        7 => format!(
            "{{ struct node own = *{p}; while (any()) own.bits[0] ^= 1; {q}->bits[{i}] = own.bits[0]; }}"
        ),
        8 => format!(
            "if (spare) {{ {p}->bits[{i}] = spare->bits[{j}]; spare = 0; }} else spare = {q};"
        ),
        _ => format!("if ({p}->bits[{i}]) {{ {} }}", step(random)),
    }
}

fn machine(random: &mut Rng) -> String {
    let steps = String::from_iter((0..4).map(|_| format!("if (any()) {{ {} }}\n", step(random))));
    let [p, q] = [(); 2].map(|()| node(random));
    format!(
        "struct node {{ struct node *next; char bits[4]; }} fixed = {{&fixed}};
        int main() {{
            struct node *a = calloc(1, sizeof *a), *b = calloc(1, sizeof *b), *at = a, *spare = 0;
            char *cursor = b->bits;
            a->next = b; b->next = {};
            for (;;) {{ if ({p}->bits[{}] && {q} != b) fail(); {steps} }}
        }}",
        random.choice(["a", "b", "&fixed"]).unwrap(),
        random.usize(..3),
    )
}

#[test]
fn a_machine_behind_pointers_is_decided_or_declined_and_the_walk_agrees() {
    let (claim, mut counts) = (Specification::UnreachCall("fail".to_owned()), [0; 2]);
    for mut random in rngs(24) {
        let model = random.choice([DataModel::Ilp32, DataModel::Lp64]).unwrap();
        let text = machine(&mut random);
        println!("{text}");
        let program = c_program(&text, &claim, model);
        match is_safe(&program, Engine::Circuit) {
            Ok(is_proved) => {
                counts[usize::from(is_proved)] += 1;
                let walked = is_safe(&program, Engine::Walk).ok();
                assert_eq!(walked, (!is_proved).then_some(false));
            }
            Err(Reason::GaveUp(why)) if why.contains("across a loop") => {}
            Err(reason) => panic!("{reason}"),
        }
    }
    assert!(counts[0] >= 4 && counts[1] >= 4, "{counts:?}");
}
