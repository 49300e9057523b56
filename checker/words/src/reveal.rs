//! IC3 on circuits that hide less of the model, for what the first abstraction cannot prove.

use vouch_circuit_engines::{Answer, Revealed, Settings, check};
use vouch_circuits::{MAX_VARIABLES, Section};
use vouch_runtime::{Monitor, Pace, Race, Reason, Share};
use vouch_words::{Builder, Operand};

use crate::abstraction::{Abstraction, Plan, is_costly};
use crate::cells::Foresight;
use crate::memories::Memories;
use crate::part::{Draft, Part};
use crate::runs::{Start, replay};
use crate::system::System;
use crate::{cells, witness};

/// For each gate that a circuit could have, about the work of making it and setting IC3 up on it.
const WORK_PER_GATE: u64 = 40;
const WORK_PER_NODE: u64 = 300;
/// No larger memory is ever expanded.
const MOST_EXPANDED_BITS: usize = 1 << 20;
const LEVELS: [Level; 4] = [
    Level::Arithmetic,
    Level::NamedCells,
    Level::Prophecies,
    Level::Everything,
];

/// How much a circuit shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    /// The multipliers and dividers.
    Arithmetic,
    /// The elements at the addresses that the model names.
    NamedCells,
    /// Those, and at a few addresses that stand for any.
    Prophecies,
    Everything,
}

pub fn search(system: &System, bads: &[usize], settings: &Settings, monitor: &Monitor) -> Revealed {
    let mut draft = Draft::of_part(&system.part);
    let all = system.model().bits(Section::Bad);
    (bads.iter()).for_each(|&bad| draft.add(Section::Bad, draft.image(all[bad])));
    let part = draft.finish([]);
    let memories = Memories::of(&part.model);
    let plan = |level| Attempt::new(&part, &memories, level);
    let attempts = Vec::from_iter(LEVELS.into_iter().filter_map(plan));
    let race = Race {
        has_separate_depths: true,
        ..Race::with_jobs(settings.jobs)
    };
    let settings = Settings {
        jobs: settings.jobs / attempts.len().max(1),
        ..*settings
    };
    let tasks = Vec::from_iter(attempts.iter().map(|attempt| (attempt, Share::FULL)));
    match race.run(&tasks, monitor, |attempt, _, pace| {
        attempt.run(&settings, pace)
    }) {
        Ok(Revealed::Failure(mut run)) => {
            (run.failures.iter_mut()).for_each(|(bad, _)| *bad = bads[*bad]);
            Revealed::Failure(run)
        }
        Ok(revealed) => revealed,
        Err(reasons) => match reasons
            .into_iter()
            .find(|it| matches!(it, Reason::Internal(_)))
        {
            Some(Reason::Internal(bug)) => panic!("{bug}"),
            _ => Revealed::Nothing,
        },
    }
}

struct Attempt {
    part: Part,
    memories: Memories,
    plan: Plan,
    /// Further bad states for a witness, which the way that the part was made rules out.
    absurdities: Vec<Operand>,
}

impl Attempt {
    /// `None` if the level shows nothing that another does not, or too much.
    fn new(part: &Part, memories: &Memories, level: Level) -> Option<Attempt> {
        let (model, mut draft) = (&part.model, Draft::of_part(part));
        let mut hidden = memories.large(model, |_| true);
        let has_arithmetic = model.nodes().any(|node| is_costly(model, node));
        let count = hidden.len();
        if level == Level::Everything {
            hidden.retain(|&memory| model.sort(memory).bits() > MOST_EXPANDED_BITS);
        }
        let mut cells = Vec::new();
        let mut foresight = Foresight {
            comes_true: Builder::TRUE,
            absurdities: Vec::new(),
        };
        for &memory in &hidden {
            let mut addresses = Vec::new();
            if level != Level::Arithmetic {
                addresses.extend(cells::named(model, memories, memory, &mut draft));
            }
            if level == Level::Prophecies {
                addresses.extend(cells::prophesy(
                    model,
                    memories,
                    memory,
                    &mut draft,
                    &mut foresight,
                ));
            }
            cells.push((draft.image(memory), addresses));
        }
        let is_new = match level {
            Level::Arithmetic => has_arithmetic && count > 0,
            Level::NamedCells => cells.iter().any(|(_, addresses)| !addresses.is_empty()),
            Level::Prophecies => !draft.prophecies.is_empty(),
            Level::Everything => has_arithmetic || hidden.len() < count,
        };
        if !is_new {
            return None;
        }
        for bad in model.bits(Section::Bad) {
            let foreseen = draft.builder.and(draft.image(bad), foresight.comes_true);
            draft.add(Section::Bad, foreseen);
        }
        let terms = (cells.iter_mut()).flat_map(|(array, cells)| cells.iter_mut().chain([array]));
        let part = draft.finish(terms.chain(&mut foresight.absurdities));
        let memories = Memories::of(&part.model);
        let plan = Plan {
            cells: (cells
                .into_iter()
                .map(|(it, cells)| (memories.of_array(it), cells)))
            .collect(),
            hides_arithmetic: matches!(level, Level::NamedCells | Level::Prophecies),
        };
        (plan.size(&part.model, &memories) <= MAX_VARIABLES as u64).then_some(Attempt {
            part,
            memories,
            plan,
            absurdities: foresight.absurdities,
        })
    }

    fn run(&self, settings: &Settings, pace: &Pace) -> Result<Revealed, Reason> {
        let (model, memories) = (&self.part.model, &self.memories);
        // Paying first keeps a small budget from making a large circuit.
        pace.spend(WORK_PER_NODE * model.node_count() as u64)?;
        pace.spend(WORK_PER_GATE * self.plan.size(model, memories))?;
        let abstraction =
            Abstraction::new(model, memories, &self.plan).expect("it is not too large");
        match check(&abstraction.circuit, settings, &pace.delegate()) {
            Answer::Safe(invariant) => {
                let bads = [&self.absurdities[..], &model.bits(Section::Bad)].concat();
                let witness = witness::of(&self.part, &abstraction, &bads, &invariant, 1);
                Ok(Revealed::Proof(Box::new(witness)))
            }
            Answer::Unsafe(trace) => {
                let mut run = replay(model, abstraction.frames(model, &trace, &[], Start::Reset));
                run.frames = self.part.to_original(run.frames);
                match run.failures.is_empty() {
                    true => Err(Reason::GaveUp("the circuit hides too much".into())),
                    false => Ok(Revealed::Failure(run)),
                }
            }
            Answer::Unknown(reason) => Err(reason),
        }
    }
}
