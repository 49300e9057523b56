//! File lists, as simulators take them with `-f`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Error;

/// Lists that name each other end here.
const MAX_DEPTH: usize = 32;

/// What some lists name, in order.
#[derive(Debug, Default)]
pub struct Listed {
    /// The sources.
    pub sources: Vec<PathBuf>,
    /// The folders of included files.
    pub includes: Vec<PathBuf>,
    /// The macros, with their texts.
    pub defines: Vec<(String, String)>,
    /// The lists themselves.
    pub lists: Vec<PathBuf>,
}

impl Listed {
    /// One list, whose relative names start at `base`.
    pub fn within(list: &Path, base: &Path) -> Result<Listed, Error> {
        let mut listed = Listed::default();
        listed.add(list, base, 0)?;
        Ok(listed)
    }

    pub(crate) fn read(lists: &[PathBuf]) -> Result<Listed, Error> {
        let mut listed = Listed::default();
        for list in lists {
            listed.add(list, Path::new(""), 0)?;
        }
        Ok(listed)
    }

    /// Relative names start at `base`: the working folder for `-f`, and the list's own for `-F`.
    fn add(&mut self, list: &Path, base: &Path, depth: usize) -> Result<(), Error> {
        let text = fs::read_to_string(list)
            .map_err(|error| Error::Refused(format!("{}: cannot read: {error}", list.display())))?;
        self.lists.push(list.to_owned());
        for (number, line) in (1..).zip(text.lines()) {
            let refuse = |cause| Error::Refused(format!("{}:{number}: {cause}", list.display()));
            let words = (line.split_whitespace())
                .take_while(|word| !word.starts_with("//") && !word.starts_with('#'));
            let words: Vec<_> = words
                .map(expand)
                .collect::<Result<_, _>>()
                .map_err(refuse)?;
            let mut words = words.iter().map(String::as_str);
            while let Some(word) = words.next() {
                if let Some(folders) = word.strip_prefix("+incdir+") {
                    (self.includes).extend(folders.split_terminator('+').map(|it| base.join(it)));
                } else if let Some(macros) = word.strip_prefix("+define+") {
                    (self.defines).extend(macros.split_terminator('+').map(definition));
                } else if !word.starts_with(['-', '+']) {
                    self.sources.push(base.join(word));
                } else {
                    let (flag, value) = word.split_at_checked(2).unwrap_or((word, ""));
                    let is_joined = !value.is_empty();
                    let value = if is_joined { Some(value) } else { words.next() };
                    match (flag, value.map(|value| (value, base.join(value)))) {
                        ("-D", Some((text, _))) => self.defines.push(definition(text)),
                        ("-I", Some((_, folder))) => self.includes.push(folder),
                        ("-f" | "-F", _) if depth == MAX_DEPTH => {
                            return Err(refuse("the lists name each other without end".into()));
                        }
                        ("-f" | "-F", Some((_, inner))) if !is_joined => {
                            let own = inner.parent().filter(|_| flag == "-F");
                            self.add(&inner, own.unwrap_or(Path::new("")), depth + 1)?;
                        }
                        _ => {
                            return Err(refuse(format!(
                                "expected a file, +incdir+, +define+, or one of -I, -D, -f and -F \
                                 with its value, found {word}"
                            )));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn definition(text: &str) -> (String, String) {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    (name.to_owned(), value.to_owned())
}

/// Replaces `$NAME`, `${NAME}` and `$(NAME)` by that variable of the environment.
fn expand(word: &str) -> Result<String, String> {
    let mut parts = word.split('$');
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_past_name = |each: char| !each.is_ascii_alphanumeric() && each != '_';
        let (name, rest) = (part.strip_prefix(['{', '(']))
            .and_then(|inside| inside.split_once(['}', ')']))
            .unwrap_or_else(|| part.split_at(part.find(is_past_name).unwrap_or(part.len())));
        expanded += &env::var(name).map_err(|_| format!("the variable ${name} is not set"))?;
        expanded += rest;
    }
    Ok(expanded)
}
