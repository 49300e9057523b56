//! Which definition each name means, among several files and the C library's models.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::{Key, LIBRARY};
use crate::{Dialect, Options};

/// The models that there were for evidence of version 1, which counts the objects of the others.
const IN_VERSION_1: &str = "abs labs llabs strlen strnlen strcpy strncpy strcat strdup strchr strncmp \
    strcmp memcmp __VERIFIER_nondet_memory";

/// How firmly a declaration defines its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Declared,
    /// A system header's inline variant of a library function.
    Variant,
    Weak,
    /// An inline function, or a variable with no initialiser. Several files may have it.
    Shared,
    Strong,
}

/// A function or a variable as one file declares it. `D` is the declaration.
#[derive(Clone)]
pub struct Symbol<D> {
    pub name: String,
    pub unit: usize,
    pub is_internal: bool,
    pub is_weak: bool,
    pub strength: Strength,
    /// The name in the same file that this is another name for.
    pub alias: Option<String>,
    pub declaration: D,
}

/// A name, with its unit if no other can see it.
type Scoped = (Option<usize>, String);

pub struct Linker<D> {
    symbols: FxHashMap<Scoped, Symbol<D>>,
    keys: FxHashMap<Scoped, Key>,
    /// How many internal symbols have a key with each name.
    taken: FxHashMap<String, usize>,
    /// The names that some file declares as weak.
    weak: FxHashSet<String>,
    library: usize,
    /// For each unit, how CBMC's names of its static functions start.
    prefixes: Vec<String>,
    is_cbmc: bool,
    is_version_1: bool,
}

impl<D: Copy> Linker<D> {
    /// The C library comes after the files.
    pub fn new<'n>(files: impl Iterator<Item = &'n str>, options: &Options) -> Linker<D> {
        let prefixes = Vec::from_iter(files.map(|file| {
            let name = Path::new(file).file_name().unwrap_or_default();
            let name = name.to_string_lossy().replace(['.', '-'], "_");
            format!("__CPROVER_file_local_{name}_")
        }));
        Linker {
            symbols: FxHashMap::default(),
            keys: FxHashMap::default(),
            taken: FxHashMap::default(),
            weak: FxHashSet::default(),
            library: prefixes.len(),
            prefixes,
            is_cbmc: options.dialect == Dialect::Cbmc,
            is_version_1: options.is_version_1,
        }
    }

    /// Gives the earlier definition, if two files define the name. That one stays.
    pub fn add(&mut self, new: Symbol<D>) -> Option<Symbol<D>> {
        let is_hidden = new.is_internal || new.unit == self.library;
        let scoped = (is_hidden.then_some(new.unit), new.name.clone());
        if new.is_weak {
            self.weak.insert(new.name.clone());
        }
        match self.symbols.get(&scoped) {
            // Within one file, a later declaration knows more of the type.
            Some(old) if old.strength > new.strength => None,
            Some(old) if old.strength == new.strength && old.unit != new.unit => {
                (new.strength == Strength::Strong).then(|| old.clone())
            }
            _ => self.symbols.insert(scoped, new).and(None),
        }
    }

    /// What is meant where this is declared. If nothing defines it, that is the declaration itself.
    pub fn resolve(&mut self, used: Symbol<D>) -> (Key, Symbol<D>) {
        let mut scoped = self.find(&used.name, used.unit, used.is_internal);
        if let Some(it) = self.symbols.get(&scoped)
            && let Some(target) = &it.alias
        {
            scoped = self.find(target, it.unit, true);
        }
        let mut symbol = self.symbols.get(&scoped).cloned().unwrap_or(used);
        symbol.is_weak = self.weak.contains(&symbol.name);
        (self.key(scoped), symbol)
    }

    /// The external or static function that runs are to start in.
    pub fn entry(&mut self, name: &str) -> Option<(Key, Symbol<D>)> {
        let units = [None].into_iter().chain((0..self.library).map(Some));
        let scoped = (units.map(|unit| (unit, name.to_owned()))).find(|it| self.defines(it))?;
        let symbol = self.symbols[&scoped].clone();
        Some((self.key(scoped), symbol))
    }

    pub fn is_defined_by_a_file(&self, name: &str) -> bool {
        let mut units = [None].into_iter().chain((0..self.library).map(Some));
        units.any(|unit| self.defines(&(unit, name.to_owned())))
    }

    pub fn model(&mut self, name: &str) -> Option<(Key, Symbol<D>)> {
        let scoped = self.in_library(name)?;
        let symbol = self.symbols[&scoped].clone();
        Some((self.key(scoped), symbol))
    }

    fn defines(&self, scoped: &Scoped) -> bool {
        (self.symbols.get(scoped)).is_some_and(|it| it.strength > Strength::Variant)
    }

    fn find(&self, name: &str, unit: usize, is_internal: bool) -> Scoped {
        let (own, external) = ((Some(unit), name.to_owned()), (None, name.to_owned()));
        if unit == self.library {
            // As in glibc, a program may bring its own allocator.
            let is_replaced =
                matches!(name, "malloc" | "realloc" | "free") && self.defines(&external);
            return if is_replaced && !self.is_version_1 {
                external
            } else {
                own
            };
        } else if is_internal && self.symbols.contains_key(&own) {
            // A harness for CBMC replaces a static function by defining its exported name.
            let exported = (None, format!("{}{name}", self.prefixes[unit]));
            return if self.is_cbmc && self.defines(&exported) {
                exported
            } else {
                own
            };
        } else if self.defines(&external) {
            return external;
        }
        let exported = self.prefixes.iter().enumerate().find_map(|(unit, prefix)| {
            let scoped = (Some(unit), name.strip_prefix(prefix)?.to_owned());
            (self.is_cbmc && self.defines(&scoped)).then_some(scoped)
        });
        (exported.or_else(|| self.in_library(name))).unwrap_or(external)
    }

    /// `__builtin_f` is the model `__vouch_f`, or else `f`.
    fn in_library(&self, name: &str) -> Option<Scoped> {
        let plain = name.strip_prefix("__builtin_");
        let names = plain.map(|it| format!("__vouch_{it}")).into_iter();
        let names = names.chain([plain.unwrap_or(name).to_owned()]);
        names.map(|name| (Some(self.library), name)).find(|it| {
            let is_known = !self.is_version_1 || IN_VERSION_1.split(' ').any(|old| old == it.1);
            is_known && self.defines(it) && !self.symbols[it].is_internal
        })
    }

    fn key(&mut self, scoped: Scoped) -> Key {
        if let Some(key) = self.keys.get(&scoped) {
            return key.clone();
        }
        let name = &scoped.1;
        let key = Key::from(match scoped.0 {
            None => name.clone(),
            Some(unit) if unit == self.library => format!("{LIBRARY}{name}"),
            Some(_) => {
                let is_external = self.symbols.contains_key(&(None, name.clone()));
                let count = (self.taken.entry(name.clone())).or_insert(is_external.into());
                *count += 1;
                match count {
                    1 => name.clone(),
                    _ => format!("{name}~{count}"),
                }
            }
        });
        self.keys.insert(scoped, key.clone());
        key
    }
}
