//! Arrays of arrays, against the flat arrays that they stand for.

use vouch_words::Model;

use super::circuit;

/// Three levels, with addresses of 1, 2 and 1 bits, and elements of 3. Lines 11 to 17 are inputs.
const HEAD: &str = "1 sort bitvec 1\n2 sort bitvec 2\n3 sort bitvec 3\n4 sort bitvec 4
5 sort array 1 3\n6 sort array 2 5\n7 sort array 1 6\n8 sort array 4 3\n9 zero 3
11 input 1\n12 input 2\n13 input 1\n14 input 3\n15 input 1\n16 input 2\n17 input 1\n";

/// `a[i][j][k] = v` if an input says so, and `a[i'][j'][k] != 0` is bad.
const NESTED: &str = "20 state 7 a\n21 init 7 20 9
22 read 6 20 11\n23 read 5 22 12\n24 write 5 23 13 14\n25 ite 5 17 24 23\n26 write 6 22 12 25
27 write 7 20 11 26\n28 next 7 20 27
29 read 6 27 15\n30 read 5 29 16\n31 read 3 30 13\n32 neq 1 31 9\n33 bad 32\n34 neq 1 20 27\n35 bad 34\n";

const FLAT: &str = "20 state 8 a\n21 init 8 20 9
22 concat 3 11 12\n23 concat 4 22 13\n24 write 8 20 23 14\n27 ite 8 17 24 20\n28 next 8 20 27
29 concat 3 15 16\n30 concat 4 29 13\n31 read 3 27 30\n32 neq 1 31 9\n33 bad 32\n34 neq 1 20 27\n35 bad 34\n";

#[test]
fn the_addresses_of_all_levels_stand_side_by_side() {
    let flat = circuit(&format!("{HEAD}{FLAT}"));
    assert_eq!(circuit(&format!("{HEAD}{NESTED}")), flat);
    let filled = "18 state 5\n19 init 5 18 9\n20 state 7\n21 init 7 20 18\n22 next 7 20 20\n";
    let filled = circuit(&format!("{HEAD}{filled}"));
    assert!(
        filled
            .latches
            .iter()
            .all(|it| it.reset == vouch_circuits::Lit::FALSE)
    );
}

#[test]
fn what_has_no_flat_form_or_does_not_fit_is_refused() {
    for (line, cause) in [
        (
            "40 write 7 20 15 26",
            "only to the place that it was read from",
        ),
        (
            "40 write 7 27 11 26",
            "only to the place that it was read from",
        ),
        ("40 ite 6 17 22 29", "rows from different places"),
        ("40 eq 1 22 29", "can only be read and written"),
        ("40 state 5\n41 next 5 40 23", "is no array of arrays"),
        ("40 read 6 20 12", "do not fit"),
        ("40 read 5 20 11", "do not fit"),
        ("40 write 5 23 13 12", "do not fit"),
        ("40 state 8\n41 eq 1 20 40", "is no array of arrays"),
        (
            "40 state 8\n41 state 7\n42 next 7 41 40",
            "must get one of its sort",
        ),
        ("40 not 3 23", "cannot stand here"),
        ("40 sort array 5 6", "an address that is an array"),
    ] {
        let error = Model::parse(format!("{HEAD}{NESTED}{line}").as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{line}: {error}");
    }
}
