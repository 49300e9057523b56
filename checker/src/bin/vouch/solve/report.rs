//! The answer, as text or JSON.

use serde_json::{Value, json};
use vouch_constraints::smtlib::{Definition, Interpretation, Universe};
use vouch_constraints::{Answer, Model, Problem, board};
use vouch_reports::{printable_lines, tool_json};
use vouch_runtime::Status;
use vouch_source::text::shown;

use super::Run;
use crate::exit;

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;
const LITERALS_PER_LINE: usize = 10;

pub fn conclude(run: &Run, answer: &Answer) -> ! {
    let (status, verdict, reason) = match answer {
        Answer::Satisfiable(_) => (Status::Safe, "sat", None),
        Answer::Unsatisfiable => (Status::Unsafe, "unsat", None),
        Answer::Unknown(reason) => (Status::Unknown, "unknown", Some(reason.to_string())),
        Answer::WrongModel(fault) => {
            let reason = format!("the solver's model is wrong, which is a bug: {fault}");
            (Status::Rejected, "unknown", Some(reason))
        }
    };
    let model = match answer {
        Answer::Satisfiable(model) => Some(model),
        _ => None,
    };
    let warnings = run.problem.get().map_or(&[][..], Problem::warnings);
    if run.arguments.json {
        let mut report = json!({
            "format_version": FORMAT_VERSION,
            "tool": tool_json(),
            "verdict": verdict,
            "reason": reason,
            "model": { "path": run.arguments.file.to_string_lossy(), "sha256": run.sha256.get() },
            "evidence": null,
            "seconds": run.limits.elapsed().as_secs_f64(),
            "warnings": warnings,
        });
        report["solution"] = model.map_or(Value::Null, solution);
        exit::saying(status, format!("{report:#}\n"), false)
    }

    warnings.iter().for_each(|warning| warn(run, warning));
    let lines = match (model, reason) {
        (Some(model), _) => [vec!["SAT".to_owned()], model_lines(run, model)].concat(),
        (None, Some(reason)) => status.headline(&reason),
        (None, None) => vec![
            "UNSAT".to_owned(),
            "there is no certificate: this is the solver's word".to_owned(),
        ],
    };
    exit::saying(status, printable_lines(&lines), false)
}

fn warn(run: &Run, warning: &str) {
    exit::warn(&format!("{}: {warning}", shown(&run.arguments.file)));
}

fn model_lines(run: &Run, model: &Model) -> Vec<String> {
    if run.arguments.board {
        if let Model::Interpretation(interpretation) = model
            && let Some(lines) = board_lines(interpretation)
        {
            return lines;
        }
        warn(run, "no constants named NAME_ROW_COLUMN make a board");
    }
    match model {
        Model::Literals(literals) => {
            let words: Vec<String> = literals.iter().chain(&[0]).map(i32::to_string).collect();
            let line = |words: &[String]| format!("v {}", words.join(" "));
            words.chunks(LITERALS_PER_LINE).map(line).collect()
        }
        Model::Interpretation(Interpretation { sorts, definitions }) => {
            let definitions = definitions.iter().map(Definition::to_string);
            (sorts.iter().map(Universe::to_string).chain(definitions)).collect()
        }
    }
}

fn board_lines(interpretation: &Interpretation) -> Option<Vec<String>> {
    let (boards, rest) = board::lay_out(&interpretation.definitions);
    let sorts = interpretation.sorts.iter().map(Universe::to_string);
    let mut lines: Vec<_> = sorts.chain(rest.iter().map(ToString::to_string)).collect();
    for board in &boards {
        lines.push(format!("{}:", board.name));
        lines.extend(board.lines());
    }
    (!boards.is_empty()).then_some(lines)
}

fn solution(model: &Model) -> Value {
    let universe = |sort: &Universe| json!({ "name": sort.name, "elements": sort.elements });
    let parameter = |(name, sort): &(String, String)| json!({ "name": name, "sort": sort });
    let definition = |definition: &Definition| {
        json!({
            "name": definition.name,
            "parameters": definition.parameters.iter().map(parameter).collect::<Value>(),
            "sort": definition.sort,
            "value": definition.value,
        })
    };
    match model {
        Model::Literals(literals) => json!({ "literals": literals }),
        Model::Interpretation(Interpretation { sorts, definitions }) => json!({
            "sorts": sorts.iter().map(universe).collect::<Value>(),
            "definitions": definitions.iter().map(definition).collect::<Value>(),
        }),
    }
}
