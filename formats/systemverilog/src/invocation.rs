//! Yosys's command line and script.
//!
//! Its script language cannot quote all text. So file names travel as arguments, definitions in a
//! source file, and a folder with a space in its name as a link.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use vouch_source::text::{check_plain_text, shown};

use super::Options;

const INSTALL: &str = "install it with `apt install yosys`, `brew install yosys` or \
                       `conda install -c conda-forge yosys`, or name it in the variable YOSYS";

const NO_ROOM: &str = "cannot write to the temporary folder";

pub struct Invocation {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// Each link that stands for an include folder, with that folder.
    links: Vec<(String, String)>,
    pub netlist: PathBuf,
}

impl Invocation {
    /// Writes the script into `folder`.
    pub fn new(files: &[PathBuf], options: &Options, folder: &Path) -> anyhow::Result<Invocation> {
        let definitions = folder.join("definitions.sv");
        let define = |(name, text): &(String, String)| format!("`define {name} {text} \n");
        let macros = String::from_iter(options.defines.iter().map(define));
        fs::write(&definitions, macros).context(NO_ROOM)?;
        let mut sources = vec![source_argument(&definitions)?];
        for file in files {
            check_source(file)?;
            sources.push(source_argument(file)?);
        }

        let mut reader = String::from("verilog -sv -formal -noblackbox -ppdump");
        if options.top.is_some() {
            // A module is then elaborated only with the parameters that it is really given.
            reader.push_str(" -defer");
        }
        let mut links = Vec::new();
        for include in &options.includes {
            ensure!(include.is_dir(), "{}: not a folder", shown(include));
            let mut name = text(include)?.to_owned();
            if name.contains(' ') {
                let link = folder.join(format!("include-{}.d", links.len()));
                let link_name = text(&link)?.to_owned();
                ensure!(
                    !link_name.contains(' '),
                    "{name}: to include from a folder with a space in its name, TMPDIR must have none"
                );
                std::os::unix::fs::symlink(path::absolute(include)?, &link)?;
                links.push((link_name.clone(), name));
                name = link_name;
            }
            write!(reader, " -I{name}")?;
        }

        let (script_file, netlist) = (folder.join("script.ys"), folder.join("netlist.json"));
        fs::write(&script_file, script(options)).context(NO_ROOM)?;
        let flags = ["-Q", "-T", "-b", "json", "-f", reader.as_str()];
        let mut words: Vec<OsString> = flags.map(OsString::from).into();
        for (flag, file) in [("-s", &script_file), ("-o", &netlist)] {
            words.extend([OsString::from(flag), OsString::from(file)]);
        }
        words.extend(sources.into_iter().map(OsString::from));
        Ok(Invocation {
            program: find_yosys()?,
            arguments: words,
            links,
            netlist,
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// Some text from Yosys, with the user's folders in place of our links.
    pub fn as_given(&self, text: &str) -> String {
        let restore = |text: String, (link, folder): &(String, String)| text.replace(link, folder);
        self.links.iter().fold(text.to_owned(), restore)
    }
}

fn script(options: &Options) -> String {
    let top = match &options.top {
        Some(top) => format!("hierarchy -check -top {top}"),
        // The list is of the modules that no other instantiates.
        None => "ls * * %M %d\nhierarchy -check -auto-top".to_owned(),
    };
    let parameters: String = (options.parameters.iter())
        .map(|(name, number)| format!(" -chparam {name} {number}"))
        .collect();
    let (rules, lower) = (include_str!("rules.v"), include_str!("lower.ys"));
    format!(
        "{top}{parameters}\n\
         design -push\nread_verilog -icells <<END\n{rules}END\ndesign -save rules\ndesign -pop\n\
         {lower}"
    )
}

/// Refuses a source of which Yosys would pass over a part in silence, assertions and all.
pub fn check_source(file: &Path) -> anyhow::Result<()> {
    let cannot_read = || format!("{}: cannot read", shown(file));
    let is_file = fs::metadata(file).with_context(cannot_read)?.is_file();
    ensure!(is_file, "{}: not a regular file", cannot_read());
    let bytes = fs::read(file).with_context(cannot_read)?;
    check_plain_text(&bytes).with_context(|| shown(file))?;
    for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        let unreadable = match line {
            [0xef, 0xbb, 0xbf, ..] if number == 1 => "a byte order mark",
            _ if line.contains(&0) => "a NUL character",
            // It would undefine FORMAL.
            _ if line.trim_ascii().starts_with(b"`undefineall") => "`undefineall",
            _ => continue,
        };
        let file = shown(file);
        bail!("{file}:{number}: Yosys cannot read {unreadable}; save the file without one");
    }
    Ok(())
}

/// The word that makes Yosys read exactly this file, although it expands patterns and prefixes.
fn source_argument(file: &Path) -> anyhow::Result<String> {
    let name = text(file)?;
    ensure!(
        name.matches('"').count() % 2 == 0,
        "{name}: Yosys cannot read a file whose name has an unpaired double quote"
    );
    let mut word = String::new();
    if name.starts_with(['-', '+', '~', '<', '"']) {
        word.push_str("./");
    }
    for character in name.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '\\') {
            word.push('\\');
        }
        word.push(character);
    }
    Ok(word)
}

fn text(path: &Path) -> anyhow::Result<&str> {
    let plain = path
        .to_str()
        .filter(|name| !name.contains(char::is_control));
    plain.with_context(|| {
        format!(
            "{}: Yosys needs a name in UTF-8 with no control character",
            shown(path)
        )
    })
}

fn find_yosys() -> anyhow::Result<PathBuf> {
    let chosen = env::var_os("YOSYS").filter(|name| !name.is_empty());
    let name = (chosen.as_ref()).map_or_else(|| format!("yosys{EXE_SUFFIX}").into(), PathBuf::from);
    let found = if name.components().count() > 1 {
        name.is_file().then(|| name.clone())
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
        (folders.map(|folder| folder.join(&name))).find(|program| program.is_file())
    };
    match (found, chosen) {
        (Some(program), _) => Ok(program),
        (None, None) => bail!("reading SystemVerilog needs Yosys, which is not on PATH; {INSTALL}"),
        (None, Some(_)) => bail!(
            "reading SystemVerilog needs Yosys, but there is no program {}; {INSTALL}",
            shown(&name)
        ),
    }
}
