//! From clang's syntax trees to our [`Tree`].
//!
//! Only what the entry leads to is converted, unless all is asked for. clang's C interface does not
//! name every kind of node, so some are known by their text, which has no macros.

mod attributes;
mod declarations;
mod expressions;
mod initialisers;
mod parse;
mod statements;
mod types;

use clang::source::SourceLocation;
use clang::{Clang, Entity, EntityKind, Index, TranslationUnit};
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_source::{Error, Place, printable};

use crate::Options;
use crate::limits::MAX_PROGRAM_SIZE;
use crate::link::{Linker, Symbol};
use crate::text::{Span, Text};
use crate::tree::{Id, Key, Tree, Unit};
use crate::types::Type;

type Built<T = ()> = Result<T, Error>;

struct Builder<'tu> {
    tree: Tree,
    linker: Linker<Entity<'tu>>,
    /// The unit that is being converted.
    unit: usize,
    /// The keys that have been asked for, and the symbols that are still to be converted.
    wanted: FxHashSet<Key>,
    pending: Vec<(Key, Symbol<Entity<'tu>>)>,
    records: FxHashMap<Entity<'tu>, Type>,
    /// By a struct's tag, size and names, its identity.
    identities: FxHashMap<(String, u64, Vec<String>), usize>,
    /// Those of the function that is being converted.
    variable_arrays: Vec<(clang::Type<'tu>, Type)>,
    locals: FxHashMap<usize, (Id, Type)>,
    labels: FxHashMap<usize, Id>,
    /// The locals whose `volatile` only keeps a compiler from dropping a loop.
    counters: FxHashSet<Id>,
    uses_variable_arguments: bool,
    /// Whether the initialiser that is being converted runs before the program.
    is_static: bool,
    count: Id,
    warnings: Vec<String>,
}

pub struct Linked {
    pub tree: Tree,
    /// The function that runs start in, if there is one.
    pub entry: Option<Key>,
    pub warnings: Vec<String>,
}

/// `library` is the text of the C library's models. With `wants_all`, whatever the user's files
/// define is in the tree.
pub fn build(
    clang: &Clang,
    mut texts: Vec<Text>,
    mut library: Text,
    files: &[String],
    options: &Options,
    wants_all: bool,
) -> Built<Linked> {
    let of_target = |flag: &&String| !flag.starts_with("-std") && !flag.starts_with("-fpack");
    library.flags = Vec::from_iter(texts[0].flags.iter().filter(of_target).cloned());
    library
        .flags
        .extend(["-std=gnu11", "-fno-builtin"].map(String::from));
    texts.push(library);
    let index = Index::new(clang, false, false);
    let parsed = texts.iter_mut().zip(files.iter().map(Some).chain([None]));
    let parsed = parsed.map(|(text, name)| {
        parse::parse(&index, text, options.dialect).map_err(|error| named(error, name))
    });
    let parsed = parsed.collect::<Built<Vec<_>>>()?;
    let mut builder = Builder {
        tree: Tree::default(),
        linker: Linker::new(files.iter().map(String::as_str), options),
        unit: 0,
        wanted: FxHashSet::default(),
        pending: Vec::new(),
        records: FxHashMap::default(),
        identities: FxHashMap::default(),
        variable_arrays: Vec::new(),
        locals: FxHashMap::default(),
        labels: FxHashMap::default(),
        counters: FxHashSet::default(),
        uses_variable_arguments: false,
        is_static: false,
        count: 0,
        warnings: Vec::new(),
    };
    builder
        .tree
        .units
        .extend(texts.into_iter().map(|text| Unit {
            text,
            scope: FxHashMap::default(),
            prototypes: Vec::new(),
        }));
    builder.learn_target(&parsed, files)?;
    let entry = builder.link(&parsed, options, wants_all)?;
    Ok(Linked {
        tree: builder.tree,
        entry,
        warnings: builder.warnings,
    })
}

fn named(error: Error, name: Option<&String>) -> Error {
    match (&error.file, name) {
        (None, Some(name)) => error.in_file(name),
        _ => error,
    }
}

fn offset(location: SourceLocation) -> usize {
    location.get_file_location().offset as usize
}

/// Where a declaration's name stands.
fn anchor(entity: Entity) -> usize {
    entity.get_location().map_or(0, offset)
}

fn span(entity: Entity) -> Span {
    entity.get_range().map_or_else(Span::default, |range| {
        let start = offset(range.get_start());
        let end = offset(range.get_end()).max(start);
        Span { start, end }
    })
}

fn name(entity: Entity) -> String {
    entity.get_name().unwrap_or_default()
}

impl<'tu> Builder<'tu> {
    fn learn_target(&mut self, parsed: &[TranslationUnit], files: &[String]) -> Built {
        let bits = parsed[0].get_target().pointer_width;
        for ((unit, parsed), name) in self.tree.units.iter().zip(parsed).zip(files) {
            let target = parsed.get_target();
            let is_preprocessed = !unit.text.flags.is_empty();
            if target.pointer_width != bits
                || is_preprocessed && unit.text.has_narrow_pointers && bits != 32
            {
                let cause = format!(
                    "its pointers on {} are not as wide as the program's",
                    target.triple
                );
                return Err(Error::new(Place::Whole, cause).in_file(name));
            }
        }
        self.tree.types.pointer_bits = bits as u32;
        // The library starts with a typedef of `char`.
        let first = parsed[parsed.len() - 1].get_entity().get_child(0);
        let plain = first.and_then(|it| it.get_typedef_underlying_type());
        self.tree.types.char_is_signed = plain.is_some_and(|it| it.is_signed_integer());
        Ok(())
    }

    fn link(
        &mut self,
        parsed: &'tu [TranslationUnit<'tu>],
        options: &Options,
        wants_all: bool,
    ) -> Built<Option<Key>> {
        let units = Vec::from_iter(parsed.iter().map(|it| it.get_entity().get_children()));
        let mut defined = Vec::new();
        for (unit, declarations) in units.iter().enumerate() {
            self.unit = unit;
            for &declaration in declarations {
                if matches!(
                    declaration.get_kind(),
                    EntityKind::FunctionDecl | EntityKind::VarDecl
                ) {
                    defined.extend(self.declare(declaration, options)?);
                }
            }
        }
        let entry = self
            .linker
            .entry(options.function.as_deref().unwrap_or("main"));
        let entry = entry.filter(|it| it.1.declaration.get_kind() == EntityKind::FunctionDecl);
        let entry = entry.map(|it| self.want(it));
        for symbol in defined.into_iter().filter(|_| wants_all) {
            let resolved = self.linker.resolve(symbol);
            self.want(resolved);
        }
        for (unit, declarations) in units.iter().enumerate() {
            self.unit = unit;
            if self.text().annotations.is_some() {
                self.note_scope(declarations)?;
            }
        }
        while let Some((key, symbol)) = self.pending.pop() {
            self.unit = symbol.unit;
            self.define(key, &symbol)?;
        }
        Ok(entry)
    }

    fn want(&mut self, (key, symbol): (Key, Symbol<Entity<'tu>>)) -> Key {
        if self.wanted.insert(key.clone()) {
            self.pending.push((key.clone(), symbol));
        }
        key
    }

    fn text(&self) -> &Text {
        &self.tree.units[self.unit].text
    }

    fn is_in_library(&self) -> bool {
        self.unit + 1 == self.tree.units.len()
    }

    fn code(&self, start: usize, end: usize) -> &str {
        self.text().code.get(start..end).unwrap_or_default().trim()
    }

    fn before(&self, offset: usize) -> &str {
        self.text()
            .code
            .get(..offset)
            .unwrap_or_default()
            .trim_end()
    }

    fn after(&self, offset: usize) -> &str {
        self.text()
            .code
            .get(offset..)
            .unwrap_or_default()
            .trim_start()
    }

    /// The identifier or keyword that starts here.
    fn word(&self, offset: usize) -> &str {
        let mut words = (self.after(offset)).split(|it: char| it != '_' && !it.is_alphanumeric());
        words.next().unwrap_or_default()
    }

    fn new_id(&mut self, at: usize) -> Built<Id> {
        self.count += 1;
        match self.count as usize > MAX_PROGRAM_SIZE {
            true => self.refuse(
                at,
                format!("the program is larger than the limit of {MAX_PROGRAM_SIZE} expressions"),
            ),
            false => Ok(self.count),
        }
    }

    fn refuse<T>(&self, at: usize, cause: impl std::fmt::Display) -> Built<T> {
        Err(self.text().error(self.text().position(at), cause))
    }

    /// For a node that is not as clang 14 to 23 make it.
    fn unexpected<T>(&self, entity: Entity) -> Built<T> {
        let (span, kind) = (span(entity), entity.get_kind());
        let shown = printable(&self.text().show(span));
        self.refuse(
            span.start,
            format!("`{shown}` is not supported (clang's {kind:?})"),
        )
    }
}
