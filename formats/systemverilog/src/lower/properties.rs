//! Turns each assertion, assumption and cover into one condition, with its name and source.

use std::collections::BTreeMap;
use std::path::Path;

use vouch_circuits::Section;
use vouch_source::printable;
use vouch_words::{Operand, Sort};

use super::clocks::Clocks;
use super::controls::Controls;
use super::rules::Rules;
use super::runs::Run;
use super::ticks::Obligation;
use crate::design::Label;
use crate::graph::{FALSE, Graph, Origin};
use crate::tree::{Place, Title, Tree};
use crate::{Property, Unchecked, Verb};

/// In the order of their sources.
#[derive(Default)]
pub struct Listing {
    pub conditions: Vec<(Property, Operand)>,
    pub unchecked: Vec<Unchecked>,
    /// For a comparison: whether the design is being reset.
    pub resets: Option<Operand>,
}

pub fn lower(
    tree: &Tree,
    graph: &mut Graph,
    clocks: &mut Clocks,
    runs: &[Run],
    checks: Vec<Obligation>,
    rules: &Rules,
    controls: &Controls,
) -> Listing {
    let mut all = Vec::new();
    for check in checks {
        let is_idle = check
            .tick
            .as_ref()
            .is_some_and(|tick| tick.levels.is_empty());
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
        match check {
            Ok(mut check) => {
                let has_started = graph.has_come_to(check.treatment.starts_in);
                check.is_reached = graph.and(check.is_reached, has_started);
                if verb != Verb::Assume {
                    check.is_reached = graph.and(check.is_reached, !controls.resets);
                }
                let (section, bit) = condition(graph, clocks, &name, &check);
                listing.conditions.push((
                    Property {
                        name,
                        source,
                        verb,
                        section,
                        is_late: is_late(clocks, &check),
                        is_control: false,
                    },
                    bit,
                ));
            }
            Err(reason) => listing.unchecked.push(Unchecked {
                name,
                source,
                verb,
                reason,
            }),
        }
    }
    // Assumptions that conflict at an edge only keep that edge from coming, which must be noticed.
    let minds_stops = (listing.conditions.iter().chain(&controls.conditions))
        .any(|(it, _)| it.section != Section::Bad);
    if minds_stops && !clocks.steps_are_cycles {
        // A run in which a clock stops is not fair.
        for (level, clock) in clocks.ports.clone() {
            if let Some(Origin::Port(label)) = graph.origin(clock.port) {
                let edge = if clock.is_negated { "falls" } else { "rises" };
                let name = printable(&format!("{}${edge}", label.bit(clock.bit, false)));
                let (source, verb, section) =
                    (tree.source(tree.place), Verb::Assume, Section::Fairness);
                let bit = clocks.rises(graph, level, level);
                listing.conditions.push((
                    Property {
                        name,
                        source,
                        verb,
                        section,
                        is_late: false,
                        is_control: false,
                    },
                    bit,
                ));
            }
        }
    }
    listing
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

fn condition(
    graph: &mut Graph,
    clocks: &mut Clocks,
    name: &str,
    check: &Obligation,
) -> (Section, Operand) {
    let mut at_edge = |graph: &mut Graph, bit| match &check.tick {
        None => bit,
        Some(tick) => {
            let (fires, bit) = (clocks.fires(graph, tick), clocks.sample(graph, tick, bit));
            graph.and(fires, bit)
        }
    };
    let verb = check.treatment.verb;
    if check.is_eventual {
        let [request, response] = [check.is_reached, check.holds].map(|bit| at_edge(graph, bit));
        return match verb {
            Verb::Assume => (Section::Fairness, !waits(graph, name, request, response)),
            _ => (
                Section::Justice,
                waits_forever(graph, name, request, response),
            ),
        };
    }
    let happens = graph.and(
        check.is_reached,
        check.holds.negated_if(verb != Verb::Cover),
    );
    let mut happens = at_edge(graph, happens);
    if is_late(clocks, check) && happens != FALSE {
        happens = graph.delayed(happens, Some(FALSE), format!("{name}$late"));
    }
    let counts = graph.has_come_to(check.treatment.counts_from);
    let happens = graph.and(happens, counts);
    match verb {
        Verb::Assume => (Section::Constraint, !happens),
        _ => (Section::Bad, happens),
    }
}

fn is_late(clocks: &Clocks, check: &Obligation) -> bool {
    let ends_step = (check.tick.as_ref()).is_some_and(|tick| clocks.ends_each_step(tick));
    check.treatment.is_late && ends_step && !check.is_eventual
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
