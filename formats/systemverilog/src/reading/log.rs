//! What Yosys printed.

use std::collections::BTreeSet;
use std::process::ExitStatus;

use anyhow::bail;
use vouch_source::printable;

/// Warnings that we word ourselves, or that concern only synthesis or our own script.
const IRRELEVANT: [&str; 8] = [
    "is used but has no driver",
    "found logic loop",
    "with list of registers",
    "did not match any",
    "Async reset value",
    "Complex async reset",
    "outside initial block is unsupported",
    "Latch inferred for signal",
];

/// Parts of Yosys's errors, each with the way out.
const ADVICE: [(&str, &str); 3] = [
    (
        "unexpected '@'",
        "Yosys reads no clocked `assert property`: write `always @(posedge clk) assert (...)`, with $past",
    ),
    (
        "unexpected TOK_ELSE",
        "note that Yosys reads no `else` action after an assertion",
    ),
    (
        "Cannot add procedural assertion",
        "Yosys cannot repeat a label in a loop: leave it out, and the copies are numbered",
    ),
];

/// In the preprocessed sources, this comes before the name of each file.
pub const FILE_START: &str = "`file_push \"";

pub struct Log {
    /// The sources after preprocessing.
    pub code: String,
    messages: String,
}

impl Log {
    pub fn split(text: &str) -> Log {
        let (mut code, mut messages) = (String::new(), String::new());
        let mut in_code = false;
        for line in text.split_inclusive('\n') {
            match line.trim_end() {
                "-- Verilog code after preprocessor --" => in_code = true,
                "-- END OF DUMP --" => in_code = false,
                _ if in_code => code.push_str(line),
                _ => messages.push_str(line),
            }
        }
        Log { code, messages }
    }

    /// The files that were read, included ones too. After an error, older versions name only its own.
    pub fn files(&self) -> BTreeSet<&str> {
        let starts = self.code.split(FILE_START).skip(1);
        let listed = starts.filter_map(|rest| rest.lines().next()?.strip_suffix('"'));
        let places = (self.messages.lines()).filter_map(|line| line.split_once(": ERROR: "));
        let blamed = places.filter_map(|(place, _)| Some(place.rsplit_once(':')?.0));
        listed.chain(blamed).collect()
    }

    /// Fails if Yosys did, or if it went on where it should not have.
    pub fn check(&self, status: ExitStatus) -> anyhow::Result<()> {
        let tops = self.possible_tops();
        if tops.len() > 1 {
            bail!(
                "the top module could be {}; choose one with --top",
                printable(&tops.join(" or "))
            );
        }
        if !status.success() {
            bail!("{}", printable(&self.error(status)));
        }
        let conflict = |line| str::strip_prefix(line, "Warning: multiple conflicting drivers for ");
        if let Some(wire) = self.messages.lines().find_map(conflict) {
            let wire = wire.trim_end_matches(':').replace('\\', "");
            bail!("{} has more than one driver", printable(&wire));
        }
        if let Some((place, name)) = self.unresolved_name() {
            bail!(
                "{}: Yosys cannot resolve `{}`, and would take it for a new wire of one bit; \
                 a signal of another module must come through a port",
                printable(place),
                printable(name)
            );
        }
        Ok(())
    }

    /// A compound name that Yosys declared for itself, and where. It does so for an interface's
    /// signals too, but replaces those before the script lists what is left.
    fn unresolved_name(&self) -> Option<(&str, &str)> {
        let lines = || self.messages.lines().map(str::trim_start);
        let dumped = lines().zip(lines().skip(1)).filter_map(|(source, wire)| {
            let (_, span) = source.strip_prefix("attribute \\src ")?.rsplit_once(':')?;
            let (_, name) = wire.strip_prefix("wire")?.split_once('\\')?;
            Some((span.split_once('.')?.0, name))
        });
        let left: BTreeSet<(&str, &str)> = dumped.collect();
        lines().find_map(|line| {
            let (place, name) = implicit_declaration(line)?;
            let (_, number) = place.rsplit_once(':')?;
            left.contains(&(number, name)).then_some((place, name))
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        (self.messages.lines())
            .filter(|line| !IRRELEVANT.iter().any(|part| line.contains(part)))
            // These are an interface's signals, since the others were refused.
            .filter(|line| !implicit_declaration(line).is_some_and(|(_, name)| name.contains('.')))
            .filter_map(|line| reword(line, "Warning: "))
            .filter(|warning| seen.insert(warning.clone()))
            .collect()
    }

    /// The names of the top module and of those below it.
    pub fn used_modules(&self) -> BTreeSet<&str> {
        let listed = self.messages.lines().filter_map(|line| {
            (line.strip_prefix("Top module:")).or_else(|| line.strip_prefix("Used module:"))
        });
        // A name is `\fifo`, or like `$paramod\fifo\DEPTH=4`.
        listed.filter_map(|name| name.split('\\').nth(1)).collect()
    }

    fn possible_tops(&self) -> Vec<&str> {
        let is_heading = |line: &str| {
            (line.strip_suffix(" modules:")).is_some_and(|count| count.parse::<usize>().is_ok())
        };
        let list = self.messages.lines().skip_while(|line| !is_heading(line));
        (list.skip(1).map_while(|line| line.strip_prefix("  "))).collect()
    }

    fn error(&self, status: ExitStatus) -> String {
        let mut lines = self.messages.lines().rev();
        let Some(error) = lines.clone().find_map(|line| reword(line, "ERROR: ")) else {
            let last = lines.find(|line| !line.is_empty()).unwrap_or("nothing");
            return format!("Yosys ended with {status}, after printing: {last}");
        };
        match ADVICE.iter().find(|(part, _)| error.contains(part)) {
            Some((_, advice)) => format!("{error} ({advice})"),
            None => error,
        }
    }
}

/// Turns `fifo.sv:3: ERROR: text` into `fifo.sv:3: Yosys: text`.
fn reword(line: &str, marker: &str) -> Option<String> {
    let (place, text) = line.split_once(marker)?;
    // This stands for Yosys's command line.
    let place = place.strip_prefix("input:0: ").unwrap_or(place);
    (place.is_empty() || place.ends_with(": ")).then(|| format!("{place}Yosys: {text}"))
}

/// The place and the name, if Yosys warns on this line that it made up a wire.
fn implicit_declaration(line: &str) -> Option<(&str, &str)> {
    let warning = line.strip_suffix("' is implicitly declared.")?;
    warning.split_once(": Warning: Identifier `\\")
}
