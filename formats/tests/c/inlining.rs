//! The shape of `Program::for_verification`.

use vouch_programs::{Program, Statement, Target};

use super::{assert_well_formed, edges, program};

fn inlined(text: &str) -> Program {
    let inlined = program(text).for_verification();
    assert_well_formed(&inlined);
    inlined
}

fn procedures(program: &Program) -> Vec<&str> {
    program.procedures.iter().map(|it| &it.name[..]).collect()
}

#[test]
fn only_recursive_calls_stay() {
    let program = inlined(
        "int unused(void) { return 1; } int less(int n) { return n - 1; } int odd(int);\n\
         int even(int n) { return !n || odd(less(n)); } int odd(int n) { return n && even(less(n)); }\n\
         int start(void) { return even(less(5)); } int main() { return start(); }",
    );
    assert_eq!(procedures(&program), ["main", "even", "odd"]);
    let calls = edges(&program).filter(|edge| matches!(edge.statement, Statement::Call { .. }));
    assert_eq!(calls.count(), 3);
}

#[test]
fn names_come_from_the_source() {
    let program = inlined(
        "int g;\nvoid f(int n) {\n while (n--) g++; }\nint main() { int x = 1;\n f(x); f(x);\n { int x = 2; f(x); } }",
    );
    let variables: Vec<&str> = program.variables.iter().map(|it| &it.name[..]).collect();
    for name in ["g", "main::x", "main::x~2", "f::n@main"] {
        assert!(variables.contains(&name), "{name}: {variables:?}");
    }
    let names = program.locations.iter().flat_map(|it| it.name.as_deref());
    let heads: Vec<&str> = names.filter(|name| name.starts_with("f:3")).collect();
    assert_eq!(heads, ["f:3@5", "f:3@5.2", "f:3@6"]);
}

#[test]
fn a_tree_of_calls_is_not_expanded_for_ever() {
    let level = |n| format!("void f{}(void) {{ f{n}(); f{n}(); }}\n", n + 1);
    let levels: String = (0..80).map(level).collect();
    let program = inlined(&format!(
        "int x; void f0(void) {{ x++; }}\n{levels}int main() {{ f80(); }}"
    ));
    assert!(program.procedures.len() > 1 && program.locations.len() < 300_000);
}

#[test]
fn a_long_chain_of_calls_keeps_names_short() {
    let levels: String = (0..3000)
        .map(|n| format!("void f{}(void) {{ f{n}(); }}\n", n + 1))
        .collect();
    let program = inlined(&format!(
        "void f0(void) {{}}\n{levels}int main() {{ f3000(); }}"
    ));
    assert!(
        program
            .locations
            .iter()
            .flat_map(|it| &it.name)
            .all(|name| name.len() < 500)
    );
}

#[test]
fn external_calls_are_lowered_and_then_set_aside() {
    let lowered = program("int main() { return elsewhere(); }");
    let is_external =
        |program| edges(program).any(|edge| matches!(edge.statement, Statement::External { .. }));
    let is_unmodelled = |program: &Program| {
        program
            .locations
            .iter()
            .any(|it| matches!(it.target, Some(Target::Unmodelled(_))))
    };
    let inlined = lowered.for_verification();
    assert!(is_external(&lowered) && !is_unmodelled(&lowered));
    assert!(!is_external(&inlined) && is_unmodelled(&inlined));
}
