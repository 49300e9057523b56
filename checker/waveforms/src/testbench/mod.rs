//! A counterexample as a SystemVerilog testbench.
//!
//! The testbench only drives the design. It is the simulator that judges the design's own
//! assertion, so a failure there confirms the counterexample with no trust in Vouch.

mod commands;
mod controls;
mod prospect;
mod stimulus;
mod text;

use std::io::{self, Write};
use std::path::Path;

use vouch_circuits::PropertyId;
use vouch_evidence::circuits::Trace;
use vouch_source::printable;
use vouch_systemverilog::{Bits, Design, Property};

use self::commands::MODULE;
pub use self::commands::Simulator;
use self::controls::Controls;
pub use self::prospect::{Doubt, Prospect};
use self::stimulus::Stimulus;
use self::text::string;
use crate::attempts::find;
use crate::replay::Replay;
use crate::ternary::Ternary;

/// Writes a testbench that replays a trace of `bits.circuit` until `property` fails, and says
/// whether a simulator can be expected to show that. `path` is its name in its own commands.
pub fn write_testbench(
    design: &Design,
    bits: &Bits,
    trace: &Trace,
    property: PropertyId,
    path: &Path,
    out: &mut dyn Write,
) -> io::Result<Prospect> {
    let (circuit, replay) = (&bits.circuit, Replay::new(design, bits, trace)?);
    let no_failure = || io::Error::other(format!("the trace is no counterexample to {property}"));
    let target = find(design, property).ok_or_else(no_failure)?;
    let (bad, last) = match property {
        PropertyId::Bad(index) => {
            let bad = circuit.bads[index];
            let step = Ternary::start(circuit, trace).seek(|run| run.holds(bad));
            (Some(bad), step.ok_or_else(no_failure)?)
        }
        _ => (None, trace.inputs.len() - 1),
    };
    let words = replay.words(last + 1)?;
    let controls = Controls::new(design, circuit, &words);
    let rests_on = bad.and_then(|bad| controls.open_cause(trace, bad, last));
    // To a simulator, an edge belongs to the step that it ends.
    let last = last - usize::from(target.is_late);
    let prospect = Prospect::new(&design.boundary, target, rests_on);

    write_comment(design, target, last, &prospect, path, out)?;
    writeln!(out, "module {MODULE};")?;
    write_judge(target, last, &prospect, out)?;
    Stimulus::new(design, &controls, out).write(&replay, last)?;
    writeln!(out, "endmodule")?;
    Ok(prospect)
}

fn write_comment(
    design: &Design,
    target: &Property,
    last: usize,
    prospect: &Prospect,
    path: &Path,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Property { name, source, .. } = target;
    let mut lines = vec![format!(
        "Replays steps 0 to {last} of Vouch's trace for {name} ({source})."
    )];
    let doubt = prospect.doubt.iter();
    lines.extend(doubt.map(|doubt| format!("It may not fail: {doubt}.")));
    for simulator in &prospect.simulators {
        lines.push(format!(
            "With {simulator}, if it reads the design, in the folder where Vouch ran:"
        ));
        // Verilator would take a comment that starts with its name for an instruction.
        let commands = simulator.commands(&design.boundary, path);
        lines.extend(commands.map(|command| format!("  $ {command}")));
    }
    lines.push("The exit status is never 0. The last message says what happened.".into());
    (lines.iter()).try_for_each(|line| writeln!(out, "// {}", printable(line)))
}

/// The tasks that find out whether the simulator has reported the failure.
fn write_judge(
    target: &Property,
    last: usize,
    prospect: &Prospect,
    out: &mut dyn Write,
) -> io::Result<()> {
    let own_error = format!("ERROR: {}:%c", target.source.replace('%', "%%"));
    let doubt = prospect.doubt.as_ref();
    let excuse = doubt.map_or(String::new(), |doubt| format!(": {doubt}"));
    let texts = [
        ("property", format!("{} ({})", target.name, target.source)),
        ("own_error", own_error),
        ("excuse", excuse),
        ("log_name", format!("{MODULE}.log")),
    ];
    for (name, text) in texts {
        writeln!(out, "  localparam vouch_{name} = {};", string(&text))?;
    }
    writeln!(out, "  localparam vouch_last_step = {last};\n")?;
    writeln!(out, "{}", include_str!("judge.svh"))
}
