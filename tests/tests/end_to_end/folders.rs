//! What a run may do to the files around it, and what its folder of evidence claims.

use std::fmt::Write;
use std::fs;

use vouch_test_kit::Sandbox;

const ARBITER: &str = "vouch check examples/arbiter_broken.aag -k";

#[test]
fn a_manifest_that_leaves_a_property_undecided_does_not_pass_for_safe() {
    let sandbox = Sandbox::new();
    let endless = crate::models::endless_model().replacen(" 1\n", " 2\n", 1);
    let mut lines = Vec::from_iter(endless.lines());
    // After the header, the input and the latches: a bad state that is constantly false.
    lines.insert(66, "0");
    sandbox.write("m.aag", lines.join("\n") + "\n");
    let ran = sandbox.run("vouch check m.aag -k -o k --timeout 2");
    ran.answers("UNKNOWN")
        .says("b0 holds")
        .says("b1 is undecided");
    let audit = "vouch-certify --manifest k/manifest.json";
    sandbox
        .run(&format!("{audit} --expect safe"))
        .answers("UNCHECKED")
        .says("b1");
    sandbox.run(audit).answers("VALID").says("b1");
}

#[test]
fn a_batch_skips_only_the_files_that_vouch_wrote() {
    let sandbox = Sandbox::new();
    // The second run leaves the first one's proof, which looks like a model.
    sandbox.run(&format!(
        "{ARBITER} -o ms/sub; {ARBITER} --property b0 -o ms/sub"
    ));
    assert!(sandbox.path("ms/sub/b1.aig").is_file());
    sandbox
        .run("cp examples/fifo.aag ms; vouch batch ms")
        .exits(0)
        .says("(1 passed)");
    for name in ["mine.aag", "b12.aig"] {
        let ran = sandbox.run(&format!(
            "cp examples/fifo_broken.aag ms/sub/{name}; vouch batch ms"
        ));
        ran.exits(1).says(&format!("ms/sub/{name}: unsafe"));
    }
}

#[test]
fn a_file_of_the_users_in_the_folder_is_never_replaced() {
    let own_manifest =
        r#"{"format_version": 1, "pairs": [{"model": "model.aag", "evidence": "b0.aig"}]}"#;
    for name in ["model.aag", "b0.aiw", "b1.aig", "manifest.json"] {
        let sandbox = Sandbox::with(&[(&format!("out/{name}"), own_manifest)]);
        sandbox
            .run(&format!("{ARBITER} -o out"))
            .refuses(&format!("out/{name}: no earlier run"));
        assert_eq!(sandbox.text(&format!("out/{name}")), own_manifest);
        assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_folder_takes_one_run_after_another_of_any_model_and_release() {
    let sandbox = Sandbox::new();
    sandbox.run("cp -r data/stored/1/each out");
    for model in [
        "fifo_broken.aag",
        "counter.btor2",
        "arbiter.aag",
        "fifo_broken.aag",
    ] {
        let ran = sandbox.run(&format!("vouch check examples/{model} -k -o out"));
        ran.says("evidence listed in");
        sandbox
            .run("vouch-certify --manifest out/manifest.json")
            .answers("VALID");
    }
}

#[test]
fn a_folder_whose_manifest_was_deleted_takes_another_run() {
    let ran = Sandbox::new().run(&format!(
        "{ARBITER} -o out >log; rm out/manifest.json; {ARBITER} -o out"
    ));
    ran.answers("UNSAFE");
}

#[test]
fn a_second_run_is_refused_while_one_holds_the_folder() {
    let sandbox = Sandbox::with(&[("m.aag", &crate::models::endless_model())]);
    let mut first = sandbox.spawn("exec vouch check m.aag -k -j 1 -o out --timeout 60");
    while !sandbox.path("out/model.aag").exists() {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let second = sandbox.run(&format!("{ARBITER} -o out"));
    first.kill().unwrap();
    first.wait().unwrap();
    second.refuses("out: another run is running there");
    assert_eq!(sandbox.read("out/model.aag"), sandbox.read("m.aag"));
    sandbox.run(&format!("{ARBITER} -o out")).answers("UNSAFE");
}

#[test]
fn no_output_replaces_an_included_file() {
    let files = [
        ("k.h", "#define LIMIT 3\n"),
        (
            "r.c",
            "#include \"k.h\"\nint main(void) { return LIMIT; }\n",
        ),
        ("k.svh", "`define LIMIT 1\n"),
        (
            "r.sv",
            "`include \"k.svh\"\nmodule r(input a); always @* assert (a <= `LIMIT); endmodule\n",
        ),
    ];
    let sandbox = Sandbox::with(&files);
    fs::hard_link(sandbox.path("k.h"), sandbox.path("k.dot")).unwrap();
    fs::hard_link(sandbox.path("k.svh"), sandbox.path("k.aag")).unwrap();
    for command in [
        "check r.c -o k.h",
        "check r.c --sarif k.h",
        "check r.c --query-log k.h",
        "explore r.c --lcov k.h",
        "draw r.c -o k.dot",
        "check r.sv --invariant k.svh",
        "convert r.sv -o k.aag",
        "simulate r.sv --inputs 0 --vcd k.svh",
    ] {
        sandbox
            .run(&format!("vouch {command}"))
            .refuses("refusing to overwrite an input");
    }
    for (name, text) in files {
        assert_eq!(sandbox.text(name), text);
    }
}

#[test]
fn twice_the_failing_properties_take_twice_the_disk_at_1200_and_2400() {
    let bytes = |count: usize| {
        let mut model = format!("aag {} {count} {count} 0 0 {count}\n", 2 * count);
        (1..=count).for_each(|input| writeln!(model, "{}", 2 * input).unwrap());
        (1..=count).for_each(|at| writeln!(model, "{} {}", 2 * (count + at), 2 * at).unwrap());
        (1..=count).for_each(|at| writeln!(model, "{}", 2 * (count + at)).unwrap());
        let sandbox = Sandbox::with(&[("m.aag", &model)]);
        sandbox
            .run("vouch check m.aag -k --certify -o out")
            .answers("UNSAFE");
        let audit = sandbox.run("vouch-certify --manifest out/manifest.json --expect unsafe");
        audit.answers("VALID").says(" 0 invalid, 0 unchecked");
        let files = sandbox.path("out").read_dir().unwrap();
        files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    assert!(bytes(2400) < bytes(1200) * 5 / 2);
}
