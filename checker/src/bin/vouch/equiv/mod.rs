//! `vouch equiv`: join the two, check the miter, write its files and report.

mod report;

use std::convert::Infallible;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::ensure;
use vouch_checker::{
    Check, DesignOptions, Encoding, Limits, Model, Options, Outcome, Reason, Verdict,
};
use vouch_miter::{Miter, Source};
use vouch_reports::folder::Folder;
use vouch_source::text::shown;

use self::report::{Files, Report};
use crate::arguments::Resources;
use crate::design_arguments::DesignArguments;
use crate::supervisor::{Job, Supervisor, supervise};

/// The flags for designs that make no sense here. A cut would hide the very logic that may differ.
const NOT_FOR_TWO: [&str; 4] = ["cut", "black_box", "task", "run_python"];

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    mut_args(|flag| match NOT_FOR_TWO.contains(&flag.get_id().as_str()) {
        true => flag.hide(true),
        false => flag,
    }),
    after_help = "Exit status: 0 SAFE (equivalent), 1 UNSAFE (they differ), 2 bad input or usage, \
                  3 UNKNOWN, 4 ERROR (vouch-certify rejected the evidence)."
)]
pub struct Arguments {
    /// SystemVerilog, a list of its sources (*.f), AIGER or BTOR2
    old: PathBuf,

    /// What should behave like it, in any of those forms
    new: PathBuf,

    /// Write the miter and the evidence to this folder, with a waveform if they differ
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,

    /// Only claim that they agree in steps 0 to N
    #[arg(long, value_name = "N")]
    bound: Option<u32>,

    /// The top module of OLD, if it is not that of NEW
    #[arg(long, value_name = "MODULE")]
    old_top: Option<String>,

    /// The top module of NEW, if it is not that of OLD
    #[arg(long, value_name = "MODULE")]
    new_top: Option<String>,

    /// Give the verdict only once vouch-certify has accepted the evidence, as is the default
    #[arg(long, overrides_with = "no_certify")]
    certify: bool,

    /// Do without vouch-certify
    #[arg(long)]
    no_certify: bool,

    #[command(flatten)]
    resources: Resources,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    design: DesignArguments,
}

/// What is known so far, for whichever thread reports.
struct Run<'a> {
    arguments: &'a Arguments,
    limits: Limits,
    input: OnceLock<(Miter, Check)>,
}

pub fn run(arguments: &Arguments) -> ! {
    let run = Run {
        arguments,
        limits: arguments.resources.limits.start(),
        input: OnceLock::new(),
    };
    supervise(run.limits, &run, |supervisor| run.compare(supervisor))
}

impl Arguments {
    fn sources(&self) -> anyhow::Result<[Source; 2]> {
        let options = self.design.options();
        let is_for_jobs = self.design.task.is_some() || self.design.run_python;
        ensure!(
            options.cuts.is_empty() && options.black_boxes.is_empty() && !is_for_jobs,
            "--cut, --black-box, --task and --run-python are not for `vouch equiv`"
        );
        let sources =
            [(&self.old, &self.old_top), (&self.new, &self.new_top)].map(|(path, top)| Source {
                path: path.clone(),
                options: DesignOptions {
                    top: top.clone().or(options.top.clone()),
                    ..options.clone()
                },
            });
        ensure!(
            sources.iter().any(Source::is_design)
                || sources
                    .iter()
                    .all(|it| it.options == DesignOptions::default()),
            "{}: flags such as --top and --reset are for designs in .sv and .v files",
            shown(&self.old)
        );
        Ok(sources)
    }
}

impl Run<'_> {
    fn compare(&self, supervisor: &Supervisor) -> anyhow::Result<Infallible> {
        let (miter, check) = supervisor.reading(|| self.read())?;
        let open = |path: &PathBuf| {
            let _lock = supervisor.lock();
            let asked = check.properties().iter().map(|it| it.id.clone()).collect();
            let (model, scope) = (check.model().circuit_file()?, check.scope().clone());
            Folder::open(path, model, asked, scope, &miter.files)
        };
        let folder = self.arguments.output.as_ref().map(open).transpose()?;
        let mut outcome = check.run();
        if let (Some(lack), Verdict::Unsafe) = (&miter.left_out, outcome.verdict) {
            let doubt = format!("a run was found, but it may break an assumption; {lack}");
            outcome = check.summary([], Some(Reason::Unchecked(doubt)));
        }
        let lock = supervisor.lock();
        let files = folder
            .map(|folder| write(folder, miter, check, &outcome))
            .transpose();
        let _lock = supervisor.finish_holding(lock);
        let files = files.unwrap_or_else(|error| crate::exit::fail(&error));
        self.report(&outcome, files.unwrap_or_default()).exit()
    }

    fn read(&self) -> anyhow::Result<&(Miter, Check)> {
        let (arguments, [old, new]) = (self.arguments, self.arguments.sources()?);
        let (miter, mut aiger) = (Miter::read(&old, &new)?, Vec::new());
        miter.circuit.write_binary(&mut aiger)?;
        let mut options = Options::default();
        options.bound = arguments.bound.map(|bound| bound as usize);
        let first = miter.first_compared_step;
        ensure!(
            options.bound.is_none_or(|bound| bound >= first),
            "--bound ends within the reset, since nothing is compared before step {first}"
        );
        options.jobs = (arguments.resources.jobs).and_then(|jobs| NonZeroUsize::new(jobs.into()));
        (options.seed, options.limits) = (arguments.resources.seed, self.limits);
        (options.keep_going, options.shorten) = (Some(false), true);
        // The miter's only warning is that its assumptions allow next to no run.
        (options.certify, options.deny_warnings) = (!arguments.no_certify, true);
        let check = Check::new(Model::parse(&aiger)?, &options)?;
        Ok(self.input.get_or_init(|| (miter, check)))
    }

    fn report<'a>(&'a self, outcome: &'a Outcome, files: Files) -> Report<'a> {
        Report {
            arguments: self.arguments,
            miter: self.input.get().map(|(miter, _)| miter),
            outcome,
            files,
            elapsed: self.limits.elapsed(),
        }
    }
}

fn write(
    mut folder: Folder,
    miter: &Miter,
    check: &Check,
    outcome: &Outcome,
) -> anyhow::Result<Files> {
    let mut files = Files::default();
    if let Some(evidence) = &outcome.evidence {
        let decided = outcome
            .properties
            .iter()
            .filter(|it| it.verdict == outcome.verdict);
        let ids = Vec::from_iter(decided.map(|it| &*it.id));
        let path = folder.add(&ids, evidence.extension(), |out| {
            evidence.write(Encoding::Binary, out)
        })?;
        folder.list(&ids, &path, outcome.verdict);
        if let Some(mut trace) = evidence.trace().cloned() {
            for &[old, new] in &miter.twins {
                trace.initial[new] = trace.initial[old];
            }
            let write = |out: &mut dyn Write| check.model().write_waveform(&trace, out);
            files.waveform = Some(folder.add(&ids, "vcd", write)?);
        }
    }
    files.manifest = Some(folder.close()?.0);
    Ok(files)
}

impl Job for Run<'_> {
    fn progress(&self) -> (&str, String) {
        match self.input.get() {
            None => ("reading", shown(&self.arguments.old)),
            Some((_, check)) if check.is_certifying() => ("certifying", String::new()),
            Some((_, check)) => ("searching", format!("depth {}", check.statistics().depth)),
        }
    }

    fn give_up(&self, reason: Reason, _when: &str) -> ! {
        let mut outcome = Outcome::default();
        match self.input.get() {
            Some((_, check)) => outcome = check.summary([], Some(reason)),
            None => outcome.reason = Some(reason),
        }
        self.report(&outcome, Files::default()).exit()
    }
}
