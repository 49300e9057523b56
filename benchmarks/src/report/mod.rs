//! `report`: turns results into Markdown and a cactus plot.

mod problems;
mod properties;
mod ratios;
mod standings;
mod word_level;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use vouch_reports::cactus;

use crate::Findings;
use crate::results::{self, Record, Tool};

#[derive(clap::Args)]
pub struct Options {
    /// A file that `run` wrote or is writing.
    results: PathBuf,
    #[command(flatten)]
    layout: Layout,
}

#[derive(clap::Args)]
pub struct Layout {
    /// Write a cactus plot, as SVG.
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Add a table of every circuit.
    #[arg(long)]
    per_circuit: bool,
    /// The contestants to divide by [default: ric3, abc and vouch].
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    baseline: Vec<String>,
}

/// One contestant's records, by circuit.
struct Entrant<'a> {
    label: &'a str,
    tool: Tool,
    records: BTreeMap<&'a str, &'a Record>,
}

impl<'a> Entrant<'a> {
    fn solved(&self) -> impl Iterator<Item = &'a Record> {
        self.records
            .values()
            .copied()
            .filter(|record| record.is_solved())
    }

    /// Its run on the same model in another format.
    fn twin_of(&self, record: &Record) -> Option<&'a Record> {
        self.records.get(record.same_model_as.as_deref()?).copied()
    }
}

/// All results, arranged for comparison.
struct Field<'a> {
    limit: f64,
    circuits: BTreeSet<&'a str>,
    /// Vouch first, then the peers.
    entrants: Vec<Entrant<'a>>,
}

impl<'a> Field<'a> {
    fn new(records: &'a [Record]) -> Option<Field<'a>> {
        let mut entrants = BTreeMap::new();
        for record in records {
            let (label, tool) = (record.contestant.as_str(), record.tool);
            let entrant = entrants.entry((tool, label)).or_insert(Entrant {
                label,
                tool,
                records: BTreeMap::new(),
            });
            entrant.records.insert(&record.circuit, record);
        }
        Some(Field {
            limit: records.first()?.limit_seconds,
            circuits: records
                .iter()
                .map(|record| record.circuit.as_str())
                .collect(),
            entrants: entrants.into_values().collect(),
        })
    }

    fn entrant(&self, label: &str) -> Option<&Entrant<'a>> {
        self.entrants.iter().find(|entrant| entrant.label == label)
    }

    fn on(&self, circuit: &str) -> impl Iterator<Item = Option<&'a Record>> {
        self.entrants
            .iter()
            .map(move |entrant| entrant.records.get(circuit).copied())
    }
}

pub fn run(options: &Options) -> Result<Findings> {
    let records = results::read(&options.results)?;
    write(&records, &options.layout).with_context(|| options.results.display().to_string())
}

pub fn write(records: &[Record], layout: &Layout) -> Result<Findings> {
    let field = Field::new(records).context("no results yet")?;
    let problems = problems::find(&field);
    let mut text = format!(
        "{} circuits, {} s each.\n",
        field.circuits.len(),
        field.limit
    );
    text += &standings::totals(&field);
    text += &properties::tables(&field);
    text += &word_level::table(&field);
    text += &ratios::against_baselines(&field, &layout.baseline)?;
    text += &ratios::against_z3(&field);
    text += &problems.text;
    if layout.per_circuit {
        text += &standings::per_circuit(&field);
    }
    if let Some(path) = &layout.plot {
        crate::save(path, plot(&field).as_bytes())?;
    }
    Ok(Findings { text, ..problems })
}

fn plot(field: &Field) -> String {
    let all = field.circuits.len();
    let label = |entrant: &Entrant| match entrant.records.len() {
        run if run < all => format!("{}, on {run}", entrant.label),
        _ => entrant.label.to_owned(),
    };
    let labels: Vec<String> = field.entrants.iter().map(label).collect();
    let times = |entrant: &Entrant| entrant.solved().map(|record| record.seconds).collect();
    let series = (labels.iter().map(String::as_str)).zip(field.entrants.iter().map(times));
    let noun = format!("circuits solved, of {all}");
    cactus::svg(&Vec::from_iter(series), Some(field.limit), &noun)
}
