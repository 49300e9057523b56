//! The part of a testbench that drives the design, on the waveform's scale of time.
//!
//! Clocks change by `=` and all else by `<=`, as if a register drove it. So an edge samples the
//! values of the step before, and logic never sees new registers with old inputs.

use std::io::{self, Write};

use vouch_systemverilog::{Design, Input};
use vouch_words::Run;

use super::controls::Controls;
use super::text::{identifier, number};
use crate::dump::PERIOD;
use crate::replay::Replay;
use crate::words::{Words, indices};

const GLOBAL_CLOCK: &str = "vouch_global_clock";

/// A signal that the testbench drives in every step.
struct Driver<'a> {
    words: &'a Words<'a>,
    port: Option<&'a Input>,
    /// What the testbench assigns.
    variable: String,
    /// The digits of each word, as last assigned.
    values: Vec<String>,
}

pub struct Stimulus<'a> {
    design: &'a Design,
    controls: &'a Controls<'a>,
    /// The name of the design's instance.
    instance: String,
    drivers: Vec<Driver<'a>>,
    time: usize,
    out: &'a mut dyn Write,
}

impl<'a> Stimulus<'a> {
    pub fn new(design: &'a Design, controls: &'a Controls, out: &'a mut dyn Write) -> Stimulus<'a> {
        let mut instance = "dut".to_owned();
        while design.boundary.inputs.iter().any(|it| it.name == instance) {
            instance.push('_');
        }
        let drivers = controls.driven.iter().map(|(&signal, &port)| {
            let words = &controls.words[signal];
            let name = &words.signal.name;
            let plain = name.replace(|other: char| !other.is_ascii_alphanumeric(), "_");
            let variable = match port {
                Some(port) if !port.is_inout => name.clone(),
                // The words of an array cannot be forced.
                None if is_array(words) => reference(&instance, name),
                _ => format!("vouch_{signal}_{plain}"),
            };
            Driver {
                words,
                port,
                variable,
                values: vec![String::new(); words.subscripts.len()],
            }
        });
        Stimulus {
            design,
            controls,
            drivers: drivers.collect(),
            instance,
            time: 0,
            out,
        }
    }

    /// Writes steps 0 to `last`, and the edge that ends it.
    pub fn write(mut self, replay: &Replay, last: usize) -> io::Result<()> {
        replay.each_step(last + 1, |run| {
            let (step, after_edge) = (run.step(), replay.after_edge(run));
            if step == 0 {
                self.start(run, last == 0)?;
            } else {
                self.end_step(step - 1)?;
                writeln!(self.out, "    // Step {step}")?;
                if step == last {
                    writeln!(self.out, "    vouch_watch;")?;
                }
                self.drive(after_edge.as_ref().unwrap_or(run))?;
                if after_edge.is_some() || self.has_global_clock() {
                    self.wait_until(step * PERIOD + PERIOD / 2)?;
                    self.set_global_clock(false)?;
                    self.drive(run)?;
                }
            }
            if step == last {
                self.end_step(step)?;
                after_edge.map_or(Ok(()), |run| self.drive(&run))?;
            }
            Ok(())
        })?;
        writeln!(self.out, "    #1 vouch_end;\n  end")
    }

    /// The declarations, and step 0.
    fn start(&mut self, run: &Run, is_last: bool) -> io::Result<()> {
        for driver in &mut self.drivers {
            driver.declare(run, self.out)?;
        }
        if self.has_global_clock() {
            writeln!(self.out, "  logic {GLOBAL_CLOCK} = 0;")?;
        }
        self.write_initial_values(run)?;
        writeln!(
            self.out,
            "  // Simulators start this block before the design's own `initial` blocks.\n  \
             if (1) begin : vouch_first initial begin\n    vouch_set_registers;"
        )?;
        self.drive(run)?;
        let inner = self.drivers.iter().filter(|it| it.is_forced());
        let inner = inner.map(|driver| (&driver.words.signal.name, &driver.variable[..]));
        let clocks = self.design.boundary.global_clocks.iter();
        for (name, value) in inner.chain(clocks.map(|name| (name, GLOBAL_CLOCK))) {
            let signal = reference(&self.instance, name);
            writeln!(self.out, "    force {signal} = {value};")?;
        }
        writeln!(self.out, "  end end")?;
        self.instantiate()?;
        writeln!(self.out, "  always begin")?;
        if is_last {
            writeln!(self.out, "    vouch_watch;")?;
        }
        writeln!(
            self.out,
            "    // Again, in case the design has assigned an x.\n    #1 vouch_set_registers;"
        )?;
        self.time = 1;
        Ok(())
    }

    fn instantiate(&mut self) -> io::Result<()> {
        let boundary = &self.design.boundary;
        let parameters = boundary.parameters.iter();
        let parameters = parameters.map(|(name, text)| format!(".{}({text})", identifier(name)));
        let parameters = match Vec::from_iter(parameters).join(", ") {
            none if none.is_empty() => none,
            list => format!(" #({list})"),
        };
        let ports = boundary.inputs.iter();
        let ports = Vec::from_iter(ports.map(|port| format!("\n    .{0}({0})", port.name)));
        let (top, ports) = (identifier(&self.design.top), ports.join(","));
        let instance = &self.instance;
        writeln!(
            self.out,
            "\n  {top}{parameters} {instance} ({ports}\n  );\n"
        )
    }

    fn write_initial_values(&mut self, run: &Run) -> io::Result<()> {
        let words = self.controls.words;
        let digits = Vec::from_iter(words.iter().map(|words| words.digits(run)));
        writeln!(
            self.out,
            "\n  // In a concatenation with this bit, a register takes a number even if it is an enum.\n  \
             logic vouch_spare;\n  task vouch_set_registers;"
        )?;
        for (signal, word) in self.controls.to_start(&digits) {
            let name = reference(&self.instance, &words[signal].signal.name);
            let subscript = &words[signal].subscripts[word];
            let value = number(&digits[signal][word]);
            writeln!(
                self.out,
                "    {{vouch_spare, {name}{subscript}}} = {value};"
            )?;
        }
        writeln!(self.out, "  endtask\n")
    }

    /// The global clock samples the other clocks too, so where those are signals it comes first.
    fn end_step(&mut self, step: usize) -> io::Result<()> {
        let end = (step + 1) * PERIOD;
        if self.has_global_clock() {
            self.wait_until(end - usize::from(!self.design.steps_are_cycles))?;
            self.set_global_clock(true)?;
        }
        self.wait_until(end)
    }

    fn has_global_clock(&self) -> bool {
        !self.design.boundary.global_clocks.is_empty()
    }

    fn set_global_clock(&mut self, level: bool) -> io::Result<()> {
        match self.has_global_clock() {
            true => writeln!(self.out, "    {GLOBAL_CLOCK} = {};", u8::from(level)),
            false => Ok(()),
        }
    }

    fn wait_until(&mut self, time: usize) -> io::Result<()> {
        match time - std::mem::replace(&mut self.time, time) {
            0 => Ok(()),
            delay => writeln!(self.out, "    #{delay};"),
        }
    }

    fn drive(&mut self, run: &Run) -> io::Result<()> {
        (self.drivers.iter_mut()).try_for_each(|driver| driver.drive(run, self.out))
    }
}

impl Driver<'_> {
    fn is_forced(&self) -> bool {
        self.port.is_none() && !is_array(self.words)
    }

    /// A value in the declaration is no event at time 0. A clock must have none, but `always @*`
    /// waits for one.
    fn declare(&mut self, run: &Run, out: &mut dyn Write) -> io::Result<()> {
        let (signal, variable) = (self.words.signal, &self.variable);
        let range = |(left, right)| format!(" [{left}:{right}]");
        let packed = self.words.range().map_or(String::new(), range);
        let dimensions = signal.shape.dimensions.iter();
        let unpacked = String::from_iter(dimensions.map(|it| range((it.left, it.right))));
        if !is_array(self.words) && self.port.is_some_and(|it| !it.clock_bits.is_empty()) {
            self.values = self.words.digits(run);
            let value = number(&self.values[0]);
            writeln!(out, "  logic{packed} {variable} = {value};")?;
        } else if self.port.is_some() || self.is_forced() {
            writeln!(out, "  logic{packed} {variable}{unpacked};")?;
        }
        match self.port {
            Some(Input { name, is_inout, .. }) if *is_inout => {
                writeln!(out, "  wire{packed} {name}{unpacked} = {variable};")
            }
            _ => Ok(()),
        }
    }

    /// Assigns what has changed, and at once what has no value yet.
    fn drive(&mut self, run: &Run, out: &mut dyn Write) -> io::Result<()> {
        let (values, bounds) = (self.words.digits(run), self.words.signal.shape.word);
        for (word, (new, old)) in values.iter().zip(&self.values).enumerate() {
            if new == old {
                continue;
            }
            let highest = (values.len() - word) * bounds.count() - 1;
            let is_clock = |bit| self.port.is_some_and(|it| it.clock_bits.contains(&bit));
            let is_prompt = |digit| old.is_empty() || is_clock(highest - digit);
            let operator = |digit| if is_prompt(digit) { "=" } else { "<=" };
            let target = format!("{}{}", self.variable, self.words.subscripts[word]);
            if (0..new.len()).all(|digit| operator(digit) == operator(0)) {
                writeln!(out, "    {target} {} {};", operator(0), number(new))?;
                continue;
            }
            for (digit, (index, value)) in indices(bounds).zip(new.chars()).enumerate() {
                if new.get(digit..=digit) != old.get(digit..=digit) {
                    writeln!(out, "    {target}[{index}] {} {value};", operator(digit))?;
                }
            }
        }
        self.values = values;
        Ok(())
    }
}

fn is_array(words: &Words) -> bool {
    !words.signal.shape.dimensions.is_empty()
}

/// The hierarchical name of a signal. A variable of a package is not within the instance.
fn reference(instance: &str, name: &str) -> String {
    match name.contains("::") && !name.contains('\\') {
        true => name.to_owned(),
        false => format!("{instance}.{name}"),
    }
}
