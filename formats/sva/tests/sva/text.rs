//! Cases as SystemVerilog. A clock is named only where it differs from the one that flows there.

use std::fmt::Write;

use vouch_circuits::{Circuit, Lit, Section};
use vouch_sva::syntax::{Property, Range, Sequence};
use vouch_systemverilog::Options;
use vouch_test_kit::Sandbox;

use crate::machine::Machine;
use crate::semantics::{clock_of, leading_clock};
use crate::{Atom, Case, INPUTS, Monitors};

const CLOCKS: [&str; 3] = [
    "@(posedge clk)",
    "@(posedge clk iff k1)",
    "@(posedge clk iff k2)",
];

struct Printer<'a>(&'a [Atom]);

fn range(of: Range) -> String {
    format!(
        "{}:{}",
        of.min,
        of.max.map_or("$".into(), |it| it.to_string())
    )
}

fn on(clock: usize, flowing: usize, text: String) -> String {
    format!(
        "({} {text})",
        if clock == flowing { "" } else { CLOCKS[clock] }
    )
}

impl Printer<'_> {
    fn atom(&self, value: usize) -> String {
        match self.0[value] {
            Atom::Constant(value) => format!("1'b{}", u8::from(value)),
            Atom::Signal(signal, value) => {
                format!("{}{}", if value { "" } else { "!" }, INPUTS[signal])
            }
            Atom::Both(a, b) => format!("{} && {}", INPUTS[a], INPUTS[b]),
            Atom::Data => "d".into(),
            Atom::IsData(local) => format!("x{local} == d"),
            Atom::IsOdd(local) => format!("x{local}[0]"),
            Atom::Successor(local) => format!("x{local} + 1"),
        }
    }

    fn sequence(&self, of: &Sequence, flowing: usize) -> String {
        let clock = clock_of(of, false);
        let inner = |it: &Sequence| self.sequence(it, clock);
        let text = match *of {
            Sequence::Boolean { value, .. } => self.atom(value),
            Sequence::Delay {
                ref before,
                range: span,
                ref after,
                ..
            } => {
                let before = before.as_deref().map_or(String::new(), inner);
                format!("{before} ##[{}] {}", range(span), inner(after))
            }
            Sequence::Repeat {
                ref body,
                range: span,
            } => format!("{} [*{}]", inner(body), range(span)),
            Sequence::Goto {
                value, range: span, ..
            } => format!("{} [->{}]", self.atom(value), range(span)),
            Sequence::Nonconsecutive {
                value, range: span, ..
            } => format!("{} [={}]", self.atom(value), range(span)),
            Sequence::Binary {
                op,
                ref left,
                ref right,
            } => {
                format!(
                    "{} {} {}",
                    inner(left),
                    format!("{op:?}").to_lowercase(),
                    inner(right)
                )
            }
            Sequence::Throughout { value, ref body } => {
                format!("{} throughout {}", self.atom(value), inner(body))
            }
            Sequence::FirstMatch { ref body } => format!("first_match({})", inner(body)),
            Sequence::Assign {
                ref body,
                local,
                value,
            } => format!("({}, x{local} = {})", inner(body), self.atom(value)),
            Sequence::Declare {
                local,
                value,
                ref body,
            } => format!("x{local} = {}; {}", self.atom(value), inner(body)),
        };
        on(clock, flowing, text)
    }

    fn property(&self, of: &Property, flowing: usize) -> String {
        let clock = leading_clock(of);
        let inner = |it: &Property| self.property(it, clock);
        let strong = |is_strong| if is_strong { "s_" } else { "" };
        let text = match *of {
            Property::True | Property::Declare { .. } => {
                unreachable!("these cannot be written here")
            }
            Property::Sequence {
                ref sequence,
                is_strong,
            } => {
                let strength = is_strong.map_or("", |it| if it { "strong" } else { "weak" });
                format!("{strength}({})", self.sequence(sequence, clock))
            }
            Property::Not { ref body } => format!("not {}", inner(body)),
            // `and` and `or` of two sequences would be a sequence.
            Property::Binary {
                op,
                ref left,
                ref right,
            } => {
                let guard = if matches!(**left, Property::Sequence { .. }) {
                    "not not"
                } else {
                    ""
                };
                format!(
                    "({guard} {}) {} {}",
                    inner(left),
                    format!("{op:?}").to_lowercase(),
                    inner(right)
                )
            }
            Property::Implication {
                ref antecedent,
                is_overlapped,
                ref consequent,
            }
            | Property::FollowedBy {
                ref antecedent,
                is_overlapped,
                ref consequent,
            } => {
                let arrows = if matches!(of, Property::Implication { .. }) {
                    ["|=>", "|->"]
                } else {
                    ["#=#", "#-#"]
                };
                let arrow = arrows[usize::from(is_overlapped)];
                format!(
                    "{} {arrow} {}",
                    self.sequence(antecedent, clock),
                    inner(consequent)
                )
            }
            Property::If {
                value,
                ref then,
                ref otherwise,
                ..
            } => match otherwise.as_deref().map(inner) {
                Some(other) if value % 2 == 0 => {
                    format!(
                        "case (1'({})) 0: {other}; default: {}; endcase",
                        self.atom(value),
                        inner(then)
                    )
                }
                Some(other) => format!("if ({}) {} else {other}", self.atom(value), inner(then)),
                None => format!("if ({}) {}", self.atom(value), inner(then)),
            },
            Property::Always {
                range: span,
                is_strong,
                ref body,
                ..
            } => match span.max == Some(span.min) {
                true => format!(
                    "{}nexttime [{}] {}",
                    strong(is_strong),
                    span.min,
                    inner(body)
                ),
                false => format!(
                    "{}always [{}] {}",
                    strong(is_strong),
                    range(span),
                    inner(body)
                ),
            },
            Property::Eventually {
                range: span,
                is_strong,
                ref body,
                ..
            } => {
                format!(
                    "{}eventually [{}] {}",
                    strong(is_strong),
                    range(span),
                    inner(body)
                )
            }
            Property::Until {
                ref left,
                ref right,
                is_strong,
                is_inclusive,
                ..
            } => {
                let with = if is_inclusive { "_with" } else { "" };
                format!(
                    "{} {}until{with} {}",
                    inner(left),
                    strong(is_strong),
                    inner(right)
                )
            }
            Property::Abort {
                accepts,
                value,
                clock,
                ref body,
            } => {
                let (sync, verb) = (
                    clock.map_or("", |_| "sync_"),
                    if accepts { "accept" } else { "reject" },
                );
                format!("{sync}{verb}_on ({}) {}", self.atom(value), inner(body))
            }
        };
        on(clock, flowing, text)
    }
}

/// It takes clock 0 from its surroundings.
pub fn declaration(case: &Case, name: &str) -> String {
    let (printer, mut property) = (Printer(&case.atoms), &case.assertion.property);
    let mut text = format!("property {name};");
    while let Property::Declare { local, value, body } = property {
        write!(text, " logic [1:0] x{local} = {};", printer.atom(*value)).unwrap();
        property = body;
    }
    if let Some(disable) = case.assertion.disable {
        write!(text, " disable iff ({})", printer.atom(disable)).unwrap();
    }
    format!("{text} {}; endproperty", printer.property(property, 0))
}

pub fn monitors(cases: &[Case]) -> Vec<Monitors> {
    let mut text = format!(
        "module top (input clk, a, b, c, k1, k2, s, input [1:0] d); default clocking {}; endclocking\n",
        CLOCKS[0]
    );
    for (index, case) in cases.iter().enumerate() {
        text += &declaration(case, &format!("p{index}"));
        for verb in ["assert", "assume", "cover"] {
            write!(text, " {verb}_{index}: {verb} property (p{index});").unwrap();
        }
        text.push('\n');
    }
    let sandbox = Sandbox::with(&[("top.sv", &format!("{text}endmodule"))]);
    let options = Options {
        omits_triggers: true,
        ..Options::default()
    };
    let design = vouch_systemverilog::read(&[sandbox.path("top.sv")], &options, |_| false);
    let design = design.unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(
        design.unchecked.is_empty(),
        "{:?}\n{text}",
        design.unchecked
    );
    let circuit = &design.bits().unwrap().circuit;
    let letter = INPUTS.map(|name| position(circuit, Section::Input, name).unwrap());
    let justice = circuit.justice.concat();
    let pair = |name: String,
                (of_steps, idle): (Section, Lit),
                steps: &[Lit],
                of_runs: Section,
                runs: &[Lit]| {
        let live = [format!("{name}$live"), name.clone()]
            .iter()
            .find_map(|it| position(circuit, of_runs, it));
        let first = position(circuit, of_steps, &name).map_or(idle, |it| steps[it]);
        Some((
            Machine::new(circuit, first, &letter),
            live.map(|it| Machine::new(circuit, runs[it], &letter)),
        ))
    };
    let of_case = |index| Monitors {
        assertion: pair(
            format!("assert_{index}"),
            (Section::Bad, Lit::FALSE),
            &circuit.bads,
            Section::Justice,
            &justice,
        ),
        assumption: pair(
            format!("assume_{index}"),
            (Section::Constraint, Lit::TRUE),
            &circuit.constraints,
            Section::Fairness,
            &circuit.fairness,
        ),
        cover: pair(
            format!("cover_{index}"),
            (Section::Bad, Lit::FALSE),
            &circuit.bads,
            Section::Justice,
            &[],
        )
        .map(|it| it.0),
    };
    (0..cases.len()).map(of_case).collect()
}

fn position(circuit: &Circuit, section: Section, name: &str) -> Option<usize> {
    let found = circuit
        .symbols
        .iter()
        .find(|(entry, own)| entry.0 == section && *own == name);
    found.map(|(entry, _)| entry.1)
}
