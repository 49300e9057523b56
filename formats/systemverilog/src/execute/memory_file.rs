//! `$readmemh` and `$readmemb` (21.4).

use std::fs;
use std::path::Path;

use super::targets::Span;
use super::{Executor, Layer, Result};
use crate::tree::{Constant, Expression, Kind};

impl Executor<'_> {
    pub(super) fn load(
        &mut self,
        name: &str,
        memory: &Expression,
        radix: u32,
        bounds: &[i64],
    ) -> Result<()> {
        let ty = &self.tree[memory.ty];
        let element = ty
            .element
            .map(|it| &self.tree[it])
            .filter(|it| it.element.is_none());
        let (Kind::Signal { signal }, Some(element)) = (&memory.kind, element) else {
            return self
                .refuse("only a whole array of one dimension can be loaded; split this one");
        };
        let lower = ty.bounds.lower();
        let upper = lower + ty.bounds.count() as i64 - 1;
        let [first, last] =
            [(0, lower), (1, upper)].map(|(at, end)| *bounds.get(at).unwrap_or(&end));
        if first.min(last) < lower || first.max(last) > upper {
            return self.refuse("the addresses to load are not all in the array");
        }
        // A simulator looks in the working folder, and Yosys then beside the source.
        let beside = Path::new(&self.tree.files[self.place.file]).with_file_name(name);
        let here = self.tree.folder.join(name);
        let path = if beside.exists() && !here.exists() {
            beside
        } else {
            here
        };
        let text = match fs::read(&path) {
            Ok(bytes) => without_comments(&String::from_utf8_lossy(&bytes)),
            Err(error) => return self.refuse(format!("cannot read {}: {error}", path.display())),
        };
        let is_wanted = |index: &i64| (first.min(last)..=first.max(last)).contains(index);
        let mut index = first;
        for (line, text) in (1..).zip(text.lines()) {
            let place = self.place;
            let fault = |what| place.refuse(format!("{}:{line}: {what}", path.display()));
            for word in text.split_whitespace().map(|word| word.replace('_', "")) {
                if let Some(address) = word.strip_prefix('@') {
                    let address = i64::from_str_radix(address, 16).ok().filter(is_wanted);
                    index = address.ok_or_else(|| fault("expected an address within the array"))?;
                    continue;
                }
                let digits = binary(&word, radix, element.width)
                    .ok_or_else(|| fault("expected a number"))?;
                if is_wanted(&index) {
                    let whole = Span::whole(*signal, ty.width);
                    let span = if self.signals.all[*signal].is_memory {
                        let address = self.graph.integer(index - lower, ty.bounds.address_bits());
                        Some(Span {
                            address: Some(address),
                            bits: 0..element.width,
                            ..whole
                        })
                    } else {
                        whole.narrowed(
                            ty.bounds.position(index) * element.width as i64,
                            element.width,
                        )
                    };
                    let value = self.constant(&digits, element.width);
                    span.map_or(Ok(()), |span| {
                        self.assign_span(&span, value, Layer::Blocking)
                    })?;
                }
                index += if first <= last { 1 } else { -1 };
            }
        }
        self.effects.files.push(path);
        Ok(())
    }
}

/// Keeps the line ends.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, after)) = text.split_once('/') {
        kept += before;
        let length = match after.chars().next() {
            Some('/') => after.find('\n'),
            Some('*') => after[1..].find("*/").map(|end| end + 3),
            _ => Some(0),
        };
        let (comment, rest) = after.split_at(length.unwrap_or(after.len()));
        kept.push(if comment.is_empty() { '/' } else { ' ' });
        kept.extend(comment.matches('\n'));
        text = rest;
    }
    kept + text
}

/// A number that starts with `x` or `z` is filled up with that, as a literal is.
fn binary(word: &str, radix: u32, width: usize) -> Option<Constant> {
    let (bits, mut digits) = (radix.ilog2() as usize, String::new());
    for digit in word.to_ascii_lowercase().chars() {
        digits += &match digit {
            'x' | 'z' | '?' => "x".repeat(bits),
            _ => format!("{:0bits$b}", digit.to_digit(radix)?),
        };
    }
    let fill = if digits.starts_with('x') { "x" } else { "0" };
    Some(Constant::from(
        fill.repeat(width.saturating_sub(digits.len())) + &digits,
    ))
}
