//! Programs whose state is behind pointers, each with its broken twin.

use vouch_c::{DataModel, Specification};
use vouch_program_engines::Engine::Circuit;
use vouch_runtime::Reason;

use crate::harness::{c_program, is_safe, twins};

fn verdict(text: &str, model: DataModel) -> Result<bool, Reason> {
    let claim = Specification::UnreachCall("fail".to_owned());
    is_safe(&c_program(text, &claim, model), Circuit)
}

#[track_caller]
fn tell_apart(text: &str) {
    for model in [DataModel::Ilp32, DataModel::Lp64] {
        let verdicts = twins(text).map(|text| verdict(&text, model));
        assert_eq!(verdicts, [Ok(true), Ok(false)]);
    }
}

#[test]
fn objects_that_are_allocated_before_a_loop_have_registers() {
    tell_apart(
        "struct lock { int is_held; }; struct user { struct lock *lock; int is_inside; };
        void step(struct user *user) {
            if (user->is_inside) user->is_inside = user->lock->is_held = 0;
            else if (!user->lock->is_held) user->is_inside = user->lock->is_held = 1;
        }
        int main() {
            struct user *a = calloc(1, sizeof *a), *b = calloc(1, sizeof *b);
            a->lock = calloc(1, sizeof *a->lock);
            b->lock = «a->lock¦calloc(1, sizeof *b->lock)»;
            for (;;) { step(any() ? a : b); if (a->is_inside && b->is_inside) fail(); }
        }",
    );
}

#[test]
fn a_pointer_may_move_within_its_object() {
    tell_apart(
        "int main() { char *ring = calloc(8, 1), *at = ring;
            for (;;) { *at = 1; at += «2¦3»; if (at >= ring + 8) at -= 8; if (ring[1]) fail(); } }",
    );
}

#[test]
fn a_pointer_may_lead_to_one_of_several_functions_or_to_none() {
    tell_apart(
        "struct { void (*next)(void); int is_open; } door;
        void shut(void);
        void open(void) { if (door.is_open) fail(); door.is_open = 1; door.next = shut; }
        void shut(void) { door.is_open = «0¦!any()»; door.next = 0; }
        int main() { for (;;) { if (door.next) door.next(); else if (any()) door.next = open; } }",
    );
}

#[test]
fn a_pointer_that_was_tested_is_not_null() {
    tell_apart(
        "int main() { int **holder = malloc(sizeof *holder);
            *holder = any() > 3 ? calloc(1, sizeof(int)) : 0;
            if (any() < 7) { if (!*holder) return 0; } else if (*holder == 0) return 1;
            for (;;) { **holder ^= «2¦1»; if (**holder & 1) fail(); } }",
    );
}

#[test]
fn each_loop_has_the_objects_that_are_there_by_then() {
    tell_apart(
        "int main() { int *first = calloc(1, sizeof *first);
            while (any()) *first ^= 4;
            for (;;) {
                int *second = «calloc(1, sizeof *second)¦malloc(sizeof *second)»;
                while (any()) *second ^= *first;
                if (*first && *second == 3 && any() == 77) fail();
                free(second);
                *first ^= 4;
            } }",
    );
}

#[test]
fn a_pointer_to_what_may_be_freed_is_left_alone_unless_it_is_read() {
    let text = "int main() { struct { int *spare, count; } *it = calloc(1, sizeof *it);
        it->spare = calloc(1, sizeof(int));
        if (any()) free(it->spare);
        for (;;) { it->count ^= 2; if (it->count == 1«¦ || *it->spare») fail(); } }";
    let [unread, read] = twins(text).map(|text| verdict(&text, DataModel::Ilp32));
    assert_eq!(unread, Ok(true));
    let reason = read.unwrap_err().to_string();
    assert!(reason.contains("a pointer in memory"), "{reason}");
}
