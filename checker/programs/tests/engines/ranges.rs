//! Proofs about arrays of any size. Each twin fails at a size that no engine unrolls.

use vouch_c::{DataModel, Options};
use vouch_evidence::programs::{Evidence, Invariants};
use vouch_program_engines::Engine;

use super::never_fails;
use crate::harness::{decide, read_with, twins};

#[track_caller]
fn proof(body: &str) -> Invariants {
    let text = format!("#define N 100000\nint a[N], b[N]; int main() {{ int i; {body} }}");
    let [right, wrong] = twins(&text).map(|text| decide(&never_fails(&text), Engine::Candidates));
    assert!(!matches!(wrong, Ok(Evidence::Invariants(_))));
    match right {
        Ok(Evidence::Invariants(proof)) => proof,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn proves_for_all_indices(body: &str) {
    assert!(!proof(body).ghosts.is_empty());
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

#[test]
fn a_flag_may_say_that_all_elements_were_equal() {
    proves_for_all_indices(
        "int all_equal = 1;
        for (i = 0; i < N; i++) a[i] = any();
        for (i = 0; i < N; i++) if (a[i] != b[i] «¦&& i != 999») all_equal = 0;
        if (all_equal) for (i = 0; i < N; i++) if (a[i] != b[i]) fail();",
    );
}

#[test]
fn a_scan_through_pointers_has_passed_only_what_it_accepts() {
    proves_for_all_indices(
        "int *p = a, *q = b;
        for (i = 0; i < N; i++) a[i] = any();
        for (i = 0; i < N; i++) if (p[i] «!=¦>» q[i]) return 0;
        for (i = 0; i < N; i++) if (a[i] != b[i]) fail();",
    );
}

#[test]
fn a_scan_stops_at_a_sentinel() {
    proof(
        "int end = any();
        if (end < 0 || end >= N) return 0;
        for (i = 0; i < N; i++) a[i] = any();
        a[end] = «-1¦-2»;
        for (i = 0; a[i] != -1;) i++;
        if (i > end) fail();",
    );
}

#[test]
fn an_array_of_arrays_has_one_flat_index() {
    proves_for_all_indices(
        "static int rows[300][500];
        for (i = 0; i < 200; i++) for (int j = 0; j < «400¦399»; j++) rows[i][j] = 7;
        for (i = 0; i < 200; i++) for (int j = 0; j < 400; j++) if (rows[i][j] != 7) fail();",
    );
}

#[test]
fn runs_show_what_the_elements_of_a_sum_are() {
    for (element, total) in [
        ("«2¦i == 999 ? 3 : 2»", "!= 2 * n"),
        ("i % «4¦7»", "> 3 * n"),
    ] {
        proves_for_all_indices(&format!(
            "int n = any(), sum = 0;
            if (n < 1 || n > N) return 0;
            int *c = malloc(n * sizeof *c);
            for (i = 0; i < n; i++) c[i] = {element};
            for (i = 0; i < n; i++) sum += c[i];
            if (sum {total}) fail();"
        ));
    }
}

#[test]
fn an_element_may_be_a_square() {
    proves_for_all_indices(
        "for (i = 0; i < N; i++) a[i] = (unsigned)i * i «¦+ (i == 999)»;
        for (i = 0; i < N; i++) if (a[i] != (unsigned)i * i) fail();",
    );
}

#[test]
fn a_filled_block_is_initialised_in_both_data_models() {
    let text = "#include <stdlib.h>
        int main(void) {
            int n = rand() % 100000, *a = malloc(n * sizeof *a), bits = 0;
            if (!a) return 0;
            for (int i = 0; i < n; i++) «¦if (i != 999)» a[i] = i;
            for (int i = 0; i < n; i++) bits |= a[i];
            free(a);
            return bits == 7;
        }";
    for model in [DataModel::Ilp32, DataModel::Lp64] {
        let options = Options {
            data_model: Some(model),
            ..Options::default()
        };
        let [right, wrong] = twins(text).map(|text| read_with(&text, &options).for_verification());
        assert!(decide(&right, Engine::Candidates).is_ok());
        assert!(decide(&wrong, Engine::Candidates).is_err());
    }
}
