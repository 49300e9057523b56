//! Turns each assertion, assumption and cover into conditions, with their names and sources.

use std::collections::BTreeMap;
use std::path::Path;

use vouch_circuits::Section;
use vouch_source::printable;
use vouch_sva::{Error, Move};
use vouch_words::{Operand, Sort};

use super::controls::Controls;
use super::monitors::Monitors;
use super::rules::{Rules, Treatment};
use super::runs::Run;
use super::ticks::Obligation;
use crate::design::Label;
use crate::graph::{FALSE, Graph, Origin};
use crate::tree::{Place, Refusal, Title, Tree};
use crate::{Property, Unchecked, Verb, names};

/// In the order of their sources.
#[derive(Default)]
pub struct Listing {
    pub conditions: Vec<(Property, Operand)>,
    pub unchecked: Vec<Unchecked>,
    /// For a comparison: whether the design is being reset.
    pub resets: Option<Operand>,
}

/// One condition of a statement.
pub struct Part {
    pub name: String,
    pub verb: Verb,
    pub section: Section,
    pub bit: Operand,
    pub is_late: bool,
    pub moves: Vec<Move>,
    pub looks_ahead: bool,
}

impl Part {
    pub fn new(name: &str, verb: Verb, section: Section, bit: Operand) -> Part {
        Part {
            name: name.to_owned(),
            verb,
            section,
            bit,
            is_late: false,
            moves: Vec::new(),
            looks_ahead: false,
        }
    }

    /// `happens` says that the statement fails in this step, or that a cover is reached.
    pub fn of_step(
        graph: &mut Graph,
        name: &str,
        mut happens: Operand,
        treatment: Treatment,
        is_late: bool,
    ) -> Part {
        if is_late && happens != FALSE {
            happens = graph.delayed(happens, Some(FALSE), format!("{name}$late"));
        }
        let counts = graph.has_come_to(treatment.counts_from);
        let happens = graph.and(happens, counts);
        let (section, bit) = match treatment.verb {
            Verb::Assume => (Section::Constraint, !happens),
            _ => (Section::Bad, happens),
        };
        Part {
            is_late,
            ..Part::new(name, treatment.verb, section, bit)
        }
    }

    fn at(self, source: String) -> (Property, Operand) {
        let Part {
            name,
            verb,
            section,
            bit,
            is_late,
            moves,
            looks_ahead,
        } = self;
        (
            Property {
                name,
                source,
                verb,
                section,
                is_late,
                is_control: false,
                moves,
                looks_ahead,
            },
            bit,
        )
    }
}

pub fn lower(
    tree: &Tree,
    monitors: &mut Monitors,
    runs: &[Run],
    checks: Vec<Obligation>,
    rules: &Rules,
    controls: &Controls,
) -> Result<Listing, Refusal> {
    let mut all = Vec::new();
    for check in checks {
        let of_monitor = check.temporal.iter().flat_map(|it| &it.sampler.ticks);
        let is_idle = of_monitor
            .chain(&check.tick)
            .any(|tick| tick.levels.is_empty());
        all.push((
            check.place,
            name(tree, check.title, check.instance, check.place),
            check.treatment.verb,
            match is_idle && check.treatment.verb == Verb::Assert {
                true => Err("its clock is a constant".to_owned()),
                false => Ok(check),
            },
        ));
    }
    for run in runs {
        for it in &run.effects.skipped {
            let name = name(tree, &it.title, &run.process.instance, it.place);
            let verb = rules.verb_of_unchecked(&it.title, &run.process.instance);
            all.extend(verb.map(|verb| (it.place, name, verb, Err(it.reason.clone()))));
        }
    }
    all.sort_by_cached_key(|(place, name, ..)| {
        (
            &tree.files[place.file],
            place.line,
            place.column,
            name.clone(),
        )
    });
    number_copies(all.iter_mut().map(|(_, name, ..)| ((), name)).collect());

    let mut listing = Listing::default();
    for (place, name, verb, check) in all {
        let source = tree.source(place);
        let parts = match check {
            Err(reason) => Err(reason),
            Ok(check) => match check
                .temporal
                .as_ref()
                .map(|it| monitors.parts(&name, &check, it))
            {
                None => Ok(vec![condition(monitors, &name, &check)]),
                Some(Err(error @ Error::TooLarge(_))) => {
                    return Err(place.refuse(error.to_string()));
                }
                Some(parts) => parts.map_err(|error| error.to_string()),
            },
        };
        match parts {
            Ok(parts) => {
                (listing.conditions).extend(parts.into_iter().map(|it| it.at(source.clone())))
            }
            Err(reason) => listing.unchecked.push(Unchecked {
                name,
                source,
                verb,
                reason,
            }),
        }
    }
    (listing.conditions).sort_by_key(|(it, _)| names::triggered_by(&it.name).is_some());
    // Assumptions that conflict at an edge only keep that edge from coming, which must be noticed.
    let minds_stops = (listing.conditions.iter().chain(&controls.conditions))
        .any(|(it, _)| it.section != Section::Bad);
    let Monitors { graph, clocks, .. } = monitors;
    if minds_stops && !clocks.steps_are_cycles {
        // A run in which a clock stops is not fair.
        for (level, clock) in clocks.ports.clone() {
            let label = graph.origin(clock.port).and_then(Origin::label);
            let name = label.map(|it| it.bit(clock.bit, false)).unwrap_or_default();
            let edge = if level.is_negated() { "falls" } else { "rises" };
            let (name, bit) = (
                printable(&format!("{name}${edge}")),
                clocks.rises(graph, level, level),
            );
            let part = Part::new(&name, Verb::Assume, Section::Fairness, bit);
            listing.conditions.push(part.at(tree.source(tree.place)));
        }
    }
    Ok(listing)
}

/// Tells equal names with equal keys apart, by appending `#1`, `#2` and so on.
pub fn number_copies<K: Ord>(names: Vec<(K, &mut String)>) {
    let mut copies = BTreeMap::<_, Vec<_>>::new();
    for (key, name) in names {
        copies.entry((key, name.clone())).or_default().push(name);
    }
    for alike in copies.into_values().filter(|alike| alike.len() > 1) {
        for (number, name) in (1..).zip(alike) {
            *name += &format!("#{number}");
        }
    }
}

fn name(tree: &Tree, title: &Title, instance: &str, place: Place) -> String {
    printable(&title.label.clone().unwrap_or_else(|| {
        let file = Path::new(&tree.files[place.file])
            .file_name()
            .unwrap_or_default();
        let keyword = format!("{:?}", title.verb).to_lowercase();
        format!("{instance}{keyword}@{}:{}", file.display(), place.line)
    }))
}

/// That of a statement that needs no monitor.
fn condition(monitors: &mut Monitors, name: &str, check: &Obligation) -> Part {
    let (
        Monitors {
            graph,
            clocks,
            resets,
            ..
        },
        treatment,
    ) = (monitors, check.treatment);
    let (has_started, verb) = (graph.has_come_to(treatment.starts_in), treatment.verb);
    let mut is_reached = graph.and(check.is_reached, has_started);
    if verb != Verb::Assume {
        is_reached = graph.and(is_reached, !*resets);
    }
    let ends_step = (check.tick.as_ref()).is_some_and(|tick| clocks.ends_each_step(tick));
    let mut at_edge = |graph: &mut Graph, bit| match &check.tick {
        None => bit,
        Some(tick) => clocks.at_edge(graph, tick, bit),
    };
    if check.is_eventual {
        let [request, response] = [is_reached, check.holds].map(|bit| at_edge(graph, bit));
        return match verb {
            Verb::Assume => Part::new(
                name,
                verb,
                Section::Fairness,
                !waits(graph, name, request, response),
            ),
            _ => Part::new(
                name,
                verb,
                Section::Justice,
                waits_forever(graph, name, request, response),
            ),
        };
    }
    let happens = graph.and(is_reached, check.holds.negated_if(verb != Verb::Cover));
    let happens = at_edge(graph, happens);
    Part::of_step(
        graph,
        name,
        happens,
        treatment,
        treatment.is_late() && ends_step,
    )
}

/// Whether some `request` up to now has had no `response` since.
fn waits(graph: &mut Graph, name: &str, request: Operand, response: Operand) -> Operand {
    flag(graph, format!("{name}$waiting"), request, response)
}

/// A bit that can hold infinitely often exactly if some `request` is never followed by a
/// `response`. A free input picks that request, and a response spoils the run for good.
fn waits_forever(graph: &mut Graph, name: &str, request: Operand, response: Operand) -> Operand {
    let pick = graph.choice(format!("{name}$pick"));
    let picks = graph.and(pick, request);
    let is_picked = flag(graph, format!("{name}$picked"), picks, FALSE);
    let serves = graph.and(is_picked, response);
    let is_served = flag(graph, format!("{name}$served"), serves, FALSE);
    graph.and(is_picked, !is_served)
}

/// Whether `set` has held, with no `clear` in that step or since.
fn flag(graph: &mut Graph, name: String, set: Operand, clear: Operand) -> Operand {
    let before = graph.state(Sort::BOOLEAN, Origin::Known(Label::new(name, 1)));
    let is_set = graph.or(before, set);
    let now = graph.and(is_set, !clear);
    graph.define(before, Some(FALSE), Some(now));
    now
}
