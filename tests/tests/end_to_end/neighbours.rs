//! The rules of the programs that call Vouch or read its output.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use vouch_test_kit::Sandbox;
use yaml_rust2::YamlLoader;

const UNREACH: &str = "examples/programs/unreach-call.prp";
const MEMORY: &str = "examples/programs/valid-memsafety.prp";

/// The line and the column of each waypoint of the witness.
fn waypoints(sandbox: &Sandbox) -> Vec<[Option<i64>; 2]> {
    let witness = &YamlLoader::load_from_str(&sandbox.text("witness.yml")).unwrap()[0][0];
    let segments = witness["content"].as_vec().unwrap().iter();
    let locations = segments.map(|item| &item["segment"][0]["waypoint"]["location"]);
    Vec::from_iter(locations.map(|at| [at["line"].as_i64(), at["column"].as_i64()]))
}

#[test]
fn hwmcc_calls_a_word_level_tool_with_two_arguments() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run("vouch hwmcc data/btor2/memory.btor2 trace")
            .exits(0)
            .stdout,
        "unsat\n"
    );
    assert!(sandbox.files().is_empty());
    assert_eq!(
        sandbox
            .run("vouch hwmcc data/btor2/memory_broken.btor2 trace")
            .exits(0)
            .stdout,
        "sat\n"
    );
    sandbox
        .run("vouch-certify data/btor2/memory_broken.btor2 trace")
        .answers("VALID unsafe");
}

#[test]
fn sarif_keeps_to_githubs_limit_and_doubles_braces() {
    let program = "#include <assert.h>\nint main(void) {\n  int sum = 0;\n  \
        for (int i = 0; i < 4000; i++) { int one[1] = {1}; sum += one[0]; }\n  assert(sum == 0);\n}\n";
    let sandbox = Sandbox::with(&[("p.c", program)]);
    sandbox
        .run("vouch check p.c --sarif p.sarif --engine bounded")
        .answers("UNSAFE");
    let run = &sandbox.json("p.sarif")["runs"][0];
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());
    }
    let steps = run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]
        .as_array()
        .unwrap();
    assert_eq!(steps.len(), 10_000);
    let text = |step: &Value| {
        step["location"]["message"]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(steps.iter().any(|step| text(step).contains("= {{1}}")));
}

#[test]
fn a_memory_faults_target_is_the_start_of_its_statement() {
    for (statement, line, column) in [
        ("x = 1; x = x +\n *p;", 2, 8),
        ("if (x) x = 2; else x = 3 + *p;", 2, 20),
        ("if (!x) x = x ? 1 : *p;", 2, 9),
        ("for (x = 0; x < *p; x++) {}", 2, 1),
        ("{ } here: ; int a[2] = {1, *p};", 2, 13),
    ] {
        let program = format!("int main(void) {{ int x = 0, *p = 0;\n{statement}\n}}\n");
        let sandbox = Sandbox::with(&[("p.c", &program)]);
        sandbox
            .run(&format!("vouch svcomp {MEMORY} p.c 64bit"))
            .says("FALSE(valid-deref)");
        assert_eq!(
            waypoints(&sandbox),
            [[Some(line), Some(column)]],
            "{statement}"
        );
    }
}

#[test]
fn benchexecs_flags_are_taken_and_columns_count_characters() {
    let program = "void reach_error(void); int __VERIFIER_nondet_int(void); int main(void) {\n\
        /* \u{e9}\u{20ac} */ if (__VERIFIER_nondet_int() == 7) reach_error();\n}\n";
    let sandbox = Sandbox::with(&[("p.c", program)]);
    let ran = sandbox.run(&format!(
        "vouch svcomp --spec {UNREACH} --file p.c --full-output --architecture 32bit"
    ));
    ran.exits(0).says("FALSE(unreach-call)");
    assert_eq!(
        waypoints(&sandbox),
        [[Some(2), Some(36)], [Some(2), Some(44)]]
    );
    sandbox
        .run(&format!("vouch svcomp --spec {UNREACH} --file p.c"))
        .refuses("--architecture");
}

#[test]
fn explore_takes_both_of_test_comps_goals() {
    let program = "void reach_error(void); int __VERIFIER_nondet_int(void);\n\
        int main(void) { if (__VERIFIER_nondet_int() == 7) reach_error(); }\n";
    for edges in ["@DECISIONEDGE", "@CALL(reach_error)"] {
        let goal = format!("COVER( init(main()), FQL(COVER EDGES({edges})) )");
        let sandbox = Sandbox::with(&[("p.c", program), ("goal.prp", &format!("{goal}\r\n\r\n"))]);
        let ran = sandbox.run("vouch explore p.c --spec goal.prp -o s");
        ran.answers("UNSAFE").says("accepted by vouch-certify");
        assert!(
            sandbox
                .text("s/metadata.xml")
                .contains(&format!("<specification>{goal}<"))
        );
    }
}

#[test]
fn a_compiled_test_does_what_vouch_said_or_exits_with_3() {
    let keeps_malloc = "#include <stdlib.h>\nvoid *(*get)(size_t) = malloc;\nvoid *(*grow)(void *, size_t) = realloc;\n\
        int main(void) { char *p = get(4); p[0] = 1; p = grow(p, 8); p[7] = 1; free(p); return 42; }\n";
    let reads = |calls: &str| {
        format!("int __VERIFIER_nondet_int(void);\nint main(void) {{ {calls} return 42; }}\n")
    };
    let one = "int x = __VERIFIER_nondet_int();";
    let two = format!("{one} x = __VERIFIER_nondet_int();");
    for (explored, compiled, code) in [
        (keeps_malloc, keeps_malloc, 42),
        (&reads(one), &reads(&two), 3),
        (&reads(one), &reads(""), 3),
    ] {
        let sandbox = Sandbox::with(&[("p.c", explored), ("q.c", compiled)]);
        sandbox
            .run("vouch explore p.c -o s && gcc q.c s/harness.c -o run")
            .exits(0);
        sandbox.run("VOUCH_TEST=1 ./run").exits(code);
    }
}

/// Stands in for all of Slurm's commands, on a cluster where a user may queue two jobs.
const SLURM: &str = r#"#!/bin/sh
echo "${0##*/} $* wait=$SBATCH_WAIT" >>"$CALLS"
[ "${0##*/}" = sbatch ] || exit 0
for word; do
    case $word in
    --array=*) last=${word#*0-} ;;
    --chdir=*) cd "${word#*=}" || exit ;;
    esac
done
[ "$last" -lt 2 ] || { echo "sbatch: error: AssocMaxSubmitJobLimit" >&2; exit 1; }
for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task vouch batch --array-task .; done
echo 1
"#;

#[test]
fn slurm_is_asked_on_the_right_cluster_for_what_it_allows() {
    for (variables, option) in [
        ("SBATCH_CLUSTERS=far", "--hold"),
        ("SLURM_CLUSTERS=near", "-Mfar"),
    ] {
        let sandbox = Sandbox::new();
        for name in ["sbatch", "squeue", "scancel", "scontrol"].map(|name| format!("bin/{name}")) {
            sandbox.write(&name, SLURM);
            std::fs::set_permissions(sandbox.path(&name), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
        let ran = sandbox.run(&format!(
            "PATH=$PWD/bin:$PATH CALLS=$PWD/calls SBATCH_WAIT=1 {variables} vouch batch examples/*.aag \
             --expect any --executor slurm --memory 900 --sbatch=--mem-per-cpu=1G --sbatch={option}"
        ));
        ran.exits(0).says("PASSED (5 passed)");
        let calls = sandbox.text("calls");
        for program in ["sbatch", "squeue", "scancel", "scontrol"] {
            assert!(
                calls.lines().any(|call| call.starts_with(program)),
                "{calls}"
            );
        }
        for call in calls.lines() {
            assert!(
                call.contains("--clusters=far") && call.ends_with("wait="),
                "{call}"
            );
            assert!(
                !call.contains("--mem=") && call.contains("--error=") == call.starts_with("sbatch"),
                "{call}"
            );
        }
    }
}
