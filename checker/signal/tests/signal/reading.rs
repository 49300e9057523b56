use vouch_signal::{Program, draw, recognises};

use crate::read;

const EXAMPLE: &str = include_str!("../../../../examples/signal/cycle_dependency.sig");

#[track_caller]
fn refuses(text: &str, message: &str) {
    let error = Program::parse(text.as_bytes()).unwrap_err().to_string();
    assert!(error.contains(message), "no {message:?} in {error:?}");
}

fn process(body: &str) -> String {
    format!("process P = (? integer x; boolean b; ! integer y; event e;)\n(| {body} |);")
}

#[test]
fn errors_name_line_column_and_cause() {
    for (body, message) in [
        ("y := z", "column 9: \"z\" is not declared"),
        (
            "y := x | y := 1",
            "column 13: \"y\" is already defined in line 2",
        ),
        (
            "y := x + b",
            "column 13: \"b\" is a boolean, where an integer",
        ),
        (
            "y := x when x",
            "column 16: \"x\" is an integer, where a boolean",
        ),
        ("y := x default b", "column 19: \"b\" is a boolean"),
        ("y := x > 0", "column 11: \"x > 0\" is a boolean"),
        ("y := x $ init true", "column 18: \"true\" is a boolean"),
        ("y := x $ init x", "column 18: \"x\" is not a constant"),
        ("y := x $ 0", "column 13: \"0\" is not a positive number"),
        ("e := b", "column 9: \"b\" is not an event"),
        ("y := x % 2", "column 11: this comment has no closing"),
        (
            "y := x ** 2",
            "column 11: expected `|` or `|)`; \"**\" is not in",
        ),
        ("y := Q(x)", "column 9: no process `Q`"),
        ("y = x", "column 4: expected an equation"),
        ("e := x ^+ y when b", "column 16: add parentheses"),
        ("y := x + 1 cell b", "column 15: add parentheses"),
        (
            "y := if b then 1 else x when b",
            "column 28: add parentheses",
        ),
        (
            "(| |) where integer z, z end",
            "column 27: \"z\" is declared twice",
        ),
        (
            "(| |) where integer z end | y := z",
            "column 37: \"z\" is not",
        ),
    ] {
        refuses(&process(body), &format!("line 2: {message}"));
    }
    refuses("", "line 1: column 1: expected an expression");
    refuses(
        "input: x\ny := z",
        "line 2: column 6: \"z\" is neither an input",
    );
    refuses("y := x when c | z := c + 1", "\"c\" is a boolean");
    refuses(&process("").repeat(2), "a file holds one process");
}

#[test]
fn limits_refuse_what_is_past_them_and_no_less() {
    let nested = |open: &str, close: &str, depth| {
        format!("y := {}x{}", open.repeat(depth), close.repeat(depth))
    };
    for (open, close) in [
        ("(", ")"),
        ("not ", ""),
        ("if b then x else ", ""),
        ("P(", ")"),
    ] {
        refuses(&nested(open, close, 10_000), "nested deeper");
    }
    read(&nested("(", ")", 190));
    refuses(&"(| ".repeat(10_000), "nested deeper");
    assert!(read(&nested("", " default x", 10_000)).signals.len() > 10_000);
    refuses(&" ".repeat(5 << 20), "limit of 4 MiB");
    refuses("y := x $ 999999999999", "limit of 1000000 parts");
    refuses(&format!("y := {}", ["1000000"; 8].join("*")), "127 bits");
    let recursive = "process P = () (| Q() |) where process Q = () (| Q() |); end";
    refuses(recursive, "recursive");
}

#[test]
fn operators_bind_as_in_signal() {
    let names = |text| -> Vec<String> {
        let expressions = read(text)
            .signals
            .into_iter()
            .filter(|signal| !signal.is_named());
        expressions.map(|signal| signal.name).collect()
    };
    let sampled = names("y := a when p or not q < r default b");
    assert_eq!(sampled[..3], ["q < r", "not q < r", "p or not q < r"]);
    assert_eq!(sampled[3..], ["a when p or not q < r"]);
    assert_eq!(names("y := a - b * c$1 init -1 - d")[0], "c$1 init -1");
    assert_eq!(names("y := a ^+ b ^* ^c"), ["^c", "b ^* ^c"]);
}

#[test]
fn saved_files_read_like_clean_ones() {
    let clean = draw(&read(EXAMPLE));
    for saved in [
        format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")),
        EXAMPLE.replace('\n', "\r"),
        EXAMPLE.trim_end().to_owned(),
        EXAMPLE
            .replace("default", "DEFAULT")
            .replace("process", "PROCESS"),
    ] {
        assert!(recognises(saved.as_bytes()));
        assert_eq!(draw(&read(&saved)), clean);
    }
    assert!(!recognises(b"aag 0 0 0 0 0\n"));
    let latin = [b"% d\xe9lai %", EXAMPLE.as_bytes()].concat();
    assert_eq!(draw(&Program::parse(&latin).unwrap()), clean);
    let wide = Program::parse(b"\xff\xfep\0").unwrap_err();
    assert!(wide.cause.contains("UTF-16"));
}

#[test]
fn damaged_programs_are_read_or_refused_with_a_place() {
    let words: Vec<&str> = EXAMPLE
        .split(' ')
        .chain(["$", "cell", "init", "^", "if"])
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut damaged: Vec<&str> = EXAMPLE.split(' ').collect();
        let at = random.usize(..damaged.len());
        damaged[at] = words[random.usize(..words.len())];
        match Program::parse(damaged.join(" ").as_bytes()) {
            Ok(program) => assert!(draw(&program).0.ends_with("}\n")),
            Err(error) => assert!(error.to_string().contains(": column "), "{error}"),
        }
    }
}
