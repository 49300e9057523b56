//! `run`.

use std::fs::File;
use std::io::Read;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use vouch_test_kit::{Run, Sandbox};

use crate::mocks::{bench, script, with_mocks};

const RUN: &str = "run --results results.jsonl --vouch vouch --certifier vouch-certify";
/// Leaves a grandchild that holds the pipe `alive` open until it is killed.
const STRAY: &str = r#"exec 3>"$SANDBOX/alive"; { sleep 60; echo survived >&3; } &"#;

/// Mock tools, and a folder `set` of circuits with the given behaviours.
pub fn arena(circuits: &[(&str, &str)]) -> Sandbox {
    let sandbox = with_mocks();
    for (name, behaviour) in circuits {
        sandbox.write(&format!("set/{name}.aig"), behaviour);
    }
    sandbox
}

pub fn race(sandbox: &Sandbox, arguments: &str) -> Run {
    bench(sandbox, &format!("{RUN} {arguments}"))
}

fn records(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.json_lines("results.jsonl")
}

fn runs(sandbox: &Sandbox) -> Vec<String> {
    let records = records(sandbox);
    let names = records
        .iter()
        .map(|record| format!("{} {}", record["circuit"], record["contestant"]));
    names.map(|name| name.replace('"', "")).collect()
}

#[test]
fn races_the_peers_on_path_interleaved_and_certifies_every_answer() {
    let sandbox = arena(&[("a", ""), ("deep/b", "verdict=unsafe")]);
    race(&sandbox, "set")
        .exits(0)
        .says("Vouch has no wrong verdict")
        .says("| vouch | 2 | 2 | 1 | 1 | 2 |")
        .says("| ric3 | 2 | 2 | 1 | 1 | 2 |")
        .says("| abc | 2 | 2 | 1 | 1 | 2 |");
    let calls = sandbox.text("calls");
    let abc = "berkeley-abc -c read model.aig; logic; undc; strash; zero; fold; pdr -d -I invariant.pla; write_cex -a evidence";
    let expected = [
        "vouch check model.aig -o evidence --json --jobs 1",
        "vouch-certify model.aig evidence --jobs 1 --expect safe",
        "rIC3 -e ic3 model.aig evidence",
        "vouch-certify model.aig evidence --jobs 1 --expect safe",
        "certifaiger model.aig evidence check.aig",
        "aigsplit check.aig obligation-",
        "aigtocnf obligation-0.aig query.cnf",
        "kissat --quiet --unsat query.cnf",
        "aigtocnf obligation-1.aig query.cnf",
        "kissat --quiet --unsat query.cnf",
        abc,
        "vouch-certify model.aig invariant.pla --jobs 1 --expect safe",
        "vouch check model.aig -o evidence --json --jobs 1",
        "vouch-certify model.aig evidence --jobs 1 --expect unsafe",
        "rIC3 -e ic3 model.aig evidence",
        "vouch-certify model.aig evidence --jobs 1 --expect unsafe",
        "aigsim -c model.aig evidence",
        abc,
        "vouch-certify model.aig evidence --jobs 1 --expect unsafe",
    ];
    assert_eq!(calls.lines().collect::<Vec<_>>(), expected);
    let records = records(&sandbox);
    assert_eq!([&records[0]["queries"], &records[1]["queries"]], [7, 9]);
    assert_eq!(records[3]["circuit"], "set/deep/b.aig");
}

#[test]
fn blames_vouch_for_its_own_faults_only() {
    for (behaviour, contestants, code, problem) in [
        (
            "ruling=INVALID",
            "vouch",
            1,
            "vouch-certify: rejected. INVALID because",
        ),
        ("ruling=UNCHECKED", "vouch", 1, "vouch-certify: unchecked"),
        ("on_vouch_certify='exit 0'", "vouch", 1, "certifier crashed"),
        (
            "on_vouch_certify='exit 101'",
            "ric3",
            1,
            "certifier crashed",
        ),
        (
            "on_vouch='echo oops >&2; exit 101'",
            "vouch",
            1,
            "crash: exit status: 101: oops",
        ),
        ("on_vouch='exit 0'", "vouch", 1, "crash: exit status: 0"),
        ("on_vouch='kill -9 $$'", "vouch", 1, "crash: signal: 9"),
        (
            "on_rIC3=verdict=unsafe",
            "vouch,ric3",
            1,
            "safe by vouch; unsafe by ric3",
        ),
        (
            "on_rIC3=verdict=unsafe",
            "abc,ric3",
            0,
            "safe by abc; unsafe by ric3",
        ),
        ("verdict=unknown", "vouch", 0, "| vouch | 1 | 0 |"),
        ("on_rIC3='exit 101'", "ric3", 0, "crash: exit status: 101"),
        ("ruling=INVALID", "ric3", 0, "vouch-certify: rejected"),
        ("ruling=INVALID", "abc", 0, "vouch-certify: unchecked"),
        (
            "kissat=10",
            "ric3",
            0,
            "reference certifier: rejected. kissat",
        ),
        ("obligations=", "ric3", 0, "reference certifier: unchecked"),
        (
            "verdict=unsafe aigsim=1",
            "ric3",
            0,
            "reference certifier: rejected. aigsim",
        ),
        (
            "verdict=unsafe trace=0",
            "ric3",
            0,
            "reference certifier: unchecked",
        ),
    ] {
        let sandbox = arena(&[("a", behaviour)]);
        race(&sandbox, &format!("set --contestants {contestants}"))
            .exits(code)
            .says(problem);
    }
}

#[test]
fn holds_verdicts_to_a_listing_however_it_was_saved() {
    for listing in [
        "file\tverdict\nset/a.aig\tunsafe\nset/b.aig\topen\n",
        "\u{feff}verdict\tnote\tfile\r\n\r\nunsafe\t\tset/a.aig\r\n\tx\tset/b.aig",
    ] {
        let sandbox = arena(&[("a", ""), ("b", "")]);
        sandbox.write("list.tsv", listing);
        race(&sandbox, "set list.tsv --contestants vouch")
            .exits(1)
            .says("| set/a.aig | vouch | wrong verdict: safe |")
            .says("| set/a.aig | vouch | that verdict is certified, so the listing may be wrong |")
            .says("| vouch | 2 | 1 |");
    }
}

#[test]
fn names_the_place_and_cause_of_bad_input() {
    let sandbox = arena(&[("a", "")]);
    for (listing, error) in [
        ("", "list.tsv: the listing is empty"),
        ("name\nset/a.aig", "list.tsv:1: no column is named `file`"),
        (
            "file\tverdict\n\nset/a.aig\tfine",
            "list.tsv:3: the verdict `fine`",
        ),
        ("verdict\tfile\nsafe", "list.tsv:2: `file` is missing"),
        ("file\nset/z.aig", "list.tsv:2: set/z.aig: No such file"),
    ] {
        sandbox.write("list.tsv", listing);
        race(&sandbox, "list.tsv").refuses(error);
    }
    sandbox.write("other/set/a.aig", "");
    for (arguments, error) in [
        ("bin", "bin: no circuits"),
        ("set other/set", "would both be called set/a.aig"),
        ("set --contestants avy", "no contestant is named `avy`"),
        (
            "set --contestants vouch-0",
            "vouch-0: the number of threads",
        ),
        (
            "set --contestants vouch --variant vouch=vouch",
            "two contestants",
        ),
        ("set --variant plain", "expected LABEL=PROGRAM"),
        ("set --variant old=no/vouch", "no/vouch"),
        ("set --timeout nan", "above 0"),
    ] {
        race(&sandbox, arguments).refuses(error);
    }
    assert_eq!(sandbox.text("calls"), "");
}

#[test]
fn a_file_name_reaches_no_command_and_no_markup() {
    let sandbox = arena(&[("-x; quit \"|<b>", "")]);
    race(&sandbox, "set --per-circuit")
        .exits(0)
        .says(r#"| set/-x; quit "\|\<b\>.aig | safe"#);
    assert!(!sandbox.text("calls").contains("quit"));
}

#[test]
fn passes_on_threads_solvers_and_variants() {
    let sandbox = arena(&[("a", "")]);
    let contestants =
        "--contestants vouch-2,vouch-z3,ric3 --variant 'bmc=bin/vouch --engine bmc --jobs=3'";
    race(&sandbox, &format!("set {contestants} --skip-peer-certify"))
        .exits(0)
        .says("| bmc | 1 | 1 |");
    let calls = sandbox.text("calls");
    for arguments in ["--jobs 2", "--solver z3 --jobs 1", "--engine bmc --jobs=3"] {
        assert!(calls.contains(&format!("--json {arguments}\n")), "{calls}");
    }
    assert_eq!(calls.matches("vouch-certify").count(), 3);
}

#[test]
fn falls_back_to_other_engines_only_where_they_can_help() {
    let only =
        |engine: &str| format!(r#"on_rIC3='case "$*" in *{engine}*) ;; *) exit 30 ;; esac'"#);
    let sandbox = arena(&[
        ("a", ""),
        ("b", &only("bmc")),
        ("c", &only("abs")),
        ("d", &only("abs")),
    ]);
    sandbox.write("list.tsv", "file\tverdict\nset/d.aig\tsafe");
    race(
        &sandbox,
        "set list.tsv --contestants ric3-abs,ric3-bmc,ric3 --ric3-fallback",
    )
    .exits(0)
    .says("| ric3 | 4 | 1 |")
    .says("| ric3, any engine | 4 | 4 |");
    assert_eq!(
        runs(&sandbox)
            .join(", ")
            .replace("set/", "")
            .replace(".aig", ""),
        "a ric3, b ric3, b ric3-bmc, c ric3, c ric3-bmc, c ric3-abs, d ric3, d ric3-abs"
    );
}

#[test]
fn resumes_after_a_torn_line_but_never_mixes_limits_or_builds() {
    let sandbox = arena(&[("a", ""), ("b", "")]);
    race(&sandbox, "set --contestants vouch").exits(0);
    let whole = sandbox.text("results.jsonl");
    sandbox.write("results.jsonl", &whole[..whole.len() - 40]);
    bench(&sandbox, "report results.jsonl")
        .exits(0)
        .says("| vouch | 1 | 1 |");
    race(&sandbox, "set --contestants vouch")
        .exits(0)
        .says("| vouch | 2 | 2 |");
    assert_eq!(runs(&sandbox), ["set/a.aig vouch", "set/b.aig vouch"]);
    assert_eq!(sandbox.text("calls").matches("vouch check").count(), 3);

    race(&sandbox, "set --contestants vouch --timeout 5").refuses("a limit of 10 s");
    race(&sandbox, "set --variant 'vouch=vouch --seed 1'").refuses("another build");
    sandbox.write("results.jsonl", "my notes");
    race(&sandbox, "set").refuses("results.jsonl:1: not a line of results");
    assert_eq!(sandbox.text("results.jsonl"), "my notes");
}

#[test]
fn runs_two_single_threads_together_and_a_double_one_alone() {
    // Single-threaded runs wait to meet at a pipe; a double one fails if anyone else is present.
    let behaviour = r#"on_vouch='mkdir "$SANDBOX/present/$$"
        case "$*" in
        *"--jobs 2") sleep 0.1; [ "$(ls "$SANDBOX/present")" = $$ ] || exit 101 ;;
        *--seed*) echo >"$SANDBOX/meeting" ;;
        *) cat "$SANDBOX/meeting" >/dev/null ;;
        esac
        rmdir "$SANDBOX/present/$$"'"#;
    let sandbox = arena(&[("a", behaviour)]);
    std::fs::create_dir(sandbox.path("present")).unwrap();
    sandbox.expect(0, "mkfifo meeting");
    let variants = "--variant 'writer=vouch --seed 1' --variant 'double=vouch --jobs 2'";
    race(
        &sandbox,
        &format!("set --cores 2 --contestants vouch-2,vouch {variants}"),
    )
    .exits(0)
    .says("| vouch | 1 | 1 |")
    .says("| writer | 1 | 1 |")
    .says("| vouch-2 | 1 | 1 |")
    .says("| double | 1 | 1 |");
}

#[test]
fn measures_each_process_by_itself() {
    let hungry = "on_vouch='dd if=/dev/zero of=/dev/null bs=104857600 count=1'";
    let sandbox = arena(&[("a", hungry), ("b", "")]);
    race(&sandbox, "set --contestants vouch").exits(0);
    let peaks: Vec<f64> = records(&sandbox)
        .iter()
        .map(|record| record["peak_mib"].as_f64().unwrap())
        .collect();
    assert!(
        (100.0..150.0).contains(&peaks[0]) && peaks[1] < 30.0,
        "{peaks:?}"
    );
}

#[test]
fn leaves_no_process_after_an_answer_the_limit_or_an_interrupt() {
    for (then, limit, interrupt, code, outcome) in [
        (":", 100, false, 0, Some(r#"{"answer":"safe"}"#)),
        ("wait", 2, false, 0, Some(r#""timeout""#)),
        ("wait", 100, true, 2, None),
    ] {
        let sandbox = arena(&[("a", &format!("on_vouch='{STRAY} {then}'"))]);
        sandbox.expect(0, "mkfifo alive");
        let arguments = format!("{RUN} set --contestants vouch --timeout {limit}");
        let mut runner = sandbox.spawn(&script(&arguments));
        let mut alive = File::open(sandbox.path("alive")).unwrap();
        if interrupt {
            kill_process(Pid::from_child(&runner), Signal::INT).unwrap();
        }
        assert_eq!(runner.wait().unwrap().code(), Some(code));
        assert_eq!(alive.read(&mut [0]).unwrap(), 0, "a grandchild survived");
        let recorded = records(&sandbox)
            .first()
            .map(|record| record["outcome"].to_string());
        assert_eq!(recorded.as_deref(), outcome);
    }
}
