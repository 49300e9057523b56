//! The part of `vouch check --json` that a batch reads.

use serde::Deserialize;
use vouch_runtime::Verdict;

#[derive(Default, Deserialize)]
pub struct Answer {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub certified: bool,
    pub properties: Vec<Finding>,
    pub warnings: Vec<String>,
    pub violation: Option<Violation>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub id: String,
    pub name: Option<String>,
    pub source: Option<String>,
    pub verdict: String,
}

#[derive(Deserialize)]
pub struct Violation {
    /// Empty for the model's own file.
    file: String,
    line: u64,
    message: String,
}

impl Answer {
    /// Takes the model's name out of the remarks, since the record has it.
    pub fn anonymise(&mut self, model: &str) {
        if let Some(violation) = self.violation.as_mut().filter(|own| own.file == model) {
            violation.file.clear();
        }
        for warning in &mut self.warnings {
            if let Some(rest) = warning.strip_prefix(&format!("{model}:")) {
                *warning = format!("line {rest}");
            }
        }
    }

    fn with_verdict(&self, verdict: &str) -> impl Iterator<Item = &Finding> {
        (self.properties.iter()).filter(move |property| property.verdict == verdict)
    }

    /// What fails, in words.
    pub fn failures(&self) -> Vec<String> {
        match &self.violation {
            Some(violation) => vec![violation.describe()],
            None => self.describe("unsafe", "fails"),
        }
    }

    pub fn open_properties(&self) -> Vec<String> {
        self.describe("unknown", "is undecided")
    }

    fn describe(&self, verdict: &str, words: &str) -> Vec<String> {
        let describe = |own: &Finding| {
            let source = own.source.as_ref().map(|source| format!("{source}: "));
            let name = own.name.as_ref().map(|name| format!(" ({name})"));
            let [source, name] = [source, name].map(Option::unwrap_or_default);
            format!("{source}{}{name} {words}", own.id)
        };
        self.with_verdict(verdict).map(describe).collect()
    }
}

impl Violation {
    fn describe(&self) -> String {
        match &*self.file {
            "" => format!("line {}: {}", self.line, self.message),
            file => format!("{file}:{}: {}", self.line, self.message),
        }
    }
}
