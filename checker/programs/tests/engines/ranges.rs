//! Proofs about arrays of any size. Each twin fails at a size that no engine unrolls.

use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;

use super::never_fails;
use crate::harness::{decide, twins};

#[track_caller]
fn proves_for_all_indices(body: &str) {
    let text = format!("#define N 100000\nint a[N], b[N]; int main() {{ int i; {body} }}");
    let [right, wrong] = twins(&text).map(|text| decide(&never_fails(&text), Engine::Candidates));
    assert!(
        matches!(&right, Ok(Evidence::Invariants(proof)) if !proof.ghosts.is_empty()),
        "{right:?}"
    );
    assert!(!matches!(wrong, Ok(Evidence::Invariants(_))));
}

#[test]
fn a_filled_array_keeps_its_values() {
    proves_for_all_indices(
        "for (i = 0; i < N; i++) a[i] = «42¦i == 777 ? 0 : 42»;
        for (i = 0; i < N; i++) if (a[i] != 42) fail();",
    );
}

#[test]
fn a_copy_equals_its_source() {
    proves_for_all_indices(
        "for (i = 0; i < N; i++) a[i] = any();
        for (i = «0¦1»; i < N; i++) b[i] = a[i];
        for (i = 0; i < N; i++) if (a[i] != b[i]) fail();",
    );
}

#[test]
fn a_maximum_is_at_least_each_element() {
    proves_for_all_indices(
        "int most = 0;
        for (i = 0; i < N; i++) a[i] = any();
        for (i = 0; i < N; i++) if (a[i] > most) most = a[i] «¦- (i == 999)»;
        for (i = 0; i < N; i++) if (a[i] > most) fail();",
    );
}
