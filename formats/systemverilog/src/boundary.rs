//! What a simulator needs to know to run a design from outside. No verdict depends on it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use vouch_source::printable;
use vouch_sva::syntax::{Property, Sequence};
use vouch_words::{Operand, Operator};

use crate::Verb;
use crate::graph::{Graph, Origin};
use crate::tree::{Direction, Function, Kind, Part, Role, Statement, Step, Tree, Trigger};

/// How a design was read, how it is driven, and what in it a simulator may not know.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Boundary {
    /// The sources in their order, those of file lists among them.
    pub sources: Vec<PathBuf>,
    /// The folders of included files.
    pub includes: Vec<PathBuf>,
    /// Whether `FORMAL` is defined.
    pub is_formal: bool,
    /// The other macros that were given, with their texts.
    pub defines: Vec<(String, String)>,
    /// The parameters that were given, with their constants.
    pub parameters: Vec<(String, String)>,
    /// The top module's `input` and `inout` ports, in their order, but for a global clock.
    pub inputs: Vec<Input>,
    /// The signals that are marked `gclk`.
    pub global_clocks: Vec<String>,
    /// The signals that are marked `anyconst`.
    pub constants: Vec<String>,
    /// Each idiom that is used, with `file:line` of the statements that use it.
    pub idioms: BTreeMap<Idiom, BTreeSet<String>>,
    /// Why a simulator that is given all this would not run the same design, if so.
    pub caveat: Option<String>,
}

/// A port that is driven from outside.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// The name of its signal.
    pub name: String,
    /// Whether the design may drive it too.
    pub is_inout: bool,
    /// The bits that reach a clock through no register or latch, counted from the lowest.
    pub clock_bits: BTreeSet<usize>,
}

/// What formal tools read, and some simulators do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Idiom {
    /// `$past`, `$rose`, `$fell`, `$stable`, `$changed` or `$sampled`.
    SampledValue,
    /// `assert property`, and its like.
    Concurrent,
    /// A property with more than Booleans, one implication and fixed delays.
    Sequence,
    /// `s_eventually`.
    Eventually,
    /// `$initstate`.
    InitState,
    /// `$anyseq` or `$anyconst`.
    FreeValue,
    /// `$global_clock`.
    GlobalClock,
    /// `if (a) assert (b); else ...`. That `else` is the `if`'s, since `;` is no statement (A.6.3).
    ElseAfterAssertion,
}

impl Boundary {
    /// `clocks` are the levels whose edges count, while registers and latches are still leaves.
    pub(crate) fn new(tree: &Tree, graph: &Graph, clocks: Vec<Operand>) -> Boundary {
        let mut clock_bits = port_bits(graph, clocks);
        let inputs = tree.ports.iter().filter_map(|port| {
            let signal = &tree.signals[port.signal];
            let is_global = signal.role == Some(Role::GlobalClock);
            (port.direction != Direction::Out && !is_global).then(|| Input {
                name: signal.name.clone(),
                is_inout: port.direction == Direction::InOut,
                clock_bits: clock_bits.remove(&signal.name[..]).unwrap_or_default(),
            })
        });
        let marked = |role| {
            let signals = tree.signals.iter().filter(|it| it.role == Some(role));
            signals.map(|it| it.name.clone()).collect()
        };
        Boundary {
            inputs: inputs.collect(),
            global_clocks: marked(Role::GlobalClock),
            constants: marked(Role::AnyConst),
            idioms: idioms(tree),
            caveat: (tree.black_boxes.first()).map(|path| {
                format!(
                    "{} is a black box, whose contents a simulator runs",
                    printable(path)
                )
            }),
            ..Boundary::default()
        }
    }
}

/// By the name of a port, its bits that the roots are computed from.
fn port_bits(graph: &Graph, roots: Vec<Operand>) -> BTreeMap<&str, BTreeSet<usize>> {
    let mut bits = BTreeMap::<_, BTreeSet<_>>::new();
    graph.search(roots, |node| {
        let (word, lowest) = match graph.application(node) {
            Some((Operator::Slice(lowest), &[word])) => (word, lowest),
            _ => (node, 0),
        };
        let Some(Origin::Port(label)) = graph.origin(word) else {
            return Some(Vec::new());
        };
        let of_port = bits.entry(&label.name[..]).or_default();
        of_port.extend(lowest..lowest + graph.width(node));
        None
    });
    bits
}

fn idioms(tree: &Tree) -> BTreeMap<Idiom, BTreeSet<String>> {
    let mut idioms = BTreeMap::<_, BTreeSet<_>>::new();
    for process in &tree.processes {
        let mut place = process.place;
        let events = match &process.trigger {
            Trigger::Events(events) => &events[..],
            _ => &[],
        };
        let events = events.iter().map(|event| Part::Expression(&event.value));
        for part in events.chain(Part::Statement(&process.body).all_called(tree)) {
            if let Part::Statement(statement) = part {
                place = statement.place;
            }
            if let Some(idiom) = idiom(part) {
                idioms.entry(idiom).or_default().insert(tree.source(place));
            }
        }
    }
    idioms
}

fn idiom(part: Part) -> Option<Idiom> {
    use Function::*;
    match (part.step(), part.kind()) {
        (Some(Step::Concurrent { concurrent, .. }), _) => {
            match is_simulated(&concurrent.assertion.property) {
                true => Some(Idiom::Concurrent),
                false => Some(Idiom::Sequence),
            }
        }
        (Some(Step::Check { check, .. }), _) if check.is_eventual => Some(Idiom::Eventually),
        (Some(Step::Check { check, .. }), _) if check.is_concurrent => Some(Idiom::Concurrent),
        (
            Some(Step::If {
                branches,
                otherwise,
                ..
            }),
            _,
        ) => {
            let before_else = &branches[..branches.len() - usize::from(otherwise.is_none())];
            let is_misread = before_else.iter().any(|(_, then)| ends_in_assertion(then));
            is_misread.then_some(Idiom::ElseAfterAssertion)
        }
        (_, Some(Kind::System { function, .. })) => match function {
            Changed | Fell | Past | Rose | Sampled | Stable => Some(Idiom::SampledValue),
            AnyConst | AnySeq => Some(Idiom::FreeValue),
            InitState => Some(Idiom::InitState),
            GlobalClock => Some(Idiom::GlobalClock),
            _ => None,
        },
        _ => None,
    }
}

/// Whether it is of the few forms that Verilator is known to judge rightly.
fn is_simulated(property: &Property) -> bool {
    fn is_fixed(sequence: &Sequence) -> bool {
        match sequence {
            Sequence::Delay {
                before,
                range,
                after,
                ..
            } => {
                range.max == Some(range.min)
                    && before.as_deref().is_none_or(is_fixed)
                    && is_fixed(after)
            }
            _ => matches!(sequence, Sequence::Boolean { .. }),
        }
    }
    let is_plain = |it: &Property| matches!(it, Property::Sequence { sequence, is_strong: None } if is_fixed(sequence));
    match property {
        Property::Implication {
            antecedent,
            consequent,
            ..
        } => is_fixed(antecedent) && is_plain(consequent),
        _ => is_plain(property),
    }
}

/// Whether its text ends with an assertion or an assumption that has no `else` of its own.
fn ends_in_assertion(statement: &Statement) -> bool {
    let is_labelled =
        |it: &Statement| matches!(&it.step, Step::Check { title, .. } if title.label.is_some());
    match &statement.step {
        Step::Check { title, check } => title.verb != Verb::Cover && check.actions[1].is_none(),
        // A label makes a block of its statement.
        Step::Block {
            body,
            label: Some(_),
        } => {
            matches!(&body[..], [only] if is_labelled(only) && ends_in_assertion(only))
        }
        Step::If {
            otherwise: Some(last),
            ..
        } => ends_in_assertion(last),
        _ => false,
    }
}
