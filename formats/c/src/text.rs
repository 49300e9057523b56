//! The text that clang parses, and where each of its tokens stands in the user's files.

use std::ffi::OsStr;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_acsl::clauses::Annotations;
use vouch_acsl::comments;
use vouch_acsl::tokens::{self, Token};
use vouch_programs::Position;
use vouch_source::{Error, Place};

use crate::preprocess::{Marker, Preprocessed};
use crate::questions::{self, Piece};
use crate::{cbmc_contracts, limits, quantifiers};

/// How many characters of a statement are kept to show it.
const SHOWN: usize = 200;
/// How many tokens a macro's use may take before the columns after it are lost.
const MACRO_TOKENS: usize = 32;
/// clang counts a column from the start of its line each time.
const LONGEST_LINE: usize = 120;

/// Offsets in a [`Text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// The files of all units, which [`Position::file`] counts.
#[derive(Default)]
pub struct Files {
    pub names: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

#[derive(Default)]
pub struct Text {
    /// It has no macros, comments or annotations.
    pub code: String,
    /// For clang.
    pub flags: Vec<String>,
    /// Each token's offset in the code.
    starts: Vec<(usize, Position)>,
    /// What has been [added](questions) to the user's tokens.
    added: Vec<Range<usize>>,
    names: FxHashMap<u32, String>,
    system_headers: FxHashSet<u32>,
    /// What the preprocessor has taken the target for.
    pub has_narrow_pointers: bool,
    /// Whether its compiler need not round each operation as IEEE 754 does.
    pub has_loose_floats: bool,
    /// The true names of the functions that clang has been given under another.
    pub renamed: FxHashMap<String, String>,
    /// Where macros that only look like assertions were used.
    idle_assertions: Vec<usize>,
    /// What `#pragma weak` names.
    pub weak: Vec<String>,
    /// The first pragma that changes what a program means, and is not modelled.
    pub pragma: Option<(usize, String)>,
    pub has_cbmc_contracts: bool,
    /// There are some, if only none in ACSL, where CBMC's contracts are kept.
    pub annotations: Option<Annotations>,
}

impl Files {
    pub fn number(&mut self, name: String) -> u32 {
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        })
    }
}

impl Text {
    /// For code of our own, which has no positions.
    pub fn verbatim(code: String) -> Text {
        Text {
            code,
            ..Text::default()
        }
    }

    pub fn new(
        preprocessed: &Preprocessed,
        files: &mut Files,
        keeps_contracts: bool,
    ) -> Result<Text, Error> {
        let mut text = Text {
            flags: preprocessed.flags.clone(),
            ..Text::default()
        };
        let own = files.number(preprocessed.name.clone());
        text.names.insert(own, preprocessed.name.clone());
        let mut tokens = text.locate(preprocessed, own, files);
        restore_columns(&mut tokens, &preprocessed.input, own);
        let (tokens, annotated) = match preprocessed.is_annotated {
            true => comments::separate(tokens),
            false => (tokens, Vec::new()),
        };
        limits::check_nesting(&tokens).map_err(|(at, cause)| text.error(at, cause))?;
        let translated = cbmc_contracts::translate(&tokens, keeps_contracts);
        text.has_cbmc_contracts = translated.is_some();
        let (tokens, unchecked) = translated.unwrap_or((tokens, Default::default()));
        let (mut annotated, mut offsets) = (annotated.iter().peekable(), Vec::new());
        let mut line_start = 0;
        for Piece { token, is_added } in questions::ask(&quantifiers::translate(&tokens)) {
            if token.directive().is_some() {
                text.pragma(&token);
                continue;
            } else if token.follows_space && text.code.len() > line_start + LONGEST_LINE {
                line_start = text.code.len();
                text.code.push('\n');
            } else if token.follows_space {
                text.code.push(' ');
            }
            let start = text.push(&token, is_added);
            let before = annotated.next_if(|it| it[0].offset < token.offset);
            offsets.extend(before.map(|it| (start, it)));
        }
        if preprocessed.is_annotated || text.has_cbmc_contracts && keeps_contracts {
            let mut annotations = Annotations {
                unchecked,
                ..Annotations::default()
            };
            let last = annotated.map(|it| (usize::MAX, it));
            for (offset, tokens) in offsets.into_iter().chain(last) {
                (annotations.add(offset, tokens))
                    .map_err(|(at, cause)| text.annotation_error(at, cause))?;
            }
            text.annotations = Some(annotations);
        }
        Ok(text)
    }

    /// Follows the preprocessor's line markers, and leaves them out.
    fn locate<'t>(
        &mut self,
        from: &'t Preprocessed,
        own: u32,
        files: &mut Files,
    ) -> Vec<Token<'t>> {
        let (mut file, mut lines_ahead) = (own, 0u32);
        let (mut located, mut numbers) = (Vec::new(), FxHashMap::default());
        for mut token in tokens::split(&from.output) {
            let line = token.position.line;
            token.position.file = file;
            token.position.line = line.wrapping_sub(lines_ahead);
            let Some(marker) = token.directive().and_then(Marker::parse) else {
                located.push(token);
                continue;
            };
            file = *numbers.entry(marker.name).or_insert_with_key(|name| {
                let name = from.file_name(name);
                let number = files.number(name.clone());
                self.names.insert(number, name);
                number
            });
            // A macro from a system header has such a marker too, in the file that uses it.
            if marker.is_system && marker.enters {
                self.system_headers.insert(file);
            }
            lines_ahead = (line + 1).wrapping_sub(marker.line);
        }
        located
    }

    fn pragma(&mut self, token: &Token) {
        let directive = String::from_utf8_lossy(token.directive().unwrap_or_default());
        let words = tokens::split(directive.as_bytes()).map(|it| String::from_utf8_lossy(it.text));
        let words = Vec::from_iter(words);
        match Vec::from_iter(words.iter().map(|word| &word[..]))[..] {
            ["pragma", "pack", ..] => self.code.push_str(&format!("\n#{directive}\n")),
            ["pragma", "weak", name] => self.weak.push(name.to_owned()),
            ["pragma", "vouch", "idle_assertion"] => self.idle_assertions.push(self.code.len()),
            ["pragma", "vouch", "short_enums"] => self.flags.push("-fshort-enums".to_owned()),
            ["pragma", "vouch", "unsigned_char"] => self.flags.push("-funsigned-char".to_owned()),
            ["pragma", "vouch", "narrow_pointers"] => self.has_narrow_pointers = true,
            ["pragma", "vouch", "loose_floats"] => self.has_loose_floats = true,
            [
                "pragma",
                name @ ("weak" | "redefine_extname" | "scalar_storage_order" | "ms_struct"),
                ..,
            ] => {
                self.code.push(' ');
                self.starts.push((self.code.len() - 1, token.position));
                (self.pragma).get_or_insert((self.code.len() - 1, format!("#pragma {name}")));
            }
            _ => {}
        }
    }

    /// Returns where the token starts.
    fn push(&mut self, token: &Token, is_added: bool) -> usize {
        let start = self.code.len();
        self.starts.push((start, token.position));
        for chunk in token.text.utf8_chunks() {
            // clang is given a string that a zero would end.
            match chunk.valid() {
                valid if valid.contains('\0') => self.code.push_str(&valid.replace('\0', "\\000")),
                valid => self.code.push_str(valid),
            }
            for byte in chunk.invalid() {
                self.code.push_str(&format!("\\{byte:03o}"));
            }
        }
        if is_added {
            let is_blank = |it: &Range<usize>| self.code[it.end..start].trim().is_empty();
            let joined = self.added.pop_if(|last| is_blank(last));
            self.added
                .push(joined.map_or(start, |it| it.start)..self.code.len());
        }
        start
    }

    pub fn position(&self, offset: usize) -> Position {
        let after = self.starts.partition_point(|&(start, _)| start <= offset);
        (self.starts[..after].last()).map_or_else(Position::default, |&(_, position)| position)
    }

    /// Whether the token here is the first after such a macro's name.
    pub fn follows_idle_assertion(&self, offset: usize) -> bool {
        let after = self.idle_assertions.partition_point(|&it| it <= offset);
        (self.idle_assertions[..after].last())
            .is_some_and(|&it| self.code[it..offset].trim_start().is_empty())
    }

    pub fn is_in_system_header(&self, offset: usize) -> bool {
        self.system_headers.contains(&self.position(offset).file)
    }

    /// The text of a part of the program, with macros expanded.
    pub fn show(&self, span: Span) -> String {
        let first = self.added.partition_point(|it| it.end <= span.start);
        let (mut added, mut shown) = (self.added[first..].iter().peekable(), String::new());
        for (offset, character) in self.code[span.start..span.end].char_indices() {
            added.next_if(|it| it.end <= span.start + offset);
            if shown.len() >= SHOWN {
                return shown + "...";
            } else if added.peek().is_none_or(|it| it.start > span.start + offset) {
                shown.push(if character == '\n' { ' ' } else { character });
            }
        }
        shown
    }

    pub fn annotation_error(&self, at: Position, cause: impl Display) -> Error {
        let hint = "--ignore-contracts reads annotations as comments";
        self.error(at, format!("column {}: {cause}; {hint}", at.column))
    }

    pub fn error(&self, at: Position, cause: impl Display) -> Error {
        let error = match at.line {
            0 => return Error::new(Place::Whole, cause),
            line => Error::new(Place::Line(line as usize), cause),
        };
        match self.names.get(&at.file) {
            Some(name) => error.in_file(name),
            None => error,
        }
    }

    /// The same for a line of a header in all files that include it, by whatever path.
    pub fn line(&self, offset: usize) -> (Option<&OsStr>, u32) {
        let at = self.position(offset);
        let name = self.names.get(&at.file);
        (name.and_then(|it| Path::new(it).file_name()), at.line)
    }

    /// `file:line`
    pub fn place(&self, offset: usize) -> String {
        let at = self.position(offset);
        let name = self.names.get(&at.file).map_or("", String::as_str);
        format!("{name}:{}", at.line)
    }
}

/// The preprocessor keeps lines but not columns, so each line's tokens are matched with the
/// original's. What a macro expands to stands where the macro does.
fn restore_columns(tokens: &mut [Token], input: &[u8], file: u32) {
    let mut originals: Vec<Token> = tokens::split(input).collect();
    (originals.iter_mut()).for_each(|token| token.position.file = file);
    let place = |token: &Token| (token.position.file, token.position.line);
    for line in tokens.chunk_by_mut(|a, b| place(a) == place(b)) {
        let first = originals.partition_point(|token| place(token) < place(&line[0]));
        let end = originals.partition_point(|token| place(token) <= place(&line[0]));
        let mut rest = &originals[first..end];
        let mut line = line;
        while let ([before @ .., original], Some(token)) = (rest, line.last_mut())
            && original.text == token.text
        {
            token.position = original.position;
            rest = before;
            line.split_off_last_mut();
        }
        for token in line {
            let reach = if token.is_word() { MACRO_TOKENS } else { 1 };
            let same = (rest.iter().take(reach)).position(|original| original.text == token.text);
            if let Some(original) = rest.get(same.unwrap_or(0)) {
                token.position = original.position;
            }
            rest = &rest[same.map_or(0, |same| same + 1)..];
        }
    }
}
