//! Error paths, SARIF, harnesses and pictures.

use serde_json::Value;
use vouch_test_kit::{Run, Sandbox, run};

use super::{UNREACH, with_file};

/// Compiles as `vouch check` says to, and runs.
fn compile_and_run(sandbox: &Sandbox, checked: &Run, file: &str) -> Run {
    let compiler = checked.stdout.split('`').nth(1).unwrap();
    sandbox.expect(0, &format!("{compiler} -w {file} harness.c"));
    sandbox.run("./a.out")
}

#[test]
fn the_path_has_lines_and_values() {
    let program = "\
#include <assert.h>
int __VERIFIER_nondet_int(void);
int twice(int n) { return 2 * n; }
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x == -21) {
    unsigned y = twice(x);
    assert(y < 7);
  }
}
";
    let failed = with_file("p.c", program).run("vouch check p.c");
    failed.answers("UNSAFE");
    let mut lines = failed.stdout.lines();
    for (start, end) in [
        ("p.c:5:", "[x = -21]"),
        ("p.c:6:3: note: ", "x == -21 is true  [x = -21]"),
        ("p.c:7:", "calling twice"),
        ("p.c:3:", "[-42]"),
        ("p.c:7:", "[y = 4294967254]"),
        ("p.c:8:", "error: the assertion fails [assertion]"),
    ] {
        let is_it = |line: &str| line.starts_with(start) && line.contains(end);
        assert!(lines.any(is_it), "no {start}{end} in\n{}", failed.stdout);
    }
    assert!(!failed.stdout.contains("uninitialised"));
}

#[test]
fn a_path_says_which_lap_repeats() {
    let program = "int main(void) {\n  int left = 0;\n  for (;;) left -= 2;\n}\n";
    let sandbox = with_file("p.c", program);
    (sandbox.run("vouch check p.c -o e").answers("UNSAFE"))
        .says("p.c:3:3: note: the last lap repeats 1073741823 more times  [each time left += -2]")
        .says("[no-overflow]");
    sandbox.run("vouch-certify p.c e").says("VALID unsafe");
}

#[test]
fn a_table_of_constants_takes_one_line_of_a_path() {
    let program = "int primes[] = {2, 3, 5, 7};\nint main(void) { return 1 / (primes[3] - 7); }\n";
    let failed = with_file("p.c", program).run("vouch check p.c");
    assert_eq!(failed.answers("UNSAFE").stdout.matches("p.c:1:").count(), 1);
}

#[test]
fn a_long_path_loses_its_middle() {
    let program = "#include <assert.h>\nint main(void) {\n  int i = 0;\n  \
        while (i * i < 36000000) i++;\n  assert(0);\n}\n";
    let sandbox = with_file("p.c", program);
    let failed = sandbox.run("vouch check p.c --sarif s");
    failed
        .answers("UNSAFE")
        .says("[i = 0]")
        .says("steps left out");
    failed.says("is false  [i = 6000]");
    assert!(failed.stdout.lines().count() < 70);
    let sarif = sandbox.text("s");
    assert!(
        sarif.contains("i = 2000") && sarif.contains("i = 4000") && !sarif.contains("i = 3000")
    );
}

#[test]
fn reading_what_is_uninitialised_is_said() {
    for (declaration, read) in [("int x;", "x"), ("int a[2];", "a[1]")] {
        let program = format!(
            "#include <assert.h>\nint main(void) {{\n  {declaration}\n  assert({read} != 5);\n}}\n"
        );
        let sandbox = with_file("p.c", &program);
        let strict = sandbox.run("vouch check p.c --property initialised --certify");
        strict
            .answers("UNSAFE")
            .says("p.c:4:10: error: a value is used that was never set");
        let failed = sandbox.run("vouch check p.c --certify --skip initialised");
        failed
            .answers("UNSAFE")
            .says("warning: the path reads an uninitialised value");
        let report = sandbox
            .run("vouch check p.c --skip initialised --json")
            .json();
        assert_eq!(report["violation"]["uninitialised_read"]["line"], 4);
    }
}

#[test]
fn sarif_has_the_code_flow_and_a_file_name_stays_a_name() {
    let sandbox = Sandbox::new();
    let check = |example: &str| {
        let script = format!(
            "cp examples/programs/{example} 'a \"#1.c'; vouch check a*.c --skip no-overflow --sarif -"
        );
        sandbox.run(&script).json()
    };
    assert_eq!(
        check("midpoint.c")["runs"][0]["results"],
        Value::Array(Vec::new())
    );
    let sarif = check("midpoint_broken.c");
    assert_eq!(sarif["version"], "2.1.0");
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "assertion");
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20%22%231.c");
    let flow = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array();
    let line = |step: &Value| step["location"]["physicalLocation"]["region"]["startLine"].as_u64();
    let steps: Vec<_> = (flow.unwrap().iter())
        .map(|step| (line(step).unwrap(), step["nestingLevel"].as_u64().unwrap()))
        .collect();
    assert_eq!((steps[0], steps[steps.len() - 1]), ((11, 0), (16, 0)));
    assert!(steps.contains(&(7, 1)), "{steps:?}");
}

#[test]
fn the_harness_makes_the_broken_program_fail_and_not_its_twin() {
    for (name, flags, words) in [
        ("midpoint", "", "signed integer overflow"),
        ("midpoint", "--skip no-overflow", "low <= middle"),
        (
            "addition",
            &*format!("{UNREACH} --data-model ILP32"),
            "reach_error",
        ),
    ] {
        let sandbox = Sandbox::new();
        let [safe, broken] =
            ["", "_broken"].map(|twin| format!("examples/programs/{name}{twin}.c"));
        let checked = sandbox.run(&format!("vouch check {broken} {flags} --harness harness.c"));
        let failed = compile_and_run(&sandbox, checked.answers("UNSAFE"), &broken);
        assert!(
            failed.code != Some(0) && failed.stderr.contains(words),
            "{failed:?}"
        );
        if name == "midpoint" {
            assert_eq!(compile_and_run(&sandbox, &checked, &safe).code, Some(0));
        }
    }
}

#[test]
fn the_harness_has_every_kind_of_input_and_defines_what_is_missing() {
    let program = "\
void reach_error(void);
void __VERIFIER_assume(int);
_Bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
long __VERIFIER_nondet_long(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
void *__VERIFIER_nondet_pointer(void);
void __VERIFIER_nondet_memory(void *, __SIZE_TYPE__);
float __VERIFIER_nondet_float(void);
float unused(void) { return __VERIFIER_nondet_float(); }
int main(void) {
  for (int i = 0; i < 10; i++) __VERIFIER_assume(__VERIFIER_nondet_char() == -i);
  __VERIFIER_assume(__VERIFIER_nondet_bool() && !__VERIFIER_nondet_pointer());
  __VERIFIER_assume(__VERIFIER_nondet_long() == -2147483647 - 1);
  __VERIFIER_assume(__VERIFIER_nondet_longlong() == -9223372036854775807 - 1);
  int filled = 0;
  __VERIFIER_nondet_memory(&filled, sizeof filled);
  if (filled == 0x12345678 && __VERIFIER_nondet_ulonglong() + 1 == 0) reach_error();
}
";
    for model in ["ILP32", "LP64"] {
        let sandbox = with_file("p.c", program);
        let checked = sandbox.run(&format!(
            "vouch check p.c --data-model {model} --harness harness.c"
        ));
        let failed = compile_and_run(&sandbox, checked.answers("UNSAFE"), "p.c");
        failed.warns("reach_error: the error is reached");
    }
}

#[test]
fn floats_are_shown_in_their_own_precision_and_the_harness_has_their_bits() {
    let program = "#include <assert.h>\nfloat __VERIFIER_nondet_float(void);
        int main(void) { float x = __VERIFIER_nondet_float(); assert(x != 0.1f); }\n";
    let sandbox = with_file("p.c", program);
    let checked = sandbox.run("vouch check p.c --harness harness.c");
    checked.answers("UNSAFE").says("[x = 0.1]");
    compile_and_run(&sandbox, &checked, "p.c").warns("Assertion");
}

#[test]
fn the_harness_shows_a_memory_fault_through_the_sanitiser() {
    let program = "int __VERIFIER_nondet_int(void);\nint main(void) {\n  int a[4] = {0};\n  \
        unsigned i = __VERIFIER_nondet_int();\n  return i <= 4 ? a[i] : 0;\n}\n";
    let sandbox = with_file("p.c", program);
    let checked = sandbox.run("vouch check p.c --harness harness.c");
    checked.answers("UNSAFE").says("[valid-deref]");
    let failed = compile_and_run(&sandbox, &checked, "p.c");
    failed.warns("stack-buffer-overflow");
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn invariants_are_written_only_if_the_proof_has_them() {
    let sandbox = Sandbox::new();
    let looping = sandbox.run("vouch check examples/programs/transfer.cfa --invariant facts");
    looping.answers("SAFE").says("invariant written to facts");
    assert!(sandbox.text("facts").contains("total"));
    let bounded = "vouch check examples/programs/stack.c --engine bounded --invariant none";
    sandbox
        .run(bounded)
        .answers("SAFE")
        .says("no invariant written");
    assert_eq!(sandbox.files(), ["facts"]);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn pictures_show_the_source_and_dot_reads_them() {
    let program = "int puts(const char *);\nint main(void) {\n  const char *s = \"a\\\"];\\\\\";\n  \
        while (*s) s++;\n}\n";
    let sandbox = with_file("p.c", program);
    for (arguments, words) in [
        ("examples/programs/transfer.cfa", "source := (- source 1)"),
        ("examples/programs/transfer.cfa --tree", "total"),
        (
            "examples/programs/addition.c --data-model ILP32",
            "call add",
        ),
        ("p.c", "[*s]"),
    ] {
        let drawn = sandbox.run(&format!(
            "vouch draw {arguments} -o p.svg && vouch draw {arguments}"
        ));
        drawn.says(words);
        assert!(sandbox.text("p.svg").contains("</svg>"));
    }
    let automaton = run("vouch draw examples/programs/transfer.cfa").stdout;
    assert_eq!(automaton.matches(" -> ").count(), 7 + 1, "{automaton}");
    run("vouch draw examples/fifo.aag --tree").refuses("for programs");
    run("vouch draw examples/programs/transfer.cfa --property b0").refuses("for circuits");
}
