//! Lists such as `fifo.*,b3`, by which users choose properties.

use wildmatch::WildMatch;

/// Names with commas between them. In each, `*` stands for any text and `?` for one character.
/// Brackets stand for themselves, since designs have names like `lane[3].ok`.
#[derive(Clone, Debug)]
pub struct Patterns(Vec<(String, WildMatch)>);

impl Patterns {
    /// Blanks around a name are dropped.
    pub fn new(list: &str) -> Patterns {
        let items = list.split(',').map(str::trim);
        Patterns(Vec::from_iter(
            items.map(|item| (item.to_owned(), WildMatch::new(item))),
        ))
    }

    /// Whether some pattern matches the whole name.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|(_, pattern)| pattern.matches(name))
    }

    /// Each pattern's text, with its test.
    pub fn each(&self) -> impl Iterator<Item = (&str, impl Fn(&str) -> bool)> {
        (self.0.iter()).map(|(text, pattern)| (&**text, |name: &str| pattern.matches(name)))
    }
}
