//! What is known of the whole program. It decides which checks can fail at all, so that a program
//! pays only for what it does.

use std::collections::BTreeSet;

use super::Lowering;
use crate::tree::Key;
use crate::types::Type;

/// It only grows. Variables and objects go by their unique names.
#[derive(Clone, Default, PartialEq)]
pub struct Facts {
    /// Variables whose address is taken.
    pub addressed: BTreeSet<String>,
    /// Integer variables that are assigned an address.
    pub carriers: BTreeSet<String>,
    /// Pointer variables that are assigned a pointer into a member or a row.
    pub narrowed: BTreeSet<String>,
    /// Variables that may be read before they are set.
    pub read_unset: BTreeSet<String>,
    /// Objects that may have bytes that were never set.
    pub unset: BTreeSet<String>,
    /// Objects that a pointer may lead to.
    pub escaped: BTreeSet<String>,
    /// Functions whose address is taken.
    pub pointed_to: BTreeSet<Key>,
    /// Static objects that must not be written.
    pub read_only: BTreeSet<String>,
    /// Procedures that can call themselves, if leaks matter.
    pub recursive: BTreeSet<String>,
    /// Global variables that an `assigns` clause lists.
    pub assigned: BTreeSet<String>,
    /// The types of declared objects that a pointer may lead to, and that have `const` members.
    pub partly_const: Vec<Type>,
    pub calls_entry: bool,
    pub stores_pointer: bool,
    /// Whether such a pointer may be meant for a member or a row.
    pub stores_bounds: bool,
    /// Whether an integer that holds an address is stored in memory.
    pub stores_address: bool,
    /// Whether a pointer is made from an integer that is not a constant.
    pub forges_pointer: bool,
    /// Whether the number that an address is gets used.
    pub exposes_address: bool,
    /// Whether one of CBMC's builtins asks what lies around a pointer.
    pub measures_objects: bool,
    pub uses_heap: bool,
    pub frees: bool,
    /// Whether a pointer may lead to a local, and to one that is `const`.
    pub local_escapes: bool,
    pub const_local_escapes: bool,
    /// Whether a pointer may lead to bytes that were never set.
    pub unset_escapes: bool,
    /// Whether such bytes are copied to where a pointer leads.
    pub copies_unset: bool,
    /// Whether other types are accessed as characters.
    pub views_bytes: bool,
    /// Whether those may be, or hold, pointers.
    pub views_pointers: bool,
    /// Whether a pointer may have another type than what it points at.
    pub reinterprets: bool,
    /// The most pointers that a function with `\valid_read` in its preconditions takes.
    pub read_only_arguments: usize,
    /// The most ranges of memory that an `assigns` clause lists, if there is such a clause.
    pub assigned_ranges: Option<usize>,
}

impl Lowering<'_> {
    /// The facts that take a look at the whole walk.
    pub(super) fn draw_conclusions(&mut self) {
        if self.tracks_leaks() {
            let recursive = self.program.call_graph().recursive;
            let procedures = self.program.procedures.iter().zip(recursive);
            let names = procedures.filter(|it| it.1).map(|it| it.0.name.clone());
            self.facts.recursive.extend(names);
        }
        self.find_unset_reads();
        self.conclude_from_casts();
        let facts = &mut self.facts;
        facts.unset_escapes |= facts.copies_unset || !facts.unset.is_disjoint(&facts.escaped);
    }
}
