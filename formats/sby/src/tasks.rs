//! Tasks and their tags, and the lines that each task keeps.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::python::Python;
use crate::{Line, Refusal};

const BEGIN: &str = "--pycode-begin--";
const END: &str = "--pycode-end--";
/// A name with one of these is a regular expression, which stands for the names that it matches.
const IN_PATTERNS: [char; 8] = ['(', '?', '*', '.', '[', ']', '|', ')'];

/// The tasks of a job file, in its order. A file with no `[tasks]` has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tasks {
    /// Every one.
    pub all: Vec<String>,
    /// Those that run if none is named.
    pub defaults: Vec<String>,
}

#[derive(Default)]
struct Reader<'a> {
    task: Option<&'a str>,
    python: Option<&'a Python>,
    /// Whether Python that cannot name a task is passed over.
    only_lists: bool,
    tasks: Tasks,
    has_found_task: bool,
    /// The names of all tasks and tags so far, and those that the task has.
    tags: BTreeSet<String>,
    active: BTreeSet<String>,
    is_in_tasks: bool,
    /// Within `tag:` and `--`: whether the lines are kept.
    block: Option<bool>,
    /// The Python so far, with the number of the line that began it.
    code: Option<Line>,
    kept: Vec<Line>,
}

pub fn list(text: &str, python: Option<&Python>) -> Result<Tasks, Refusal> {
    let mut reader = Reader {
        python,
        only_lists: true,
        ..Reader::default()
    };
    reader.read(text)?;
    if reader.tasks.defaults.is_empty() {
        reader.tasks.defaults.clone_from(&reader.tasks.all);
    }
    Ok(reader.tasks)
}

pub fn select(
    text: &str,
    task: Option<&str>,
    python: Option<&Python>,
) -> Result<Vec<Line>, Refusal> {
    let mut reader = Reader {
        task,
        python,
        ..Reader::default()
    };
    reader.read(text)?;
    match task {
        Some(task) if !reader.has_found_task => Err(Refusal::whole(match &reader.tasks.all[..] {
            [] => format!("there is no task {task}, nor any other; leave --task out"),
            all => format!("there is no task {task}; the tasks are {}", all.join(", ")),
        })),
        _ => Ok(reader.kept),
    }
}

impl Reader<'_> {
    fn read(&mut self, text: &str) -> Result<(), Refusal> {
        for (number, text) in (1..).zip(text.lines()) {
            let text = text.trim_end_matches('\r').to_owned();
            self.line(Line { number, text })?;
        }
        match &self.code {
            Some(code) => Err(code.refuse(format!("{BEGIN} has no {END}"))),
            None => Ok(()),
        }
    }

    fn line(&mut self, mut line: Line) -> Result<(), Refusal> {
        if let Some(code) = self.code.take_if(|_| line.text.trim_end() == END) {
            return self.run(&code);
        } else if let Some(code) = &mut self.code {
            code.text.extend([&line.text, "\n"]);
            return Ok(());
        } else if line.text.trim_end() == BEGIN {
            line.text.clear();
            self.code = Some(line);
            return Ok(());
        }
        self.is_in_tasks &= !line.text.starts_with('[');
        if self.block.is_some() && line.text.trim() == "--" {
            self.block = None;
        } else if self.is_in_tasks {
            self.declare(&line)?;
        } else if self.untag(&mut line)? && self.block != Some(false) {
            self.is_in_tasks = line.text.trim_end() == "[tasks]";
            self.kept.extend((!self.is_in_tasks).then_some(line));
        }
        Ok(())
    }

    fn run(&mut self, code: &Line) -> Result<(), Refusal> {
        if self.only_lists && !self.is_in_tasks && !self.tasks.all.is_empty() {
            return Ok(());
        }
        let python = self.python.ok_or_else(|| {
            code.refuse(
                "this is Python, which could do anything; if you trust it, pass --run-python",
            )
        })?;
        for text in python.run(code, self.task, &self.active)? {
            let number = code.number;
            self.line(Line { number, text })?;
        }
        Ok(())
    }

    /// Takes a leading `tag:` or `~tag:` off, and says whether what is left is kept.
    fn untag(&mut self, line: &mut Line) -> Result<bool, Refusal> {
        let tagged = line.text.split_once(':').and_then(|(head, rest)| {
            let (tag, wants) = head
                .strip_prefix('~')
                .map_or((head, true), |it| (it, false));
            let is_kept = self.active.contains(tag) == wants;
            (self.tags.contains(tag)).then(|| (is_kept, rest.trim_start().to_owned()))
        });
        let first = line
            .text
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default();
        match tagged {
            Some((is_kept, rest)) if rest.is_empty() => {
                self.block = Some(is_kept);
                Ok(false)
            }
            Some((is_kept, rest)) => {
                line.text = rest;
                Ok(is_kept)
            }
            None if !self.tags.is_empty() && first.ends_with(':') && !first.starts_with('#') => {
                Err(line.refuse(format!("{first} names no task and no tag")))
            }
            None => Ok(true),
        }
    }

    /// `task tag...`, or `task... : tag...`.
    fn declare(&mut self, line: &Line) -> Result<(), Refusal> {
        let words = |text| Vec::from_iter(str::split_whitespace(text));
        let (names, mut tags) = match Vec::from_iter(line.text.split(':'))[..] {
            _ if line.text.starts_with('#') => return Ok(()),
            [names, tags] => (words(names), words(tags)),
            [all] => {
                let mut names = words(all);
                let tags = names.split_off(names.len().min(1));
                (names, tags)
            }
            _ => return Err(line.refuse("expected at most one `:` between tasks and their tags")),
        };
        let is_default = tags.contains(&"default");
        tags.retain(|&tag| tag != "default");
        let is_plain = |name: &&str| !name.contains(IN_PATTERNS);
        let pattern = |name: &str| {
            Regex::new(&format!("^(?:{name})$"))
                .map_err(|error| line.refuse(format!("{name} is no regular expression: {error}")))
        };
        (self.tags).extend(tags.iter().copied().filter(is_plain).map(String::from));
        for name in names {
            if is_plain(&name) {
                let defaults = is_default.then_some(&mut self.tasks.defaults);
                for list in defaults.into_iter().chain([&mut self.tasks.all]) {
                    list.extend(list.iter().all(|it| it != name).then(|| name.to_owned()));
                }
                self.tags.insert(name.to_owned());
            }
            match self.task {
                Some(task) if task == name || !is_plain(&name) && pattern(name)?.is_match(task) => {
                }
                _ => continue,
            }
            self.has_found_task = true;
            self.active.insert(name.to_owned());
            for tag in &tags {
                if is_plain(tag) {
                    self.active.insert((*tag).to_owned());
                } else {
                    let pattern = pattern(tag)?;
                    let matching = self.tags.iter().filter(|it| pattern.is_match(it));
                    self.active.extend(matching.cloned());
                }
            }
        }
        Ok(())
    }
}
