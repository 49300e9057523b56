//! The circuits of `vouch-bench generate`.

use std::collections::HashSet;

use vouch_circuits::Circuit;
use vouch_test_kit::Sandbox;

use super::explicit::explore;

#[test]
fn circuits_have_their_listed_verdicts_and_fail_at_the_documented_depth() {
    let sandbox = Sandbox::new();
    sandbox
        .expect(0, "vouch-bench generate set --sizes 2,3,4")
        .says("24 circuits");
    let listing = sandbox.text("set/expected.tsv");
    for size in 2..=4 {
        let depths = [
            ("counter", 1 << size),
            ("fifo", size + 2),
            ("arbiter", size + 1),
            ("token-ring", size + 2),
        ];
        for (family, depth) in depths {
            for (suffix, verdict, steps) in [("", "safe", None), ("-broken", "unsafe", Some(depth))]
            {
                let name = format!("{family}-{size}{suffix}.aig");
                assert!(
                    listing.contains(&format!("\n{name}\t{verdict}\n")),
                    "{name}"
                );
                let circuit = Circuit::parse(&sandbox.read(&format!("set/{name}"))).unwrap();
                let last_step = explore(&circuit).first_failure();
                assert_eq!(last_step.map(|step| step + 1), steps, "{name}");
                let names: HashSet<_> = circuit.symbols.values().collect();
                assert_eq!(
                    names.len(),
                    circuit.inputs + circuit.latches.len() + 1,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn writes_nothing_for_a_size_out_of_range() {
    let sandbox = Sandbox::new();
    sandbox
        .run("vouch-bench generate set --sizes 8,65")
        .refuses("counter takes 2 to 64, not 65");
    sandbox
        .run("vouch-bench generate set --families fifo --sizes 1")
        .refuses("fifo takes 2 to");
    assert!(!sandbox.path("set").exists());
    sandbox
        .expect(0, "vouch-bench generate set --families counter --sizes 64")
        .says("2 circuits");
}
