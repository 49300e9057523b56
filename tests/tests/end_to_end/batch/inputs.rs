//! Folders, files and manifests.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::{SAFE, UNSAFE, column, records, with_models, write_manifest};

#[test]
fn a_folder_is_searched_for_models_but_not_for_a_batchs_own_proofs() {
    let sandbox = with_models(&[
        ("a/m.aag", SAFE),
        ("b/m.aag", UNSAFE),
        ("b/zipped.aag", SAFE),
        ("jobs/covered.aag", &format!("{UNSAFE}c\nvouch-cover b0\n")),
        ("notes.txt", "no model"),
        (".git/hidden.aag", UNSAFE),
    ]);
    sandbox.run("gzip in/b/zipped.aag; cp data/btor2/counter.btor2 in; ln -s .. in/a/up");
    sandbox.run("vouch check in/a/m.aag --keep-going -o in/a/evidence");
    // A model's name and a batch's manifest make no folder of evidence.
    sandbox.write("in/b/model.aag", SAFE);
    write_manifest(&sandbox, "in/b/manifest.json", json!([]));
    sandbox.run("mkdir in/results; ln -s in/results out");
    for _ in 0..2 {
        sandbox.expect(0, "vouch batch in in/a/m.aag -o in/results --expect any");
        assert_eq!(
            column(&sandbox, "name"),
            "in/a/m.aag in/b/m.aag in/b/model.aag in/b/zipped.aag.gz in/counter.btor2 in/jobs/covered.aag"
        );
        assert_eq!(
            column(&sandbox, "verdict"),
            "safe unsafe safe safe unsafe safe"
        );
    }
    assert_eq!(column(&sandbox, "cached"), "true true true true true true");
}

#[test]
fn any_file_name_will_do() {
    let sandbox = with_models(&[("-", SAFE)]);
    let long = [&[b'x'; 250][..], b".aag"].concat();
    let names: [&[u8]; 6] = [
        b"--json.aag",
        b"a b'\"$(c).aag",
        b"d\n<e>&\x01.aag",
        &long,
        b"\xfe.aag",
        b"\xff.aag",
    ];
    for (name, model) in names.into_iter().zip([SAFE, UNSAFE].into_iter().cycle()) {
        fs::write(sandbox.path("in").join(OsStr::from_bytes(name)), model).unwrap();
    }
    for _ in 0..2 {
        sandbox.expect(1, "cd in; vouch batch -o ../out -- *");
        assert_eq!(
            column(&sandbox, "verdict"),
            "safe safe unsafe safe unsafe safe unsafe"
        );
    }
    let xml = sandbox.text("out/junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases = xml
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    let names: Vec<&str> = cases.map(|case| case.attribute("name").unwrap()).collect();
    assert_eq!(names[2..4], ["a b'\"$(c).aag", r"d\n<e>&\u{1}.aag"]);
    assert_eq!(names[5..], ["\u{fffd}.aag", "\u{fffd}.aag #2"]);
}

#[test]
fn a_manifest_gives_each_job_its_options_and_paths_from_its_own_folder() {
    let top = "`include \"limit.vh\"\nmodule top #(parameter N = 0) (input a);\n\
               wire b; pass p(a, b); always @* assert (b + N + `MORE < `LIMIT);\nendmodule\n";
    let sandbox = with_models(&[
        ("top.sv", top),
        (
            "pass.sv",
            "module pass(input a, output b); assign b = a; endmodule\n",
        ),
        ("headers/limit.vh", "`define LIMIT 4\n"),
        (
            "wide.c",
            "void reach_error(void);\nint main() { if (sizeof(long) == 4) reach_error(); return 1 / 0; }\n",
        ),
    ]);
    let arbiter = "../examples/arbiter_broken.aag";
    let spec = "../examples/programs/unreach-call.prp";
    let design = |n: &str, expect| {
        json!({"model": ["top.sv", "pass.sv"], "top": "top", "include": ["headers"],
               "define": ["MORE=1"], "parameter": [n], "expect": expect})
    };
    let jobs = json!([
        {"model": arbiter, "property": "token_lost", "name": "token"},
        {"model": arbiter, "property": "two_grants", "expect": "unsafe"},
        {"model": arbiter, "cover": ["two_grants"]},
        {"model": arbiter, "keep_going": true, "expect": "unsafe"},
        design("N=1", "safe"),
        design("N=2", "unsafe"),
        {"model": "wide.c", "spec": spec, "data_model": "ILP32", "expect": "unsafe"},
    ]);
    write_manifest(&sandbox, "in/jobs.JSON", jobs);
    let mut nights = Vec::new();
    for is_cached in [false, true] {
        sandbox.expect(0, "vouch batch in/jobs.JSON -o out");
        let records = records(&sandbox, "out");
        assert!(
            records.iter().all(|record| record["cached"] == is_cached),
            "{records:#?}"
        );
        let waveform = sandbox.read(&format!(
            "out/{}",
            records[5]["waveforms"][0].as_str().unwrap()
        ));
        nights.push((
            ["failures", "evidence", "warnings"].map(|field| column(&sandbox, field)),
            waveform,
        ));
        let folder = records[3]["evidence"].as_str().unwrap();
        sandbox
            .run(&format!("vouch-certify --manifest out/{folder}"))
            .answers("VALID (2 valid");
    }
    assert_eq!(nights[0], nights[1]);
    assert!(
        nights[0].0[0].ends_with(r#"["line 2: reach_error is called"]"#),
        "{nights:?}"
    );
    assert!(column(&sandbox, "name").starts_with(&format!("token {arbiter} (two_grants)")));
}

#[test]
fn a_manifest_sets_the_controls_of_designs() {
    let top = "module top (input clk, rst);\nlogic [2:0] n;\n\
               always @(posedge clk) n <= rst ? 0 : n + 1;\nalways @* assert (n != 5);\nendmodule\n";
    let sandbox = with_models(&[("top.sv", top)]);
    let jobs = json!([
        {"model": "top.sv", "reset": "rst", "clock": ["clk"], "bound": 5},
        {"model": "top.sv", "reset": "rst", "bound": 6},
        {"model": "top.sv", "reset": "rst", "reset_cycles": 2, "bound": 6, "expect": "unsafe"},
        {"model": "top.sv", "reset": "rst", "cut": ["n"], "bound": 5},
    ]);
    write_manifest(&sandbox, "in/jobs.json", jobs);
    sandbox.expect(1, "vouch batch in/jobs.json -o out");
    assert_eq!(column(&sandbox, "verdict"), "bounded unsafe bounded unsafe");
    assert_eq!(column(&sandbox, "status"), "passed failed failed failed");
    (sandbox.run("vouch batch in/jobs.json --skip nothing")).refuses("nothing");
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let sandbox = with_models(&[("m.aag", SAFE), ("empty/notes.txt", ""), ("jobs/mine", "")]);
    for (jobs, cause) in [
        (json!([]), "list.json: no job is listed"),
        (json!([{"model": []}]), "job 1 has no model"),
        (
            json!([{"model": 3}]),
            "expected a file name, or a list of them at line 1",
        ),
        (
            json!([{"model": "m", "expected": "safe"}]),
            "unknown field `expected`",
        ),
        (
            json!([{"model": "m", "timeout": 0}]),
            "positive number of seconds",
        ),
        (
            json!([{"model": "m"}, {"model": "m", "engine": "a b"}]),
            "job 2: invalid value 'a b'",
        ),
    ] {
        write_manifest(&sandbox, "list.json", jobs);
        sandbox.run("vouch batch list.json").refuses(cause);
    }
    sandbox.write(
        "list.json",
        "\u{feff}{\"format_version\": 2, \"tasks\": []}\r\n",
    );
    for (arguments, cause) in [
        ("list.json", "format_version 2 is not supported"),
        ("absent", "absent: cannot read"),
        ("in --spec absent.prp", "absent.prp: cannot read"),
        ("in/empty", "in/empty: no model"),
        ("in -o in", "in/jobs: no batch made this"),
        ("in --sbatch=--hold", "--sbatch is for --executor slurm"),
    ] {
        sandbox
            .run(&format!("vouch batch {arguments}"))
            .refuses(cause);
    }
    assert_eq!(sandbox.files(), ["in", "list.json"]);
}

#[test]
fn bad_input_leaves_no_report_of_an_earlier_batch() {
    let sandbox = with_models(&[("m.aag", SAFE)]);
    sandbox.expect(0, "vouch batch in -o out");
    sandbox.run("vouch batch absent -o out").refuses("absent");
    assert_eq!(sandbox.run("ls out").stdout, "cache\njobs\nresults.jsonl\n");
}

#[test]
fn no_two_jobs_share_a_name() {
    let sandbox = with_models(&[("m.aag", SAFE)]);
    let job = |(name, timeout)| json!({"model": "in/m.aag", "name": name, "timeout": timeout});
    let jobs = ["a", "a", "a #2", "a"].into_iter().zip(100..).map(job);
    write_manifest(&sandbox, "list.json", jobs.collect());
    sandbox.expect(0, "vouch batch list.json -o out");
    assert_eq!(column(&sandbox, "name"), "a a #3 a #2 a #4");
}
