//! Circuits that are hard enough for every engine to get turns, and for lemmas to be shared.

use vouch_test_kit::{Sandbox, table};

/// Calls `test` with each circuit's sandbox, its path and the verdict that it must get.
fn for_each_circuit(test: impl Fn(&Sandbox, &str, &str)) {
    let sandbox = Sandbox::new();
    for (family, size) in [
        ("counter", 11),
        ("fifo", 6),
        ("arbiter", 40),
        ("token-ring", 36),
    ] {
        sandbox.run(&format!(
            "vouch-bench generate {family} --families {family} --sizes {size}"
        ));
        for row in table(sandbox.path(&format!("{family}/expected.tsv"))) {
            test(&sandbox, &format!("{family}/{}", row[0]), &row[1]);
        }
    }
}

#[test]
fn one_job_is_certified_and_reproducible() {
    for_each_circuit(|sandbox, model, verdict| {
        let script = format!("vouch check {model} --jobs 1 --certify -o evidence --json");
        let [first, second] = [(); 2].map(|()| sandbox.run(&script).json());
        assert_eq!(first["verdict"], verdict, "{model}");
        assert_eq!(first["evidence"], second["evidence"], "{model}");
        assert_eq!(first["statistics"], second["statistics"], "{model}");
    });
}

#[test]
fn two_and_sixteen_jobs_are_certified() {
    for_each_circuit(|sandbox, model, verdict| {
        for jobs in [2, 16] {
            let script = format!("vouch check {model} --jobs {jobs} --certify");
            sandbox.run(&script).answers(&verdict.to_uppercase());
        }
    });
}
