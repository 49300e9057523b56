//! Tests in Test-Comp's exchange format, version 1.1.

use vouch_program_engines::concolic::{Outcome, Test};
use vouch_programs::Violation;
use vouch_reports::programs::witness::architecture;
use vouch_reports::xml::Element;
use vouch_reports::{PRODUCER, now};

use crate::inputs::decimal;
use crate::{MARK, Subject, driver};

/// Validators know the kind of file by its second line.
fn document(
    root: &'static str,
    attributes: &[(&'static str, &str)],
    body: impl Iterator<Item = Element>,
) -> String {
    Element::new(root, attributes)
        .with_children(body)
        .document(&format!(
            "<!DOCTYPE {root} PUBLIC \"+//IDN sosy-lab.org//DTD test-format {root} 1.1//EN\" \
         \"https://sosy-lab.org/test-format/{root}-1.1.dtd\">\n<!-- {MARK} -->\n"
        ))
}

fn element(name: &'static str, text: &str) -> Element {
    Element::new(name, &[]).with_text(&vouch_source::printable(text))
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
        ("producer", PRODUCER),
        ("specification", &subject.goal),
        ("programfile", file),
        ("programhash", &subject.task.source.sha256),
        ("entryfunction", "main"),
        ("architecture", architecture(subject.c().data_model)),
        ("creationtime", &time),
    ];
    let body = elements.map(|(name, text)| element(name, text));
    document("test-metadata", &[], body.into_iter())
}

/// The format has no place for what stubs return.
pub fn test_case(test: &Test) -> String {
    let inputs = test.inputs.iter().filter(|input| !input.is_from_stub());
    let body = inputs.map(|input| element("input", &decimal(input)));
    let attributes: &[_] = match test.outcome {
        Outcome::Fault(fault) if fault.violation == Violation::Error => &[("coversError", "true")],
        _ => &[],
    };
    document("testcase", attributes, body)
}
