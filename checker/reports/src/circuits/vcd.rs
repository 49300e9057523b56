//! A circuit's run as a value change dump, for waveform viewers.

use std::collections::HashSet;
use std::io::{self, Write};

use vouch_circuits::{Annotations, Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_waveforms::dump::{Declaration, Half, Variables};

use super::signals::{self, Signal};
use super::simulation;

/// Writes `design`, with a scope for each instance, and beside it a scope for each kind of property.
pub fn write_vcd(circuit: &Circuit, trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    simulation::check_fit(circuit, trace).map_err(io::Error::other)?;
    let annotations = Annotations::of(circuit);
    let loop_start = simulation::loop_start(circuit, trace);
    let mut dump = variables(circuit, &annotations).start(loop_start, out)?;
    let halves = &[Half::First, Half::Second][..1 + usize::from(annotations.clock.is_some())];
    simulation::each_step(circuit, trace, |step| {
        halves.iter().try_for_each(|&half| {
            let digit = |bit: &Signal| match annotations.clock {
                Some(clock) if (bit.section, bit.index) == (Section::Input, clock.input) => {
                    char::from(b'0' + u8::from(clock.rises == (half == Half::First)))
                }
                _ => step.digit(trace, bit),
            };
            dump.show(step.time, half, |bits| bits.iter().map(digit).collect())
        })
    })?;
    dump.finish(trace.inputs.len())
}

fn variables<'a>(circuit: &'a Circuit, annotations: &Annotations) -> Variables<Vec<Signal<'a>>> {
    let (mut variables, mut seen) = (Variables::default(), HashSet::new());
    for section in [Section::Input, Section::Output, Section::Latch] {
        for bus in signals::buses(circuit, section) {
            let lits = Vec::from_iter(bus.bits.iter().map(|bit| bit.lit));
            // A register that is also an output is shown once.
            if seen.insert((bus.name.clone(), lits)) {
                let (range, is_register) = (bus.range, section == Section::Latch);
                variables.add_signal(&bus.name, Declaration { range, is_register }, bus.bits);
            }
        }
    }
    for &section in &signals::ROOTS[1..] {
        for signal in signals::of(circuit, section) {
            let position = (section, signal.index);
            variables.add_property(annotations, position, signal.name, vec![signal]);
        }
    }
    variables
}
