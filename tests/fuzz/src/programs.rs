//! Blade's automata, C with its contracts, and property files.

use std::collections::HashSet;

use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::program::certify;
use vouch_evidence::programs::{Bounds, Counterexample, Evidence};
use vouch_programs::{Edge, Node, ProcedureId, Program, Sort, Statement, VariableId, blade};

use crate::evidence::{proven, within};
use crate::refusal::accepted;

pub fn blade(input: &[u8]) -> bool {
    let program = accepted(input, blade::parse(input, "fuzz.cfa"));
    program.inspect(check_program).is_some()
}

pub fn c(input: &[u8]) -> bool {
    if has_long_range(input) {
        return false;
    }
    // The length chooses the options, so that an input stays plain C.
    let model = [DataModel::Ilp32, DataModel::Lp64][input.len() % 2];
    let specification = match input.len() % 5 {
        0 => Specification::UnreachCall("reach_error".to_owned()),
        _ => Specification::Default,
    };
    let options = c::Options {
        specification,
        data_model: Some(model),
        ..c::Options::default()
    };
    let unit = accepted(input, c::read_plain(input, &options));
    unit.inspect(|unit| check_program(&unit.program)).is_some()
}

/// A designator such as `[0 ... 65535]` is within the limits, but takes seconds.
fn has_long_range(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut ends = (text.split("...").skip(1)).filter_map(|rest| rest.split_once(']'));
    ends.any(|(end, _)| end.trim().parse().is_ok_and(|end: u64| end > 1000))
}

pub fn property(input: &[u8]) -> bool {
    let specification = accepted(input, Specification::parse(input));
    let text = String::from_utf8_lossy(input);
    let unmarked = text.trim_start_matches('\u{feff}');
    let twice = [input, b"\n", unmarked.as_bytes()].concat();
    let check = |once: &Specification| {
        let expected = match once {
            Specification::Unreachable(ways) => {
                Specification::Unreachable([&ways[..], ways].concat())
            }
            _ => once.clone(),
        };
        assert_eq!(Specification::parse(&twice), Ok(expected));
    };
    specification.inspect(check).is_some()
}

/// It is well formed before and after inlining, and the certifier cannot be made to say both
/// that it is safe and that it is not.
fn check_program(program: &Program) {
    check_form(program);
    let program = &program.for_verification();
    check_form(program);
    let all_zeros = Evidence::Counterexample(Counterexample::default());
    let no_loop_repeats = Evidence::Unrolling(Bounds::default());
    let claims = [all_zeros, no_loop_repeats].map(|it| proven(&certify(program, &it, &within(3))));
    assert!(claims.contains(&None));
}

/// What the documentation of [`Program`] promises to the engines.
fn check_form(program: &Program) {
    check_names(program.variables.iter().map(|variable| &variable.name));
    check_names(program.statics.iter().map(|object| &object.name));
    check_names(program.locations.iter().flat_map(|location| &location.name));
    for location in &program.locations {
        let procedure = program.procedure(location.procedure);
        assert!(program.location(procedure.exit).edges.is_empty());
        assert!(location.target.is_none() || location.edges.is_empty());
        assert!((location.position.file as usize) < program.files.len());
        for Edge { statement, to, .. } in &location.edges {
            assert!(program.location(*to).procedure == location.procedure);
            assert!(*to != procedure.entry);
            assert!(location.edges.len() == 1 || matches!(statement, Statement::Assume(_)));
            check_statement(program, location.procedure, statement);
        }
    }
}

fn check_names<'a>(names: impl Iterator<Item = &'a String>) {
    let mut seen = HashSet::new();
    for name in names {
        let is_word = !name.is_empty() && !name.contains([' ', '\t', '\n', '(', ')']);
        assert!(is_word && seen.insert(name), "the name {name:?}");
    }
}

fn check_statement(program: &Program, within: ProcedureId, statement: &Statement) {
    let terms = &program.terms;
    let sort_of = |variable: VariableId| program.variable(variable).sort;
    let is_visible =
        |variable| (program.variable(variable).procedure).is_none_or(|it| it == within);
    assert!(statement.assigned().is_none_or(is_visible), "{statement:?}");
    for term in terms.cone(statement.terms()) {
        if let Node::Variable(variable, sort) = *terms.node(term) {
            assert!(
                is_visible(variable) && sort == sort_of(variable),
                "{statement:?}"
            );
        }
    }
    match *statement {
        Statement::Assume(condition) => assert_eq!(terms.sort(condition), Sort::Bool),
        Statement::Assign(variable, value) => assert_eq!(terms.sort(value), sort_of(variable)),
        Statement::Store { value, .. } => assert!(terms.sort(value).bytes().is_some()),
        Statement::Call {
            procedure,
            ref arguments,
            result,
        } => {
            let callee = program.procedure(procedure);
            let given = arguments.iter().map(|&argument| terms.sort(argument));
            assert!(given.eq(callee.parameters.iter().copied().map(sort_of)));
            assert!(result.is_none() || result.map(sort_of) == callee.result.map(sort_of));
        }
        _ => {}
    }
}
