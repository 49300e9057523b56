//! Programs in a line or two, with terms as evidence writes them.
//!
//! Statements end with `;`, and commas part their terms. `if` and `while` last until `end`.

use vouch_evidence::programs::Evidence;
use vouch_programs::*;

use super::build::{Builder, POINTER};
use super::examples::expect;

/// All are global, and start as zero.
const VARIABLES: [(&str, Sort); 6] = [
    ("b c", Sort::Bool),
    ("i j k", Sort::Integer),
    ("x y z", Sort::Bits(8)),
    ("m n", Sort::Bits(32)),
    ("p q r", POINTER),
    ("f", Sort::Float(32)),
];

/// There are two statics of 8 bytes, `zeros` and `junk`. A loop's head is called `loop`.
pub fn script(text: &str) -> Program {
    let mut builder = Builder::new();
    for (names, sort) in VARIABLES {
        for name in names.split(' ') {
            let id = builder.variable(sort, None);
            let variable = &mut builder.program.variables[id.index()];
            (variable.name, variable.source_name) = (name.into(), Some(name.into()));
        }
    }
    for (name, zeroed) in [("zeros", true), ("junk", false)] {
        let (name, size) = (name.into(), 8);
        (builder.program.statics).push(StaticObject { name, size, zeroed });
    }
    // For each open block, where it leads and what follows it.
    let mut blocks = Vec::new();
    for statement in text.split(';').map(str::trim).filter(|it| !it.is_empty()) {
        let (verb, terms) = statement.split_once(' ').unwrap_or((statement, ""));
        let terms = terms.split_terminator(',');
        let terms: Vec<TermId> = terms.map(|text| term(&mut builder.program, text)).collect();
        match verb {
            "assert" => builder.assert(terms[0]),
            "if" | "while" => {
                builder.then(Statement::Skip);
                let (head, after) = (builder.at, builder.location());
                let fails = builder.apply(Operator::Not, &terms);
                builder.edge(Statement::Assume(fails), after);
                builder.then(Statement::Assume(terms[0]));
                if verb == "while" {
                    builder.program.locations[head.index()].name = Some("loop".into());
                }
                blocks.push((if verb == "if" { after } else { head }, after));
            }
            "end" => {
                let (next, after) = blocks.pop().unwrap();
                builder.edge(Statement::Skip, next);
                builder.at = after;
            }
            "any" => {
                for &term in &terms {
                    let id = variable(&builder.program, term);
                    builder.then(Statement::Havoc(id, Origin::Uninitialised));
                }
            }
            _ => builder.then(simple(&builder.program, verb, &terms)),
        }
    }
    builder.program
}

fn simple(program: &Program, verb: &str, terms: &[TermId]) -> Statement {
    match (verb, terms) {
        ("set", &[to, value]) => Statement::Assign(variable(program, to), value),
        ("assume", &[condition]) => Statement::Assume(condition),
        ("malloc" | "calloc" | "alloca", &[pointer, size]) => Statement::Allocate {
            pointer: variable(program, pointer),
            size,
            on_heap: verb != "alloca",
            zeroed: verb == "calloc",
        },
        ("free", &[pointer]) => Statement::Release(pointer),
        ("store", &[pointer, value]) => Statement::Store { pointer, value },
        ("fill", &[pointer, byte, length]) => Statement::Fill {
            pointer,
            byte,
            length,
        },
        ("copy", &[to, from, length]) => Statement::Copy { to, from, length },
        _ => panic!("{verb} with {} terms is no statement", terms.len()),
    }
}

fn variable(program: &Program, term: TermId) -> VariableId {
    match *program.terms.node(term) {
        Node::Variable(id, _) => id,
        ref other => panic!("{other:?} is no variable"),
    }
}

/// The reader takes only facts, and computes those that are constant, so the term is wrapped.
fn term(program: &mut Program, text: &str) -> TermId {
    let text = format!("vouch-program 1 invariants define $t (ite b {text} {text})");
    let text = format!("{text} at #0 fact (= $t $t)");
    let Evidence::Invariants(read) = Evidence::parse(text.as_bytes(), program).expect(&text) else {
        unreachable!();
    };
    program.terms = read.terms;
    let choice = program.terms.operands(read.facts[&LocationId(0)][0])[0];
    program.terms.operands(choice)[1]
}

/// After the text, an unrolling shows the first claim and not the second.
#[track_caller]
pub fn holds(text: &str, right: &str, wrong: &str) {
    for (claim, wanted) in [(right, "Valid"), (wrong, "Invalid Safety")] {
        let text = format!("{text}; assert {claim}");
        println!("{text}");
        expect(&script(&text), "unrolling", wanted);
    }
}
