//! `generate`: our own scalable circuits, for a race without outside data.

mod design;
mod families;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use vouch_circuits::Circuit;

use crate::results::Verdict;
use crate::{Findings, save};

#[derive(clap::Args)]
pub struct Options {
    /// Where to write the circuits and their listing, expected.tsv.
    folder: PathBuf,
    /// The families to write [default: all].
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    families: Vec<Family>,
    /// Bits, slots, clients or stations [default: a range for each family].
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    sizes: Vec<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Family {
    Counter,
    Fifo,
    Arbiter,
    TokenRing,
}

struct Recipe {
    name: &'static str,
    build: fn(usize, bool) -> Circuit,
    default_sizes: &'static [usize],
    largest: usize,
}

impl Family {
    fn recipe(self) -> Recipe {
        // Far beyond any model checker, yet written in a moment.
        const LARGEST: usize = 10_000;
        let recipe = |name, build, default_sizes, largest| Recipe {
            name,
            build,
            default_sizes,
            largest,
        };
        match self {
            Family::Counter => recipe(
                "counter",
                families::counter,
                &[4, 6, 8, 10, 12],
                usize::BITS as usize,
            ),
            Family::Fifo => recipe("fifo", families::fifo, &[2, 4, 6, 8, 12], LARGEST),
            Family::Arbiter => recipe("arbiter", families::arbiter, &[8, 16, 32, 64, 128], LARGEST),
            Family::TokenRing => recipe(
                "token-ring",
                families::token_ring,
                &[8, 16, 32, 64, 128],
                LARGEST,
            ),
        }
    }
}

pub fn run(options: &Options) -> Result<Findings> {
    let families = if options.families.is_empty() {
        Family::value_variants()
    } else {
        &options.families
    };
    let mut files = Vec::new();
    for Recipe {
        name,
        build,
        default_sizes,
        largest,
    } in families.iter().map(|family| family.recipe())
    {
        let sizes = if options.sizes.is_empty() {
            default_sizes
        } else {
            &options.sizes
        };
        for &size in sizes {
            ensure!(
                (2..=largest).contains(&size),
                "--sizes: {name} takes 2 to {largest}, not {size}"
            );
            files.push((
                format!("{name}-{size}.aig"),
                build(size, false),
                Verdict::Safe,
            ));
            files.push((
                format!("{name}-{size}-broken.aig"),
                build(size, true),
                Verdict::Unsafe,
            ));
        }
    }
    let folder = &options.folder;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut listing = "file\tverdict\n".to_owned();
    for (name, circuit, verdict) in &files {
        let mut bytes = Vec::new();
        circuit.write_binary(&mut bytes)?;
        save(&folder.join(name), &bytes)?;
        listing += &format!("{name}\t{}\n", verdict.word());
    }
    let path = folder.join("expected.tsv");
    save(&path, listing.as_bytes())?;
    let text = format!("{} circuits, listed in {}\n", files.len(), path.display());
    Ok(Findings {
        text,
        vouch_at_fault: false,
    })
}
