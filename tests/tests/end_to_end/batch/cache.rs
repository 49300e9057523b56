//! The cache saves searches, and is never believed.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use vouch_test_kit::Sandbox;

use super::{SAFE, UNSAFE, column, marked, mocking, records, with_models, write_manifest};

/// `b0` fails and `b1` holds.
const MIXED: &str = "aag 2 0 2 0 0 2\n2 3\n4 4\n2\n4\n";

fn only_entry(sandbox: &Sandbox) -> PathBuf {
    let mut entries = fs::read_dir(sandbox.path("out/cache/v1")).unwrap();
    let entry = entries.next().unwrap().unwrap().path();
    assert!(entries.next().is_none());
    entry
}

fn forge(verdict: &str, properties: Value, evidence: &[u8]) -> Vec<u8> {
    let piece = json!({"verdict": verdict, "properties": properties, "length": evidence.len()});
    let header = json!({"pieces": [piece], "warnings": []});
    [format!("{header}\n").as_bytes(), evidence].concat()
}

#[track_caller]
fn expect(sandbox: &Sandbox, verdict: &str, is_cached: bool) {
    sandbox.expect(0, "vouch batch list.json -o out --expect any");
    let record = &records(sandbox, "out")[0];
    assert!(
        record["verdict"] == verdict && record["cached"] == is_cached,
        "{record:#}"
    );
}

#[test]
fn a_damaged_or_poisoned_entry_costs_one_search() {
    let sandbox = with_models(&[("m.aag", MIXED)]);
    sandbox.run("vouch check in/m.aag --property b1 -o proof; vouch check in/m.aag -o trace");
    let (proof, trace) = (sandbox.read("proof"), sandbox.read("trace"));
    let honest = forge("unsafe", json!("b0"), &trace);
    let poisons = [
        Vec::new(),
        honest[..honest.len() - 3].to_vec(),
        br#"{"pieces": [], "warnings": []}"#.to_vec(),
        forge("safe", json!(null), &proof),
        // True, but only of one property.
        forge("safe", json!("b1"), &proof),
        forge("safe", json!("b0,b1"), &trace),
        forge("unknown", json!("b0"), &trace),
    ];
    for (job, verdict, is_honest_enough) in [
        (json!({"model": "in/m.aag"}), "unsafe", true),
        (
            json!({"model": "in/m.aag", "keep_going": true}),
            "unsafe",
            false,
        ),
        (json!({"model": "in/m.aag", "cover": ["b0"]}), "safe", false),
    ] {
        sandbox.run("rm -rf out");
        write_manifest(&sandbox, "list.json", json!([job]));
        expect(&sandbox, verdict, false);
        let entry = only_entry(&sandbox);
        for poison in &poisons {
            fs::write(&entry, poison).unwrap();
            expect(&sandbox, verdict, false);
        }
        expect(&sandbox, verdict, true);
        // The trace itself says what fails, whatever the entry claims for it.
        for claimed in [json!("b0"), json!("b1"), json!("b0,b1"), json!(null)] {
            fs::write(&entry, forge("unsafe", claimed, &trace)).unwrap();
            expect(&sandbox, verdict, is_honest_enough);
        }
    }

    // A true failure of a property that was not asked about.
    sandbox.run("rm -rf out");
    write_manifest(
        &sandbox,
        "list.json",
        json!([{"model": "in/m.aag", "property": "b1"}]),
    );
    expect(&sandbox, "safe", false);
    fs::write(only_entry(&sandbox), &honest).unwrap();
    expect(&sandbox, "safe", false);

    sandbox.run("ln -sf \"$PWD/trace\" out/cache/v1/*");
    expect(&sandbox, "safe", false);
    assert_eq!(sandbox.read("trace"), trace);
}

#[test]
fn no_random_change_to_an_entry_changes_the_verdict() {
    let sandbox = with_models(&[("m.aag", MIXED)]);
    write_manifest(
        &sandbox,
        "list.json",
        json!([{"model": "in/m.aag", "keep_going": true}]),
    );
    expect(&sandbox, "unsafe", false);
    let entry = only_entry(&sandbox);
    let (honest, mut random) = (fs::read(&entry).unwrap(), fastrand::Rng::with_seed(1));
    let digits: Vec<usize> = (0..honest.len())
        .filter(|&at| honest[at].is_ascii_digit())
        .collect();
    for _ in 0..25 {
        // Among the digits are the properties, the lengths and the evidence's literals.
        let mut changed = honest.clone();
        changed[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'4');
        fs::write(&entry, changed).unwrap();
        sandbox.expect(1, "vouch batch list.json -o out");
        assert_eq!(column(&sandbox, "failures"), r#"["b0 fails"]"#);
    }
}

#[test]
fn a_changed_include_is_noticed() {
    let c = "#include <assert.h>\n#include \"n.h\"\nint main() { assert(N == 1); }\n";
    let design = "`include \"n.h\"\nmodule m(input a); always @* assert (a <= `N); endmodule\n";
    let imports = c.replace("#include \"", "#import \"");
    for (name, text, mark) in [
        ("m.c", c, '#'),
        ("m.c", &imports, '#'),
        ("m.sv", design, '`'),
    ] {
        let sandbox = with_models(&[(name, text), ("n.h", &format!("{mark}define N 1\n"))]);
        write_manifest(
            &sandbox,
            "list.json",
            json!([{"model": format!("in/{name}")}]),
        );
        expect(&sandbox, "safe", false);
        expect(&sandbox, "safe", true);
        sandbox.write("in/n.h", format!("{mark}define N 0\n"));
        // Not even a resumed batch may keep the verdict.
        sandbox.write("out/.vouch-unfinished", "");
        expect(&sandbox, "unsafe", false);
    }
}

#[test]
fn a_hit_is_worth_nothing_without_the_certifier() {
    let sandbox = with_models(&[("odd.aag", &marked(SAFE, "odd"))]);
    sandbox.expect(0, "vouch batch in -o out");
    let script = mocking(&sandbox, "echo UNCHECKED; exit 3") + "./vouch batch in -o out";
    sandbox.expect(3, &script).says("0 of 1 certified");
}

#[test]
fn batches_share_a_cache_by_content() {
    let sandbox = with_models(&[
        ("a.aag", SAFE),
        ("b.aag", SAFE),
        ("c.aag", UNSAFE),
        ("d.aag", UNSAFE),
    ]);
    let batch = "vouch batch --cache shared --expect any -j 4";
    let run = sandbox.run(&format!(
        "for out in 1 2 3; do {batch} in -o $out & done; wait"
    ));
    assert_eq!(
        run.stdout.matches("PASSED (4 passed)").count(),
        3,
        "{run:#?}"
    );
    assert!(!run.stdout.contains("warnings"), "{run:#?}");
    sandbox
        .expect(0, &format!("mv in moved; {batch} moved -o out"))
        .says("4 from the cache");
    assert_eq!(column(&sandbox, "verdict"), "safe safe unsafe unsafe");
    assert_eq!(fs::read_dir(sandbox.path("shared/v1")).unwrap().count(), 2);

    sandbox
        .expect(1, "vouch batch moved -o own -j 1")
        .says("2 from the cache");
    sandbox
        .expect(1, "vouch batch moved -o own --no-cache")
        .says("0 from the cache");
}
