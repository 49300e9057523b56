//! The report on a run of jobs.

use super::contestant::{Attempt, Contestant};
use super::{Job, Options};
use crate::results::Outcome;
use crate::statistics::Ratios;
use crate::{Findings, markdown};

/// Below this, start-up is most of the time.
const LEAST_COMPARED_SECONDS: f64 = 1.0;

/// Each row has an attempt for each contestant. If Vouch ran, it is the first.
pub fn write(
    contestants: &[Contestant],
    rows: &[(&Job, Vec<Attempt>)],
    options: &Options,
) -> Findings {
    let standing = |(at, contestant): (usize, &Contestant)| {
        let decided = rows
            .iter()
            .filter(|(_, attempts)| attempts[at].verdict().is_some());
        let is_alone =
            |attempts: &[Attempt]| attempts.iter().filter_map(Attempt::verdict).count() == 1;
        let alone = decided.clone().filter(|(_, attempts)| is_alone(attempts));
        vec![
            contestant.to_string(),
            decided.count().to_string(),
            alone.count().to_string(),
        ]
    };
    let caption = format!(
        "{} jobs, with {} s of processor time each. Vouch's verdicts are certified within that time.",
        rows.len(),
        options.timeout.as_secs_f64()
    );
    let standings = Vec::from_iter(contestants.iter().enumerate().map(standing));
    let mut text = markdown::section(
        "Jobs",
        &caption,
        &["contestant", "decided", "by no other"],
        &standings,
    );

    let with_vouch = if contestants[0] == Contestant::Vouch {
        rows
    } else {
        &[]
    };
    let times = with_vouch.iter().filter_map(|(_, attempts)| {
        attempts[0].verdict()?;
        Some((attempts[0].cpu_seconds, best_peer(attempts)?.cpu_seconds))
    });
    let ratios = Ratios::of(times.filter(|&(own, peer)| own.max(peer) > LEAST_COMPARED_SECONDS));
    if !with_vouch.is_empty() && contestants.len() > 1 {
        text += &format!(
            "\nVouch's time ÷ the better peer's on each job (jobs): {}\n",
            ratios.summary()
        );
    }

    let names = Vec::from_iter(contestants.iter().map(Contestant::to_string));
    let header = Vec::from_iter(["job"].into_iter().chain(names.iter().map(String::as_str)));
    let table =
        |title, caption, rows: &[(&Job, Vec<Attempt>)], is_shown: fn(&Job, &[Attempt]) -> bool| {
            let shown = rows
                .iter()
                .filter(|(job, attempts)| is_shown(job, attempts));
            let cells = shown.map(|(job, attempts)| {
                Vec::from_iter(
                    [job.name.clone()]
                        .into_iter()
                        .chain(attempts.iter().map(Attempt::to_string)),
                )
            });
            markdown::section(title, caption, &header, &Vec::from_iter(cells))
        };
    let problems = table(
        "Problems",
        "Vouch crashed, or its verdict is against the listing, or against a peer's where that has none.",
        with_vouch,
        is_at_fault,
    );
    text += &problems;
    text += &table(
        "Disagreements",
        "The verdicts differ.",
        rows,
        |_, attempts| {
            let verdicts = Vec::from_iter(attempts.iter().filter_map(Attempt::verdict));
            verdicts.windows(2).any(|pair| pair[0] != pair[1])
        },
    );
    text += &table(
        "Not decided by Vouch",
        "What each made of them.",
        with_vouch,
        |_, attempts| attempts[0].verdict().is_none(),
    );
    if options.per_job {
        text += &table("Each job", "In processor time.", rows, |_, _| true);
    }
    Findings {
        text,
        vouch_at_fault: !problems.is_empty(),
    }
}

/// The quickest of those that have a verdict.
fn best_peer(attempts: &[Attempt]) -> Option<&Attempt> {
    let decided = attempts[1..].iter().filter(|own| own.verdict().is_some());
    decided.min_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds))
}

fn is_at_fault(job: &Job, attempts: &[Attempt]) -> bool {
    match (&attempts[0].outcome, job.expected) {
        (Outcome::Answer(own), Some(expected)) => *own != expected,
        (Outcome::Answer(own), None) => attempts
            .iter()
            .filter_map(Attempt::verdict)
            .any(|other| other != *own),
        (outcome, _) => matches!(outcome, Outcome::Crash(_)),
    }
}
