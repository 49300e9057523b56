//! `vouch draw`

use std::io::{ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use vouch_checker::{Check, Engine, Limits, Model, Options};
use vouch_reports::circuits::Picture;
use vouch_reports::circuits::simulation::Step;
use vouch_reports::programs::draw::{self, Drawing};
use vouch_runtime::Status;
use vouch_source::text::shown;
use vouch_source::{Source, printable};
use vouch_system::{Scratch, parse_seconds};

use super::files;
use crate::arguments::{PROGRAMS, TaskArguments, read_options};
use crate::design_arguments::DesignArguments;

/// Beyond this many nodes `dot` can take minutes, for a picture that nobody can read.
const MOST_RENDERED_NODES: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2, SystemVerilog files, C, an automaton or Signal
    #[arg(required_unless_present = "file_list", value_name = "MODEL")]
    files: Vec<PathBuf>,

    /// Write here: Graphviz text if named *.dot, *.gv or `-`; through dot if *.svg, *.png or *.pdf
    #[arg(short, long, value_name = "FILE", default_value = files::STDOUT)]
    output: PathBuf,

    /// Draw only what this property and the assumptions depend on: `b3`, `j0` or a name
    #[arg(long, value_name = "ID")]
    property: Option<String>,

    /// Colour the values in one step of this trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// The step to colour, counted from 0 [default: the last]
    #[arg(long, value_name = "N", requires = "trace")]
    step: Option<usize>,

    #[command(flatten)]
    design: DesignArguments,

    #[command(flatten)]
    task: TaskArguments,

    /// Draw a program's reachability graph, as abstraction refinement leaves it
    #[arg(long, help_heading = PROGRAMS)]
    tree: bool,

    /// Stop refining after this long, and draw the graph so far
    #[arg(long, value_name = "SECONDS", default_value = "10", requires = "tree", value_parser = parse_seconds, help_heading = PROGRAMS)]
    timeout: Duration,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let output = &arguments.output;
    let format = files::extension(output);
    let is_rendered = match format.as_str() {
        "svg" | "png" | "pdf" => true,
        "" | "dot" | "gv" | "txt" => false,
        _ => bail!(
            "{}: name the output *.dot, *.svg, *.png or *.pdf",
            shown(output)
        ),
    };
    let Drawing { text, nodes } = draw(arguments)?;
    let bytes = if is_rendered {
        render(text.as_bytes(), nodes, &format)?
    } else {
        text.into()
    };
    files::write(output, |out| out.write_all(&bytes))
}

fn draw(arguments: &Arguments) -> anyhow::Result<Drawing> {
    let options = read_options(&arguments.design, &arguments.task);
    let protect = |model: &[PathBuf]| {
        files::protect(
            &[("-o", &arguments.output)],
            model,
            arguments.trace.as_deref(),
        )
    };
    let is_for_circuits = arguments.property.is_some() || arguments.trace.is_some();
    let model = match &arguments.files[..] {
        [file] if !vouch_systemverilog::is_design(file) => {
            let source = Source::load(file)?;
            if files::extension(file) == "sig" || vouch_signal::recognises(&source.bytes) {
                let is_for_others =
                    options.design != Default::default() || options.program != Default::default();
                ensure!(
                    !(is_for_circuits || is_for_others || arguments.tree),
                    "--property, --trace, --tree, --spec and the like are not for Signal"
                );
                protect(&arguments.files)?;
                let (text, nodes) =
                    vouch_signal::draw(&source.parse(vouch_signal::Program::parse)?);
                return Ok(Drawing { text, nodes });
            }
            Model::from_source(file, source, &options)?
        }
        design => files::read_model(design, &options)?,
    };
    protect(model.files())?;
    match model.task() {
        None => draw_circuit(arguments, &model),
        Some(_) if is_for_circuits => bail!("--property and --trace are for circuits"),
        Some(_) if arguments.tree => draw_abstraction(model, arguments.timeout),
        Some(task) => Ok(draw::automaton(task)),
    }
}

fn draw_abstraction(model: Model, timeout: Duration) -> anyhow::Result<Drawing> {
    let mut options = Options::default();
    (options.engine, options.limits) = (Engine::Refinement, Limits::new(Some(timeout), None));
    let check = Check::new(model, &options)?;
    let outcome = check.run();
    let reason = outcome
        .reason
        .as_ref()
        .map_or(String::new(), ToString::to_string);
    let (Some(task), Some(graph)) = (check.model().task(), check.abstraction()) else {
        bail!("there is no reachability graph: {}", printable(&reason))
    };
    let caption = Status::of(outcome.verdict, None)
        .headline(&reason)
        .join(" ");
    Ok(draw::reachability(task, &graph, &caption)?)
}

fn draw_circuit(arguments: &Arguments, model: &Model) -> anyhow::Result<Drawing> {
    ensure!(!arguments.tree, "--tree is for programs");
    let circuit = model.circuit()?;
    let property = arguments
        .property
        .as_ref()
        .map(|id| circuit.find_property(id));
    let mut picture = Picture::new(circuit, property.transpose()?);
    if let Some(path) = &arguments.trace {
        let trace = files::read_trace(model, path)?;
        let last = trace.inputs.len() - 1;
        let time = arguments.step.unwrap_or(last);
        ensure!(
            time <= last,
            "{}: no step {time}: the last is {last}",
            shown(path)
        );
        let mut step = Step::first(circuit, &trace);
        (trace.inputs[1..=time].iter()).for_each(|inputs| step.advance(inputs));
        picture.colour(step);
    }
    let mut text = Vec::new();
    picture.write(&mut text)?;
    Ok(Drawing {
        text: String::from_utf8(text)?,
        nodes: picture.node_count(),
    })
}

fn render(graph: &[u8], nodes: usize, format: &str) -> anyhow::Result<Vec<u8>> {
    ensure!(
        nodes <= MOST_RENDERED_NODES,
        "the picture has {nodes} nodes, and dot is given at most {MOST_RENDERED_NODES}; \
         draw one --property, or write Graphviz text to a *.dot file"
    );
    let mut text = tempfile::tempfile().context("cannot make a temporary file")?;
    text.write_all(graph)?;
    text.rewind()?;
    let scratch = Scratch::new().context("cannot make a temporary folder")?;
    let mut dot = Command::new("dot");
    scratch.adopt(&mut dot);
    let dot = match dot.arg(format!("-T{format}")).stdin(text).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "a picture needs Graphviz's dot, which is not on PATH; install it with \
             `apt install graphviz` or `brew install graphviz`, or write a *.dot file"
        ),
        ran => ran.context("cannot run dot")?,
    };
    let complaint = String::from_utf8_lossy(&dot.stderr);
    ensure!(
        dot.status.success(),
        "dot failed, {}: {}",
        dot.status,
        printable(complaint.trim())
    );
    Ok(dot.stdout)
}
