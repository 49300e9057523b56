//! `vouch draw`

use std::io::{ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;
use vouch_source::{Source, printable};
use vouch_system::Scratch;

use super::files;
use super::picture::Picture;
use super::simulation::Step;
use crate::input;
use crate::naming::shown;
use crate::program::{self, DrawArguments};
use crate::rtl::RtlArguments;

/// Beyond this many nodes `dot` can take minutes, for a picture that nobody can read.
const MOST_RENDERED_NODES: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// AIGER, BTOR2, SystemVerilog files, C, an automaton or Signal
    #[arg(required = true, value_name = "MODEL")]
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
    rtl: RtlArguments,

    #[command(flatten)]
    program: DrawArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let output = &arguments.output;
    files::protect_inputs(output, &arguments.files, arguments.trace.as_deref())?;
    let format = files::extension(output);
    let is_rendered = match format.as_str() {
        "svg" | "png" | "pdf" => true,
        "" | "dot" | "gv" | "txt" => false,
        _ => bail!(
            "{}: name the output *.dot, *.svg, *.png or *.pdf",
            shown(output)
        ),
    };
    let (files, rtl) = (&arguments.files, &arguments.rtl);
    let (text, nodes) = if input::is_design(files, rtl)? || arguments.trace.is_some() {
        let input = input::load(files, rtl)?;
        let trace = (arguments.trace.as_deref()).map(|path| files::read_trace(&input, path));
        draw_circuit(arguments, &input.circuit, trace.transpose()?)?
    } else {
        let source = Source::load(&files[0])?;
        if files::extension(&files[0]) == "sig" || vouch_signal::recognises(&source.bytes) {
            ensure!(
                arguments.property.is_none() && !arguments.program.is_given(),
                "--property, --tree, --spec and --data-model are not for Signal"
            );
            let (text, nodes) = vouch_signal::draw(&source.parse(vouch_signal::Program::parse)?);
            (text.into(), nodes)
        } else if program::is_program(&files[0], &source) {
            ensure!(arguments.property.is_none(), "--property is for circuits");
            let drawing = program::draw(&files[0], source, &arguments.program)?;
            (drawing.text.into(), drawing.nodes)
        } else {
            draw_circuit(arguments, &input::parse(&source)?.into_parts().0, None)?
        }
    };
    let bytes = if is_rendered {
        render(&text, nodes, &format)?
    } else {
        text
    };
    files::write(output, |out| out.write_all(&bytes))
}

/// Graphviz text, and how many nodes it has.
fn draw_circuit(
    arguments: &Arguments,
    circuit: &Circuit,
    trace: Option<Trace>,
) -> anyhow::Result<(Vec<u8>, usize)> {
    ensure!(
        !arguments.program.is_given(),
        "--tree, --spec and --data-model are for programs"
    );
    let property = arguments
        .property
        .as_ref()
        .map(|id| circuit.find_property(id));
    let mut picture = Picture::new(circuit, property.transpose()?);
    if let Some((path, trace)) = arguments.trace.as_ref().zip(trace) {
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
    Ok((text, picture.node_count()))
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
