//! Runs the preprocessor of the program's own compiler, with its own headers.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use vouch_acsl::comments::{self, Spelling};
use vouch_acsl::tokens;
use vouch_source::text::check_plain_text;
use vouch_source::{Error, Place, Source};
use vouch_system::Scratch;

use crate::compiler::Compiler;
use crate::limits::MAX_TEXT_BYTES;
use crate::{Options, idle_assertions};

const STAGED: [(&str, &str); 3] = [
    ("prelude.h", include_str!("include/prelude.h")),
    ("first/assert.h", include_str!("include/assert.h")),
    // It lists the functions that glibc lacks, and is all that its 32-bit headers add.
    ("last/gnu/stubs-32.h", ""),
];

const STDIN: &str = "<stdin>";
/// Stands for the temporary folder with our headers.
const STAGE: &str = "<vouch>";

pub struct Preprocessed {
    /// What the user calls the file, and its folder.
    pub name: String,
    pub folder: PathBuf,
    /// What `__FILE__` gives in it. That does not depend on where it is.
    own_name: String,
    /// The file, with plain line ends.
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    /// Whether both have annotations among their tokens.
    pub is_annotated: bool,
    /// For clang.
    pub flags: Vec<String>,
}

/// A line of the output that says where the next comes from.
pub struct Marker {
    pub line: u32,
    pub name: String,
    pub enters: bool,
    pub is_system: bool,
}

/// For one file.
pub struct Preprocessor<'a> {
    compiler: &'a Compiler,
    scratch: Scratch,
    target: String,
    spelling: Spelling,
    marks_assertions: bool,
    pub file: Preprocessed,
}

impl Marker {
    /// Reads what follows the `#`.
    pub fn parse(directive: &[u8]) -> Option<Marker> {
        let mut words = tokens::split(directive).map(|word| String::from_utf8_lossy(word.text));
        let line = words.next()?.parse().ok()?;
        let name = tokens::units(&words.next().filter(|it| it.len() > 1)?, 8)?;
        let name = Vec::from_iter(name.into_iter().map(|unit| unit as u8));
        let flags = Vec::from_iter(words);
        let has = |flag| flags.iter().any(|it| it == flag);
        Some(Marker {
            line,
            name: String::from_utf8_lossy(&name).into_owned(),
            enters: has("1"),
            is_system: has("3"),
        })
    }
}

impl Preprocessed {
    /// For text that needs no preprocessor.
    pub fn plain(name: &str, bytes: &[u8], keeps_annotations: bool) -> Result<Preprocessed, Error> {
        check_size(bytes)?;
        check_plain_text(bytes)?;
        let text = without_markers(with_plain_line_ends(bytes));
        let exposed = keeps_annotations.then(|| comments::expose(&text, Spelling::Checked));
        let exposed = exposed.flatten();
        let (is_annotated, input) = (exposed.is_some(), exposed.unwrap_or(text));
        Ok(Preprocessed {
            name: name.to_owned(),
            folder: PathBuf::new(),
            own_name: STDIN.to_owned(),
            output: input.clone(),
            input,
            is_annotated,
            flags: Vec::new(),
        })
    }

    /// What the user would call a file that the preprocessor names.
    pub fn file_name(&self, name: &str) -> String {
        match name {
            _ if name == STDIN || name == self.own_name => self.name.clone(),
            _ if name.starts_with('<') => name.to_owned(),
            _ => {
                let path = self.folder.join(name.strip_prefix("./").unwrap_or(name));
                let here = std::env::current_dir().unwrap_or_default();
                (path.strip_prefix(here).unwrap_or(&path).display()).to_string()
            }
        }
    }

    /// The user's files that have been included.
    pub fn headers(&self) -> BTreeSet<PathBuf> {
        let lines = self.output.split(|&byte| byte == b'\n');
        let markers = lines.filter_map(|line| Marker::parse(line.strip_prefix(b"# ")?));
        let own = markers.filter(|it| it.enters && !it.is_system);
        let paths = own.map(|it| PathBuf::from(self.file_name(&it.name)));
        paths.filter(|path| path.is_file()).collect()
    }
}

impl<'a> Preprocessor<'a> {
    pub fn run(
        path: &Path,
        source: &Source,
        compiler: &'a Compiler,
        options: &Options,
    ) -> Result<Preprocessor<'a>, Error> {
        check_size(&source.bytes)?;
        check_plain_text(&source.bytes)?;
        let mut input = with_plain_line_ends(&source.bytes);
        // SV-COMP's witnesses count the lines of the file itself.
        if options.is_version_1 || options.specification.is_given() {
            input = without_markers(input);
        }
        let own_name = match path.file_name().filter(|_| !options.is_version_1) {
            Some(name) => name.to_string_lossy().replace(['"', '\\', '\n', '\r'], "_"),
            None => STDIN.to_owned(),
        };
        let mut this = Preprocessor {
            compiler,
            scratch: stage().map_err(cannot_stage)?,
            target: String::new(),
            marks_assertions: false,
            spelling: match options.is_version_1 {
                true => Spelling::Trusted,
                false => Spelling::Checked,
            },
            file: Preprocessed {
                name: source.name.clone(),
                folder: path.with_file_name(""),
                own_name,
                input,
                output: Vec::new(),
                is_annotated: false,
                flags: compiler.of_language.clone(),
            },
        };
        let target = this.call(&["-dumpmachine"], &compiler.of_macros, b"")?;
        this.target = String::from_utf8_lossy(&target).trim().to_owned();
        this.file.flags.push(format!("--target={}", this.target));
        this.file.output = this.first_pass(&[])?;
        Ok(this)
    }

    fn first_pass(&self, flags: &[&str]) -> Result<Vec<u8>, Error> {
        let staged = |name| self.scratch.path().join(name).into();
        let mut all = self.compiler.of_macros.clone();
        // Where Debian keeps the headers for both data models. gcc looks there only for its own.
        let system = self.target.replace("-pc-", "-").replace("i386", "x86_64");
        let system = Path::new("/usr/include").join(system).into();
        let is_bare = all
            .iter()
            .any(|flag| flag == "-nostdinc" || flag == "--sysroot");
        all.splice(..0, ["-include".into(), staged("prelude.h")]);
        all.splice(..0, ["-isystem".into(), staged("first")]);
        for folder in [system, staged("last")].into_iter().filter(|_| !is_bare) {
            all.extend(["-idirafter".into(), folder]);
        }
        if [".i", ".i.gz"]
            .iter()
            .any(|end| self.file.name.ends_with(end))
        {
            // These are plain names in a file that has been preprocessed.
            all.extend(["-Ulinux", "-Uunix", "-Ui386"].map(OsString::from));
        }
        let marker = format!("# 1 \"{}\"\n", self.file.own_name);
        self.pass(flags, &all, &[marker.as_bytes(), &self.file.input].concat())
    }

    /// The text of all files with the directives carried out, and then changed. `None` if that
    /// changes none of the user's.
    fn changed(&self, change: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Result<Option<Vec<u8>>, Error> {
        let change = |text: &[u8]| change(&with_plain_line_ends(text));
        let is_changed = |path: &PathBuf| fs::read(path).is_ok_and(|it| change(&it).is_some());
        if change(&self.file.input).is_none() && !self.file.headers().iter().any(is_changed) {
            return Ok(None);
        }
        let whole = self.first_pass(match self.compiler.is_clang() {
            true => &["-frewrite-includes"],
            false => &["-fdirectives-only"],
        })?;
        Ok(change(&whole))
    }

    /// Expands the macros of such a text.
    fn second_pass(&self, whole: &[u8]) -> Result<Vec<u8>, Error> {
        let marked = self
            .marks_assertions
            .then(|| idle_assertions::mark(whole))
            .flatten();
        let whole = marked.as_deref().unwrap_or(whole);
        match self.compiler.is_clang() {
            true => self.pass(&[], &self.compiler.of_macros, whole),
            false => self.pass(&["-fdirectives-only", "-fpreprocessed"], &[], whole),
        }
    }

    /// Makes each use of an assertion macro that checks nothing leave a pragma.
    pub fn mark_idle_assertions(&mut self) -> Result<(), Error> {
        self.marks_assertions = true;
        if let Some(whole) =
            self.changed(|text| idle_assertions::mark(text).map(|_| text.to_vec()))?
        {
            self.file.output = self.second_pass(&whole)?;
        }
        Ok(())
    }

    /// With the annotations as tokens. `None` if there are none.
    pub fn with_annotations(&self) -> Result<Option<Vec<u8>>, Error> {
        self.changed(|text| comments::expose(text, self.spelling))
    }

    /// If there are annotations, expands the macros again, now that they are comments no longer.
    pub fn keep_annotations(&mut self) -> Result<(), Error> {
        let Some(whole) = self.with_annotations()? else {
            return Ok(());
        };
        let output = self.second_pass(&whole)?;
        let code = |text| tokens::split(text).filter(|token| token.directive().is_none());
        let (kept, _) = comments::separate(code(&output).collect());
        if !(kept.iter().map(|token| token.text)).eq(code(&self.file.output).map(|it| it.text)) {
            let cause = "an annotation has a bracket or a quote that is not closed, or the C has a \
                stray @ or a comment before a directive; --ignore-contracts reads annotations as comments";
            return Err(Error::new(Place::Whole, cause));
        }
        (self.file.output, self.file.is_annotated) = (output, true);
        if let Some(input) = comments::expose(&self.file.input, self.spelling) {
            self.file.input = input;
        }
        Ok(())
    }

    fn pass(&self, flags: &[&str], more: &[OsString], input: &[u8]) -> Result<Vec<u8>, Error> {
        let flags = [&["-E", "-w", "-Wfatal-errors"], flags, &["-x", "c", "-"]].concat();
        let output = self.call(&flags, more, input)?;
        check_size(&output)?;
        Ok(output)
    }

    /// The output, cut off just past the limit.
    fn call(&self, flags: &[&str], more: &[OsString], input: &[u8]) -> Result<Vec<u8>, Error> {
        let [stdin, stderr] = ["in", "err"].map(|name| self.scratch.path().join(name));
        fs::write(&stdin, input).map_err(cannot_stage)?;
        let mut command = Command::new(&self.compiler.program);
        self.scratch.adopt(&mut command);
        command
            .args(&self.compiler.of_language)
            .args(more)
            .args(flags);
        if self.file.folder.is_dir() {
            command.current_dir(&self.file.folder);
        }
        // The checker and the certifier must see the same program, whatever their environments.
        command.env_remove("CPATH").env_remove("C_INCLUDE_PATH");
        command.env("LC_ALL", "C").env("SOURCE_DATE_EPOCH", "0");
        let mut run = || -> io::Result<_> {
            command.stdin(File::open(&stdin)?).stdout(Stdio::piped());
            let mut child = command.stderr(File::create(&stderr)?).spawn()?;
            let mut output = Vec::new();
            // Closing the pipe stops a preprocessor that writes too much.
            let pipe = child.stdout.take().expect("the output is piped");
            let read = pipe
                .take(MAX_TEXT_BYTES as u64 + 1)
                .read_to_end(&mut output);
            let status = child.wait()?;
            Ok((
                read? > MAX_TEXT_BYTES || status.success(),
                output,
                fs::read(&stderr)?,
            ))
        };
        let (succeeded, output, complaint) = run().map_err(|error| {
            let program = &self.compiler.program;
            let cause = format!("cannot run the C compiler `{program}` from PATH: {error}");
            Error::new(Place::Whole, cause)
        })?;
        let stage = self.scratch.path().as_os_str().as_encoded_bytes();
        let anonymous = |text: &[u8]| replace(text, stage, STAGE.as_bytes());
        match succeeded {
            true if output.len() > MAX_TEXT_BYTES => Ok(output),
            true => Ok(anonymous(&output)),
            false => Err(self.diagnosis(&String::from_utf8_lossy(&anonymous(&complaint)))),
        }
    }

    /// Reads `file:line:column: error: cause`, where the column may be missing.
    fn diagnosis(&self, message: &str) -> Error {
        let located = message.lines().find_map(|line| {
            let (place, cause) =
                (line.split_once(": fatal error: ")).or_else(|| line.split_once(": error: "))?;
            if place.contains(STAGE) {
                return Some(Error::new(
                    Place::Whole,
                    cause.trim_start_matches("#error "),
                ));
            }
            let (before, last) = place.rsplit_once(':')?;
            let with_column = before.rsplit_once(':');
            let (file, line) = with_column
                .and_then(|(file, line)| Some((file, line.parse().ok()?)))
                .or_else(|| Some((before, last.parse().ok()?)))?;
            Some(Error::new(Place::Line(line), cause).in_file(self.file.file_name(file)))
        });
        located.unwrap_or_else(|| {
            let first = message.trim().lines().next().unwrap_or("it gave no reason");
            Error::new(Place::Whole, format!("the C preprocessor failed: {first}"))
        })
    }
}

fn stage() -> io::Result<Scratch> {
    let scratch = Scratch::new()?;
    for (name, text) in STAGED {
        let path = scratch.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    Ok(scratch)
}

fn cannot_stage(error: io::Error) -> Error {
    let cause = format!("cannot write to the temporary folder: {error}");
    Error::new(Place::Whole, cause)
}

fn check_size(text: &[u8]) -> Result<(), Error> {
    if text.len() <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let limit = MAX_TEXT_BYTES >> 20;
    let cause = format!("with what it includes, it is larger than the limit of {limit} MiB");
    Err(Error::new(Place::Whole, cause))
}

/// Blanks line markers and `#line` directives, so that positions are those in the file itself.
fn without_markers(text: Vec<u8>) -> Vec<u8> {
    let mut blanked = text.clone();
    for token in tokens::split(&text) {
        if let Some([b'0'..=b'9', ..] | [b'l', b'i', b'n', b'e', b' ', ..]) = token.directive() {
            let directive = blanked[token.offset..][..token.text.len()].iter_mut();
            (directive.filter(|byte| **byte != b'\n')).for_each(|byte| *byte = b' ');
        }
    }
    blanked
}

fn with_plain_line_ends(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    replace(&replace(text, b"\r\n", b"\n"), b"\r", b"\n")
}

fn replace(mut text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memmem::find(text, old) {
        replaced.extend([&text[..at], new].concat());
        text = &text[at + old.len()..];
    }
    replaced.extend(text);
    replaced
}
