//! Runs the system's preprocessor with our own headers.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use vouch_acsl::{comments, tokens};
use vouch_source::text::check_plain_text;
use vouch_source::{Error, Place, Source};
use vouch_system::Scratch;

use super::limits::MAX_TEXT_BYTES;
use super::{DataModel, literals};

macro_rules! headers {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("include/", $name)))),*] };
}
const HEADERS: [(&str, &str); 22] = headers!(
    "alloca.h" "assert.h" "ctype.h" "errno.h" "float.h" "inttypes.h" "limits.h" "malloc.h" "math.h"
    "predefined.h" "pthread.h" "stdalign.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h"
    "stdlib.h" "string.h" "sys/types.h" "time.h" "unistd.h"
);

/// What the preprocessor calls the file itself.
pub const MAIN_FILE: &str = "<stdin>";
/// Stands for the temporary folder with our headers.
const HEADER_FOLDER: &str = "<vouch>";

pub struct Preprocessed {
    /// The file, with plain line ends.
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    /// Whether both have annotations among their tokens.
    pub is_annotated: bool,
}

pub fn run(folder: &Path, source: &Source, model: DataModel) -> Result<Preprocessed, Error> {
    check_size(&source.bytes)?;
    check_plain_text(&source.bytes)?;
    let input = plain(&source.bytes);
    Ok(Preprocessed {
        output: pass(folder, &source.name, &input, model, &[])?,
        input,
        is_annotated: false,
    })
}

/// For text that needs no preprocessor.
pub fn skip(bytes: &[u8], keeps_annotations: bool) -> Result<Preprocessed, Error> {
    check_size(bytes)?;
    check_plain_text(bytes)?;
    let text = plain(bytes);
    let exposed = keeps_annotations.then(|| comments::expose(&text)).flatten();
    let (is_annotated, input) = (exposed.is_some(), exposed.unwrap_or(text));
    Ok(Preprocessed {
        output: input.clone(),
        input,
        is_annotated,
    })
}

impl Preprocessed {
    /// The text of all files, with the directives carried out and the annotations as tokens. `None`
    /// if there are no annotations.
    pub fn with_annotations(
        &self,
        folder: &Path,
        name: &str,
        model: DataModel,
    ) -> Result<Option<Vec<u8>>, Error> {
        let is_annotated = |header: &String| {
            let path = folder.join(header);
            path.is_file()
                && fs::read(path).is_ok_and(|text| comments::expose(&plain(&text)).is_some())
        };
        if comments::expose(&self.input).is_none()
            && !headers(&self.output).iter().any(is_annotated)
        {
            return Ok(None);
        }
        let whole = pass(folder, name, &self.input, model, &["-fdirectives-only"])?;
        Ok(comments::expose(&with_plain_line_ends(&whole)))
    }

    /// If there are annotations, expands the macros again, now that they are comments no longer.
    pub fn keep_annotations(
        &mut self,
        folder: &Path,
        name: &str,
        model: DataModel,
    ) -> Result<(), Error> {
        let Some(whole) = self.with_annotations(folder, name, model)? else {
            return Ok(());
        };
        let output = pass(
            folder,
            name,
            &whole,
            model,
            &["-fdirectives-only", "-fpreprocessed"],
        )?;
        let code = |text| tokens::split(text).filter(|token| token.directive().is_none());
        let (kept, _) = comments::separate(code(&output).collect());
        if !(kept.iter().map(|token| token.text)).eq(code(&self.output).map(|token| token.text)) {
            let cause = "an annotation has a bracket or a quote that is not closed, or the C has a \
                stray @ or a comment before a directive; --ignore-contracts reads annotations as comments";
            return Err(Error::new(Place::Whole, cause));
        }
        (self.output, self.is_annotated) = (output, true);
        if let Some(input) = comments::expose(&self.input) {
            self.input = input;
        }
        Ok(())
    }
}

/// The user's files that the preprocessor has included.
pub fn headers(output: &[u8]) -> BTreeSet<String> {
    let markers = output.split(|&byte| byte == b'\n');
    let names = markers.filter_map(|line| {
        let name = tokens::split(line.strip_prefix(b"# ")?).nth(1)?;
        let name = literals::bytes(&String::from_utf8_lossy(name.text))?;
        (!name.starts_with(b"<")).then(|| String::from_utf8_lossy(&name).into_owned())
    });
    names.collect()
}

fn pass(
    folder: &Path,
    name: &str,
    input: &[u8],
    model: DataModel,
    flags: &[&str],
) -> Result<Vec<u8>, Error> {
    let scratch = stage(input).map_err(|error| {
        let cause = format!("cannot write to the temporary folder: {error}");
        Error::new(Place::Whole, cause)
    })?;
    let outcome = call(folder, &scratch, model, flags).map_err(|error| {
        let cause = format!("cannot run the C preprocessor `cpp`, which comes with gcc: {error}");
        Error::new(Place::Whole, cause)
    })?;
    let output = outcome.map_err(|message| diagnosis(&message, folder, name))?;
    check_size(&output)?;
    Ok(output)
}

/// What the user would call a file that the preprocessor names.
pub fn file_name(name: &str, folder: &Path, main: &str) -> String {
    match name {
        MAIN_FILE => main.to_owned(),
        _ if name.starts_with('<') => name.to_owned(),
        _ => folder.join(name).display().to_string(),
    }
}

fn check_size(text: &[u8]) -> Result<(), Error> {
    if text.len() <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let limit = MAX_TEXT_BYTES >> 20;
    let cause = format!("with what it includes, it is larger than the limit of {limit} MiB");
    Err(Error::new(Place::Whole, cause))
}

/// Blanks `#line` directives too, so that positions are those in the file itself.
fn plain(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let text = with_plain_line_ends(bytes);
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
    replace(&replace(text, b"\r\n", b"\n"), b"\r", b"\n")
}

fn replace(mut text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(text.len());
    while let Some(at) = text.windows(old.len()).position(|window| window == old) {
        replaced.extend([&text[..at], new].concat());
        text = &text[at + old.len()..];
    }
    replaced.extend(text);
    replaced
}

/// A temporary folder with our headers and the input.
fn stage(input: &[u8]) -> io::Result<Scratch> {
    let scratch = Scratch::new()?;
    let [headers, stdin, _] = staged_paths(&scratch);
    fs::create_dir_all(headers.join("sys"))?;
    for (name, text) in HEADERS {
        fs::write(headers.join(name), text)?;
    }
    fs::write(stdin, input)?;
    Ok(scratch)
}

fn staged_paths(scratch: &Scratch) -> [PathBuf; 3] {
    ["include", "in", "err"].map(|name| scratch.path().join(name))
}

/// The output, cut off just past the limit, or else the preprocessor's complaint.
fn call(
    folder: &Path,
    scratch: &Scratch,
    model: DataModel,
    flags: &[&str],
) -> io::Result<Result<Vec<u8>, String>> {
    let [headers, stdin, stderr] = staged_paths(scratch);
    let mut command = Command::new("cpp");
    scratch.adopt(&mut command);
    command.args("-nostdinc -undef -std=gnu11 -w -Wfatal-errors".split(' '));
    command.arg(format!("-D__SIZEOF_POINTER__={}", model.pointer_bits() / 8));
    command.args(flags);
    command.arg("-I").arg(&headers);
    command.arg("-include").arg(headers.join("predefined.h"));
    if folder.is_dir() {
        command.current_dir(folder);
    }
    // The checker and the certifier must see the same program, whatever their environments.
    command.env_remove("CPATH").env_remove("C_INCLUDE_PATH");
    command.env("LC_ALL", "C").env("SOURCE_DATE_EPOCH", "0");
    command.stdin(File::open(stdin)?).stdout(Stdio::piped());
    let mut child = command.arg("-").stderr(File::create(&stderr)?).spawn()?;
    let mut output = Vec::new();
    // Closing the pipe stops a preprocessor that writes too much.
    let pipe = child.stdout.take().expect("the output is piped");
    let read = pipe
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut output);
    let status = child.wait()?;
    let headers = headers.as_os_str().as_encoded_bytes();
    let anonymous = |text: &[u8]| replace(text, headers, HEADER_FOLDER.as_bytes());
    Ok(if read? > MAX_TEXT_BYTES {
        Ok(output)
    } else if status.success() {
        Ok(anonymous(&output))
    } else {
        Err(String::from_utf8_lossy(&anonymous(&fs::read(stderr)?)).into_owned())
    })
}

/// Reads `file:line:column: error: cause`, where the column may be missing.
fn diagnosis(message: &str, folder: &Path, main: &str) -> Error {
    let located = message.lines().find_map(|line| {
        let (place, cause) =
            (line.split_once(": fatal error: ")).or_else(|| line.split_once(": error: "))?;
        let (before, last) = place.rsplit_once(':')?;
        let with_column = before.rsplit_once(':');
        let (file, line) = with_column
            .and_then(|(file, line)| Some((file, line.parse().ok()?)))
            .or_else(|| Some((before, last.parse().ok()?)))?;
        Some(Error::new(Place::Line(line), cause).in_file(file_name(file, folder, main)))
    });
    located.unwrap_or_else(|| {
        let first = message.trim().lines().next().unwrap_or("it gave no reason");
        Error::new(Place::Whole, format!("the C preprocessor failed: {first}"))
    })
}
