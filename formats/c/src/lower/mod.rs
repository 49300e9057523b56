//! Builds the automaton with its checks, in one walk over the tree.
//!
//! An expression becomes edges for its effects and checks, and a term for its value. Some choices
//! depend on code that comes later, such as whether a variable's address is taken. So the walk is
//! repeated until it learns no new [`Facts`], and only the last result counts.

mod access;
mod addresses;
mod alloca;
mod bounds;
mod builtins;
mod calls;
mod casts;
mod cbmc;
mod conditions;
mod constness;
mod contracts;
mod conversions;
mod declarations;
mod expressions;
mod facts;
mod finish;
mod floats;
mod functions;
mod globals;
mod graph;
mod heap;
mod initialisers;
mod jumps;
mod memory;
mod names;
mod objects;
mod operators;
mod overflow;
mod places;
mod pointers;
mod printing;
mod scopes;
mod sequencing;
mod shadows;
mod statements;
mod switches;
mod temporaries;
mod terms;
mod unset;
mod variadics;

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_acsl::Contracts;
use vouch_programs::{
    LocationId, Position, ProcedureId, Program, Role, TermId, Terms, VariableId, Violation,
};
use vouch_source::Error;

use crate::effects::Effects;
use crate::limits::MAX_PROGRAM_SIZE;
use crate::order::{self, Orders};
use crate::text::{Span, Text};
use crate::tree::{Id, Key, Tree};
use crate::types::{Type, Types};
use crate::{Check, Checks, Options, Specification, Undefined};
pub use contracts::first_function;
use facts::Facts;
use globals::Global;
use graph::Fragment;
use names::{Binding, Names};
use objects::Storage;
use scopes::Frame;

const START: ProcedureId = ProcedureId(0);
/// Each of these walks follows an address that is cast to an integer a step further up the file.
const CARRIER_WALKS: usize = 4;

type Lowered<T = ()> = Result<T, Error>;

pub struct Task<'a> {
    pub tree: &'a Tree,
    /// The function that runs start in. Functions with contracts need none.
    pub entry: Option<Key>,
    /// If there is one, only the contracts of the functions that it leads to are checked.
    pub focus: Option<Key>,
    pub options: &'a Options,
    pub checks: &'a Checks,
    /// See [`read_whole`](super::read_whole).
    pub is_whole: bool,
    /// Whether to lower what the entry does not lead to.
    pub lowers_all: bool,
    /// Not for evidence of version 1, nor for a build that may round in its own way.
    pub models_floats: bool,
}

pub struct Automaton {
    pub program: Program,
    pub undefined: Vec<Undefined>,
    pub assertions: Vec<(String, Position)>,
    pub contracts: Option<Contracts>,
}

/// A value. An integer's term may also be a truth value, for 0 or 1, or a pointer, for its address.
#[derive(Clone, Copy, Debug)]
struct Typed {
    ty: Type,
    term: TermId,
    /// For a pointer into a member or a row, [its ends](bounds).
    within: Option<[TermId; 2]>,
}

/// What is yet to be lowered.
enum Pending {
    Function(Key),
    Initialiser(String),
}

struct Lowering<'a> {
    task: &'a Task<'a>,
    tree: &'a Tree,
    specification: &'a Specification,
    footprints: &'a Effects<'a>,
    orders: &'a Orders<'a>,
    facts: Facts,
    learns_carriers: bool,
    program: Program,
    types: Types,

    locals: FxHashMap<Id, Binding>,
    /// For annotations.
    names: Names,
    /// How often each name has been given out.
    taken_names: FxHashMap<String, u32>,
    globals: BTreeMap<String, Global<'a>>,
    /// The values of `const` variables with static storage.
    constants: FxHashMap<VariableId, TermId>,
    /// The variables that have been named since they were declared.
    mentioned: FxHashSet<VariableId>,
    /// Pointers to the static objects, by name.
    statics: FxHashMap<String, TermId>,
    /// The names of the string literals' objects, by their bytes.
    strings: FxHashMap<Vec<u8>, String>,
    /// The sizes of local objects, by the variables that point at them.
    extents: FxHashMap<TermId, TermId>,
    /// How objects are declared, by the pointers to them.
    storages: FxHashMap<TermId, Storage>,
    /// The length and the size of each array of variable length.
    lengths: FxHashMap<Type, [TermId; 2]>,
    /// By pointer, the term for "its object is not read-only".
    writable: FxHashMap<TermId, TermId>,
    /// The globals that the source does not have, by name.
    hidden_globals: FxHashMap<String, VariableId>,
    /// For each pointer variable that has them, those that hold its [`Typed::within`].
    bounds: FxHashMap<VariableId, [VariableId; 2]>,
    unset: unset::State,
    casts: casts::State,
    sequencing: sequencing::State,
    contracts: contracts::State<'a>,
    procedures: FxHashMap<Key, ProcedureId>,
    pending: VecDeque<Pending>,
    /// By the types of its arguments and result, what a call through a pointer can reach.
    callees: FxHashMap<Vec<Type>, Vec<Key>>,
    undefined: BTreeMap<String, String>,
    assertions: Vec<(String, Position)>,
    /// What runs before the entry.
    startup: Vec<Fragment>,

    /// The unit that is being lowered, and its text.
    unit: usize,
    text: &'a Text,
    frame: Frame,
    /// Where the next edge starts. No edge leaves it yet.
    cursor: LocationId,
    /// Where the last edge starts.
    previous: LocationId,
    at: Position,
    /// Counts the statements that may change memory or a global.
    effects: usize,
}

impl Typed {
    fn new(ty: Type, term: TermId) -> Typed {
        let within = None;
        Typed { ty, term, within }
    }
}

pub fn lower(task: &Task) -> Lowered<Automaton> {
    let footprints = Effects::of(task.tree);
    let of_order = [
        Check::EvaluationOrder,
        Check::Absent(Violation::Unsequenced),
    ];
    let orders = match of_order.iter().any(|it| task.checks.contains(it)) {
        true => order::find(task.tree, &footprints),
        false => Orders::default(),
    };
    let settle = |outlines| -> Lowered<Lowering> {
        let (mut facts, mut walks) = (Facts::default(), 0);
        loop {
            let mut lowering = Lowering::new(task, &footprints, &orders, facts.clone());
            lowering.learns_carriers = walks < CARRIER_WALKS;
            lowering.contracts.outlines = outlines;
            lowering.walk()?;
            if lowering.facts == facts {
                return Ok(lowering);
            }
            (facts, walks) = (lowering.facts, walks + 1);
        }
    };
    let mut lowering = settle(false)?;
    crate::branches::forbid(&mut lowering.program, task.options)?;
    let (assertions, is_annotated) = (mem::take(&mut lowering.assertions), lowering.is_annotated());
    let (program, undefined) = lowering.finish();
    let outline = is_annotated.then(|| settle(true)).transpose()?;
    Ok(Automaton {
        program,
        undefined,
        assertions,
        contracts: outline.map(Lowering::into_contracts),
    })
}

impl<'a> Lowering<'a> {
    fn new(
        task: &'a Task<'a>,
        footprints: &'a Effects<'a>,
        orders: &'a Orders<'a>,
        facts: Facts,
    ) -> Self {
        let tree = task.tree;
        Lowering {
            task,
            tree,
            specification: &task.options.specification,
            footprints,
            orders,
            facts,
            learns_carriers: false,
            program: Program {
                terms: Terms::default(),
                variables: Vec::new(),
                locations: Vec::new(),
                procedures: Vec::new(),
                start: START,
                statics: Vec::new(),
                pointer_bits: tree.types.pointer_bits,
                files: tree.files.clone(),
                earlier_leak_counts: false,
                models_floats: task.models_floats,
                stored_floats: Default::default(),
            },
            types: tree.types.clone(),
            locals: FxHashMap::default(),
            names: Names::default(),
            taken_names: FxHashMap::default(),
            globals: BTreeMap::new(),
            constants: FxHashMap::default(),
            mentioned: FxHashSet::default(),
            statics: FxHashMap::default(),
            strings: FxHashMap::default(),
            extents: FxHashMap::default(),
            storages: FxHashMap::default(),
            lengths: FxHashMap::default(),
            writable: FxHashMap::default(),
            hidden_globals: FxHashMap::default(),
            bounds: FxHashMap::default(),
            unset: unset::State::default(),
            casts: casts::State::default(),
            sequencing: sequencing::State::default(),
            contracts: contracts::State::default(),
            procedures: FxHashMap::default(),
            pending: VecDeque::new(),
            callees: FxHashMap::default(),
            undefined: BTreeMap::new(),
            assertions: Vec::new(),
            startup: Vec::new(),
            unit: 0,
            text: &tree.units[0].text,
            frame: Frame::startup(""),
            cursor: LocationId(0),
            previous: LocationId(0),
            at: Position::default(),
            effects: 0,
        }
    }

    fn walk(&mut self) -> Lowered {
        let entry = self.task.entry.as_deref().unwrap_or("main");
        self.add_procedure(if self.facts.calls_entry {
            "$start"
        } else {
            entry
        });
        self.cursor = self.location();
        self.refuse_unmodelled()?;
        self.note_contracts()?;
        self.declare_globals()?;
        self.lower_functions()?;
        // SV-COMP asks for a run's first violation. Otherwise undefined behaviour matters more.
        self.program.earlier_leak_counts = self.tracks_leaks() && self.specification.is_given();
        self.draw_conclusions();
        Ok(())
    }

    /// What changes a program's meaning without being reached.
    fn refuse_unmodelled(&mut self) -> Lowered {
        let units = &self.tree.units;
        let pragmas = units
            .iter()
            .filter_map(|it| Some((&it.text, it.text.pragma.as_ref()?)));
        let pragmas = pragmas.map(|(text, (offset, reason))| (text.position(*offset), reason));
        let others = self.tree.refusals.iter();
        let others = others.map(|(at, reason)| (units[at.unit].text.position(at.offset), reason));
        for (at, reason) in pragmas.chain(others) {
            self.at = at;
            self.at_startup(|this| Ok(this.unmodelled(reason, Type::Void)))?;
        }
        Ok(())
    }

    fn in_unit<T>(
        &mut self,
        unit: usize,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = (self.unit, self.text, self.at);
        (self.unit, self.text) = (unit, &self.tree.units[unit].text);
        let result = lower(self)?;
        (self.unit, self.text, self.at) = outer;
        Ok(result)
    }

    fn is_in_library(&self) -> bool {
        self.unit + 1 == self.tree.units.len()
    }

    fn is_annotated(&self) -> bool {
        (self.tree.units.iter()).any(|it| it.text.annotations.is_some())
    }

    /// Whether the rules are today's own, and neither SV-COMP's nor those of version 1.
    fn is_strict(&self) -> bool {
        !self.specification.is_given() && !self.task.options.is_version_1
    }

    fn allows(&self, freedom: Check) -> bool {
        self.task.checks.contains(&freedom)
    }

    fn asks_about(&self, violation: Violation) -> bool {
        self.allows(Check::Absent(violation)) && !self.asks_about_branches()
    }

    fn asks_about_branches(&self) -> bool {
        matches!(self.specification, Specification::Unreachable(_))
    }

    /// Lowers a part of the source, whose start is then the position of edges and errors.
    fn located<T>(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = mem::replace(&mut self.at, self.text.position(span.start));
        self.check_size()?;
        let result = lower(self)?;
        self.at = outer;
        Ok(result)
    }

    fn check_size(&self) -> Lowered {
        if self.program.locations.len() + self.program.terms.count() > MAX_PROGRAM_SIZE {
            return self.invalid(format!(
                "the program is larger than the limit of {MAX_PROGRAM_SIZE} locations and terms"
            ));
        }
        Ok(())
    }

    fn show(&self, span: Span) -> Option<String> {
        (!self.is_in_library()).then(|| self.text.show(span))
    }

    fn step(&self, span: Span) -> Role {
        self.show(span).map_or(Role::Hidden, Role::Step)
    }

    fn invalid<T>(&self, cause: impl Display) -> Lowered<T> {
        Err(self.text.error(self.at, cause))
    }
}
