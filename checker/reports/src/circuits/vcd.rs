//! A run as a value change dump, for waveform viewers.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use vouch_circuits::{Annotations, Circuit, Clock, Section};
use vouch_evidence::circuits::Trace;

use super::signals::{self, Bus};
use super::simulation::{self, Step};

/// The length of a step, in nanoseconds.
const PERIOD: usize = 10;

/// The scope of a variable and its name in there.
type Path = (Vec<String>, String);

/// Writes `design`, with a scope for each instance, and beside it a scope for each kind of property.
pub fn write_vcd(circuit: &Circuit, trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    simulation::check_fit(circuit, trace).map_err(io::Error::other)?;
    let variables = variables(circuit);
    let loop_start = simulation::loop_start(circuit, trace);
    write_header(out, &variables, loop_start.is_some())?;

    let clock = Annotations::of(circuit).clock;
    let mut shown = vec![String::new(); variables.len()];
    simulation::each_step(circuit, trace, |step| {
        for is_late in [false, true]
            .into_iter()
            .take(1 + usize::from(clock.is_some()))
        {
            writeln!(
                out,
                "#{}",
                step.time * PERIOD + usize::from(is_late) * PERIOD / 2
            )?;
            for (index, (bus, shown)) in variables.values().zip(&mut shown).enumerate() {
                let digits = digits(bus, step, trace, clock, is_late);
                if digits != *shown {
                    match bus.range {
                        Some(_) => writeln!(out, "b{digits} {}", code(index))?,
                        None => writeln!(out, "{digits}{}", code(index))?,
                    }
                    *shown = digits;
                }
            }
            if let Some(start) =
                loop_start.filter(|&start| !is_late && [0, start].contains(&step.time))
            {
                writeln!(
                    out,
                    "{}{}",
                    u8::from(step.time == start),
                    code(variables.len())
                )?;
            }
        }
        io::Result::Ok(())
    })?;
    writeln!(out, "#{}", trace.inputs.len() * PERIOD)
}

/// The clock's active edge starts each step, and it returns half-way.
fn digits(bus: &Bus, step: &Step, trace: &Trace, clock: Option<Clock>, is_late: bool) -> String {
    let digit = |bit: &signals::Signal| match clock {
        Some(clock) if bit.section == Section::Input && bit.index == clock.input => {
            char::from(b'0' + u8::from(clock.rises != is_late))
        }
        _ => step.digit(trace, bit),
    };
    bus.bits.iter().map(digit).collect()
}

fn variables(circuit: &Circuit) -> BTreeMap<Path, Bus<'_>> {
    let covers: HashSet<&str> = (circuit.comments.iter())
        .filter_map(|comment| comment.trim().strip_prefix("vouch-cover "))
        .collect();
    let mut variables: BTreeMap<Path, Bus> = BTreeMap::new();
    let sections = [Section::Input, Section::Output, Section::Latch];
    for section in sections
        .into_iter()
        .chain(signals::ROOTS.into_iter().skip(1))
    {
        for bus in signals::buses(circuit, section) {
            let position = signals::position(section, bus.bits[0].index);
            let mut path = match section {
                Section::Input | Section::Output | Section::Latch => design_path(&bus.name),
                Section::Bad if covers.contains(position.as_str()) => {
                    property_path("cover", &position, &bus)
                }
                Section::Bad => property_path("bad", &position, &bus),
                Section::Constraint => property_path("constraint", &position, &bus),
                Section::Justice => property_path("justice", &position, &bus),
                Section::Fairness => property_path("fairness", &position, &bus),
            };
            let lits = |bus: &Bus| bus.bits.iter().map(|bit| bit.lit).collect::<Vec<_>>();
            match variables.get(&path) {
                // A register that is also an output.
                Some(other) if lits(other) == lits(&bus) => continue,
                Some(_) => path.1 = format!("{}_{}", path.1, variables.len()),
                None => {}
            }
            while variables.contains_key(&path) {
                path.1.push('_');
            }
            variables.insert(path, bus);
        }
    }
    variables
}

fn design_path(name: &str) -> Path {
    let mut scopes = vec!["design".to_owned()];
    scopes.extend(name.split('.').map(identifier));
    let name = scopes.pop().unwrap_or_default();
    (scopes, name)
}

fn property_path(scope: &str, position: &str, bus: &Bus) -> Path {
    let plain = |name: &str| name.replace(|other: char| !other.is_ascii_alphanumeric(), "_");
    let name = bus.bits[0]
        .name
        .map(|name| format!("{position}_{}", plain(name)));
    (vec![scope.to_owned()], name.unwrap_or(position.to_owned()))
}

/// One word that cannot be taken for a keyword.
fn identifier(name: &str) -> String {
    let word = name.replace(|other: char| !other.is_ascii_graphic(), "_");
    // Some readers look for this anywhere in a line.
    let word = word.replace("$end", "_end");
    match word.chars().next() {
        None | Some('$' | '\\' | '[') => format!("_{word}"),
        _ => word,
    }
}

fn write_header(
    out: &mut dyn Write,
    variables: &BTreeMap<Path, Bus>,
    is_lasso: bool,
) -> io::Result<()> {
    writeln!(out, "$version Vouch {} $end", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "$timescale 1ns $end")?;
    let mut open: &[String] = &[];
    for (index, ((scopes, name), bus)) in variables.iter().enumerate() {
        let shared = open
            .iter()
            .zip(scopes)
            .take_while(|(open, scope)| open == scope)
            .count();
        write!(out, "{}", "$upscope $end\n".repeat(open.len() - shared))?;
        for scope in &scopes[shared..] {
            writeln!(out, "$scope module {scope} $end")?;
        }
        open = scopes;
        let kind = if bus.bits[0].section == Section::Latch {
            "reg"
        } else {
            "wire"
        };
        let range = bus
            .range
            .map_or(String::new(), |(high, low)| format!(" [{high}:{low}]"));
        writeln!(
            out,
            "$var {kind} {} {} {name}{range} $end",
            bus.bits.len(),
            code(index)
        )?;
    }
    write!(out, "{}", "$upscope $end\n".repeat(open.len()))?;
    if is_lasso {
        let code = code(variables.len());
        writeln!(
            out,
            "$scope module lasso $end\n$var wire 1 {code} in_loop $end\n$upscope $end"
        )?;
    }
    writeln!(out, "$enddefinitions $end")
}

/// A variable's short name in the dump. Starting at `%` keeps `#` and `$` out of it.
fn code(mut index: usize) -> String {
    const BASE: usize = (b'~' - b'%') as usize + 1;
    let mut code = String::new();
    loop {
        code.push(char::from(b'%' + (index % BASE) as u8));
        index /= BASE;
        if index == 0 {
            return code;
        }
    }
}
