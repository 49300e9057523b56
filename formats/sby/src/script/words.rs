//! Splitting a script into commands and words, as Yosys does.

use crate::Line;

/// The words of each command, with the line that it starts in.
pub fn commands(lines: &[Line]) -> Vec<(Line, Vec<String>)> {
    let (mut commands, mut lines) = (Vec::new(), lines.iter());
    while let Some(line) = lines.next() {
        let mut text = line.text.trim_end().to_owned();
        while text.ends_with('\\') {
            text.pop();
            text += lines.next().map_or("", |next| next.text.trim_end());
        }
        let mut command = Vec::new();
        for word in words(&text).take_while(|word| !word.starts_with('#')) {
            let bare = word.trim_end_matches(';');
            command.extend((!bare.is_empty()).then(|| bare.to_owned()));
            if bare != word {
                commands.push((line.clone(), std::mem::take(&mut command)));
            }
        }
        commands.push((line.clone(), command));
    }
    commands.retain(|(_, words)| !words.is_empty());
    commands
}

/// A word that starts with a quote goes on to the one that ends a word, and keeps both.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end_from =
            |at: usize| (rest[at..].find(char::is_whitespace)).map_or(rest.len(), |it| at + it);
        let ends_word = |&at: &usize| rest[at..end_from(at)].trim_end_matches(';') == "\"";
        let quotes = rest.match_indices('"').map(|(at, _)| at);
        let closing = quotes
            .skip(1)
            .find(ends_word)
            .filter(|_| rest.starts_with('"'));
        let word;
        (word, rest) = rest.split_at(end_from(closing.unwrap_or(0)));
        (!word.is_empty()).then_some(word)
    })
}

/// The arguments of one command that are yet to be looked at.
pub struct Arguments<'a> {
    pub command: &'a str,
    words: &'a [String],
}

impl<'a> Arguments<'a> {
    pub fn new(command: &'a str, words: &'a [String]) -> Arguments<'a> {
        Arguments { command, words }
    }

    /// The word that a flag takes.
    pub fn value(&mut self, flag: &str) -> Result<&'a str, String> {
        (self.next()).ok_or_else(|| format!("`{} {flag}` lacks a value", self.command))
    }

    /// The value of `-Dx` or `-D x`, if the word is such a flag.
    pub fn joined(&mut self, word: &'a str, flag: &str) -> Result<Option<&'a str>, String> {
        match word.strip_prefix(flag) {
            Some("") => self.value(flag).map(Some),
            value => Ok(value),
        }
    }

    pub fn unsupported<T>(&self, word: &str) -> Result<T, String> {
        let command = self.command;
        Err(format!(
            "`{command} {word}` could change the result, and is not supported"
        ))
    }
}

impl<'a> Iterator for Arguments<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.words.split_off_first().map(String::as_str)
    }
}
