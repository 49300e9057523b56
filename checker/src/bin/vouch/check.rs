//! `vouch check`: read, search, certify, write, report.

use std::convert::Infallible;
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use vouch_checker::{Check, Model};
use vouch_formats::{Source, printable};

use crate::arguments::CheckArguments;
use crate::certifier::{self, Certifier, Claim, Judgement};
use crate::outputs;
use crate::report::{self, Report};
use crate::supervisor::Supervisor;

pub fn run(arguments: CheckArguments) -> ! {
    let supervisor = Supervisor::start(arguments).unwrap_or_else(|error| report::fail(&error));
    let Err(error) = check(&supervisor);
    supervisor.fail(&error)
}

/// Returns only with an error: a verdict ends the process, without stopping to free memory.
fn check(supervisor: &Supervisor) -> anyhow::Result<Infallible> {
    let arguments = &supervisor.arguments;
    outputs::try_out(arguments)?;
    let certifier = arguments.certify.then(certifier::find).transpose()?;

    let source = Source::load(&arguments.model)?;
    let model = Model::parse(&source.bytes).with_context(|| printable(&source.name))?;
    let check = Arc::new(Check::new(model, &arguments.options())?);
    supervisor.lock().model_sha256 = Some(source.sha256);
    supervisor.lock().check = Some(check.clone());
    let certification = certifier.zip(Some(source.bytes));

    let outcome = check.run();
    let files = outputs::render(arguments, &outcome)?;

    if let (Some((program, model)), Some(evidence)) = (&certification, &files.evidence) {
        let claim = Claim {
            model,
            evidence,
            verdict: outcome.verdict.name(),
            property: (arguments.property.as_ref()).map(|_| outcome.properties[0].id.as_str()),
        };
        match certify(supervisor, program, &claim) {
            Ok(Judgement::Accepted) => {}
            Ok(Judgement::Rejected(why)) => {
                supervisor.finish(&mut supervisor.lock(), &Report::rejected(&check, &why))
            }
            Ok(Judgement::Unfinished(why)) => {
                supervisor.give_up(format!("vouch-certify could not finish: {why}"))
            }
            Err(error) => supervisor.give_up(format!("vouch-certify could not run: {error}")),
        }
    }

    supervisor.lock().hide_progress();
    // A stream may stall, so limits and signals still apply. Files must not be cut short.
    files.write_streams(arguments)?;
    let mut state = supervisor.lock();
    files.write_files(arguments)?;
    supervisor.finish(&mut state, &Report::new(outcome, files))
}

fn certify(supervisor: &Supervisor, program: &Path, claim: &Claim) -> io::Result<Judgement> {
    let limits = supervisor.limits.remaining(supervisor.elapsed());
    let stdout = {
        let mut state = supervisor.lock();
        let (certifier, stdout) =
            Certifier::start(program, claim, supervisor.arguments.jobs, limits)?;
        state.certifier = Some(certifier);
        stdout
    };
    let answer = certifier::read_answer(stdout)?;
    let mut state = supervisor.lock();
    let certifier = state.certifier.take().expect("it was started above");
    certifier.judgement(&answer)
}
