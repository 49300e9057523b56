//! Sorting a task's lines by their sections.

use crate::{Line, Refusal};

#[derive(Default)]
pub struct Sections {
    pub options: Vec<Line>,
    pub engines: Vec<Line>,
    pub script: Vec<Line>,
    pub files: Vec<Line>,
    /// For each `[file NAME]`, that name and its lines.
    pub inline_files: Vec<(Line, Vec<Line>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Options,
    Engines,
    Script,
    Files,
    Inline,
    /// It only says how to spend time.
    Idle,
}

impl Sections {
    pub fn of(lines: Vec<Line>) -> Result<Sections, Refusal> {
        let (mut all, mut section) = (Sections::default(), None);
        for mut line in lines {
            if !matches!(section, Some(Section::Script | Section::Inline)) {
                line.text = without_comment(&line.text).to_owned();
                if line.text.is_empty() {
                    continue;
                }
            }
            if let Some(header) = line.text.trim().strip_prefix('[')
                && let Some(header) = header.strip_suffix(']')
            {
                section = Some(all.open(&line, header)?);
                continue;
            }
            let list = match (section, all.inline_files.last_mut()) {
                (Some(Section::Options), _) => &mut all.options,
                (Some(Section::Engines), _) => &mut all.engines,
                (Some(Section::Script), _) => &mut all.script,
                (Some(Section::Files), _) => &mut all.files,
                (Some(Section::Inline), Some((_, lines))) => lines,
                (Some(_), _) => continue,
                (None, _) => return Err(line.refuse("expected a section, such as [options]")),
            };
            list.push(line);
        }
        Ok(all)
    }

    fn open(&mut self, line: &Line, header: &str) -> Result<Section, Refusal> {
        Ok(match Vec::from_iter(header.split_whitespace())[..] {
            ["options"] => Section::Options,
            ["engines"] | ["engines", "bmc" | "prove" | "cover" | "live"] => Section::Engines,
            ["script"] => Section::Script,
            ["files"] => Section::Files,
            ["autotune"] | ["cancelledby"] => Section::Idle,
            ["file", name] if self.inline_files.iter().any(|(it, _)| it.text == name) => {
                return Err(line.refuse(format!("the file {name} is written twice")));
            }
            ["file", name] => {
                let (number, text) = (line.number, name.to_owned());
                self.inline_files.push((Line { number, text }, Vec::new()));
                Section::Inline
            }
            _ => {
                return Err(line.refuse(format!(
                    "[{header}] is none of [tasks], [options], [engines], [script], [files] and \
                     [file NAME]"
                )));
            }
        })
    }
}

pub fn without_comment(text: &str) -> &str {
    let starts_word = |at: &usize| {
        text[..*at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    };
    let comment = text.match_indices('#').map(|(at, _)| at).find(starts_word);
    text[..comment.unwrap_or(text.len())].trim()
}
