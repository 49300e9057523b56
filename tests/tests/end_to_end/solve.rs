//! `vouch solve`

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::json;
use vouch_test_kit::{Run, Sandbox, run};

const X: &str = "(declare-const x Int)\n";

fn solve(contents: impl AsRef<[u8]>, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("problem", contents);
    let run = sandbox.run(&format!("vouch solve problem {flags}"));
    assert_eq!(sandbox.files(), ["problem"]);
    run
}

/// The lines of the model.
#[track_caller]
fn satisfied(run: &Run) -> Vec<&str> {
    run.answers("SAT\n").stdout.lines().skip(1).collect()
}

#[track_caller]
fn unsatisfied(run: &Run) {
    run.answers("UNSAT\n").says("no certificate");
}

fn board<'a>(run: &'a Run, title: &str) -> Vec<Vec<&'a str>> {
    let rows = satisfied(run).into_iter().skip_while(|line| *line != title);
    rows.skip(1).map(|row| row.split(' ').collect()).collect()
}

/// One pigeon more than there are holes, which takes a solver exponential time.
fn pigeons(holes: usize) -> Vec<Vec<i64>> {
    let sits = |pigeon: usize, hole: usize| (1 + pigeon * holes + hole) as i64;
    let mut clauses = Vec::new();
    for pigeon in 0..=holes {
        clauses.push((0..holes).map(|hole| sits(pigeon, hole)).collect());
        for other in 0..pigeon {
            clauses.extend((0..holes).map(|hole| vec![-sits(pigeon, hole), -sits(other, hole)]));
        }
    }
    clauses
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_small_examples_are_solved() {
    let either = run("gzip <examples/solve/either.cnf | vouch solve -");
    assert!(matches!(satisfied(&either)[..], ["v 1 -2 0" | "v -1 2 0"]));

    let report = run("vouch solve examples/solve/sum.smt2 --json").json();
    assert_eq!(report["verdict"], "sat");
    let [p, q]: [i64; 2] = [0, 1].map(|index| {
        let value = report["solution"]["definitions"][index]["value"].as_str();
        let digits = value.unwrap().replace(['(', ' ', ')'], "");
        digits.parse().unwrap()
    });
    assert!(p >= 0 && p + q <= 5);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_sudoku_keeps_its_rules_and_clues() {
    let run = run("vouch solve examples/solve/sudoku.smt2 --board");
    let grid = board(&run, "x:");
    assert_eq!(grid[0].concat(), "715894632");
    for group in 0..9 {
        let row = |cell: usize| grid[group][cell];
        let column = |cell: usize| grid[cell][group];
        let square = |cell: usize| grid[group / 3 * 3 + cell / 3][group % 3 * 3 + cell % 3];
        for digit in [&row as &dyn Fn(usize) -> _, &column, &square] {
            let mut digits: Vec<&str> = (0..9).map(digit).collect();
            digits.sort_unstable();
            assert_eq!(digits.concat(), "123456789");
        }
    }
    let clues = "....94.3....51...7.89....4.......2.8.6.2.1.5.1.2.......7....52.9...65....4.97....";
    let digits = grid.concat().concat();
    assert!((clues.chars().zip(digits.chars())).all(|(clue, digit)| clue == '.' || clue == digit));

    let wrong_clue = "sed 's/(= x_1_5 9)/(= x_1_1 2) &/' examples/solve/sudoku.smt2";
    unsatisfied(&vouch_test_kit::run(&format!(
        "{wrong_clue} | vouch solve -"
    )));
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn no_queen_attacks_another() {
    for seed in [0, u64::MAX - 1] {
        let command = format!("vouch solve examples/solve/queens.smt2 --board --seed {seed}");
        let first = run(&command);
        assert_eq!(first.stdout, run(&command).stdout);
        let grid = board(&first, "queen:");
        assert!(grid.len() == 8 && grid.iter().all(|row| row.len() == 8));
        let squares = (0..8).flat_map(|row| (0..8).map(move |column| (row, column)));
        let queens: Vec<_> = squares.filter(|&(r, c)| grid[r][c] == "#").collect();
        let lines = |&(r, c): &(usize, usize)| [(0, r), (1, c), (2, r + c), (3, 8 + r - c)];
        let attacked: HashSet<_> = queens.iter().flat_map(lines).collect();
        assert_eq!((queens.len(), attacked.len()), (8, 4 * 8));
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn boards_are_ordered_by_number_and_lose_no_value() {
    let mut text = String::new();
    let names = ["a_10_2", "a_9_2", "a_9_99999999999", "b_1_1", "b_01_1"];
    for (name, value) in names.into_iter().zip(9..) {
        writeln!(
            text,
            "(declare-const {name} Int)(assert (= {name} {value}))"
        )
        .unwrap();
    }
    let expected = [
        "(define-fun b_1_1 () Int 12)",
        "(define-fun b_01_1 () Int 13)",
        "a:",
        "10 11",
        " 9   ",
    ];
    assert_eq!(satisfied(&solve(text, "--board")), expected);
    assert!(solve(X, "--board").stderr.contains("make a board"));
}

#[test]
fn dimacs_is_read_as_people_save_it() {
    for (text, warning) in [
        ("\u{feff}c é\r\n\r\np  cnf 2 2 \r\n1\r\n0 -2 0", None),
        ("p cnf 2 2\n 1 0\n-2 0\n%\n0\n\n", None),
        ("p cnf 9999999999999 2\n1 0\n-2 0\n", None),
        ("p cnf 2 2\n1 0\n-2", Some("does not end with 0")),
        ("p cnf 2 1\n1 0\n-2 0\n", Some("is 1, but the file has 2")),
        ("p cnf 1 2\n1 0\n-2 0\n", Some("uses variable 2")),
    ] {
        let run = solve(text, "--memory 200");
        assert_eq!(satisfied(&run), ["v 1 -2 0"]);
        assert!(warning.map_or(run.stderr.is_empty(), |text| run.stderr.contains(text)));
    }
    let report = solve("p cnf 1 1\n1 0 -1 0", "--json").json();
    assert_eq!(report["verdict"], "unsat");
    assert_eq!(report["solution"], json!(null));
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn broken_files_are_refused_with_line_and_cause() {
    for (text, error) in [
        ("", "the file holds no formula"),
        ("; nothing\n", "the file holds no formula"),
        ("1 2 0\n", "line 1: expected `p cnf"),
        ("p wcnf 1 1 9\n9 1 0\n", "line 1: expected `p cnf"),
        ("p cnf 1 1\na 1 0\n1 0\n", "line 2: expected 0 or a literal"),
        ("p cnf 1 1\n-2147483648 0\n", "line 2: expected 0 or a"),
        ("p cnf 2 2\n1\n2\n", "line 3: the last clause does not end"),
        ("p cnf 1 2\n1 0\n%\n-1 0\n", "line 4: text after the `%`"),
        (
            "p cnf 1 2\n1 0\nc\r-1 0\n",
            "line 3: a line ends with a lone",
        ),
        ("(assert true)\n\0(assert false)", "line 2: a NUL byte"),
        ("\n(assert (and true\n(check-sat)", "line 2: this command's"),
        ("(assert true))", "line 1: a `)` that closes nothing"),
        ("(assert true) false", "line 1: expected a command"),
        ("(assert true false)", "line 1: \"assert\" has the wrong"),
        (
            "(set-info :a |\n|)\n(assert\n y)",
            "line 4: unknown constant y",
        ),
        (
            "(assert false)\n(assert 1)",
            "line 2: invalid assert command",
        ),
        ("\n(declare-const x Integer)", "line 2: "),
        ("(define-fun-rec f () Int 1)\n(assert y)", "line 2: unknown"),
        (
            "(asert false)",
            "line 1: \"asert\" is not a supported command",
        ),
        (&"(".repeat(1 << 20), "line 1: nested deeper than the limit"),
    ] {
        solve(text, "").refuses(&format!("error: problem: {error}"));
    }
    solve(b"(declare-const |\xe9| Int)", "").refuses("not UTF-8");
    satisfied(&solve(b"; \xe9\n(set-info :a |\xe9|)(assert true)", ""));
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_one_question_is_answered_and_others_are_refused() {
    let with_x = |commands: &str| solve(format!("{X}(assert (= x 1))\n{commands}"), "");
    for commands in [
        "(push 3)(assert false)(pop 1)(assert false)(pop 2)(check-sat)(get-model)",
        "(check-sat-assuming ((> x 0)))(exit)(assert false)",
    ] {
        assert_eq!(satisfied(&with_x(commands)), ["(define-fun x () Int 1)"]);
    }
    for commands in [
        "(push)(assert false)(check-sat)(pop)",
        "(push)(assert false)(push 0)(push)(pop)(pop 0)",
        "(define-const big Bool (> x 1))(check-sat-assuming (big))",
        "(check-sat (> x 1))",
        "(set-option :produce-unsat-cores true)(assert (! false :named no))",
    ] {
        unsatisfied(&with_x(commands));
    }
    for (commands, error) in [
        ("(check-sat)(check-sat)", "only one question"),
        ("(check-sat)(assert false)", "only one question"),
        ("(minimize x)(check-sat)", "not the best one"),
        ("(push)(pop 2)", "no matching `push`"),
        ("(reset)", "not a supported command"),
    ] {
        with_x(commands).refuses("line 3: ").refuses(error);
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn a_file_cannot_make_z3_touch_other_files() {
    let write = "(set-option :regular-output-channel \"written\")(echo \"text\")";
    let run = solve(format!("{X}{write}"), "");
    assert!(satisfied(&run).len() == 1 && run.stderr.contains("is ignored"));
    solve("(include \"examples/solve/sum.smt2\")", "").refuses("not a supported command");
    // In each, Z3 on its own would end the assertion earlier than the standard does.
    for (hidden, error) in [
        (
            format!("(assert (and (f)' {write}))"),
            "unexpected character",
        ),
        (format!("(assert (and (f)#x {write}))"), "no bit-vector"),
        (format!("(assert (f #| ( |#) {write}))"), "no bit-vector"),
        (format!("(assert (f |\\| (|)) {write} |)))"), "backslash"),
        (format!("(assert (and (f) {write}))"), "line 1: "),
    ] {
        solve(hidden, "").refuses(error);
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn a_model_that_evaluation_cannot_confirm_is_not_printed() {
    for (assertion, why) in [
        ("(exists ((y Int)) (< x (* y y) (+ x 9)))", "quantifier"),
        ("(= (div x 0) (+ (* x x) 7))", "leaves open"),
    ] {
        let run = solve(format!("{X}(assert {assertion})"), "");
        run.answers("UNKNOWN").says("line 2").says(why);
        assert_eq!(run.stdout.lines().count(), 1);
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn deep_terms_are_solved() {
    let (open, close) = ("(not ".repeat(99_000), ")".repeat(99_000));
    let run = solve(format!("{X}(assert {open}(= x 3){close})"), "");
    assert_eq!(satisfied(&run), ["(define-fun x () Int 3)"]);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn limits_end_either_solver() {
    let clauses = pigeons(20);
    let mut dimacs = format!("p cnf 420 {}\n", clauses.len());
    let declaration = |variable| format!("(declare-const v{variable} Bool)");
    let mut smtlib: String = (1..=420).map(declaration).collect();
    for clause in clauses {
        smtlib += "(assert (or";
        for literal in clause {
            write!(dimacs, "{literal} ").unwrap();
            write!(smtlib, " (= v{} {})", literal.abs(), literal > 0).unwrap();
        }
        dimacs += "0\n";
        smtlib += "))";
    }
    for text in [dimacs, smtlib] {
        solve(&text, "--timeout 0.2").answers("UNKNOWN (time limit");
        let report = solve(&text, "--memory 1 --json").json();
        assert_eq!(report["reason"], "memory limit of 1 MiB reached");
    }
}

#[cfg(not(feature = "z3"))]
#[test]
fn without_z3_smtlib_is_refused_with_advice() {
    solve(X, "")
        .refuses("problem: cannot solve SMT-LIB: ")
        .refuses("--features z3");
}
