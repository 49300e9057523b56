//! Reading Blade's automata.

use vouch_programs::{
    Edge, Location, Operator, Origin, Program, Role, Statement, Target, Value, Violation, blade,
};
use vouch_source::Place;

fn read(text: &str) -> Program {
    assert!(blade::recognises(text.as_bytes()));
    blade::parse(text.as_bytes(), "a.cfa").unwrap()
}

fn node<'a>(program: &'a Program, number: &str) -> &'a Location {
    let is_named = |location: &&Location| location.name.as_deref() == Some(number);
    program.locations.iter().find(is_named).unwrap()
}

fn edges(program: &Program) -> impl Iterator<Item = &Edge> {
    program
        .locations
        .iter()
        .flat_map(|location| &location.edges)
}

fn steps(program: &Program) -> Vec<&str> {
    let texts = edges(program).filter_map(|edge| match &edge.role {
        Role::Step(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

fn inputs(program: &Program) -> Vec<&str> {
    let names = edges(program).filter_map(|edge| match &edge.statement {
        Statement::Havoc(_, Origin::Input(name)) => Some(name.as_str()),
        _ => None,
    });
    names.collect()
}

#[test]
fn spacing_does_not_matter() {
    let clean = "ASSIGN (0,1) x := (- y -1)\nASSUME (1,2) (NOT (<= x 7))\nERROR 2\nENTRY 0\n";
    let tight = "ASSIGN(0,1)x:=(-y -1)\nASSUME(1,2)(NOT(<=x 7))\nERROR2\nENTRY 00";
    let loose = "\u{feff}\r\n ASSIGN\t( 0 , 1 )  x  :=  ( -  y  -1 ) \r\n\r\n\
        ASSUME (1 ,2) ( NOT ( <= x 7 ) )\r\nERROR\t2\r\nENTRY  0\r\n";
    for text in [clean, tight, loose] {
        let program = read(text);
        assert_eq!(steps(&program), ["x := (- y -1)", "(NOT (<= x 7))"]);
        let error = Target::Violation(Violation::Error);
        assert_eq!(node(&program, "2").target, Some(error));
    }
}

#[test]
fn other_formats_are_not_recognised() {
    for text in ["", "aag 0 0 0 0 0\n", "int main() {}", "1 sort bitvec 1"] {
        assert!(!blade::recognises(text.as_bytes()), "{text}");
    }
}

#[test]
fn operators_mean_what_the_format_says() {
    let cases = [
        ("(EQ (/ -7 2) -3)", true),
        ("(EQ (/ 7 -2) -4)", false),
        ("(EQ (- (* 3 4) (+ 1 2)) 9)", true),
        ("(> 2 1)", true),
        ("(> 1 1)", false),
        ("(>= 1 1)", true),
        ("(>= 1 2)", false),
        ("(< 1 1)", false),
        ("(<= 1 1)", true),
        ("(< 18446744073709551616 18446744073709551617)", true),
        ("(AND (NEQ 1 2) (NOT (EQ 1 1)))", false),
        ("(OR (NEQ 1 1) (EQ 1 1))", true),
    ];
    for (formula, truth) in cases {
        let program = read(&format!("ENTRY 0\nASSUME (0,1) {formula}"));
        let Statement::Assume(term) = node(&program, "0").edges[0].statement else {
            panic!("{formula} is not assumed");
        };
        let value = program.terms.as_constant(term);
        assert_eq!(value, Some(&Value::Bool(truth)), "{formula}");
    }
}

#[test]
fn every_variable_starts_arbitrary_and_names_are_opaque() {
    let program = read("ASSIGN (0,1) a->b := (+ A->b a)\nENTRY 0");
    assert_eq!(inputs(&program), ["a->b", "A->b", "a"]);
}

#[test]
fn only_a_divisor_that_may_be_zero_adds_an_input() {
    let by_constant = read("ASSIGN (0,1) x := (/ x 2)\nENTRY 0");
    assert_eq!(inputs(&by_constant), ["x"]);
    let by_variable = read("ASSIGN (0,1) x := (/ 2 x)\nENTRY 0");
    assert_eq!(inputs(&by_variable), ["x", "division by zero"]);
    let terms = edges(&by_variable).flat_map(|edge| edge.statement.terms());
    let values: Vec<_> = terms.map(|term| by_variable.terms.node(term)).collect();
    use vouch_programs::Node::Apply;
    assert!(matches!(values[..], [Apply(Operator::IfThenElse, _)]));
}

#[test]
fn any_graph_becomes_a_well_formed_program() {
    let program = read(
        "ENTRY 0\nERROR 1\nASSIGN (0,0) x := 1\nASSIGN (0,1) x := 2\n\
         ASSUME (0,1) (EQ (/ 1 x) 5)\nASSIGN (1,0) x := 3",
    );
    assert_eq!(node(&program, "0").edges.len(), 3);
    assert!(node(&program, "1").edges.is_empty());
    let entry = program.procedure(program.start).entry;
    assert!(edges(&program).all(|edge| edge.to != entry));
    for location in program.locations.iter().filter(|at| at.edges.len() > 1) {
        let assumes = |edge: &Edge| matches!(edge.statement, Statement::Assume(_));
        assert!(location.edges.iter().all(assumes));
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let long_number = format!("ERROR {}", "9".repeat(1001));
    let cases = [
        ("ENTRY 1", "a second entry node; the first is on line 1"),
        ("GOTO 1", "one of ENTRY ERROR ASSIGN ASSUME"),
        ("ERROR", "a node's number, but the line ends"),
        ("ERROR 1 2", "the end of the line"),
        ("ASSIGN (0 1) x := 1", "expected \",\""),
        ("ASSIGN (0,1) x = 1", "expected \":=\""),
        ("ASSIGN (0,1) 3 := 1", "expected a variable"),
        ("ASSIGN (0,1) x := y+1", "but found \"+1\""),
        ("ASSIGN (0,1) x := 1.5", "but found \"1.5\""),
        ("ASSIGN (0,1) x := (% x 2)", "one of + - * /"),
        ("ASSIGN (0,1) x := (+ 2x)", "but found \"2x)\""),
        ("ASSUME (0,1) (+ x 1)", "one of AND OR NOT"),
        ("ASSUME (0,1) (EQUAL x)", "one of AND OR NOT"),
        ("ASSUME (0,1) (< x 1", "expected \")\""),
        (long_number.as_str(), "more than 1000 digits"),
    ];
    for (line, cause) in cases {
        let error = blade::parse(format!("ENTRY 0\n\n{line}").as_bytes(), "a.cfa").unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with("a.cfa: line 3: "), "{message}");
        assert!(message.contains(cause), "{message}");
    }
    let error = blade::parse(b"ERROR 1", "a.cfa").unwrap_err();
    assert_eq!(error.place, Place::Whole);
    assert!(error.cause.contains("no ENTRY"));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| {
        let (open, close) = ("(+ 1 ".repeat(depth), ")".repeat(depth));
        let text = format!("ENTRY 0\nASSIGN (0,1) x := {open}x{close}");
        blade::parse(text.as_bytes(), "a.cfa")
    };
    assert!(nested(1000).is_ok());
    assert!(
        nested(1001)
            .unwrap_err()
            .cause
            .contains("more than 1000 deep")
    );
}
