//! The text that is parsed, and where each of its tokens stands in the user's files.

use std::fmt::Display;
use std::path::Path;

use lang_c::ast::TranslationUnit;
use lang_c::driver::{Config, SyntaxError, parse_preprocessed};
use lang_c::span::Span;
use rustc_hash::FxHashMap;
use vouch_acsl::clauses::Annotations;
use vouch_acsl::comments;
use vouch_acsl::tokens::{self, Token};
use vouch_programs::Position;
use vouch_source::text::excerpt;
use vouch_source::{Error, Place};

use super::preprocess::{MAIN_FILE, Preprocessed, file_name};
use super::repair::{INT128, repair};
use super::{limits, literals};

/// How many characters of a statement are kept to show it.
const SHOWN: usize = 200;
/// How many tokens a macro's use may take before the columns after it are lost.
const MACRO_TOKENS: usize = 32;

pub struct Text {
    text: String,
    /// Each token's offset in the text.
    starts: Vec<(usize, Position)>,
    pub files: Vec<String>,
    /// The first pragma that changes what a program means.
    pub pragma: Option<(Position, String)>,
    pub annotations: Option<Annotations>,
}

impl Text {
    pub fn new(preprocessed: &Preprocessed, folder: &Path, name: &str) -> Result<Text, Error> {
        let mut text = Text {
            text: format!(
                "typedef {INT128} __int128_t; typedef unsigned {INT128} __uint128_t; \
                 typedef _Float128 __float128; "
            ),
            starts: Vec::new(),
            files: vec![MAIN_FILE.to_owned()],
            pragma: None,
            annotations: None,
        };
        let mut tokens = text.locate(&preprocessed.output);
        for file in &mut text.files {
            *file = file_name(file, folder, name);
        }
        restore_columns(&mut tokens, &preprocessed.input);
        let (tokens, annotated) = match preprocessed.is_annotated {
            true => comments::separate(tokens),
            false => (tokens, Vec::new()),
        };
        limits::check_nesting(&tokens).map_err(|(at, cause)| text.error(at, cause))?;
        let (mut annotated, mut offsets) = (annotated.iter().peekable(), Vec::new());
        for token in repair(&tokens) {
            let start = text.push(&token);
            offsets.extend(
                annotated
                    .next_if(|it| it[0].offset < token.offset)
                    .map(|it| (start, it)),
            );
        }
        if preprocessed.is_annotated {
            let mut annotations = Annotations::default();
            for (offset, tokens) in offsets
                .into_iter()
                .chain(annotated.map(|it| (usize::MAX, it)))
            {
                (annotations.add(offset, tokens))
                    .map_err(|(at, cause)| text.annotation_error(at, cause))?;
            }
            text.annotations = Some(annotations);
        }
        Ok(text)
    }

    /// Follows the preprocessor's line markers.
    fn locate<'t>(&mut self, output: &'t [u8]) -> Vec<Token<'t>> {
        let (mut file, mut lines_ahead) = (0, 0u32);
        let mut located = Vec::new();
        let mut numbers = FxHashMap::from_iter([(MAIN_FILE.to_owned(), 0)]);
        for mut token in tokens::split(output) {
            let line = token.position.line;
            token.position.file = file as u32;
            token.position.line = line.wrapping_sub(lines_ahead);
            let Some(directive) = token.directive() else {
                located.push(token);
                continue;
            };
            let mut words = tokens::split(directive).map(|word| String::from_utf8_lossy(word.text));
            let [first, second] = [(); 2].map(|()| words.next().unwrap_or_default());
            if let Ok(number) = first.parse::<u32>() {
                let name = literals::bytes(&second).unwrap_or_default();
                let name = String::from_utf8_lossy(&name).into_owned();
                file = *numbers.entry(name).or_insert_with_key(|name| {
                    self.files.push(name.clone());
                    self.files.len() - 1
                });
                lines_ahead = (line + 1).wrapping_sub(number);
            } else if [
                "pack",
                "weak",
                "redefine_extname",
                "scalar_storage_order",
                "omp",
            ]
            .contains(&&*second)
            {
                let reason = format!("#pragma {second}");
                self.pragma.get_or_insert((token.position, reason));
            }
        }
        located
    }

    /// Returns where the token starts.
    fn push(&mut self, token: &Token) -> usize {
        // The parser wants an attribute's double brackets side by side.
        let is_doubled = token.is_among("( )") && self.text.as_bytes().ends_with(token.text);
        if token.follows_space && !is_doubled {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.starts.push((start, token.position));
        for chunk in token.text.utf8_chunks() {
            self.text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                self.text.push_str(&format!("\\{byte:03o}"));
            }
        }
        start
    }

    pub fn parse(&self) -> Result<TranslationUnit, Error> {
        parse(&self.text).map_err(|error| {
            let rest = self.text.as_bytes()[error.offset..].trim_ascii();
            let cause = match rest {
                [] => "syntax error: the file ends too early".to_owned(),
                _ => format!("syntax error before {}", excerpt(rest)),
            };
            self.error(self.position(error.offset), cause)
        })
    }

    /// The parser's spans may start with a blank.
    pub fn token_start(&self, offset: usize) -> usize {
        offset + usize::from(self.text.as_bytes().get(offset) == Some(&b' '))
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.token_start(offset);
        let after = self.starts.partition_point(|&(start, _)| start <= offset);
        (self.starts[..after].last()).map_or_else(Position::default, |&(_, position)| position)
    }

    /// The text of a part of the program, with macros expanded.
    pub fn show(&self, span: Span) -> String {
        let text = self.text[span.start..span.end].trim();
        let shown = match text.char_indices().nth(SHOWN) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        };
        shown.replace(INT128, "__int128")
    }

    pub fn annotation_error(&self, at: Position, cause: impl Display) -> Error {
        let hint = "--ignore-contracts reads annotations as comments";
        self.error(at, format!("column {}: {cause}; {hint}", at.column))
    }

    pub fn error(&self, at: Position, cause: impl Display) -> Error {
        let place = match at.line {
            0 => Place::Whole,
            line => Place::Line(line as usize),
        };
        Error::new(place, cause).in_file(&self.files[at.file as usize])
    }
}

/// The functions of the C library that are written in C.
pub fn library() -> TranslationUnit {
    let lines = include_str!("library.c").lines();
    let code: Vec<&str> = lines.filter(|line| !line.contains("//")).collect();
    parse(&code.join("\n")).expect("the library is valid C")
}

fn parse(text: &str) -> Result<TranslationUnit, SyntaxError> {
    Ok(parse_preprocessed(&Config::with_gcc(), text.to_owned())?.unit)
}

/// The preprocessor keeps lines but not columns, so each line's tokens are matched with the
/// original's. What a macro expands to stands where the macro does.
fn restore_columns(tokens: &mut [Token], input: &[u8]) {
    let originals: Vec<Token> = tokens::split(input).collect();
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
