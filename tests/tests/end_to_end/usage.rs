//! Bad input and bad flags get an error that names the cause, and exit status 2.

use vouch_test_kit::{run, table};

#[test]
fn both_programs_name_the_file_and_place_of_a_malformed_model() {
    for row in table("tests/data/malformed/expected.tsv") {
        let model = format!("data/malformed/{}", row[0]);
        let (unit, numbers) = row[1].split_once(' ').unwrap();
        for script in [
            format!("vouch check {model}"),
            format!("vouch-certify {model} examples/arbiter.aag"),
        ] {
            let refusal = run(&script);
            let error = &refusal.refuses(&model).stderr;
            let named = |number| error.contains(&format!("{unit} {number}:"));
            assert!(numbers.split(" or ").any(named), "{}: {error}", row[1]);
        }
    }
}

#[test]
fn a_model_that_cannot_be_read_is_named() {
    run("vouch check absent.aig --json").refuses("absent.aig");
    run("vouch check examples").refuses("examples");
    run("vouch check - </dev/null").refuses("<stdin>");
}

#[test]
fn values_that_make_no_sense_are_refused() {
    for (flag, values) in [
        ("--timeout", "-1 0 nan inf 1e300 soon"),
        ("--memory", "-1 0 1.5 99999999999999999999"),
        ("--jobs", "-1 0 100000"),
        ("--seed", "-1 99999999999999999999"),
        ("--engine", "magic"),
        ("--solver", "magic"),
    ] {
        for value in values.split(' ') {
            let script = format!("vouch check examples/arbiter.aag {flag} {value}");
            run(&script).refuses(flag).refuses(value);
        }
    }
}

#[test]
fn the_largest_limits_are_harmless() {
    let flags = "--timeout 1e9 --memory 4294967295 --seed 18446744073709551615 --jobs 1024";
    run(&format!(
        "vouch check examples/arbiter.aag --certify {flags}"
    ))
    .answers("SAFE");
}

#[test]
fn z3_does_not_pretend_to_run_other_engines() {
    run("vouch check examples/arbiter.aag --solver z3 --engine bmc").refuses("only the ic3");
}

#[test]
#[cfg(not(feature = "z3"))]
fn a_build_without_z3_says_how_to_get_it() {
    run("vouch check examples/arbiter.aag --solver z3").refuses("--features z3");
}

#[test]
fn a_file_for_another_subcommand_is_pointed_there() {
    run("vouch check examples/signal/mutual.sig").refuses("seems to be for `vouch deadlock`");
    run("vouch check examples/solve/either.cnf").refuses("seems to be for `vouch solve`");
    run("vouch convert examples/programs/stack.c").refuses("seems to be a program");
}
