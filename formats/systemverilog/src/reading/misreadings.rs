//! SystemVerilog that Yosys accepts, but reads otherwise than IEEE 1800 does.
//!
//! No certificate could show that. What is surely misread is refused, and what may be gets a warning.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use anyhow::bail;
use vouch_source::printable;

use super::outline::{Declaration, Outline};
use super::statements::KEYWORDS;

/// The oldest and the newest Yosys that were tried. Some faults are mended somewhere between them.
const OLD: (u32, u32) = (0, 23);
const NEW: (u32, u32) = (0, 69);

const RECORD_ARRAY: &str = "Yosys takes an array of structures or unions for a single one; \
    declare the elements as vectors, and assign each to a structure to use it";
const TYPE_ARRAY: &str = "older versions of Yosys drop a packed range after a type's name; \
    write the type out, or use a newer Yosys";
const ALL_ONES: &str = "older versions of Yosys take '1 for 1 in a parameter or an argument; \
    write {WIDTH{1'b1}}, or use a newer Yosys";
const HIDDEN: &str = "Yosys lets an earlier declaration outside any module override this one; \
    rename one of them";
const DELAY: &str = "Yosys ignores this delay, and would do what follows in step 0; \
    count the steps in a register instead";
const BLACK_BOX: &str = "Yosys drops the contents of a black box, assertions and all; \
    remove the attribute";
const CHECKER: &str = "Yosys runs a checker's statements whether or not it is instantiated; \
    use a module instead";
const UNSIZED: &str = "Yosys extends this number with ones where more than 32 bits are wanted; \
    give it a size";
const UNKNOWN: &str = "x stands for any value here, so $isunknown may be true of anything";
const INTERFACE: &str =
    "Yosys reads an interface's signals as unsigned, with bits numbered down to 0";

struct Finding {
    at: usize,
    cause: &'static str,
    is_sure: bool,
}

struct Search<'a> {
    outline: &'a Outline<'a>,
    version: (u32, u32),
    findings: Vec<Finding>,
}

/// Returns the warnings.
pub fn check(outline: &Outline, version: (u32, u32)) -> anyhow::Result<Vec<String>> {
    let mut search = Search {
        outline,
        version,
        findings: Vec::new(),
    };
    search.arrays();
    search.all_ones();
    search.hidden_declarations();
    search.black_boxes();
    search.single_tokens();
    let mut warnings = Vec::new();
    search.findings.sort_by_key(|finding| finding.at);
    for Finding { at, cause, is_sure } in search.findings {
        let message = format!("{}: {cause}", outline.tokens[at].position());
        if is_sure {
            bail!("{}", printable(&message));
        }
        warnings.push(message);
    }
    warnings.dedup();
    Ok(warnings)
}

impl Search<'_> {
    fn report(&mut self, at: usize, cause: &'static str, is_sure: bool) {
        if self.outline.is_used.get(at) == Some(&true) {
            self.findings.push(Finding { at, cause, is_sure });
        }
    }

    fn report_if_old(&mut self, at: usize, cause: &'static str, is_sure: bool) {
        if self.version < NEW {
            self.report(at, cause, is_sure && self.version <= OLD);
        }
    }

    fn arrays(&mut self) {
        let outline = self.outline;
        let typedefs = (outline.declarations.iter()).filter(|own| own.keyword == "typedef");
        let typedefs: BTreeMap<usize, &Declaration> = typedefs.map(|own| (own.name, own)).collect();
        // For each type so far, whether it is a structure or a union.
        let mut types = BTreeMap::new();
        let starts_record = |text| matches!(text, "struct" | "union");
        for at in 0..outline.tokens.len() {
            let text = outline.text(at);
            if let Some(Declaration { range, .. }) = typedefs.get(&at) {
                let base = outline.text(at - 1);
                let is_record = starts_record(outline.text(range.start));
                types.insert(text, is_record || types.get(base) == Some(&true));
            } else if starts_record(text) {
                self.array_of(outline.partner(outline.next_of(at, &["{", ";"])), true);
            } else if let Some(&is_record) = types.get(text) {
                self.array_of(at, is_record);
            }
        }
    }

    /// Looks at what is declared with the type that ends here.
    fn array_of(&mut self, at: usize, is_record: bool) {
        let outline = self.outline;
        let mut name = outline.after_ranges(at + 1);
        let is_declared = |name| {
            let next = outline.text(outline.after_ranges(name + 1));
            outline.is_name(name) && matches!(next, ";" | "," | ")" | "=" | "(")
        };
        if !is_declared(name) {
            return;
        }
        let is_packed = name > at + 1;
        while outline.text(name + 1) == "," && is_declared(name + 2) {
            name += 2;
        }
        if is_record && (is_packed || outline.text(name + 1) == "[") {
            self.report(at, RECORD_ARRAY, true);
        } else if is_packed {
            self.report_if_old(at, TYPE_ARRAY, true);
        }
    }

    fn all_ones(&mut self) {
        let outline = self.outline;
        let is_ones = |&at: &usize| outline.text(at) == "'" && outline.text(at + 1) == "1";
        let mut callees = BTreeSet::new();
        for Declaration {
            keyword,
            name,
            range,
        } in &outline.declarations
        {
            if matches!(*keyword, "function" | "task") {
                callees.insert(outline.text(*name));
            } else if let Some(at) = range.clone().find(is_ones) {
                let kind = || outline.texts(range.start..*name);
                let is_whole_value = (at, at + 2) == (name + 2, range.end);
                let is_wide = kind().any(|text| matches!(text, "[" | "int" | "integer"));
                if !(is_whole_value && kind().eq(["logic"])) {
                    self.report_if_old(at, ALL_ONES, is_whole_value && is_wide);
                }
            }
        }
        for open in (1..outline.tokens.len()).filter(|&at| outline.text(at) == "(") {
            let before = outline.text(open - 1);
            let declares = outline.text(open + 1) == "parameter";
            if (before == "#" && !declares || callees.contains(before))
                && let Some(at) = (open..outline.partner(open)).find(is_ones)
            {
                self.report_if_old(at, ALL_ONES, false);
            }
        }
    }

    fn hidden_declarations(&mut self) {
        let outline = self.outline;
        let mut outer: BTreeMap<&str, &Declaration> = BTreeMap::new();
        for own in &outline.declarations {
            let name = &outline.tokens[own.name];
            if name.unit.is_empty() {
                outer.insert(name.text, own);
            } else if let Some(earlier) = outer.get(name.text) {
                // One header may be included in both places. Then only an override is lost.
                let differs = !outline
                    .texts(own.range.clone())
                    .eq(outline.texts(earlier.range.clone()));
                if differs || own.keyword == "parameter" {
                    self.report(own.name, HIDDEN, differs);
                }
            }
        }
    }

    /// At their instances, since Yosys does not count them among the design's modules.
    fn black_boxes(&mut self) {
        let outline = self.outline;
        let (mut boxes, mut is_marked) = (BTreeSet::new(), false);
        for (at, token) in outline.tokens.iter().enumerate() {
            if token.unit.is_empty() {
                let is_attribute = matches!(outline.text(at.wrapping_sub(1)), "*" | ",");
                is_marked |= token.text == "blackbox" && is_attribute;
            } else if mem::take(&mut is_marked) {
                boxes.insert(token.text);
            }
        }
        for at in (0..outline.tokens.len()).filter(|&at| boxes.contains(outline.text(at))) {
            if outline.text(at + 1) == "#" || outline.is_name(at + 1) {
                self.report(at, BLACK_BOX, true);
            }
        }
    }

    fn single_tokens(&mut self) {
        let outline = self.outline;
        let mut is_in_interface = false;
        for (at, token) in outline.tokens.iter().enumerate() {
            let (before, after) = (outline.text(at.wrapping_sub(1)), outline.text(at + 1));
            if token.unit.is_empty() {
                is_in_interface = token.text == "interface";
            }
            match token.text {
                "initial" => self.delays(at),
                "checker" => self.report(at, CHECKER, true),
                "$isunknown" => self.report(at, UNKNOWN, false),
                "'" if !before.starts_with(|first: char| first.is_ascii_digit())
                    && has_bit_31(after) =>
                {
                    self.report(at, UNSIZED, false)
                }
                "signed" if is_in_interface => self.report(at, INTERFACE, false),
                "[" if is_in_interface && matches!(before, "logic" | "wire" | "reg") => {
                    let end = outline.partner(at);
                    if !outline.texts(end - 2..end).eq([":", "0"]) {
                        self.report(at, INTERFACE, false);
                    }
                }
                _ => {}
            }
        }
    }

    /// Those before an assignment or a formal statement, in the `initial` that is here.
    fn delays(&mut self, initial: usize) {
        let outline = self.outline;
        let (mut depth, mut delay) = (0, None);
        let mut at = initial + 1;
        loop {
            match outline.text(at) {
                "begin" => depth += 1,
                "end" if depth > 1 => depth -= 1,
                ";" if depth > 0 => {}
                "" | ";" | "end" | "initial" => return,
                "#" => delay = Some(at),
                text if text == "=" || KEYWORDS.contains(&text) => {
                    if let Some(delay) = delay {
                        return self.report(delay, DELAY, true);
                    }
                }
                _ => {}
            }
            at = outline.partner(at).max(at) + 1;
        }
    }
}

/// Whether the digits after a number's quote are of 32 bits, with the highest set.
fn has_bit_31(digits: &str) -> bool {
    let radix = match digits.bytes().next() {
        Some(b'h' | b'H') => 16,
        Some(b'd' | b'D') => 10,
        Some(b'b' | b'B') => 2,
        _ => return false,
    };
    u32::from_str_radix(&digits[1..].replace('_', ""), radix).is_ok_and(|value| value >> 31 == 1)
}
