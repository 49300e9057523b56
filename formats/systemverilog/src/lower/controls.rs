//! What the user takes for granted: how the clocks tick, how a run starts, and what is cut.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use vouch_circuits::Section;
use vouch_source::printable;
use vouch_words::{Operand, Operator, Sort};

use super::Setup;
use super::clocks::{self, Clocks, PortBit};
use super::ticks::Sequential;
use crate::design::Label;
use crate::graph::{FALSE, Graph, Origin, Signals, TRUE};
use crate::tree::{Refusal, Tree};
use crate::{Property, Purpose, Verb};

pub struct Controls<'a> {
    tree: &'a Tree,
    setup: Setup<'a>,
    /// Each is to follow the word "assuming".
    pub statements: Vec<String>,
    /// The assumptions that enforce them.
    pub conditions: Vec<(Property, Operand)>,
    /// Whether the design is being reset.
    pub resets: Operand,
    pub first_checked_step: usize,
}

impl<'a> Controls<'a> {
    pub fn new(tree: &'a Tree, setup: Setup<'a>) -> Controls<'a> {
        let boxes = tree.black_boxes.iter();
        let is_boxed = |name: &str| boxes.clone().any(|it| name.starts_with(&format!("{it}.")));
        let cut = (tree.signals.iter()).filter(|it| it.is_cut && !is_boxed(&it.name));
        let of_cuts = cut.map(|it| format!("that {} is cut, and takes any value", it.name));
        let of_boxes = boxes.clone().map(|path| {
            format!("that {path} is a black box: its outputs take any value, and nothing in it is checked")
        });
        Controls {
            tree,
            setup,
            statements: of_cuts.chain(of_boxes).map(|it| printable(&it)).collect(),
            conditions: Vec::new(),
            resets: FALSE,
            first_checked_step: 0,
        }
    }

    /// Overrules what `clocks` has inferred. `ports` are the leaves of the top module's inputs.
    pub fn set_clocks(
        &mut self,
        graph: &mut Graph,
        clocks: &mut Clocks,
        sequential: &Sequential,
        ports: &[Operand],
    ) -> Result<(), Refusal> {
        let is_multiclock = match self.setup.purpose {
            Purpose::Job(script) => script.is_multiclock,
            Purpose::Comparison { is_multiclock } => is_multiclock,
            Purpose::Check => false,
        };
        clocks.steps_are_cycles &= !is_multiclock;
        if !self.setup.options.clocks.is_empty() {
            self.name_clocks(graph, clocks, sequential, ports, is_multiclock)
        } else if self.setup.script().is_some() && !is_multiclock {
            self.join_clocks(graph, clocks, sequential)
        } else {
            Ok(())
        }
    }

    /// A step is a cycle if the named clocks are all that there is. If not, it is half of one.
    fn name_clocks(
        &mut self,
        graph: &mut Graph,
        clocks: &mut Clocks,
        sequential: &Sequential,
        ports: &[Operand],
        is_multiclock: bool,
    ) -> Result<(), Refusal> {
        let (names, mut named) = (&self.setup.options.clocks, Vec::new());
        let in_clocks = graph.history(clocks.levels.iter().copied());
        for name in names {
            let refuse = |cause| self.tree.place.refuse(format!("--clock {name}: {cause}"));
            let clock = find_port_bit(graph, ports, name)
                .ok_or_else(|| refuse("the top module has no input of one bit with this name"))?;
            let level = graph.slice(clock.port, clock.bit, 1);
            if !in_clocks.contains(&level) {
                return Err(refuse("nothing in the design waits for an edge of it"));
            }
            named.push((level, clock));
        }
        let is_on_edge = |is_negated| {
            let is_named = |level| named.iter().any(|it| it.0.negated_if(is_negated) == level);
            clocks.levels.iter().copied().all(is_named)
        };
        clocks.steps_are_cycles = !is_multiclock
            && (is_on_edge(false) || is_on_edge(true))
            && !(named.iter()).any(|&(_, clock)| clocks::is_data(graph, sequential, clock));
        if clocks.steps_are_cycles {
            self.state_unison(names.clone());
            return Ok(());
        }
        let phase = graph.state(Sort::BOOLEAN, Origin::Known(Label::new("$phase", 1)));
        graph.define(phase, Some(FALSE), Some(!phase));
        for (&(level, clock), name) in named.iter().zip(names) {
            let follows = graph.equal(level, phase);
            self.assume(format!("{name}$toggles"), follows);
            self.state(format!("that {name} starts low and changes in every step"));
            if clocks.ports.iter().all(|(other, _)| other.plain() != level) {
                clocks.ports.push((level, clock));
            }
        }
        Ok(())
    }

    /// Without `multiclock on`, each step is a cycle of every clock, seen just before its edge.
    fn join_clocks(
        &mut self,
        graph: &mut Graph,
        clocks: &mut Clocks,
        sequential: &Sequential,
    ) -> Result<(), Refusal> {
        let mut names = BTreeSet::new();
        for &level in &clocks.levels {
            let name = free_bit(graph, level).filter(|_| !clocks.levels.contains(&!level));
            names.insert(name.ok_or_else(|| {
                let tick = sequential.ticks().find(|it| it.levels.contains(&level));
                tick.map_or(self.tree.place, |it| it.place).refuse(
                    "this clock is gated, divided or used on both edges, which a job's single \
                     clock would pass over; set `multiclock on` in its [options]",
                )
            })?);
        }
        for &(level, clock) in clocks.ports.iter().filter(|_| !clocks.steps_are_cycles) {
            if clocks::is_data(graph, sequential, clock) {
                let name = free_bit(graph, level).unwrap_or_default();
                self.assume(format!("{name}$waits"), !level);
                self.state(format!("that {name} is seen only just before its edge"));
            }
        }
        clocks.steps_are_cycles = true;
        self.state_unison(names.into_iter().collect());
        Ok(())
    }

    /// The reset lasts until each clock has had its edges.
    pub fn set_reset(
        &mut self,
        graph: &mut Graph,
        signals: &Signals,
        clocks: &mut Clocks,
    ) -> Result<(), Refusal> {
        let options = self.setup.options;
        let (Some(signal), Some(text)) = (self.tree.reset, &options.reset) else {
            return Ok(());
        };
        let cycles = options.reset_cycles.map_or(1, NonZeroUsize::get);
        let mut is_over = TRUE;
        if clocks.steps_are_cycles || clocks.levels.is_empty() {
            (is_over, self.first_checked_step) = (graph.has_come_to(cycles), cycles);
        } else if clocks.ports.is_empty() {
            let cause =
                "every clock is gated or divided, so --reset needs --clock to name an input";
            return Err(self.tree.place.refuse(cause));
        } else {
            self.first_checked_step = cycles.saturating_mul(2) - 1;
            for (level, _) in clocks.ports.clone() {
                let rises = clocks.rises(graph, level, level);
                let [had_all, lacks_one] =
                    [cycles, cycles - 1].map(|it| graph.has_counted(rises, it, "$edges".into()));
                let has_last = graph.and(lacks_one, rises);
                let has_all = graph.or(had_all, has_last);
                is_over = graph.and(is_over, has_all);
            }
        }
        self.resets = !is_over;
        let follows = graph.equal(signals.all[signal].wire, self.resets);
        self.assume("$reset".into(), follows);
        let time = match cycles {
            1 => "cycle".to_owned(),
            _ => format!("{cycles} cycles"),
        };
        self.state(format!(
            "that {text} holds in the first {time}, where nothing is checked, and never again"
        ));
        Ok(())
    }

    fn state_unison(&mut self, names: Vec<String>) {
        if names.len() > 1 {
            self.state(format!(
                "that the clocks {} tick together",
                names.join(", ")
            ));
        }
    }

    fn state(&mut self, statement: String) {
        self.statements.push(printable(&statement));
    }

    fn assume(&mut self, name: String, bit: Operand) {
        let property = Property {
            name: printable(&name),
            source: self.tree.source(self.tree.place),
            verb: Verb::Assume,
            section: Section::Constraint,
            is_late: false,
            is_control: true,
            moves: Vec::new(),
            looks_ahead: false,
        };
        self.conditions.push((property, bit));
    }
}

/// By a name such as `clk` or `clocks[1]`.
fn find_port_bit(graph: &Graph, ports: &[Operand], name: &str) -> Option<PortBit> {
    ports.iter().find_map(|&port| {
        let label = graph.origin(port)?.label()?;
        let bit = (0..graph.width(port)).find(|&bit| label.bit(bit, false) == name)?;
        Some(PortBit {
            port,
            bit,
            is_negated: false,
        })
    })
}

/// The name of a bit that nothing in the design drives.
fn free_bit(graph: &Graph, level: Operand) -> Option<String> {
    let (word, bit) = match graph.application(level) {
        Some((Operator::Slice(bit), &[word])) => (word, bit),
        _ => (level.plain(), 0),
    };
    match graph
        .origin(word)
        .filter(|_| graph.as_state(word).is_none())?
    {
        Origin::Port(label)
        | Origin::Known(label)
        | Origin::Cut(label)
        | Origin::Undriven(label) => Some(label.bit(bit, false)),
        _ => None,
    }
}
