//! What an exploration has to say, for the text and the JSON alike.

use vouch_runtime::Status;

use crate::coverage::Coverage;
use crate::findings::Findings;
use crate::{Options, Subject};

pub struct Report<'a> {
    pub options: &'a Options,
    pub findings: &'a Findings<'a>,
    /// `None` if the run ended before the program was read.
    pub subject: Option<(&'a Subject, Coverage<'a>)>,
    /// [`Status::Safe`] only stands for its exit status here.
    pub status: Status,
    pub reason: Option<String>,
    /// What `-o` has written.
    pub files: Vec<(String, Vec<u8>)>,
    pub lcov: String,
}
