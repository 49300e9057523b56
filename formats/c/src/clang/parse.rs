//! Having clang parse a text. Where it refuses what gcc or CBMC takes, it gets the text again with a
//! change that keeps every offset.

use clang::diagnostic::Severity;
use clang::{Index, TranslationUnit, Unsaved};
use rustc_hash::FxHashMap;
use vouch_acsl::tokens;
use vouch_source::{Error, Place, printable};

use super::{Built, offset};
use crate::Dialect;
use crate::limits::MAX_BRACKETS;
use crate::text::Text;

/// One error can hide the next.
const MOST_ATTEMPTS: usize = 4;

/// What clang refuses in a system header matters only where it is used, and is an error there.
pub fn parse<'i>(
    index: &'i Index,
    text: &mut Text,
    dialect: Dialect,
) -> Built<TranslationUnit<'i>> {
    let mut unit = parse_code(index, &text.code, &text.flags)?;
    let mut code = text.code.clone();
    for _ in 0..MOST_ATTEMPTS {
        let before = code.clone();
        end_labels(&unit, &mut code);
        rename_conflicts(&unit, &mut code, text, dialect);
        if code == before {
            break;
        }
        unit = parse_code(index, &code, &text.flags)?;
    }
    for diagnostic in unit.get_diagnostics() {
        let (severity, at) = (diagnostic.get_severity(), offset(diagnostic.get_location()));
        if severity == Severity::Fatal
            || severity == Severity::Error && !text.is_in_system_header(at)
        {
            return Err(text.error(text.position(at), printable(&diagnostic.get_text())));
        }
    }
    Ok(unit)
}

fn parse_code<'i>(index: &'i Index, code: &str, flags: &[String]) -> Built<TranslationUnit<'i>> {
    let depth = format!("-fbracket-depth={}", 2 * MAX_BRACKETS);
    let own = "-Wno-everything -ferror-limit=0 -fno-spell-checking -fdollars-in-identifiers -undef -nostdinc";
    let all = Vec::from_iter(
        flags
            .iter()
            .map(String::as_str)
            .chain(own.split(' '))
            .chain([&depth[..]]),
    );
    let unsaved = [Unsaved::new("unit.c", code)];
    (index
        .parser("unit.c")
        .arguments(&all)
        .unsaved(&unsaved)
        .parse())
    .map_err(|error| {
        let cause = format!("clang cannot read it with `{}`: {error}", flags.join(" "));
        Error::new(Place::Whole, cause)
    })
}

/// gcc lets a function be called before it is declared as `void`, and CBMC lets its declarations
/// differ. clang does neither, so it gets the earlier mentions under another name of the same length.
fn rename_conflicts(unit: &TranslationUnit, code: &mut String, text: &mut Text, dialect: Dialect) {
    let mut declared = FxHashMap::default();
    for diagnostic in unit.get_diagnostics() {
        let is_implicit = diagnostic
            .get_children()
            .iter()
            .any(|it| it.get_text().contains("implicit declaration"));
        let message = diagnostic.get_text();
        if let Some(name) = (["conflicting types for ", "static declaration of "].iter())
            .find_map(|start| message.strip_prefix(start)?.split('\'').nth(1))
            .filter(|_| is_implicit || dialect == Dialect::Cbmc)
        {
            (declared.entry(name.to_owned())).or_insert(offset(diagnostic.get_location()));
        }
    }
    if declared.is_empty() {
        return;
    }
    let mut others = FxHashMap::default();
    let tokens = Vec::from_iter(tokens::split(text.code.as_bytes()));
    for window in tokens.windows(3) {
        let (before, token, after) = (window[0], window[1], window[2]);
        let name = String::from_utf8_lossy(token.text);
        if declared.get(&*name).is_some_and(|&at| token.offset < at)
            && after.is("(")
            && !before.is_among(". >")
        {
            let number = text.renamed.len() + others.len();
            let other = others
                .entry(name.to_string())
                .or_insert_with(|| format!("{:$<1$}", format!("${number:x}"), name.len()));
            code.replace_range(
                token.offset..token.offset + name.len(),
                &other[..name.len()],
            );
        }
    }
    (text.renamed).extend(
        others
            .into_iter()
            .map(|(name, other)| (other[..name.len()].to_owned(), name)),
    );
}

/// Before clang 16, a label needs a statement, and can have no declaration or brace after it.
fn end_labels(unit: &TranslationUnit, code: &mut String) {
    for diagnostic in unit.get_diagnostics() {
        let at = offset(diagnostic.get_location());
        let is_about_statement = ["expected ", "label at end", "unexpected type name"]
            .iter()
            .any(|it| diagnostic.get_text().starts_with(it));
        if is_about_statement
            && code
                .get(..at)
                .is_some_and(|it| it.ends_with(": ") || it.ends_with(":\n"))
        {
            code.replace_range(at - 1..at, ";");
        }
    }
}
