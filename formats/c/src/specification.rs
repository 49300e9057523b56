//! What a C program must not do, and SV-COMP's property files.

use vouch_programs::Violation;
use vouch_source::text::{check_plain_text, excerpt};
use vouch_source::{Error, Place};

use super::branches::{Branch, packed};
use super::{Check, Checks};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Specification {
    /// Every [`Check`], and the file's contracts.
    #[default]
    Default,
    /// The same, with annotations read as comments.
    WithoutContracts,
    /// No run takes any of these.
    Unreachable(Vec<Branch>),
    /// This function is never called.
    UnreachCall(String),
    /// No operation on signed integers has a result that its type cannot hold.
    NoOverflow,
    /// Every heap block is freed before the program ends.
    Cleanup,
    MemorySafety {
        deref: bool,
        free: bool,
        memtrack: bool,
    },
}

impl Specification {
    /// Whether it comes from a property file, and so has SV-COMP's rules.
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Default | Self::WithoutContracts)
    }

    pub(crate) fn checks(&self) -> Checks {
        use Violation::*;
        match *self {
            Self::Default | Self::WithoutContracts => Check::all().collect(),
            Self::Unreachable(_) | Self::UnreachCall(_) => [Check::Absent(Error)].into(),
            Self::NoOverflow => [Check::Absent(Overflow)].into(),
            Self::Cleanup => [Check::Absent(Unfreed)].into(),
            Self::MemorySafety {
                deref,
                free,
                memtrack,
            } => [
                (deref, InvalidDereference),
                (free, InvalidFree),
                (memtrack, Leak),
            ]
            .into_iter()
            .filter_map(|(is_asked, violation)| is_asked.then_some(Check::Absent(violation)))
            .collect(),
        }
    }

    /// Reads lines such as `CHECK( init(main()), LTL(G valid-free) )`. Test-Comp's goal of
    /// covering a call is the claim that there is none.
    pub fn parse(prp: &[u8]) -> Result<Specification, Error> {
        check_plain_text(prp)?;
        let text = String::from_utf8_lossy(prp);
        let mut specification = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            if !line.trim().is_empty() {
                let both = Specification::property(line).and_then(|new| new.and(specification));
                specification = Some(both.map_err(|cause| Error::new(Place::Line(number), cause))?);
            }
        }
        specification.ok_or_else(|| Error::new(Place::Whole, "there is no property in the file"))
    }

    fn property(line: &str) -> Result<Specification, String> {
        let packed = packed(line);
        let is_name = |name: &&str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
        };
        let covered = between(&packed, "COVER(init(main()),FQL(COVEREDGES(@CALL(", "))))");
        if let Some(function) = covered.filter(is_name) {
            return Ok(Specification::UnreachCall(function.to_owned()));
        }
        let parts =
            between(&packed, "CHECK(init(", "))").and_then(|in_| in_.split_once("()),LTL("));
        let Some((entry, formula)) = parts else {
            let found = excerpt(line.trim().as_bytes());
            return Err(format!(
                "expected CHECK( init(main()), LTL(...) ), found {found}"
            ));
        };
        if entry != "main" {
            let entry = excerpt(entry.as_bytes());
            return Err(format!("runs start at main, not at {entry}"));
        }
        if let Some(function) = between(formula, "G!call(", "())").filter(is_name) {
            return Ok(Specification::UnreachCall(function.to_owned()));
        }
        if formula.starts_with("G!branch(") || formula.starts_with("G!enter(") {
            let branch = Branch::parse(formula).ok_or(
                "expected G ! branch(FUNCTION:LINE:COLUMN \"CONDITION\" is true), the same with \
                 false, or G ! enter(FUNCTION())",
            )?;
            return Ok(Specification::Unreachable(vec![branch]));
        }
        match formula {
            "G!overflow" => return Ok(Specification::NoOverflow),
            "Gvalid-memcleanup" => return Ok(Specification::Cleanup),
            _ => {}
        }
        let [deref, free, memtrack] =
            ["Gvalid-deref", "Gvalid-free", "Gvalid-memtrack"].map(|known| known == formula);
        if !(deref || free || memtrack) {
            let written = line.split_once("LTL").map_or(line, |(_, rest)| rest);
            let written = written.trim_matches(|c: char| "()".contains(c) || c.is_whitespace());
            return Err(format!(
                "the property {} is not supported; unreach-call, no-overflow, valid-deref, \
                 valid-free, valid-memtrack and valid-memcleanup are",
                excerpt(written.as_bytes())
            ));
        }
        Ok(Specification::MemorySafety {
            deref,
            free,
            memtrack,
        })
    }

    fn and(mut self, other: Option<Specification>) -> Result<Specification, String> {
        use Specification::{MemorySafety, Unreachable};
        match (&mut self, other) {
            (
                MemorySafety {
                    deref,
                    free,
                    memtrack,
                },
                Some(MemorySafety {
                    deref: also_deref,
                    free: also_free,
                    memtrack: also_memtrack,
                }),
            ) => {
                *deref |= also_deref;
                *free |= also_free;
                *memtrack |= also_memtrack;
            }
            (Unreachable(new), Some(Unreachable(mut branches))) => {
                branches.append(new);
                *new = branches;
            }
            (Unreachable(_), Some(_)) | (_, Some(Unreachable(_))) => {
                return Err("branches cannot be combined with another property".to_owned());
            }
            (this, Some(other)) if *this != other => {
                return Err(
                    "only valid-deref, valid-free and valid-memtrack can be combined".to_owned(),
                );
            }
            _ => {}
        }
        Ok(self)
    }
}

pub(super) fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    text.strip_prefix(start)?.strip_suffix(end)
}
