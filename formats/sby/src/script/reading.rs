//! The commands that read sources and define macros.

use std::path::Path;

use vouch_systemverilog::{Flags, Listed, Reading, Verb};

use super::SetUp;
use super::words::Arguments;

type Macros = Vec<(String, String)>;

const LANGUAGES: [&str; 8] = [
    "-vlog95", "-vlog2k", "-sv2005", "-sv2009", "-sv2012", "-sv2017", "-sv2023", "-sv",
];
/// The flags of `read_verilog` that choose among forms of the same design, or print.
const IDLE_FLAGS: [&str; 12] = [
    "-defer",
    "-debug",
    "-dump_ast1",
    "-dump_ast2",
    "-mem2reg",
    "-noautowire",
    "-nodisplay",
    "-nomem2reg",
    "-nomeminit",
    "-noopt",
    "-ppdump",
    "-pwires",
];
const STATEMENT_FLAGS: [&str; 5] = [
    "-assert-assumes",
    "-assume-asserts",
    "-noassert",
    "-noassume",
    "-norestrict",
];

impl SetUp<'_> {
    /// `read` and `verific`, whose first argument says what they do.
    pub(super) fn read(&mut self, mut arguments: Arguments) -> Result<(), String> {
        self.uses_verific |= arguments.command == "verific";
        match arguments.value("")? {
            flag @ ("-verific" | "-noverific") => self.uses_verific = flag == "-verific",
            "-define" | "-vlog-define" => {
                // Yosys takes any word for a name, but no source can ask for such a macro.
                let macros = arguments.filter_map(|word| definition(word).ok());
                (self.script.readings)
                    .extend(macros.map(|(name, text)| Reading::Define(name, text)));
            }
            "-undef" | "-vlog-undef" => {
                for word in arguments {
                    (self.script.readings).push(Reading::Undefine(definition(word)?.0));
                }
            }
            "-incdir" | "-vlog-incdir" => {
                (self.options.includes).extend(arguments.map(|it| self.stage.locate(it)));
            }
            "-import" if arguments.command == "verific" => {
                while let Some(word) = arguments.next() {
                    match word {
                        "-all" => {}
                        "-autocover" => self.script.covers_assertions = true,
                        _ if word.starts_with('-') => return arguments.unsupported(word),
                        top => self.options.top = Some(top.to_owned()),
                    }
                }
            }
            flag @ ("-f" | "-F") => {
                let mut macros = self.implicit_macros("SYNTHESIS");
                let mut name = arguments.value(flag)?;
                if name == "-formal" {
                    macros = self.implicit_macros("FORMAL");
                }
                if name == "-formal" || LANGUAGES.contains(&name) {
                    name = arguments.value(flag)?;
                }
                self.read_list(flag, name, &Flags::of(macros))?;
            }
            "-formal" => self.read_verilog(arguments, true)?,
            flag if LANGUAGES.contains(&flag) => self.read_verilog(arguments, false)?,
            flag => return arguments.unsupported(flag),
        }
        Ok(())
    }

    pub(super) fn read_verilog(
        &mut self,
        arguments: Arguments,
        is_formal: bool,
    ) -> Result<(), String> {
        let command = arguments.command;
        let words = [
            self.default_flags.clone(),
            arguments.map(String::from).collect(),
        ]
        .concat();
        let mut arguments = Arguments::new(command, &words);
        let (mut macros, mut names, mut changes) = (Macros::new(), Vec::new(), Vec::new());
        let (mut is_formal, mut is_for_synthesis) = (is_formal, true);
        while let Some(word) = arguments.next() {
            if let Some(text) = arguments.joined(word, "-D")? {
                macros.insert(0, definition(text)?);
            } else if let Some(folder) = arguments.joined(word, "-I")? {
                self.options
                    .includes
                    .push(self.stage.locate(unquoted(folder)));
            } else if word == "-formal" {
                is_formal = true;
            } else if word == "-nosynthesis" {
                is_for_synthesis = false;
            } else if !word.starts_with(['-', '<']) {
                names.push(word);
            } else if STATEMENT_FLAGS.contains(&word) {
                changes.push(word);
            } else if word != "-sv" && !IDLE_FLAGS.contains(&word) {
                return arguments.unsupported(word);
            }
        }
        let mut implicit = self.implicit_macros(if is_formal { "FORMAL" } else { "SYNTHESIS" });
        implicit.retain(|(name, _)| is_for_synthesis || name != "SYNTHESIS");
        if command == "read_verilog" {
            implicit.retain(|(name, _)| name != "VERIFIC");
        }
        macros.extend(implicit);
        let mut flags = Flags::of(macros);
        let has = |flag| changes.contains(&flag);
        if has("-assume-asserts") {
            flags.assert = Some(Verb::Assume);
        }
        if has("-assert-assumes") {
            flags.assume = Some(Verb::Assert);
        }
        flags.assert.take_if(|_| has("-noassert"));
        flags.assume.take_if(|_| has("-noassume"));
        flags.restrict.take_if(|_| has("-norestrict"));
        names
            .iter()
            .try_for_each(|name| self.read_files(name, &flags))
    }

    pub(super) fn read_slang(&mut self, mut arguments: Arguments) -> Result<(), String> {
        let (mut macros, mut inputs) = (Macros::new(), Vec::new());
        let mut implicit = vec![("SYNTHESIS".to_owned(), "1".to_owned())];
        while let Some(word) = arguments.next() {
            if let Some(text) = arguments.joined(word, "-D")? {
                let (name, value) = definition(text)?;
                macros.insert(
                    0,
                    (
                        name,
                        if text.contains('=') {
                            value
                        } else {
                            "1".into()
                        },
                    ),
                );
            } else if let Some(folder) = arguments.joined(word, "-I")? {
                self.options.includes.push(self.stage.locate(folder));
            } else if let Some(text) = arguments.joined(word, "-G")? {
                let (name, value) = definition(text)?;
                self.set_parameter(&name, &value);
            } else {
                match word {
                    "--top" => self.options.top = Some(arguments.value(word)?.to_owned()),
                    "-f" | "-F" => inputs.push((Some(word), arguments.value(word)?)),
                    "--std" | "-j" | "--unroll-limit" | "--timescale" => {
                        _ = arguments.value(word)?
                    }
                    "--no-synthesis-define" => implicit.clear(),
                    "--single-unit"
                    | "--keep-hierarchy"
                    | "--best-effort-hierarchy"
                    | "--allow-use-before-declare"
                    | "--relax-enum-conversions" => {}
                    _ if word.starts_with("-W") => {}
                    _ if word.starts_with(['-', '+', '<']) => return arguments.unsupported(word),
                    _ => inputs.push((None, word)),
                }
            }
        }
        macros.extend(implicit);
        let flags = Flags::of(macros);
        inputs.into_iter().try_for_each(|(flag, name)| match flag {
            Some(flag) => self.read_list(flag, name, &flags),
            None => self.read_files(name, &flags),
        })
    }

    pub(super) fn verilog_defines(&mut self, mut arguments: Arguments) -> Result<(), String> {
        while let Some(word) = arguments.next() {
            if let Some(text) = arguments.joined(word, "-D")? {
                let (name, text) = definition(text)?;
                self.script.readings.push(Reading::Define(name, text));
            } else if let Some(name) = arguments.joined(word, "-U")? {
                (self.script.readings).push(Reading::Undefine(definition(name)?.0));
            } else if word != "-list" {
                return arguments.unsupported(word);
            }
        }
        Ok(())
    }

    pub(super) fn verilog_defaults(&mut self, mut arguments: Arguments) -> Result<(), String> {
        match arguments.value("")? {
            "-add" => self.default_flags.extend(arguments.map(String::from)),
            "-clear" => self.default_flags.clear(),
            "-push" => self.pushed_flags.push(self.default_flags.clone()),
            "-pop" => self.default_flags = self.pushed_flags.pop().unwrap_or_default(),
            flag => return arguments.unsupported(flag),
        }
        Ok(())
    }

    fn implicit_macros(&self, purpose: &str) -> Macros {
        let names = ["YOSYS", purpose]
            .into_iter()
            .chain(self.uses_verific.then_some("VERIFIC"));
        names
            .map(|name| (name.to_owned(), "1".to_owned()))
            .collect()
    }

    fn read_files(&mut self, name: &str, flags: &Flags) -> Result<(), String> {
        let paths = self.stage.find(unquoted(name))?;
        paths
            .iter()
            .try_for_each(|path| self.add(name, path, flags))
    }

    /// The paths in a list start at the script's folder for `-f`, and at the list's own for `-F`.
    fn read_list(&mut self, flag: &str, name: &str, flags: &Flags) -> Result<(), String> {
        for list in self.stage.find(name)? {
            let own = list.parent().filter(|_| flag == "-F");
            let listed = Listed::within(&list, own.unwrap_or(&self.stage.folder));
            let listed = listed.map_err(|error| error.to_string())?;
            self.options.includes.extend(listed.includes);
            let mut flags = flags.clone();
            flags.macros.splice(..0, listed.defines);
            for source in listed.sources {
                let within = source.strip_prefix(&self.stage.folder).ok();
                let path = within.map(|it| self.stage.locate(&it.to_string_lossy()));
                self.add(name, path.as_ref().unwrap_or(&source), &flags)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, path: &Path, flags: &Flags) -> Result<(), String> {
        if (path.extension()).is_some_and(|end| end == "vhd" || end == "vhdl") {
            return Err(format!("{name} is VHDL, which is not supported"));
        }
        if self.script.rules.iter().any(|rule| rule.within.is_none()) {
            return Err(format!(
                "{name} is read after a `chformal` that is not meant for it; name the modules there"
            ));
        }
        let reading = Reading::Source(path.to_owned(), flags.clone());
        let is_same = |it: &&Reading| matches!(it, Reading::Source(other, _) if other == path);
        match self.script.readings.iter().find(is_same) {
            None => self.script.readings.push(reading),
            Some(earlier) if *earlier == reading => {}
            Some(_) => {
                return Err(format!(
                    "{name} is read twice with different flags; read it once"
                ));
            }
        }
        Ok(())
    }
}

/// To Yosys, a macro that is given no text has none.
fn definition(word: &str) -> Result<(String, String), String> {
    let (name, text) = word.split_once('=').unwrap_or((word, ""));
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '$');
    match name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name.chars().all(is_in_name)
    {
        true => Ok((name.to_owned(), text.to_owned())),
        false => Err(format!("expected NAME or NAME=TEXT, found {word}")),
    }
}

fn unquoted(word: &str) -> &str {
    let inside = word.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inside.unwrap_or(word)
}
