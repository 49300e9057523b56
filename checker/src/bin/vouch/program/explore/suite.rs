//! Tests in Test-Comp's exchange format, version 1.1.

use vouch_program_engines::concolic::{Outcome, Test};
use vouch_programs::Violation;
use vouch_source::text::for_markup;

use super::inputs::decimal;
use super::subject::Subject;
use super::{MARK, driver};
use crate::naming::now;
use crate::program::svcomp::architecture;

const GOAL: &str = "COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )";

/// Validators know the kind of file by its second line.
fn document(root: &str, attributes: &str, body: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n\
         <!DOCTYPE {root} PUBLIC \"+//IDN sosy-lab.org//DTD test-format {root} 1.1//EN\" \
         \"https://sosy-lab.org/test-format/{root}-1.1.dtd\">\n\
         <!-- {MARK} -->\n<{root}{attributes}>\n{body}</{root}>\n"
    )
}

fn element(name: &str, text: &str) -> String {
    let text = for_markup(text);
    format!("  <{name}>{text}</{name}>\n")
}

pub fn metadata(subject: &Subject) -> String {
    let file = if subject.has_driver {
        driver::FILE
    } else {
        &subject.source.name
    };
    let time = now();
    let elements = [
        ("sourcecodelang", "C"),
        ("producer", concat!("Vouch ", env!("CARGO_PKG_VERSION"))),
        ("specification", GOAL),
        ("programfile", file),
        ("programhash", &subject.task.source.sha256),
        ("entryfunction", "main"),
        ("architecture", architecture(subject.c().data_model)),
        ("creationtime", &time),
    ];
    let body = elements.map(|(name, text)| element(name, text));
    document("test-metadata", "", &body.concat())
}

/// The format has no place for what stubs return.
pub fn test_case(test: &Test) -> String {
    let inputs = test.inputs.iter().filter(|input| !input.is_from_stub());
    let body: String = (inputs.map(|input| element("input", &decimal(input)))).collect();
    let attributes = match test.outcome {
        Outcome::Fault(fault) if fault.violation == Violation::Error => " coversError=\"true\"",
        _ => "",
    };
    document("testcase", attributes, &body)
}
