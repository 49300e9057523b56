//! What makes each process run (9.2, 9.4.2).

use std::collections::BTreeSet;

use vouch_words::{Operand, Operator};

use crate::execute::{self, Effects, Wait};
use crate::graph::{Graph, Origin, Signals, TRUE};
use crate::tree::{Event, Kind, Part, Process, Refusal, Tree, Trigger};

/// A process that has been run.
pub struct Run<'a> {
    pub process: &'a Process,
    pub effects: Effects,
    /// For a clocked process.
    pub clock: Option<Wait>,
    /// Its asynchronous resets, each of which is 1 while it acts.
    pub resets: Vec<Operand>,
    /// That it reads a signal which does not wake it, if so.
    pub unheard: Option<Refusal>,
}

impl<'a> Run<'a> {
    pub fn new(
        tree: &Tree,
        signals: &Signals,
        graph: &mut Graph,
        process: &'a Process,
    ) -> Result<Run<'a>, Refusal> {
        let mut run = Run {
            process,
            effects: execute::run(tree, signals, graph, process)?,
            clock: None,
            resets: Vec::new(),
            unheard: None,
        };
        let body = Part::Statement(&process.body);
        let is_call = |part: Part| matches!(part.kind(), Some(Kind::Call { .. }));
        match &process.trigger {
            Trigger::Events(events) if events.iter().all(Event::is_clocking) => {
                run.find_clock(graph)?
            }
            Trigger::Events(_)
                if process.is_clocked() || run.effects.waits.iter().any(|it| it.gate != TRUE) =>
            {
                let cause = "a level beside an edge or with `iff` is not modelled; give it an edge";
                return Err(process.place.refuse(cause));
            }
            Trigger::Events(_) => {
                let heard = run.effects.waits.iter().map(|wait| wait.levels[0].plain());
                run.unheard = run.check_sensitivity(tree, graph, heard.collect()).err();
            }
            // These do not wake for what only a function's body reads (9.4.2.2).
            Trigger::Implicit | Trigger::Continuous if body.all().any(is_call) => {
                let named = body.signals().map(|signal| &signals.all[signal]);
                let heard = named.flat_map(|it| it.floats.into_iter().chain([it.wire]));
                run.unheard = run.check_sensitivity(tree, graph, heard.collect()).err();
            }
            _ => {}
        }
        Ok(run)
    }

    /// Of several edges, those that the body looks at are resets, and the rest are clocks.
    fn find_clock(&mut self, graph: &Graph) -> Result<(), Refusal> {
        let (mut clocks, mut read) = (Vec::new(), Vec::new());
        if self.effects.waits.len() > 1 {
            read = graph.cone(
                self.effects
                    .results()
                    .into_iter()
                    .chain(self.effects.tested.clone()),
            );
        }
        for wait in &self.effects.waits {
            match wait.levels[..] {
                [level] if read.contains(&level.plain()) && wait.gate == TRUE => {
                    self.resets.push(level)
                }
                _ => clocks.push(wait),
            }
        }
        if clocks.is_empty() || clocks.iter().any(|wait| wait.gate != clocks[0].gate) {
            return Err(self.process.place.refuse(
                "cannot tell the clock from the resets; wait for one edge that the block does not \
                 read, and test each other one with `if`",
            ));
        }
        let levels = clocks.iter().flat_map(|wait| wait.levels.clone()).collect();
        self.clock = Some(Wait {
            levels,
            gate: clocks[0].gate,
        });
        Ok(())
    }

    /// Synthesis completes a sensitivity list, and a simulator does not.
    fn check_sensitivity(
        &self,
        tree: &Tree,
        graph: &Graph,
        mut heard: BTreeSet<Operand>,
    ) -> Result<(), Refusal> {
        heard.extend(self.effects.earlier.values());
        let slice = |node| match graph.application(node)? {
            (Operator::Slice(lowest), &[word]) => Some((word, lowest, lowest + graph.width(node))),
            _ => None,
        };
        let slices = Vec::from_iter(heard.iter().filter_map(|&node| slice(node)));
        let is_within = |(word, start, end)| {
            slices
                .iter()
                .any(|it| it.0 == word && it.1 <= start && end <= it.2)
        };
        let is_heard = |node| heard.contains(&node) || slice(node).is_some_and(is_within);
        let unheard = graph.search(self.effects.results(), |node| {
            (!is_heard(node)).then(Vec::new)
        });
        for node in unheard {
            if let Some(Origin::Wire(signal)) = graph.origin(node) {
                return Err(self.process.place.refuse(format!(
                    "this reads {} but does not wake when that changes, so simulation and \
                     synthesis differ; use always_comb",
                    tree.signals[*signal].name
                )));
            }
        }
        Ok(())
    }
}
