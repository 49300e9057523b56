//! `vouch check` on C with CBMC's function and loop contracts.

use vouch_test_kit::{Run, Sandbox};

const SKIP: &str = "#include <stddef.h>
void skip(const char *text, size_t *start, size_t size)
__CPROVER_requires(__CPROVER_is_fresh(text, size) && __CPROVER_is_fresh(start, sizeof *start))
__CPROVER_assigns(*start)
__CPROVER_ensures(*start >= __CPROVER_old(*start))
__CPROVER_ensures(*start > __CPROVER_old(*start) ==> text[__CPROVER_old(*start)] == ' ')
{
    size_t i;
    for (i = *start; i < size; i++)
    __CPROVER_loop_invariant(*start <= i && i <= size)
    {
        if (text[i] != ' ') break;
    }
    *start = i;
}
void harness(void) { const char *text; size_t *start, size; skip(text, start, size); }
";

fn check(text: &str) -> Run {
    Sandbox::with(&[("t.c", text)])
        .run("vouch check t.c --dialect cbmc --function harness --certify")
}

/// The invariant is false before a loop that is not entered, and says nothing of the first character.
#[test]
fn a_scan_is_certified_for_any_length() {
    check(SKIP).answers("SAFE").says("proof accepted");
}

#[test]
fn each_kind_of_clause_is_checked() {
    for (right, wrong, place, property) in [
        ("i < size;", "i <= size;", "t.c:12:", "valid-deref"),
        ("i <= size)", "i < size)", "t.c:10:", "loop-invariant"),
        ("*start <= i", "*start < i", "t.c:10:", "loop-invariant"),
        ("*start >= __", "*start > __", "t.c:5:", "postcondition"),
        ("assigns(*start)", "assigns()", "t.c:14:", "assigns"),
    ] {
        let run = check(&SKIP.replace(right, wrong));
        run.answers("UNSAFE")
            .says(place)
            .says(&format!("[{property}]"));
    }
}

#[test]
fn a_caller_must_pass_different_objects_as_fresh() {
    let text = "void copy(int *to, int *from)
        __CPROVER_requires(__CPROVER_is_fresh(to, 4) && __CPROVER_is_fresh(from, 4))
        __CPROVER_assigns(*to) __CPROVER_ensures(*to == *from);
        void harness(void) { int a = 1, b = 2; copy(&a, &b); __CPROVER_assert(a == 2, \"copied\"); }";
    check(text).answers("SAFE").warns("copy has no definition");
    check(&text.replace("&a, &b", "&a, &a"))
        .answers("UNSAFE")
        .says("[precondition]");
    check(&text.replace("*to == *from", "1"))
        .answers("UNSAFE")
        .says("[assertion]");
}

#[test]
fn a_loop_with_a_contract_runs_as_without() {
    let bodies = [
        "{ if (i == 0) continue; if (i == 3) break; sum += i; }",
        "{ static int laps; laps++; if (laps <= 3) sum++; }",
        "{ if (i > 2) goto next; sum++; next: ; }",
        "switch (i) { case 0: sum += 3; break; default: continue; }",
    ];
    for body in bodies {
        let clause = "__CPROVER_loop_invariant(i <= 5)";
        for code in [
            format!("for (i = 0; i < 5; i++) {clause} {body}"),
            format!("i = -1; while (++i < 5) {clause} {body}"),
            format!("i = 0; do {clause} {body} while (++i < 5);"),
        ] {
            let text = format!(
                "void harness(void) {{ int i, sum = 0; {code} __CPROVER_assert(sum != 3, \"\"); }}"
            );
            check(&text).answers("UNSAFE").says("[assertion]");
        }
    }
}

#[test]
fn a_header_is_shared_and_a_harness_may_keep_the_result() {
    let header = "int step(short *a)
        __CPROVER_requires(__CPROVER_is_fresh(a, 3 * sizeof *a) && a[0] < 9) __CPROVER_assigns(a[0])
        __CPROVER_ensures(__CPROVER_forall { unsigned k; (1 <= k && k < 3) ==> a[k] == __CPROVER_old(*(short (*)[3])a)[k] });";
    let code = "#include \"./step.h\"\nint step(short *a) { return ++a[0]; }";
    for call in ["int r; r = step(a);", "int r = step(a);"] {
        let harness = format!("#include \"step.h\"\nvoid harness(void) {{ short *a; {call} }}");
        let sandbox = Sandbox::with(&[("step.h", header), ("step.c", code), ("t.c", &harness)]);
        let check = "vouch check t.c step.c --dialect cbmc --function harness --certify";
        sandbox.run(check).answers("SAFE");
        sandbox.write("step.h", header.replace("1 <= k", "0 <= k"));
        sandbox.run(check).answers("UNSAFE").says("[postcondition]");
    }
}

/// The contract holds for an object of its own, which this call does not pass.
#[test]
fn a_contract_does_not_stand_in_where_a_callers_object_could_matter() {
    for claim in [
        "__CPROVER_OBJECT_SIZE(p) == 4",
        "__CPROVER_POINTER_OFFSET(p) == 0",
        "!__CPROVER_r_ok(p, 5)",
    ] {
        let text = format!(
            "void f(char *p) __CPROVER_requires(__CPROVER_is_fresh(p, 4)) {{ __CPROVER_assert({claim}, \"\"); }}
             void harness(void) {{ char all[9] = {{0}}; f(all + 1); }}"
        );
        let check = "vouch check t.c --dialect cbmc --function harness --engine deductive";
        let run = Sandbox::with(&[("t.c", &text)]).run(check);
        run.answers("UNKNOWN").says("t.c:1:");
    }
}
