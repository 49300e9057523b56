//! Checks types and builds the automaton, in one walk over the syntax tree.
//!
//! An expression becomes edges for its effects and checks, and a term for its value. Some choices
//! depend on code that comes later, such as whether a variable's address is taken. So the walk is
//! repeated until it learns no new [`Facts`], and only the last result counts.

mod attributes;
mod builtins;
mod calls;
mod conditions;
mod constants;
mod contracts;
mod conversions;
mod declarations;
mod declarators;
mod designators;
mod expressions;
mod finish;
mod functions;
mod globals;
mod graph;
mod heap;
mod initialisers;
mod jumps;
mod memory;
mod names;
mod operators;
mod places;
mod pointers;
mod printing;
mod scopes;
mod specifiers;
mod statements;
mod switches;
mod tags;
mod temporaries;
mod terms;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Display;
use std::mem;

use lang_c::ast::{ExternalDeclaration, TranslationUnit};
use lang_c::span::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_acsl::Contracts;
use vouch_programs::{LocationId, Position, ProcedureId, Program, Role, TermId, Terms, VariableId};
use vouch_source::Error;

use super::limits::MAX_PROGRAM_SIZE;
use super::text::{self, Text};
use super::types::{Type, Types};
use super::{DataModel, Specification, Undefined};
use functions::Definition;
use globals::Global;
use graph::Fragment;
use names::Names;
use scopes::Frame;

const START: ProcedureId = ProcedureId(0);
/// Each of these walks follows an address that is cast to an integer a step further up the file.
const CARRIER_WALKS: usize = 4;

type Lowered<T = ()> = Result<T, Error>;

/// A value. An integer's term may also be a truth value, for 0 or 1, or a pointer, for its address.
#[derive(Clone, Copy, Debug)]
struct Typed {
    ty: Type,
    term: TermId,
}

/// What is known of the whole program. It only grows.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    /// Variables whose address is taken.
    addressed: BTreeSet<String>,
    /// Integer variables that are assigned an address.
    carriers: BTreeSet<String>,
    /// Functions whose address is taken.
    pointed_to: BTreeSet<String>,
    /// Static objects that must not be written.
    read_only: BTreeSet<String>,
    /// Procedures that can call themselves, if leaks matter.
    recursive: BTreeSet<String>,
    calls_main: bool,
    stores_pointer: bool,
    /// Whether a pointer is made from an integer that is not a constant.
    forges_pointer: bool,
    uses_heap: bool,
    /// The most pointers that a function with `\valid_read` in its preconditions takes.
    read_only_arguments: usize,
}

struct Lowering<'a> {
    text: &'a Text,
    specification: &'a Specification,
    facts: Facts,
    learns_carriers: bool,
    /// See [`read_whole`](super::read_whole).
    is_whole: bool,
    program: Program,
    types: Types,

    names: Names,
    /// The library's while the user's code is read, and the other way round.
    other_names: Names,
    /// How often each name has been given out.
    taken_names: FxHashMap<String, u32>,
    globals: BTreeMap<String, Global>,
    /// Whether all declarations at file scope have been read.
    knows_globals: bool,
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
    /// By pointer, the term for "its object is not read-only".
    writable: FxHashMap<TermId, TermId>,
    /// See [`WRITTEN`](vouch_programs::inline::WRITTEN).
    written: Option<VariableId>,
    definitions: BTreeMap<String, Definition<'a>>,
    /// The definitions whose bodies are still to be lowered.
    pending: VecDeque<String>,
    /// The types of the functions that the user declares.
    declared: FxHashMap<String, Type>,
    /// By the types of its arguments and result, what a call through a pointer can reach.
    callees: FxHashMap<Vec<Type>, Vec<String>>,
    undefined: BTreeMap<String, String>,
    /// What runs before `main`.
    startup: Vec<Fragment>,
    contracts: contracts::State<'a>,

    frame: Frame,
    /// Where the next edge starts. No edge leaves it yet.
    cursor: LocationId,
    /// Where the last edge starts.
    previous: LocationId,
    at: Position,
    /// Counts the statements that may change memory or a global.
    effects: usize,
    in_library: bool,
    in_prototype: bool,
}

pub fn lower(
    text: &Text,
    specification: &Specification,
    model: DataModel,
    is_whole: bool,
) -> Lowered<(Program, Vec<Undefined>, Option<Contracts>)> {
    let unit = text.parse()?;
    let library = text::library();
    let settle = |outlines| -> Lowered<Lowering> {
        let (mut facts, mut walks) = (Facts::default(), 0);
        loop {
            let mut lowering = Lowering::new(text, specification, model, facts.clone());
            lowering.learns_carriers = walks < CARRIER_WALKS;
            lowering.is_whole = is_whole;
            lowering.contracts.outlines = outlines;
            lowering.walk(&unit, &library)?;
            if lowering.facts == facts {
                return Ok(lowering);
            }
            (facts, walks) = (lowering.facts, walks + 1);
        }
    };
    let mut lowering = settle(false)?;
    super::branches::forbid(&mut lowering.program, specification)?;
    let (program, undefined) = lowering.finish();
    let outline = text
        .annotations
        .as_ref()
        .map(|_| settle(true))
        .transpose()?;
    Ok((program, undefined, outline.map(Lowering::into_contracts)))
}

impl<'a> Lowering<'a> {
    fn new(
        text: &'a Text,
        specification: &'a Specification,
        model: DataModel,
        facts: Facts,
    ) -> Self {
        Lowering {
            text,
            specification,
            facts,
            learns_carriers: false,
            is_whole: false,
            program: Program {
                terms: Terms::default(),
                variables: Vec::new(),
                locations: Vec::new(),
                procedures: Vec::new(),
                start: START,
                statics: Vec::new(),
                pointer_bits: model.pointer_bits(),
                files: text.files.clone(),
                earlier_leak_counts: false,
            },
            types: Types::new(model),
            names: Names::default(),
            other_names: Names::default(),
            taken_names: FxHashMap::default(),
            globals: BTreeMap::new(),
            knows_globals: false,
            constants: FxHashMap::default(),
            mentioned: FxHashSet::default(),
            statics: FxHashMap::default(),
            strings: FxHashMap::default(),
            extents: FxHashMap::default(),
            writable: FxHashMap::default(),
            written: None,
            definitions: BTreeMap::new(),
            pending: VecDeque::new(),
            declared: FxHashMap::default(),
            callees: FxHashMap::default(),
            undefined: BTreeMap::new(),
            startup: Vec::new(),
            contracts: contracts::State::default(),
            frame: Frame::startup(""),
            cursor: LocationId(0),
            previous: LocationId(0),
            at: Position::default(),
            effects: 0,
            in_library: false,
            in_prototype: false,
        }
    }

    /// Declares everything first, so that a call knows the function that it reaches.
    fn walk(&mut self, unit: &'a TranslationUnit, library: &'a TranslationUnit) -> Lowered {
        self.add_procedure(if self.facts.calls_main {
            "$start"
        } else {
            "main"
        });
        self.cursor = self.location();
        if let Some((at, pragma)) = &self.text.pragma {
            self.at = *at;
            self.refuse_program(pragma)?;
        }
        for index in 0..self.facts.read_only_arguments {
            let ty = self.types.pointer_to(Type::Void);
            let variable = self.add_variable(format!("$constant{index}"), None, ty, None);
            self.contracts.read_only.push(variable);
        }
        self.within_library(|this| this.declare_all(library))?;
        self.declare_all(unit)?;
        self.complete_globals()?;
        self.lower_functions()?;
        if self.tracks_leaks() {
            // SV-COMP asks for a run's first violation. Otherwise undefined behaviour matters more.
            self.program.earlier_leak_counts =
                matches!(self.specification, Specification::MemorySafety { .. });
            let recursive = self.program.call_graph().recursive;
            let procedures = self.program.procedures.iter().zip(recursive);
            let names = procedures
                .filter(|pair| pair.1)
                .map(|pair| pair.0.name.clone());
            self.facts.recursive.extend(names);
        }
        Ok(())
    }

    fn declare_all(&mut self, unit: &'a TranslationUnit) -> Lowered {
        for item in &unit.0 {
            self.names.order += 1;
            self.located(item.span, |this| match &item.node {
                ExternalDeclaration::Declaration(declaration) => {
                    this.declaration(&declaration.node)
                }
                ExternalDeclaration::StaticAssert(assertion) => {
                    this.static_assertion(&assertion.node)
                }
                ExternalDeclaration::FunctionDefinition(function) => this.define_function(function),
            })?;
            self.note_contract(item)?;
        }
        Ok(())
    }

    fn within_library(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        mem::swap(&mut self.names, &mut self.other_names);
        self.in_library = true;
        lower(self)?;
        self.in_library = false;
        mem::swap(&mut self.names, &mut self.other_names);
        Ok(())
    }

    fn position(&self, span: Span) -> Position {
        match self.in_library {
            true => Position::default(),
            false => self.text.position(span.start),
        }
    }

    /// Lowers a part of the source, whose start is then the position of edges and errors.
    fn located<T>(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let position = self.position(span);
        let outer = mem::replace(&mut self.at, position);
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

    fn step(&self, span: Span) -> Role {
        match self.in_library {
            true => Role::Hidden,
            false => Role::Step(self.text.show(span)),
        }
    }

    fn invalid<T>(&self, cause: impl Display) -> Lowered<T> {
        Err(self.text.error(self.at, cause))
    }
}
