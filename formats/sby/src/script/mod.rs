//! The section `[script]`: Yosys's commands, as far as they say which design is meant.

mod formal;
mod reading;
mod words;

use std::fs;

use vouch_systemverilog::{Options, ParameterDefault, Reading, Script};

use self::words::Arguments;
use crate::files::Stage;
use crate::{Line, Refusal};

/// Scripts that run each other end here.
const MAX_DEPTH: usize = 16;

/// These only print or write, or change the form of a design and not what it does. Where one of
/// them would choose a value for an `x`, Vouch leaves it open.
const IDLE: [&str; 29] = [
    "alumacc",
    "autoname",
    "bmuxmap",
    "check",
    "clean",
    "demuxmap",
    "dffunmap",
    "dump",
    "echo",
    "future",
    "log",
    "logger",
    "ls",
    "memory",
    "memory_collect",
    "memory_dff",
    "memory_map",
    "memory_nordff",
    "memory_share",
    "peepopt",
    "pmuxtree",
    "proc",
    "scc",
    "share",
    "show",
    "simplemap",
    "splitnets",
    "stat",
    "uniquify",
];

/// What the script has said so far.
struct SetUp<'a> {
    stage: &'a Stage,
    script: Script,
    options: Options,
    /// What `verilog_defaults` adds to each reading, and what it has pushed.
    default_flags: Vec<String>,
    pushed_flags: Vec<Vec<String>>,
    uses_verific: bool,
    /// Selections name other things from then on.
    is_flat: bool,
    /// What `blackbox` has named, which is of use only to `cutpoint -blackbox`.
    black_boxes: Vec<String>,
}

/// The options that are `given` come on top of what the script says.
pub fn follow(
    lines: &[Line],
    stage: &Stage,
    given: &Options,
) -> Result<(Script, Options), Refusal> {
    let mut it = SetUp {
        stage,
        script: Script {
            folder: stage.folder.clone(),
            originals: stage.originals.clone(),
            ..Script::default()
        },
        options: Options {
            top: None,
            parameters: Vec::new(),
            ..given.clone()
        },
        default_flags: Vec::new(),
        pushed_flags: Vec::new(),
        uses_verific: false,
        is_flat: false,
        black_boxes: Vec::new(),
    };
    it.run(lines, 0)?;
    if !(it.script.readings.iter()).any(|it| matches!(it, Reading::Source(..))) {
        return Err(Refusal::whole("its [script] reads no source"));
    } else if let Some(module) = it.black_boxes.first() {
        let cause = format!("`blackbox {module}` needs a `cutpoint -blackbox` after it");
        return Err(Refusal::whole(cause));
    }
    // The caller's macros overrule the job's, as its top module and parameters do.
    let is_given = |name: &String| given.defines.iter().any(|(other, _)| other == name);
    (it.script.readings).retain(|it| !matches!(it, Reading::Define(name, _) if is_given(name)));
    it.options.top = given.top.clone().or(it.options.top.take());
    for (name, value) in &given.parameters {
        it.set_parameter(name, value);
    }
    let top = it.options.top.clone();
    let is_of_top = |default: &mut ParameterDefault| Some(&default.module) == top.as_ref();
    for default in Vec::from_iter(it.script.defaults.extract_if(.., is_of_top))
        .into_iter()
        .rev()
    {
        if (it.options.parameters.iter()).all(|(name, _)| *name != default.name) {
            it.set_parameter(&default.name, &default.value);
        }
    }
    Ok((it.script, it.options))
}

impl SetUp<'_> {
    fn run(&mut self, lines: &[Line], depth: usize) -> Result<(), Refusal> {
        for (line, words) in words::commands(lines) {
            match (&*words[0], &words[1..]) {
                ("script", _) if depth == MAX_DEPTH => {
                    return Err(line.refuse("the scripts run each other without end"));
                }
                ("script", [name]) => {
                    let text = fs::read_to_string(self.stage.locate(name))
                        .map_err(|error| line.refuse(format!("cannot read {name}: {error}")))?;
                    let inner = |text: &str| Line {
                        number: line.number,
                        text: text.to_owned(),
                    };
                    self.run(&Vec::from_iter(text.lines().map(inner)), depth + 1)?;
                }
                (name, rest) => {
                    (self.command(Arguments::new(name, rest))).map_err(|it| line.refuse(it))?
                }
            }
        }
        Ok(())
    }

    fn command(&mut self, mut arguments: Arguments) -> Result<(), String> {
        let only = |mut arguments: Arguments, allowed: &[&str]| {
            let other = arguments.find(|word| !allowed.contains(word));
            other.map_or(Ok(()), |word| arguments.unsupported(word))
        };
        match arguments.command {
            "read" | "verific" => self.read(arguments),
            "read_verilog" => self.read_verilog(arguments, false),
            "read_slang" => self.read_slang(arguments),
            "verilog_defines" => self.verilog_defines(arguments),
            "verilog_defaults" => self.verilog_defaults(arguments),
            "prep" | "hierarchy" => self.hierarchy(arguments),
            "chparam" => self.chparam(arguments),
            "chformal" => self.chformal(arguments),
            "cutpoint" => self.cutpoint(arguments),
            "blackbox" => self.blackbox(arguments),
            "tribuf" => self.tribuf(arguments),
            "flatten" => {
                self.is_flat = true;
                only(
                    arguments,
                    &["-wb", "-noscopeinfo", "-scopename", "-nocleanup"],
                )
            }
            "wreduce" => {
                self.script.narrows_addresses = true;
                only(arguments, &["-keepdc"])
            }
            "clk2fflogic" => {
                self.script.is_multiclock = true;
                only(arguments, &[])
            }
            "async2sync" | "techmap" | "aigmap" => only(arguments, &[]),
            "setundef" => only(arguments, &["-undriven", "-anyseq"]),
            "rename" => only(arguments, &["-witness", "-enumerate"]),
            "plugin" => only(arguments, &["-i", "slang", "slang.so"]),
            "setattr" => match (arguments.next(), arguments.next()) {
                (Some("-set" | "-unset"), Some("keep" | "src" | "keep_hierarchy")) => Ok(()),
                (flag, name) => {
                    arguments.unsupported(&Vec::from_iter(flag.into_iter().chain(name)).join(" "))
                }
            },
            name if IDLE.contains(&name) || name.starts_with("write_") => Ok(()),
            name if name == "opt" || name.starts_with("opt_") => Ok(()),
            name => Err(format!(
                "the command `{name}` could change the result, and is not supported"
            )),
        }
    }

    fn hierarchy(&mut self, mut arguments: Arguments) -> Result<(), String> {
        let mut narrows_addresses = arguments.command == "prep";
        while let Some(word) = arguments.next() {
            match word {
                "-ifx" | "-memx" => narrows_addresses = false,
                "-top" => self.options.top = Some(unescaped(arguments.value(word)?).to_owned()),
                "-chparam" if arguments.command == "hierarchy" => {
                    let (name, value) = (arguments.value(word)?, arguments.value(word)?);
                    self.set_parameter(unescaped(name), constant(value)?);
                }
                "-flatten" => self.is_flat = true,
                "-auto-top" | "-check" | "-simcheck" | "-smtcheck" | "-purge_lib" | "-nomem"
                | "-nordff" | "-rdff" | "-nokeepdc" | "-nokeep_prints" => {}
                _ => return arguments.unsupported(word),
            }
        }
        self.script.narrows_addresses |= narrows_addresses;
        Ok(())
    }

    fn chparam(&mut self, mut arguments: Arguments) -> Result<(), String> {
        let (mut values, mut modules) = (Vec::new(), Vec::new());
        while let Some(word) = arguments.next() {
            match word {
                "-set" => values.push((arguments.value(word)?, constant(arguments.value(word)?)?)),
                "-list" => {}
                _ => modules.push(formal::module(&arguments, word)?),
            }
        }
        if modules.is_empty() {
            modules.push("*".to_owned());
        }
        for module in modules {
            for &(name, value) in &values {
                if self.options.top.as_ref() == Some(&module) {
                    self.set_parameter(name, value);
                } else {
                    self.script.defaults.push(ParameterDefault {
                        module: module.clone(),
                        name: name.to_owned(),
                        value: value.to_owned(),
                    });
                }
            }
        }
        Ok(())
    }

    fn set_parameter(&mut self, name: &str, value: &str) {
        self.options.parameters.retain(|(other, _)| other != name);
        (self.options.parameters).push((name.to_owned(), value.to_owned()));
    }
}

/// Yosys may write a backslash before a name from the sources.
fn unescaped(name: &str) -> &str {
    name.strip_prefix('\\').unwrap_or(name)
}

fn constant(value: &str) -> Result<&str, String> {
    let is_in_number = |it: char| it.is_ascii_alphanumeric() || "'_?".contains(it);
    let digits = value.strip_prefix('-').unwrap_or(value);
    let is_number = digits.starts_with(|it: char| it.is_ascii_digit() || it == '\'')
        && digits.chars().all(is_in_number);
    let inside = value.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    match is_number || inside.is_some_and(|it| !it.contains(['"', '\\'])) {
        true => Ok(value),
        false => Err(format!(
            "expected a constant such as 8, 4'b1010 or \"fast\", found {value}"
        )),
    }
}
