//! Reading C. What the programs then do is tested in `checker/programs/tests/gcc`.

mod building;
mod errors;
mod inlining;
mod scale;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use vouch_c::{self as c, DataModel, Specification, Unit};
use vouch_programs::{Edge, Node, Operator, Program, Role, Statement};
use vouch_source::{Error, Source};

fn read_in(folder: &Path, text: impl AsRef<[u8]>) -> Result<Unit, Error> {
    let path = folder.join("test.c");
    fs::write(&path, text).unwrap();
    read_file(&path, Specification::Default, DataModel::Ilp32)
}

fn read_file(path: &Path, specification: Specification, model: DataModel) -> Result<Unit, Error> {
    let options = c::Options {
        specification,
        data_model: Some(model),
        ..c::Options::default()
    };
    let source = &Source::load(path).unwrap();
    c::read(&[c::File { path, source }], &options)
}

fn read(text: impl AsRef<[u8]>) -> Result<Unit, Error> {
    read_in(tempfile::tempdir().unwrap().path(), text)
}

fn program(text: impl AsRef<[u8]>) -> Program {
    let program = read(text).unwrap().program;
    assert_well_formed(&program);
    program
}

fn edges(program: &Program) -> impl Iterator<Item = &Edge> {
    program
        .locations
        .iter()
        .flat_map(|location| &location.edges)
}

/// What `automaton.rs` promises.
fn assert_well_formed(program: &Program) {
    let variables: Vec<_> = program.variables.iter().map(|it| &it.name).collect();
    let locations: Vec<_> = program.locations.iter().flat_map(|it| &it.name).collect();
    for names in [variables, locations] {
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{names:?}");
        assert!(!names.iter().any(|name| name.contains([' ', '(', ')'])));
    }
    for procedure in &program.procedures {
        assert!(edges(program).all(|edge| edge.to != procedure.entry));
        assert!(program.location(procedure.exit).edges.is_empty());
    }
    for location in &program.locations {
        assert!(location.target.is_none() || location.edges.is_empty());
        for edge in &location.edges {
            assert_eq!(program.location(edge.to).procedure, location.procedure);
            assert!(location.edges.len() == 1 || matches!(edge.statement, Statement::Assume(_)));
            let cone = program.terms.cone(edge.statement.terms());
            let read = cone
                .iter()
                .filter_map(|&term| match program.terms.node(term) {
                    Node::Variable(variable, _) => Some(*variable),
                    _ => None,
                });
            for variable in read.chain(edge.statement.assigned()) {
                let owner = program.variable(variable).procedure;
                assert!(owner.is_none_or(|owner| owner == location.procedure));
            }
        }
    }
}

/// Each step that the source shows, as `file:line:column text`.
fn steps(program: &Program) -> BTreeSet<String> {
    let step = |edge: &Edge| {
        let (Role::Step(text) | Role::Branch(text, true) | Role::Enter(text)) = &edge.role else {
            return None;
        };
        let at = edge.position;
        let file = Path::new(&program.files[at.file as usize]).file_name()?;
        Some(format!(
            "{}:{}:{} {text}",
            file.display(),
            at.line,
            at.column
        ))
    };
    edges(program).filter_map(step).collect()
}

#[test]
fn positions_are_those_in_the_users_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("own.h"),
        "int x;\nvoid f(void) {\n  x = 9;\n}\n",
    )
    .unwrap();
    let text = "#include \"own.h\"\n#define TWO (1 + 1)\nint main() {\n\
        \tx = TWO;  /* é */  f();   x = TWO;\n  /* a\n  b */ if (x  >  1)\n#line 500 \"other.c\"\n x++;\n}";
    let expected = [
        "own.h:3:3 x = 9",
        "test.c:4:2 x = (1 + 1)",
        "test.c:4:21 f",
        "test.c:4:28 x = (1 + 1)",
        "test.c:6:8 x > 1",
        "other.c:500:2 x++",
    ];
    for saved in [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let unit = read_in(folder.path(), saved).unwrap();
        assert_eq!(steps(&unit.program), expected.map(str::to_owned).into());
    }
}

#[test]
fn bytes_that_are_not_utf8_stay_as_they_are() {
    program(
        b"/* \xe9 */ _Static_assert(sizeof \"\xe9\" == 2 && '\xe9' == -23, \"\"); int main() {}",
    );
}

#[test]
fn the_result_does_not_depend_on_where_the_file_is() {
    let text = "#include <assert.h>\n#include <stdlib.h>\nint main() { assert(malloc(1)); }";
    let [mut first, second] = [(); 2].map(|()| read(text).unwrap());
    assert_eq!(first.preprocessed, second.preprocessed);
    first.program.files[0].clone_from(&second.program.files[0]);
    assert_eq!(format!("{first:?}"), format!("{second:?}"));
}

#[test]
fn glibcs_declarations_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let headers = "assert ctype errno inttypes limits math pthread setjmp signal stdarg stddef stdio stdlib string time unistd";
    let mut text: String = headers
        .split(' ')
        .map(|name| format!("#include <{name}.h>\n"))
        .collect();
    text += "int main(void) { int *p = malloc(sizeof(FILE)); assert(p); free(p); }\n";
    let (original, path) = (folder.path().join("all.c"), folder.path().join("all.i"));
    fs::write(&original, text).unwrap();
    for model in [DataModel::Ilp32, DataModel::Lp64] {
        let mut gcc = std::process::Command::new("gcc");
        gcc.arg(format!("-m{}", model.pointer_bits()))
            .arg("-E")
            .arg(&original)
            .arg("-o");
        assert!(gcc.arg(&path).status().unwrap().success());
        let program = read_file(&path, Specification::Default, model)
            .unwrap()
            .program;
        let targets: Vec<_> = program.locations.iter().flat_map(|it| &it.target).collect();
        let targets = format!("{targets:?}");
        assert!(
            targets.contains("Assertion") && !targets.contains("Unmodelled"),
            "{targets}"
        );
    }
}

#[test]
fn conditions_without_effects_are_single_terms() {
    let program =
        program("int a, b; int main() { if (a < b && !(a == 1 || b)) a = b > 2 ? a : b; }");
    let assumes = edges(&program).filter(|edge| matches!(edge.statement, Statement::Assume(_)));
    assert_eq!(assumes.count(), 2);
    let terms = program
        .terms
        .cone(edges(&program).flat_map(|edge| edge.statement.terms()));
    let is_choice = |&&term: &&_| {
        matches!(
            program.terms.node(term),
            Node::Apply(Operator::IfThenElse, _)
        )
    };
    assert_eq!(terms.iter().filter(is_choice).count(), 1);
    assert_eq!(program.variables.len(), 2);
}

#[test]
fn checks_that_cannot_fail_are_left_out() {
    let targets = |index: &str| {
        let text = format!(
            "struct {{ int a[4]; }} s; int i; int main() {{ int x, *p = 0; s.a[{index}] = (unsigned)(i / 2) << 3; *&x = 1; }}"
        );
        program(text)
            .locations
            .iter()
            .filter(|it| it.target.is_some())
            .count()
    };
    assert_eq!((targets("3"), targets("4"), targets("i")), (0, 1, 2));
}

#[test]
fn a_harness_learns_what_is_undefined() {
    let unit = read(
        "typedef unsigned long size; size __VERIFIER_nondet_size_t(void); char __VERIFIER_nondet_char(void);\n\
         void reach_error(void) {} int main() { __VERIFIER_assume(__VERIFIER_nondet_size_t()); reach_error(); }",
    );
    let undefined = unit.unwrap().undefined;
    let undefined: Vec<_> = undefined
        .iter()
        .map(|it| format!("{} {}", it.result, it.name))
        .collect();
    assert_eq!(
        undefined,
        [
            "int __VERIFIER_assume",
            "char __VERIFIER_nondet_char",
            "unsigned long __VERIFIER_nondet_size_t"
        ]
    );
}

#[test]
fn ignored_annotations_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.c");
    fs::write(folder.path().join("own.h"), "//@ lemma unsupported;").unwrap();
    for (start, expected) in [
        ("/*@ requires \\true; */", true),
        ("#include \"own.h\"", true),
        ("/* requires \\true; */", false),
        ("#if 0\n/*@ requires \\true; */\n#endif", false),
    ] {
        fs::write(&path, format!("{start}\nint main() {{}}")).unwrap();
        let unit = read_file(&path, Specification::WithoutContracts, DataModel::Lp64).unwrap();
        assert_eq!(unit.ignores_contracts, expected, "{start}");
        assert!(unit.contracts.is_none());
    }
}

#[test]
fn c_is_recognised_by_the_extension() {
    let is_c = |name| c::is_c(Path::new(name));
    assert_eq!(["a.c", "b/a.i", "a.c.gz"].map(is_c), [true; 3]);
    assert_eq!(["a.cfa", "a.c/b", "c", "a.aig.gz"].map(is_c), [false; 4]);
}

#[test]
fn property_files_are_read() {
    let line = |formula| format!("CHECK( init(main()), LTL({formula}) )\r\n\r\n");
    let parse =
        |text: String| Specification::parse(text.as_bytes()).map_err(|error| error.to_string());
    let (call, free) = (line("G ! call(reach_error())"), line("G valid-free"));
    assert_eq!(
        parse(format!("\u{feff}{call}")),
        Ok(Specification::UnreachCall("reach_error".into()))
    );
    let memory = Specification::MemorySafety {
        deref: false,
        free: true,
        memtrack: true,
    };
    assert_eq!(parse(free.clone() + &line("G valid-memtrack")), Ok(memory));
    assert_eq!(parse(line("G ! overflow")), Ok(Specification::NoOverflow));
    assert_eq!(
        parse(line("G valid-memcleanup")),
        Ok(Specification::Cleanup)
    );
    for (text, expected) in [
        (
            free.clone() + &line("F end"),
            "line 3: the property \"F end\" is not supported",
        ),
        (
            free.clone() + &line("G ! overflow"),
            "line 3: only valid-deref, valid-free and valid-memtrack can be combined",
        ),
        (free.clone() + &call, "line 3: only valid-deref"),
        (call.clone() + &free, "line 3: only valid-deref"),
        (call.replace("main", "start"), "line 1: runs start at main"),
        ("valid-free".into(), "line 1: expected CHECK"),
        ("\n".into(), "there is no property"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}
