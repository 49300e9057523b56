//! The last words of `vouch equiv`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use vouch_checker::{Outcome, Reason, Verdict};
use vouch_circuits::{Lit, Node, Section};
use vouch_miter::{Difference, Miter};
use vouch_reports::circuits::simulation::{Step, each_step};
use vouch_reports::tool_json;
use vouch_runtime::Status;
use vouch_source::printable;
use vouch_source::text::shown;

use super::Arguments;
use crate::exit;

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Default)]
pub struct Files {
    pub manifest: Option<PathBuf>,
    pub waveform: Option<PathBuf>,
}

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    /// `None` if the run ended before both were read.
    pub miter: Option<&'a Miter>,
    pub outcome: &'a Outcome,
    pub files: Files,
    pub elapsed: Duration,
}

/// A difference that the counterexample shows.
struct Shown<'a> {
    difference: &'a Difference,
    step: usize,
    /// For an output, its value on each side.
    values: Option<[String; 2]>,
}

impl<'a> Report<'a> {
    pub fn exit(&self) -> ! {
        let status = Status::of(self.outcome.verdict, self.outcome.reason.as_ref());
        if self.arguments.json {
            exit::saying(status, format!("{}\n", self.json()), false)
        }
        self.warnings().for_each(|warning| exit::warn(warning));
        let lines = self
            .lines(status)
            .into_iter()
            .map(|line| printable(&line) + "\n");
        exit::saying(status, String::from_iter(lines), false)
    }

    fn warnings(&self) -> impl Iterator<Item = &String> {
        self.miter
            .into_iter()
            .flat_map(|it| it.warnings.iter().chain(&it.left_out))
    }

    fn assumptions(&self) -> &[String] {
        self.miter.map_or(&[], |miter| &miter.assumptions)
    }

    fn reason(&self) -> Option<String> {
        match (self.outcome.reason.as_ref()?, self.outcome.warnings.first()) {
            (Reason::DeniedWarning, Some(warning)) => Some(warning.clone()),
            (reason, _) => Some(reason.to_string()),
        }
    }

    /// Those of the first step that has any.
    fn differences(&self) -> Vec<Shown<'a>> {
        let trace = self.outcome.evidence.as_ref().and_then(|it| it.trace());
        let Some((miter, trace)) = self.miter.zip(trace) else {
            return Vec::new();
        };
        let visit = |step: &Step| {
            let all = miter.differences.iter().zip(&miter.circuit.bads);
            let found = all
                .filter(|&(_, &bad)| step.value(bad))
                .map(|(difference, _)| Shown {
                    difference,
                    step: step.time,
                    values: match difference {
                        Difference::Output(_, bits) => Some(
                            bits.clone()
                                .map(|it| number(step, &miter.circuit.outputs[it])),
                        ),
                        Difference::Assumption(_) => None,
                    },
                });
            Some(Vec::from_iter(found))
                .filter(|it| !it.is_empty())
                .map_or(Ok(()), Err)
        };
        each_step(&miter.circuit, trace, visit)
            .err()
            .unwrap_or_default()
    }

    /// A value that the counterexample rests on, and that only one side leaves open.
    fn lone_choice(&self) -> Option<&'a str> {
        let (miter, trace) = (self.miter?, self.outcome.evidence.as_ref()?.trace()?);
        let is_open = |var| miter.lone_choices.contains(&var);
        match miter.circuit.node(vouch_waveforms::open_behind(
            &miter.circuit,
            trace,
            &is_open,
        )?) {
            Node::Input(index) => miter.circuit.name(Section::Input, index),
            Node::Latch(index) => miter.circuit.name(Section::Latch, index),
            _ => None,
        }
    }

    fn lines(&self, status: Status) -> Vec<String> {
        let (old, new) = (shown(&self.arguments.old), shown(&self.arguments.new));
        let mut lines = status.headline(&self.reason().unwrap_or_default());
        match (
            self.outcome.verdict,
            self.outcome.bound,
            self.outcome.statistics.depth,
        ) {
            (Verdict::Bounded, Some(last), _) => {
                lines = vec![
                    "BOUNDED".into(),
                    format!("{old} and {new} agree in steps 0 to {last}"),
                ];
            }
            (Verdict::Safe, ..) => lines.push(format!("{old} and {new} are equivalent")),
            (Verdict::Unknown, _, depth @ 1..)
                if matches!(self.outcome.reason, Some(Reason::Limit(_))) =>
            {
                lines.push(format!("no difference up to step {}", depth - 1));
            }
            _ => {}
        }
        for Shown {
            difference,
            step,
            values,
        } in self.differences()
        {
            let [was, is] = values.unwrap_or_default();
            lines.push(match difference {
                Difference::Output(name, _) => {
                    format!(
                        "{name} differs in step {step}: it is {was} in {old}, and {is} in {new}"
                    )
                }
                Difference::Assumption(name) => {
                    format!("{new} assumes {name}, which a run of {old} breaks in step {step}")
                }
            });
        }
        lines.extend(self.lone_choice().map(|name| {
            format!("that depends on {name}, which is left open; give it a value, or use --reset")
        }));
        lines.extend(self.assumptions().iter().map(|it| format!("assuming {it}")));
        match (&self.files.waveform, self.outcome.verdict) {
            (Some(path), _) => lines.push(format!("see {}", shown(path))),
            (None, Verdict::Unsafe) => lines.push("-o FOLDER writes that run as a waveform".into()),
            _ => {}
        }
        if self.is_certified() {
            lines.push("certified by vouch-certify".into());
        }
        lines
    }

    fn is_certified(&self) -> bool {
        !self.arguments.no_certify && self.outcome.verdict != Verdict::Unknown
    }

    fn json(&self) -> Value {
        let path =
            |path: &Option<PathBuf>| path.as_ref().map(|it| it.to_string_lossy().into_owned());
        let differences = self.differences().into_iter().map(|shown| {
            let (kind, name) = match shown.difference {
                Difference::Output(name, _) => ("output", name),
                Difference::Assumption(name) => ("assumption", name),
            };
            let [old, new] = shown.values.map_or([None, None], |it| it.map(Some));
            json!({ "kind": kind, "name": name, "step": shown.step, "old": old, "new": new })
        });
        json!({
            "format_version": FORMAT_VERSION,
            "tool": tool_json(),
            "verdict": self.outcome.verdict.name(),
            "reason": self.reason(),
            "bound": self.outcome.bound,
            "certified": self.is_certified(),
            "assumptions": self.assumptions(),
            "differences": Value::from_iter(differences),
            "depends_on": self.lone_choice(),
            "manifest": path(&self.files.manifest),
            "waveform": path(&self.files.waveform),
            "warnings": Vec::from_iter(self.warnings()),
            "seconds": self.elapsed.as_secs_f64(),
        })
    }
}

/// Such as `1` or `12'h0a5`, of bits that come lowest first.
fn number(step: &Step, bits: &[Lit]) -> String {
    let digit = |bits: &[Lit]| {
        let value = bits
            .iter()
            .rfold(0, |higher, &bit| 2 * higher + u8::from(step.value(bit)));
        format!("{value:x}")
    };
    let digits = String::from_iter(bits.chunks(4).rev().map(digit));
    match bits.len() {
        1 => digits,
        width => format!("{width}'h{digits}"),
    }
}
