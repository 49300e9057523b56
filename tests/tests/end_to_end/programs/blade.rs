//! `--protocol blade` and `--query-log`.

use vouch_test_kit::Sandbox;

use super::with_file;

/// The numbers of a line that is `pattern` with one in place of each `_`.
fn numbers(line: &str, pattern: &str) -> Vec<f64> {
    let (mut rest, mut found) = (line, Vec::new());
    for label in pattern.split_terminator('_') {
        let after = rest
            .strip_prefix(label)
            .unwrap_or_else(|| panic!("{line} is not {pattern}"));
        let number;
        (number, rest) = after.split_at(after.find(' ').unwrap_or(after.len()));
        found.push(number.parse().unwrap());
    }
    found
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_last_six_lines_are_in_their_places_and_the_log_can_be_counted() {
    let sandbox = Sandbox::new();
    let flags = "--protocol blade --engine refinement --query-log log";
    let printed = sandbox.expect(
        0,
        &format!("vouch check - {flags} <examples/programs/transfer.cfa"),
    );
    let lines: Vec<&str> = printed.stdout.lines().collect();
    assert_eq!(lines[0], "no counter example found");
    let last = &lines[lines.len() - 6..];
    let graph = numbers(last[0], "# Predicates:_ # Nodes:_ Ratio:_");
    assert!(graph[0] > 0.0 && (graph[0] / graph[1] - graph[2]).abs() < 1e-4);
    let nodes = lines
        .iter()
        .filter_map(|line| line.strip_prefix("[ Node ID:"));
    let per_node: Vec<f64> = nodes
        .map(|rest| numbers(rest.split_once(' ').unwrap().1, "# Pred:_")[0])
        .collect();
    assert_eq!([per_node.iter().sum(), per_node.len() as f64], graph[..2]);
    let all = numbers(last[2], "# All Query:_ # Reuse Query:_ Ratio:_");
    assert_eq!(last[3], "");
    let queries = numbers(last[4], "Number of Query: _")[0];
    assert!(queries > 0.0 && queries == all[0] - all[1]);
    assert!(numbers(last[5], "Max Complexity of Formulae: _")[0] > 0.0);
    assert_eq!(
        sandbox.text("log").matches("(check-sat)").count() as f64,
        queries
    );
}

#[test]
fn the_first_line_is_the_counterexample_backwards() {
    let automaton = "ASSIGN (10,11) x := 0\nASSIGN (11,12) x := (+ x 1)\nASSUME (12,11) (< x 2)\n\
        ASSUME (12,13) (EQ x 2)\nERROR 13\nENTRY 10\n";
    let sandbox = with_file("a", automaton);
    let printed = sandbox.expect(1, "vouch check a --protocol blade --certify");
    assert_eq!(printed.stdout.lines().next(), Some("13 12 11 12 11 10"));
    let text = sandbox.run("vouch check a");
    text.answers("UNSAFE").says("a:2:1: note: ").says("[x = 2]");
    text.says("a:5:1: error: an error node is reached");
}

#[test]
fn squaring_a_constant_again_and_again_ends_without_a_timeout() {
    let square = |from| format!("ASSIGN ({from},{}) x := (* x x)\n", from + 1);
    let squarings: String = (1..50).map(square).collect();
    let automaton =
        format!("ENTRY 0\nASSIGN (0,1) x := 2\n{squarings}ASSUME (50,51) (> x 7)\nERROR 51\n");
    let printed = with_file("a", &automaton).run("vouch check a");
    printed.answers("UNKNOWN").says("65536 bits");
}
