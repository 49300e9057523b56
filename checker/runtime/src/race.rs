//! Racing engines, each on a thread of its own.

use std::sync::{Arc, Mutex};
use std::thread;

use crate::monitor::Monitor;
use crate::pace::Pace;
use crate::reason::{Reason, catch_panic};
use crate::turns::{Share, Turn, Turns};

/// How a race is run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Race {
    /// How many engines run at a time; 0 counts as 1.
    pub jobs: usize,
    /// The stack of each thread, if the usual one is too small.
    pub stack_bytes: Option<usize>,
    /// Whether the engines search different models, so that one's depth says nothing of another's.
    pub has_separate_depths: bool,
}

impl Race {
    /// A race on one model, with the usual stacks.
    pub fn with_jobs(jobs: usize) -> Race {
        Race {
            jobs,
            ..Race::default()
        }
    }

    /// Calls `perform` with each task and its index. The first finding ends the race: the monitor
    /// in the others' [`Pace`] then says that they are stopped, though the caller's does not.
    ///
    /// Without a finding, returns each task's reason in order. A panic ends the race too, and is
    /// then the only reason.
    pub fn run<Task: Copy + Sync, Finding: Send>(
        self,
        tasks: &[(Task, Share)],
        monitor: &Monitor,
        perform: impl Fn(Task, usize, &Pace) -> Result<Finding, Reason> + Sync,
    ) -> Result<Finding, Vec<Reason>> {
        let turns = Arc::new(Turns::new(
            tasks.iter().map(|task| task.1),
            self.jobs.max(1),
        ));
        let (shared, ending) = (monitor.continuation(), Mutex::new(None));
        let compete = &|index: usize| {
            let own = self.has_separate_depths.then(|| shared.part(None));
            let give_way = |work| turns.give_way(index, work);
            let mut pace = Pace::with_hook(own.as_ref().unwrap_or(&shared), &give_way);
            pace.turn = Some(Turn(turns.clone(), index));
            turns.wait(index)?;
            pace.spend(0)?;
            let result = match catch_panic(|| perform(tasks[index].0, index, &pace)) {
                Ok(finding) => Ok(finding?),
                Err(panic) => Err(vec![panic]),
            };
            let mut ending = ending.lock().expect("nothing panics under this lock");
            ending.get_or_insert(result);
            shared.stop();
            turns.end();
            Ok(())
        };
        let reasons = thread::scope(|scope| {
            let turns = &turns;
            let start = |index| {
                let mut builder = thread::Builder::new();
                if let Some(bytes) = self.stack_bytes {
                    builder = builder.stack_size(bytes);
                }
                let engine = move || compete(index).inspect_err(|_| turns.retire(index));
                builder.spawn_scoped(scope, engine).map_err(|error| {
                    turns.retire(index);
                    Reason::GaveUp(format!("cannot start a thread: {error}"))
                })
            };
            let threads: Vec<_> = (0..tasks.len()).map(start).collect();
            (threads.into_iter())
                .map(|thread| thread?.join().expect("an engine's panic is caught"))
                .filter_map(Result::err)
                .collect()
        });
        let ending = ending.into_inner().expect("nothing panics under this lock");
        ending.unwrap_or(Err(reasons))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pace::SLICE;

    const TWO: [((), Share); 2] = [((), Share::FULL); 2];

    fn search_for_ever(pace: &Pace) -> Result<(), Reason> {
        loop {
            pace.spend(SLICE)?;
        }
    }

    #[test]
    fn one_job_follows_delay_burst_and_weight() {
        let late = Share {
            delay: 1.5 * SLICE as f64,
            burst: SLICE as f64,
            weight: 0.25,
        };
        let (order, monitor) = (Mutex::new(Vec::new()), Monitor::default());
        let tasks = [((), Share::FULL), ((), late)];
        let result = Race::default().run(&tasks, &monitor, |(), index, pace| {
            while order.lock().unwrap().len() < 11 {
                order.lock().unwrap().push(index);
                pace.spend(SLICE)?;
            }
            Ok(())
        });
        assert_eq!(result, Ok(()));
        assert_eq!(*order.lock().unwrap(), [0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0]);
        assert!(!monitor.is_stopped(), "it can serve another search");
    }

    #[test]
    fn an_inner_race_takes_only_the_turns_of_its_engine() {
        let order = Mutex::new(Vec::new());
        let record = |name: char, pace: &Pace| {
            while order.lock().unwrap().len() < 8 {
                order.lock().unwrap().push(name);
                pace.spend(SLICE)?;
            }
            Ok(())
        };
        let result = Race::default().run(&TWO, &Monitor::default(), |(), index, pace| {
            if index == 0 {
                return record('o', pace);
            }
            let inner = |(), index: usize, pace: &Pace| record(['a', 'b'][index], pace);
            (Race::default().run(&TWO, &pace.delegate(), inner)).map_err(|_| Reason::Stopped)
        });
        assert_eq!(result, Ok(()));
        assert_eq!(String::from_iter(&*order.lock().unwrap()), "oaoboaob");
    }

    #[test]
    fn a_panic_ends_the_race() {
        let result = Race::default().run(&TWO, &Monitor::default(), |(), index, pace| {
            assert!(index == 0, "broken");
            search_for_ever(pace)
        });
        assert_eq!(result, Err(vec![Reason::Internal("broken".into())]));
    }

    #[test]
    fn the_others_go_on_within_the_budget_when_one_gives_up() {
        let whole = Monitor::default();
        let part = whole.part(Some(5 * SLICE));
        let result = Race::default().run(&TWO, &part, |(), index, pace| match index {
            0 => Err(Reason::NeedsZ3),
            _ => search_for_ever(pace),
        });
        assert_eq!(result, Err(vec![Reason::NeedsZ3, Reason::Stopped]));
        assert_eq!(whole.progress().work, 5 * SLICE);
        assert!(!whole.is_stopped());
    }
}
