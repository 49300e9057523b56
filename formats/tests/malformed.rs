//! Broken files get an error that names file, place and cause.

use vouch_circuits::Circuit;
use vouch_source::Source;

#[test]
fn each_malformed_file_gets_its_error() {
    let expected = [
        ("empty.aag", "line 1: file is empty"),
        (
            "truncated_binary.aig",
            "byte 21: end of file inside AND gate 2 of 2 (literal 8), second delta missing",
        ),
        (
            "truncated_ascii.aag",
            "line 6: header promises 2 AND gates, file has 1",
        ),
        (
            "literal_out_of_range.aag",
            "line 5: literal 8 exceeds 2M+1 = 7",
        ),
        (
            "cyclic_ands.aag",
            "line 4: combinational cycle through AND gates 4 and 6",
        ),
        (
            "four_billion_vars.aig",
            "line 1: 4000000000 variables exceeds the limit",
        ),
        (
            "redefinition.aag",
            "line 5: literal 4 defined again as AND; first defined as latch on line 3",
        ),
        ("odd_lhs.aag", "line 5: AND left-hand side 7 is odd"),
        (
            "binary_m_mismatch.aig",
            "line 1: binary format needs M = I+L+A (9 vs 3)",
        ),
        (
            "cyclic_reset.aag",
            "line 2: reset functions of latches 2 and 4 form a cycle",
        ),
        (
            "more_ands_than_header.aag",
            "line 6: expected a symbol or \"c\" after the 1 declared AND",
        ),
    ];
    let folder = vouch_test_kit::project().join("tests/data/malformed");
    for (file, message) in expected {
        let error = Source::load(&folder.join(file))
            .unwrap()
            .parse(Circuit::parse)
            .unwrap_err();
        assert!(
            error.to_string().contains(&format!("{file}: {message}")),
            "{error}"
        );
    }
}
