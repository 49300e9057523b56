//! `certifier`: holds `vouch-certify` to a listing of evidence, and times it against the reference.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::certify::{Certifier, Reference, is_witness_circuit};
use crate::markdown::{escape, section};
use crate::process::{self, Folder, parse_limit};
use crate::results::{Check, Ruling, Verdict};
use crate::statistics::Ratios;
use crate::{Findings, listing, note};

/// Below this the reference's time is mostly that of starting its twenty processes.
const HARD_SECONDS: f64 = 0.5;

/// The values of the `expected` column: the rulings that each allows, and the claim.
/// None allows a timeout or a crash.
const EXPECTATIONS: [Expectation; 5] = {
    use Ruling::{Invalid, Unchecked, Unreadable, Valid};
    [
        ("valid-safe", &[Valid], Some(Verdict::Safe)),
        ("valid-unsafe", &[Valid], Some(Verdict::Unsafe)),
        ("invalid", &[Invalid], None),
        ("not-valid", &[Invalid, Unchecked, Unreadable], None),
        ("valid-or-unchecked", &[Valid, Unchecked], None),
    ]
};
type Expectation = (&'static str, &'static [Ruling], Option<Verdict>);

#[derive(clap::Args)]
pub struct Options {
    /// A TSV listing with the columns `model`, `evidence` and `expected` (valid-safe,
    /// valid-unsafe, invalid, not-valid or valid-or-unchecked).
    listing: PathBuf,
    /// The folder that the listing's paths start from [default: its own].
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Only the rows whose evidence has this text in its path.
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    only: String,
    /// Each certifier's wall-clock limit on each row.
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = parse_limit)]
    timeout: Duration,
    /// Do not run Certifaiger.
    #[arg(long)]
    skip_reference: bool,
    /// The vouch-certify program [default: beside this one, else on PATH].
    #[arg(long, value_name = "PROGRAM")]
    certifier: Option<PathBuf>,
}

struct Case {
    name: String,
    model: PathBuf,
    evidence: PathBuf,
    expected: Expectation,
}

/// A proof that both certifiers were given.
struct Duel<'a> {
    name: &'a str,
    ours: Check,
    reference: Check,
}

pub fn run(options: &Options) -> Result<Findings> {
    let cases = read_cases(options)?;
    let certifier = Certifier::find(options.certifier.as_deref(), options.timeout)?;
    let reference = (!options.skip_reference)
        .then(|| Reference::find(options.timeout))
        .flatten();
    process::kill_children_on_interrupt()?;
    let (mut surprises, mut duels) = (Vec::new(), Vec::new());
    for (number, case) in (1..).zip(&cases) {
        let (name, (expected, allowed, claim)) = (&case.name, case.expected);
        let folder = Folder::new()?;
        let model = folder.link(&case.model, "model")?;
        let evidence = folder.link(&case.evidence, "evidence")?;
        let ours = certifier.check(&folder, &model, &evidence, claim, &[])?;
        let (ruling, total) = (ours.ruling.word(), cases.len());
        note(format_args!(
            "[{number}/{total}] {name}: {ruling} {:.2} s",
            ours.seconds
        ));
        if !allowed.contains(&ours.ruling) {
            surprises.push(
                [name, expected, ruling, &ours.detail]
                    .map(String::from)
                    .to_vec(),
            );
        }
        if let Some(reference) = &reference
            && claim == Some(Verdict::Safe)
            && is_witness_circuit(&case.evidence)
        {
            let reference = reference.check(&folder, &model, &evidence, Verdict::Safe)?;
            duels.push(Duel {
                name,
                ours,
                reference,
            });
        }
    }
    let mut text = format!(
        "{} of {} rows as expected, at {} s each on one thread.\n",
        cases.len() - surprises.len(),
        cases.len(),
        options.timeout.as_secs_f64()
    );
    let header = ["evidence", "expected", "got", "detail"];
    text += &section("Not as expected", "By vouch-certify.", &header, &surprises);
    if reference.is_some() {
        text += &compare(&duels);
    }
    Ok(Findings {
        text,
        vouch_at_fault: !surprises.is_empty(),
    })
}

fn read_cases(options: &Options) -> Result<Vec<Case>> {
    let root = options
        .root
        .as_deref()
        .unwrap_or(listing::folder_of(&options.listing));
    let mut cases = Vec::new();
    for row in listing::read(&options.listing, ["model", "evidence", "expected"], &[])? {
        let [model, evidence, word] = &row.cells;
        let expected = EXPECTATIONS
            .into_iter()
            .find(|(name, ..)| name == word)
            .with_context(|| {
                let names = EXPECTATIONS.map(|(name, ..)| name).join(", ");
                format!("{}: `{word}` is none of {names}", row.place)
            })?;
        if evidence.contains(&options.only) {
            cases.push(Case {
                name: evidence.clone(),
                model: row.file(root, model)?,
                evidence: row.file(root, evidence)?,
                expected,
            });
        }
    }
    ensure!(
        !cases.is_empty(),
        "{}: no row to check",
        options.listing.display()
    );
    Ok(cases)
}

impl Duel<'_> {
    fn slowdown(&self) -> f64 {
        self.ours.seconds / self.reference.seconds
    }

    fn is_comparable(&self) -> bool {
        [&self.ours, &self.reference]
            .iter()
            .all(|check| matches!(check.ruling, Ruling::Valid | Ruling::Timeout))
    }

    fn row(&self) -> Vec<String> {
        let cell = |check: &Check| match check.ruling {
            Ruling::Valid => format!("{:.3}", check.seconds),
            other => format!("{:.3} ({})", check.seconds, other.word()),
        };
        let speedup = format!("{:.1}", self.slowdown().recip());
        vec![
            self.name.to_owned(),
            cell(&self.ours),
            cell(&self.reference),
            speedup,
        ]
    }
}

fn compare(duels: &[Duel]) -> String {
    let (mut hard, incomparable): (Vec<_>, Vec<_>) =
        duels.iter().partition(|duel| duel.is_comparable());
    hard.retain(|duel| duel.reference.seconds > HARD_SECONDS);
    hard.sort_by(|a, b| b.slowdown().total_cmp(&a.slowdown()));
    let header = ["proof", "vouch-certify s", "reference s", "speed-up"];
    let rows = |duels: &[&Duel]| duels.iter().map(|duel| duel.row()).collect::<Vec<_>>();
    let timed = match hard.first() {
        None => format!("\nNo proof took Certifaiger with Kissat over {HARD_SECONDS} s.\n"),
        Some(worst) => {
            let speedups = Ratios::of(
                hard.iter()
                    .map(|duel| (duel.reference.seconds, duel.ours.seconds)),
            );
            let caption = format!(
                "The proofs that take the reference over {HARD_SECONDS} s.\n\
                 Geometric mean of the speed-ups (proofs): {}.\n\
                 Worst: {:.3} times the reference's time, on {}.",
                speedups.summary(),
                worst.slowdown(),
                escape(worst.name)
            );
            section(
                "Against Certifaiger with Kissat",
                &caption,
                &header,
                &rows(&hard),
            )
        }
    };
    timed
        + &section(
            "Not compared",
            "One of the two did not accept these.",
            &header,
            &rows(&incomparable),
        )
}
