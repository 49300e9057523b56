//! The sections `[options]` and `[engines]`, and what each mode makes of the statements.

use std::time::Duration;

use vouch_systemverilog::{Change, Class, Design, Rule, Script, Verb};

use crate::sections::Sections;
use crate::{Job, Line, Refusal};

const DEFAULT_DEPTH: usize = 20;
/// These choose among SymbiYosys's outputs and tools, or its exit status.
const IDLE_OPTIONS: [&str; 15] = [
    "aigfolds",
    "aigsmt",
    "aigsyms",
    "aigvmap",
    "append",
    "append_assume",
    "cycle_width",
    "expect",
    "fst",
    "make_model",
    "tbtop",
    "vcd",
    "vcd_sim",
    "wait",
    "witrename",
];
/// The flags of `yosys-smtbmc` that change what is asked, and not only how it is found out.
const ENGINE_FLAGS: [&str; 10] = [
    "--aig",
    "--assume-skipped",
    "--btorwit",
    "--cex",
    "--final-only",
    "--noinit",
    "--smtc",
    "--yw",
    "-m",
    "-t",
];

/// What a job checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The assertions, in every step.
    Prove,
    /// The assertions, up to a depth.
    Bmc,
    /// The covers, up to a depth.
    Cover,
    /// The assertions about endless runs, where the others are assumed.
    Live,
}

pub struct Settings {
    mode: Mode,
    depth: usize,
    skip: usize,
    timeout: Option<Duration>,
    is_multiclock: bool,
    assumes_early: bool,
    cover_asserts: bool,
}

impl Settings {
    pub fn of(sections: &Sections) -> Result<Settings, Refusal> {
        for line in &sections.engines {
            let mut flags = line
                .text
                .split_whitespace()
                .filter_map(|it| it.split('=').next());
            if let Some(flag) = flags.find(|flag| ENGINE_FLAGS.contains(flag)) {
                return Err(line.refuse(format!("the engine's flag {flag} is not supported")));
            }
        }
        let mut has_mode = false;
        let mut it = Settings {
            mode: Mode::Prove,
            depth: DEFAULT_DEPTH,
            skip: 0,
            timeout: None,
            is_multiclock: false,
            assumes_early: true,
            cover_asserts: false,
        };
        for line in &sections.options {
            let (name, value) = (line.text.split_once(char::is_whitespace))
                .ok_or_else(|| line.refuse(format!("the option {} has no value", line.text)))?;
            let value = value.trim();
            let expected = |what| line.refuse(format!("{name} takes {what}, and not {value}"));
            let number = |least| match value.parse::<u32>() {
                Ok(number) if number >= least => Ok(number as usize),
                _ => Err(expected(format!("a whole number of at least {least}"))),
            };
            let is_on = || match value {
                "on" | "off" => Ok(value == "on"),
                _ => Err(expected("on or off".into())),
            };
            match name {
                "mode" => (it.mode, has_mode) = (mode(line, value)?, true),
                "depth" => it.depth = number(1)?,
                "skip" => it.skip = number(0)?,
                "timeout" => it.timeout = Some(Duration::from_secs(number(1)? as u64)),
                "multiclock" => it.is_multiclock = is_on()?,
                "assume_early" => it.assumes_early = is_on()?,
                "cover_assert" => it.cover_asserts = is_on()?,
                "skip_prep" if !is_on()? => {}
                _ if IDLE_OPTIONS.contains(&name) => {}
                _ => return Err(line.refuse(format!("the option {name} is not supported"))),
            }
        }
        if !has_mode {
            return Err(Refusal::whole(
                "[options] has no mode: prove, bmc, cover or live",
            ));
        } else if !it.is_bounded() {
            it.skip = 0;
        } else if it.skip >= it.depth {
            let cause = format!(
                "skip {} leaves no step of depth {} to check",
                it.skip, it.depth
            );
            return Err(Refusal::whole(cause));
        }
        Ok(it)
    }

    fn is_bounded(&self) -> bool {
        matches!(self.mode, Mode::Bmc | Mode::Cover)
    }

    /// Adds what SymbiYosys does after the user's script.
    pub fn complete(&self, script: &mut Script) {
        use Class::*;
        script.is_multiclock |= self.is_multiclock;
        let mut add = |classes: &[Class], change| {
            script.rules.push(Rule {
                classes: classes.to_vec(),
                within: None,
                change,
            });
        };
        // Without a bound, it hardly matters in which of two steps an edge counts, and a proof
        // is easier if it counts at once.
        if self.is_bounded() || !self.assumes_early {
            add(&[Assert, Cover], Change::Late);
            if self.is_multiclock || !self.assumes_early {
                add(&[Assume], Change::Late);
            }
        }
        match self.mode {
            Mode::Prove | Mode::Bmc => add(&[Cover, Live, Fair], Change::Remove),
            Mode::Cover if self.cover_asserts => add(&[Live, Fair], Change::Remove),
            Mode::Cover => add(&[Assert, Live, Fair], Change::Remove),
            Mode::Live => {
                add(&[Assert], Change::Become(Verb::Assume));
                add(&[Cover], Change::Remove);
            }
        }
        add(&[Assert, Cover], Change::CountFrom(self.skip));
    }

    /// Enters in the design what the settings take for granted.
    pub fn describe(&self, design: &mut Design) -> Job {
        if self.skip > 0 {
            let step = self.skip;
            (design.assumptions).push(format!(
                "that nothing before step {step} counts, as `skip` says"
            ));
            design.first_checked_step = design.first_checked_step.max(step);
        }
        if self.mode == Mode::Live {
            let statement = "that no assertion fails in a step, as `mode live` says";
            design.assumptions.push(statement.to_owned());
        }
        Job {
            mode: self.mode,
            last_step: self.is_bounded().then(|| self.depth - 1),
            timeout: self.timeout,
        }
    }
}

fn mode(line: &Line, name: &str) -> Result<Mode, Refusal> {
    Ok(match name {
        "prove" => Mode::Prove,
        "bmc" => Mode::Bmc,
        "cover" => Mode::Cover,
        "live" => Mode::Live,
        _ => return Err(line.refuse(format!("mode {name} is none of prove, bmc, cover and live"))),
    })
}
