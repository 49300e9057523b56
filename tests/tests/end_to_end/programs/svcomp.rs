//! `vouch svcomp`, and its witnesses as XML and YAML readers see them.

use sha2::{Digest, Sha256};
use vouch_test_kit::{Run, Sandbox};
use yaml_rust2::{Yaml, YamlLoader};

use super::{HARD, with_file};

const UNREACH: &str = "examples/programs/unreach-call.prp";

fn result(run: &Run) -> (&str, Option<i32>) {
    let (_, last) = run.stdout.rsplit_once("\nResult:\n").expect(&run.stderr);
    (last.trim_end(), run.code)
}

/// Every value of this key, in the order of the file.
fn graphml(sandbox: &Sandbox, key: &str) -> Vec<String> {
    let text = sandbox.text("witness.graphml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let with = |attribute| {
        (document.descendants()).filter(move |node| node.attribute(attribute) == Some(key))
    };
    assert_eq!(with("id").count(), 1, "{key} is not declared");
    with("key")
        .map(|data| data.text().unwrap().to_owned())
        .collect()
}

fn yaml(sandbox: &Sandbox) -> Yaml {
    YamlLoader::load_from_str(&sandbox.text("witness.yml")).unwrap()[0][0].clone()
}

#[test]
fn a_violation_witness_has_the_inputs_and_the_target_and_a_file_name_stays_text() {
    let program = "\
void reach_error(void);
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int( );
  if (x == -7 && __VERIFIER_nondet_int() == 9) reach_error();
}
";
    let name = "<a> & \"b\": #c.c";
    let sandbox = with_file(name, program);
    let ran = sandbox.run(&format!("vouch svcomp {UNREACH} '{name}' 32bit simple"));
    assert_eq!(result(&ran), ("FALSE(unreach-call)", Some(0)));
    assert_eq!(sandbox.text("Ultimate.log"), ran.stdout);
    assert!(
        sandbox
            .text("UltimateCounterExample.errorpath")
            .contains("[x = -7]")
    );

    let hash = format!("{:x}", Sha256::digest(program));
    assert_eq!(graphml(&sandbox, "witness-type"), ["violation_witness"]);
    assert_eq!(graphml(&sandbox, "programfile"), [name]);
    assert_eq!(graphml(&sandbox, "programhash"), [&*hash]);
    assert_eq!(graphml(&sandbox, "architecture"), ["32bit"]);
    assert_eq!(
        graphml(&sandbox, "specification"),
        [sandbox.text(UNREACH).trim()]
    );
    assert_eq!(
        graphml(&sandbox, "assumption"),
        ["\\result == -7;", "\\result == 9;"]
    );
    assert_eq!(graphml(&sandbox, "startline"), ["4", "5", "5"]);
    assert_eq!(graphml(&sandbox, "violation"), ["true"]);

    let entry = yaml(&sandbox);
    assert_eq!(entry["entry_type"].as_str(), Some("violation_sequence"));
    assert_eq!(entry["metadata"]["format_version"].as_str(), Some("2.0"));
    assert_eq!(
        entry["metadata"]["task"]["input_file_hashes"][name].as_str(),
        Some(&*hash)
    );
    let waypoints: Vec<_> = (entry["content"].as_vec().unwrap().iter())
        .map(|item| {
            let waypoint = &item["segment"][0]["waypoint"];
            let [line, column] = ["line", "column"].map(|key| waypoint["location"][key].as_i64());
            let value = waypoint["constraint"]["value"].as_str();
            (
                waypoint["type"].as_str().unwrap(),
                line.unwrap(),
                column.unwrap(),
                value,
            )
        })
        .collect();
    let expected = [
        ("function_return", 4, 34, Some("\\result == -7")),
        ("function_return", 5, 40, Some("\\result == 9")),
        ("target", 5, 48, None),
    ];
    assert_eq!(waypoints, expected);
}

#[test]
fn a_correctness_witness_has_invariants_that_compile_and_hold() {
    let program = "\
void reach_error(void);
unsigned __VERIFIER_nondet_uint(void);
unsigned count(unsigned from, unsigned steps) {
  unsigned x = from, i = 0;
  while (i < steps) { x++; i++; }
  if (x != from + steps) reach_error();
  return x;
}
int main(void) {
  unsigned x = __VERIFIER_nondet_uint(), i = __VERIFIER_nondet_uint();
  count(x, i);
  return count(i, x) == x + i ? 0 : 1;
}
";
    let sandbox = with_file("p.c", program);
    sandbox.write("UltimateCounterExample.errorpath", "from an earlier run");
    let ran = sandbox.run(&format!("vouch svcomp {UNREACH} p.c 64bit"));
    assert_eq!(result(&ran), ("TRUE", Some(0)));
    assert_eq!(
        sandbox.files(),
        ["Ultimate.log", "p.c", "witness.graphml", "witness.yml"]
    );
    assert_eq!(graphml(&sandbox, "witness-type"), ["correctness_witness"]);
    let entry = yaml(&sandbox);
    assert_eq!(entry["entry_type"].as_str(), Some("invariant_set"));
    let invariant = &entry["content"][0]["invariant"];
    assert_eq!(invariant["location"]["line"].as_i64(), Some(5));
    assert_eq!(invariant["location"]["function"].as_str(), Some("count"));
    let text = invariant["value"].as_str().unwrap();
    assert_eq!(graphml(&sandbox, "invariant"), [text]);

    let rest = "void reach_error(void) {}\nunsigned __VERIFIER_nondet_uint(void) { static unsigned n; return n += 5; }\n";
    let checked = program.replace("while (", &format!("while (assert({text}), "));
    for (step, holds) in [("x++", true), ("x--", false)] {
        sandbox.write(
            "checked.c",
            format!(
                "#include <assert.h>\n{}{rest}",
                checked.replace("x++", step)
            ),
        );
        let ran = sandbox.run("gcc checked.c && ./a.out");
        assert_eq!(ran.code == Some(0), holds, "{ran:?}");
        assert_eq!(ran.stderr.contains("Assertion"), !holds, "{ran:?}");
    }
}

#[test]
fn memory_safety_names_the_part_that_fails() {
    for (statement, expected) in [
        ("free(p);", "TRUE"),
        ("p[1] = 0;", "FALSE(valid-deref)"),
        ("free(p); free(p);", "FALSE(valid-free)"),
        ("p = 0;", "FALSE(valid-memtrack)"),
    ] {
        let program =
            format!("#include <stdlib.h>\nint main(void) {{ char *p = malloc(1); {statement} }}\n");
        let sandbox = with_file("p.c", &program);
        let ran =
            sandbox.run("vouch svcomp examples/programs/valid-memsafety.prp p.c 32bit precise");
        assert_eq!(result(&ran), (expected, Some(0)));
        assert!(yaml(&sandbox)["content"].is_array());
    }
}

#[test]
fn overflow_and_cleanup_are_properties_with_witnesses() {
    let (overflow, cleanup) = ("G ! overflow", "G valid-memcleanup");
    for (formula, statement, expected) in [
        (overflow, "if (x < 100) x++;", "TRUE"),
        (overflow, "unsigned y = x; y++; x = y;", "TRUE"),
        (overflow, "if (x > 100) x++;", "FALSE(no-overflow)"),
        (overflow, "if (x < 0) x = -x;", "FALSE(no-overflow)"),
        (cleanup, "free(kept = malloc(1));", "TRUE"),
        (cleanup, "kept = malloc(1);", "FALSE(valid-memcleanup)"),
        (
            cleanup,
            "kept = malloc(1); if (x == 5) exit(0); free(kept);",
            "FALSE(valid-memcleanup)",
        ),
    ] {
        let program = format!(
            "#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\nvoid *kept;
            int main(void) {{ int x = __VERIFIER_nondet_int(); {statement} }}\n"
        );
        let sandbox = with_file("p.c", &program);
        let property = format!("CHECK( init(main()), LTL({formula}) )");
        sandbox.write("p.prp", &property);
        let ran = sandbox.run("vouch svcomp p.prp p.c 32bit");
        assert_eq!(result(&ran), (expected, Some(0)), "{statement}");
        assert_eq!(graphml(&sandbox, "specification"), [property]);
        let kind = if expected == "TRUE" {
            "invariant_set"
        } else {
            "violation_sequence"
        };
        assert_eq!(yaml(&sandbox)["entry_type"].as_str(), Some(kind));
    }
}

#[test]
fn every_other_ending_is_unknown_and_leaves_no_witness() {
    let sandbox = with_file("p.c", HARD);
    sandbox.write("end.prp", "CHECK( init(main()), LTL(F end) )\n");
    for (arguments, code, words) in [
        (
            format!("{UNREACH} p.c 32bit --timeout 0.3 -j1"),
            3,
            "time limit",
        ),
        ("end.prp p.c 32bit".to_owned(), 2, "not supported"),
        (format!("{UNREACH} absent.c 32bit"), 2, "absent.c"),
    ] {
        sandbox.write("witness.yml", "from an earlier run");
        let ran = sandbox.run(&format!("vouch svcomp {arguments}"));
        assert_eq!(result(ran.says(words)), ("UNKNOWN", Some(code)));
        assert!(!sandbox.path("witness.yml").exists());
    }
    sandbox
        .run(&format!("vouch svcomp {UNREACH} p.c 16bit"))
        .refuses("32bit");
}
