//! A pass that means less than it seems to says so.

use vouch_test_kit::Sandbox;

#[test]
fn an_automaton_in_which_nothing_leads_to_an_error_gets_a_warning() {
    let start = "ENTRY 0\nASSIGN (0,1) x := 1\n";
    for rest in ["", "ERROR 9\n", "ERROR 9\nASSIGN (8,9) x := 2\n"] {
        let sandbox = Sandbox::with(&[("a.cfa", &format!("{start}{rest}"))]);
        sandbox
            .run("vouch check a.cfa")
            .answers("SAFE")
            .warns("a.cfa: no edges lead");
        sandbox
            .run("vouch check a.cfa --deny-warnings")
            .answers("UNKNOWN");
    }
    let sandbox = Sandbox::with(&[("a.cfa", &format!("{start}ERROR 2\nASSUME (1,2) (EQ 0 1)\n"))]);
    sandbox
        .run("vouch check a.cfa --deny-warnings")
        .answers("SAFE");
}

#[test]
fn a_hit_in_the_cache_warns_as_a_fresh_run_would() {
    let program = "#include \"f.h\"\nint f(int x) { return x; }\nint main(void) { return 0; }\n";
    let header = |bound| {
        format!("/*@ requires x > 0 && x < {bound}; ensures \\result == x; */\nint f(int x);\n")
    };
    let sandbox = Sandbox::with(&[("p.c", program)]);
    for (bound, is_cached, is_warned) in [(9, false, false), (0, false, true), (9, true, false)] {
        sandbox.write("f.h", header(bound));
        (sandbox.run("vouch batch p.c -o night")).exits(if is_warned { 3 } else { 0 });
        let record = sandbox.json("night/results.jsonl");
        assert_eq!(record["cached"], is_cached, "{record}");
        assert_eq!(
            record["warnings"].to_string().contains("contradictory"),
            is_warned,
            "{record}"
        );
    }
}
