//! JUnit XML, in which both programs tell a CI system their results.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use vouch_source::printable;

/// How a test case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The answer is the one wanted.
    Passed,
    /// It is the other one.
    Failed,
    /// There is none, though one was wanted.
    Error,
    /// None was wanted. CI passes on these.
    Skipped,
}

/// One result. Its texts may hold any character.
#[derive(Clone, Debug)]
pub struct Case {
    /// What was checked.
    pub name: String,
    /// How that ended.
    pub status: Status,
    /// A word for the kind of problem, such as `timeout`.
    pub kind: String,
    /// The result in one line.
    pub message: String,
    /// Further lines.
    pub details: Vec<String>,
    /// The time that it took.
    pub seconds: f64,
}

/// Writes one suite, whose name starts with that of the program.
pub fn write(suite: &str, cases: &[Case], out: impl Write) -> io::Result<()> {
    let count = |status| cases.iter().filter(|case| case.status == status).count();
    let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
    let totals = [
        ("name", suite),
        ("tests", &cases.len().to_string()),
        ("failures", &count(Status::Failed).to_string()),
        ("errors", &count(Status::Error).to_string()),
        ("time", &format!("{seconds:.3}")),
    ];
    let program = suite.split(' ').next().unwrap_or(suite);
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attributes(totals);
    suites.write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.write_inner_content(|xml| cases.iter().try_for_each(|it| it.write(program, xml)))?;
        Ok(())
    })?;
    writeln!(xml.get_mut())
}

impl Case {
    /// XML cannot hold control characters, however they are escaped, so all text is made printable.
    fn write(&self, class: &str, xml: &mut Writer<impl Write>) -> io::Result<()> {
        let message = printable(&self.message);
        let mut lines = vec![message.clone()];
        lines.extend(self.details.iter().map(|line| printable(line)));
        let problem = [("type", &*self.kind), ("message", &message)];
        let (tag, attributes) = match self.status {
            Status::Passed => ("system-out", &[][..]),
            Status::Failed => ("failure", &problem[..]),
            Status::Error => ("error", &problem[..]),
            Status::Skipped => ("skipped", &problem[1..]),
        };
        let case = xml.create_element("testcase").with_attributes([
            ("classname", class),
            ("name", &printable(&self.name)),
            ("time", &format!("{:.3}", self.seconds)),
        ]);
        case.write_inner_content(|xml| {
            let element = (xml.create_element(tag)).with_attributes(attributes.iter().copied());
            element.write_text_content(BytesText::new(&lines.join("\n")))?;
            Ok(())
        })?;
        Ok(())
    }
}
