//! The examples, and small designs that a synthesis front end misreads.

use vouch_systemverilog::{Options, Verb};
use vouch_test_kit::{project, table};

use crate::failing;

#[test]
fn each_trap_gets_its_answer() {
    for row in table("formats/systemverilog/tests/designs/expected.tsv") {
        let [file, parameter, expected] = &row[..] else {
            panic!("{row:?}")
        };
        let parameters = parameter
            .split_once('=')
            .map(|(name, value)| (name.into(), value.into()));
        let options = Options {
            parameters: Vec::from_iter(parameters),
            omits_triggers: true,
            ..Options::default()
        };
        let path = project()
            .join("formats/systemverilog/tests/designs")
            .join(file);
        let answer = match vouch_systemverilog::read(&[path], &options, |_| false) {
            Err(error) => error.to_string(),
            Ok(design) if design.properties.is_empty() && design.unchecked.len() == 1 => {
                "unchecked".into()
            }
            Ok(design) if design.properties.len() != 1 => format!("{:?}", design.properties),
            Ok(design) if failing(&design).is_empty() => "holds".into(),
            Ok(_) => "fails".into(),
        };
        assert!(answer.contains(expected), "{file}: {answer}");
    }
}

#[test]
fn only_the_broken_examples_fail_within_ten_steps() {
    let served = [0, 1, 2, 3].map(|client| format!("client[{client}].rules.served"));
    let examples = [
        ("fifo", vec!["data_in_order".to_owned()]),
        ("arbiter", served.to_vec()),
        ("skid", vec!["nothing_lost".to_owned()]),
        ("pipeline", vec!["right_value".to_owned()]),
    ];
    for (top, faults) in examples {
        for (suffix, faults) in [("", &[][..]), ("_broken", &faults)] {
            let path = project().join(format!("examples/{top}{suffix}.sv"));
            let design =
                vouch_systemverilog::read(&[path], &Options::default(), |_| false).unwrap();
            assert!(
                design.warnings.is_empty()
                    && design.unchecked.is_empty()
                    && design.steps_are_cycles
            );
            let mut failing = failing(&design);
            let is_cover = |name: &String| {
                design
                    .properties
                    .iter()
                    .any(|it| it.name == *name && it.verb == Verb::Cover)
            };
            failing.retain(|name| !is_cover(name));
            assert_eq!(failing, faults, "{top}{suffix}");
        }
    }
}
