//! The commands that change what is asserted, assumed and cut.

use vouch_systemverilog::{Change, Class, Rule, Selection, Verb};

use super::words::Arguments;
use super::{SetUp, unescaped};

/// These start the operators and the kinds of Yosys's selections.
const IN_OTHER_SELECTIONS: [char; 5] = ['%', '@', ':', '$', '/'];

impl SetUp<'_> {
    pub(super) fn chformal(&mut self, mut arguments: Arguments) -> Result<(), String> {
        use Class::*;
        let (mut classes, mut changes, mut within) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(word) = arguments.next() {
            let becomes = |class, verb| (Some(class), Change::Become(verb));
            match word {
                "-assert" => classes.push(Assert),
                "-assume" => classes.push(Assume),
                "-cover" => classes.push(Cover),
                "-live" => classes.push(Live),
                "-fair" => classes.push(Fair),
                "-remove" => changes.push((None, Change::Remove)),
                "-early" => changes.push((None, Change::Early)),
                "-skip" => {
                    let steps = arguments.value(word)?.parse::<u32>();
                    let steps = steps.map_err(|_| "`chformal -skip` takes a number of steps")?;
                    changes.push((None, Change::StartIn(steps as usize)));
                }
                "-assert2assume" => changes.push(becomes(Assert, Verb::Assume)),
                "-assume2assert" => changes.push(becomes(Assume, Verb::Assert)),
                "-assert2cover" => changes.push(becomes(Assert, Verb::Cover)),
                "-live2fair" => changes.push(becomes(Live, Verb::Assume)),
                "-fair2live" => changes.push(becomes(Fair, Verb::Assert)),
                "-lower" => {}
                _ => within.push(self.selection(&arguments, word, "c:")?),
            }
        }
        if classes.is_empty() {
            classes = Class::ALL.to_vec();
        }
        // Yosys makes them all at once, and rules follow each other.
        let converts = |class| changes.iter().any(|it| it.0 == Some(class));
        if converts(Assert) && converts(Assume) || converts(Live) && converts(Fair) {
            return arguments.unsupported("with changes in both directions");
        }
        for (only, change) in changes {
            let is_meant = |class: &Class| only.is_none_or(|only| only == *class);
            self.script.rules.push(Rule {
                classes: classes.iter().copied().filter(is_meant).collect(),
                within: (!within.is_empty()).then(|| within.clone()),
                change,
            });
        }
        Ok(())
    }

    pub(super) fn cutpoint(&mut self, mut arguments: Arguments) -> Result<(), String> {
        let mut has_target = false;
        while let Some(word) = arguments.next() {
            match word {
                "-undef" | "-noscopeinfo" => continue,
                "-blackbox" => {
                    self.script.cuts_black_boxes = true;
                    self.options.black_boxes.append(&mut self.black_boxes);
                }
                _ => {
                    let kind = if word.contains("c:") { "c:" } else { "w:" };
                    let selection = self.selection(&arguments, word, kind)?;
                    self.script.cuts.push(selection);
                }
            }
            has_target = true;
        }
        match has_target {
            true => Ok(()),
            false => arguments.unsupported("with nothing selected"),
        }
    }

    pub(super) fn blackbox(&mut self, mut arguments: Arguments) -> Result<(), String> {
        while let Some(word) = arguments.next() {
            self.black_boxes.push(module(&arguments, word)?);
        }
        Ok(())
    }

    pub(super) fn tribuf(&mut self, mut arguments: Arguments) -> Result<(), String> {
        while let Some(word) = arguments.next() {
            match word {
                "-formal" => self.script.checks_contention = true,
                "-merge" => {}
                _ => return arguments.unsupported(word),
            }
        }
        Ok(())
    }

    /// `MODULE`, `MODULE/NAME`, or one with this kind before the name, as in `c:NAME`.
    fn selection(
        &self,
        arguments: &Arguments,
        word: &str,
        kind: &str,
    ) -> Result<Selection, String> {
        let (within, name) = match word.split_once('/') {
            Some((within, name)) => (within, Some(name.strip_prefix(kind).unwrap_or(name))),
            None => word
                .strip_prefix(kind)
                .map_or((word, None), |name| ("*", Some(name))),
        };
        let is_of_statements = arguments.command == "chformal";
        if name.is_some_and(|it| it.contains(IN_OTHER_SELECTIONS)) {
            return arguments.unsupported(word);
        } else if self.is_flat && (is_of_statements || name.is_none()) {
            return arguments.unsupported(&format!("{word}` after `flatten"));
        }
        Ok(Selection {
            module: Some(module(arguments, within).or_else(|_| arguments.unsupported(word))?),
            name: name.map(|it| unescaped(it).to_owned()),
        })
    }
}

/// A selection of modules by their names.
pub fn module(arguments: &Arguments, word: &str) -> Result<String, String> {
    let name = unescaped(word.strip_prefix("$abstract").unwrap_or(word));
    match name.starts_with(['-', '=']) || name.contains(IN_OTHER_SELECTIONS) || name.contains('[') {
        true => arguments.unsupported(word),
        false => Ok(name.to_owned()),
    }
}
