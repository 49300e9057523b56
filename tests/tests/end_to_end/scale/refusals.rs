//! Input just past a limit is refused cheaply, by both programs, with the figure in the manual.

use std::fs;

use vouch_test_kit::{Sandbox, project};

fn nested(before: &str, middle: &str, after: &str, depth: usize) -> String {
    format!("{}{middle}{}", before.repeat(depth), after.repeat(depth))
}

fn automaton(term: &str) -> String {
    format!("ASSIGN (0,1) x := {term}\nERROR 1\nENTRY 0\n")
}

fn c(expression: &str) -> String {
    format!("int main(void) {{ int x = 0; return {expression}; }}\n")
}

#[test]
fn each_refusal_names_a_limit_that_the_manual_states() {
    let manual = fs::read_to_string(project().join("docs/limits.md")).unwrap();
    let inputs: String = (2..7).map(|id| format!("{id} input 1\n")).collect();
    let product = "1 sort bitvec 10000\n2 state 1\n3 mul 1 2 2\n4 next 1 2 3\n";
    let array = "1 sort bitvec 17\n2 sort array 1 1\n3 state 2\n";
    let sandbox = Sandbox::new();
    sandbox.write("proof", "aag 0 0 0 0 0\n");
    for (name, text, limit) in [
        ("m", "aig 50000001 50000001 0 0 0\n".into(), "50,000,000"),
        ("m", "aag 2147483647 0 0 0 0\n".into(), "2,147,483,646"),
        ("m", "1 sort bitvec 1048577\n".into(), "1,048,576"),
        ("m", array.into(), "1,048,576"),
        ("m", format!("1 sort bitvec 838861\n{inputs}"), "4,194,304"),
        ("m", product.into(), "50,000,000"),
        ("m", automaton(&nested("(+ 1 ", "x", ")", 1001)), "1,000"),
        ("m", automaton(&"9".repeat(1001)), "1,000"),
        ("m.c", " ".repeat((16 << 20) + 1), "16 MiB"),
        ("m.c", c(&nested("(", "x", ")", 512)), "512"),
        ("m.c", c(&nested("", "x", " + x", 3073)), "3,072"),
    ] {
        sandbox.write(name, text);
        assert!(manual.contains(&format!("| {limit}")), "no {limit}");
        for command in ["vouch check $model", "vouch-certify $model proof"] {
            let caps = "ulimit -d 300000; ulimit -t 5";
            let ran = sandbox.run(&format!("{caps}; model={name}; {command}"));
            ran.refuses(&limit.replace(',', ""));
        }
    }
}
